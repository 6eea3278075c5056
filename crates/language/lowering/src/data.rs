//! Data types. Each variant is a structure whose fields are named by their indexes.

use langyard_ast::{NodeId, View};
use langyard_core::{Class, Constant, Expr, ExprId, Member, MemberFlags, Primitive, Role, Style};

use crate::Lowering;
use crate::closures::Made;

impl Lowering<'_> {
    pub fn data(&mut self, node: NodeId) -> ExprId {
        let (View::Data { name, variants, .. }, true) =
            (self.ast.view(node), self.declared_data.insert(node))
        else {
            return self.void();
        };
        let mut parts = Vec::from_iter(variants.iter().map(|&it| self.variant(it)));
        if !self.ast.has_namesake_variant(node) {
            let nothing = self.constant(Constant::Null);
            parts.push(self.declare(name, nothing));
        }
        self.sequence(parts)
    }

    fn variant(&mut self, node: NodeId) -> ExprId {
        let (Some(name), Some(fields)) = (self.ast.name_of(node), self.ast.field_names(node))
        else {
            return self.void();
        };
        let field = |name: &String| Member {
            name: name.as_str().into(),
            flags: MemberFlags::default(),
            roles: Vec::new(),
            value: None,
        };
        let mut members: Vec<Member> = fields.iter().map(field).collect();
        let text = self.ast.name(name);
        let made = Made { node, name: text, captures: &[], is_method: true };
        let shown = self.made_function(made, |this, object| {
            let (object, mut parts) = (this.get(object), vec![this.string(text)]);
            let values = Vec::from_iter(
                fields.iter().map(|it| this.at(node, Expr::Member(this.plain_access(object, it)))),
            );
            parts.extend(
                (!values.is_empty()).then(|| this.primitive(node, Primitive::Tuple, &values)),
            );
            this.primitive(node, Primitive::Template, &parts)
        });
        let roles = vec![Role::ToString, Role::Repr];
        members.push(Member {
            name: Member::OF_VARIANT.into(),
            flags: MemberFlags::METHOD,
            roles,
            value: Some(shown),
        });
        let class = Class {
            id: node.index() as u32,
            name: text.into(),
            text: Style::fill(self.conventions.function_text, text),
            instance_text: None,
            is_structure: true,
            refuses_arguments: false,
            parent: None,
            members,
        };
        let mut value = self.at(node, Expr::Class(Box::new(class)));
        if fields.is_empty() {
            value = self.at(node, Expr::Call { callee: value, arguments: [].into() });
        }
        self.declare(name, value)
    }
}
