//! Guards each arm with the bytes at which it can match.
//!
//! Two things flow down from around an operation: what the next byte is `known` to be, which
//! spares tests, and the bytes at which what comes after it can `follow`. An arm whose bytes suit
//! neither a later arm nor what follows needs no backtracking: if it fails, all fails.

use langyard_plan::{Arm, ByteSet, Layout, Op, OpId, Plan};

const ALL: ByteSet = ByteSet::ALL;

pub fn run(plan: &mut Plan) {
    for proc in 0..plan.procs.len() {
        plan.procs[proc].body = guard(plan, plan.procs[proc].body, ALL, ALL);
    }
}

/// `follow` may be narrow only if a failure after `op` is handled where a failure of `op` is.
fn guard(plan: &mut Plan, op: OpId, known: ByteSet, follow: ByteSet) -> OpId {
    let facts = *plan.facts(op);
    if !facts.viable().overlaps(known) {
        return Plan::FAIL;
    }
    let new = match plan[op].clone() {
        Op::Bytes(bytes) if bytes.len() == 1 && known == facts.moves => Op::Advance,
        Op::Class(class) if known.is_subset(plan.class(class).ascii) => Op::Advance,
        Op::End if known == facts.stays => Op::Empty,
        Op::Layout(Layout::Settled) if !(known & follow).overlaps(ByteSet::of(*b" \t\r\n\xFF")) => {
            Op::Empty
        }
        Op::Seq(items) => return seq(plan, &items, known, follow),
        Op::Choice(arms) => return choice(plan, &arms, known, follow),
        Op::Loop(arm) => {
            let bytes = arm.guard & plan.facts(arm.op).viable();
            let backtracks = bytes.overlaps(follow);
            match guarded_arm(plan, arm.op, bytes, backtracks, follow | bytes) {
                Arm { op: Plan::FAIL, .. } => Op::Empty,
                arm => Op::Loop(arm),
            }
        }
        Op::Look { body, negated: true } if !plan.facts(body).viable().overlaps(known) => Op::Empty,
        Op::Look { body, negated } => Op::Look { body: guard(plan, body, known, ALL), negated },
        Op::Count { body, min, max } => Op::Count { body: guard(plan, body, ALL, ALL), min, max },
        Op::IfMoved(body, then) => Op::IfMoved(guard(plan, body, known, ALL), then),
        Op::Leaf { tag, body } => Op::Leaf { tag, body: guard(plan, body, known, follow) },
        Op::Mark { body, lead } => Op::Mark {
            body: guard(plan, body, known, follow),
            lead: lead.map(|lead| guard(plan, lead, known, ALL)),
        },
        // What may match nothing and cannot fail has no need to be called where it would not move.
        Op::Call(call) if Some(call.proc) == plan.skip => {
            let arms = [(facts.moves, op), (ALL, Plan::EMPTY)];
            Op::Choice(arms.map(|(guard, op)| Arm { guard, op, backtracks: false }).into())
        }
        other => other.map_children(|child| guard(plan, child, known, ALL)),
    };
    plan.add(new)
}

fn seq(plan: &mut Plan, items: &[OpId], mut known: ByteSet, follow: ByteSet) -> OpId {
    let mut follows = vec![follow; items.len()];
    for index in (1..items.len()).rev() {
        follows[index - 1] = plan.facts(items[index]).viable_before(follows[index]);
    }
    let mut guarded = Vec::new();
    for (&item, follow) in items.iter().zip(follows) {
        guarded.push(guard(plan, item, known, follow));
        let facts = plan.facts(item);
        known = if facts.moves.overlaps(known) { ALL } else { known & facts.stays };
    }
    plan.seq(guarded)
}

fn choice(plan: &mut Plan, arms: &[Arm], mut known: ByteSet, follow: ByteSet) -> OpId {
    let mut later = vec![ByteSet::NONE; arms.len()];
    for index in (1..arms.len()).rev() {
        later[index - 1] = later[index] | plan.facts(arms[index].op).viable_before(follow);
    }
    let mut guarded: Vec<Arm> = Vec::new();
    let possible = known;
    for (arm, later) in arms.iter().zip(later) {
        let bytes = known & plan.facts(arm.op).viable();
        if !bytes.is_empty() {
            let arm = guarded_arm(plan, arm.op, bytes, bytes.overlaps(later), follow);
            known = if arm.backtracks { known } else { known - bytes };
            guarded.push(arm);
        }
    }
    // The last arm needs no test if no other byte can come there.
    if let Some(last) = guarded.last_mut()
        && (known | last.guard) & possible == last.guard
    {
        last.guard = ALL;
    }
    match guarded[..] {
        [] => Plan::FAIL,
        [Arm { guard: ALL, op, .. }] => op,
        _ => plan.add(Op::Choice(guarded.into())),
    }
}

fn guarded_arm(
    plan: &mut Plan,
    op: OpId,
    bytes: ByteSet,
    backtracks: bool,
    follow: ByteSet,
) -> Arm {
    let op = guard(plan, op, bytes, if backtracks { ALL } else { follow });
    Arm { guard: bytes, op, backtracks: backtracks && plan.facts(op).may_fail }
}
