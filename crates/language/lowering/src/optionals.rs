//! `a?.b` and `a ?? b`.

use langyard_ast::{NodeId, View};
use langyard_core::{Constant, Expr, ExprId, Primitive, Tag};

use crate::Lowering;

impl Lowering<'_> {
    pub fn coalesce(&mut self, value: NodeId, otherwise: NodeId) -> ExprId {
        let value = self.value(value);
        self.bind(value, |this, value| {
            let (is_nothing, otherwise) =
                (this.has_tag(Tag::Void | Tag::Null, value), this.value(otherwise));
            this.choose(is_nothing, otherwise, value)
        })
    }

    /// Of a `Member` or an `Index`, with the `Call` of it if there is one.
    pub fn optional_access(&mut self, access: NodeId, call: Option<(NodeId, &[NodeId])>) -> ExprId {
        let (View::Member { object, .. } | View::Index { object, .. }) = self.ast.view(access)
        else {
            unreachable!("the builder checks it")
        };
        let object = self.value(object);
        self.bind(object, |this, object| {
            let present = match (this.ast.view(access), call) {
                (View::Member { .. }, Some((node, arguments))) => {
                    let (access, arguments) =
                        (this.access_on(access, object, None), this.values(arguments));
                    this.at(node, Expr::CallMember { access, arguments })
                }
                (_, Some((node, arguments))) => {
                    let (callee, arguments) =
                        (this.part_or_null(access, object), this.values(arguments));
                    this.at(node, Expr::Call { callee, arguments })
                }
                (_, None) => this.part_or_null(access, object),
            };
            let (is_nothing, null) =
                (this.has_tag(Tag::Void | Tag::Null, object), this.constant(Constant::Null));
            this.choose(is_nothing, null, present)
        })
    }

    /// It is `null` for a key that a record lacks.
    fn part_or_null(&mut self, node: NodeId, object: ExprId) -> ExprId {
        let unless_lacking = |this: &mut Self, key, part| {
            let (is_record, is_text) =
                (this.has_tag(Tag::Record, object), this.has_tag(Tag::String, key));
            let (is_keyed, found) = (
                this.both(is_record, is_text),
                this.primitive(node, Primitive::Lookup, &[object, key]),
            );
            let found = this.replacing(found, Tag::Unset, Constant::Null);
            this.choose(is_keyed, found, part)
        };
        if let View::Index { index, .. } = self.ast.view(node) {
            let index = self.index(index);
            return self.bind(index, |this, index| {
                let element = this.primitive(node, Primitive::Element, &[object, index]);
                unless_lacking(this, index, element)
            });
        }
        let access = self.access_on(node, object, None);
        let is_built_in =
            !access.is_only_key && self.environment.export("Record", &access.name).is_some();
        let (key, member) = (self.string(&access.name), self.at(node, Expr::Member(access)));
        if is_built_in { member } else { unless_lacking(self, key, member) }
    }
}
