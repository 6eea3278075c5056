//! Packages and compiled programs: building them, opening them, and importing from them.
//!
//! This crate is internal to `langyard` and may change in any release.

pub mod archive;
mod assets;
mod compiled;
mod imports;
mod libraries;
mod package;

pub use assets::{Private, assets_of};
pub use compiled::{compile, is_compiled, is_intact_compiled, warnings_for_compiled};
pub use imports::{Origin, ProgramImports};
pub use libraries::Libraries;
pub use package::{Package, Part, build, packed_manifest, parts, place};
