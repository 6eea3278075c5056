//! What the commands and the editors share: which grammar a file is for, and what a parse reports.

use std::collections::HashSet;
use std::path::Path;

use langyard::{Diagnostic, Grammar, Notation, Span, Tree};

/// Puts each grammar that uses another before that, so that it is tried first.
pub fn sort(grammars: &mut [Grammar]) {
    let used: HashSet<String> =
        grammars.iter().flat_map(|it| it.sources().skip(1)).map(|it| it.text.clone()).collect();
    grammars.sort_by_key(|grammar| used.contains(grammar.text()));
}

/// Other notations have no `files`, so `query.pest` is for `*.query`.
pub fn is_for(grammar: &Grammar, path: &Path) -> bool {
    let stem = grammar.sources().next().and_then(|root| Path::new(&root.name).file_stem());
    grammar.is_for_file(path) || grammar.notation() != Notation::Yard && stem == path.extension()
}

/// The syntax errors, or else a warning for the text that a pest grammar has quietly left over.
pub fn findings(grammar: &Grammar, tree: &Tree<'_>) -> Vec<Diagnostic> {
    let rest = tree.text()[tree.root().span().end..].trim_start();
    let start = tree.text().len() - rest.len();
    let warning =
        Diagnostic::warning(Span::new(start, start), "the text from here on is left over");
    match grammar.notation() == Notation::Pest && tree.errors().is_empty() && !rest.is_empty() {
        true => vec![warning.with_help("end the rule with `EOI` to make that an error")],
        false => tree.errors().to_vec(),
    }
}
