//! Between byte offsets and the protocol's positions.

use std::sync::Arc;

use gen_lsp_types::{Position, Range};
use langyard::{Source, Span};

/// Units are counted per block, so that a position on a very long line is cheap too.
const BLOCK_BYTES: usize = 256;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

pub struct Lines {
    pub source: Arc<Source>,
    encoding: Encoding,
    starts: Vec<usize>,
    units_before_block: Vec<usize>,
}

impl Encoding {
    pub const ALL: [(&str, Self); 3] =
        [("utf-8", Self::Utf8), ("utf-16", Self::Utf16), ("utf-32", Self::Utf32)];

    pub fn units(self, bytes: &[u8]) -> usize {
        let characters = || bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match self {
            _ if bytes.is_ascii() => bytes.len(),
            Self::Utf8 => bytes.len(),
            Self::Utf16 => characters() + bytes.iter().filter(|&&byte| byte >= 0xF0).count(),
            Self::Utf32 => characters(),
        }
    }
}

impl Lines {
    pub fn new(source: Arc<Source>, encoding: Encoding) -> Self {
        let bytes = source.text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let totals = bytes.chunks(BLOCK_BYTES).scan(0, |total, block| {
            *total += encoding.units(block);
            Some(*total)
        });
        Self {
            starts: [0].into_iter().chain(breaks.map(|at| at + 1)).collect(),
            units_before_block: [0].into_iter().chain(totals).collect(),
            encoding,
            source,
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let offset = self.source.text.floor_char_boundary(offset).min(self.line(line).end);
        let character = self.units_before(offset) - self.units_before(self.starts[line]);
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A position past the end of its line or of the text is that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let text = &self.source.text;
        if line as usize >= self.starts.len() {
            return text.len();
        }
        let (line, mut units) = (self.line(line as usize), 0);
        let past = text[line.range()].char_indices().find(|(_, it)| {
            units += self.encoding.units(it.encode_utf8(&mut [0; 4]).as_bytes());
            units > character as usize
        });
        past.map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    /// Whether a position lies between the two halves of a surrogate pair.
    pub fn splits_pair(&self, position: Position) -> bool {
        let offset = self.offset(position);
        self.encoding == Encoding::Utf16
            && self.source.text[offset..].starts_with(|it: char| it.len_utf16() == 2)
            && self.position(offset) != position
    }

    /// Without its line break.
    pub fn line(&self, line: usize) -> Span {
        let (text, start) = (&self.source.text, self.starts[line]);
        let next = self.starts.get(line + 1).copied().unwrap_or(text.len());
        Span::new(start, start + text[start..next].trim_end_matches(['\n', '\r']).len())
    }

    fn units_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        self.units_before_block[block]
            + self.encoding.units(&self.source.text.as_bytes()[block * BLOCK_BYTES..offset])
    }
}
