//! Write a grammar, get a language.
//!
//! A [`Grammar`] is loaded from text at run time, and parses text to a [`Tree`]:
//!
//! ```
//! let grammar = langyard::Grammar::from_yard(r#"
//!     skip space = " "+;
//!     token number = [0-9]+;
//!
//!     expr     = number | add | multiply;
//!     add      = left:expr "+" right:expr;
//!     multiply = left:expr "*" right:expr;
//!
//!     precedence left multiply > left add;
//! "#)?;
//!
//! let tree = grammar.parse("1 + 2 * 3");
//! assert!(tree.errors().is_empty());
//! assert_eq!(tree.root().kind(), "add");
//! assert_eq!(tree.root().child_by_field("right").unwrap().text(), "2 * 3");
//! # Ok::<(), langyard::Error>(())
//! ```
//!
//! # Features
//!
//! `native` adds [`Engine::Native`], which compiles grammars to machine code through wasmtime.

#![warn(missing_docs)]

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
mod manual {}

mod authoring;
mod error;
mod grammar;
mod output;
mod report;
mod text;
mod tokens;
mod tree;

pub use authoring::{Outcome, Step};
pub use error::Error;
pub use grammar::{Grammar, Options};
pub use langyard_parser::Engine;
pub use langyard_syntax::{
    Children, Cursor, Diagnostic, Label, MAX_INPUT_BYTES, Node, Position, Severity, Span, Visit,
    Walk,
};
pub use report::{Report, Style};
pub use text::decode;
pub use tokens::Token;
pub use tree::Tree;
