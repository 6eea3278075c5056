//! Says in the terms of `.yard` what a `.bnf` or `.pest` grammar says.
//!
//! pest's blanks become `skip` rules where that is sure to mean the same. Otherwise they are written
//! out as the rule `_`. Either way, a rule that is used both with blanks and without needs a copy.

use indexmap::IndexMap;
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::gaps::{sequence, spaced};
use crate::foreign::{Context, SKIPPED};
use crate::ir::{Expr, ExprKind, Grammar, Modifier, Name, Rule, RuleKind, Shape};
use crate::names::reached;
use crate::{Checked, Fallible};

const BLANKS: &str = "_";
/// Writing out the blanks of a count copies what is counted.
const MAX_COPIED_SIZE: usize = 500;

struct Translator<'a> {
    source: &'a Checked,
    /// The rules that pest skips, and whether they are `skip` rules here.
    skipped: Vec<usize>,
    has_skip_rules: bool,
    /// Whether each rule means something else where no blanks are skipped.
    depends: Vec<bool>,
    /// The name of each rule, with blanks and without.
    names: IndexMap<(usize, bool), String>,
    taken: FxHashSet<String>,
    warnings: Vec<Diagnostic>,
}

pub fn translate(source: &Checked) -> Fallible<(Grammar, Vec<Diagnostic>)> {
    let (rules, start, notation) =
        (&source.grammar.rules, source.names.start, source.grammar.notation);
    let skipped: Vec<usize> =
        notation.skipped_rules.iter().filter_map(|it| source.rule_named(it)).collect();
    let taken =
        rules.iter().map(|rule| rule.name.text.clone()).chain([BLANKS.to_owned()]).collect();
    let (depends, names, warnings) =
        (dependent_rules(source, !skipped.is_empty()), IndexMap::new(), Vec::new());
    let mut translator = Translator {
        source,
        has_skip_rules: can_skip(source, &skipped),
        skipped,
        depends,
        names,
        taken,
        warnings,
    };
    let (mut done, mut next) = (Vec::new(), [start].into_iter().chain(0..rules.len()));
    loop {
        while let Some((&(rule, skips), _)) = translator.names.get_index(done.len()) {
            done.push((rule, translator.rule(rule, skips)?));
        }
        let Some(rule) = next.find(|&rule| {
            [true, false].iter().all(|&it| !translator.names.contains_key(&(rule, it)))
        }) else {
            break;
        };
        translator.name(rule, true);
    }
    let first = done.remove(0).1;
    done.sort_by_key(|&(rule, _)| rule);
    let mut all: Vec<Rule> = translator
        .root(&first)
        .into_iter()
        .chain([first])
        .chain(done.into_iter().map(|it| it.1))
        .collect();
    all.extend(translator.blanks());
    let change = notation.tree_change_in_yard;
    translator.warnings.extend(change.map(|it| Diagnostic::warning(rules[start].name.span, it)));
    Ok((
        Grammar { rules: all, modules: source.grammar.modules.clone(), ..Grammar::default() },
        translator.warnings,
    ))
}

fn modifier(rule: &Rule) -> Modifier {
    if let RuleKind::Foreign(modifier) = rule.kind { modifier } else { Modifier::None }
}

fn inherits(rule: &Rule) -> bool {
    matches!(modifier(rule), Modifier::None | Modifier::Silent)
        && !SKIPPED.contains(&rule.name.text.as_str())
}

fn dependent_rules(source: &Checked, has_blanks: bool) -> Vec<bool> {
    let (rules, mut seeds) = (&source.grammar.rules, Vec::new());
    let mut users = vec![Vec::new(); rules.len()];
    for (index, rule) in rules.iter().enumerate().filter(|(_, rule)| has_blanks && inherits(rule)) {
        source.names.mentions[index].iter().for_each(|&used| users[used].push(index));
        let has_gaps = |expr: &Expr| {
            matches!(expr.kind, ExprKind::Seq(_) | ExprKind::Repeat { max: None | Some(2..), .. })
        };
        rule.alternatives
            .iter()
            .for_each(|it| it.visit(&mut |expr| seeds.extend(has_gaps(expr).then_some(index))));
    }
    reached(&users, seeds, |_| false)
}

/// Whether blanks may stand first, make no nodes, and never come back inside a rule without them.
fn can_skip(source: &Checked, skipped: &[usize]) -> bool {
    let (rules, start) = (&source.grammar.rules, &source.grammar.rules[source.names.start]);
    let is_tight = |&rule: &usize| !Context::TOP.enter(&rules[rule]).1.skips;
    let inside = reached(&source.names.mentions, (0..rules.len()).filter(is_tight), |_| false);
    !skipped.is_empty()
        && !is_tight(&source.names.start)
        && start
            .alternatives
            .iter()
            .all(|it| matches!(it.items(), [Expr { kind: ExprKind::Start, .. }, _, ..]))
        && skipped.iter().all(|&rule| modifier(&rules[rule]) == Modifier::Silent)
        && (0..rules.len())
            .all(|rule| !inside[rule] || modifier(&rules[rule]) != Modifier::NonAtomic)
}

fn new_rule(name: Name, kind: RuleKind, alternatives: Vec<Expr>) -> Rule {
    Rule {
        name,
        kind,
        parameters: Vec::new(),
        description: None,
        doc: String::new(),
        alternatives,
        is_choice: false,
    }
}

impl Translator<'_> {
    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.warnings.push(Diagnostic::warning(span, message));
    }

    fn fresh(&mut self, mut name: String) -> String {
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn name(&mut self, index: usize, skips: bool) -> String {
        let (rule, key) =
            (&self.source.grammar.rules[index], (index, skips || !self.depends[index]));
        if let Some(known) = self.names.get(&key) {
            return known.clone();
        }
        let (own, span) = (&rule.name.text, rule.name.span);
        let is_hidden = modifier(rule) == Modifier::Silent
            && !(self.has_skip_rules && self.skipped.contains(&index));
        let name = match self.names.get(&(index, !key.1)) {
            Some(first) => {
                let name =
                    self.fresh(format!("{first}_{}", if key.1 { "spaced" } else { "tight" }));
                self.warn(
                    span,
                    format!(
                        "`{own}` is used with blanks and without, so it gets the copy `{name}`"
                    ),
                );
                name
            }
            None if is_hidden && !own.starts_with('_') => self.fresh(format!("_{own}")),
            None if own.starts_with(|it: char| it.is_ascii_digit()) => {
                let name = self.fresh(format!("rule_{own}"));
                self.warn(
                    span,
                    format!("`{own}` becomes `{name}`, since a name cannot begin with a digit"),
                );
                name
            }
            None => own.clone(),
        };
        if !is_hidden && own.starts_with('_') {
            self.warn(
                span,
                format!("`{own}` makes no node any more, since its name begins with `_`"),
            );
        }
        self.names.insert(key, name.clone());
        name
    }

    fn rule(&mut self, index: usize, skips: bool) -> Fallible<Rule> {
        let (source, rule) = (self.source, &self.source.grammar.rules[index]);
        let marks_leaves = source.grammar.notation.marks_leaves;
        let is_atomic = modifier(rule) == Modifier::Atomic;
        let is_token = source.node_names.kinds[usize::from(crate::kind_of_rule(index))].is_token;
        let is_leaf =
            |expr: &Expr| matches!(expr.kind, ExprKind::Shaped { shape: Shape::Leaf(_), .. });
        let body = &rule.alternatives[0];
        let skips = if inherits(rule) { skips } else { Context::TOP.enter(rule).1.skips };
        let kind = match () {
            () if self.has_skip_rules && self.skipped.contains(&index) => RuleKind::Skip,
            () if is_token || is_atomic && self.has_skip_rules => RuleKind::Token,
            () if marks_leaves && (is_leaf(body) || body.children().all(is_leaf)) => {
                RuleKind::Token
            }
            () if self.has_skip_rules && !skips => RuleKind::Tight,
            () => RuleKind::Plain,
        };
        if is_atomic && !is_token {
            self.warn(
                rule.name.span,
                format!(
                    "`{}` hides some of the rules inside it, and here hides all or none",
                    rule.name.text
                ),
            );
        }
        // Inside a token, nothing is skipped anyway.
        let place = Place {
            skips: skips || self.has_skip_rules && kind != RuleKind::Tight,
            is_first: self.is_first(index),
            is_last: true,
            shows: kind == RuleKind::Plain,
        };
        let alternatives = rule
            .alternatives
            .iter()
            .map(|it| self.expr(it, place))
            .collect::<Fallible<Vec<_>>>()?;
        let name = Name { text: self.name(index, skips), span: rule.name.span };
        let mut alternatives: Vec<Expr> =
            alternatives.into_iter().flat_map(Expr::into_branches).collect();
        if index == source.names.start && !self.is_mentioned(index) && self.reaches_end() {
            // The start covers the whole input by itself.
            alternatives.iter_mut().for_each(|it| drop(it.items_mut().pop()));
        }
        Ok(new_rule(
            name,
            kind,
            alternatives.into_iter().map(|it| sequence(it.span, it.items().to_vec())).collect(),
        ))
    }

    fn is_mentioned(&self, rule: usize) -> bool {
        self.source.names.mentions.iter().any(|it| it.contains(&rule))
    }

    /// Whether the rule is tried only at the start of the input.
    fn is_first(&self, rule: usize) -> bool {
        let (rules, mentions) = (&self.source.grammar.rules, &self.source.names.mentions);
        let name = Expr::name(Span::default(), &rules[rule].name.text);
        let only_leads = |user: usize| {
            let leading =
                rules[user].alternatives.iter().filter(|it| it.items()[0] == name).count();
            leading == mentions[user].iter().filter(|&&it| it == rule).count()
                && (leading == 0 || !self.is_mentioned(user))
        };
        let mut has_start = false;
        rules[rule]
            .alternatives
            .iter()
            .for_each(|it| it.visit(&mut |expr| has_start |= expr.kind == ExprKind::Start));
        has_start && (0..rules.len()).all(only_leads)
    }

    /// Whether each alternative of the start has `EOI` as its last of several parts.
    fn reaches_end(&self) -> bool {
        let is_end = |it: &Expr| {
            matches!(
                it.items(),
                [_, .., Expr { kind: ExprKind::Shaped { shape: Shape::Node(_), .. }, .. }]
            )
        };
        let alternatives = &self.source.grammar.rules[self.source.names.start].alternatives;
        self.source.grammar.notation.end_rule.is_some()
            && matches!(&alternatives[..], [only] if is_end(only))
    }

    /// A rule to start from, if `start` cannot be that.
    fn root(&mut self, start: &Rule) -> Option<Rule> {
        let span = start.name.span;
        let mut items = vec![Expr::name(span, &start.name.text)];
        let stops_early = self.source.start().is_partial && !self.reaches_end();
        items.extend(stops_early.then(|| Expr::any(span).repeated(span, (0, None))));
        let doc = if stops_early {
            "As in pest, text may be left over. Without `.*`, it may not."
        } else {
            ""
        };
        let is_needed = stops_early
            || start.kind != RuleKind::Plain
            || self.is_mentioned(self.source.names.start);
        is_needed.then(|| {
            let name = Name { text: self.fresh("root".to_owned()), span };
            Rule {
                doc: doc.to_owned(),
                ..new_rule(name, RuleKind::Plain, vec![sequence(span, items)])
            }
        })
    }

    fn blanks(&mut self) -> Option<Rule> {
        let last = self.source.grammar.rules
            [*self.skipped.last().filter(|_| !self.has_skip_rules)?]
        .name
        .span;
        let ways = self
            .skipped
            .clone()
            .into_iter()
            .map(|rule| Expr::name(last, self.name(rule, true)))
            .collect();
        let body = Expr::list(last, ways, ExprKind::Choice).repeated(last, (0, None));
        Some(new_rule(Name { text: BLANKS.to_owned(), span: last }, RuleKind::Plain, vec![body]))
    }

    fn expr(&mut self, expr: &Expr, place: Place) -> Fallible<Expr> {
        let span = expr.span;
        let gap = (place.skips && !self.has_skip_rules && !self.skipped.is_empty())
            .then(|| Expr::name(span, BLANKS));
        let kind = match &expr.kind {
            ExprKind::Name { name, .. } => {
                return Ok(Expr::name(span, self.name(self.source.names.rules[name], place.skips)));
            }
            ExprKind::Seq(items) => return self.sequence(span, items, gap, place),
            ExprKind::Choice(branches) if branches.is_empty() => {
                return Ok(sequence(
                    span,
                    vec![Expr::literal(span, "").negated(), Expr::any(span)],
                ));
            }
            ExprKind::Choice(branches) => ExprKind::Choice(
                branches.iter().map(|it| self.expr(it, place)).collect::<Fallible<_>>()?,
            ),
            ExprKind::Repeat { body, min, max, separator } => {
                let body = self
                    .expr(body, Place { is_first: place.is_first && *max == Some(1), ..place })?;
                return Ok(match gap.filter(|_| max.is_none_or(|max| max > 1)) {
                    Some(_) if body.size() > MAX_COPIED_SIZE => {
                        let message = "this is too large to repeat with blanks between: make it a rule of its own";
                        return Err(Diagnostic::error(span, message).into());
                    }
                    Some(gap) => {
                        spaced(body, gap, (*min, *max), place.is_last && separator.is_none())
                    }
                    None => body.repeated(span, (*min, *max)),
                });
            }
            ExprKind::Look { body, negated } => ExprKind::Look {
                body: Box::new(self.expr(body, Place { shows: false, ..place })?),
                negated: *negated,
            },
            ExprKind::Label { label, body } => {
                ExprKind::Label { label: label.clone(), body: Box::new(self.expr(body, place)?) }
            }
            ExprKind::Shaped { shape, body } => return self.unshaped(span, shape, body, place),
            ExprKind::Start if place.is_first => return Ok(Expr::literal(span, "")),
            ExprKind::Start => {
                return Err(Diagnostic::error(
                    span,
                    "`.yard` has no test for the start of the input",
                )
                .into());
            }
            ExprKind::Push(_) | ExprKind::Stack(_) => {
                let error =
                    Diagnostic::error(span, "`.yard` has no stack, so this cannot be converted");
                return Err(error
                    .with_help("`$label` matches a text again, and `layout` reads indentation")
                    .into());
            }
            other => {
                self.warn_of_unicode(expr);
                other.clone()
            }
        };
        Ok(Expr::new(span, kind))
    }

    /// `gap` goes between the items.
    fn sequence(
        &mut self,
        span: Span,
        items: &[Expr],
        gap: Option<Expr>,
        place: Place,
    ) -> Fallible<Expr> {
        let mut all = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                all.extend(gap.clone());
            }
            let is_first = place.is_first && index == 0;
            let is_last = place.is_last && index + 1 == items.len();
            all.push(self.expr(item, Place { is_first, is_last, ..place })?);
        }
        Ok(sequence(span, all))
    }

    /// In `.yard` only rules shape the tree, so the shape is dropped.
    fn unshaped(&mut self, span: Span, shape: &Shape, body: &Expr, place: Place) -> Fallible<Expr> {
        let mut has_rules = false;
        body.visit(&mut |it| has_rules |= matches!(it.kind, ExprKind::Name { .. }));
        let hides = !matches!(shape, Shape::Node(_)) && has_rules;
        if hides && place.shows {
            let what = if *shape == Shape::Omit { "omitted" } else { "gathered" };
            let warning = Diagnostic::warning(
                span,
                format!("the rules that are {what} here stay in the tree"),
            );
            self.warnings.push(warning.with_help(
                "a rule whose name begins with `_` makes no node, and a `token` is one leaf",
            ));
        }
        self.expr(body, Place { shows: place.shows && !hides, ..place })
    }

    /// Warns of a class or a literal that matches other characters in `.yard`.
    fn warn_of_unicode(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Class { class, source }
                if super::print::property(source).is_some_and(|it| it != *class) =>
            {
                let message = format!(
                    "`{source}` comes from another version of Unicode in `.yard`, and differs in some characters"
                );
                self.warn(expr.span, message);
            }
            // These two have a third case: the Kelvin sign and the long s.
            ExprKind::Literal(literal)
                if literal.caseless
                    && literal.text.contains(|it: char| !it.is_ascii() || "kKsS".contains(it)) =>
            {
                let start = self.source.grammar.rules[self.source.names.start].name.span;
                self.warn(start, "in `.yard`, a caseless string also ignores case beyond ASCII");
            }
            _ => {}
        }
    }
}

/// Where an expression stands in its rule.
#[derive(Clone, Copy)]
struct Place {
    skips: bool,
    /// Whether it is at the start of the input.
    is_first: bool,
    /// Whether no blanks are sure to be skipped after it.
    is_last: bool,
    shows: bool,
}
