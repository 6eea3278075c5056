//! Finds out whether all the derivations of a text give one tree, wherever its blanks may lie.
//!
//! Each way in which a part came about gets a hash of the nodes and tokens that it gives. The trees
//! are all the same if no part that the root reaches has two ways with different hashes.

use std::collections::hash_map::Entry;

use langyard_plan::Weight;
use rustc_hash::FxHashMap;

use super::chart::Chart;
use super::derivation::{Fork, Piece};
use super::tables::Dot;
use crate::{Fallible, too_much_work};

/// The turns that lead to a part, and the way there that gives another tree than its first.
pub struct Difference {
    pub path: FxHashMap<Fork, usize>,
    pub turn: (Fork, usize),
}

struct Hashes<'a> {
    chart: &'a Chart<'a>,
    /// Those of first ways, which never lead round in a circle.
    known: FxHashMap<Fork, u64>,
    work: u64,
}

impl Chart<'_> {
    /// The difference in the shortest part that has one.
    pub(super) fn difference(&self) -> Fallible<Option<Difference>> {
        let mut hashes = Hashes { chart: self, known: FxHashMap::default(), work: 0 };
        // For each part that has been reached, the way in which it was.
        let mut reached = FxHashMap::from_iter([(self.root(), None)]);
        let (mut due, mut found) = (vec![self.root()], None::<(u32, (Fork, usize))>);
        while let Some(fork) = due.pop() {
            let has_several = self.ways(fork.0).nth(1).is_some();
            for (index, way) in self.ways(fork.0).enumerate() {
                let (pieces, length) = (hashes.pieces(fork, way)?, fork.1 - self.start_of(fork));
                if has_several && hashes.of_pieces(&pieces)? != hashes.of_part(fork)? {
                    found = found.filter(|it| it.0 < length).or(Some((length, (fork, index))));
                    break;
                }
                for part in parts(&pieces) {
                    if let Entry::Vacant(entry) = reached.entry(part) {
                        entry.insert(Some((fork, index)));
                        due.push(part);
                    }
                }
            }
        }
        let path = |fork| std::iter::successors(reached[&fork], |it| reached[&it.0]).collect();
        Ok(found.map(|(_, turn)| Difference { path: path(turn.0), turn }))
    }
}

fn parts(pieces: &[Piece]) -> impl Iterator<Item = Fork> {
    pieces.iter().filter_map(|it| if let Piece::Part(fork) = *it { Some(fork) } else { None })
}

fn mix(first: u64, second: u64) -> u64 {
    let product =
        u128::from(first ^ 0x9E37_79B9_7F4A_7C15) * u128::from(second ^ 0xD1B5_4A32_D192_ED03);
    (product as u64 ^ (product >> 64) as u64).wrapping_add(first.rotate_left(23)) | 1
}

impl Hashes<'_> {
    /// Without all that lies inside blanks.
    fn pieces(&mut self, fork: Fork, way: u32) -> Fallible<Vec<Piece>> {
        let (chart, mut pieces, mut depth) = (self.chart, Vec::new(), 0);
        chart.pieces(fork, way, &mut pieces);
        self.work += pieces.len() as u64;
        if self.work > 4 * chart.max_entries() {
            return Err(too_much_work(chart.input.span(fork.1, fork.1)));
        }
        let is_blank = |dot: u32| matches!(chart.tables.dots[dot as usize], Dot::End(it) if chart.grammar.rules[it as usize].is_blank);
        pieces.retain(|piece| {
            let was_inside = depth > 0;
            match *piece {
                Piece::Open { dot, .. } if was_inside || is_blank(dot) => depth += 1,
                Piece::Close if was_inside => depth -= 1,
                _ => {}
            }
            !was_inside && depth == 0
        });
        Ok(pieces)
    }

    fn of_part(&mut self, fork: Fork) -> Fallible<u64> {
        let mut due = vec![fork];
        while let Some(&part) = due.last() {
            if self.known.contains_key(&part) {
                due.pop();
                continue;
            }
            let pieces =
                self.pieces(part, self.chart.ways(part.0).next().expect("it has come about"))?;
            due.extend(parts(&pieces).filter(|it| !self.known.contains_key(it)));
            if due.last() == Some(&part) {
                self.known.insert(part, self.sum(&pieces));
            }
        }
        Ok(self.known[&fork])
    }

    fn of_pieces(&mut self, pieces: &[Piece]) -> Fallible<u64> {
        parts(pieces).try_for_each(|it| self.of_part(it).map(drop))?;
        Ok(self.sum(pieces))
    }

    /// The tokens have their places in their hashes, so neighbours can simply be added. Blanks are 0.
    fn sum(&self, pieces: &[Piece]) -> u64 {
        let (chart, mut sum, mut field, mut open) = (self.chart, 0_u64, 0, Vec::new());
        let labelled = |hash: u64, field: u16| hash.wrapping_mul(2 * u64::from(field) + 1);
        for &piece in pieces {
            let own = match piece {
                Piece::Part(fork) => labelled(self.known[&fork], std::mem::take(&mut field)),
                Piece::Token { dot, place } => {
                    let (text, leaves) = (
                        &chart.input.text[chart.input.span(place, place + 1).range()],
                        chart.leaves(dot),
                    );
                    let hash = mix(place.into(), leaves.kind.map_or(0, |it| u64::from(it) + 1));
                    if text.trim().is_empty() { 0 } else { labelled(hash, leaves.field) }
                }
                Piece::Open { dot, .. } => {
                    open.push((std::mem::take(&mut sum), dot, std::mem::take(&mut field)));
                    0
                }
                Piece::Close => {
                    let (inside, (before, dot, own_field)) =
                        (sum, open.pop().expect("they come in pairs"));
                    let counts = |weight| {
                        weight == Weight::Always || weight == Weight::UnlessBlank && inside != 0
                    };
                    let node =
                        chart.option(dot).and_then(|it| it.0.node).filter(|it| counts(it.weight));
                    sum = before;
                    labelled(
                        node.map_or(inside, |it| {
                            labelled(mix(inside, u64::from(it.kind) << 32), it.field)
                        }),
                        own_field,
                    )
                }
                Piece::Field(own) => (field = own, 0).1,
            };
            sum = sum.wrapping_add(own);
        }
        sum
    }
}
