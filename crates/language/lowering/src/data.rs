//! Data types. Each variant is a structure whose fields are named by their indexes.

use langyard_ast::{NodeId, View};
use langyard_core::{Class, Constant, Expr, ExprId, Member, MemberFlags, Style};

use crate::Lowering;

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
        let field = |(name, annotation): (&String, NodeId)| Member {
            name: name.as_str().into(),
            flags: MemberFlags::default()
                .with(MemberFlags::WIDENS, self.widening.applies_to(annotation)),
            roles: Vec::new(),
            value: None,
        };
        let (members, text) = (
            fields.iter().zip(self.ast.children(node).skip(1)).map(field).collect(),
            self.ast.name(name),
        );
        let class = Class {
            id: node.index() as u32,
            name: text.into(),
            text: Style::fill(self.conventions.function_text, text),
            instance_text: fields.is_empty().then(|| text.into()),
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
