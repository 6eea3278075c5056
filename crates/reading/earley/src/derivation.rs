//! Takes one derivation out of the forest.

use langyard_plan::{Symbol, Test};
use langyard_syntax::flat::{NO_FIELD, RawNode, place_empty_nodes};

use super::chart::{Chart, Link, NONE};
use super::count::Part;
use super::tables::Dot;
use super::{Fallible, too_much_work};

/// A match of an option, or a token. Parents come first, and their children from last to first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// The dot at the end of the option, or before the token.
    pub dot: u32,
    pub start: u32,
    pub end: u32,
    descendants: u32,
}

/// A part that has several derivations, and where it ends.
pub type Fork = (Part, u32);

enum Task {
    Derive(Part, u32),
    Close(usize),
}

struct Deriver<'a> {
    chart: &'a Chart<'a>,
    keeps_groups: bool,
    /// Where the second way is still to be taken.
    turn: Option<Fork>,
    /// The shortest fork that has been met, with its length.
    fork: Option<(u32, Fork)>,
    steps: Vec<Step>,
    due: Vec<Task>,
    chain: Vec<u32>,
}

/// From last to first.
pub fn children(steps: &[Step], parent: usize) -> impl Iterator<Item = usize> {
    let after = |index: usize| index + 1 + steps[index].descendants as usize;
    let end = after(parent);
    std::iter::successors(Some(parent + 1), move |&child| (child < end).then(|| after(child)))
        .take_while(move |&child| child < end)
}

impl Chart<'_> {
    /// Takes the first way everywhere but once at `turn`. Also returns a fork, if there is any.
    pub(super) fn derive(
        &self,
        keeps_groups: bool,
        turn: Option<Fork>,
    ) -> Fallible<(Vec<Step>, Option<Fork>)> {
        let (root, end) = self.accepted.expect("the text is accepted");
        let due = vec![Task::Derive(Part::Item(root), end)];
        let mut deriver = Deriver {
            chart: self,
            keeps_groups,
            turn,
            fork: None,
            steps: Vec::new(),
            due,
            chain: Vec::new(),
        };
        let mut work = 0;
        while let Some(task) = deriver.due.pop() {
            match task {
                Task::Close(index) => {
                    deriver.steps[index].descendants = (deriver.steps.len() - index - 1) as u32
                }
                Task::Derive(part, end) => {
                    // Only what matches nothing can be larger than the forest.
                    work += u64::from(matches!(part, Part::Empty(_)));
                    if work > self.max_entries() {
                        return Err(too_much_work(self.input.unit(end)));
                    }
                    deriver.derive(part, end);
                }
            }
        }
        Ok((deriver.steps, deriver.fork.map(|(_, fork)| fork)))
    }

    /// The tree, of steps without groups.
    pub(super) fn nodes(&self, steps: &[Step]) -> Vec<RawNode> {
        let grammar = &self.engine.grammar;
        let node = |step: &Step| {
            let kind = match self.engine.tables.dots[step.dot as usize] {
                Dot::End(rule) => grammar.rules[rule as usize].kind,
                Dot::Before(_) => self.token_kind(step.dot),
            };
            let span = self.input.span(step.start, step.end);
            RawNode {
                kind: kind.unwrap_or_default(),
                field: NO_FIELD,
                start: span.start as u32,
                end: span.end as u32,
                descendants: step.descendants,
            }
        };
        let mut nodes: Vec<RawNode> = steps.iter().rev().map(node).collect();
        if self.engine.lexer.is_some() {
            place_empty_nodes(&mut nodes);
        }
        nodes
    }

    pub(super) fn name(&self, step: &Step) -> &str {
        match self.engine.tables.dots[step.dot as usize] {
            Dot::End(rule) | Dot::Before(Symbol::Rule(rule)) => {
                &self.engine.grammar.rules[rule as usize].name
            }
            Dot::Before(Symbol::Terminal(terminal)) => {
                &self.engine.grammar.terminals[terminal as usize].name
            }
        }
    }

    fn token_kind(&self, dot: u32) -> Option<u16> {
        let Dot::Before(Symbol::Terminal(terminal)) = self.engine.tables.dots[dot as usize] else {
            return None;
        };
        if let Test::Token(kind) = self.engine.grammar.terminals[terminal as usize].test {
            Some(kind)
        } else {
            None
        }
    }
}

impl Deriver<'_> {
    fn derive(&mut self, part: Part, end: u32) {
        let (chart, tables) = (self.chart, &self.chart.engine.tables);
        match part {
            Part::Item(id) => {
                let item = &chart.items[id as usize];
                let start = chart.predictions[item.origin as usize].start;
                let link = self.choose(
                    (part, end),
                    start,
                    item.link,
                    chart.more_links.get(item.link.next as usize).copied(),
                );
                self.follow(item.dot, link, end);
            }
            Part::Match(id) => {
                let found = &chart.matches[id as usize];
                let (start, second) = (
                    chart.predictions[found.origin as usize].start,
                    chart.items[found.items as usize].next,
                );
                let item = self.choose(
                    (part, end),
                    start,
                    found.items,
                    Some(second).filter(|&it| it != NONE),
                );
                self.open(chart.items[item as usize].dot, start, end);
                self.due.push(Task::Derive(Part::Item(item), end));
            }
            Part::Empty(rule) => {
                let options = &tables.rules[rule as usize].empty_options;
                let (rules, dot) = tables.rules_from(self.choose(
                    (part, end),
                    end,
                    options[0],
                    options.get(1).copied(),
                ));
                self.open(dot, end, end);
                self.due.extend(rules.map(|rule| Task::Derive(Part::Empty(rule), end)));
            }
            Part::Chain(_) => unreachable!("a link lays out its chain itself"),
        }
    }

    #[inline]
    fn choose<T>(&mut self, fork: Fork, start: u32, first: T, second: Option<T>) -> T {
        let Some(second) = second else { return first };
        if self.fork.is_none_or(|(length, _)| fork.1 - start <= length) {
            self.fork = Some((fork.1 - start, fork));
        }
        if self.turn.take_if(|turn| *turn == fork).is_some() { second } else { first }
    }

    /// Goes back from `dot`, over the terminals and the last rule before it.
    fn follow(&mut self, mut dot: u32, Link { before, cause, .. }: Link, mut end: u32) {
        let chart = self.chart;
        while dot > 0
            && matches!(
                chart.engine.tables.dots[dot as usize - 1],
                Dot::Before(Symbol::Terminal(_))
            )
        {
            let start = chart.input.previous(end);
            dot -= 1;
            self.steps.extend(chart.token_kind(dot).map(|_| Step {
                dot,
                start,
                end,
                descendants: 0,
            }));
            end = start;
        }
        let Some(found) = chart.matches.get(cause as usize) else {
            if before != NONE {
                self.due.extend([
                    Task::Derive(Part::Item(before), end),
                    Task::Derive(Part::Empty(chart.awaited(before)), end),
                ]);
            }
            return;
        };
        // The predictions that the completion has gone past, and the one that `before` waits for.
        let mut prediction = found.origin;
        while let lower = &chart.predictions[prediction as usize]
            && lower.top != NONE
            && lower.waiters != before
        {
            self.chain.push(std::mem::replace(
                &mut prediction,
                chart.items[lower.waiters as usize].origin,
            ));
        }
        let mut start = chart.predictions[prediction as usize].start;
        self.due.push(Task::Derive(Part::Item(before), start));
        while let Some(lower) = self.chain.pop() {
            let lower = &chart.predictions[lower as usize];
            self.open(chart.items[lower.waiters as usize].dot + 1, start, end);
            start = lower.start;
            self.due.push(Task::Derive(Part::Item(lower.waiters), start));
        }
        self.due.push(Task::Derive(Part::Match(cause), end));
    }

    fn open(&mut self, dot: u32, start: u32, end: u32) {
        let engine = self.chart.engine;
        if self.keeps_groups
            || matches!(engine.tables.dots[dot as usize], Dot::End(rule) if engine.grammar.rules[rule as usize].kind.is_some())
        {
            self.due.push(Task::Close(self.steps.len()));
            self.steps.push(Step { dot, start, end, descendants: 0 });
        }
    }
}
