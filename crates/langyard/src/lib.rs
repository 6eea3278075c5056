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
//! With actions, it also gives an [`Ast`], which a [`Host`] checks and compiles to a [`Program`]:
//!
//! ```
//! use langyard::{Grammar, Host};
//!
//! let wist = Grammar::bundled("wist/pricing").unwrap();
//! let host = Host::new().parameter::<f64>("weight").parameter::<f64>("rate");
//! let program = host.compile(&wist.ast("postage", "weight * rate + 4")?)?;
//! assert_eq!(program.instance().run::<f64>((3.0, 2.5))?, 11.5);
//! # Ok::<(), langyard::Error>(())
//! ```
//!
//! # Features
//!
//! `native` adds [`Engine::Native`], which compiles grammars to machine code through wasmtime.

#![warn(missing_docs)]

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/extending.md")]
#[doc = include_str!("../../../docs/migrating.md")]
mod manual {}

pub mod ast;
mod authoring;
mod checks;
mod count;
mod error;
mod grammar;
mod host;
mod imports;
pub mod inspect;
mod loader;
mod notations;
mod output;
mod program;
mod reader;
mod report;
mod session;
mod text;
mod tiers;
mod tokens;
mod tree;

pub use ast::Ast;
pub use authoring::{Outcome, Step};
pub use checks::{Checker, Checks};
pub use count::Count;
pub use error::Error;
pub use grammar::{Grammar, Options};
pub use host::Host;
pub use imports::Imports;
pub use langyard_parser::Engine;
pub use langyard_runtime::{Arguments, Callback, Cause, Files, Limits, Request, Response};
pub use langyard_syntax::{
    Children, Cursor, Diagnostic, Label, MAX_INPUT_BYTES, Node, Position, Severity, Source, Span,
    Visit, Walk,
};
pub use loader::{Loader, Module};
pub use notations::{Converted, Notation};
pub use program::{Instance, Program};
pub use report::{Report, Style};
pub use session::Session;
pub use text::decode;
pub use tokens::Token;
pub use tree::Tree;
