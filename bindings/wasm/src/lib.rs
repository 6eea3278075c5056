//! The WebAssembly side of `bindings/js`.
//!
//! A request and its reply are each a JSON text and some bytes: a text to parse, say, and its nodes.
//! JavaScript holds no pointer between two requests. So after a trap it can start a new instance,
//! which is how it survives a full stack or memory.

mod abi;
#[cfg(feature = "core")]
mod editor;
#[cfg(feature = "core")]
mod outside;
#[cfg(not(feature = "core"))]
mod recovery;
#[cfg(feature = "core")]
mod requests;
#[cfg(feature = "core")]
mod values;

#[cfg(not(feature = "core"))]
use recovery::answer;
#[cfg(feature = "core")]
use requests::answer;
