//! What programs are given, and the checks and the compiler that know of it.

use std::fmt::{self, Display};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use langyard_lowering::{Lowered, Purpose};
use langyard_runtime::{Clock, Use};
use serde::Serialize;

use crate::imports::Linkage;
use crate::program::Code;
use crate::surroundings::Surroundings;
use crate::{
    Ast, Callback, Checker, Checks, Condition, Diagnostic, Error, Files, HostType, Imports, Limits,
    Program, Request, Response, Schema, Session,
};

/// All that a program can reach outside itself, and the limits that it runs under. A new host gives
/// nothing: not even `print`.
///
/// Values pass through serde. Structs and maps are records, sequences are arrays, `None` is `null`,
/// and `()` is void.
#[derive(Clone)]
pub struct Host {
    pub(crate) inner: langyard_runtime::Host,
    pub(crate) imports: Option<Arc<dyn Imports>>,
    pub(crate) limits: Limits,
    pub(crate) skips_optimizer: bool,
    backend: Backend,
    /// For tests: whether compiled programs are cut into small pieces, and collect after each allocation.
    #[cfg(feature = "wasm")]
    pub(crate) is_stressed: bool,
    #[cfg(feature = "wasm")]
    pub(crate) can_fall_back: bool,
    #[cfg(feature = "wasm")]
    pub(crate) cache: Option<Arc<dyn langyard_compiler::Cache>>,
}

/// How programs are run. Both ways give the same results, through the same calls and within the same
/// limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Runs bytecode, and starts at once.
    #[default]
    Interpreter,
    /// Compiles the program and all that it imports to machine code, by way of WebAssembly. It needs
    /// the feature `wasm`.
    Wasm,
}

impl Host {
    /// Every built-in function, member and module with its type and its meaning, as tables in Markdown.
    pub fn reference() -> String {
        langyard_runtime::reference()
    }

    /// A host that gives nothing, and sets no limits.
    pub fn new() -> Self {
        Self {
            inner: langyard_runtime::Host::new(crate::platform::SYSTEM),
            imports: None,
            limits: Limits::new(),
            skips_optimizer: false,
            backend: Backend::Interpreter,
            #[cfg(feature = "wasm")]
            is_stressed: false,
            #[cfg(feature = "wasm")]
            can_fall_back: false,
            #[cfg(feature = "wasm")]
            cache: None,
        }
    }

    /// Gives programs a function. The type checker knows its parameters and its result where they
    /// are numbers, strings, `bool` or `()`, or a `Vec` or an `Option` of those.
    #[must_use]
    pub fn function<A, F>(mut self, name: &str, function: F) -> Self
    where
        F: Callback<A, Output: Serialize + 'static>,
    {
        self.inner.function((name, Use::Function), function, Ok);
        self.with_conversions()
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
        self.inner.function((name, Use::Function), function, |result| {
            result.map_err(|error| error.to_string())
        });
        self.with_conversions()
    }

    /// The same for a function that returns a future. The task that calls it waits, and the others
    /// run. It is polled on the program's thread, so spawn what needs a runtime such as tokio, and
    /// return the handle.
    #[must_use]
    pub fn async_function<A, T, E>(
        mut self,
        name: &str,
        function: impl Callback<A, Output: Future<Output = Result<T, E>> + 'static>,
    ) -> Self
    where
        T: Serialize + 'static,
        E: Display,
    {
        self.inner.waiting_function(name, function);
        self.with_conversions()
    }

    /// Gives programs a value. Each instance gets a copy of its own.
    #[must_use]
    pub fn value<T: Serialize + Send + Sync + 'static>(mut self, name: &str, value: T) -> Self {
        self.inner.value(name, value);
        self.with_conversions()
    }

    /// Adds a parameter: a name whose value is given to each [run](crate::Instance::run), in the
    /// order of these calls. `T` is for the type checker, and an integer given for a float becomes one.
    #[must_use]
    pub fn parameter<T: 'static>(mut self, name: &str) -> Self {
        self.inner.parameters.insert(name.to_owned(), self.inner.type_of::<T>());
        self.with_conversions()
    }

    /// Makes the properties of a schema the parameters, in place of any others, and the checks strict.
    /// A run then takes [`Schema::facts`].
    #[must_use]
    pub fn facts(self, schema: &Schema) -> Self {
        let mut host = self.parameters_of(schema);
        host.inner.has_facts = true;
        host
    }

    /// The same, but the checks stay as they are.
    #[doc(hidden)]
    #[must_use]
    pub fn parameters_of(mut self, schema: &Schema) -> Self {
        self.inner.parameters =
            schema.inner.parameters().map(|(name, it)| (name.into(), it)).collect();
        self.with_conversions()
    }

    /// Gives programs a type of your own. Add it before the functions and parameters that use it.
    #[must_use]
    pub fn own_type<T>(mut self, own: HostType<T>) -> Self {
        own.add_to(&mut self.inner);
        self.with_conversions()
    }

    /// Tells `report` of each condition that a run tests, outside preludes. Runs get slower.
    #[must_use]
    pub fn explain(mut self, report: impl Fn(Condition) + Send + Sync + 'static) -> Self {
        self.inner.explain(report);
        self.optimize(false)
    }

    fn with_conversions(mut self) -> Self {
        let extensions: Vec<_> = self.inner.extension_types().collect();
        self.inner
            .plan_conversions(|written| langyard_analysis::types::conversion(written, &extensions));
        self
    }

    /// Tells the type checker more about a function, a value or a parameter, as in
    /// `({weight: Float, tags: String[]}, Int?) -> Float | Null`. A member is named as in `Money.amount`.
    ///
    /// Where it says `Decimal`, `Date`, `DateTime`, `Duration`, `Regex` or a [type of your own](Self::own_type),
    /// what the host gives becomes such a value.
    ///
    /// # Errors
    ///
    /// If the host has no such name, or `written` is not a type.
    pub fn typed(mut self, name: &str, written: &str) -> Result<Self, Error> {
        if !langyard_analysis::types::check_notation(
            written,
            self.inner.extension_types().collect(),
        ) {
            let is_known = |word: &str| {
                let mut names =
                    langyard_analysis::types::builtin_names().chain(self.inner.extension_types());
                word.len() < 2
                    || !word.starts_with(char::is_uppercase)
                    || names.any(|it| it == word)
            };
            let unknown = written.split(|it: char| !it.is_alphanumeric()).find(|it| !is_known(it));
            let why =
                unknown.filter(|&it| it != written).map(|it| format!(": a host knows no `{it}`"));
            return Err(Error::new(format!(
                "`{written}` is not a type{}",
                why.unwrap_or_default()
            )));
        }
        match self.inner.set_type(name, written) {
            true => Ok(self.with_conversions()),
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
        self.inner.capabilities.output = Some(Arc::new(write));
        self
    }

    /// Gives programs `input`. `read` is handed the prompt, and returns a line. At the end of the
    /// input, it should give an error, which the program can catch.
    #[must_use]
    pub fn input(
        mut self,
        read: impl Fn(&str) -> io::Result<String> + Send + Sync + 'static,
    ) -> Self {
        self.inner.capabilities.input = Some(Arc::new(read));
        self
    }

    /// Gives programs `now`, `sleep` and `async.delay`, by the system's clock.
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
        self.inner.capabilities.clock = Some(Clock { now: Arc::new(now), sleep: Arc::new(sleep) });
        self
    }

    /// Gives programs `args`.
    #[must_use]
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inner.capabilities.arguments = Some(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Gives programs the module `fs`.
    #[must_use]
    pub fn files(mut self, files: impl Files) -> Self {
        self.inner.capabilities.files = Some(Arc::new(files));
        self
    }

    /// Gives programs the module `http`. `send` gives the response or why there is none, and is
    /// polled like an [`async_function`](Self::async_function).
    #[must_use]
    pub fn network<F>(mut self, send: impl Fn(Request) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Response, String>> + 'static,
    {
        self.inner.capabilities.network = Some(Arc::new(move |request| Box::pin(send(request))));
        self
    }

    /// Lets programs import other modules than the built-in ones, and gives them `Lib`.
    #[must_use]
    pub fn imports(mut self, imports: impl Imports) -> Self {
        self.inner.capabilities.has_imports = true;
        Self { imports: Some(Arc::new(imports)), ..self }
    }

    /// Stops every program while `flag` is set, as a limit on time would. Nothing clears it.
    #[must_use]
    pub fn interrupt(mut self, flag: Arc<AtomicBool>) -> Self {
        self.inner.capabilities.interrupt = Some(Arc::new(move || flag.load(Ordering::Relaxed)));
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

    /// Sets how the programs of [`Self::compile`] run. A [`Session`] is always interpreted.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Every error and warning for a program, in source order: of syntax, names and types, and
    /// those of the check scripts of its language.
    pub fn check(&self, ast: &Ast) -> Vec<Diagnostic> {
        self.checker(Checks::new()).check(ast)
    }

    /// For other checks than the usual ones, or for many files.
    pub fn checker(&self, checks: Checks) -> Checker {
        Checker::new(self, checks)
    }

    /// Compiles a program. Its types are not [checked](Self::check). The interpreter compiles the
    /// modules that it imports when a run first needs them.
    ///
    /// # Errors
    ///
    /// If the AST has [errors](Ast::errors) or its language's check scripts find any, or in a language with the setting `TextOrder`, an
    /// undeclared name, or with `PrintsValue`, an item whose value is lost; or if the [backend](Self::backend) cannot do what it needs.
    pub fn compile(&self, ast: &Ast) -> Result<Program, Error> {
        if self.backend == Backend::Wasm {
            #[cfg(feature = "wasm")]
            return self.load_wasm(&ast.source().name, &self.to_wasm(ast)?).map(|it| it.of(ast));
            #[cfg(not(feature = "wasm"))]
            return Err(Error::new("`Backend::Wasm` needs the feature `wasm`"));
        }
        let linkage = Linkage::for_program(self, ast)?;
        let lowered = self.lower(&ast.inner, linkage.as_ref(), Purpose::Program)?.module;
        let module = Arc::new(langyard_runtime::compile(&lowered, &self.inner, true));
        let code = Code::Bytecode(module, linkage.map(|it| Arc::new(it) as _));
        Ok(Program::new(self, code, lowered.prints_value).of(ast))
    }

    /// A new session. It has none of the host's [parameters](Self::parameter).
    pub fn session(&self) -> Session {
        Session::new(self)
    }

    /// A file in the core, unless something keeps it from starting.
    pub(crate) fn lower(
        &self,
        ast: &langyard_ast::Ast,
        linkage: Option<&Linkage>,
        purpose: Purpose<'_>,
    ) -> Result<Lowered, Error> {
        let surroundings = Surroundings::new(&self.inner, linkage, ast);
        let obstacles = langyard_analysis::obstacles(ast, &surroundings);
        if !obstacles.is_empty() {
            return Err(Error::in_source(ast.source(), obstacles));
        }
        let is_optimized = !self.skips_optimizer && !matches!(purpose, Purpose::Input(_));
        let optimized = is_optimized.then(|| langyard_analysis::optimize(ast));
        Ok(langyard_lowering::lower(optimized.as_ref().unwrap_or(ast), &surroundings, purpose))
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::new()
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
