//! Makes an instance of each rule for each context that it is called in.
//!
//! In these notations, whether a rule skips blanks and makes nodes depends on its callers.

use indexmap::IndexSet;
use langyard_syntax::Span;
use langyard_syntax::flat::{self, KindId};
use rustc_hash::FxHashMap;

use super::SKIPPED;
use crate::ir::{Expr, ExprKind, Grammar, Modifier, Role, Rule, RuleKind, Shape, Use};
use crate::names::{Names, reached};
use crate::resolve::{Instance, Instances, MAX_TOTAL_SIZE, Mode};
use crate::{Fallible, kind_of_rule};

/// A larger expression that is needed several times becomes an instance.
const MAX_COPIED_SIZE: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context {
    pub skips: bool,
    nodes: Nodes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Nodes {
    Shown,
    /// Until a rule's modifier shows them again.
    Hidden,
    /// Inside a leaf, only what is omitted leaves a mark.
    Gathered,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'a> {
    rule: usize,
    context: Context,
    /// The field for its last node, if it has none of its own.
    tag: Option<&'a str>,
}

struct Expander<'a> {
    grammar: &'a Grammar,
    names: &'a Names,
    kinds: &'a mut flat::Names,
    kind_ids: FxHashMap<(&'a str, bool), KindId>,
    /// With none, the instance is a part of a rule.
    keys: IndexSet<(Option<Key<'a>>, usize)>,
    parts: FxHashMap<usize, Instance>,
    /// Whether each rule leads to one that is not silent.
    may_show: Vec<bool>,
    has_skips: bool,
    rule: usize,
}

impl Context {
    pub const TOP: Self = Self { skips: true, nodes: Nodes::Shown };

    /// Whether `rule` makes a node when it is called here, and the context inside it.
    pub fn enter(self, rule: &Rule) -> (bool, Self) {
        let RuleKind::Foreign(modifier) = rule.kind else { return (false, self) };
        let with = |nodes| if self.nodes == Nodes::Never { Nodes::Never } else { nodes };
        let own = if matches!(modifier, Modifier::CompoundAtomic | Modifier::NonAtomic) {
            with(Nodes::Shown)
        } else {
            self.nodes
        };
        let inside = match modifier {
            Modifier::CompoundAtomic => Self { skips: false, nodes: own },
            _ if is_atomic(rule) => Self { skips: false, nodes: with(Nodes::Hidden) },
            Modifier::NonAtomic => Self { skips: true, nodes: own },
            _ => self,
        };
        (own == Nodes::Shown && modifier != Modifier::Silent, inside)
    }
}

fn is_atomic(rule: &Rule) -> bool {
    rule.kind == RuleKind::Foreign(Modifier::Atomic) || SKIPPED.contains(&rule.name.text.as_str())
}

/// Also returns the kind of the root, if that stands above the rules.
pub fn instantiate<'a>(
    grammar: &'a Grammar,
    names: &'a Names,
    kinds: &'a mut flat::Names,
) -> Fallible<(Instances, Option<KindId>)> {
    let (rules, notation) = (&grammar.rules, grammar.notation);
    let mut users = vec![Vec::new(); rules.len()];
    for (user, mentions) in names.mentions.iter().enumerate() {
        mentions.iter().for_each(|&used| users[used].push(user));
    }
    let visible =
        (0..rules.len()).filter(|&rule| rules[rule].kind != RuleKind::Foreign(Modifier::Silent));
    let skipped: Vec<usize> =
        notation.skipped_rules.iter().filter_map(|&it| names.rules.get(it).copied()).collect();
    let (kind_ids, keys, parts) = Default::default();
    let may_show = reached(&users, visible, |_| false);
    let mut expander = Expander {
        grammar,
        names,
        kinds,
        kind_ids,
        keys,
        parts,
        may_show,
        has_skips: !skipped.is_empty(),
        rule: 0,
    };
    let of_rule: Vec<_> = (0..rules.len())
        .map(|rule| Some(expander.instance(Key { rule, context: Context::TOP, tag: None })))
        .collect();
    let (mut all, mut size) = (Vec::new(), 0);
    while let Some(&(key, _)) = expander.keys.get_index(all.len()) {
        let instance = match key {
            Some(key) => expander.rule(key),
            None => expander.parts.remove(&all.len()).expect("it was made with its key"),
        };
        size += instance.alternatives.iter().map(Expr::size).sum::<usize>();
        let refuse = |limit, of| Err(crate::too_large(&rules[instance.rule], limit, of).into());
        if size > 4 * MAX_TOTAL_SIZE {
            return refuse(
                4 * MAX_TOTAL_SIZE,
                "expressions, with each rule in each of its contexts",
            );
        }
        if expander.kinds.kinds.len() >= usize::from(KindId::MAX) {
            return refuse(usize::from(KindId::MAX), "kinds of node");
        }
        all.push(instance);
    }
    let skips = skipped.into_iter().filter_map(|rule| of_rule[rule]).collect();
    Ok((
        Instances { all, of_rule, skips },
        notation.has_root_node.then(|| expander.kind("root", false)),
    ))
}

fn tight(rule: usize, alternatives: Vec<Expr>) -> Instance {
    Instance {
        rule,
        mode: Mode::Tight,
        alternatives,
        makes_node: false,
        site: None,
        description: None,
    }
}

fn using(span: Span, instance: usize) -> Expr {
    Expr::new(span, ExprKind::Use(Use { instance, role: Role::Whole }))
}

fn with_site(expr: Expr, kind: KindId) -> Expr {
    let bare =
        if expr.site.is_some() { Expr::new(expr.span, ExprKind::Seq(vec![expr])) } else { expr };
    Expr { site: Some(kind), ..bare }
}

fn labelled(expr: Expr, tag: Option<&str>) -> Expr {
    tag.into_iter().fold(expr, |body, tag| {
        Expr::new(body.span, ExprKind::Label { label: tag.to_owned(), body: Box::new(body) })
    })
}

impl<'a> Expander<'a> {
    fn instance(&mut self, key: Key<'a>) -> usize {
        self.keys.insert_full((Some(key), 0)).0
    }

    fn kind(&mut self, name: &'a str, is_token: bool) -> KindId {
        *self.kind_ids.entry((name, is_token)).or_insert_with(|| {
            self.kinds.kinds.push(flat::Kind { name: name.to_owned(), is_token });
            (self.kinds.kinds.len() - 1) as KindId
        })
    }

    fn rule(&mut self, Key { rule: index, context, tag }: Key<'a>) -> Instance {
        let rule = &self.grammar.rules[index];
        self.rule = index;
        let (shows, inside) = if self.grammar.notation.has_modifiers {
            context.enter(rule)
        } else {
            (false, context)
        };
        let mut alternatives: Vec<Expr> =
            rule.alternatives.iter().map(|it| self.expr(it, inside, tag)).collect();
        if self.grammar.notation.has_modifiers && is_atomic(rule) {
            let span = Span::new(
                alternatives[0].span.start,
                alternatives[alternatives.len() - 1].span.end,
            );
            let whole = Expr::list(span, alternatives, ExprKind::Choice)
                .shaped(Shape::Lexeme(Some(rule.name.text.clone())));
            // Only the alternatives inside count as such.
            alternatives = vec![Expr { span: rule.alternatives[0].span, ..whole }];
        }
        if shows {
            alternatives =
                alternatives.into_iter().map(|it| with_site(it, kind_of_rule(index))).collect();
        }
        tight(index, alternatives)
    }

    fn expr(&mut self, expr: &'a Expr, context: Context, tag: Option<&'a str>) -> Expr {
        let (span, skips) = (expr.span, context.skips && self.has_skips);
        let kind = match &expr.kind {
            ExprKind::Name { name, .. } => {
                let rule = self.names.rules[name];
                let (own, passed) = if context.enter(&self.grammar.rules[rule]).0 {
                    (tag, None)
                } else {
                    (None, tag)
                };
                return labelled(
                    using(span, self.instance(Key { rule, context, tag: passed })),
                    own,
                );
            }
            ExprKind::Seq(items) => {
                let tagged = tag.and_then(|_| items.iter().rposition(|item| self.may_show(item)));
                let mut all = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    all.extend((skips && index > 0).then(|| Expr::new(span, ExprKind::Skip)));
                    all.push(self.expr(item, context, tag.filter(|_| tagged == Some(index))));
                }
                ExprKind::Seq(all)
            }
            ExprKind::Choice(branches) => {
                ExprKind::Choice(branches.iter().map(|it| self.expr(it, context, tag)).collect())
            }
            ExprKind::Repeat { body, min, max, separator } => {
                let body = self.expr(body, context, tag);
                return match skips && max.is_none_or(|max| max > 1) {
                    true => self.spaced(body, span, (*min, *max), separator.is_some()),
                    false => body.repeated(span, (*min, *max)),
                };
            }
            // It is the test for the end of the input.
            ExprKind::Look { body, .. } if **body == Expr::any(span) => expr.kind.clone(),
            ExprKind::Look { body, negated } => {
                let body = self.expr(body, Context { nodes: Nodes::Never, ..context }, None);
                let body = if *negated { body.shaped(Shape::Lexeme(None)) } else { body };
                ExprKind::Look { body: Box::new(body), negated: *negated }
            }
            ExprKind::Label { label, body } => {
                return self.expr(body, context, tag.or(Some(label)));
            }
            ExprKind::Push(body) => ExprKind::Push(Box::new(self.expr(body, context, tag))),
            ExprKind::Shaped { shape, body } => return self.shaped(shape, body, context, tag),
            other => other.clone(),
        };
        Expr::new(span, kind)
    }

    fn shaped(
        &mut self,
        shape: &'a Shape,
        body: &'a Expr,
        context: Context,
        tag: Option<&'a str>,
    ) -> Expr {
        let (inside, kind) = match (shape, context.nodes) {
            (Shape::Node(name), Nodes::Shown) => (context.nodes, Some(self.kind(name, false))),
            (Shape::Leaf(name), Nodes::Shown) => (Nodes::Gathered, Some(self.kind(name, true))),
            (Shape::Omit, Nodes::Gathered) => {
                self.kinds.gap = Some(self.kind("", true));
                (Nodes::Never, self.kinds.gap)
            }
            (Shape::Omit, _) => (Nodes::Never, None),
            _ => (context.nodes, None),
        };
        let mut body = self.expr(
            body,
            Context { skips: context.skips && *shape != Shape::Omit, nodes: inside },
            None,
        );
        if !matches!(shape, Shape::Node(_)) && self.grammar.notation.marks_leaves {
            body = body.shaped(Shape::Lexeme(None));
        }
        match kind {
            Some(kind) => labelled(with_site(body, kind), tag),
            None => body,
        }
    }

    /// A repetition with blanks between its rounds. pest writes out all but `*`, and so also skips
    /// blanks before a round that does not come. With `is_true_plus` it does not.
    fn spaced(
        &mut self,
        mut body: Expr,
        span: Span,
        (min, max): (u32, Option<u32>),
        is_true_plus: bool,
    ) -> Expr {
        let skip = Expr::new(span, ExprKind::Skip);
        let list = |body, min| {
            let separator = Some(Box::new(skip.clone()));
            Expr::new(span, ExprKind::Repeat { body: Box::new(body), min, max: None, separator })
        };
        if max.is_none() && (min == 0 || is_true_plus) {
            return list(body, min);
        }
        if body.size() > MAX_COPIED_SIZE {
            let (index, _) = self.keys.insert_full((None, self.keys.len()));
            let part = std::mem::replace(&mut body, using(span, index));
            self.parts.insert(index, tight(self.rule, vec![part]));
        }
        let optional = body.clone().repeated(span, (0, Some(1)));
        let rounds = |round: &Expr, count: u32| {
            let round = Expr::new(span, ExprKind::Seq(vec![skip.clone(), round.clone()]));
            (count > 0).then(|| round.repeated(span, (count, Some(count))))
        };
        let mut items = vec![if min == 0 { optional.clone() } else { body.clone() }];
        items.extend(rounds(&body, min.saturating_sub(1)));
        match max {
            Some(max) => items.extend(rounds(&optional, max - min.max(1))),
            None => items.extend([skip.clone(), list(body, 0)]),
        }
        Expr::new(span, ExprKind::Seq(items))
    }

    fn may_show(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name { name, .. } => self.may_show[self.names.rules[name]],
            ExprKind::Shaped { shape: Shape::Node(_), .. } => true,
            ExprKind::Look { .. } => false,
            _ => expr.children().any(|child| self.may_show(child)),
        }
    }
}
