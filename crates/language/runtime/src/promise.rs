//! Promises. One that nobody has awaited is just work to do, which the first to await it does.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use crate::bytecode::Module;
use crate::failure::{Cause, Failure, Outcome, Unwind};
use crate::machine::{DEFAULT_DEPTH, Unit};
use crate::tasks::{TaskId, Timer};
use crate::value::{Data, Object, Value};
use crate::vm::Request;

/// Compiled code has the same limit.
const MAX_STARTED_TASKS: usize = 20_000;

pub struct Promise {
    state: RefCell<State>,
    pub bytes: Cell<usize>,
}

type Settled = Result<Value, Box<Failure>>;

enum State {
    Unstarted(Work),
    /// With the task that does the work, if it is one alone, and those that wait.
    Running(Option<TaskId>, Vec<TaskId>),
    Settled(Settled),
}

pub enum Work {
    /// An async function, the object if it is a method, and the arguments.
    Call(Box<[Value]>),
    Module(Arc<Module>),
    Delay(Timer),
}

/// The promises whose work one `Await` has taken on. Each but the last has given the next.
struct Started<'a>(&'a Unit, Vec<Rc<Object>>);

impl Drop for Started<'_> {
    /// Any that are left have lost their task.
    fn drop(&mut self) {
        let dropped = || Failure::new(Cause::Error, "the promise was dropped when its run ended");
        self.1.iter().for_each(|promise| self.0.settle(promise, Err(dropped())));
    }
}

impl Promise {
    pub fn with_values(&self, mut visit: impl FnMut(&[Value])) {
        match self.state.try_borrow().as_deref() {
            Ok(State::Unstarted(Work::Call(slots))) => visit(slots),
            Ok(State::Settled(Ok(value))) => visit(std::slice::from_ref(value)),
            _ => {}
        }
    }

    pub fn clear(&self) {
        drop(self.state.replace(State::Settled(Ok(Value::Void))));
    }
}

impl Value {
    fn as_promise(&self) -> Option<&Promise> {
        if let Data::Promise(promise) = self.data()? { Some(promise) } else { None }
    }

    /// The outcome that awaiting it gives at once.
    fn settled(&self) -> Option<Settled> {
        let Some(promise) = self.as_promise() else { return Some(Ok(self.clone())) };
        if let State::Settled(outcome) = &*promise.state.borrow() {
            Some(outcome.clone())
        } else {
            None
        }
    }
}

impl Unit {
    pub fn promise(&self, work: Work) -> Outcome {
        self.new_promise(State::Unstarted(work)).map(Value::Heap)
    }

    fn new_promise(&self, state: State) -> Outcome<Rc<Object>> {
        let held = match &state {
            State::Unstarted(Work::Call(slots)) => size_of_val(&**slots),
            State::Settled(Err(failure)) => failure.bytes(),
            _ => 0,
        };
        self.object(Data::Promise(Box::new(Promise {
            state: RefCell::new(state),
            bytes: Cell::new(size_of::<Promise>() + held),
        })))
    }

    pub fn is_running_here(&self, value: &Value) -> bool {
        let is_here =
            |state: &State| matches!(*state, State::Running(Some(task), _) if task == self.task());
        value.as_promise().is_some_and(|promise| is_here(&promise.state.borrow()))
    }

    /// What `Await` does.
    pub async fn wait_for_value(&self, value: Value) -> Outcome {
        let mut started = Started(self, Vec::new());
        let outcome = self.outcome_of(value, &mut started.1).await;
        let settled = match (&outcome, &*self.machine.failure.borrow()) {
            (Ok(value), _) => Ok(value.clone()),
            (Err(Unwind), Some(failure)) if failure.cause == Cause::Error => Err(failure.clone()),
            _ => return outcome,
        };
        started.1.drain(..).rev().for_each(|promise| self.settle(&promise, settled.clone()));
        outcome
    }

    async fn outcome_of(&self, mut value: Value, started: &mut Vec<Rc<Object>>) -> Outcome {
        while let Some((object, promise)) = value.object().zip(value.as_promise()) {
            match promise.state.replace(State::Running(Some(self.task()), Vec::new())) {
                State::Unstarted(work) => {
                    started.push(object.clone());
                    if started.len() > DEFAULT_DEPTH as usize {
                        return self.fail("stack overflow");
                    }
                    self.spend(1)?;
                    value = self.work(work).await?;
                }
                State::Running(task, mut waiting) => {
                    waiting.push(self.task());
                    promise.state.replace(State::Running(task, waiting));
                    self.wait().await?;
                }
                State::Settled(outcome) => {
                    promise.state.replace(State::Settled(outcome.clone()));
                    return outcome.or_else(|failure| self.raise(failure));
                }
            }
        }
        Ok(value)
    }

    async fn work(&self, work: Work) -> Outcome {
        match work {
            Work::Call(values) => {
                self.machine.outgoing.borrow_mut().extend(values);
                self.request(Request::RunBody).await
            }
            Work::Module(module) => {
                self.call(&Self::new(&self.machine, &module).closure(0, [].into())?, &[]).await
            }
            Work::Delay(timer) => self.wait_while(Some(timer), || true).await.map(|()| Value::Void),
        }
    }

    /// Only the first outcome counts.
    fn settle(&self, object: &Rc<Object>, outcome: Settled) {
        let Data::Promise(promise) = &object.data else { return };
        let mut state = promise.state.borrow_mut();
        if let State::Running(_, waiting) = &*state {
            waiting.iter().for_each(|&task| self.wake(task));
            outcome.iter().for_each(|value| self.note_store(object, value));
            if let Err(failure) = &outcome {
                promise.bytes.update(|bytes| bytes + failure.bytes());
                crate::heap::count(failure.bytes() as isize);
            }
            *state = State::Settled(outcome);
        }
    }

    /// Makes a task that awaits `value`, and hands on the outcome. If it would only wait, it does
    /// not start until then, so that the losers of races cost little.
    fn follow(&self, value: Value, then: impl FnOnce(&Self, Settled) + 'static) -> Outcome<()> {
        let awaited = value.clone();
        let task = self.spawn(async move |unit| {
            let started = &unit.machine.tasks.started;
            started.update(|count| count + 1);
            let outcome = match started.get() > MAX_STARTED_TASKS {
                true => unit
                    .fail(format!("too many tasks are waiting: the limit is {MAX_STARTED_TASKS}")),
                false => unit.wait_for_value(awaited).await,
            };
            started.update(|count| count - 1);
            let outcome = match outcome {
                Ok(value) => Ok(value),
                Err(Unwind) => Err(unit.catch()?),
            };
            then(unit, outcome);
            Ok(Value::Void)
        })?;
        match value.as_promise().map(|promise| promise.state.borrow_mut()).as_deref_mut() {
            Some(State::Unstarted(Work::Delay(timer))) => self.wake_at(*timer, task),
            Some(State::Running(_, waiting)) => waiting.push(task),
            _ => self.wake(task),
        }
        Ok(())
    }

    pub fn all(&self, items: Vec<Value>) -> Outcome {
        let (whole, results) =
            (self.new_promise(State::Running(None, Vec::new()))?, self.array(items.clone())?);
        let left = Rc::new(Cell::new(0));
        for (index, item) in (0..).zip(items).filter(|(_, item)| item.as_promise().is_some()) {
            let (whole, results, left) = (whole.clone(), results.clone(), left.clone());
            left.set(left.get() + 1);
            self.follow(item, move |unit, outcome| match outcome {
                Ok(value) => {
                    _ = unit.set_element(&results, &Value::Int(index), value);
                    if left.replace(left.get() - 1) == 1 {
                        unit.settle(&whole, Ok(results));
                    }
                }
                failed => unit.settle(&whole, failed),
            })?;
        }
        if left.get() == 0 {
            self.settle(&whole, Ok(results));
        }
        Ok(Value::Heap(whole))
    }

    pub fn race(&self, items: Vec<Value>) -> Outcome {
        if let Some(outcome) = items.iter().find_map(Value::settled) {
            return self.new_promise(State::Settled(outcome)).map(Value::Heap);
        }
        let first = self.new_promise(State::Running(None, Vec::new()))?;
        for item in items {
            let first = first.clone();
            self.follow(item, move |unit, outcome| unit.settle(&first, outcome))?;
        }
        Ok(Value::Heap(first))
    }
}
