//! Tells what an alternative is: an operator, a row of clauses or a block of lines.

use super::Inference;
use crate::concrete::shapes::{NEWLINE, endings};
use crate::concrete::signs::{is_word, literal, literals, parts};
use crate::ir::{self, Expr, ExprKind};
use crate::resolve::Mode;

/// Keywords start lines of their own in a rule that has so many after its first.
const CLAUSES_TO_BREAK: usize = 2;
/// The levels of operators that are written as a ladder of rules start here.
const FIRST_LADDER_LEVEL: u16 = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Prefix,
    Infix(u16),
    Postfix,
    Other,
}

impl Inference<'_> {
    pub(super) fn form_of(&self, alternative: &Expr) -> Form {
        let (all, own) = (parts(alternative), self.instance);
        let operand = |it: &Expr| it.unlabelled().as_use().map(|it| it.instance);
        let (mut level, mut has_last_operand) = (None, false);
        alternative.visit(&mut |it| match it.kind {
            ExprKind::Binds { level: own, .. } => level = Some(own),
            ExprKind::Use(used) => has_last_operand |= matches!(used.role, ir::Role::Operand(_)),
            _ => {}
        });
        let infix = Form::Infix(level.unwrap_or(FIRST_LADDER_LEVEL | own as u16));
        let (Some(first), last) =
            (all.first().and_then(|it| operand(it)), all.last().and_then(|it| operand(it)))
        else {
            let is_prefix = all.len() > 1
                && all
                    .last()
                    .and_then(|it| operand(it))
                    .is_some_and(|it| self.shapes.leads_to(it, own));
            return if is_prefix || has_last_operand { Form::Prefix } else { Form::Other };
        };
        let is_recursive = all.len() > 1 && self.shapes.leads_to(first, own);
        let is_sign = |it: &Expr| {
            literals(it)
                .is_some_and(|all| all.iter().all(|it| ![",", ";", ".", "::", ":"].contains(it)))
                || operand(it).is_some_and(|it| {
                    it != first && self.checked.instances.all[it].mode == Mode::Lexical
                })
        };
        let is_plain = self.checked.instances.all[first].mode == Mode::Plain;
        let is_rung = |all: &[&Expr]| matches!(all, [sign, .., last] if is_plain && is_sign(sign) && operand(last).is_some_and(|it| it == first || it == own));
        match (&all[1..], all.last().map(|it| &it.unlabelled().kind)) {
            _ if is_recursive
                && (has_last_operand
                    || last == Some(first)
                    || first == own && last.is_some() && all.len() == 3 && is_sign(all[1])) =>
            {
                infix
            }
            _ if is_recursive => Form::Postfix,
            ([_], Some(ExprKind::Repeat { body, .. })) if is_rung(&parts(body)) => infix,
            (rest, _) if last == Some(own) && is_rung(rest) => infix,
            _ => Form::Other,
        }
    }

    pub(super) fn has_lines(&self, alternative: &Expr) -> bool {
        let is_lines = |it: &Expr| matches!(&it.unlabelled().kind, ExprKind::Repeat { body, max: None, .. } if endings(self.checked, body).contains(&NEWLINE));
        let all = parts(alternative);
        all.iter().any(|it| is_lines(it)) && !all.iter().any(|it| literal(it).is_some_and(is_word))
    }
}

/// Whether an alternative starts with a keyword, and has more of them that each start a part.
pub fn has_clauses(alternative: &Expr) -> bool {
    let starts_with_word = |it: &&Expr| {
        let inner =
            if let ExprKind::Repeat { body, max: Some(1), .. } = &it.kind { body } else { *it };
        parts(inner).first().and_then(|it| literal(it)).is_some_and(is_word)
    };
    let all = parts(alternative);
    let later = all.windows(2).filter(|it| starts_with_word(&it[1]) && literals(it[0]).is_none());
    all.first().is_some_and(starts_with_word) && later.count() >= CLAUSES_TO_BREAK
}
