//! Grammars in the notations of other tools.

use std::path::Path;

use langyard_grammar::ir;

use crate::{Count, Diagnostic, Error, Grammar, Loader};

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

const ALL: [(Notation, ir::Notation, &str); 4] = [
    (Notation::Yard, ir::Notation::Yard, "yard"),
    (Notation::Bnf, ir::Notation::Bnf, "bnf"),
    (Notation::Pest, ir::Notation::Pest, "pest"),
    (Notation::Nearley, ir::Notation::Nearley, "ne"),
];

impl Notation {
    /// The notation of a file whose name ends in `.yard`, `.bnf`, `.pest` or `.ne`.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        ALL.into_iter().find(|it| extension.eq_ignore_ascii_case(it.2)).map(|it| it.0)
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
        ALL.into_iter()
            .find(|it| it.1 == self.checked().grammar.notation)
            .map_or(Notation::Yard, |it| it.0)
    }

    /// Those of the [warnings](Self::warnings) that say where the grammar does something else here
    /// than it seems to, or than it does in the tool that it was written for.
    pub fn caveats(&self) -> Vec<Diagnostic> {
        let grammar = &self.checked().grammar;
        grammar.modules.locate_all(grammar.caveats.clone())
    }

    /// The number of derivations of `text`. Only in nearley's notation can it be more than 1.
    ///
    /// # Errors
    ///
    /// The syntax errors, if there is none, or if counting would take too much work.
    pub fn count(&self, text: &str) -> Result<Count, Vec<Diagnostic>> {
        match self.earley() {
            Some(earley) => earley.count(text).map(Count).map_err(|error| vec![*error]),
            None => match self.parse(text).errors() {
                [] => Ok(Count(Some(1u8.into()))),
                errors => Err(errors.to_vec()),
            },
        }
    }

    /// Converts a grammar of bnf-parser or pest. The result accepts the same texts, from the rule
    /// that the grammar starts at by itself.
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
