//! The passes over the common AST: resolver, type checker, optimizer and inspections.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of
//! grammars, syntax trees or engines.

mod doubt;
pub mod flow;
pub mod inspect;
mod optimize;
pub mod resolve;
pub mod types;

use langyard_ast::{Ast, Setting};
use langyard_syntax::Diagnostic;

use doubt::Doubt;
pub use optimize::optimize;

/// What a program finds around it.
pub trait Environment {
    /// The index of a name that every program may use, such as a function of the host.
    fn global(&self, name: &str) -> Option<usize>;
    fn global_names(&self) -> Vec<&str>;
    /// In the notation of [`types::check_notation`].
    fn global_type(&self, index: usize) -> &str;
    /// The name and the type of each value that a run is given.
    fn parameters(&self) -> Vec<(&str, &str)>;
    /// The name and the type of each export of a module, if there is such a module.
    fn exports(&self, path: &str) -> Option<Vec<(String, String)>>;
    /// The type of a built-in member of a type such as `Array`, whose elements are a `T`.
    fn member_type(&self, owner: &str, name: &str) -> Option<&str>;
}

/// Which checks are made, and how strictly.
#[derive(Clone, Copy, Debug)]
pub struct Checks {
    pub names: bool,
    pub types: bool,
    pub strict: bool,
}

/// All that is wrong with a program, in source order.
pub fn check(ast: &Ast, environment: &dyn Environment, checks: Checks) -> Vec<Diagnostic> {
    let doubt = Doubt::new(ast);
    let resolution = resolve::resolve(ast, environment);
    let mut found = Vec::new();
    if checks.names {
        found.extend(resolve::report(ast, environment, &resolution, &doubt));
        found.extend(flow::dead_code(ast));
    }
    if checks.types {
        let is_strict = checks.strict || ast.has(Setting::StrictTypes);
        found.extend(types::check(ast, environment, &resolution, &doubt, is_strict));
    }
    found.retain(|diagnostic| !doubt.covers(diagnostic.span));
    found.extend_from_slice(ast.errors());
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found.dedup();
    found
}

/// What keeps a program from starting.
pub fn obstacles(ast: &Ast, environment: &dyn Environment) -> Vec<Diagnostic> {
    if !ast.has(Setting::TextOrder) {
        return ast.errors().to_vec();
    }
    let mut found = check(ast, environment, Checks { names: true, types: false, strict: false });
    found.retain(Diagnostic::is_error);
    found
}
