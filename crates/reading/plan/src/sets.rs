//! Sets of bytes, classes of characters, and the filter for keywords.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, RangeInclusive, Sub};
use std::sync::Arc;

/// What engines read past the last byte. UTF-8 never contains it, so no class matches it.
pub const END_BYTE: u8 = 0xFF;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ByteSet(pub(super) [u64; 4]);

impl ByteSet {
    pub const NONE: Self = Self([0; 4]);
    pub const ALL: Self = Self([u64::MAX; 4]);
    pub const ASCII: Self = Self([u64::MAX, u64::MAX, 0, 0]);
    /// The bytes of characters beyond ASCII.
    pub const WIDE: Self = Self([0, 0, u64::MAX, u64::MAX >> 1]);

    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::NONE;
        for byte in bytes {
            set.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        }
        set
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        [0, 64, 128, 192].into_iter().zip(self.0).flat_map(|(base, mut bits)| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros() as u8)?;
                bits &= bits - 1;
                Some(base + lowest)
            })
        })
    }

    /// The set as the fewest ranges.
    pub fn ranges(self) -> Vec<RangeInclusive<u8>> {
        let mut ranges: Vec<RangeInclusive<u8>> = Vec::new();
        for byte in self.bytes() {
            match ranges.last_mut() {
                Some(last) if last.end() + 1 == byte => *last = *last.start()..=byte,
                _ => ranges.push(byte..=byte),
            }
        }
        ranges
    }
}

impl BitOr for ByteSet {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for ByteSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for ByteSet {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Not for ByteSet {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|bits| !bits))
    }
}

impl Sub for ByteSet {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.bitand(!other)
    }
}

impl fmt::Debug for ByteSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[")?;
        for range in self.ranges() {
            write!(formatter, "{}", range.start().escape_ascii())?;
            if range.len() > 1 {
                write!(formatter, "-{}", range.end().escape_ascii())?;
            }
        }
        formatter.write_str("]")
    }
}

/// A set of characters, split so that ASCII needs no decoding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub ascii: ByteSet,
    pub wide: Wide,
}

/// Which characters beyond ASCII a [`Class`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wide {
    None,
    All,
    /// Sorted, disjoint and inclusive.
    Ranges(Arc<[(char, char)]>),
}

impl Class {
    /// `ranges` must be sorted, and neither overlap nor touch.
    pub fn new(ranges: impl IntoIterator<Item = (char, char)>) -> Self {
        let mut ascii = ByteSet::NONE;
        let mut wide = Vec::new();
        for (first, last) in ranges {
            if first.is_ascii() {
                ascii |= ByteSet::of(first as u8..=last.min('\x7F') as u8);
            }
            if !last.is_ascii() {
                wide.push((first.max('\u{80}'), last));
            }
        }
        let wide = match wide[..] {
            [] => Wide::None,
            [('\u{80}', char::MAX)] => Wide::All,
            _ => Wide::Ranges(wide.into()),
        };
        Self { ascii, wide }
    }

    pub fn any() -> Self {
        Self { ascii: ByteSet::ASCII, wide: Wide::All }
    }

    pub fn of_ascii(bytes: &[u8]) -> Self {
        Self { ascii: ByteSet::of(bytes.iter().copied()), wide: Wide::None }
    }

    /// The bytes with which a member may begin.
    pub fn first_bytes(&self) -> ByteSet {
        if self.wide == Wide::None { self.ascii } else { self.ascii | ByteSet::WIDE }
    }

    /// The bytes that belong to a member wherever they stand, with no need to decode.
    pub fn sure_bytes(&self) -> ByteSet {
        if self.wide == Wide::All { self.ascii | ByteSet::WIDE } else { self.ascii }
    }

    #[inline]
    pub fn contains(&self, character: char) -> bool {
        match &self.wide {
            _ if character.is_ascii() => self.ascii.contains(character as u8),
            Wide::None => false,
            Wide::All => true,
            Wide::Ranges(ranges) => {
                let index = ranges.partition_point(|&(_, last)| last < character);
                ranges.get(index).is_some_and(|&(first, _)| first <= character)
            }
        }
    }

    /// The length of the member that stands at `pos`, if one does.
    #[inline]
    pub fn match_at(&self, text: &str, pos: usize) -> Option<usize> {
        let character = text.get(pos..)?.chars().next()?;
        self.contains(character).then(|| character.len_utf8())
    }
}

/// Tells most names from keywords with one look-up and no branch per keyword.
///
/// It hashes a word's first eight bytes. A hit only means that the word may be a keyword.
#[derive(Clone, Debug)]
pub struct KeywordFilter {
    pub table: Box<[bool; Self::SLOTS]>,
    /// Whether some keyword is caseless. ASCII is then folded, and any other byte is a hit.
    pub folds_case: bool,
}

impl KeywordFilter {
    pub const SLOTS: usize = 2048;
    pub const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
    pub const SHIFT: u32 = u64::BITS - Self::SLOTS.ilog2();
    pub const CASE_BITS: u64 = 0x2020_2020_2020_2020;
    pub const WIDE_BITS: u64 = 0x8080_8080_8080_8080;

    /// A caseless keyword must be spelt with the ASCII form of each letter that has one.
    pub fn new<'a>(keywords: impl IntoIterator<Item = &'a str>, folds_case: bool) -> Self {
        let mut filter = Self { table: Box::new([false; Self::SLOTS]), folds_case };
        for keyword in keywords {
            filter.table[Self::slot(folds_case, Self::key(keyword.as_bytes(), 0, keyword.len()))] =
                true;
        }
        filter
    }

    #[inline]
    pub fn may_hold(&self, text: &[u8], start: usize, end: usize) -> bool {
        Self::slot_of(self.folds_case, text, start, end).is_none_or(|slot| self.table[slot])
    }

    /// Where to look a word up, unless it is a hit anyway.
    #[inline]
    pub fn slot_of(folds_case: bool, text: &[u8], start: usize, end: usize) -> Option<usize> {
        let key = Self::key(text, start, end);
        (!folds_case || key & Self::WIDE_BITS == 0).then(|| Self::slot(folds_case, key))
    }

    #[inline]
    fn key(text: &[u8], start: usize, end: usize) -> u64 {
        let length = (end - start).min(8);
        match text[start..].first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk) & ((1u128 << (8 * length)) - 1) as u64,
            None => text[start..end].iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)),
        }
    }

    #[inline]
    fn slot(folds_case: bool, key: u64) -> usize {
        let key = if folds_case { key | Self::CASE_BITS } else { key };
        (key.wrapping_mul(Self::MULTIPLIER) >> Self::SHIFT) as usize
    }
}
