//! What the checker's suggestions lack, since it sees only the AST.

use std::collections::HashMap;

use langyard::{Diagnostic, Grammar, Span, internals};
use langyard_syntax::closest;

use super::names;

/// Finding the keywords that fit at a place costs a parse.
const MAX_PLACES_ASKED: usize = 10;

/// A suggestion takes the place of a name's whole span, so it needs the `$` or the quotes too.
pub fn keep_marks(ast: &langyard_ast::Ast, found: &mut [Diagnostic]) {
    if found.iter().all(|it| it.suggestion.is_none()) {
        return;
    }
    let spelt = names(ast).map(|(name, own)| (ast.span(name), own));
    let marked: HashMap<Span, Span> = spelt.filter(|(whole, own)| whole != own).collect();
    for Diagnostic { span, suggestion, .. } in found {
        if let (Some(new), Some(own)) = (suggestion, marked.get(span)) {
            let text = &ast.source().text;
            *new = [&text[span.start..own.start], new, &text[own.end..span.end]].concat();
        }
    }
}

/// A misspelt keyword often parses as a name, which is then not declared.
pub fn suggest_keywords(grammar: &Grammar, text: &str, found: &mut [Diagnostic]) {
    let undeclared = |word: &str| format!("`{word}` is not declared");
    let mut spellings = None;
    let slips = found.iter_mut().filter_map(|error| {
        let word = text.get(error.span.range())?;
        (error.message.split(';').next()? == undeclared(word)).then_some(())?;
        let all = spellings.get_or_insert_with(|| internals::spellings(grammar));
        closest(word, all.iter().map(String::as_str)).map(|_| (word, error))
    });
    for (word, error) in slips.take(MAX_PLACES_ASKED) {
        let keywords = internals::next_at(grammar, text, error.span.start).spellings;
        // The name comes first, and so wins a tie.
        let known = error.suggestion.iter().chain(&keywords).map(String::as_str);
        let meant = closest(word, known.filter(|&it| it != word));
        *error = Diagnostic::error(error.span, undeclared(word)).did_you_mean(meant);
    }
}
