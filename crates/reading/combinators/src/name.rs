//! The names of kinds and fields.

use std::sync::atomic::AtomicU16;

/// What a rule is called in a tree.
#[derive(Debug)]
pub struct Name {
    text: &'static str,
    /// Its ids in the default tree, or 0 until it is needed: as a node, as a token and as a field.
    pub(crate) ids: [AtomicU16; 3],
}

/// A rule with a name, which `rules!` gives it.
pub trait Named {
    /// It must be a `static`, and the same each time.
    fn name() -> &'static Name;
}

impl Name {
    /// # Panics
    ///
    /// Unless `text` is letters, digits and `_` of ASCII. For a `static`, that is a compile error.
    pub const fn new(text: &'static str) -> Self {
        let mut rest = text.as_bytes();
        while let [first, after @ ..] = rest {
            assert!(
                first.is_ascii_alphanumeric() || *first == b'_',
                "a name has only letters, digits and `_`"
            );
            rest = after;
        }
        Self { text, ids: [const { AtomicU16::new(0) }; 3] }
    }

    /// The name itself.
    pub fn as_str(&self) -> &'static str {
        self.text
    }
}
