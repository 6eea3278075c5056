//! Finds alternatives that can never win, because an earlier one matches wherever they could.
//!
//! A finding refuses the grammar, so this reports only what is certain.

use std::cell::RefCell;

use langyard_plan::Class;
use langyard_syntax::quote;
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::Checked;
use crate::classes::folded;
use crate::ir::{Expr, ExprKind, Literal, RuleKind};
use crate::resolve::Mode;

/// How many rules deep to look.
const MAX_DEPTH: usize = 4;
/// How many earlier prefixes are kept for comparing, which bounds the time.
const MAX_PREFIXES: usize = 2_000;
/// How many prefixes are taken from one alternative.
const MAX_PREFIXES_EACH: usize = 32;

pub fn find(checked: &Checked) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let prefixes_of_rules = RefCell::default();
    for (index, instance) in checked.instances.all.iter().enumerate() {
        let finder = Finder {
            checked,
            mode: instance.mode,
            depth: 0,
            prefixes_of_rules: &prefixes_of_rules,
        };
        let name = checked.name_of(index);
        finder.choice(&instance.alternatives, name, &mut errors);
        instance.visit(|expr| {
            if let ExprKind::Choice(branches) = &expr.kind {
                finder.choice(branches, name, &mut errors);
            }
        });
    }
    errors
}

#[derive(Clone, Copy, PartialEq)]
enum Piece<'a> {
    Literal { literal: &'a Literal, is_keyword: bool },
    Class(&'a Class),
    Word,
}

/// Pieces after which an expression is sure to match.
#[derive(Clone, Default)]
struct SurePrefix<'a> {
    pieces: Vec<Piece<'a>>,
    /// Whether it may take more than these, so that nothing is known of what comes next.
    is_open: bool,
}

#[derive(Clone, Copy)]
struct Finder<'a, 'memo> {
    /// By instance and depth.
    prefixes_of_rules: &'memo RefCell<FxHashMap<(usize, usize), Vec<SurePrefix<'a>>>>,
    checked: &'a Checked,
    mode: Mode,
    depth: usize,
}

impl<'a> Finder<'a, '_> {
    fn choice(self, branches: &'a [Expr], rule: &str, errors: &mut Vec<Diagnostic>) {
        let mut earlier: Vec<(Span, SurePrefix<'a>)> = Vec::new();
        for branch in branches {
            // What begins with its own rule extends the other alternatives, and so hides none.
            if branch.items()[0]
                .unlabelled()
                .as_use()
                .is_some_and(|used| self.checked.name_of(used.instance) == rule)
            {
                continue;
            }
            let mut leading = Vec::new();
            self.leading(branch, &mut leading);
            if let Some(Piece::Literal { literal, .. }) = leading.first()
                && let Some((span, _)) =
                    earlier.iter().find(|(_, prefix)| self.covers(&prefix.pieces, &leading))
            {
                let message = format!(
                    "the alternative of `{rule}` that begins with {} can never win",
                    quote(&literal.text)
                );
                let error =
                    Diagnostic::error(branch.span, message).with_label(*span, "this matches first");
                errors.push(error.with_help("put the longer alternative first"));
            }
            if earlier.len() < MAX_PREFIXES {
                earlier
                    .extend(self.prefixes(branch).into_iter().map(|prefix| (branch.span, prefix)));
            }
        }
    }

    /// Whether `prefix` matches every text that begins with `leading`.
    fn covers(self, prefix: &[Piece<'_>], leading: &[Piece<'_>]) -> bool {
        let Some((last, most)) = prefix.split_last() else { return true };
        let Some(&Piece::Literal { literal: later, is_keyword: later_is_keyword }) =
            leading.get(most.len())
        else {
            return false;
        };
        let covers_last = match *last {
            Piece::Literal { literal, is_keyword } if literal.caseless => {
                let mut rest = folded(&later.text);
                folded(&literal.text).all(|it| rest.next() == Some(it))
                    && (!is_keyword || later_is_keyword && rest.next().is_none())
            }
            _ if later.caseless => false,
            Piece::Literal { literal, is_keyword: true } => {
                later_is_keyword && literal.text == later.text
            }
            Piece::Literal { literal, .. } => later.text.starts_with(&literal.text),
            Piece::Class(class) => later.text.starts_with(|first| class.contains(first)),
            Piece::Word => later_is_keyword && self.checked.keywords.get(later) == Some(&false),
        };
        covers_last && most == &leading[..most.len()]
    }

    /// Adds the literals with which `expr` must begin. Returns whether they are all of it.
    fn leading(self, expr: &'a Expr, pieces: &mut Vec<Piece<'a>>) -> bool {
        match &expr.kind {
            ExprKind::Literal(literal) => {
                pieces.extend(self.literal(literal));
                true
            }
            ExprKind::Seq(items) => items.iter().all(|item| self.leading(item, pieces)),
            ExprKind::Label { body, .. } => self.leading(body, pieces),
            ExprKind::Repeat { body, min: 1.., .. } => {
                self.leading(body, pieces);
                false
            }
            ExprKind::Use(used) => {
                if let Some((inner, [only])) =
                    self.enter(used.instance).filter(|_| pieces.is_empty())
                {
                    inner.leading(only, pieces);
                    pieces.truncate(1);
                }
                false
            }
            _ => false,
        }
    }

    fn prefixes(self, expr: &'a Expr) -> Vec<SurePrefix<'a>> {
        let closed = |piece: Option<Piece<'a>>| {
            vec![SurePrefix { pieces: Vec::from_iter(piece), is_open: false }]
        };
        let open = |prefixes: Vec<SurePrefix<'a>>| {
            prefixes.into_iter().map(|prefix| SurePrefix { is_open: true, ..prefix }).collect()
        };
        match &expr.kind {
            ExprKind::Literal(literal) => closed(self.literal(literal)),
            ExprKind::Class { class, .. } => closed(Some(Piece::Class(class))),
            ExprKind::Label { body, .. } => self.prefixes(body),
            ExprKind::Repeat { min: 0, .. } => open(closed(None)),
            ExprKind::Repeat { body, min: 1, .. } => open(self.prefixes(body)),
            ExprKind::Choice(branches) => open(self.prefixes_of_any(branches)),
            ExprKind::Seq(items) => {
                items.iter().fold(closed(None), |so_far, item| match &so_far[..] {
                    [] => so_far,
                    _ => followed_by(&so_far, &self.prefixes(item)),
                })
            }
            ExprKind::Use(used) if self.checked.rule_of(used.instance).kind == RuleKind::Word => {
                if self.mode == Mode::Lexical {
                    Vec::new()
                } else {
                    open(closed(Some(Piece::Word)))
                }
            }
            ExprKind::Use(used) => {
                let key = (used.instance, self.depth);
                if let Some(known) = self.prefixes_of_rules.borrow().get(&key) {
                    return known.clone();
                }
                let entered = self.enter(used.instance);
                let mut prefixes = entered
                    .map_or(Vec::new(), |(inner, branches)| open(inner.prefixes_of_any(branches)));
                // The two rules may differ in whether they skip between pieces.
                prefixes.retain(|prefix| prefix.pieces.len() <= 1);
                self.prefixes_of_rules.borrow_mut().insert(key, prefixes.clone());
                prefixes
            }
            _ => Vec::new(),
        }
    }

    fn prefixes_of_any(self, branches: &'a [Expr]) -> Vec<SurePrefix<'a>> {
        let branches = branches.iter().take(MAX_PREFIXES_EACH);
        branches.flat_map(|branch| self.prefixes(branch)).take(MAX_PREFIXES_EACH).collect()
    }

    fn enter(self, instance: usize) -> Option<(Self, &'a [Expr])> {
        let instance = &self.checked.instances.all[instance];
        let inner = Self { mode: instance.mode, depth: self.depth + 1, ..self };
        (self.depth < MAX_DEPTH).then_some((inner, &instance.alternatives[..]))
    }

    fn literal(self, literal: &'a Literal) -> Option<Piece<'a>> {
        let Checked { keywords, word_tails, .. } = self.checked;
        let is_keyword = self.mode == Mode::Plain
            && (keywords.contains_key(literal) || word_tails.contains_key(literal));
        (!literal.text.is_empty()).then_some(Piece::Literal { literal, is_keyword })
    }
}

fn followed_by<'a>(firsts: &[SurePrefix<'a>], seconds: &[SurePrefix<'a>]) -> Vec<SurePrefix<'a>> {
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    pairs
        .filter(|(first, second)| !first.is_open || second.pieces.is_empty())
        .take(MAX_PREFIXES_EACH)
        .map(|(first, second)| SurePrefix {
            pieces: [&first.pieces[..], &second.pieces[..]].concat(),
            is_open: first.is_open || second.is_open,
        })
        .collect()
}
