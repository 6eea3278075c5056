//! Gives each token and each node its site, from where it stands in its rule.

mod forms;
mod tokens;

use indexmap::IndexSet;
use langyard_rewrite::sites::{List, Role, Site};
use langyard_syntax::flat::{KindId, LITERAL_KIND};

use self::forms::{Form, has_clauses};
use self::tokens::with_gaps;
use super::hints::{Hint, Kind};
use super::shapes::{Around, NEWLINE, Shapes, endings};
use super::signs::{is_word, literal, literals, pairs, parts, parts_mut};
use crate::ir::{Expr, ExprKind, LayoutToken};
use crate::resolve::{Instance, Mode};
use crate::{Checked, kind_of_rule};

pub struct Inference<'a> {
    checked: &'a Checked,
    shapes: &'a Shapes,
    sites: IndexSet<Site>,
    optional: IndexSet<String>,
    /// What `@aligns` names, in the order of the columns.
    columns: Vec<&'a str>,
    /// The rest is about the alternative at hand.
    instance: usize,
    hints: Vec<&'a Hint>,
    form: Form,
    has_clauses: bool,
}

/// Where an expression stands.
#[derive(Clone, Default)]
struct Place<'a> {
    around: Around,
    /// Whether it can be the first part of its alternative, and whether the last.
    leads: bool,
    trails: bool,
    is_optional: bool,
    is_labelled: bool,
    is_separator: bool,
    is_in_brackets: bool,
    follows_literal: bool,
    precedes_word: bool,
    /// Whether each round of the repetition that this is, is a statement.
    has_statements: bool,
    /// The hints that name it or its label.
    hints: Vec<&'a Hint>,
}

impl Place<'_> {
    fn has(&self, kind: Kind) -> bool {
        self.hints.iter().any(|it| it.kind == kind)
    }
}

impl<'a> Inference<'a> {
    pub fn new(checked: &'a Checked, shapes: &'a Shapes) -> Self {
        let aligned = checked
            .hints
            .all
            .iter()
            .filter(|it| it.kind == Kind::Aligns)
            .flat_map(|it| &it.targets);
        Self {
            checked,
            shapes,
            sites: [Role::Node, Role::Comment, Role::Newline].map(Site::new).into(),
            optional: IndexSet::new(),
            columns: aligned.map(|it| it.name.text.as_str()).collect(),
            instance: 0,
            hints: Vec::new(),
            form: Form::Other,
            has_clauses: false,
        }
    }

    pub fn finish(self) -> (Vec<Site>, Vec<String>) {
        (self.sites.into_iter().collect(), self.optional.into_iter().collect())
    }

    pub fn number(&mut self, site: Site) -> KindId {
        self.sites.insert_full(site).0 as KindId
    }

    pub fn instance(&mut self, index: usize, instance: &mut Instance) {
        let (checked, rule) = (self.checked, self.checked.rule_of(index));
        if instance.mode == Mode::Lexical {
            return;
        }
        let hints =
            checked.hints.all.iter().filter(|it| it.rule.is_none_or(|it| it == instance.rule));
        (self.instance, self.hints) = (index, hints.collect());
        self.hints.sort_by_key(|it| it.rule.is_some());
        for (number, alternative) in instance.alternatives.iter_mut().enumerate() {
            let passes_on = rule.is_choice
                && alternative.as_use().is_some()
                && checked.traits.expr(alternative).gives_node();
            let is_block = self.has_lines(alternative);
            (self.form, self.has_clauses) = (self.form_of(alternative), has_clauses(alternative));
            self.has_clauses &= self.form == Form::Other;
            let place = Place {
                around: self.shapes.around(index),
                leads: true,
                trails: true,
                ..Place::default()
            };
            let is_choice = passes_on && checked.instances.all[index].alternatives.len() > 1;
            self.sequence(
                alternative,
                if is_choice { Place { around: Around::default(), ..place } } else { place },
            );
            if instance.makes_node && !passes_on {
                let becomes = self.hints.iter().find(|it| it.kind == Kind::Becomes);
                let site = Site {
                    kind: Some(kind_of_rule(instance.rule)),
                    is_operand: self.shapes.is_operand[index],
                    is_group: self.shapes.groups.contains(&(index, number)),
                    becomes: becomes.and_then(|it| self.kinds_named(it).pop()),
                    list: List {
                        is_flush: self.has(Kind::Flush),
                        has_clauses: self.has_clauses,
                        is_block,
                        stays: self.has(Kind::Stays),
                        fills: self.fills(),
                        ..List::default()
                    },
                    ..Site::new(match self.form {
                        Form::Infix(level) => Role::Infix(level),
                        Form::Postfix => Role::Postfix,
                        Form::Prefix | Form::Other => Role::Node,
                    })
                };
                self.wrap(alternative, site);
            }
            for (kind, role) in [(Kind::Verbatim, Role::Verbatim), (Kind::Apart, Role::Apart)] {
                if self.hints.iter().any(|it| it.kind == kind && it.targets.is_empty()) {
                    self.wrap(alternative, Site::new(role));
                }
            }
            // The site of an alternative is that of a node around it.
            *alternative = Expr::new(alternative.span, ExprKind::Seq(vec![alternative.clone()]));
        }
    }

    fn has(&self, kind: Kind) -> bool {
        self.hints.iter().any(|it| it.kind == kind)
    }

    fn kinds_named(&self, hint: &Hint) -> Vec<KindId> {
        hint.targets
            .iter()
            .filter_map(|it| self.checked.rule_named(&it.name.text))
            .map(kind_of_rule)
            .collect()
    }

    fn fills(&self) -> Option<Vec<KindId>> {
        self.hints.iter().rfind(|it| it.kind == Kind::Fills).map(|it| self.kinds_named(it))
    }

    fn wrap(&mut self, expr: &mut Expr, site: Site) {
        let inner = std::mem::replace(expr, Expr::never(expr.span));
        *expr = Expr {
            site: Some(self.number(site)),
            ..Expr::new(inner.span, ExprKind::Seq(vec![inner]))
        };
    }

    fn sequence(&mut self, expr: &mut Expr, outer: Place<'a>) {
        let original = expr.clone();
        let (all, checked) = (parts(&original), self.checked);
        let partners = pairs(&all);
        let arounds =
            Vec::from_iter((0..all.len()).map(|it| outer.around.of_part(&all, &partners, it)));
        let lists = Vec::from_iter(
            (0..all.len()).map(|it| self.shapes.has_statements(checked, &all, it, arounds[it])),
        );
        // What stands beside the statements of a file or a block is one too.
        let is_body = lists.contains(&true)
            && all.iter().all(|it| literals(it).is_none())
            && (outer.around.is_top || outer.around.is_in_braces);
        for (index, part) in parts_mut(expr).into_iter().enumerate() {
            let (before, after) = (&all[..index], &all[index + 1..]);
            let is_nullable = |it: &&Expr| checked.traits.expr(it).nullable;
            let place = Place {
                around: arounds[index],
                leads: outer.leads && before.iter().all(is_nullable),
                trails: outer.trails
                    && after.iter().all(|it| {
                        literal(it) == Some(";") || matches!(it.kind, ExprKind::Layout(_))
                    }),
                is_in_brackets: outer.is_in_brackets
                    || partners[..index].iter().flatten().any(|&it| it > index),
                follows_literal: before
                    .last()
                    .map_or(outer.follows_literal, |it| literals(it).is_some() && !is_nullable(it)),
                precedes_word: after.first().map_or(outer.precedes_word, |it| {
                    it.unlabelled()
                        .as_use()
                        .is_some_and(|it| checked.instances.all[it.instance].mode == Mode::Lexical)
                }),
                has_statements: lists[index],
                is_optional: outer.is_optional && all.len() == 1,
                is_labelled: outer.is_labelled && all.len() == 1,
                is_separator: outer.is_separator
                    || literal(all[index]) == Some(";")
                        && (0..index)
                            .rfind(|&it| partners[it].is_some_and(|it| it > index))
                            .is_some_and(|it| literal(all[it]) == Some("(")),
                hints: if all.len() == 1 { outer.hints.clone() } else { Vec::new() },
            };
            let bracket = partners[index]
                .map(|it| self.bracket(&all, index.min(it), index.max(it), &place, it > index));
            self.part(part, place, bracket);
            let is_repeated_next = |it: &&Expr| matches!(&it.unlabelled().kind, ExprKind::Repeat { body, max: None, separator: None, .. } if body.clone().into_branches().iter().any(|it| it.unlabelled() == all[index].unlabelled()));
            let is_juxtaposed = matches!(self.form, Form::Infix(_))
                && all.len() == 2
                && index == 1
                && outer.leads
                && all[1].unlabelled().as_use().is_some();
            if is_body && !lists[index] && checked.traits.expr(all[index]).may_have_nodes() {
                self.statement(part, all[index]);
            } else if is_juxtaposed
                || all[index].unlabelled().as_use().is_some()
                    && after.first().is_some_and(is_repeated_next)
                    && !lists[index + 1]
                    && !(outer.leads && index == 0 && self.form != Form::Other)
            {
                self.wrap(part, Site::new(Role::Element));
            }
        }
    }

    fn part(&mut self, expr: &mut Expr, mut place: Place<'a>, bracket: Option<Site>) {
        let (checked, original) = (self.checked, expr.clone());
        // Some hints are about all of a repetition, if they name what is repeated.
        let rounds = if let ExprKind::Repeat { body, max: None, .. } = &original.kind {
            (**body).clone().into_branches()
        } else {
            Vec::new()
        };
        let named = |it: &&&Hint| {
            it.names(checked, &original)
                || matches!(it.kind, Kind::Brackets | Kind::Lines | Kind::Joins)
                    && rounds.iter().any(|round| it.names(checked, round))
        };
        let own = Vec::from_iter(
            self.hints
                .iter()
                .filter(named)
                .filter(|it| !place.hints.iter().any(|known| std::ptr::eq(*known, **it)))
                .copied(),
        );
        place.hints.extend(&own);
        let (is_joined, has_lines) = (place.has(Kind::Joins), place.has(Kind::Lines));
        match &mut expr.kind {
            ExprKind::Literal(_) | ExprKind::Class { .. } | ExprKind::Recall(_) => {
                let site =
                    bracket.unwrap_or_else(|| self.sign(literal(&original).unwrap_or("a"), &place));
                let is_caseless = matches!(&original.kind, ExprKind::Literal(it) if it.caseless);
                let site = Site {
                    kind: place.is_labelled.then_some(LITERAL_KIND),
                    is_keyword: literal(&original).is_some_and(is_word),
                    is_caseless,
                    ..site
                };
                expr.site = Some(self.token(site, &place, literal(&original)));
            }
            ExprKind::Use(used) => match checked.instances.all[used.instance].mode {
                Mode::Lexical => {
                    let rule = checked.instances.all[used.instance].rule;
                    let is_operator = matches!(self.form, Form::Infix(_))
                        && !place.leads
                        && !place.trails
                        && !place.follows_literal;
                    let site = Site {
                        kind: checked.grammar.rules[rule]
                            .makes_node()
                            .then(|| kind_of_rule(rule))
                            .or(place.is_labelled.then_some(LITERAL_KIND)),
                        is_operand: self.shapes.is_operand[used.instance],
                        ..Site::new(if is_operator { Role::Operator } else { Role::Token })
                    };
                    expr.site =
                        Some(self.token(site, &place, Some(checked.name_of(used.instance))));
                }
                Mode::Tight if checked.instances.all[self.instance].mode == Mode::Plain => {
                    let site = Site {
                        is_operand: self.shapes.is_operand[used.instance],
                        ..Site::new(Role::Verbatim)
                    };
                    self.wrap(expr, with_gaps(site, &place));
                }
                _ => {}
            },
            ExprKind::Layout(token) => {
                let role = match token {
                    LayoutToken::Newline => Role::Newline,
                    LayoutToken::Indent => Role::Indent,
                    LayoutToken::Dedent => Role::Dedent,
                };
                expr.site = Some(self.number(Site::new(role)));
            }
            &mut ExprKind::Unbracket { begins } => {
                expr.site =
                    Some(self.number(Site::new(if begins { Role::Suspend } else { Role::Resume })))
            }
            ExprKind::Label { body, .. } => {
                self.part(body, Place { is_labelled: true, ..place.clone() }, bracket)
            }
            ExprKind::Choice(branches) => {
                branches.iter_mut().for_each(|it| self.sequence(it, place.clone()))
            }
            ExprKind::Seq(_) | ExprKind::Commit(_) => self.sequence(expr, place.clone()),
            ExprKind::Repeat { body, min, max: Some(1), .. } => {
                self.sequence(body, Place { is_optional: *min == 0, ..place.clone() })
            }
            ExprKind::Repeat { body, min, separator, .. } => {
                let (round, has_separator) = ((**body).clone(), separator.is_some());
                let inner = Place {
                    around: Around::default(),
                    is_optional: *min == 0 || !has_separator,
                    trails: place.trails && matches!(self.form, Form::Infix(_)),
                    leads: place.leads && literals(&round).is_some(),
                    ..place.clone()
                };
                self.sequence(body, inner);
                if let Some(separator) = separator {
                    self.sequence(
                        separator,
                        Place {
                            is_separator: true,
                            hints: Vec::from_iter(
                                place.hints.iter().copied().filter(|it| it.kind == Kind::Joins),
                            ),
                            ..Place::default()
                        },
                    );
                }
                let starts_with_sign = parts(&round)
                    .first()
                    .and_then(|it| literals(it))
                    .is_some_and(|all| !all.iter().all(|it| is_word(it)))
                    || matches!(self.form, Form::Infix(_));
                if !is_joined && (has_lines || place.has_statements) {
                    self.statement(body, &round);
                } else if !is_joined
                    && !has_separator
                    && !starts_with_sign
                    && checked.traits.expr(&round).may_have_nodes()
                    && !endings(checked, &round).contains(&NEWLINE)
                {
                    self.wrap(body, Site::new(Role::Element));
                }
                if self.has_clauses && !place.is_in_brackets && !place.has_statements {
                    self.wrap(
                        expr,
                        Site {
                            list: List { fills: self.fills(), ..List::default() },
                            ..Site::new(Role::Group)
                        },
                    );
                }
            }
            _ => {}
        }
        let is_token = expr.site.is_some_and(|it| self.sites[usize::from(it)].role.is_token());
        // A hint about blanks that names a rule is about the two ends of that.
        let is_about_ends =
            |it: &&Hint| matches!(it.kind, Kind::Tight | Kind::Spaced | Kind::Keeps | Kind::Aligns);
        if expr.site.is_none()
            && original.as_use().is_some()
            && place.hints.iter().any(is_about_ends)
        {
            let site =
                Site { column: place.has(Kind::Aligns).then_some(0), ..Site::new(Role::Group) };
            self.wrap(expr, with_gaps(site, &place));
        }
        for hint in own {
            let is_repeated =
                matches!(original.unlabelled().kind, ExprKind::Repeat { max: None, .. });
            match hint.kind {
                Kind::Breaks if !is_token && literals(&original).is_none() => {
                    self.wrap(expr, Site::new(Role::Element))
                }
                Kind::Lines if !is_repeated => self.wrap(expr, Site::new(Role::Statement)),
                Kind::Apart => self.wrap(expr, Site::new(Role::Apart)),
                Kind::Verbatim => self.wrap(expr, with_gaps(Site::new(Role::Verbatim), &place)),
                Kind::Brackets => self.bracketable(expr, &original),
                _ => {}
            }
        }
    }

    fn bracketable(&mut self, expr: &mut Expr, original: &Expr) {
        let Some(brackets) = &self.shapes.group else { return };
        self.optional.extend(brackets.clone());
        let is_list =
            matches!(original.unlabelled().kind, ExprKind::Repeat { separator: Some(_), .. });
        let trailing = self.hints.iter().rfind(|it| it.kind == Kind::Trailing);
        let list = List {
            trailing: trailing.map(|_| self.optional.insert_full(",".to_owned()).0 as u8),
            trails_single: trailing.is_some_and(|it| it.is_for_single),
            ..List::default()
        };
        self.wrap(expr, Site { list, ..Site::new(Role::Bracketable { is_list }) });
    }

    /// Gives each way of matching `original` that leaves a node lines of its own.
    fn statement(&mut self, expr: &mut Expr, original: &Expr) {
        // Indentation already says where such lines are.
        if self.checked.grammar.has_indentation
            && endings(self.checked, original).contains(&NEWLINE)
        {
            return;
        }
        match (&mut expr.kind, &original.kind) {
            (ExprKind::Choice(branches), ExprKind::Choice(originals)) => {
                branches
                    .iter_mut()
                    .zip(originals)
                    .for_each(|(branch, it)| self.statement(branch, it));
            }
            _ if self.checked.traits.expr(original).may_have_nodes() => {
                self.wrap(expr, Site::new(Role::Statement))
            }
            _ => {}
        }
    }
}
