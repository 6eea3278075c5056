//! The server of the playground, with its page built in.
//!
//! The page holds all state, and sends its texts with each request, so serving one never reads a
//! file. `playground/src/protocol.ts` is the other side of the types that are serialized here.
//!
//! This crate is internal to `langyard` and may change in any release.

mod analysis;
mod colours;
mod examples;
mod grammar_files;
mod offsets;
mod outline;
mod problems;
mod running;
mod server;

pub use examples::Example;
pub use grammar_files::{File, GrammarFiles};
pub use server::Server;

/// The most that an input may hold, or all the files of a grammar.
pub const MAX_TEXT_BYTES: usize = 4 << 20;
