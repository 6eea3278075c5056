//! Brings ASTs from older stored formats up to date.

use crate::{Ast, Kind};

/// What every language did under version 1 of the formats, and must now ask for.
const FIRST_CONVENTIONS: [(Kind, &[&str]); 4] = [
    (Kind::LooseArity, &[]),
    (Kind::RecordSize, &[]),
    (Kind::TypeName, &["Cmx", "Any"]),
    (Kind::TypeName, &["cmx", "Any"]),
];

impl Ast {
    /// The same program with the conventions that it had in a file of version 1.
    pub fn with_first_conventions(mut self) -> Self {
        FIRST_CONVENTIONS.into_iter().for_each(|(kind, texts)| self.add_setting(kind, texts));
        self
    }
}
