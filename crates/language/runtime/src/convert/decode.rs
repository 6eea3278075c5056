//! From values to the host's types.

use std::cell::Cell;

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::MAX_DEPTH;
use super::dynamic::MARK;
use crate::extensions::Decimal;
use crate::machine::Unit;
use crate::value::{Data, Value};

/// A value can hold another twice, level by level. Once it has given this many parts, the
/// conversion ends, since the host's copy would fill any memory.
const MAX_PARTS: usize = 1 << 24;
const BYTES_PER_PART: usize = 64;
/// Under a limit on memory, it ends as soon as it has given more parts than would fit that.
const LEAST_BYTES_PER_PART: usize = 8;
const MIN_PARTS: usize = 1 << 12;

/// A value of no program has no unit.
#[inline(always)]
pub fn decode<T: DeserializeOwned>(value: Value, unit: Option<&Unit>) -> Result<T, Error> {
    T::deserialize(Decoder { value, unit, depth: 0, parts: &Cell::new(0) })
}

struct Decoder<'a> {
    value: Value,
    unit: Option<&'a Unit>,
    depth: usize,
    parts: &'a Cell<usize>,
}

impl<'a> IntoDeserializer<'_> for Decoder<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Decoder<'a> {
    fn inner(&self, value: Value) -> Self {
        Self { value, depth: self.depth + 1, ..*self }
    }

    /// The entries of a record, or the public fields of an object.
    fn entries<'de>(&self) -> Option<MapDeserializer<'de, std::vec::IntoIter<(Key, Self)>, Error>> {
        let entries =
            self.value.public_entries(self.unit.is_some_and(Unit::keeps_order))?.into_iter();
        let entries: Vec<_> = entries.map(|(key, value)| (Key(key), self.inner(value))).collect();
        self.parts.set(
            self.parts.get()
                + entries.iter().map(|(key, _)| key.0.len() / BYTES_PER_PART).sum::<usize>(),
        );
        Some(MapDeserializer::new(entries.into_iter()))
    }

    fn check_size(&self) -> Result<(), Error> {
        let length = self
            .value
            .as_str()
            .map_or(self.value.length().unwrap_or(0), |text| text.len() / BYTES_PER_PART);
        self.parts.set(self.parts.get() + length + 1);
        let limit = self.unit.and_then(|it| it.machine.limits.get().memory);
        let most = limit
            .map_or(MAX_PARTS, |bytes| (bytes / LEAST_BYTES_PER_PART).clamp(MIN_PARTS, MAX_PARTS));
        match self.depth > MAX_DEPTH {
            true => Err(Error::custom(format!(
                "it holds itself, or is nested deeper than {MAX_DEPTH} levels"
            ))),
            false if self.parts.get() > most => {
                Err(Error::custom(format!("it has more than {most} parts")))
            }
            false => Ok(()),
        }
    }

    fn object<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.check_size()?;
        match self.value.data() {
            Some(Data::String(string)) => visitor.visit_str(&string.text),
            Some(Data::Variant(name)) => visitor.visit_str(name),
            Some(Data::Extension(it)) => match it.data() {
                Some(data) => data.clone().deserialize_any(visitor).map_err(Error::custom),
                None => visitor.visit_string(it.to_string()),
            },
            Some(Data::Array(_) | Data::Tuple(_)) => {
                SeqDeserializer::new(self.value.items().map(|item| self.inner(item)))
                    .deserialize_any(visitor)
            }
            _ => match self.entries() {
                Some(entries) => entries.deserialize_any(visitor),
                None => Err(Error::invalid_type(
                    de::Unexpected::Other(self.value.type_name()),
                    &visitor,
                )),
            },
        }
    }
}

/// That type would make `null` of a NaN or an infinity. A visitor's type may borrow, so it has no id.
fn is_json<T>() -> bool {
    std::any::type_name::<T>() == std::any::type_name::<serde_json::Value>()
}

macro_rules! whole_numbers {
    ($($method:ident)+) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.value.as_whole().or_else(|| self.value.downcast().and_then(Decimal::as_whole)) {
                Some(whole) => visitor.visit_i64(whole),
                None => self.deserialize_any(visitor),
            }
        }
    )+};
}

impl<'de> Deserializer<'de> for Decoder<'_> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Unset | Value::Void | Value::Null => visitor.visit_unit(),
            Value::False | Value::True => visitor.visit_bool(matches!(self.value, Value::True)),
            Value::Int(value) => visitor.visit_i64(value),
            Value::Float(bits) => match f64::from_bits(bits) {
                float if !float.is_finite() && is_json::<V::Value>() => {
                    Err(Error::custom(format!("JSON has no {float}")))
                }
                float => visitor.visit_f64(float),
            },
            Value::Native(_) | Value::Heap(_) => self.object(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.as_float() {
            Some(float) if float.is_finite() && (float as f32).is_infinite() => {
                Err(Error::invalid_value(de::Unexpected::Float(float), &visitor))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if matches!(self.value, Value::Unset | Value::Void | Value::Null) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    /// A host that asks for `()` does not care what the value is.
    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value.extension() {
            _ if name != MARK => visitor.visit_newtype_struct(self),
            Some(it) => {
                let entry = std::iter::once((it.type_name(), it.to_string()));
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entry)))
            }
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.check_size()?;
        if let Some(data) = self.value.extension().and_then(|it| it.data()) {
            return data.clone().deserialize_enum(name, variants, visitor).map_err(Error::custom);
        }
        match (self.value.data(), self.entries()) {
            (Some(Data::String(string)), _) => {
                visitor.visit_enum((*string.text).into_deserializer())
            }
            (Some(Data::Variant(name)), _) => visitor.visit_enum((**name).into_deserializer()),
            (_, Some(entries)) => visitor.visit_enum(MapAccessDeserializer::new(entries)),
            _ => self.deserialize_any(visitor),
        }
    }

    whole_numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    serde::forward_to_deserialize_any! {
        bool f64 char str string bytes byte_buf unit_struct seq tuple tuple_struct map struct identifier
    }
}

/// The key of a record, which for a map with integers as keys is read as one.
struct Key(String);

impl IntoDeserializer<'_> for Key {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! whole_keys {
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.0.parse() {
                Ok(whole) => visitor.visit_i64(whole),
                Err(_) => visitor.visit_string(self.0),
            }
        }
    )+};
}

impl<'de> Deserializer<'de> for Key {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(self.0)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    whole_keys! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
