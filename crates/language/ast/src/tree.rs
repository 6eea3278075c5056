//! The finished AST: one array of nodes, children before their parents.

use std::sync::Arc;

use indexmap::IndexSet;
use langyard_syntax::{Diagnostic, Source, Span};

use crate::{Kind, Modifier, Prelude, Setting, Spec, View};

pub(crate) const INVALID: &str = "this is not allowed here";

/// Names a node of one AST or builder.
// In an AST, the lower of two ids is inside the other or in an earlier slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

/// A text of one AST. Equal texts have the same symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub(crate) u32);

/// What one slot of a node holds.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'ast> {
    Absent,
    Node(NodeId),
    List(&'ast [NodeId]),
    Text(Symbol),
    Int(i64),
    Float(f64),
}

/// A whole program. Each node has one parent, and the root is a `Program`.
#[derive(Clone, Debug)]
pub struct Ast {
    pub(crate) arena: Arena,
    pub(crate) source: Arc<Source>,
    pub(crate) errors: Vec<Diagnostic>,
    pub(crate) damage: Vec<Span>,
    pub(crate) preludes: Arc<[Prelude]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Arena {
    pub nodes: Vec<Stored>,
    pub slots: Vec<StoredSlot>,
    pub lists: Vec<NodeId>,
    /// The hasher has a random seed, since the texts are the user's.
    pub texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    pub kind: Kind,
    /// Whether an action has made it inside another of its nodes.
    pub is_nested: bool,
    pub height: u16,
    pub start: u32,
    pub end: u32,
    pub first_slot: u32,
    /// How many nodes it consists of, itself included.
    pub size: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StoredSlot {
    Absent,
    Node(NodeId),
    List(u32, u32),
    Text(Symbol),
    Int(i64),
    Float(f64),
}

pub(crate) struct SlotReader<'ast> {
    arena: &'ast Arena,
    next: usize,
}

/// The modifiers around a declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers(u8);

impl Modifiers {
    pub fn has(self, modifier: Modifier) -> bool {
        self.0 & 1 << modifier as u8 != 0
    }
}

impl NodeId {
    /// Ids are dense, so that a pass can keep what it finds in an array.
    #[doc(hidden)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl<'ast> SlotReader<'ast> {
    #[inline(always)]
    pub fn next(&mut self) -> Slot<'ast> {
        self.next += 1;
        self.arena.slot(self.arena.slots[self.next - 1])
    }
}

impl Arena {
    #[inline]
    pub fn slots(&self, node: NodeId) -> impl ExactSizeIterator<Item = Slot<'_>> {
        self.stored_slots(node).iter().map(|&slot| self.slot(slot))
    }

    #[inline]
    pub fn stored_slots(&self, node: NodeId) -> &[StoredSlot] {
        let Stored { kind, first_slot, .. } = self.nodes[node.index()];
        &self.slots[first_slot as usize..][..Spec::of(kind).slots.len()]
    }

    #[inline]
    pub fn nodes_in<'a>(&'a self, slot: &'a StoredSlot) -> &'a [NodeId] {
        match slot {
            StoredSlot::Node(child) => std::slice::from_ref(child),
            &StoredSlot::List(start, end) => &self.lists[start as usize..end as usize],
            _ => &[],
        }
    }

    /// For one who knows from the kind how many slots there are.
    #[inline(always)]
    pub fn read(&self, node: NodeId) -> (Kind, SlotReader<'_>) {
        let Stored { kind, first_slot, .. } = self.nodes[node.index()];
        (kind, SlotReader { arena: self, next: first_slot as usize })
    }

    #[inline(always)]
    fn slot(&self, stored: StoredSlot) -> Slot<'_> {
        match stored {
            StoredSlot::Absent => Slot::Absent,
            StoredSlot::Node(child) => Slot::Node(child),
            StoredSlot::List(start, end) => Slot::List(&self.lists[start as usize..end as usize]),
            StoredSlot::Text(symbol) => Slot::Text(symbol),
            StoredSlot::Int(value) => Slot::Int(value),
            StoredSlot::Float(value) => Slot::Float(value),
        }
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.stored_slots(node).iter().flat_map(|slot| self.nodes_in(slot)).copied()
    }

    pub fn span(&self, node: NodeId) -> Span {
        let Stored { start, end, .. } = self.nodes[node.index()];
        Span::new(start as usize, end as usize)
    }
}

impl Ast {
    pub fn root(&self) -> NodeId {
        NodeId(self.arena.nodes.len() as u32 - 1)
    }

    /// The statements of the program.
    pub fn body(&self) -> &[NodeId] {
        self.program().0
    }

    pub fn settings(&self) -> &[NodeId] {
        self.program().1
    }

    pub fn node_count(&self) -> usize {
        self.arena.nodes.len()
    }

    #[inline]
    pub fn kind(&self, node: NodeId) -> Kind {
        self.arena.nodes[node.index()].kind
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.arena.span(node)
    }

    /// The slots of a node, in the order of its [`Spec`].
    #[inline]
    pub fn slots(&self, node: NodeId) -> impl ExactSizeIterator<Item = Slot<'_>> {
        self.arena.slots(node)
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.arena.children(node)
    }

    /// The node and all inside it, children before their parents.
    pub fn subtree(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (self.first_inside(node).0..=node.0).map(NodeId)
    }

    /// The nodes of these kinds, children first. It is far faster than a view of every node.
    #[inline]
    pub fn all<const N: usize>(&self, kinds: [Kind; N]) -> impl Iterator<Item = NodeId> {
        let nodes = self.arena.nodes.iter().zip(0..);
        nodes.filter(move |(it, _)| kinds.contains(&it.kind)).map(|(_, index)| NodeId(index))
    }

    /// The lowest id in the subtree of a node.
    pub fn first_inside(&self, node: NodeId) -> NodeId {
        NodeId(node.0 + 1 - self.arena.nodes[node.index()].size)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.arena.texts[symbol.index()]
    }

    /// Every name, string and path, once.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.arena.texts.iter().map(|text| &**text)
    }

    /// Gives a text a symbol, as if the program mentioned it.
    pub fn mention(&mut self, text: &str) {
        self.arena.texts.insert(text.into());
    }

    /// The symbol of a text, if the program has it anywhere.
    pub fn symbol(&self, text: &str) -> Option<Symbol> {
        self.arena.texts.get_index_of(text).map(|index| Symbol(index as u32))
    }

    /// The symbol of a `Name`. Any other node, such as an `Invalid` in its place, has none.
    #[inline]
    pub fn name_symbol(&self, node: NodeId) -> Option<Symbol> {
        let (kind, mut slots) = self.arena.read(node);
        (kind == Kind::Name).then(|| slots.next().into())
    }

    /// The text of a `Name`, and an empty one for any other node.
    pub fn name(&self, node: NodeId) -> &str {
        self.name_symbol(node).map_or("", |symbol| self.text(symbol))
    }

    /// The `Name` in the slot `name`: what a declaration or a parameter declares, for one.
    pub fn name_of(&self, node: NodeId) -> Option<NodeId> {
        let place = Spec::of(self.kind(node)).slots.iter().position(|slot| slot.name == "name")?;
        self.slots(node).nth(place)?.into()
    }

    /// A declaration without the modifiers around it, and those.
    pub fn unmodified(&self, mut node: NodeId) -> (NodeId, Modifiers) {
        let mut modifiers = Modifiers::default();
        while Modifier::has(self.kind(node))
            && let View::Modified { op, declaration } = self.view(node)
        {
            modifiers.0 |= 1 << op as u8;
            node = declaration;
        }
        (node, modifiers)
    }

    /// The body of a function without the `Async` around it, and whether there is one.
    pub fn plain_body(&self, body: NodeId) -> (NodeId, bool) {
        match self.view(body) {
            View::Async { body } => (body, true),
            _ => (body, false),
        }
    }

    /// The declarations at the top that other modules may import.
    pub fn exports(&self) -> impl Iterator<Item = NodeId> {
        let declarations = self.body().iter().map(|&statement| self.unmodified(statement));
        let exported = declarations.filter(|(_, modifiers)| modifiers.has(Modifier::Export));
        exported.flat_map(|(node, _)| self.declared_by(node))
    }

    /// Whether an action has made the node inside another, so that the text may have no such thing.
    pub fn is_nested(&self, node: NodeId) -> bool {
        self.arena.nodes[node.index()].is_nested
    }

    /// Changes what messages call the text.
    pub fn rename(&mut self, name: &str) {
        if self.source.name != name {
            name.clone_into(&mut Arc::make_mut(&mut self.source).name);
        }
    }

    pub fn has(&self, setting: Setting) -> bool {
        self.program().1.iter().any(|&node| self.kind(node) == setting.into())
    }

    /// The names of the built-in functions in scope, if the language picks them.
    pub fn builtins(&self) -> Option<impl Iterator<Item = &str>> {
        self.program().1.iter().find_map(|&node| match self.view(node) {
            View::Builtins { names } => Some(names.iter().map(|&name| self.name(name))),
            _ => None,
        })
    }

    /// The text in which the spans lie.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// What keeps the program from running, in source order: syntax errors above all.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// The places that recovery from syntax errors changed or skipped, in source order.
    pub fn damage(&self) -> &[Span] {
        &self.damage
    }

    /// Adds what was found wrong with the program.
    pub fn add_errors(&mut self, errors: impl IntoIterator<Item = Diagnostic>) {
        self.errors.extend(errors);
        self.errors.sort_by_key(|error| error.span.start);
        self.errors.dedup();
    }

    /// A program with an `Invalid` node must not run, so each is an error unless there is another.
    pub(crate) fn with_invalid_nodes_reported(mut self) -> Self {
        if self.errors.is_empty() {
            let error = |node| Diagnostic::error(self.span(node), INVALID);
            self.add_errors(self.all([Kind::Invalid]).map(error).collect::<Vec<_>>());
        }
        self
    }

    pub fn add_damage(&mut self, places: impl IntoIterator<Item = Span>) {
        self.damage.extend(places);
        self.damage.sort_unstable();
        self.damage.dedup();
    }

    fn program(&self) -> (&[NodeId], &[NodeId]) {
        match self.view(self.root()) {
            View::Program { body, settings } => (body, settings),
            _ => unreachable!("the builder makes the root a program"),
        }
    }
}

/// Lets a [`View`] take a slot as the type that its spec promises.
macro_rules! from_slot {
    ($($type:ty: $pattern:pat => $value:expr,)+) => {$(
        impl<'ast> From<Slot<'ast>> for $type {
            #[inline(always)]
            fn from(slot: Slot<'ast>) -> Self {
                let $pattern = slot else { unreachable!("the builder checks each slot") };
                $value
            }
        }
    )+};
}

from_slot! {
    NodeId: Slot::Node(node) => node,
    &'ast [NodeId]: Slot::List(nodes) => nodes,
    Symbol: Slot::Text(symbol) => symbol,
    i64: Slot::Int(value) => value,
    f64: Slot::Float(value) => value,
}

impl From<Slot<'_>> for Option<NodeId> {
    #[inline]
    fn from(slot: Slot<'_>) -> Self {
        if let Slot::Node(node) = slot { Some(node) } else { None }
    }
}
