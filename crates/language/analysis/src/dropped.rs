//! Finds the values that a program computes for nothing.
//!
//! Where the program's value is its result, such an item is a missing operator: `2(w + 1)` is two
//! items, and would give `w + 1`. So would `let t = 2(w + 1)`, where the 2 goes into a variable.

use std::cell::LazyCell;

use langyard_ast::{Ast, Kind, NodeId, Setting, View};
use langyard_syntax::Diagnostic;

use crate::resolve::{Otherwise, Resolution, VariableId};
use crate::{Environment, flow};

/// What running a node amounts to. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Does {
    Nothing,
    GiveValue,
    More,
}

pub fn dropped_values(
    ast: &Ast,
    environment: &dyn Environment,
    resolution: &Resolution,
) -> Vec<Diagnostic> {
    if !ast.has(Setting::PrintsValue) || !ast.errors().is_empty() {
        return Vec::new();
    }
    let does = effects(ast, environment, resolution);
    let (mut is_dropped, mut errors) = (vec![false; ast.node_count()], Vec::new());
    // The nodes from this one on lie inside one that has been reported.
    let mut reported = None;
    for node in ast.subtree(ast.root()).rev() {
        if reported.is_some_and(|first| node >= first) {
            continue;
        }
        if is_dropped[node.index()] && does[node.index()] == Does::GiveValue {
            errors.push(
                Diagnostic::error(ast.span(node), "the value of this is never used")
                    .with_help("is an operator missing beside it?"),
            );
            reported = Some(ast.first_inside(node));
            continue;
        }
        let is_list = matches!(ast.kind(node), Kind::Program | Kind::Block | Kind::Sequence);
        for part in dropped_parts(ast, node, is_dropped[node.index()]) {
            is_dropped[part.index()] = is_list || !is_filler(ast, part);
        }
    }
    errors.reverse();
    let last_uses = LazyCell::new(|| last_uses(ast, resolution));
    let is_read_after = |variable: VariableId, store| {
        resolution.variables[variable].is_captured || last_uses[variable] > Some(store)
    };
    for list in ast.all([Kind::Program, Kind::Block, Kind::Sequence]) {
        let (View::Program { body, .. } | View::Block { body } | View::Sequence { body }) =
            ast.view(list)
        else {
            continue;
        };
        for (&store, &next) in body.iter().zip(body.iter().skip(1)) {
            let gives_value = does[next.index()] == Does::GiveValue;
            if !(gives_value && is_dropped[next.index()])
                && let Some(name) =
                    split_store(ast, resolution, [store, next], gives_value, is_read_after)
            {
                let message = format!("this is no part of the value of `{}`", ast.name(name));
                errors.push(Diagnostic::error(ast.span(next), message).with_help(
                    "is an operator missing before it? If not, give it a line of its own",
                ));
            }
        }
    }
    errors
}

/// By variable, the last name that may mean it.
fn last_uses(ast: &Ast, resolution: &Resolution) -> Vec<Option<NodeId>> {
    let mut last = vec![None; resolution.variables.len()];
    for name in ast.all([Kind::Name]) {
        for candidate in resolution.lookup(name).0 {
            last[candidate.variable] = last[candidate.variable].max(Some(name));
        }
    }
    last
}

/// The name that `store` sets, if the item `next` is written like the rest of its value: as a bracket
/// that touches it, or as a mere value a blank away while the variable is not read again.
fn split_store(
    ast: &Ast,
    resolution: &Resolution,
    [store, next]: [NodeId; 2],
    gives_value: bool,
    is_read_after: impl Fn(VariableId, NodeId) -> bool,
) -> Option<NodeId> {
    let store = if let View::Discard { value } = ast.view(store) { value } else { store };
    let (View::Variable { name, value: Some(value), .. }
    | View::Constant { name, value: Some(value), .. }
    | View::Assign { target: name, value }) = ast.view(store)
    else {
        return None;
    };
    let variable = resolution.variable_of(name).filter(|_| ast.kind(name) == Kind::Name)?;
    let (text, end) = (&ast.source().text, ast.span(value).end);
    // The span of a node may leave out the brackets around it.
    let between = text.get(end..ast.span(next).start)?;
    let gap = between.trim_start_matches(')').trim_end_matches('(');
    let is_bracket = text[end..].trim_start_matches(')').starts_with('(');
    let is_split = match gap {
        "" if is_bracket => true,
        "" | " " => gives_value && end > 0 && !is_read_after(variable, store),
        _ => false,
    };
    is_split.then_some(name)
}

/// A body or a branch that is one literal only fills its place, as in `else (0)`.
fn is_filler(ast: &Ast, body: NodeId) -> bool {
    match ast.view(body) {
        View::Block { body: &[only] } | View::Sequence { body: &[only] } => {
            is_literal(ast.kind(only))
        }
        _ => is_literal(ast.kind(body)),
    }
}

/// The children whose values go unused.
fn dropped_parts(ast: &Ast, node: NodeId, is_dropped: bool) -> Vec<NodeId> {
    match ast.view(node) {
        View::Program { body, .. } | View::Block { body } | View::Sequence { body } => {
            body[..body.len().saturating_sub(usize::from(!is_dropped))].to_vec()
        }
        View::Namespace { body, .. } => body.to_vec(),
        View::Discard { value: body }
        | View::While { body, .. }
        | View::DoWhile { body, .. }
        | View::ForEach { body, .. }
        | View::Repeat { body, .. } => vec![body],
        View::For { start, step, body, .. } => {
            start.into_iter().chain(step).chain([body]).collect()
        }
        View::Function { body, result, .. } | View::Lambda { body, result, .. }
            if flow::final_expression(ast, body, result).is_none() =>
        {
            vec![ast.plain_body(body).0]
        }
        View::Try { body, catches, finally } => {
            let guarded = catches.iter().copied().chain([body]).filter(|_| is_dropped);
            guarded.chain(finally).collect()
        }
        View::If { .. } | View::Switch { .. } if is_dropped => ast.children(node).skip(1).collect(),
        View::Case { body, .. } | View::Catch { body, .. } | View::With { body, .. }
            if is_dropped =>
        {
            vec![body]
        }
        _ => Vec::new(),
    }
}

/// By node.
fn effects(ast: &Ast, environment: &dyn Environment, resolution: &Resolution) -> Vec<Does> {
    let mut does: Vec<Does> = Vec::with_capacity(ast.node_count());
    for node in ast.subtree(ast.root()) {
        let inside = ast.children(node).map(|it| does[it.index()]).max().unwrap_or(Does::Nothing);
        let is_pure = |callee| match resolution.lookup(callee) {
            ([], Otherwise::Global(index)) => environment.is_pure(index as usize),
            _ => false,
        };
        does.push(match ast.view(node) {
            View::Nil => Does::Nothing,
            View::Lambda { .. } => Does::GiveValue,
            View::Block { .. } | View::Sequence { .. } => inside,
            // Its test is used, also if no branch has anything in it.
            View::If { .. }
                if ast.children(node).skip(1).all(|it| does[it.index()] == Does::Nothing) =>
            {
                if inside == Does::More {
                    inside
                } else {
                    Does::Nothing
                }
            }
            View::Call { callee, .. } if is_pure(callee) => inside,
            View::Binary { .. } | View::Unary { .. } => inside,
            _ if gives_only_value(ast.kind(node)) => inside.max(Does::GiveValue),
            _ => Does::More,
        });
    }
    does
}

fn is_literal(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Null | True | False | Int | Float | String | Char)
        || Kind::EXTENSION_LITERALS.contains(&kind)
}

fn gives_only_value(kind: Kind) -> bool {
    use Kind::*;
    let builds = matches!(kind, Template | Array | Tuple | Record | Entry | Range | InclusiveRange);
    is_literal(kind)
        || builds
        || matches!(kind, Name | This | Super | Member | Index | Optional | Coalesce | Is | If)
}
