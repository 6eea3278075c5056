//! Declarations that hide a name from outside the program, which is still needed.

use langyard_ast::{Ast, Kind, Symbol};
use langyard_syntax::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Resolution, Role, TOP_SCOPE, Variable};
use crate::Environment;
use crate::invented::{is_a_constant_of_an_action, is_invented};

/// An action means the language's own function, and would get the program's declaration of that name.
pub fn captured_names(
    ast: &Ast,
    environment: &dyn Environment,
    resolution: &Resolution,
) -> Vec<Diagnostic> {
    let variables = &resolution.variables;
    let outer = variables.iter().take_while(|it| it.scope < TOP_SCOPE);
    let outer: FxHashSet<Symbol> =
        outer.filter(|it| it.role == Role::Import).filter_map(|it| it.name).collect();
    let hides = |it: &Variable| {
        let is_outer = |name| outer.contains(&name) || environment.global(ast.text(name)).is_some();
        it.scope >= TOP_SCOPE
            && it.is_read
            && it.name.is_some_and(is_outer)
            && !is_invented(ast, it.place)
    };
    let mut hiding: FxHashSet<usize> =
        (0..variables.len()).filter(|&it| hides(&variables[it])).collect();
    if hiding.is_empty() {
        return Vec::new();
    }
    let capture = |name| {
        let meant = resolution.lookup(name).0.first()?.variable;
        let place = variables[meant].place;
        (place != name
            && hiding.contains(&meant)
            && is_a_constant_of_an_action(ast, name)
            && hiding.remove(&meant))
        .then(|| {
            let message = format!(
                "the language needs the name `{}` for itself, so choose another",
                ast.name(name)
            );
            Diagnostic::error(ast.span(place), message).with_label(ast.span(name), "this needs it")
        })
    };
    ast.all([Kind::Name]).filter_map(capture).collect()
}

/// A rule would go on to test the declaration, where its writer means the fact. One may be made from the fact.
pub fn hidden_facts(
    ast: &Ast,
    environment: &dyn Environment,
    resolution: &Resolution,
) -> Vec<Diagnostic> {
    let Resolution { variables, parameters, scopes, .. } = resolution;
    // The names of a module or a prelude are its own affair.
    if !environment.has_facts() || ast.all([Kind::Export]).next().is_some() {
        return Vec::new();
    }
    let facts: FxHashSet<Symbol> = parameters.iter().filter_map(|&it| variables[it].name).collect();
    let hides = |variable: &Variable| {
        let name = variable.name.filter(|it| facts.contains(it))?;
        let mut inside = ast.subtree(variable.declaration).filter(|&it| it != variable.place);
        let message = format!("`{}` is a fact, and this would hide it", ast.text(name));
        (!inside.any(|it| ast.name_symbol(it) == Some(name)))
            .then(|| Diagnostic::error(ast.span(variable.place), message))
    };
    let own = scopes.get(TOP_SCOPE).into_iter().flat_map(|it| &it.variables);
    own.filter_map(|&it| hides(&variables[it])).collect()
}
