//! What signs mean in most languages.

use std::collections::BTreeSet;

use crate::Checked;
use crate::ir::{Expr, ExprKind};
use crate::resolve::Mode;

pub fn literal(expr: &Expr) -> Option<&str> {
    match &expr.unlabelled().kind {
        ExprKind::Literal(literal) => Some(&literal.text),
        _ => None,
    }
}

/// The texts of an expression that is nothing but literals, perhaps in choices and options.
pub fn literals(expr: &Expr) -> Option<Vec<&str>> {
    match &expr.unlabelled().kind {
        ExprKind::Literal(literal) => Some(vec![&literal.text]),
        ExprKind::Choice(all) | ExprKind::Seq(all) => {
            let visible = all.iter().filter(|it| is_visible(it));
            visible.map(literals).collect::<Option<Vec<_>>>().map(|it| it.concat())
        }
        ExprKind::Repeat { body, separator: None, .. } => literals(body),
        _ => None,
    }
}

pub fn is_visible(expr: &Expr) -> bool {
    use ExprKind::{Binds, LineStart, Look, Start, Unchained};
    !matches!(expr.kind, Look { .. } | Binds { .. } | Unchained(_) | Start | LineStart)
}

/// What a sequence matches one after the other.
pub fn parts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Seq(items) => items.iter().flat_map(parts).collect(),
        ExprKind::Commit(rest) => parts(rest),
        _ => Vec::from_iter(Some(expr).filter(|it| is_visible(it))),
    }
}

pub fn parts_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    if matches!(expr.kind, ExprKind::Seq(_) | ExprKind::Commit(_)) {
        return expr.children_mut().flat_map(parts_mut).collect();
    }
    Vec::from_iter(Some(expr).filter(|it| is_visible(it)))
}

pub fn is_word(text: &str) -> bool {
    text.ends_with(|it: char| it.is_alphanumeric() || it == '_')
}

/// For each of the parts, the one that it is a pair of brackets with.
pub fn pairs(parts: &[&Expr]) -> Vec<Option<usize>> {
    const PAIRS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];
    let (mut partners, mut open) = (vec![None; parts.len()], Vec::<(usize, char)>::new());
    for (index, text) in
        parts.iter().enumerate().filter_map(|(index, it)| Some((index, literal(it)?)))
    {
        let closes = |closer: char| {
            text.starts_with(closer) || closer != '>' && text.len() == 2 && text.ends_with(closer)
        };
        if let Some(depth) =
            open.iter().rposition(|it| closes(it.1) && (it.1 != '>' || text == ">"))
        {
            (partners[index], partners[open[depth].0]) = (Some(open[depth].0), Some(index));
            open.truncate(depth);
        } else if let Some(pair) = PAIRS.iter().find(|it| {
            text.ends_with(it.0) || it.0 != '<' && text.len() == 2 && text.starts_with(it.0)
        }) {
            open.push((index, pair.1));
        }
    }
    partners
}

pub fn is_assignment(text: &str) -> bool {
    text.ends_with('=') && !["==", "===", "!=", "!==", "<=", ">=", "~="].contains(&text)
}

/// The pairs of signs in the literals of the grammar, with which two tokens could become one.
pub fn joined(checked: &Checked) -> Vec<[u8; 2]> {
    let mut pairs = BTreeSet::new();
    let skips = Vec::from_iter(checked.skip_instances());
    for (index, instance) in checked.instances.all.iter().enumerate() {
        instance.visit(|expr| {
            let text =
                literal(expr).filter(|_| instance.mode != Mode::Lexical || skips.contains(&index));
            pairs.extend(
                text.unwrap_or_default()
                    .as_bytes()
                    .array_windows()
                    .filter(|it| it.iter().all(u8::is_ascii_punctuation)),
            );
        });
    }
    pairs.into_iter().collect()
}
