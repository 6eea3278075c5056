//! The format of a `.corpus` file.
//!
//! A case is a line `=== name`, the input, a line of as many `-` as there were `=`, and what is
//! expected. Text before the first case is a comment, and so is what follows an expectation from a
//! line that begins with `#`. A name that ends in `[ast]`, `[check]` or `[run]` expects what that
//! command gives, and any other the syntax tree.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use langyard::{Ast, Checks, Diagnostic, Grammar, Limits, Report, Span, Style, internals};
use langyard_project::languages;

use crate::program;

/// A program that has gone wrong must not hold up the tests, or fill the corpus.
const MAX_STEPS: u64 = 100_000_000;
const MAX_MEMORY: usize = 1 << 30;
const MAX_OUTPUT: usize = 1 << 20;

pub struct Case<'text> {
    pub name: &'text str,
    /// Where its first line is.
    pub start: usize,
    /// Without the last line break, and with LF for each CRLF.
    pub input: String,
    /// Where the expectation lies, with the blank lines after it.
    pub expected: Range<usize>,
}

impl Case<'_> {
    /// What the grammar gives, with no blanks at the ends of lines, since editors remove those.
    pub fn result(&self, grammar: &Grammar) -> io::Result<String> {
        let mut lines = Vec::new();
        let report = Report::new("", &self.input);
        let diagnose = |lines: &mut Vec<u8>, diagnostics: &[Diagnostic]| {
            let rendered: Vec<String> =
                diagnostics.iter().map(|it| report.render(it, Style::Short)).collect();
            rendered
                .iter()
                .flat_map(|it| it.lines())
                .try_for_each(|line| writeln!(lines, "{}", line.strip_prefix(':').unwrap_or(line)))
        };
        let command = ["[ast]", "[check]", "[run]"].into_iter().find(|it| self.name.ends_with(it));
        match command.map(|command| (command, grammar.ast("", &self.input))) {
            None => {
                let tree = grammar.parse(&self.input);
                diagnose(&mut lines, tree.errors())?;
                tree.write_outline(&mut lines)?;
            }
            Some(("[check]", _)) if !grammar.has_actions() => {
                diagnose(&mut lines, &languages::check(grammar, &grammar.parse(&self.input)))?
            }
            Some((_, Err(error))) => writeln!(lines, "error: {error}")?,
            Some(("[ast]", Ok(ast))) => {
                diagnose(&mut lines, ast.errors()).and_then(|()| writeln!(lines, "{ast:#}"))?
            }
            Some(("[check]", Ok(ast))) => diagnose(&mut lines, &program::plain_host().check(&ast))?,
            Some((_, Ok(ast))) => match run(&ast, &mut lines) {
                Ok(0) => {}
                Ok(status) => writeln!(lines, "exit status {status}")?,
                Err(error) if error.diagnostics().is_empty() => writeln!(lines, "error: {error}")?,
                Err(error) => diagnose(&mut lines, error.diagnostics())?,
            },
        }
        // Such a line would end the expectation.
        let guard =
            |line: &str| if line.starts_with('#') || header(line).is_some() { "\\" } else { "" };
        let text = String::from_utf8_lossy(&lines);
        Ok(text.trim_end().lines().flat_map(|line| [guard(line), line.trim_end(), "\n"]).collect())
    }
}

fn run(ast: &Ast, lines: &mut Vec<u8>) -> Result<i64, langyard::Error> {
    let printed = Arc::new(Mutex::new(Vec::new()));
    let own = printed.clone();
    let write = move |line: &str| match own.lock() {
        Ok(mut printed) if printed.len() < MAX_OUTPUT => printed.write_all(line.as_bytes()),
        _ => Err(io::Error::other("a test may print 1 MiB")),
    };
    let limits = Limits::new().steps(MAX_STEPS).memory(MAX_MEMORY);
    let host = program::plain_host().output(write).limits(limits);
    if internals::is_checked_before_run(ast) {
        internals::require_no_errors(&host.checker(Checks::new()), ast)?;
    }
    let ended = host.compile(ast).and_then(|program| program.instance().run_as_command(()));
    printed.lock().iter_mut().for_each(|printed| lines.append(printed));
    ended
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
        cases.push(Case { name, start, input, expected });
    }
    Ok(cases)
}

/// The number of `=`, and the name.
fn header(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_start_matches('=');
    let width = line.len() - name.len();
    (width >= 3).then(|| (width, name.trim()))
}
