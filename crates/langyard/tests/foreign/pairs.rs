//! pest's pairs, against `pest_vm`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use langyard::{Grammar, Node, Notation, Options};
use pest::iterators::Pair;

use super::{inputs, noise, on_each_engine, published, random_pest, seeds};

pub fn load(text: &str) -> Grammar {
    Grammar::from_text(Notation::Pest, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Unless pest refuses the grammar.
pub fn peer(text: &str) -> Option<pest_vm::Vm> {
    // Derived pest lets a grammar define a built-in rule anew, but `pest_vm` overlooks that.
    let text = text
        .replace("NEWLINE", if text.contains("NEWLINE = _") { "OWN_NEWLINE" } else { "NEWLINE" });
    Some(pest_vm::Vm::new(pest_meta::parse_and_optimize(&text).ok()?.1))
}

fn show_pair(pair: Pair<'_, &str>) -> String {
    let (name, span) = (pair.as_rule().to_owned(), pair.as_span());
    format!(
        "{name}{}..{}[{}]",
        span.start(),
        span.end(),
        pair.into_inner().map(show_pair).collect::<String>()
    )
}

fn show_node(node: Node<'_>) -> String {
    format!(
        "{}{:?}[{}]",
        node.kind(),
        node.span().range(),
        node.children().map(show_node).collect::<String>()
    )
}

/// Returns how many of the texts are accepted.
fn compare(grammar: &Grammar, peer: &pest_vm::Vm, rule: &str, texts: &[String]) -> usize {
    let (engines, mut accepted) = (on_each_engine(grammar, Options::new().rule(rule)), 0);
    for text in texts {
        // pest panics where it wants a text from an empty stack.
        let pairs = AssertUnwindSafe(|| {
            Some(peer.parse(rule, text).ok()?.map(show_pair).collect::<String>())
        });
        let Ok(expected) = catch_unwind(pairs) else { continue };
        for engine in &engines {
            let tree = engine.parse(text);
            let actual =
                tree.errors().is_empty().then(|| tree.root().children().map(show_node).collect());
            assert_eq!(actual, expected, "{text:?} on {engine:?}\n{:.2000}", grammar.text());
        }
        accepted += usize::from(expected.is_some());
    }
    accepted
}

#[test]
fn random_grammars_give_the_pairs_of_pest() {
    let mut accepted = 0;
    for seed in seeds(150) {
        let text = random_pest::grammar(seed, seed % 3 == 0);
        let Some(peer) = peer(&text) else { continue };
        let grammar = load(&text).with_options(&Options::new().rule("r0")).unwrap();
        let texts =
            inputs(&grammar, 10, noise(random_pest::ALPHABET, 15, &mut Rng::with_seed(seed)));
        accepted += compare(&grammar, &peer, "r0", &texts);
    }
    assert!(accepted > 1_000, "only {accepted} texts were accepted");
}

#[test]
fn published_grammars_give_the_pairs_of_pest() {
    for published in published::ALL {
        let grammar = Grammar::from_file(published.grammar_file()).unwrap();
        let grammar = grammar.with_options(&Options::new().rule(published.start)).unwrap();
        let peer = peer(grammar.text()).unwrap();
        let mut real = published.texts();
        real.retain(|text| peer.parse(published.start, text).is_ok());
        assert!(real.len() >= 2, "{} has no real texts", published.name);
        let count = real.len();
        let accepted =
            compare(&grammar, &peer, published.start, &inputs(&grammar, seeds(100).end, real));
        assert!(accepted >= count + 50, "{} has too few samples", published.name);
    }
}

#[test]
fn every_unicode_rule_is_that_of_pest() {
    let text = "a1 É\u{301}ß漢ひ€٣_\u{2028}😀\u{378}";
    for name in pest::unicode::unicode_property_names().step_by(8) {
        let source = format!("all = {{ (one | ANY)* }} one = {{ {name} }}");
        assert_eq!(compare(&load(&source), &peer(&source).unwrap(), "all", &[text.to_owned()]), 1);
    }
}

#[test]
fn tags_are_fields() {
    let grammar =
        load(r#"sum = { #left = n ~ ("+" ~ #right = _n)* } _n = _{ n } n = @{ ASCII_DIGIT+ }"#);
    let tree = grammar.parse("1+22+3");
    let sum = tree.root().children().next().unwrap();
    let fields: Vec<_> = sum.children().map(|it| (it.field().unwrap(), it.text())).collect();
    assert_eq!(fields, [("left", "1"), ("right", "22"), ("right", "3")]);
}

#[test]
fn a_literal_can_be_pushed() {
    let grammar =
        load(r#"text = { ("(" ~ PUSH_LITERAL(")") | "[" ~ PUSH_LITERAL("]"))+ ~ POP_ALL ~ EOI }"#);
    for engine in on_each_engine(&grammar, Options::new()) {
        assert_eq!(
            ["([])", "([)]"].map(|text| engine.parse(text).errors().is_empty()),
            [true, false]
        );
    }
}
