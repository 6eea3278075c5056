//! The one way to make an AST, which checks each node against its declaration.

use std::collections::HashSet;
use std::sync::Arc;

use langyard_syntax::{Diagnostic, Source, Span};

use crate::tree::{Arena, Stored, StoredSlot};
use crate::{Ast, Holds, Kind, NodeId, Slot, SlotSpec, Sort, Spec, Symbol, placement, with_stack};

/// How deeply nodes may nest. The passes recurse on them.
pub const MAX_DEPTH: usize = 2_000;
/// A chain such as `a + b + c` is flat to its writer, so an operator counts as a part of a level.
pub const OPERATORS_PER_LEVEL: u16 = 25;
pub const MAX_CHAIN: usize = MAX_DEPTH * OPERATORS_PER_LEVEL as usize;

/// A node that is used twice is copied, and copies of copies could fill any memory. So an AST may
/// be this many times as large as what was built, and this much more.
const MAX_GROWTH: (usize, usize) = (8, 100_000);

/// What goes into one slot of a new node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// Nothing, for a slot that may be empty.
    Absent,
    /// One node.
    Node(NodeId),
    /// Any number of nodes.
    List(&'a [NodeId]),
    /// The text of a name, a string or a path.
    Text(&'a str),
    /// The value of an `Int`.
    Int(i64),
    /// The value of a `Float`, which must be finite.
    Float(f64),
}

/// Makes nodes from the leaves up. A node may be used any number of times, or never.
#[derive(Debug)]
pub struct Builder {
    pub(crate) arena: Arena,
    pub(crate) source: Arc<Source>,
    pub(crate) has_equations: bool,
}

impl Builder {
    pub fn new(source: Arc<Source>) -> Self {
        Self { arena: Arena::default(), source, has_equations: false }
    }

    /// With room for about so many nodes.
    pub(crate) fn with_capacity(source: Arc<Source>, nodes: usize) -> Self {
        let (nodes, slots) = (Vec::with_capacity(nodes), Vec::with_capacity(2 * nodes));
        Self { arena: Arena { nodes, slots, ..Arena::default() }, source, has_equations: false }
    }

    /// A new node, or what is wrong with it. Empty slots at the end may be left out.
    pub fn add(
        &mut self,
        kind: Kind,
        span: Span,
        arguments: &[Argument<'_>],
    ) -> Result<NodeId, String> {
        if let (Kind::Unpack, &[Argument::Node(pattern), value]) = (kind, arguments)
            && self.arena.nodes.get(pattern.index()).is_some_and(|it| it.kind == Kind::NamePattern)
        {
            let name = self.arena.children(pattern).next().map_or(Argument::Absent, Argument::Node);
            return self.add_as_given(Kind::Variable, span, &[name, value]);
        }
        self.has_equations |= kind == Kind::Equation;
        match self.has_equations {
            true => self.add_with_functions(kind, span, arguments),
            false => self.add_as_given(kind, span, arguments),
        }
    }

    pub(crate) fn add_as_given(
        &mut self,
        kind: Kind,
        span: Span,
        arguments: &[Argument<'_>],
    ) -> Result<NodeId, String> {
        let spec = Spec::of(kind);
        spec.check_count(arguments.len())?;
        if self.source.text.get(span.range()).is_none() {
            return Err(format!("the span of `{}` does not lie in the text", spec.name));
        }
        let first_slot = self.arena.slots.len() as u32;
        let step = if crate::BinaryOp::has(kind) { 1 } else { OPERATORS_PER_LEVEL };
        let (mut height, mut size) = (OPERATORS_PER_LEVEL, 1_u32);
        for (index, slot) in spec.slots.iter().enumerate() {
            let stored =
                self.store(spec, slot, arguments.get(index).unwrap_or(&Argument::Absent))?;
            for child in self.arena.nodes_in(&stored) {
                let child = &self.arena.nodes[child.index()];
                (height, size) = (height.max(child.height + step), size.saturating_add(child.size));
            }
            self.arena.slots.push(stored);
        }
        if usize::from(height) > MAX_CHAIN {
            let limit = if step == 1 {
                format!("{MAX_CHAIN} operators")
            } else {
                format!("{MAX_DEPTH} levels")
            };
            return Err(format!("the program is nested too deep: the limit is {limit}"));
        }
        let (start, end) = (span.start as u32, span.end as u32);
        let node = NodeId(self.arena.nodes.len() as u32);
        self.arena.nodes.push(Stored {
            kind,
            is_nested: false,
            height,
            start,
            end,
            first_slot,
            size,
        });
        Ok(node)
    }

    /// A node of a kind that needs no arguments.
    pub fn leaf(&mut self, kind: Kind, span: Span) -> NodeId {
        self.add(kind, span, &[]).expect("it has no slots to fill")
    }

    /// A copy of a node of `ast`, in which `child` gives what stands for each of its children.
    pub fn copy(
        &mut self,
        ast: &Ast,
        node: NodeId,
        child: impl Fn(NodeId) -> NodeId,
    ) -> Result<NodeId, String> {
        let list = |slot| match slot {
            Slot::List(nodes) => nodes.iter().map(|&node| child(node)).collect(),
            _ => Vec::new(),
        };
        let lists: Vec<Vec<NodeId>> = ast.slots(node).map(list).collect();
        let arguments = ast.slots(node).zip(&lists).map(|(slot, list)| match slot {
            Slot::Absent => Argument::Absent,
            Slot::Node(node) => Argument::Node(child(node)),
            Slot::List(_) => Argument::List(list),
            Slot::Text(symbol) => Argument::Text(ast.text(symbol)),
            Slot::Int(value) => Argument::Int(value),
            Slot::Float(value) => Argument::Float(value),
        });
        self.add(ast.kind(node), ast.span(node), &arguments.collect::<Vec<_>>())
    }

    pub fn kind(&self, node: NodeId) -> Kind {
        self.arena.nodes[node.index()].kind
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.arena.span(node)
    }

    /// The content of a node's first slot, if it is a text or a number.
    pub fn value(&self, node: NodeId) -> Option<Argument<'_>> {
        match self.arena.slots(node).next()? {
            Slot::Text(symbol) => Some(Argument::Text(&self.arena.texts[symbol.index()])),
            Slot::Int(value) => Some(Argument::Int(value)),
            Slot::Float(value) => Some(Argument::Float(value)),
            Slot::Absent | Slot::Node(_) | Slot::List(_) => None,
        }
    }

    /// The AST with this root. A root that is not a `Program` becomes the only statement of one.
    /// Statements that cannot stand where they do are among the AST's errors.
    pub fn finish(self, root: NodeId) -> Result<Ast, String> {
        self.assemble(root).map(Ast::with_invalid_nodes_reported)
    }

    /// A `Program` like `root`, which also has these settings.
    pub(crate) fn with_settings(&mut self, root: NodeId, added: &[Kind]) -> Result<NodeId, String> {
        let lists: Vec<Vec<NodeId>> = (self.arena.slots(root))
            .map(|slot| if let Slot::List(nodes) = slot { nodes.to_vec() } else { Vec::new() })
            .collect();
        let ([body, own], [_, ..]) = (&lists[..], added) else { return Ok(root) };
        let added = added.iter().map(|&kind| self.leaf(kind, Span::default()));
        let settings: Vec<NodeId> = own.iter().copied().chain(added).collect();
        self.add(Kind::Program, self.span(root), &[Argument::List(body), Argument::List(&settings)])
    }

    /// The same for a caller that has errors of its own to explain `Invalid` nodes.
    pub(crate) fn assemble(mut self, mut root: NodeId) -> Result<Ast, String> {
        let built = self.arena.nodes.len();
        if self.arena.nodes.get(root.index()).is_none_or(|root| root.kind != Kind::Program) {
            let span = Span::new(0, self.source.text.len());
            root = self.add(Kind::Program, span, &[Argument::List(&[root])])?;
        }
        let size = self.arena.nodes[root.index()].size as usize;
        if size > (MAX_GROWTH.0 * built + MAX_GROWTH.1).min(u32::MAX as usize / 8) {
            return Err(
                "the program grows too large, since its parts are used again and again".to_owned()
            );
        }
        let texts = std::mem::take(&mut self.arena.texts);
        let mut arena = Arena {
            nodes: Vec::with_capacity(size),
            slots: Vec::with_capacity(self.arena.slots.len()),
            lists: Vec::with_capacity(self.arena.lists.len()),
            texts,
        };
        arrange(&self.arena, root, &mut arena, &mut Vec::new());
        let (errors, damage, preludes) = Default::default();
        let mut ast = Ast { arena, source: self.source, errors, damage, preludes };
        ast.apply_decimals();
        let misplaced = placement::misplaced(&ast);
        ast.add_errors(misplaced);
        Ok(ast)
    }

    /// The same for an AST that takes the place of `old`, and keeps its syntax errors.
    pub fn finish_in_place_of(self, root: NodeId, old: &Ast) -> Result<Ast, String> {
        let mut ast = self.assemble(root)?;
        ast.preludes = old.preludes.clone();
        ast.errors.retain(|_| old.damage.is_empty());
        let misplaced: HashSet<Span> = placement::misplaced(old).iter().map(|it| it.span).collect();
        let is_kept =
            |error: &&Diagnostic| !old.damage.is_empty() || !misplaced.contains(&error.span);
        ast.add_errors(old.errors.iter().filter(is_kept).cloned());
        ast.add_damage(old.damage.iter().copied());
        Ok(ast.with_invalid_nodes_reported())
    }

    /// An AST that holds nothing but an error.
    pub fn failure(source: Arc<Source>, error: Diagnostic) -> Ast {
        let span = Span::new(0, source.text.len());
        let mut builder = Self::new(source);
        let invalid = builder.leaf(Kind::Invalid, span);
        let mut ast = builder.assemble(invalid).expect("it is small");
        ast.add_errors([error]);
        ast.add_damage([span]);
        ast
    }

    fn store(
        &mut self,
        spec: &Spec,
        slot: &SlotSpec,
        argument: &Argument<'_>,
    ) -> Result<StoredSlot, String> {
        let wrong = |wanted: &dyn std::fmt::Display, found: &dyn std::fmt::Display| {
            format!("`{}` of `{}` must be {wanted}, not {found}", slot.name, spec.name)
        };
        let check = |sort: Sort, node: &NodeId| match self.arena.nodes.get(node.index()) {
            Some(stored) if sort.admits(stored.kind) => Ok(()),
            Some(stored) => Err(wrong(&sort, &format_args!("`{}`", stored.kind.name()))),
            None => Err(wrong(&sort, &"a node of another AST")),
        };
        let is_nil = |node: NodeId| {
            self.arena.nodes.get(node.index()).is_some_and(|it| it.kind == Kind::Nil)
        };
        Ok(match (slot.holds, *argument) {
            (Holds::Maybe(_), Argument::Absent) => StoredSlot::Absent,
            (Holds::Maybe(_), Argument::Node(node)) if is_nil(node) => StoredSlot::Absent,
            (Holds::One(sort) | Holds::Maybe(sort), Argument::Node(node)) => {
                check(sort, &node)?;
                StoredSlot::Node(node)
            }
            (Holds::Many(_), Argument::Absent) => StoredSlot::List(0, 0),
            (Holds::Many(sort), Argument::List(nodes)) => {
                nodes.iter().try_for_each(|node| check(sort, node))?;
                let start = self.arena.lists.len() as u32;
                self.arena.lists.extend(nodes);
                StoredSlot::List(start, self.arena.lists.len() as u32)
            }
            (Holds::Text, Argument::Text(text)) => {
                let known = self.arena.texts.get_index_of(text);
                let index = known.unwrap_or_else(|| self.arena.texts.insert_full(text.into()).0);
                StoredSlot::Text(Symbol(index as u32))
            }
            (Holds::Int, Argument::Int(value)) => StoredSlot::Int(value),
            (Holds::Float, Argument::Int(value)) => StoredSlot::Float(value as f64),
            (Holds::Float, Argument::Float(value)) if value.is_finite() => StoredSlot::Float(value),
            (holds, found) => {
                let found = match found {
                    Argument::Absent => "empty",
                    Argument::Node(_) => "one node",
                    Argument::List(_) => "a list",
                    Argument::Text(_) => "a text",
                    Argument::Int(_) => "a whole number",
                    Argument::Float(value) => &format!("{value:?}"),
                };
                return Err(match holds {
                    Holds::One(sort) | Holds::Maybe(sort) => wrong(&sort, &found),
                    Holds::Many(_) => wrong(&"a list", &found),
                    Holds::Text => wrong(&"a text", &found),
                    Holds::Int => wrong(&"a whole number of 64 bits", &found),
                    Holds::Float => wrong(&"a finite number", &found),
                });
            }
        })
    }
}

/// Copies a node and all inside it to `to`, children first. `done` is scratch space.
fn arrange(from: &Arena, node: NodeId, to: &mut Arena, done: &mut Vec<NodeId>) {
    let (stored, mark) = (from.nodes[node.index()], done.len());
    let mut arrange_children =
        || from.children(node).for_each(|child| arrange(from, child, to, done));
    match stored.height {
        OPERATORS_PER_LEVEL => {}
        ..=100 => arrange_children(),
        _ => with_stack(arrange_children),
    }
    let (first_slot, mut children) = (to.slots.len() as u32, done.drain(mark..));
    for &slot in from.stored_slots(node) {
        to.slots.push(match slot {
            StoredSlot::Node(_) => StoredSlot::Node(children.next().expect("it was arranged")),
            StoredSlot::List(start, end) => {
                let first = to.lists.len() as u32;
                to.lists.extend(children.by_ref().take((end - start) as usize));
                StoredSlot::List(first, to.lists.len() as u32)
            }
            other => other,
        });
    }
    drop(children);
    done.push(NodeId(to.nodes.len() as u32));
    to.nodes.push(Stored { first_slot, ..stored });
}
