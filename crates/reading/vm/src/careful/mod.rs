//! The careful run, a packrat parser: it walks the unoptimized plan with its stack on the heap,
//! memoizes results, counts nesting, and records what was expected where the text went wrong.
//!
//! It tries each call the fast way first, and trusts the result if that run stayed before the
//! horizon. So only the text around an error is walked slowly.

mod calls;
pub mod log;
mod memo;
mod snapshot;
mod step;
mod stop;

use langyard_plan::{Op, OpId, Plan, ProcId, RuleId, Tag, TokenId, Vocabulary};
use langyard_syntax::flat::RawNode;

use crate::Limits;
use crate::fast::{self, Program};
use crate::layout::{Indents, LayoutState};
use log::{Log, Tail};
use memo::{Key, Memo};
pub use snapshot::{Extent, Remainder};
pub use stop::{Expected, Purpose, Stop};

pub struct Machine<'a> {
    plan: &'a Plan,
    vocabulary: &'a Vocabulary,
    program: Option<&'a Program>,
    limits: Limits,
    thread: Thread,
    pub log: Log,
    memo: Memo,
    memory: fast::Memory,
    /// Linked lists of captured texts.
    captures: Vec<Captured>,
    pub stop: Stop,
    /// The frames below this height were open when a token failed at the stop.
    open_at_stop: usize,
    /// The farthest `end`, fast runs included.
    pub reach: u32,
    /// How far the token being matched has come.
    token_reach: u32,
    /// Fast runs are trusted only if they end every token before this place. Before it, too, what
    /// cannot match the next byte fails without being walked.
    pub horizon: u32,
    /// No fast run is tried before this place, since one from there was just not trusted.
    pub next_fast_pos: u32,
    fast_budget: i64,
    /// What that is after going back to a snapshot.
    next_fast_budget: i64,
    pub steps: u64,
    /// The run pauses before the first token that it tries past this progress.
    pub pause_after: Option<(u32, bool)>,
    /// Every token that was tried past the horizon in a run that pauses, and where.
    pub attempts: Vec<(State, Expected)>,
    pub observer: Option<&'a mut dyn FnMut(Traced<'_>)>,
}

/// Where a run stands: all that is needed to go on from there.
#[derive(Clone, Debug)]
pub struct Thread {
    next: Next,
    frames: Vec<Frame>,
    state: State,
    limit: u32,
    committed: bool,
    /// Above 0 inside tokens, skipped text and negative look-aheads, whose failures are no errors.
    quiet: u32,
    /// What a token at this place would begin.
    purpose: Option<(Purpose, u32)>,
    /// How many calls of each procedure are open that count as nesting, and their sum.
    nesting: Vec<u32>,
    total_nesting: u32,
    /// The rounds of open loops whose results will be remembered when the loop ends.
    rounds: Vec<Option<(Key, Tail)>>,
}

/// The registers that backtracking restores.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub pos: u32,
    pub end: u32,
    pub layout: LayoutState,
    pub log: Tail,
    captures: u32,
}

impl State {
    /// Whether no token has come since a `NEWLINE`.
    pub fn starts_line(&self) -> bool {
        self.layout.line == self.pos
    }

    /// Orders places. A `NEWLINE` gets farther even where `pos` stays to wait.
    pub fn progress(&self) -> (u32, bool) {
        (self.pos, self.starts_line())
    }
}

#[derive(Clone, Copy, Debug)]
struct Captured {
    slot: u16,
    start: u32,
    end: u32,
    previous: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    Enter(OpId),
    Matched,
    Failed,
    Refused(Refusal),
}

/// An operation that waits for the result of one inside it.
#[derive(Clone, Copy, Debug)]
enum Frame {
    Seq { op: OpId, next: u32 },
    Choice { op: OpId, next: u32, saved: State },
    Loop { op: OpId, first_round: u32, saved: State },
    Count { op: OpId, done: u32, saved: State },
    Look { negated: bool, reach: (u32, u32), saved: State },
    Commit,
    Call(calls::CallFrame),
    Leaf { tag: Tag, start: u32 },
    Lead { body: OpId, saved: State },
    Mark,
    Skip,
    IfMoved { then: OpId, start: u32, end: u32 },
    Word { reserved: OpId, start: u32 },
    Reserved { end: u32 },
    SameFirst { second: OpId, start: u32 },
    SameSecond { end: u32 },
    Capture { slot: u16, skips: bool, start: u32 },
    Push { start: u32 },
    Progress { start: u32, level: u32 },
    Token { token: TokenId, before: State },
    Within { rule: RuleId, start: u32, purpose: Option<(Purpose, u32)> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Matched,
    Failed,
    Paused,
    Refused(Refusal),
}

/// A rule or a token that is tried, or with `matched`, that has been.
#[derive(Clone, Copy, Debug)]
pub struct Traced<'a> {
    pub name: &'a str,
    pub is_literal: bool,
    pub start: u32,
    pub end: u32,
    pub matched: Option<bool>,
}

#[derive(Clone, Copy)]
enum Subject {
    Rule(RuleId),
    Token(TokenId),
}

/// A limit that the text goes past, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooDeep(u32),
    TooMuchWork(u32),
}

impl<'a> Machine<'a> {
    /// A machine that is about to run `op` at `pos`.
    pub fn new(
        (plan, vocabulary): (&'a Plan, &'a Vocabulary),
        program: Option<&'a Program>,
        limits: Limits,
        op: OpId,
        pos: usize,
    ) -> Self {
        let state = State { pos: pos as u32, end: pos as u32, ..State::default() };
        Self {
            plan,
            vocabulary,
            program,
            limits,
            thread: Thread {
                next: Next::Enter(op),
                frames: Vec::new(),
                state,
                limit: 0,
                committed: false,
                quiet: 0,
                purpose: None,
                nesting: vec![0; plan.procs.len()],
                total_nesting: 0,
                rounds: Vec::new(),
            },
            log: Log::default(),
            memo: Memo::default(),
            memory: fast::Memory { indents: Indents::interning(), ..fast::Memory::default() },
            captures: Vec::new(),
            stop: Stop { state, ..Stop::default() },
            open_at_stop: 0,
            reach: state.end,
            token_reach: 0,
            horizon: if program.is_some() { u32::MAX } else { 0 },
            next_fast_pos: 0,
            fast_budget: limits.budget,
            next_fast_budget: limits.budget,
            steps: 0,
            pause_after: None,
            attempts: Vec::new(),
            observer: None,
        }
    }

    pub fn run(&mut self, text: &str) -> Verdict {
        loop {
            self.thread.next = match self.thread.next {
                Next::Enter(op) if self.pauses_before(op) => return Verdict::Paused,
                Next::Enter(op) => {
                    self.steps += 1;
                    self.enter(text, op)
                }
                Next::Refused(refusal) => return Verdict::Refused(refusal),
                result => match self.thread.frames.pop() {
                    Some(frame) => self.resume(frame, result == Next::Matched),
                    None if result == Next::Matched => return Verdict::Matched,
                    None => return Verdict::Failed,
                },
            };
        }
    }

    pub fn state(&self) -> State {
        self.thread.state
    }

    pub fn indents(&self) -> &Indents {
        &self.memory.indents
    }

    /// The tree, after a run that matched.
    pub fn nodes(&self) -> Vec<RawNode> {
        self.log.flatten(self.thread.state.log, &self.memory.nodes)
    }

    fn pauses_before(&self, op: OpId) -> bool {
        self.pause_after.is_some_and(|progress| self.thread.state.progress() > progress)
            && self.thread.quiet == 0
            && matches!(self.plan[op], Op::Token { .. })
    }

    /// Tells the observer, if there is one, unless this is inside a token.
    fn trace(&mut self, subject: Subject, start: u32, matched: Option<bool>) {
        let Some(observer) = self.observer.as_mut().filter(|_| self.thread.quiet == 0) else {
            return;
        };
        let State { pos, end, .. } = self.thread.state;
        let (name, is_literal, end) = match subject {
            Subject::Rule(rule) => (&self.vocabulary.rule(rule).name, false, end.max(start)),
            Subject::Token(token) => {
                let token = self.vocabulary.token(token);
                (&token.text, token.is_literal(), if token.is_layout() { start } else { pos })
            }
        };
        if !name.is_empty() {
            observer(Traced { name, is_literal, start, end, matched });
        }
    }

    fn body(&self, proc: ProcId) -> Next {
        Next::Enter(self.plan.proc(proc).body)
    }
}

/// Where `op` ends if it matches at `pos`.
pub fn match_at(grammar: (&Plan, &Vocabulary), op: OpId, text: &str, pos: usize) -> Option<usize> {
    let (verdict, machine) = run_alone(grammar, op, text, pos);
    (verdict == Verdict::Matched).then_some(machine.state().pos as usize)
}

/// How far `op`, which is a part of a token, gets from `pos` on any of its ways.
pub fn reach_of(grammar: (&Plan, &Vocabulary), op: OpId, text: &str, pos: usize) -> usize {
    run_alone(grammar, op, text, pos).1.token_reach as usize
}

fn run_alone<'a>(
    grammar: (&'a Plan, &'a Vocabulary),
    op: OpId,
    text: &str,
    pos: usize,
) -> (Verdict, Machine<'a>) {
    let limits = Limits::new(text, crate::DEFAULT_DEPTH_LIMIT);
    let mut machine = Machine::new(grammar, None, limits, op, pos);
    (machine.run(text), machine)
}
