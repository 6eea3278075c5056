//! The common AST, which every language is read to, and the actions that build it.
//!
//! `kinds.rs` declares every node once. The [`View`] that passes match on, the checks of the
//! [`Builder`], the JSON form, the outline and the reference page all derive from that list.
//!
//! This crate is internal to `langyard` and may change in any release. It knows no one language.

pub mod actions;
mod builder;
mod declare;
pub mod json;
mod kinds;
mod operators;
pub mod outline;
mod placement;
mod reference;
mod tree;

pub use builder::{Argument, Builder, MAX_DEPTH};
pub use declare::{Holds, SlotSpec, Sort, Spec};
pub use kinds::{BinaryOp, Kind, Modifier, Setting, StepOp, UnaryOp, View};
pub use reference::reference;
pub use tree::{Ast, Modifiers, NodeId, Slot, Symbol};

/// Runs `work` with enough stack for a few more levels of a walk over an AST.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}
