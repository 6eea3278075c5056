//! A converted grammar accepts the same texts.

use fastrand::Rng;
use langyard::{Grammar, Notation};

use super::{bnf, inputs, noise, pairs, published, random_pest, seeds};

/// Returns why the grammar cannot be converted, if so.
fn compare(original: &Grammar, texts: Vec<String>) -> Option<String> {
    let converted = match original.to_yard() {
        Ok(converted) => converted.text,
        Err(error) => return Some(error.diagnostics()[0].message.clone()),
    };
    let both = format!("{:.2000}\n{converted:.2000}", original.text());
    let new = Grammar::from_yard(&converted).unwrap_or_else(|error| panic!("{error}\n{both}"));
    for text in [inputs(original, 15, texts), inputs(&new, 15, Vec::new())].concat() {
        let [before, after] = [original, &new].map(|it| it.parse(&text).errors().is_empty());
        assert_eq!(after, before, "{text:?}\n{both}");
    }
    None
}

fn compare_random(notation: Notation, write: impl Fn(u64) -> Option<String>) {
    let (mut converted, mut refusals) = (0, Vec::new());
    for (seed, text) in seeds(100).filter_map(|seed| Some((seed, write(seed)?))) {
        let grammar =
            Grammar::from_text(notation, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        match compare(&grammar, noise(random_pest::ALPHABET, 20, &mut Rng::with_seed(seed))) {
            Some(refusal) => refusals.push(refusal),
            None => converted += 1,
        }
    }
    assert!(converted > 3 * refusals.len(), "{refusals:#?}");
}

#[test]
fn random_pest_grammars_keep_their_language() {
    compare_random(Notation::Pest, |seed| {
        Some(random_pest::grammar(seed, false)).filter(|it| pairs::peer(it).is_some())
    });
}

#[test]
fn random_bnf_grammars_keep_their_language() {
    compare_random(Notation::Bnf, |seed| Some(bnf::random(seed)));
}

#[test]
fn published_grammars_keep_their_language() {
    for published in published::ALL {
        let grammar = Grammar::from_file(published.grammar_file()).unwrap();
        let refusal = compare(&grammar, published.texts().into_iter().take(300).collect());
        let expected = grammar
            .text()
            .contains("PUSH(")
            .then_some("`.yard` has no stack, so this cannot be converted");
        assert_eq!(refusal.as_deref(), expected, "{}", published.name);
    }
}
