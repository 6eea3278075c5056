use std::fmt;

use langyard_syntax::Diagnostic;

use crate::{Report, Style};

/// Why a grammar could not be loaded, or not used as asked.
#[derive(Clone)]
pub struct Error {
    message: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The grammar's faults, with their places in its text. There are none if the grammar is
    /// sound and something else was wrong, such as the name of a rule to start from.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn new(message: String) -> Self {
        Self { message, diagnostics: Vec::new() }
    }

    pub(crate) fn in_grammar(source: &str, diagnostics: Vec<Diagnostic>) -> Self {
        let report = Report::new("grammar", source);
        let lines: Vec<String> =
            diagnostics.iter().map(|it| report.render(it, Style::Short)).collect();
        Self { message: lines.join("\n"), diagnostics }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// The same as `Display`, since this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
