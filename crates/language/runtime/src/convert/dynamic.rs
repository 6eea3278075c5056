//! Values for a host that knows their types only when it runs.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess};
use serde::ser::{Serialize, Serializer};

use super::{Callback, Given};
use crate::extensions::kind_named;
use crate::host::Host;

/// Under this name, the conversions keep the type of an extension's value.
pub const MARK: &str = "langyard::Dynamic";

#[derive(Clone, Debug, Default)]
pub enum Dynamic {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
    /// The name of an extension's type, and the text of the value.
    Typed(&'static str, String),
}

/// The parameters of a function that takes any values.
pub struct Variadic;

impl Dynamic {
    /// Unless there is no such built-in type.
    pub fn typed(type_name: &str, text: String) -> Option<Self> {
        Some(Self::Typed(kind_named(type_name)?.name, text))
    }

    /// Makes each float the `Decimal` that it prints as.
    pub fn make_exact(&mut self) {
        match self {
            Self::Float(it) if it.is_finite() => *self = Self::Typed("Decimal", format!("{it:?}")),
            Self::List(items) => items.iter_mut().for_each(Self::make_exact),
            Self::Record(entries) => entries.iter_mut().for_each(|it| it.1.make_exact()),
            _ => {}
        }
    }
}

impl<Function, Output> Callback<Variadic> for Function
where
    Function: Fn(Vec<Dynamic>) -> Output + Send + Sync + 'static,
{
    type Output = Output;

    fn parameter_types(_: &Host) -> Vec<String> {
        vec!["Any...".into()]
    }

    fn call(&self, given: Given<'_>) -> Result<Output, String> {
        (0..given.0.len()).map(|index| given.get(index)).collect::<Result<_, _>>().map(self)
    }
}

impl Serialize for Dynamic {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(it) => serializer.serialize_bool(*it),
            Self::Int(it) => serializer.serialize_i64(*it),
            Self::Float(it) => serializer.serialize_f64(*it),
            Self::String(it) => serializer.serialize_str(it),
            Self::List(items) => serializer.collect_seq(items),
            Self::Record(entries) => {
                serializer.collect_map(entries.iter().map(|it| (&it.0, &it.1)))
            }
            Self::Typed(name, text) => serializer.serialize_newtype_variant(MARK, 0, name, text),
        }
    }
}

impl<'de> Deserialize<'de> for Dynamic {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(MARK, Visitor)
    }
}

struct Visitor;

macro_rules! plain {
    ($($method:ident($type:ty) => $variant:ident;)+) => {$(
        fn $method<E>(self, value: $type) -> Result<Dynamic, E> {
            Ok(Dynamic::$variant(value.into()))
        }
    )+};
}

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Dynamic;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("plain data")
    }

    plain! {
        visit_bool(bool) => Bool;
        visit_i64(i64) => Int;
        visit_f64(f64) => Float;
        visit_str(&str) => String;
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Dynamic, E> {
        i64::try_from(value).map(Dynamic::Int).map_err(E::custom)
    }

    /// A format such as JSON knows nothing of the mark.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Dynamic, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_unit<E>(self) -> Result<Dynamic, E> {
        Ok(Dynamic::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Dynamic, A::Error> {
        let all = std::iter::from_fn(|| items.next_element().transpose());
        all.collect::<Result<_, _>>().map(Dynamic::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Dynamic, A::Error> {
        let all = std::iter::from_fn(|| entries.next_entry().transpose());
        all.collect::<Result<_, _>>().map(Dynamic::Record)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, typed: A) -> Result<Dynamic, A::Error> {
        let (name, text): (String, _) = typed.variant()?;
        Dynamic::typed(&name, text.newtype_variant()?)
            .ok_or_else(|| de::Error::custom(format!("a {name} is no plain data")))
    }
}
