//! Compiled programs, and running them.

use std::fmt;
use std::sync::Arc;

use langyard_runtime::{Failure, Linker, Module, Output};
use serde::de::DeserializeOwned;

use crate::{Arguments, Cause, Error, Host, Limits};

/// A program from [`Host::compile`](crate::Host::compile). It never changes, is cheap to clone, and
/// can be shared between threads, each of which runs it in an [`Instance`] of its own.
#[derive(Clone)]
pub struct Program {
    /// The names of their files.
    preludes: Arc<[String]>,
    code: Code,
    pub(crate) limits: Limits,
    /// Where a command writes the program's value, in a language that prints it.
    value_output: Option<Arc<Output>>,
}

/// The variables and the heap of one running program. It stays on its thread.
///
/// After an error, or when a limit has stopped it, it can be run and called again.
pub struct Instance {
    inner: Running,
    program: Program,
}

#[derive(Clone)]
pub(crate) enum Code {
    Bytecode(Arc<Module>, Option<Arc<dyn Linker>>),
    #[cfg(feature = "wasm")]
    Wasm(Arc<langyard_compiler::Program>),
}

enum Running {
    Bytecode(langyard_runtime::Instance),
    #[cfg(feature = "wasm")]
    Wasm(Box<langyard_compiler::Instance>),
}

/// Runs the same call on either kind of instance.
macro_rules! on_instance {
    ($instance:expr, $method:ident($($argument:expr),+)) => {
        match &mut $instance.inner {
            Running::Bytecode(inner) => inner.$method($($argument),+),
            #[cfg(feature = "wasm")]
            Running::Wasm(inner) => inner.$method($($argument),+),
        }
        .map_err(|failure| $instance.program.error(failure))
    };
}

impl Program {
    pub(crate) fn new(host: &Host, code: Code, prints_value: bool) -> Self {
        let value_output = host.inner.capabilities.output.clone().filter(|_| prints_value);
        Self { code, limits: host.limits, value_output, preludes: Arc::default() }
    }

    /// The same program, which knows what its language has added to it.
    pub(crate) fn of(self, ast: &crate::Ast) -> Self {
        let preludes = ast.inner.preludes().iter().map(|it| it.ast.source().name.clone()).collect();
        Self { preludes, ..self }
    }

    #[cold]
    fn error(&self, failure: Box<Failure>) -> Error {
        Error::of_run(failure).outside(&self.preludes).with_tail_calls(self.has_tail_calls())
    }

    /// A new instance, in which nothing has run yet.
    pub fn instance(&self) -> Instance {
        let inner = match &self.code {
            Code::Bytecode(module, linker) => {
                Running::Bytecode(langyard_runtime::Instance::new(module, linker.clone()))
            }
            #[cfg(feature = "wasm")]
            Code::Wasm(program) => {
                Running::Wasm(Box::new(langyard_compiler::Instance::new(program)))
            }
        };
        let mut instance = Instance { inner, program: self.clone() };
        instance.set_limits(self.limits);
        instance
    }

    fn has_tail_calls(&self) -> bool {
        match &self.code {
            Code::Bytecode(module, _) => module.has_tail_calls,
            #[cfg(feature = "wasm")]
            Code::Wasm(program) => program.has_tail_calls(),
        }
    }

    /// Its name, and whether it runs a function `main`.
    fn name_and_main(&self) -> (&str, bool) {
        match &self.code {
            Code::Bytecode(module, _) => {
                (module.source.as_ref().map_or("", |it| &it.name), module.runs_main)
            }
            #[cfg(feature = "wasm")]
            Code::Wasm(program) => (program.name(), program.runs_main()),
        }
    }
}

impl Instance {
    /// Changes the limits for the runs and calls to come.
    pub fn set_limits(&mut self, limits: Limits) {
        match &mut self.inner {
            Running::Bytecode(inner) => inner.set_limits(limits),
            #[cfg(feature = "wasm")]
            Running::Wasm(inner) => inner.set_limits(limits),
        }
    }

    /// Runs the program from its start, with a value for each [parameter](crate::Host::parameter),
    /// and returns the value of its last statement, or of `main` if that is run. As `()`, any value is dropped.
    ///
    /// # Errors
    ///
    /// If the program fails or passes a limit, or its value is no `T`.
    #[inline]
    pub fn run<T: DeserializeOwned>(&mut self, arguments: impl Arguments) -> Result<T, Error> {
        on_instance!(self, run(arguments))
    }

    /// The same, but its value comes as JSON, in which a `Decimal` is a number with all its digits.
    ///
    /// # Errors
    ///
    /// If the program fails or passes a limit, or JSON cannot hold its value.
    pub fn run_to_json(&mut self, arguments: impl Arguments) -> Result<String, Error> {
        on_instance!(self, run_to_json(arguments))
    }

    /// Runs the program as `langyard run` does, and returns its exit status: that of `exit` or of
    /// `main`, or else 0. In a language with the setting `PrintsValue`, its value is printed.
    ///
    /// # Errors
    ///
    /// If the program fails or passes a limit, or `main` gives a status outside 0 to 255.
    pub fn run_as_command(&mut self, arguments: impl Arguments) -> Result<i64, Error> {
        let (value_output, runs_main) =
            (&self.program.value_output, self.program.name_and_main().1);
        let (status, text) =
            match on_instance!(self, run_for_status(arguments, value_output.is_some())) {
                Err(error) if let Some(Cause::Exit(status)) = error.stopped_by() => {
                    return Ok(status);
                }
                other => other?,
            };
        let written =
            value_output.iter().zip(text).try_for_each(|(write, text)| write(&(text + "\n")));
        written.map_err(|error| Error::of_run(Failure::of_output(&error)))?;
        match status.filter(|_| runs_main).unwrap_or(0) {
            status @ 0..=255 => Ok(status),
            status => {
                let message = format!("main: a status must be 0 to 255, not {status}");
                Err(Error::of_run(Failure::new(Cause::Error, message)))
            }
        }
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
        on_instance!(self, call(name, arguments))
    }

    /// Reads a variable that the program declares at its top. The program is run as for [`Self::call`].
    ///
    /// # Errors
    ///
    /// If there is no such variable, or it holds no `T`.
    pub fn get<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Error> {
        on_instance!(self, get(name))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Program")
            .field("name", &self.name_and_main().0)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Instance").field("program", &self.program).finish_non_exhaustive()
    }
}
