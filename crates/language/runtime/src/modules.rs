//! Imports. A module is loaded once for each instance, when the first import of it runs.

use std::sync::Arc;

use crate::bytecode::Module;
use crate::failure::{Cause, Failure, Outcome};
use crate::library::MODULES;
use crate::machine::Unit;
use crate::promise::Work;
use crate::value::Value;

/// Finds the other files of a program, and keeps them.
pub trait Linker: Send + Sync {
    /// With no importer, the path is the name of a library.
    fn link(&self, path: &str, importer: Option<&str>)
    -> Result<Linked<Arc<Module>>, Box<Failure>>;
}

#[derive(Clone)]
pub enum Linked<T> {
    Module(T),
    /// The file from which the program starts.
    Entry,
    Missing,
}

pub fn not_found(path: &str) -> String {
    format!("module '{path}' not found")
}

/// A module whose run has been cut short is forgotten, so that a later run loads it again.
struct Loading<'a>(&'a Unit, Option<*const Module>);

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        self.1.iter().for_each(|module| _ = self.0.machine.loaded.borrow_mut().remove(module));
    }
}

impl Unit {
    /// The record of a module's exports. One that is built in and comes here has not been given.
    pub async fn import(&self, path: &str) -> Outcome {
        let importer = self.module.source.as_ref().map(|it| &*it.name);
        let loaded = if MODULES.contains(&path) { None } else { self.load(path, importer).await? };
        loaded.map_or_else(|| self.fail(not_found(path)), Ok)
    }

    pub async fn load_library(&self, name: &str) -> Outcome {
        let loaded = self.load(name, None).await?;
        loaded.map_or_else(|| self.fail(not_found(name)), Ok)
    }

    async fn load(&self, path: &str, importer: Option<&str>) -> Outcome<Option<Value>> {
        let Some(linker) = &self.machine.linker else { return Ok(None) };
        let circular = || self.fail(format!("circular import of '{path}'"));
        let module =
            match self.outside(|| linker.link(path, importer))?.or_else(|it| self.raise(it))? {
                Linked::Module(module) => module,
                Linked::Entry => return circular(),
                Linked::Missing => return Ok(None),
            };
        // As a promise, it keeps its outcome, and other tasks can wait for it.
        let key = Arc::as_ptr(&module);
        let known = self.machine.loaded.borrow().get(&key).cloned();
        let mut loading = Loading(self, known.is_none().then_some(key));
        let promise = known.map_or_else(|| self.promise(Work::Module(module)), Ok)?;
        self.machine.loaded.borrow_mut().insert(key, promise.clone());
        if self.is_running_here(&promise) {
            return circular();
        }
        let outcome = self.wait_for_value(promise).await;
        if self.machine.failure.borrow().as_ref().is_none_or(|it| it.cause == Cause::Error) {
            loading.1 = None;
        }
        outcome.map(Some)
    }
}
