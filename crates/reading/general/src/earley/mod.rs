//! Earley's algorithm, for questions about all the readings of a text.
//!
//! The [`chart`] is its own packed forest: each item has a link for each way that it came about.
//! [`count`] adds up the derivations, [`derivation`] picks one, and [`sameness`] finds two whose trees differ.

mod chart;
mod count;
mod derivation;
mod readings;
mod sameness;
mod tables;

use langyard_plan::{ByteSet, END_TERMINAL, Productions};
use langyard_syntax::Span;

use crate::Fallible;
use crate::lexing::Token;
use crate::lookahead::Lookahead;
pub use chart::Chart;
pub use readings::{Readings, shortened};
pub use tables::Tables;

/// A parse may take this many steps for each byte, and this many more.
const STEPS_PER_BYTE: u64 = 500;
const STEPS_FOR_ANY_TEXT: u64 = 50_000_000;
/// The same for the entries of its forest, which take some 20 bytes each, and the most of those.
const ENTRIES_PER_BYTE: u64 = 100;
const ENTRIES_FOR_ANY_TEXT: u64 = 30_000_000;
const MAX_ENTRIES: u64 = 200_000_000;

/// A place is the index of a token.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub lookahead: &'a Lookahead,
}

/// The chart of a text, if the grammar accepts it.
pub fn chart<'a>(
    grammar: &'a Productions,
    tables: &'a Tables,
    input: Input<'a>,
) -> Fallible<Option<Chart<'a>>> {
    let mut chart = Chart::new(grammar, tables, input);
    chart.run()?;
    Ok(chart.accepted.is_some().then_some(chart))
}

/// The chart looks ahead by these, so several terminals may share one.
fn signature(terminals: impl IntoIterator<Item = u32>) -> ByteSet {
    ByteSet::of(terminals.into_iter().map(|it| it as u8))
}

impl Input<'_> {
    #[inline]
    fn has(&self, place: u32, terminal: u32) -> bool {
        self.lookahead.has(self.tokens[place as usize].letter, terminal)
    }

    fn is_end(&self, place: u32) -> bool {
        self.has(place, END_TERMINAL)
    }

    /// The bytes between two places.
    fn span(&self, start: u32, end: u32) -> Span {
        let first = self.tokens[start as usize].start as usize;
        let last = end.checked_sub(1).map_or(first, |it| self.tokens[it as usize].end as usize);
        Span::new(first.min(last), last)
    }
}
