//! Joins the files of a grammar.

use langyard_syntax::{Diagnostic, closest};
use rustc_hash::FxHashMap;

use super::Modules;
use crate::ir::{Grammar, Rule};
use crate::yard::File;

pub fn merge(modules: &Modules, files: Vec<File>) -> Result<Grammar, Vec<Diagnostic>> {
    let mut errors =
        if modules.is_dialect() { dialect_faults(modules, &files[0]) } else { Vec::new() };
    let own_patterns = Some(files[modules.whole].grammar.files.clone()).filter(|it| !it.is_empty());
    let mut files: Vec<(usize, File)> = files.into_iter().enumerate().collect();
    files.sort_by_key(|&(module, _)| modules.all[module].rank);
    let (mut merged, mut additions) = (Grammar::default(), Vec::new());
    for (_, File { grammar, additions: added, .. }) in files {
        merged.files.extend(grammar.files);
        merged.scripts.extend(grammar.scripts);
        merged.attributes.extend(grammar.attributes);
        merged.hints.extend(grammar.hints);
        merged.format_options.extend(grammar.format_options);
        merged.hole_sign = merged.hole_sign.or(grammar.hole_sign);
        merged.name_options.extend(grammar.name_options);
        merged.settings.extend(grammar.settings);
        merged.rules.extend(grammar.rules);
        merged.soft_keywords.extend(grammar.soft_keywords);
        merged.whole_tokens.extend(grammar.whole_tokens);
        merged.has_indentation |= grammar.has_indentation;
        merged.precedence.extend(grammar.precedence);
        if let Some(pairs) = grammar.layout {
            merged.layout.get_or_insert_default().extend(pairs);
        }
        additions.extend(added);
    }
    merged.files = own_patterns.unwrap_or(merged.files);
    merged.scripts.sort_by_key(|script| {
        let module = modules.at(script.path.span);
        (module == 0, std::cmp::Reverse(modules.all[module].rank))
    });
    let places =
        merged.rules.iter().enumerate().map(|(place, rule)| (rule.name.text.clone(), place));
    let places: FxHashMap<String, usize> = places.collect();
    for Rule { name, alternatives, .. } in additions {
        let Some(rule) = places.get(&name.text).map(|&place| &mut merged.rules[place]) else {
            let error =
                Diagnostic::error(name.span, format!("there is no rule `{}` to add to", name.text));
            errors.push(
                match closest(&name.text, merged.rules.iter().map(|rule| &*rule.name.text)) {
                    None => error.with_help("`use` the module that defines it"),
                    meant => error.did_you_mean(meant),
                },
            );
            break;
        };
        errors.extend(modules.check_use(&name, &rule.name));
        if !rule.is_choice {
            let message =
                format!("`{}` is not a choice rule, so nothing can be added to it", name.text);
            let error =
                Diagnostic::error(name.span, message).with_label(rule.name.span, "defined here");
            errors.push(error.with_help(format!("begin it with a bar: `{} = | …;`", name.text)));
        }
        rule.alternatives.extend(alternatives);
    }
    for rule in &mut merged.rules {
        rule.alternatives.sort_by_key(|alternative| modules.all[modules.at(alternative.span)].rank);
    }
    crate::none(errors).map(|()| merged)
}

fn dialect_faults(modules: &Modules, dialect: &File) -> Vec<Diagnostic> {
    let (within, own) = (dialect.within.as_ref().expect("it is a dialect"), &dialect.grammar);
    let mut errors = Vec::new();
    if own.rules.len()
        + own.files.len()
        + own.soft_keywords.len()
        + own.precedence.len()
        + dialect.additions.len()
        > 0
        || own.layout.is_some()
    {
        let error =
            Diagnostic::error(within.span, "a dialect can have only `use` lines and `within`");
        errors.push(error.with_help("move the rest into a module of the whole grammar"));
    }
    for (path, &used) in dialect.uses.iter().zip(&modules.all[0].uses) {
        if !modules.sees(modules.whole, used) {
            let message = format!("`{}` is not a module of `{}`", path.text, within.text);
            errors.push(Diagnostic::error(path.span, message));
        }
    }
    errors
}
