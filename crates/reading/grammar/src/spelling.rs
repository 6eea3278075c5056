//! Makes the longest spelling of an operator win.

use crate::ir::{Expr, ExprKind};

/// An operator with more spellings than this is treated as spelt by their common beginning.
const MAX_SPELLINGS: usize = 256;

/// A run of literals with which an operator may begin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spelling {
    literals: Vec<Expr>,
    /// The literals' texts, joined and in lower case.
    text: String,
    is_finished: bool,
}

impl Spelling {
    /// Whether `longer` may match wherever this does, and go on.
    fn is_beaten_by(&self, longer: &Self) -> bool {
        !self.text.is_empty()
            && longer.text.len() > self.text.len()
            && longer.text.starts_with(&self.text)
    }

    fn to_expr(&self) -> Expr {
        Expr::new(self.literals[0].span, ExprKind::Seq(self.literals.clone()))
    }
}

pub fn spellings(items: &[Expr]) -> Vec<Spelling> {
    items.iter().fold(vec![Spelling::default()], extend)
}

fn extend(spellings: Vec<Spelling>, expr: &Expr) -> Vec<Spelling> {
    let (mut finished, mut open): (Vec<_>, Vec<_>) =
        spellings.into_iter().partition(|it| it.is_finished);
    let finish = |spellings: Vec<Spelling>| {
        spellings.into_iter().map(|it| Spelling { is_finished: true, ..it })
    };
    match &expr.kind {
        _ if open.is_empty() => {}
        ExprKind::Literal(literal) => {
            for spelling in &mut open {
                spelling.literals.push(expr.clone());
                spelling.text += &literal.text.to_lowercase();
            }
            finished.append(&mut open);
        }
        ExprKind::Seq(items) => finished.extend(items.iter().fold(open, extend)),
        ExprKind::Label { body, .. } | ExprKind::Commit(body) => {
            finished.extend(extend(open, body))
        }
        ExprKind::Choice(branches)
            if finished.len() + open.len() * branches.len() <= MAX_SPELLINGS =>
        {
            finished.extend(branches.iter().flat_map(|branch| extend(open.clone(), branch)));
        }
        ExprKind::Repeat { body, min: 0, max: Some(1), .. }
            if finished.len() + open.len() < MAX_SPELLINGS =>
        {
            finished.extend(extend(open.clone(), body));
            finished.append(&mut open);
        }
        ExprKind::Repeat { body, min: 1.., .. } => finished.extend(finish(extend(open, body))),
        _ => finished.extend(finish(open)),
    }
    finished
}

/// Look-aheads that fail wherever the longest of `all` that matches is not one of `own`.
/// An operator that is two operands side by side yields to every spelling.
pub fn guards(own: &[Spelling], all: &[Spelling], is_juxtaposition: bool) -> Vec<Expr> {
    let not =
        |body: Expr| Expr::new(body.span, ExprKind::Look { body: Box::new(body), negated: true });
    let mut guards = Vec::new();
    for rival in all.iter().filter(|rival| {
        is_juxtaposition && !rival.text.is_empty() || own.iter().any(|own| own.is_beaten_by(rival))
    }) {
        if own.iter().all(|own| own.literals != rival.literals) {
            let mut rival_wins = rival.to_expr();
            let still_longer = own.iter().filter(|own| rival.is_beaten_by(own));
            rival_wins.items_mut().splice(..0, still_longer.map(|own| not(own.to_expr())));
            let guard = not(rival_wins);
            if !guards.contains(&guard) {
                guards.push(guard);
            }
        }
    }
    guards
}

/// Moves each of `entries` in front of the first whose spelling it beats.
pub fn longest_first<T>(entries: &mut Vec<T>, spell: impl Fn(usize, &T) -> Vec<Spelling>) {
    if entries.len() > MAX_SPELLINGS {
        return;
    }
    let mut sorted: Vec<(Vec<Spelling>, T)> = Vec::new();
    for (index, entry) in entries.drain(..).enumerate() {
        let own = spell(index, &entry);
        let is_beaten = |earlier: &Spelling| own.iter().any(|own| earlier.is_beaten_by(own));
        let place = sorted.iter().position(|(earlier, _)| earlier.iter().any(is_beaten));
        sorted.insert(place.unwrap_or(sorted.len()), (own, entry));
    }
    entries.extend(sorted.into_iter().map(|(_, entry)| entry));
}

/// Sorts the choice with which `expr` begins, as in `op:("<" | "<=")`.
pub fn sort_leading_choice(expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Choice(branches) => {
            branches.iter_mut().for_each(sort_leading_choice);
            longest_first(branches, |_, branch| spellings(branch.items()));
        }
        ExprKind::Seq(items) => sort_leading_choices(items),
        ExprKind::Label { body, .. } | ExprKind::Commit(body) | ExprKind::Repeat { body, .. } => {
            sort_leading_choice(body);
        }
        _ => {}
    }
}

/// The same for the first of `items` that is not a literal.
pub fn sort_leading_choices(items: &mut [Expr]) {
    let first = items.iter_mut().find(|item| !matches!(item.kind, ExprKind::Literal(_)));
    first.into_iter().for_each(sort_leading_choice);
}
