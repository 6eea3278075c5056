//! Merges the `precedence` lines into one partial order.

use langyard_plan::components;
use langyard_syntax::{Diagnostic, Span};

use crate::Fallible;
use crate::ir::{Associativity, Grammar};
use crate::names::{Names, reached};

const MAX_LEVELS: usize = 2_000;

#[derive(Debug)]
pub struct Precedence {
    /// The index in `levels` of each rule that has one.
    level_of: Vec<Option<usize>>,
    levels: Vec<Level>,
}

#[derive(Clone, Debug, Default)]
pub struct Level {
    /// Higher binds tighter. It means nothing between levels that no line orders.
    pub rank: u16,
    pub associativity: Option<Associativity>,
    /// Where a line first mentions it.
    pub span: Span,
    /// Whether each level is this one or a looser one.
    reaches: Vec<bool>,
}

impl Precedence {
    pub fn new(grammar: &Grammar, names: &Names) -> Fallible<Self> {
        let mut precedence = Self::merge_levels(grammar, names)?;
        let mut looser = vec![Vec::new(); precedence.levels.len()];
        let level_of = |level: &crate::ir::Level| {
            precedence.level_of[names.rules[&level.rules[0].text]].expect("every name has a level")
        };
        let pairs = || grammar.precedence.iter().flat_map(|line| line.array_windows());
        for [tight, loose] in pairs() {
            looser[level_of(tight)].push(level_of(loose));
        }
        let reaches: Vec<_> =
            (0..looser.len()).map(|level| reached(&looser, [level], |_| false)).collect();
        if let Some([tight, loose]) =
            pairs().rfind(|[tight, loose]| reaches[level_of(loose)][level_of(tight)])
        {
            let (tight, loose) = (&tight.rules[0], &loose.rules[0]);
            let message = format!(
                "the precedence has a cycle: `{}` cannot bind tighter than `{}`, which binds at least as tightly",
                tight.text, loose.text
            );
            let span = Span::new(tight.span.start, loose.span.end);
            return Err(Diagnostic::error(span, message)
                .with_help("remove one of the orders")
                .into());
        }
        for (rank, component) in components(&looser).iter().enumerate() {
            precedence.levels[component[0]].rank = rank as u16 + 1;
        }
        precedence
            .levels
            .iter_mut()
            .zip(reaches)
            .for_each(|(level, reaches)| level.reaches = reaches);
        Ok(precedence)
    }

    pub fn level(&self, rule: usize) -> Option<&Level> {
        self.level_of[rule].map(|level| &self.levels[level])
    }

    /// Whether the rules share a level, or one binds tighter than the other.
    pub fn orders(&self, first: usize, second: usize) -> bool {
        let (Some(first), Some(second)) = (self.level_of[first], self.level_of[second]) else {
            return false;
        };
        self.levels[first].reaches[second] || self.levels[second].reaches[first]
    }

    /// Levels that share a rule are one level.
    fn merge_levels(grammar: &Grammar, names: &Names) -> Fallible<Self> {
        let written = || grammar.precedence.iter().flatten();
        let mut peers = vec![Vec::new(); grammar.rules.len()];
        for level in written() {
            let first = names.rules[&level.rules[0].text];
            for rule in level.rules.iter().map(|name| names.rules[&name.text]) {
                peers[first].push(rule);
                peers[rule].push(first);
            }
        }
        let mut level_of = vec![None; peers.len()];
        let mut levels = Vec::new();
        for members in components(&peers).iter().filter(|members| !peers[members[0]].is_empty()) {
            members.iter().for_each(|&rule| level_of[rule] = Some(levels.len()));
            levels.push(Level::default());
        }
        for level in written() {
            let name = &level.rules[0];
            if levels.len() > MAX_LEVELS {
                let message =
                    format!("the precedence is too large: the limit is {MAX_LEVELS} levels");
                return Err(Diagnostic::error(name.span, message).into());
            }
            let merged = &mut levels[level_of[names.rules[&name.text]].expect("it has peers")];
            match (merged.associativity, level.associativity) {
                (Some(earlier), Some(now)) if earlier != now => {
                    let message = format!("`{}` is given two different groupings", name.text);
                    let error = Diagnostic::error(name.span, message);
                    return Err(error.with_label(merged.span, "the other is here").into());
                }
                (None, _) => (merged.associativity, merged.span) = (level.associativity, name.span),
                _ => {}
            }
        }
        Ok(Self { level_of, levels })
    }
}
