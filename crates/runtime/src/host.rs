//! What a host gives its programs.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use langyard_analysis::Environment;
use langyard_ast::Ast;
use serde::Serialize;

use crate::convert::{self, Callback};
use crate::failure::{Failure, Outcome};
use crate::library::{self, NATIVES};
use crate::machine::Unit;
use crate::text::Form;
use crate::value::Value;

type Run = Arc<dyn Fn(&Unit, &[Value]) -> Outcome + Send + Sync>;

#[derive(Clone, Default)]
pub struct Host {
    /// They are numbered after the natives of the library.
    globals: IndexMap<String, Global>,
    /// With their types.
    pub parameters: IndexMap<String, String>,
}

#[derive(Clone)]
struct Global {
    signature: String,
    /// Whether it is among the built-in functions that a language can pick from.
    is_builtin: bool,
    /// If not, `run` makes the value, once for each instance.
    is_function: bool,
    run: Run,
}

impl Host {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.globals.keys().chain(self.parameters.keys()).map(String::as_str)
    }

    fn add(
        &mut self,
        name: &str,
        signature: &str,
        is_function: bool,
        run: impl Fn(&Unit, &[Value]) -> Outcome + Send + Sync + 'static,
    ) {
        self.globals.insert(
            name.to_owned(),
            Global {
                signature: signature.to_owned(),
                is_builtin: false,
                is_function,
                run: Arc::new(run),
            },
        );
    }

    fn add_builtin(
        &mut self,
        name: &str,
        signature: &str,
        run: impl Fn(&Unit, &[Value]) -> Outcome + Send + Sync + 'static,
    ) {
        self.add(name, signature, true, run);
        self.globals[name].is_builtin = true;
    }

    /// Gives programs `args`.
    pub fn arguments(&mut self, arguments: Vec<String>) {
        self.value("args", "String[]", arguments);
        self.globals["args"].is_builtin = true;
    }

    /// `finish` turns what the closure returns into a value, or into the message of an error.
    pub fn function<A, F: Callback<A>, R: Serialize + 'static>(
        &mut self,
        name: &str,
        function: F,
        finish: fn(F::Output) -> Result<R, String>,
    ) where
        F::Output: 'static,
    {
        let (own_name, signature) = (
            name.to_owned(),
            format!("({}) -> {}", F::parameter_types().join(", "), convert::type_of::<R>()),
        );
        self.add(name, &signature, true, move |unit, arguments| {
            match function.call(convert::Given(arguments)).and_then(finish) {
                Ok(result) => unit.convert(&result),
                Err(why) => unit.fail(format!("{own_name}: {why}")),
            }
        });
    }

    pub fn value<T: Serialize + Send + Sync + 'static>(
        &mut self,
        name: &str,
        signature: &str,
        value: T,
    ) {
        self.add(name, signature, false, move |unit, _| unit.convert(&value));
    }

    /// Returns whether there is such a function, value or parameter.
    pub fn set_type(&mut self, name: &str, signature: &str) -> bool {
        let stated = self
            .parameters
            .get_mut(name)
            .or(self.globals.get_mut(name).map(|global| &mut global.signature));
        stated.map(|stated| signature.clone_into(stated)).is_some()
    }

    /// Gives programs `print`.
    pub fn output(&mut self, write: impl Fn(&str) -> io::Result<()> + Send + Sync + 'static) {
        self.add_builtin("print", "(Any...) -> Void", move |unit, arguments| {
            let mut writer = unit.writer();
            writer.values(arguments.iter().cloned(), " ", Form::Printed)?;
            writer.push("\n")?;
            write(&writer.text)
                .map_or_else(|error| unit.raise(Failure::of_output(&error)), |()| Ok(Value::Void))
        });
    }

    /// Gives programs `input`. `read` is handed the prompt.
    pub fn input(&mut self, read: impl Fn(&str) -> io::Result<String> + Send + Sync + 'static) {
        self.add_builtin("input", "(Any?) -> String", move |unit, arguments| {
            let prompt = arguments
                .first()
                .map(|prompt| unit.text(prompt, Form::Plain))
                .transpose()?
                .unwrap_or_default();
            read(&prompt).map_or_else(
                |error| unit.fail(format!("input: {error}")),
                |line| unit.string(line.trim_end()),
            )
        });
    }

    /// Gives programs `now` and `sleep`.
    pub fn clock(
        &mut self,
        now: impl Fn() -> Duration + Send + Sync + 'static,
        sleep: impl Fn(Duration) + Send + Sync + 'static,
    ) {
        self.add_builtin("now", "() -> Int", move |_, _| Ok(Value::Int(now().as_millis() as i64)));
        self.add_builtin("sleep", "(Float) -> Void", move |unit, arguments| {
            let seconds = arguments
                .first()
                .and_then(Value::as_float)
                .map(|milliseconds| milliseconds.max(0.0) / 1e3);
            let Some(wanted) = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()) else {
                return unit.fail("sleep: argument 1 must be a number of milliseconds");
            };
            sleep(unit.machine.time_left().map_or(wanted, |left| wanted.min(left)));
            Ok(Value::Void)
        });
    }

    /// Whether the global of this index is a function, and not a value.
    pub(crate) fn is_function(&self, index: usize) -> bool {
        NATIVES.get(index).map_or_else(
            || self.globals[index - NATIVES.len()].is_function,
            |native| native.is_function(),
        )
    }

    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.globals.get_index_of(name).map(|index| NATIVES.len() + index)
    }
}

impl Unit {
    pub fn global(&self, index: usize) -> Outcome {
        if self.module.host.is_function(index) {
            Ok(Value::Native(index))
        } else {
            self.call_native(index, &mut [])
        }
    }

    pub fn call_host(&self, index: usize, arguments: &[Value]) -> Outcome {
        let result = (self.module.host.globals[index - NATIVES.len()].run)(self, arguments)?;
        self.check_time().map(|()| result)
    }

    pub fn native_name(&self, index: usize) -> &str {
        let of_host = || {
            self.module.host.globals.get_index(index - NATIVES.len()).map_or("", |(name, _)| name)
        };
        NATIVES.get(index).map_or_else(of_host, |native| native.name)
    }
}

/// The host and the library, as one program sees them.
pub struct Surroundings<'a> {
    host: &'a Host,
    /// The indexes of the globals that are in scope.
    globals: IndexMap<&'a str, usize>,
}

impl<'a> Surroundings<'a> {
    pub fn new(host: &'a Host, ast: &Ast) -> Self {
        let natives: Vec<usize> = match ast.builtins() {
            Some(names) => names
                .filter_map(|name| library::find("", name).or_else(|| library::find("math", name)))
                .collect(),
            None => (0..NATIVES.len()).filter(|&index| NATIVES[index].owner.is_empty()).collect(),
        };
        let is_picked =
            |name: &str| ast.builtins().is_none_or(|mut names| names.any(|it| it == name));
        let of_host = (host.globals.iter().zip(NATIVES.len()..))
            .filter(|((name, global), _)| !global.is_builtin || is_picked(name))
            .map(|((name, _), index)| (name.as_str(), index));
        let natives = natives.into_iter().map(|index| (NATIVES[index].name, index));
        Self { host, globals: natives.chain(of_host).collect() }
    }
}

impl Environment for Surroundings<'_> {
    fn global(&self, name: &str) -> Option<usize> {
        self.globals.get(name).copied()
    }

    fn global_names(&self) -> Vec<&str> {
        self.globals.keys().copied().collect()
    }

    fn global_type(&self, index: usize) -> &str {
        NATIVES.get(index).map_or_else(
            || &*self.host.globals[index - NATIVES.len()].signature,
            |native| native.signature,
        )
    }

    fn parameters(&self) -> Vec<(&str, &str)> {
        self.host.parameters.iter().map(|(name, signature)| (&**name, &**signature)).collect()
    }

    fn exports(&self, path: &str) -> Option<Vec<(String, String)>> {
        let exports = NATIVES.iter().filter(|native| native.owner == path);
        library::MODULES.contains(&path).then(|| {
            exports.map(|native| (native.name.to_owned(), native.signature.to_owned())).collect()
        })
    }

    fn member_type(&self, owner: &str, name: &str) -> Option<&str> {
        library::find(owner, name).map(|index| NATIVES[index].signature)
    }
}
