//! Compiled programs, and running them.

use std::fmt;
use std::sync::Arc;

use langyard_ast::{Ast, Setting};
use langyard_runtime::{Failure, Linker, Module, Output};
use serde::de::DeserializeOwned;

use crate::{Arguments, Cause, Error, Limits};

/// A program from [`Host::compile`](crate::Host::compile). It never changes, is cheap to clone, and
/// can be shared between threads, each of which runs it in an [`Instance`] of its own.
#[derive(Clone)]
pub struct Program {
    module: Arc<Module>,
    linker: Option<Arc<dyn Linker>>,
    limits: Limits,
    /// Where a command writes the program's value, in a language that prints it.
    value_output: Option<Arc<Output>>,
}

/// The variables and the heap of one running program. It stays on its thread.
///
/// After an error, or when a limit has stopped it, it can be run and called again.
pub struct Instance {
    inner: langyard_runtime::Instance,
    program: Program,
}

impl Program {
    pub(crate) fn new(
        ast: &Ast,
        module: Arc<Module>,
        linker: Option<Arc<dyn Linker>>,
        limits: Limits,
        output: Option<Arc<Output>>,
    ) -> Self {
        let value_output = output.filter(|_| ast.has(Setting::PrintsValue));
        Self { module, linker, limits, value_output }
    }

    /// A new instance, in which nothing has run yet.
    pub fn instance(&self) -> Instance {
        let mut inner = langyard_runtime::Instance::new(&self.module, self.linker.clone());
        inner.set_limits(self.limits);
        Instance { inner, program: self.clone() }
    }
}

impl Instance {
    /// Changes the limits for the runs and calls to come.
    pub fn set_limits(&mut self, limits: Limits) {
        self.inner.set_limits(limits);
    }

    /// Runs the program from its start, with a value for each [parameter](crate::Host::parameter),
    /// and returns the value of its last statement, or of `main` if that is run. As `()`, any value is dropped.
    ///
    /// # Errors
    ///
    /// If the program fails or passes a limit, or its value is no `T`.
    #[inline]
    pub fn run<T: DeserializeOwned>(&mut self, arguments: impl Arguments) -> Result<T, Error> {
        self.inner.run(arguments, |value| value.decode()).map_err(Error::of_run)
    }

    /// Runs the program as `langyard run` does, and returns its exit status: that of `exit` or of
    /// `main`, or else 0. In a language with the setting `PrintsValue`, its value is printed.
    ///
    /// # Errors
    ///
    /// If the program fails or passes a limit.
    pub fn run_as_command(&mut self, arguments: impl Arguments) -> Result<i64, Error> {
        let Program { module, value_output, .. } = &self.program;
        let ended = self.inner.run(arguments, |value| {
            let status = value.int().filter(|_| module.runs_main).unwrap_or(0);
            Ok((status, if value_output.is_some() { value.text()? } else { None }))
        });
        let (status, text) = match ended.map_err(Error::of_run) {
            Err(error) if let Some(Cause::Exit(status)) = error.stopped_by() => return Ok(status),
            other => other?,
        };
        let written =
            value_output.iter().zip(text).try_for_each(|(write, text)| write(&(text + "\n")));
        written.map(|()| status).map_err(|error| Error::of_run(Failure::of_output(&error)))
    }

    /// Calls a function that the program declares at its top. If a program without parameters has
    /// not been run, it is first, without its `main`. A promise that the function gives is awaited.
    ///
    /// # Errors
    ///
    /// If there is no such function, it fails or passes a limit, or its result is no `T`.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T, Error> {
        self.inner.call(name, arguments, |value| value.decode()).map_err(Error::of_run)
    }

    /// Reads a variable that the program declares at its top. The program is run as for [`Self::call`].
    ///
    /// # Errors
    ///
    /// If there is no such variable, or it holds no `T`.
    pub fn get<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Error> {
        self.inner.get(name, |value| value.decode()).map_err(Error::of_run)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Program")
            .field("name", &self.module.source.name)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Instance").field("program", &self.program).finish_non_exhaustive()
    }
}
