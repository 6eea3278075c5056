//! The grammars that `build.rs` has made parsers of.

use fastrand::Rng;
use langyard::{Grammar, Loader, Options, Parser, Tree};

include!(concat!(env!("OUT_DIR"), "/cases.rs"));

pub struct Case {
    pub grammar: Grammar,
    pub parse: fn(&str) -> Tree<'_>,
    pub has_handed_over: fn() -> bool,
    given: &'static [&'static str],
}

impl Case {
    fn of<P: Parser>(
        (name, text): (&str, &str),
        rule: Option<&str>,
        is_partial: bool,
        given: &'static [&'static str],
    ) -> Self {
        let options = rule.into_iter().fold(Options::new().partial(is_partial), Options::rule);
        let grammar = Loader::new().load(name, text).unwrap().with_options(&options).unwrap();
        Self {
            grammar,
            parse: |text| Tree::clone(&P::recover(text)),
            has_handed_over: || P::engine().has_handed_over(),
            given,
        }
    }

    /// Those of the case, samples, and each with one character left out.
    pub fn texts(&self) -> Vec<String> {
        let count = if self.given.is_empty() { 40 } else { 4 };
        let samples =
            (0..count).filter_map(|seed| self.grammar.sample(seed, 20 + 5 * seed as usize));
        let texts: Vec<String> =
            self.given.iter().map(|&it| it.to_owned()).chain(samples).collect();
        let mut rng = Rng::with_seed(0);
        let mutant = |text: &String| {
            let dropped = rng.usize(..=text.chars().count());
            text.chars().enumerate().filter(|&(index, _)| index != dropped).map(|it| it.1).collect()
        };
        [texts.iter().map(mutant).collect(), texts].concat()
    }
}
