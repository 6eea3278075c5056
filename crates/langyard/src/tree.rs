//! The result of a parse.

#[cfg(feature = "grammars")]
use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use langyard_syntax::flat::{FlatTree, Names};

use crate::generated::v1::Engine;
use crate::{Diagnostic, Node, Position, Token, output, tokens};

/// The result of a parse: the text, its nodes, and any errors.
///
/// It borrows the text and the grammar; [`Tree::into_owned`] frees it of both.
///
/// The nodes lie in one array, 16 bytes each. The first move to a parent, child or sibling adds
/// 8 bytes a node for links, and the first line or column adds an index of the lines.
#[derive(Clone)]
pub struct Tree<'a> {
    pub(crate) origin: Origin<'a>,
    flat: FlatTree<'a>,
    errors: Vec<Diagnostic>,
}

/// What has made a tree, and can list its tokens.
#[derive(Clone)]
pub(crate) enum Origin<'a> {
    #[cfg(feature = "grammars")]
    Loaded(Cow<'a, crate::Grammar>),
    Generated(&'static Engine),
    Combinators(std::marker::PhantomData<&'a ()>),
}

impl<'a> Tree<'a> {
    #[inline]
    pub(crate) fn new(origin: Origin<'a>, flat: FlatTree<'a>, errors: Vec<Diagnostic>) -> Self {
        Self { origin, flat, errors }
    }

    pub(crate) fn names(&self) -> &Names {
        self.flat.names()
    }

    /// The syntax errors, in source order. A text that the grammar accepts has none. Where there are
    /// any, the tree is that of the repaired text, with [missing](Node::is_missing) and
    /// [error](Node::is_error) nodes.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// The node that holds all others.
    pub fn root(&self) -> Node<'_> {
        self.flat.root()
    }

    /// Every node, children before their parents. This is the fastest way to see them all.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        self.flat.nodes()
    }

    /// The innermost node that covers the byte at `offset`.
    pub fn node_at(&self, offset: usize) -> Option<Node<'_>> {
        self.flat.node_at(offset)
    }

    /// The text that was parsed.
    pub fn text(&self) -> &str {
        self.flat.text()
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        self.flat.position(offset)
    }

    /// Every token, with punctuation, blanks and comments. Their texts join up to the input.
    ///
    /// The tree does not store these, so each call parses the text again.
    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        tokens::list(self).into_iter()
    }

    /// The comments among [`Self::tokens`].
    pub fn comments(&self) -> impl Iterator<Item = Token<'_>> {
        self.tokens().filter(Token::is_comment)
    }

    /// The same tree with a copy of its text, so that it borrows nothing.
    pub fn into_owned(self) -> Tree<'static> {
        let origin = match self.origin {
            #[cfg(feature = "grammars")]
            Origin::Loaded(grammar) => Origin::Loaded(Cow::Owned(grammar.into_owned())),
            Origin::Generated(engine) => Origin::Generated(engine),
            Origin::Combinators(_) => Origin::Combinators(std::marker::PhantomData),
        };
        Tree { origin, flat: self.flat.into_owned(), errors: self.errors }
    }

    /// Writes the tree for people to read: a line for each node, with its place.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_outline(&self, mut out: impl Write) -> io::Result<()> {
        output::outline(&mut out, self)
    }

    /// Writes the tree as JSON on one line, with no line break after it.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        output::json(&mut out, self.root(), None)
    }
}

/// The root on one line, as [`Node`] shows it.
impl fmt::Display for Tree<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(formatter)
    }
}

impl fmt::Debug for Tree<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tree")
            .field("root", &format_args!("{self}"))
            .field("errors", &self.errors)
            .finish()
    }
}
