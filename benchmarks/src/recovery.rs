//! How well errors are recovered from: one token is deleted, inserted or replaced at random in real
//! files, and the mutants that are invalid are parsed.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use langyard::{Engine, Grammar, Tree};

use crate::inputs::Input;
use crate::measure::{best_times, consume, heading, ratio, row};
use crate::python::{tree_sitter, visit_tree_sitter};
use crate::{Outcome, compiled};

const MUTANTS: usize = 1_500;
const EXCERPT_LINES: usize = 50;
/// Files are cut down to about this size, so that the run takes seconds.
const MAX_FILE_BYTES: usize = 60_000;
const TIMED_LINES: usize = 5_000;
const TIMED_ERRORS: usize = 3;
const TIMED_FILES: usize = 10;

pub struct Mutant {
    pub text: String,
    /// In order.
    pub changes: Vec<Change>,
}

/// This part of the original is replaced by so many bytes.
pub struct Change {
    pub removed: Range<usize>,
    pub added: usize,
}

/// A node's kind, and where it lies.
type Placed = (String, Range<usize>);

pub fn run(languages: [(&str, Vec<Input>); 3]) -> Outcome {
    let mut sitter = tree_sitter()?;
    heading(
        "Recovery from one wrong token",
        &[
            "Language",
            "mutants",
            "exactly one error",
            "within one line",
            "nodes kept",
            "tree-sitter's nodes kept",
        ],
    );
    for (language, inputs) in &languages {
        let grammar = compiled(language, Engine::Vm)?;
        let mut rng = Rng::with_seed(3);
        let files = pieces(&grammar, inputs, |text| text.len() <= MAX_FILE_BYTES);
        let (mut single, mut near) = (0, 0);
        for _ in 0..MUTANTS {
            let (_, mutant) = invalid_mutant(&grammar, &files, &mut rng)?;
            let tree = grammar.parse(&mutant.text);
            let line = |offset| tree.position(offset).line;
            let Change { removed, added } = &mutant.changes[0];
            let changed = line(removed.start) - 1..=line(removed.start + added) + 1;
            single += usize::from(tree.errors().len() == 1);
            near += usize::from(changed.contains(&line(tree.errors()[0].span.start)));
        }
        let excerpts = pieces(&grammar, inputs, |text| {
            text.lines().count() <= EXCERPT_LINES && text.len() <= MAX_FILE_BYTES
        });
        let (mut kept, mut kept_by_sitter) = (0.0, 0.0);
        for _ in 0..MUTANTS {
            let (original, mutant) = invalid_mutant(&grammar, &excerpts, &mut rng)?;
            kept += share_kept(
                &nodes(&grammar.parse(original)),
                &nodes(&grammar.parse(&mutant.text)),
                &mutant,
            );
            if *language == "python" {
                kept_by_sitter += share_kept(
                    &sitter_nodes(&mut sitter, original),
                    &sitter_nodes(&mut sitter, &mutant.text),
                    &mutant,
                );
            }
        }
        let percent = |sum: f64| format!("{:.1}%", 100.0 * sum / MUTANTS as f64);
        let by_sitter = if *language == "python" { percent(kept_by_sitter) } else { String::new() };
        row(&[
            (*language).to_owned(),
            MUTANTS.to_string(),
            percent(single as f64),
            percent(near as f64),
            percent(kept),
            by_sitter,
        ]);
    }
    speed(&languages[2].1, &mut sitter)
}

fn speed(inputs: &[Input], sitter: &mut tree_sitter::Parser) -> Outcome {
    let (native, vm) = (compiled("python", Engine::Native)?, compiled("python", Engine::Vm)?);
    let mut rng = Rng::with_seed(4);
    let mut valid = inputs.iter().map(|input| &input.text).filter(|text| {
        text.lines().count() < 1_000 && text.ends_with('\n') && vm.parse(text).errors().is_empty()
    });
    let mut texts = Vec::new();
    for _ in 0..TIMED_FILES {
        // Each error is in a file of its own, and the files are joined.
        let (mut text, mut errors) = (String::new(), 0);
        while text.lines().count() < TIMED_LINES {
            let next = valid.next().ok_or("there are too few Python files")?;
            let is_due = errors < TIMED_ERRORS
                && text.lines().count() >= errors * TIMED_LINES / TIMED_ERRORS
                && next.len() > 1_000;
            text += &if is_due {
                invalid_mutant(&vm, std::slice::from_ref(next), &mut rng)?.1.text
            } else {
                next.clone()
            };
            errors += usize::from(is_due);
        }
        texts.push(text);
    }
    let times = best_times([
        &mut || texts.iter().for_each(|text| consume(native.parse(text))),
        &mut || texts.iter().for_each(|text| consume(vm.parse(text))),
        &mut || texts.iter().for_each(|text| consume(sitter.parse(text, None))),
    ]);
    heading(
        "Broken Python, ms a file",
        &["Files", "native", "VM", "tree-sitter", "native : tree-sitter", "VM : tree-sitter"],
    );
    let [native, vm, sitter] = times;
    let files =
        format!("{TIMED_FILES} of {TIMED_LINES} lines or more, {TIMED_ERRORS} errors in each");
    let milliseconds = times.map(|seconds| format!("{:.1}", seconds * 1e3 / TIMED_FILES as f64));
    row(&[&[files][..], &milliseconds, &[ratio(native, sitter), ratio(vm, sitter)]].concat());
    Ok(())
}

/// Valid texts that `fits`: whole files, or else the largest nodes of them that can stand alone.
pub fn pieces(grammar: &Grammar, inputs: &[Input], fits: impl Fn(&str) -> bool) -> Vec<String> {
    let mut pieces = Vec::new();
    for tree in inputs
        .iter()
        .map(|input| grammar.parse(&input.text))
        .filter(|tree| tree.errors().is_empty())
    {
        let mut due = vec![tree.root()];
        while let Some(node) = due.pop() {
            if node.text().len() > MAX_FILE_BYTES || !fits(node.text()) {
                due.extend(node.children());
            } else if node.descendants().nth(20).is_some()
                && grammar.parse(node.text()).errors().is_empty()
            {
                pieces.push(node.text().to_owned() + "\n");
            }
        }
    }
    pieces
}

fn invalid_mutant<'a>(
    grammar: &Grammar,
    texts: &'a [String],
    rng: &mut Rng,
) -> Outcome<(&'a str, Mutant)> {
    for _ in 0..1_000 {
        let text = rng.choice(texts).ok_or("there are no texts to change")?;
        let tree = grammar.parse(text);
        let tokens: Vec<_> = tree
            .tokens()
            .filter(|token| !token.is_skipped() && !token.text().trim().is_empty())
            .collect();
        let (Some(target), Some(other)) = (rng.choice(&tokens), rng.choice(&tokens)) else {
            continue;
        };
        let Range { start, end } = target.span().range();
        let after_blanks = text.len() - text[end..].trim_start_matches(' ').len();
        // Blanks keep the new token apart from its neighbours, and leave the indentation as it is.
        let gap = if text[..start].ends_with(char::is_whitespace) || start == 0 { "" } else { " " };
        let (removed, added) = match rng.u8(..3) {
            0 => (start..after_blanks, gap.to_owned()),
            1 => (start..start, format!("{gap}{} ", other.text())),
            _ => (start..after_blanks, format!("{gap}{} ", other.text())),
        };
        let mutant = Mutant {
            text: [&text[..start], &added, &text[removed.end..]].concat(),
            changes: vec![Change { removed, added: added.len() }],
        };
        if !grammar.parse(&mutant.text).errors().is_empty() {
            return Ok((text, mutant));
        }
    }
    Err("no change makes the texts invalid".into())
}

/// The share of the `original` nodes that the mutant's tree has too, with the same kind and place.
/// An end of a node that touches the change may lie anywhere in or next to it.
pub fn share_kept(original: &[Placed], recovered: &[Placed], mutant: &Mutant) -> f64 {
    // Each change with the blanks around it, in the original and in the mutant.
    let (mut holes, mut shift, text) = ([Vec::new(), Vec::new()], 0, &mutant.text);
    for Change { removed, added } in &mutant.changes {
        let start = removed.start.wrapping_add_signed(shift);
        let (before, rest) = (start - text[..start].trim_end().len(), &text[start + added..]);
        let after = rest.len() - rest.trim_start().len();
        holes[0].push(removed.start.saturating_sub(before)..removed.end + after);
        holes[1].push(start - before..start + added + after);
        shift += *added as isize - removed.len() as isize;
    }
    let key = |(kind, span): &Placed, holes: &[Range<usize>]| {
        let place = |offset: usize| {
            offset.saturating_sub(
                holes.iter().map(|it| offset.clamp(it.start, it.end) - it.start).sum(),
            )
        };
        (kind.clone(), place(span.start), place(span.end))
    };
    let recovered: HashSet<_> = recovered.iter().map(|node| key(node, &holes[1])).collect();
    original.iter().filter(|node| recovered.contains(&key(node, &holes[0]))).count() as f64
        / original.len() as f64
}

pub fn nodes(tree: &Tree<'_>) -> Vec<Placed> {
    tree.nodes()
        .filter(|node| !node.is_missing())
        .map(|node| (node.kind().to_owned(), node.span().range()))
        .collect()
}

fn sitter_nodes(parser: &mut tree_sitter::Parser, text: &str) -> Vec<Placed> {
    let mut nodes = Vec::new();
    parser.parse(text, None).iter().for_each(|tree| {
        visit_tree_sitter(tree, |node| {
            if node.is_named() && !node.is_missing() && !node.is_extra() {
                nodes.push((node.kind().to_owned(), node.byte_range()));
            }
        });
    });
    nodes
}
