//! Making an AST in Rust.

use std::sync::Arc;

use super::{Argument, Ast, Kind, Node, NodeId};
use crate::{Diagnostic, Error, Source, Span};

/// Makes an AST from the leaves up, for a parser of your own.
///
/// ```
/// use langyard::ast::{Argument, Builder, Kind};
/// use langyard::{Host, Span};
///
/// let mut builder = Builder::new("sum", "one plus one");
/// let one = Argument::Node(builder.add(Kind::Int, Span::new(0, 3), &[Argument::Int(1)])?);
/// let sum = builder.add(Kind::Add, Span::new(0, 12), &[one, one])?;
/// let program = Host::new().compile(&builder.finish(sum)?)?;
/// assert_eq!(program.instance().run::<i64>(())?, 2);
/// # Ok::<(), langyard::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    inner: langyard_ast::Builder,
}

/// Makes the new nodes of [`Ast::rewrite`].
#[derive(Debug)]
pub struct Rewriter {
    inner: langyard_ast::Builder,
    /// By old node, what stands for it.
    rewritten: Vec<NodeId>,
}

impl Builder {
    /// A builder for nodes whose spans lie in `text`, which messages call `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { inner: langyard_ast::Builder::new(Arc::new(Source::new(name, text))) }
    }

    /// A new node, which may then be used any number of times. Empty slots at the end may be left out.
    ///
    /// # Errors
    ///
    /// If the arguments do not fit the kind's slots, the span is not in the text, or the node is
    /// [too deep](super::MAX_DEPTH).
    pub fn add(
        &mut self,
        kind: Kind,
        span: Span,
        arguments: &[Argument<'_>],
    ) -> Result<NodeId, Error> {
        self.inner.add(kind, span, arguments).map_err(Error::new)
    }

    /// The AST with this root. A root that is no `Program` becomes the only statement of one.
    ///
    /// # Errors
    ///
    /// If the root is neither, or nodes that are used again and again make the AST too large.
    pub fn finish(self, root: NodeId) -> Result<Ast, Error> {
        self.inner.finish(root).map(Ast::new).map_err(Error::new)
    }
}

impl Rewriter {
    /// The same as [`Builder::add`].
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn add(
        &mut self,
        kind: Kind,
        span: Span,
        arguments: &[Argument<'_>],
    ) -> Result<NodeId, Error> {
        self.inner.add(kind, span, arguments).map_err(Error::new)
    }

    /// What stands for an old node: for the present one, a copy with its children rewritten.
    ///
    /// # Errors
    ///
    /// If the node's turn has not come yet.
    pub fn rewritten(&self, old: Node<'_>) -> Result<NodeId, Error> {
        let new = self.rewritten.get(old.id.index()).copied();
        new.ok_or_else(|| Error::new("this node has not been rewritten yet"))
    }
}

pub fn rewrite(
    ast: &langyard_ast::Ast,
    mut replace: impl FnMut(Node<'_>, &mut Rewriter) -> Result<Option<NodeId>, Error>,
) -> Result<langyard_ast::Ast, Error> {
    let refuse = |node, why: String| {
        Error::in_source(ast.source(), vec![Diagnostic::error(ast.span(node), why)])
    };
    let mut rewriter =
        Rewriter { inner: langyard_ast::Builder::new(ast.source().clone()), rewritten: Vec::new() };
    for node in ast.subtree(ast.root()) {
        let copy = rewriter.inner.copy(ast, node, |child| rewriter.rewritten[child.index()]);
        rewriter.rewritten.push(copy.map_err(|why| refuse(node, why))?);
        if let Some(new) = replace(Node::new(ast, node), &mut rewriter)? {
            rewriter.rewritten[node.index()] = new;
        }
    }
    let root = rewriter.rewritten[ast.root().index()];
    rewriter.inner.finish_in_place_of(root, ast).map_err(|why| refuse(ast.root(), why))
}
