//! The members of strings.

use super::{Call, intrinsics, natives};
use crate::failure::Outcome;
use crate::value::{Data, Value};

natives! {
    "String" {
        "length": "Int" => intrinsics::len,
        "toString": "() -> String" => intrinsics::to_string,
        "upper": "() -> String" => |call| call.unit.string(call.text(0)?.to_uppercase()),
        "lower": "() -> String" => |call| call.unit.string(call.text(0)?.to_lowercase()),
        "trim": "() -> String" => |call| call.unit.string(call.text(0)?.trim()),
        "contains": "(String) -> Bool" => |call| Ok(Value::bool(call.text(0)?.contains(call.text(1)?))),
        "startsWith": "(String) -> Bool" => |call| Ok(Value::bool(call.get(0).as_str().unwrap_or_default().starts_with(call.text(1)?))),
        "endsWith": "(String) -> Bool" => |call| Ok(Value::bool(call.get(0).as_str().unwrap_or_default().ends_with(call.text(1)?))),
        "isEmpty": "() -> Bool" => |call| Ok(Value::bool(call.get(0).length() == Some(0))),
        "indexOf": "(String) -> Int" => |call| {
            let text = call.text(0)?;
            Ok(Value::Int(text.find(call.text(1)?).map_or(-1, |offset| text[..offset].chars().count() as i64)))
        },
        "split": "(String) -> String[]" => split,
        "replace": "(String, String) -> String" => replace,
        "slice": "(Int?, Int?) -> String" => slice,
        "repeat": "(Int) -> String" => repeat,
    }
}

/// An empty separator splits into characters.
fn split(call: &Call<'_>) -> Outcome {
    let (text, separator) = (call.text(0)?, call.text(1)?);
    let parts = || text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    call.array(parts().count(), parts().map(|part| call.unit.string(part)))
}

fn replace(call: &Call<'_>) -> Outcome {
    let (text, old, new) = (call.text(0)?, call.text(1)?, call.text(2)?);
    let count = text.matches(old).count();
    call.unit.reserve(
        (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())),
    )?;
    call.unit.string(text.replace(old, new))
}

fn slice(call: &Call<'_>) -> Outcome {
    let (object, range) = (call.get(0), call.range()?);
    let Some(Data::String(string)) = object.data() else { return call.wrong(0, "a String") };
    // Only in ASCII are the places known without counting.
    let text = if string.length == string.text.len() { &string.text } else { call.text(0)? };
    call.unit.string(&text[string.offset(range.start)..string.offset(range.end)])
}

fn repeat(call: &Call<'_>) -> Outcome {
    let (text, Ok(count)) = (call.text(0)?, usize::try_from(call.int(1)?)) else {
        return call.fail("the count cannot be negative");
    };
    call.unit.reserve(text.len().saturating_mul(count))?;
    call.unit.string(text.repeat(count))
}
