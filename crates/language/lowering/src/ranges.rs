//! Ranges: as a test, as a loop, and as an array.

use langyard_ast::{NodeId, RangeOp};
use langyard_core::{Arithmetic, Comparison, Expr, ExprId, Storage, Tag};

use crate::Lowering;

fn below_end(op: RangeOp) -> Comparison {
    match op {
        RangeOp::Range => Comparison::Less,
        RangeOp::InclusiveRange => Comparison::LessOrEqual,
    }
}

impl Lowering<'_> {
    pub fn in_range(&mut self, node: NodeId, op: RangeOp, operands: [ExprId; 3]) -> ExprId {
        self.bind_all(operands, |this, [part, start, end]| {
            let is_past_start =
                this.at(node, Expr::Compare(Comparison::GreaterOrEqual, [part, start]));
            let is_below_end = this.at(node, Expr::Compare(below_end(op), [part, end]));
            this.both(is_past_start, is_below_end)
        })
    }

    fn whole_end(&mut self, end: NodeId) -> ExprId {
        let value = self.index(end);
        self.bind(value, |this, value| {
            let wrong = this.fail_with_type(end, "the end of a range must be an Int, not ", value);
            let is_int = this.has_tag(Tag::Int, value);
            this.choose(is_int, value, wrong)
        })
    }

    pub fn range_array(&mut self, node: NodeId, op: RangeOp, ends: [NodeId; 2]) -> ExprId {
        let [start, mut end] = ends.map(|it| self.whole_end(it));
        if op == RangeOp::InclusiveRange {
            let one = self.int(1);
            end = self.at(node, Expr::Arithmetic(Arithmetic::Add, [end, one]));
        }
        self.call_builtin(node, ("math", "range"), &[start, end])
    }

    /// A `ForEach`, with its name and its body.
    pub fn range_loop(
        &mut self,
        (node, name, body): (NodeId, NodeId, NodeId),
        op: RangeOp,
        ends: [NodeId; 2],
    ) -> ExprId {
        let (ends, counter) =
            (ends.map(|it| self.whole_end(it)), self.hidden_variable(Storage::Local));
        self.bind_all(ends, |this, [start, end]| {
            let (first, count) = (this.set(counter, start), this.get(counter));
            let test = this.at(node, Expr::Compare(below_end(op), [count, end]));
            let (mut before, element) =
                (this.enter_scope(node), this.widened_if(this.module.flavor.floats_only, count));
            before.push(this.declare(name, element));
            let (before, step) = (this.sequence(before), this.count(node, counter, 1));
            let rounds = this.looping((node, test, body), None, [Some(before), Some(step)]);
            this.sequence([first, rounds])
        })
    }
}
