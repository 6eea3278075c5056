//! Small savings: a field goes into the node that gets it, and a look-ahead stops once its
//! answer is known.

use langyard_plan::{Layout, Op, OpId, Plan, Tag};
use langyard_syntax::flat::FieldId;

pub fn rewrite(plan: &mut Plan, op: OpId) -> OpId {
    match plan[op].clone() {
        Op::Seq(items) if items.iter().any(|&item| matches!(plan[item], Op::Field(_))) => {
            let mut kept = Vec::new();
            for item in items {
                match plan[item].clone() {
                    Op::Field(field) if absorb(plan, &mut kept, field) => {}
                    _ => kept.push(item),
                }
            }
            plan.seq(kept)
        }
        Op::Seq(items) => {
            let is_overwritten = |index: usize| {
                plan[items[index]] == Op::EndToken
                    && items
                        .get(index + 1)
                        .is_some_and(|&next| matches!(plan[next], Op::EndToken | Op::Skip))
            };
            let kept: Vec<OpId> = (0..items.len())
                .filter(|&index| !is_overwritten(index))
                .map(|index| items[index])
                .collect();
            if kept.len() == items.len() { op } else { plan.seq(kept) }
        }
        Op::Look { body, negated } => {
            let body = without_sure_ending(plan, body);
            plan.add(Op::Look { body, negated })
        }
        _ => op,
    }
}

/// Makes the last node of `items` get `field` when it is written, if it is known where that is.
fn absorb(plan: &mut Plan, items: &mut [OpId], field: FieldId) -> bool {
    let is_neutral = |item: OpId| {
        matches!(
            plan[item],
            Op::Skip
                | Op::EndToken
                | Op::Unskip
                | Op::Bytes(_)
                | Op::Layout(Layout::Open | Layout::Close)
        )
    };
    let Some(writer) = items.iter_mut().rfind(|item| !is_neutral(**item)) else { return false };
    let absorbed = match plan[*writer].clone() {
        Op::Field(_) => Op::Field(field),
        Op::Leaf { tag, body } => Op::Leaf { tag: Tag { field, ..tag }, body },
        Op::Wrap { tag, mark } => Op::Wrap { tag: Tag { field, ..tag }, mark },
        Op::Mark { body, lead } => Op::Mark { body: with_field(plan, body, field), lead },
        Op::Choice(_) => {
            *writer = plan.rebuild(*writer, |plan, arm| with_field(plan, arm, field));
            return true;
        }
        _ => return false,
    };
    *writer = plan.add(absorbed);
    true
}

fn with_field(plan: &mut Plan, op: OpId, field: FieldId) -> OpId {
    let mut items = plan.items(&op).to_vec();
    if !absorb(plan, &mut items, field) {
        items.push(plan.add(Op::Field(field)));
    }
    plan.seq(items)
}

fn without_sure_ending(plan: &mut Plan, op: OpId) -> OpId {
    match plan[op].clone() {
        _ if !plan.facts(op).may_fail => Plan::EMPTY,
        Op::Seq(items) => {
            let last = items.iter().rposition(|&item| plan.facts(item).may_fail).unwrap_or(0);
            let ending = without_sure_ending(plan, items[last]);
            plan.seq(items[..last].iter().copied().chain([ending]))
        }
        Op::Leaf { body, .. } => without_sure_ending(plan, body),
        Op::Choice(_) | Op::Mark { .. } => plan.rebuild(op, without_sure_ending),
        _ => op,
    }
}
