//! Diagnostics as text.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use langyard_syntax::LineIndex;
use serde_json::{Value, json};

use crate::{Diagnostic, Label, Severity, Span};

/// Of a longer line, only this many bytes around the place are shown.
const CONTEXT_BYTES: usize = 400;

/// A label farther from the error than this many lines becomes a note.
const MOST_FOLDED_LINES: usize = 1_000;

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
        let position = self.lines.position(self.text, diagnostic.span.start);
        let mut marks = vec![(position.line, diagnostic.span, None)];
        let mut notes = Vec::new();
        for Label { span, message, .. } in &diagnostic.labels {
            let place = self.lines.position(self.text, span.start);
            let is_near = match place.line.abs_diff(position.line) {
                0 => span.start.abs_diff(diagnostic.span.start) <= CONTEXT_BYTES,
                lines => lines <= MOST_FOLDED_LINES,
            };
            match is_near {
                true => marks.push((place.line, *span, Some(message))),
                false => notes.push(Level::NOTE.message(format!("at {place}: {message}"))),
            }
        }
        // The renderer knows neither a lone CR nor a huge line, so it gets an excerpt.
        let lines = || marks.iter().map(|&(line, ..)| line);
        let first_line = lines().min().unwrap_or(1);
        let (mut excerpt, mut annotations, mut shown_column) = (String::new(), Vec::new(), 1);
        for line in first_line..=lines().max().unwrap_or(1) {
            let mut on_line = marks.iter().filter(|mark| mark.0 == line).peekable();
            let shown = self.around(line, on_line.peek().map_or(0, |mark| mark.1.start));
            let inside =
                |offset: usize| self.text.floor_char_boundary(offset).clamp(shown.start, shown.end);
            for &(_, span, label) in on_line {
                let [start, end] = [span.start, span.end.max(span.start)].map(inside);
                let kind =
                    if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
                let moved = |offset: usize| excerpt.len() + offset - shown.start;
                annotations.push(kind.span(moved(start)..moved(end)).label(label));
                if label.is_none() {
                    shown_column += self.text[shown.start..start].chars().count();
                }
            }
            excerpt.extend([&self.text[shown.range()], "\n"]);
        }
        let level =
            if diagnostic.severity == Severity::Warning { Level::WARNING } else { Level::ERROR };
        let snippet = Snippet::source(&excerpt)
            .path(self.name)
            .line_start(first_line)
            .annotations(annotations);
        notes.extend(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
        let group = Group::with_title(level.primary_title(&diagnostic.message))
            .element(snippet)
            .elements(notes);
        let shown_place = format!("{}:{}:{shown_column}", self.name, position.line);
        renderer.render(&[group]).replacen(&shown_place, &format!("{}:{position}", self.name), 1)
    }

    /// The part of `line` that is near `offset`.
    fn around(&self, line: usize, offset: usize) -> Span {
        let line = self.lines.line(self.text, line);
        let offset = offset.clamp(line.start, line.end);
        let clamp =
            |offset: usize| self.text.floor_char_boundary(offset.clamp(line.start, line.end));
        Span::new(clamp(offset.saturating_sub(CONTEXT_BYTES)), clamp(offset + CONTEXT_BYTES))
    }
}
