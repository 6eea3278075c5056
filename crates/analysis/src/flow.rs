//! Where control can go.

use langyard_ast::{Ast, Kind, NodeId, Setting, View};
use langyard_syntax::Diagnostic;

/// For each node, whether it is a statement that never runs to its end.
pub fn leavers(ast: &Ast) -> Vec<bool> {
    let mut leaves = vec![false; ast.node_count()];
    for node in ast.subtree(ast.root()) {
        leaves[node.index()] = match ast.view(node) {
            View::Return { .. } | View::Throw { .. } | View::Break | View::Continue => true,
            View::Block { body } | View::Sequence { body } => {
                body.iter().any(|it| leaves[it.index()])
            }
            View::If { then, otherwise: Some(otherwise), .. } => {
                leaves[then.index()] && leaves[otherwise.index()]
            }
            _ => false,
        };
    }
    leaves
}

/// A warning for the first statement of each list that cannot be reached.
pub(crate) fn dead_code(ast: &Ast) -> Vec<Diagnostic> {
    let leaves = leavers(ast);
    let warn = |node| {
        let (View::Program { body, .. } | View::Block { body } | View::Sequence { body }) =
            ast.view(node)
        else {
            return None;
        };
        let last = body.iter().position(|it| leaves[it.index()])?;
        let runs = |&&it: &&NodeId| {
            !matches!(ast.kind(ast.unmodified(it).0), Kind::Function | Kind::Signature | Kind::Nil)
        };
        let dead = *body[last + 1..].iter().find(runs)?;
        Some(
            Diagnostic::warning(ast.span(dead), "this can never run")
                .with_label(ast.span(body[last]), "since this always leaves"),
        )
    };
    ast.subtree(ast.root()).filter(|_| ast.damage().is_empty()).filter_map(warn).collect()
}

/// The functions that are bound on entry to a scope with these statements.
pub fn hoisted(ast: &Ast, statements: &[NodeId]) -> Vec<NodeId> {
    let (mut found, mut due): (_, Vec<NodeId>) =
        (Vec::new(), statements.iter().rev().copied().collect());
    while let Some(statement) = due.pop() {
        let (node, _) = ast.unmodified(statement);
        match ast.view(node) {
            View::Function { .. } => found.push(node),
            View::Sequence { body } => due.extend(body.iter().rev()),
            _ => {}
        }
    }
    found
}

/// The expression whose value a function or a lambda gives if it reaches its end.
pub fn final_expression(ast: &Ast, body: NodeId, result: Option<NodeId>) -> Option<NodeId> {
    let View::Block { body: statements } = ast.view(body) else { return Some(body) };
    let is_void = |result| matches!(ast.view(result), View::NamedType { name, .. } if matches!(ast.name(name), "void" | "Void"));
    let last = *statements
        .last()
        .filter(|_| ast.has(Setting::ReturnsLast) && result.is_some_and(|it| !is_void(it)))?;
    let is_expression = match ast.view(last) {
        View::If { then, .. } => ast.kind(then) != Kind::Block,
        View::Assign { .. }
        | View::Compound { .. }
        | View::Step { .. }
        | View::Binary { .. }
        | View::Unary { .. } => true,
        _ => matches!(langyard_ast::Spec::of(ast.kind(last)).group, "Values" | "Names and access"),
    };
    is_expression.then_some(last)
}
