//! How Rust code calls the program, and how the program calls Rust code.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use langyard_core::Role;

use crate::failure::{Outcome, Unwind};
use crate::library::NATIVES;
use crate::machine::Unit;
use crate::value::Value;
use crate::vm::{Progress, Request, release};

/// The outcome of work that is known to need neither a call nor a wait.
#[inline(always)]
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => unreachable!("it has nothing to call"),
    }
}

impl Unit {
    /// Work that the machine is to take on, since it may call the program or wait.
    pub fn job(&self, work: impl AsyncFnOnce(&Self) -> Outcome + 'static) -> Progress {
        let unit = self.machine.unit(self.id);
        Progress::Job(Box::pin(async move { work(&unit).await }))
    }

    /// Finishes, inside a job, what may have become a job of its own.
    pub async fn finish(&self, progress: Outcome<Progress>) -> Outcome {
        match progress? {
            Progress::Done(value) => Ok(value),
            Progress::Job(job) => job.await,
            Progress::Call | Progress::Entered => unreachable!("only the machine enters functions"),
        }
    }

    /// Yields to the machine, and gives its answer.
    #[inline(always)]
    pub fn request(&self, request: Request) -> impl Future<Output = Outcome> + use<'_> {
        let (machine, mut has_yielded) = (&*self.machine, false);
        machine.request.set(request);
        machine.requester.set(self);
        std::future::poll_fn(move |_| match std::mem::replace(&mut has_yielded, true) {
            true => Poll::Ready(machine.answer.take().ok_or(Unwind)),
            false => Poll::Pending,
        })
    }

    #[inline(always)]
    pub fn call(
        &self,
        callee: &Value,
        arguments: &[Value],
    ) -> impl Future<Output = Outcome> + use<'_> {
        self.call_method(callee, &Value::Unset, arguments)
    }

    /// The same, for arguments that it takes.
    #[inline(always)]
    pub fn call_with<const COUNT: usize>(
        &self,
        callee: &Value,
        arguments: [Value; COUNT],
    ) -> impl Future<Output = Outcome> + use<'_, COUNT> {
        let mut outgoing = self.machine.outgoing.borrow_mut();
        outgoing.push(callee.clone());
        outgoing.push(Value::Unset);
        arguments.into_iter().for_each(|it| outgoing.push(it));
        self.request(Request::Call)
    }

    /// It must be awaited at once.
    #[inline(always)]
    pub fn call_method(
        &self,
        method: &Value,
        object: &Value,
        arguments: &[Value],
    ) -> impl Future<Output = Outcome> + use<'_> {
        self.send(method, object, arguments);
        self.request(Request::Call)
    }

    #[inline(always)]
    fn send<'a>(
        &self,
        method: &Value,
        object: &Value,
        arguments: impl IntoIterator<Item = &'a Value>,
    ) {
        let mut outgoing = self.machine.outgoing.borrow_mut();
        outgoing.push(method.clone());
        outgoing.push(object.clone());
        arguments.into_iter().for_each(|it| outgoing.push(it.clone()));
    }

    /// Calls the method that has the role, if the value is an object with one.
    pub async fn call_role(
        &self,
        object: &Value,
        role: Role,
        arguments: &[Value],
    ) -> Option<Outcome> {
        Some(self.call_method(object.method(role)?, object, arguments).await)
    }

    /// The same for an instruction, whose value is the result.
    pub fn by_role<const COUNT: usize>(
        &self,
        object: &Value,
        role: Role,
        arguments: [&Value; COUNT],
    ) -> Option<Progress> {
        self.send(object.method(role)?, object, arguments);
        Some(Progress::Call)
    }

    /// Calls a built-in or a function of the host, unless that needs a job. The first of the values
    /// is for the object of a member.
    #[inline(never)]
    pub fn call_plain(&self, index: usize, values: &mut [Value]) -> Option<Outcome> {
        let outcome = match NATIVES.get(index) {
            Some(native) => native.call_plain(self, values)?,
            None => self.call_host_plain(index, values)?,
        };
        release(values);
        Some(outcome.map(|value| self.numbered(value)))
    }

    pub fn call_native(&self, index: usize, values: &mut [Value]) -> Outcome<Progress> {
        if let Some(outcome) = self.call_plain(index, values) {
            return outcome.map(Progress::Done);
        }
        let values: Vec<Value> = values.iter_mut().map(std::mem::take).collect();
        if let Some(native) = NATIVES.get(index) {
            return Ok(Progress::Job(native.start(self.machine.unit(self.id), values)));
        }
        Ok(self.job(async move |unit| {
            Ok(unit.numbered(unit.call_waiting_host(index, &values[1..]).await?))
        }))
    }
}
