//! Formatting, searching and rewriting, on a tree that has every token.
//!
//! The grammar is compiled once more, with a kind of node for each [site](sites): a place in a rule,
//! with what is known about its layout. So nothing here looks at a grammar.
//!
//! This crate is internal to `langyard` and may change in any release. It does no IO.

#[cfg(feature = "tools")]
mod concrete;
#[cfg(feature = "tools")]
pub mod format;
#[cfg(feature = "tools")]
pub mod plain;
#[cfg(feature = "tools")]
pub mod search;
pub mod sites;

#[cfg(feature = "tools")]
pub use concrete::Concrete;

/// Gives the tree of a text, unless that has syntax errors.
#[cfg(feature = "tools")]
pub trait Parse {
    fn parse<'a>(&'a self, text: &'a str) -> Option<Concrete<'a>>;
}
