//! The functions that every program has, and the members of numbers.

use super::{Call, natives};
use crate::failure::{Cause, Outcome};
use crate::text::Form;
use crate::value::Value;

natives! {
    "" {
        "str": "(Any) -> String" => to_string,
        "toString": "(Any) -> String" => to_string,
        "int": "(Any) -> Int" => int,
        "float": "(Any) -> Float" => float,
        "bool": "(Any) -> Bool" => |call| call.unit.truth(&call.get(0)).map(Value::bool),
        "type": "(Any) -> String" => |call| {
            call.unit.magic(&call.get(0), "__type", &[]).unwrap_or_else(|| call.unit.string(call.get(0).type_name()))
        },
        "len": "(Any) -> Int" => len,
        "exit": "(Int?) -> Any" => |call| {
            let status = if call.has(0) { call.int(0)? } else { 0 };
            call.unit.stop(Cause::Exit(status), format!("the program has exited with the status {status}"))
        },
        "throw": "(Any?) -> Any" => |call| match call.arguments.first() {
            Some(error) => call.unit.fail(call.unit.text(error, Form::Plain)?),
            None => call.unit.fail("error"),
        },
    }
    "Int" {
        "abs": "() -> Int" => super::math::abs,
        "toString": "() -> String" => to_string,
    }
    "Float" {
        "abs": "() -> Float" => super::math::abs,
        "toString": "() -> String" => to_string,
    }
    "Bool" {
        "toString": "() -> String" => to_string,
    }
}

pub fn to_string(call: &Call<'_>) -> Outcome {
    match call.get(0) {
        string if string.as_str().is_some() => Ok(string),
        other => call.unit.string(call.unit.text(&other, Form::Plain)?),
    }
}

pub fn len(call: &Call<'_>) -> Outcome {
    match call.arguments.first().and_then(Value::length) {
        Some(length) => Ok(Value::Int(length as i64)),
        None => call
            .unit
            .magic(&call.get(0), "__len", &[])
            .unwrap_or_else(|| call.fail(&format!("{} has no length", call.get(0).type_name()))),
    }
}

fn int(call: &Call<'_>) -> Outcome {
    match call.get(0) {
        Value::Int(value) => Ok(Value::Int(value)),
        Value::Float(bits) => Ok(Value::Int(f64::from_bits(bits) as i64)),
        _ => convert(call, "Int", "__int", |text| text.parse().ok().map(Value::Int)),
    }
}

fn float(call: &Call<'_>) -> Outcome {
    // Rust also reads `inf`, `1.` and `.5`.
    let read = |text: &str| {
        let mantissa = text.trim_start_matches(['+', '-']).split(['e', 'E']).next()?;
        let is_plain = mantissa
            .split('.')
            .all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit()));
        text.parse().ok().filter(|_| is_plain).map(Value::float)
    };
    call.get(0)
        .as_float()
        .map_or_else(|| convert(call, "Float", "__float", read), |value| Ok(Value::float(value)))
}

fn convert(
    call: &Call<'_>,
    wanted: &str,
    method: &str,
    read: impl Fn(&str) -> Option<Value>,
) -> Outcome {
    let (unit, value) = (call.unit, call.get(0));
    if value.as_str().is_some() {
        let text = call.text(0)?;
        return read(text)
            .map_or_else(|| unit.fail(format!("cannot convert '{text}' to {wanted}")), Ok);
    }
    unit.magic(&value, method, &[])
        .unwrap_or_else(|| unit.fail(format!("cannot convert {} to {wanted}", value.type_name())))
}
