//! Rounding to a decimal place.
//!
//! It works on the digits that a number prints with, so `1.005` rounds up as it does on paper,
//! though the nearest float lies just below it.

use langyard_core::Tag;

use crate::failure::Outcome;
use crate::library::Call;
use crate::library::primitives::Utf8;

const MAX_FIXED_DIGITS: i32 = 100;
/// No float has a digit that is farther from the point.
const MAX_PLACES: i32 = 400;

pub fn to_fixed(call: &Call<'_>) -> Outcome {
    let digits = call.int(1)?;
    if digits < 0 || digits > MAX_FIXED_DIGITS as i64 {
        return call.refuse("there can be 0 to 100 digits");
    }
    if !call.float(0)?.is_finite() {
        return call.number_text(&call.get(0));
    }
    rounded_text(call, digits as i32)
}

pub fn round_to_place(call: &Call<'_>) -> Outcome {
    let number = call.get(0);
    let asked = call.int(1)?;
    if !number.to_float().is_finite() {
        return Ok(number);
    }
    let mut places = if asked > MAX_PLACES as i64 { MAX_PLACES } else { asked as i32 };
    if asked < -MAX_PLACES as i64 {
        places = -MAX_PLACES;
    }
    let is_int = number.tag() == Tag::Int;
    let text = rounded_text(call, if is_int && places > 0 { 0 } else { places })?;
    let digits = text.as_text();
    // A tenth of it is read first, since reading too large a number is an error with another message.
    let may_overflow = places < 0 && !(number.to_float() * 2.0).is_finite();
    if !may_overflow || (call.parse_float(&format!("{digits}e-1"))?.to_float() * 10.0).is_finite() {
        let result = call.parse_float(digits)?;
        let exact = call.number_text(&(result.to_float() as i64).into())?;
        if !is_int || exact.count() == text.count() && call.has_at(digits, exact.as_text(), 0)? {
            return Ok(result);
        }
    }
    call.refuse("no Float holds the result")
}

/// The text of the first argument, which is finite, with `places` digits after the point and halves
/// away from zero. A negative count rounds to tens, hundreds and so on.
fn rounded_text(call: &Call<'_>, places: i32) -> Outcome {
    let number = call.number_text(&call.get(0))?;
    let text = number.as_text();
    let mut point = call.search(text, ".", 0)?;
    if point < 0 {
        point = text.size();
    }
    // Digits are numbered by their power of ten. The one that takes a carry is the lowest that is no 9.
    let mut carried = -places;
    let rounds_up = digit_at(text, point, carried - 1) >= 5;
    while rounds_up && digit_at(text, point, carried) == 9 {
        carried += 1;
    }
    let mut digits = call.writer();
    let mut is_zero = true;
    let mut power = point;
    while power >= 0 || power >= -places {
        let kept = if power < carried { 0 } else { digit_at(text, point, power) };
        let digit = kept + (rounds_up && power == carried) as i32;
        is_zero = is_zero && digit == 0;
        digits.append(if power == -1 { "." } else { "" })?;
        if !is_zero || power <= 0 {
            digits.append_part("0123456789", digit, 1)?;
        }
        power -= 1;
    }
    let mut out = call.writer();
    out.append(if !is_zero && text.byte(0) == '-' as i32 { "-" } else { "" })?;
    out.append(digits.finished()?.as_text())?;
    out.finished()
}

/// The digit for a power of ten, in a text whose point is or would be at an offset.
fn digit_at(text: &str, point: i32, power: i32) -> i32 {
    let at = point - power - (power >= 0) as i32;
    if at < 0 || at >= text.size() || text.byte(at) == '-' as i32 {
        return 0;
    }
    text.byte(at) - '0' as i32
}
