//! The careful run: all ways at once, token by token, with no tree.
//!
//! It is Earley's recognizer on the automaton. It stops at the first token that nothing can take,
//! knows what could have come, and can go back to any earlier token.

use langyard_plan::{END_TERMINAL, Symbol};
use langyard_syntax::MAX_LISTED;
use rustc_hash::FxHashSet;

use crate::NONE;
use crate::automaton::{Automaton, Op, State};
use crate::facts::NEVER;
use crate::lookahead::{Letter, Lookahead, Ways};
use crate::sets::Sets;

pub struct Prefix<'a> {
    automaton: &'a Automaton,
    terminals: usize,
    /// Those that have taken each token, in the order of the tokens.
    threads: Vec<Thread>,
    calls: Vec<Call>,
    callers: Vec<(Thread, u32)>,
    /// One more than there are tokens.
    places: Vec<Place>,
    /// Whether the last token has shown that the start is complete.
    pub is_done: bool,
    /// Where a text began that an option would have matched before the last token, but for its exceptions.
    pub excepted: Option<usize>,
    pub steps: u64,
    /// The rest is needed for one token at a time. For each state, the round and the first call in it.
    round: u64,
    first_seen: Vec<(u64, u32)>,
    seen: FxHashSet<Thread>,
    by_rule: Vec<u32>,
    due: Vec<Thread>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Thread {
    state: State,
    call: u32,
}

struct Call {
    rule: u32,
    start: u32,
    callers: u32,
    has_matched_nothing: bool,
    /// The caller by which the text can end soonest, and how many terminals that takes.
    best_caller: Thread,
    rest: u32,
}

#[derive(Clone, Copy)]
struct Place {
    /// That of the token before it.
    letter: Letter,
    /// Where its threads end, and the calls and callers before it.
    threads: u32,
    calls: u32,
    callers: u32,
}

impl<'a> Prefix<'a> {
    pub fn new(automaton: &'a Automaton, terminals: usize, rules: usize) -> Self {
        let first = Thread { state: automaton.start, call: 0 };
        Self {
            automaton,
            terminals,
            threads: vec![first],
            calls: vec![Call { rest: 0, ..Call::new(NONE, 0, first) }],
            callers: Vec::new(),
            places: vec![Place { letter: NONE, threads: 1, calls: 1, callers: 0 }],
            is_done: false,
            excepted: None,
            steps: 0,
            round: 0,
            first_seen: vec![(0, 0); automaton.ops.len()],
            seen: FxHashSet::default(),
            by_rule: vec![NONE; rules],
            due: Vec::new(),
        }
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.places.len() - 1
    }

    pub fn entries(&self) -> usize {
        self.threads.len() + self.calls.len() + self.callers.len()
    }

    pub fn truncate(&mut self, tokens: usize) {
        self.places.truncate(tokens + 1);
        let Place { threads, calls, callers, .. } = self.places[tokens];
        self.threads.truncate(threads as usize);
        self.calls.truncate(calls as usize);
        self.callers.truncate(callers as usize);
        self.is_done = false;
    }

    fn current(&self) -> &[Thread] {
        let first = self.len().checked_sub(1).map_or(0, |it| self.places[it].threads);
        &self.threads[first as usize..self.places[self.len()].threads as usize]
    }

    /// Takes one more token, if it can come here.
    pub fn push(&mut self, lookahead: &mut Lookahead, letter: Letter) -> bool {
        let (automaton, pos, place) = (self.automaton, self.len() as u32, self.places[self.len()]);
        let mut due = std::mem::take(&mut self.due);
        due.extend(self.current().iter().rev());
        (self.round, self.excepted) = (self.round + 1, None);
        if !self.seen.is_empty() {
            self.seen = FxHashSet::with_capacity_and_hasher(self.seen.len(), Default::default());
        }
        while let Some(thread @ Thread { state, call }) = due.pop() {
            self.steps += 1;
            let first = &mut self.first_seen[state as usize];
            if first.0 != self.round {
                *first = (self.round, call);
            } else if first.1 == call || !self.seen.insert(thread) {
                continue;
            }
            let on = |state| Thread { state, call };
            match automaton.ops[state as usize] {
                Op::Scan { terminal, next, .. } => {
                    self.threads.extend(lookahead.has(letter, terminal).then_some(on(next)));
                }
                Op::Choose { decision } => {
                    match lookahead.ways(automaton, decision, letter, || None) {
                        Ways::One(way) => due.push(on(way)),
                        Ways::Several(ways) => due.extend(ways.iter().rev().copied().map(on)),
                    }
                }
                Op::Call { rule, entry, next } => {
                    let known = &mut self.by_rule[rule as usize];
                    if self
                        .calls
                        .get(*known as usize)
                        .is_none_or(|it| (it.rule, it.start) != (rule, pos))
                    {
                        *known = self.calls.len() as u32;
                        self.calls.push(Call::new(rule, pos, on(next)));
                        due.push(Thread { state: entry, call: *known });
                    }
                    let rest = automaton.lengths[next as usize]
                        .saturating_add(self.calls[call as usize].rest);
                    let callee = &mut self.calls[*known as usize];
                    if rest < callee.rest {
                        (callee.rest, callee.best_caller) = (rest, on(next));
                    }
                    let earlier = std::mem::replace(&mut callee.callers, self.callers.len() as u32);
                    self.callers.push((on(next), earlier));
                    due.extend(callee.has_matched_nothing.then_some(on(next)));
                }
                Op::Close { next, .. } | Op::Label { next, .. } => due.push(on(next)),
                Op::Except { list, next } => {
                    let taken = &self.places[self.calls[call as usize].start as usize + 1..];
                    let list = &automaton.exceptions[list as usize];
                    if lookahead.spell(taken.iter().map(|it| it.letter), list) {
                        self.excepted = Some(self.len() - taken.len());
                    } else {
                        due.push(on(next));
                    }
                }
                Op::Return if !lookahead.may_take(automaton, state, letter) => {}
                Op::Return => {
                    let own = &mut self.calls[call as usize];
                    own.has_matched_nothing |= own.start == pos;
                    due.extend(self.callers_of(call));
                }
                Op::Accept => {
                    self.is_done |= automaton.is_partial || lookahead.has(letter, END_TERMINAL)
                }
                Op::Fail => {}
            }
        }
        self.due = due;
        if self.threads.len() == place.threads as usize && !self.is_done {
            self.truncate(pos as usize);
            return false;
        }
        let [threads, calls, callers] =
            [self.threads.len(), self.calls.len(), self.callers.len()].map(|it| it as u32);
        self.places.push(Place { letter, threads, calls, callers });
        true
    }

    fn callers_of(&self, call: u32) -> impl Iterator<Item = Thread> {
        let caller = |index: u32| self.callers.get(index as usize);
        std::iter::successors(caller(self.calls[call as usize].callers), move |it| caller(it.1))
            .map(|it| it.0)
    }

    /// The terminals that can come next, as the only row.
    pub fn expected(&mut self) -> Sets {
        let (mut expected, mut ended) = (Sets::new(self.terminals, 1), FxHashSet::default());
        let mut due = self.current().to_vec();
        while let Some(Thread { state, call }) = due.pop() {
            self.steps += 1;
            expected.add(0, self.automaton.first.row(state));
            if self.automaton.lengths[state as usize] == 0 && ended.insert(call) {
                due.extend(self.callers_of(call));
            }
        }
        expected
    }

    /// The same, where a rule that `is_named` stands for all that it can begin with.
    pub fn expected_symbols(&self, is_named: impl Fn(u32) -> bool) -> Vec<Symbol> {
        let (automaton, mut found, mut seen) = (self.automaton, Vec::new(), FxHashSet::default());
        let mut due = Vec::from_iter(self.current().iter().rev().copied());
        while let Some(thread @ Thread { state, call }) = due.pop() {
            let on = |state| Thread { state, call };
            match automaton.ops[state as usize] {
                _ if !seen.insert(thread) => {}
                Op::Scan { terminal, .. } => found.push(Symbol::Terminal(terminal)),
                Op::Choose { decision } => due.extend(
                    automaton.decisions[decision as usize].ways.iter().rev().copied().map(on),
                ),
                Op::Call { rule, entry, next } => {
                    due.extend((automaton.lengths[entry as usize] == 0).then_some(on(next)));
                    if call != 0
                        && is_named(rule)
                        && automaton.first.members(entry).nth(MAX_LISTED).is_some()
                    {
                        found.push(Symbol::Rule(rule));
                    } else {
                        due.push(Thread { state: entry, call: NONE });
                    }
                }
                Op::Close { next, .. } | Op::Label { next, .. } | Op::Except { next, .. } => {
                    due.push(on(next))
                }
                Op::Return if call != NONE => due.extend(self.callers_of(call)),
                Op::Accept => found.push(Symbol::Terminal(END_TERMINAL)),
                Op::Return | Op::Fail => {}
            }
        }
        found
    }

    fn best(&self) -> Option<Thread> {
        let rest = |it: &Thread| {
            self.automaton.lengths[it.state as usize]
                .saturating_add(self.calls[it.call as usize].rest)
        };
        self.current().iter().copied().min_by_key(rest)
    }

    /// The rules that have been begun and are not finished, from the innermost out.
    pub fn open_rules(&self) -> impl Iterator<Item = u32> {
        let outer = |it: &Thread| (it.call > 0).then(|| self.calls[it.call as usize].best_caller);
        let is_finished = |it: &Thread| self.automaton.lengths[it.state as usize] == 0;
        let open = std::iter::successors(self.best(), outer).skip_while(is_finished);
        open.filter(|it| it.call > 0).map(|it| self.calls[it.call as usize].rule)
    }

    /// The first so many of the fewest terminals that bring the text to an end.
    pub fn completion(&mut self, most: usize) -> Vec<u32> {
        let (automaton, mut terminals, mut returns) = (self.automaton, Vec::new(), Vec::new());
        let Some(Thread { mut state, mut call }) = self.best() else { return terminals };
        while terminals.len() < most {
            self.steps += 1;
            state = match automaton.ops[state as usize] {
                Op::Scan { terminal, next, .. } => {
                    terminals.push(terminal);
                    next
                }
                Op::Choose { decision } => automaton.decisions[decision as usize].shortest,
                Op::Call { entry, next, .. } if automaton.lengths[entry as usize] > 0 => {
                    returns.push(next);
                    entry
                }
                Op::Call { next, .. }
                | Op::Close { next, .. }
                | Op::Label { next, .. }
                | Op::Except { next, .. } => next,
                Op::Return => returns.pop().unwrap_or_else(|| {
                    let caller = self.calls[call as usize].best_caller;
                    call = caller.call;
                    caller.state
                }),
                Op::Accept | Op::Fail => break,
            };
        }
        terminals
    }
}

impl Call {
    fn new(rule: u32, start: u32, best_caller: Thread) -> Self {
        Self { rule, start, callers: NONE, has_matched_nothing: false, best_caller, rest: NEVER }
    }
}
