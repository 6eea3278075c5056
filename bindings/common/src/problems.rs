//! Diagnostics and errors, with their places as the host counts them.

use std::sync::Arc;

use langyard::{Diagnostic, Label, Report, Source, Span, Style};
use serde::Serialize;

use crate::{Offsets, Units};

#[derive(Serialize)]
pub struct Problem {
    #[serde(flatten)]
    place: Place,
    severity: String,
    /// A generated parser has no catalogue to find it in.
    code: Option<String>,
    help: Option<String>,
    suggestion: Option<String>,
    expected: Vec<String>,
    labels: Vec<Place>,
    trace: Vec<Place>,
    /// With the source line and a caret.
    rendered: String,
}

#[derive(Serialize)]
struct Place {
    message: String,
    file: String,
    start: usize,
    end: usize,
    line: usize,
    column: usize,
}

/// Words diagnostics that lie in one text, unless they name their own.
pub struct Wording<'a> {
    units: Units,
    /// The first is that text.
    files: Vec<File<'a>>,
}

struct File<'a> {
    name: &'a str,
    text: &'a str,
    report: Report<'a>,
    offsets: Offsets,
}

impl<'a> File<'a> {
    fn new(name: &'a str, text: &'a str, units: Units) -> Self {
        Self { name, text, report: Report::new(name, text), offsets: Offsets::new(text, units) }
    }
}

impl<'a> Wording<'a> {
    pub fn problems(
        name: &'a str,
        text: &'a str,
        all: &'a [Diagnostic],
        units: Units,
    ) -> Vec<Problem> {
        if all.is_empty() {
            return Vec::new();
        }
        let mut wording = Self { units, files: vec![File::new(name, text, units)] };
        all.iter().map(|it| wording.problem(it)).collect()
    }

    fn problem(&mut self, diagnostic: &'a Diagnostic) -> Problem {
        let Diagnostic { source, span, message, .. } = diagnostic;
        let mut places = |labels: &'a [Label]| {
            let place = |it: &'a Label| {
                self.place(it.source.as_ref().or(source.as_ref()), it.span, &it.message)
            };
            labels.iter().map(place).collect()
        };
        Problem {
            labels: places(&diagnostic.labels),
            trace: places(&diagnostic.trace),
            place: self.place(source.as_ref(), *span, message),
            severity: diagnostic.severity.to_string(),
            code: code_of(diagnostic),
            help: diagnostic.help.clone(),
            suggestion: diagnostic.suggestion.clone(),
            expected: diagnostic.expected.clone(),
            rendered: self.files[0].report.render(diagnostic, Style::Human),
        }
    }

    fn place(&mut self, source: Option<&'a Arc<Source>>, span: Span, message: &str) -> Place {
        let is_it = |file: &File<'_>| source.is_none_or(|it| std::ptr::eq(file.text, &*it.text));
        let index = self.files.iter().position(is_it).unwrap_or_else(|| {
            self.files.extend(source.map(|it| File::new(&it.name, &it.text, self.units)));
            self.files.len() - 1
        });
        let File { name, text, report, offsets } = &self.files[index];
        let [first, start, end] =
            [report.line_start(span.start), span.start, span.end].map(|it| offsets.index(text, it));
        let (line, column) = (report.position(span.start).line, start.saturating_sub(first) + 1);
        Place { message: message.into(), file: (*name).into(), start, end, line, column }
    }
}

fn code_of(diagnostic: &Diagnostic) -> Option<String> {
    let code = diagnostic.code.as_deref();
    #[cfg(feature = "grammars")]
    let code =
        code.or_else(|| Some(langyard_messages::Wording::default().message(&diagnostic.message).0));
    code.map(str::to_owned)
}

#[cfg(feature = "grammars")]
#[derive(Serialize)]
pub struct Fault {
    message: String,
    diagnostics: Vec<Problem>,
    /// What has ended a run.
    reason: Option<&'static str>,
    status: Option<i64>,
}

#[cfg(feature = "grammars")]
impl Fault {
    pub fn new(error: &langyard::Error, units: Units) -> Self {
        use langyard::Cause;
        let reason = error.stopped_by().map(|cause| match cause {
            Cause::Exit(_) => "exit",
            Cause::Steps => "steps",
            Cause::Memory => "memory",
            Cause::Calls => "calls",
            Cause::Time => "time",
            Cause::Output(_) => "output",
            Cause::Usage => "usage",
            _ => "error",
        });
        let status =
            if let Some(Cause::Exit(status)) = error.stopped_by() { Some(status) } else { None };
        let diagnostics = Wording::problems("", "", error.diagnostics(), units);
        Self { message: error.to_string(), diagnostics, reason, status }
    }
}
