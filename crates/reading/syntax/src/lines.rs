//! From offsets to lines and columns.

use std::fmt;

use crate::Span;

/// Characters are counted per block, so that a column on a very long line is cheap too.
const BLOCK_BYTES: usize = 256;

/// A line and a column, both counted from 1. Columns count code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The line. LF, CRLF and CR each end one.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.line, self.column)
    }
}

/// Turns byte offsets into lines and columns. Every method takes the text it was built from.
#[derive(Clone, Debug)]
pub struct LineIndex {
    line_starts: Vec<usize>,
    characters_before_block: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let later = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
            .map(|at| at + 1);
        let totals = bytes.chunks(BLOCK_BYTES).scan(0, |total, block| {
            *total += count_characters(block);
            Some(*total)
        });
        Self {
            line_starts: [first].into_iter().chain(later).collect(),
            characters_before_block: [0].into_iter().chain(totals).collect(),
        }
    }

    /// The position of `offset`, which is clamped to the text.
    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset).max(self.line_starts[0]);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before_line = self.characters_before(text, self.line_starts[line - 1]);
        Position { line, column: self.characters_before(text, offset) - before_line + 1 }
    }

    /// The text of a line, counted from 1, without its line break.
    pub fn line(&self, text: &str, line: usize) -> Span {
        let start = self.line_starts[line - 1];
        let next = self.line_starts.get(line).copied().unwrap_or(text.len());
        Span::new(start, start + text[start..next].trim_end_matches(['\n', '\r']).len())
    }

    /// The offset of a line and a column, if the text has that place.
    pub fn offset(&self, text: &str, line: usize, column: usize) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        let end = self.line_starts.get(line).map_or(text.len(), |next| next - 1);
        let wanted = self.characters_before(text, start).checked_add(column.checked_sub(1)?)?;
        let block = self.characters_before_block.partition_point(|&before| before <= wanted) - 1;
        let from = text.ceil_char_boundary((block * BLOCK_BYTES).min(text.len()));
        let mut offsets = text[from..].char_indices().map(|(at, _)| from + at).chain([text.len()]);
        offsets.nth(wanted - self.characters_before(text, from)).filter(|&at| at <= end)
    }

    fn characters_before(&self, text: &str, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        let rest = &text.as_bytes()[block * BLOCK_BYTES..offset];
        self.characters_before_block[block] + count_characters(rest)
    }
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(text: &str, offset: usize) -> String {
        LineIndex::new(text).position(text, offset).to_string()
    }

    #[test]
    fn each_kind_of_line_break_ends_one_line() {
        assert_eq!(position("a\nb\r\nc\rd", 7), "4:1");
        assert_eq!(position("a\r\nb", 2), "1:3");
    }

    #[test]
    fn columns_count_code_points_across_blocks() {
        let text = format!("\n{}x", "é".repeat(1000));
        assert_eq!(position(&text, 2001), "2:1001");
    }

    #[test]
    fn a_position_leads_back_to_its_offset() {
        let text = format!("a\r\n{}x\n", "€".repeat(200));
        let lines = LineIndex::new(&text);
        for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
            let Position { line, column } = lines.position(&text, offset);
            assert_eq!(lines.offset(&text, line, column), Some(offset));
        }
        assert_eq!(
            [(1, 4), (0, 1), (4, 1), (3, 2)]
                .map(|(line, column)| lines.offset(&text, line, column)),
            [None; 4]
        );
    }

    #[test]
    fn a_byte_order_mark_takes_no_column() {
        assert_eq!(position("\u{feff}ab", 4), "1:2");
        assert_eq!(position("\u{feff}ab", 0), "1:1");
    }

    #[test]
    fn an_offset_outside_the_text_is_clamped() {
        assert_eq!(position("aé", 2), "1:2");
        assert_eq!(position("aé", 99), "1:3");
    }
}
