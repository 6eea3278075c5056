//! Sequences and repetitions, with the blanks between their parts written out.

use langyard_syntax::Span;

use crate::ir::{Expr, ExprKind};

pub fn sequence(span: Span, items: Vec<Expr>) -> Expr {
    let mut items: Vec<Expr> = items
        .iter()
        .flat_map(|it| it.items().to_vec())
        .filter(|it| *it != Expr::literal(span, ""))
        .collect();
    items.extend(items.is_empty().then(|| Expr::literal(span, "")));
    Expr { span, ..Expr::list(span, items, ExprKind::Seq) }
}

/// A repetition with a gap between its rounds. With `skips_after`, it must also take the gap before
/// a round that does not come, as pest's does.
pub fn spaced(body: Expr, gap: Expr, (min, max): (u32, Option<u32>), skips_after: bool) -> Expr {
    let span = body.span;
    let list = |min| {
        Expr::new(
            span,
            ExprKind::Repeat {
                body: Box::new(body.clone()),
                min,
                max: None,
                separator: Some(Box::new(gap.clone())),
            },
        )
    };
    let rounds = |counts: (u32, u32)| match counts {
        (_, 0) => Expr::literal(span, ""),
        (1, 1) => sequence(span, vec![gap.clone(), body.clone()]),
        (min, max) => {
            sequence(span, vec![gap.clone(), body.clone()]).repeated(span, (min, Some(max)))
        }
    };
    let first = if min == 0 { body.clone().repeated(span, (0, Some(1))) } else { body.clone() };
    let (due, mut items) = (min.saturating_sub(1), vec![first]);
    match max.map(|max| max - min.max(1)) {
        None if min == 0 || min == 1 && !skips_after => return list(min),
        None => items.extend([rounds((due, due)), gap.clone(), list(0)]),
        Some(more) if more == 0 || !skips_after => items.push(rounds((due, due + more))),
        Some(more) => {
            let fewer = sequence(span, vec![rounds((0, more - 1)), gap.clone()]);
            items.extend([
                rounds((due, due)),
                Expr::new(span, ExprKind::Choice(vec![rounds((more, more)), fewer])),
            ]);
        }
    }
    sequence(span, items)
}
