//! Precedence by the order of a left-recursive rule's alternatives, as ANTLR has it.
//!
//! The rule gets a copy for each level that an operand asks for, with only the operators that bind
//! at least so tightly. All copies share the alternatives that do not begin with the rule.

use std::collections::BTreeMap;

use langyard_plan::{Leaves, Nonterminal, Production, Symbol};

use crate::ir::{Expr, Grammar};

/// What an alternative has to do with operators. A higher level binds tighter.
struct Form {
    level: usize,
    has_left_operand: bool,
    /// The level that its last operand asks for.
    right_level: Option<usize>,
}

/// Rewrites `rules[rule]`, whose options are the `alternatives` of `instance`, unless that would add
/// more than `room` symbols. Returns how many it has added.
pub fn apply(
    grammar: &Grammar,
    (instance, alternatives): (usize, &[Expr]),
    rules: &mut Vec<Nonterminal>,
    rule: u32,
    room: usize,
) -> usize {
    let form = |(index, alternative): (usize, &Expr)| {
        let (items, level) = (alternative.items(), alternatives.len() - index);
        let is_operand = |it: Option<&Expr>| {
            items.len() > 1
                && it
                    .and_then(|it| it.unlabelled().as_use())
                    .is_some_and(|it| it.instance == instance)
        };
        let has_left_operand = is_operand(items.first());
        let groups_left =
            has_left_operand && !grammar.right_associative.contains(&alternative.span);
        Form {
            level,
            has_left_operand,
            right_level: is_operand(items.last()).then_some(level + usize::from(groups_left)),
        }
    };
    let forms = Vec::from_iter(alternatives.iter().enumerate().map(form));
    if !forms.iter().any(|it| it.has_left_operand) {
        return 0;
    }
    let primary = rules.len() as u32;
    let mut copies = BTreeMap::from([(0, rule)]);
    for level in forms.iter().filter_map(|it| it.right_level) {
        let next = primary + copies.len() as u32;
        copies.entry(level).or_insert(next);
    }
    let mut options = std::mem::take(&mut rules[rule as usize].options);
    let size = copies.len() * options.iter().map(|it| it.symbols.len()).sum::<usize>();
    if size > room {
        return size;
    }
    for (option, form) in options.iter_mut().zip(&forms) {
        if let Some((last, level)) = option.symbols.last_mut().zip(form.right_level) {
            *last = Symbol::Rule(copies[&level]);
        }
    }
    let (mut operators, others): (Vec<_>, Vec<_>) =
        options.into_iter().zip(&forms).partition(|it| it.1.has_left_operand);
    operators.sort_by_key(|it| it.1.right_level.is_none());

    let blank = rules[rule as usize].clone();
    rules.resize(primary as usize + copies.len(), blank);
    rules[primary as usize].options = others.into_iter().map(|it| it.0).collect();
    rules[primary as usize].is_group = true;
    for (level, copy) in copies {
        let first = Production {
            symbols: vec![Symbol::Rule(primary)],
            leaves: vec![Leaves::default()],
            ..Production::default()
        };
        let rounds = operators.iter().filter(|it| it.1.level >= level).map(|(option, _)| {
            let mut round = option.clone();
            round.symbols[0] = Symbol::Rule(copy);
            round
        });
        rules[copy as usize].options = [first].into_iter().chain(rounds).collect();
    }
    size
}
