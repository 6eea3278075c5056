//! What a host gives its programs.

use std::any::TypeId;
use std::pin::Pin;
use std::sync::Arc;

use indexmap::IndexMap;
use langyard_core::Conversion;
use serde::Serialize;

use crate::capabilities::{Capabilities, Platform};
use crate::convert::{self, Callback, Given};
use crate::debug::{DEBUGGER, Debugger};
use crate::explanation::{Condition, EXPLAINER};
use crate::extensions::{HostKind, KINDS, NEGATE, kind_named};
use crate::failure::Outcome;
use crate::library::{self, NATIVES};
use crate::machine::Unit;
use crate::value::Value;

type Plain = dyn Fn(&Unit, &[Value]) -> Outcome + Send + Sync;
type Waiting = dyn for<'a> Fn(&'a Unit, &[Value]) -> Outcome<Pending<'a>> + Send + Sync;
type Pending<'a> = Pin<Box<dyn Future<Output = Outcome> + 'a>>;

#[derive(Clone, Default)]
pub struct Host {
    /// They are numbered after the natives of the library. The key of a member is `Type.name`.
    globals: IndexMap<String, Global>,
    /// With their types.
    pub parameters: IndexMap<String, String>,
    /// By parameter, if any has a part of an extension's type.
    pub(crate) conversions: Vec<Option<Conversion>>,
    /// Whether the parameters come from a schema.
    pub has_facts: bool,
    own_types: Vec<Arc<HostKind>>,
    /// The sign, the types of the sides and of the result, and the index of the function.
    operators: Vec<(&'static str, [String; 3], usize)>,
    pub capabilities: Capabilities,
    pub platform: Platform,
}

#[derive(Clone)]
struct Global {
    /// The type that it is a member of.
    owner: Option<&'static str>,
    name: String,
    signature: String,
    /// For its value or its result.
    conversion: Option<Conversion>,
    body: Body,
}

#[derive(Clone)]
enum Body {
    /// It makes the value, once for each instance, or for a member, whenever it is read.
    Value(Arc<Plain>),
    Function(Arc<Plain>),
    /// The calling task waits for it.
    Waiting(Arc<Waiting>),
}

/// What a closure of the host is to programs.
#[derive(Clone, Copy)]
pub enum Use {
    Function,
    /// Of this type.
    Field(&'static str),
    Method(&'static str),
    /// With this sign.
    Operator(&'static str),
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

/// The owner of the functions behind operators, which no program can name.
const OPERATORS: &str = "#operators";

impl Host {
    pub fn new(platform: Platform) -> Self {
        Self { platform, ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.globals.keys().chain(self.parameters.keys()).map(String::as_str)
    }

    /// The type that programs see for one of Rust.
    pub fn type_of<T: 'static>(&self) -> String {
        convert::type_of(TypeId::of::<T>(), self.own_types.iter().map(|it| (it.name, it.ids)))
    }

    /// Returns its index.
    fn add(
        &mut self,
        owner: Option<&'static str>,
        name: &str,
        signature: String,
        body: Body,
    ) -> usize {
        let key = owner.map_or(name.to_owned(), |owner| format!("{owner}.{name}"));
        let global = Global { owner, name: name.into(), signature, conversion: None, body };
        NATIVES.len() + self.globals.insert_full(key, global).0
    }

    /// `finish` turns what the closure returns into a value, or into the message of an error.
    pub fn function<A, F: Callback<A>, R: Serialize + 'static>(
        &mut self,
        (name, purpose): (&str, Use),
        function: F,
        finish: fn(F::Output) -> Result<R, String>,
    ) where
        F::Output: 'static,
    {
        let own_name = name.to_owned();
        let run: Arc<Plain> = Arc::new(move |unit: &Unit, arguments: &[Value]| {
            let called = unit.outside(|| function.call(Given(arguments, unit)))?;
            unit.result_of(&own_name, called.and_then(finish))
        });
        let (taken, result) = (F::parameter_types(self), self.type_of::<R>());
        let signature = |skipped: usize| {
            format!("({}) -> {result}", taken[skipped.min(taken.len())..].join(", "))
        };
        match purpose {
            Use::Function => self.add(None, name, signature(0), Body::Function(run)),
            Use::Field(owner) => self.add(Some(owner), name, result, Body::Value(run)),
            Use::Method(owner) => self.add(Some(owner), name, signature(1), Body::Function(run)),
            Use::Operator(sign) => {
                let key = format!("{sign}{}", self.operators.len());
                let index = self.add(Some(OPERATORS), &key, signature(0), Body::Function(run));
                let side = |index: usize| {
                    taken.get(index).map_or("Void", |it| it.trim_end_matches('?')).to_owned()
                };
                let sign = if taken.len() == 1 && sign == "-" { NEGATE } else { sign };
                self.operators.push((sign, [side(0), side(1), result], index));
                index
            }
        };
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
            let called = unit.outside(|| function.call(Given(arguments, unit)))?;
            let name = own_name.clone();
            Ok(Box::pin(async move {
                let result = match called {
                    Ok(future) => unit.wait_for(future).await?.map_err(|why| why.to_string()),
                    Err(why) => Err(why),
                };
                unit.result_of(&name, result)
            }))
        });
        let signature =
            format!("({}) -> {}", F::parameter_types(self).join(", "), self.type_of::<R>());
        self.add(None, name, signature, Body::Waiting(run));
    }

    pub fn value<T: Serialize + Send + Sync + 'static>(&mut self, name: &str, value: T) {
        let make = move |unit: &Unit, _: &[Value]| unit.convert(&value);
        self.add(None, name, self.type_of::<T>(), Body::Value(Arc::new(make)));
    }

    pub fn explain(&mut self, report: impl Fn(Condition) + Send + Sync + 'static) {
        let run = move |unit: &Unit, values: &[Value]| {
            unit.condition(values).map(&report).map(|()| Value::Void)
        };
        self.add(None, EXPLAINER, "(Any...) -> Void".into(), Body::Function(Arc::new(run)));
    }

    pub fn debug(&mut self, debugger: Arc<dyn Debugger>) {
        let run: Arc<Waiting> = Arc::new(move |unit, values| {
            let (debugger, values) = (debugger.clone(), values.to_vec());
            Ok(Box::pin(async move { unit.hook(&*debugger, values).await.map(|()| Value::Void) }))
        });
        self.add(None, DEBUGGER, "(Any...) -> Void".into(), Body::Waiting(run));
    }

    pub fn add_type(&mut self, kind: HostKind) {
        self.own_types.retain(|it| it.name != kind.name);
        self.own_types.push(kind.into());
    }

    pub(crate) fn own_type(&self, name: &str) -> Option<&Arc<HostKind>> {
        self.own_types.iter().find(|it| it.name == name)
    }

    /// The names of the built-in extensions, and of the host's own types.
    pub fn extension_types(&self) -> impl Iterator<Item = &'static str> {
        KINDS.iter().map(|it| it.name).chain(self.own_types.iter().map(|it| it.name))
    }

    /// Why a text is no value of a built-in extension.
    pub fn literal_fault(type_name: &str, text: &str) -> Option<String> {
        (kind_named(type_name)?.parse)(text).err()
    }

    /// Each operator of those, with the types of its sides and of its result. `<` stands for any order.
    pub fn operators(&self) -> impl Iterator<Item = (&str, [&str; 3])> {
        let built_in = KINDS.iter().flat_map(|it| it.operators).map(|it| (it.sign, it.types));
        let own = self.operators.iter().map(|it| (it.0, it.1.each_ref().map(String::as_str)));
        let pairs = KINDS.iter().flat_map(|it| {
            it.ordered_with.iter().flat_map(|&other| [[it.name, other], [other, it.name]])
        });
        let ordered = self.own_types.iter().filter(|it| it.order.is_some()).map(|it| [it.name; 2]);
        built_in
            .chain(own)
            .chain(pairs.chain(ordered).map(|[left, right]| ("<", [left, right, "Bool"])))
    }

    /// Returns whether there is such a function, value, member or parameter.
    pub fn set_type(&mut self, name: &str, signature: &str) -> bool {
        let own = self.globals.get_mut(name).map(|it| &mut it.signature);
        let stated = self.parameters.get_mut(name).or(own);
        stated.map(|stated| signature.clone_into(stated)).is_some()
    }

    /// Finds by their types which of its values must become those of extensions.
    pub fn plan_conversions(&mut self, plan: impl Fn(&str) -> Option<Conversion>) {
        self.globals.values_mut().for_each(|it| it.conversion = plan(&it.signature));
        self.conversions = self.parameters.values().map(|it| plan(it)).collect();
        if self.conversions.iter().all(Option::is_none) {
            self.conversions.clear();
        }
    }

    /// Whether its parameters, or the globals of these names, give values of extensions.
    pub fn gives_extensions<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> bool {
        let converts =
            |name| self.globals.get(name).is_some_and(|it: &Global| it.conversion.is_some());
        !self.conversions.is_empty() || names.any(converts)
    }

    /// The index of a native or a member that the host gives, or with no owner, of one of its own globals.
    pub fn find(&self, owner: Option<&str>, name: &str) -> Option<usize> {
        let own = |key: &str| self.globals.get_index_of(key).map(|it| it + NATIVES.len());
        match owner {
            Some(owner) if self.own_type(owner).is_some() => own(&format!("{owner}.{name}")),
            Some(owner) => {
                library::find(owner, name).filter(|&it| self.capabilities.has(NATIVES[it].needs))
            }
            None => own(name),
        }
    }

    /// The indexes of what a module or a type has, or with no owner, of the host's own globals.
    pub fn indexes(&self, owner: Option<&str>) -> impl Iterator<Item = usize> {
        let is_owned = move |&index: &usize| match NATIVES.get(index) {
            Some(native) => Some(native.owner) == owner && self.capabilities.has(native.needs),
            None => {
                self.global(index).owner == owner
                    && ![EXPLAINER, DEBUGGER].contains(&&*self.global(index).name)
            }
        };
        (0..NATIVES.len() + self.globals.len()).filter(is_owned)
    }

    #[inline]
    pub fn is_function(&self, index: usize) -> bool {
        NATIVES.get(index).map_or_else(|| self.describe(index).is_function, |it| it.is_function())
    }

    pub fn describe(&self, index: usize) -> Description<'_> {
        if let Some(native) = NATIVES.get(index) {
            return native.describe();
        }
        let Global { owner, name, signature, body, .. } = self.global(index);
        let (is_function, waits) =
            (!matches!(body, Body::Value(_)), matches!(body, Body::Waiting(_)));
        Description { owner: *owner, name, signature, doc: "", is_function, is_pure: false, waits }
    }

    fn global(&self, index: usize) -> &Global {
        &self.globals[index - NATIVES.len()]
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

    /// The first of the values is for the object of a member.
    pub fn call_host_plain(&self, index: usize, values: &[Value]) -> Option<Outcome> {
        let global = self.module.host.global(index);
        let (Body::Value(run) | Body::Function(run)) = &global.body else { return None };
        let arguments = &values[usize::from(global.owner.is_none())..];
        Some(run(self, arguments).and_then(|result| self.as_given_by(global, result)))
    }

    pub async fn call_waiting_host(&self, index: usize, arguments: &[Value]) -> Outcome {
        let global = self.module.host.global(index);
        let Body::Waiting(start) = &global.body else { unreachable!("no other needs a job") };
        self.as_given_by(global, start(self, arguments)?.await?)
    }

    pub fn call_host_operator(&self, sign: &str, left: &Value, right: &Value) -> Option<Outcome> {
        let takes = |wanted: &str, found: &Value| match found.type_name() {
            "Int" => matches!(wanted, "Int" | "Float" | "Any"),
            found => wanted == found || wanted == "Any",
        };
        let mut operators = self.module.host.operators.iter();
        let found =
            operators.find(|it| it.0 == sign && takes(&it.1[0], left) && takes(&it.1[1], right))?;
        self.call_host_plain(
            found.2,
            &[left.clone(), right.clone()][..2 - usize::from(sign == NEGATE)],
        )
    }

    #[inline]
    fn as_given_by(&self, global: &Global, value: Value) -> Outcome {
        match &global.conversion {
            Some(conversion) => self.as_declared(value, conversion),
            None => Ok(value),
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
