//! Earley's algorithm, with one character or token of look-ahead.
//!
//! An item's origin is the prediction that began it, which lists the items that wait for it. A rule
//! that can match nothing is stepped over when it is predicted (Aycock and Horspool), so no empty
//! match is ever completed. Where only one item waits, and would be complete in turn, a completion
//! goes straight to the top of that chain (Leo), which makes right recursion linear.

use langyard_plan::{ByteSet, Production, Productions, Symbol};
use rustc_hash::FxHashMap;

use super::tables::{Dot, Tables};
use super::{
    ENTRIES_FOR_ANY_TEXT, ENTRIES_PER_BYTE, Input, MAX_ENTRIES, STEPS_FOR_ANY_TEXT, STEPS_PER_BYTE,
    signature,
};
use crate::{Fallible, NONE, too_much_work};

const UNKNOWN: u32 = u32::MAX - 1;
/// The prediction that nothing waits for.
const ROOT: u32 = 0;

pub struct Chart<'a> {
    pub grammar: &'a Productions,
    pub tables: &'a Tables,
    pub input: Input<'a>,
    pub items: Vec<Item>,
    pub more_links: Vec<Link>,
    pub predictions: Vec<Prediction>,
    pub matches: Vec<Match>,
    /// The root's complete item, and where it ends.
    pub accepted: Option<(u32, u32)>,
    pub steps: u64,
    set: Set,
}

/// A terminal moves the dot of the very same item, since that adds nothing to choose between.
#[derive(Clone, Copy)]
pub struct Item {
    pub dot: u32,
    pub origin: u32,
    /// The first way that it came about, which cannot lead round in a circle.
    pub link: Link,
    /// The next item that waits for the same prediction, or that completes the same match.
    pub next: u32,
}

#[derive(Clone, Copy)]
pub struct Link {
    /// The item before the last rule that has been passed, if any has.
    pub before: u32,
    /// That rule's match, unless it matched nothing.
    pub cause: u32,
    pub next: u32,
}

pub struct Prediction {
    pub start: u32,
    pub waiters: u32,
    /// The last item of the chain of those that wait alone, if it begins here.
    pub top: u32,
    last_match: u32,
}

/// All the ways in which a prediction has come true up to one place.
pub struct Match {
    pub origin: u32,
    pub items: u32,
}

/// What is needed only for the present place.
#[derive(Default)]
struct Set {
    place: u32,
    ahead: ByteSet,
    /// What has a lower number than these is of an earlier place.
    first_item: u32,
    first_prediction: u32,
    first_match: u32,
    /// The latest item at each dot, and the others of this place.
    by_dot: Vec<u32>,
    by_origin: FxHashMap<(u32, u32), u32>,
    by_rule: Vec<u32>,
    due: Vec<u32>,
    scanned: Vec<u32>,
    path: Vec<u32>,
}

const NO_LINK: Link = Link { before: NONE, cause: NONE, next: NONE };

impl<'a> Chart<'a> {
    pub fn new(grammar: &'a Productions, tables: &'a Tables, input: Input<'a>) -> Self {
        let set = Set {
            by_dot: vec![NONE; tables.dots.len()],
            by_rule: vec![ROOT; tables.rules.len()],
            ..Set::default()
        };
        let predictions = vec![Prediction { start: 0, waiters: NONE, top: NONE, last_match: NONE }];
        let (items, more_links, matches) = Default::default();
        Self {
            grammar,
            tables,
            input,
            items,
            more_links,
            predictions,
            matches,
            accepted: None,
            steps: 0,
            set,
        }
    }

    pub fn run(&mut self) -> Fallible<()> {
        let (length, mut place) = (self.input.text.len() as u64, 0);
        let max_steps = STEPS_FOR_ANY_TEXT + STEPS_PER_BYTE * length;
        self.push(0, ROOT, NO_LINK);
        loop {
            let set = &mut self.set;
            let letter = self.input.tokens[place as usize].letter;
            (set.place, set.ahead) = (place, signature(self.input.lookahead.terminals(letter)));
            (set.first_item, set.first_prediction, set.first_match) =
                (self.items.len() as u32, self.predictions.len() as u32, self.matches.len() as u32);
            if !set.by_origin.is_empty() {
                set.by_origin =
                    FxHashMap::with_capacity_and_hasher(set.by_origin.len(), Default::default());
            }
            while let Some(item) = self.set.due.pop() {
                self.steps += 1;
                self.process(item);
                if self.steps > max_steps
                    || (self.items.len()
                        + self.more_links.len()
                        + self.matches.len()
                        + self.predictions.len()) as u64
                        > self.max_entries()
                {
                    return Err(too_much_work(self.input.span(place, place)));
                }
            }
            if self.set.scanned.is_empty() {
                return Ok(());
            }
            std::mem::swap(&mut self.set.due, &mut self.set.scanned);
            self.set.due.iter().for_each(|&item| self.items[item as usize].dot += 1);
            place += 1;
        }
    }

    #[inline]
    pub fn max_entries(&self) -> u64 {
        (ENTRIES_FOR_ANY_TEXT + ENTRIES_PER_BYTE * self.input.text.len() as u64).min(MAX_ENTRIES)
    }

    /// All the ways that an item came about.
    pub fn links(&self, item: u32) -> impl Iterator<Item = Link> {
        std::iter::successors(Some(self.items[item as usize].link), |link| {
            self.more_links.get(link.next as usize).copied()
        })
    }

    #[inline]
    fn process(&mut self, id: u32) {
        let (Item { dot, origin, .. }, tables) = (self.items[id as usize], self.tables);
        match tables.dots[dot as usize] {
            Dot::Before(Symbol::Terminal(terminal)) => {
                self.set.scanned.extend(self.input.has(self.set.place, terminal).then_some(id));
            }
            Dot::Before(Symbol::Rule(rule)) => {
                let info = &tables.rules[rule as usize];
                if !info.empty_options.is_empty() {
                    self.advance(id, NONE);
                }
                if self.may_come(&info.first) {
                    let prediction = self.predict(rule) as usize;
                    self.items[id as usize].next =
                        std::mem::replace(&mut self.predictions[prediction].waiters, id);
                }
            }
            Dot::End(_) if origin == ROOT => {
                if self.grammar.is_partial || self.input.is_end(self.set.place) {
                    self.accepted = Some((id, self.set.place));
                }
            }
            Dot::End(_)
                if origin < self.set.first_prediction
                    && self.may_come(&tables.ahead[dot as usize])
                    && !self.is_excepted(dot, origin) =>
            {
                self.complete(id, origin)
            }
            Dot::End(_) => {}
        }
    }

    /// The option in which a dot stands, and the number of symbols before that. The root has none.
    #[inline]
    pub fn option(&self, dot: u32) -> Option<(&'a Production, usize)> {
        let [rule, option, symbols] = self.tables.places[dot as usize].map(|it| it as usize);
        Some((&self.grammar.rules.get(rule)?.options[option], symbols))
    }

    #[inline]
    fn is_excepted(&self, dot: u32, origin: u32) -> bool {
        let taken = &self.input.tokens
            [self.predictions[origin as usize].start as usize..self.set.place as usize];
        self.option(dot).is_some_and(|it| {
            self.input.lookahead.spell(taken.iter().map(|it| it.letter), &it.0.except)
        })
    }

    #[inline]
    fn may_come(&self, wanted: &ByteSet) -> bool {
        self.set.ahead.overlaps(*wanted)
    }

    #[inline]
    fn predict(&mut self, rule: u32) -> u32 {
        let known = self.set.by_rule[rule as usize];
        if known >= self.set.first_prediction {
            return known;
        }
        let (id, options) =
            (self.predictions.len() as u32, &self.tables.rules[rule as usize].options);
        self.set.by_rule[rule as usize] = id;
        self.predictions.push(Prediction {
            start: self.set.place,
            waiters: NONE,
            top: UNKNOWN,
            last_match: NONE,
        });
        self.steps += options.len() as u64 / 8;
        // The last is taken up first.
        for (dot, first) in options.iter().rev() {
            if self.may_come(first) {
                self.push(*dot, id, NO_LINK);
            }
        }
        id
    }

    #[inline]
    fn complete(&mut self, item: u32, origin: u32) {
        let known = self.predictions[origin as usize].last_match;
        if known != NONE && known >= self.set.first_match {
            let first = self.matches[known as usize].items as usize;
            self.items[item as usize].next = std::mem::replace(&mut self.items[first].next, item);
            return;
        }
        let id = self.matches.len() as u32;
        self.matches.push(Match { origin, items: item });
        self.predictions[origin as usize].last_match = id;
        let top = self.top(origin);
        if top != NONE {
            return self.advance(top, id);
        }
        let mut waiter = self.predictions[origin as usize].waiters;
        while waiter != NONE {
            self.steps += 1;
            self.advance(waiter, id);
            waiter = self.items[waiter as usize].next;
        }
    }

    #[inline]
    fn top(&mut self, mut prediction: u32) -> u32 {
        while self.predictions[prediction as usize].top == UNKNOWN {
            let waiter = self.items[self.predictions[prediction as usize].waiters as usize];
            if waiter.next == NONE
                && matches!(self.tables.dots[waiter.dot as usize + 1], Dot::End(_))
                && self.option(waiter.dot).is_none_or(|it| it.0.except.is_empty())
            {
                self.set.path.push(std::mem::replace(&mut prediction, waiter.origin));
            } else {
                self.predictions[prediction as usize].top = NONE;
            }
        }
        let mut top = self.predictions[prediction as usize].top;
        while let Some(lower) = self.set.path.pop() {
            let lower = &mut self.predictions[lower as usize];
            top = if top == NONE { lower.waiters } else { top };
            lower.top = top;
        }
        top
    }

    /// Moves the dot of `before` over a rule.
    #[inline]
    fn advance(&mut self, before: u32, cause: u32) {
        let Item { dot, origin, .. } = self.items[before as usize];
        let (dot, link) = (dot + 1, Link { before, cause, next: NONE });
        if !self.may_come(&self.tables.ahead[dot as usize]) {
            return;
        }
        let (id, first) = (self.items.len() as u32, self.set.by_dot[dot as usize]);
        let known = if first == NONE || first < self.set.first_item {
            self.set.by_dot[dot as usize] = id;
            id
        } else if self.items[first as usize].origin == origin {
            first
        } else {
            *self.set.by_origin.entry((dot, origin)).or_insert(id)
        };
        if known == id {
            return self.push(dot, origin, link);
        }
        let next = std::mem::replace(
            &mut self.items[known as usize].link.next,
            self.more_links.len() as u32,
        );
        self.more_links.push(Link { next, ..link });
    }

    #[inline]
    fn push(&mut self, dot: u32, origin: u32, link: Link) {
        self.set.due.push(self.items.len() as u32);
        self.items.push(Item { dot, origin, link, next: NONE });
    }
}
