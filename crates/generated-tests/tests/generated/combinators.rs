//! Grammars as types.

use langyard::Grammar;
use langyard::combinators::*;

use crate::json;
use crate::json_types::Document;

fn outcome<R: TextRule>(text: &str) -> String {
    let tree = parse::<R>(text);
    tree.errors()
        .first()
        .map_or_else(|| tree.to_string(), |error| format!("{}: {error}", error.span.start))
}

#[test]
fn json_has_the_tree_of_the_bundled_grammar() {
    let grammar = Grammar::bundled("json").unwrap();
    for sample in (0..200).filter_map(|seed| grammar.sample(seed, 100)) {
        for text in [
            &sample,
            &sample[..sample.floor_char_boundary(sample.len() / 2)],
            &format!("\u{feff}{sample}"),
        ] {
            let [actual, expected] = [parse::<Document>(text), grammar.parse(text)]
                .map(|tree| tree.errors().is_empty().then(|| json(&tree)));
            assert_eq!(actual, expected, "{text:?}");
        }
    }
}

#[test]
fn errors_name_tokens_and_not_their_parts() {
    assert_eq!(outcome::<Document>("[1 2]"), "3: expected `,` or `]`, found `2`");
    assert_eq!(outcome::<Document>("[12x]"), "3: expected `,` or `]`, found `x`");
    assert_eq!(
        outcome::<Document>(r#"{"a":"#),
        "5: expected string, `{`, `[`, number, true, false or null, found the end of the input"
    );
}

rules! {
    Letter = Char<'à', 'ÿ'>;
    Twice = Or<(Seq<(Char<'('>, Twice, Char<'a'>)>, Seq<(Char<'('>, Twice, Char<'b'>)>, Char<'x'>)>;
    Circle = Seq<(Circle, Any)>;
}

#[test]
fn each_rule_does_what_it_says() {
    type Failing = Seq<(Token<Letter>, Char<'!'>)>;
    assert_eq!(outcome::<Or<(Failing, Seq<(At<Token<Letter>>, Any)>)>>("é"), "(root)");
    assert_eq!(outcome::<Repeat<Token<Letter>, 1, 2>>("éà"), r#"(root (Letter "é") (Letter "à"))"#);
    assert_eq!(
        outcome::<Repeat<Letter, 1, 2>>("ééé"),
        "4: expected the end of the input, found `é`"
    );
    assert_eq!(
        outcome::<Or<(Seq<(Letter, Finao<Char<'!'>>)>, Star<Any>)>>("é?"),
        "2: expected `!`, found `?`"
    );
    assert_eq!(outcome::<Until<literal!("*/")>>("a * / é */"), "(root)");
    assert_eq!(outcome::<Seq<(Word<literal!("if")>, Any)>>("if("), "(root)");
    assert_eq!(outcome::<Seq<(Word<literal!("if")>, Any)>>("ifs"), "2: unexpected `s`");
    assert_eq!(outcome::<Seq<(Star<Opt<Letter>>, NotAt<Letter>, End)>>("é"), "(root)");
}

#[test]
fn limits_are_errors() {
    assert!(outcome::<Document>(&"[".repeat(1_000_000)).ends_with("nested too deep"));
    assert!(outcome::<Circle>("a").ends_with("nested too deep"));
    assert!(outcome::<Twice>(&"(".repeat(100)).ends_with("too much work"));
    type Quadratic = Star<Or<(Seq<(Star<Char<'a'>>, Char<'b'>)>, Any)>>;
    assert!(outcome::<Quadratic>(&"a".repeat(100_000)).ends_with("too much work"));
}
