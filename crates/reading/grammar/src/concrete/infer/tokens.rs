//! Gives a token its role, and the blanks on each side of it.

use langyard_rewrite::sites::{Gap, List, Role, Site};
use langyard_syntax::flat::KindId;

use super::forms::Form;
use super::{Inference, Place};
use crate::concrete::hints::{Hint, Kind};
use crate::concrete::shapes::own_endings;
use crate::concrete::signs::{is_assignment, is_word, literal};
use crate::ir::{Expr, ExprKind, LayoutToken};

impl Inference<'_> {
    pub(super) fn bracket(
        &mut self,
        all: &[&Expr],
        opener: usize,
        closer: usize,
        place: &Place<'_>,
        opens: bool,
    ) -> Site {
        let (checked, text) = (self.checked, literal(all[opener]).unwrap_or_default());
        let inside = Expr::new(
            all[opener].span,
            ExprKind::Seq(all[opener + 1..closer].iter().copied().cloned().collect()),
        );
        let is_named = |it: &Hint, kind| {
            it.kind == kind && it.names(checked, all[opener].unlabelled()) && !it.is_before
        };
        let last_word =
            self.hints.iter().rfind(|it| is_named(it, Kind::Tight) || is_named(it, Kind::Spaced));
        let is_padded = last_word
            .map_or(text.contains('{') || text.len() == 2 && !text.ends_with(['(', '[']), |it| {
                it.kind == Kind::Spaced
            });
        let gap = if is_padded { Gap::Space } else { Gap::Glued };
        let leads = opener == 0 && (place.leads || !opens);
        let is_own = leads
            && (self.shapes.is_value[self.instance]
                || text != "(" && checked.instances.all[self.instance].makes_node);
        let applies = !is_padded && !text.contains('{') && !is_own && text.len() == 1;
        if !opens {
            return Site {
                before: gap,
                list: List { applies, ..List::default() },
                ..Site::new(Role::Closer)
            };
        }
        let trailing = self.hints.iter().rfind(|it| it.kind == Kind::Trailing);
        let last =
            trailing.and_then(|_| own_endings(checked, &inside).into_iter().find(|it| *it == ","));
        let is_bare = matches!(&all[opener + 1..closer], [only] if matches!(only.unlabelled().kind, ExprKind::Repeat { max: None, separator: None, .. }));
        let list = List {
            applies,
            frees: checked
                .grammar
                .layout
                .as_ref()
                .is_some_and(|all| all.iter().any(|it| it[0].text == text)),
            stays: is_padded || self.has(Kind::Stays),
            takes_lines: all[opener + 1..closer].iter().find(|it| !matches!(it.kind, ExprKind::Unbracket { .. })).is_some_and(|it| {
    matches!(&it.kind, ExprKind::Repeat { body, .. } if body.kind == ExprKind::Layout(LayoutToken::Newline))
}),
packs: self.has(Kind::Packs),
            hangs: is_bare && text == "(" && !self.has(Kind::Packs)
                || place.has(Kind::Joins)
                || self.hints.iter().any(|it| is_named(it, Kind::Joins)),
            has_rows: self.has(Kind::Rows),
            fills: self.fills(),
            trailing: last.map(|it| self.optional.insert_full(it.to_owned()).0 as u8),
            trails_single: trailing.is_some_and(|it| it.is_for_single),
            ..List::default()
        };
        Site { after: gap, list, ..Site::new(Role::Opener) }
    }

    /// The site of a literal that is no bracket.
    pub(super) fn sign(&self, text: &str, place: &Place<'_>) -> Site {
        let makes_node = self.checked.instances.all[self.instance].makes_node;
        let is_between =
            matches!(self.form, Form::Infix(_)) && !place.leads && !place.is_in_brackets;
        let breaks =
            if place.follows_literal || is_assignment(text) { Role::Token } else { Role::Operator };
        let (role, before, after) = match text {
            _ if text.trim().is_empty() => (Role::Token, Gap::Glued, Gap::Glued),
            "," => (Role::Separator, Gap::Glued, Gap::Spaced),
            ";" if place.is_separator && self.checked.grammar.layout.is_none() => {
                (Role::Separator, Gap::Glued, Gap::Spaced)
            }
            ";" => (Role::Terminator, Gap::Glued, Gap::Spaced),
            "." if place.trails && !place.leads => (Role::Terminator, Gap::Glued, Gap::Space),
            "." | "::" | "?."
                if place.leads && (place.is_optional || text != "." || !makes_node) =>
            {
                (Role::Token, Gap::Space, Gap::Tight)
            }
            "." | "::" | "?." if !place.trails => (Role::Dot, Gap::Tight, Gap::Tight),
            "/" | "\\" if place.is_separator => (Role::Token, Gap::Tight, Gap::Tight),
            _ if is_between || place.is_separator => (breaks, Gap::Space, Gap::Space),
            _ if is_word(text)
                && self.has_clauses
                && !place.leads
                && !place.trails
                && !place.is_in_brackets =>
            {
                (breaks, Gap::Space, Gap::Space)
            }
            _ if is_word(text) || is_assignment(text) => (Role::Token, Gap::Space, Gap::Space),
            _ if self.form == Form::Postfix && place.precedes_word && !place.is_in_brackets => {
                (Role::Dot, Gap::Tight, Gap::Tight)
            }
            ":" => (Role::Token, Gap::Glued, Gap::Space),
            "(" | "[" => (Role::Token, Gap::Kept, Gap::Glued),
            ")" | "]" => (Role::Token, Gap::Glued, Gap::Space),
            _ if place.leads && place.trails || text.ends_with('>') || text == "|" => {
                (Role::Token, Gap::Space, Gap::Space)
            }
            _ if place.leads && self.form == Form::Prefix => (Role::Token, Gap::Space, Gap::Tight),
            _ if place.trails && self.form == Form::Postfix => {
                (Role::Token, Gap::Tight, Gap::Space)
            }
            // Languages differ too much in these for a guess.
            _ if place.leads => (Role::Token, Gap::Space, Gap::Kept),
            _ if place.trails => (Role::Token, Gap::Kept, Gap::Space),
            _ => (Role::Token, Gap::Kept, Gap::Kept),
        };
        Site { before, after, ..Site::new(role) }
    }

    pub(super) fn token(
        &mut self,
        mut site: Site,
        place: &Place<'_>,
        name: Option<&str>,
    ) -> KindId {
        let is_bracket = matches!(site.role, Role::Opener | Role::Closer);
        if place.has(Kind::Aligns) {
            site.column = Some(
                self.columns.iter().position(|&it| Some(it) == name).unwrap_or_default() as u8,
            );
        }
        match (place.has(Kind::Breaks), place.has(Kind::Joins)) {
            _ if is_bracket => {}
            (true, _) => site.role = Role::Operator,
            (_, true) => site.role = Role::Token,
            _ => {}
        }
        self.number(with_gaps(site, place))
    }
}

/// Without a side, a hint for an opener is about the inside of the pair, which its site has already.
pub(super) fn with_gaps(mut site: Site, place: &Place<'_>) -> Site {
    for hint in &place.hints {
        let is_sided = hint.is_before || hint.is_after;
        let gap = match hint.kind {
            Kind::Tight if is_sided => Gap::Glued,
            Kind::Tight => Gap::Tight,
            Kind::Spaced => Gap::Spaced,
            Kind::Keeps => Gap::Kept,
            _ => continue,
        };
        if site.role == Role::Opener && !hint.is_before {
            continue;
        }
        site.before = if hint.is_after { site.before } else { gap };
        site.after = if hint.is_before { site.after } else { gap };
    }
    site
}
