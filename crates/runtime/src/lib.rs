//! Values, the interpreter, the standard library and limits.
//!
//! A program is compiled to a tree of closures, one for each node, chosen by what its operands
//! are. That [`Module`] never changes and is shared between threads. An [`Instance`] holds what a
//! run changes: the heap, the variables and the caches.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of
//! grammars or syntax trees, and does no IO.

mod address;
mod bridge;
mod call;
mod class;
mod compile;
mod convert;
mod elements;
mod failure;
mod gifts;
mod heap;
mod host;
mod instance;
mod library;
mod machine;
mod members;
mod modules;
mod operators;
mod promise;
mod record;
mod session;
mod stack;
mod tasks;
mod text;
mod value;

pub use address::redact_url;
pub use bridge::{Bridge, Port};
pub use compile::{Module, Purpose, compile};
pub use convert::{Arguments, Callback, type_of};
pub use failure::{Cause, Failure};
pub use gifts::{Clock, Files, Output, Request, Response};
pub use host::{Host, Surroundings};
pub use instance::{Instance, Returned};
pub use library::{Arity, MODULES, oversized_integer, reference};
pub use machine::Limits;
pub use modules::{Linked, Linker};
pub use session::Session;
