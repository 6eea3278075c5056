//! bnf-parser's notation. Trees are written `kind[children]` and `kind"text"`.

use fastrand::Rng;
use langyard::{Grammar, Node, Notation, Options};

use super::{inputs, on_each_engine, seeds};

const LETTERS: &str = r#"x ::= "x" ; y ::= "y" ; z ::= "z" ;"#;

/// The body of `program`, a text, and the children of the root.
const TREES: [(&str, &str, &str); 12] = [
    (r#""ab"+ "c"?"#, "abab", r#"literal"abab"literal"""#),
    (r#"%x "a"->"f"* !"."+"#, "xfa-+", r#"literal"fa"literal"-+""#),
    ("...x+ ...(x | y)", "xxy", r#"x+"xx"(...)"y""#),
    (r#"...(x %"-" y)*"#, "x-yx-y", r#"(...)*"xyxy""#),
    ("(...x %y)*", "xy", r#"(...)*[seq[][x"x"]]"#),
    ("(%x | ...y)+", "xy", r#"(...)+[omit""y"y"]"#),
    ("...x ...y | ...z", "xy", r#"seq[][x"x"y"y"]"#),
    // What bnf-parser 3.1.6 gets wrong.
    (r#"("a" "b") "c""#, "abc", r#"seq[][literal"a"literal"b"]literal"c""#),
    (r#""ab"? "ac""#, "ac", r#"literal""literal"ac""#),
    (r#""a\n\"" !"""#, "a\n\"😀", r#"literal"a\n\""literal"😀""#),
    (r#"("a"->"z"+)"#, "ab", r#"literal"ab""#),
    ("(program %x) | ...y", "yxx", r#"seq[][program[seq[][program[y"y"]]]]"#),
];

fn show(node: Node<'_>) -> String {
    match node.is_token() {
        true => format!("{}{:?}", node.kind(), node.flat()),
        false => format!("{}[{}]", node.kind(), node.children().map(show).collect::<String>()),
    }
}

fn load(text: &str) -> Grammar {
    Grammar::from_text(Notation::Bnf, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn random(seed: u64) -> String {
    fn operand(rng: &mut Rng, rule: usize, depth: u32) -> String {
        let (prefix, count) = (
            rng.choice(["", "", "", "%", "...", "!"]).unwrap(),
            rng.choice(["", "", "+"]).unwrap(),
        );
        let inner = |rng: &mut Rng| operand(rng, rule, depth - 1);
        let body = match rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0 | 1 if rule < 2 => format!("r{}", rng.usize(rule + 1..3)),
            0..3 => rng
                .choice([r#""a""#, r#""b""#, r#""ab""#, r#"" ""#, r#"("a"->"c")"#])
                .unwrap()
                .to_owned(),
            3 => format!("({} {})", inner(rng), inner(rng)),
            4 => format!("({} r{}{})", inner(rng), rng.usize(..3), rng.choice(["?", "*"]).unwrap()),
            _ => format!("({} | {})", inner(rng), inner(rng)),
        };
        format!("{prefix}{body}{count}")
    }
    let rng = &mut Rng::with_seed(seed);
    (0..3).map(|rule| format!("r{rule} ::= {} ;\n", operand(rng, rule, 2))).collect()
}

#[test]
fn each_form_gives_its_tree() {
    for (body, text, children) in TREES {
        for engine in
            on_each_engine(&load(&format!("program ::= {body} ; {LETTERS}")), Options::new())
        {
            let tree = engine.parse(text);
            assert_eq!(
                (tree.errors(), show(tree.root())),
                (&[][..], format!("program[{children}]")),
                "{body}"
            );
        }
    }
}

#[test]
fn any_rule_parses_a_beginning() {
    let grammar = load(r#"program ::= "?" ; pair ::= "a"->"z"+ %"=" "0"->"9"+ ;"#);
    for engine in on_each_engine(&grammar, Options::new().rule("pair").partial(true)) {
        let tree = engine.parse("ab=12;");
        assert_eq!((tree.root().span().range(), &*tree.root().flat()), (0..5, "ab12"));
    }
}

#[test]
fn a_saved_grammar_gives_the_same_trees() {
    let [written, saved] =
        [include_str!("settings.bnf"), include_str!("settings.saved.json")].map(load);
    for text in inputs(&written, 50, Vec::new()) {
        assert_eq!(show(saved.parse(&text).root()), show(written.parse(&text).root()), "{text:?}");
    }
}

#[test]
fn the_engines_agree_on_random_grammars() {
    for seed in seeds(100) {
        let grammar = load(&random(seed));
        let engines = on_each_engine(&grammar, Options::new());
        for text in inputs(&grammar, 10, Vec::new()) {
            let trees: Vec<String> =
                engines.iter().map(|it| show(it.parse(&text).root())).collect();
            assert!(trees.iter().all(|tree| *tree == trees[0]), "{text:?}\n{}", grammar.text());
        }
    }
}
