//! Which checks are made, and how strictly.

use langyard_ast::{Ast, Kind, Setting, View};
use langyard_syntax::{Diagnostic, Severity};

#[derive(Clone, Copy, Debug)]
pub struct Checks {
    pub names: bool,
    pub types: bool,
    pub strict: bool,
    pub implicit_any: bool,
    pub null_safety: bool,
    pub unused: Option<Severity>,
    pub dead_code: Option<Severity>,
    pub warnings_as_errors: bool,
}

impl Checks {
    pub const USUAL: Self = Self {
        names: true,
        types: true,
        strict: false,
        implicit_any: true,
        null_safety: true,
        unused: Some(Severity::Warning),
        dead_code: Some(Severity::Warning),
        warnings_as_errors: false,
    };

    /// Takes in what the language and the file's `Config` say, and returns the faults of that.
    pub(crate) fn adapt(&mut self, ast: &Ast) -> Vec<Diagnostic> {
        self.strict |= ast.has(Setting::StrictTypes);
        let configs = ast.body().iter().filter(|&&it| ast.kind(it) == Kind::Config);
        let mut faults = Vec::new();
        for option in configs.flat_map(|&config| ast.children(config)) {
            let View::Entry { key, value } = ast.view(option) else { continue };
            let (name, is_on) = (ast.name(key), ast.kind(value) == Kind::True);
            match name {
                "typecheck" | "typestrict" if !is_on && ast.kind(value) != Kind::False => {
                    faults.push(Diagnostic::warning(
                        ast.span(value),
                        format!("`{name}` must be true or false"),
                    ));
                }
                "typecheck" => self.types = is_on,
                "typestrict" => self.strict = is_on,
                _ => faults.push(Diagnostic::warning(
                    ast.span(key),
                    format!("there is no option `{name}`: there are `typecheck` and `typestrict`"),
                )),
            }
        }
        faults
    }
}

/// The diagnostics with this severity, or with none, none of them.
pub(crate) fn graded(
    severity: Option<Severity>,
    find: impl FnOnce() -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let Some(severity) = severity else { return Vec::new() };
    let mut found = find();
    found.iter_mut().for_each(|diagnostic| diagnostic.severity = severity);
    found
}
