//! Lends the host's functions, the built-ins that reach outside, the clock and the limits to a program
//! that runs elsewhere. They behave as they do for the interpreter, since they are the same code.

mod wire;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use corosensei::stack::{DefaultStack, Stack};
use serde::de::DeserializeOwned;

use crate::Host;
use crate::compile::Module;
use crate::convert::{Arguments, Slots};
use crate::failure::{Cause, Failure, Outcome, Unwind};
use crate::instance::{Instance, Returned};
use crate::library::outside::{LONGEST_WAIT, wait_of};
use crate::library::{NATIVES, Native};
use crate::machine::{DEFAULT_DEPTH, Limits, Unit};
use crate::stack::STACK_RESERVE;
use crate::tasks::MAIN;
use crate::value::Value;

pub struct Bridge {
    port: Port,
    instance: Instance,
}

/// It may be used only inside [`Bridge::run`]. Each failure that it gives ends the run.
#[derive(Clone)]
pub struct Port {
    unit: Rc<Unit>,
    /// Those that have come, each with the number of its request.
    replies: Rc<RefCell<VecDeque<Reply>>>,
    /// Deadlines are milliseconds from then.
    epoch: Instant,
}

type Reply = (u32, Vec<u8>);
type Ending<T> = Result<T, Box<Failure>>;

impl Bridge {
    pub fn new(host: &Host) -> Self {
        let instance = Instance::new(&Arc::new(Module::empty(host)), None);
        Self {
            port: Port {
                unit: instance.unit.clone(),
                replies: Rc::default(),
                epoch: Instant::now(),
            },
            instance,
        }
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.instance.set_limits(limits);
    }

    /// Runs `work` on `stack`.
    pub fn run<T>(
        &mut self,
        stack: &mut DefaultStack,
        work: impl FnOnce(&Port) -> Ending<T>,
    ) -> Ending<T> {
        self.port.replies.take();
        self.instance.guarded(|unit, _| {
            unit.machine.stack_floor.set(stack.limit().get() + STACK_RESERVE);
            Ok(corosensei::on_stack(stack, || work(&self.port)))
        })?
    }
}

impl Port {
    fn ending<T>(&self, outcome: Outcome<T>) -> Ending<T> {
        outcome.map_err(|Unwind| {
            self.unit.machine.failure.take().expect("only a failure leaves a native")
        })
    }

    /// The limit on calls, or else how many may be open before `stack overflow`, and that on memory.
    pub fn room(&self, limits: &Limits) -> (Result<u32, u32>, Option<usize>) {
        (limits.calls.ok_or(DEFAULT_DEPTH), limits.memory)
    }

    pub fn too_deep(&self) -> Box<Failure> {
        self.ending::<()>(self.unit.too_deep()).expect_err("it always fails")
    }

    pub fn out_of_memory(&self) -> Box<Failure> {
        match self.unit.machine.limits.get().memory {
            Some(limit) => Failure::of_memory(limit),
            None => Failure::new(
                Cause::Memory,
                "the program needs more than the 2 GiB that compiled code can have",
            ),
        }
    }

    /// Counts the steps that were overdrawn, and gives the next.
    pub fn refuel(&self, steps: u64) -> Ending<i64> {
        self.ending(self.unit.spend(steps.min(1 << 60) as usize))
            .map(|()| self.unit.machine.fuel.take())
    }

    pub fn print(&self, line: &str) -> Ending<()> {
        let written = self.unit.module.host.gifts.output.iter().try_for_each(|write| write(line));
        written
            .map_err(|error| Failure::of_output(&error))
            .and_then(|()| self.ending(self.unit.check_time()))
    }

    pub fn encode(&self, arguments: impl Arguments) -> Ending<Vec<u8>> {
        let (mut values, mut bytes) = (vec![Value::Unset; arguments.argument_count()], Vec::new());
        let list =
            arguments.store(Slots(&self.unit, &mut values)).and_then(|()| self.unit.array(values));
        self.ending(list.and_then(|list| wire::write(&self.unit, &list, &mut bytes)))
            .map(|()| bytes)
    }

    pub fn decode<T: DeserializeOwned>(&self, mut bytes: &[u8]) -> Ending<T> {
        self.ending(
            wire::read(&self.unit, &mut bytes, 0)
                .and_then(|value| Returned(&self.unit, value).decode()),
        )
    }

    /// Reads why a run has ended, which may be that it has passed a limit.
    pub fn decode_report<T: DeserializeOwned>(&self, bytes: &[u8]) -> Ending<T> {
        let (machine, limits) = (&self.unit.machine, self.unit.machine.limits.get());
        machine.set_limits(Limits::new());
        machine.fuel.set(i64::MAX);
        let report = self.decode(bytes);
        machine.set_limits(limits);
        report
    }

    /// The reply of a global or a native. For a `request` other than 0, it may come from [`Self::wait`].
    pub fn call(
        &self,
        index: usize,
        mut arguments: &[u8],
        request: u32,
    ) -> Ending<Option<Vec<u8>>> {
        let mut arguments: Vec<Value> =
            self.ending(wire::read(&self.unit, &mut arguments, 0))?.items().collect();
        // The support library fills up the arguments of a built-in with `null`.
        arguments.truncate(NATIVES.get(index).map_or(usize::MAX, Native::most_values));
        let mut answer = move |unit: &Unit, started: Outcome<()>| {
            let (is_error, value) =
                match started.and_then(|()| unit.call_native(index, &mut arguments)) {
                    Ok(value) => (0, value),
                    Err(Unwind) => (1, unit.string(unit.catch()?.message)?),
                };
            let mut reply = vec![is_error];
            wire::write(unit, &value, &mut reply).map(|()| reply)
        };
        if request == 0 {
            return self.ending(answer(&self.unit, Ok(()))).map(Some);
        }
        let replies = self.replies.clone();
        self.ending(self.unit.run_task(Box::new(move |unit, started| {
            answer(unit, started).map(|reply| replies.borrow_mut().push_back((request, reply)))?;
            unit.wake(MAIN);
            Ok(())
        })))?;
        Ok(self.replies.borrow_mut().pop_back_if(|it| it.0 == request).map(|it| it.1))
    }

    pub fn deadline(&self, milliseconds: f64) -> f64 {
        (self.unit.timer(wait_of(milliseconds)).0 - self.epoch).as_secs_f64() * 1e3
    }

    /// The next reply with its request, or at the deadline none and 0, and then the time.
    pub fn wait(&self, deadline: f64) -> Ending<(u32, Vec<u8>, f64)> {
        let time = Duration::try_from_secs_f64(deadline.max(0.0) / 1e3)
            .ok()
            .filter(|&it| it < 2 * LONGEST_WAIT);
        let timer = time.map(|time| (self.epoch + time, 0));
        self.ending(self.unit.wait_while(timer, || self.replies.borrow().is_empty()))?;
        let (request, reply) = self.replies.borrow_mut().pop_front().unwrap_or_default();
        Ok((request, reply, self.deadline(0.0).max(if request == 0 { deadline } else { 0.0 })))
    }
}
