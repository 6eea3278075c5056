//! The functions that every program has, which mostly make one kind of value of another.

use langyard_core::{Role, Tag, Truth};

use super::math::int_of;
use crate::failure::Outcome;
use crate::library::primitives::Utf8;
use crate::library::{Call, natives};
use crate::text::Form;

natives! {
    "" () {
        /// The text form of a value.
        "str": "(value: Any) -> String" compounds => to_string,
        /// The same as `str`.
        "toString": "(value: Any) -> String" compounds => to_string,
        /// A number without its fraction, or a string of a sign and digits as a number.
        "int": "(value: Any) -> Int" objects => to_int,
        /// A number as a float, or the number that a string spells.
        "float": "(value: Any) -> Float" objects => async |call| {
            let value = call.get(0);
            if value.is_number() {
                return Ok(value.to_float().into());
            }
            if value.tag() == Tag::String {
                return call.parse_float(value.as_text());
            }
            if value.tag() == Tag::Extension {
                return call.delegate();
            }
            converted(call, Role::Float, Tag::Float).await
        },
        /// Whether a value is true.
        "bool": "(value: Any) -> Bool" objects => async |call| {
            let value = call.get(0);
            let is_by_language = call.convention_of_truth() == Truth::ZeroIsTrue;
            Ok((if is_by_language { call.verdict(&value).await? } else { call.truth(&value).await? }).into())
        },
        /// The name of a value's type.
        "type": "(value: Any) -> String" objects => async |call| {
            if call.get(0).has_role(Role::Type) {
                return converted(call, Role::Type, Tag::String).await;
            }
            call.text_value(call.get(0).type_name())
        },
        /// The length of a string, in code points, or of an array, a tuple or a record.
        "len": "(value: Any) -> Int" objects => async |call| {
            if call.get(0).has_role(Role::Length) {
                return converted(call, Role::Length, Tag::Int).await;
            }
            if !call.get(0).has_length() {
                return call.refuse(&format!("{} has no length", call.get(0).type_name()));
            }
            length(call)
        },
        /// Raises an error whose message is the text form of the value.
        "throw": "(message: Any?) -> Any" compounds => async |call| {
            if call.given() == 0 {
                return call.fail("error");
            }
            call.fail(to_string(call).await?.as_text())
        },
    }
    "Bool" () {
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
    }
}

pub async fn to_string(call: &Call<'_>) -> Outcome {
    let value = call.get(0);
    if value.tag() == Tag::Int {
        return call.number_text(&value);
    }
    if value.tag() == Tag::String { Ok(value) } else { call.text_in(Form::Plain, &value).await }
}

pub fn length(call: &Call<'_>) -> Outcome {
    Ok(call.get(0).count().into())
}

async fn to_int(call: &Call<'_>) -> Outcome {
    let value = call.get(0);
    if value.tag() == Tag::Int {
        return Ok(value);
    }
    if value.tag() == Tag::Float {
        return int_of(call, value.to_float().trunc());
    }
    if value.tag() == Tag::String {
        return parse_int(call, value.as_text());
    }
    if value.tag() == Tag::Extension {
        return call.delegate();
    }
    converted(call, Role::Int, Tag::Int).await
}

fn parse_int(call: &Call<'_>, text: &str) -> Outcome {
    let is_negative = call.has_at(text, "-", 0)?;
    let start = (is_negative || call.has_at(text, "+", 0)?) as i32;
    let mut is_valid = start < text.size();
    // It is summed below 0, where there is room for one more.
    let mut sum: i64 = 0;
    for at in start..text.size() {
        let digit = (text.byte(at) - '0' as i32) as i64;
        is_valid = is_valid && digit >> 4 == 0 && digit < 10 && sum >= (i64::MIN + digit) / 10;
        if is_valid {
            sum = 10 * sum - digit;
        }
    }
    call.spend_bytes(text.size())?;
    if !is_valid || !is_negative && sum == i64::MIN {
        return call.fail(&format!("cannot convert '{text}' to Int"));
    }
    call.exact(if is_negative { sum } else { -sum })
}

/// What the argument's own method gives, which must have the tag `wanted`.
async fn converted(call: &Call<'_>, role: Role, wanted: Tag) -> Outcome {
    let value = call.get(0);
    let name = call.name_of_tag(wanted);
    if !value.has_role(role) {
        return call.fail(&format!("cannot convert {} to {name}", value.type_name()));
    }
    let given = call.call_role(&value, role).await?;
    if wanted == Tag::Float && given.tag() == Tag::Int {
        return Ok(given.widened());
    }
    if given.tag() == wanted || wanted == Tag::Int && call.is_whole(&given) {
        return Ok(given);
    }
    call.fail(&format!(
        "the method for {} must give {name}, not {}",
        call.name(),
        given.type_name()
    ))
}
