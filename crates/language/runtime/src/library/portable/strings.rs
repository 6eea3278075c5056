//! The members of strings. Offsets and sizes are in bytes, and indexes and lengths in characters.

use super::arrays::{slice_end, slice_start};
use super::conversions::{length, to_string};
use crate::failure::Outcome;
use crate::library::primitives::Utf8;
use crate::library::{Call, natives};

natives! {
    "String" () {
        /// The number of code points.
        "length": "Int" => length,
        /// Itself.
        "toString": "() -> String" compounds => to_string,
        /// It in capitals.
        "upper": "() -> String" => |call| call.upper(call.text(0)?),
        /// It in small letters.
        "lower": "() -> String" => |call| call.lower(call.text(0)?),
        /// It without white space at its ends.
        "trim": "() -> String" => trim,
        /// Whether the part is in it.
        "contains": "(part: String) -> Bool" => |call| Ok((call.search(call.text(0)?, call.text(1)?, 0)? >= 0).into()),
        /// Whether it begins with the part.
        "startsWith": "(part: String) -> Bool" => |call| Ok(call.has_at(call.text(0)?, call.text(1)?, 0)?.into()),
        /// Whether it ends with the part.
        "endsWith": "(part: String) -> Bool" => |call| {
            let text = call.text(0)?;
            let part = call.text(1)?;
            Ok(call.has_at(text, part, text.size() - part.size())?.into())
        },
        /// Whether it has no characters.
        "isEmpty": "() -> Bool" => |call| Ok((call.get(0).count() == 0).into()),
        /// The index at which the part first stands, or -1.
        "indexOf": "(part: String) -> Int" => |call| index_at(call, call.search(call.text(0)?, call.text(1)?, 0)?),
        /// The index at which the part last stands, or -1.
        "lastIndexOf": "(part: String) -> Int" => |call| index_at(call, call.search_backward(call.text(0)?, call.text(1)?)?),
        /// The parts between the separators. An empty one gives the characters.
        "split": "(separator: String) -> String[]" => split,
        /// Its lines, without their LF or CRLF.
        "lines": "() -> String[]" => lines,
        /// It with every `old` replaced.
        "replace": "(old: String, new: String) -> String" => replace,
        /// The characters from `start` to before `end`. A negative index counts from the end.
        "slice": "(start: Int?, end: Int?) -> String" => |call| {
            let first = slice_start(call)?;
            let start = call.offset_of(&call.get(0), first)?;
            let end = call.offset_of(&call.get(0), slice_end(call, first)?)?;
            call.substring(call.text(0)?, start, end - start)
        },
        /// It so many times.
        "repeat": "(count: Int) -> String" => |call| {
            if call.int(1)? < 0 {
                return call.refuse("the count cannot be negative");
            }
            call.repeated(call.text(0)?, call.int(1)?)
        },
        /// It with a filler in front, by default spaces, up to a length.
        "padStart": "(length: Int, filler: String?) -> String" => |call| pad(call, true),
        /// The same with the filler behind.
        "padEnd": "(length: Int, filler: String?) -> String" => |call| pad(call, false),
    }
}

/// The index in the object of the character at an offset, or -1 for that.
fn index_at(call: &Call<'_>, offset: i32) -> Outcome {
    let text = call.text(0)?;
    let is_same = offset < 0 || call.get(0).count() == text.size();
    Ok((if is_same { offset } else { text.characters_before(offset) }).into())
}

fn trim(call: &Call<'_>) -> Outcome {
    let text = call.text(0)?;
    let mut start = 0;
    while start < text.size() && text.is_space(start) {
        start += text.character_size(start);
    }
    let mut end = text.size();
    let mut last = end;
    while last > start {
        last -= 1;
        if text.byte(last) & 0xC0 == 0x80 {
            continue;
        }
        if !text.is_space(last) {
            break;
        }
        end = last;
    }
    call.spend_bytes(text.size())?;
    call.substring(text, start, end - start)
}

fn split(call: &Call<'_>) -> Outcome {
    let text = call.text(0)?;
    let separator = call.text(1)?;
    let mut parts = call.list(0)?;
    let mut start = 0;
    while start < text.size() || separator.size() > 0 && start == text.size() {
        call.tick()?;
        let mut end = if separator.size() > 0 {
            call.search(text, separator, start)?
        } else {
            start + text.character_size(start)
        };
        if end < 0 {
            end = text.size();
        }
        parts.push(call.substring(text, start, end - start)?)?;
        start = end + separator.size();
    }
    call.listed(parts)
}

fn lines(call: &Call<'_>) -> Outcome {
    let text = call.text(0)?;
    let mut lines = call.list(0)?;
    let mut start = 0;
    while start < text.size() {
        call.tick()?;
        let mut end = call.search(text, "\n", start)?;
        let has_return = end > start && text.byte(end - 1) == '\r' as i32;
        if end < 0 {
            end = text.size();
        }
        lines.push(call.substring(text, start, end - has_return as i32 - start)?)?;
        start = end + 1;
    }
    call.listed(lines)
}

/// An empty `old` stands before each character, and at the end.
fn replace(call: &Call<'_>) -> Outcome {
    let text = call.text(0)?;
    let old = call.text(1)?;
    let instead = call.text(2)?;
    let mut out = call.writer();
    let mut done = 0;
    let mut found = call.search(text, old, 0)?;
    while found >= 0 {
        call.tick()?;
        out.append_part(text, done, found - done)?;
        out.append(instead)?;
        done = found + old.size();
        if old.size() > 0 {
            found = call.search(text, old, done)?;
        } else {
            found = if done < text.size() { done + text.character_size(done) } else { -1 };
        }
    }
    out.append_part(text, done, text.size() - done)?;
    out.finished()
}

fn pad(call: &Call<'_>, is_in_front: bool) -> Outcome {
    let text = call.text(0)?;
    let filler = if call.has(2) { call.text(2)? } else { " " };
    if call.int(1)? <= call.get(0).count() as i64 || filler.size() == 0 {
        return Ok(call.get(0));
    }
    let missing = call.int(1)? - call.get(0).count() as i64;
    let filler_length = filler.characters_before(filler.size()) as i64;
    let mut rest = 0;
    for _ in 0..missing % filler_length {
        rest += filler.character_size(rest);
    }
    let whole_fillers = call.repeated(filler, missing / filler_length)?;
    let mut out = call.writer();
    out.append(if is_in_front { "" } else { text })?;
    out.append(whole_fillers.as_text())?;
    out.append_part(filler, 0, rest)?;
    out.append(if is_in_front { text } else { "" })?;
    out.finished()
}
