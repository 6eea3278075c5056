//! The playground as a static site, and a server for it that can also save the files that were named.
//!
//! The page does all the work, in a worker. `playground/src/site.ts` is the other side of the types
//! that are serialized here.
//!
//! This crate is internal to `langyard` and may change in any release.

mod examples;
mod file;
mod grammar_files;
mod server;
mod site;

pub use examples::{Example, Setting};
pub use file::File;
pub use grammar_files::GrammarFiles;
pub use server::Server;
pub use site::export;

/// The most that one file may hold.
pub const MAX_TEXT_BYTES: usize = 4 << 20;
