//! The types of generated Rust.

use langyard::Parser;
use langyard::typed::Recovered;

/// What the first release generated. It may never change.
#[path = "../../../cli/tests/stored/1/pairs.rs"]
mod stored;

#[derive(Parser)]
#[grammar = "grammars/keywords.yard"]
struct Keywords;

#[derive(Parser)]
#[grammar = "grammars/json.yard"]
#[module = "values"]
struct Json;

#[derive(Parser)]
#[grammar = "grammars/stack.pest"]
#[rule = "list"]
struct List;

#[test]
fn code_of_the_first_release_still_parses_and_recovers() {
    assert_eq!(
        stored::Parser::parse("a = b").unwrap().to_string(),
        r#"(pairs (pair key:(name "a") value:(name "b")))"#
    );
    assert_eq!(
        stored::Parser::parse("a b").unwrap_err().to_string(),
        "input:1:3: error: expected `=`, found `b`"
    );
}

#[test]
fn names_may_be_keywords() {
    let tree = Keywords::parse("struct a ! OPTION b, c + ; 'd' é").unwrap();
    let root: keywords::SelfNode<'_> = tree.root();
    let kinds = root.r#type().map(|it| match it {
        keywords::SelfNodeType::Struct(it) => it.r#fn().text(),
        keywords::SelfNodeType::Option(it) => it.crate_().last().unwrap().text(),
        keywords::SelfNodeType::ParserNode(_) | keywords::SelfNodeType::MNode(_) => "",
    });
    assert_eq!(kinds.collect::<Vec<_>>(), ["a", "c"]);
    assert_eq!((root.self_().unwrap().text(), root.text().text()), ("'d'", "é"));
}

#[test]
fn pairs_of_pest_are_named_by_their_rules() {
    let tree = List::parse("(a, /1/ b,)").unwrap();
    let list = tree.root().list();
    assert_eq!((list.word().count(), list.comment().count(), list.inner().count()), (2, 1, 3));
}

#[test]
fn a_recovered_tree_lacks_what_is_missing() {
    let tree = Json::recover(r#"{"a": , "b": 1}"#);
    let members: Vec<_> = tree
        .all::<values::Member<'_, Recovered>>()
        .map(|it| it.value().map(|it| it.text()))
        .collect();
    assert_eq!(members, [None, Some("1")]);
    assert_eq!(tree.at::<values::Member<'_, _>>(13).unwrap().key().unwrap().text(), r#""b""#);
    assert_eq!(Json::recover("1 ?").root().unwrap().text(), "1");
}

#[test]
fn deep_input_is_parsed_and_visited_without_recursion() {
    struct Depth(usize, usize);
    impl<'t> values::Visitor<'t> for Depth {
        fn enter_array(&mut self, _: values::Array<'t>) {
            *self = Self(self.0 + 1, self.1.max(self.0 + 1));
        }
        fn leave_array(&mut self, _: values::Array<'t>) {
            self.0 -= 1;
        }
    }
    let [deep, too_deep] = [9_000, 1_000_000].map(|depth| "[".repeat(depth) + &"]".repeat(depth));
    let mut depth = Depth(0, 0);
    values::Visitor::walk(&mut depth, Json::parse(&deep).unwrap().root());
    assert_eq!((depth.0, depth.1), (0, 9_000));
    assert!(Json::parse(&too_deep).unwrap_err().to_string().contains("nested too deep"));
}
