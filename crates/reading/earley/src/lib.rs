//! The Earley engine, for grammars whose choices have no order.
//!
//! The [`chart`] is its own packed forest: each item has a link for each way that it came about.
//! [`count`] adds up the derivations, and [`derivation`] picks one, or two that differ.
//!
//! This crate is internal to `langyard` and may change in any release.

mod chart;
mod count;
mod derivation;
mod input;
mod readings;
mod sentences;
mod tables;

use std::sync::OnceLock;

use langyard_plan::Productions;
use langyard_syntax::flat::{ERROR_KIND, LITERAL_KIND, NO_FIELD, RawNode};
use langyard_syntax::{Diagnostic, Span, list, quote};
use langyard_vm::{Next, Parsed, Traced, unparsed};

use chart::Chart;
use input::Input;
pub use input::Lexer;
pub use num_bigint::BigUint;
use tables::Tables;

/// A parse may take this many steps for each byte, and this many more.
const STEPS_PER_BYTE: u64 = 500;
const STEPS_FOR_ANY_TEXT: u64 = 50_000_000;
/// The same for the entries of its forest, which take some 20 bytes each, and the most of those.
const ENTRIES_PER_BYTE: u64 = 100;
const ENTRIES_FOR_ANY_TEXT: u64 = 30_000_000;
const MAX_ENTRIES: u64 = 200_000_000;

pub struct Earley {
    grammar: Productions,
    tables: Tables,
    lexer: Option<Lexer>,
    /// Only samples need it.
    shortest: OnceLock<sentences::Shortest>,
}

type Fallible<T> = Result<T, Box<Diagnostic>>;

impl Earley {
    pub fn new(grammar: Productions, mut lexer: Option<Lexer>) -> Self {
        lexer.iter_mut().for_each(|lexer| lexer.learn_literals(&grammar));
        Self {
            tables: Tables::new(&grammar, lexer.is_some()),
            grammar,
            lexer,
            shortest: OnceLock::new(),
        }
    }

    /// An ambiguous text gets an error, and the tree of one of its readings.
    pub fn parse(&self, text: &str) -> Parsed {
        let parsed = self.chart(text).and_then(|chart| {
            let (steps, fork) = chart.derive(false, None)?;
            let errors = fork.map(|fork| chart.readings(fork)).transpose()?.map(|it| {
                Diagnostic::error(it.span, format!("the input is ambiguous: {}", it.both))
            });
            Ok(Parsed {
                nodes: chart.nodes(&steps),
                errors: Vec::from_iter(errors),
                repairs: Vec::new(),
            })
        });
        parsed.unwrap_or_else(|error| {
            unparsed(text.get(..u32::MAX as usize).map_or(text, |_| ""), vec![*error])
        })
    }

    /// What can begin at `offset`, if no error comes before it.
    pub fn next_at(&self, text: &str, offset: usize) -> Next {
        // A parse stops at the first error, and knows all that could have come there.
        let errors = self.parse(&format!("{}\u{1}", &text[..offset])).errors;
        let quoted = errors
            .iter()
            .filter(|error| error.span.start == offset)
            .flat_map(|error| &error.expected)
            .filter_map(|it| it.strip_prefix('`')?.strip_suffix('`'));
        Next { spellings: quoted.map(str::to_owned).collect(), has_open_token: false }
    }

    /// The number of derivations, unless it is infinite, and the syntax error if there is none.
    pub fn count(&self, text: &str) -> Fallible<(Option<BigUint>, Option<Diagnostic>)> {
        Ok(match self.recognize(text)? {
            Ok(chart) if matches!(chart.derive(false, None), Ok((_, None))) => {
                (Some(1u8.into()), None)
            }
            Ok(chart) => (chart.count()?, None),
            Err(error) => (Some(BigUint::ZERO), Some(*error)),
        })
    }

    /// A leaf for each token, skipped or not, and then a root.
    pub fn tokens(&self, text: &str) -> Vec<RawNode> {
        let leaf = |kind, start: usize, end: usize| RawNode {
            kind,
            field: NO_FIELD,
            start: start as u32,
            end: end as u32,
            descendants: 0,
        };
        let mut leaves: Vec<RawNode> = match &self.lexer {
            Some(lexer) => lexer
                .split(text, true)
                .unwrap_or_default()
                .iter()
                .map(|it| leaf(it.kind, it.start as usize, it.end as usize))
                .collect(),
            None => text
                .char_indices()
                .map(|(start, it)| leaf(LITERAL_KIND, start, start + it.len_utf8()))
                .collect(),
        };
        leaves
            .push(RawNode { descendants: leaves.len() as u32, ..leaf(ERROR_KIND, 0, text.len()) });
        leaves
    }

    /// The place of each option that the author wrote, with its rule and whether one of the valid
    /// `texts` takes it.
    pub fn coverage<'text>(
        &self,
        texts: impl Iterator<Item = &'text str>,
    ) -> Vec<(Span, &str, bool)> {
        let mut is_taken = vec![false; self.tables.dots.len()];
        for (steps, _) in texts
            .filter_map(|text| self.chart(text).and_then(|chart| chart.derive(true, None)).ok())
        {
            steps.iter().for_each(|step| is_taken[step.dot as usize] = true);
        }
        let is_taken = &is_taken;
        let rules =
            self.grammar.rules.iter().zip(&self.tables.rules).filter(|(_, info)| info.is_reached);
        let options = rules.flat_map(|(rule, info)| {
            rule.options.iter().zip(&info.options).filter_map(move |(option, &(first, _))| {
                Some((
                    option.span?,
                    rule.name.as_str(),
                    is_taken[first as usize + option.symbols.len()],
                ))
            })
        });
        options.collect()
    }

    /// Tells of the rules of one derivation, or else of the terminals that were expected in vain.
    pub fn trace(&self, text: &str, observer: &mut dyn FnMut(Traced<'_>)) {
        let mut tell = |name: &str, span: Span, matched| {
            observer(Traced {
                name,
                is_literal: false,
                start: span.start as u32,
                end: span.end as u32,
                matched,
            });
        };
        match self.chart(text).and_then(|chart| Ok((chart.derive(false, None)?.0, chart))) {
            Ok((steps, chart)) => {
                let mut due = vec![(0, None)];
                while let Some((index, matched)) = due.pop() {
                    tell(
                        chart.name(&steps[index]),
                        chart.input.span(steps[index].start, steps[index].end),
                        matched,
                    );
                    if matched.is_none() {
                        due.push((index, Some(true)));
                        due.extend(derivation::children(&steps, index).map(|child| (child, None)));
                    }
                }
            }
            Err(error) => error.expected.iter().for_each(|name| {
                [None, Some(false)].into_iter().for_each(|it| tell(name, error.span, it))
            }),
        }
    }

    /// The chart of a text that the grammar accepts.
    fn chart<'a>(&'a self, text: &'a str) -> Fallible<Chart<'a>> {
        self.recognize(text)?
    }

    /// The outer error is a refusal, and the inner one a syntax error.
    fn recognize<'a>(&'a self, text: &'a str) -> Fallible<Fallible<Chart<'a>>> {
        if text.len() > langyard_syntax::MAX_INPUT_BYTES {
            return Err(Diagnostic::error(
                Span::default(),
                "the input is too large: the limit is 2 GiB",
            )
            .into());
        }
        let mut chart = Chart::new(self, Input::new(text, self.lexer.as_ref())?);
        let stop = chart.run(None)?;
        if chart.accepted.is_some() {
            return Ok(Ok(chart));
        }
        // Looking ahead has hidden what else could have come there.
        chart = Chart::new(self, chart.input);
        chart.run(Some(stop))?;
        let mut expected: Vec<String> = chart
            .expected
            .iter()
            .map(|&it| self.grammar.terminals[it as usize].name.clone())
            .collect();
        let mut seen = rustc_hash::FxHashSet::default();
        expected.retain(|name| seen.insert(name.clone()));
        expected.extend(chart.could_end.then(|| "the end of the input".to_owned()));
        let span = chart.input.unit(stop);
        let found = if span.is_empty() {
            "the end of the input".to_owned()
        } else {
            quote(&text[span.range()])
        };
        let message = if expected.is_empty() {
            format!("unexpected {found}")
        } else {
            format!("expected {}, found {found}", list(&expected, "or"))
        };
        let mut error = Diagnostic::error(span, message);
        error.expected = expected;
        Ok(Err(error.into()))
    }
}

fn too_much_work(span: Span) -> Box<Diagnostic> {
    let help = "the input is very long, or the grammar lets much of it be read in many ways";
    Diagnostic::error(span, "parsing this input takes too much work").with_help(help).into()
}
