//! Values, the interpreter, the standard library and limits.
//!
//! The core is compiled to bytecode. That [`Module`] never changes and is shared between threads. An
//! [`Instance`] holds what a run changes: the heap, the variables and the caches.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of the
//! common AST, and has no clock, disk, thread or stack switch of its own.

mod address;
mod bridge;
mod bytecode;
mod call;
mod capabilities;
mod class;
mod comparison;
mod convert;
pub mod debug;
mod elements;
mod explanation;
mod extensions;
mod facts;
mod failure;
mod heap;
mod host;
mod instance;
mod iteration;
mod library;
mod machine;
mod members;
mod modules;
mod operators;
mod promise;
mod record;
mod sandbox;
mod tasks;
mod text;
mod value;
mod vm;

pub use address::redact_url;
pub use bridge::extensions::OWNER as EXTENSION_OWNER;
pub use bridge::{Bridge, Port};
pub use bytecode::{Module, compile};
pub use capabilities::{Clock, Files, Output, Platform, Request, Response};
pub use convert::{Arguments, Callback, Dynamic, MAX_DEPTH as MAX_VALUE_DEPTH, Variadic};
pub use explanation::{Condition, EXPLAINER};
pub use extensions::{Decimal, HostKind, time_since_1970};
pub use facts::{Facts, Schema};
pub use failure::{Cause, Failure};
pub use host::{Description, Host, Use};
pub use instance::Instance;
pub use library::{MODULES, reference};
pub use machine::Limits;
pub use members::builtin_members;
pub use modules::{Linked, Linker, not_found};
pub use sandbox::Sandbox;
