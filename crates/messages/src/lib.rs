//! Gives each diagnostic its code, and words it from a catalogue.
//!
//! The parser, the checker and both engines speak English, which is also what a program's `catch` sees.
//! A message is matched against the English catalogue only when it is shown, and the values of its
//! holes go into the entry of the same code in another. So compiled programs need no catalogue.
//!
//! This crate is internal to `langyard` and may change in any release.

mod catalog;
mod projects;
mod template;
mod wording;

pub use catalog::{Catalog, LOCALES};
pub use projects::Wordings;
pub use wording::{OTHER, Wording};
