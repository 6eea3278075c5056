//! A project: its manifest, and the source files in its folders.
//!
//! This crate is internal to `langyard` and may change in any release. It builds on the public API.
//! Editors need it, so it only reads, and knows nothing of packages, WebAssembly or the network.

pub mod disk;
mod foreign;
pub mod installed;
pub mod languages;
mod manifest;
mod sandbox;
mod sources;
#[cfg(not(target_family = "wasm"))]
mod walk;

use langyard::Error;

pub use langyard::internals::Sandbox;
pub use manifest::{MANIFEST_NAMES, Manifest, Project, read_schema};
pub use sandbox::check_library;
pub use sources::{Sources, ending, imports_of};
#[cfg(not(target_family = "wasm"))]
pub use walk::{GitIgnores, Walk};

pub type Outcome<T = ()> = Result<T, Error>;

pub fn fail<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Error::new(message))
}

/// Says what was being done when an error came.
pub trait Context<T> {
    fn context(self, doing: impl FnOnce() -> String) -> Outcome<T>;
}

impl<T, E: std::fmt::Display> Context<T> for Result<T, E> {
    fn context(self, doing: impl FnOnce() -> String) -> Outcome<T> {
        self.map_err(|why| Error::new(format!("{}: {why}", doing())))
    }
}
