//! Finds the nodes that cannot stand where they do, such as a `Break` outside a loop.

use langyard_core::Role;
use langyard_syntax::Diagnostic;

use crate::conventions::named_method;
use crate::patterns::check_names;
use crate::{Ast, Conventions, Kind, Modifier, NodeId, Setting, View};

/// Each generator lies inside those before it, and the passes recurse on that.
const MAX_CLAUSES: usize = 64;

/// What surrounds a node.
#[derive(Clone, Copy, Default)]
struct Context {
    in_loop: bool,
    in_function: bool,
    has_object: bool,
    /// Whether it is in a constructor that gives its object.
    gives_object: bool,
    parent: Option<NodeId>,
}

pub fn misplaced(ast: &Ast) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let conventions = ast.has(Setting::ConstructorGivesObject).then(|| Conventions::of(ast));
    let mut contexts = vec![Context::default(); ast.node_count()];
    contexts[ast.root().index()].in_function = ast.has(Setting::PrintsValue);
    for node in ast.subtree(ast.root()).rev() {
        // Half of all nodes are these, which may stand anywhere.
        if matches!(ast.kind(node), Kind::Name | Kind::Int | Kind::String) {
            continue;
        }
        let (view, outer) = (ast.view(node), contexts[node.index()]);
        let inner = match view {
            View::Function { .. } | View::Lambda { .. } => {
                let is_member = outer.parent.is_none_or(|it| Modifier::has(ast.kind(it)));
                let gives_object = outer.gives_object && is_member;
                Context { in_loop: false, in_function: true, gives_object, ..outer }
            }
            View::Structure { .. } => Context { in_loop: false, in_function: false, ..outer },
            _ => outer,
        };
        let inner = Context { parent: Some(node), ..inner };
        ast.children(node).for_each(|child| contexts[child.index()] = inner);
        let mut report =
            |at: NodeId, message: &str| errors.push(Diagnostic::error(ast.span(at), message));
        let is_place = |target| {
            matches!(ast.kind(target), Kind::Name | Kind::Member | Kind::Index | Kind::Invalid)
        };
        let is_in = |parent: Option<NodeId>, kind| parent.is_some_and(|it| ast.kind(it) == kind);
        let not_a_place = "only a name, a member or an element can be assigned to";
        match view {
            View::While { body, .. }
            | View::DoWhile { body, .. }
            | View::For { body, .. }
            | View::ForEach { body, .. }
            | View::Repeat { body, .. } => contexts[body.index()].in_loop = true,
            View::Class { members, .. }
            | View::Mixin { members, .. }
            | View::Object { members, .. } => {
                for &member in members {
                    let (declaration, modifiers) = ast.unmodified(member);
                    let has_object = !modifiers.has(Modifier::Static);
                    let is_constructor = |conventions: &Conventions<'_>| {
                        let name = ast.name_of(declaration).map_or("", |it| ast.name(it));
                        has_object && conventions.has_role(name, Role::Constructor)
                    };
                    let gives_object = conventions.as_ref().is_some_and(is_constructor);
                    contexts[member.index()] =
                        Context { has_object, gives_object, ..Context::default() };
                    if !matches!(
                        ast.kind(declaration),
                        Kind::Variable | Kind::Constant | Kind::Function | Kind::Invalid
                    ) {
                        report(member, "a class can hold only variables, constants and functions");
                    }
                }
            }
            View::Async { .. } if !outer.parent.is_some_and(|it| is_body_of(ast, node, it)) => {
                report(node, &only(ast, node, "as the body of a function"));
            }
            View::Config { .. } if outer.parent != Some(ast.root()) => {
                report(node, &only(ast, node, "at the top of a file"));
            }
            View::Break | View::Continue if !outer.in_loop => {
                report(node, &only(ast, node, "inside a loop"))
            }
            View::Return { .. } if !outer.in_function => {
                report(node, &only(ast, node, "inside a function"))
            }
            View::Return { value: Some(_) } if outer.gives_object => {
                report(node, "a constructor cannot return a value")
            }
            View::OperatorMethods { methods } => errors
                .extend(methods.iter().filter_map(|&it| named_method(ast, it).err()).map(|it| *it)),
            View::This | View::Super { .. } if !outer.has_object => {
                report(node, &only(ast, node, "inside a member of a class that is not static"));
            }
            View::Assign { target, .. } | View::Step { target, .. } if !is_place(target) => {
                report(target, not_a_place)
            }
            View::Optional { access } if !is_place(access) || ast.kind(access) == Kind::Name => {
                report(node, "only a member or an element can be optional")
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
            View::Match { subjects, arms } => {
                for (arm, (patterns, ..)) in arms.iter().filter_map(|&it| Some((it, ast.arm(it)?)))
                {
                    let (count, wanted) = (patterns.len(), subjects.len());
                    if count != wanted && !patterns.iter().any(|&it| ast.kind(it) == Kind::Invalid)
                    {
                        let plural = if wanted == 1 { "" } else { "s" };
                        let message =
                            format!("this must have {wanted} pattern{plural}, not {count}");
                        errors.push(Diagnostic::error(ast.span(arm), message));
                    }
                    check_names(ast, patterns, &mut errors);
                }
            }
            View::Equation { .. } if !is_in(outer.parent, Kind::Match) => {
                report(node, "an equation can stand only in a list of statements")
            }
            View::Generator { .. }
                if !outer.parent.is_some_and(|it| is_clause_of(ast, node, it)) =>
            {
                report(node, "a generator can stand only in a comprehension")
            }
            View::Generator { pattern, .. } | View::Unpack { pattern, .. } => {
                check_names(ast, &[pattern], &mut errors)
            }
            View::Partial { operation }
                if !matches!(
                    ast.view(operation),
                    View::Call { .. }
                        | View::Binary { .. }
                        | View::Unary { .. }
                        | View::Index { .. }
                        | View::Cons { .. }
                        | View::Invalid
                ) =>
            {
                report(node, "only a call or an operator can be applied in part")
            }
            View::Comprehension { clauses, .. } if clauses.len() > MAX_CLAUSES => {
                report(node, &format!("a comprehension can have at most {MAX_CLAUSES} clauses"))
            }
            View::Hole
                if !is_in(
                    outer.parent.and_then(|it| contexts[it.index()].parent),
                    Kind::Partial,
                ) =>
            {
                report(
                    node,
                    "this can stand only for an operand or an argument of a partial application",
                )
            }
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

fn is_body_of(ast: &Ast, node: NodeId, parent: NodeId) -> bool {
    matches!(ast.view(parent), View::Function { body, .. } | View::Lambda { body, .. } if body == node)
}

fn is_clause_of(ast: &Ast, node: NodeId, parent: NodeId) -> bool {
    matches!(ast.view(parent), View::Comprehension { value, .. } if value != node)
}

/// The message for a node that is not in `place`. It is called by its first word.
fn only(ast: &Ast, node: NodeId, place: &str) -> String {
    let text = &ast.source().text[ast.span(node).range()];
    match text.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default() {
        "" => format!("this can stand only {place}"),
        word => format!("`{word}` can stand only {place}"),
    }
}
