//! Threaded code: each instruction has a function, which ends by calling that of the next.
//!
//! Those calls are meant to become jumps, with the machine's state in processor registers. Rust does
//! not promise that, so a chain of them returns after [`BUDGET`] instructions.
//!
//! Registers, instructions and the tables that they name are reached without checks of bounds, which
//! would be much of the work of most instructions. That is sound because the compiler gives each function
//! a frame with all its registers, ends each path of its code with a `Return`, and numbers only what it
//! has put in the module; a call makes sure that the stack has room for the frame; and nothing that an
//! instruction calls can reach the stack but through the references that it is handed.
#![expect(unsafe_code)]

use std::hint::cold_path;
use std::rc::Rc;

use super::{Position, State, Task};
use crate::bytecode::{Instruction, Register};
use crate::failure::{Outcome, Unwind};
use crate::machine::Unit;
use crate::value::{Object, Value};

const BUDGET: u32 = if cfg!(debug_assertions) { 64 } else { 512 };

/// Its parameters are the fields of a [`Step`].
pub type Handler = fn(*const Instruction, Registers, &mut Task, u32) -> Exit;

/// Why a chain of instructions has ended.
#[derive(Clone, Copy)]
pub enum Exit {
    OutOfBudget,
    /// The last instruction needs its general case.
    General,
    Failed,
    /// The value in [`Task::returned`] is for a job, or for whoever runs the task.
    Returned,
}

/// The registers of a frame.
#[derive(Clone, Copy)]
pub struct Registers(pub(super) *mut Value);

/// The machine, at one instruction.
pub struct Step<'a> {
    pub at: *const Instruction,
    pub registers: Registers,
    pub task: &'a mut Task,
    pub budget: u32,
}

/// A [`Handler`] that runs the body with its [`Step`] and its instruction.
macro_rules! handler {
    (|$step:ident, $it:pat_param| $body:expr) => {{
        // Inlined into another, it would make that save the registers that only this one needs.
        #[inline(never)]
        fn run(
            at: *const Instruction,
            registers: Registers,
            task: &mut $crate::vm::Task,
            budget: u32,
        ) -> Exit {
            let $step = Step { at, registers, task, budget };
            let $it = $step.instruction();
            $body
        }
        run
    }};
}
pub(super) use handler;

impl Registers {
    #[inline(always)]
    pub fn get<'a>(self, register: Register) -> &'a Value {
        // SAFETY: see the top of this file. No reference is used after a write to its register.
        unsafe { &*self.0.byte_add(register.0 as usize) }
    }

    #[inline(always)]
    pub fn run<'a>(self, first: Register, count: usize) -> &'a mut [Value] {
        // SAFETY: the same.
        unsafe { std::slice::from_raw_parts_mut(self.0.byte_add(first.0 as usize), count) }
    }

    #[inline(always)]
    pub fn replace(self, register: Register, value: Value) -> Value {
        std::mem::replace(&mut self.run(register, 1)[0], value)
    }

    #[inline(always)]
    pub fn take(self, register: Register) -> Value {
        self.replace(register, Value::Unset)
    }
}

#[inline(always)]
pub fn entry<T>(table: &[T], index: usize) -> &T {
    debug_assert!(index < table.len());
    // SAFETY: see the top of this file.
    unsafe { table.get_unchecked(index) }
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn instruction(&self) -> &'a Instruction {
        // SAFETY: see the top of this file.
        unsafe { &*self.at }
    }

    #[inline(always)]
    pub fn unit(&self) -> &'a Unit {
        self.task.position.unit()
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> &'a Value {
        self.registers.get(register)
    }

    /// Runs this instruction by another function.
    #[inline(always)]
    pub fn pass_to(self, handler: Handler) -> Exit {
        handler(self.at, self.registers, self.task, self.budget)
    }

    /// Goes on at the instruction.
    #[inline(always)]
    pub fn go(self, at: *const Instruction) -> Exit {
        let step = Self { at, budget: self.budget - 1, ..self };
        if step.budget == 0 {
            return leave(at, step.registers, step.task, Exit::OutOfBudget);
        }
        let handler = step.instruction().handler;
        step.pass_to(handler)
    }

    #[inline(always)]
    pub fn following(&self) -> *const Instruction {
        self.at.wrapping_add(1)
    }

    /// Lets go of a value, and goes on at the instruction.
    #[inline(always)]
    pub fn drop_and_go(self, old: Value, at: *const Instruction) -> Exit {
        let Value::Heap(object) = old else {
            std::mem::forget(old);
            return self.go(at);
        };
        release_and_go(at, self.registers, self.task, self.budget, object)
    }

    /// The same with this instruction.
    #[inline(always)]
    fn release(self, object: Rc<Object>) -> Exit {
        if Rc::strong_count(&object) == 1 {
            return free_and_go(self.at, self.registers, self.task, self.budget, object);
        }
        drop(object);
        let at = self.at;
        self.go(at)
    }

    /// The same with the next instruction.
    #[inline(always)]
    pub fn finish(self, old: Value) -> Exit {
        let next = self.following();
        self.drop_and_go(old, next)
    }

    /// Puts the value into `[a]`, and goes on.
    #[inline(always)]
    pub fn store(self, value: Value) -> Exit {
        let register = self.instruction().a;
        if self.get(register).object().is_some() {
            return store_over_object(self.at, self.registers, self.task, self.budget, value);
        }
        std::mem::forget(self.registers.replace(register, value));
        self.jump_if(false)
    }

    /// With no value, it leaves the instruction to the general case.
    #[inline(always)]
    pub fn store_some(self, value: Option<Value>) -> Exit {
        match value {
            Some(value) => self.store(value),
            None => self.general(),
        }
    }

    #[inline(always)]
    pub fn store_outcome(self, outcome: Option<Outcome>) -> Exit {
        match outcome {
            Some(Ok(value)) => self.store(value),
            Some(Err(Unwind)) => self.leave(Exit::Failed),
            None => self.general(),
        }
    }

    #[inline(always)]
    pub fn jump_if(self, jumps: bool) -> Exit {
        let next = self.following();
        if !jumps {
            return self.go(next);
        }
        // This keeps it a branch, which the processor can predict, and not a select.
        std::hint::black_box(());
        let target = next.wrapping_byte_offset(self.instruction().distance());
        self.go(target)
    }

    /// Counts a step, unless the limits must be looked at first.
    #[inline(always)]
    pub fn spend(&self) -> bool {
        let fuel = &self.unit().machine.fuel;
        (fuel.get() > 0).then(|| fuel.update(|left| left - 1)).is_some()
    }

    #[inline(always)]
    pub fn general(self) -> Exit {
        self.leave(Exit::General)
    }

    #[inline(always)]
    pub fn leave(self, exit: Exit) -> Exit {
        cold_path();
        leave(self.following(), self.registers, self.task, exit)
    }
}

/// These are apart, so that the other functions call nothing that returns, and need save no registers.
#[inline(never)]
fn release_and_go(
    at: *const Instruction,
    registers: Registers,
    task: &mut Task,
    budget: u32,
    object: Rc<Object>,
) -> Exit {
    Step { at, registers, task, budget }.release(object)
}

#[inline(never)]
fn free_and_go(
    at: *const Instruction,
    registers: Registers,
    task: &mut Task,
    budget: u32,
    object: Rc<Object>,
) -> Exit {
    #[inline(never)]
    fn free(_: Rc<Object>) {}
    free(object);
    Step { at, registers, task, budget }.go(at)
}

#[inline(never)]
fn store_over_object(
    at: *const Instruction,
    registers: Registers,
    task: &mut Task,
    budget: u32,
    value: Value,
) -> Exit {
    let step = Step { at, registers, task, budget };
    let (old, at) = (registers.replace(step.instruction().a, value), step.following());
    match old {
        Value::Heap(object) => Step { at, ..step }.release(object),
        _ => Step { at, ..step }.go(at),
    }
}

#[inline(never)]
fn leave(next: *const Instruction, registers: Registers, task: &mut Task, exit: Exit) -> Exit {
    task.position.next = next;
    task.position.base = (registers.0.addr() - task.stack.as_ptr().addr()) / size_of::<Value>();
    // If callers knew the result, their calls would not become jumps.
    std::hint::black_box(exit)
}

impl Task {
    /// Runs until the code needs a job or has an outcome.
    #[inline(always)]
    pub(super) fn execute_from(&mut self, position: Position) -> State {
        match self.chain(position) {
            Exit::Returned => State::Answer(Ok(std::mem::take(&mut self.returned))),
            exit => self.execute_after(exit),
        }
    }

    #[inline(always)]
    fn chain(&mut self, position: Position) -> Exit {
        self.position.unit = position.unit;
        let registers = Registers(self.stack.as_mut_ptr().wrapping_add(position.base));
        let step = Step { at: position.next, registers, task: self, budget: BUDGET };
        let handler = step.instruction().handler;
        step.pass_to(handler)
    }

    #[inline(never)]
    fn execute_after(&mut self, mut exit: Exit) -> State {
        loop {
            match exit {
                Exit::Returned => return State::Answer(Ok(std::mem::take(&mut self.returned))),
                Exit::OutOfBudget => {}
                Exit::Failed => return State::Unwind,
                Exit::General => match self.finish_instruction() {
                    State::Execute => {}
                    other => return other,
                },
            }
            exit = self.chain(self.position);
        }
    }
}
