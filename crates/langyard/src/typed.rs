//! Parsers that are compiled into a program, with a type for each kind of node.
//!
//! `#[derive(langyard::Parser)]` and `langyard generate --target rust` make the types. Each is a
//! [`Node`] under another name, and dereferences to it.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use langyard_syntax::flat::{self, FieldId};

use crate::generated::v1::Engine;
use crate::{Children, Error, Node, Source, Tree};

/// A parser for one grammar. Only generated code implements this.
pub trait Parser: Sized {
    /// The type of the node that holds all others.
    type Root<'tree, M: Mode>: Typed<'tree, Mode = M>;

    #[doc(hidden)]
    fn engine() -> &'static Engine;

    /// Parses a text that is to be right, so that nothing is missing in its tree.
    ///
    /// # Errors
    ///
    /// All the syntax errors, in a text called `input`.
    #[inline]
    fn parse(text: &str) -> Result<TypedTree<'_, Self>, Error> {
        let tree = Self::engine().parse(text);
        match tree.errors() {
            [] => Ok(TypedTree { tree, types: PhantomData }),
            errors => Err(Error::in_source(&Arc::new(Source::new("input", text)), errors.to_vec())),
        }
    }

    /// Parses any text. The tree has its [errors](Tree::errors), and any part of it may be missing.
    #[inline]
    fn recover(text: &str) -> TypedTree<'_, Self, Recovered> {
        TypedTree { tree: Self::engine().parse(text), types: PhantomData }
    }
}

/// Whether the nodes of a tree are sure to be whole: [`Valid`] or [`Recovered`].
pub trait Mode: Copy + fmt::Debug + Eq + 'static + sealed::Sealed {
    /// How an accessor gives a child that the grammar demands.
    type One<T>;

    #[doc(hidden)]
    fn one<T>(child: Option<T>) -> Self::One<T>;
}

/// The mode of a tree without errors. What the grammar demands is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Valid {}

/// The mode of a tree that may have errors. What the grammar demands is an `Option`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovered {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Valid {}
    impl Sealed for super::Recovered {}
}

impl Mode for Valid {
    type One<T> = T;

    #[inline]
    fn one<T>(child: Option<T>) -> T {
        child.expect("the grammar demands this node")
    }
}

impl Mode for Recovered {
    type One<T> = Option<T>;

    #[inline]
    fn one<T>(child: Option<T>) -> Option<T> {
        child
    }
}

/// The struct of a kind of node, or the enum of a choice. Only generated code implements this.
pub trait Typed<'tree>: Copy + Deref<Target = Node<'tree>> {
    /// That of its tree.
    type Mode: Mode;

    #[doc(hidden)]
    fn from_node(node: Node<'tree>) -> Option<Self>;
}

/// A [`Tree`] of the parser `P`, to which it dereferences.
pub struct TypedTree<'text, P, M = Valid> {
    tree: Tree<'text>,
    types: PhantomData<fn() -> (P, M)>,
}

impl<P: Parser, M: Mode> TypedTree<'_, P, M> {
    /// The node that holds all others.
    pub fn root(&self) -> M::One<P::Root<'_, M>> {
        // Recovery may have put a node around a token, to hold what it skipped.
        let root = self.tree.root();
        M::one(
            std::iter::once(root).chain(flat::children_backward(root)).find_map(Typed::from_node),
        )
    }

    /// Every node of the type `T`, children before their parents.
    pub fn all<'tree, T: Typed<'tree, Mode = M>>(&'tree self) -> impl Iterator<Item = T> {
        self.tree.nodes().filter_map(T::from_node)
    }

    /// The node as a `T`, if it is one and belongs to this tree.
    pub fn cast<'tree, T: Typed<'tree, Mode = M>>(&'tree self, node: Node<'tree>) -> Option<T> {
        Some(node).filter(|&node| flat::share_tree(node, self.tree.root())).and_then(T::from_node)
    }

    /// The innermost node of the type `T` that covers the byte at `offset`.
    pub fn at<'tree, T: Typed<'tree, Mode = M>>(&'tree self, offset: usize) -> Option<T> {
        std::iter::successors(self.tree.node_at(offset), Node::parent).find_map(T::from_node)
    }

    /// The same tree with a copy of its text, so that it borrows nothing.
    pub fn into_owned(self) -> TypedTree<'static, P, M> {
        TypedTree { tree: self.tree.into_owned(), types: PhantomData }
    }
}

impl<'text, P, M> Deref for TypedTree<'text, P, M> {
    type Target = Tree<'text>;

    fn deref(&self) -> &Tree<'text> {
        &self.tree
    }
}

impl<P, M> Clone for TypedTree<'_, P, M> {
    fn clone(&self) -> Self {
        Self { tree: self.tree.clone(), types: PhantomData }
    }
}

impl<P, M> fmt::Display for TypedTree<'_, P, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.fmt(formatter)
    }
}

impl<P, M> fmt::Debug for TypedTree<'_, P, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.fmt(formatter)
    }
}

/// The children that one accessor gives, in source order. Those that are missing are left out.
#[derive(Clone, Debug)]
pub struct Many<'tree, T> {
    pub(crate) children: Children<'tree>,
    pub(crate) field: FieldId,
    pub(crate) item: PhantomData<T>,
}

impl<'tree, T: Typed<'tree>> Iterator for Many<'tree, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.children
            .by_ref()
            .filter(|&child| flat::raw(child).field == self.field)
            .find_map(T::from_node)
    }
}

impl<'tree, T: Typed<'tree>> FusedIterator for Many<'tree, T> {}
