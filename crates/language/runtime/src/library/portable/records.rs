//! The members of records.

use langyard_core::Tag;

use super::conversions::{length, to_string};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

natives! {
    "Record" () {
        /// The number of keys. A key of the same name hides any of these members.
        "length": "Int" => length,
        /// The same.
        "size": "Int" => length,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
        /// The keys: in ascending order, or under `InsertionOrder`, as they were added.
        "keys": "() -> String[]" => |call| list_entries(call, true, false),
        /// The values, in the order of their keys.
        "values": "() -> T[]" => |call| list_entries(call, false, true),
        /// Each key with its value, in that order.
        "entries": "() -> (String, T)[]" => |call| list_entries(call, true, true),
        /// Whether it has the key.
        "has": "(key: String) -> Bool" => |call| {
            Ok((call.get(1).tag() == Tag::String && value_of_key(call)?.tag() != Tag::Unset).into())
        },
        /// The value of the key, or else `otherwise` or `null`.
        "get": "(key: String, otherwise: Any?) -> Any" => |call| {
            let found = value_of_key(call)?;
            Ok(if found.tag() == Tag::Unset { call.get(2) } else { found })
        },
        /// Removes the key, and gives its value or `null`.
        "remove": "(key: String) -> T" => |call| {
            call.text(1)?;
            call.remove(&call.get(0), &call.get(1))
        },
    }
}

/// Or unset.
#[inline(always)]
fn value_of_key(call: &Call<'_>) -> Outcome {
    Ok(call.look_up(&call.get(0), call.key_of(&call.get(1))?))
}

fn list_entries(call: &Call<'_>, has_keys: bool, has_values: bool) -> Outcome {
    let by_turns = call.public_entries(&call.get(0))?;
    let mut entries = call.list(by_turns.count() as i64 / 2)?;
    for index in 0..by_turns.count() / 2 {
        let entry: Value = if has_keys && has_values {
            call.tuple(by_turns.at(2 * index), by_turns.at(2 * index + 1))?
        } else {
            by_turns.at(2 * index + has_values as i32)
        };
        entries.push(entry)?;
    }
    call.listed(entries)
}
