//! Calling any value with any arguments.
//!
//! The callee lies in one register, the next is for the object of a method, and the arguments follow.

use std::rc::Rc;

use langyard_core::Role;

use super::{Frame, GIVES_OBJECT, Position, Progress, Request, State, TO_JOB, Task};
use crate::bytecode::{Function, Register};
use crate::failure::{Outcome, Unwind};
use crate::machine::Unit;
use crate::promise::Work;
use crate::value::{Data, Value};

/// 512 MiB of them.
const MAX_REGISTERS: usize = 1 << 25;
/// A stack with fewer than these is kept from one run to the next.
pub(super) const KEPT_REGISTERS: usize = 1 << 12;

#[inline(always)]
pub fn release(registers: &mut [Value]) {
    for register in registers {
        match register {
            // Most are not the last reference, and so need no call.
            Value::Heap(object) if Rc::strong_count(object) > 1 => drop(std::mem::take(register)),
            Value::Heap(_) => register.set(Value::Unset),
            _ => {}
        }
    }
}

impl Task {
    #[inline(always)]
    pub(super) fn call_for_job(&mut self, unit: &Unit, top: usize, request: Request) -> State {
        match self.call_outgoing(unit, top, TO_JOB, request == Request::RunBody) {
            Ok(Progress::Done(value)) => State::Answer(Ok(value)),
            Ok(Progress::Entered) => State::Execute,
            Ok(Progress::Job(job)) => {
                self.suspend(unit, job, None, top).unwrap_or(State::Answer(Err(Unwind)))
            }
            Ok(Progress::Call) => unreachable!("only an instruction asks for that"),
            Err(Unwind) => State::Answer(Err(Unwind)),
        }
    }

    #[inline(never)]
    pub(super) fn call_for_instruction(&mut self) -> State {
        let unit = self.position.unit();
        let progress = self.call_outgoing(
            unit,
            self.top(),
            unit.module.code[self.position.index()].a.0,
            false,
        );
        self.proceed(progress)
    }

    #[inline(always)]
    fn call_outgoing(
        &mut self,
        unit: &Unit,
        at: usize,
        result: u32,
        runs_body: bool,
    ) -> Outcome<Progress> {
        let mut outgoing = unit.machine.outgoing.borrow_mut();
        let count = outgoing.len();
        self.make_room(unit, at + count).inspect_err(|_| outgoing.clear())?;
        self.stack[at..at + count]
            .iter_mut()
            .rev()
            .for_each(|register| register.set(outgoing.pop().unwrap_or_default()));
        drop(outgoing);
        // A built-in counts no step itself.
        unit.spend(usize::from(self.stack[at].object().is_none()))?;
        let callee = std::mem::take(&mut self.stack[at]);
        match callee.data() {
            // This is most of what built-ins call.
            Some(Data::Closure(closure))
                if closure.unit == unit.id && closure.entry.plain_count != u16::MAX =>
            {
                let function = &unit.module.functions[closure.function as usize];
                self.enter((unit, unit), function, &closure.captures, (at, count - 2), result)
            }
            _ => {
                self.stack[at] = callee;
                self.call(unit, at, count - 2, result, runs_body)
            }
        }
    }

    /// Calls the value in the register `at` of the stack. `result` is as in a [`Frame`].
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        unit: &Unit,
        at: usize,
        count: usize,
        result: u32,
        runs_body: bool,
    ) -> Outcome<Progress> {
        let (mut callee, mut result) = (std::mem::take(&mut self.stack[at]), result);
        loop {
            let (function, object) = match (&callee, callee.data()) {
                (&Value::Native(index), _) => {
                    return unit.call_native(index, &mut self.stack[at + 1..at + 2 + count]);
                }
                (_, Some(Data::Closure(closure))) => {
                    let other = (closure.unit != unit.id).then(|| unit.machine.unit(closure.unit));
                    let owner = other.as_deref().unwrap_or(unit);
                    let function = &owner.module.functions[closure.function as usize];
                    if !function.is_async || runs_body {
                        return self.enter(
                            (unit, owner),
                            function,
                            &closure.captures,
                            (at, count),
                            result,
                        );
                    }
                    let given = self.stack[at + 1..at + 2 + count].iter_mut().map(std::mem::take);
                    let promise = unit
                        .promise(Work::Call([callee.clone()].into_iter().chain(given).collect()))?;
                    let is_constructor = result & GIVES_OBJECT != 0;
                    return Ok(Progress::Done(if is_constructor {
                        std::mem::take(&mut self.stack[at])
                    } else {
                        promise
                    }));
                }
                (_, Some(Data::Bound([function, object]))) => (function.clone(), object.clone()),
                (Value::Heap(class), Some(Data::Class(inside))) => {
                    let arguments = &mut self.stack[at + 2..at + 2 + count];
                    let object = unit.allocate(class, arguments)?;
                    if inside.has_computed {
                        let arguments: Vec<Value> =
                            arguments.iter_mut().map(std::mem::take).collect();
                        return Ok(
                            unit.job(async move |unit| unit.construct(object, &arguments).await)
                        );
                    }
                    let Some(constructor) = &inside.constructor else {
                        release(arguments);
                        return Ok(Progress::Done(Value::Heap(object)));
                    };
                    self.stack[at] = Value::Heap(Rc::clone(&object));
                    result |= GIVES_OBJECT;
                    (constructor.clone(), Value::Heap(object))
                }
                _ => match callee.method(Role::Call) {
                    Some(method) => (method.clone(), callee.clone()),
                    None => return unit.fail(format!("{} is not callable", callee.type_name())),
                },
            };
            self.stack[at + 1].set(object);
            callee = function;
        }
    }

    /// The same as [`Self::call`], but a frame that it pushes then takes the place of the caller's.
    #[inline(never)]
    pub(super) fn tail_call(
        &mut self,
        unit: &Unit,
        at: usize,
        count: usize,
        result: u32,
    ) -> Outcome<Progress> {
        let (base, top) = (self.position.base, self.top());
        let is_closure = matches!(self.stack[at].data(), Some(Data::Closure(_)));
        let progress = self.call(unit, at, count, result, false)?;
        if is_closure && matches!(progress, Progress::Entered) {
            self.frames.pop();
            let Position { next, base: from, .. } = self.position;
            let module = &self.position.unit().module;
            let size = module.function_at(module.index_of(next)).frame_size;
            release(&mut self.stack[base..from]);
            release(&mut self.stack[(from + size).min(top)..top]);
            self.stack[base..from + size].rotate_left(from - base);
            self.position.base = base;
        }
        Ok(progress)
    }

    /// Pushes a frame for a function of `owner`.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        (unit, owner): (&Unit, &Unit),
        function: &Function,
        captures: &[Value],
        (at, count): (usize, usize),
        result: u32,
    ) -> Outcome<Progress> {
        if self.frames.len() >= self.max_calls {
            return unit.too_deep();
        }
        if !function.arity.admits(count) {
            return unit.fail(format!("{}: {}", function.name, function.arity.refusal(count)));
        }
        unit.spend(1)?;
        let (first, base) = (at + 2, at + 2 - usize::from(function.has_this));
        self.make_room(unit, base + function.frame_size)?;
        let kept = function.has_default.len();
        if count != kept {
            release(&mut self.stack[first + kept.min(count)..first + count]);
            for (index, &has_default) in function.has_default.iter().enumerate().skip(count) {
                self.stack[first + index].set(if has_default { Value::Unset } else { Value::Null });
            }
        }
        self.stack[first + kept..]
            .iter_mut()
            .zip(captures)
            .for_each(|(register, it)| register.set(it.clone()));
        let Position { next, unit, base: caller } = self.position;
        let distance = Register::at(if result & TO_JOB == 0 { base - caller } else { 0 });
        self.frames.push(Frame { next, unit, distance, result });
        self.position = Position {
            next: owner.module.code.as_ptr().wrapping_add(function.start),
            unit: owner,
            base,
        };
        Ok(Progress::Entered)
    }

    #[inline(always)]
    fn make_room(&mut self, unit: &Unit, registers: usize) -> Outcome<()> {
        if registers <= self.stack.len() { Ok(()) } else { self.grow(unit, registers) }
    }

    #[cold]
    fn grow(&mut self, unit: &Unit, registers: usize) -> Outcome<()> {
        if registers > MAX_REGISTERS {
            return unit.fail("stack overflow");
        }
        let length = registers.next_power_of_two().max(16);
        // The frames take about as much again.
        unit.hold(&mut self.held, (length * size_of::<Value>()).saturating_mul(3) / 2)?;
        self.stack.resize(length, Value::Unset);
        Ok(())
    }
}
