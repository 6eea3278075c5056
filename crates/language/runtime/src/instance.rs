//! One running copy of a program.

use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::bytecode::{Module, Place};
use crate::convert::{self, Arguments, Slots};
use crate::failure::{Cause, Failure, Outcome, Unwind};
use crate::machine::{Limits, Machine, Unit};
use crate::modules::Linker;
use crate::record::Record;
use crate::text::Form;
use crate::value::Value;
use crate::vm::{Progress, State, Task};

pub struct Instance {
    pub(crate) unit: Rc<Unit>,
    /// Its stack begins with the frame of the file itself, which outlives a run.
    task: Task,
    has_run: bool,
    /// The record of the variables that the inputs of a session share.
    session: Value,
}

type Ending<T> = Result<T, Box<Failure>>;

impl Unit {
    #[inline(always)]
    pub(crate) fn decode<T: DeserializeOwned>(&self, value: Value) -> Outcome<T> {
        convert::decode(value, Some(self)).or_else(|why| {
            self.stop(Cause::Usage, format!("the program's value does not fit: {why}"))
        })
    }

    fn file_registers(&self) -> usize {
        self.module.functions.first().map_or(0, |file| file.frame_size)
    }

    #[inline(always)]
    fn run_file(&self, task: &mut Task) -> Outcome {
        match task.begin_file(self) {
            // A formula needs no more than this.
            State::Answer(outcome) if task.has_no_jobs() => outcome,
            state => self.run_main(task, state),
        }
    }

    /// Runs a job as the main task.
    pub(crate) fn block_on(&self, task: &mut Task, progress: Outcome<Progress>) -> Outcome {
        match progress? {
            Progress::Done(value) => Ok(value),
            Progress::Job(job) => {
                let state = task.begin_job(job, self.file_registers());
                self.run_main(task, state)
            }
            Progress::Call | Progress::Entered => unreachable!("only the machine enters functions"),
        }
    }

    /// The text of a value, unless it is void.
    fn shown(&self, task: &mut Task, value: Value, form: Form) -> Outcome<Option<String>> {
        if matches!(value, Value::Void) {
            return Ok(None);
        }
        let job = self.job(async move |unit| unit.string(unit.text(&value, form).await?));
        Ok(self.block_on(task, Ok(job))?.as_str().map(str::to_owned))
    }
}

impl Instance {
    pub fn new(module: &Arc<Module>, linker: Option<Arc<dyn Linker>>) -> Self {
        let unit = Unit::new(&Rc::new(Machine::new(module, linker)), module);
        Self {
            task: Task::with_registers(unit.file_registers()),
            unit,
            has_run: false,
            session: Value::Unset,
        }
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.unit.machine.set_limits(limits);
    }

    /// Runs the program from its start, with a value for each of the host's parameters.
    #[inline]
    pub fn run<T: DeserializeOwned>(&mut self, arguments: impl Arguments) -> Ending<T> {
        self.start(arguments, |unit, _, value| unit.decode(value))
    }

    /// The program's value if it is an integer, and if that is wanted, its text.
    pub fn run_for_status(
        &mut self,
        arguments: impl Arguments,
        wants_text: bool,
    ) -> Ending<(Option<i64>, Option<String>)> {
        self.start(arguments, |unit, task, value| {
            Ok((
                unit.whole(&value),
                if wants_text { unit.shown(task, value, Form::Printed)? } else { None },
            ))
        })
    }

    /// The program's value as JSON.
    pub fn run_to_json(&mut self, arguments: impl Arguments) -> Ending<String> {
        self.start(arguments, |unit, task, value| {
            if value.tag() == langyard_core::Tag::Function {
                return unit.fail("the value is a function: is a call missing?");
            }
            let mut writer = unit.writer();
            if writer.plain_json(&value, 0)? {
                return Ok(writer.text.into());
            }
            Ok(unit.shown(task, value, Form::Json)?.unwrap_or_default())
        })
    }

    #[inline]
    fn start<T>(
        &mut self,
        arguments: impl Arguments,
        finish: impl FnOnce(&Unit, &mut Task, Value) -> Outcome<T>,
    ) -> Ending<T> {
        Failure::check_count(self.unit.module.host.parameters.len(), arguments.argument_count())?;
        self.has_run = true;
        self.guarded(|unit, task| {
            arguments.store_parameters(Slots(unit, &mut task.stack))?;
            let value = unit.run_file(task)?;
            finish(unit, task, value)
        })
    }

    /// Calls a function that the program declares at its top.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
    ) -> Ending<T> {
        let callee = self.variable(name)?;
        self.guarded(|unit, task| {
            let mut values = vec![Value::Unset; arguments.argument_count()];
            arguments.store(Slots(unit, &mut values))?;
            let job = unit.job(async move |unit| {
                unit.wait_for_value(unit.call(&callee, &values).await?).await
            });
            unit.decode(unit.block_on(task, Ok(job))?)
        })
    }

    /// Reads a variable that the program declares at its top.
    pub fn get<T: DeserializeOwned>(&mut self, name: &str) -> Ending<T> {
        let value = self.variable(name)?;
        self.guarded(|unit, _| unit.decode(value))
    }

    /// Runs an input of a session, and returns the text of its value unless that is void.
    pub fn run_input(&mut self, input: &Arc<Module>) -> Ending<Option<String>> {
        self.unit = Unit::new(&self.unit.machine, input);
        self.task = Task::with_registers(self.unit.file_registers());
        if !self.session.is_set() {
            self.session = self.guarded(|unit, _| unit.record(Record::default()))?;
        }
        self.task.stack[0] = self.session.clone();
        self.guarded(|unit, task| {
            let value = unit.run_file(task)?;
            unit.shown(task, value, Form::Inside)
        })
    }

    /// The names that the inputs so far have declared, each with its type as far as lowering needs that.
    pub fn session_names(&self) -> Vec<(String, String)> {
        let entries = self.session.public_entries(true).into_iter().flatten();
        entries.map(|(name, value)| (name, value.type_for_input())).collect()
    }

    fn variable(&mut self, name: &str) -> Ending<Value> {
        if !self.has_run && self.unit.module.host.parameters.is_empty() {
            self.unit.machine.skips_main.set(true);
            let outcome = self.run::<()>(());
            self.unit.machine.skips_main.set(false);
            self.has_run = outcome.is_ok();
            outcome?;
        }
        let names = &self.unit.module.top_variables;
        let value = names.get(name).map(|place| match *place {
            Place::Register(register) => self.task.stack[register.index()].clone(),
            Place::Global(index) => self.unit.globals[index].borrow().clone(),
        });
        value
            .filter(Value::is_set)
            .ok_or_else(|| Failure::of_variable(name, names.keys().map(|it| &**it)))
    }

    #[inline]
    pub(crate) fn guarded<T>(
        &mut self,
        work: impl FnOnce(&Unit, &mut Task) -> Outcome<T>,
    ) -> Ending<T> {
        /// Also when a function of the host panics, the instance must be left in order.
        struct Running<'a>(&'a Unit, &'a mut Task);
        impl Drop for Running<'_> {
            #[inline]
            fn drop(&mut self) {
                if !self.1.is_idle() {
                    self.1.reset(self.0.file_registers());
                }
                if self.0.machine.tasks.is_used.get() {
                    self.0.drop_tasks();
                }
                self.0.machine.heap.switch();
            }
        }
        let machine = &*self.unit.machine;
        self.task.max_calls = machine.start();
        machine.heap.switch();
        let running = Running(&self.unit, &mut self.task);
        work(running.0, running.1)
            .map_err(|Unwind| machine.failure.take().expect("only a failure leaves a program"))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let machine = &self.unit.machine;
        self.task.reset(0);
        self.session = Value::Unset;
        machine.loaded.take();
        machine.answer.take();
        // The units and the machine hold one another. When those are gone, the heap frees its cycles.
        machine.units.take();
    }
}
