//! Grammars in the notations of other tools.

use std::sync::Arc;

use crate::{Count, Diagnostic, Error, Grammar, Loader, Notation, Source};

/// A grammar in the `.yard` notation, from [`Grammar::to_yard`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Converted {
    /// The new grammar.
    pub text: String,
    /// How its trees differ, with places in the old one.
    pub warnings: Vec<Diagnostic>,
}

impl Grammar {
    /// Loads a grammar in any notation. For one that needs other files, see [`Loader`].
    ///
    /// # Errors
    ///
    /// If the grammar has faults. [`Error::diagnostics`] lists them.
    pub fn from_text(notation: Notation, source: &str) -> Result<Self, Error> {
        Loader::new().notation(notation).load("grammar", source)
    }

    /// The notation that it is written in.
    pub fn notation(&self) -> Notation {
        self.checked().grammar.notation.id
    }

    /// Those of the [warnings](Self::warnings) that say where the grammar does something else here
    /// than it seems to, or than it does in the tool that it was written for.
    #[doc(hidden)]
    pub fn caveats(&self) -> Vec<Diagnostic> {
        let grammar = &self.checked().grammar;
        grammar.modules.locate_all(grammar.caveats.clone())
    }

    /// The number of ways to read `text`. For a PEG, it is at most 1.
    ///
    /// # Errors
    ///
    /// If counting would take too much work.
    pub fn count_derivations(&self, text: &str) -> Result<Count, Error> {
        let Some(general) = self.general() else {
            let errors = self.parse(text).errors().to_vec();
            return Ok(Count { number: Some(u8::from(errors.is_empty()).into()), errors });
        };
        let (number, errors) = general.count(text).map_err(|refusal| {
            Error::in_source(&Arc::new(Source::new("input", text)), vec![*refusal])
        })?;
        Ok(Count { number, errors })
    }

    /// Converts a grammar of bnf-parser or pest. But for its warnings, it accepts the same texts, from
    /// the rule that the grammar starts at by itself.
    ///
    /// # Errors
    ///
    /// If it is in another notation, or has what `.yard` cannot say, such as pest's stack.
    pub fn to_yard(&self) -> Result<Converted, Error> {
        let checked = self.checked();
        let notation = checked.grammar.notation;
        if !notation.is_foreign() {
            return Err(Error::new("the grammar is in the `.yard` notation already"));
        }
        if !notation.converts_to_yard() {
            return Err(Error::new(format!(
                "a `.{}` grammar cannot be converted, since it is no PEG",
                notation.ending
            )));
        }
        let (text, warnings) = checked
            .to_yard()
            .map_err(|faults| Error::in_source(checked.grammar.modules.root(), faults))?;
        Ok(Converted { text, warnings })
    }
}
