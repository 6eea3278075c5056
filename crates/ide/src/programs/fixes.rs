//! What the checker's suggestions lack, since it sees only the AST.

use std::collections::HashMap;

use langyard::{Diagnostic, Span};

use super::names;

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
