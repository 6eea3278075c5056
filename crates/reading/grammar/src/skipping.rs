//! Warns where a plain rule forgets that text is skipped between its tokens.

use langyard_syntax::{Diagnostic, quote};

use crate::ir::{Expr, ExprKind};
use crate::resolve::Mode;
use crate::{Checked, lower};

/// A literal is always eaten if it is with each of these after it.
const FOLLOWERS: [&str; 5] = ["", " ", "a", "0", "\n"];
/// How many rules deep a repetition is searched for a class.
const MAX_DEPTH: usize = 2;

pub fn traps(checked: &Checked, is_used: &[bool]) -> Vec<Diagnostic> {
    let (all, skips) = (&checked.instances.all, &checked.instances.skips);
    let is_due = !skips.is_empty() && !checked.grammar.notation.is_foreign();
    let Some(Ok((lowered, procs))) = is_due.then(|| lower::lower_tokens(checked, skips)) else {
        return Vec::new();
    };
    let eater = |text: &str| {
        let eats = |proc, follower| {
            // The character in front keeps anchors from matching.
            let (body, text) = (lowered.plan.proc(proc).body, format!("x{text}{follower}"));
            langyard_vm::match_at((&lowered.plan, &lowered.vocabulary), body, &text, 1).is_some()
        };
        procs
            .iter()
            .position(|&proc| FOLLOWERS.iter().all(|it| eats(proc, it)))
            .map(|it| checked.rule_of(skips[it]))
    };
    let (has_tight_rules, mut warnings) = (all.iter().any(|it| it.mode == Mode::Tight), Vec::new());
    for instance in all.iter().filter(|it| it.mode == Mode::Plain && is_used[it.rule]) {
        let name = &checked.grammar.rules[instance.rule].name.text;
        // Nothing is skipped before a rule that a tight one calls.
        let is_first = |expr: &Expr| {
            has_tight_rules
                && instance.alternatives.iter().any(|it| it.span.start == expr.span.start)
        };
        let mut look = |expr: &Expr| match &expr.kind {
            ExprKind::Literal(literal)
                if !literal.text.is_empty()
                    && !is_first(expr)
                    && let Some(skip) = eater(&literal.text) =>
            {
                let (text, skip) = (quote(&literal.text), &skip.name);
                let help = match literal.text.starts_with(['\r', '\n']) {
                    true => format!(
                        "take `\\n` and `\\r` out of `{}`, declare `lines;`, and write `NEWLINE`",
                        skip.text
                    ),
                    false => format!(
                        "make `{name}` tight, or begin `{}` with `!{:?}`",
                        skip.text, literal.text
                    ),
                };
                let warning = Diagnostic::warning(
                    expr.span,
                    format!("{text} can never match, since `{}` skips it first", skip.text),
                );
                warnings.push(warning.with_label(skip.span, "skipped here").with_help(help));
            }
            ExprKind::Repeat { body, max: None, separator: None, .. }
                if is_character(checked, body, MAX_DEPTH) =>
            {
                let message = format!(
                    "blanks and comments are skipped between these characters, since `{name}` is no token"
                );
                let help = format!(
                    "write `token {name} = …`, or `tight {name} = …` if it is to have children"
                );
                warnings.push(Diagnostic::warning(expr.span, message).with_help(help));
            }
            _ => {}
        };
        instance.alternatives.iter().for_each(|it| visit_matched(it, &mut look));
    }
    warnings
}

/// Visits all but what is only looked ahead at.
pub fn visit_matched<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    if !matches!(expr.kind, ExprKind::Look { .. } | ExprKind::Unchained(_)) {
        visit(expr);
        expr.children().for_each(|child| visit_matched(child, visit));
    }
}

/// Whether `expr` may be one letter, digit or blank of a class.
fn is_character(checked: &Checked, expr: &Expr, depth: usize) -> bool {
    let any = |branches: &[Expr], depth| branches.iter().any(|it| is_character(checked, it, depth));
    match &expr.kind {
        ExprKind::Class { class, .. } => "aA0 ".chars().any(|it| class.contains(it)),
        ExprKind::Label { body, .. } => is_character(checked, body, depth),
        ExprKind::Choice(branches) => any(branches, depth),
        ExprKind::Seq(items) => match &items[..] {
            [looks @ .., last]
                if looks.iter().all(|it| matches!(it.kind, ExprKind::Look { .. })) =>
            {
                is_character(checked, last, depth)
            }
            _ => false,
        },
        ExprKind::Use(used) if depth > 0 => Some(&checked.instances.all[used.instance])
            .filter(|it| it.mode == Mode::Plain)
            .is_some_and(|it| any(&it.alternatives, depth - 1)),
        _ => false,
    }
}
