//! The core: the small language that the interpreter and the WebAssembly emitter know.
//!
//! In it, each name is resolved, each test of truth is written out, and a language's conventions
//! have been applied. It is a tree, since WebAssembly has only structured control.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of the
//! common AST, and of no language.

mod arity;
mod conversion;
mod expr;
mod hook;
mod module;
mod operators;
mod roles;
mod tags;

pub use arity::Arity;
pub use conversion::Conversion;
pub use expr::{Access, Class, Constant, Expr, Label, Member, MemberFlags, Primitive};
pub use hook::Hook;
pub use module::{
    ExprId, Flavor, Function, FunctionId, Module, Node, Parameter, Storage, Style, Text, Truth,
    Variable, VariableId,
};
pub use operators::{Arithmetic, Comparison, Unary};
pub use roles::Role;
pub use tags::{Tag, Tags};

/// Runs `work` with enough stack for a few more levels of a walk over a tree.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(all(feature = "grow-stack", not(target_family = "wasm")))]
    return stacker::maybe_grow(128 << 10, 2 << 20, work);
    #[cfg(any(not(feature = "grow-stack"), target_family = "wasm"))]
    work()
}
