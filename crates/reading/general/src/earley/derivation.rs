//! Takes one derivation out of the forest.

use langyard_plan::{Leaves, Symbol, When};
use langyard_syntax::flat::{FieldId, NO_FIELD, RawNode, place_empty_nodes};
use rustc_hash::FxHashMap;

use super::chart::{Chart, Link};
use super::count::Part;
use super::tables::Dot;
use crate::{Fallible, NONE, too_much_work};

/// A match of an option, or a token. Parents come first, and their children from last to first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// The dot at the end of the option, or before the token.
    pub dot: u32,
    pub start: u32,
    pub end: u32,
    field: FieldId,
    descendants: u32,
}

/// A part, and where it ends.
pub type Fork = (Part, u32);

/// One way in which a part came about is a list of these, from its end to its start.
#[derive(Clone, Copy)]
pub enum Piece {
    Part(Fork),
    Token {
        dot: u32,
        place: u32,
    },
    /// The pieces up to the `Close` lie inside a match of the option that ends at the dot.
    Open {
        dot: u32,
        start: u32,
        end: u32,
    },
    Close,
    /// That of the match which comes next.
    Field(FieldId),
}

/// From last to first.
pub fn children(steps: &[Step], parent: usize) -> impl Iterator<Item = usize> {
    let after = |index: usize| index + 1 + steps[index].descendants as usize;
    let end = after(parent);
    std::iter::successors(Some(parent + 1), move |&child| (child < end).then(|| after(child)))
        .take_while(move |&child| child < end)
}

impl Chart<'_> {
    pub(super) fn root(&self) -> Fork {
        let (item, end) = self.accepted.expect("the text is accepted");
        (Part::Item(item), end)
    }

    /// The tree of the first derivation.
    pub fn nodes(&self) -> Fallible<Vec<RawNode>> {
        let node = |step: &Step| {
            let span = self.input.span(step.start, step.end);
            let (kind, field) = self.node_of(step).expect("only such steps are kept");
            RawNode {
                kind,
                field,
                start: span.start as u32,
                end: span.end as u32,
                descendants: step.descendants,
            }
        };
        let mut nodes: Vec<RawNode> =
            self.derive(false, FxHashMap::default())?.iter().rev().map(node).collect();
        place_empty_nodes(&mut nodes);
        Ok(nodes)
    }

    fn node_of(&self, step: &Step) -> Option<(u16, FieldId)> {
        let (option, before) = self.option(step.dot)?;
        if let Some(leaves) = option.leaves.get(before) {
            return Some((leaves.kind?, leaves.field));
        }
        let node =
            option.node.filter(|it| it.when != When::UnlessEmpty || step.start < step.end)?;
        Some((node.kind, node.field.max(step.field)))
    }

    /// Takes the first way everywhere, but once at each of the `turns`.
    pub(super) fn derive(
        &self,
        keeps_groups: bool,
        mut turns: FxHashMap<Fork, usize>,
    ) -> Fallible<Vec<Step>> {
        let (mut due, mut steps, mut open) =
            (vec![Piece::Part(self.root())], Vec::<Step>::new(), Vec::new());
        let (mut field, mut work) = (NO_FIELD, 0);
        while let Some(piece) = due.pop() {
            match piece {
                Piece::Part(fork) => {
                    // Only what matches nothing can be larger than the forest.
                    work += u64::from(matches!(fork.0, Part::Empty(_)));
                    if work > self.max_entries() {
                        return Err(too_much_work(self.input.span(fork.1, fork.1)));
                    }
                    let (first, way) =
                        (due.len(), self.ways(fork.0).nth(turns.remove(&fork).unwrap_or(0)));
                    self.pieces(fork, way.expect("it has come about"), &mut due);
                    due[first..].reverse();
                }
                Piece::Token { dot, place } => {
                    let step =
                        Step { dot, start: place, end: place + 1, field: NO_FIELD, descendants: 0 };
                    steps.extend(self.node_of(&step).map(|_| step));
                }
                Piece::Open { dot, start, end } => {
                    let step =
                        Step { dot, start, end, field: std::mem::take(&mut field), descendants: 0 };
                    let is_kept = keeps_groups || self.node_of(&step).is_some();
                    open.push(is_kept.then_some(steps.len()));
                    steps.extend(is_kept.then_some(step));
                }
                Piece::Close => {
                    if let Some(index) = open.pop().flatten() {
                        steps[index].descendants = (steps.len() - index - 1) as u32;
                    }
                }
                Piece::Field(own) => field = own,
            }
        }
        Ok(steps)
    }

    /// For an item, its own link or the index of another. For a match, an item, and else a first dot.
    pub(super) fn ways(&self, part: Part) -> impl Iterator<Item = u32> {
        let (first, options) = match part {
            Part::Item(_) => (Some(NONE), &[][..]),
            Part::Match(id) => (Some(self.matches[id as usize].items), &[][..]),
            Part::Empty(rule) => (None, &self.tables.rules[rule as usize].empty_options[..]),
            Part::Chain(_) => unreachable!("a link lays out its chain itself"),
        };
        let next = move |&way: &u32| match part {
            Part::Item(item) => Some(self.link(item, way).next).filter(|&it| it != NONE),
            _ => Some(self.items[way as usize].next).filter(|&it| it != NONE),
        };
        std::iter::successors(first, next).chain(options.iter().copied())
    }

    fn link(&self, item: u32, way: u32) -> Link {
        self.more_links.get(way as usize).copied().unwrap_or(self.items[item as usize].link)
    }

    pub(super) fn start_of(&self, (part, end): Fork) -> u32 {
        match part {
            Part::Item(id) => self.predictions[self.items[id as usize].origin as usize].start,
            Part::Match(id) => self.predictions[self.matches[id as usize].origin as usize].start,
            Part::Empty(_) | Part::Chain(_) => end,
        }
    }

    pub(super) fn pieces(&self, fork @ (part, end): Fork, way: u32, into: &mut Vec<Piece>) {
        match part {
            Part::Item(id) => {
                self.follow(self.items[id as usize].dot, self.link(id, way), end, into)
            }
            Part::Match(_) => into.extend([
                Piece::Open { dot: self.items[way as usize].dot, start: self.start_of(fork), end },
                Piece::Part((Part::Item(way), end)),
                Piece::Close,
            ]),
            Part::Empty(_) | Part::Chain(_) => {
                let (rules, dot) = self.tables.rules_from(way);
                into.push(Piece::Open { dot, start: end, end });
                for (own, rule) in Vec::from_iter((way..).zip(rules)).into_iter().rev() {
                    into.extend([
                        Piece::Field(self.leaves(own).field),
                        Piece::Part((Part::Empty(rule), end)),
                    ]);
                }
                into.push(Piece::Close);
            }
        }
    }

    /// Those of the symbol after a dot.
    pub(super) fn leaves(&self, dot: u32) -> Leaves {
        self.option(dot).map_or_else(Leaves::default, |(option, before)| option.leaves[before])
    }

    /// Goes back from `dot`, over the terminals and the last rule before it.
    fn follow(
        &self,
        mut dot: u32,
        Link { before, cause, .. }: Link,
        mut end: u32,
        into: &mut Vec<Piece>,
    ) {
        while dot > 0
            && matches!(self.tables.dots[dot as usize - 1], Dot::Before(Symbol::Terminal(_)))
        {
            (dot, end) = (dot - 1, end - 1);
            into.push(Piece::Token { dot, place: end });
        }
        if before == NONE {
            return;
        }
        let field = |waiter: u32| Piece::Field(self.leaves(self.items[waiter as usize].dot).field);
        into.push(field(before));
        let Some(found) = self.matches.get(cause as usize) else {
            let parts = [Part::Empty(self.awaited(before)), Part::Item(before)];
            return into.extend(parts.map(|it| Piece::Part((it, end))));
        };
        // The predictions that the completion has gone past, and the one that `before` waits for.
        let (mut chain, mut prediction) = (Vec::new(), &self.predictions[found.origin as usize]);
        while prediction.top != NONE && prediction.waiters != before {
            chain.push(prediction);
            prediction = &self.predictions[self.items[prediction.waiters as usize].origin as usize];
        }
        let mut start = prediction.start;
        for lower in chain.iter().rev() {
            let dot = self.items[lower.waiters as usize].dot + 1;
            into.extend([Piece::Open { dot, start, end }, field(lower.waiters)]);
            start = lower.start;
        }
        into.push(Piece::Part((Part::Match(cause), end)));
        for lower in chain {
            into.extend([Piece::Part((Part::Item(lower.waiters), lower.start)), Piece::Close]);
        }
        into.push(Piece::Part((Part::Item(before), prediction.start)));
    }
}
