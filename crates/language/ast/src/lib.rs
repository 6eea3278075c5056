//! The common AST, which every language is read to, and the actions that build it.
//!
//! `kinds.rs` declares every node once. The [`View`] that passes match on, the checks of the
//! [`Builder`], the JSON form, the outline and the reference page all derive from that list.
//!
//! This crate is internal to `langyard` and may change in any release. It knows no one language.

pub mod actions;
mod builder;
mod conventions;
mod decimals;
mod declare;
mod equations;
pub mod json;
mod kinds;
mod migration;
mod operators;
pub mod outline;
mod patterns;
mod placement;
mod preludes;
mod reference;
mod settings;
mod tree;

pub use builder::{Argument, Builder, MAX_DEPTH};
pub use conventions::{Conventions, ENTRY_FUNCTION, role_named};
pub use declare::{Holds, SlotSpec, Sort, Spec};
pub use kinds::{BinaryOp, Kind, Modifier, RangeOp, Setting, StepOp, UnaryOp, View};
pub use langyard_core::{Truth, with_stack};
pub use operators::Operator;
pub use preludes::Prelude;
pub use reference::reference;
pub use tree::{Ast, Modifiers, NodeId, Slot, Symbol};
