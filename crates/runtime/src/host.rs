//! What a host gives its programs.

use std::sync::Arc;

use indexmap::IndexMap;
use langyard_analysis::{Environment, Imported};
use langyard_ast::Ast;
use serde::Serialize;

use crate::convert::{self, Callback};
use crate::failure::Outcome;
use crate::gifts::Gifts;
use crate::library::{self, NATIVES};
use crate::machine::Unit;
use crate::modules::Linker;
use crate::value::Value;

type Run = Arc<dyn Fn(&Unit, &[Value]) -> Outcome + Send + Sync>;

#[derive(Clone, Default)]
pub struct Host {
    /// They are numbered after the natives of the library.
    globals: IndexMap<String, Global>,
    /// With their types.
    pub parameters: IndexMap<String, String>,
    pub gifts: Gifts,
}

#[derive(Clone)]
struct Global {
    signature: String,
    /// If not, `run` makes the value, once for each instance.
    is_function: bool,
    run: Run,
    /// Whether the calling task waits for it.
    waits: bool,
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
                is_function,
                run: Arc::new(run),
                waits: false,
            },
        );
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
        self.callback(name, function, move |_, output| Ok(finish(output)));
    }

    /// The same for a closure that returns a future, for which the calling task waits.
    pub fn waiting_function<A, F, R: Serialize + 'static, E: ToString>(
        &mut self,
        name: &str,
        function: F,
    ) where
        F: Callback<A, Output: Future<Output = Result<R, E>>>,
    {
        self.callback(name, function, |unit, future| {
            Ok(unit.wait_for(future)?.map_err(|why| why.to_string()))
        });
        self.globals[name].waits = true;
    }

    fn callback<A, F: Callback<A>, R: Serialize + 'static>(
        &mut self,
        name: &str,
        function: F,
        finish: impl Fn(&Unit, F::Output) -> Outcome<Result<R, String>> + Send + Sync + 'static,
    ) {
        let signature =
            format!("({}) -> {}", F::parameter_types().join(", "), convert::type_of::<R>());
        let own_name = name.to_owned();
        self.add(name, &signature, true, move |unit, arguments| {
            let called = unit.outside(|| function.call(convert::Given(arguments)))?;
            match called.map_or_else(|why| Ok(Err(why)), |output| finish(unit, output))? {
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

    /// The index of a native that the host gives, or with no owner, of one of its own globals.
    pub fn find(&self, owner: Option<&str>, name: &str) -> Option<usize> {
        match owner {
            Some(owner) => {
                library::find(owner, name).filter(|&it| self.gifts.has(NATIVES[it].needs))
            }
            None => self.globals.get_index_of(name).map(|it| it + NATIVES.len()),
        }
    }

    /// The owner and the name of what has this index, and whether it is a function.
    pub fn global(&self, index: usize) -> (Option<&str>, &str, bool) {
        let own = || self.globals.get_index(index - NATIVES.len()).map_or("", |(name, _)| name);
        let (owner, name) =
            NATIVES.get(index).map_or_else(|| (None, own()), |it| (Some(it.owner), it.name));
        (owner, name, self.is_function(index))
    }

    /// The type of what [`Self::find`] finds, and whether it is a function of the host that waits.
    pub fn describe(&self, owner: Option<&str>, name: &str) -> (&str, bool) {
        match owner {
            Some(owner) => {
                (library::find(owner, name).map_or("", |it| NATIVES[it].signature), false)
            }
            None => self.globals.get(name).map_or(("", false), |it| (&it.signature, it.waits)),
        }
    }

    /// The names in a built-in module.
    pub fn exports(&self, module: &str) -> Vec<&'static str> {
        self.natives(module).map(|it| NATIVES[it].name).collect()
    }

    /// Whether the global of this index is a function, and not a value.
    pub(crate) fn is_function(&self, index: usize) -> bool {
        NATIVES.get(index).map_or_else(
            || self.globals[index - NATIVES.len()].is_function,
            |native| native.is_function(),
        )
    }

    /// The indexes of a built-in module's exports, or with no name of the intrinsics.
    pub(crate) fn natives(&self, owner: &str) -> impl Iterator<Item = usize> {
        (0..NATIVES.len())
            .filter(move |&it| NATIVES[it].owner == owner && self.gifts.has(NATIVES[it].needs))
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
        (self.module.host.globals[index - NATIVES.len()].run)(self, arguments)
    }

    pub fn arguments(&self) -> Outcome {
        let given = self.module.host.gifts.arguments.as_deref().unwrap_or_default();
        self.convert(given)
    }

    pub fn native_name(&self, index: usize) -> &str {
        self.module.host.global(index).1
    }
}

/// The host and the library, as one program sees them.
pub struct Surroundings<'a> {
    host: &'a Host,
    linker: Option<&'a dyn Linker>,
    /// The indexes of the globals that are in scope.
    globals: IndexMap<&'a str, usize>,
}

impl<'a> Surroundings<'a> {
    pub fn new(host: &'a Host, linker: Option<&'a dyn Linker>, ast: &Ast) -> Self {
        let natives: Vec<usize> = match ast.builtins() {
            Some(names) => names
                .filter_map(|name| library::find("", name).or_else(|| library::find("math", name)))
                .filter(|&index| host.gifts.has(NATIVES[index].needs))
                .collect(),
            None => host.natives("").collect(),
        };
        let natives = natives.into_iter().map(|index| (NATIVES[index].name, index));
        let of_host = host.globals.keys().map(String::as_str).zip(NATIVES.len()..);
        Self { host, linker, globals: natives.chain(of_host).collect() }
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

    fn is_pure(&self, index: usize) -> bool {
        NATIVES
            .get(index)
            .is_some_and(|it| it.needs.is_none() && !matches!(it.name, "exit" | "throw"))
    }

    fn parameters(&self) -> Vec<(&str, &str)> {
        self.host.parameters.iter().map(|(name, signature)| (&**name, &**signature)).collect()
    }

    fn import(&self, path: &str, importer: &Ast) -> Imported<'_> {
        if !library::MODULES.contains(&path) {
            return self
                .linker
                .map_or(Imported::Missing, |it| it.read(path, &importer.source().name));
        }
        let exports: Vec<_> =
            self.host.natives(path).map(|it| (NATIVES[it].name, NATIVES[it].signature)).collect();
        if exports.is_empty() { Imported::Missing } else { Imported::Library(exports) }
    }

    fn member_type(&self, owner: &str, name: &str) -> Option<&str> {
        library::find(owner, name).map(|index| NATIVES[index].signature)
    }

    fn global_doc(&self, index: usize) -> &str {
        NATIVES.get(index).map_or("", |native| native.doc.trim_start())
    }

    fn member_docs(&self, owner: &str) -> Vec<(&str, &str)> {
        self.host.natives(owner).map(|it| (NATIVES[it].name, self.global_doc(it))).collect()
    }
}
