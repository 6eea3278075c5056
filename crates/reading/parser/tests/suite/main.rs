//! Runs the cases in the TOML files beside this one, on every engine and with each optimization off.
//!
//! A `[[case]]` has a `name`, a `grammar`, and what is to be true of it.

#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeMap;
use std::fs;

use langyard_grammar::{Checked, Entry};
use langyard_syntax::{Diagnostic, LineIndex};
use langyard_vm::DEFAULT_DEPTH_LIMIT;
use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

use common::AllEngines;

#[derive(Deserialize)]
struct File {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    grammar: String,
    rule: Option<String>,
    #[serde(default)]
    partial: bool,
    depth_limit: Option<u32>,
    /// The faults for which the grammar is refused, one to a line.
    refused: Option<String>,
    /// Valid texts, each with its tree.
    #[serde(default)]
    trees: BTreeMap<String, String>,
    /// Valid texts, each with the spans of its nodes, parents first.
    #[serde(default)]
    spans: BTreeMap<String, String>,
    /// Invalid texts, each with its errors, one to a line.
    #[serde(default)]
    errors: BTreeMap<String, String>,
    /// Invalid texts, each with the tree that recovery gives.
    #[serde(default)]
    recovered: BTreeMap<String, String>,
    #[serde(default)]
    rejects: Vec<String>,
    #[serde(default)]
    large: Vec<Large>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Large {
    /// The text: each part, so many times.
    parts: Vec<(String, usize)>,
    /// How the last error's line begins, if the text is not valid.
    error: Option<String>,
}

fn main() {
    let mut trials = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            let file: File = toml::from_str(&fs::read_to_string(&path).unwrap())
                .unwrap_or_else(|error| panic!("{error}"));
            let topic = path.file_stem().unwrap().display();
            trials.extend(
                file.case
                    .into_iter()
                    .map(|case| Trial::test(format!("{topic}: {}", case.name), move || run(&case))),
            );
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(case: &Case) -> Result<(), Failed> {
    let entry = |checked: &Checked| Entry {
        rule: case
            .rule
            .as_ref()
            .map_or(checked.start().rule, |name| checked.rule_named(name).unwrap()),
        is_partial: case.partial,
        ..checked.start()
    };
    let loaded = AllEngines::new(&case.grammar, entry, |_| true);
    let faults =
        loaded.as_ref().err().map(|faults| lines(&case.grammar, faults)).unwrap_or_default();
    expect("the grammar", &faults, case.refused.as_deref().unwrap_or_default())?;
    let Ok(ways) = loaded else { return Ok(()) };
    let depth = case.depth_limit.unwrap_or(DEFAULT_DEPTH_LIMIT);
    let parse = |text: &str| {
        ways.parse(text, depth, case.depth_limit.is_none())
            .map_err(|fault| format!("{text:?}: {fault}"))
    };
    let mut faults = Vec::new();
    for text in case.trees.keys().chain(case.spans.keys()) {
        faults.extend(expect(text, &lines(text, &parse(text)?.errors), "").err());
    }
    for (text, tree) in case.trees.iter().chain(&case.recovered) {
        faults.extend(
            expect(
                text,
                &ways.tree(text, &parse(text)?).root().to_string().replace('"', "'"),
                tree,
            )
            .err(),
        );
    }
    for (text, spans) in &case.spans {
        let tree = ways.tree(text, &parse(text)?);
        let actual: Vec<String> =
            tree.root().descendants().map(|node| format!("{node:?}")).collect();
        faults.extend(expect(text, &actual.join(", "), spans).err());
    }
    for (text, errors) in &case.errors {
        faults.extend(expect(text, &lines(text, &parse(text)?.errors), errors).err());
    }
    for text in case.rejects.iter().chain(case.recovered.keys()) {
        faults.extend(parse(text)?.errors.is_empty().then(|| format!("{text:?} is accepted")));
    }
    for Large { parts, error } in &case.large {
        let text: String = parts.iter().map(|(part, times)| part.repeat(*times)).collect();
        let errors = lines(&text, &ways.parse(&text, depth, false)?.errors);
        let last = errors.lines().last().unwrap_or_default();
        if error.as_ref().map_or(!last.is_empty(), |error| !last.starts_with(error)) {
            faults.push(format!("{parts:?} gives {last:?}"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn lines(text: &str, diagnostics: &[Diagnostic]) -> String {
    let index = LineIndex::new(text);
    diagnostics.iter().map(|it| format!("{} {it}\n", index.position(text, it.span.start))).collect()
}

fn expect(what: &str, actual: &str, expected: &str) -> Result<(), String> {
    match actual.trim() == expected.trim() {
        true => Ok(()),
        false => {
            Err(format!("{what:?} gives\n  {}\nand not\n  {}", actual.trim(), expected.trim()))
        }
    }
}
