//! Finds the tokens of a grammar that declares none: what is marked as a lexeme, and every loop,
//! as long as it makes no nodes and skips nothing. Tokens are matched fastest, and errors name them.

use langyard_syntax::flat;
use langyard_syntax::quote;
use rustc_hash::FxHashMap;

use crate::ir::{Expr, ExprKind, Grammar, Modifier, Role, RuleKind, Shape, Use};
use crate::kind_of_rule;
use crate::names::reached;
use crate::resolve::{Instance, Instances, Mode};

struct Finder<'a> {
    grammar: &'a Grammar,
    /// As they were before.
    originals: Vec<Instance>,
    builds_or_skips: Vec<bool>,
    all: &'a mut Vec<Instance>,
    /// For an instance, its copy for use inside tokens.
    copies: FxHashMap<usize, usize>,
    due: Vec<usize>,
    /// The rules that are atomic, and yet have nodes inside.
    open_rules: Vec<usize>,
}

pub fn find(grammar: &Grammar, instances: &mut Instances, kinds: &mut flat::Names) {
    let originals = instances.all.clone();
    let (mut users, mut seeds) = (vec![Vec::new(); originals.len()], Vec::new());
    for (index, instance) in originals.iter().enumerate() {
        let mut note_use = |used: usize| {
            users[used].push(index);
            false
        };
        seeds.extend(
            instance
                .alternatives
                .iter()
                .any(|it| builds_or_skips(it, &mut note_use))
                .then_some(index),
        );
    }
    let (copies, due, open_rules) = Default::default();
    let builds_or_skips = reached(&users, seeds, |_| false);
    let mut finder = Finder {
        grammar,
        originals,
        builds_or_skips,
        all: &mut instances.all,
        copies,
        due,
        open_rules,
    };
    for index in 0..finder.originals.len() {
        let Instance { rule, mut alternatives, .. } = finder.originals[index].clone();
        alternatives.iter_mut().for_each(|alternative| finder.outside(alternative, rule));
        finder.all[index].alternatives = alternatives;
    }
    for skip in &mut instances.skips {
        *skip = if finder.builds_or_skips[*skip] { *skip } else { finder.copy(*skip) };
    }
    while let Some(original) = finder.due.pop() {
        let mut alternatives = finder.originals[original].alternatives.clone();
        alternatives.iter_mut().for_each(|alternative| finder.inside(alternative));
        finder.all[finder.copies[&original]].alternatives = alternatives;
    }
    for (index, rule) in grammar.rules.iter().enumerate() {
        kinds.kinds[usize::from(kind_of_rule(index))].is_token =
            rule.kind == RuleKind::Foreign(Modifier::Atomic);
    }
    finder
        .open_rules
        .iter()
        .for_each(|&rule| kinds.kinds[usize::from(kind_of_rule(rule))].is_token = false);
}

/// Whether `expr` makes a node or skips, other than to look ahead.
fn builds_or_skips(expr: &Expr, instance_builds_or_skips: &mut impl FnMut(usize) -> bool) -> bool {
    match &expr.kind {
        _ if expr.site.is_some() => true,
        ExprKind::Skip => true,
        ExprKind::Use(used) => instance_builds_or_skips(used.instance),
        ExprKind::Look { .. } => false,
        _ => expr.children().any(|child| builds_or_skips(child, instance_builds_or_skips)),
    }
}

impl Finder<'_> {
    fn is_quiet(&self, expr: &Expr) -> bool {
        !builds_or_skips(expr, &mut |instance| self.builds_or_skips[instance])
    }

    fn outside(&mut self, expr: &mut Expr, rule: usize) {
        let (span, site) = (expr.span, expr.site);
        match &mut expr.kind {
            // What is only looked at needs no name.
            ExprKind::Look { body, negated: true }
                if matches!(body.kind, ExprKind::Shaped { .. }) =>
            {
                let mut inner = std::mem::replace(&mut **body, Expr::never(span));
                self.inside(&mut inner);
                **body = self.add(rule, inner, String::new(), None);
            }
            ExprKind::Shaped { shape, body } => {
                let name = if let Shape::Lexeme(name) = shape { name.take() } else { None };
                let mut body = std::mem::replace(&mut **body, Expr::never(span));
                let is_simple = name.is_none() && is_simple(&body);
                if self.is_quiet(&body) && !is_simple {
                    let description = name.unwrap_or_else(|| self.describe(&body));
                    self.inside(&mut body);
                    *expr = Expr { span, ..self.add(rule, body, description, site) };
                } else {
                    self.open_rules.extend(name.and(site).map(|_| rule));
                    self.outside(&mut body, rule);
                    let kind =
                        if body.site.is_some() { ExprKind::Seq(vec![body]) } else { body.kind };
                    expr.kind = kind;
                }
            }
            ExprKind::Repeat { body, max, separator: None, .. }
                if max.is_none_or(|max| max > 1)
                    && !builds_or_skips(body, &mut |it| self.builds_or_skips[it]) =>
            {
                let (description, mut whole) =
                    (self.describe(body), Expr { site: None, ..expr.clone() });
                self.inside(&mut whole);
                *expr = self.add(rule, whole, description, site);
            }
            _ => expr.children_mut().for_each(|child| self.outside(child, rule)),
        }
    }

    fn inside(&mut self, expr: &mut Expr) {
        expr.visit_mut(&mut |expr| match &mut expr.kind {
            ExprKind::Use(used) => used.instance = self.copy(used.instance),
            ExprKind::Shaped { body, .. } => {
                expr.kind = std::mem::replace(&mut body.kind, ExprKind::Start)
            }
            _ => {}
        });
    }

    fn copy(&mut self, original: usize) -> usize {
        *self.copies.entry(original).or_insert_with(|| {
            self.due.push(original);
            self.all.push(Instance {
                mode: Mode::Lexical,
                alternatives: Vec::new(),
                ..self.originals[original].clone()
            });
            self.all.len() - 1
        })
    }

    /// The use of a new token.
    fn add(
        &mut self,
        rule: usize,
        body: Expr,
        description: String,
        site: Option<flat::KindId>,
    ) -> Expr {
        let used = Expr::new(
            body.span,
            ExprKind::Use(Use { instance: self.all.len(), role: Role::Whole }),
        );
        self.all.push(Instance {
            rule,
            mode: Mode::Lexical,
            alternatives: body.into_branches(),
            makes_node: false,
            site,
            description: Some(description),
        });
        used
    }

    fn describe(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Literal(literal) => quote(&literal.text),
            ExprKind::Class { source, .. } if source == "." => "any character".to_owned(),
            ExprKind::Class { source, .. } => source.clone(),
            ExprKind::Use(used) => {
                self.grammar.rules[self.originals[used.instance].rule].name.text.clone()
            }
            ExprKind::Repeat { body, .. } | ExprKind::Shaped { body, .. } => self.describe(body),
            _ => format!("text like {}", quote(self.grammar.modules.text(expr.span))),
        }
    }
}

/// Whether messages are better if they name the parts.
fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Class { .. } => true,
        ExprKind::Choice(branches) => branches.iter().all(is_simple),
        ExprKind::Repeat { body, max: Some(1), .. } | ExprKind::Shaped { body, .. } => {
            is_simple(body)
        }
        _ => false,
    }
}
