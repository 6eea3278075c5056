//! Errors and warnings, as data.

use std::fmt;
use std::sync::Arc;

use crate::Span;

/// Something wrong with a text or a grammar, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// The name of its kind, such as `undeclared-name`, which no release or locale changes. The
    /// command and the language server set it, and a check script may.
    pub code: Option<std::borrow::Cow<'static, str>>,
    /// Other words for `error`, `warning`, `note` and `help`.
    #[doc(hidden)]
    pub headings: Option<Arc<[String; 4]>>,
    /// One line that says what is wrong.
    pub message: String,
    /// Where it is wrong. The span is empty where something is missing.
    pub span: Span,
    /// Other places that explain it.
    pub labels: Vec<Label>,
    /// How to put it right.
    pub help: Option<String>,
    /// The text that is probably meant in place of that of `span`.
    pub suggestion: Option<String>,
    /// For a syntax error, what could have come here, as the message words it.
    pub expected: Vec<String>,
    /// For a syntax error, the rules that enclose it, outermost first.
    pub rules: Vec<String>,
    /// For an error at run time, the imports and calls that led to it, outermost first.
    pub trace: Vec<Label>,
    /// The text in which `span` lies, where that is not evident: a module of a grammar, say.
    pub source: Option<Arc<Source>>,
}

/// A text with a name.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// What messages call it, which is usually the path of its file.
    pub name: String,
    /// The text.
    pub text: String,
}

impl Source {
    /// The text `text`, called `name`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The text cannot be used as it is.
    Error,
    /// The text works, but probably not as meant.
    Warning,
}

/// A second place that a [`Diagnostic`] points at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What it has to do with the diagnostic.
    pub message: String,
    /// The text that is probably meant in place of that of `span`.
    pub suggestion: Option<String>,
    /// The text in which `span` lies, if it is not that of the diagnostic.
    pub source: Option<Arc<Source>>,
}

impl Label {
    /// A place in the text of the diagnostic.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), suggestion: None, source: None }
    }
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: None,
            headings: None,
            message: message.into(),
            span,
            labels: Vec::new(),
            help: None,
            suggestion: None,
            expected: Vec::new(),
            rules: Vec::new(),
            trace: Vec::new(),
            source: None,
        }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Whether it is an error, and not just a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Adds a second place.
    #[must_use]
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label::new(span, message));
        self
    }

    /// Asks whether `meant` is meant, if there is such a text, and makes it the suggestion.
    #[doc(hidden)]
    #[must_use]
    pub fn did_you_mean(mut self, meant: Option<&str>) -> Self {
        self.message.extend(meant.map(|meant| format!("; did you mean `{meant}`?")));
        Self { suggestion: meant.map(str::to_owned), ..self }
    }

    /// Sets the advice on how to put it right.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}
