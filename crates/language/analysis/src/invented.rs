//! Tells the names that an action has spelled from those of the text.

use langyard_ast::{Ast, Kind, NodeId};

/// Whether it is a name that the grammar has spelled.
pub fn is_invented(ast: &Ast, node: NodeId) -> bool {
    let (text, name) = (&ast.source().text, ast.name(node));
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let is_spelled = |written: &str| {
        written.strip_prefix(name).is_some_and(|rest| !rest.starts_with(is_word))
            || written.strip_suffix(name).is_some_and(|rest| !rest.ends_with(is_word))
            || written.trim_matches(|it| !is_word(it)) == name
    };
    // An AST from another parser may have no text at all.
    let written = text.get(ast.span(node).range()).filter(|_| !text.is_empty());
    ast.kind(node) == Kind::Name && written.is_some_and(|it| !is_spelled(it))
}

/// The same, also if its match happens to begin or end with that very word.
pub fn is_a_constant_of_an_action(ast: &Ast, node: NodeId) -> bool {
    let written = ast.source().text.get(ast.span(node).range()).unwrap_or_default();
    let has_more = written.contains(char::is_whitespace) && written != ast.name(node);
    is_invented(ast, node)
        || ast.is_nested(node) && has_more && !written.starts_with(['"', '\'', '`', '['])
}
