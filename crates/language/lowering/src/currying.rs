//! The convention `Curried`. As a value, a function is a chain of functions of one argument. A call
//! that is known to have all the arguments goes around that.

use langyard_analysis::Imported;
use langyard_analysis::resolve::Otherwise;
use langyard_ast::{Ast, Kind, NodeId, Setting, View};
use langyard_core::{Expr, ExprId, Primitive, Storage, Tag, VariableId};

use crate::Lowering;
use crate::closures::Made;
use crate::functions::ANONYMOUS;

/// Each step takes along all the arguments before it, so a function of more is left as it is.
const MAX_STEPS: usize = 32;
/// Calls lie inside one another, so more arguments than this are passed at once.
const MAX_CALLS: usize = 1_000;

fn parameter_count(ast: &Ast, node: NodeId) -> Option<usize> {
    let (View::Function { parameters: all, .. }
    | View::Lambda { parameters: all, .. }
    | View::Structure { fields: all, .. }
    | View::Variant { fields: all, .. }) = ast.view(node)
    else {
        return None;
    };
    Some(all.len())
}

impl Lowering<'_> {
    /// A `Function` or a `Lambda` as the program gets it.
    pub fn function_value(&mut self, node: NodeId) -> ExprId {
        let closure = self.closure(node, false);
        self.curried(node, closure, parameter_count(self.ast, node).unwrap_or(0))
    }

    /// The count of arguments, if the name means what is not curried in its variable: a constructor,
    /// which patterns need as it is, or a function of another language.
    fn uncurried_count(&self, name: NodeId) -> Option<usize> {
        let (ast, node) = self.resolution.origin((self.ast, self.environment), name)?;
        // A session gives a constructor of an earlier input the type of a function.
        if self.session.is_some() && ast.kind(node) == Kind::Program {
            let parameters = self.environment.parameters();
            let (_, written) = parameters.iter().find(|it| it.0 == ast.name(name))?;
            return written.starts_with('(').then(|| written.split(',').count());
        }
        parameter_count(ast, node)
            .filter(|_| ast.kind(node) != Kind::Function || !ast.has(Setting::Curried))
    }

    pub fn read_curried(&mut self, name: NodeId) -> ExprId {
        let value = self.read(name);
        self.curried(name, value, self.uncurried_count(name).unwrap_or(0))
    }

    /// The value of a node, but a name gives just what its variable has.
    pub fn uncurried(&mut self, node: NodeId) -> ExprId {
        if self.ast.kind(node) == Kind::Name { self.read(node) } else { self.value(node) }
    }

    pub fn curried(&mut self, node: NodeId, function: ExprId, count: usize) -> ExprId {
        if !(2..=MAX_STEPS).contains(&count) || !self.ast.has(Setting::Curried) {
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
        let made = Made { node, name: name.unwrap_or(ANONYMOUS), captures, count: 1 };
        self.made_function(made, |this, argument| {
            let all = [captures, argument].concat();
            if all.len() <= count {
                return this.curried_step(node, &all, count);
            }
            let (callee, arguments) =
                (this.get(all[0]), all[1..].iter().map(|&it| this.get(it)).collect());
            this.at(node, Expr::Call { callee, arguments })
        })
    }

    /// Whether it is a built-in, a class or a member.
    fn takes_all_at_once(&mut self, callee: NodeId) -> bool {
        let origin = self.resolution.origin((self.ast, self.environment), callee);
        matches!(self.ast.kind(callee), Kind::Member | Kind::Super)
            || matches!(self.resolution.lookup(callee), ([], Otherwise::Global(_)))
            || origin.is_some_and(|(ast, it)| ast.kind(it) == Kind::Class)
            || self.builtin_export(callee).is_some()
    }

    /// `f a b` is one call if `f` is known to take two, and otherwise two calls. With none, the call is as without the convention.
    pub fn curried_call(
        &mut self,
        node: NodeId,
        mut callee: NodeId,
        arguments: &[NodeId],
    ) -> Option<ExprId> {
        if self.takes_all_at_once(callee) {
            return self.call_of_key(node, callee, arguments);
        }
        let mut groups = vec![arguments];
        while let View::Call { callee: inner, arguments: earlier @ [_, ..] } = self.ast.view(callee)
            && !arguments.is_empty()
            && self.held(callee).is_none()
            && !self.takes_all_at_once(inner)
        {
            callee = inner;
            groups.push(earlier);
        }
        let given: Vec<NodeId> = groups.into_iter().rev().flatten().copied().collect();
        let count = self.fixed_function(callee).and_then(|it| parameter_count(self.ast, it));
        if count == Some(given.len())
            && let Some(call) = self.direct_call(node, callee, &given)
        {
            return Some(call);
        }
        let has_all =
            self.held(callee).is_none() && self.uncurried_count(callee) == Some(given.len());
        let function = if has_all { self.uncurried(callee) } else { self.value(callee) };
        let arguments = self.values(&given);
        Some(match has_all || count.is_some_and(|it| it > MAX_STEPS) {
            true => self.call_at(node, function, &arguments),
            false => self.one_at_a_time(node, function, &arguments),
        })
    }

    fn call_at(&mut self, node: NodeId, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let call = self.at(node, Expr::Call { callee, arguments: arguments.into() });
        self.in_tail_position(call, self.context.tail_calls.has(node))
    }

    fn one_at_a_time(&mut self, node: NodeId, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let steps = if arguments.len() > MAX_CALLS { 0 } else { arguments.len().saturating_sub(1) };
        let step = |callee, &argument: &ExprId| {
            self.at(node, Expr::Call { callee, arguments: [argument].into() })
        };
        let callee = arguments[..steps].iter().fold(callee, step);
        self.call_at(node, callee, &arguments[steps..])
    }

    /// A function in a record, a namespace or a module is curried, and a method is not. Only a run tells which it is.
    fn call_of_key(
        &mut self,
        node: NodeId,
        callee: NodeId,
        arguments: &[NodeId],
    ) -> Option<ExprId> {
        let ast = self.ast;
        let View::Member { object, name } = ast.view(callee) else { return None };
        let is_foreign = |(_, declaration)| {
            let View::Import { path, .. } = ast.view(declaration) else { return false };
            !matches!(self.environment.import(ast.text(path), ast), Imported::Module(it) if it.ast.has(Setting::Curried))
        };
        let origin = self
            .resolution
            .origin((ast, self.environment), object)
            .filter(|it| std::ptr::eq(it.0, ast));
        if arguments.len() < 2 || self.held(callee).is_some() || origin.is_some_and(is_foreign) {
            return None;
        }
        let mut parts = Vec::new();
        let keep = |&it: &NodeId| {
            let (variable, value) = (self.hidden_variable(Storage::Local), self.value(it));
            parts.push(self.set(variable, value));
            self.get(variable)
        };
        let values = Vec::from_iter([object].iter().chain(arguments).map(keep));
        let (object, key, unset) =
            (values[0], self.string(ast.name(name)), self.constant(langyard_core::Constant::Unset));
        let (is_record, found) = (
            self.has_tag(Tag::Record, object),
            self.primitive(callee, Primitive::Lookup, &[object, key]),
        );
        let found = self.choose(is_record, found, unset);
        parts.push(self.bind(found, |this, found| {
            let method = Expr::CallMember {
                access: this.access_on(callee, object, None),
                arguments: values[1..].into(),
            };
            let method = this.at(node, method);
            let method = this.in_tail_position(method, this.context.tail_calls.has(node));
            let (is_function, curried) =
                (this.has_tag(Tag::Function, found), this.one_at_a_time(node, found, &values[1..]));
            this.choose(is_function, curried, method)
        }));
        Some(self.sequence(parts))
    }
}
