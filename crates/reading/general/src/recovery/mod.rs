//! Recovery from syntax errors, by repairing the tokens.
//!
//! The careful run stops at an error. Small changes are tried there, and the one after which it gets
//! farthest is kept. The fast run then makes the tree of the repaired tokens, so that is always one
//! which the grammar could give.

mod explain;
mod repairs;
mod rereading;

use langyard_plan::END_TERMINAL;
use langyard_syntax::flat::{MISSING, RawNode, place_empty_nodes};
use langyard_syntax::{Diagnostic, Span};
use langyard_vm::{MAX_ERRORS, too_many_errors};

use crate::lexing::{Cursor, Lexeme, Lexer, Reader, Token};
use crate::lookahead::Lookahead;
use crate::prefix::Prefix;
use crate::sets::Sets;
use crate::{General, too_much_work};

/// The careful run may take this many steps for each byte, and this many more.
const STEPS: [u64; 2] = [1_000, 100_000_000];
/// Of those, the search for repairs may take these.
const SEARCH_STEPS: [u64; 2] = [100, 30_000_000];
const MAX_ENTRIES: usize = 200_000_000;
/// Repairs that only carry on an earlier one are not reported.
const MAX_REPAIRS: usize = 4 * MAX_ERRORS;

pub struct Recovery<'a> {
    engine: &'a General,
    reader: Reader<'a>,
    prefix: Prefix<'a>,
    /// One for each token of the prefix.
    taken: Vec<Taken>,
    cursor: Cursor,
    /// The tokens before this one are no longer changed.
    floor: usize,
    search_steps_left: u64,
    pub errors: Vec<Diagnostic>,
    /// What each repair has taken out.
    pub repairs: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Taken {
    lexeme: Lexeme,
    before: Cursor,
    is_supplied: bool,
}

/// A token, and where the next one is read.
type Found = (Lexeme, Cursor);

impl<'a> Recovery<'a> {
    pub fn new(engine: &'a General, reader: Reader<'a>) -> Self {
        let grammar = &engine.grammar;
        Self {
            engine,
            prefix: Prefix::new(&engine.automaton, grammar.terminals.len(), grammar.rules.len()),
            taken: Vec::new(),
            cursor: reader.start(),
            floor: 0,
            search_steps_left: SEARCH_STEPS[0] * reader.text.len() as u64 + SEARCH_STEPS[1],
            errors: Vec::new(),
            repairs: Vec::new(),
            reader,
        }
    }

    /// Returns whether the tokens are those of a whole text in the end.
    pub fn repair_all(&mut self) -> bool {
        while !self.prefix.is_done {
            if !self.step_or_repair() {
                return false;
            }
        }
        true
    }

    /// What can come after all the text.
    pub fn expected_at_end(&mut self) -> Sets {
        while self.peek().0.span.start < self.reader.text.len() && self.step_or_repair() {}
        self.prefix.expected()
    }

    pub fn lookahead(&mut self) -> &mut Lookahead {
        &mut self.reader.cache.lookahead
    }

    /// Those that stand in the text.
    pub fn lexemes(&self) -> impl Iterator<Item = Lexeme> {
        self.taken.iter().filter(|it| !it.is_supplied).map(|it| it.lexeme)
    }

    /// The repaired tokens. The place of each is its index, until [`Self::move_back`].
    pub fn tokens(&self) -> Vec<Token> {
        let letters = self.taken.iter().map(|it| it.lexeme.letter).chain([END_TERMINAL]);
        (0..).zip(letters).map(|(start, letter)| Token { letter, start, end: start + 1 }).collect()
    }

    /// The tree of the real text, with supplied nodes marked and skipped text in error nodes.
    pub fn move_back(&self, mut nodes: Vec<RawNode>) -> Option<Vec<RawNode>> {
        let real: Vec<(u32, Span)> = (0..)
            .zip(&self.taken)
            .filter(|it| !it.1.is_supplied)
            .map(|(index, it)| (index, it.lexeme.span))
            .collect();
        let (mut before, first) = (0, self.reader.start().pos);
        let reals_before = Vec::from_iter((0..=self.taken.len() as u32 + 1).map(|index| {
            before += usize::from(real.get(before).is_some_and(|it| it.0 < index));
            before
        }));
        for node in &mut nodes {
            let [from, to] = [node.start, node.end].map(|it| reals_before[it as usize]);
            let end = to.checked_sub(1).map_or(first, |last| real[last].1.end);
            node.field |= if from == to && node.start < node.end { MISSING } else { 0 };
            (node.start, node.end) =
                (if from < to { real[from].1.start } else { end } as u32, end as u32);
        }
        place_empty_nodes(&mut nodes);
        let grammar = &self.engine.grammar;
        langyard_vm::with_skipped(
            nodes,
            self.reader.text,
            &self.repairs,
            &grammar.leaf_kinds,
            grammar.root_kind,
        )
    }

    /// Returns whether it can go on.
    fn step_or_repair(&mut self) -> bool {
        if self.is_spent() {
            self.errors.push(*too_much_work(Span::new(self.cursor.pos, self.cursor.pos)));
            return false;
        }
        let Err(found) = self.step() else { return true };
        if self.is_spent() || self.reader.is_contextual() && self.reread(found.0) {
            return true;
        }
        let is_carried_on = !self.errors.is_empty() && self.follows_repair(found.0);
        let is_cut = self.errors.len() >= MAX_ERRORS
            || self.repairs.len() >= MAX_REPAIRS
            || self.search_steps_left == 0;
        let (excepted, expected, steps) =
            (self.prefix.excepted, self.prefix.expected(), self.prefix.steps);
        let repair = if is_cut { None } else { self.search(found, &expected) };
        self.search_steps_left = self.search_steps_left.saturating_sub(self.prefix.steps - steps);
        let repair = repair.unwrap_or_else(|| self.cut(found));
        let error = self.explain(found.0, &expected, excepted, &repair);
        if is_cut && !self.errors.is_empty() {
            self.errors.push(too_many_errors(error.span, self.errors.len()));
        } else if !is_carried_on || repair.is_conflict() {
            self.errors.push(error);
        }
        self.go_back(repair.place);
        self.repairs.push(repair.skipped);
        let is_applied = self.apply(&repair);
        self.floor = self.taken.len();
        is_applied && (!repair.is_last() || self.advance(usize::MAX, usize::MAX) == usize::MAX)
    }

    /// Whether an error is so near the last repair that it is most likely the same mistake.
    fn follows_repair(&self, found: Lexeme) -> bool {
        let since = self.repairs.last().map_or(0, |it| it.end);
        let is_near = self.reads_characters() || self.taken.len() - self.floor < self.enough();
        is_near && !self.crosses_lines(since, found.span.start) || self.taken.len() == self.floor
    }

    fn reads_characters(&self) -> bool {
        matches!(self.engine.lexer, Lexer::Characters)
    }

    /// How many tokens must fit after a repair, for the parse to count as going on.
    fn enough(&self) -> usize {
        if self.reads_characters() { 8 } else { 3 }
    }

    fn is_spent(&self) -> bool {
        self.prefix.steps > STEPS[0] * self.reader.text.len() as u64 + STEPS[1]
            || self.prefix.entries() > MAX_ENTRIES
            || self.reader.is_spent()
    }

    fn peek(&mut self) -> Found {
        self.read(self.cursor)
    }

    fn read(&mut self, mut cursor: Cursor) -> Found {
        (self.reader.next(&mut cursor), cursor)
    }

    /// Takes the next token, or returns it.
    fn step(&mut self) -> Result<(), Found> {
        let found = self.peek();
        if !self.reader.is_spent() && self.take(found, false) {
            return Ok(());
        }
        if self.reader.is_contextual() && !self.reader.is_spent() {
            let mut after = self.cursor;
            let other = self.reader.next_expected(&mut after, &self.prefix.expected());
            if other != found.0 && self.take((other, after), false) {
                return Ok(());
            }
        }
        Err(found)
    }

    fn take(&mut self, (lexeme, after): Found, is_supplied: bool) -> bool {
        let is_taken = self.prefix.push(&mut self.reader.cache.lookahead, lexeme.letter);
        if is_taken {
            self.taken.push(Taken {
                lexeme,
                before: std::mem::replace(&mut self.cursor, after),
                is_supplied,
            });
        }
        is_taken
    }

    /// Takes at most so many tokens, up to an offset, and returns that of the first which is left.
    fn advance(&mut self, goal: usize, tokens: usize) -> usize {
        for _ in 0..tokens {
            if self.prefix.is_done || self.cursor.pos >= goal || self.is_spent() {
                break;
            }
            if let Err((lexeme, _)) = self.step() {
                return lexeme.span.start;
            }
        }
        if self.prefix.is_done { usize::MAX } else { self.cursor.pos }
    }

    fn go_back(&mut self, place: usize) {
        self.cursor = self.taken.get(place).map_or(self.cursor, |it| it.before);
        self.taken.truncate(place);
        self.prefix.truncate(place);
    }

    /// Takes again the tokens that once stood from a place on.
    fn restore(&mut self, place: usize, tokens: &[Taken], cursor: Cursor) {
        self.go_back(place);
        for token in tokens {
            self.cursor = token.before;
            self.take((token.lexeme, cursor), token.is_supplied);
        }
        self.cursor = cursor;
    }
}
