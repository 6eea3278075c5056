//! The native stack, which grows in pieces as deep as a program needs, up to a limit.
//!
//! `stacker` keeps the end of the stack for each thread, which a switch of tasks would leave wrong.
//! So it serves the main task alone, and the others get their pieces from `corosensei`.

use corosensei::stack::{DefaultStack, Stack};

use crate::failure::{Cause, Outcome};
use crate::machine::Unit;

/// Code runs with at least this much stack left.
pub const STACK_RESERVE: usize = 128 << 10;
const STACK_PIECE: usize = 1 << 20;
const MOST_STACK_PIECES: u32 = 512;

#[inline(always)]
pub fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

fn floor_of_thread() -> usize {
    stacker::remaining_stack()
        .map_or(usize::MAX, |left| stack_pointer().saturating_sub(left) + STACK_RESERVE)
}

impl Unit {
    /// Runs `work` with enough native stack for a few more levels of anything.
    #[inline(always)]
    pub fn with_stack<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        if stack_pointer() > self.machine.stack_floor.get() {
            work()
        } else {
            self.with_more_stack(work)
        }
    }

    /// The same for a walk into a value, each level of which is a step.
    pub fn deeper<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.spend(1)?;
        self.with_stack(work)
    }

    /// Runs code of the host, on a stack that `stacker` knows. Its time counts.
    #[inline]
    pub fn outside<T>(&self, work: impl FnOnce() -> T) -> Outcome<T> {
        let result =
            if self.machine.tasks.is_in_task() { stacker::grow(STACK_PIECE, work) } else { work() };
        self.check_time().map(|()| result)
    }

    pub fn new_stack(&self, bytes: usize) -> Outcome<DefaultStack> {
        DefaultStack::new(bytes).or_else(|error| {
            self.stop(Cause::Memory, format!("there is no memory for a stack: {error}"))
        })
    }

    #[cold]
    #[inline(never)]
    fn with_more_stack<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let (machine, is_in_task) = (&self.machine, self.machine.tasks.is_in_task());
        if !is_in_task {
            machine.stack_floor.set(floor_of_thread());
        }
        let outer = machine.stack_floor.get();
        if stack_pointer() > outer {
            return work();
        }
        if machine.stack_pieces.get() == MOST_STACK_PIECES {
            return self.fail("stack overflow");
        }
        let from = |floor: usize| {
            machine.stack_floor.set(floor);
            work()
        };
        machine.stack_pieces.update(|count| count + 1);
        let outcome = self.charge(STACK_PIECE as isize).and_then(|()| match is_in_task {
            true => {
                let stack = self.new_stack(STACK_PIECE)?;
                let floor = stack.limit().get() + STACK_RESERVE;
                corosensei::on_stack(stack, || from(floor))
            }
            false => stacker::grow(STACK_PIECE, || from(floor_of_thread())),
        });
        machine.stack_pieces.update(|count| count - 1);
        machine.stack_floor.set(outer);
        self.charge(-(STACK_PIECE as isize)).and(outcome)
    }
}
