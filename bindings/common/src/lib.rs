//! What the packages for Python and JavaScript share: their options and their answers as plain data.

#[cfg(feature = "grammars")]
mod ast;
#[cfg(feature = "grammars")]
mod grammars;
#[cfg(feature = "grammars")]
mod models;
mod offsets;
mod problems;
#[cfg(feature = "grammars")]
mod programs;
#[cfg(feature = "grammars")]
mod rewriting;
#[cfg(feature = "grammars")]
mod stated;
#[cfg(feature = "grammars")]
mod stepping;

#[cfg(feature = "grammars")]
pub use ast::ast_data;
#[cfg(feature = "grammars")]
pub use grammars::{GrammarOptions, GrammarSource, notation_named};
#[cfg(feature = "grammars")]
pub use models::{Linking, ModelQuestion, ask_model};
pub use offsets::{Offsets, Units};
#[cfg(feature = "grammars")]
pub use problems::Fault;
pub use problems::{Problem, Wording};
#[cfg(feature = "grammars")]
pub use programs::{Callee, Compiled, Outside, Setup};
#[cfg(feature = "grammars")]
pub use rewriting::Rewriting;
