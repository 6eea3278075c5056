//! The members of strings.

use compact_str::CompactString;

use super::{Call, intrinsics, natives};
use crate::failure::Outcome;
use crate::value::{Data, Value};

natives! {
    "String" () {
        /// The number of code points.
        "length": "Int" => intrinsics::length,
        /// Itself.
        "toString": "() -> String" compounds => intrinsics::to_string,
        /// It in capitals.
        "upper": "() -> String" => |call| recased(call, str::make_ascii_uppercase, str::to_uppercase),
        /// It in small letters.
        "lower": "() -> String" => |call| recased(call, str::make_ascii_lowercase, str::to_lowercase),
        /// It without white space at its ends.
        "trim": "() -> String" => |call| call.unit.string(call.text(0)?.trim()),
        /// Whether the part is in it.
        "contains": "(part: String) -> Bool" => |call| Ok(Value::bool(call.text(0)?.contains(call.text(1)?))),
        /// Whether it begins with the part.
        "startsWith": "(part: String) -> Bool" => |call| has_end(call, |text, part| text.starts_with(part)),
        /// Whether it ends with the part.
        "endsWith": "(part: String) -> Bool" => |call| has_end(call, |text, part| text.ends_with(part)),
        /// Whether it has no characters.
        "isEmpty": "() -> Bool" => |call| Ok(Value::bool(call.get(0).length() == Some(0))),
        /// The index at which the part first stands, or -1.
        "indexOf": "(part: String) -> Int" => |call| index_of(call, |text, part| text.find(part)),
        /// The index at which the part last stands, or -1.
        "lastIndexOf": "(part: String) -> Int" => |call| index_of(call, |text, part| text.rfind(part)),
        /// The parts between the separators. An empty one gives the characters.
        "split": "(separator: String) -> String[]" => split,
        /// Its lines, without their LF or CRLF.
        "lines": "() -> String[]" => |call| call.array(0, call.text(0)?.lines().map(|it| call.unit.string(it))),
        /// It with every `old` replaced.
        "replace": "(old: String, new: String) -> String" => replace,
        /// The characters from `start` to before `end`. A negative index counts from the end.
        "slice": "(start: Int?, end: Int?) -> String" => slice,
        /// It so many times.
        "repeat": "(count: Int) -> String" => repeat,
        /// It with a filler in front, by default spaces, up to a length.
        "padStart": "(length: Int, filler: String?) -> String" => |call| call.unit.string(padding(call)? + call.text(0)?),
        /// The same with the filler behind.
        "padEnd": "(length: Int, filler: String?) -> String" => |call| call.unit.string([call.text(0)?, &padding(call)?].concat()),
    }
}

/// Only the part is counted as work.
fn has_end(call: &Call<'_>, has: fn(&str, &str) -> bool) -> Outcome {
    Ok(Value::bool(has(call.get(0).as_str().unwrap_or_default(), call.text(1)?)))
}

fn index_of(call: &Call<'_>, find: fn(&str, &str) -> Option<usize>) -> Outcome {
    let text = call.text(0)?;
    Ok(Value::Int(find(text, call.text(1)?).map_or(-1, |at| text[..at].chars().count() as i64)))
}

fn padding(call: &Call<'_>) -> Outcome<String> {
    let filler = if call.has(2) { call.text(2)? } else { " " };
    let missing = (call.int(1)?.max(0) as usize).saturating_sub(call.get(0).length().unwrap_or(0));
    call.unit.reserve(missing.saturating_mul(filler.len().min(char::MAX_LEN_UTF8)))?;
    Ok(filler.chars().cycle().take(missing).collect())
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
    call.unit.string(
        &string.text
            [call.unit.offset(string, range.start)?..call.unit.offset(string, range.end)?],
    )
}

fn repeat(call: &Call<'_>) -> Outcome {
    let (text, Ok(count)) = (call.text(0)?, usize::try_from(call.int(1)?)) else {
        return call.fail("the count cannot be negative");
    };
    call.unit.reserve(text.len().saturating_mul(count))?;
    call.unit.string(text.repeat(count))
}

fn recased(call: &Call<'_>, if_ascii: fn(&mut str), otherwise: fn(&str) -> String) -> Outcome {
    let text = call.text(0)?;
    if !text.is_ascii() {
        return call.unit.string(otherwise(text));
    }
    let mut copy = CompactString::new(text);
    if_ascii(&mut copy);
    call.unit.string(copy)
}
