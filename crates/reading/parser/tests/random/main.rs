//! Seeded property tests: random grammars and texts, on every engine and with each optimization off.
//!
//! `LANGYARD_SEEDS=1000..9000` runs other seeds, or more.

#[path = "../common/mod.rs"]
mod common;
mod grammar;
mod operators;
mod reference;

use std::ops::Range;

use fastrand::Rng;
use langyard_grammar::Checked;
use langyard_syntax::flat::FlatTree;
use langyard_vm::DEFAULT_DEPTH_LIMIT;

use common::AllEngines;
use reference::Reference;

const TEXTS_PER_GRAMMAR: usize = 30;
const MAX_TEXT_LENGTH: usize = 300;

#[test]
fn engines_match_the_reference() {
    let (mut accepted, mut rejected) = (0, 0);
    for (seed, mut rng, grammar, ways) in grammars(seeds(700), false) {
        let gives_node: Vec<bool> =
            grammar.rules.iter().map(|rule| ways.checked.gives_node(&rule.name)).collect();
        for text in texts(&grammar, &mut rng) {
            let context = format!("seed {seed}, text {text:?}, grammar\n{grammar}");
            let parsed = ways
                .parse(&text, DEFAULT_DEPTH_LIMIT, true)
                .unwrap_or_else(|fault| panic!("{context}{fault}"));
            let actual = parsed.errors.is_empty().then(|| describe(&ways.tree(&text, &parsed)));
            let expected =
                Reference { grammar: &grammar, text: &text, gives_node: &gives_node }.parse();
            assert!(actual == expected, "{context}gives {actual:?}\nand not {expected:?}");
            *if actual.is_some() { &mut accepted } else { &mut rejected } += 1;
        }
    }
    assert!(accepted > 1_000 && rejected > 1_000, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn engines_agree_on_layout_and_any_recursion() {
    let mut accepted = 0;
    for (seed, mut rng, grammar, ways) in grammars(seeds(1_200), true) {
        for text in texts(&grammar, &mut rng) {
            let parsed = ways.parse(&text, DEFAULT_DEPTH_LIMIT, false);
            let parsed = parsed.unwrap_or_else(|fault| {
                panic!("seed {seed}, text {text:?}, grammar\n{grammar}{fault}")
            });
            accepted += usize::from(parsed.errors.is_empty());
        }
    }
    assert!(accepted > 1_000, "{accepted} accepted");
}

#[test]
fn operators_group_as_precedence_climbing_does() {
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let table = operators::Table::new(&mut rng);
        let grammar = table.grammar(&mut rng);
        let ways = AllEngines::new(&grammar, Checked::start, |way| way == 0).unwrap();
        for text in (0..TEXTS_PER_GRAMMAR).map(|_| table.text(&mut rng)) {
            let parsed = ways.parse(&text, DEFAULT_DEPTH_LIMIT, true).unwrap();
            let actual =
                parsed.errors.is_empty().then(|| ways.tree(&text, &parsed).root().to_string());
            assert_eq!(
                actual,
                table.parse(&text),
                "seed {seed}, text {text:?}, grammar\n{grammar}"
            );
        }
    }
}

fn seeds(count: u64) -> Range<u64> {
    let Ok(range) = std::env::var("LANGYARD_SEEDS") else { return 0..count };
    let (first, end) = range.split_once("..").expect("the form is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The grammars that load. Each runs natively with all optimizations, and in one other way.
fn grammars(
    seeds: Range<u64>,
    is_wild: bool,
) -> impl Iterator<Item = (u64, Rng, grammar::Grammar, AllEngines)> {
    seeds.filter_map(move |seed| {
        let mut rng = Rng::with_seed(seed);
        let grammar = grammar::generate(&mut rng, is_wild);
        let ways = AllEngines::new(&grammar.to_string(), Checked::start, |way| {
            way == 0 || u64::from(way) == 1 + seed % 7
        });
        Some((seed, rng, grammar, ways.ok()?))
    })
}

fn texts(grammar: &grammar::Grammar, rng: &mut Rng) -> Vec<String> {
    (0..TEXTS_PER_GRAMMAR)
        .map(|_| grammar.text(rng))
        .filter(|text| text.len() <= MAX_TEXT_LENGTH)
        .collect()
}

fn describe(tree: &FlatTree<'_>) -> Vec<String> {
    let describe = |node: langyard_syntax::Node<'_>| {
        let span = (!node.span().is_empty()).then(|| (node.span().start, node.span().end));
        format!("{} {:?} {span:?} {}", node.kind(), node.field(), node.children().count())
    };
    tree.nodes().map(describe).collect()
}
