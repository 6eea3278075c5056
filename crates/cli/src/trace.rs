//! `langyard trace`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use langyard::{Grammar, Span, TraceOutcome, TraceStep, Tree};

use crate::args::TraceArgs;
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::input;

const MAX_INDENTED_LEVELS: usize = 60;
const MAX_SHOWN_CHARACTERS: usize = 40;
const MAX_PROFILED_RULES: usize = 25;

pub fn run(console: Console, out: &mut impl Write, args: &TraceArgs) -> Result<Status, Failure> {
    let grammar = Grammars::new(console, &args.grammar)?.for_file(&args.file)?;
    let text = input::read(console, &args.file, Status::Rejected)?;
    let tree = grammar.parse(&text);
    if args.profile {
        profile(out, &grammar, &text)?
    } else {
        steps(out, &grammar, &tree, args.line)?
    }
    out.flush()?;
    Ok(console
        .diagnostics(&input::name(&args.file), &text, tree.errors(), Status::Rejected)
        .print())
}

/// A line for each step. What has no steps inside it takes one line, and not two.
fn steps(
    out: &mut impl Write,
    grammar: &Grammar,
    tree: &Tree<'_>,
    only_line: Option<usize>,
) -> io::Result<()> {
    let mut write = |span: Span, depth: usize, line: &str| match tree.position(span.start) {
        place if only_line.is_some_and(|only| only != place.line) => Ok(()),
        place => writeln!(
            out,
            "{:<6} {}{line}",
            place.to_string(),
            "  ".repeat(depth.min(MAX_INDENTED_LEVELS))
        ),
    };
    let (mut depth, mut just_tried, mut result) = (0, None::<(Span, String)>, Ok(()));
    grammar.trace(tree.text(), |step| {
        if result.is_err() {
            return;
        }
        if step.outcome == TraceOutcome::Tried {
            result = just_tried
                .replace((step.span, name(step)))
                .map_or(Ok(()), |(span, name)| write(span, depth - 1, &name));
            depth += 1;
            return;
        }
        (depth, just_tried) = (depth - 1, None);
        let mut matched = tree.text()[step.span.range()].chars();
        let shown: String = matched.by_ref().take(MAX_SHOWN_CHARACTERS).collect();
        let line = match step.outcome {
            TraceOutcome::Matched => {
                format!("{} matches {shown:?}{}", name(step), matched.next().map_or("", |_| "…"))
            }
            _ => format!("{} fails", name(step)),
        };
        result = write(step.span, depth, &line);
    });
    result
}

#[derive(Default)]
struct Work {
    tried: u64,
    matched: u64,
    /// The bytes that were matched inside it before it failed.
    given_back: u64,
    /// The rules and tokens that it tried itself.
    steps: u64,
}

fn profile(out: &mut impl Write, grammar: &Grammar, text: &str) -> io::Result<()> {
    let mut rules: BTreeMap<String, Work> = BTreeMap::new();
    // For each step that is open: how far what is inside it came, and how many steps it took.
    let mut open: Vec<(usize, u64)> = Vec::new();
    grammar.trace(text, |step| {
        if step.outcome == TraceOutcome::Tried {
            open.last_mut().into_iter().for_each(|(_, steps)| *steps += 1);
            return open.push((step.span.start, 0));
        }
        let (reach, steps) = open.pop().unwrap_or_default();
        let work = rules.entry(name(step)).or_default();
        (work.tried, work.steps) = (work.tried + 1, work.steps + steps);
        if step.outcome == TraceOutcome::Matched {
            work.matched += 1;
            open.last_mut().into_iter().for_each(|(reach, _)| *reach = step.span.end.max(*reach));
        } else {
            work.given_back += (reach - step.span.start) as u64;
        }
    });
    let mut rules: Vec<_> = rules.into_iter().filter(|(_, work)| work.steps > 0).collect();
    rules.sort_by_key(|(_, work)| std::cmp::Reverse(work.steps + work.given_back));
    writeln!(out, "{:>10} {:>10} {:>10} {:>10}  rule", "tried", "matched", "steps", "given back")?;
    for (name, Work { tried, matched, given_back, steps }) in rules.iter().take(MAX_PROFILED_RULES)
    {
        writeln!(out, "{tried:>10} {matched:>10} {steps:>10} {given_back:>10}  {name}")?;
    }
    Ok(())
}

fn name(step: TraceStep<'_>) -> String {
    if step.is_literal { format!("{:?}", step.name) } else { step.name.to_owned() }
}
