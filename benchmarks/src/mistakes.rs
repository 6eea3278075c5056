//! Recovery from mistakes as people make them: text from elsewhere, and what is not closed.

use std::ops::Range;

use fastrand::Rng;
use langyard::{Grammar, Token};

use crate::Outcome;
use crate::inputs::Input;
use crate::measure::{heading, row};
use crate::recovery::{Change, Mutant, nodes, pieces, share_kept};

const MUTANTS_OF_A_KIND: usize = 150;
const MAX_LINES: usize = 120;
const KINDS: [&str; 7] =
    ["operator", "comment", "quotes", "pasted line", "conflict", "not closed", "look-alike"];

const OPERATORS: [&str; 8] =
    [" ? 1 : 2", " === 0", " <> 0", " && ready", " |> next", " => 1", " !== null", " ?? 0"];
const COMMENTS: [&str; 6] = [
    "// per cup, in euros",
    "# TODO: check this (twice)",
    "-- the old way",
    "/* not used any more */",
    "<!-- see the notes -->",
    "; keep in step with the rest",
];
const LINES: [&str; 6] = [
    "Please look at this before the release.",
    "$ git commit -m \"wip\"",
    "```python",
    "Traceback (most recent call last):",
    "public static void main(String[] args)",
    "https://example.org/docs?page=2",
];

pub fn run(languages: &[(&str, Grammar, Vec<Input>)]) -> Outcome {
    let columns = [
        &["Language", "mutants", "one error for each place", "nodes kept", "trees lost"][..],
        &KINDS,
    ]
    .concat();
    heading("Recovery from people's mistakes", &columns);
    for (language, grammar, inputs) in languages {
        let (texts, mut rng) =
            (pieces(grammar, inputs, |it| it.lines().count() <= MAX_LINES), Rng::with_seed(5));
        let (mut count, mut right, mut kept, mut lost, mut by_kind) = (0, 0, 0.0, 0, Vec::new());
        for kind in KINDS {
            let tries =
                std::iter::repeat_with(|| mutant(grammar, rng.choice(&texts)?, kind, &mut rng))
                    .take(100 * MUTANTS_OF_A_KIND);
            let (before, all) = (right, Vec::from_iter(tries.flatten().take(MUTANTS_OF_A_KIND)));
            for (original, mutant, places) in &all {
                let tree = grammar.parse(&mutant.text);
                right += usize::from(tree.errors().len() == *places);
                lost += usize::from(tree.root().is_error());
                kept += share_kept(&nodes(&grammar.parse(original)), &nodes(&tree), mutant);
            }
            count += all.len();
            by_kind.push(percent((right - before) as f64, all.len()));
        }
        let cells = [
            (*language).to_owned(),
            count.to_string(),
            percent(right as f64, count),
            percent(kept, count),
            lost.to_string(),
        ];
        row(&[&cells[..], &by_kind].concat());
    }
    Ok(())
}

fn percent(sum: f64, count: usize) -> String {
    format!("{:.1}%", 100.0 * sum / count as f64)
}

/// A text with one mistake that the grammar rejects, and the number of its places.
fn mutant<'a>(
    grammar: &Grammar,
    text: &'a str,
    kind: &str,
    rng: &mut Rng,
) -> Option<(&'a str, Mutant, usize)> {
    let tree = grammar.parse(text);
    let tokens =
        Vec::from_iter(tree.tokens().filter(|it| !it.is_skipped() && !it.text().trim().is_empty()));
    let is_string = |it: &&Token<'_>| {
        it.text().len() > 2
            && it.text().starts_with(['"', '\''])
            && it.text().ends_with(['"', '\''])
    };
    let is_value = |it: &&Token<'_>| !matches!(it.kind(), "keyword" | "literal");
    let is_first =
        |it: &&Token<'_>| text[..it.span().start].trim_end_matches([' ', '\t']).ends_with('\n');
    let mut pick = |test: &dyn Fn(&&Token<'_>) -> bool| {
        rng.choice(Vec::from_iter(tokens.iter().filter(test))).map(|it| it.span().range())
    };
    let (any, string, value, first) =
        (pick(&|_| true)?, pick(&is_string), pick(&is_value), pick(&is_first));
    let line_of = |token: Range<usize>| {
        Some(text[..token.start].rfind('\n')? + 1..token.end + text[token.end..].find('\n')? + 1)
    };
    let insert = |at: usize, new: &str| (at..at, new.to_owned());
    let above = |token: Range<usize>, new: &str| {
        Some(insert(
            token.start,
            &format!("{new}\n{}", &text[line_of(token.clone())?.start..token.start]),
        ))
    };
    let edits = match kind {
        "operator" => vec![insert(value?.end, rng.choice(OPERATORS)?)],
        "comment" if rng.bool() => vec![above(first?, rng.choice(COMMENTS)?)?],
        "comment" => {
            let last = tokens
                .iter()
                .map(|it| it.span().end)
                .find(|&it| it >= any.end && text[it..].starts_with('\n'))?;
            vec![insert(last, &format!("  {}", rng.choice(COMMENTS)?))]
        }
        "quotes" => {
            let (Range { start, end }, [open, close]) = (
                string.filter(|it| !text[it.start + 1..it.end - 1].contains(['"', '\'', '\n']))?,
                rng.choice([["“", "”"], ["‘", "’"], ["'", "'"], ["`", "`"]])?,
            );
            vec![(start..end, [open, &text[start + 1..end - 1], close].concat())]
        }
        "pasted line" => vec![above(first?, rng.choice(LINES)?)?],
        // Both sides have changed a line, so each is sound, and so is the text with both.
        "conflict" => {
            let line = line_of(first?)?;
            let both = [&text[..line.end], &text[line.start..]].concat();
            grammar.parse(&both).errors().is_empty().then_some(())?;
            vec![
                insert(line.start, "<<<<<<< HEAD\n"),
                insert(line.end, &format!("=======\n{}>>>>>>> feature/next\n", &text[line])),
            ]
        }
        "not closed" => {
            let string = string?;
            let count = if string.len() >= 6
                && text[string.clone()].ends_with(&text[string.start..=string.start].repeat(3))
            {
                3
            } else {
                1
            };
            vec![(string.end - count..string.end, String::new())]
        }
        _ => match rng.u8(..3) {
            0 => vec![insert(any.end, "\u{200b}")],
            1 => vec![
                Some((any.end..any.end + 1, "\u{a0}".into()))
                    .filter(|_| text[any.end..].starts_with(' '))?,
            ],
            _ => vec![(
                tokens
                    .iter()
                    .find(|it| it.span().start >= any.start && it.text() == "-")?
                    .span()
                    .range(),
                "–".into(),
            )],
        },
    };
    let mut changed = text.to_owned();
    edits.iter().rev().for_each(|(old, new)| changed.replace_range(old.clone(), new));
    let changes =
        edits.into_iter().map(|(removed, new)| Change { removed, added: new.len() }).collect();
    let is_rejected = !grammar.parse(&changed).errors().is_empty();
    is_rejected.then_some((
        text,
        Mutant { text: changed, changes },
        if kind == "conflict" { 3 } else { 1 },
    ))
}
