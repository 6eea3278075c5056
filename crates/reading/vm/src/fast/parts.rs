//! The code of the parts of a step, other than its action.
//!
//! Each part is a type that runs `Then` after itself. So every combination becomes one function,
//! which tests for no part and has its own jump to the next step for the processor to predict.

use std::marker::PhantomData;

use super::Skipping;
use super::run::{Call, Cursor, Ending, Machine};
use super::steps::{Dispatch, Step};

pub type Code = fn(&mut Machine<'_>, &Step, &[u8], Cursor) -> Ending;

pub trait Part {
    /// It may take the address of no variable, or its last call could not become a jump.
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Ending;
}

pub struct Save<Then>(PhantomData<Then>);

impl<Then: Part> Part for Save<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Ending {
        let (end, brackets) = (machine.registers.end as u32, machine.registers.layout.brackets);
        *machine.slots(step.save) = [cursor.pos as u32, machine.nodes.len() as u32, end, brackets];
        Then::run(machine, step, text, cursor)
    }
}

pub struct JumpIf<Then>(PhantomData<Then>);

impl<Then: Part> Part for JumpIf<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Ending {
        if step.exit_set[cursor.byte(text)] {
            return machine.go(step.exit, text, cursor);
        }
        Then::run(machine, step, text, cursor)
    }
}

pub struct Advance<Then>(PhantomData<Then>);

impl<Then: Part> Part for Advance<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], mut cursor: Cursor) -> Ending {
        cursor.pos += 1;
        Then::run(machine, step, text, cursor)
    }
}

pub struct Scan<Then>(PhantomData<Then>);

impl<Then: Part> Part for Scan<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], mut cursor: Cursor) -> Ending {
        let set = &*step.scan;
        while text.get(cursor.pos).is_some_and(|&byte| set[usize::from(byte)]) {
            cursor.pos += 1;
        }
        Then::run(machine, step, text, cursor)
    }
}

pub struct Skip<Then>(PhantomData<Then>);

impl<Then: Part> Part for Skip<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], mut cursor: Cursor) -> Ending {
        machine.registers.end = cursor.pos;
        let program = machine.program;
        let mut skipping = program.skipping[cursor.byte(text)];
        if skipping != Skipping::Stop {
            while skipping == Skipping::Pass {
                cursor.pos += 1;
                skipping = program.skipping[cursor.byte(text)];
            }
            if skipping == Skipping::Call {
                std::hint::cold_path();
                // Skipping never fails, and its frame lies above any that the step can be in.
                let (to, frame) = (program.skip_start, program.largest_frame);
                let call =
                    Call { to, next: step.next, fail: step.next, frame, limit: 0, nests: false };
                return machine.call(call, text, cursor);
            }
        }
        Then::run(machine, step, text, cursor)
    }
}

pub struct Next;

impl Part for Next {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Ending {
        machine.go(step.next, text, cursor)
    }
}

pub struct Branch;

impl Part for Branch {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Ending {
        let Some(Dispatch::Branch { ref set, inside, outside }) = step.dispatch else {
            unreachable!()
        };
        if set[cursor.byte(text)] {
            // Not because it is rare: this keeps the test a branch, which the processor can predict.
            std::hint::cold_path();
            return machine.go(inside, text, cursor);
        }
        machine.go(outside, text, cursor)
    }
}

pub struct Switch;

impl Part for Switch {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Ending {
        let Some(Dispatch::Switch(targets)) = &step.dispatch else { unreachable!() };
        machine.go(targets[cursor.byte(text)], text, cursor)
    }
}

pub struct Return;

impl Part for Return {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, _: &Step, text: &[u8], cursor: Cursor) -> Ending {
        machine.leave(true, text, cursor)
    }
}
