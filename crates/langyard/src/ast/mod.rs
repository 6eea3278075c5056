//! The common AST, to which every language is read.
//!
//! A node has a [`Kind`], a span, and the slots that its kind declares. [`reference`](fn@reference) lists them.
//!
//! ```
//! use langyard::Grammar;
//! use langyard::ast::Kind;
//!
//! let ast = Grammar::bundled("mini").unwrap().ast("a.mini", "int n := 1 + 2;")?;
//! let sum = ast.root().descendants().find(|node| node.kind() == Kind::Add).unwrap();
//! assert_eq!(sum.text(), "1 + 2");
//! assert_eq!(sum.child("left").unwrap().to_string(), "Int(1)");
//! # Ok::<(), langyard::Error>(())
//! ```

mod builder;
mod node;

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

pub use builder::{Builder, Rewriter};
pub use langyard_ast::{Argument, Kind, NodeId};
pub use node::{Node, Slot, Visitor};

use crate::{Diagnostic, Error, Grammar, Source};

/// How deeply the nodes of an AST may nest.
pub const MAX_DEPTH: usize = langyard_ast::MAX_DEPTH;

/// A whole program, with its text. It comes from [`Grammar::ast`](crate::Grammar::ast), from
/// [JSON](Self::from_json) or from a [`Builder`].
#[derive(Clone)]
pub struct Ast {
    pub(crate) inner: langyard_ast::Ast,
    /// Those of validators.
    pub(crate) warnings: Vec<Diagnostic>,
    /// What it was read with. A grammar's own scripts have none, which would be a cycle.
    pub(crate) grammar: Option<Grammar>,
}

/// Every kind of node with its slots and its meaning, as tables in Markdown.
pub fn reference() -> String {
    langyard_ast::reference()
}

impl Ast {
    pub(crate) fn new(inner: langyard_ast::Ast) -> Self {
        Self { inner, warnings: Vec::new(), grammar: None }
    }

    fn with_nodes(&self, inner: langyard_ast::Ast) -> Self {
        Self { inner, warnings: self.warnings.clone(), grammar: self.grammar.clone() }
    }

    /// Its grammar, if that has check scripts.
    pub(crate) fn checked_by(&self) -> Option<&Grammar> {
        self.grammar.as_ref().filter(|it| it.scripts().has_checks())
    }

    /// Reads what [`Self::write_json`] or any other parser has written. `name` is what messages
    /// call `json`.
    ///
    /// # Errors
    ///
    /// If it is not an AST. The error has its place in `json`.
    pub fn from_json(name: &str, json: &str) -> Result<Self, Error> {
        let refuse = |error: Box<Diagnostic>| {
            Error::in_source(&Arc::new(Source::new(name, json)), vec![*error])
        };
        langyard_ast::json::read(name, json).map(Self::new).map_err(refuse)
    }

    /// The node of the kind `Program`.
    pub fn root(&self) -> Node<'_> {
        Node::new(&self.inner, self.inner.root())
    }

    /// The text in which the spans lie.
    pub fn source(&self) -> &Source {
        self.inner.source()
    }

    /// What keeps the program from being compiled, in source order: syntax errors above all. What
    /// they left unreadable is a node of the kind `Invalid`.
    pub fn errors(&self) -> &[Diagnostic] {
        self.inner.errors()
    }

    /// The same program, which messages call `name`.
    #[must_use]
    pub fn renamed(&self, name: &str) -> Self {
        let mut ast = self.clone();
        ast.inner.rename(name);
        ast
    }

    /// The same program with its constants folded and its dead branches removed.
    #[must_use]
    pub fn optimized(&self) -> Self {
        let mut inner = langyard_analysis::optimize(&self.inner);
        inner.include_preludes(&[], self.inner.preludes().clone());
        self.with_nodes(inner)
    }

    /// A new AST, in which `replace` has had its say on each node, children first. It returns what
    /// is to stand for the node, or `None` to keep it.
    ///
    /// # Errors
    ///
    /// Those of `replace`, or if a new node cannot stand where the old one did.
    pub fn rewrite(
        &self,
        replace: impl FnMut(Node<'_>, &mut Rewriter) -> Result<Option<NodeId>, Error>,
    ) -> Result<Self, Error> {
        Ok(self.with_nodes(builder::rewrite(&self.inner, replace)?))
    }

    /// Writes the AST and its text as indented JSON, with no line break after it.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        langyard_ast::json::write(out, &self.inner, true)
    }

    /// The same on one line, which is far shorter.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_compact_json(&self, out: impl Write) -> io::Result<()> {
        langyard_ast::json::write(out, &self.inner, false)
    }
}

/// The root, as [`Node`] shows it.
impl fmt::Display for Ast {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(formatter)
    }
}

impl fmt::Debug for Ast {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Ast")
            .field("root", &self.root())
            .field("errors", &self.errors())
            .finish()
    }
}
