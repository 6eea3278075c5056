//! The tags of values. Both engines and the JavaScript loader take them from this one list.

use std::ops::BitOr;

macro_rules! tags {
    ($($(#[$doc:meta])* $tag:ident = $number:literal $type_name:literal,)+) => {
        /// The numbers are part of the format of a `.clbin`. Compiled code tests for ranges of them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tag {
            $($(#[$doc])* $tag = $number,)+
        }

        impl Tag {
            /// In the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$tag),+];

            /// What programs and messages call the type.
            pub const fn type_name(self) -> &'static str {
                match self {
                    $(Self::$tag => $type_name,)+
                }
            }
        }
    };
}

tags! {
    /// In a variable or a field that has not been declared. Programs never see it.
    Unset = 0 "Void",
    Void = 1 "Void",
    Null = 2 "Null",
    Bool = 3 "Bool",
    Int = 4 "Int",
    Float = 5 "Float",
    /// From here on, a value is an object on the heap. The first four have a length.
    String = 6 "String",
    Array = 7 "Array",
    Tuple = 8 "Tuple",
    Record = 9 "Record",
    Object = 10 "Object",
    Struct = 11 "Struct",
    Function = 12 "Fun",
    Class = 13 "Class",
    Structure = 14 "Fun",
    Enum = 15 "Enum",
    Variant = 16 "Enum",
    Promise = 17 "Promise",
    /// An engine's own object, such as a cell or an error on its way.
    Hidden = 18 "Void",
    /// Of a kind that the engines know nothing of, such as a date. It has its own name of its type.
    Extension = 19 "Extension",
}

/// A set of tags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags(pub u32);

impl Tags {
    pub const fn of(tag: Tag) -> Self {
        Self(1 << tag as u32)
    }

    #[inline(always)]
    pub fn contains(self, tag: Tag) -> bool {
        self.0 >> tag as u32 & 1 != 0
    }
}

impl From<Tag> for Tags {
    fn from(tag: Tag) -> Self {
        Self::of(tag)
    }
}

impl BitOr for Tag {
    type Output = Tags;

    fn bitor(self, other: Self) -> Tags {
        Tags(Tags::of(self).0 | Tags::of(other).0)
    }
}
