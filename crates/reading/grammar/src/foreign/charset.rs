//! The character classes of JavaScript's regular expressions, without flags.

use langyard_plan::Class;
use regex_syntax::hir::ClassUnicode;

use super::Scanner;
use crate::Fallible;
use crate::classes::{from_unicode, of_ranges, range_of_codes};

const SPACES: [(char, char); 10] = [
    ('\t', '\r'),
    (' ', ' '),
    ('\u{A0}', '\u{A0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200A}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202F}', '\u{202F}'),
    ('\u{205F}', '\u{205F}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{FEFF}', '\u{FEFF}'),
];

enum Member {
    /// A character, or half of one.
    Code(u32),
    Class(ClassUnicode),
}

/// What `.` matches.
pub fn dot() -> Class {
    let mut breaks = of_ranges([('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')]);
    breaks.negate();
    from_unicode(&breaks)
}

/// Reads from the `[` on.
pub fn read(scanner: &mut Scanner<'_>) -> Fallible<Class> {
    let start = scanner.start();
    scanner.expect("[")?;
    let (is_negated, mut ranges) = (scanner.touch("^"), Vec::new());
    while !scanner.touch("]") {
        let next = |scanner: &mut Scanner<'_>| {
            member(scanner).ok_or_else(|| scanner.error(start, "this charset has no closing `]`"))
        };
        let first = next(scanner)?;
        let is_range = !scanner.rest().starts_with("-]") && scanner.touch("-");
        match (first, is_range.then(|| next(scanner)).transpose()?) {
            (Member::Code(low), Some(Member::Code(high))) if low > high => {
                return Err(scanner.error(start, "the ends of this range are in the wrong order"));
            }
            (Member::Code(low), Some(Member::Code(high))) => add(&mut ranges, low, high),
            (first, last) => {
                for member in [first]
                    .into_iter()
                    .chain(last)
                    .chain(is_range.then_some(Member::Code('-'.into())))
                {
                    match member {
                        Member::Code(code) => add(&mut ranges, code, code),
                        Member::Class(class) => {
                            ranges.extend(class.iter().map(|it| (it.start(), it.end())))
                        }
                    }
                }
            }
        }
    }
    let mut class = of_ranges(ranges);
    if is_negated {
        class.negate();
    }
    Ok(from_unicode(&class))
}

/// A range over all the halves of characters stands for all the characters that have halves.
fn add(ranges: &mut Vec<(char, char)>, low: u32, high: u32) {
    ranges.extend(range_of_codes(low, high));
    ranges.extend(
        (low <= 0xD800 && (0xDFFF..=0xFFFF).contains(&high)).then_some(('\u{10000}', char::MAX)),
    );
}

fn member(scanner: &mut Scanner<'_>) -> Option<Member> {
    let first = scanner.character().filter(|it| !matches!(it, '\n' | '\r'))?;
    if first != '\\' {
        return Some(Member::Code(first.into()));
    }
    let escaped = scanner.character()?;
    let mut class = match escaped.to_ascii_lowercase() {
        'd' => of_ranges([('0', '9')]),
        'w' => of_ranges([('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
        's' => of_ranges(SPACES),
        _ => return Some(Member::Code(code(scanner, escaped).unwrap_or(escaped.into()))),
    };
    if escaped.is_ascii_uppercase() {
        class.negate();
    }
    Some(Member::Class(class))
}

fn code(scanner: &mut Scanner<'_>, escaped: char) -> Option<u32> {
    match escaped {
        '0' => Some(0),
        'x' => scanner.hexadecimal(2),
        'u' => scanner.hexadecimal(4),
        'c' if scanner.rest().starts_with(|it: char| it.is_ascii_alphabetic()) => {
            scanner.character().map(|it| u32::from(it) % 32)
        }
        _ => "btnvfr".find(escaped).map(|index| 8 + index as u32),
    }
}
