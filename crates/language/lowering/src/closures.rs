//! The functions that a program gets without writing them: compositions and partial applications.

use langyard_ast::{Kind, NodeId, RangeOp, Setting};
use langyard_core::{Arity, Expr, ExprId, Function, Hook, Parameter, Storage, Style, VariableId};

use crate::functions::ANONYMOUS;
use crate::{Context, Lowering};

/// What is known of a function that no node stands for.
#[derive(Clone, Copy)]
pub struct Made<'a> {
    pub node: NodeId,
    pub name: &'a str,
    pub captures: &'a [VariableId],
    /// Of its parameters.
    pub count: usize,
}

impl Lowering<'_> {
    /// `body` is handed the parameters. If it gives a call, that is in tail position.
    pub fn made_function(
        &mut self,
        made: Made<'_>,
        body: impl FnOnce(&mut Self, &[VariableId]) -> ExprId,
    ) -> ExprId {
        let (Made { node, name, captures, count }, id) = (made, self.module.functions.len());
        let function = Function {
            name: name.into(),
            text: Style::fill(self.conventions.function_text, name),
            this: None,
            parameters: Vec::new(),
            arity: Arity { least: count, most: count },
            captures: captures.to_vec(),
            is_async: false,
            body: self.void(),
            span: self.ast.span(node),
        };
        self.module.functions.push(function);
        captures.iter().for_each(|&it| self.module.variables[it].is_captured = true);
        let outer =
            std::mem::replace(&mut self.context, Context { function: id, ..Context::default() });
        let variables = Vec::from_iter((0..count).map(|_| self.hidden_variable(Storage::Local)));
        let body = body(self, &variables);
        let is_call = matches!(self.module[body].expr, Expr::Call { .. });
        let body = self.in_tail_position(body, is_call && self.ast.has(Setting::TailCalls));
        self.module.functions[id].body = self.watched(body, Hook::Unwind);
        self.context = outer;
        let parameters =
            variables.into_iter().map(|variable| Parameter { variable, has_default: false });
        self.module.functions[id].parameters = parameters.collect();
        self.at(node, Expr::Closure(id))
    }

    /// A variable for the value of each node, and what stores them.
    fn evaluated(&mut self, nodes: &[NodeId]) -> (Vec<VariableId>, Vec<ExprId>) {
        let store = |&node: &NodeId| {
            let (variable, value) = (self.hidden_variable(Storage::Local), self.value(node));
            (variable, self.set(variable, value))
        };
        nodes.iter().map(store).unzip()
    }

    pub fn compose(&mut self, node: NodeId, functions: [NodeId; 2]) -> ExprId {
        let (captures, mut parts) = self.evaluated(&functions);
        let made = Made { node, name: ANONYMOUS, captures: &captures, count: 1 };
        parts.push(self.made_function(made, |this, parameters| {
            functions.iter().zip(&captures).rfold(
                this.get(parameters[0]),
                |argument, (&node, &function)| {
                    let callee = this.get(function);
                    this.at(node, Expr::Call { callee, arguments: [argument].into() })
                },
            )
        }));
        self.sequence(parts)
    }

    /// The operands that it has are evaluated now, and the operation then finds each in a variable.
    pub fn partial(&mut self, node: NodeId, operation: NodeId) -> ExprId {
        let ast = self.ast;
        // `In` looks into a range, and never makes it.
        let opened =
            |it| if RangeOp::has(ast.kind(it)) { ast.children(it).collect() } else { vec![it] };
        let (holes, given): (Vec<_>, Vec<_>) =
            ast.children(operation).flat_map(opened).partition(|&it| ast.kind(it) == Kind::Hole);
        let (captures, mut parts) = self.evaluated(&given);
        let made = Made { node, name: ANONYMOUS, captures: &captures, count: holes.len() };
        let function = self.made_function(made, |this, parameters| {
            let variables = parameters.iter().chain(&captures).copied();
            this.context.held = holes.iter().chain(&given).copied().zip(variables).collect();
            this.context.held.sort_unstable();
            this.value(operation)
        });
        parts.push(self.curried(node, function, holes.len()));
        self.sequence(parts)
    }

    /// The variable that has the value of the node, if that is an operand in a `Partial`.
    #[inline]
    pub fn held(&self, node: NodeId) -> Option<VariableId> {
        let held = &self.context.held;
        held.binary_search_by_key(&node, |it| it.0).ok().map(|index| held[index].1)
    }
}
