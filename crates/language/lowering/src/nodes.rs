//! Short ways to build the core's expressions.

use langyard_ast::NodeId;
use langyard_core::{
    Access, Constant, Expr, ExprId, Label, Node, Primitive, Storage, Tag, Tags, Text, Variable,
    VariableId,
};

use crate::Lowering;

impl Lowering<'_> {
    /// An expression that cannot fail.
    pub fn add(&mut self, expr: Expr) -> ExprId {
        let assigns = matches!(expr, Expr::Set(..)) || expr.any_child(|it| self.module[it].assigns);
        self.module.nodes.push(Node { expr, span: None, assigns, is_tail_call: false });
        ExprId(self.module.nodes.len() as u32 - 1)
    }

    /// An expression whose errors are reported at the node.
    pub fn at(&mut self, node: NodeId, expr: Expr) -> ExprId {
        let id = self.add(expr);
        self.module.nodes[id.0 as usize].span = Some(self.ast.span(node));
        id
    }

    pub fn constant(&mut self, constant: Constant) -> ExprId {
        self.add(Expr::Constant(constant))
    }

    pub fn void(&mut self) -> ExprId {
        self.constant(Constant::Void)
    }

    pub fn bool(&mut self, value: bool) -> ExprId {
        self.constant(Constant::Bool(value))
    }

    pub fn int(&mut self, value: i64) -> ExprId {
        self.constant(Constant::Int(value))
    }

    pub fn string(&mut self, text: &str) -> ExprId {
        self.constant(Constant::String(text.into()))
    }

    pub fn name(&self, node: NodeId) -> Text {
        self.ast.name(node).into()
    }

    pub fn primitive(&mut self, node: NodeId, primitive: Primitive, operands: &[ExprId]) -> ExprId {
        self.at(node, Expr::Primitive(primitive, operands.into()))
    }

    /// The built-in is there whatever the host gives.
    pub fn call_builtin(
        &mut self,
        node: NodeId,
        (owner, name): (&str, &str),
        arguments: &[ExprId],
    ) -> ExprId {
        let index = self.environment.export(owner, name).expect("it needs nothing of the host");
        let callee = self.at(node, Expr::Global(index));
        self.at(node, Expr::Call { callee, arguments: arguments.into() })
    }

    /// The same as `bind`, for several values in order.
    pub fn bind_all<const COUNT: usize>(
        &mut self,
        values: [ExprId; COUNT],
        body: impl FnOnce(&mut Self, [ExprId; COUNT]) -> ExprId,
    ) -> ExprId {
        let variables = values.map(|_| self.hidden_variable(Storage::Temporary));
        let bound = variables.map(|it| self.add(Expr::Get(it)));
        let body = body(self, bound);
        let pairs = variables.into_iter().zip(values);
        pairs.rfold(body, |body, (variable, value)| self.add(Expr::Let { variable, value, body }))
    }

    pub fn sequence(&mut self, parts: impl Into<Vec<ExprId>>) -> ExprId {
        let parts: Vec<ExprId> = parts.into();
        match parts[..] {
            [] => self.void(),
            [only] => only,
            _ => self.add(Expr::Sequence(parts.into())),
        }
    }

    pub fn choose(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        self.add(Expr::If { test, then, otherwise })
    }

    /// Runs `then` if the test holds.
    pub fn when(&mut self, test: ExprId, then: ExprId) -> ExprId {
        let nothing = self.void();
        self.choose(test, then, nothing)
    }

    pub fn both(&mut self, first: ExprId, second: ExprId) -> ExprId {
        let no = self.bool(false);
        self.choose(first, second, no)
    }

    pub fn either(&mut self, first: ExprId, second: ExprId) -> ExprId {
        let yes = self.bool(true);
        self.choose(first, yes, second)
    }

    /// Tests joined by `join`, in a tree that stays shallow. With none, it is `empty`.
    pub fn joined(
        &mut self,
        tests: &[ExprId],
        join: fn(&mut Self, ExprId, ExprId) -> ExprId,
        empty: bool,
    ) -> ExprId {
        match *tests {
            [] => self.bool(empty),
            [only] => only,
            _ => {
                let (first, second) = tests.split_at(tests.len() / 2);
                let halves = [first, second].map(|it| self.joined(it, join, empty));
                join(self, halves[0], halves[1])
            }
        }
    }

    /// A member that no node names.
    pub fn plain_access(&self, object: ExprId, name: &str) -> Box<Access> {
        let name = name.into();
        Box::new(Access {
            object,
            parent: None,
            name,
            class: None,
            is_through_this: false,
            is_only_key: false,
        })
    }

    pub fn call_member(
        &mut self,
        node: NodeId,
        object: ExprId,
        name: &str,
        arguments: &[ExprId],
    ) -> ExprId {
        self.at(
            node,
            Expr::CallMember {
                access: self.plain_access(object, name),
                arguments: arguments.into(),
            },
        )
    }

    pub fn not(&mut self, test: ExprId) -> ExprId {
        let (no, yes) = (self.bool(false), self.bool(true));
        self.choose(test, no, yes)
    }

    pub fn has_tag(&mut self, tags: impl Into<Tags>, value: ExprId) -> ExprId {
        self.add(Expr::HasTag(tags.into(), value))
    }

    /// The value, or if it has the tag, the constant.
    pub fn replacing(&mut self, value: ExprId, tag: Tag, constant: Constant) -> ExprId {
        self.bind(value, |this, value| {
            let (has_tag, constant) = (this.has_tag(tag, value), this.constant(constant));
            this.choose(has_tag, constant, value)
        })
    }

    pub fn fail(&mut self, node: NodeId, message: &str) -> ExprId {
        let message = self.string(message);
        self.primitive(node, Primitive::Throw, &[message])
    }

    /// An error whose message ends in the name of the value's type.
    pub fn fail_with_type(&mut self, node: NodeId, message: &str, value: ExprId) -> ExprId {
        let parts = [self.string(message), self.primitive(node, Primitive::TypeName, &[value])];
        let message = self.primitive(node, Primitive::Template, &parts);
        self.primitive(node, Primitive::Throw, &[message])
    }

    pub fn label(&mut self) -> Label {
        self.last_label += 1;
        self.last_label
    }

    /// A variable that the program does not have.
    pub fn hidden_variable(&mut self, storage: Storage) -> VariableId {
        let (owner, is_global) = (self.context.function, storage == Storage::Global);
        let variable = Variable { storage, owner, is_captured: is_global, is_outermost: is_global };
        self.module.variables.push(variable);
        self.module.variables.len() - 1
    }

    /// Evaluates `value` once. `body` is handed an expression that gives it, to use at will.
    pub fn bind(
        &mut self,
        value: ExprId,
        body: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let is_temporary = |id: VariableId| self.module.variables[id].storage == Storage::Temporary;
        let expr = &self.module[value].expr;
        if matches!(expr, Expr::Constant(_)) || matches!(*expr, Expr::Get(id) if is_temporary(id)) {
            return body(self, value);
        }
        let variable = self.hidden_variable(Storage::Temporary);
        let bound = self.add(Expr::Get(variable));
        let body = body(self, bound);
        self.add(Expr::Let { variable, value, body })
    }
}
