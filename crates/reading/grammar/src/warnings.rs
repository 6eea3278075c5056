//! What is probably not meant, in a grammar that works.

use langyard_syntax::{Diagnostic, Span};

use crate::Checked;
use crate::ir::{Expr, ExprKind, RuleKind};
use crate::names::reached;
use crate::resolve::Mode;
use crate::skipping::visit_matched;

/// How many rules deep the beginning of an alternative is followed.
const MAX_DEPTH: usize = 4;
/// An alternative is compared with this many of those before it.
const MAX_COMPARED: usize = 200;
const MAX_FORMS: usize = 16;

pub fn all(checked: &Checked) -> Vec<Diagnostic> {
    // In other notations, any rule may be where a program starts to parse. A file of nothing but
    // tokens serves a nearley grammar.
    let has_only_tokens = checked.names.is_lexical.iter().all(|&it| it);
    let is_used = match checked.grammar.notation.is_foreign() || has_only_tokens {
        false => used_rules(checked),
        true => vec![true; checked.grammar.rules.len()],
    };
    let mut warnings =
        [unused_rules(checked, &is_used), odd_declarations(checked, &is_used)].concat();
    if checked.grammar.notation.is_foreign() {
        warnings.splice(..0, crate::foreign::tolerated_faults(checked));
    }
    warnings.extend(crate::skipping::traps(checked, &is_used));
    warnings.extend(crate::line_breaks::traps(checked));
    warnings.extend(crate::operator_traps::taken_separators(checked));
    let has_order = checked.grammar.notation.has_ordered_choice;
    for instance in
        checked.instances.all.iter().filter(|instance| has_order && is_used[instance.rule])
    {
        let name = &checked.grammar.rules[instance.rule].name.text;
        warnings.extend(shadowed(checked, name, &instance.alternatives, instance.mode));
        instance.visit(|expr| match &expr.kind {
            ExprKind::Choice(branches) => {
                warnings.extend(shadowed(checked, name, branches, instance.mode))
            }
            ExprKind::Seq(items) => warnings.extend(unmatchable_item(checked, name, items)),
            ExprKind::Use(used)
                if instance.mode == Mode::Plain
                    && checked.rule_of(used.instance).kind == RuleKind::Skip =>
            {
                let message = format!(
                    "`{}` can hardly match here, since it has just been skipped",
                    checked.name_of(used.instance)
                );
                warnings.push(
                    Diagnostic::warning(expr.span, message)
                        .with_help(format!("leave it out, or make `{name}` tight")),
                );
            }
            _ => {}
        });
    }
    warnings.sort_by_key(|warning| warning.span);
    warnings.dedup_by_key(|warning| warning.span);
    warnings
}

/// The alternatives of rules and of groups, less those that are only looked ahead at.
pub fn alternatives(checked: &Checked) -> Vec<(Span, usize)> {
    let all = &checked.instances.all;
    let (mut graph, mut found) = (vec![Vec::new(); all.len()], vec![Vec::new(); all.len()]);
    for (index, instance) in all.iter().enumerate() {
        for alternative in &instance.alternatives {
            found[index].push((alternative.span, instance.rule));
            visit_matched(alternative, &mut |expr| match &expr.kind {
                ExprKind::Use(used) => graph[index].push(used.instance),
                ExprKind::Choice(branches) => {
                    found[index].extend(branches.iter().map(|it| (it.span, instance.rule)))
                }
                _ => {}
            });
        }
    }
    let roots =
        checked.instances.of_rule[checked.names.start].into_iter().chain(checked.skip_instances());
    let is_matched = reached(&graph, roots, |_| false);
    let mut alternatives: Vec<_> =
        found.into_iter().zip(is_matched).filter(|it| it.1).flat_map(|it| it.0).collect();
    alternatives.sort_unstable();
    alternatives.dedup();
    alternatives
}

fn used_rules(checked: &Checked) -> Vec<bool> {
    let rules = checked.grammar.rules.iter().enumerate();
    let implicit = rules
        .filter(|(_, rule)| matches!(rule.kind, RuleKind::Skip | RuleKind::Word))
        .map(|(index, _)| index);
    let words = checked.grammar.attributes.iter().flat_map(|it| &it.words);
    let kinds = words.filter_map(|it| checked.rule_named(&it.name.text));
    reached(&checked.names.mentions, implicit.chain(kinds).chain([checked.names.start]), |_| false)
}

fn unused_rules(checked: &Checked, is_used: &[bool]) -> Vec<Diagnostic> {
    let start = &checked.grammar.rules[checked.names.start].name.text;
    let unused = checked.grammar.rules.iter().zip(is_used).filter(|&(rule, &is_used)| {
        // A module may offer more than one language needs.
        !is_used && checked.grammar.modules.at(rule.name.span) == 0
    });
    let warn = |(rule, _): (&crate::ir::Rule, _)| {
        Diagnostic::warning(rule.name.span, format!("`{}` is never used", rule.name.text))
            .with_help(format!(
                "remove it, or use it in a rule that `{start}`, the start, leads to"
            ))
    };
    unused.map(warn).collect()
}

/// Levels for what is no operator, soft keywords that are no keywords, and a confusing name.
fn odd_declarations(checked: &Checked, is_used: &[bool]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for name in checked.grammar.precedence.iter().flatten().flat_map(|level| &level.rules) {
        let rule = checked.names.rules[&name.text];
        if is_used[rule] && !checked.is_ordered[rule] {
            let message = format!("`{}` is no operator, so its level has no effect", name.text);
            let help = "an operator begins or ends with the choice rule that lists it";
            warnings.push(Diagnostic::warning(name.span, message).with_help(help));
        }
    }
    if let Some(&rule) = checked.names.rules.get("error") {
        let message = "`error` is also the kind of the text that recovery skips";
        warnings.push(
            Diagnostic::warning(checked.grammar.rules[rule].name.span, message)
                .with_help("rename the rule"),
        );
    }
    for soft in &checked.grammar.soft_keywords {
        if !checked
            .keywords
            .keys()
            .any(|keyword| keyword.text.to_lowercase() == soft.text.to_lowercase())
        {
            let message = format!("`{}` is no keyword, so `soft` has no effect on it", soft.text);
            let help = "a keyword is a literal in a plain rule that the `word` rule matches";
            warnings.push(Diagnostic::warning(soft.span, message).with_help(help));
        }
    }
    warnings
}

/// Alternatives that begin with the whole of an earlier one, as `call` does with `name`.
fn shadowed(checked: &Checked, rule: &str, branches: &[Expr], mode: Mode) -> Vec<Diagnostic> {
    let forms: Vec<_> = branches.iter().map(|branch| beginnings(checked, branch, mode)).collect();
    let sure: Vec<_> =
        branches.iter().map(|branch| sure_forms(checked, branch, mode, MAX_DEPTH)).collect();
    let mut warnings = Vec::new();
    for (later, branch) in branches.iter().enumerate() {
        let extends = |form: &Form<'_>| {
            form.items[0].as_use().is_some_and(|used| checked.name_of(used.instance) == rule)
        };
        let covers = |whole: &Form<'_>| {
            forms[later]
                .iter()
                .any(|form| form.mode == whole.mode && form.items.starts_with(&whole.items))
        };
        let earlier = (later.saturating_sub(MAX_COMPARED)..later)
            .find(|&earlier| sure[earlier].iter().any(covers));
        if let Some(earlier) = earlier.filter(|_| !forms[later].iter().any(extends)) {
            let warning = Diagnostic::warning(
                branch.span,
                match branch.unlabelled().as_use() {
                    Some(used) => {
                        format!("`{}` can never win in `{rule}`", checked.name_of(used.instance))
                    }
                    None => format!("this alternative of `{rule}` can never win"),
                },
            );
            let warning = warning
                .with_label(branches[earlier].span, "it begins with this, which matches first");
            warnings.push(warning.with_help("put the longer alternative first"));
        }
    }
    warnings
}

/// The items with which an alternative begins, in some rule.
struct Form<'a> {
    items: Vec<&'a Expr>,
    mode: Mode,
}

/// The alternative's own items, and those of the rules with which it begins.
fn beginnings<'a>(checked: &'a Checked, alternative: &'a Expr, mode: Mode) -> Vec<Form<'a>> {
    let items = |expr: &'a Expr| expr.items().iter().map(Expr::unlabelled).collect();
    let open = |form: &Form<'a>| {
        let instance = form.items[0].as_use()?.instance;
        let [only] = &checked.instances.all[instance].alternatives[..] else { return None };
        Some(Form { items: items(only), mode: checked.instances.all[instance].mode })
    };
    std::iter::successors(Some(Form { items: items(alternative), mode }), open)
        .take(MAX_DEPTH)
        .collect()
}

/// The items after which an alternative is sure to match, as it has them and as the rules that it stands for do.
fn sure_forms<'a>(
    checked: &'a Checked,
    alternative: &'a Expr,
    mode: Mode,
    depth: usize,
) -> Vec<Form<'a>> {
    let mut items = Vec::from_iter(alternative.items().iter().map(Expr::unlabelled));
    while items.len() > 1
        && items.pop_if(|it| matches!(it.kind, ExprKind::Repeat { min: 0, .. })).is_some()
    {}
    // The `word` rule does not match keywords, nor a `whole` token before a name, though their bodies do.
    let is_whole = |instance| {
        checked.grammar.whole_tokens.iter().any(|it| it.text == checked.name_of(instance))
    };
    let inner = items[0].as_use().filter(|it| {
        items.len() == 1
            && depth > 0
            && checked.rule_of(it.instance).kind != RuleKind::Word
            && !is_whole(it.instance)
    });
    let inner =
        inner.map(|it| &checked.instances.all[it.instance]).into_iter().flat_map(|instance| {
            instance
                .alternatives
                .iter()
                .flat_map(|it| sure_forms(checked, it, instance.mode, depth - 1))
        });
    [Form { items, mode }].into_iter().chain(inner).take(MAX_FORMS).collect()
}

/// What the item in front of it always takes or forbids, as in `[a-z]* "x"` or `!a a`.
fn unmatchable_item(checked: &Checked, rule: &str, items: &[Expr]) -> Option<Diagnostic> {
    items.array_windows().find_map(|[first, second]| {
        let (body, label) = match &first.unlabelled().kind {
            ExprKind::Repeat { body, max: None, separator: None, .. } => (body, "this takes its text, and gives nothing back"),
            ExprKind::Look { body, negated: true } => (body, "this forbids it"),
            _ => return None,
        };
        let is_starved = match (&body.unlabelled().kind, &second.unlabelled().kind) {
            (ExprKind::Class { class, .. }, ExprKind::Literal(literal)) => {
                !literal.caseless && literal.text.starts_with(|next| class.contains(next))
            }
            (before, after) => before == after && !checked.traits.expr(second).nullable,
        };
        is_starved.then(|| {
            Diagnostic::warning(second.span, format!("this part of `{rule}` can never match"))
                .with_label(first.span, label)
                .with_help("make a repetition stop before it, as in `(!\"x\" .)* \"x\"`, or drop the look-ahead")
        })
    })
}
