//! The optimizer: folds constants and removes dead branches, and never changes what a program does.
//!
//! Whatever would fail is left to fail at run time, in its own place.

use langyard_ast::{Argument, Ast, Builder, Kind, NodeId, Operator, Setting, Truth, UnaryOp, View};
use langyard_core::{Arithmetic, Comparison};

use crate::flow;

/// Longer strings are not joined, so that the AST cannot grow.
const LONGEST_JOINED: usize = 256;

#[derive(Clone, Debug, PartialEq)]
enum Constant {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

enum Replacement {
    Constant(Constant),
    /// One of its own children, or else `Nil`.
    Part(Option<NodeId>),
}

struct Optimizer<'a> {
    ast: &'a Ast,
    floats_only: bool,
    truth: Truth,
    /// By node: its value, if it is known and computing it has no effect.
    constants: Vec<Option<Constant>>,
    /// By node: whether its absence would change what a later name means.
    declares: Vec<bool>,
    /// By node: whether its kind decides what a function returns, or whether an operator may stand.
    is_pinned: Vec<bool>,
}

pub fn optimize(ast: &Ast) -> Ast {
    if !ast.errors().is_empty() {
        return ast.clone();
    }
    let mut optimizer = Optimizer {
        ast,
        floats_only: ast.has(Setting::FloatsOnly),
        truth: ast.truth(),
        constants: Vec::with_capacity(ast.node_count()),
        declares: Vec::with_capacity(ast.node_count()),
        is_pinned: pinned(ast),
    };
    optimizer.rebuild().unwrap_or_else(|_| ast.clone())
}

fn pinned(ast: &Ast) -> Vec<bool> {
    let mut is_pinned = vec![false; ast.node_count()];
    for node in ast.subtree(ast.root()) {
        if let View::Function { body, .. } | View::Lambda { body, .. } = ast.view(node) {
            let (body, _) = ast.plain_body(body);
            is_pinned[body.index()] = true;
            if let View::Block { body: [.., last] } = ast.view(body) {
                is_pinned[last.index()] |= ast.has(Setting::ReturnsLast);
            }
        }
    }
    for (.., body) in ast.all([Kind::Arm, Kind::Equation]).filter_map(|it| ast.arm(it)) {
        is_pinned[body.index()] = true;
    }
    // Guards fall through, a hole is a parameter and a declaration is no test, only right there.
    let parts =
        ast.all([Kind::Let, Kind::Partial, Kind::Comprehension]).flat_map(|it| ast.children(it));
    parts.for_each(|it| is_pinned[it.index()] = true);
    for node in ast.subtree(ast.root()).rev() {
        if let (View::If { then, .. }, true) = (ast.view(node), is_pinned[node.index()]) {
            is_pinned[then.index()] = true;
        }
    }
    is_pinned
}

impl Optimizer<'_> {
    fn rebuild(&mut self) -> Result<Ast, String> {
        let (ast, is_text_order) = (self.ast, self.ast.has(Setting::TextOrder));
        let mut builder = Builder::new(ast.source().clone());
        let mut copies: Vec<NodeId> = Vec::with_capacity(ast.node_count());
        for node in ast.subtree(ast.root()) {
            let (span, kind) = (ast.span(node), ast.kind(node));
            let declares_itself = ast.name_of(node).is_some() && kind != Kind::Member
                || matches!(kind, Kind::Import | Kind::ImportFrom | Kind::Include)
                || kind == Kind::Assign && !ast.has(Setting::DeclaredNames);
            let inside = ast.children(node).any(|child| self.declares[child.index()]);
            self.declares.push(is_text_order && kind != Kind::Block && (declares_itself || inside));
            let (copy, constant) = match self.replacement(node) {
                Some(Replacement::Constant(constant)) => {
                    let (kind, value) = match &constant {
                        Constant::Null => (Kind::Null, None),
                        Constant::Bool(value) => {
                            (if *value { Kind::True } else { Kind::False }, None)
                        }
                        Constant::Int(value) => (Kind::Int, Some(Argument::Int(*value))),
                        Constant::Float(value) => (Kind::Float, Some(Argument::Float(*value))),
                        Constant::Text(text) => (Kind::String, Some(Argument::Text(text))),
                    };
                    (builder.add(kind, span, value.as_slice())?, Some(constant))
                }
                Some(Replacement::Part(Some(part))) => {
                    (copies[part.index()], self.constants[part.index()].clone())
                }
                Some(Replacement::Part(None)) => (builder.add(Kind::Sequence, span, &[])?, None),
                None => {
                    (builder.copy(ast, node, |child| copies[child.index()])?, self.literal(node))
                }
            };
            copies.push(copy);
            self.constants.push(constant);
        }
        builder.finish(copies[ast.root().index()])
    }

    fn literal(&self, node: NodeId) -> Option<Constant> {
        Some(match self.ast.view(node) {
            View::Null => Constant::Null,
            View::True => Constant::Bool(true),
            View::False => Constant::Bool(false),
            View::Int { value } if self.floats_only => Constant::Float(value as f64),
            View::Int { value } => Constant::Int(value),
            View::Float { value } => Constant::Float(value),
            View::String { value } | View::Char { value }
                if self.ast.text(value).len() <= LONGEST_JOINED =>
            {
                Constant::Text(self.ast.text(value).to_owned())
            }
            _ => return None,
        })
    }

    fn replacement(&self, node: NodeId) -> Option<Replacement> {
        let constant = |node: NodeId| self.constants[node.index()].as_ref();
        let can_go = |dead: Option<NodeId>| dead.is_none_or(|dead| !self.declares[dead.index()]);
        let is_true = |node: NodeId| constant(node)?.truth(self.truth);
        match self.ast.view(node) {
            _ if self.ast.children(node).any(|it| self.ast.kind(it) == Kind::Hole) => None,
            View::Unary { op: UnaryOp::Not, operand } => {
                Some(Replacement::Constant(Constant::Bool(!is_true(operand)?)))
            }
            View::Unary { op, operand } => unary(op, constant(operand)?).map(Replacement::Constant),
            View::Binary { op, left, right } => Some(Replacement::Constant(match op.operator() {
                Operator::Arithmetic(Arithmetic::Divide | Arithmetic::FloatDivide)
                    if self.ast.has(Setting::Decimals) =>
                {
                    return None;
                }
                Operator::Arithmetic(op) => arithmetic(op, constant(left)?, constant(right)?)?,
                Operator::Comparison(op) => comparison(op, constant(left)?, constant(right)?)?,
                Operator::In => return None,
                logic @ (Operator::And | Operator::Or) => {
                    let left_decides = is_true(left)? == (logic == Operator::Or);
                    let decisive =
                        if left_decides { can_go(Some(right)).then_some(left)? } else { right };
                    match self.ast.has(Setting::LogicGivesOperand) {
                        true => constant(decisive)?.clone(),
                        false => Constant::Bool(is_true(decisive)?),
                    }
                }
            })),
            View::If { test, then, otherwise } if !self.is_pinned[node.index()] => {
                let (live, dead) =
                    if is_true(test)? { (Some(then), otherwise) } else { (otherwise, Some(then)) };
                // Among the statements of a scope, a function would be bound earlier than in a branch.
                (can_go(dead) && flow::hoisted(self.ast, live.as_slice()).is_empty())
                    .then_some(Replacement::Part(live))
            }
            View::While { test: Some(test), body } => {
                (!is_true(test)? && can_go(Some(body))).then_some(Replacement::Part(None))
            }
            _ => None,
        }
    }
}

impl Constant {
    /// Unless testing it is an error.
    fn truth(&self, truth: Truth) -> Option<bool> {
        Some(match (self, truth) {
            (Self::Bool(value), _) => *value,
            (_, Truth::OnlyBools) => return None,
            (Self::Null, _) => false,
            (_, Truth::ZeroIsTrue) => true,
            (Self::Text(text), Truth::EmptyIsFalse) => !text.is_empty(),
            (number, Truth::EmptyIsFalse) => number.as_float() != Some(0.0),
        })
    }

    fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            Self::Null | Self::Bool(_) | Self::Text(_) => None,
        }
    }
}

fn unary(op: UnaryOp, operand: &Constant) -> Option<Constant> {
    match (op, operand) {
        (UnaryOp::Negate, Constant::Int(value)) => value.checked_neg().map(Constant::Int),
        (UnaryOp::Negate, Constant::Float(value)) => Some(Constant::Float(-value)),
        (UnaryOp::BitNot, Constant::Int(value)) => Some(Constant::Int(!value)),
        _ => None,
    }
}

fn arithmetic(op: Arithmetic, left: &Constant, right: &Constant) -> Option<Constant> {
    match (left, right) {
        (&Constant::Int(left), &Constant::Int(right)) => op.on_ints(left, right).map(Constant::Int),
        (Constant::Text(left), Constant::Text(right)) => {
            let is_joined = op == Arithmetic::Add && left.len() + right.len() <= LONGEST_JOINED;
            is_joined.then(|| Constant::Text(format!("{left}{right}")))
        }
        _ => op
            .on_floats(left.as_float()?, right.as_float()?)
            .filter(|it| it.is_finite())
            .map(Constant::Float),
    }
}

fn comparison(op: Comparison, left: &Constant, right: &Constant) -> Option<Constant> {
    let order = match (left, right) {
        (Constant::Int(left), Constant::Int(right)) => left.partial_cmp(right),
        (Constant::Float(left), Constant::Float(right)) => left.partial_cmp(right),
        (Constant::Text(left), Constant::Text(right)) => left.partial_cmp(right),
        _ => return None,
    };
    Some(Constant::Bool(op.holds(order)))
}
