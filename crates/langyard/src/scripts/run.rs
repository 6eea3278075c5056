//! Runs the check scripts of a grammar on one file.

use std::cell::LazyCell;
use std::sync::Arc;

use langyard_analysis::Environment;
use langyard_analysis::types::survey::{Facts, survey};
use langyard_grammar::ir::ScriptKind;

use super::functions::{Context, NEEDING_FACTS};
use super::model::Model;
use crate::{Ast, Diagnostic, Error, Grammar, Source, Span, Tree};

impl Grammar {
    /// What the grammar's `check tree` scripts find in a tree that it has given, in source order.
    /// They do not run after syntax errors. With actions, [`Host::check`](crate::Host::check) runs
    /// them too, and lets them see names and types.
    pub fn check_tree(&self, tree: &Tree<'_>) -> Vec<Diagnostic> {
        let source = || Arc::new(Source::new("", tree.text()));
        let model = LazyCell::new(|| Arc::new(Model::of_tree(source(), tree)));
        let is_due = |kind| kind == ScriptKind::TreeCheck && tree.errors().is_empty();
        let scripts = self.scripts().checks.iter().filter(|&&(kind, _)| is_due(kind));
        let mut found: Vec<_> = scripts.flat_map(|(_, script)| run(script, &model)).collect();
        found.sort_by_key(|diagnostic| diagnostic.span.start);
        found
    }
}

/// What the scripts of a program's language find in it. `environment` is made only if one needs it.
pub fn check_ast<E: Environment>(ast: &Ast, environment: impl FnOnce() -> E) -> Vec<Diagnostic> {
    let Some(grammar) = ast.checked_by.as_ref().filter(|_| ast.errors().is_empty()) else {
        return Vec::new();
    };
    let (scripts, ast) = (&grammar.scripts().checks, &ast.inner);
    let facts: Arc<[Facts]> = match scripts.iter().any(|(_, script)| needs_facts(script)) {
        true => survey(ast, &environment(), |survey| survey.facts()).into(),
        false => Arc::default(),
    };
    let of_ast = LazyCell::new(|| Arc::new(Model::of_ast(ast, facts.clone())));
    let of_tree = LazyCell::new(|| {
        let model = Model::of_tree(ast.source().clone(), &grammar.parse(&ast.source().text));
        Arc::new(if facts.is_empty() { model } else { model.with_facts(ast, facts.clone()) })
    });
    let found = scripts.iter().flat_map(|(kind, script)| match kind {
        ScriptKind::TreeCheck => run(script, &of_tree),
        ScriptKind::AstCheck | ScriptKind::Prelude => run(script, &of_ast),
    });
    let mut found: Vec<Diagnostic> = found.collect();
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found
}

/// The errors among those, which keep the program from starting.
pub fn require_no_errors<E: Environment>(
    ast: &Ast,
    environment: impl FnOnce() -> E,
) -> Result<(), Error> {
    let mut errors = check_ast(ast, environment);
    errors.retain(Diagnostic::is_error);
    if errors.is_empty() { Ok(()) } else { Err(Error::in_source(ast.inner.source(), errors)) }
}

fn needs_facts(script: &Ast) -> bool {
    let mut files = script.inner.preludes().iter().map(|it| &it.ast).chain([&script.inner]);
    files.any(|file| NEEDING_FACTS.iter().any(|name| file.symbol(name).is_some()))
}

fn run(script: &Ast, model: &Arc<Model>) -> Vec<Diagnostic> {
    let context = Context::new(model.clone());
    let program = context.host().compile(script);
    let Err(error) = program.and_then(|program| program.instance().run::<()>(())) else {
        return context.take_reports();
    };
    let unplaced = || Diagnostic::error(Span::default(), error.to_string());
    let mut failure = error.diagnostics().first().cloned().unwrap_or_else(unplaced);
    let reason = context.exhaustion().unwrap_or(failure.message);
    failure.message = match model.source.name.as_str() {
        "" => format!("the check script failed: {reason}"),
        file => format!("the check script failed on {file}: {reason}"),
    };
    failure.source.get_or_insert_with(|| script.inner.source().clone());
    vec![failure]
}
