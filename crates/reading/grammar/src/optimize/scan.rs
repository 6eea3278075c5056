//! Turns loops over characters into scans, which engines run many bytes at a time.
//!
//! A loop such as `([^"\\] | escape)*` or `(!"*/" .)*` mostly takes single characters. It becomes
//! a scan of those, and goes round only for the rest.

use langyard_plan::{Arm, ByteSet, Class, Op, OpId, Plan, Wide};

use crate::classes;

/// A count up to this is written out, which spares the counter.
const MAX_UNROLLED: u32 = 8;

pub fn rewrite(plan: &mut Plan, op: OpId) -> OpId {
    match plan[op].clone() {
        Op::Choice(arms) => merge_classes(plan, &arms),
        Op::Seq(items) => subtract_looks(plan, &items),
        Op::Count { body, min, max }
            if min == max && max <= MAX_UNROLLED && plan.facts(body).size == 1 =>
        {
            plan.seq(vec![body; max as usize])
        }
        Op::Loop(arm) => {
            let Some(class) = scannable(plan, arm.op) else { return op };
            let scanned = plan.add_class(&class);
            let scan = plan.add(Op::Scan(scanned));
            if let Some((whole, _)) = as_run(plan, arm.op)
                && whole == class
            {
                return scan;
            }
            let round = plan.seq([arm.op, scan]);
            let rest = plan.add(Op::Loop(Arm { guard: !class.sure_bytes(), op: round, ..arm }));
            plan.seq([scan, rest])
        }
        _ => op,
    }
}

/// Joins neighbouring alternatives that each match one character.
fn merge_classes(plan: &mut Plan, arms: &[Arm]) -> OpId {
    let mut ops: Vec<OpId> = Vec::new();
    for arm in arms {
        match (ops.last().and_then(|&last| as_class(plan, last)), as_class(plan, arm.op)) {
            (Some(first), Some(second)) => {
                ops.pop();
                ops.push(plan.one_of(&classes::union(&first, &second)));
            }
            _ => ops.push(arm.op),
        }
    }
    plan.choice(ops)
}

/// Makes one class of `!a b`, where both match one character and `a` is ASCII.
fn subtract_looks(plan: &mut Plan, items: &[OpId]) -> OpId {
    let mut kept: Vec<OpId> = Vec::new();
    for mut item in items.iter().copied() {
        while let Some(&last) = kept.last()
            && let Op::Look { body, negated: true } = plan[last]
            && let Some(Class { ascii: excluded, wide: Wide::None }) = as_class(plan, body)
            && let Some(Class { ascii, wide }) = as_class(plan, item)
        {
            kept.pop();
            let rest = Class { ascii: ascii - excluded, wide };
            item = if rest.first_bytes().is_empty() { Plan::FAIL } else { plan.one_of(&rest) };
        }
        kept.push(item);
    }
    plan.seq(kept)
}

/// The characters that a loop over `body` is sure to take, with no other effect.
fn scannable(plan: &Plan, body: OpId) -> Option<Class> {
    let mut sure = Class::new([]);
    let mut earlier = ByteSet::NONE;
    for alternative in plan.alternatives(body) {
        let items = plan.items(&alternative);
        let is_negated = |item: &&OpId| matches!(plan[**item], Op::Look { negated: true, .. });
        let (looks, rest) = items.split_at(items.iter().take_while(is_negated).count());
        let mut excluded = earlier;
        looks
            .iter()
            .for_each(|&look| plan[look].for_each_child(|it| excluded |= plan.facts(it).viable()));
        let run = match rest {
            [only] => as_run(plan, *only),
            _ if looks.is_empty() => as_run(plan, alternative),
            _ => None,
        };
        if let Some((class, repeats)) = run {
            // Within a run, the excluded characters would be taken too.
            if !(repeats && class.first_bytes().overlaps(excluded)) {
                let wide = if excluded.overlaps(ByteSet::WIDE) { Wide::None } else { class.wide };
                sure = classes::union(&sure, &Class { ascii: class.ascii - excluded, wide });
            }
        }
        earlier |= plan.facts(alternative).viable();
    }
    (!sure.first_bytes().is_empty()).then_some(sure)
}

/// The class of which `op` matches one member, or else one or more, and which of the two.
fn as_run(plan: &Plan, op: OpId) -> Option<(Class, bool)> {
    match *plan.items(&op) {
        [only] => Some((as_class(plan, only)?, false)),
        [first, more] => {
            let class = as_class(plan, first)?;
            matches!(plan[more], Op::Scan(scanned) if *plan.class(scanned) == class)
                .then_some((class, true))
        }
        _ => None,
    }
}

fn as_class(plan: &Plan, op: OpId) -> Option<Class> {
    match &plan[op] {
        Op::Class(class) => Some(plan.class(*class).clone()),
        Op::Bytes(bytes) => str::from_utf8(bytes).ok()?.parse().ok().map(classes::single),
        _ => None,
    }
}
