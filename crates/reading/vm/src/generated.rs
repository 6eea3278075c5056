//! What generated Rust runs on. People check that code in, so nothing here may change its meaning.
//!
//! Each procedure is a function that takes `pos` and returns it, as `Err` if it fails. A run gives up
//! by overdrawing its budget: whoever would backtrack then returns instead.

use langyard_plan::{END_BYTE, KeywordFilter};
use langyard_syntax::MAX_INPUT_BYTES;
use langyard_syntax::cpu::{self, stack_address};
use langyard_syntax::flat::RawNode;

use crate::layout::{Indents, LayoutState};
use crate::{Limits, Parsed};
pub use langyard_plan::{Layout, Stack};

/// Deeper input goes to the VM, whose stack is on the heap.
const STACK_BYTES: usize = 256 << 10;

pub type Outcome = Result<usize, usize>;
/// Takes the text, `pos`, the limit on operators, and the number of open calls that may recur.
pub type Proc = fn(&mut Run<'_>, &[u8], usize, u32, u32) -> Outcome;

pub struct Run<'text> {
    pub end: usize,
    pub committed: bool,
    pub layout: LayoutState,
    text: &'text str,
    nodes: Vec<RawNode>,
    indents: Indents,
    budget: i64,
    max_calls: u32,
    stack_floor: usize,
}

/// The result of `entry`, unless it fails or gives up.
#[inline]
pub fn parse(entry: Proc, has_empty_nodes: bool, text: &str, limits: Limits) -> Option<Parsed> {
    let pos = Some(crate::first_pos(text)).filter(|_| text.len() <= MAX_INPUT_BYTES)?;
    let mut run = Run {
        end: pos,
        committed: false,
        layout: LayoutState::default(),
        text,
        nodes: crate::room_for_nodes(text),
        indents: Indents::default(),
        budget: limits.budget,
        max_calls: limits.fast_calls(),
        stack_floor: stack_address().saturating_sub(STACK_BYTES),
    };
    let is_done = entry(&mut run, text.as_bytes(), pos, 0, 0).is_ok() && run.budget >= 0;
    is_done.then(|| crate::success(has_empty_nodes, run.nodes))
}

impl Run<'_> {
    #[inline(always)]
    pub fn is_too_deep(&mut self, calls: u32) -> bool {
        let is_too_deep = calls > self.max_calls || stack_address() < self.stack_floor;
        if is_too_deep {
            self.budget = -1;
        }
        is_too_deep
    }

    /// Pays for going back, and returns whether the run must give up.
    #[inline(always)]
    pub fn gives_back(&mut self, from: usize, to: usize) -> bool {
        self.budget -= (from as i64 - to as i64).max(0) + 1;
        self.budget < 0
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub fn truncate(&mut self, count: usize) {
        self.nodes.truncate(count);
    }

    /// A node over those from `first` on.
    #[inline(always)]
    pub fn node(&mut self, (kind, field): (u16, u16), start: usize, end: usize, first: usize) {
        let descendants = (self.nodes.len() - first) as u32;
        self.nodes.push(RawNode { kind, field, start: start as u32, end: end as u32, descendants });
    }

    #[inline(always)]
    pub fn field(&mut self, field: u16) {
        self.nodes.last_mut().into_iter().for_each(|node| node.field = field);
    }

    pub fn is_at_start(&self, pos: usize) -> bool {
        pos == crate::first_pos(self.text)
    }

    /// Takes a character that is in one of these sorted ranges.
    pub fn wide(&self, pos: usize, ranges: &[(char, char)]) -> Option<usize> {
        let character = self.text.get(pos..)?.chars().next()?;
        let (first, _) = ranges.get(ranges.partition_point(|&(_, last)| last < character))?;
        (*first <= character).then(|| pos + character.len_utf8())
    }

    /// Takes a captured text again.
    pub fn recall(&mut self, pos: usize, (start, end): (usize, usize)) -> Option<usize> {
        let text = self.text.as_bytes();
        let wanted = text.get(start..end).unwrap_or_default();
        let same = wanted.iter().zip(&text[pos..]).take_while(|(one, other)| one == other).count();
        self.budget -= if same < wanted.len() { same as i64 } else { 0 };
        (same == wanted.len()).then_some(pos + same)
    }

    #[inline(always)]
    pub fn layout(&mut self, step: Layout, pos: usize) -> Option<usize> {
        self.indents.step(step, self.text.as_bytes(), pos, &mut self.layout)
    }

    pub fn push(&mut self, start: usize, end: usize) {
        self.indents.open(start as u32, end as u32, &mut self.layout);
    }

    pub fn stack(&mut self, step: &Stack, pos: usize) -> Option<usize> {
        let mut work = 0;
        let next =
            self.indents.stack_step(step, self.text.as_bytes(), pos, &mut self.layout, &mut work);
        self.budget -= work as i64;
        next.filter(|_| self.budget >= 0)
    }
}

#[inline(always)]
pub fn byte(text: &[u8], pos: usize) -> u8 {
    if pos < text.len() { text[pos] } else { END_BYTE }
}

#[inline(always)]
pub fn has<const LENGTH: usize>(text: &[u8], pos: usize, wanted: &[u8; LENGTH]) -> bool {
    text.get(pos..).and_then(<[u8]>::first_chunk) == Some(wanted)
}

/// The length of the character that begins with `byte`, which is not ASCII.
#[inline(always)]
pub fn wide_length(byte: u8) -> usize {
    byte.leading_ones() as usize
}

/// Whether the word from `start` up to `end` may be in the `table` of a [`KeywordFilter`].
#[inline(always)]
pub fn may_be_keyword(
    table: &[u8; KeywordFilter::SLOTS],
    folds_case: bool,
    text: &[u8],
    start: usize,
    end: usize,
) -> bool {
    KeywordFilter::slot_of(folds_case, text, start, end).is_none_or(|slot| table[slot] != 0)
}

#[inline(always)]
pub fn scan<const COUNT: usize>(
    text: &[u8],
    pos: usize,
    ranges: [(u8, u8); COUNT],
    is_negated: bool,
) -> usize {
    cpu::scan(text, pos, &ranges, is_negated)
}
