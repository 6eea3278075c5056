//! Which options a text takes, by a run in which each leaves a node that has its number.

use langyard_plan::{Leaves, NodeRule, Productions, Weight, When};
use langyard_syntax::Span;
use langyard_syntax::flat::RawNode;
use langyard_vm::Traced;

use crate::automaton::Automaton;
use crate::lexing::Cache;
use crate::machine::{Machine, Outcome};
use crate::{General, Scratch};

struct Numbered<'a> {
    engine: &'a General,
    automaton: Automaton,
    /// By number, the rule of each option and its place.
    options: Vec<(usize, Option<Span>)>,
    scratch: Scratch,
}

impl<'a> Numbered<'a> {
    fn new(engine: &'a General) -> Self {
        let (mut grammar, mut options): (Productions, Vec<_>) =
            (engine.grammar.clone(), Vec::new());
        for (index, rule) in grammar.rules.iter_mut().enumerate() {
            for option in &mut rule.options {
                let (kind, field) = (options.len() as u16, (options.len() >> u16::BITS) as u16);
                option.node =
                    Some(NodeRule { kind, field, when: When::Always, weight: Weight::Never });
                option.leaves.fill(Leaves::default());
                options.push((index, option.span));
            }
        }
        let cache = Cache::new(&grammar, &engine.lexer);
        let scratch = Scratch { cache, machine: Machine::default(), tokens: Vec::new() };
        Self { engine, automaton: Automaton::new(&grammar), options, scratch }
    }

    /// Those of a text without errors.
    fn nodes(&mut self, text: &str) -> Option<Vec<RawNode>> {
        self.scratch.cache.lookahead.forget();
        let is_split = text.len() <= langyard_syntax::MAX_INPUT_BYTES
            && self.engine.split_well(&mut self.scratch, text).is_ok_and(|it| it);
        let Scratch { cache, machine, tokens } = &mut self.scratch;
        cache.lookahead.forget();
        let has_matched = is_split
            && machine.parse(&self.automaton, &mut cache.lookahead, tokens) == Outcome::Matched;
        has_matched.then(|| machine.nodes())
    }
}

fn number(node: &RawNode) -> usize {
    usize::from(node.kind) | usize::from(node.field) << u16::BITS
}

impl General {
    /// The place of each option that the author wrote, with its rule and whether one of the valid
    /// `texts` takes it.
    pub fn coverage<'text>(
        &self,
        texts: impl Iterator<Item = &'text str>,
    ) -> Vec<(Span, &str, bool)> {
        let mut numbered = Numbered::new(self);
        let mut is_taken = vec![false; numbered.options.len()];
        texts
            .filter_map(|it| numbered.nodes(it))
            .flatten()
            .for_each(|it| is_taken[number(&it)] = true);
        let options = numbered.options.iter().zip(is_taken);
        options
            .filter_map(|(&(rule, span), is_taken)| {
                Some((span?, &*self.grammar.rules[rule].name, is_taken))
            })
            .collect()
    }

    /// Tells of the rules of the first derivation, or else of the terminals that were expected in vain.
    pub fn trace(&self, text: &str, observer: &mut dyn FnMut(Traced<'_>)) {
        let mut tell = |name: &str, start, end, matched| {
            observer(Traced { name, is_literal: false, start, end, matched })
        };
        let mut numbered = Numbered::new(self);
        let Some(nodes) = numbered.nodes(text) else {
            for error in self.parse(text).errors.iter().take(1) {
                for (name, matched) in
                    error.expected.iter().flat_map(|it| [(it, None), (it, Some(false))])
                {
                    tell(name, error.span.start as u32, error.span.end as u32, matched);
                }
            }
            return;
        };
        let mut due = vec![(nodes.len() - 1, None)];
        while let Some((index, matched)) = due.pop() {
            let (node, first) = (nodes[index], index - nodes[index].descendants as usize);
            let rule = &self.grammar.rules[numbered.options[number(&node)].0];
            if !rule.is_group {
                tell(&rule.name, node.start, node.end, matched);
            }
            if matched.is_none() {
                due.push((index, Some(true)));
                let mut after = index;
                while after > first {
                    due.push((after - 1, None));
                    after -= 1 + nodes[after - 1].descendants as usize;
                }
            }
        }
    }
}
