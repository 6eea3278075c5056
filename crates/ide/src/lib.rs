//! Answers for editors, as plain data.
//!
//! A [`Workspace`] holds the unsaved texts. A file is called by its real path, and a place in it is
//! a byte offset. Nothing is computed in part: an answer comes from the whole text as it is now, and
//! what is kept between answers is first compared with the texts that it was made from.
//!
//! This crate is internal to `langyard` and may change in any release. It knows no protocol.

mod answers;
mod files;
mod grammars;
mod languages;
mod models;
mod programs;
mod syntax;
mod trial;
mod workspace;

pub use answers::*;
pub use files::real_name;
pub use grammars::{built_in_files, highlight_grammar};
pub use languages::Named;
pub use langyard_analysis::types::survey::Category;
pub use workspace::Workspace;
