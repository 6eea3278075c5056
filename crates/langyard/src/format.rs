//! Laying a text out anew.

use crate::concrete::{Reading, faults_in};
use crate::{Error, Grammar, Span};

/// How to format, for [`Grammar::format_with`].
#[derive(Clone, Copy, Debug, Default)]
pub struct FormatOptions {
    width: Option<u32>,
    range: Option<Span>,
}

impl FormatOptions {
    /// All of the text, at the grammar's own width.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fits lines to so many columns.
    #[must_use]
    pub fn width(self, columns: u32) -> Self {
        Self { width: Some(columns), ..self }
    }

    /// Changes only the lines that a part of the text touches, with those that they are joined to.
    #[must_use]
    pub fn range(self, part: Span) -> Self {
        Self { range: Some(part), ..self }
    }
}

impl Grammar {
    /// The text with other blanks and line breaks, and the same tree and comments.
    ///
    /// # Errors
    ///
    /// If the text has syntax errors, or the grammar is not in the `.yard` notation.
    pub fn format(&self, text: &str) -> Result<String, Error> {
        self.format_with(text, FormatOptions::new())
    }

    /// The same at another width, or for a part of the text.
    ///
    /// # Errors
    ///
    /// As for [`Self::format`].
    pub fn format_with(&self, text: &str, options: FormatOptions) -> Result<String, Error> {
        if !self.checked().grammar.notation.has_ordered_choice {
            return Err(crate::concrete::needs_yard(self.checked(), "formatting needs"));
        }
        let reading = Reading::new(self, false)?;
        let format = |tree| {
            langyard_rewrite::format::format(&reading, &tree, options.width, options.range)
                .map_err(|it| vec![*it])
        };
        reading.tree(text).and_then(format).map_err(|faults| faults_in("input", text, faults))
    }
}
