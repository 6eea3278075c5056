//! What each instance can match, and how many nodes it leaves.

use langyard_plan::fixpoint;

use crate::ir::{Expr, ExprKind, Grammar};
use crate::resolve::{Instances, Mode};

/// The default is that of an expression that never matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// May match without getting anywhere.
    pub nullable: bool,
    /// May match no token that counts in a span.
    pub tokenless: bool,
    /// May begin with a layout token.
    pub leads_with_layout: bool,
    /// May leave no node.
    pub no_node: bool,
    /// May leave one node, without a field.
    pub one_node: bool,
    /// May leave several nodes, or one with a field.
    pub other_nodes: bool,
}

impl Traits {
    const TOKEN: Self = Self {
        nullable: false,
        tokenless: false,
        leads_with_layout: false,
        no_node: true,
        one_node: false,
        other_nodes: false,
    };
    const NOTHING: Self = Self { nullable: true, tokenless: true, ..Self::TOKEN };

    pub fn can_finish(self) -> bool {
        self.no_node || self.may_have_nodes()
    }

    pub fn may_have_nodes(self) -> bool {
        self.one_node || self.other_nodes
    }

    pub fn gives_node(self) -> bool {
        self.one_node && !self.no_node && !self.other_nodes
    }

    fn or(self, other: Self) -> Self {
        Self {
            nullable: self.nullable || other.nullable,
            tokenless: self.tokenless || other.tokenless,
            leads_with_layout: self.leads_with_layout || other.leads_with_layout,
            no_node: self.no_node || other.no_node,
            one_node: self.one_node || other.one_node,
            other_nodes: self.other_nodes || other.other_nodes,
        }
    }

    fn then(self, next: Self) -> Self {
        if !self.can_finish() || !next.can_finish() {
            return Self::default();
        }
        Self {
            nullable: self.nullable && next.nullable,
            tokenless: self.tokenless && next.tokenless,
            leads_with_layout: self.leads_with_layout || self.tokenless && next.leads_with_layout,
            no_node: self.no_node && next.no_node,
            one_node: self.one_node && next.no_node || self.no_node && next.one_node,
            other_nodes: self.other_nodes || next.other_nodes || self.one_node && next.one_node,
        }
    }

    fn in_one_node(self) -> Self {
        Self { no_node: false, one_node: self.can_finish(), other_nodes: false, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct TraitTable {
    /// As seen from a rule that is not part of a token.
    of_instance: Vec<Traits>,
}

impl TraitTable {
    pub fn new(grammar: &Grammar, instances: &Instances) -> Self {
        let mut table = Self { of_instance: vec![Traits::default(); instances.all.len()] };
        fixpoint(&instances.graph(), |index| {
            let instance = &instances.all[index];
            let rule = &grammar.rules[instance.rule];
            let mut traits = table.any_of(&instance.alternatives);
            if instance.mode == Mode::Lexical {
                traits = Traits {
                    no_node: traits.can_finish(),
                    one_node: false,
                    other_nodes: false,
                    ..traits
                };
            }
            let is_leaf = rule.makes_node() || instance.site.is_some();
            if instance.makes_node || instance.mode == Mode::Lexical && is_leaf {
                traits = traits.in_one_node();
            }
            std::mem::replace(&mut table.of_instance[index], traits) != traits
        });
        table
    }

    pub fn instance(&self, instance: usize) -> Traits {
        self.of_instance[instance]
    }

    pub fn expr(&self, expr: &Expr) -> Traits {
        let inside = self.inside(expr);
        if expr.site.is_some() { inside.in_one_node() } else { inside }
    }

    /// The same, without the node of the expression's own site.
    pub fn inside(&self, expr: &Expr) -> Traits {
        match &expr.kind {
            ExprKind::Literal(literal) if literal.text.is_empty() => Traits::NOTHING,
            ExprKind::Literal(_)
            | ExprKind::Class { .. }
            | ExprKind::Token(_)
            | ExprKind::Regex(_) => Traits::TOKEN,
            ExprKind::Layout(_) => {
                Traits { tokenless: true, leads_with_layout: true, ..Traits::TOKEN }
            }
            ExprKind::Use(used) => self.instance(used.instance),
            ExprKind::Seq(items) => {
                items.iter().fold(Traits::NOTHING, |so_far, item| so_far.then(self.expr(item)))
            }
            ExprKind::Choice(branches) => self.any_of(branches),
            ExprKind::Repeat { max: Some(0), .. } => Traits::NOTHING,
            ExprKind::Repeat { body, min, max, separator } => {
                let once = self.expr(body);
                let separator = separator.as_deref().map_or(Traits::NOTHING, |it| self.expr(it));
                let mut traits = once;
                if *max != Some(1) {
                    traits = traits
                        .or(once.then(separator).then(once).then(separator.or(Traits::NOTHING)));
                }
                if *min == 0 { traits.or(Traits::NOTHING) } else { traits }
            }
            ExprKind::Look { body, negated: false } if !self.expr(body).can_finish() => {
                Traits::default()
            }
            ExprKind::Look { .. }
            | ExprKind::Binds { .. }
            | ExprKind::Unchained(_)
            | ExprKind::Start
            | ExprKind::LineStart
            | ExprKind::Unbracket { .. }
            | ExprKind::Skip
            | ExprKind::Stack(_)
            | ExprKind::Recall(_) => Traits::NOTHING,
            ExprKind::Commit(body)
            | ExprKind::Push(body)
            | ExprKind::Lazy(body)
            | ExprKind::Except { body, .. } => self.expr(body),
            ExprKind::Label { body, .. } => {
                let body = self.expr(body);
                Traits {
                    no_node: body.no_node && body.tokenless,
                    one_node: false,
                    other_nodes: body.can_finish(),
                    ..body
                }
            }
            ExprKind::Name { .. } | ExprKind::Shaped { .. } => {
                unreachable!("resolving removes these")
            }
        }
    }

    fn any_of(&self, branches: &[Expr]) -> Traits {
        branches.iter().fold(Traits::default(), |so_far, branch| so_far.or(self.expr(branch)))
    }
}
