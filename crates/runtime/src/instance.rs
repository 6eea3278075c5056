//! One running copy of a program.

use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::call::release;
use crate::compile::Module;
use crate::convert::{self, Arguments, Slots};
use crate::failure::{Cause, Failure, Outcome, Unwind};
use crate::machine::{Limits, Machine, Unit};
use crate::modules::Linker;
use crate::text::Form;
use crate::value::Value;

/// The slots that an instance has for the frames of calls before it takes more.
const SLOTS_FOR_CALLS: usize = 1024;

pub struct Instance {
    pub(crate) unit: Rc<Unit>,
    /// It begins with the frame of the program itself, which outlives a run.
    pub(crate) stack: Vec<Value>,
    has_run: bool,
}

/// A value on its way to the host.
pub struct Returned<'a>(pub(crate) &'a Unit, pub(crate) Value);

impl Returned<'_> {
    #[inline]
    pub fn decode<T: DeserializeOwned>(self) -> Outcome<T> {
        convert::decode(&self.1).or_else(|why| {
            self.0.stop(Cause::Usage, format!("the program's value does not fit: {why}"))
        })
    }

    /// The text that `print` would write, unless the value is void.
    pub fn text(self) -> Outcome<Option<String>> {
        (self.1.type_name() != "Void").then(|| self.0.text(&self.1, Form::Printed)).transpose()
    }

    pub fn int(&self) -> Option<i64> {
        self.0.whole(&self.1)
    }
}

impl Instance {
    pub fn new(module: &Arc<Module>, linker: Option<Arc<dyn Linker>>) -> Self {
        let slots = module.functions[0].frame_size
            + if module.functions.len() > 1 { SLOTS_FOR_CALLS } else { 0 };
        Self {
            unit: Unit::new(&Rc::new(Machine::new(linker)), module),
            stack: vec![Value::Unset; slots],
            has_run: false,
        }
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.unit.machine.set_limits(limits);
    }

    /// Runs the program from its start, with a value for each of the host's parameters.
    #[inline]
    pub fn run<T>(
        &mut self,
        arguments: impl Arguments,
        finish: impl FnOnce(Returned<'_>) -> Outcome<T>,
    ) -> Result<T, Box<Failure>> {
        Failure::check_count(self.unit.module.host.parameters.len(), arguments.argument_count())?;
        self.has_run = true;
        self.guarded(|unit, stack| {
            arguments.store(Slots(unit, stack))?;
            let program = &unit.functions[0];
            let value =
                (program.body)(unit, stack).or_else(|Unwind| unit.leave_function(program))?;
            finish(Returned(unit, value))
        })
    }

    /// Calls a function that the program declares at its top.
    pub fn call<T>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
        finish: impl FnOnce(Returned<'_>) -> Outcome<T>,
    ) -> Result<T, Box<Failure>> {
        let callee = self.variable(name)?;
        self.guarded(|unit, stack| {
            let count = arguments.argument_count();
            let value = unit.with_room(
                &mut stack[unit.functions[0].variable_count..],
                0,
                count,
                |frame| {
                    arguments.store(Slots(unit, frame))?;
                    unit.call_in(&callee, frame, count)
                },
            )?;
            drop(callee);
            finish(Returned(unit, unit.wait_for_value(value)?))
        })
    }

    /// Reads a variable that the program declares at its top.
    pub fn get<T>(
        &mut self,
        name: &str,
        finish: impl FnOnce(Returned<'_>) -> Outcome<T>,
    ) -> Result<T, Box<Failure>> {
        let value = self.variable(name)?;
        self.guarded(|unit, _| finish(Returned(unit, value)))
    }

    fn variable(&mut self, name: &str) -> Result<Value, Box<Failure>> {
        if !self.has_run && self.unit.module.host.parameters.is_empty() {
            self.unit.machine.skips_main.set(true);
            let outcome = self.run((), |_| Ok(()));
            self.unit.machine.skips_main.set(false);
            self.has_run = outcome.is_ok();
            outcome?;
        }
        let names = &self.unit.module.top_variables;
        let value =
            names.get(name).map(|place| place.read(&self.unit, &self.stack)).filter(Value::is_set);
        value.ok_or_else(|| Failure::of_variable(name, names.keys().map(|it| &**it)))
    }

    #[inline]
    pub(crate) fn guarded<T>(
        &mut self,
        work: impl FnOnce(&Unit, &mut [Value]) -> Outcome<T>,
    ) -> Result<T, Box<Failure>> {
        /// Also when a function of the host panics, the instance must get its bytes back.
        struct Running<'a>(&'a Machine);
        impl Drop for Running<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.heap.switch();
            }
        }
        let (unit, machine) = (&*self.unit, &*self.unit.machine);
        machine.start();
        machine.heap.switch();
        let _running = Running(machine);
        let outcome = work(unit, &mut self.stack);
        if machine.tasks.is_used.get() {
            unit.drop_tasks();
        }
        outcome.map_err(|Unwind| {
            release(&mut self.stack[unit.functions[0].variable_count..]);
            machine.failure.take().expect("only a failure leaves a program")
        })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let machine = &self.unit.machine;
        self.unit.drop_tasks();
        self.stack.clear();
        machine.loaded.take();
        machine.session.take();
        machine.returned.take();
        machine.spare_stacks.take();
        // The units and the machine hold one another. When those are gone, the heap frees its cycles.
        machine.units.take();
    }
}
