//! Where control can go.

use langyard_ast::{Ast, Kind, NodeId, Setting, View, with_stack};
use langyard_syntax::Diagnostic;
use rustc_hash::FxHashSet;

/// For each node, whether it is a statement that never runs to its end.
pub fn leavers(ast: &Ast) -> Vec<bool> {
    use Kind::{Block, Break, Continue, If, Return, Sequence, Throw};
    let mut leaves = vec![false; ast.node_count()];
    let leaving = [Return, Throw, Break, Continue, Block, Sequence, If];
    for node in ast.all(leaving) {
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
    ast.all([Kind::Program, Kind::Block, Kind::Sequence])
        .filter(|_| ast.damage().is_empty())
        .filter_map(warn)
        .collect()
}

/// The functions that are bound on entry to a scope with these statements.
pub fn hoisted(ast: &Ast, statements: &[NodeId]) -> Vec<NodeId> {
    if ast.has(Setting::EarlyBinding) {
        return Vec::new();
    }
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
    let (body, _) = ast.plain_body(body);
    let View::Block { body: statements } = ast.view(body) else {
        return Some(body).filter(|&it| ast.kind(it) != Kind::Nil);
    };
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

/// Whether running the node may come to its end. A call of `throw` or `exit` is taken not to.
/// The switches in `exhaustive` need no default.
pub(crate) fn may_finish(ast: &Ast, exhaustive: &FxHashSet<NodeId>, node: NodeId) -> bool {
    let finishes = |node| with_stack(|| may_finish(ast, exhaustive, node));
    match ast.view(node) {
        View::Return { .. } | View::Throw { .. } | View::Invalid => false,
        View::Call { callee, .. } => !matches!(ast.name(callee), "throw" | "exit"),
        View::Block { body } | View::Sequence { body } => body.iter().all(|&it| finishes(it)),
        View::If { then, otherwise: Some(otherwise), .. } => finishes(then) || finishes(otherwise),
        View::While { test, body } | View::For { test, body, .. } => {
            test.is_some_and(|it| ast.kind(it) != Kind::True) || breaks(ast, body)
        }
        View::DoWhile { body, .. } => finishes(body) || breaks(ast, body),
        View::Switch { cases, .. } => {
            let is_default =
                |&case: &NodeId| matches!(ast.view(case), View::Case { value: None, .. });
            !cases.iter().any(is_default) && !exhaustive.contains(&node)
                || cases.iter().any(|&case| finishes(case))
        }
        View::Try { body, catches, finally } => {
            (finishes(body) || catches.first().is_some_and(|&it| finishes(it)))
                && finally.is_none_or(finishes)
        }
        View::With { body, .. }
        | View::Case { body, .. }
        | View::Catch { body, .. }
        | View::Async { body } => finishes(body),
        View::Discard { value } => finishes(value),
        _ => true,
    }
}

/// Whether the body of a loop has a `Break` of that loop.
fn breaks(ast: &Ast, node: NodeId) -> bool {
    match ast.kind(node) {
        Kind::Break => true,
        Kind::While
        | Kind::DoWhile
        | Kind::For
        | Kind::ForEach
        | Kind::Repeat
        | Kind::Function
        | Kind::Lambda => false,
        _ => with_stack(|| ast.children(node).any(|child| breaks(ast, child))),
    }
}
