//! The general engine's choice among readings against plain backtracking, and its recovery.

use fastrand::Rng;
use langyard::{Grammar, Node, Notation, Tree};

use super::seeds;

const RULES: usize = 4;

enum Expr {
    Letter(char),
    Rule(usize),
    Seq(Vec<Expr>),
    Choice(Vec<Expr>),
    /// With its mark, as ANTLR writes it.
    Repeat(Box<Expr>, &'static str),
}

/// With `first`, it can only begin with that rule or a later one.
fn random(rng: &mut Rng, depth: u32, first: usize) -> Expr {
    let letter = |rng: &mut Rng| Expr::Letter(rng.char('a'..='c'));
    match rng.u32(..if depth == 0 { 2 } else { 6 }) {
        1 if first < RULES => Expr::Rule(rng.usize(first..RULES)),
        0 | 1 => letter(rng),
        2 => Expr::Seq(vec![letter(rng), random(rng, depth - 1, 0)]),
        3 => Expr::Seq((0..rng.usize(..4)).map(|_| random(rng, depth - 1, first)).collect()),
        4 => Expr::Choice((0..rng.usize(2..4)).map(|_| random(rng, depth - 1, first)).collect()),
        _ => {
            let (mark, body) = (
                *rng.choice(&["?", "*", "+", "??", "*?", "+?"]).unwrap(),
                random(rng, depth - 1, first),
            );
            Expr::Repeat(
                Box::new(if mark.starts_with('?') {
                    body
                } else {
                    Expr::Seq(vec![body, letter(rng)])
                }),
                mark,
            )
        }
    }
}

fn written(expr: &Expr) -> String {
    let all = |parts: &[Expr], between| {
        format!("({})", Vec::from_iter(parts.iter().map(written)).join(between))
    };
    match expr {
        Expr::Letter(letter) => format!("'{letter}'"),
        Expr::Rule(rule) if rule % 2 == 0 => format!("label=r{rule}"),
        Expr::Rule(rule) => format!("r{rule}"),
        Expr::Seq(parts) => all(parts, " "),
        Expr::Choice(parts) => all(parts, " | "),
        Expr::Repeat(body, mark) => format!("({}){mark}", written(body)),
    }
}

/// For each place where a match can end, the first such match, in the order in which backtracking finds them.
fn matches<'a>(rules: &[Expr], expr: &Expr, text: &'a str) -> Vec<(String, &'a str)> {
    let then = |firsts: Vec<(String, &'a str)>,
                next: &dyn Fn(&'a str) -> Vec<(String, &'a str)>| {
        let both = |(first, rest): (String, &'a str)| {
            next(rest).into_iter().map(move |it| (first.clone() + &it.0, it.1))
        };
        Vec::from_iter(firsts.into_iter().flat_map(both))
    };
    let nothing = || vec![(String::new(), text)];
    let mut all = match expr {
        Expr::Letter(letter) => {
            Vec::from_iter(text.strip_prefix(*letter).map(|rest| (letter.to_string(), rest)))
        }
        Expr::Rule(rule) => {
            let (inside, label) =
                (matches(rules, &rules[*rule], text), if rule % 2 == 0 { ":" } else { "" });
            inside.into_iter().map(|it| (format!("{label}(r{rule}{})", it.0), it.1)).collect()
        }
        Expr::Seq(parts) => parts
            .iter()
            .fold(nothing(), |so_far, part| then(so_far, &|rest| matches(rules, part, rest))),
        Expr::Choice(parts) => parts.iter().flat_map(|it| matches(rules, it, text)).collect(),
        Expr::Repeat(body, mark) => {
            let (once, is_lazy) = (matches(rules, body, text), mark.len() == 2);
            let more = |rest: &'a str| {
                let mut ways = [matches(rules, expr, rest), vec![(String::new(), rest)]];
                ways.rotate_left(is_lazy.into());
                if mark.starts_with('+') { ways.concat() } else { matches(rules, expr, rest) }
            };
            let some = if mark.starts_with('?') { once } else { then(once, &more) };
            let mut ways = [some, if mark.starts_with('+') { Vec::new() } else { nothing() }];
            ways.rotate_left(is_lazy.into());
            ways.concat()
        }
    };
    let mut ends = Vec::new();
    all.retain(|it| !ends.contains(&it.1.len()) && (ends.push(it.1.len()), true).1);
    all
}

fn shown(node: Node<'_>) -> String {
    let label = if node.field().is_some() { ":" } else { "" };
    match node.is_token() {
        true => node.text().to_owned(),
        false => {
            format!("{label}({}{})", node.kind(), String::from_iter(node.children().map(shown)))
        }
    }
}

fn assert_sound(tree: &Tree<'_>, context: &str) {
    assert_eq!(String::from_iter(tree.tokens().map(|it| it.text())), tree.text(), "{context}");
    for node in tree.nodes() {
        let mut end = node.span().start;
        for child in node.children() {
            assert!(
                std::mem::replace(&mut end, child.span().end) <= child.span().start,
                "{context}"
            );
        }
        assert!(end <= node.span().end, "{context}");
    }
}

#[test]
fn the_first_reading_is_that_of_backtracking() {
    let mut accepted = 0;
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let rules = Vec::from_iter((1..=RULES).map(|first| random(rng, 3, first)));
        let bodies = (0..).zip(&rules).map(|(index, it)| format!("r{index} : {} ;\n", written(it)));
        let source = format!(
            "grammar G;\nall : label=r0 ;\nletters : 'a' 'b' 'c' ;\n{}",
            String::from_iter(bodies)
        );
        let grammar = Grammar::from_text(Notation::Antlr, &source)
            .unwrap_or_else(|it| panic!("{it}\n{source}"));
        let samples = Vec::from_iter((0..6).filter_map(|seed| grammar.sample(seed, 7)));
        for text in samples
            .into_iter()
            .chain((0..6).map(|length| (0..length).map(|_| rng.char('a'..='c')).collect()))
        {
            let (tree, context) = (grammar.parse(&text), format!("{text:?}\n{source}"));
            let expected =
                matches(&rules, &Expr::Rule(0), &text).into_iter().find(|it| it.1.is_empty());
            let own = tree.errors().is_empty().then(|| shown(tree.root()));
            assert_eq!(own, expected.map(|it| format!("(all{})", it.0)), "{context}");
            assert_sound(&tree, &context);
            accepted += usize::from(own.is_some());
        }
    }
    assert!(accepted > 1_000, "{accepted}");
}

#[test]
fn one_wrong_token_mostly_gets_one_error_and_always_a_tree() {
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/../playground/samples");
    for (name, input) in [
        ("Query.g4", "orders.query"),
        ("turtle.lark", "square.turtle"),
        ("version.abnf", "beta.version"),
    ] {
        let grammar = Grammar::from_file(format!("{samples}/{name}")).unwrap();
        let text = std::fs::read_to_string(format!("{samples}/{input}")).unwrap();
        let whole = grammar.parse(&text);
        let (tokens, mut counts) =
            (Vec::from_iter(whole.tokens().filter(|it| !it.is_skipped())), [0; 3]);
        for seed in seeds(300) {
            let (rng, mut mutant) = (&mut Rng::with_seed(seed), text.clone());
            let (span, other) =
                (rng.choice(&tokens).unwrap().span(), rng.choice(&tokens).unwrap().text());
            match rng.u8(..3) {
                0 => mutant.replace_range(span.range(), ""),
                1 => mutant.replace_range(span.range(), other),
                _ => mutant.insert_str(span.start, &format!("{other} ")),
            }
            let tree = grammar.parse(&mutant);
            assert!(!tree.root().is_error(), "{mutant}");
            assert_sound(&tree, &mutant);
            counts[tree.errors().len().min(2)] += 1;
        }
        assert!(counts[1] > 100 && counts[1] > 20 * counts[2], "{name}: {counts:?}");
    }
}

#[test]
fn deep_and_long_texts_stay_within_the_budget() {
    let source = "grammar G; e : '(' e ')' | '(' e ',' ')' | '-' e | e '+' e | 'x' ;";
    let grammar = Grammar::from_text(Notation::Antlr, source).unwrap();
    for [before, after] in [["(", ",)"], ["-", ""], ["", "+x"]] {
        let text = [before.repeat(100_000), "x".to_owned(), after.repeat(100_000)].concat();
        assert_eq!(grammar.parse(&text).errors(), [], "{before}{after}");
        assert_eq!(grammar.parse(&(text + "x")).errors().len(), 1, "{before}{after}");
    }
}

/// Each would take exponential or quadratic time, and so be refused, if a thread could pass a point twice.
#[test]
fn wrong_first_guesses_stay_within_the_budget() {
    for (source, text) in [
        ("m = 1*w \"<\" / 1*ALPHA \"@\"\nw = 1*ALPHA", "a".repeat(200) + "@"),
        ("s = r \"a\" / r \"c\"\nr = \"\" / \"b\" r r", "b".repeat(40) + "c"),
        ("list = ALPHA / ALPHA \",\" list", ["a"; 50_000].join(",")),
    ] {
        let grammar = Grammar::from_text(Notation::Abnf, source).unwrap();
        assert_eq!(grammar.parse(&text).errors(), [], "{source}");
        assert_eq!(grammar.parse(&(text + "!")).errors().len(), 1, "{source}");
    }
}
