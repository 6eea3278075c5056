//! The passes over the common AST: resolver, type checker, optimizer and inspections.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of
//! grammars, syntax trees or engines.

mod doubt;
mod dropped;
pub mod flow;
pub mod inspect;
mod invented;
mod literals;
mod module;
mod optimize;
mod options;
pub mod resolve;
pub mod types;
pub mod widening;

use langyard_ast::{Ast, Kind, Setting};
use langyard_syntax::{Diagnostic, Severity};

use doubt::Doubt;
pub use module::{Imported, Module};
pub use optimize::optimize;
pub use options::Checks;

/// What a program finds around it.
pub trait Environment {
    /// The index of a name that every program may use, such as a function of the host.
    fn global(&self, name: &str) -> Option<usize>;
    fn global_names(&self) -> Vec<&str>;
    /// In the notation of [`types::check_notation`].
    fn global_type(&self, index: usize) -> &str;
    /// Whether it is a function that does nothing but give its result.
    fn is_pure(&self, index: usize) -> bool;
    /// The name and the type of each value that a run is given.
    fn parameters(&self) -> Vec<(&str, &str)>;
    /// What `path` means in an import of `importer`.
    fn import(&self, path: &str, importer: &Ast) -> Imported<'_>;
    /// Whether the path means a built-in module that the host gives.
    fn is_builtin_module(&self, path: &str) -> bool;
    /// The index of one of its exports, as [`Self::global`] counts.
    fn export(&self, module: &str, name: &str) -> Option<usize>;
    /// The type of a built-in member of a type such as `Array`, whose elements are a `T`.
    fn member_type(&self, owner: &str, name: &str) -> Option<&str>;

    fn global_doc(&self, index: usize) -> &str;

    /// The name and the doc of each built-in member of a type, or export of a built-in module.
    fn member_docs(&self, owner: &str) -> Vec<(&str, &str)>;

    /// The names of the types that the engines know nothing of, such as `Date` and the host's own.
    fn extension_types(&self) -> Vec<&'static str>;

    /// Their operators, each with the types of its sides and of its result. `<` stands for any order.
    fn operators(&self) -> Vec<(&str, [&str; 3])>;

    /// Why a text is no value of such a type.
    fn literal_fault(&self, type_name: &str, text: &str) -> Option<String>;

    /// Whether the parameters come from a schema.
    fn has_facts(&self) -> bool;

    /// The index of the function that is to hear of each condition.
    fn explainer(&self) -> Option<usize>;

    /// The same for each statement, as [`langyard_core::Hook`] describes.
    fn debugger(&self) -> Option<usize>;
}

/// All that is wrong with a program, in source order.
pub fn check(ast: &Ast, environment: &dyn Environment, mut checks: Checks) -> Vec<Diagnostic> {
    let (doubt, resolved) = (Doubt::new(ast), module::Resolved::new(ast, environment));
    checks.strict |= environment.has_facts();
    let mut found = checks.adapt(ast);
    found.extend(literals::faults(ast, environment));
    if checks.names {
        found.extend(resolve::report(
            ast,
            environment,
            &resolved.resolution,
            &doubt,
            checks.unused,
        ));
        found.extend(options::graded(checks.dead_code, || flow::dead_code(ast)));
    }
    if checks.types {
        found.extend(types::check(ast, environment, &resolved, &doubt, checks));
    }
    found.retain(|diagnostic| !doubt.covers(diagnostic.span));
    found.extend_from_slice(ast.errors());
    found.extend(dropped::dropped_values(ast, environment, &resolved.resolution));
    if checks.warnings_as_errors {
        found.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
    }
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found.dedup();
    found
}

/// What keeps a program from starting.
pub fn obstacles(ast: &Ast, environment: &dyn Environment) -> Vec<Diagnostic> {
    if let Some(node) = ast
        .all(Kind::NEVER_RUN)
        .min_by_key(|&it| ast.span(it).start)
        .filter(|_| ast.errors().is_empty())
    {
        return vec![Diagnostic::error(ast.span(node), never_runs(ast.kind(node)))];
    }
    let names = ast.has(Setting::TextOrder);
    if !names && !ast.has(Setting::PrintsValue) {
        let faults = ast.errors().is_empty().then(|| literals::faults(ast, environment));
        return faults.unwrap_or_else(|| ast.errors().to_vec());
    }
    let mut found = check(ast, environment, Checks { names, types: false, ..Checks::USUAL });
    found.retain(Diagnostic::is_error);
    found
}

/// Why a program with a node of one of [`Kind::NEVER_RUN`] does not start.
pub fn never_runs(kind: Kind) -> &'static str {
    match kind {
        Kind::Yield => "a generator can be checked and inspected, but not run",
        _ => "a logic program can be checked and inspected, but not run",
    }
}

/// For a pattern that takes a constructor apart in another way than it is declared.
pub fn wrong_field_count(name: &str, declared: usize, given: usize) -> String {
    let plural = if declared == 1 { "" } else { "s" };
    format!("`{name}` has {declared} field{plural}, but this pattern has {given}")
}

/// Finding what a name may be a slip for takes a look at all others, so only the first errors get that.
const MAX_SUGGESTIONS: usize = 100;
