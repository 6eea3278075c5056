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
//! A parser can also be [compiled into your program](typed), or [written as types](combinators).
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `grammars`, the default | [`Grammar`], [`Host`] and all that goes with them. Without it, a build is much shorter |
//! | `derive` | `#[derive(Parser)]` |
//! | `native` | [`Engine::Native`], a JIT that compiles grammars to machine code through wasmtime |
//! | `wasm` | [`Backend::Wasm`] and `Host::to_wasm`, which compile programs to WebAssembly |
//! | `generate` | `Grammar::to_rust`, `to_npm_package`, `to_python`, `to_html` and `to_svgs` |

#![warn(missing_docs)]

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/rust.md")]
#[doc = include_str!("../../../docs/guides/embedding.md")]
#[doc = include_str!("../../../docs/guides/rule-languages.md")]
#[doc = include_str!("../../../docs/guides/modelling-languages.md")]
#[doc = include_str!("../../../docs/guides/formatting.md")]
#[doc = include_str!("../../../docs/guides/searching.md")]
#[doc = include_str!("../../../docs/guides/preludes.md")]
#[doc = include_str!("../../../docs/guides/other-tools.md")]
mod manual {}

#[cfg(feature = "grammars")]
pub mod ast;
#[cfg(feature = "grammars")]
mod authoring;
#[cfg(feature = "grammars")]
#[doc(hidden)]
pub mod bindings;
#[cfg(feature = "grammars")]
mod checks;
pub mod combinators;
#[cfg(feature = "grammars")]
mod concrete;
#[cfg(feature = "grammars")]
mod count;
#[cfg(feature = "grammars")]
mod docs;
mod error;
#[cfg(feature = "grammars")]
mod format;
#[cfg(feature = "generate")]
mod generate;
#[doc(hidden)]
pub mod generated;
#[cfg(feature = "grammars")]
mod grammar;
#[cfg(feature = "grammars")]
mod host;
#[cfg(feature = "grammars")]
mod host_type;
#[cfg(feature = "grammars")]
mod imports;
#[cfg(feature = "grammars")]
pub mod inspect;
#[cfg(feature = "grammars")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "grammars")]
mod loader;
#[cfg(feature = "grammars")]
mod model;
#[cfg(feature = "grammars")]
mod notations;
mod output;
#[cfg(feature = "grammars")]
mod platform;
#[cfg(feature = "grammars")]
mod program;
#[cfg(feature = "grammars")]
mod reader;
mod report;
#[cfg(feature = "grammars")]
mod saved;
#[cfg(feature = "grammars")]
mod schema;
#[cfg(feature = "grammars")]
mod scripts;
#[cfg(feature = "grammars")]
mod search;
#[cfg(feature = "grammars")]
mod session;
#[cfg(feature = "grammars")]
mod surroundings;
#[cfg(feature = "grammars")]
mod text;
#[cfg(feature = "wasm")]
mod tiering;
mod tokens;
mod tree;
pub mod typed;
#[cfg(feature = "wasm")]
mod wasm;

#[cfg(feature = "grammars")]
pub use ast::Ast;
#[cfg(feature = "grammars")]
pub use authoring::{TraceOutcome, TraceStep};
#[cfg(feature = "grammars")]
pub use checks::{Checker, Checks};
#[cfg(feature = "grammars")]
pub use count::Count;
pub use error::Error;
#[cfg(feature = "grammars")]
pub use format::FormatOptions;
#[cfg(feature = "grammars")]
pub use grammar::{Grammar, Options};
#[cfg(feature = "grammars")]
pub use host::{Backend, Host};
#[cfg(feature = "grammars")]
pub use host_type::HostType;
#[cfg(feature = "grammars")]
pub use imports::Imports;
#[cfg(feature = "derive")]
pub use langyard_derive::Parser;
#[cfg(feature = "grammars")]
pub use langyard_grammar::notations::Notation;
#[cfg(feature = "grammars")]
pub use langyard_parser::Engine;
#[cfg(feature = "grammars")]
pub use langyard_runtime::{
    Arguments, Callback, Cause, Condition, Facts, Files, Limits, Request, Response,
};
pub use langyard_syntax::{
    Children, Cursor, Diagnostic, Label, MAX_INPUT_BYTES, Node, Position, Severity, Source, Span,
    Visit, Walk,
};
#[cfg(feature = "grammars")]
pub use loader::{Loader, Module};
#[cfg(feature = "grammars")]
pub use model::{Linker, Model, ModelFile};
#[cfg(feature = "grammars")]
pub use notations::Converted;
#[cfg(feature = "grammars")]
pub use program::{Instance, Program};
pub use report::{Report, Style};
#[cfg(feature = "grammars")]
pub use schema::Schema;
#[cfg(feature = "grammars")]
pub use search::{Match, Pattern};
#[cfg(feature = "grammars")]
pub use session::Session;
#[cfg(feature = "grammars")]
pub use text::decode;
pub use tokens::Token;
pub use tree::Tree;
pub use typed::Parser;
