//! The common cases of calls and returns.

use std::mem::ManuallyDrop;

use super::handlers::heavy;
use super::step::{Exit, Handler, Registers, Step, handler};
use super::{Frame, GIVES_OBJECT, TO_JOB, Task, release};
use crate::bytecode::{Instruction, Register};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::{Closure, Data, Entry, Value};

impl Step<'_> {
    /// Pushes a frame of so many bytes at `distance`, and gives its registers, if nothing is near a limit.
    #[inline(always)]
    fn push_frame(&mut self, distance: Register, bytes: usize) -> Option<Registers> {
        let (callee, frames) =
            (self.registers.0.wrapping_byte_add(distance.0 as usize), &self.task.frames);
        let has_room = callee.wrapping_byte_add(bytes).cast_const()
            <= self.task.stack.as_ptr_range().end
            && frames.len() < frames.capacity()
            && frames.len() < self.task.max_calls;
        let frame = Frame {
            next: self.following(),
            unit: self.unit(),
            distance,
            result: self.instruction().a.0,
        };
        (has_room && self.spend()).then(|| self.task.frames.push(frame)).map(|()| Registers(callee))
    }
}

#[inline(always)]
pub fn call_function(mut step: Step<'_>) -> Exit {
    let it = step.instruction();
    let Some(registers) = step.push_frame(it.b.after(2), it.frame_bytes()) else {
        return step.general();
    };
    let start = step.following().wrapping_byte_offset(it.callee_distance());
    Step { registers, ..step }.go(start)
}

/// For a function of this unit that gets just its arguments, or a built-in.
#[inline(always)]
pub fn call(mut step: Step<'_>) -> Exit {
    let it = step.instruction();
    let Some(Data::Closure(closure)) = step.get(it.b).data() else {
        return step.pass_to(CALL_NATIVE);
    };
    let Entry { start, frame_bytes, plain_count, distance } = closure.entry;
    let is_plain = closure.unit == step.unit().id
        && it.count() == usize::from(plain_count)
        && plain_count != u16::MAX;
    let pushed = is_plain
        .then(|| step.push_frame(Register(it.b.0 + u32::from(distance)), frame_bytes as usize));
    let Some(Some(registers)) = pushed else { return step.general() };
    if closure.captures.is_empty() {
        return Step { registers, ..step }.go(start);
    }
    pass_captures(
        step.registers.0.wrapping_byte_add(it.b.after(2 + it.count()).0 as usize),
        registers,
        step.task,
        step.budget,
        closure,
    )
}

#[inline(never)]
fn pass_captures(
    first: *mut Value,
    registers: Registers,
    task: &mut Task,
    budget: u32,
    closure: &Closure,
) -> Exit {
    let (places, at) =
        (Registers(first).run(Register(0), closure.captures.len()), closure.entry.start);
    for (place, capture) in places.iter_mut().zip(&closure.captures) {
        place.set(capture.clone());
    }
    Step { at, registers, task, budget }.go(at)
}

const CALL_NATIVE: Handler = heavy!(|it, registers, unit| {
    let &Value::Native(index) = registers.get(it.b) else { return None };
    unit.call_plain(index, registers.run(it.b.after(1), 1 + it.count()))
});

/// A small frame is cleared without a loop.
pub fn return_handler(count: usize) -> Handler {
    macro_rules! by_count {
        ($($count:literal)+) => {
            match count {
                $($count => handler!(|step, it| {
                    if step.registers.run(Register(0), $count).iter().any(|it| it.object().is_some()) {
                        return step.pass_to(handler!(|step, _| release_and_give(step, $count)));
                    }
                    let value = step.registers.take(it.a);
                    give(step, value)
                }),)+
                _ => handler!(|step, it| release_and_give(step, it.count())),
            }
        };
    }
    by_count!(0 1 2 3 4 5 6 7 8 9 10 11 12)
}

#[inline(always)]
fn release_and_give(step: Step<'_>, count: usize) -> Exit {
    // Nothing here unwinds, and a value that might have to be dropped would be kept in memory.
    let value = ManuallyDrop::new(step.registers.take(step.instruction().a));
    release(step.registers.run(Register(0), count));
    give(step, ManuallyDrop::into_inner(value))
}

#[inline(always)]
fn give(step: Step<'_>, value: Value) -> Exit {
    let frame = step.task.frames.pop();
    let Some(Frame { next, unit, distance, result }) = frame.filter(|it| it.result & TO_JOB == 0)
    else {
        // It is unset, since it has been taken.
        std::mem::forget(std::mem::replace(&mut step.task.returned, value));
        return if frame.is_some_and(|it| it.result & GIVES_OBJECT != 0) {
            give_object(step.registers, step.task)
        } else {
            Exit::Returned
        };
    };
    let registers = Registers(step.registers.0.wrapping_byte_sub(distance.0 as usize));
    step.task.position.unit = unit;
    let caller = Step { registers, ..step };
    if result & GIVES_OBJECT == 0 {
        return caller.drop_and_go(registers.replace(Register(result), value), next);
    }
    // The constructor's own result takes the place of the object, among the caller's temporaries.
    let object = Registers(step.registers.0.wrapping_sub(1)).replace(Register(0), value);
    caller.drop_and_go(registers.replace(Register(result - GIVES_OBJECT), object), next)
}

#[cold]
fn give_object(registers: Registers, task: &mut Task) -> Exit {
    task.returned = Registers(registers.0.wrapping_sub(1)).take(Register(0));
    Exit::Returned
}
