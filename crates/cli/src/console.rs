//! What goes to standard error, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use langyard::{Diagnostic, Report, Severity, Style};
use langyard_messages::{Wording, Wordings};

use crate::args::DiagnosticStyle;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success,
    /// The input has errors.
    Rejected,
    /// The work could not be done: bad usage, an unreadable file or a faulty grammar.
    Unable,
    /// What a program asked for.
    Chosen(u8),
}

/// Text for standard error.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    pub status: Status,
    pub text: String,
}

/// Why a command ended early.
pub enum Failure {
    Reported(Messages),
    Output(io::Error),
}

#[derive(Clone, Copy)]
pub struct Console {
    style: Style,
    pub wordings: &'static Wordings,
}

impl Console {
    pub fn new(style: DiagnosticStyle, locale: Option<String>) -> Self {
        let style = match style {
            DiagnosticStyle::Human if AutoStream::choice(&io::stderr()) == ColorChoice::Never => {
                Style::Human
            }
            DiagnosticStyle::Human => Style::Colored,
            DiagnosticStyle::Short => Style::Short,
            DiagnosticStyle::Json => Style::Json,
        };
        Self { style, wordings: Box::leak(Box::new(Wordings::new(locale, None))) }
    }

    /// That of the project which the file lies in.
    pub fn wording(self, file: &str) -> Arc<Wording> {
        self.wordings.for_file(file, |why| _ = self.warning(why).print())
    }

    pub fn is_for_people(self) -> bool {
        matches!(self.style, Style::Human | Style::Colored)
    }

    /// The same console, but with no more than a line for each diagnostic.
    pub fn brief(self) -> Self {
        if self.is_for_people() { Self { style: Style::Short, ..self } } else { self }
    }

    /// `diagnostics` about a text. They have the status `if_errors` unless all are warnings.
    pub fn diagnostics(
        self,
        name: &str,
        text: &str,
        diagnostics: &[Diagnostic],
        if_errors: Status,
    ) -> Messages {
        if diagnostics.is_empty() {
            return Messages::default();
        }
        // An error in a prelude is worded as the program that has met it is.
        let first = &diagnostics[0];
        let outermost =
            first.trace.first().and_then(|it| it.source.as_ref()).or(first.source.as_ref());
        let wording =
            self.wording(outermost.filter(|_| text.is_empty()).map_or(name, |it| &it.name));
        let headings = Report::HEADINGS.map(|it| wording.phrase(it));
        let report = Report::new(name, text).with_headings(headings.each_ref().map(String::as_str));
        let render = |english| match wording.is_plain() && self.style != Style::Json {
            true => report.render(english, self.style),
            false => report.render(&wording.diagnostic(english), self.style),
        };
        let ending = if self.is_for_people() { "\n\n" } else { "\n" };
        let has_errors =
            diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        Messages {
            status: if has_errors { if_errors } else { Status::Success },
            text: diagnostics.iter().map(|diagnostic| render(diagnostic) + ending).collect(),
        }
    }

    /// An error of the library. If it has a place, its status is `if_placed`.
    pub fn error(self, error: &langyard::Error, name: &str, if_placed: Status) -> Messages {
        match error.diagnostics() {
            [] => self.unable(format!("{name}: {error}")),
            faults => self.diagnostics(name, "", faults, if_placed),
        }
    }

    /// An error of a command that works on a project.
    pub fn refusal(self, error: &langyard::Error) -> Messages {
        match error.diagnostics() {
            [] => Messages { status: Status::Rejected, ..self.unable(error) },
            faults => self.diagnostics("", "", faults, Status::Rejected),
        }
    }

    /// An error that has no place in a text.
    pub fn unable(self, message: impl Display) -> Messages {
        Messages { status: Status::Unable, text: self.placeless("error", message) }
    }

    pub fn warning(self, message: impl Display) -> Messages {
        Messages { status: Status::Success, text: self.placeless("warning", message) }
    }

    fn placeless(self, severity: &str, message: impl Display) -> String {
        let json = || serde_json::json!({ "severity": severity, "message": message.to_string() });
        if self.style == Style::Json {
            format!("{}\n", json())
        } else {
            format!("{severity}: {message}\n")
        }
    }
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Rejected => 1,
            Self::Unable => 2,
            Self::Chosen(code) => code,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}

impl Messages {
    pub fn print(&self) -> Status {
        // If standard error is closed, there is nobody left to tell.
        _ = AutoStream::always(io::stderr().lock()).write_all(self.text.as_bytes());
        self.status
    }
}

impl From<Messages> for Failure {
    fn from(messages: Messages) -> Self {
        Self::Reported(messages)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
