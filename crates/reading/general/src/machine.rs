//! The fast run: LL where the next token decides, and depth-first GLL where it does not.
//!
//! While only one way is open, calls go on a plain stack. Where several are, it takes the first and
//! notes the others. The open calls then move into a graph, in which each is made once for its
//! place and remembers its matches. So going back never costs more than polynomial time, any
//! left recursion works, and the first derivation to be found is the first in the grammar's order.

use langyard_plan::{END_TERMINAL, When};
use langyard_syntax::flat::{RawNode, place_empty_nodes};
use rustc_hash::FxHashSet;

use crate::NONE;
use crate::automaton::{Automaton, FAIL, Op, State};
use crate::lexing::Token;
use crate::log::{Log, Mark};
use crate::lookahead::{Lookahead, Ways};

/// A run may take this many steps for each token, and this many more.
const STEPS: [u64; 2] = [2_000, 100_000_000];
/// The same for its entries, which take some 30 bytes each, and the most of those.
const ENTRIES: [usize; 2] = [400, 10_000_000];
const MAX_ENTRIES: usize = 200_000_000;
/// No state has this bit. With it in its entry, a call is not found.
const CLOSED: u32 = 1 << 31;
/// It tells a state from a decision.
const JOINED: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Matched,
    Failed,
    /// At this token.
    Spent(u32),
}

#[derive(Default)]
pub struct Machine {
    frames: Vec<Frame>,
    calls: Vec<Call>,
    /// For each token, the last of the calls that begin there, and a filter for their entries.
    calls_at: Vec<(u32, u32)>,
    callers: Vec<(Thread, u32)>,
    matches: Vec<Match>,
    choices: Vec<Choice>,
    /// The decisions that have been gone back to, the states that have joined a call, and the later ends
    /// of calls, each with call and token.
    seen: FxHashSet<[u32; 3]>,
    log: Log,
    /// The longest match of the start, and where it ends.
    accepted: Option<(Mark, u32)>,
    has_empty_nodes: bool,
    /// Whether two ways have come to the same point, which they do in an ambiguous text.
    has_merged: bool,
    steps: u64,
    max_steps: u64,
    max_entries: usize,
}

#[derive(Clone, Copy, Default)]
struct Frame {
    entry: State,
    /// Where its first caller goes on.
    next: State,
    start: u32,
    /// The number of nodes before it.
    count: u32,
}

struct Call {
    frame: Frame,
    parent: u32,
    /// The one before it that begins at the same token.
    sibling: u32,
    /// The lists of its other callers and of its matches, the latest first.
    callers: u32,
    matches: u32,
    first_end: u32,
    /// It has nothing in `seen` for a decision from this token on.
    horizon: u32,
}

#[derive(Clone, Copy)]
struct Match {
    end: u32,
    nodes: Mark,
    next: u32,
}

#[derive(Clone, Copy)]
struct Thread {
    state: State,
    call: u32,
    pos: u32,
    mark: Mark,
}

struct Choice {
    thread: Thread,
    cause: Cause,
}

#[derive(Clone, Copy)]
enum Cause {
    /// It is a later way of this decision.
    Way(u32),
    /// It is a caller, which is to take this match.
    Match(u32),
    /// It is the first caller, which has the match already.
    Return,
    /// All that follows the empty match of its call has been tried, so others can join that again.
    Reopen,
}

impl Machine {
    /// The last token must be the end.
    pub fn parse(
        &mut self,
        automaton: &Automaton,
        lookahead: &mut Lookahead,
        tokens: &[Token],
    ) -> Outcome {
        self.frames.clear();
        self.calls.clear();
        self.calls_at.clear();
        self.callers.clear();
        self.matches.clear();
        self.choices.clear();
        self.seen.clear();
        self.log.reset(2 * tokens.len());
        (self.accepted, self.has_empty_nodes, self.has_merged, self.steps) =
            (None, false, false, 0);
        self.max_steps = STEPS[0] * tokens.len() as u64 + STEPS[1];
        self.max_entries =
            ENTRIES[0].saturating_mul(tokens.len()).saturating_add(ENTRIES[1]).min(MAX_ENTRIES);
        self.calls.push(Call::new(Frame::default(), NONE, NONE));
        match self.run(automaton, lookahead, tokens, automaton.start) {
            Outcome::Failed if self.accepted.is_some() => Outcome::Matched,
            outcome => outcome,
        }
    }

    /// After a match, tries the ways that are left, for about as long again as is usual.
    pub fn is_surely_unambiguous(
        &mut self,
        automaton: &Automaton,
        lookahead: &mut Lookahead,
        tokens: &[Token],
    ) -> bool {
        self.max_steps = self.max_steps.min(8 * self.steps + 1_000);
        if self.has_merged {
            return false;
        }
        self.run(automaton, lookahead, tokens, FAIL) == Outcome::Failed && !self.has_merged
    }

    pub fn nodes(&mut self) -> Vec<RawNode> {
        let (mark, _) = self.accepted.expect("it has matched");
        let mut nodes = self.log.take(mark);
        if self.has_empty_nodes {
            place_empty_nodes(&mut nodes);
        }
        nodes
    }

    pub fn entries(&self) -> usize {
        self.frames.len()
            + self.calls.len()
            + self.callers.len()
            + self.matches.len()
            + self.choices.len()
            + self.seen.len()
            + self.log.len().max(self.log.count as usize) / 2
    }

    fn run(
        &mut self,
        automaton: &Automaton,
        lookahead: &mut Lookahead,
        tokens: &[Token],
        mut state: State,
    ) -> Outcome {
        let (mut call, mut pos, mut steps, mut next_check) = (0, 0, self.steps, 0);
        let outcome = loop {
            steps += 1;
            state = match automaton.ops[state as usize] {
                Op::Scan { terminal, leaves, next } => {
                    let Token { letter, start, end } = tokens[pos as usize];
                    if lookahead.has(letter, terminal) {
                        if let Some(kind) = leaves.kind {
                            self.log.push(RawNode {
                                kind,
                                field: leaves.field,
                                start,
                                end,
                                descendants: 0,
                            });
                        }
                        pos += 1;
                        next
                    } else {
                        FAIL
                    }
                }
                Op::Choose { decision } => {
                    let second = || tokens.get(pos as usize + 1).map(|it| it.letter);
                    match lookahead.ways(automaton, decision, tokens[pos as usize].letter, second) {
                        Ways::One(way) => way,
                        Ways::Several(ways) => {
                            call = self.share_frames(call);
                            let may_cycle = automaton.decisions[decision as usize].may_cycle;
                            self.fork([decision, call, pos], may_cycle, ways)
                        }
                    }
                }
                Op::Call { entry, next, .. } => {
                    if steps > next_check {
                        if self.is_spent(steps) {
                            break Outcome::Spent(pos);
                        }
                        next_check = steps + 1_000;
                    }
                    if let Some(known) = self.find(entry, pos) {
                        call = self.share_frames(call);
                        if self.note([JOINED | state, call, pos]) {
                            let mark = self.log.mark();
                            self.join(known, Thread { state: next, call, pos, mark });
                        } else {
                            self.has_merged = true;
                        }
                        FAIL
                    } else {
                        self.frames.push(Frame { entry, next, start: pos, count: self.log.count });
                        entry
                    }
                }
                Op::Close { node, next } => {
                    let frame = self.frame(call);
                    let descendants = self.log.count - frame.count;
                    let is_due = match node.when {
                        When::Always => true,
                        When::UnlessSingle => {
                            descendants == 0 || self.log.last().descendants + 1 != descendants
                        }
                        When::UnlessEmpty => frame.start < pos,
                    };
                    if is_due {
                        let start = tokens[frame.start as usize].start;
                        let end = pos.checked_sub(1).map_or(start, |it| tokens[it as usize].end);
                        self.has_empty_nodes |= frame.start == pos;
                        self.log.push(RawNode {
                            kind: node.kind,
                            field: node.field,
                            start,
                            end,
                            descendants,
                        });
                    }
                    next
                }
                Op::Label { field, next } => {
                    self.log.label(field);
                    next
                }
                Op::Except { list, next } => {
                    let taken = &tokens[self.frame(call).start as usize..pos as usize];
                    let list = &automaton.exceptions[list as usize];
                    if lookahead.spell(taken.iter().map(|it| it.letter), list) {
                        FAIL
                    } else {
                        next
                    }
                }
                Op::Return => match self.frames.pop() {
                    Some(frame) => frame.next,
                    None if !lookahead.may_take(automaton, state, tokens[pos as usize].letter) => {
                        FAIL
                    }
                    None => {
                        let next = self.finish(automaton, call, pos);
                        call = self.calls[call as usize].parent;
                        next
                    }
                },
                Op::Accept => {
                    let is_end = lookahead.has(tokens[pos as usize].letter, END_TERMINAL);
                    if is_end || automaton.is_partial {
                        self.has_merged |= self.accepted.is_some_and(|it| it.1 == pos);
                        if self.accepted.is_none_or(|it| it.1 < pos) {
                            self.accepted = Some((self.log.mark(), pos));
                        }
                    }
                    if is_end {
                        break Outcome::Matched;
                    }
                    FAIL
                }
                Op::Fail => {
                    let Some(Choice { thread, cause }) = self.choices.pop() else {
                        break Outcome::Failed;
                    };
                    self.frames.clear();
                    self.log.go_back(thread.mark);
                    (call, pos) = (thread.call, thread.pos);
                    match cause {
                        Cause::Way(decision) => _ = self.note([decision, call, pos]),
                        Cause::Match(found) => {
                            let Match { end, nodes, .. } = self.matches[found as usize];
                            self.log.repeat(nodes);
                            pos = end;
                        }
                        Cause::Return => {}
                        Cause::Reopen => self.calls[call as usize].frame.entry &= !CLOSED,
                    }
                    if self.is_spent(steps) {
                        break Outcome::Spent(pos);
                    }
                    thread.state
                }
            };
        };
        self.steps = steps;
        outcome
    }

    #[inline]
    fn is_spent(&self, steps: u64) -> bool {
        steps > self.max_steps || self.entries() > self.max_entries
    }

    #[inline]
    fn frame(&self, call: u32) -> Frame {
        self.frames.last().copied().unwrap_or_else(|| self.calls[call as usize].frame)
    }

    /// Moves the stack into the graph, above `call`, and returns its top.
    #[inline]
    fn share_frames(&mut self, mut call: u32) -> u32 {
        for frame in self.frames.drain(..) {
            if self.calls_at.len() <= frame.start as usize {
                self.calls_at.resize(frame.start as usize + 1, (NONE, 0));
            }
            let (last, filter) = &mut self.calls_at[frame.start as usize];
            self.calls.push(Call::new(frame, call, *last));
            call = self.calls.len() as u32 - 1;
            (*last, *filter) = (call, *filter | filter_bit(frame.entry));
        }
        call
    }

    #[inline]
    fn find(&self, entry: State, pos: u32) -> Option<u32> {
        let &(mut call, _) =
            self.calls_at.get(pos as usize).filter(|it| it.1 & filter_bit(entry) != 0)?;
        while let known = self.calls.get(call as usize)?
            && known.frame.entry != entry
        {
            call = known.sibling;
        }
        Some(call)
    }

    /// Returns whether that is new.
    #[inline]
    fn note(&mut self, point @ [_, call, pos]: [u32; 3]) -> bool {
        let horizon = &mut self.calls[call as usize].horizon;
        *horizon = (pos + 1).max(*horizon);
        self.seen.insert(point)
    }

    /// Takes the first way, unless another thread has been here. Short of a cycle, that can only be
    /// after going back to it, so that is when it is noted.
    #[inline]
    fn fork(
        &mut self,
        point @ [decision, call, pos]: [u32; 3],
        may_cycle: bool,
        ways: &[State],
    ) -> State {
        let is_known = match may_cycle {
            true => !self.note(point),
            false => pos < self.calls[call as usize].horizon && self.seen.contains(&point),
        };
        if is_known {
            self.has_merged = true;
            return FAIL;
        }
        let mark = self.log.mark();
        self.choices.extend(ways[1..].iter().rev().map(|&state| Choice {
            thread: Thread { state, call, pos, mark },
            cause: Cause::Way(decision),
        }));
        ways[0]
    }

    /// Gives `caller` the matches that a call has found, and any that it will find.
    fn join(&mut self, call: u32, caller: Thread) {
        let call = &mut self.calls[call as usize];
        let earlier = std::mem::replace(&mut call.callers, self.callers.len() as u32);
        self.callers.push((caller, earlier));
        let mut found = call.matches;
        while found != NONE {
            self.choices.push(Choice { thread: caller, cause: Cause::Match(found) });
            found = self.matches[found as usize].next;
        }
    }

    /// Notes a match of a call in the graph, and returns where its first caller goes on.
    #[inline]
    fn finish(&mut self, automaton: &Automaton, id: u32, pos: u32) -> State {
        let call = &mut self.calls[id as usize];
        if call.matches == NONE {
            call.first_end = pos;
        } else if call.first_end == pos || !self.seen.insert([NONE, id, pos]) {
            self.has_merged = true;
            return FAIL;
        }
        let (mark, found) = (self.log.mark(), self.matches.len() as u32);
        let next = std::mem::replace(&mut call.matches, found);
        self.matches.push(Match { end: pos, nodes: mark.after(call.frame.count), next });
        // A call from what follows would get the matches that are yet to come out of their order.
        if call.frame.start == pos
            && !automaton.has_left_recursion
            && self.choices.last().is_some_and(|it| it.thread.call >= id)
        {
            call.frame.entry |= CLOSED;
            let thread = Thread { state: FAIL, call: id, pos, mark };
            self.choices.push(Choice { thread, cause: Cause::Reopen });
        }
        if call.callers == NONE {
            return call.frame.next;
        }
        // The others are left-recursive, and go first so that the match grows.
        let thread = Thread { state: call.frame.next, call: call.parent, pos, mark };
        self.choices.push(Choice { thread, cause: Cause::Return });
        let mut caller = call.callers;
        while let Some(&(thread, earlier)) = self.callers.get(caller as usize) {
            self.choices.push(Choice { thread, cause: Cause::Match(found) });
            caller = earlier;
        }
        FAIL
    }
}

impl Call {
    #[inline]
    fn new(frame: Frame, parent: u32, sibling: u32) -> Self {
        Self { frame, parent, sibling, callers: NONE, matches: NONE, first_end: NONE, horizon: 0 }
    }
}

#[inline]
fn filter_bit(entry: State) -> u32 {
    1 << (entry.wrapping_mul(0x9E37_79B9) >> 27)
}
