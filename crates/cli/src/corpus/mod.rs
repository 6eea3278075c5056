//! The format of a `.corpus` file.
//!
//! A case is a line `=== name`, the input, a line of as many `-` as there were `=`, and what is
//! expected. Text before the first case is a comment, and so is what follows an expectation from a
//! line that begins with `#`. The end of a name, such as `[run]`, says what is expected.

mod fixture;

use std::ops::Range;

use langyard::{Diagnostic, Span, internals};

pub use fixture::Fixture;

const MODES: [(&str, Mode); 5] = [
    ("ast", Mode::Ast),
    ("check", Mode::Check),
    ("format", Mode::Format),
    ("model", Mode::Model),
    ("run", Mode::Run),
];

/// The command whose result a case expects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Parse,
    Ast,
    Check,
    Format,
    Model,
    Run,
}

pub struct Case<'text> {
    pub name: &'text str,
    pub mode: Mode,
    /// The JSON object that follows `run`, or an empty one.
    pub facts: &'text str,
    /// Where its first line is.
    pub start: usize,
    /// Without the last line break, and with LF for each CRLF.
    pub input: String,
    /// Where the expectation lies, with the blank lines after it.
    pub expected: Range<usize>,
}

pub fn cases(text: &str) -> Result<Vec<Case<'_>>, Box<Diagnostic>> {
    let starts = text
        .split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
    let mut lines = starts.skip_while(|(_, line)| header(line).is_none()).peekable();
    let mut cases = Vec::new();
    while let Some((start, first)) = lines.next() {
        let (width, name) = header(first).expect("the lines before a header have been taken");
        let divider = "-".repeat(width);
        let ends_input = |(_, line): &(usize, &str)| {
            line.trim_end() == divider || header(line).is_some_and(|(other, _)| other == width)
        };
        let Some((input_end, line)) =
            lines.find(ends_input).filter(|(_, line)| line.starts_with('-'))
        else {
            let span = Span::new(start, start + first.trim_end().len());
            return Err(Diagnostic::error(
                span,
                format!("this case has no line `{divider}` after its input"),
            )
            .into());
        };
        while lines.next_if(|(_, line)| header(line).is_none() && !line.starts_with('#')).is_some()
        {
        }
        let mut input = text[start + first.len()..input_end].replace("\r\n", "\n");
        input.pop();
        let expected = input_end + line.len()..lines.peek().map_or(text.len(), |&(next, _)| next);
        while lines.next_if(|(_, line)| header(line).is_none()).is_some() {}
        let marked = name.strip_suffix(']').and_then(|it| {
            it.rsplit_once("[run ")
                .map(|it| ("run", it.1))
                .or_else(|| Some((it.rsplit_once('[')?.1, "{}")))
        });
        let (word, facts) = marked.unwrap_or(("", "{}"));
        let mode = MODES.iter().find(|it| it.0 == word).map(|it| it.1);
        if let (None, Some(meant)) = (mode, internals::closest(word, MODES.map(|it| it.0))) {
            let span = Span::new(start, start + first.trim_end().len());
            return Err(Diagnostic::error(span, format!("there is no kind `{word}`"))
                .did_you_mean(Some(meant))
                .into());
        }
        cases.push(Case { name, mode: mode.unwrap_or(Mode::Parse), facts, start, input, expected });
    }
    Ok(cases)
}

/// The number of `=`, and the name.
fn header(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_start_matches('=');
    let width = line.len() - name.len();
    (width >= 3).then(|| (width, name.trim()))
}
