//! The notation of bnf-parser 2, whose rules have no `;`, and in which `|` binds tighter than a sequence.
//!
//! Each group is a rule of its own there, so its nodes have kinds such as `#t0`, by their order in the file.

use super::Scanner;
use super::bnf::{count, is_at_rule, literal, repeated};
use crate::Fallible;
use crate::ir::{Expr, ExprKind, Grammar, Modifier, Shape};

/// Whether a grammar has no `;`, and none of what came with it.
pub fn is_meant(mut scanner: Scanner<'_>) -> bool {
    while let Some(next) = scanner.next().chars().next() {
        match next {
            ';' | '%' | '.' | '-' | '\'' => return false,
            '"' if literal(&mut scanner).is_err() => return false,
            '"' => {}
            _ => _ = scanner.character(),
        }
    }
    true
}

pub fn read(scanner: &mut Scanner<'_>, grammar: &mut Grammar) -> Fallible<()> {
    let mut groups = 0;
    while !scanner.next().is_empty() {
        let name = scanner.name("the name of a rule")?;
        scanner.expect("::=")?;
        let body = as_rule(sequence(scanner)?, name.text.clone(), &mut groups);
        grammar.rules.push(super::rule(name, Modifier::None, vec![body]));
    }
    Ok(())
}

fn sequence(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let (start, mut items) = (scanner.start(), Vec::new());
    while items.is_empty()
        || !scanner.next().is_empty() && !scanner.rest().starts_with(')') && !is_at_rule(scanner)
    {
        let (start, mut options) = (scanner.start(), vec![operand(scanner)?]);
        while scanner.eat("|") {
            options.push(operand(scanner)?);
        }
        if let Some(last) = options.pop() {
            options.extend(last.into_branches());
        }
        items.push(Expr::list(scanner.since(start), options, ExprKind::Choice));
    }
    Ok(match &items[..] {
        [Expr { kind: ExprKind::Seq(_) | ExprKind::Choice(_), .. }] => items.remove(0),
        _ => Expr::new(scanner.since(start), ExprKind::Seq(items)),
    })
}

/// Until its nodes are added, a `!` is a look-ahead at the operand with its count.
fn operand(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let (start, is_negated) = (scanner.start(), scanner.touch("!"));
    let once = if scanner.eat("(") {
        let inner = scanner.nested(sequence)?;
        scanner.expect(")").map(|()| inner)?
    } else if scanner.rest().starts_with('"') {
        let text = literal(scanner)?;
        Expr::literal(scanner.since(start), text)
    } else {
        let name = scanner.name("a literal, a name or `(`")?;
        Expr::name(name.span, name.text)
    };
    let (count, span) = (count(scanner), scanner.since(start));
    let whole = repeated(once, span, count);
    Ok(if is_negated { whole.negated() } else { whole })
}

fn as_group(expr: Expr, groups: &mut usize) -> Expr {
    *groups += 1;
    as_rule(expr, format!("#t{}", *groups - 1), groups)
}

fn as_rule(expr: Expr, kind: String, groups: &mut usize) -> Expr {
    let span = expr.span;
    let part = |expr: Expr, groups: &mut usize| match expr.kind {
        ExprKind::Literal(_) => expr.shaped(Shape::Leaf("literal".to_owned())),
        ExprKind::Name { .. } => expr,
        _ => as_group(expr, groups),
    };
    match expr.kind {
        ExprKind::Choice(options) => {
            let option = |it: Expr| match it.kind {
                ExprKind::Literal(_) => it.shaped(Shape::Leaf(kind.clone())),
                _ => part(it, groups).shaped(Shape::Node(kind.clone())),
            };
            Expr::new(span, ExprKind::Choice(options.into_iter().map(option).collect()))
        }
        ExprKind::Look { body, .. } => {
            let (stop, counts) = match body.kind {
                ExprKind::Repeat { body, min, max, .. } => (*body, Some((min, max))),
                _ => (*body, None),
            };
            let is_name = matches!(stop.items(), [Expr { kind: ExprKind::Name { .. }, .. }]);
            let stop = if is_name { stop } else { as_group(stop, groups) };
            let other = Expr::new(span, ExprKind::Seq(vec![stop.negated(), Expr::any(span)]));
            counts
                .into_iter()
                .fold(other, |it, counts| it.repeated(span, counts))
                .shaped(Shape::Leaf(kind))
        }
        _ => {
            let item = |it: &Expr| match &it.kind {
                ExprKind::Repeat { body, min, max, .. } => {
                    part((**body).clone(), groups).repeated(it.span, (*min, *max))
                }
                _ => part(it.clone(), groups),
            };
            Expr::list(span, expr.items().iter().map(item).collect(), ExprKind::Seq)
                .shaped(Shape::Node(kind))
        }
    }
}
