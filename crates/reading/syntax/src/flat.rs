//! The tree as engines write it: one array of 16-byte nodes in post-order.
//!
//! Post-order lets an operator wrap its left operand without moving it. A node counts its
//! descendants instead of pointing at them, so a subtree can be copied as plain memory. Links to
//! parents and siblings are built only when somebody navigates.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::{LineIndex, Node, Position, Span};

/// An index into [`Names::kinds`].
pub type KindId = u16;
/// An index into [`Names::fields`].
pub type FieldId = u16;

pub const NO_FIELD: FieldId = 0;
/// The bit of [`RawNode::field`] that marks a node supplied by recovery.
pub const MISSING: u16 = 1 << 15;

/// The kind of text that recovery skipped.
pub const ERROR_KIND: KindId = 0;
/// The kind of a labelled match that has no nodes.
pub const LITERAL_KIND: KindId = 1;

/// One node. Compiled parsers write this layout directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct RawNode {
    pub kind: KindId,
    pub field: FieldId,
    pub start: u32,
    pub end: u32,
    /// How many of the nodes just before this one lie inside it.
    pub descendants: u32,
}

const _: () = assert!(size_of::<RawNode>() == 16);

/// What the ids in a grammar's nodes stand for.
#[derive(Clone, Debug)]
pub struct Names {
    pub kinds: Vec<Kind>,
    pub fields: Vec<String>,
    /// The kind that engines write inside a token, over text that is no part of its value.
    pub gap: Option<KindId>,
    /// Whether any rule may be a leaf, so that people want to see the text of those that are.
    pub has_bare_leaves: bool,
    /// In order, the kinds that stand for one alternative of their rule, each with its label.
    pub alternatives: Vec<(KindId, String)>,
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    /// Whether nodes of this kind have text instead of children.
    pub is_token: bool,
}

impl Default for Names {
    fn default() -> Self {
        let token = |name: &str| Kind { name: name.to_owned(), is_token: true };
        Self {
            kinds: vec![token("error"), token("literal")],
            fields: vec![String::new()],
            gap: None,
            has_bare_leaves: false,
            alternatives: Vec::new(),
        }
    }
}

impl Names {
    #[inline]
    pub fn alternative(&self, kind: KindId) -> Option<&str> {
        let index = self.alternatives.binary_search_by_key(&kind, |it| it.0).ok()?;
        Some(&self.alternatives[index].1)
    }
}

/// A text and its nodes. The last node is the root.
#[derive(Clone, Debug)]
pub struct FlatTree<'text> {
    pub(crate) text: Cow<'text, str>,
    pub(crate) nodes: Vec<RawNode>,
    pub(crate) names: Cow<'text, Arc<Names>>,
    /// What tokens leave out, in order.
    pub(crate) gaps: Vec<Span>,
    links: OnceLock<Box<[Links]>>,
    lines: OnceLock<Box<LineIndex>>,
}

#[derive(Clone, Copy, Debug)]
struct Links {
    parent: u32,
    /// For a node with children, the first of them. For any other node, the largest subtree that
    /// begins with it, which is the next sibling of the node before it in the array.
    onward: u32,
}

impl<'text> FlatTree<'text> {
    /// `nodes` must be one whole tree.
    #[inline]
    pub fn new(text: &'text str, nodes: Vec<RawNode>, names: &'text Arc<Names>) -> Self {
        Self::with_names(text, nodes, Cow::Borrowed(names))
    }

    #[inline]
    pub fn with_names(
        text: &'text str,
        mut nodes: Vec<RawNode>,
        names: Cow<'text, Arc<Names>>,
    ) -> Self {
        debug_assert_eq!(nodes.last().map(|root| root.descendants as usize + 1), Some(nodes.len()));
        let gaps = if names.gap.is_some() { take_gaps(&mut nodes, &names) } else { Vec::new() };

        Self {
            text: text.into(),
            nodes,
            names,
            gaps,
            links: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    pub fn into_owned(self) -> FlatTree<'static> {
        let Self { text, nodes, names, gaps, links, lines } = self;
        let names = Cow::Owned(names.into_owned());
        FlatTree { text: text.into_owned().into(), nodes, names, gaps, links, lines }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, self.nodes.len() as u32 - 1)
    }

    /// Every node, children before their parents.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        (0..self.nodes.len() as u32).map(|index| Node::new(self, index))
    }

    /// The innermost node that covers the byte at `offset`.
    pub fn node_at(&self, offset: usize) -> Option<Node<'_>> {
        // Ends never decrease in post-order.
        let index = self.nodes.partition_point(|node| node.end as usize <= offset);
        let first = (index < self.nodes.len()).then(|| Node::new(self, index as u32));
        std::iter::successors(first, Node::parent).find(|node| node.span().start <= offset)
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| Box::new(LineIndex::new(&self.text)))
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    pub(crate) fn parent(&self, index: u32) -> Option<u32> {
        (index as usize + 1 < self.nodes.len()).then(|| self.links()[index as usize].parent)
    }

    pub(crate) fn first_child(&self, index: u32) -> Option<u32> {
        (self.nodes[index as usize].descendants > 0).then(|| self.links()[index as usize].onward)
    }

    pub(crate) fn next_sibling(&self, index: u32) -> Option<u32> {
        let next = index as usize + 1;
        (self.nodes.get(next)?.descendants == 0).then(|| self.links()[next].onward)
    }

    fn links(&self) -> &[Links] {
        self.links.get_or_init(|| {
            let mut links = vec![Links { parent: 0, onward: 0 }; self.nodes.len()];
            for (index, node) in self.nodes.iter().enumerate() {
                let first = index - node.descendants as usize;
                links[first].onward = index as u32;
                let mut after_child = index;
                while after_child > first {
                    let child = after_child - 1;
                    links[child].parent = index as u32;
                    links[index].onward = child as u32;
                    after_child = child - self.nodes[child].descendants as usize;
                }
            }
            links.into()
        })
    }
}

/// What engines wrote for a node. It is no method, since [`Node`] is public.
#[inline]
pub fn raw<'tree>(node: Node<'tree>) -> &'tree RawNode {
    node.raw()
}

/// Its place in the array.
#[inline]
pub fn index(node: Node<'_>) -> u32 {
    node.index
}

/// The node at a place in the array of another's tree.
#[inline]
pub fn beside(other: Node<'_>, index: u32) -> Node<'_> {
    Node::new(other.tree, index)
}

/// What tells its tree from all others that live.
pub fn address(node: Node<'_>) -> usize {
    node.tree.nodes.as_ptr().addr()
}

pub fn share_tree<'tree>(one: Node<'tree>, other: Node<'tree>) -> bool {
    std::ptr::eq(one.tree, other.tree)
}

/// The children of a node from last to first, which needs no links.
#[inline]
pub fn children_backward(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (tree, first, mut after) = (node.tree, node.first_descendant(), node.index);
    std::iter::from_fn(move || {
        let child = (after > first).then(|| Node::new(tree, after - 1))?;
        after = child.first_descendant();
        Some(child)
    })
}

/// Removes all that lies inside tokens, and returns where that was.
fn take_gaps(nodes: &mut Vec<RawNode>, names: &Names) -> Vec<Span> {
    let (mut gaps, mut kept) = (Vec::new(), 0);
    // For each node, how many were kept before it.
    let mut kept_before: Vec<u32> = Vec::with_capacity(nodes.len());
    for index in 0..nodes.len() {
        let node = nodes[index];
        kept_before.push(kept as u32);
        let first = kept_before[index - node.descendants as usize] as usize;
        if first < kept && names.kinds[usize::from(node.kind)].is_token {
            gaps.extend(
                nodes[first..kept].iter().map(|it| Span::new(it.start as usize, it.end as usize)),
            );
            kept = first;
        }
        nodes[kept] = RawNode { descendants: (kept - first) as u32, ..node };
        kept += 1;
    }
    nodes.truncate(kept);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}

/// Gives each node without tokens an empty span, and keeps every node inside its parent.
///
/// Engines write such a node as starting at the next token and ending after the previous one.
pub fn place_empty_nodes(nodes: &mut [RawNode]) {
    // For each open ancestor: its first descendant, its start, and where its next child starts.
    let mut ancestors: Vec<(usize, u32, u32)> = Vec::new();
    for (index, node) in nodes.iter_mut().enumerate().rev() {
        while ancestors.pop_if(|(first, ..)| index < *first).is_some() {}
        node.start = node.start.min(node.end);
        if let Some((_, lowest, highest)) = ancestors.last_mut() {
            [node.start, node.end] = [node.start, node.end].map(|it| it.clamp(*lowest, *highest));
            *highest = node.start;
        }
        if node.descendants > 0 {
            ancestors.push((index - node.descendants as usize, node.start, node.end));
        }
    }
}
