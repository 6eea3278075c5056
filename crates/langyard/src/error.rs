//! Why something could not be done.

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "grammars")]
use langyard_runtime::{Cause, Failure};

use crate::{Diagnostic, Report, Source, Style};

/// Why a grammar could not be loaded, a text parsed strictly, a program could not be compiled or run, or something else
/// could not be done as asked.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Default)]
struct Details {
    message: String,
    diagnostics: Vec<Diagnostic>,
    #[cfg(feature = "grammars")]
    cause: Option<Cause>,
}

impl Error {
    /// An error with just a message, for a [rewrite](crate::Ast::rewrite) to return.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// What is wrong in the grammar or the program, each with its place and its
    /// [`source`](Diagnostic::source). There are none if the fault has no place, such as an unknown
    /// rule to start from.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// What is wrong, without its place. Of several faults, it is the first.
    pub fn message(&self) -> &str {
        self.diagnostics().first().map_or(&self.0.message, |it| &it.message)
    }

    /// What ended a run or a call, if this error comes from one.
    #[cfg(feature = "grammars")]
    pub fn stopped_by(&self) -> Option<Cause> {
        self.0.cause
    }

    /// The diagnostics as a [`Report`] words them, or else the message.
    pub fn render(&self, style: Style) -> String {
        let gap = if matches!(style, Style::Human | Style::Colored) { "\n\n" } else { "\n" };
        let report = Report::new("", "");
        let parts: Vec<String> =
            self.diagnostics().iter().map(|it| report.render(it, style)).collect();
        match style {
            _ if !parts.is_empty() => parts.join(gap),
            Style::Json => {
                serde_json::json!({ "severity": "error", "message": self.0.message }).to_string()
            }
            _ => format!("error: {}", self.0.message),
        }
    }

    /// Those of `diagnostics` that name no source lie in `source`.
    pub(crate) fn in_source(source: &Arc<Source>, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.iter_mut().for_each(|it| _ = it.source.get_or_insert_with(|| source.clone()));
        Self(Box::new(Details { diagnostics, ..Details::default() }))
    }

    #[cfg(feature = "grammars")]
    #[cold]
    #[expect(clippy::boxed_local, reason = "it is what `map_err` is handed")]
    pub(crate) fn of_run(failure: Box<Failure>) -> Self {
        let diagnostics = failure.diagnostics();
        Self(Box::new(Details {
            message: failure.message,
            diagnostics,
            cause: Some(failure.cause),
        }))
    }

    /// Moves an error out of the language's own files, to the place where the program has called them.
    #[cfg(feature = "grammars")]
    pub(crate) fn outside(mut self, preludes: &[String]) -> Self {
        let is_own = |source: &Arc<Source>| preludes.contains(&source.name);
        if let Some(error) = self.0.diagnostics.first_mut()
            && let Some(inner) = error.source.clone().filter(is_own)
            && let Some(last) =
                error.trace.iter().rposition(|it| it.source.as_ref().is_some_and(|it| !is_own(it)))
        {
            let position = Report::new("", &inner.text).position(error.span.start);
            error.help = Some(format!("it was raised at {}:{position}", inner.name));
            let call = error.trace.drain(last..).next().expect("it has that frame");
            (error.span, error.source) = (call.span, call.source);
            error
                .trace
                .iter_mut()
                .for_each(|it| _ = it.source.get_or_insert_with(|| inner.clone()));
        }
        self
    }

    /// The same error in other words.
    #[doc(hidden)]
    #[must_use]
    pub fn reworded(mut self, word: impl Fn(&Diagnostic) -> Diagnostic) -> Self {
        self.0.diagnostics.iter_mut().for_each(|it| *it = word(it));
        self.0.message = word(&Diagnostic::error(crate::Span::default(), &self.0.message)).message;
        self
    }

    /// Says of a traceback that it is not whole, if the program has tail calls.
    #[cfg(feature = "grammars")]
    pub(crate) fn with_tail_calls(mut self, has_any: bool) -> Self {
        let innermost = self.0.diagnostics.first_mut().and_then(|it| it.trace.last_mut());
        innermost
            .filter(|_| has_any)
            .into_iter()
            .for_each(|it| it.message += "; any tail calls are left out");
        self
    }
}

/// A line for each diagnostic, or else the message.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.diagnostics() {
            [] => formatter.write_str(&self.0.message),
            _ => formatter.write_str(&self.render(Style::Short)),
        }
    }
}

/// The same as `Display`, since this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
