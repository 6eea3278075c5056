//! Reads the numbers of a program.

use std::num::IntErrorKind;

/// An optional sign, then decimal digits or those of `0x`, `0o` or `0b`. A `_` means nothing.
pub fn read_int(text: &str) -> Result<i64, String> {
    let (sign, radix, digits) = split(text);
    i64::from_str_radix(&format!("{sign}{digits}"), radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => out_of_range(),
        _ => "this is not a whole number".to_owned(),
    })
}

pub fn out_of_range() -> String {
    format!("this number is out of range: the largest integer is {}", i64::MAX)
}

/// Whether the text is the least integer without its sign.
pub fn is_least_negated(text: &str) -> bool {
    text.len() >= "0x8000000000000000".len() && read_int(&format!("-{text}")) == Ok(i64::MIN)
}

/// An integer as [`read_int`] takes it, and decimal digits may have a fraction and an exponent.
pub fn read_float(text: &str) -> Result<f64, String> {
    let (sign, radix, digits) = split(text);
    let size = match radix {
        10 if digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            digits.parse().ok()
        }
        10 => None,
        _ if digits.is_empty() => None,
        _ => digits.chars().try_fold(0.0, |so_far, digit| {
            Some(so_far * f64::from(radix) + f64::from(digit.to_digit(radix)?))
        }),
    };
    match size {
        Some(size) if size.is_finite() => Ok(if sign == "-" { -size } else { size }),
        Some(_) => Err(format!("this number is out of range: a float is at most {:e}", f64::MAX)),
        None => Err("this is not a number".to_owned()),
    }
}

fn split(text: &str) -> (&str, u32, String) {
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let (radix, digits) = match rest.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &rest[2..]),
        [b'0', b'o' | b'O', ..] => (8, &rest[2..]),
        [b'0', b'b' | b'B', ..] => (2, &rest[2..]),
        _ => (10, rest),
    };
    (if sign.is_empty() { "+" } else { sign }, radix, digits.replace('_', ""))
}
