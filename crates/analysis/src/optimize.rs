//! The optimizer: folds constants and removes dead branches, and never changes what a program does.
//!
//! Whatever would fail is left to fail at run time, in its own place.

use langyard_ast::{Argument, Ast, BinaryOp, Builder, Kind, NodeId, Setting, UnaryOp, View};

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
        match self.ast.view(node) {
            View::Unary { op, operand } => unary(op, constant(operand)?).map(Replacement::Constant),
            View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let (left, decides) = (constant(left)?.is_true(), op == BinaryOp::Or);
                let value = if left == decides {
                    can_go(Some(right)).then_some(left)?
                } else {
                    constant(right)?.is_true()
                };
                Some(Replacement::Constant(Constant::Bool(value)))
            }
            View::Binary { op, left, right } => {
                binary(op, constant(left)?, constant(right)?).map(Replacement::Constant)
            }
            View::If { test, then, otherwise } if !self.is_pinned[node.index()] => {
                let (live, dead) = if constant(test)?.is_true() {
                    (Some(then), otherwise)
                } else {
                    (otherwise, Some(then))
                };
                // Among the statements of a scope, a function would be bound earlier than in a branch.
                (can_go(dead) && flow::hoisted(self.ast, live.as_slice()).is_empty())
                    .then_some(Replacement::Part(live))
            }
            View::While { test: Some(test), body } => (!constant(test)?.is_true()
                && can_go(Some(body)))
            .then_some(Replacement::Part(None)),
            _ => None,
        }
    }
}

impl Constant {
    fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Text(text) => !text.is_empty(),
        }
    }
}

fn unary(op: UnaryOp, operand: &Constant) -> Option<Constant> {
    match (op, operand) {
        (UnaryOp::Not, _) => Some(Constant::Bool(!operand.is_true())),
        (UnaryOp::Negate, Constant::Int(value)) => value.checked_neg().map(Constant::Int),
        (UnaryOp::Negate, Constant::Float(value)) => Some(Constant::Float(-value)),
        (UnaryOp::BitNot, Constant::Int(value)) => Some(Constant::Int(!value)),
        _ => None,
    }
}

fn binary(op: BinaryOp, left: &Constant, right: &Constant) -> Option<Constant> {
    match (left, right) {
        (&Constant::Int(left), &Constant::Int(right)) if !op.is_test() => {
            op.on_ints(left, right).map(Constant::Int)
        }
        (Constant::Int(left), Constant::Int(right)) => {
            op.on_order(Some(left.cmp(right))).map(Constant::Bool)
        }
        (Constant::Float(left), Constant::Float(right)) if op.is_test() => {
            op.on_order(left.partial_cmp(right)).map(Constant::Bool)
        }
        (Constant::Int(_) | Constant::Float(_), Constant::Int(_) | Constant::Float(_)) => {
            let float = |number: &Constant| {
                if let Constant::Int(value) = *number {
                    value as f64
                } else if let Constant::Float(value) = *number {
                    value
                } else {
                    f64::NAN
                }
            };
            op.on_floats(float(left), float(right))
                .filter(|value| value.is_finite())
                .map(Constant::Float)
        }
        (Constant::Text(left), Constant::Text(right)) if op == BinaryOp::Add => {
            (left.len() + right.len() <= LONGEST_JOINED)
                .then(|| Constant::Text(format!("{left}{right}")))
        }
        (Constant::Text(left), Constant::Text(right)) => {
            op.on_order(Some(left.cmp(right))).map(Constant::Bool)
        }
        _ => None,
    }
}
