//! The functions that every program has, and the members of numbers.

use langyard_core::{Role, Truth};

use super::rounding::rounded_text;
use super::{Call, natives};
use crate::failure::{Cause, Outcome};
use crate::text::Form;
use crate::value::Value;

natives! {
    "" () {
        /// The text form of a value.
        "str": "(value: Any) -> String" compounds => to_string,
        /// The same as `str`.
        "toString": "(value: Any) -> String" compounds => to_string,
        /// A number without its fraction, or a string of a sign and digits as a number.
        "int": "(value: Any) -> Int" objects => int,
        /// A number as a float, or the number that a string spells.
        "float": "(value: Any) -> Float" objects => float,
        /// Whether a value is true.
        "bool": "(value: Any) -> Bool" objects => async |call| match call.unit.module.flavor.truth {
            Truth::ZeroIsTrue => call.unit.verdict(&call.get(0)).await.map(Value::bool),
            Truth::EmptyIsFalse | Truth::OnlyBools => call.unit.truth(&call.get(0)).await.map(Value::bool),
        },
        /// The name of a value's type.
        "type": "(value: Any) -> String" objects => async |call| {
            let own = own_answer(call, Role::Type, "String").await;
            own.unwrap_or_else(|| call.unit.string(call.get(0).type_name()))
        },
        /// The length of a string, in code points, or of an array, a tuple or a record.
        "len": "(value: Any) -> Int" objects => async |call| {
            own_answer(call, Role::Length, "Int").await.unwrap_or_else(|| length(call))
        },
        /// Ends the program with a status from 0 to 255, by default 0.
        "exit": "(status: Int?) -> Any" => |call| {
            let status = if call.has(0) { call.int(0)? } else { 0 };
            if u8::try_from(status).is_err() {
                return call.fail(&format!("a status must be 0 to 255, not {status}"));
            }
            let message = format!("the program has exited with the status {status}");
            call.unit.stop(Cause::Exit(status), message)
        },
        /// Raises an error whose message is the text form of the value.
        "throw": "(message: Any?) -> Any" compounds => async |call| match call.arguments.first() {
            Some(error) => call.unit.fail(call.unit.text(error, Form::Plain).await?),
            None => call.unit.fail("error"),
        },
    }
    "Int" () {
        /// Its size.
        "abs": "() -> Int" => super::math::abs,
        /// Its text with so many digits after the point, rounded as by `math.round`.
        "toFixed": "(digits: Int) -> String" => to_fixed,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
    }
    "Float" () {
        /// Its size.
        "abs": "() -> Float" => super::math::abs,
        /// Its text with so many digits after the point, rounded as by `math.round`.
        "toFixed": "(digits: Int) -> String" => to_fixed,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
    }
    "Bool" () {
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
    }
}

fn to_fixed(call: &Call<'_>) -> Outcome {
    match call.int(1)? {
        digits @ 0..=100 => call.unit.string(rounded_text(&call.get(0), digits)),
        _ => call.fail("there can be 0 to 100 digits"),
    }
}

pub async fn to_string(call: &Call<'_>) -> Outcome {
    match call.get(0) {
        string if string.as_str().is_some() => Ok(string),
        other => call.unit.string(call.unit.text(&other, Form::Plain).await?),
    }
}

pub fn length(call: &Call<'_>) -> Outcome {
    let length = call.arguments[0].length().map(|it| Value::Int(it as i64));
    length.map_or_else(|| call.fail(&format!("{} has no length", call.get(0).type_name())), Ok)
}

async fn int(call: &Call<'_>) -> Outcome {
    match call.get(0) {
        Value::Int(value) => Ok(Value::Int(value)),
        Value::Float(bits) => call.int_of(f64::from_bits(bits).trunc()),
        _ => {
            convert(call, "Int", Role::Int, |text| Some(call.unit.exact_number(text.parse().ok()?)))
                .await
        }
    }
}

async fn float(call: &Call<'_>) -> Outcome {
    // Rust also reads `inf`, `1.` and `.5`.
    let read = |text: &str| {
        let mantissa = text.trim_start_matches(['+', '-']).split(['e', 'E']).next()?;
        let is_plain = mantissa
            .split('.')
            .all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit()));
        text.parse().ok().filter(|it: &f64| is_plain && it.is_finite()).map(Value::float).map(Ok)
    };
    match call.get(0).as_float() {
        Some(value) => Ok(Value::float(value)),
        None => convert(call, "Float", Role::Float, read).await,
    }
}

async fn convert(
    call: &Call<'_>,
    wanted: &str,
    role: Role,
    read: impl Fn(&str) -> Option<Outcome>,
) -> Outcome {
    let (unit, value) = (call.unit, call.get(0));
    if value.as_str().is_some() {
        let text = call.text(0)?;
        return read(text)
            .unwrap_or_else(|| unit.fail(format!("cannot convert '{text}' to {wanted}")));
    }
    own_answer(call, role, wanted)
        .await
        .unwrap_or_else(|| unit.fail(format!("cannot convert {} to {wanted}", value.type_name())))
}

/// What the argument's own method gives, if it has one. That must be of the type `wanted`.
async fn own_answer(call: &Call<'_>, role: Role, wanted: &str) -> Option<Outcome> {
    let unit = call.unit;
    Some(unit.call_role(&call.get(0), role, &[]).await?.and_then(|given| {
        match (wanted, given.type_name()) {
            ("Float", "Int") => Ok(given.clone().widened()),
            ("Int", "Float") if unit.module.flavor.floats_only && given.as_whole().is_some() => {
                Ok(given.clone())
            }
            (_, kind) if kind == wanted => Ok(given.clone()),
            (_, kind) => {
                unit.fail(format!("the method for {} must give {wanted}, not {kind}", role.name()))
            }
        }
    }))
}
