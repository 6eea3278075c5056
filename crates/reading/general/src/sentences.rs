//! Makes sentences of a grammar, and looks among them for one that is ambiguous.

use std::cell::Cell;

use fastrand::Rng;
use langyard_plan::{Production, Symbol};
use langyard_syntax::Diagnostic;

use crate::earley::{Readings, shortened};
use crate::facts::Shortest;
use crate::lexing::Reader;
use crate::{Fallible, General};

const ATTEMPTS_PER_SAMPLE: usize = 100;
/// How many sentences are tried for ambiguity, and by how much the longest may exceed the shortest.
const SENTENCES: usize = 2_000;
const MAX_ROOM: usize = 100;
/// The steps that all those parses may take.
const MAX_SEARCH_STEPS: u64 = 100_000_000;

impl General {
    /// A text of at most `size` bytes without errors, or failing that, an ambiguous one.
    pub fn sample(&self, seed: u64, size: usize) -> Option<String> {
        let (mut rng, mut ambiguous) = (Rng::with_seed(seed), None);
        let mut goal = rng.usize(size / 3..=size - size / 4);
        for _ in 0..ATTEMPTS_PER_SAMPLE {
            let text = self.sentence(&mut rng, goal, size).filter(|text| text.len() <= size);
            let parse = |text: &String| self.with_scratch(|it| self.parse_fast(it, text)).ok()?;
            match text.as_ref().and_then(parse) {
                Some(parsed) if parsed.errors.is_empty() => return text,
                Some(_) => ambiguous = ambiguous.or(text),
                None => {}
            }
            goal = goal * 7 / 8;
        }
        ambiguous
    }

    /// A warning, placed in the grammar, of the shortest ambiguous text that is found.
    pub fn ambiguity(&self) -> Option<Diagnostic> {
        if self.grammar.takes_first {
            return None;
        }
        let (mut rng, least) =
            (Rng::with_seed(0), self.shortest().rule(self.grammar.start).0 as usize);
        let sentence =
            |index| self.sentence(&mut rng, least.saturating_add(index % MAX_ROOM), 100 * MAX_ROOM);
        let mut texts: Vec<String> = (0..SENTENCES).filter_map(sentence).collect();
        texts.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        texts.dedup();
        let steps = Cell::new(0);
        let first_ambiguous = |texts: &mut dyn Iterator<Item = String>| {
            let mut affordable = texts.take_while(|_| steps.get() < MAX_SEARCH_STEPS);
            affordable.find_map(|text| {
                let found =
                    self.readings_of(&text, &steps).inspect_err(|_| steps.set(MAX_SEARCH_STEPS));
                Some((text, found.ok()??))
            })
        };
        let (mut text, mut found) = first_ambiguous(&mut texts.into_iter())?;
        // Parts are cut out for as long as it stays ambiguous.
        while let Some(shorter) = first_ambiguous(&mut cuts(&text)) {
            (text, found) = shorter;
        }
        let text = if text.len() > 2 * MAX_ROOM {
            format!("\"{}\"", shortened(&text))
        } else {
            format!("{text:?}")
        };
        Some(Diagnostic::warning(
            found.rule,
            format!("the grammar is ambiguous: in {text}, {}", found.both),
        ))
    }

    fn readings_of(&self, text: &str, steps: &Cell<u64>) -> Fallible<Option<Readings>> {
        steps.update(|it| {
            it + 1_000 + self.automaton.ops.len() as u64 / 8 + 100 * text.len() as u64
        });
        self.with_scratch(|scratch| {
            let is_split = self.split_well(scratch, text)?;
            let Some(chart) = self.chart(scratch, text)?.filter(|_| is_split) else {
                return Ok(None);
            };
            steps.update(|it| it + chart.steps);
            chart.readings()
        })
    }

    /// It does without the terminals that no rule of the lexer gives.
    fn shortest(&self) -> &Shortest {
        self.shortest.get_or_init(|| {
            let (mut rng, terminals) = (Rng::with_seed(0), self.grammar.terminals.iter());
            Shortest::new(
                &self.grammar,
                terminals.map(|it| self.lexer.example(it, &mut rng).is_some()).collect(),
            )
        })
    }

    /// A sentence of about `goal` terminals, unless even the shortest has more than `most`.
    fn sentence(&self, rng: &mut Rng, goal: usize, most: usize) -> Option<String> {
        let shortest = self.shortest();
        let mut length =
            Some(shortest.rule(self.grammar.start).0 as usize).filter(|&least| least <= most)?;
        let spaced = self.with_scratch(|scratch| {
            let mut reader = Reader::new(self, &mut scratch.cache, " ");
            reader.next(&mut reader.start()).span.is_empty()
        });
        // With each symbol, how far the sentence may grow inside it.
        let (mut due, mut parts) = (vec![(Symbol::Rule(self.grammar.start), goal)], Vec::new());
        let free_steps = 50 * (goal + 10);
        for step in 0..free_steps + 50 * (most + 10) {
            let (rule, limit) = match due.pop() {
                Some((Symbol::Rule(rule), limit)) => (rule as usize, limit),
                Some((Symbol::Terminal(terminal), _)) => {
                    parts
                        .push(self.lexer.example(&self.grammar.terminals[terminal as usize], rng)?);
                    continue;
                }
                None => {
                    parts.retain(|it: &String| !it.is_empty());
                    return Some(parts.join(if spaced { " " } else { "" }));
                }
            };
            let (options, (least, usual)) =
                (&self.grammar.rules[rule].options, shortest.rule(rule as u32));
            let growth = |option: &Production| (shortest.of(&option.symbols) - least) as usize;
            let fitting = options
                .iter()
                .filter(|it| step < free_steps && length < limit && growth(it) <= limit - length);
            let fitting: Vec<&Production> = fitting.collect();
            // The longer of two tries, or else lists would hardly get going.
            let tries = (0..1 + usize::from(due.len() < 8)).filter_map(|_| rng.choice(&fitting));
            let option = tries.max_by_key(|it| growth(it)).copied().unwrap_or(&options[usual]);
            length += growth(option);
            due.extend(option.symbols.iter().rev().map(|&symbol| (symbol, limit)));
        }
        None
    }
}

/// `text` less each of its parts, the longest first.
fn cuts(text: &str) -> impl Iterator<Item = String> + use<> {
    let characters: Vec<char> = text.chars().collect();
    let count = characters.len();
    let ranges = (1..=count.min(2 * MAX_ROOM))
        .rev()
        .flat_map(move |length| (0..=count - length).map(move |start| (start, start + length)));
    ranges.map(move |(start, end)| characters[..start].iter().chain(&characters[end..]).collect())
}
