//! Assignments. The object and the index of the target are evaluated once, before the value.

use langyard_ast::{NodeId, Operator, StepOp, View};
use langyard_core::{Expr, ExprId, Primitive, Tag, Unary};

use crate::Lowering;

/// A target whose parts have been evaluated.
#[derive(Clone, Copy)]
enum Place {
    Name(NodeId),
    Member(NodeId, ExprId),
    Element([ExprId; 2]),
}

impl Lowering<'_> {
    pub fn assignment(
        &mut self,
        node: NodeId,
        target: NodeId,
        value: NodeId,
        is_used: bool,
    ) -> ExprId {
        if !is_used {
            let (place, value) = (self.place(target), self.stored(target, value));
            return self.store(node, place, value);
        }
        self.with_place(target, |this, place| {
            let value = this.stored(target, value);
            this.bind(value, |this, value| {
                let (store, mut result) = (this.store(node, place, value), value);
                // A field may have made a float of it.
                if let Place::Member(..) = place {
                    let (is_int, stored) = (this.has_tag(Tag::Int, value), this.load(node, place));
                    result = this.choose(is_int, stored, value);
                }
                this.sequence([store, result])
            })
        })
    }

    pub fn compound(&mut self, node: NodeId, operation: NodeId, is_used: bool) -> ExprId {
        let View::Binary { op, left, right } = self.ast.view(operation) else { return self.void() };
        let Operator::Arithmetic(op) = op.operator() else { unreachable!("the builder checks it") };
        self.with_place(left, |this, place| {
            let operands = [this.load(node, place), this.value(right)];
            let new = this.arithmetic(node, op, operands);
            this.store_and_give(node, place, new, is_used)
        })
    }

    pub fn step(&mut self, node: NodeId, op: StepOp, target: NodeId, is_used: bool) -> ExprId {
        let (op, gives_old) = match op {
            StepOp::PreIncrement => (Unary::Increment, false),
            StepOp::PreDecrement => (Unary::Decrement, false),
            StepOp::PostIncrement => (Unary::Increment, true),
            StepOp::PostDecrement => (Unary::Decrement, true),
        };
        self.with_place(target, |this, place| {
            let old = this.load(node, place);
            if !(is_used && gives_old) {
                let new = this.at(node, Expr::Unary(op, old));
                return this.store_and_give(node, place, new, is_used);
            }
            this.bind(old, |this, old| {
                let new = this.at(node, Expr::Unary(op, old));
                let store = this.store(node, place, new);
                this.sequence([store, old])
            })
        })
    }

    /// For a single use.
    fn place(&mut self, target: NodeId) -> Place {
        if let View::Member { object, .. } = self.ast.view(target) {
            Place::Member(target, self.value(object))
        } else if let View::Index { object, index } = self.ast.view(target) {
            Place::Element([self.value(object), self.index(index)])
        } else {
            Place::Name(target)
        }
    }

    /// For any number of uses.
    fn with_place(
        &mut self,
        target: NodeId,
        body: impl FnOnce(&mut Self, Place) -> ExprId,
    ) -> ExprId {
        match self.place(target) {
            place @ Place::Name(_) => body(self, place),
            Place::Member(member, object) => {
                self.bind(object, |this, object| body(this, Place::Member(member, object)))
            }
            Place::Element([object, index]) => self.bind(object, |this, object| {
                this.bind(index, |this, index| body(this, Place::Element([object, index])))
            }),
        }
    }

    fn load(&mut self, node: NodeId, place: Place) -> ExprId {
        match place {
            Place::Name(name) => self.read(name),
            Place::Member(member, object) => {
                let access = self.access_on(member, object, None);
                self.at(node, Expr::Member(access))
            }
            Place::Element(operands) => self.primitive(node, Primitive::Element, &operands),
        }
    }

    fn store(&mut self, node: NodeId, place: Place, value: ExprId) -> ExprId {
        match place {
            Place::Name(name) => self.assign(name, value),
            Place::Member(member, object) => {
                let access = self.access_on(member, object, None);
                self.at(node, Expr::SetMember { access, value })
            }
            Place::Element([object, index]) => {
                self.primitive(node, Primitive::SetElement, &[object, index, value])
            }
        }
    }

    fn store_and_give(
        &mut self,
        node: NodeId,
        place: Place,
        value: ExprId,
        is_used: bool,
    ) -> ExprId {
        if !is_used {
            return self.store(node, place, value);
        }
        self.bind(value, |this, value| {
            let store = this.store(node, place, value);
            this.sequence([store, value])
        })
    }
}
