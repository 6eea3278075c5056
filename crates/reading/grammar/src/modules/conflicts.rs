//! Orders the alternatives that unrelated modules add to one rule.

use langyard_syntax::Diagnostic;

use super::beginnings::{Overlap, beginnings};
use crate::ir::Expr;
use crate::precedence::Precedence;
use crate::{Checked, Fallible};

/// How many pairs of tokens may be compared.
const MAX_WORK: usize = 20_000_000;

pub fn settle(checked: &mut Checked, precedence: &Precedence) -> Fallible<()> {
    let mut work = 0;
    for owner in 0..checked.instances.all.len() {
        let Some(Order { mut after, ordered_rules }) =
            order(checked, precedence, owner, &mut work)?
        else {
            continue;
        };
        ordered_rules.into_iter().for_each(|rule| checked.is_ordered[rule] = true);
        let mut unplaced: Vec<_> = std::mem::take(&mut checked.instances.all[owner].alternatives)
            .into_iter()
            .enumerate()
            .collect();
        while !unplaced.is_empty() {
            let Some(next) = unplaced.iter().position(|&(index, _)| after[index].is_empty()) else {
                let name = &checked.rule_of(owner).name;
                let message = format!(
                    "no order of the alternatives of `{}` suits both `precedence` and the `use` lines",
                    name.text
                );
                return Err(Diagnostic::error(name.span, message).into());
            };
            let (placed, alternative) = unplaced.remove(next);
            after.iter_mut().for_each(|earlier| earlier.retain(|&index| index != placed));
            checked.instances.all[owner].alternatives.push(alternative);
        }
    }
    Ok(())
}

struct Order {
    /// For each alternative, those that must be tried before it.
    after: Vec<Vec<usize>>,
    /// The rules that a `precedence` line has placed.
    ordered_rules: Vec<usize>,
}

/// There is none to find if the modules of all the alternatives use one another.
fn order(
    checked: &Checked,
    precedence: &Precedence,
    owner: usize,
    work: &mut usize,
) -> Fallible<Option<Order>> {
    let (modules, alternatives) =
        (&checked.grammar.modules, &checked.instances.all[owner].alternatives);
    let module_of = |alternative: &Expr| modules.at(alternative.span);
    let are_related =
        |one: usize, other: usize| modules.sees(one, other) || modules.sees(other, one);
    let mut involved: Vec<usize> =
        checked.rule_of(owner).alternatives.iter().map(module_of).collect();
    involved.dedup();
    if involved.array_windows().all(|&[one, next]| are_related(one, next)) {
        return Ok(None);
    }
    let firsts: Vec<_> =
        alternatives.iter().map(|alternative| beginnings(checked, owner, alternative)).collect();
    *work += firsts.iter().map(|tokens| tokens.len() + 1).sum::<usize>().pow(2);
    if *work > MAX_WORK {
        let of = "pairs of tokens to compare between modules";
        return Err(crate::too_large(checked.rule_of(owner), MAX_WORK, of).into());
    }
    let rule_of = |alternative: &Expr| {
        alternative.as_use().map(|used| checked.instances.all[used.instance].rule)
    };
    let mut order =
        Order { after: vec![Vec::new(); alternatives.len()], ordered_rules: Vec::new() };
    for (late, early) in
        (0..alternatives.len()).flat_map(|late| (0..late).map(move |early| (late, early)))
    {
        let pairs =
            firsts[early].iter().flat_map(|one| firsts[late].iter().map(move |other| (one, other)));
        let Some(overlap) = pairs.filter_map(|(one, other)| one.overlap(other, checked)).max()
        else {
            continue;
        };
        let pair = [&alternatives[early], &alternatives[late]];
        let rules = rule_of(pair[0])
            .zip(rule_of(pair[1]))
            .filter(|&(one, other)| precedence.orders(one, other));
        let rank = |rule| precedence.level(rule).map(|level| level.rank);
        let is_swapped = match (overlap, rules) {
            _ if are_related(module_of(pair[0]), module_of(pair[1])) => false,
            (Overlap::Shorter, _) => true,
            (Overlap::Longer, _) => false,
            // Among operators of one level, the longest spelling wins.
            (Overlap::Same { after_operand, .. }, Some((one, other)))
                if after_operand || rank(one) != rank(other) =>
            {
                order.ordered_rules.extend([one, other]);
                rank(one) < rank(other)
            }
            (Overlap::Same { token, .. }, _) => return Err(conflict(checked, pair, &token).into()),
        };
        if is_swapped { order.after[early].push(late) } else { order.after[late].push(early) }
    }
    Ok(Some(order))
}

fn conflict(checked: &Checked, pair: [&Expr; 2], token: &str) -> Diagnostic {
    let modules = &checked.grammar.modules;
    let names =
        pair.map(|alternative| alternative.as_use().map(|used| checked.name_of(used.instance)));
    let [one, other] = [0, 1].map(|side| {
        let name = names[side].map_or("an alternative".to_owned(), |name| format!("`{name}`"));
        format!("{name} of `{}`", modules.file_name(modules.at(pair[side].span)))
    });
    let help = match names {
        [Some(one), Some(other)] => format!("in a file that uses both, say which is tried first: `precedence {one} > {other};`"),
        _ => "make each a rule of its own, and order the two with `precedence` in a file that uses both".to_owned(),
    };
    Diagnostic::error(
        pair[0].span,
        format!("{one} and {other} can both begin with {token}, and have no order"),
    )
    .with_label(pair[1].span, "the other")
    .with_help(help)
}
