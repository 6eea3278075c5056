//! Stretches of text.

use std::ops::Range;

/// A stretch of text, as UTF-8 byte offsets. The end is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset after the last byte.
    pub end: usize,
}

impl Span {
    /// The span from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The same offsets as a range, to slice text with.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Whether the span covers no text.
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }
}
