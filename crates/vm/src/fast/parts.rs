//! The code of the parts of a step, and how they are put together.
//!
//! Each part is a type that runs `Then` after itself. So every combination becomes one function,
//! which tests for no part and has its own jump to the next step for the processor to predict.

use std::marker::PhantomData;

use super::Skipping;
use super::run::{Call, Cursor, Exit, Machine};
use super::steps::{Shape, Step, Way};

pub type Code = fn(&mut Machine<'_>, &Step, &[u8], Cursor) -> Exit;

pub trait Part {
    /// It may take the address of no variable, or its last call could not become a jump.
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Exit;
}

/// Defines a function that puts a part in front if the step has it, and leaves the rest to another.
macro_rules! optional {
    ($name:ident: $part:ident if $flag:ident, $rest:ident) => {
        pub fn $name<Then: Part>(shape: Shape) -> Option<Code> {
            let rest = Shape { $flag: false, ..shape };
            if shape.$flag { $rest::<$part<Then>>(rest) } else { $rest::<Then>(rest) }
        }
    };
}

optional!(after_anything: Scan if scans, after_advancing);
optional!(after_advancing: Advance if advances, after_looking);
optional!(after_looking: JumpIf if exits, after_saving);
optional!(after_saving: Save if saves, alone);

optional!(after_taking: Scan if scans, after_taking_one);
optional!(after_taking_one: Advance if advances, after_testing);
optional!(after_testing: JumpIf if exits, alone);

pub fn alone<Whole: Part>(Shape { saves, exits, advances, scans, .. }: Shape) -> Option<Code> {
    (!(saves || exits || advances || scans)).then_some(Whole::run)
}

struct Save<Then>(PhantomData<Then>);

impl<Then: Part> Part for Save<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Exit {
        let (end, brackets) = (machine.registers.end as u32, machine.registers.layout.brackets);
        *machine.slots(step.save) = [cursor.pos as u32, machine.nodes.len() as u32, end, brackets];
        Then::run(machine, step, text, cursor)
    }
}

struct JumpIf<Then>(PhantomData<Then>);

impl<Then: Part> Part for JumpIf<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Exit {
        if step.exit_set[cursor.byte(text)] {
            return machine.go(step.exit, text, cursor);
        }
        Then::run(machine, step, text, cursor)
    }
}

struct Advance<Then>(PhantomData<Then>);

impl<Then: Part> Part for Advance<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], mut cursor: Cursor) -> Exit {
        cursor.pos += 1;
        Then::run(machine, step, text, cursor)
    }
}

struct Scan<Then>(PhantomData<Then>);

impl<Then: Part> Part for Scan<Then> {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], mut cursor: Cursor) -> Exit {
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
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], mut cursor: Cursor) -> Exit {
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
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Exit {
        machine.go(step.next, text, cursor)
    }
}

pub struct Branch;

impl Part for Branch {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Exit {
        let Some(Way::Branch { ref set, inside, outside }) = step.way else { unreachable!() };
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
    fn run(machine: &mut Machine<'_>, step: &Step, text: &[u8], cursor: Cursor) -> Exit {
        let Some(Way::Switch(targets)) = &step.way else { unreachable!() };
        machine.go(targets[cursor.byte(text)], text, cursor)
    }
}

pub struct Return;

impl Part for Return {
    #[inline(always)]
    fn run(machine: &mut Machine<'_>, _: &Step, text: &[u8], cursor: Cursor) -> Exit {
        machine.leave(true, text, cursor)
    }
}
