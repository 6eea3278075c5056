//! Imports. A module is loaded once for each instance, when the first import of it runs.

use std::sync::Arc;

use langyard_analysis::Imported;

use crate::call::release;
use crate::compile::Module;
use crate::failure::{Failure, Left, Outcome, Unwind};
use crate::library::{self, NATIVES};
use crate::machine::Unit;
use crate::promise::Work;
use crate::record::Record;
use crate::value::Value;

/// Finds the other files of a program, and keeps them.
pub trait Linker: Send + Sync {
    /// For the passes.
    fn read(&self, path: &str, importer: &str) -> Imported<'_>;
    /// For a run. With no importer, the path is the name of a library.
    fn link(&self, path: &str, importer: Option<&str>) -> Result<Linked, Box<Failure>>;
}

pub enum Linked {
    Module(Arc<Module>),
    /// The file from which the program starts.
    Entry,
    Missing,
}

/// What stands for a module in the table of those that are loaded.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Library(&'static str),
    Module(*const Module),
}

impl Unit {
    /// The record of a module's exports.
    pub fn import(&self, path: &str) -> Outcome {
        let loaded = match library::MODULES.into_iter().find(|&it| it == path) {
            Some(name) => self.built_in(name)?,
            None => self.load(path, Some(&self.module.source.name))?,
        };
        loaded.map_or_else(|| self.fail(format!("module '{path}' not found")), Ok)
    }

    pub fn load_library(&self, name: &str) -> Outcome {
        self.load(name, None)?
            .map_or_else(|| self.fail(format!("Lib.load: {name}.clslib is not found")), Ok)
    }

    fn built_in(&self, name: &'static str) -> Outcome<Option<Value>> {
        if self.module.host.natives(name).next().is_none() {
            return Ok(None);
        }
        let make = || {
            let entry = |index: usize| Ok([self.string(NATIVES[index].name)?, self.global(index)?]);
            self.record(Record::from_distinct(
                self.module.host.natives(name).map(entry).collect::<Outcome<_>>()?,
            ))
        };
        self.once(Key::Library(name), make).map(Some)
    }

    fn load(&self, path: &str, importer: Option<&str>) -> Outcome<Option<Value>> {
        let Some(linker) = &self.machine.linker else { return Ok(None) };
        let circular = || self.fail(format!("circular import of '{path}'"));
        let module =
            match self.outside(|| linker.link(path, importer))?.or_else(|it| self.raise(it))? {
                Linked::Module(module) => module,
                Linked::Entry => return circular(),
                Linked::Missing => return Ok(None),
            };
        // As a promise, it keeps its outcome, and other tasks can wait for it.
        let key = Key::Module(Arc::as_ptr(&module));
        let loading = self.once(key.clone(), || self.promise(Work::Module(module)))?;
        if self.is_running_here(&loading) {
            return circular();
        }
        let outcome = self.wait_for_value(loading).map(Some);
        if outcome.is_err() && self.is_stopped() {
            self.machine.loaded.borrow_mut().remove(&key);
        }
        outcome
    }

    fn once(&self, key: Key, make: impl FnOnce() -> Outcome) -> Outcome {
        let known = self.machine.loaded.borrow().get(&key).cloned();
        known.map_or_else(
            || {
                make()
                    .inspect(|made| _ = self.machine.loaded.borrow_mut().insert(key, made.clone()))
            },
            Ok,
        )
    }

    /// Runs the statements of a module, and returns the record of its exports.
    pub fn run_module(&self, module: &Arc<Module>) -> Outcome {
        let unit = Self::new(&self.machine, module);
        let program = &unit.functions[0];
        unit.with_room(&mut [], 0, program.frame_size + 1, |frame| {
            if (program.body)(&unit, frame).or_else(|Unwind| unit.leave_function(program)).is_err()
            {
                self.machine
                    .failure
                    .borrow_mut()
                    .iter_mut()
                    .for_each(|it| it.left = Some(Left::Import));
                return Err(Unwind);
            }
            let mut record = Record::default();
            for name in &module.exports {
                let value = module.top_variables[name].read(&unit, frame);
                record.insert(
                    &unit.string(&**name)?,
                    if value.is_set() { value } else { Value::Null },
                );
            }
            release(&mut frame[..program.variable_count]);
            unit.record(record)
        })
    }
}
