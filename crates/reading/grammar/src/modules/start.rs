//! Finds the rule at which a grammar starts.

use langyard_syntax::{Diagnostic, Span};

use crate::Fallible;
use crate::ir::{Grammar, RuleKind};
use crate::names::reached;

/// A file starts at its first plain rule, and else where the modules that it uses do. A grammar
/// without any starts at a tight rule, or else at a token.
pub fn start_rule(
    grammar: &Grammar,
    mentions: &[Vec<usize>],
    is_lexical: &[bool],
) -> Fallible<usize> {
    let (modules, rules) = (&grammar.modules, &grammar.rules);
    let module_of = |rule: usize| modules.at(rules[rule].name.span);
    let can_start =
        |&rule: &usize| rules[rule].parameters.is_empty() && rules[rule].kind != RuleKind::Skip;
    let mut plain = vec![Vec::new(); modules.all.len()];
    for rule in (0..rules.len())
        .filter(can_start)
        .filter(|&rule| rules[rule].kind == RuleKind::Plain && !is_lexical[rule])
    {
        plain[module_of(rule)].push(rule);
    }
    let mut order: Vec<usize> = (0..modules.all.len()).collect();
    order.sort_by_key(|&module| std::cmp::Reverse(modules.all[module].rank));
    // For each module, its start, or several that it cannot choose from.
    let mut starts: Vec<Vec<usize>> = vec![Vec::new(); order.len()];
    for module in order {
        // What a module adds to another's rule is a part of that language, and not a new one.
        let is_added = |rule: &usize| modules.all[module].added.contains(&rules[*rule].name.text);
        let own = match &plain[module][..] {
            [first, ..] if !is_added(first) => Some(*first),
            all => {
                let is_part = reached(mentions, all.iter().copied().filter(is_added), |rule| {
                    module_of(rule) != module
                });
                all.iter().copied().find(|&rule| !is_part[rule])
            }
        };
        let mut offered: Vec<usize> =
            modules.all[module].uses.iter().flat_map(|&used| starts[used].clone()).collect();
        offered.sort_unstable();
        offered.dedup();
        let is_base = |&rule: &usize| {
            offered.iter().all(|&other| modules.sees(module_of(other), module_of(rule)))
        };
        starts[module] = own
            .or_else(|| offered.iter().copied().find(is_base))
            .map_or(offered.clone(), |start| vec![start]);
    }
    let rank = |&rule: &usize| match rules[rule].kind {
        RuleKind::Plain | RuleKind::Tight if !is_lexical[rule] => 0,
        RuleKind::Token | RuleKind::Word => 1,
        _ => 2,
    };
    let top = Span::new(modules.all[modules.whole].offset, modules.all[modules.whole].offset);
    let help = "add a rule without parameters, such as `file = item*;`";
    match starts[modules.whole][..] {
        [start] => Ok(start),
        [] => (0..rules.len()).filter(can_start).min_by_key(rank).ok_or_else(|| {
            let span = rules.first().map_or(top, |rule| rule.name.span);
            Diagnostic::error(span, "the grammar has no rule to start from").with_help(help).into()
        }),
        [first, second, ..] => {
            let [first, second] = [first, second].map(|rule| &rules[rule].name);
            let message =
                format!("the grammar could start at `{}` or at `{}`", first.text, second.text);
            let error = Diagnostic::error(top, message).with_label(first.span, "one start");
            Err(error.with_label(second.span, "another").with_help(help).into())
        }
    }
}
