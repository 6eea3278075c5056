//! The notations of other tools: bnf-parser, pest, nearley, ANTLR, Lark and ABNF.
//!
//! A reader gives the IR as the grammar is written. For a PEG, [`instances`] then says where text is skipped
//! and where nodes are made, and [`lexemes`] finds the tokens, which those notations do not declare.
//! The others go on to [`general`].

pub mod abnf;
pub mod antlr;
pub mod bnf;
mod bnf_lines;
pub mod bnf_saved;
mod charset;
mod instances;
pub mod lark;
mod lexemes;
mod macros;
pub mod nearley;
mod nearley_notes;
mod notes;
pub mod pest;
pub mod pest_builtins;
mod scanner;

use std::sync::Arc;

use langyard_syntax::{Diagnostic, Severity, Source, closest};
use rustc_hash::FxHashSet;

use crate::ir::{Expr, ExprKind, Grammar, Modifier, Name, Rule, RuleKind};
use crate::modules::Modules;
use crate::notations::NotationInfo;
use crate::traits::TraitTable;
use crate::{Checked, Load, alone, checks, dead_alternatives, general, names};
pub use instances::Context;
pub use pest_builtins::SKIPPED;
use scanner::Scanner;

/// After this many undefined names, looking for suggestions is no longer worth its time.
const MAX_SUGGESTIONS: usize = 100;

impl Checked {
    /// `lexer` makes the tokens for a nearley grammar. A `.bnf` grammar may be in its saved form.
    pub fn from_notation(
        notation: &'static NotationInfo,
        mut root: Source,
        lexer: Option<Self>,
        load: &mut Load<'_>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let Some(reader) = notation.reader else { return Self::from_modules(root, load) };
        if let Some(text_of_json) = notation.text_of_json
            && root.text.trim_start_matches('\u{feff}').trim_start().starts_with('{')
        {
            root.text = text_of_json(&root.text).map_err(alone)?;
        }
        let mut grammar =
            Grammar { notation, modules: Modules::of(root).map_err(alone)?, ..Grammar::default() };
        let root = grammar.modules.root().clone();
        let read = notes::read(&mut grammar)
            .and_then(|()| reader(&root, &mut grammar, lexer.as_ref(), load));
        let locate = |modules: &Modules, mut error: Diagnostic| {
            error = modules.locate(error);
            error.source.get_or_insert(root.clone());
            error
        };
        read.map_err(|error| vec![locate(&grammar.modules, *error)])?;
        let with_source = |mut errors: Vec<Diagnostic>| {
            errors.iter_mut().for_each(|error| _ = error.source.get_or_insert(root.clone()));
            errors
        };
        Self::from_grammar(grammar, lexer).map_err(with_source)
    }
}

pub fn check(mut grammar: Grammar, lexer: Option<Checked>) -> Result<Checked, Vec<Diagnostic>> {
    if grammar.start.is_none() {
        return Err(vec![Diagnostic::error(
            Default::default(),
            "the grammar has no rule to start from",
        )]);
    }
    let undefined = if grammar.notation.allows_undefined_rules {
        remove_undefined(&mut grammar)
    } else {
        Vec::new()
    };
    let names = names::check(&grammar).map_err(|errors| suggest_built_ins(&grammar, errors))?;
    let (mut node_names, field_ids) = crate::node_names(&grammar, &names).map_err(alone)?;
    node_names.has_bare_leaves = !grammar.notation.marks_leaves && grammar.lexer.is_none();
    node_names.kinds.extend(
        lexer.iter().flat_map(|it| &it.grammar.rules).map(|rule| langyard_syntax::flat::Kind {
            name: rule.name.text.clone(),
            is_token: true,
        }),
    );
    let (instances, root_kind, token_kinds) = if grammar.notation.has_ordered_choice {
        let (mut instances, root_kind) =
            instances::instantiate(&grammar, &names, &mut node_names).map_err(alone)?;
        lexemes::find(&grammar, &mut instances, &mut node_names);
        (instances, root_kind, Default::default())
    } else {
        let (instances, token_kinds) =
            general::instantiate(&grammar, &names, lexer.as_ref(), &mut node_names)
                .map_err(alone)?;
        (instances, None, token_kinds)
    };
    let mut uses_stack = false;
    instances
        .all
        .iter()
        .for_each(|it| it.visit(|expr| uses_stack |= matches!(expr.kind, ExprKind::Stack(_))));
    let mut checked = Checked {
        traits: TraitTable::new(&grammar, &instances),
        hints: Default::default(),
        is_ordered: vec![false; grammar.rules.len()],
        grammar,
        node_names: Arc::new(node_names),
        names,
        instances,
        field_ids,
        actions: None,
        naming: None,
        keywords: Default::default(),
        word_tails: Default::default(),
        root_kind,
        uses_stack,
        lexer: lexer.map(Arc::new),
        token_kinds,
    };
    if checked.grammar.notation.has_ordered_choice {
        crate::none(checks::idle_rules(&checked))?;
        // bnf-parser would throw on every text.
        if checked.instances.of_rule[checked.names.start]
            .is_some_and(|it| !checked.traits.instance(it).can_finish())
        {
            crate::none(undefined.clone())?;
        }
    } else {
        checked.actions = crate::Actions::of(&checked)?.map(Arc::new);
    }
    checked
        .grammar
        .caveats
        .extend(undefined.into_iter().map(|it| tolerated(it).with_help("it matches nothing")));
    Ok(checked)
}

/// What would keep a `.yard` grammar from loading.
pub fn tolerated_faults(checked: &Checked) -> Vec<Diagnostic> {
    let mut faults = checks::unfinishable_rules(checked);
    if checked.grammar.notation.has_ordered_choice {
        faults.extend(
            checks::endless_loops(checked).into_iter().chain(dead_alternatives::find(checked)),
        );
    }
    checked
        .grammar
        .caveats
        .iter()
        .chain(&checked.grammar.warnings)
        .cloned()
        .chain(faults.into_iter().map(tolerated))
        .collect()
}

fn tolerated(mut fault: Diagnostic) -> Diagnostic {
    fault.severity = Severity::Warning;
    fault
}

/// A missing `number` is no slip for Unicode's `NUMBER`, so only names in capitals count.
fn suggest_built_ins(grammar: &Grammar, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for error in errors.iter_mut().take(MAX_SUGGESTIONS) {
        let name = grammar.modules.root().text.get(error.span.range()).unwrap_or_default();
        if error.message == format!("there is no rule `{name}`")
            && !name.contains(char::is_lowercase)
        {
            *error = error.clone().did_you_mean(closest(name, (grammar.notation.built_in_rules)()));
        }
    }
    errors
}

/// Makes each name without a rule match nothing, and returns an error for its first use.
fn remove_undefined(grammar: &mut Grammar) -> Vec<Diagnostic> {
    let defined: Vec<String> = grammar.rules.iter().map(|rule| rule.name.text.clone()).collect();
    let known: FxHashSet<&str> = defined.iter().map(String::as_str).collect();
    let all_advice = grammar.notation.undefined_rule_advice;
    let advice_for = |name: &str| all_advice.iter().find(|(names, _)| names.contains(&name));
    let (mut errors, mut reported) = (Vec::new(), FxHashSet::default());
    for alternative in grammar.rules.iter_mut().flat_map(|rule| &mut rule.alternatives) {
        alternative.visit_mut(&mut |expr| {
            let ExprKind::Name { name, .. } = &expr.kind else { return };
            if known.contains(name.as_str()) {
                return;
            }
            if reported.insert(name.clone()) {
                let meant = (errors.len() < MAX_SUGGESTIONS)
                    .then(|| closest(name, defined.iter().map(String::as_str)));
                let advice = match name.as_str() {
                    name if name.ends_with(['+', '?']) => {
                        "; a repetition is written `:+`, and an option `:?`"
                    }
                    name => advice_for(name).map_or("", |&(_, advice)| advice),
                };
                errors.push(
                    Diagnostic::error(expr.span, format!("there is no rule `{name}`{advice}"))
                        .did_you_mean(meant.flatten().filter(|_| advice.is_empty())),
                );
            }
            *expr = Expr::never(expr.span);
        });
    }
    errors
}

fn rule(name: Name, modifier: Modifier, alternatives: Vec<Expr>) -> Rule {
    let (parameters, description, doc) = Default::default();
    Rule {
        name,
        kind: RuleKind::Foreign(modifier),
        parameters,
        description,
        doc,
        alternatives,
        is_choice: false,
    }
}
