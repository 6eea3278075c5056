//! The types of generated Rust.

use langyard::typed::Recovered;
use langyard::{Grammar, Parser};

// What the first release generated, from the files of these names in `grammars`. They may never change.
#[path = "../../stored/1/blocks.rs"]
mod blocks;
#[path = "../../stored/1/stack.rs"]
mod stack;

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
fn code_of_the_first_release_agrees_with_its_grammar() {
    fn compare<P: Parser>(file: &str, given: &str) {
        let grammar =
            Grammar::from_file(format!("{}/grammars/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let samples: Vec<String> = (0..50).filter_map(|seed| grammar.sample(seed, 80)).collect();
        samples.iter().for_each(|text| {
            assert_eq!(P::parse(text).unwrap().to_string(), grammar.parse(text).to_string())
        });
        assert!(samples.len() > 25 && !P::engine().has_handed_over());
        let halves = samples.iter().map(|text| &text[text.floor_char_boundary(text.len() / 2)..]);
        halves
            .chain([given])
            .for_each(|text| assert_eq!(P::recover(text).errors(), grammar.parse(text).errors()));
    }
    compare::<blocks::Parser>("blocks.yard", "a + if\n");
    compare::<stack::Parser>("stack.pest", "r#'a'");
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
    assert_eq!((root.self_().unwrap().text(), root.text_().text()), ("'d'", "é"));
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
    let key = tree.at::<values::String<'_, _>>(2).unwrap();
    assert!(tree.cast::<values::Member<'_, _>>(key.parent().unwrap()).is_some());
    assert!(Json::recover("1").cast::<values::String<'_, _>>(*key).is_none());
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
