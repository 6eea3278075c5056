//! The library as its users see it.

use langyard::{Engine, Grammar, Node, Options, Visit};

const CALLS: &str = r##"
    skip space = [ \n]+;
    skip comment = "#" [^\n]*;
    word name = [\p{L}]+;
    call = callee:name "(" argument:(call | name) ** "," ")";
"##;

fn texts<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<&'a str> {
    nodes.map(|node| node.text()).collect()
}

#[test]
fn nodes_lead_to_one_another() {
    let grammar = Grammar::from_yard(CALLS).unwrap();
    let tree = grammar.parse("f(g(a), b,\n  é())");
    let root = tree.root();
    assert_eq!(texts(root.children()), ["f", "g(a)", "b", "é()"]);
    assert_eq!(texts(root.children_by_field("argument")), ["g(a)", "b", "é()"]);
    assert_eq!(texts(root.descendants().skip(1).take(4)), ["f", "g(a)", "g", "a"]);
    let last = root.children().last().unwrap();
    assert_eq!(
        texts(std::iter::successors(Some(last), Node::previous_sibling)),
        ["é()", "b", "g(a)", "f"]
    );
    assert_eq!((last.parent(), last.next_sibling(), root.parent()), (Some(root), None, None));
    assert_eq!(last.position().to_string(), "2:3");
}

#[test]
fn the_node_at_an_offset_is_the_innermost() {
    let grammar = Grammar::from_yard(CALLS).unwrap();
    let tree = grammar.parse(" f(g(a), b) ");
    let found: Vec<_> =
        [0, 1, 2, 4, 5, 6, 8, 10, 11, 99].map(|at| tree.node_at(at).map(|it| it.text())).into();
    let (whole, inner) = (Some("f(g(a), b)"), Some("g(a)"));
    assert_eq!(found, [None, Some("f"), whole, inner, Some("a"), inner, whole, whole, None, None]);
}

#[test]
fn a_cursor_stays_inside_its_node() {
    let grammar = Grammar::from_yard(CALLS).unwrap();
    let tree = grammar.parse("f(g(a), b)");
    let mut cursor = tree.root().child_by_field("argument").unwrap().cursor();
    assert!(!cursor.goto_next_sibling() && !cursor.goto_parent());
    assert!(cursor.goto_first_child() && cursor.goto_next_sibling() && !cursor.goto_first_child());
    assert_eq!((cursor.node().text(), cursor.depth()), ("a", 1));
}

#[test]
fn nothing_recurses_on_a_deep_tree() {
    let text = "1+".repeat(200_000) + "1";
    let tree = Grammar::bundled("python").unwrap().parse(&text).into_owned();
    let entered = tree.root().walk().filter(|visit| matches!(visit, Visit::Enter(_))).count();
    assert_eq!((entered, tree.nodes().len()), (600_003, 600_003));
    assert_eq!(tree.to_string().matches("sum").count(), 200_000);
    tree.write_json(std::io::sink()).unwrap();
}

#[test]
fn tokens_join_up_to_the_input() {
    let text = "\u{feff}if a:  # why\r\n\r\n\tb = (1,\n 2) \\\n + 'x'\n";
    let tree = Grammar::bundled("python").unwrap().parse(text);
    assert_eq!(tree.tokens().map(|token| token.text()).collect::<String>(), text);
    let kinds: Vec<_> = tree.tokens().map(|token| token.kind()).take(10).collect();
    assert_eq!(
        kinds,
        [
            "blank", "keyword", "space", "name", "literal", "space", "comment", "newline",
            "newline", "blank"
        ]
    );
    assert_eq!(tree.comments().map(|comment| comment.text()).collect::<Vec<_>>(), ["# why"]);
}

#[test]
fn text_that_a_tight_rule_takes_back_is_no_comment() {
    let source = r##"skip comment = "#" .*; token text = [^<]+; file = quote; tight quote = hole text; hole = "<" ">";"##;
    let grammar = Grammar::from_yard(source).unwrap();
    let tree = grammar.parse("<># a");
    assert_eq!(
        tree.tokens().map(|token| token.kind()).collect::<Vec<_>>(),
        ["literal", "literal", "text"]
    );
}

#[test]
fn threads_share_one_grammar() {
    let engine = if cfg!(feature = "native") { Engine::Native } else { Engine::Vm };
    let grammar =
        Grammar::from_yard(CALLS).unwrap().with_options(&Options::new().engine(engine)).unwrap();
    std::thread::scope(|scope| {
        for count in 1..9 {
            let (grammar, text) = (&grammar, format!("f({}b)", "a,".repeat(100 * count)));
            scope.spawn(move || {
                (0..200)
                    .for_each(|_| assert_eq!(grammar.parse(&text).nodes().len(), 100 * count + 3))
            });
        }
    });
}

#[test]
fn auto_gives_the_same_tree_before_and_after_it_compiles() {
    let (grammar, text) =
        (Grammar::from_yard(CALLS).unwrap(), format!("f({}b)", "a,".repeat(100_000)));
    let first = grammar.parse(&text).to_string();
    assert!((0..30).all(|_| grammar.parse(&text).to_string() == first));
}

#[test]
fn bundled_languages_are_found_by_their_own_patterns() {
    for language in langyard_languages::ALL {
        let grammar = Grammar::bundled(language.name).unwrap();
        for pattern in language.files {
            let name = pattern.replace('*', "dir/a");
            assert!(grammar.is_for_file(&name));
            assert_eq!(Grammar::bundled_name_for(name), Some(language.name));
        }
    }
}

#[test]
fn huge_grammars_are_loaded_or_refused() {
    let chain: String = (0..5_000).map(|rule| format!("r{rule} = r{} \"x\";", rule + 1)).collect();
    let grammar = Grammar::from_yard(&(chain + "r5000 = \"y\";")).unwrap();
    assert_eq!(grammar.parse(&format!("y{}", "x".repeat(5_000))).nodes().len(), 5_001);
    let doubling: String = (0..60).map(|rule| format!("r{rule} = r{0} r{0};", rule + 1)).collect();
    for (source, fault) in [
        (format!("a = {}\"x\"{};", "(".repeat(10_000), ")".repeat(10_000)), "too deep"),
        (format!("a = \"x\"{};", "?".repeat(10_000)), "too deep"),
        (format!("a = \"x\" => {};", "[".repeat(10_000)), "too deep"),
        (doubling + "r60 = \"y\"?;", "too large"),
    ] {
        assert!(Grammar::from_yard(&source).unwrap_err().to_string().contains(fault));
    }
}
