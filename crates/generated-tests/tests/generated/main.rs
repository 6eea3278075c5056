//! Generated parsers give what their grammars give when they are loaded.

mod cases;
mod combinators;
mod javascript;
mod json_types;
mod types;

use langyard::{Loader, Tree};

fn json(tree: &Tree<'_>) -> String {
    let mut json = Vec::new();
    tree.write_json(&mut json).unwrap();
    String::from_utf8(json).unwrap()
}

#[test]
fn rust_has_the_same_trees_errors_and_tokens() {
    for case in cases::all() {
        // Some of the grammars take twice as long for each bracket, and so are given up on.
        let is_easy = |text: &String| {
            text.matches(['(', '[']).count() < 6 && case.grammar.parse(text).errors().is_empty()
        };
        let (easy, hard): (Vec<_>, Vec<_>) = case.texts().into_iter().partition(is_easy);
        let compare = |text: &String| {
            let (actual, expected) = ((case.parse)(text), case.grammar.parse(text));
            let about = format!("{text:?}\n{}", case.grammar.text());
            assert_eq!(
                (json(&actual), actual.errors()),
                (json(&expected), expected.errors()),
                "{about}"
            );
            assert!(actual.tokens().eq(expected.tokens()), "{about}");
        };
        easy.iter().for_each(compare);
        assert!(
            !(case.has_handed_over)(),
            "the generated code fails on one of {easy:?}\n{}",
            case.grammar.text()
        );
        hard.iter().for_each(compare);
    }
}

#[test]
fn a_saved_grammar_has_the_same_trees() {
    for case in cases::all() {
        let saved = Loader::new().load("saved.json", &case.grammar.to_json().unwrap()).unwrap();
        let saved = saved.with_options(&case.grammar.options()).unwrap();
        for text in case.texts().iter().rev().take(5) {
            assert_eq!(json(&saved.parse(text)), json(&case.grammar.parse(text)), "{text:?}");
        }
    }
}
