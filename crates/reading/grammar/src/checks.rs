//! Refuses grammars that would never end, or that can never match.

use langyard_plan::components;
use langyard_syntax::Diagnostic;

use crate::Checked;
use crate::ir::{Expr, ExprKind, RuleKind};

const MAX_IDLE_STEPS: u64 = 100_000;

pub fn endless_loops(checked: &Checked) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (index, instance) in checked.instances.all.iter().enumerate() {
        let rule = &checked.grammar.rules[instance.rule];
        let name = &rule.name.text;
        if rule.kind == RuleKind::Skip && checked.traits.instance(index).nullable {
            let message = format!("the `skip` rule `{name}` can match nothing");
            let help = "skipping repeats by itself, so write `+` for `*` and leave out `?`";
            errors.push(Diagnostic::error(rule.name.span, message).with_help(help));
        }
        instance.visit(|expr| {
            let ExprKind::Repeat { body, max, separator, .. } = &expr.kind else { return };
            let is_nullable = |part: &Expr| checked.traits.expr(part).nullable;
            // Other notations allow a count of what may be empty, and a loop may be emptying the stack.
            let is_endless = match checked.grammar.notation.is_foreign() {
                false => max.is_none_or(|max| max > 1),
                true => max.is_none() && !checked.uses_stack,
            };
            if is_endless && is_nullable(body) && separator.as_deref().is_none_or(is_nullable) {
                let cause = match nullable_rule(checked, body) {
                    Some(cause) => format!("`{cause}`"),
                    None => "what it repeats".to_owned(),
                };
                let message = format!(
                    "a repetition in `{name}` would never end, since {cause} can match nothing"
                );
                let help =
                    format!("make {cause} match at least one character, as with `+` for `*`");
                errors.push(Diagnostic::error(expr.span, message).with_help(help));
            }
        });
    }
    errors
}

/// A rule through which `expr` matches nothing.
fn nullable_rule<'a>(checked: &'a Checked, expr: &Expr) -> Option<&'a str> {
    match &expr.kind {
        _ if !checked.traits.expr(expr).nullable => None,
        ExprKind::Use(used) => Some(checked.name_of(used.instance)),
        ExprKind::Look { .. } | ExprKind::Repeat { min: 0, .. } => None,
        _ => expr.children().find_map(|child| nullable_rule(checked, child)),
    }
}

/// Reports each cycle of rules that has no way out, but not the rules that merely lead to one.
pub fn unfinishable_rules(checked: &Checked) -> Vec<Diagnostic> {
    let is_stuck = |instance: usize| !checked.traits.instance(instance).can_finish();
    let mut graph = checked.instances.graph();
    graph.iter_mut().for_each(|used| used.retain(|&instance| is_stuck(instance)));
    let mut errors = Vec::new();
    for mut cycle in components(&graph) {
        cycle.sort_unstable();
        let stays_inside =
            |&member: &usize| graph[member].iter().all(|it| cycle.binary_search(it).is_ok());
        if is_stuck(cycle[0]) && !graph[cycle[0]].is_empty() && cycle.iter().all(stays_inside) {
            let name = checked.name_of(cycle[0]);
            let message = match cycle.len() {
                1 => format!("`{name}` can never finish, since it always needs itself again"),
                _ => format!(
                    "{} can never finish, since they always need one another",
                    checked.names_of(&cycle)
                ),
            };
            let help = "add an alternative that does not recurse, or make the recursion optional";
            errors.push(
                Diagnostic::error(checked.rule_of(cycle[0]).name.span, message).with_help(help),
            );
        }
    }
    errors
}

/// Refuses a rule that takes very many steps to match nothing. The budget of a parse counts bytes,
/// so it would not stop them.
pub fn idle_rules(checked: &Checked) -> Vec<Diagnostic> {
    fn steps(checked: &Checked, known: &[u64], expr: &Expr) -> u64 {
        match &expr.kind {
            _ if !checked.traits.expr(expr).nullable => 1,
            ExprKind::Use(used) => known[used.instance],
            ExprKind::Repeat { body, min, max, .. } if checked.traits.expr(body).nullable => {
                steps(checked, known, body)
                    .saturating_mul(max.unwrap_or(*min).max(1).into())
                    .min(MAX_IDLE_STEPS)
                    + 1
            }
            _ => expr.children().map(|child| steps(checked, known, child)).sum::<u64>() + 1,
        }
    }
    let mut known = vec![1; checked.instances.all.len()];
    for instance in
        components(&checked.instances.graph()).into_iter().flat_map(|it| it.into_iter().rev())
    {
        let alternatives = &checked.instances.all[instance].alternatives;
        known[instance] =
            alternatives.iter().map(|it| steps(checked, &known, it)).max().unwrap_or(1);
        let mut most = known[instance];
        checked.instances.all[instance].visit(|expr| {
            if matches!(expr.kind, ExprKind::Repeat { .. }) {
                most = most.max(steps(checked, &known, expr))
            }
        });
        if most > MAX_IDLE_STEPS {
            return vec![crate::too_large(
                checked.rule_of(instance),
                MAX_IDLE_STEPS,
                "steps to match nothing",
            )];
        }
    }
    Vec::new()
}
