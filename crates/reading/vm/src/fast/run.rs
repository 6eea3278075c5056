//! The state of a run, and the loop that keeps its steps going.

use langyard_plan::{END_BYTE, ProcId, Tag};
use langyard_syntax::flat::RawNode;

use super::instr::{FRAME_HEADER, Slot, Target};
use super::steps::Step;
use super::{Memory, Outcome, Program, Registers};
use crate::layout::Indents;

/// Each step ends by calling the next, which an optimizing build turns into a jump. Nothing promises
/// that, so they all return after this many. Without optimization, each takes under 1 KB of stack.
const BURST: u32 = if cfg!(debug_assertions) { 16 } else { 128 };

/// A frame's place must fit in 31 bits, even after the stack has doubled once more.
const MAX_SLOTS: usize = 1 << 29;

pub struct Machine<'a> {
    pub program: &'a Program,
    steps: &'a [Step],
    pub source: &'a str,
    pub registers: Registers,
    pub nodes: Vec<RawNode>,
    pub indents: &'a mut Indents,
    stack: Vec<u32>,
    /// Where the frame of the running procedure starts.
    base: usize,
    pub committed: bool,
    /// The step at which the next burst starts.
    resume: Target,
}

/// What a burst returns: how the run ended, or nothing if it goes on.
pub type Ending = Option<Outcome>;

/// What steps hand on in the processor's registers.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub pos: usize,
    steps_left: u32,
}

impl Cursor {
    #[inline(always)]
    pub fn byte(self, text: &[u8]) -> usize {
        usize::from(text.get(self.pos).copied().unwrap_or(END_BYTE))
    }
}

impl Program {
    /// Runs one procedure, and adds its nodes to those in `memory`.
    #[inline(always)]
    pub fn run(
        &self,
        proc: ProcId,
        source: &str,
        registers: &mut Registers,
        memory: &mut Memory,
    ) -> Outcome {
        let Some(start) = self.starts[proc.index()] else { return Outcome::GaveUp };
        let mut machine = Machine {
            program: self,
            steps: &self.steps,
            source,
            registers: *registers,
            nodes: std::mem::take(&mut memory.nodes),
            indents: &mut memory.indents,
            stack: std::mem::take(&mut memory.stack),
            base: 0,
            committed: false,
            resume: start,
        };
        machine.make_room();
        *machine.slots(0) = [self.halts[0], self.halts[1], 0, registers.limit];
        let outcome = loop {
            let step = &self.steps[machine.resume as usize];
            let cursor = Cursor { pos: machine.registers.pos, steps_left: BURST };
            match (step.run)(&mut machine, step, source.as_bytes(), cursor) {
                Some(outcome) => break outcome,
                None if machine.base >= MAX_SLOTS => break Outcome::GaveUp,
                None => machine.make_room(),
            }
        };
        *registers = machine.registers;
        registers.reach = registers.reach.max(registers.end);
        (memory.nodes, memory.stack) = (machine.nodes, machine.stack);
        outcome
    }
}

impl Machine<'_> {
    /// Only this grows the nodes and the stack, so that the common steps call nothing.
    #[inline(always)]
    fn make_room(&mut self) {
        self.nodes.reserve(1);
        if self.stack.len() < self.frame_end() {
            self.stack.resize(2 * self.frame_end(), 0);
        }
    }

    /// The running procedure may use the stack up to here, for its frame and its callee's header.
    #[inline(always)]
    fn frame_end(&self) -> usize {
        self.base + (self.program.largest_frame + FRAME_HEADER) as usize
    }

    #[inline(always)]
    pub fn go(&mut self, target: Target, text: &[u8], mut cursor: Cursor) -> Ending {
        cursor.steps_left -= 1;
        if cursor.steps_left == 0 {
            return self.pause(target, cursor);
        }
        let step = &self.steps[target as usize];
        (step.run)(self, step, text, cursor)
    }

    #[inline(always)]
    fn pause(&mut self, target: Target, cursor: Cursor) -> Ending {
        std::hint::cold_path();
        (self.resume, self.registers.pos) = (target, cursor.pos);
        None
    }

    #[inline(always)]
    pub fn stop(&mut self, outcome: Outcome, cursor: Cursor) -> Ending {
        std::hint::cold_path();
        self.registers.pos = cursor.pos;
        Some(outcome)
    }

    /// Starts a frame at `frame`, and goes to `to`. A call that `nests` counts against the limit.
    #[inline(always)]
    pub fn call(&mut self, call: Call, text: &[u8], cursor: Cursor) -> Ending {
        let nests = u32::from(call.nests);
        let Some(calls_left) = self.registers.calls_left.checked_sub(nests) else {
            return self.stop(Outcome::GaveUp, cursor);
        };
        self.registers.calls_left = calls_left;
        let caller = (self.base as u32) << 1 | nests;
        self.base += call.frame as usize;
        *self.slots(0) = [call.next, call.fail, caller, call.limit];
        if self.stack.len() < self.frame_end() {
            return self.pause(call.to, cursor);
        }
        self.go(call.to, text, cursor)
    }

    #[inline(always)]
    pub fn leave(&mut self, has_matched: bool, text: &[u8], cursor: Cursor) -> Ending {
        let [next, fail, caller] = *self.slots(0);
        self.registers.calls_left += caller & 1;
        self.base = caller as usize >> 1;
        self.go(if has_matched { next } else { fail }, text, cursor)
    }

    #[inline(always)]
    pub fn frame(&mut self) -> &mut [u32] {
        &mut self.stack[self.base..]
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: Slot) -> &mut u32 {
        &mut self.stack[self.base + slot as usize]
    }

    #[inline(always)]
    pub fn slots<const COUNT: usize>(&mut self, first: Slot) -> &mut [u32; COUNT] {
        // As a sum of two 32-bit numbers, it needs no test for overflow.
        let first = self.base as u32 as usize + first as usize;
        (&mut self.stack[first..first + COUNT]).try_into().expect("the length is the count")
    }

    /// A step may add one node. If that takes the last room, the burst ends with the step.
    #[inline(always)]
    pub fn push(
        &mut self,
        tag: Tag,
        [start, end]: [u32; 2],
        descendants: u32,
        cursor: &mut Cursor,
    ) {
        assert!(self.nodes.len() != self.nodes.capacity(), "a step starts with room for a node");
        self.nodes.push(RawNode { kind: tag.kind, field: tag.field, start, end, descendants });
        if self.nodes.len() == self.nodes.capacity() {
            std::hint::cold_path();
            cursor.steps_left = 1;
        }
    }
}

/// What a new frame is made from.
pub struct Call {
    pub to: Target,
    pub next: Target,
    pub fail: Target,
    pub frame: Slot,
    pub limit: u32,
    pub nests: bool,
}
