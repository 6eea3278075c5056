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
            !matches!(
                ast.kind(ast.unmodified(it).0),
                Kind::Function | Kind::Data | Kind::Signature | Kind::Nil
            )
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

/// The data types among the statements of a scope, which are bound on entry to it.
pub fn data_types(ast: &Ast, statements: &[NodeId]) -> impl Iterator<Item = NodeId> {
    statements.iter().map(|&it| ast.unmodified(it).0).filter(|&it| ast.kind(it) == Kind::Data)
}

/// Adds the calls in `node` whose value is the function's result. If `is_result`, that of `node` is.
pub fn tail_calls(ast: &Ast, node: NodeId, is_result: bool, found: &mut FxHashSet<NodeId>) {
    let (last, others) = match ast.view(node) {
        // A `Try` must outlive its calls, and the rest have results of their own.
        View::Try { .. } | View::Function { .. } | View::Lambda { .. } | View::Partial { .. } => {
            return;
        }
        View::Return { value: Some(value) } => {
            return with_stack(|| tail_calls(ast, value, true, found));
        }
        View::Block { body } | View::Sequence { body } => (body.last().copied(), &[][..]),
        View::If { then, otherwise, .. } => {
            otherwise
                .into_iter()
                .for_each(|it| with_stack(|| tail_calls(ast, it, is_result, found)));
            return with_stack(|| tail_calls(ast, then, is_result, found));
        }
        View::Switch { cases: all, .. }
        | View::Match { arms: all, .. }
        | View::Guards { guards: all } => (None, all),
        View::Case { body, .. }
        | View::Arm { body, .. }
        | View::Equation { body, .. }
        | View::Guard { body, .. }
        | View::Let { body, .. }
        | View::With { body, .. } => (Some(body), &[][..]),
        _ => (None, &[][..]),
    };
    if is_result && ast.kind(node) == Kind::Call {
        found.insert(node);
    }
    for child in ast.children(node) {
        let gives = Some(child) == last || others.binary_search(&child).is_ok();
        with_stack(|| tail_calls(ast, child, is_result && gives, found));
    }
}

/// Whether the body of an arm has only guards that may all fail.
pub fn may_fall_through(ast: &Ast, mut body: NodeId) -> bool {
    while let View::Let { body: inner, .. } = ast.view(body) {
        body = inner;
    }
    let may_fail = |&guard: &NodeId| matches!(ast.view(guard), View::Guard { test: Some(test), .. } if ast.kind(test) != Kind::True);
    matches!(ast.view(body), View::Guards { guards } if guards.iter().all(may_fail))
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
        View::Data { .. } | View::Unpack { .. } => false,
        _ => matches!(
            langyard_ast::Spec::of(ast.kind(last)).group,
            "Values" | "Names and access" | "Functional programs"
        ),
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
        View::Match { arms: all, .. } | View::Guards { guards: all } => {
            all.iter().any(|&it| finishes(it))
        }
        View::With { body, .. }
        | View::Case { body, .. }
        | View::Arm { body, .. }
        | View::Guard { body, .. }
        | View::Let { body, .. }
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
