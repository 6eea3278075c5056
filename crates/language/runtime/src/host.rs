//! What a host gives its programs.

use std::pin::Pin;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::capabilities::{Capabilities, Platform};
use crate::convert::{self, Callback, Given};
use crate::failure::Outcome;
use crate::library::{self, NATIVES};
use crate::machine::Unit;
use crate::value::Value;

type Plain = dyn Fn(&Unit, &[Value]) -> Outcome + Send + Sync;
type Waiting = dyn for<'a> Fn(&'a Unit, &[Value]) -> Outcome<Pending<'a>> + Send + Sync;
type Pending<'a> = Pin<Box<dyn Future<Output = Outcome> + 'a>>;

#[derive(Clone, Default)]
pub struct Host {
    /// They are numbered after the natives of the library.
    globals: IndexMap<String, (String, Global)>,
    /// With their types.
    pub parameters: IndexMap<String, String>,
    pub capabilities: Capabilities,
    pub(crate) platform: Platform,
}

#[derive(Clone)]
enum Global {
    /// It makes the value, once for each instance.
    Value(Arc<Plain>),
    Function(Arc<Plain>),
    /// The calling task waits for it.
    Waiting(Arc<Waiting>),
}

/// What the program is told of a function, a value or a member.
#[derive(Clone, Copy)]
pub struct Description<'a> {
    /// A module or a type, or empty for an intrinsic. One of the host's own has none.
    pub owner: Option<&'a str>,
    pub name: &'a str,
    pub signature: &'a str,
    pub doc: &'a str,
    pub is_function: bool,
    /// Whether it is a function that does nothing but give its result.
    pub is_pure: bool,
    /// Whether it is a function of the host that waits.
    pub waits: bool,
}

fn signature_of<A, F: Callback<A>, R: 'static>() -> String {
    format!("({}) -> {}", F::parameter_types().join(", "), convert::type_of::<R>())
}

impl Host {
    pub fn new(platform: Platform) -> Self {
        Self { platform, ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.globals.keys().chain(self.parameters.keys()).map(String::as_str)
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
        let own_name = name.to_owned();
        let run = move |unit: &Unit, arguments: &[Value]| {
            let called = unit.outside(|| function.call(Given(arguments, unit.keeps_order())))?;
            unit.result_of(&own_name, called.and_then(finish))
        };
        self.globals
            .insert(name.to_owned(), (signature_of::<A, F, R>(), Global::Function(Arc::new(run))));
    }

    /// The same for a closure that returns a future, for which the calling task waits.
    pub fn waiting_function<A, F, R: Serialize + 'static, E: ToString>(
        &mut self,
        name: &str,
        function: F,
    ) where
        F: Callback<A, Output: Future<Output = Result<R, E>> + 'static>,
    {
        let own_name: Arc<str> = name.into();
        let run: Arc<Waiting> = Arc::new(move |unit, arguments| {
            let (called, name) = (
                unit.outside(|| function.call(Given(arguments, unit.keeps_order())))?,
                own_name.clone(),
            );
            Ok(Box::pin(async move {
                let result = match called {
                    Ok(future) => unit.wait_for(future).await?.map_err(|why| why.to_string()),
                    Err(why) => Err(why),
                };
                unit.result_of(&name, result)
            }))
        });
        self.globals.insert(name.to_owned(), (signature_of::<A, F, R>(), Global::Waiting(run)));
    }

    pub fn value<T: Serialize + Send + Sync + 'static>(
        &mut self,
        name: &str,
        signature: &str,
        value: T,
    ) {
        let make = move |unit: &Unit, _: &[Value]| unit.convert(&value);
        self.globals.insert(name.to_owned(), (signature.to_owned(), Global::Value(Arc::new(make))));
    }

    /// Returns whether there is such a function, value or parameter.
    pub fn set_type(&mut self, name: &str, signature: &str) -> bool {
        let stated =
            self.parameters.get_mut(name).or(self.globals.get_mut(name).map(|it| &mut it.0));
        stated.map(|stated| signature.clone_into(stated)).is_some()
    }

    /// The index of a native that the host gives, or with no owner, of one of its own globals.
    pub fn find(&self, owner: Option<&str>, name: &str) -> Option<usize> {
        match owner {
            Some(owner) => {
                library::find(owner, name).filter(|&it| self.capabilities.has(NATIVES[it].needs))
            }
            None => self.globals.get_index_of(name).map(|it| it + NATIVES.len()),
        }
    }

    /// The indexes of what a module or a type has, or with no owner, of the host's own globals.
    pub fn indexes(&self, owner: Option<&str>) -> impl Iterator<Item = usize> {
        let is_owned = move |&index: &usize| match NATIVES.get(index) {
            Some(native) => Some(native.owner) == owner && self.capabilities.has(native.needs),
            None => owner.is_none(),
        };
        (0..NATIVES.len() + self.globals.len()).filter(is_owned)
    }

    pub fn describe(&self, index: usize) -> Description<'_> {
        if let Some(native) = NATIVES.get(index) {
            return native.describe();
        }
        let (name, (signature, global)) =
            self.globals.get_index(index - NATIVES.len()).expect("it has been found");
        let (is_function, waits) =
            (!matches!(global, Global::Value(_)), matches!(global, Global::Waiting(_)));
        Description { owner: None, name, signature, doc: "", is_function, is_pure: false, waits }
    }

    fn global(&self, index: usize) -> &Global {
        &self.globals[index - NATIVES.len()].1
    }
}

impl Unit {
    pub fn global(&self, index: usize) -> Outcome {
        match self.module.host.describe(index).is_function {
            true => Ok(Value::Native(index)),
            false => {
                self.call_plain(index, &mut [Value::Unset]).expect("a value waits for nothing")
            }
        }
    }

    pub fn call_host_plain(&self, index: usize, arguments: &[Value]) -> Option<Outcome> {
        let (Global::Value(run) | Global::Function(run)) = self.module.host.global(index) else {
            return None;
        };
        Some(run(self, arguments))
    }

    pub async fn call_waiting_host(&self, index: usize, arguments: &[Value]) -> Outcome {
        match self.module.host.global(index) {
            Global::Waiting(start) => start(self, arguments)?.await,
            Global::Value(run) | Global::Function(run) => run(self, arguments),
        }
    }

    fn result_of<R: Serialize>(&self, name: &str, result: Result<R, String>) -> Outcome {
        result
            .map_or_else(|why| self.fail(format!("{name}: {why}")), |result| self.convert(&result))
    }

    pub fn arguments(&self) -> Outcome {
        self.convert(self.module.host.capabilities.arguments.as_deref().unwrap_or_default())
    }
}
