//! Calls, members and markup.

use langyard_analysis::resolve::{Role, TOP_SCOPE, is_component};
use langyard_ast::{Kind, NodeId, Setting, View};
use langyard_core::{Access, Constant, Expr, ExprId, Primitive, Tag};

use crate::Lowering;

impl Lowering<'_> {
    pub fn call(&mut self, node: NodeId, callee: NodeId, arguments: &[NodeId]) -> ExprId {
        let is_held = self.held(callee).is_some();
        if let (View::Optional { access }, false) = (self.ast.view(callee), is_held) {
            return self.optional_access(access, Some((node, arguments)));
        }
        if self.ast.has(Setting::Curried)
            && let Some(call) = self.curried_call(node, callee, arguments)
        {
            return call;
        }
        if let Some(call) = self.direct_call(node, callee, arguments) {
            return call;
        }
        let call = if !is_held && let Some(callee) = self.builtin_export(callee) {
            Expr::Call { callee, arguments: self.values(arguments) }
        } else if !is_held && matches!(self.ast.kind(callee), Kind::Member | Kind::Super) {
            Expr::CallMember { access: self.access(callee), arguments: self.values(arguments) }
        } else {
            Expr::Call { callee: self.value(callee), arguments: self.values(arguments) }
        };
        let call = self.at(node, call);
        self.in_tail_position(call, self.context.tail_calls.has(node))
    }

    /// A call that needs no closure to be looked at.
    pub fn direct_call(
        &mut self,
        node: NodeId,
        callee: NodeId,
        arguments: &[NodeId],
    ) -> Option<ExprId> {
        if self.held(callee).is_some() {
            return None;
        }
        if self.context.tail_calls.has(node) {
            return self.next_round(callee, arguments);
        }
        let call = self.known_call(callee, arguments)?;
        Some(self.at(node, call))
    }

    /// The declaration of the one function that a name always means.
    pub fn fixed_function(&self, name: NodeId) -> Option<NodeId> {
        let variable = &self.resolution.variables[self.certain(name)?];
        let is_fixed = variable.role == Role::Function
            && !variable.is_assigned
            && !variable.is_redeclared
            && (self.session.is_none() || variable.scope > TOP_SCOPE);
        is_fixed.then_some(variable.declaration)
    }

    /// The call of such a function, if it takes these arguments.
    fn known_call(&mut self, callee: NodeId, arguments: &[NodeId]) -> Option<Expr> {
        let (ast, resolution, declaration) =
            (self.ast, self.resolution, self.fixed_function(callee)?);
        let View::Function { parameters, body, .. } = ast.view(declaration) else { return None };
        let fits =
            arguments.len() <= parameters.len() && self.arity(parameters).admits(arguments.len());
        let is_async = ast.plain_body(body).1;
        let function = resolution.function_of(declaration).filter(|_| fits && !is_async)?;
        let has_captures = !resolution.functions[function].captures.is_empty();
        // The variable then holds a function of the first argument, and not the closure.
        if has_captures && parameters.len() > 1 && ast.has(Setting::Curried) {
            return None;
        }
        let closure = has_captures.then(|| self.read(callee));
        let mut given = self.values(arguments).into_vec();
        for &parameter in &parameters[arguments.len()..] {
            let has_default =
                matches!(ast.view(parameter), View::Parameter { default: Some(_), .. });
            given.push(self.constant(if has_default { Constant::Unset } else { Constant::Null }));
        }
        Some(Expr::CallFunction { function, closure, arguments: given.into() })
    }

    /// Of a `Member` or a `Super`.
    pub fn access(&mut self, node: NodeId) -> Box<Access> {
        if let View::Member { object, .. } = self.ast.view(node) {
            let object = self.value(object);
            return self.access_on(node, object, None);
        }
        // To the resolver, a `Super` is the object, and the name in it is the parent.
        let (object, parent) =
            (self.read(node), self.ast.name_of(node).map(|name| self.read(name)));
        self.access_on(node, object, parent)
    }

    pub fn access_on(
        &mut self,
        node: NodeId,
        object: ExprId,
        parent: Option<ExprId>,
    ) -> Box<Access> {
        let ast = self.ast;
        let name = self.name(ast.name_of(node).expect("a member has a name"));
        let object = self.receiver(node, &name, object);
        Box::new(Access {
            object,
            parent,
            class: self.context.class.map(|class| class.index() as u32),
            is_through_this: matches!(ast.view(node), View::Member { object, .. } if ast.kind(object) == Kind::This),
            is_only_key: ast.hides_record_member(&name),
            name,
        })
    }

    pub fn markup(
        &mut self,
        node: NodeId,
        tag: NodeId,
        attributes: &[NodeId],
        children: &[NodeId],
    ) -> ExprId {
        let name = self.string(self.ast.name(tag));
        let component = is_component(self.ast.name(tag))
            .then(|| self.read_or(tag, |this| this.constant(Constant::Unset)));
        let (props, children) = (self.record(node, attributes), self.values(children));
        let children = self.primitive(node, Primitive::Array, &children);
        let element = |this: &mut Self, [tag, props, children]: [ExprId; 3]| {
            let entries =
                [("tag".into(), tag), ("props".into(), props), ("children".into(), children)];
            this.at(node, Expr::Record(entries.into()))
        };
        let Some(component) = component else { return element(self, [name, props, children]) };
        self.bind(component, |this, callee| {
            this.bind(props, |this, props| {
                this.bind(children, |this, children| {
                    let key = this.string("children");
                    let called = [
                        this.primitive(node, Primitive::SetElement, &[props, key, children]),
                        this.at(node, Expr::Call { callee, arguments: [props].into() }),
                    ];
                    let (called, is_unset) =
                        (this.sequence(called), this.has_tag(Tag::Unset, callee));
                    let tag = this.choose(is_unset, name, callee);
                    let plain = element(this, [tag, props, children]);
                    let is_callable = this.primitive(node, Primitive::IsCallable, &[callee]);
                    this.choose(is_callable, called, plain)
                })
            })
        })
    }
}
