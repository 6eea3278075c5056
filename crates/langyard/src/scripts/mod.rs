//! The code that a grammar brings in a language of its author's choice: preludes and check scripts.
//!
//! `load` reads them with the grammar. A prelude then goes into each AST, where `embedded` lets
//! imports find it. A check script runs in `run`, on a `view` of one file, through the `functions`.

mod embedded;
mod functions;
mod load;
mod patterns;
mod run;
mod traps;
mod view;

use std::sync::{Arc, OnceLock};

use langyard_ast::Prelude;
use langyard_grammar::ir::ScriptKind;

pub use embedded::EmbeddedModules;
pub use functions::host as host_for_checking;
pub use load::Loading;
pub use run::{check_ast, check_model, require_no_errors, run_checks};

use crate::{Ast, Error, Grammar, Program, Source};

#[derive(Default)]
pub struct Scripts {
    /// The preludes that programs include, in order.
    prelude_names: Vec<String>,
    /// Those, and the preludes of the languages that they are written in.
    preludes: Arc<[Prelude]>,
    /// Those of a model, which are in its own language.
    pub model_preludes: Vec<Arc<Source>>,
    checks: Vec<Check>,
    /// Every file that was read for them.
    sources: Vec<Arc<Source>>,
    pub files: Vec<ScriptFile>,
    has_rust_code: bool,
}

pub struct Check {
    kind: ScriptKind,
    script: Ast,
    program: OnceLock<Result<Program, Error>>,
}

pub struct ScriptFile {
    pub name: String,
    pub kind: ScriptKind,
    /// There is none if it is written in the language that it belongs to.
    pub language: Option<Grammar>,
}

/// A file's AST as it is when a grammar names the file as a script.
pub fn as_script(ast: Ast, kind: ScriptKind) -> Ast {
    let inner = ast.inner.with_all_builtins();
    let inner = if kind == ScriptKind::Prelude { inner.with_implicit_exports() } else { inner };
    Ast { inner, grammar: None, ..ast }
}

impl Scripts {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().map(|source| &**source)
    }

    /// Whether the language of one of them has a module that brings Rust code.
    pub fn has_rust_code(&self) -> bool {
        self.has_rust_code
    }

    pub fn has_checks(&self) -> bool {
        !self.checks.is_empty()
    }

    /// Gives a program of `grammar` its preludes and its check scripts.
    pub fn attach(&self, grammar: &Grammar, mut ast: Ast) -> Ast {
        if !self.prelude_names.is_empty() {
            ast.inner.include_preludes(&self.prelude_names, self.preludes.clone());
        }
        ast.grammar = Some(grammar.clone());
        ast
    }
}
