//! A checked grammar as a parser, on the engine that suits it.
//!
//! [`Parser`] chooses between a PEG and the general engine by the grammar. For a PEG, [`TieredParser`] decides when
//! to optimize the plan, and [`Engines`] whether the VM or the JIT runs it.
//!
//! This crate is internal to `langyard` and may change in any release.

mod dialect;
mod engines;
mod tiers;

use std::collections::BTreeSet;

use langyard_general::{General, Lexer, PlannedLexer};
use langyard_grammar::{Actions, Checked, Compiled, Entry, Tokenizer};
use langyard_plan::Productions;
use langyard_syntax::Diagnostic;
use langyard_vm::{Limits, Next, Parsed, Traced, Vm};

pub use dialect::DialectCheck;
pub use engines::{Engine, Engines};
pub use tiers::TieredParser;

/// One entry rule of a grammar, ready to parse.
pub enum Parser {
    /// For a grammar whose choices have an order.
    Peg(Box<TieredParser>),
    General(Box<General>),
}

impl Parser {
    pub fn new(checked: &Checked, entry: Entry) -> Result<Self, Vec<Diagnostic>> {
        if checked.grammar.notation.has_ordered_choice {
            return Ok(Self::Peg(Box::new(TieredParser::new(checked.lower(entry)?))));
        }
        Self::general(checked, checked.productions(entry)?)
    }

    /// The parser on whose nodes the actions of a grammar run.
    pub fn for_actions(
        checked: &Checked,
        actions: &Actions,
        entry: Entry,
    ) -> Result<Self, Vec<Diagnostic>> {
        if checked.grammar.notation.has_ordered_choice {
            return Ok(Self::Peg(Box::new(TieredParser::new(actions.lower(entry)?))));
        }
        Self::general(checked, actions.productions(entry)?)
    }

    fn general(checked: &Checked, productions: Productions) -> Result<Self, Vec<Diagnostic>> {
        let lexer = match checked.tokenizer(&productions)? {
            Tokenizer::Characters => Lexer::Characters,
            Tokenizer::Automaton(lexicon) => Lexer::Automaton(lexicon),
            Tokenizer::Planned(compiled, rules) => {
                let Compiled { careful, fast, vocabulary } = *compiled;
                let vm = Vm::new(careful, &fast, vocabulary);
                Lexer::Planned(Box::new(PlannedLexer::new(vm, rules, &productions)))
            }
        };
        Ok(Self::General(Box::new(General::new(productions, lexer))))
    }

    /// Gets `engine` ready, or says why it cannot run.
    pub fn prepare(&self, engine: Engine) -> Result<(), String> {
        match self {
            Self::Peg(peg) => peg.engines().prepare(engine),
            Self::General(_) => Ok(()),
        }
    }

    #[inline]
    pub fn parse(&self, text: &str, engine: Engine, depth_limit: u32) -> Parsed {
        match self {
            Self::Peg(peg) => peg.parse(text, engine, depth_limit),
            Self::General(general) => general.parse(text),
        }
    }

    /// A text of at most `size` bytes that the grammar accepts, if one is found.
    pub fn sample(&self, seed: u64, size: usize, depth_limit: u32) -> Option<String> {
        match self {
            Self::Peg(peg) => peg.engines().vm().sample(seed, size, depth_limit),
            Self::General(general) => general.sample(seed, size),
        }
    }

    pub fn trace(&self, text: &str, limits: Limits, observer: &mut dyn FnMut(Traced<'_>)) {
        match self {
            Self::Peg(peg) => peg.engines().vm().trace(text, limits, observer),
            Self::General(general) => general.trace(text, observer),
        }
    }

    /// What can begin at `offset` of a text that may have errors.
    pub fn next_at(&self, text: &str, offset: usize, limits: Limits) -> Next {
        match self {
            Self::Peg(peg) => peg.engines().vm().next_at(text, offset, limits),
            Self::General(general) => general.next_at(text, offset),
        }
    }

    /// Whether the `word` rule matches all of a text.
    pub fn is_word(&self, text: &str) -> bool {
        matches!(self, Self::Peg(peg) if peg.engines().vm().is_word(text))
    }

    /// The texts of the tokens that the grammar spells out.
    pub fn spellings(&self) -> BTreeSet<String> {
        match self {
            Self::Peg(peg) => peg.engines().vm().spellings(),
            Self::General(general) => general.spellings(),
        }
    }
}
