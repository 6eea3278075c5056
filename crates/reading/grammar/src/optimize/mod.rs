//! Rewrites a plan to run fast. No pass changes what matches or which tree results, and every
//! procedure keeps its id, so that the careful run can hand any call to the fast one.

mod dispatch;
mod factor;
mod inline;
mod scan;
mod tidy;

use langyard_plan::{Effects, KeywordFilter, Op, OpId, Plan, ProcId, components};
use rustc_hash::{FxHashMap, FxHashSet};

/// Which passes run. Tests turn them off one by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Optimizations {
    /// Matches a prefix that alternatives share only once.
    pub factor: bool,
    pub inline: bool,
    /// Turns loops over characters into scans.
    pub scan: bool,
    /// Moves fields into the nodes that get them, and cuts look-aheads short.
    pub tidy: bool,
    /// Chooses by the next byte, and saves no state where nothing else could match.
    pub dispatch: bool,
    /// Tells names from keywords by a table.
    pub keyword_table: bool,
}

impl Optimizations {
    pub const ALL: Self = Self::from_bits(u8::MAX);
    pub const COUNT: u32 = 6;

    /// Each bit turns on one pass, in the order of the fields.
    pub const fn from_bits(bits: u8) -> Self {
        Self {
            factor: bits & 1 != 0,
            inline: bits & 2 != 0,
            scan: bits & 4 != 0,
            tidy: bits & 8 != 0,
            dispatch: bits & 16 != 0,
            keyword_table: bits & 32 != 0,
        }
    }
}

pub fn optimize(mut plan: Plan, keyword_filter: KeywordFilter, passes: Optimizations) -> Plan {
    rewrite_all(&mut plan, |plan, op| match plan[op] {
        Op::Token { body, .. } | Op::Within { body, .. } => body,
        _ => op,
    });
    plan.list_elements.extend(list_elements(&plan));
    if passes.factor {
        factor::run(&mut plan);
    }
    if passes.inline {
        inline::run(&mut plan);
    }
    drop_unreachable(&mut plan);
    if passes.scan {
        rewrite_all(&mut plan, scan::rewrite);
    }
    if passes.tidy {
        rewrite_all(&mut plan, tidy::rewrite);
    }
    if passes.dispatch {
        dispatch::run(&mut plan);
    }
    plan.keyword_filter = passes.keyword_table.then_some(keyword_filter);
    plan
}

fn list_elements(plan: &Plan) -> Vec<ProcId> {
    let mut elements = Vec::new();
    let mut note_call = |op| match plan[op] {
        Op::Call(call) if plan.proc(call.proc).facts.effects.has(Effects::TREE) => {
            elements.push(call.proc)
        }
        _ => {}
    };
    for proc in &plan.procs {
        plan.visit(proc.body, &mut |op| {
            if let Op::Loop(arm) = plan[op] {
                plan.visit(arm.op, &mut note_call);
            }
        });
    }
    elements
}

/// Spares the later passes the procedures that have been inlined everywhere.
fn drop_unreachable(plan: &mut Plan) {
    let kept: FxHashSet<ProcId> = plan.reachable(&plan.list_elements).into_iter().collect();
    for (id, proc) in (0..).map(ProcId).zip(&mut plan.procs) {
        if !kept.contains(&id) {
            proc.body = Plan::FAIL;
        }
    }
}

/// Every procedure, each after those that it calls, as far as recursion allows.
fn callees_first(graph: &[Vec<usize>]) -> impl Iterator<Item = usize> {
    components(graph).into_iter().flat_map(|members| members.into_iter().rev())
}

/// Applies `rewrite` to every operation of every procedure, children first.
fn rewrite_all(plan: &mut Plan, rewrite: fn(&mut Plan, OpId) -> OpId) {
    fn apply(
        plan: &mut Plan,
        op: OpId,
        rewrite: fn(&mut Plan, OpId) -> OpId,
        done: &mut FxHashMap<OpId, OpId>,
    ) -> OpId {
        if let Some(&new) = done.get(&op) {
            return new;
        }
        let rebuilt = plan.rebuild(op, |plan, child| apply(plan, child, rewrite, done));
        let new = rewrite(plan, rebuilt);
        done.insert(op, new);
        new
    }
    let mut done = FxHashMap::default();
    for proc in 0..plan.procs.len() {
        plan.procs[proc].body = apply(plan, plan.procs[proc].body, rewrite, &mut done);
    }
}
