//! Tells what the student has written from what an action has made of it.
//!
//! `repeat 3` may become a `For` with a counter, a comparison and a step. Of those, the text has only the loop.

use langyard_ast::{Ast, Kind, Modifier, NodeId, Sort, Spec, View};

use crate::invented::is_invented;

/// By node, whether the text has no such thing.
pub fn implied(ast: &Ast) -> Vec<bool> {
    let (mut is_head, mut is_implied) =
        (vec![true; ast.node_count()], vec![false; ast.node_count()]);
    for node in ast.subtree(ast.root()).rev() {
        let (kind, own) = (ast.kind(node), is_head[node.index()]);
        for child in ast.children(node) {
            is_head[child.index()] = !ast.is_nested(child) || own && only_wraps(kind);
        }
        let counts_with_own_names = || ast.children(node).any(|it| is_invented(ast, it));
        is_implied[node.index()] = match ast.name_of(node) {
            _ if kind == Kind::Name => is_invented(ast, node),
            _ if !ast.is_nested(node) || only_wraps(kind) || is_spelled_out(ast, node) => false,
            Some(name) if !matches!(kind, Kind::NamedType | Kind::ForEach) => {
                is_invented(ast, name)
            }
            _ => {
                Spec::of(kind).sorts == [Sort::Code]
                    && (!own || is_operation(ast, node) && counts_with_own_names())
            }
        };
    }
    is_implied
}

/// Whether what stands inside such a node is as much the point of an action as the node itself.
fn only_wraps(kind: Kind) -> bool {
    use Kind::{Async, Block, Compound, Discard, Optional, Partial, Program, Return, Sequence};
    matches!(
        kind,
        Program | Block | Sequence | Discard | Return | Async | Compound | Optional | Partial
    ) || Modifier::has(kind)
}

/// One rule may spell two things. Then the text names the callee, or has both operands.
fn is_spelled_out(ast: &Ast, node: NodeId) -> bool {
    match ast.view(node) {
        View::Call { callee, .. } => !is_invented(ast, ast.name_of(callee).unwrap_or(callee)),
        // What the grammar has spelled spans the whole match.
        View::Binary { left, right, .. } => ast.span(left).end <= ast.span(right).start,
        _ => false,
    }
}

fn is_operation(ast: &Ast, node: NodeId) -> bool {
    matches!(
        ast.view(node),
        View::Binary { .. } | View::Unary { .. } | View::Step { .. } | View::Assign { .. }
    )
}
