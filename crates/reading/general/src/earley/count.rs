//! Counts the derivations in the forest. Each part of it has at least one, so a cycle gives
//! infinitely many.

use langyard_plan::Symbol;
use num_bigint::BigUint;

use super::chart::{Chart, Link};
use super::tables::Dot;
use crate::{Fallible, NONE, too_much_work};

/// How many words of digits may be multiplied, and how many kept.
const MAX_WORK: u64 = 4_000_000_000;
const MAX_WORDS: u64 = 50_000_000;

const UNSEEN: u32 = u32::MAX;
const OPEN: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Item(u32),
    Match(u32),
    /// The items that wait alone, from this prediction up to the top.
    Chain(u32),
    /// A rule that matches nothing.
    Empty(u32),
}

impl Chart<'_> {
    pub fn count(&self) -> Fallible<Option<BigUint>> {
        let sizes =
            [self.items.len(), self.matches.len(), self.predictions.len(), self.tables.rules.len()];
        let slot = |part| match part {
            Part::Item(id) => id as usize,
            Part::Match(id) => sizes[0] + id as usize,
            Part::Chain(id) => sizes[0] + sizes[1] + id as usize,
            Part::Empty(id) => sizes[0] + sizes[1] + sizes[2] + id as usize,
        };
        // For each part, where its count is. Most share that of another.
        let (mut places, mut counts) = (vec![UNSEEN; sizes.iter().sum()], vec![BigUint::from(1u8)]);
        let root = Part::Item(self.accepted.expect("the text is accepted").0);
        let (mut due, mut work, mut words) = (vec![root], 0, 0);
        while let Some(&part) = due.last() {
            match places[slot(part)] {
                UNSEEN => {
                    let mut has_cycle = false;
                    places[slot(part)] = OPEN;
                    self.for_each_derivation(part, |factors| {
                        has_cycle |= factors.iter().any(|&it| places[slot(it)] == OPEN);
                        due.extend(factors.iter().filter(|&&it| places[slot(it)] == UNSEEN));
                    });
                    if has_cycle {
                        return Ok(None);
                    }
                    continue;
                }
                OPEN => {
                    let (mut derivations, mut shared, mut sum) = (0, None, BigUint::ZERO);
                    self.for_each_derivation(part, |factors| {
                        let mut large =
                            factors.iter().map(|&it| places[slot(it)]).filter(|&it| it != 0);
                        let (first, second) = (large.next().unwrap_or(0), large.next());
                        derivations += 1;
                        if derivations == 1 && second.is_none() {
                            return shared = Some(first);
                        }
                        let product = second.into_iter().chain(large).fold(
                            counts[first as usize].clone(),
                            |product, next| {
                                work += size(&product) * size(&counts[next as usize]);
                                if work > MAX_WORK {
                                    product
                                } else {
                                    product * &counts[next as usize]
                                }
                            },
                        );
                        work += size(&sum);
                        sum += product;
                    });
                    places[slot(part)] = shared.filter(|_| derivations == 1).unwrap_or_else(|| {
                        shared.into_iter().for_each(|first| sum += &counts[first as usize]);
                        words += size(&sum);
                        counts.push(sum);
                        counts.len() as u32 - 1
                    });
                    if work > MAX_WORK || words > MAX_WORDS {
                        return Err(too_much_work(Default::default()));
                    }
                }
                _ => {}
            }
            due.pop();
        }
        Ok(Some(counts.swap_remove(places[slot(root)] as usize)))
    }

    /// Each is a list of parts, whose own derivations go together freely.
    fn for_each_derivation(&self, part: Part, mut visit: impl FnMut(&[Part])) {
        let tables = &self.tables;
        match part {
            Part::Item(item) => self.links(item).for_each(|Link { before, cause, .. }| match self
                .matches
                .get(cause as usize)
            {
                _ if before == NONE => visit(&[]),
                None => visit(&[Part::Item(before), Part::Empty(self.awaited(before))]),
                Some(it) if self.predictions[it.origin as usize].top != NONE => {
                    visit(&[Part::Chain(it.origin), Part::Match(cause)])
                }
                Some(_) => visit(&[Part::Item(before), Part::Match(cause)]),
            }),
            Part::Match(id) => {
                let mut item = self.matches[id as usize].items;
                while item != NONE {
                    visit(&[Part::Item(item)]);
                    item = self.items[item as usize].next;
                }
            }
            Part::Chain(id) => match &self.predictions[id as usize] {
                it if it.top == it.waiters => visit(&[Part::Item(it.top)]),
                it => visit(&[
                    Part::Item(it.waiters),
                    Part::Chain(self.items[it.waiters as usize].origin),
                ]),
            },
            Part::Empty(rule) => {
                for &first in &tables.rules[rule as usize].empty_options {
                    visit(&tables.rules_from(first).0.map(Part::Empty).collect::<Vec<_>>());
                }
            }
        }
    }

    /// The rule before which an item stands.
    pub(super) fn awaited(&self, item: u32) -> u32 {
        match self.tables.dots[self.items[item as usize].dot as usize] {
            Dot::Before(Symbol::Rule(rule)) => rule,
            _ => unreachable!("a link is made where a rule is passed"),
        }
    }
}

fn size(number: &BigUint) -> u64 {
    number.bits() / 64 + 1
}
