//! Texts that terminals match.

use fastrand::Rng;
use langyard_plan::{Class, Lexicon, Step, Terminal, Test, Wide};

use super::Lexer;

const ATTEMPTS: usize = 50;
const MAX_STEPS: usize = 400;

impl Lexer {
    pub fn example(&self, terminal: &Terminal, rng: &mut Rng) -> Option<String> {
        match (&terminal.test, self) {
            (Test::Character(class), _) => member(class, rng).map(String::from),
            (Test::Text(text), _) => Some(text.clone()),
            (&Test::Token(kind), Self::Planned(lexer)) => lexer
                .vm
                .example(lexer.rules.iter().find(|rule| rule.kind == kind)?.proc, rng.u64(..)),
            (&Test::Token(kind), Self::Automaton(lexicon)) if lexicon.end == Some(kind) => {
                Some(String::new())
            }
            (&Test::Token(kind), Self::Automaton(lexicon)) => {
                let rules = Vec::from_iter(
                    lexicon.rules.iter().filter(|it| it.kind == kind && !it.is_skipped),
                );
                let start = rng.choice(rules)?.start;
                terminal
                    .spelling
                    .clone()
                    .or_else(|| (0..ATTEMPTS).find_map(|_| walk(lexicon, start, rng)))
            }
            (Test::End | Test::Token(_), _) => None,
        }
    }
}

fn walk(lexicon: &Lexicon, mut step: u32, rng: &mut Rng) -> Option<String> {
    let (mut text, mut returns) = (String::new(), Vec::new());
    for _ in 0..MAX_STEPS {
        step = match lexicon.steps[step as usize] {
            Step::Class { class, next } => {
                text.push(member(&lexicon.classes[class as usize], rng)?);
                next
            }
            Step::Fork { ref ways, .. } => *rng.choice(ways)?,
            Step::Call { body, next } => {
                returns.push(next);
                body
            }
            Step::Return if let Some(next) = returns.pop() => next,
            Step::Return => return Some(text),
            Step::Look { next, .. } => next,
            Step::End { .. } => return None,
        };
    }
    None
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
