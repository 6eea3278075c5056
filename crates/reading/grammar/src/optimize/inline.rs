//! Replaces calls of small procedures, and of those that are called once, by their bodies.

use langyard_plan::{Effects, Limit, Op, OpId, Plan, components};

/// A procedure up to this size is inlined wherever it is called.
const MAX_ALWAYS_INLINED_SIZE: u32 = 100;
/// No procedure grows past these by inlining.
const MAX_SIZE: u32 = 2_000;
const MAX_HEIGHT: u32 = 60;

pub fn run(plan: &mut Plan) {
    let mut graph = plan.call_graph();
    let mut uses = vec![0; graph.len()];
    graph.iter().flatten().for_each(|&callee| uses[callee] += 1);
    // Recursion must go through a call somewhere. It costs least at a rule with a loop: then the
    // elements of a list need no call of their own.
    let mut stays = vec![false; graph.len()];
    for cycle in components(&graph).iter().filter(|cycle| cycle.len() > 1) {
        cycle.iter().for_each(|&proc| stays[proc] = has_recursive_loop(plan, proc, cycle));
    }
    graph.iter_mut().for_each(|callees| callees.retain(|&callee| !stays[callee]));
    let mut inliner = Inliner { uses, is_ready: vec![false; graph.len()], room: 0 };
    for proc in super::callees_first(&graph) {
        let body = plan.procs[proc].body;
        inliner.room = MAX_SIZE.saturating_sub(plan.facts(body).size);
        plan.procs[proc].body = inliner.inline(plan, body, 0);
        inliner.is_ready[proc] = !stays[proc];
    }
}

fn has_recursive_loop(plan: &Plan, proc: usize, cycle: &[usize]) -> bool {
    let mut found = false;
    plan.visit(plan.procs[proc].body, &mut |op| {
        if let Op::Loop(arm) = plan[op] {
            plan.visit(arm.op, &mut |op| {
                found = found
                    || matches!(plan[op], Op::Call(call) if cycle.contains(&call.proc.index()));
            });
        }
    });
    found
}

struct Inliner {
    uses: Vec<u32>,
    /// Whether each procedure has had its own calls inlined, and may be inlined in turn.
    is_ready: Vec<bool>,
    /// How much the current procedure may still grow.
    room: u32,
}

impl Inliner {
    fn inline(&mut self, plan: &mut Plan, op: OpId, depth: u32) -> OpId {
        match plan[op] {
            Op::Call(call) => {
                let (proc, body) = (call.proc.index(), plan.proc(call.proc).body);
                let facts = plan.facts(body);
                let pays = facts.size <= MAX_ALWAYS_INLINED_SIZE || self.uses[proc] == 1;
                let fits = facts.size <= self.room && depth + facts.height <= MAX_HEIGHT;
                if self.is_ready[proc] && pays && fits && may_stand_for_call(plan, body, call.limit)
                {
                    self.room -= facts.size;
                    return body;
                }
                op
            }
            // The keywords are tried only for the rare name that looks like one.
            Op::Word { body, reserved } => {
                let body = self.inline(plan, body, depth + 1);
                plan.add(Op::Word { body, reserved })
            }
            _ => plan.rebuild(op, |plan, child| self.inline(plan, child, depth + 1)),
        }
    }
}

/// Whether `body` means the same in the caller's frame as in one of its own.
pub fn may_stand_for_call(plan: &Plan, body: OpId, limit: Limit) -> bool {
    let effects = plan.facts(body).effects;
    !effects.has(Effects::CAPTURES) && (limit == Limit::Inherited || !effects.has(Effects::LIMIT))
}
