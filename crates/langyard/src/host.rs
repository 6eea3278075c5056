//! What programs are given, and the checks and the compiler that know of it.

use std::fmt::{self, Display};
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use langyard_runtime::{Surroundings, type_of};
use serde::Serialize;

use crate::{Ast, Callback, Diagnostic, Error, Limits, Program};

pub(crate) type Output = dyn Fn(&str) -> io::Result<()> + Send + Sync;

/// All that a program can reach outside itself, and the limits that it runs under. A new host gives
/// nothing: not even `print`.
///
/// Values pass through serde. Structs and maps are records, sequences are arrays, `None` is `null`,
/// and `()` is void.
#[derive(Clone, Default)]
pub struct Host {
    inner: langyard_runtime::Host,
    output: Option<Arc<Output>>,
    limits: Limits,
    skips_optimizer: bool,
}

/// Which checks [`Host::check_with`] makes.
#[derive(Clone, Copy, Debug)]
pub struct Checks(langyard_analysis::Checks);

impl Host {
    /// A host that gives nothing, and sets no limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives programs a function. The type checker knows its parameters and its result where they
    /// are numbers, strings, `bool` or `()`, or a `Vec` or an `Option` of those.
    #[must_use]
    pub fn function<A, F>(mut self, name: &str, function: F) -> Self
    where
        F: Callback<A, Output: Serialize + 'static>,
    {
        self.inner.function(name, function, Ok);
        self
    }

    /// The same for a function whose `Err` raises an error in the program.
    #[must_use]
    pub fn fallible_function<A, T, E>(
        mut self,
        name: &str,
        function: impl Callback<A, Output = Result<T, E>>,
    ) -> Self
    where
        T: Serialize + 'static,
        E: Display + 'static,
    {
        self.inner.function(name, function, |result| result.map_err(|error| error.to_string()));
        self
    }

    /// Gives programs a value. Each instance gets a copy of its own.
    #[must_use]
    pub fn value<T: Serialize + Send + Sync + 'static>(mut self, name: &str, value: T) -> Self {
        self.inner.value(name, &type_of::<T>(), value);
        self
    }

    /// Adds a parameter: a name whose value is given to each [run](crate::Instance::run), in the
    /// order of these calls. `T` is only for the type checker.
    #[must_use]
    pub fn parameter<T: 'static>(mut self, name: &str) -> Self {
        self.inner.parameters.insert(name.to_owned(), type_of::<T>());
        self
    }

    /// Tells the type checker more about a function, a value or a parameter, as in
    /// `({weight: Float, tags: String[]}, Int?) -> Float | Null`.
    ///
    /// # Errors
    ///
    /// If the host has no such name, or `written` is not a type.
    pub fn typed(mut self, name: &str, written: &str) -> Result<Self, Error> {
        if !langyard_analysis::types::check_notation(written) {
            return Err(Error::new(format!("`{written}` is not a type")));
        }
        match self.inner.set_type(name, written) {
            true => Ok(self),
            false => Err(Error::new(format!("the host has no `{name}`"))),
        }
    }

    /// Gives programs `print`, which hands each line to `write`, with its line break. An error of
    /// `write` stops the program.
    #[must_use]
    pub fn output(
        mut self,
        write: impl Fn(&str) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let write: Arc<Output> = Arc::new(write);
        self.output = Some(write.clone());
        self.inner.output(move |text| write(text));
        self
    }

    /// Gives programs `input`. `read` is handed the prompt, and returns a line.
    #[must_use]
    pub fn input(
        mut self,
        read: impl Fn(&str) -> io::Result<String> + Send + Sync + 'static,
    ) -> Self {
        self.inner.input(read);
        self
    }

    /// Gives programs `now` and `sleep`, by the system's clock.
    #[must_use]
    pub fn clock(self) -> Self {
        self.clock_with(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), std::thread::sleep)
    }

    /// The same by a clock of your own. `now` gives the time since the start of 1970.
    #[must_use]
    pub fn clock_with(
        mut self,
        now: impl Fn() -> Duration + Send + Sync + 'static,
        sleep: impl Fn(Duration) + Send + Sync + 'static,
    ) -> Self {
        self.inner.clock(now, sleep);
        self
    }

    /// Gives programs `args`.
    #[must_use]
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inner.arguments(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the limits that instances start with.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether [`Self::compile`] runs the optimizer, as it does at first.
    #[must_use]
    pub fn optimize(self, optimize: bool) -> Self {
        Self { skips_optimizer: !optimize, ..self }
    }

    /// Every error and warning for a program, in source order: of syntax, names and types.
    pub fn check(&self, ast: &Ast) -> Vec<Diagnostic> {
        self.check_with(ast, Checks::new())
    }

    /// The same with some checks left out, or made stricter.
    pub fn check_with(&self, ast: &Ast, Checks(checks): Checks) -> Vec<Diagnostic> {
        let surroundings = Surroundings::new(&self.inner, &ast.inner);
        let mut found = langyard_analysis::check(&ast.inner, &surroundings, checks);
        found.extend_from_slice(&ast.warnings);
        found.sort_by_key(|diagnostic| diagnostic.span.start);
        found
    }

    /// Compiles a program. Its types are not [checked](Self::check).
    ///
    /// # Errors
    ///
    /// If the AST has [errors](Ast::errors), or in a language with the setting `TextOrder`, an
    /// undeclared name.
    pub fn compile(&self, ast: &Ast) -> Result<Program, Error> {
        let ast = &ast.inner;
        let obstacles = langyard_analysis::obstacles(ast, &Surroundings::new(&self.inner, ast));
        if !obstacles.is_empty() {
            return Err(Error::in_source(ast.source(), obstacles));
        }
        let optimized = (!self.skips_optimizer).then(|| langyard_analysis::optimize(ast));
        let module = langyard_runtime::compile(optimized.as_ref().unwrap_or(ast), &self.inner);
        Ok(Program::new(ast, module, self.limits, self.output.clone()))
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.inner.names().collect();
        formatter
            .debug_struct("Host")
            .field("names", &names)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

impl Checks {
    /// Names and types, as strictly as the language says.
    pub fn new() -> Self {
        Self(langyard_analysis::Checks { names: true, types: true, strict: false })
    }

    /// Whether to report undeclared, duplicate and unused names, and code that can never run.
    #[must_use]
    pub fn names(mut self, names: bool) -> Self {
        self.0.names = names;
        self
    }

    /// Whether to check types.
    #[must_use]
    pub fn types(mut self, types: bool) -> Self {
        self.0.types = types;
        self
    }

    /// Whether a value that does not fit its type is an error in every language, and not a warning.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.0.strict = strict;
        self
    }
}

impl Default for Checks {
    fn default() -> Self {
        Self::new()
    }
}
