//! From the host's types to values. Enums take the shape that they have in JSON.

use std::fmt::{self, Display};

use serde::ser::{self, Serialize};

use super::MAX_DEPTH;
use super::dynamic::MARK;
use crate::call::at_once;
use crate::failure::{Cause, Outcome, Unwind};
use crate::machine::Unit;
use crate::record::Record;
use crate::text::Form;
use crate::value::{Data, Value};

impl Unit {
    #[inline]
    pub fn convert<T: Serialize + ?Sized>(&self, value: &T) -> Outcome {
        value.serialize(Encoder { unit: self, depth: 0 }).or_else(|Refusal(why)| match why {
            Some(why) => {
                self.stop(Cause::Usage, format!("a value of the host cannot be converted: {why}"))
            }
            None => Err(Unwind),
        })
    }
}

/// With no message, the machine has the failure.
#[derive(Debug)]
struct Refusal(Option<Box<str>>);

type Encoded<T = Value> = Result<T, Refusal>;

#[derive(Clone, Copy)]
struct Encoder<'a> {
    unit: &'a Unit,
    depth: usize,
}

/// A container that is being filled. For a record, the items are keys and values by turns.
struct Filling<'a> {
    inner: Encoder<'a>,
    items: Vec<Value>,
    variant: Option<&'static str>,
}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.as_deref().unwrap_or("the program was stopped"))
    }
}

impl std::error::Error for Refusal {}

impl ser::Error for Refusal {
    fn custom<T: Display>(why: T) -> Self {
        Self(Some(why.to_string().into()))
    }
}

impl From<Unwind> for Refusal {
    fn from(Unwind: Unwind) -> Self {
        Self(None)
    }
}

impl<'a> Encoder<'a> {
    fn open(self, variant: Option<&'static str>) -> Encoded<Filling<'a>> {
        match self.depth < MAX_DEPTH {
            true => Ok(Filling {
                inner: Self { depth: self.depth + 1, ..self },
                items: Vec::new(),
                variant,
            }),
            false => {
                Err(ser::Error::custom(format!("it is nested deeper than {MAX_DEPTH} levels")))
            }
        }
    }
}

macro_rules! forward {
    ($($method:ident($($name:ident: $type:ty),*) -> $result:ty = |$this:ident| $body:expr;)+) => {$(
        #[inline]
        fn $method(self, $($name: $type),*) -> Encoded<$result> {
            let $this = self;
            $body
        }
    )+};
}

impl<'a> ser::Serializer for Encoder<'a> {
    type Ok = Value;
    type Error = Refusal;
    type SerializeSeq = Filling<'a>;
    type SerializeTuple = Filling<'a>;
    type SerializeTupleStruct = Filling<'a>;
    type SerializeTupleVariant = Filling<'a>;
    type SerializeMap = Filling<'a>;
    type SerializeStruct = Filling<'a>;
    type SerializeStructVariant = Filling<'a>;

    forward! {
        serialize_bool(value: bool) -> Value = |_this| Ok(Value::bool(value));
        serialize_i8(value: i8) -> Value = |this| this.serialize_i64(value.into());
        serialize_i16(value: i16) -> Value = |this| this.serialize_i64(value.into());
        serialize_i32(value: i32) -> Value = |this| this.serialize_i64(value.into());
        serialize_i64(value: i64) -> Value = |this| Ok(this.unit.exact_number(value)?);
        serialize_u8(value: u8) -> Value = |this| this.serialize_i64(value.into());
        serialize_u16(value: u16) -> Value = |this| this.serialize_i64(value.into());
        serialize_u32(value: u32) -> Value = |this| this.serialize_i64(value.into());
        serialize_u64(value: u64) -> Value = |this| this.serialize_i64(value.try_into().map_err(|_| <Refusal as ser::Error>::custom(format!("{value} is too large for an Int")))?);
        serialize_f32(value: f32) -> Value = |this| this.serialize_f64(value.into());
        serialize_f64(value: f64) -> Value = |_this| Ok(Value::float(value));
        serialize_char(value: char) -> Value = |this| this.serialize_str(value.encode_utf8(&mut [0; 4]));
        serialize_str(value: &str) -> Value = |this| Ok(this.unit.string(value)?);
        serialize_bytes(value: &[u8]) -> Value = |this| this.collect_seq(value);
        serialize_none() -> Value = |_this| Ok(Value::Null);
        serialize_unit() -> Value = |_this| Ok(Value::Void);
        serialize_unit_struct(_name: &'static str) -> Value = |_this| Ok(Value::Null);
        serialize_unit_variant(_name: &'static str, _index: u32, variant: &'static str) -> Value = |this| this.serialize_str(variant);
        serialize_seq(_length: Option<usize>) -> Filling<'a> = |this| this.open(None);
        serialize_tuple(_length: usize) -> Filling<'a> = |this| this.open(None);
        serialize_tuple_struct(_name: &'static str, _length: usize) -> Filling<'a> = |this| this.open(None);
        serialize_tuple_variant(_name: &'static str, _index: u32, variant: &'static str, _length: usize) -> Filling<'a> = |this| this.open(Some(variant));
        serialize_map(_length: Option<usize>) -> Filling<'a> = |this| this.open(None);
        serialize_struct(_name: &'static str, _length: usize) -> Filling<'a> = |this| this.open(None);
        serialize_struct_variant(_name: &'static str, _index: u32, variant: &'static str, _length: usize) -> Filling<'a> = |this| this.open(Some(variant));
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Encoded {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Encoded {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Encoded {
        if name == MARK {
            return Ok(self.unit.parse_extension(variant, value.serialize(self)?.as_text())?);
        }
        self.collect_map([(variant, value)])
    }
}

impl Filling<'_> {
    /// Inside a container, the unit is JSON's `null`.
    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Encoded<()> {
        let item = item.serialize(self.inner)?;
        self.items.push(if matches!(item, Value::Void) { Value::Null } else { item });
        Ok(())
    }

    fn close(self, make: fn(&Unit, Vec<Value>) -> Outcome) -> Encoded {
        let (unit, made) = (self.inner.unit, make(self.inner.unit, self.items)?);
        let Some(variant) = self.variant else { return Ok(made) };
        Ok(record(unit, vec![unit.string(variant)?, made])?)
    }
}

fn tuple(unit: &Unit, items: Vec<Value>) -> Outcome {
    unit.new_value(Data::Tuple(items.into()))
}

fn record(unit: &Unit, items: Vec<Value>) -> Outcome {
    let mut record = Record::default();
    for [key, value] in items.as_chunks().0 {
        let key = if let Some(text) = key.as_str() {
            unit.shared_key(text)?
        } else {
            unit.string(at_once(unit.text(key, Form::Plain))?)?
        };
        record.insert(&key, value.clone());
    }
    unit.record(record)
}

macro_rules! fill {
    ($($trait:ident: $($method:ident($($key:ident)?)),+ => $make:expr;)+) => {$(
        impl ser::$trait for Filling<'_> {
            type Ok = Value;
            type Error = Refusal;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? item: &T) -> Encoded<()> {
                $(self.items.push(self.inner.unit.shared_key($key)?);)?
                self.push(item)
            })+

            fn end(self) -> Encoded {
                self.close($make)
            }
        }
    )+};
}

fill! {
    SerializeSeq: serialize_element() => Unit::array;
    SerializeTuple: serialize_element() => tuple;
    SerializeTupleStruct: serialize_field() => tuple;
    SerializeTupleVariant: serialize_field() => tuple;
    SerializeMap: serialize_key(), serialize_value() => record;
    SerializeStruct: serialize_field(key) => record;
    SerializeStructVariant: serialize_field(key) => record;
}
