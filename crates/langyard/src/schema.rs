//! The types of facts, from a JSON Schema.

use std::fmt;

use crate::{Error, Facts};

/// A JSON Schema of an object, whose properties are the parameters of a program: see
/// [`Host::facts`](crate::Host::facts). It is cheap to clone.
#[derive(Clone)]
pub struct Schema {
    pub(crate) inner: langyard_runtime::Schema,
}

impl Schema {
    /// Reads the schema `text`, which messages call `name`.
    ///
    /// # Errors
    ///
    /// If it is no schema of an object, or has keywords that cannot be honoured. The error names each.
    pub fn from_json(name: &str, text: &str) -> Result<Self, Error> {
        let refusal = |faults: Vec<String>| {
            Error::new(format!("{name} cannot be used: {}", faults.join("; ")))
        };
        langyard_runtime::Schema::from_json(text).map(|inner| Self { inner }).map_err(refusal)
    }

    /// A schema that requires these names, and takes any value for each.
    pub fn of_names(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { inner: langyard_runtime::Schema::of_names(names.into_iter().map(Into::into)) }
    }

    /// Gives a parameter a value for facts that lack it: JSON, or else a string. A new one has the type of that value.
    #[must_use]
    pub fn with_default(mut self, name: &str, json: &str) -> Self {
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok();
        let as_string = || serde_json::Value::from(json).to_string();
        self.inner.set_default(name, &if is_json { json.to_owned() } else { as_string() });
        self
    }

    /// A sentence for each `format` that is not checked.
    pub fn warnings(&self) -> &[String] {
        self.inner.warnings()
    }

    /// The text of a JSON object as the arguments of a [run](crate::Instance::run), which fails if that
    /// does not fit the schema.
    pub fn facts<'a>(&'a self, json: &'a str) -> Facts<'a> {
        self.inner.facts(json)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.inner.parameters()).finish()
    }
}
