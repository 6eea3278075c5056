//! Lends the host's functions, the built-ins that reach outside, the clock and the limits to a program
//! that runs elsewhere. They behave as they do for the interpreter, since they are the same code.

pub mod extensions;
mod wire;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use langyard_core::{Flavor, Style};
use serde::de::DeserializeOwned;

use crate::Host;
use crate::bytecode::Module;
use crate::convert::{Arguments, Slots};
use crate::failure::{Cause, Failure, Outcome, Unwind};
use crate::instance::Instance;
use crate::library::outside::{LONGEST_WAIT, wait_of};
use crate::library::{NATIVES, Native};
use crate::machine::{DEFAULT_DEPTH, Limits, Unit};
use crate::tasks::MAIN;
use crate::value::Value;
use crate::vm::Task;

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
    /// Kept for its room.
    parameters: Rc<Cell<Vec<Value>>>,
}

type Reply = (u32, Vec<u8>);
type Ending<T> = Result<T, Box<Failure>>;

impl Bridge {
    pub fn new(host: &Host, decimal_input: bool) -> Self {
        // The other side lists the keys of its records, and they must stay in that order.
        let style = Style { keeps_key_order: true, ..Style::default() };
        let flavor = Flavor { decimal_input, ..Flavor::default() };
        let instance = Instance::new(
            &Arc::new(Module { host: host.clone(), style, flavor, ..Module::default() }),
            None,
        );
        let (replies, parameters) = Default::default();
        Self { port: Port { unit: instance.unit.clone(), replies, parameters }, instance }
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.instance.set_limits(limits);
    }

    #[inline]
    pub fn run<T>(&mut self, work: impl FnOnce(&Port) -> Ending<T>) -> Ending<T> {
        self.port.replies.borrow_mut().clear();
        self.instance.guarded(|_, _| Ok(work(&self.port)))?
    }
}

/// The bytes that say how a call has ended.
fn reply(unit: &Unit, outcome: Outcome) -> Outcome<Vec<u8>> {
    let (is_error, value) = match outcome {
        Ok(value) => (0, value),
        Err(Unwind) => (1, unit.string(unit.catch()?.message)?),
    };
    let mut reply = vec![is_error];
    wire::write(&value, &mut reply);
    Ok(reply)
}

impl Port {
    #[inline]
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

    /// The same at the start of a run, where there is no need to look at the clock.
    #[inline]
    pub fn first_fuel(&self) -> i64 {
        self.unit.machine.take_steps()
    }

    pub fn print(&self, line: &str) -> Ending<()> {
        let written =
            self.unit.module.host.capabilities.output.iter().try_for_each(|write| write(line));
        written
            .map_err(|error| Failure::of_output(&error))
            .and_then(|()| self.ending(self.unit.check_time()))
    }

    pub fn encode(&self, arguments: impl Arguments, are_parameters: bool) -> Ending<Vec<u8>> {
        let mut values = vec![Value::Unset; arguments.argument_count()];
        let slots = Slots(&self.unit, &mut values);
        let stored =
            if are_parameters { arguments.store_parameters(slots) } else { arguments.store(slots) };
        self.ending(stored).and_then(|()| self.listed(values))
    }

    fn listed(&self, values: Vec<Value>) -> Ending<Vec<u8>> {
        let mut bytes = Vec::new();
        wire::write(&self.ending(self.unit.array(values))?, &mut bytes);
        Ok(bytes)
    }

    /// Puts the parameters of a formula into `room`, or if any is an object, encodes them all.
    #[inline]
    pub fn place(
        &self,
        parameters: impl Arguments,
        room: &mut [[u8; 16]],
    ) -> Ending<Option<Vec<u8>>> {
        let mut values = self.parameters.take();
        values.resize(parameters.argument_count(), Value::Unset);
        self.ending(parameters.store_parameters(Slots(&self.unit, &mut values)))?;
        let mut places = room.iter_mut();
        if !values.iter().all(|value| places.next().is_some_and(|it| wire::write_plain(value, it)))
        {
            return self.listed(values).map(Some);
        }
        self.parameters.set(values);
        Ok(None)
    }

    /// A value that is no object, as it lies in the program's memory.
    #[inline]
    pub fn decode_plain<T: DeserializeOwned>(&self, bytes: &[u8; 16]) -> Ending<T> {
        self.ending(self.unit.decode(wire::read_plain(bytes)))
    }

    pub fn decode<T: DeserializeOwned>(&self, mut bytes: &[u8]) -> Ending<T> {
        self.ending(wire::read(&self.unit, &mut bytes, 0).and_then(|value| self.unit.decode(value)))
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
        let (unit, native) = (&*self.unit, NATIVES.get(index));
        let given = self.ending(wire::read(unit, &mut arguments, 0))?;
        let no_object = native.is_none_or(|it| !it.is_member).then_some(Value::Unset);
        // The support library fills up the arguments of a built-in with `null`.
        let count = native.map_or(usize::MAX, Native::max_values);
        let mut values: Vec<Value> =
            no_object.into_iter().chain(given.items()).take(count).collect();
        let progress = unit.call_native(index, &mut values);
        if request == 0 || progress.is_err() {
            return self
                .ending(reply(unit, unit.block_on(&mut Task::default(), progress)))
                .map(Some);
        }
        let replies = self.replies.clone();
        let task = unit.spawn(async move |unit| {
            let reply = reply(unit, unit.finish(progress).await)?;
            replies.borrow_mut().push_back((request, reply));
            unit.wake(MAIN);
            Ok(Value::Void)
        });
        self.ending(task.and_then(|task| unit.resume(task)))?;
        Ok(self.replies.borrow_mut().pop_back_if(|it| it.0 == request).map(|it| it.1))
    }

    pub fn deadline(&self, milliseconds: f64) -> f64 {
        self.unit.timer(wait_of(milliseconds)).0.as_secs_f64() * 1e3
    }

    /// The next reply with its request, or at the deadline none and 0, and then the time.
    pub fn wait(&self, deadline: f64) -> Ending<(u32, Vec<u8>, f64)> {
        let time = Duration::try_from_secs_f64(deadline.max(0.0) / 1e3)
            .ok()
            .filter(|&it| it < 2 * LONGEST_WAIT);
        let timer = time.map(|time| (time, 0));
        let replies = self.replies.clone();
        let waiting = self.unit.job(async move |unit| {
            unit.wait_while(timer, || replies.borrow().is_empty()).await.map(|()| Value::Void)
        });
        self.ending(self.unit.block_on(&mut Task::default(), Ok(waiting)))?;
        let (request, reply) = self.replies.borrow_mut().pop_front().unwrap_or_default();
        Ok((request, reply, self.deadline(0.0).max(if request == 0 { deadline } else { 0.0 })))
    }
}
