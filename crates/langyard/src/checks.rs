//! Checking programs.

use std::fmt;

use langyard_analysis::{Environment, Imported};
use langyard_ast::View;
use langyard_syntax::closest;

use crate::imports::Linkage;
use crate::surroundings::Surroundings;
use crate::{Ast, Diagnostic, Grammar, Host, Severity, internals, scripts};

/// Finding the keywords that fit at a place costs a parse.
const MAX_PLACES_ASKED: usize = 10;

/// Which checks are made. A file's own `Config` overrides `types` and `strict`.
#[derive(Clone, Copy, Debug)]
pub struct Checks(langyard_analysis::Checks);

/// Checks any number of programs, from any number of threads. Each module that they import is read
/// once, so make a new one when files have changed.
pub struct Checker {
    host: Host,
    checks: Checks,
    linkage: Linkage,
}

impl Checker {
    pub(crate) fn new(host: &Host, checks: Checks) -> Self {
        Self { host: host.clone(), checks, linkage: Linkage::new(host) }
    }

    /// Every error and warning for one file, in source order: of syntax, names and types, and those
    /// of the check scripts of its language.
    pub fn check(&self, ast: &Ast) -> Vec<Diagnostic> {
        let mut found =
            langyard_analysis::check(&ast.inner, &self.surroundings(ast), self.checks.0);
        if let Some(grammar) = &ast.grammar {
            suggest_keywords(grammar, &ast.inner.source().text, &mut found);
        }
        let mut reported = scripts::check_ast(ast, || self.surroundings(ast));
        if self.checks.0.warnings_as_errors {
            reported.iter_mut().for_each(|it| it.severity = Severity::Error);
        }
        found.extend(reported);
        found.extend_from_slice(&ast.warnings);
        found.sort_by_key(|diagnostic| diagnostic.span.start);
        found
    }

    /// The names of the modules that a file imports, as far as they can be read. What is wrong
    /// inside those is reported only by their own checks.
    pub fn imports_of(&self, ast: &Ast) -> Vec<String> {
        let (surroundings, ast) = (self.surroundings(ast), &ast.inner);
        let name = |node| {
            let (View::Import { path, .. }
            | View::ImportFrom { path, .. }
            | View::Include { path }) = ast.view(node)
            else {
                return None;
            };
            let Imported::Module(module) = surroundings.import(ast.text(path), ast) else {
                return None;
            };
            Some(module.ast.source().name.clone())
        };
        ast.body().iter().flat_map(|&statement| ast.subtree(statement)).filter_map(name).collect()
    }

    pub(crate) fn surroundings(&self, ast: &Ast) -> Surroundings<'_> {
        self.linkage.embedded.add_those_of(&ast.inner);
        Surroundings::new(&self.host.inner, Some(&self.linkage), &ast.inner)
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Checker").field("checks", &self.checks).finish_non_exhaustive()
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])+ $name:ident: $type:ty,)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.0.$name = $name;
            self
        }
    )+};
}

impl Checks {
    /// Names and types, as strictly as the language says.
    pub fn new() -> Self {
        Self(langyard_analysis::Checks::USUAL)
    }

    setters! {
        /// Whether to report undeclared, duplicate and unused names, and code that can never run.
        names: bool,
        /// Whether to check types.
        types: bool,
        /// Whether a value that does not fit its type is an error in every language, and not a warning.
        strict: bool,
        /// Whether a parameter may have no annotation, as it may at first.
        implicit_any: bool,
        /// Whether to warn of `null` for a type that excludes it, as at first.
        null_safety: bool,
        /// How to report unused names: at first as warnings, and with `None` not at all.
        unused: Option<Severity>,
        /// The same for code that can never run.
        dead_code: Option<Severity>,
        /// Whether all warnings of these checks are errors.
        warnings_as_errors: bool,
    }
}

impl Default for Checks {
    fn default() -> Self {
        Self::new()
    }
}

/// A misspelt keyword often parses as a name, which is then not declared.
fn suggest_keywords(grammar: &Grammar, text: &str, found: &mut [Diagnostic]) {
    let undeclared = |word: &str| format!("`{word}` is not declared");
    let mut spellings = None;
    let slips = found.iter_mut().filter_map(|error| {
        let word = text.get(error.span.range())?;
        (error.message.split(';').next()? == undeclared(word)).then_some(())?;
        let all = spellings.get_or_insert_with(|| internals::spellings(grammar));
        closest(word, all.iter().map(String::as_str)).map(|_| (word, error))
    });
    for (word, error) in slips.take(MAX_PLACES_ASKED) {
        let keywords = internals::next_at(grammar, text, error.span.start).spellings;
        // The name comes first, and so wins a tie.
        let known = error.suggestion.iter().chain(&keywords).map(String::as_str);
        let meant = closest(word, known.filter(|&it| it != word));
        error.message = undeclared(word);
        *error = error.clone().did_you_mean(meant);
    }
}
