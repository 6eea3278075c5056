//! Source positions, diagnostics as data, and the flat syntax tree.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of
//! grammars and does no IO.

pub mod cpu;
mod diagnostic;
pub mod flat;
mod lines;
mod node;
mod span;
mod suggest;
mod wording;

pub use diagnostic::{Diagnostic, Label, Severity, Source};
pub use lines::{LineIndex, Position};
pub use node::{Children, Cursor, Node, Visit, Walk};
pub use span::Span;
pub use suggest::closest;
pub use wording::{MAX_LISTED, list, quote};

/// The longest text that can be parsed, so that every offset fits in 32 bits.
pub const MAX_INPUT_BYTES: usize = 1 << 31;
