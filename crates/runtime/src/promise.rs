//! Promises. One that nobody has awaited is just work to do, which the first to await it does.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use crate::compile::Module;
use crate::failure::{Cause, Failure, Outcome, Unwind};
use crate::machine::Unit;
use crate::tasks::{TaskId, Timer};
use crate::value::{Data, Object, Value};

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
    /// A function of a unit, with its arguments and captures.
    Call(u32, usize, Box<[Value]>),
    Module(Arc<Module>),
    Delay(Timer),
}

impl Promise {
    pub fn with_values(&self, mut visit: impl FnMut(&[Value])) {
        match self.state.try_borrow().as_deref() {
            Ok(State::Unstarted(Work::Call(.., slots))) => visit(slots),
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
            State::Unstarted(Work::Call(.., slots)) => size_of_val(&**slots),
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
    #[inline]
    pub fn wait_for_value(&self, value: Value) -> Outcome {
        match value {
            Value::Heap(object) if matches!(object.data, Data::Promise(_)) => {
                self.wait_for_promise(&object)
            }
            other => Ok(other),
        }
    }

    #[inline(never)]
    fn wait_for_promise(&self, object: &Rc<Object>) -> Outcome {
        let Data::Promise(promise) = &object.data else { unreachable!("the caller has looked") };
        loop {
            let mut state = promise.state.borrow_mut();
            match std::mem::replace(&mut *state, State::Running(Some(self.task()), Vec::new())) {
                State::Unstarted(work) => {
                    drop(state);
                    let outcome =
                        self.deeper(|| self.work(work).and_then(|it| self.wait_for_value(it)));
                    let failure = |Unwind| match &*self.machine.failure.borrow() {
                        Some(failure) if failure.cause == Cause::Error => failure.clone(),
                        _ => {
                            Failure::new(Cause::Error, "the promise was dropped when its run ended")
                        }
                    };
                    self.settle(object, outcome.as_ref().cloned().map_err(|_| failure(Unwind)));
                    return outcome;
                }
                State::Running(task, mut waiting) => {
                    waiting.push(self.task());
                    *state = State::Running(task, waiting);
                    drop(state);
                    self.wait()?;
                }
                State::Settled(outcome) => {
                    *state = State::Settled(outcome.clone());
                    return outcome.or_else(|failure| self.raise(failure));
                }
            }
        }
    }

    fn work(&self, work: Work) -> Outcome {
        match work {
            Work::Call(unit, function, mut slots) => {
                let unit = self.machine.units.borrow()[unit as usize].clone();
                let function = &unit.functions[function];
                unit.with_room(&mut [], 0, function.frame_size + 1, |frame| {
                    frame[..slots.len()].swap_with_slice(&mut slots);
                    unit.enter(function, frame)
                })
            }
            Work::Module(module) => self.run_module(&module),
            Work::Delay(timer) => self.wait_until(timer).map(|()| Value::Void),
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

    /// Makes a task that awaits `value`, and hands on the outcome. If it would only wait, it gets no
    /// stack until then, so that the losers of races cost little.
    fn follow(&self, value: Value, then: impl FnOnce(&Self, Settled) + 'static) -> Outcome<()> {
        let awaited = value.clone();
        let task = self.spawn(Box::new(move |unit, started| {
            let outcome = match started.and_then(|()| unit.wait_for_value(awaited)) {
                Ok(value) => Ok(value),
                Err(Unwind) => Err(unit.catch()?),
            };
            then(unit, outcome);
            Ok(())
        }))?;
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
