//! Runs the check scripts of a grammar on one file.

use std::cell::LazyCell;
use std::sync::Arc;

use langyard_analysis::Environment;
use langyard_analysis::types::survey::{Facts, survey};
use langyard_grammar::ir::ScriptKind;

use super::Check;
use super::functions::{self, Context, NEEDING_FACTS};
use super::view::View;
use crate::{Ast, Cause, Diagnostic, Error, Grammar, Linker, ModelFile, Source, Span, Tree};

impl Grammar {
    /// What the grammar's `check tree` scripts find in a tree that it has given, in source order.
    /// They do not run after syntax errors. With actions, [`Host::check`](crate::Host::check) runs
    /// them too, and lets them see names and types.
    ///
    /// With attributes about names, it also gives the faults of those, as if the text were all of a [`Model`](crate::Model).
    pub fn check_tree(&self, tree: &Tree<'_>) -> Vec<Diagnostic> {
        if self.is_model()
            && let Ok(alone) = Linker::new(self).text("input", tree.text()).link()
        {
            return alone.files().flat_map(ModelFile::name_faults).collect();
        }
        let source = || Arc::new(Source::new("", tree.text()));
        let view = LazyCell::new(|| Arc::new(View::of_tree(source(), tree)));
        let is_due = |kind| kind == ScriptKind::TreeCheck && tree.errors().is_empty();
        let scripts = self.scripts().checks.iter().filter(|it| is_due(it.kind));
        let mut found: Vec<_> = scripts.flat_map(|it| it.run(self, &view, None)).collect();
        found.sort_by_key(|diagnostic| diagnostic.span.start);
        found
    }
}

/// What the scripts of its language find in a file without syntax errors.
pub fn check_model(file: ModelFile<'_>) -> Vec<Diagnostic> {
    let store = &file.model.store;
    let view = LazyCell::new(|| Arc::new(View::of_file(file)));
    let scripts = store.grammar.scripts().checks.iter().filter(|_| file.tree().errors().is_empty());
    scripts.flat_map(|it| it.run(&store.grammar, &view, Some(file))).collect()
}

/// What the scripts of a program's language find in it. `environment` is made only if one needs it.
pub fn check_ast<E: Environment>(ast: &Ast, environment: impl FnOnce() -> E) -> Vec<Diagnostic> {
    let Some(grammar) = ast.checked_by().filter(|_| ast.errors().is_empty()) else {
        return Vec::new();
    };
    let scripts = Vec::from_iter(grammar.scripts().checks.iter().map(|it| (it, it.kind)));
    run_checks(&scripts, (grammar, &ast.inner), environment)
}

/// Each script comes with what it is to walk.
pub fn run_checks<E: Environment>(
    scripts: &[(&Check, ScriptKind)],
    (grammar, ast): (&Grammar, &langyard_ast::Ast),
    environment: impl FnOnce() -> E,
) -> Vec<Diagnostic> {
    let facts: Arc<[Facts]> = match scripts.iter().any(|(it, _)| needs_facts(&it.script)) {
        true => survey(ast, &environment(), |survey| survey.facts()).into(),
        false => Arc::default(),
    };
    let of_ast = LazyCell::new(|| Arc::new(View::of_ast(ast, facts.clone())));
    let of_tree = LazyCell::new(|| {
        let view = View::of_tree(ast.source().clone(), &grammar.parse(&ast.source().text));
        Arc::new(if facts.is_empty() { view } else { view.with_facts(ast, facts.clone()) })
    });
    let found = scripts.iter().flat_map(|(it, kind)| match kind {
        ScriptKind::TreeCheck => it.run(grammar, &of_tree, None),
        ScriptKind::AstCheck | ScriptKind::Prelude => it.run(grammar, &of_ast, None),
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

fn has_unknown_name(ModelFile { model, id }: ModelFile<'_>) -> bool {
    let mut references = 0..model.store.index.unit(id).references.len() as u32;
    model.store.resolve(|names| references.any(|it| names.target(id, it).is_none()))
}

fn needs_facts(script: &Ast) -> bool {
    let mut files = script.inner.preludes().iter().map(|it| &it.ast).chain([&script.inner]);
    files.any(|file| NEEDING_FACTS.iter().any(|name| file.symbol(name).is_some()))
}

impl Check {
    pub fn new(script: Ast, kind: ScriptKind) -> Result<Self, Error> {
        let (script, checks) = (super::as_script(script, kind), crate::Checks::new().types(false));
        crate::internals::require_no_errors(&functions::host().checker(checks), &script)?;
        Ok(Self { kind, script, program: Default::default() })
    }

    fn run(
        &self,
        grammar: &Grammar,
        view: &Arc<View>,
        file: Option<ModelFile<'_>>,
    ) -> Vec<Diagnostic> {
        let (script, context) = (&self.script, Context::new(grammar, view.clone(), file));
        let (context, result) = match self.program.get_or_init(|| functions::host().compile(script))
        {
            Ok(program) => context.run(program),
            Err(error) => (context, Err(error.clone())),
        };
        let Err(error) = result else {
            return context.take_reports();
        };
        // A script may trip over a name that leads nowhere, which has its own error.
        if error.stopped_by() == Some(Cause::Error) && file.is_some_and(has_unknown_name) {
            return context.take_reports();
        }
        let unplaced = || Diagnostic::error(Span::default(), error.to_string());
        let mut failure = error.diagnostics().first().cloned().unwrap_or_else(unplaced);
        let reason = context.exhaustion().unwrap_or(failure.message);
        failure.message = match view.source.name.as_str() {
            "" => format!("the check script failed: {reason}"),
            file => format!("the check script failed on {file}: {reason}"),
        };
        failure.source.get_or_insert_with(|| script.inner.source().clone());
        vec![failure]
    }
}
