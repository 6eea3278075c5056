//! What goes to standard error, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use langyard::{Diagnostic, Report, Severity, Style};
use langyard_messages::{Wording, Wordings};
use serde_json::{Value, json};

use crate::args::DiagnosticStyle;
use crate::sarif::{self, Log};
use crate::{progress, watch};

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
    /// The same for a log, which takes it when it is printed.
    logged: Option<(&'static Log, Vec<Value>)>,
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
    log: Option<&'static Log>,
    denies_warnings: bool,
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
        Self {
            style,
            wordings: Box::leak(Box::new(Wordings::new(locale, None))),
            log: None,
            denies_warnings: false,
        }
    }

    /// The same console, for which a warning may be a failure too.
    pub fn denying_warnings(self, denies: bool) -> Self {
        Self { denies_warnings: self.denies_warnings || denies, ..self }
    }

    /// The same console, which also adds to `log` whatever is printed.
    pub fn logging(self, log: &'static Log) -> Self {
        Self { log: Some(log), ..self }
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
        watch::note(diagnostics.iter().filter_map(|it| Some(&it.source.as_ref()?.name)));
        // An error in a prelude is worded as the program that has met it is.
        let first = &diagnostics[0];
        let outermost =
            first.trace.first().and_then(|it| it.source.as_ref()).or(first.source.as_ref());
        let wording =
            self.wording(outermost.filter(|_| text.is_empty()).map_or(name, |it| &it.name));
        let report = Report::new(name, text);
        let render = |english| match wording.is_plain() && self.style != Style::Json {
            true => report.render(english, self.style),
            false => report.render(&wording.diagnostic(english), self.style),
        };
        let ending = if self.is_for_people() { "\n\n" } else { "\n" };
        let has_errors =
            diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let if_warnings = if self.denies_warnings { Status::Rejected } else { Status::Success };
        Messages {
            status: if has_errors { if_errors } else { if_warnings },
            text: diagnostics.iter().map(|diagnostic| render(diagnostic) + ending).collect(),
            logged: self.log.map(|log| {
                let result = |it| sarif::result(&report, &wording.diagnostic(it));
                (log, diagnostics.iter().map(result).collect())
            }),
        }
    }

    /// An error of the library. If it has a place, its status is `if_placed`.
    pub fn error(self, error: &langyard::Error, name: &str, if_placed: Status) -> Messages {
        match error.diagnostics() {
            [] => self.unable_on(name, format!("{name}: {error}")),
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
        Messages { status: Status::Unable, ..self.placeless("error", None, message) }
    }

    /// The same, about a file as a whole.
    pub fn unable_on(self, file: &str, message: impl Display) -> Messages {
        Messages { status: Status::Unable, ..self.placeless("error", Some(file), message) }
    }

    pub fn warning(self, message: impl Display) -> Messages {
        self.placeless("warning", None, message)
    }

    pub fn note(self, message: impl Display) -> Messages {
        self.placeless("note", None, message)
    }

    fn placeless(self, severity: &str, file: Option<&str>, message: impl Display) -> Messages {
        let message = message.to_string();
        let text = if self.style == Style::Json {
            let mut json = json!({ "severity": severity, "message": message });
            file.into_iter().for_each(|file| json["file"] = file.into());
            format!("{json}\n")
        } else {
            format!("{severity}: {message}\n")
        };
        let logged = self.log.map(|log| (log, vec![sarif::notification(severity, &message)]));
        Messages { status: Status::Success, text, logged }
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
    pub fn plain(status: Status, text: String) -> Self {
        Self { status, text, logged: None }
    }

    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    pub fn print(&self) -> Status {
        self.logged.iter().for_each(|(log, entries)| log.add(entries));
        if !self.text.is_empty() {
            let write = || AutoStream::always(io::stderr().lock()).write_all(self.text.as_bytes());
            // If standard error is closed, there is nobody left to tell.
            _ = progress::aside(true, write);
        }
        self.status
    }
}

impl Failure {
    /// The status of work that has ended, early or not, unless the output is broken.
    pub fn print_reported(ended: Result<Status, Self>) -> io::Result<Status> {
        match ended {
            Ok(status) => Ok(status),
            Err(Self::Reported(messages)) => Ok(messages.print()),
            Err(Self::Output(error)) => Err(error),
        }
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
