//! What is known of a value before the run: the set of tags that it may have.

use std::ops::BitOr;

use langyard_core::Tags;

use crate::code::Word;
use crate::support::constant;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kinds(u32);

macro_rules! kinds {
    ($($name:ident)+) => {$(pub const $name: Kinds = Kinds(1 << constant::$name);)+};
}
kinds!(UNSET VOID NULL BOOL INT FLOAT STRING ARRAY TUPLE RECORD OBJECT STRUCT FUNCTION CLASS STRUCTURE ENUM HIDDEN EXTENSION);

/// Of code that never gives a value, or is not known to yet.
pub const NEVER: Kinds = Kinds(0);
pub const NUMBER: Kinds = Kinds(INT.0 | FLOAT.0);
/// All that a program can see.
pub const ANY: Kinds = Kinds((HIDDEN.0 - VOID.0) | EXTENSION.0);

impl Kinds {
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn when(self, is_so: bool) -> Self {
        if is_so { self } else { NEVER }
    }

    pub fn has_objects(self) -> bool {
        self.0 >= STRING.0
    }

    pub fn is_mixed(self) -> bool {
        self.0.count_ones() > 1
    }

    /// The lowest tag, and how many follow it without a gap.
    pub fn tags(self) -> (i32, i32) {
        let first = self.0.trailing_zeros() % 32;
        (first as i32, (self.0 >> first).trailing_ones() as i32)
    }

    /// What holds such a value.
    pub fn words(self) -> &'static [Word] {
        match self {
            _ if self.is_mixed() => &[Word::I32, Word::I64],
            FLOAT => &[Word::F64],
            NEVER | UNSET | VOID | NULL => &[],
            _ => &[Word::I64],
        }
    }
}

impl From<Tags> for Kinds {
    fn from(tags: Tags) -> Self {
        Self(tags.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
