//! Runs single procedures of a plan, for a caller that splits a text into tokens.

use langyard_plan::{END_BYTE, ProcId};

use crate::careful::{Machine, Verdict};
use crate::fast::{Memory, Outcome, Registers};
use crate::{DEFAULT_DEPTH_LIMIT, Limits, Vm, sentences};

pub struct Matcher<'a> {
    vm: &'a Vm,
    text: &'a str,
    limits: Limits,
    memory: Memory,
    /// The bytes that may yet be read, by all matches together.
    left: i64,
}

impl Vm {
    pub fn matcher<'a>(&'a self, text: &'a str) -> Matcher<'a> {
        let limits = Limits::new(text, DEFAULT_DEPTH_LIMIT);
        Matcher { vm: self, text, limits, memory: Memory::default(), left: limits.steps as i64 }
    }

    /// A short text that `proc`, which is a part of a token, is likely to match.
    pub fn example(&self, proc: ProcId, seed: u64) -> Option<String> {
        sentences::token_text(self.lexicon(), self.plan.proc(proc).body, seed)
    }
}

impl Matcher<'_> {
    /// Where `proc` ends if it matches at `pos`.
    pub fn end_of(&mut self, proc: ProcId, pos: usize) -> Option<usize> {
        let Self { vm, text, limits, .. } = *self;
        let next = text.as_bytes().get(pos).copied().unwrap_or(END_BYTE);
        if !vm.plan.proc(proc).facts.viable().contains(next) {
            return None;
        }
        let (budget, calls_left) = (limits.budget, limits.fast_calls());
        let mut registers = Registers {
            pos,
            end: pos,
            layout: Default::default(),
            limit: 0,
            reach: pos,
            budget,
            calls_left,
        };
        let outcome = vm.program.run(proc, text, &mut registers, &mut self.memory);
        self.left -= budget - registers.budget + registers.pos.abs_diff(pos) as i64;
        if outcome != Outcome::GaveUp {
            return (outcome == Outcome::Matched).then_some(registers.pos);
        }
        let mut machine =
            Machine::new((&vm.plan, &vm.vocabulary), None, limits, vm.plan.proc(proc).body, pos);
        let verdict = machine.run(text);
        self.left -= if matches!(verdict, Verdict::Refused(_)) {
            self.left.max(0) + 1
        } else {
            machine.steps as i64
        };
        (verdict == Verdict::Matched).then(|| machine.state().pos as usize)
    }

    /// Whether the matches have taken so much work that the text should be refused.
    pub fn is_spent(&self) -> bool {
        self.left < 0
    }
}
