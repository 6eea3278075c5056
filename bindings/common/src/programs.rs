//! What a program is given, and checking, compiling and running it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use langyard::bindings::{self, Dynamic, Platform};
use langyard::{
    Ast, Checks, Diagnostic, Error, Grammar, Host, Imports, Instance, Limits, Program, Schema,
    internals,
};
use langyard_messages::{Catalog, LOCALES, Wording};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::stated::Entry;
use crate::stepping::{Stepping, condition};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Setup {
    parameters: Vec<String>,
    functions: Vec<String>,
    #[serde(skip)]
    pub values: Vec<(String, Dynamic)>,
    /// Of any of those.
    types: BTreeMap<String, String>,
    /// The text of a JSON Schema.
    facts: Option<String>,
    modules: BTreeMap<String, String>,
    has_input: bool,
    /// Whether one more function, after those, is to hear of each step.
    has_step: bool,
    /// Whether the last of all is to hear of each condition.
    has_explain: bool,
    locale: Option<String>,
    /// The text of a catalogue that rewords messages.
    messages: Option<String>,
    clock: bool,
    args: Option<Vec<String>>,
    max_steps: Option<u64>,
    max_memory: Option<usize>,
    max_calls: Option<u32>,
    max_seconds: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Print,
    Input,
    /// By its place in the setup.
    Function(usize),
}

/// The way to the host's own code. A binding knows which program is running.
#[derive(Clone, Copy)]
pub struct Outside {
    pub call: fn(Callee, Vec<Dynamic>) -> Result<Dynamic, String>,
    pub should_stop: Option<fn() -> bool>,
    pub since_1970: fn() -> Duration,
    pub sleep: fn(Duration),
    pub platform: Platform,
}

pub struct Compiled {
    pub program: Program,
    /// Whether a run leaves nothing in its instance that the next could see.
    pub is_stateless: bool,
    schema: Option<Schema>,
    parameters: Vec<(String, Entry)>,
    is_exact: bool,
    wording: Wording,
}

/// The modules that a program may import, in its own language.
struct Modules(Grammar, BTreeMap<String, String>);

impl Imports for Modules {
    fn locate(&self, path: &str, _: &str) -> Result<Option<String>, Error> {
        let path = path.trim_start_matches("./");
        let has_stem = |name: &&String| name.rsplit_once('.').is_some_and(|it| it.0 == path);
        let whole = self.1.get_key_value(path).map(|it| it.0);
        Ok(whole.or_else(|| self.1.keys().find(has_stem)).cloned())
    }

    fn load(&self, name: &str) -> Result<Ast, Error> {
        self.0.ast(name, &self.1[name])
    }
}

impl Callee {
    /// Its place in a list of `print`, `input` and then the functions.
    pub fn index(self) -> usize {
        match self {
            Self::Print => 0,
            Self::Input => 1,
            Self::Function(index) => 2 + index,
        }
    }
}

impl Outside {
    pub fn host(self, has_clock: bool) -> Host {
        let host = bindings::host_on(self.platform, self.should_stop);
        if has_clock { host.clock_with(self.since_1970, self.sleep) } else { host }
    }
}

impl Setup {
    /// For the checks, which run nothing.
    pub fn host(&self, grammar: &Grammar, outside: Outside) -> Result<Host, Error> {
        self.equip(grammar, outside, self.schema()?.as_ref(), false)
    }

    pub fn check(
        &self,
        grammar: &Grammar,
        name: &str,
        text: &str,
        outside: Outside,
    ) -> Result<Vec<Diagnostic>, Error> {
        let (wording, found) = (
            self.wording()?,
            match grammar.has_actions() {
                true => self.host(grammar, outside)?.check(&grammar.ast(name, text)?),
                false => langyard_project::languages::check(grammar, &grammar.parse(text)),
            },
        );
        Ok(found.iter().map(|it| wording.diagnostic(it)).collect())
    }

    /// It makes the checks that `langyard run` makes.
    pub fn compile(
        &self,
        grammar: &Grammar,
        name: &str,
        text: &str,
        outside: Outside,
    ) -> Result<Compiled, Error> {
        let (ast, schema) = (grammar.ast(name, text)?, self.schema()?);
        let (is_exact, wording) = (bindings::has_decimal_input(&ast), self.wording()?);
        if let Some(name) = self.functions.iter().find(|it| bindings::is_in_prelude(&ast, it)) {
            return Err(Error::new(format!(
                "the language's prelude has `{name}` too, and would hide this function"
            )));
        }
        let host = self.equip(grammar, outside, schema.as_ref(), is_exact)?;
        if internals::is_checked_before_run(&host, &ast) {
            internals::require_no_errors(&host.checker(Checks::new()), &ast)
                .map_err(|it| worded(it, &wording))?;
        }
        let has_modules = !self.modules.is_empty() || internals::preludes(&ast).next().is_some();
        let entry = |name: &String| (name.clone(), Entry::new(self.types.get(name), is_exact));
        Ok(Compiled {
            program: host.compile(&ast).map_err(|it| worded(it, &wording))?,
            is_stateless: !has_modules
                && !self
                    .values
                    .iter()
                    .any(|it| matches!(it.1, Dynamic::List(_) | Dynamic::Record(_))),
            schema,
            parameters: self.parameters.iter().map(entry).collect(),
            is_exact,
            wording,
        })
    }

    fn wording(&self) -> Result<Wording, Error> {
        let locale = self.locale.as_deref().unwrap_or(LOCALES[0]);
        if self.locale.is_some() && Catalog::of(locale).is_none() {
            return Err(Error::new(format!("the locales are `{}`", LOCALES.join("` and `"))));
        }
        let own = self.messages.as_ref().map(|it| Catalog::read(it, locale)).transpose();
        let own =
            own.map_err(|(line, why)| Error::new(format!("line {line} of the messages: {why}")))?;
        Ok(Wording::new(locale, own.unwrap_or_default()))
    }

    fn schema(&self) -> Result<Option<Schema>, Error> {
        if self.facts.is_some() && !self.parameters.is_empty() {
            return Err(Error::new(
                "the parameters come from `facts`, so there can be no `parameters`",
            ));
        }
        self.facts.as_ref().map(|it| Schema::from_json("the schema", it)).transpose()
    }

    fn equip(
        &self,
        grammar: &Grammar,
        outside: Outside,
        schema: Option<&Schema>,
        is_exact: bool,
    ) -> Result<Host, Error> {
        self.require_distinct_names()?;
        let call = outside.call;
        let print = move |line: &str| {
            let line = Dynamic::String(line.strip_suffix('\n').unwrap_or(line).into());
            call(Callee::Print, vec![line]).map(drop).map_err(io::Error::other)
        };
        let mut host = outside.host(self.clock).limits(self.limits()?).output(print);
        if self.has_input {
            host = host.input(move |prompt| {
                match call(Callee::Input, vec![Dynamic::String(prompt.into())]) {
                    Ok(Dynamic::String(line)) => Ok(line),
                    Ok(Dynamic::Null) => Err(io::Error::other("the input has ended")),
                    other => {
                        Err(io::Error::other(other.err().unwrap_or("it must give a string".into())))
                    }
                }
            });
        }
        if !self.modules.is_empty() {
            host = host.imports(Modules(grammar.clone(), self.modules.clone()));
        }
        for (index, name) in self.functions.iter().enumerate() {
            let entry = Entry::new(self.types.get(name), is_exact);
            host = bindings::with_function(host, name, move |given| {
                let mut result = call(Callee::Function(index), given)?;
                entry.admit("result", &mut result).map(|()| result)
            });
        }
        if self.has_step {
            let callee = Callee::Function(self.functions.len());
            let stepping = Stepping(move |step| call(callee, vec![step]), false.into());
            host = internals::with_debugger(host, Arc::new(stepping));
        }
        if self.has_explain {
            let callee = Callee::Function(self.functions.len() + usize::from(self.has_step));
            host = host.explain(move |it| _ = call(callee, vec![condition(it)]));
        }
        for (name, mut value) in self.values.iter().cloned() {
            Entry::new(self.types.get(&name), is_exact)
                .admit(&name, &mut value)
                .map_err(Error::new)?;
            host = host.value(&name, value);
        }
        host = self.parameters.iter().fold(host, |host, name| host.parameter::<Dynamic>(name));
        host = self.args.iter().fold(schema.into_iter().fold(host, Host::facts), Host::arguments);
        self.types.iter().try_fold(host, |host, (name, written)| host.typed(name, written))
    }

    fn require_distinct_names(&self) -> Result<(), Error> {
        let values = self.values.iter().map(|it| &it.0);
        let mut names = Vec::from_iter(self.parameters.iter().chain(&self.functions).chain(values));
        names.sort_unstable();
        let twice = names.windows(2).find(|it| it[0] == it[1]);
        twice.map_or(Ok(()), |it| Err(Error::new(format!("the name `{}` is given twice", it[0]))))
    }

    fn limits(&self) -> Result<Limits, Error> {
        let time = self.max_seconds.map(Duration::try_from_secs_f64).transpose();
        let time = time
            .map_err(|_| Error::new("the limit on time must be a number of seconds from 0 on"))?;
        let limits = self.max_steps.into_iter().fold(Limits::new(), Limits::steps);
        let limits = self.max_memory.into_iter().fold(limits, Limits::memory);
        Ok(time
            .into_iter()
            .fold(self.max_calls.into_iter().fold(limits, Limits::calls), Limits::time))
    }
}

impl Compiled {
    /// Then a run takes one record, and else a value for each parameter.
    pub fn has_facts(&self) -> bool {
        self.schema.is_some()
    }

    /// As a command, it gives its exit status.
    #[inline]
    pub fn run(
        &self,
        instance: &mut Instance,
        given: &mut [Dynamic],
        is_command: bool,
    ) -> Result<Dynamic, Error> {
        if let Some(schema) = &self.schema {
            let mut json = String::new();
            given.iter().try_for_each(|it| write_json(it, &mut json))?;
            return start(instance, schema.facts(&json), is_command)
                .map_err(|it| worded(it, &self.wording));
        }
        for ((name, entry), value) in self.parameters.iter().zip(&mut *given) {
            entry.admit(name, value).map_err(bindings::usage_error)?;
        }
        start(instance, &*given, is_command).map_err(|it| worded(it, &self.wording))
    }

    pub fn call(
        &self,
        instance: &mut Instance,
        name: &str,
        given: &mut [Dynamic],
    ) -> Result<Dynamic, Error> {
        given.iter_mut().filter(|_| self.is_exact).for_each(Dynamic::make_exact);
        instance.call(name, &*given).map_err(|it| worded(it, &self.wording))
    }
}

#[cold]
fn worded(error: Error, wording: &Wording) -> Error {
    error.reworded(|it| wording.diagnostic(it))
}

#[inline]
fn start(
    instance: &mut Instance,
    given: impl langyard::Arguments,
    is_command: bool,
) -> Result<Dynamic, Error> {
    if is_command { instance.run_as_command(given).map(Dynamic::Int) } else { instance.run(given) }
}

/// Facts are checked as they are read from JSON.
fn write_json(value: &Dynamic, out: &mut String) -> Result<(), Error> {
    let quoted = |text: &str| Json::from(text);
    let comma = |index: usize| if index > 0 { "," } else { "" };
    _ = match value {
        Dynamic::Null => write!(out, "null"),
        Dynamic::Bool(it) => write!(out, "{it}"),
        Dynamic::Int(it) => write!(out, "{it}"),
        Dynamic::Float(it) if it.is_finite() => write!(out, "{it:?}"),
        Dynamic::Float(it) => return Err(Error::new(format!("facts cannot hold {it}"))),
        Dynamic::Typed("Decimal", digits) => write!(out, "{}", bindings::decimal_as_json(digits)?),
        Dynamic::String(text) | Dynamic::Typed(_, text) => write!(out, "{}", quoted(text)),
        Dynamic::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(comma(index));
                write_json(item, out)?;
            }
            write!(out, "]")
        }
        Dynamic::Record(entries) => {
            out.push('{');
            for (index, (key, item)) in entries.iter().enumerate() {
                _ = write!(out, "{}{}:", comma(index), quoted(key));
                write_json(item, out)?;
            }
            write!(out, "}}")
        }
    };
    Ok(())
}
