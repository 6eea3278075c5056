//! A host's own types.

use std::any::TypeId;
use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::marker::PhantomData;

use langyard_runtime::{Host, HostKind, Use};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::Callback;

type Addition = Box<dyn FnOnce(&mut Host)>;

/// A Rust type as programs see it, for [`Host::own_type`](crate::Host::own_type): a value that never
/// changes, with the fields, methods and operators that are given here, and no others.
///
/// It passes through serde like any other value, and its JSON is what serde makes of it. The closures
/// of its members take it as their first parameter.
pub struct HostType<T> {
    kind: HostKind,
    additions: Vec<Addition>,
    marker: PhantomData<fn(T) -> T>,
}

fn read<T: DeserializeOwned>(data: &Json) -> Result<T, String> {
    T::deserialize(data).map_err(|why| why.to_string())
}

impl<T: Serialize + DeserializeOwned + 'static> HostType<T> {
    /// At first it prints as its JSON, equals what has the same, and has no order.
    ///
    /// # Panics
    ///
    /// If the name is not a word that begins with a capital, or is that of a built-in type.
    pub fn new(name: &'static str) -> Self {
        let is_word = name.starts_with(char::is_uppercase)
            && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let built_in = Host::default().extension_types().collect();
        let is_taken = langyard_analysis::types::check_notation(name, built_in)
            || ["Object", "Lib"].contains(&name);
        assert!(is_word && !is_taken, "`{name}` cannot be the name of a host's type");
        let ids = [TypeId::of::<T>(), TypeId::of::<Vec<T>>(), TypeId::of::<Option<T>>()];
        let text = Box::new(|data: &Json| read::<T>(data).map(|_| data.to_string()));
        Self {
            kind: HostKind { name, ids, text, order: None },
            additions: Vec::new(),
            marker: PhantomData,
        }
    }

    /// Sets what it prints as.
    #[must_use]
    pub fn text(mut self, text: impl Fn(&T) -> String + Send + Sync + 'static) -> Self {
        self.kind.text = Box::new(move |data| read(data).map(|it| text(&it)));
        self
    }

    /// Sets how two compare, for `<`, `==` and sorting. Two with no order are unequal, and `<` is an error.
    #[must_use]
    pub fn order(
        mut self,
        order: impl Fn(&T, &T) -> Option<Ordering> + Send + Sync + 'static,
    ) -> Self {
        let name = self.kind.name;
        let none = move || format!("these two values of {name} have no order");
        self.kind.order =
            Some(Box::new(move |left, right| order(&read(left)?, &read(right)?).ok_or_else(none)));
        self
    }

    /// Adds a member that is computed when it is read.
    #[must_use]
    pub fn field<R: Serialize + 'static>(
        self,
        name: &str,
        field: impl Fn(T) -> R + Send + Sync + 'static,
    ) -> Self {
        let owner = self.kind.name;
        self.add(name, Use::Field(owner), field, Ok)
    }

    /// Adds a method.
    #[must_use]
    pub fn method<A, F: Callback<A, Output: Serialize + 'static>>(
        self,
        name: &str,
        method: F,
    ) -> Self {
        let owner = self.kind.name;
        self.add(name, Use::Method(owner), method, Ok)
    }

    /// The same for one whose `Err` raises an error in the program.
    #[must_use]
    pub fn fallible_method<A, R: Serialize + 'static, E: Display + 'static>(
        self,
        name: &str,
        method: impl Callback<A, Output = Result<R, E>>,
    ) -> Self {
        let owner = self.kind.name;
        self.add(name, Use::Method(owner), method, |result| result.map_err(|why| why.to_string()))
    }

    /// Adds `+`, `-`, `*`, `/`, `%` or `**` for the types of the closure's two parameters, or with only one,
    /// the negative. The first that takes the operands runs, and its `Err` raises an error.
    ///
    /// # Panics
    ///
    /// If the sign is another.
    #[must_use]
    pub fn operator<A, R: Serialize + 'static, E: Display + 'static>(
        self,
        sign: &'static str,
        operator: impl Callback<A, Output = Result<R, E>>,
    ) -> Self {
        assert!(
            ["+", "-", "*", "/", "%", "**"].contains(&sign),
            "there is no operator `{sign}` for a host's type"
        );
        self.add(sign, Use::Operator(sign), operator, |result| {
            result.map_err(|why| why.to_string())
        })
    }

    fn add<A, F: Callback<A, Output: 'static>, R: Serialize + 'static>(
        mut self,
        name: &str,
        purpose: Use,
        function: F,
        finish: fn(F::Output) -> Result<R, String>,
    ) -> Self {
        let name = name.to_owned();
        self.additions
            .push(Box::new(move |host| host.function((&name, purpose), function, finish)));
        self
    }
}

impl<T> HostType<T> {
    pub(crate) fn add_to(self, host: &mut Host) {
        host.add_type(self.kind);
        self.additions.into_iter().for_each(|add| add(host));
    }
}

impl<T> fmt::Debug for HostType<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HostType").field("name", &self.kind.name).finish_non_exhaustive()
    }
}
