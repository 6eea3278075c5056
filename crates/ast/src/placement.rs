//! Finds the nodes that cannot stand where they do, such as a `Break` outside a loop.

use langyard_syntax::Diagnostic;

use crate::{Ast, Kind, Modifier, NodeId, Setting, View};

/// What surrounds a node.
#[derive(Clone, Copy, Default)]
struct Context {
    in_loop: bool,
    in_function: bool,
    has_object: bool,
}

pub fn misplaced(ast: &Ast) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut contexts = vec![Context::default(); ast.node_count()];
    contexts[ast.root().index()].in_function = ast.has(Setting::PrintsValue);
    for node in ast.subtree(ast.root()).rev() {
        let (view, outer) = (ast.view(node), contexts[node.index()]);
        let inner = match view {
            View::Function { .. } | View::Lambda { .. } => {
                Context { in_loop: false, in_function: true, ..outer }
            }
            View::Structure { .. } => Context { in_loop: false, in_function: false, ..outer },
            _ => outer,
        };
        ast.children(node).for_each(|child| contexts[child.index()] = inner);
        let mut report =
            |at: NodeId, message: &str| errors.push(Diagnostic::error(ast.span(at), message));
        let is_place = |target| {
            matches!(ast.kind(target), Kind::Name | Kind::Member | Kind::Index | Kind::Invalid)
        };
        let not_a_place = "only a name, a member or an element can be assigned to";
        match view {
            View::While { body, .. }
            | View::DoWhile { body, .. }
            | View::For { body, .. }
            | View::ForEach { body, .. }
            | View::Repeat { body, .. } => contexts[body.index()].in_loop = true,
            View::Class { members, .. } => {
                for &member in members {
                    let (declaration, modifiers) = ast.unmodified(member);
                    let has_object = !modifiers.has(Modifier::Static);
                    contexts[member.index()] = Context { has_object, ..Context::default() };
                    if !matches!(
                        ast.kind(declaration),
                        Kind::Variable | Kind::Constant | Kind::Function | Kind::Invalid
                    ) {
                        report(member, "a class can hold only variables, constants and functions");
                    }
                }
            }
            View::Break | View::Continue if !outer.in_loop => {
                report(node, "this can stand only inside a loop")
            }
            View::Return { .. } if !outer.in_function => {
                report(node, "this can stand only inside a function")
            }
            View::This | View::Super { .. } if !outer.has_object => {
                report(node, "this can stand only inside a member of a class that is not static");
            }
            View::Assign { target, .. } | View::Step { target, .. } if !is_place(target) => {
                report(target, not_a_place)
            }
            View::Compound { operation } => match ast.view(operation) {
                View::Binary { op, left, .. } if !op.is_test() => {
                    if !is_place(left) {
                        report(left, not_a_place);
                    }
                }
                View::Invalid => {}
                _ => report(operation, "only arithmetic can be combined with an assignment"),
            },
            View::Switch { cases, .. } => {
                let is_default =
                    |case: &&NodeId| matches!(ast.view(**case), View::Case { value: None, .. });
                cases
                    .iter()
                    .filter(is_default)
                    .skip(1)
                    .for_each(|&case| report(case, "there is a default already"));
            }
            _ => {}
        }
    }
    errors
}
