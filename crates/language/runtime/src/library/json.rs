//! The module `json`.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use langyard_core::with_stack;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Call, natives};
use crate::failure::{Outcome, Unwind};
use crate::machine::Unit;
use crate::record::Record;
use crate::text::Form;
use crate::value::Value;

natives! {
    "json" () {
        /// The value of a JSON text. A number is an `Int` if it has no fraction or exponent. One that does
        /// not fit is an error, and is never rounded.
        "parse": "(text: String) -> Any" => parse,
        /// A value as JSON, without spaces. An object is its public fields or what its method for `toJson`
        /// gives. A cycle, NaN and an infinity are errors, and whatever else JSON lacks is `null`.
        "stringify": "(value: Any) -> String" compounds => async |call| call.text_in(Form::Json, &call.get(0)).await,
    }
}

/// An error takes time for each level that it passes, since the reader finds its line anew.
const MAX_DEPTH: usize = 1_000;

fn parse(call: &Call<'_>) -> Outcome {
    let (text, has_failed, has_huge) = (call.text(0)?, Cell::new(false), Cell::new(false));
    call.spend_bytes(text.len() as i32)?;
    let plain = with_unsigned_zeros(text.strip_prefix('\u{feff}').unwrap_or(text));
    let mut json = serde_json::Deserializer::from_str(&plain);
    json.disable_recursion_limit();
    let read = Reader { unit: call.unit, depth: 0, has_failed: &has_failed, has_huge: &has_huge }
        .deserialize(&mut json);
    match read.and_then(|value| json.end().map(|()| value)) {
        Ok(_) if let Some(digits) = has_huge.get().then(|| oversized_integer(text)).flatten() => {
            call.refuse(&format!("no Int holds {digits}"))
        }
        Ok(value) => Ok(value),
        Err(_) if has_failed.get() => Err(Unwind),
        Err(error) => call.refuse(&error.to_string()),
    }
}

/// The first integer in a valid JSON text that no `Int` holds. A reader hands it on as a float.
pub fn oversized_integer(json: &str) -> Option<&str> {
    integers(json).find(|it| it.parse::<i64>().is_err())
}

/// A reader hands on `-0` as a float too. A blank takes the sign's place, so that no column changes.
fn with_unsigned_zeros(json: &str) -> Cow<'_, str> {
    let mut plain = Cow::Borrowed(json);
    let goes_on = |rest: &str| rest.starts_with(|it: char| it == '.' || it.is_ascii_digit());
    if !json.split("-0").skip(1).all(goes_on) {
        for zero in integers(json).filter(|&it| it == "-0") {
            let at = zero.as_ptr().addr() - json.as_ptr().addr();
            plain.to_mut().replace_range(at..=at, " ");
        }
    }
    plain
}

fn integers(json: &str) -> impl Iterator<Item = &str> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let words = json.split(move |it: char| {
        is_in_string ^= it == '"' && !is_escaped;
        is_escaped = it == '\\' && !is_escaped;
        is_in_string || !matches!(it, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')
    });
    words.filter(|it| !it.is_empty() && !it.contains(['.', 'e', 'E']))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    unit: &'a Unit,
    depth: usize,
    /// Whether the error is the machine's, and not one of the text.
    has_failed: &'a Cell<bool>,
    /// Whether any number is past the range of an `Int`.
    has_huge: &'a Cell<bool>,
}

impl Reader<'_> {
    fn pass<T, E: Error>(self, outcome: Outcome<T>) -> Result<T, E> {
        outcome.map_err(|Unwind| {
            self.has_failed.set(true);
            E::custom("")
        })
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        if self.depth > MAX_DEPTH {
            return Err(Error::custom(format!("it is nested deeper than {MAX_DEPTH} levels")));
        }
        self.pass::<_, D::Error>(self.unit.spend(1))?;
        with_stack(|| json.deserialize_any(Self { depth: self.depth + 1, ..self }))
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        self.pass(self.unit.exact_number(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        i64::try_from(value).map_or_else(|_| self.visit_f64(value as f64), |it| self.visit_i64(it))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        self.has_huge.set(self.has_huge.get() || value.abs() >= i64::MAX as f64);
        Ok(Value::float(value))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.pass(self.unit.string(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut json: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = json.next_element_seed(self)? {
            items.push(item);
        }
        self.pass(self.unit.array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut json: A) -> Result<Value, A::Error> {
        let mut record = Record::default();
        while let Some((key, value)) = json.next_entry_seed(self, self)? {
            record.insert(&key, value);
        }
        self.pass(self.unit.record(record))
    }
}
