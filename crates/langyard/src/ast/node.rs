//! Reading an AST.

use std::fmt;

use langyard_ast::{Ast, NodeId, Spec, outline, with_stack};

use super::Kind;
use crate::Span;

/// A node of the common AST.
#[derive(Clone, Copy)]
pub struct Node<'ast> {
    ast: &'ast Ast,
    pub(crate) id: NodeId,
}

/// What one slot of a [`Node`] holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Slot<'ast> {
    /// Nothing.
    Absent,
    /// One node.
    Node(Node<'ast>),
    /// Any number of nodes.
    List(Vec<Node<'ast>>),
    /// The text of a name, a string or a path.
    Text(&'ast str),
    /// The value of an `Int`.
    Int(i64),
    /// The value of a `Float`.
    Float(f64),
}

/// What [`Node::visit`] calls.
pub trait Visitor<'ast> {
    /// Comes before the node's children, and returns whether they are to be visited.
    fn enter(&mut self, node: Node<'ast>) -> bool;

    /// Comes after them, also if they were left out.
    fn leave(&mut self, _node: Node<'ast>) {}
}

impl<'ast> Node<'ast> {
    pub(crate) fn new(ast: &'ast Ast, id: NodeId) -> Self {
        Self { ast, id }
    }

    /// What the node is.
    pub fn kind(self) -> Kind {
        self.ast.kind(self.id)
    }

    /// Where it stands in the source.
    pub fn span(self) -> Span {
        self.ast.span(self.id)
    }

    /// The source text of its span.
    pub fn text(self) -> &'ast str {
        &self.ast.source().text[self.span().range()]
    }

    /// The text of a `Name`, or of the one in the slot `name`.
    pub fn name(self) -> Option<&'ast str> {
        let name = self.ast.name_of(self.id).unwrap_or(self.id);
        self.ast.name_symbol(name).map(|symbol| self.ast.text(symbol))
    }

    /// Each slot that its kind declares, with its name.
    pub fn slots(self) -> impl Iterator<Item = (&'static str, Slot<'ast>)> {
        let names = Spec::of(self.kind()).slots.iter().map(|slot| slot.name);
        names.zip(self.ast.slots(self.id).map(move |slot| match slot {
            langyard_ast::Slot::Absent => Slot::Absent,
            langyard_ast::Slot::Node(id) => Slot::Node(Self { id, ..self }),
            langyard_ast::Slot::List(ids) => {
                Slot::List(ids.iter().map(|&id| Self { id, ..self }).collect())
            }
            langyard_ast::Slot::Text(symbol) => Slot::Text(self.ast.text(symbol)),
            langyard_ast::Slot::Int(value) => Slot::Int(value),
            langyard_ast::Slot::Float(value) => Slot::Float(value),
        }))
    }

    /// The slot of this name, if its kind has one.
    pub fn slot(self, name: &str) -> Option<Slot<'ast>> {
        self.slots().find(|&(own, _)| own == name).map(|(_, slot)| slot)
    }

    /// The one node in the slot of this name, if there is one.
    pub fn child(self, slot: &str) -> Option<Self> {
        if let Slot::Node(child) = self.slot(slot)? { Some(child) } else { None }
    }

    /// The nodes in all its slots.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.ast.children(self.id).map(move |id| Self { id, ..self })
    }

    /// The node and all inside it, children before their parents.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        self.ast.subtree(self.id).map(move |id| Self { id, ..self })
    }

    /// Takes `visitor` through the node and all inside it.
    pub fn visit(self, visitor: &mut impl Visitor<'ast>) {
        if visitor.enter(self) {
            with_stack(|| self.children().for_each(|child| child.visit(visitor)));
        }
        visitor.leave(self);
    }
}

/// The node as an action would write it: on one line, or with `{:#}` on as many as it needs.
impl fmt::Display for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match formatter.alternate() {
            true => outline::write_lines(formatter, self.ast, self.id),
            false => outline::write_line(formatter, self.ast, self.id),
        }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
