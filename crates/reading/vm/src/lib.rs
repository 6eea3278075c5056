//! The two machines that interpret a [`Plan`].
//!
//! A parse is fast first and careful second. The `fast` machine keeps no record of errors, and
//! gives up when it fails, nests too deeply or backtracks too much. Then the `careful` one takes
//! over. It is a packrat parser, and so linear. It counts nesting, and lets `recovery` explain and
//! repair what went wrong.
//!
//! This crate is internal to `langyard` and may change in any release. It knows no notation.

mod careful;
mod fast;
pub mod generated;
mod layout;
mod lexicon;
pub mod lookalikes;
mod matcher;
mod recovery;
mod sentences;
mod stack;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use langyard_plan::{Plan, TokenId, TokenRole, Vocabulary};
use langyard_syntax::flat::{ERROR_KIND, NO_FIELD, RawNode, place_empty_nodes};
use langyard_syntax::{Diagnostic, MAX_INPUT_BYTES, Span};

use careful::{Machine, Verdict};
pub use careful::{Traced, match_at};
use fast::{Outcome, Program};
use lexicon::Lexicon;
pub use matcher::Matcher;
pub use recovery::{
    CONFLICT_MESSAGE, MAX_ERRORS, is_conflict_marker, too_many_errors, with_skipped,
};

pub const DEFAULT_DEPTH_LIMIT: u32 = 10_000;

/// A thread keeps its buffers between parses while the text and the stack are no longer than this.
const MAX_KEPT_LENGTH: usize = 1 << 20;

/// A tree gives back its unused room if that exceeds the used by more than this.
const MAX_SPARE_NODES: usize = 64;

thread_local!(static KEPT_MEMORY: Cell<Option<Box<fast::Memory>>> = const { Cell::new(None) });

/// A grammar, ready to be interpreted.
#[derive(Debug)]
pub struct Vm {
    plan: Plan,
    vocabulary: Vocabulary,
    program: Program,
    /// Only errors and samples need it.
    lexicon: OnceLock<lexicon::Tables>,
}

#[derive(Debug)]
pub struct Parsed {
    /// One whole tree.
    pub nodes: Vec<RawNode>,
    pub errors: Vec<Diagnostic>,
    /// The places that recovery changed, in order.
    pub repairs: Vec<Span>,
}

/// The tokens that can come at a place.
#[derive(Debug, Default)]
pub struct Next {
    pub spellings: BTreeSet<String>,
    /// Whether one is not spelt out by the grammar, as a name or a number is not.
    pub has_open_token: bool,
}

/// What one parse may spend.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How often a rule may be entered again while it is still open.
    pub depth: u32,
    /// How many bytes a fast run may give back by backtracking.
    pub budget: i64,
    /// How many steps the careful run may take. Only back-references come near it.
    pub steps: u64,
}

impl Limits {
    #[inline]
    pub fn new(text: &str, depth: u32) -> Self {
        let length = text.len() as u64;
        Self { depth, budget: 16 * length as i64 + (1 << 16), steps: 2_000 * length + (1 << 26) }
    }

    /// How many calls a fast run may have open. Each level of nesting takes at least one, so a
    /// text that a fast run accepts is within the limit.
    #[inline]
    pub fn fast_calls(&self) -> u32 {
        self.depth.saturating_sub(1)
    }
}

/// Where parsing starts: after the byte order mark, if the text still has one.
#[inline]
pub fn first_pos(text: &str) -> usize {
    if text.as_bytes().starts_with("\u{feff}".as_bytes()) { '\u{feff}'.len_utf8() } else { 0 }
}

/// A guess at the size of the tree.
#[inline]
fn room_for_nodes(text: &str) -> Vec<RawNode> {
    Vec::with_capacity(text.len() / 16 + 16)
}

impl Vm {
    /// `optimized` must have been made from `plan`, and have the same procedures.
    pub fn new(plan: Plan, optimized: &Plan, vocabulary: Vocabulary) -> Self {
        let program = Program::new(optimized);
        Self { plan, vocabulary, program, lexicon: OnceLock::new() }
    }

    #[inline]
    pub fn parse(&self, text: &str, limits: Limits) -> Parsed {
        if text.len() > MAX_INPUT_BYTES {
            let message = "the input is too large: the limit is 2 GiB";
            return unparsed("", vec![Diagnostic::error(Span::default(), message)]);
        }
        match self.parse_fast(text, limits) {
            Ok(nodes) => self.success(nodes),
            Err(reach) => self.parse_carefully(text, limits, reach),
        }
    }

    /// The result for the nodes of a run that matched, on any engine.
    #[inline]
    pub fn success(&self, nodes: Vec<RawNode>) -> Parsed {
        success(self.plan.has_empty_nodes, nodes)
    }

    /// The nodes, or else how far the run came if it failed rather than gave up.
    #[inline(always)]
    pub fn parse_fast(&self, text: &str, limits: Limits) -> Result<Vec<RawNode>, Option<usize>> {
        let pos = first_pos(text);
        let mut registers = fast::Registers {
            pos,
            end: pos,
            layout: layout::LayoutState::default(),
            limit: 0,
            reach: pos,
            budget: limits.budget,
            calls_left: limits.fast_calls(),
        };
        // The slot is gone if a parse runs while the thread is being torn down.
        let mut memory = KEPT_MEMORY.try_with(Cell::take).ok().flatten().unwrap_or_default();
        memory.nodes = room_for_nodes(text);
        let outcome = self.program.run(self.plan.entry, text, &mut registers, &mut memory);
        let nodes = std::mem::take(&mut memory.nodes);
        if text.len().max(memory.stack.len()) <= MAX_KEPT_LENGTH {
            memory.indents.clear();
            _ = KEPT_MEMORY.try_with(|kept| kept.set(Some(memory)));
        }
        match outcome {
            Outcome::Matched => Ok(nodes),
            Outcome::Failed | Outcome::FailedCommit => Err(Some(registers.reach)),
            Outcome::GaveUp => Err(None),
        }
    }

    /// `reach` is how far a fast run came before it failed.
    #[cold]
    pub fn parse_carefully(&self, text: &str, limits: Limits, reach: Option<usize>) -> Parsed {
        let mut machine = self.machine(Some(&self.program), text, limits);
        let first = reach.map_or_else(|| machine.run(text), |_| Verdict::Failed);
        if first == Verdict::Matched {
            return self.success(machine.nodes());
        }
        let reach = reach.unwrap_or(machine.reach as usize);
        recovery::recover(self, text, limits, (first, reach))
    }

    /// Tells `observer` of each rule and token that the careful run tries, up to the first error.
    pub fn trace(&self, text: &str, limits: Limits, observer: &mut dyn FnMut(Traced<'_>)) {
        if text.len() <= MAX_INPUT_BYTES {
            let mut machine = self.machine(None, text, limits);
            machine.observer = Some(observer);
            machine.run(text);
        }
    }

    /// What can begin at `offset`, also after errors.
    pub fn next_at(&self, text: &str, offset: usize, limits: Limits) -> Next {
        let (lexicon, mut next) = (self.lexicon(), Next::default());
        for token in recovery::tokens_at(self, text, offset, limits) {
            let spellings = lexicon.spellings(token);
            next.has_open_token |= spellings.is_empty()
                && matches!(
                    self.vocabulary.token(token).role,
                    TokenRole::Word | TokenRole::Pattern
                );
            next.spellings.extend(spellings);
        }
        next
    }

    /// The text of each literal, and of each token that is a choice of a few texts.
    pub fn spellings(&self) -> BTreeSet<String> {
        let tokens = (0..self.vocabulary.tokens.len() as u32).map(TokenId);
        tokens.flat_map(|token| self.lexicon().spellings(token)).collect()
    }

    pub fn is_word(&self, text: &str) -> bool {
        let word = self.vocabulary.tokens.iter().position(|it| it.role == TokenRole::Word);
        word.is_some_and(|it| self.lexicon().matches(self.lexicon().body(TokenId(it as u32)), text))
    }

    /// A text of at most `size` bytes that the grammar accepts, if one is found.
    pub fn sample(&self, seed: u64, size: usize, depth: u32) -> Option<String> {
        let accepts = |text: &str| {
            let limits = Limits::new(text, depth);
            self.machine(Some(&self.program), text, limits).run(text) == Verdict::Matched
        };
        sentences::sample(self.lexicon(), seed, size, accepts)
    }

    fn machine<'a>(
        &'a self,
        program: Option<&'a Program>,
        text: &str,
        limits: Limits,
    ) -> Machine<'a> {
        let entry = self.plan.proc(self.plan.entry).body;
        Machine::new((&self.plan, &self.vocabulary), program, limits, entry, first_pos(text))
    }

    fn lexicon(&self) -> Lexicon<'_> {
        Lexicon::new(&self.plan, &self.vocabulary, &self.lexicon)
    }
}

/// Runs a plan as it is, with nothing to compile first. A text with errors gives nothing.
pub fn parse_unoptimized(
    (plan, vocabulary): (&Plan, &Vocabulary),
    text: &str,
    limits: Limits,
) -> Option<Parsed> {
    let mut machine =
        Machine::new((plan, vocabulary), None, limits, plan.proc(plan.entry).body, first_pos(text));
    // Nobody asks what was expected, anywhere.
    machine.horizon = u32::MAX;
    (machine.run(text) == Verdict::Matched).then(|| success(plan.has_empty_nodes, machine.nodes()))
}

#[inline]
fn success(has_empty_nodes: bool, mut nodes: Vec<RawNode>) -> Parsed {
    if has_empty_nodes || nodes.last().is_some_and(|root| root.start > root.end) {
        place_empty_nodes(&mut nodes);
    }
    if nodes.capacity() > 2 * nodes.len() + MAX_SPARE_NODES {
        nodes.shrink_to_fit();
    }
    Parsed { nodes, errors: Vec::new(), repairs: Vec::new() }
}

/// One error node over the whole text.
pub fn unparsed(text: &str, errors: Vec<Diagnostic>) -> Parsed {
    let end = text.len() as u32;
    let root = RawNode { kind: ERROR_KIND, field: NO_FIELD, start: 0, end, descendants: 0 };
    Parsed { nodes: vec![root], errors, repairs: vec![Span::new(0, text.len())] }
}
