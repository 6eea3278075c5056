//! The library counts bytes of UTF-8, and the page counts units of UTF-16.

use std::iter::repeat_n;

use langyard::Span;

/// For each byte of a text and for its end, the number of units before it.
pub struct Offsets(Vec<u32>);

impl Offsets {
    pub fn new(text: &str) -> Self {
        let (mut offsets, mut units) = (Vec::with_capacity(text.len() + 1), 0);
        for character in text.chars() {
            offsets.extend(repeat_n(units, character.len_utf8()));
            units += character.len_utf16() as u32;
        }
        offsets.push(units);
        Self(offsets)
    }

    pub fn of(&self, span: Span) -> [u32; 2] {
        [span.start, span.end].map(|byte| self.0[byte.min(self.0.len() - 1)])
    }
}
