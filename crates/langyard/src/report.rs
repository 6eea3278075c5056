//! Diagnostics as text.

use std::sync::{Arc, Mutex, PoisonError};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use langyard_syntax::LineIndex;
use serde_json::{Value, json};

use crate::{Diagnostic, Label, Position, Severity, Source, Span};

/// Of a longer line, only this many bytes around the place are shown.
const CONTEXT_BYTES: usize = 400;

/// A label farther from the error than this many lines becomes a note.
const MAX_FOLDED_LINES: usize = 1_000;

/// Words diagnostics for one text, and those that name their own [`source`](Diagnostic::source).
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
    lines: Arc<LineIndex>,
    /// The other sources that diagnostics have named.
    others: Arc<Mutex<Vec<Indexed>>>,
}

type Indexed = (Arc<Source>, Arc<LineIndex>);

/// Lines of one text, with marks in them.
struct Excerpt<'a> {
    name: &'a str,
    text: String,
    first_line: usize,
    annotations: Vec<Annotation<'a>>,
    /// The place of the first mark as the renderer words it, which is wrong if its line is cut,
    /// and as it should.
    places: [String; 2],
}

/// The form in which a [`Report`] gives a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// With the source line and a caret.
    Human,
    /// The same, with a terminal's colours.
    Colored,
    /// One line: `FILE:LINE:COLUMN: error: MESSAGE`, and a `note:` for each frame of a traceback.
    Short,
    /// One line of JSON.
    Json,
}

impl<'a> Report<'a> {
    /// A report on `text`, which is called `name`.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, lines: Arc::new(LineIndex::new(text)), others: Arc::default() }
    }

    /// The diagnostic as text, with no line break after it.
    pub fn render(&self, diagnostic: &Diagnostic, style: Style) -> String {
        let report = self.on(diagnostic.source.as_ref());
        match style {
            Style::Human => report.human(diagnostic, &Renderer::plain()),
            Style::Colored => report.human(diagnostic, &Renderer::styled()),
            Style::Short => {
                let note = |frame: &Label| {
                    format!(
                        "\n{}: note: {}",
                        report.on(frame.source.as_ref()).place(frame.span),
                        frame.message
                    )
                };
                let message = diagnostic.message.replace('\r', "\\r").replace('\n', "\\n");
                let line = format!(
                    "{}: {}: {message}",
                    report.place(diagnostic.span),
                    diagnostic.severity
                );
                line + &diagnostic.trace.iter().map(note).collect::<String>()
            }
            Style::Json => report.json(diagnostic).to_string(),
        }
    }

    /// The line and column of a byte offset in the text.
    pub fn position(&self, offset: usize) -> Position {
        self.lines.position(self.text, offset)
    }

    /// The name of the text that `span` lies in, and the positions of its ends.
    #[doc(hidden)]
    pub fn region<'b>(
        &'b self,
        source: Option<&'b Arc<Source>>,
        span: Span,
    ) -> (&'b str, [Position; 2]) {
        let report = self.on(source);
        (report.name, [span.start, span.end].map(|it| report.position(it)))
    }

    /// The offset at which the line of another begins.
    #[doc(hidden)]
    pub fn line_start(&self, offset: usize) -> usize {
        self.lines.line(self.text, self.position(offset).line).start
    }

    /// The report on `source`, or with none, this one.
    fn on<'b>(&'b self, source: Option<&'b Arc<Source>>) -> Report<'b> {
        let Some(source) = source else { return self.clone() };
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        let known = others
            .iter()
            .find(|(other, _)| Arc::ptr_eq(other, source))
            .map(|(_, lines)| lines.clone());
        let lines = known.unwrap_or_else(|| {
            others.push_mut((source.clone(), Arc::new(LineIndex::new(&source.text)))).1.clone()
        });
        Report { name: &source.name, text: &source.text, lines, others: self.others.clone() }
    }

    fn place(&self, span: Span) -> String {
        format!("{}:{}", self.name, self.lines.position(self.text, span.start))
    }

    fn json(&self, diagnostic: &Diagnostic) -> Value {
        let placed = |report: &Report<'_>, span: Span, message: &str| {
            let position = report.lines.position(report.text, span.start);
            json!({
                "message": message,
                "file": report.name,
                "line": position.line,
                "column": position.column,
                "start": span.start,
                "end": span.end,
            })
        };
        let label =
            |label: &Label| placed(&self.on(label.source.as_ref()), label.span, &label.message);
        let mut value = placed(self, diagnostic.span, &diagnostic.message);
        value["severity"] = diagnostic.severity.to_string().into();
        diagnostic.code.iter().for_each(|code| value["code"] = code.as_ref().into());
        value["labels"] = diagnostic.labels.iter().map(label).collect();
        value["help"] = diagnostic.help.clone().into();
        value["expected"] = diagnostic.expected.clone().into();
        value["rules"] = diagnostic.rules.clone().into();
        value["suggestion"] = diagnostic.suggestion.clone().into();
        value["trace"] = diagnostic.trace.iter().map(label).collect();
        value
    }

    fn human(&self, diagnostic: &Diagnostic, renderer: &Renderer) -> String {
        let position = self.lines.position(self.text, diagnostic.span.start);
        let mut marks = vec![(diagnostic.span, None)];
        let named = |index: usize| {
            let level = [Level::ERROR, Level::WARNING, Level::NOTE, Level::HELP][index].clone();
            diagnostic.headings.iter().fold(level, |level, it| level.with_name(it[index].as_str()))
        };
        let [error, warning, note, help] = std::array::from_fn(named);
        let (mut notes, mut apart) = (Vec::new(), Vec::new());
        for label @ Label { span, message, source, .. } in &diagnostic.labels {
            let place =
                self.lines.position(self.text, if source.is_some() { 0 } else { span.start });
            let is_near = match place.line.abs_diff(position.line) {
                0 => span.start.abs_diff(diagnostic.span.start) <= CONTEXT_BYTES,
                lines => lines <= MAX_FOLDED_LINES,
            };
            match is_near {
                _ if source.is_some() => apart.push((label, message.clone())),
                true => marks.push((*span, Some(message.as_str()))),
                false => notes.push(note.clone().message(format!("at {place}: {message}"))),
            }
        }
        apart.extend(
            diagnostic
                .trace
                .iter()
                .zip(1..)
                .map(|(frame, number)| (frame, format!("{number}. {}", frame.message))),
        );
        notes.extend(diagnostic.help.iter().map(|text| help.clone().message(text)));

        let mut excerpts = vec![self.excerpt(&marks)];
        excerpts.extend(
            apart
                .iter()
                .map(|(label, _)| self.on(label.source.as_ref()).excerpt(&[(label.span, None)])),
        );
        let level = if diagnostic.severity == Severity::Warning { warning } else { error };
        let own = Group::with_title(level.primary_title(&diagnostic.message))
            .element(excerpts[0].snippet());
        let mut groups = vec![own.elements(notes)];
        groups.extend(apart.iter().zip(&excerpts[1..]).map(|((_, title), excerpt)| {
            Group::with_title(note.clone().primary_title(title)).element(excerpt.snippet())
        }));
        let (mut rendered, mut done) = (renderer.render(&groups), 0);
        for Excerpt { places: [shown, right], .. } in &excerpts {
            if let Some(start) = rendered[done..].find(shown).map(|found| done + found) {
                rendered.replace_range(start..start + shown.len(), right);
                done = start + right.len();
            }
        }
        rendered
    }

    /// The renderer knows neither a lone CR nor a huge line, so it gets an excerpt. The first mark
    /// is the main one.
    fn excerpt<'b>(&self, marks: &[(Span, Option<&'b str>)]) -> Excerpt<'b>
    where
        'a: 'b,
    {
        let lines: Vec<usize> =
            marks.iter().map(|(span, _)| self.lines.position(self.text, span.start).line).collect();
        let first_line = lines.iter().copied().min().unwrap_or(1);
        let (mut text, mut annotations, mut shown_column) = (String::new(), Vec::new(), 1);
        for line in first_line..=lines.iter().copied().max().unwrap_or(1) {
            let mut on_line = marks
                .iter()
                .zip(&lines)
                .filter(|&(_, &own)| own == line)
                .map(|(mark, _)| mark)
                .peekable();
            let shown = self.around(line, on_line.peek().map_or(0, |(span, _)| span.start));
            let inside =
                |offset: usize| self.text.floor_char_boundary(offset).clamp(shown.start, shown.end);
            for &(span, label) in on_line {
                let [start, end] = [span.start, span.end.max(span.start)].map(inside);
                let kind =
                    if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
                let moved = |offset: usize| text.len() + offset - shown.start;
                annotations.push(kind.span(moved(start)..moved(end)).label(label));
                if label.is_none() {
                    shown_column += self.text[shown.start..start].chars().count();
                }
            }
            text.extend([&self.text[shown.range()], "\n"]);
        }
        let places = [format!("{}:{}:{shown_column}", self.name, lines[0]), self.place(marks[0].0)];
        Excerpt { name: self.name, text, first_line, annotations, places }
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

impl Excerpt<'_> {
    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let snippet = Snippet::source(&self.text).path(self.name).line_start(self.first_line);
        snippet.annotations(self.annotations.iter().cloned())
    }
}
