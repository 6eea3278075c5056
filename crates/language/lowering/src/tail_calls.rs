//! The convention `TailCalls`. A function that calls itself becomes a loop, and the engines do the rest.

use langyard_analysis::flow;
use langyard_ast::NodeId;
use langyard_core::{Expr, ExprId, Label, Parameter, Storage, VariableId};
use rustc_hash::FxHashSet;

use crate::Lowering;

/// Those of the function that is being lowered.
#[derive(Default)]
pub struct TailCalls {
    nodes: FxHashSet<NodeId>,
    function: Option<NodeId>,
    parameters: Vec<VariableId>,
    /// Of the block that ends a round, once a call of the function itself needs it.
    round: Option<Label>,
}

impl TailCalls {
    pub fn has(&self, call: NodeId) -> bool {
        self.nodes.contains(&call)
    }
}

impl Lowering<'_> {
    pub fn find_tail_calls(
        &mut self,
        function: NodeId,
        (body, gives_body): (NodeId, bool),
        parameters: &[Parameter],
    ) {
        let mut nodes = FxHashSet::default();
        flow::tail_calls(self.ast, body, gives_body, &mut nodes);
        let parameters = parameters.iter().map(|it| it.variable).collect();
        self.context.tail_calls =
            TailCalls { nodes, function: Some(function), parameters, round: None };
    }

    /// A function that is to give a float may still have to convert what another gives.
    pub fn in_tail_position(&mut self, call: ExprId, is_so: bool) -> ExprId {
        self.module.nodes[call.0 as usize].is_tail_call = is_so && !self.context.gives_float;
        call
    }

    /// Gives the parameters their next values and starts over, if the callee is the function itself.
    pub fn next_round(&mut self, callee: NodeId, arguments: &[NodeId]) -> Option<ExprId> {
        let own = &self.context.tail_calls;
        if Some(self.fixed_function(callee)?) != own.function
            || arguments.len() != own.parameters.len()
        {
            return None;
        }
        let (parameters, mut parts, mut stores) = (own.parameters.clone(), Vec::new(), Vec::new());
        for (index, (&argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
            let mut value = self.value(argument);
            // A later argument may still read this parameter.
            if index + 1 < arguments.len() {
                let kept = self.hidden_variable(Storage::Local);
                parts.push(self.set(kept, value));
                value = self.get(kept);
            }
            stores.push(self.set(parameter, value));
        }
        let label = self.context.tail_calls.round.unwrap_or_else(|| self.label());
        self.context.tail_calls.round = Some(label);
        parts.extend(stores.into_iter().rev().chain([self.add(Expr::Break(label))]));
        Some(self.sequence(parts))
    }

    pub fn repeated_by_tail_calls(&mut self, function: NodeId, body: ExprId) -> ExprId {
        let Some(label) = self.context.tail_calls.round else { return body };
        let (test, body) = (self.bool(true), self.add(Expr::Return(body)));
        let body = self.add(Expr::Block { label, body });
        self.at(function, Expr::Loop { test, body })
    }
}
