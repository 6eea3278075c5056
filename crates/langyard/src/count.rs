//! The number of ways in which a text can be read.

use std::fmt;

use langyard_parser::earley::BigUint;

/// A number of derivations, from [`Grammar::count`](crate::Grammar::count). It is shown as its
/// digits, however many, or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count(pub(crate) Option<BigUint>);

impl Count {
    /// The number, if it is finite and fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.0.as_ref()?.try_into().ok()
    }

    /// Whether a rule can go round in a circle without taking any text.
    pub fn is_infinite(&self) -> bool {
        self.0.is_none()
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(number) => number.fmt(formatter),
            None => formatter.write_str("infinite"),
        }
    }
}
