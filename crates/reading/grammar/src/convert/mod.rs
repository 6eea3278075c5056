//! Converts a `.bnf` or `.pest` grammar to the `.yard` notation.
//!
//! The result is built as IR with the places of the original, and checked like any grammar. So what
//! `.yard` cannot say is refused at the place where the author wrote it.

mod gaps;
mod print;
mod translate;

use langyard_plan::components;
use langyard_syntax::Diagnostic;

use crate::Checked;
use crate::ir::{Expr, ExprKind, Grammar, RuleKind};

/// Leaving out alternatives that can never win may show more of them.
const MAX_ROUNDS: usize = 10;

impl Checked {
    /// The text, and a warning for each way in which the tree changes.
    pub fn to_yard(&self) -> Result<(String, Vec<Diagnostic>), Vec<Diagnostic>> {
        assert!(self.grammar.notation.converts_to_yard(), "the caller has looked");
        let (mut grammar, mut warnings) = translate::translate(self).map_err(crate::alone)?;
        keep_order(&mut grammar);
        negate_classes(&mut grammar);
        for round in 1.. {
            let Err(errors) = Self::new(grammar.clone()) else { break };
            for error in errors {
                if round == MAX_ROUNDS || !error.message.ends_with("can never win") {
                    let message = format!("this cannot be written in `.yard`: {}", error.message);
                    return Err(vec![Diagnostic::error(error.span, message)]);
                }
                remove_branch(&mut grammar, &error);
                warnings.push(Diagnostic::warning(
                    error.span,
                    "this alternative can never win, and is left out",
                ));
            }
        }
        warnings.sort_by(|one, other| (one.span, &one.message).cmp(&(other.span, &other.message)));
        warnings.dedup();
        Ok((print::grammar(&grammar, &self.grammar), warnings))
    }
}

/// The checks know more of a class than of a look-ahead, so they must see what will be printed.
fn negate_classes(grammar: &mut Grammar) {
    for alternative in grammar.rules.iter_mut().flat_map(|rule| &mut rule.alternatives) {
        alternative.visit_mut(&mut |expr| {
            if let Some(class) = print::all_but(expr.items()) {
                expr.kind = class;
            }
        });
    }
}

fn remove_branch(grammar: &mut Grammar, error: &Diagnostic) {
    let remove = |branches: &mut Vec<Expr>| {
        let place = branches.iter().skip(1).position(|it| it.span == error.span);
        place.into_iter().for_each(|place| drop(branches.remove(place + 1)));
    };
    for rule in &mut grammar.rules {
        remove(&mut rule.alternatives);
        for alternative in &mut rule.alternatives {
            alternative.visit_mut(&mut |expr| {
                if let ExprKind::Choice(branches) = &mut expr.kind {
                    remove(branches);
                    if branches.len() == 1 {
                        expr.kind = branches.remove(0).kind;
                    }
                }
            });
        }
    }
}

/// Puts a choice in brackets where a choice rule would mean more: if it would pass on the node of
/// another rule, or have operators, which are tried in an order of their own.
fn keep_order(grammar: &mut Grammar) {
    fn at_edges<'a>(expr: &'a Expr, names: &mut Vec<&'a str>) {
        match &expr.kind {
            ExprKind::Name { name, .. } => names.push(name),
            ExprKind::Seq(items) => {
                let is_sure = |item: &Expr| {
                    !matches!(
                        item.unlabelled().kind,
                        ExprKind::Repeat { min: 0, .. } | ExprKind::Look { .. }
                    )
                };
                let last = items.iter().rposition(is_sure).unwrap_or(0).max(1);
                items
                    .iter()
                    .take(1)
                    .chain(items.iter().skip(last))
                    .for_each(|item| at_edges(item, names));
            }
            _ => expr.children().for_each(|child| at_edges(child, names)),
        }
    }
    let places: rustc_hash::FxHashMap<&str, usize> =
        grammar.rules.iter().map(|rule| rule.name.text.as_str()).zip(0..).collect();
    let edges = |rule: &crate::ir::Rule| {
        let mut names = Vec::new();
        rule.alternatives.iter().for_each(|it| at_edges(it, &mut names));
        names.into_iter().filter_map(|name| places.get(name).copied()).collect()
    };
    let graph: Vec<Vec<usize>> = grammar.rules.iter().map(edges).collect();
    for cycle in components(&graph) {
        for &index in &cycle {
            let rule = &mut grammar.rules[index];
            let is_name = |it: &Expr| matches!(it.kind, ExprKind::Name { .. });
            let passes_on = rule.makes_node()
                && rule.kind != RuleKind::Token
                && rule.alternatives.iter().any(is_name);
            if rule.alternatives.len() > 1
                && (passes_on || cycle.len() > 1 || graph[index].contains(&index))
            {
                rule.alternatives = vec![Expr::new(
                    rule.name.span,
                    ExprKind::Choice(std::mem::take(&mut rule.alternatives)),
                )];
            }
            rule.is_choice = rule.alternatives.len() > 1;
        }
    }
}
