//! Calling functions.
//!
//! A frame is a slice of slots, which runs on to the end of its piece of the stack. The caller
//! puts the arguments above its own variables, where they are the first variables of the callee.

use crate::compile::Function;
use crate::failure::{Left, Outcome, Signal, Unwind};
use crate::library::NATIVES;
use crate::machine::Unit;
use crate::stack::stack_pointer;
use crate::value::{Closure, Data, Value};

const SLOTS_PER_STACK: usize = 256;
const MOST_SPARE_STACKS: usize = 16;

#[inline(always)]
pub fn release(slots: &mut [Value]) {
    for slot in slots {
        if matches!(slot, Value::Heap(_)) {
            slot.set(Value::Unset);
        }
    }
}

impl Unit {
    /// Runs a function of this unit, whose arguments and captures are in place.
    #[inline(always)]
    pub fn enter(&self, function: &Function, frame: &mut [Value]) -> Outcome {
        let machine = &*self.machine;
        let (fuel, calls_left) = (machine.fuel.get(), machine.calls_left.get());
        if fuel <= 0
            || calls_left == 0
            || frame.len() < function.frame_size
            || stack_pointer() <= machine.stack_floor.get()
        {
            return self.enter_slowly(function, frame);
        }
        machine.fuel.set(fuel - 1);
        self.run_body(function, frame, calls_left)
    }

    #[inline(always)]
    fn run_body(&self, function: &Function, frame: &mut [Value], calls_left: u32) -> Outcome {
        self.machine.calls_left.set(calls_left - 1);
        let outcome = (function.body)(self, frame);
        self.machine.calls_left.set(calls_left);
        release(&mut frame[..function.variable_count]);
        outcome.or_else(|Unwind| self.leave_function(function))
    }

    #[cold]
    #[inline(never)]
    fn enter_slowly(&self, function: &Function, frame: &mut [Value]) -> Outcome {
        self.spend(1)?;
        let calls_left = self.machine.calls_left.get();
        if calls_left == 0 {
            return self.too_deep();
        }
        let filled = function.variable_count.min(frame.len());
        self.with_stack(|| {
            self.with_room(frame, filled, function.frame_size, |frame| {
                self.run_body(function, frame, calls_left)
            })
        })
    }

    #[inline(never)]
    pub fn leave_function(&self, function: &Function) -> Outcome {
        if self.machine.signal.get() == Signal::Return {
            return Ok(self.machine.returned.take());
        }
        self.machine
            .failure
            .borrow_mut()
            .iter_mut()
            .for_each(|failure| failure.left = Some(Left::Call(function.name.clone())));
        Err(Unwind)
    }

    /// Runs `work` on a frame of at least `size` slots, the first `filled` of which are those of `frame`.
    #[inline(always)]
    pub fn with_room(
        &self,
        frame: &mut [Value],
        filled: usize,
        size: usize,
        work: impl FnOnce(&mut [Value]) -> Outcome,
    ) -> Outcome {
        if frame.len() >= size {
            return work(frame);
        }
        let mut stack = self.take_stack(&mut frame[..filled], size);
        let bytes = size_of_val(&stack[..]) as isize;
        let outcome = self.charge(bytes).and_then(|()| work(&mut stack));
        if outcome.is_err() {
            release(&mut stack);
        }
        let mut spare = self.machine.spare_stacks.borrow_mut();
        if spare.len() < MOST_SPARE_STACKS {
            spare.push(stack);
        }
        self.charge(-bytes).and(outcome)
    }

    #[inline(never)]
    fn take_stack(&self, first: &mut [Value], size: usize) -> Vec<Value> {
        let mut stack = self.machine.spare_stacks.borrow_mut().pop().unwrap_or_default();
        stack.resize(stack.len().max(size).max(SLOTS_PER_STACK), Value::Unset);
        stack[..first.len()].swap_with_slice(first);
        stack
    }

    /// Calls any value from outside compiled code.
    pub fn call(&self, callee: &Value, arguments: &[Value]) -> Outcome {
        self.with_room(&mut [], 0, arguments.len() + 1, |frame| {
            frame[..arguments.len()].clone_from_slice(arguments);
            match callee.data() {
                Some(Data::Closure(closure)) => self.call_closure(closure, frame, arguments.len()),
                // A built-in counts no step itself, and may call another in turn.
                _ => self.deeper(|| self.call_other(callee, frame, arguments.len())),
            }
        })
    }

    /// Calls any value with the first `count` slots of `frame`, and clears those.
    #[inline(always)]
    pub fn call_in(&self, callee: &Value, frame: &mut [Value], count: usize) -> Outcome {
        match callee.data() {
            Some(Data::Closure(closure)) => self.call_closure(closure, frame, count),
            _ => self.call_other(callee, frame, count),
        }
    }

    #[inline(always)]
    fn call_closure(&self, closure: &Closure, frame: &mut [Value], count: usize) -> Outcome {
        match self.functions.get(closure.function as usize) {
            Some(function)
                if closure.unit == self.id
                    && count == function.omitted.len()
                    && frame.len() >= function.frame_size =>
            {
                frame[count..]
                    .iter_mut()
                    .zip(&closure.captures)
                    .for_each(|(slot, capture)| slot.set(capture.clone()));
                self.enter(function, frame)
            }
            _ => self.call_closure_slowly(closure, frame, count),
        }
    }

    #[inline(never)]
    fn call_closure_slowly(&self, closure: &Closure, frame: &mut [Value], count: usize) -> Outcome {
        let unit = self.machine.units.borrow()[closure.unit as usize].clone();
        let function = &unit.functions[closure.function as usize];
        let kept = count.min(function.omitted.len());
        release(&mut frame[kept..count]);
        unit.with_room(frame, kept, function.frame_size, |frame| {
            let omitted = function.omitted[kept..]
                .iter()
                .map(|&has_default| if has_default { Value::Unset } else { Value::Null });
            frame[kept..]
                .iter_mut()
                .zip(omitted.chain(closure.captures.iter().cloned()))
                .for_each(|(slot, value)| slot.set(value));
            unit.enter(function, frame)
        })
    }

    #[inline(never)]
    fn call_other(&self, callee: &Value, frame: &mut [Value], count: usize) -> Outcome {
        match (callee, callee.data()) {
            (&Value::Native(index), _) => self.call_native(index, &mut frame[..count]),
            (_, Some(Data::Bound([function, receiver]))) => {
                self.call_method(function, receiver.clone(), frame, count)
            }
            (Value::Heap(class), Some(Data::Class(_))) => self.construct(class, frame, count),
            _ => match callee.method("__call") {
                Some(method) => self.call_method(method, callee.clone(), frame, count),
                None => self.fail(format!("{} is not callable", callee.type_name())),
            },
        }
    }

    /// Calls `function` with `receiver` in front of the arguments.
    pub fn call_method(
        &self,
        function: &Value,
        receiver: Value,
        frame: &mut [Value],
        count: usize,
    ) -> Outcome {
        self.with_room(frame, count, count + 1, |frame| {
            frame[count].set(receiver);
            (0..count).rev().for_each(|slot| frame.swap(slot, slot + 1));
            self.call_in(function, frame, count + 1)
        })
    }

    #[inline]
    pub fn call_native(&self, index: usize, arguments: &mut [Value]) -> Outcome {
        let outcome = match NATIVES.get(index) {
            Some(native) => native.call(self, arguments),
            None => self.call_host(index, arguments),
        };
        release(arguments);
        match outcome {
            Ok(Value::Int(whole)) => Ok(self.number(whole)),
            other => other,
        }
    }

    /// Calls a method such as `__add`, if the value is an object that has it.
    pub fn magic(&self, receiver: &Value, name: &str, arguments: &[Value]) -> Option<Outcome> {
        let method = receiver.method(name)?;
        Some(self.with_room(&mut [], 0, arguments.len() + 1, |frame| {
            frame[0].set(receiver.clone());
            frame[1..=arguments.len()].clone_from_slice(arguments);
            self.call_in(method, frame, arguments.len() + 1)
        }))
    }
}
