//! The code that reads the input: tests of the next byte, classes and scans.

use indexmap::IndexSet;
use langyard_plan::{ByteSet, Class, END_BYTE, Wide};
use langyard_syntax::cpu::MAX_SCANNED_RANGES;

use crate::writer::{Writer, emit};

/// A set with more ranges is looked up in a table.
const MAX_COMPARED_RANGES: usize = 2;

/// The constants that the code refers to.
#[derive(Default)]
pub struct Tables {
    sets: IndexSet<ByteSet>,
    wide: IndexSet<Vec<(char, char)>>,
}

pub fn literal(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii()).replace(r"\x00", r"\0")
}

/// A pattern for the members of a set that has some.
pub fn pattern(set: ByteSet) -> String {
    let byte = |byte: u8| {
        if byte.is_ascii_graphic() {
            format!("b'{}'", byte.escape_ascii())
        } else {
            byte.to_string()
        }
    };
    let ranges = set.ranges().into_iter().map(|range| match range.into_inner() {
        (first, last) if first == last => byte(first),
        (first, last) => format!("{}..={}", byte(first), byte(last)),
    });
    ranges.collect::<Vec<_>>().join(" | ")
}

impl Tables {
    /// Whether the next byte is in `set`.
    pub fn test(&mut self, set: ByteSet) -> String {
        match (set.ranges().len(), (!set).ranges().len()) {
            (0, _) => "false".to_owned(),
            (_, 0) => "true".to_owned(),
            (own, others) if own <= MAX_COMPARED_RANGES.min(others) => {
                format!("matches!(byte(text, pos), {})", pattern(set))
            }
            (_, others) if others <= MAX_COMPARED_RANGES => {
                format!("!matches!(byte(text, pos), {})", pattern(!set))
            }
            _ => {
                // Eight sets share a table, to spare the cache.
                let index = self.sets.insert_full(set).0;
                format!("SETS_{}[byte(text, pos) as usize] & {} != 0", index / 8, 1 << (index % 8))
            }
        }
    }

    /// Takes one character, or else runs `fail`.
    pub fn class(&mut self, class: &Class, fail: &str) -> String {
        let wide = match &class.wide {
            Wide::None => String::new(),
            Wide::All => format!(
                "else if {} {{ pos += wide_length(byte(text, pos)) }} ",
                self.test(ByteSet::WIDE)
            ),
            Wide::Ranges(ranges) => {
                let (test, index) =
                    (self.test(ByteSet::WIDE), self.wide.insert_full(ranges.to_vec()).0);
                format!(
                    "else if !{test} {{ {fail} }} else if let Some(next) = run.wide(pos, WIDE_{index}) {{ pos = next }} "
                )
            }
        };
        format!("if {} {{ pos += 1 }} {wide}else {{ {fail} }}", self.test(class.ascii))
    }

    pub fn scan(&mut self, class: &Class) -> String {
        let (sure, rest) =
            (self.scan_bytes(class.sure_bytes()), Class { ascii: ByteSet::NONE, ..class.clone() });
        match class.wide {
            Wide::Ranges(_) => format!("loop {{ {sure} {} }}", self.class(&rest, "break")),
            _ => sure,
        }
    }

    /// `set` has all of [`ByteSet::WIDE`] or none.
    pub fn scan_bytes(&mut self, set: ByteSet) -> String {
        debug_assert!(!set.contains(END_BYTE));
        let is_negated = set.overlaps(ByteSet::WIDE);
        let listed = if is_negated { ByteSet::ASCII - set } else { set };
        let ranges: Vec<(u8, u8)> =
            listed.ranges().into_iter().map(|range| range.into_inner()).collect();
        match ranges.len() <= MAX_SCANNED_RANGES {
            true => format!("pos = scan(text, pos, {ranges:?}, {is_negated});"),
            false => format!("while {} {{ pos += 1 }}", self.test(set)),
        }
    }

    pub fn write(&self, out: &mut Writer) {
        for (index, sets) in Vec::from_iter(&self.sets).chunks(8).enumerate() {
            let bits = |byte| {
                sets.iter().rev().fold(0, |bits, set| bits << 1 | u8::from(set.contains(byte)))
            };
            emit!(
                out,
                "static SETS_{index}: [u8; 256] = *{};",
                literal(&Vec::from_iter((0..=u8::MAX).map(bits)))
            );
        }
        for (index, ranges) in self.wide.iter().enumerate() {
            let ranges = ranges.iter().map(|(first, last)| {
                format!("('{}', '{}')", first.escape_unicode(), last.escape_unicode())
            });
            emit!(
                out,
                "static WIDE_{index}: &[(char, char)] = &[{}];",
                ranges.collect::<Vec<_>>().join(", ")
            );
        }
    }
}
