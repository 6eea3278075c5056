//! Calls and loops: where the careful run remembers results, takes the fast way, and counts.

use langyard_plan::{Call, Effects, Limit, Op, OpId, ProcId};

use super::log::Event;
use super::memo::{Key, Remembered};
use super::step::verdict;
use super::{Frame, Machine, Next, Purpose, Refusal, State, Subject};
use crate::fast::{Outcome, Registers};

/// A call that took fewer steps is cheaper to run again than to remember.
const MIN_MEMOIZED_STEPS: u32 = 48;

/// A loop is remembered from its first round in each block of this many bytes. Another run of it
/// then meets a remembered round within a block, at a fraction of the memory.
const LOOP_BLOCK_BYTES: u32 = 32;
/// The same while there are fast runs. What those do again is charged to their budget.
const FAST_BLOCK_BYTES: u32 = 4096;

/// How many bytes one fast run may give back, so that a nest that backtracks without end costs only the calls around it.
const MAX_BUDGET_OF_RUN: i64 = 1 << 17;

#[derive(Clone, Copy, Debug)]
pub struct CallFrame {
    pub proc: ProcId,
    pub before: State,
    nests: bool,
    caller_limit: u32,
    caller_purpose: Option<(Purpose, u32)>,
    steps_before: u32,
}

impl Machine<'_> {
    pub(super) fn call(&mut self, text: &str, call: Call) -> Next {
        let proc = self.plan.proc(call.proc);
        let before = self.thread.state;
        if self.steps > self.limits.steps {
            return Next::Refused(Refusal::TooMuchWork(before.pos));
        }
        let (mask, bits) = call.limit.mask_and_bits();
        let limit = self.thread.limit & mask | bits;
        let key = self.key(proc.body, &before, limit);
        self.trace_call(call.proc, before.pos, None);
        if let Some(result) =
            self.memo.get(&key).or_else(|| self.run_fast(text, call.proc, limit, key))
        {
            let next = self.reuse(proc.body, result);
            self.trace_call(call.proc, before.pos, Some(next == Next::Matched));
            return next;
        }
        let nests = matches!(call.limit, Limit::Fixed(_));
        if nests {
            let open = &mut self.thread.nesting[call.proc.index()];
            if *open > self.limits.depth {
                return Next::Refused(Refusal::TooDeep(before.pos));
            }
            *open += 1;
            self.thread.total_nesting += 1;
        }
        let described = proc.rule.filter(|&rule| self.vocabulary.rule(rule).description.is_some());
        let frame = CallFrame {
            proc: call.proc,
            before,
            nests,
            caller_limit: std::mem::replace(&mut self.thread.limit, limit),
            caller_purpose: match described {
                Some(rule) => self.begin_purpose(Purpose::Described(rule)),
                None => self.thread.purpose,
            },
            steps_before: self.steps as u32,
        };
        self.thread.state.captures = 0;
        self.thread.frames.push(Frame::Call(frame));
        self.body(call.proc)
    }

    pub(super) fn leave(&mut self, frame: CallFrame, matched: bool) -> Next {
        if (self.steps as u32).wrapping_sub(frame.steps_before) >= MIN_MEMOIZED_STEPS {
            let key = self.key(self.plan.proc(frame.proc).body, &frame.before, self.thread.limit);
            self.memo.insert(key, self.result_since(frame.before.log, matched));
        }
        self.trace_call(frame.proc, frame.before.pos, Some(matched));
        let thread = &mut self.thread;
        thread.nesting[frame.proc.index()] -= u32::from(frame.nests);
        thread.total_nesting -= u32::from(frame.nests);
        thread.limit = frame.caller_limit;
        thread.purpose = frame.caller_purpose;
        thread.state.captures = frame.before.captures;
        verdict(matched)
    }

    /// Goes on with a loop whose last round began at `last_pos`.
    pub(super) fn next_round(&mut self, op: OpId, first_round: u32, last_pos: u32) -> Next {
        let saved = self.thread.state;
        if self.steps > self.limits.steps {
            return Next::Refused(Refusal::TooMuchWork(saved.pos));
        }
        let is_fast = self.program.is_some()
            && self.fast_budget >= self.limits.budget / 2
            && saved.pos < self.horizon;
        let block =
            if is_fast && self.thread.quiet == 0 { FAST_BLOCK_BYTES } else { LOOP_BLOCK_BYTES };
        let in_new_block = (saved.pos ^ last_pos) >= block;
        // A remembered result holds neither captures nor an indentation that is yet to be aligned.
        let effects = self.plan.facts(op).effects;
        let leaves_measure = effects.has(Effects::MEASURES) && !effects.has(Effects::LINES);
        if in_new_block && !effects.has(Effects::CAPTURES) && !leaves_measure {
            let key = self.key(op, &saved, self.thread.limit);
            if let Some(result) = self.memo.get(&key) {
                let matched = self.reuse(op, result) == Next::Matched;
                return self.end_loop(first_round, matched);
            }
            self.thread.rounds.push(Some((key, saved.log)));
        }
        let Op::Loop(arm) = self.plan[op] else { unreachable!("the frame is a loop's") };
        self.within(Frame::Loop { op, first_round, saved }, arm.op)
    }

    pub(super) fn end_loop(&mut self, first_round: u32, matched: bool) -> Next {
        for (key, log) in self.thread.rounds.split_off(first_round as usize).into_iter().flatten() {
            self.memo.insert(key, self.result_since(log, matched));
        }
        verdict(matched)
    }

    fn trace_call(&mut self, proc: ProcId, start: u32, matched: Option<bool>) {
        let proc = self.plan.proc(proc);
        if let Some(rule) = proc.rule.filter(|_| proc.facts.effects.has(Effects::TREE)) {
            self.trace(Subject::Rule(rule), start, matched);
        }
    }

    fn key(&self, op: OpId, state: &State, limit: u32) -> Key {
        let effects = self.plan.facts(op).effects;
        let limit = if effects.has(Effects::LIMIT) { limit } else { 0 };
        let key = Key::new(op, state, limit, self.thread.quiet > 0);
        if effects.has(Effects::TREE) { key } else { key.without_end() }
    }

    fn result_since(&self, log: super::Tail, matched: bool) -> Remembered {
        match matched {
            true => Remembered::Matched { log, state: self.thread.state },
            false => Remembered::Failed { committed: self.thread.committed },
        }
    }

    fn reuse(&mut self, op: OpId, result: Remembered) -> Next {
        let (from, state) = match result {
            Remembered::Matched { log, state } => (log, state),
            Remembered::Failed { committed } => {
                self.thread.committed = committed;
                return Next::Failed;
            }
        };
        let now = &mut self.thread.state;
        (now.pos, now.layout) = (state.pos, state.layout);
        if self.plan.facts(op).effects.has(Effects::TREE) {
            now.end = state.end;
        }
        self.token_reach = self.token_reach.max(state.pos);
        if from == now.log {
            now.log = state.log;
        } else if from != state.log {
            self.record(Event::Replay { from, to: state.log });
        }
        Next::Matched
    }

    /// The result of a fast run of `proc`, if one can be had and trusted.
    fn run_fast(&mut self, text: &str, proc: ProcId, limit: u32, key: Key) -> Option<Remembered> {
        let before = self.thread.state;
        let program = self.program.filter(|program| program.has_proc(proc))?;
        if self.fast_budget < 0 || !(self.next_fast_pos..self.horizon).contains(&before.pos) {
            return None;
        }
        let budget = self.fast_budget.min(MAX_BUDGET_OF_RUN);
        let mut registers = Registers {
            pos: before.pos as usize,
            end: before.end as usize,
            layout: before.layout,
            limit,
            reach: before.end as usize,
            budget,
            calls_left: self.limits.fast_calls().checked_sub(self.thread.total_nesting)?,
        };
        let from = self.memory.nodes.len();
        let outcome = program.run(proc, text, &mut registers, &mut self.memory);
        let given_back = budget - registers.budget;
        // Text that matched is charged too, since backtracking here may yet give it back.
        self.fast_budget -= given_back + registers.pos.abs_diff(before.pos as usize) as i64;
        self.steps += given_back as u64;
        self.steps += registers.reach.saturating_sub(before.pos as usize) as u64 / 2;
        let trusted = outcome != Outcome::GaveUp && (registers.reach as u32) < self.horizon;
        if !trusted || outcome != Outcome::Matched {
            self.memory.nodes.truncate(from);
        }
        if !trusted {
            self.next_fast_pos = before.pos + 1;
            return None;
        }
        self.reach = self.reach.max(registers.reach as u32);
        let result = if outcome == Outcome::Matched {
            let (pos, end) = (registers.pos as u32, registers.end as u32);
            let mut state = State { pos, end, layout: registers.layout, ..before };
            let (from, to) = (from as u32, self.memory.nodes.len() as u32);
            if from < to {
                self.log.push(&mut state.log, Event::Nodes { from, to });
            }
            Remembered::Matched { log: before.log, state }
        } else {
            Remembered::Failed { committed: outcome == Outcome::FailedCommit }
        };
        let is_worth_keeping = self.fast_budget < self.limits.budget / 2
            || registers.reach > (before.pos + FAST_BLOCK_BYTES) as usize;
        if is_worth_keeping && registers.reach > (before.pos + LOOP_BLOCK_BYTES) as usize {
            self.memo.insert(key, result);
        }
        Some(result)
    }
}
