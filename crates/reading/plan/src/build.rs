//! Constructors that keep operations in a normal form: no sequence or choice directly inside
//! another, and none with fewer than two parts.

use super::{Arm, Call, Class, Layout, Limit, Op, OpId, Plan, ProcId};

impl Plan {
    pub fn seq(&mut self, parts: impl IntoIterator<Item = OpId>) -> OpId {
        let mut items = Vec::new();
        for part in parts.into_iter().filter(|&part| part != Self::EMPTY) {
            items.extend(self.items(&part));
        }
        match items[..] {
            [] => Self::EMPTY,
            [only] | [only @ Self::FAIL, ..] => only,
            _ => self.add(Op::Seq(items.into())),
        }
    }

    /// A choice without guards.
    pub fn choice(&mut self, parts: impl IntoIterator<Item = OpId>) -> OpId {
        let mut ops: Vec<OpId> =
            parts.into_iter().flat_map(|part| self.alternatives(part)).collect();
        ops.retain(|&op| op != Self::FAIL);
        let mut arms: Vec<Arm> = ops.into_iter().map(Arm::unguarded).collect();
        match &mut arms[..] {
            [] => Self::FAIL,
            [only] => only.op,
            [.., last] => {
                last.backtracks = false;
                self.add(Op::Choice(arms.into()))
            }
        }
    }

    /// The alternatives of a choice without guards, or else the operation itself.
    pub fn alternatives(&self, op: OpId) -> Vec<OpId> {
        match &self[op] {
            Op::Choice(arms) => arms.iter().map(|arm| arm.op).collect(),
            _ => vec![op],
        }
    }

    pub fn optional(&mut self, body: OpId) -> OpId {
        self.choice([body, Self::EMPTY])
    }

    pub fn repeat(&mut self, body: OpId) -> OpId {
        if body == Self::FAIL { Self::EMPTY } else { self.add(Op::Loop(Arm::unguarded(body))) }
    }

    pub fn not(&mut self, body: OpId) -> OpId {
        self.add(Op::Look { body, negated: true })
    }

    pub fn text(&mut self, text: &str) -> OpId {
        if text.is_empty() { Self::EMPTY } else { self.add(Op::Bytes(text.as_bytes().into())) }
    }

    pub fn one_of(&mut self, class: &Class) -> OpId {
        let class = self.add_class(class);
        self.add(Op::Class(class))
    }

    pub fn call(&mut self, proc: ProcId, limit: Limit) -> OpId {
        self.add(Op::Call(Call { proc, limit }))
    }

    pub fn layout(&mut self, step: Layout) -> OpId {
        self.add(Op::Layout(step))
    }

    /// `op`, which has no guards in its choices, over other children.
    pub fn rebuild(&mut self, op: OpId, mut map: impl FnMut(&mut Self, OpId) -> OpId) -> OpId {
        let old = self[op].clone();
        match old.map_children(|child| map(self, child)) {
            same if same == self[op] => op,
            Op::Seq(items) => self.seq(items),
            Op::Choice(arms) => self.choice(arms.iter().map(|arm| arm.op)),
            other => self.add(other),
        }
    }
}
