//! The nodes that build a list from others.

use langyard_ast::{NodeId, View};
use langyard_core::{Expr, ExprId, Primitive, Tag};

use crate::Lowering;

impl Lowering<'_> {
    pub fn comprehension(&mut self, node: NodeId, value: NodeId, clauses: &[NodeId]) -> ExprId {
        let list = self.primitive(node, Primitive::Array, &[]);
        self.bind(list, |this, list| {
            let mut parts = this.enter_scope(node);
            parts.extend([this.gather(clauses, value, list), list]);
            this.sequence(parts)
        })
    }

    /// Adds the value to the list for each way through the clauses.
    fn gather(&mut self, clauses: &[NodeId], value: NodeId, list: ExprId) -> ExprId {
        let Some((&clause, rest)) = clauses.split_first() else {
            let element = self.value(value);
            return self.call_member(value, list, "push", &[element]);
        };
        if self.ast.is_filter(clause) {
            let (test, then) = (self.test(clause), self.gather(rest, value, list));
            return self.when(test, then);
        }
        let View::Generator { pattern, items } = self.ast.view(clause) else {
            let parts = [self.effect(clause), self.gather(rest, value, list)];
            return self.sequence(parts);
        };
        self.iterate(items, |this, (cursor, counter), end| {
            let round = this.with_next(items, (cursor, counter), end, |this, element| {
                let mut parts = this.enter_scope(clause);
                let (matches, then) =
                    (this.matches(pattern, element), this.gather(rest, value, list));
                parts.extend([this.when(matches, then), this.count(clause, counter, 1)]);
                parts
            });
            let (zero, test) = (this.int(0), this.bool(true));
            let body = this.at(clause, Expr::Loop { test, body: round });
            let parts = [this.set(counter, zero), this.add(Expr::Block { label: end, body })];
            this.sequence(parts)
        })
    }

    pub fn cons(&mut self, node: NodeId, head: NodeId, tail: NodeId) -> ExprId {
        let operands = [self.apply(node, Primitive::Array, &[head]), self.value(tail)];
        self.bind_all(operands, |this, [first, rest]| {
            let (is_list, wrong) = (
                this.has_tag(Tag::Array, rest),
                this.fail_with_type(tail, "a tail must be an Array, not ", rest),
            );
            let joined = this.call_member(node, first, "concat", &[rest]);
            this.choose(is_list, joined, wrong)
        })
    }
}
