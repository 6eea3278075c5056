//! Lowers repetitions.

use langyard_plan::{Effects, Limit, Op, OpId, Plan, Proc};

use super::Lowering;

/// A repeated operation up to this size is written twice, and a larger one is called.
const MAX_COPIED_SIZE: u32 = 32;

impl Lowering<'_> {
    /// With `may_stall`, a round can match nothing, and then ends the loop.
    pub(super) fn repeat(
        &mut self,
        body: OpId,
        (min, max): (u32, Option<u32>),
        separator: Option<OpId>,
        may_stall: bool,
    ) -> OpId {
        let rounds = |plan: &mut Plan, round| {
            let round = if may_stall { plan.add(Op::Progress(round)) } else { round };
            plan.repeat(round)
        };
        match (min, max) {
            (_, Some(0)) => Plan::EMPTY,
            (0, Some(1)) => self.plan.optional(body),
            (1, Some(1)) => body,
            (0, None) if separator.is_none() => rounds(&mut self.plan, body),
            (0 | 1, None) => {
                let body = self.shared(body);
                let next = self.plan.seq([separator.unwrap_or(Plan::EMPTY), body]);
                let more = rounds(&mut self.plan, next);
                let all = self.plan.seq([body, more]);
                if min == 0 { self.plan.optional(all) } else { all }
            }
            (_, Some(max)) => self.plan.add(Op::Count { body, min, max }),
            (_, None) => {
                let body = self.shared(body);
                let ops = [
                    self.plan.add(Op::Count { body, min, max: min }),
                    rounds(&mut self.plan, body),
                ];
                self.plan.seq(ops)
            }
        }
    }

    /// `op` in a form that is cheap to write twice.
    fn shared(&mut self, op: OpId) -> OpId {
        let facts = self.plan.facts(op);
        if facts.size <= MAX_COPIED_SIZE || facts.effects.has(Effects::CAPTURES) {
            return op;
        }
        let helper = self.plan.add_proc(Proc { body: op, ..Proc::default() });
        self.plan.call(helper, Limit::Inherited)
    }
}
