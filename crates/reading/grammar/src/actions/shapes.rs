//! What values each rule and field can have.

use std::collections::{BTreeMap, BTreeSet};

use langyard_ast::Kind;
use langyard_plan::fixpoint;
use langyard_syntax::Span;
use langyard_syntax::flat::KindId;

use crate::Checked;
use crate::ir::{Action, ActionKind, Expr, ExprKind};
use crate::resolve::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Node(Kind),
    /// Text from the input, as opposed to a constant of the grammar.
    Matched,
    Text,
    Int,
    Float,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub items: BTreeSet<Item>,
    pub may_be_absent: bool,
    pub is_list: bool,
    /// An alternative that can give the value, though it has no action and no only child.
    pub undecided: Option<Span>,
    /// A token or an alternative with no action, from which it may be `Item::Matched`.
    pub bare: Option<Span>,
    /// The instances from which it comes. A group with an action is known by its site.
    origins: BTreeSet<usize>,
}

/// The children of a match, by their labels. Those without one are under the empty label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Children<'a> {
    pub fields: BTreeMap<&'a str, Shape>,
    /// Whether one match can have children of different origins or labels in a row.
    is_mixed: bool,
}

pub struct Shapes<'a> {
    checked: &'a Checked,
    copies: &'a BTreeMap<usize, usize>,
    /// By their sites, the values of tokens from another grammar.
    supplied: &'a BTreeMap<KindId, Shape>,
    /// None until some match is known.
    of_instance: Vec<Option<Children<'a>>>,
}

impl Shape {
    pub fn of(item: Item) -> Self {
        Self { items: BTreeSet::from([item]), ..Self::default() }
    }

    /// The same for a use in another grammar.
    pub fn placed_at(&self, span: Span) -> Self {
        Self {
            undecided: self.undecided.map(|_| span),
            bare: self.bare.map(|_| span),
            ..self.clone()
        }
    }

    fn of_bare(span: Span) -> Self {
        Self { bare: Some(span), ..Self::of(Item::Matched) }
    }

    fn or(mut self, other: &Self) -> Self {
        self.bare = self.bare.into_iter().chain(other.bare).min();
        self.items.extend(&other.items);
        self.origins.extend(&other.origins);
        self.may_be_absent |= other.may_be_absent;
        self.is_list |= other.is_list;
        self.undecided = self.undecided.into_iter().chain(other.undecided).min();
        self
    }

    fn then(self, next: &Self) -> Self {
        Self {
            may_be_absent: self.may_be_absent && next.may_be_absent,
            is_list: true,
            ..self.or(next)
        }
    }
}

impl<'a> Children<'a> {
    fn one(shape: Shape, origin: usize) -> Self {
        Self {
            fields: BTreeMap::from([("", Shape { origins: BTreeSet::from([origin]), ..shape })]),
            is_mixed: false,
        }
    }

    fn or(mut self, other: Self) -> Self {
        self.fields
            .iter_mut()
            .for_each(|(label, shape)| shape.may_be_absent |= !other.fields.contains_key(label));
        for (label, shape) in other.fields {
            let own = self
                .fields
                .remove(label)
                .unwrap_or(Shape { may_be_absent: true, ..Shape::default() });
            self.fields.insert(label, own.or(&shape));
        }
        Self { is_mixed: self.is_mixed || other.is_mixed, ..self }
    }

    fn then(mut self, next: Self) -> Self {
        let origins = |it: &Self| {
            it.fields
                .iter()
                .map(|(&label, shape)| (label, shape.origins.clone()))
                .collect::<Vec<_>>()
        };
        self.is_mixed |= next.is_mixed
            || !self.fields.is_empty()
                && !next.fields.is_empty()
                && origins(&self) != origins(&next);
        next.fields.into_iter().for_each(|(label, shape)| self.push(label, shape));
        self
    }

    fn push(&mut self, label: &'a str, shape: Shape) {
        let joined = self.fields.remove(label).map(|own| own.then(&shape));
        self.fields.insert(label, joined.unwrap_or(shape));
    }

    /// The value of an alternative at `span` that has these children and no action.
    fn passed_on(&self, span: Span) -> Shape {
        let all = self.fields.values().fold(Shape::default(), Shape::or);
        let may_be_absent = self.fields.values().all(|shape| shape.may_be_absent);
        Shape { may_be_absent, undecided: all.undecided.or(self.is_mixed.then_some(span)), ..all }
    }
}

impl<'a> Shapes<'a> {
    pub fn new(
        checked: &'a Checked,
        copies: &'a BTreeMap<usize, usize>,
        supplied: &'a BTreeMap<KindId, Shape>,
    ) -> Self {
        let mut graph = checked.instances.graph();
        copies.iter().for_each(|(&token, &copy)| graph[token].push(copy));
        let mut shapes = Self { checked, copies, supplied, of_instance: vec![None; graph.len()] };
        fixpoint(&graph, |index| {
            // Joining with what was known makes sure that this comes to an end.
            let known = shapes.of_instance[index].clone();
            let now = known.clone().into_iter().chain(shapes.instance(index)).reduce(Children::or);
            shapes.of_instance[index] = now;
            shapes.of_instance[index] != known
        });
        shapes
    }

    pub fn value_of(&self, instance: usize) -> Shape {
        let span = self.checked.rule_of(instance).name.span;
        self.of_instance[instance]
            .as_ref()
            .map(|children| children.passed_on(span))
            .unwrap_or_default()
    }

    fn instance(&self, index: usize) -> Option<Children<'a>> {
        let instance = &self.checked.instances.all[index];
        if instance.mode == Mode::Lexical {
            return match (instance.site, self.copies.get(&index)) {
                (None, _) => Some(Children::default()),
                (_, Some(&copy)) => self.of_instance[copy].clone(),
                (_, None) => Some(Children::one(
                    Shape::of_bare(self.checked.rule_of(index).name.span),
                    index,
                )),
            };
        }
        let alternative = |expr: &'a Expr| {
            let children = self.expr(expr)?;
            Some(if instance.makes_node {
                Children::one(children.passed_on(expr.span), index)
            } else {
                children
            })
        };
        instance.alternatives.iter().filter_map(alternative).reduce(Children::or)
    }

    fn expr(&self, expr: &'a Expr) -> Option<Children<'a>> {
        let children = self.inside(expr)?;
        Some(match expr.action.as_deref().zip(expr.site) {
            Some((action, site)) => {
                Children::one(value(action, &children), self.of_instance.len() + usize::from(site))
            }
            None => children,
        })
    }

    /// The children on which the action of `expr` runs.
    pub fn inside(&self, expr: &'a Expr) -> Option<Children<'a>> {
        match &expr.kind {
            ExprKind::Use(used) => self.of_instance[used.instance].clone(),
            ExprKind::Seq(items) => items
                .iter()
                .try_fold(Children::default(), |so_far, item| Some(so_far.then(self.expr(item)?))),
            ExprKind::Choice(branches) => {
                branches.iter().filter_map(|branch| self.expr(branch)).reduce(Children::or)
            }
            ExprKind::Repeat { body, .. } => self.repeated(expr, self.expr(body)),
            ExprKind::Commit(body) | ExprKind::Except { body, .. } => self.expr(body),
            ExprKind::Token(_) if let Some(site) = expr.site => Some(Children::one(
                self.supplied[&site].clone(),
                self.of_instance.len() + usize::from(site),
            )),
            ExprKind::Label { label, body } => self.labelled(label, body),
            _ => Some(Children::default()),
        }
    }

    fn labelled(&self, label: &'a str, body: &'a Expr) -> Option<Children<'a>> {
        let traits = &self.checked.traits;
        if let ExprKind::Repeat { body: element, separator, .. } = &body.kind
            && body.site.is_none()
            && (separator.is_some() || traits.expr(element).may_have_nodes())
        {
            return self.repeated(body, self.labelled(label, element));
        }
        let (mut children, traits) = (self.expr(body)?, traits.expr(body));
        if let Some(unlabelled) = children.fields.remove("") {
            children.push(label, unlabelled);
        }
        if traits.no_node {
            let leaf = Shape { may_be_absent: traits.tokenless, ..Shape::of(Item::Matched) };
            let own =
                children.fields.remove(label).map(|own| Shape { may_be_absent: false, ..own });
            children.fields.insert(label, own.iter().fold(leaf, Shape::or));
        }
        Some(children)
    }

    fn repeated(&self, repeat: &'a Expr, once: Option<Children<'a>>) -> Option<Children<'a>> {
        let ExprKind::Repeat { min, max, separator, .. } = &repeat.kind else { return once };
        let some = once.map(|mut once| {
            if *max != Some(1) {
                let separator =
                    separator.as_deref().and_then(|it| self.expr(it)).unwrap_or_default();
                once = once.clone().then(separator.or(Children::default())).then(once);
            }
            once
        });
        some.into_iter().chain((*min == 0).then(Children::default)).reduce(Children::or)
    }
}

/// The value of an action. What is wrong in it has no value at all.
pub fn value(action: &Action, children: &Children<'_>) -> Shape {
    match &action.kind {
        ActionKind::Name(name) if children.fields.contains_key(&**name) => {
            children.fields[&**name].clone()
        }
        ActionKind::Name(name) if name == "text" => Shape::of(Item::Matched),
        ActionKind::Matched => Shape::of_bare(action.span),
        ActionKind::Apply(name, _) if name == "CodePoint" => Shape::of(Item::Text),
        ActionKind::Apply(name, _) if name == "Error" => Shape::of(Item::Node(Kind::Invalid)),
        ActionKind::Name(name) | ActionKind::Apply(name, _) => {
            Kind::named(name).map(Item::Node).map(Shape::of).unwrap_or_default()
        }
        ActionKind::Text(_) => Shape::of(Item::Text),
        ActionKind::Number(number) => {
            Shape::of(if number.contains('.') { Item::Float } else { Item::Int })
        }
        ActionKind::List(parts) => {
            let empty = Shape { may_be_absent: true, is_list: true, ..Shape::default() };
            parts.iter().fold(empty, |so_far, part| so_far.then(&value(part, children)))
        }
    }
}
