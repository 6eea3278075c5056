//! Grammars in the notations of other tools.

use std::path::Path;
use std::sync::Arc;

use langyard_grammar::ir;

use crate::{Count, Diagnostic, Error, Grammar, Loader, Source};

/// The way in which a grammar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// This crate's own.
    Yard,
    /// bnf-parser's, as text or as the JSON that its `serialize()` gives.
    Bnf,
    /// pest's.
    Pest,
    /// nearley's. Its choices have no order, so it runs on an Earley engine, which does not recover.
    Nearley,
}

/// A grammar in the `.yard` notation, from [`Grammar::to_yard`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Converted {
    /// The new grammar.
    pub text: String,
    /// How its trees differ, with places in the old one.
    pub warnings: Vec<Diagnostic>,
}

const ALL: [(Notation, ir::Notation); 4] = [
    (Notation::Yard, ir::Notation::Yard),
    (Notation::Bnf, ir::Notation::Bnf),
    (Notation::Pest, ir::Notation::Pest),
    (Notation::Nearley, ir::Notation::Nearley),
];

impl Notation {
    /// The notation of a file whose name ends in `.yard`, `.bnf`, `.pest` or `.ne`.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        langyard_grammar::files::notation_of(path.as_ref()).map(Self::of)
    }

    fn of(inner: ir::Notation) -> Self {
        ALL.into_iter().find(|it| it.1 == inner).map_or(Self::Yard, |it| it.0)
    }

    pub(crate) fn inner(self) -> ir::Notation {
        ALL[self as usize].1
    }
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
        Notation::of(self.checked().grammar.notation)
    }

    /// Those of the [warnings](Self::warnings) that say where the grammar does something else here
    /// than it seems to, or than it does in the tool that it was written for.
    #[doc(hidden)]
    pub fn caveats(&self) -> Vec<Diagnostic> {
        let grammar = &self.checked().grammar;
        grammar.modules.locate_all(grammar.caveats.clone())
    }

    /// The number of ways to read `text`. Only in nearley's notation can it be more than 1.
    ///
    /// # Errors
    ///
    /// If counting would take too much work.
    pub fn count_derivations(&self, text: &str) -> Result<Count, Error> {
        let Some(earley) = self.earley() else {
            let errors = self.parse(text).errors().to_vec();
            return Ok(Count { number: Some(u8::from(errors.is_empty()).into()), errors });
        };
        let (number, error) = earley.count(text).map_err(|refusal| {
            Error::in_source(&Arc::new(Source::new("input", text)), vec![*refusal])
        })?;
        Ok(Count { number, errors: Vec::from_iter(error) })
    }

    /// Converts a grammar of bnf-parser or pest. But for its warnings, it accepts the same texts, from
    /// the rule that the grammar starts at by itself.
    ///
    /// # Errors
    ///
    /// If it is in another notation, or has what `.yard` cannot say, such as pest's stack.
    pub fn to_yard(&self) -> Result<Converted, Error> {
        match self.notation() {
            Notation::Yard => Err(Error::new("the grammar is in the `.yard` notation already")),
            Notation::Nearley => Err(Error::new(
                "a `.ne` grammar cannot be converted, since its choices have no order",
            )),
            Notation::Bnf | Notation::Pest => {
                let converted =
                    self.checked().to_yard().map(|(text, warnings)| Converted { text, warnings });
                converted.map_err(|faults| {
                    Error::in_source(self.checked().grammar.modules.root(), faults)
                })
            }
        }
    }
}
