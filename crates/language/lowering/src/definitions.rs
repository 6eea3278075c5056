//! Classes, structures, enums and namespaces.

use langyard_ast::{Ast, Kind, Modifier, NodeId, Setting, View};
use langyard_core::{
    Class, Constant, Expr, ExprId, Member, MemberFlags, Primitive, Role, Storage, Style, Tag,
    VariableId,
};

use crate::Lowering;

/// What a field is declared with.
pub fn initializer(ast: &Ast, field: NodeId) -> Option<NodeId> {
    let (View::Variable { value, .. }
    | View::Constant { value, .. }
    | View::Parameter { default: value, .. }) = ast.view(field)
    else {
        return None;
    };
    value
}

impl Lowering<'_> {
    /// Of a `Class`, a `Structure` or an `Object`.
    pub fn class(
        &mut self,
        node: NodeId,
        name: NodeId,
        members: &[NodeId],
        (parent, mixins): (Option<NodeId>, &[NodeId]),
    ) -> ExprId {
        let mut parts = self.enter_scope(node);
        let mut inherited = match parent {
            Some(parent) => self.value(parent),
            None if mixins.is_empty() => self.constant(Constant::Null),
            None => self.class_of(node, name, &[], None).0,
        };
        if !mixins.is_empty() {
            let so_far = self.hidden_variable(Storage::Local);
            parts.push(self.set(so_far, inherited));
            inherited = self.get(so_far);
            for &mixin in mixins {
                let callee = self.value(mixin);
                let mixed = self.bind(callee, |this, callee| {
                    let (is_mixin, wrong) = (
                        this.has_tag(Tag::Function, callee),
                        this.fail_with_type(mixin, "only a mixin can be included, not ", callee),
                    );
                    let call = this.at(mixin, Expr::Call { callee, arguments: [inherited].into() });
                    this.choose(is_mixin, call, wrong)
                });
                parts.push(self.set(so_far, mixed));
            }
        }
        let has_parent = parent.is_some() || !mixins.is_empty();
        let definition = self.bind(inherited, |this, inherited| {
            let mut parts =
                Vec::from_iter(this.parent_variable(node).map(|it| this.set(it, inherited)));
            let made = this.class_of(node, name, members, has_parent.then_some(inherited));
            parts.push(this.with_statics(node, made, |this, class| {
                if this.ast.kind(node) != Kind::Object {
                    return [Some(this.declare(name, class)), None];
                }
                let object = this.at(node, Expr::Call { callee: class, arguments: [].into() });
                [None, Some(this.declare(name, object))]
            }));
            this.sequence(parts)
        });
        parts.push(definition);
        self.sequence(parts)
    }

    /// The body of the function that a `Mixin` is.
    pub fn mixed_class(
        &mut self,
        node: NodeId,
        name: NodeId,
        members: &[NodeId],
        parent: VariableId,
    ) -> ExprId {
        let parent = self.get(parent);
        let made = self.class_of(node, name, members, Some(parent));
        self.with_statics(node, made, |_, class| [None, Some(class)])
    }

    /// The methods find the parent in the first variable of the class's scope.
    pub fn parent_variable(&self, class: NodeId) -> Option<VariableId> {
        self.resolution.scope_of(class).map(|it| self.resolution.scopes[it].variables[0])
    }

    /// `around` gives what runs before and after the static fields get their values.
    fn with_statics(
        &mut self,
        node: NodeId,
        (class, statics): (ExprId, Vec<(ExprId, ExprId)>),
        around: impl FnOnce(&mut Self, ExprId) -> [Option<ExprId>; 2],
    ) -> ExprId {
        self.bind(class, |this, class| {
            let [before, after] = around(this, class);
            let mut parts = Vec::from_iter(before);
            for (name, value) in statics {
                parts.push(this.primitive(node, Primitive::SetStatic, &[class, name, value]));
            }
            parts.extend(after);
            this.sequence(parts)
        })
    }

    /// With the name and the value of each static field, which may use the class.
    fn class_of(
        &mut self,
        node: NodeId,
        name: NodeId,
        members: &[NodeId],
        parent: Option<ExprId>,
    ) -> (ExprId, Vec<(ExprId, ExprId)>) {
        let (is_structure, outer) = (self.ast.kind(node) == Kind::Structure, self.context.class);
        self.context.class = if is_structure { outer } else { Some(node) };
        let mut members: Vec<Member> = members.iter().filter_map(|&it| self.member(it)).collect();
        self.context.class = outer;
        let mut statics = Vec::new();
        for Member { name, flags, value, .. } in &mut members {
            let is_late = flags.has(MemberFlags::STATIC) && !flags.has(MemberFlags::METHOD);
            let Some(mut value) = value.take_if(|_| is_late) else { continue };
            if flags.has(MemberFlags::COMPUTED) {
                value = self.at(node, Expr::Call { callee: value, arguments: [].into() });
            }
            statics.push((self.string(name), value));
        }
        let (name, texts) = (self.name(name), &self.conventions);
        let class = Class {
            id: node.index() as u32,
            text: Style::fill(
                if is_structure { texts.function_text } else { texts.class_text },
                &name,
            ),
            instance_text: texts
                .instance_text
                .filter(|_| !is_structure)
                .map(|it| Style::fill(it, &name)),
            name,
            is_structure,
            refuses_arguments: !is_structure && !self.ast.has(Setting::LooseArity),
            parent,
            members,
        };
        (self.at(node, Expr::Class(Box::new(class))), statics)
    }

    fn member(&mut self, member: NodeId) -> Option<Member> {
        let (ast, (node, modifiers)) = (self.ast, self.ast.unmodified(member));
        let (name, is_method) = (ast.name_of(node)?, ast.kind(node) == Kind::Function);
        let takes_roles = is_method && !modifiers.has(Modifier::Static);
        let is_taken =
            |&role: &Role| takes_roles && self.conventions.has_role(ast.name(name), role);
        let roles: Vec<Role> = Role::ALL.iter().copied().filter(is_taken).collect();
        let is_literal = |&it: &NodeId| {
            matches!(
                ast.kind(it),
                Kind::Null | Kind::True | Kind::False | Kind::Int | Kind::Float | Kind::String
            )
        };
        let literal = initializer(ast, node).filter(is_literal);
        let has_code = literal.is_none() && self.resolution.function_of(node).is_some();
        let gives_object =
            roles.contains(&Role::Constructor) && ast.has(Setting::ConstructorGivesObject);
        let value = if has_code {
            Some(self.closure(node, gives_object))
        } else {
            literal.map(|it| self.value(it))
        };
        let flags = MemberFlags::default()
            .with(MemberFlags::PRIVATE, modifiers.has(Modifier::Private))
            .with(MemberFlags::PROTECTED, modifiers.has(Modifier::Protected))
            .with(MemberFlags::STATIC, modifiers.has(Modifier::Static))
            .with(
                MemberFlags::READONLY,
                modifiers.has(Modifier::Readonly) || ast.kind(node) == Kind::Constant,
            )
            .with(MemberFlags::READONLY, is_method && modifiers.has(Modifier::Static))
            .with(MemberFlags::METHOD, is_method)
            .with(MemberFlags::COMPUTED, has_code && !is_method)
            .with(MemberFlags::WIDENS, self.widening.applies_to(name));
        Some(Member { name: self.name(name), flags, roles, value })
    }

    pub fn enumeration(&mut self, node: NodeId, name: NodeId, variants: &[NodeId]) -> ExprId {
        let names: Vec<ExprId> =
            [name].iter().chain(variants).map(|&it| self.string(self.ast.name(it))).collect();
        let made = self.primitive(node, Primitive::Enum, &names);
        self.declare(name, made)
    }

    /// Its record has the public variables that have been declared by its end.
    pub fn namespace(&mut self, node: NodeId, name: NodeId, body: &[NodeId]) -> ExprId {
        let resolution = self.resolution;
        let (body, record) =
            (self.statements(node, body, false), self.at(node, Expr::Record([].into())));
        let filled = self.bind(record, |this, record| {
            let declared = resolution
                .scope_of(node)
                .into_iter()
                .flat_map(|it| &resolution.scopes[it].variables);
            let mut parts = Vec::new();
            for &id in declared.filter(|&&id| !resolution.variables[id].is_private) {
                let Some(key) = resolution.variables[id].name else { continue };
                let operands = [record, this.string(this.ast.text(key)), this.get(id)];
                let (is_set, insert) =
                    (this.is_set(id), this.primitive(node, Primitive::SetElement, &operands));
                parts.push(this.when(is_set, insert));
            }
            parts.push(this.declare(name, record));
            this.sequence(parts)
        });
        self.sequence([body, filled])
    }
}
