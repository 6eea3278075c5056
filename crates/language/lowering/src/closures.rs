//! The functions that a program gets without writing them: compositions, partial applications and
//! the steps of a curried function.

use langyard_analysis::resolve::Otherwise;
use langyard_ast::{Kind, NodeId, Setting, View};
use langyard_core::{Arity, Expr, ExprId, Function, Hook, Parameter, Storage, Style, VariableId};

use crate::functions::ANONYMOUS;
use crate::{Context, Lowering};

/// Each step takes along all the arguments before it, so a function of more is left as it is.
const MAX_CURRIED: usize = 32;

/// What is known of a function that no node stands for.
#[derive(Clone, Copy)]
pub struct Made<'a> {
    pub node: NodeId,
    pub name: &'a str,
    pub captures: &'a [VariableId],
    /// If so, its one variable is the object, and otherwise its parameter.
    pub is_method: bool,
}

impl Lowering<'_> {
    pub fn made_function(
        &mut self,
        made: Made<'_>,
        body: impl FnOnce(&mut Self, VariableId) -> ExprId,
    ) -> ExprId {
        let Made { node, name, captures, is_method } = made;
        let (id, count) = (self.module.functions.len(), usize::from(!is_method));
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
        let variable = self.hidden_variable(Storage::Local);
        let body = body(self, variable);
        let body = self.watched(body, Hook::Unwind);
        self.context = outer;
        let function = &mut self.module.functions[id];
        (function.body, function.this) = (body, is_method.then_some(variable));
        function
            .parameters
            .extend((!is_method).then_some(Parameter { variable, has_default: false }));
        self.at(node, Expr::Closure(id))
    }

    /// The call that ends such a function.
    fn last_call(&mut self, node: NodeId, callee: VariableId, arguments: Box<[ExprId]>) -> ExprId {
        let callee = self.get(callee);
        let call = self.at(node, Expr::Call { callee, arguments });
        self.in_tail_position(call, self.ast.has(Setting::TailCalls))
    }

    pub fn compose(&mut self, node: NodeId, functions: [NodeId; 2]) -> ExprId {
        let captures @ [outer, inner] = functions.map(|_| self.hidden_variable(Storage::Local));
        let mut parts = Vec::new();
        for (variable, function) in captures.into_iter().zip(functions) {
            let value = self.value(function);
            parts.push(self.set(variable, value));
        }
        let made = Made { node, name: ANONYMOUS, captures: &captures, is_method: false };
        parts.push(self.made_function(made, |this, argument| {
            let (callee, arguments) = (this.get(inner), [this.get(argument)].into());
            let between = this.at(functions[1], Expr::Call { callee, arguments });
            this.last_call(functions[0], outer, [between].into())
        }));
        self.sequence(parts)
    }

    pub fn parameters_for_holes(&mut self, operation: NodeId) -> Vec<Parameter> {
        let ast = self.ast;
        let holes = ast.children(operation).filter(|&it| ast.kind(it) == Kind::Hole);
        self.context.holes = holes.map(|it| (it, self.hidden_variable(Storage::Local))).collect();
        self.context
            .holes
            .iter()
            .map(|&(_, variable)| Parameter { variable, has_default: false })
            .collect()
    }

    pub fn hole(&mut self, node: NodeId) -> ExprId {
        match self.context.holes.binary_search_by_key(&node, |it| it.0) {
            Ok(index) => self.get(self.context.holes[index].1),
            // The node that it stands in is a function itself.
            Err(_) => self.fail(node, "this cannot be left open"),
        }
    }

    /// How many arguments a function or a constructor takes one at a time.
    fn steps_of(ast: &langyard_ast::Ast, node: NodeId) -> usize {
        if let View::Function { parameters: all, .. }
        | View::Lambda { parameters: all, .. }
        | View::Variant { fields: all, .. } = ast.view(node)
        {
            return all.len();
        }
        let View::Partial { operation } = ast.view(node) else { return 0 };
        ast.children(operation).filter(|&it| ast.kind(it) == Kind::Hole).count()
    }

    /// A `Function`, a `Lambda` or a `Partial` as the program gets it.
    pub fn function_value(&mut self, node: NodeId) -> ExprId {
        let closure = self.closure(node, false);
        match self.ast.has(Setting::Curried) {
            true => self.curried(node, closure, Self::steps_of(self.ast, node)),
            false => closure,
        }
    }

    /// The count of fields, if the name means a `Variant`. Its variable holds the class, which patterns need.
    /// A session gives one of an earlier input the type of a function.
    fn fields_of_variant(&self, name: NodeId) -> Option<usize> {
        let (ast, node) = self.resolution.origin((self.ast, self.environment), name)?;
        if self.session.is_some() && ast.kind(node) == Kind::Program {
            let parameters = self.environment.parameters();
            let (_, written) = parameters.iter().find(|it| it.0 == ast.name(name))?;
            return written.starts_with('(').then(|| written.split(',').count());
        }
        (ast.kind(node) == Kind::Variant).then(|| Self::steps_of(ast, node))
    }

    pub fn read_curried(&mut self, name: NodeId) -> ExprId {
        let value = self.read(name);
        self.curried(name, value, self.fields_of_variant(name).unwrap_or(0))
    }

    fn curried(&mut self, node: NodeId, function: ExprId, count: usize) -> ExprId {
        if !(2..=MAX_CURRIED).contains(&count) {
            return function;
        }
        let kept = self.hidden_variable(Storage::Local);
        let parts = [self.set(kept, function), self.curried_step(node, &[kept], count)];
        self.sequence(parts)
    }

    /// `captures` are the function and the arguments so far.
    fn curried_step(&mut self, node: NodeId, captures: &[VariableId], count: usize) -> ExprId {
        let name =
            Some(self.ast.name(self.ast.name_of(node).unwrap_or(node))).filter(|it| !it.is_empty());
        let made = Made { node, name: name.unwrap_or(ANONYMOUS), captures, is_method: false };
        self.made_function(made, |this, argument| {
            let all = [captures, &[argument]].concat();
            if all.len() <= count {
                return this.curried_step(node, &all, count);
            }
            let arguments = all[1..].iter().map(|&it| this.get(it)).collect();
            this.last_call(node, all[0], arguments)
        })
    }

    /// Whether it is a method or a built-in.
    pub fn takes_all_at_once(&mut self, callee: NodeId) -> bool {
        let is_member = matches!(self.ast.kind(callee), Kind::Member | Kind::Super);
        is_member
            || matches!(self.resolution.lookup(callee), ([], Otherwise::Global(_)))
            || self.builtin_export(callee).is_some()
    }

    /// `f a b` is one call if `f` is known to take two, and otherwise two calls.
    pub fn curried_call(
        &mut self,
        node: NodeId,
        mut callee: NodeId,
        arguments: &[NodeId],
    ) -> ExprId {
        let mut groups = vec![arguments];
        while let View::Call { callee: inner, arguments: earlier @ [_, ..] } = self.ast.view(callee)
            && !arguments.is_empty()
            && !self.takes_all_at_once(inner)
        {
            callee = inner;
            groups.push(earlier);
        }
        let given: Vec<NodeId> = groups.into_iter().rev().flatten().copied().collect();
        let count = self.fixed_function(callee).map(|it| Self::steps_of(self.ast, it));
        if count == Some(given.len())
            && let Some(call) = self.direct_call(node, callee, &given)
        {
            return call;
        }
        let is_whole = given.is_empty()
            || given.len() > MAX_CURRIED
            || self.fields_of_variant(callee) == Some(given.len());
        let call = if is_whole {
            let callee = if self.ast.kind(callee) == Kind::Name {
                self.read(callee)
            } else {
                self.value(callee)
            };
            let arguments = self.values(&given);
            self.at(node, Expr::Call { callee, arguments })
        } else {
            given.iter().fold(self.value(callee), |callee, &argument| {
                let arguments = self.values(&[argument]);
                self.at(node, Expr::Call { callee, arguments })
            })
        };
        self.in_tail_position(call, self.context.tail_calls.has(node))
    }
}
