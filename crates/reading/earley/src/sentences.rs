//! Makes sentences of a grammar, and looks among them for one that is ambiguous.

use std::cell::Cell;

use fastrand::Rng;
use langyard_plan::{Class, Production, Symbol, Test, Wide, fixpoint};
use langyard_syntax::Diagnostic;

use super::readings::{Readings, shortened};
use super::{Earley, Fallible, tables};

const NEVER: usize = usize::MAX;
const ATTEMPTS_PER_SAMPLE: usize = 100;
/// How many sentences are tried for ambiguity, and by how much the longest may exceed the shortest.
const SENTENCES: usize = 2_000;
const MAX_ROOM: usize = 100;
/// The steps that all those parses may take.
const MAX_SEARCH_STEPS: u64 = 100_000_000;

/// For each rule, its fewest terminals, and an option that gets by with them and comes to an end.
pub struct Shortest(Vec<(usize, usize)>);

impl Shortest {
    fn new(engine: &Earley) -> Self {
        let mut shortest = Self(vec![(NEVER, 0); engine.grammar.rules.len()]);
        fixpoint(&tables::graph(&engine.grammar), |rule| {
            let lengths = engine.grammar.rules[rule].options.iter().map(|it| shortest.of(it));
            let best = lengths.zip(0..).min().filter(|best| best.0 < shortest.0[rule].0);
            best.map(|best| shortest.0[rule] = best).is_some()
        });
        shortest
    }

    fn of(&self, option: &Production) -> usize {
        let length = |symbol: &Symbol| {
            if let Symbol::Rule(rule) = *symbol { self.0[rule as usize].0 } else { 1 }
        };
        option.symbols.iter().map(length).fold(0, usize::saturating_add)
    }
}

impl Earley {
    /// A text of at most `size` bytes with one derivation, or failing that, with any.
    pub fn sample(&self, seed: u64, size: usize) -> Option<String> {
        let (mut rng, mut ambiguous) = (Rng::with_seed(seed), None);
        let mut goal = rng.usize(size / 3..=size - size / 4);
        for _ in 0..ATTEMPTS_PER_SAMPLE {
            let text = self.sentence(&mut rng, goal, size).filter(|text| text.len() <= size);
            match text
                .as_ref()
                .and_then(|text| self.chart(text).and_then(|chart| chart.derive(false, None)).ok())
            {
                Some((_, None)) => return text,
                Some(_) => ambiguous = ambiguous.or(text),
                None => {}
            }
            goal = goal * 7 / 8;
        }
        ambiguous
    }

    /// A warning, placed in the grammar, of the shortest ambiguous text that is found.
    pub fn ambiguity(&self) -> Option<Diagnostic> {
        let (mut rng, least) =
            (Rng::with_seed(0), self.shortest().0[self.grammar.start as usize].0);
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
                    self.readings(&text, &steps).inspect_err(|_| steps.set(MAX_SEARCH_STEPS));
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

    fn readings(&self, text: &str, steps: &Cell<u64>) -> Fallible<Option<Readings>> {
        steps.update(|it| it + 1_000 + self.tables.dots.len() as u64 / 8 + 100 * text.len() as u64);
        let Ok(chart) = self.recognize(text)? else { return Ok(None) };
        steps.update(|it| it + chart.steps);
        chart.derive(false, None)?.1.map(|fork| chart.readings(fork)).transpose()
    }

    fn shortest(&self) -> &Shortest {
        self.shortest.get_or_init(|| Shortest::new(self))
    }

    /// A sentence of about `goal` terminals, unless even the shortest has more than `most`.
    fn sentence(&self, rng: &mut Rng, goal: usize, most: usize) -> Option<String> {
        let shortest = self.shortest();
        let mut length =
            Some(shortest.0[self.grammar.start as usize].0).filter(|&least| least <= most)?;
        let spaced = self.lexer.as_ref().is_some_and(|lexer| {
            lexer.split(" ", false).is_ok_and(|it| it.iter().all(|it| it.start == it.end))
        });
        // With each symbol, how far the sentence may grow inside it.
        let (mut due, mut parts) = (vec![(Symbol::Rule(self.grammar.start), goal)], Vec::new());
        let free_steps = 50 * (goal + 10);
        for step in 0..free_steps + 50 * (most + 10) {
            let (rule, limit) = match due.pop() {
                Some((Symbol::Rule(rule), limit)) => (rule as usize, limit),
                Some((Symbol::Terminal(terminal), _)) => {
                    parts.push(self.example(&self.grammar.terminals[terminal as usize].test, rng)?);
                    continue;
                }
                None => return Some(parts.join(if spaced { " " } else { "" })),
            };
            let (options, (least, usual)) = (&self.grammar.rules[rule].options, shortest.0[rule]);
            let growth = |option: &Production| shortest.of(option) - least;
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

    fn example(&self, test: &Test, rng: &mut Rng) -> Option<String> {
        match test {
            Test::Character(class) => member(class, rng).map(String::from),
            Test::Text(text) => Some(text.clone()),
            Test::Token(kind) => {
                let lexer = self.lexer.as_ref()?;
                lexer
                    .vm
                    .example(lexer.rules.iter().find(|rule| rule.kind == *kind)?.proc, rng.u64(..))
            }
        }
    }
}

/// Printable ASCII if it can be, so that the text is easy to read.
fn member(class: &Class, rng: &mut Rng) -> Option<char> {
    let printable: Vec<u8> =
        class.ascii.bytes().filter(|byte| (b' '..=b'~').contains(byte)).collect();
    match (rng.choice(printable).or(class.ascii.bytes().next()), &class.wide) {
        (Some(byte), _) => Some(byte.into()),
        (None, Wide::Ranges(ranges)) => {
            rng.choice(ranges.iter()).map(|&(first, last)| rng.char(first..=last))
        }
        (None, wide) => (*wide == Wide::All).then_some('é'),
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
