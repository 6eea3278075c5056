//! Diagnostics as the page marks them.

use std::collections::HashMap;

use langyard::{Diagnostic, Error, Span};
use serde::Serialize;

use crate::grammar_files::File;
use crate::offsets::Offsets;

/// Nobody reads more, and marking them would slow the editor.
const MAX_PROBLEMS: usize = 200;

#[derive(Default, Serialize)]
pub struct Problems {
    listed: Vec<Problem>,
    /// These count the unlisted ones too.
    errors: usize,
    warnings: usize,
}

#[derive(Serialize)]
struct Problem {
    /// An index of the editor's files.
    file: usize,
    from: u32,
    to: u32,
    severity: String,
    message: String,
    help: Option<String>,
}

impl Problems {
    /// A diagnostic that names no source lies in the first of `files`.
    pub fn new(files: &[File], diagnostics: &[Diagnostic]) -> Self {
        let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.is_error());
        let mut offsets = HashMap::new();
        let mut place = |file: usize, span| {
            let text = files.get(file).map_or("", |it| &it.text);
            offsets.entry(file).or_insert_with(|| Offsets::new(text)).of(span)
        };
        let problem = |diagnostic: &&Diagnostic| {
            let Diagnostic { source, span, message, help, severity, .. } = diagnostic;
            let name = source.as_ref().map(|source| &source.name);
            let found = files.iter().position(|file| name.is_none_or(|name| *name == file.name));
            let (file, [from, to], message) = match (found, name) {
                (None, Some(name)) => (0, [0, 0], format!("in {name}: {message}")),
                _ => (found.unwrap_or(0), place(found.unwrap_or(0), *span), message.clone()),
            };
            Problem { file, from, to, severity: severity.to_string(), message, help: help.clone() }
        };
        let listed = errors.iter().chain(&warnings).take(MAX_PROBLEMS).map(problem).collect();
        Self { listed, errors: errors.len(), warnings: warnings.len() }
    }

    pub fn of_error(files: &[File], error: &Error) -> Self {
        match error.diagnostics() {
            [] => Self::new(files, &[Diagnostic::error(Span::default(), error.to_string())]),
            diagnostics => Self::new(files, diagnostics),
        }
    }
}
