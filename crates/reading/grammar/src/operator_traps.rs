//! Finds a rule such as `x between 1 and 5`, whose `and` the operand before it takes as an operator.

use langyard_syntax::Diagnostic;
use rustc_hash::FxHashSet;

use crate::Checked;
use crate::ir::{Associativity, Expr, ExprKind, Role, Use};

pub fn taken_separators(checked: &Checked) -> Vec<Diagnostic> {
    let all = checked.instances.all.iter().flat_map(|instance| {
        // Precedence has added tests, which take no text.
        let takes_text = |it: &&Expr| !checked.traits.expr(it).nullable;
        instance.alternatives.iter().map(move |it| {
            (
                instance.rule,
                Vec::from_iter(it.items().iter().filter(takes_text).map(Expr::unlabelled)),
            )
        })
    });
    let all = Vec::from_iter(all);
    let operators = all
        .iter()
        .filter(|it| it.1.len() == 3 && checked.is_ordered[it.0] && takes_all(checked, it.0));
    let operators: FxHashSet<_> =
        operators.filter_map(|it| infix(&it.1).map(|it| (it.0.instance, it.1))).collect();
    let mut warnings = Vec::new();
    for (rule, items) in &all {
        for part in items.windows(3).skip(1) {
            let Some((Use { instance, role: Role::Whole }, text)) = infix(part) else { continue };
            if operators.contains(&(instance, text)) {
                let (name, operand) =
                    (&checked.grammar.rules[*rule].name.text, checked.name_of(instance));
                let warning = Diagnostic::warning(
                    part[1].span,
                    format!("this part of `{name}` can never match"),
                );
                let help = format!(
                    "let that operand take only tighter operators, as in `{operand}<LEVEL>`"
                );
                warnings.push(
                    warning
                        .with_label(part[0].span, "this takes it as an operator")
                        .with_help(help),
                );
            }
        }
    }
    warnings
}

/// The left operand and the literal, if that stands between two calls of one rule.
fn infix<'a>(items: &[&'a Expr]) -> Option<(Use, &'a str)> {
    let (left, right) = (items[0].as_use()?, items[2].as_use()?);
    let ExprKind::Literal(literal) = &items[1].kind else { return None };
    (left.instance == right.instance).then_some((left, &literal.text))
}

/// An operator with a look-ahead, or one that cannot be chained, may leave its sign to another rule.
fn takes_all(checked: &Checked, rule: usize) -> bool {
    let (rule, mut looks) = (&checked.grammar.rules[rule], false);
    rule.alternatives
        .iter()
        .for_each(|it| it.visit(&mut |it| looks |= matches!(it.kind, ExprKind::Look { .. })));
    let mut single = checked
        .grammar
        .precedence
        .iter()
        .flatten()
        .filter(|it| it.associativity == Some(Associativity::None));
    !looks && !single.any(|level| level.rules.iter().any(|it| it.text == rule.name.text))
}
