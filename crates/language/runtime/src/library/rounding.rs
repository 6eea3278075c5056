//! Rounding to a decimal place.
//!
//! It works on the digits that a number prints with, so `1.005` rounds up as it does on paper,
//! though the nearest float lies just below it.

use crate::value::Value;

/// The text of a number with `places` digits after the point, with halves away from zero. A negative
/// count rounds to tens, hundreds and so on.
pub fn rounded_text(number: &Value, places: i64) -> String {
    let text = match *number {
        Value::Int(whole) => whole.to_string(),
        _ => number.as_float().unwrap_or(f64::NAN).to_string(),
    };
    if !text.ends_with(|it: char| it.is_ascii_digit()) {
        return text;
    }
    let (sign, size) = text.split_at(usize::from(text.starts_with('-')));
    let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
    // The zero in front takes a carry.
    let mut digits = format!("0{whole}{fraction}").into_bytes();
    let point = 1 + whole.len();
    let kept = point.saturating_add_signed(places as isize);
    let rounds_up = digits.get(kept).is_some_and(|&it| it >= b'5');
    digits.resize(kept, b'0');
    if rounds_up && let Some(last) = digits.iter().rposition(|&it| it != b'9') {
        digits[last] += 1;
        digits[last + 1..].fill(b'0');
    }
    digits.resize(kept.max(point), b'0');
    let sign = if digits.iter().all(|&it| it == b'0') { "" } else { sign };
    let digits: String = digits.into_iter().map(char::from).collect();
    let (whole, fraction) = digits.split_at(point);
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    format!("{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." })
}
