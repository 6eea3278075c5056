//! Diagnostics as text.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use langyard_syntax::LineIndex;
use serde_json::{Value, json};

use crate::{Diagnostic, Severity, Span};

/// Of a longer line, only this many bytes around the place are shown.
const CONTEXT_BYTES: usize = 400;

/// Words diagnostics for one text.
///
/// ```
/// use langyard::{Grammar, Report, Style};
///
/// let text = "[1, 2";
/// let tree = Grammar::bundled("json").unwrap().parse(text);
/// assert_eq!(
///     Report::new("a.json", text).render(&tree.errors()[0], Style::Short),
///     "a.json:1:6: error: expected `,` or `]`, found the end of the input",
/// );
/// ```
#[derive(Clone, Debug)]
pub struct Report<'a> {
    name: &'a str,
    text: &'a str,
    lines: LineIndex,
}

/// The form in which a [`Report`] gives a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// With the source line and a caret.
    Human,
    /// The same, with a terminal's colours.
    Colored,
    /// One line: `FILE:LINE:COLUMN: error: MESSAGE`.
    Short,
    /// One line of JSON.
    Json,
}

impl<'a> Report<'a> {
    /// A report on `text`, which is called `name`.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, lines: LineIndex::new(text) }
    }

    /// The diagnostic as text, with no line break after it.
    pub fn render(&self, diagnostic: &Diagnostic, style: Style) -> String {
        match style {
            Style::Human => self.human(diagnostic, &Renderer::plain()),
            Style::Colored => self.human(diagnostic, &Renderer::styled()),
            Style::Short => {
                let position = self.lines.position(self.text, diagnostic.span.start);
                format!("{}:{position}: {}: {diagnostic}", self.name, diagnostic.severity)
            }
            Style::Json => self.json(diagnostic).to_string(),
        }
    }

    fn json(&self, diagnostic: &Diagnostic) -> Value {
        let placed = |span: Span, message: &str| {
            let position = self.lines.position(self.text, span.start);
            json!({
                "message": message,
                "line": position.line,
                "column": position.column,
                "start": span.start,
                "end": span.end,
            })
        };
        let mut value = placed(diagnostic.span, &diagnostic.message);
        value["file"] = self.name.into();
        value["severity"] = diagnostic.severity.to_string().into();
        value["labels"] =
            diagnostic.labels.iter().map(|label| placed(label.span, &label.message)).collect();
        value["help"] = diagnostic.help.clone().into();
        value["expected"] = diagnostic.expected.clone().into();
        value["rules"] = diagnostic.rules.clone().into();
        value
    }

    fn human(&self, diagnostic: &Diagnostic, renderer: &Renderer) -> String {
        let level =
            if diagnostic.severity == Severity::Warning { Level::WARNING } else { Level::ERROR };
        let position = self.lines.position(self.text, diagnostic.span.start);
        let origin = Origin::path(self.name).line(position.line).char_column(position.column);
        let labels =
            diagnostic.labels.iter().map(|label| (label.span, Some(label.message.as_str())));
        // The renderer gets one line at a time, since it knows neither a lone CR nor a huge line.
        let mut snippets = BTreeMap::new();
        for (span, label) in [(diagnostic.span, None)].into_iter().chain(labels) {
            let line = self.lines.position(self.text, span.start).line;
            let (shown, marks) =
                snippets.entry(line).or_insert_with(|| (self.around(line, span.start), Vec::new()));
            let inside = |offset: usize| {
                self.text.floor_char_boundary(offset).clamp(shown.start, shown.end) - shown.start
            };
            let kind =
                if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            if label.is_none() || (shown.start..=shown.end).contains(&span.start) {
                marks.push(
                    kind.span(inside(span.start)..inside(span.end.max(span.start))).label(label),
                );
            }
        }
        let snippets = snippets.into_iter().map(|(line, (shown, marks))| {
            Snippet::source(&self.text[shown.range()]).line_start(line).annotations(marks)
        });
        let group = Group::with_title(level.primary_title(&diagnostic.message))
            .element(origin)
            .elements(snippets);
        renderer
            .render(&[group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)))])
    }

    /// The part of `line` that is near `offset`.
    fn around(&self, line: usize, offset: usize) -> Span {
        let line = self.lines.line(self.text, line);
        let clamp =
            |offset: usize| self.text.floor_char_boundary(offset.clamp(line.start, line.end));
        Span::new(
            clamp(offset.saturating_sub(CONTEXT_BYTES)),
            clamp(offset.saturating_add(CONTEXT_BYTES)),
        )
    }
}
