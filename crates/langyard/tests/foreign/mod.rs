//! Grammars in the notations of other tools.

mod bnf;
mod convert;
mod counting;
mod general;
mod pairs;
mod published;
mod random_pest;

use std::ops::Range;

use fastrand::Rng;
use langyard::{Engine, Grammar, Options};

/// `LANGYARD_ROUNDS` multiplies them.
fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("LANGYARD_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

fn on_each_engine(grammar: &Grammar, options: Options) -> Vec<Grammar> {
    let engines = [Some(Engine::Vm), cfg!(feature = "native").then_some(Engine::Native)];
    let on = |engine| grammar.with_options(&options.clone().engine(engine)).unwrap();
    engines.into_iter().flatten().map(on).collect()
}

/// With one character dropped, doubled or replaced by another of the text.
fn mutant(text: &str, rng: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let other = rng.choice(characters.iter().copied()).filter(|_| rng.bool()).unwrap_or(' ');
    let place = rng.usize(..=characters.len());
    let end = (place + rng.usize(..2)).min(characters.len());
    characters.splice(place..end, (end == place || rng.bool()).then_some(other));
    characters.into_iter().collect()
}

/// Samples of the grammar, the texts that are given, and a mutant of each.
fn inputs(grammar: &Grammar, samples: u64, mut texts: Vec<String>) -> Vec<String> {
    let mut rng = Rng::with_seed(samples);
    texts.extend((0..samples).filter_map(|seed| grammar.sample(seed, 8 << (seed % 6))));
    let mutants: Vec<String> = texts.iter().map(|text| mutant(text, &mut rng)).collect();
    [texts, mutants].concat()
}

/// Short texts of these characters.
fn noise(alphabet: &str, count: usize, rng: &mut Rng) -> Vec<String> {
    let alphabet: Vec<char> = alphabet.chars().collect();
    (0..count)
        .map(|_| (0..rng.usize(..7)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect())
        .collect()
}
