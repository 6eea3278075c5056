//! What the commands and the editors share: which grammar a file is for, and what a parse reports.

use std::collections::HashSet;
use std::path::Path;

use langyard::internals::{self, ScriptKind};
use langyard::{Diagnostic, Grammar, Span, Tree};

use crate::disk::shown;

/// Puts each grammar that uses another before that, so that it is tried first.
pub fn sort(grammars: &mut [Grammar]) {
    let used: HashSet<String> =
        grammars.iter().flat_map(|it| it.sources().skip(1)).map(|it| it.text.clone()).collect();
    grammars.sort_by_key(|grammar| used.contains(grammar.text()));
}

/// In other notations, a grammar that names no files is for those with its own name as their ending.
pub fn is_for(grammar: &Grammar, path: &Path) -> bool {
    let stem = grammar.sources().next().and_then(|root| Path::new(&root.name).file_stem());
    let is_by_name =
        grammar.notation().info().is_foreign() && grammar.file_patterns().next().is_none();
    grammar.is_for_file(path)
        || is_by_name
            && stem.zip(path.extension()).is_some_and(|it| it.0.eq_ignore_ascii_case(it.1))
}

/// What the file is to one of the grammars, if it is a prelude or a check script.
pub fn script_kind<'a>(
    grammars: impl IntoIterator<Item = &'a Grammar>,
    path: &Path,
) -> Option<ScriptKind> {
    let mut scripts = grammars.into_iter().flat_map(internals::scripts);
    scripts.find(|(name, _)| shown(name.as_ref()) == shown(path)).map(|(_, kind)| kind)
}

/// What `check` reports for a grammar without actions.
pub fn check(grammar: &Grammar, tree: &Tree<'_>) -> Vec<Diagnostic> {
    [findings(grammar, tree), grammar.check_tree(tree)].concat()
}

/// The syntax errors, or else a warning for the text that a pest grammar has quietly left over.
pub fn findings(grammar: &Grammar, tree: &Tree<'_>) -> Vec<Diagnostic> {
    let rest = tree.text()[tree.root().span().end..].trim_start();
    let start = tree.text().len() - rest.len();
    let warning =
        Diagnostic::warning(Span::new(start, start), "the text from here on is left over");
    match grammar.notation().info().end_rule {
        Some(end) if tree.errors().is_empty() && !rest.is_empty() => {
            vec![warning.with_help(format!("end the rule with `{end}` to make that an error"))]
        }
        _ => tree.errors().to_vec(),
    }
}
