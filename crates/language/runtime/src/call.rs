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
            Progress::Entered => unreachable!("only the machine enters functions"),
        }
    }

    /// Yields to the machine, and gives its answer.
    pub async fn request(&self, request: Request) -> Outcome {
        let mut has_yielded = false;
        self.machine.request.set(request);
        self.machine.requester.set(self.id);
        std::future::poll_fn(|_| match std::mem::replace(&mut has_yielded, true) {
            true => Poll::Ready(self.machine.answer.take().ok_or(Unwind)),
            false => Poll::Pending,
        })
        .await
    }

    pub async fn call(&self, callee: &Value, arguments: &[Value]) -> Outcome {
        self.call_method(callee, &Value::Unset, arguments).await
    }

    pub async fn call_method(
        &self,
        method: &Value,
        object: &Value,
        arguments: &[Value],
    ) -> Outcome {
        // A built-in counts no step itself.
        self.spend(usize::from(method.object().is_none()))?;
        self.machine
            .outgoing
            .borrow_mut()
            .extend([method, object].into_iter().chain(arguments).cloned());
        self.request(Request::Call).await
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

    /// The same as a job, for an object that has the method.
    pub fn role_job<const COUNT: usize>(
        &self,
        object: &Value,
        role: Role,
        arguments: [&Value; COUNT],
    ) -> Option<Progress> {
        let (method, object, arguments) =
            (object.method(role)?.clone(), object.clone(), arguments.map(Value::clone));
        Some(self.job(async move |unit| unit.call_method(&method, &object, &arguments).await))
    }

    /// Calls a built-in or a function of the host, unless that needs a job. The first of the values
    /// is for the object of a member.
    #[inline(never)]
    pub fn call_plain(&self, index: usize, values: &mut [Value]) -> Option<Outcome> {
        let outcome = match NATIVES.get(index) {
            Some(native) => native.call_plain(self, values)?,
            None => self.call_host_plain(index, &values[1..])?,
        };
        release(values);
        Some(outcome.map(|value| self.numbered(value)))
    }

    pub fn call_native(&self, index: usize, values: &mut [Value]) -> Outcome<Progress> {
        if let Some(outcome) = self.call_plain(index, values) {
            return outcome.map(Progress::Done);
        }
        let values: Vec<Value> = values.iter_mut().map(std::mem::take).collect();
        Ok(self.job(async move |unit| {
            let value = match NATIVES.get(index) {
                Some(native) => native.call(unit, &values).await?,
                None => unit.call_waiting_host(index, &values[1..]).await?,
            };
            Ok(unit.numbered(value))
        }))
    }
}
