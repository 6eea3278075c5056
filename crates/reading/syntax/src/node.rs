//! Views into a [`FlatTree`]. None of them recurses, so the depth of a tree is never a danger.

use std::borrow::Cow;
use std::fmt;
use std::iter::FusedIterator;

use crate::flat::{ERROR_KIND, FlatTree, MISSING, NO_FIELD, RawNode};
use crate::{Position, Span};

/// One node of a syntax tree: a small handle that is free to copy.
#[derive(Clone, Copy)]
pub struct Node<'tree> {
    pub(crate) tree: &'tree FlatTree<'tree>,
    pub(crate) index: u32,
}

impl<'tree> Node<'tree> {
    #[inline]
    pub(crate) fn new(tree: &'tree FlatTree<'tree>, index: u32) -> Self {
        Self { tree, index }
    }

    /// The name of the rule that made the node, or `literal` or `error`.
    #[inline]
    pub fn kind(&self) -> &'tree str {
        &self.tree.names.kinds[usize::from(self.raw().kind)].name
    }

    /// The label of the alternative that matched, in a notation that has such: `Add` for ANTLR's `# Add`.
    #[inline]
    pub fn alternative_label(&self) -> Option<&'tree str> {
        self.tree.names.alternative(self.raw().kind)
    }

    /// The label under which the node stands in its parent.
    #[inline]
    pub fn field(&self) -> Option<&'tree str> {
        let field = self.raw().field & !MISSING;
        (field != NO_FIELD).then(|| self.tree.names.fields[usize::from(field)].as_str())
    }

    /// From the start of the node's first token to the end of its last.
    #[inline]
    pub fn span(&self) -> Span {
        Span::new(self.raw().start as usize, self.raw().end as usize)
    }

    /// The source text of the whole node.
    #[inline]
    pub fn text(&self) -> &'tree str {
        &self.tree.text[self.span().range()]
    }

    /// The texts of the node's tokens, joined. Unlike [`Self::text`], it lacks what a `.bnf` grammar
    /// omits, and in other notations all that makes no token.
    pub fn flat(&self) -> Cow<'tree, str> {
        if !self.is_token() {
            let inside =
                (self.first_descendant()..self.index).map(|index| Self::new(self.tree, index));
            return inside
                .filter(Self::is_token)
                .map(|token| token.flat())
                .collect::<String>()
                .into();
        }
        let (text, Span { mut start, end }) = (&*self.tree.text, self.span());
        let gaps = &self.tree.gaps[self.tree.gaps.partition_point(|gap| gap.start < start)..];
        let mut joined = String::new();
        for gap in gaps.iter().take_while(|gap| gap.end <= end) {
            joined += &text[start..gap.start];
            start = gap.end;
        }
        if joined.is_empty() {
            text[start..end].into()
        } else {
            (joined + &text[start..end]).into()
        }
    }

    /// The line and column at which the node starts.
    pub fn position(&self) -> Position {
        self.tree.position(self.span().start)
    }

    /// Whether the node is a leaf with text, as opposed to a node that may have children.
    #[inline]
    pub fn is_token(&self) -> bool {
        self.tree.names.kinds[usize::from(self.raw().kind)].is_token
    }

    /// Whether the node stands for text that could not be parsed.
    pub fn is_error(&self) -> bool {
        self.raw().kind == ERROR_KIND
    }

    /// Whether the node is not in the text, and was supplied to recover from an error.
    pub fn is_missing(&self) -> bool {
        self.raw().field & MISSING != 0
    }

    /// The node that holds this one, unless this is the root.
    pub fn parent(&self) -> Option<Self> {
        self.at(self.tree.parent(self.index))
    }

    /// The next child of this node's parent.
    pub fn next_sibling(&self) -> Option<Self> {
        self.at(self.tree.next_sibling(self.index))
    }

    /// The previous child of this node's parent.
    pub fn previous_sibling(&self) -> Option<Self> {
        let first = self.first_descendant();
        (first > self.parent()?.first_descendant()).then(|| Self::new(self.tree, first - 1))
    }

    /// The node's children, in source order.
    pub fn children(&self) -> Children<'tree> {
        Children { next: self.at(self.tree.first_child(self.index)) }
    }

    /// The first child under the label `field`.
    pub fn child_by_field(&self, field: &str) -> Option<Self> {
        self.children_by_field(field).next()
    }

    /// Every child under the label `field`.
    pub fn children_by_field<'field>(
        &self,
        field: &'field str,
    ) -> impl Iterator<Item = Self> + use<'tree, 'field> {
        self.children().filter(move |child| child.field() == Some(field))
    }

    /// This node and all inside it, each parent before its children.
    pub fn descendants(&self) -> impl Iterator<Item = Self> + use<'tree> {
        self.walk().filter_map(|visit| match visit {
            Visit::Enter(node) => Some(node),
            Visit::Leave(_) => None,
        })
    }

    /// Enters and leaves this node and all inside it, in source order.
    pub fn walk(&self) -> Walk<'tree> {
        Walk { cursor: self.cursor(), next: Some(Visit::Enter(*self)) }
    }

    /// A cursor that starts here and stays inside this node.
    pub fn cursor(&self) -> Cursor<'tree> {
        Cursor { node: *self, depth: 0 }
    }

    #[inline]
    pub(crate) fn raw(&self) -> &'tree RawNode {
        &self.tree.nodes[self.index as usize]
    }

    #[inline]
    pub(crate) fn first_descendant(&self) -> u32 {
        self.index - self.raw().descendants
    }

    fn at(&self, index: Option<u32>) -> Option<Self> {
        index.map(|index| Self::new(self.tree, index))
    }
}

/// Two handles are equal if they stand for the same node of the same tree.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.index == other.index
    }
}

impl Eq for Node<'_> {}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {:?}", self.kind(), self.span().range())
    }
}

/// The node on one line: `(add left:(number "1") right:(name "x"))`.
impl fmt::Display for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for visit in self.walk() {
            let Visit::Enter(node) = visit else {
                formatter.write_str(")")?;
                continue;
            };
            if node != *self {
                formatter.write_str(" ")?;
                if let Some(field) = node.field() {
                    write!(formatter, "{field}:")?;
                }
            }
            write!(formatter, "({}", node.kind())?;
            if node.is_missing() {
                formatter.write_str(" MISSING")?;
            } else if node.is_token() {
                write!(formatter, " {:?}", node.flat())?;
            }
        }
        Ok(())
    }
}

/// The children of a [`Node`], in source order.
#[derive(Clone, Debug)]
pub struct Children<'tree> {
    next: Option<Node<'tree>>,
}

impl<'tree> Iterator for Children<'tree> {
    type Item = Node<'tree>;

    fn next(&mut self) -> Option<Node<'tree>> {
        let node = self.next?;
        self.next = node.next_sibling();
        Some(node)
    }
}

impl FusedIterator for Children<'_> {}

/// A place in a tree that moves in constant time. A move that is not possible returns `false`.
#[derive(Clone, Debug)]
pub struct Cursor<'tree> {
    node: Node<'tree>,
    depth: usize,
}

impl<'tree> Cursor<'tree> {
    /// The node that the cursor is on.
    pub fn node(&self) -> Node<'tree> {
        self.node
    }

    /// How far the cursor is below the node where it started.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Moves to the first child.
    pub fn goto_first_child(&mut self) -> bool {
        self.goto(self.node.children().next, self.depth + 1)
    }

    /// Moves to the next sibling.
    pub fn goto_next_sibling(&mut self) -> bool {
        self.depth > 0 && self.goto(self.node.next_sibling(), self.depth)
    }

    /// Moves to the parent.
    pub fn goto_parent(&mut self) -> bool {
        self.depth > 0 && self.goto(self.node.parent(), self.depth - 1)
    }

    fn goto(&mut self, node: Option<Node<'tree>>, depth: usize) -> bool {
        node.map(|node| *self = Self { node, depth }).is_some()
    }
}

/// One step of a [`Walk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit<'tree> {
    /// Comes before the node's children.
    Enter(Node<'tree>),
    /// Comes after the node's children.
    Leave(Node<'tree>),
}

/// Enters and leaves every node of a subtree, in source order.
#[derive(Clone, Debug)]
pub struct Walk<'tree> {
    cursor: Cursor<'tree>,
    next: Option<Visit<'tree>>,
}

impl<'tree> Iterator for Walk<'tree> {
    type Item = Visit<'tree>;

    fn next(&mut self) -> Option<Visit<'tree>> {
        let visit = self.next?;
        let cursor = &mut self.cursor;
        self.next = match visit {
            Visit::Enter(_) if cursor.goto_first_child() => Some(Visit::Enter(cursor.node)),
            Visit::Enter(node) => Some(Visit::Leave(node)),
            Visit::Leave(_) if cursor.goto_next_sibling() => Some(Visit::Enter(cursor.node)),
            Visit::Leave(_) => cursor.goto_parent().then_some(Visit::Leave(cursor.node)),
        };
        Some(visit)
    }
}

impl FusedIterator for Walk<'_> {}
