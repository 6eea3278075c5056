//! The general engine, for any context-free grammar.
//!
//! A parse is fast first and careful second. [`lexing`] splits the text, and the [`machine`] finds
//! its first derivation. If there is none, [`recovery`] repairs the tokens with the help of
//! [`prefix`]. Only where it matters whether a text has other readings does [`earley`] run.
//!
//! This crate is internal to `langyard` and may change in any release. It knows no notation.

mod automaton;
mod derivations;
mod earley;
mod facts;
mod lexing;
mod listing;
mod log;
mod lookahead;
mod machine;
mod prefix;
mod recovery;
mod sentences;
mod sets;

use std::sync::{Mutex, OnceLock, PoisonError};

use langyard_plan::{END_TERMINAL, Productions, Test};
use langyard_syntax::flat::RawNode;
use langyard_syntax::{Diagnostic, MAX_INPUT_BYTES, Span};
use langyard_vm::{Parsed, unparsed};

use automaton::Automaton;
use earley::{Chart, Input, Readings};
use lexing::{Cache, Reader, Token};
pub use lexing::{Lexer, PlannedLexer};
use machine::{Machine, Outcome};
pub use num_bigint::BigUint;
use recovery::Recovery;

const NONE: u32 = u32::MAX;
/// Buffers are kept for the next parse while they have no more tokens and entries than this.
const MAX_KEPT_LENGTH: usize = 1 << 22;

pub struct General {
    grammar: Productions,
    lexer: Lexer,
    automaton: Automaton,
    /// One for each thread that has parsed at the same time.
    idle: Mutex<Vec<Scratch>>,
    tables: OnceLock<earley::Tables>,
    /// Only samples need it.
    shortest: OnceLock<facts::Shortest>,
}

struct Scratch {
    cache: Cache,
    machine: Machine,
    tokens: Vec<Token>,
}

type Fallible<T> = Result<T, Box<Diagnostic>>;

impl General {
    pub fn new(grammar: Productions, lexer: Lexer) -> Self {
        let (idle, tables, shortest) = Default::default();
        Self { automaton: Automaton::new(&grammar), grammar, lexer, idle, tables, shortest }
    }

    /// An ambiguous text has the tree of its first reading, and unless that is asked for, an error.
    pub fn parse(&self, text: &str) -> Parsed {
        if text.len() > MAX_INPUT_BYTES {
            let message = "the input is too large: the limit is 2 GiB";
            return unparsed("", vec![Diagnostic::error(Span::default(), message)]);
        }
        self.with_scratch(|scratch| match self.parse_fast(scratch, text) {
            Ok(Some(parsed)) => parsed,
            Ok(None) => self.parse_carefully(scratch, text),
            Err(refusal) => unparsed(text, vec![*refusal]),
        })
    }

    /// The number of derivations, unless it is infinite, and the syntax errors if there is none.
    pub fn count(&self, text: &str) -> Fallible<(Option<BigUint>, Vec<Diagnostic>)> {
        let number = self.with_scratch(|scratch| {
            let is_split = text.len() <= MAX_INPUT_BYTES && self.split_well(scratch, text)?;
            let chart = if is_split { self.chart(scratch, text)? } else { None };
            chart.map(|it| it.count()).transpose()
        })?;
        Ok(number
            .map_or_else(|| (Some(BigUint::ZERO), self.parse(text).errors), |it| (it, Vec::new())))
    }

    fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().pop();
        let mut scratch = known.unwrap_or_else(|| Scratch {
            cache: Cache::new(&self.grammar, &self.lexer),
            machine: Machine::default(),
            tokens: Vec::new(),
        });
        let result = work(&mut scratch);
        if scratch.tokens.len().max(scratch.machine.entries()) > MAX_KEPT_LENGTH {
            (scratch.machine, scratch.tokens) = Default::default();
        }
        idle().push(scratch);
        result
    }

    /// Returns whether that was within the budget.
    fn split(&self, scratch: &mut Scratch, text: &str) -> bool {
        let mut reader = Reader::new(self, &mut scratch.cache, text);
        reader.split(&mut scratch.tokens);
        !reader.is_spent()
    }

    /// The same for a text without errors, also where the tokens depend on what the parser can use.
    fn split_well(&self, scratch: &mut Scratch, text: &str) -> Fallible<bool> {
        let reader = Reader::new(self, &mut scratch.cache, text);
        if !reader.is_contextual() {
            return if self.split(scratch, text) {
                Ok(true)
            } else {
                Err(too_much_work(Span::default()))
            };
        }
        let mut recovery = Recovery::new(self, reader);
        let is_valid = recovery.repair_all() && recovery.errors.is_empty();
        scratch.tokens = recovery.lexemes().map(|it| it.token()).collect();
        Ok(is_valid)
    }

    /// A text that may have errors gives nothing.
    fn parse_fast(&self, scratch: &mut Scratch, text: &str) -> Fallible<Option<Parsed>> {
        if !self.split(scratch, text) {
            return Ok(None);
        }
        let Scratch { cache, machine, tokens } = scratch;
        let (automaton, takes_first) = (&self.automaton, self.grammar.takes_first);
        let (nodes, readings) = match machine.parse(automaton, &mut cache.lookahead, tokens) {
            Outcome::Matched => {
                let is_settled = takes_first
                    || machine.is_surely_unambiguous(automaton, &mut cache.lookahead, tokens);
                (machine.nodes(), if is_settled { None } else { self.readings(scratch, text)? })
            }
            // The chart is linear on some right recursion on which the machine is not.
            Outcome::Spent(_) if !takes_first && let Some(chart) = self.chart(scratch, text)? => {
                (chart.nodes()?, chart.readings()?)
            }
            Outcome::Spent(_) | Outcome::Failed => return Ok(None),
        };
        let error = readings
            .map(|it| Diagnostic::error(it.span, format!("the input is ambiguous: {}", it.both)));
        Ok(Some(Parsed { nodes, errors: Vec::from_iter(error), repairs: Vec::new() }))
    }

    #[cold]
    fn parse_carefully(&self, Scratch { cache, machine, .. }: &mut Scratch, text: &str) -> Parsed {
        let mut recovery = Recovery::new(self, Reader::new(self, cache, text));
        let nodes =
            recovery.repair_all().then(|| self.repaired_nodes(&mut recovery, machine)).flatten();
        let Recovery { errors, repairs, .. } = recovery;
        match nodes {
            Some(nodes) => Parsed { nodes, errors, repairs },
            None => unparsed(text, errors),
        }
    }

    fn repaired_nodes(
        &self,
        recovery: &mut Recovery<'_>,
        machine: &mut Machine,
    ) -> Option<Vec<RawNode>> {
        let tokens = recovery.tokens();
        match machine.parse(&self.automaton, recovery.lookahead(), &tokens) {
            Outcome::Matched => recovery.move_back(machine.nodes()),
            Outcome::Spent(place) => {
                let span = recovery.lexemes().nth(place as usize).map(|it| it.span);
                recovery.errors.push(*too_much_work(span.unwrap_or_default()));
                None
            }
            Outcome::Failed => unreachable!("the careful run has taken these tokens"),
        }
    }

    /// That of the tokens in `scratch`, if the grammar accepts them.
    fn chart<'a>(&'a self, scratch: &'a Scratch, text: &'a str) -> Fallible<Option<Chart<'a>>> {
        let input = Input { text, tokens: &scratch.tokens, lookahead: &scratch.cache.lookahead };
        earley::chart(
            &self.grammar,
            self.tables.get_or_init(|| earley::Tables::new(&self.grammar)),
            input,
        )
    }

    fn readings(&self, scratch: &Scratch, text: &str) -> Fallible<Option<Readings>> {
        self.chart(scratch, text)?.map_or(Ok(None), |it| it.readings())
    }

    /// Whether a terminal stands for the end of the text.
    fn is_end(&self, terminal: u32) -> bool {
        let end =
            if let Lexer::Automaton(it) = &self.lexer { it.end.map(Test::Token) } else { None };
        terminal == END_TERMINAL
            || end.as_ref() == Some(&self.grammar.terminals[terminal as usize].test)
    }
}

fn too_much_work(span: Span) -> Box<Diagnostic> {
    let help = "the input is very long, or the grammar lets much of it be read in many ways";
    Diagnostic::error(span, "parsing this input takes too much work").with_help(help).into()
}
