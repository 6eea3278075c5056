//! The number of ways in which a text can be read.

use std::fmt;

use langyard_general::BigUint;

use crate::Diagnostic;

/// A number of derivations, from [`Grammar::count_derivations`](crate::Grammar::count_derivations).
/// It is shown as its digits, however many, or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    pub(crate) number: Option<BigUint>,
    pub(crate) errors: Vec<Diagnostic>,
}

impl Count {
    /// The number, if it is finite and fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.number.as_ref()?.try_into().ok()
    }

    /// Whether a rule can go round in a circle without taking any text.
    pub fn is_infinite(&self) -> bool {
        self.number.is_none()
    }

    /// The syntax errors, if the number is 0.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.number {
            Some(number) => number.fmt(formatter),
            None => formatter.write_str("infinite"),
        }
    }
}
