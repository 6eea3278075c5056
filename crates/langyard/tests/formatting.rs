//! Properties of the formatter, on sampled texts of every grammar in the repository.
//! `LANGYARD_ROUNDS` sets how many texts each gets.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use langyard::{FormatOptions, Grammar, Span, Visit};

const COMMENTS: [&str; 6] = [" # c\n", "\n# c\n", " // c\n", "\n\n// c\n", " /* c */ ", " -- c\n"];
const BLANKS: [&str; 3] = [" ", "\n", "\n\n\n"];

fn grammars() -> Vec<(String, Grammar)> {
    fn files(folder: &Path) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
        let is_own = |it: &PathBuf| !it.ends_with("node_modules");
        entries
            .filter(is_own)
            .flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] })
            .collect()
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut paths = ["examples", "benchmarks/src", "crates/playground/samples"]
        .map(|it| files(&root.join(it)))
        .concat();
    paths.retain(|it| it.extension().is_some_and(|it| it == "yard"));
    paths.push(root.join("crates/reading/grammar/src/notations/yard-exact.yard"));
    paths.sort();
    let own = paths.iter().map(|it| (it.display().to_string(), Grammar::from_file(it).unwrap()));
    // A dialect samples the whole language, and refuses most of that.
    let whole = Grammar::bundled_names().filter(|it| !it.starts_with("wist/"));
    let bundled = whole.map(|it| (it.to_owned(), Grammar::bundled(it).unwrap().clone()));
    bundled.chain(own).collect()
}

/// The tree without places, and the comments. Python's hints add brackets, so its nodes for those are left out.
fn essence(grammar: &Grammar, text: &str) -> Option<Vec<String>> {
    let tree = grammar.parse(text);
    let show = |visit| match visit {
        Visit::Enter(node) | Visit::Leave(node) if node.kind() == "parenthesized" => None,
        Visit::Enter(node) if node.is_token() => Some(node.text().split_whitespace().collect()),
        Visit::Enter(node) => Some(node.kind().replace("bare_tuple", "tuple")),
        _ => Some(")".to_owned()),
    };
    let comments = tree.tokens().filter(|it| it.is_comment()).map(|it| it.text().trim().to_owned());
    tree.errors().is_empty().then(|| tree.root().walk().filter_map(show).chain(comments).collect())
}

/// Puts comments and blanks between tokens, wherever the grammar takes them.
fn disturbed(grammar: &Grammar, mut text: String, rng: &mut Rng) -> String {
    for _ in 0..rng.usize(..20) {
        let places = Vec::from_iter(grammar.parse(&text).tokens().map(|it| it.span().end));
        let Some(at) = rng.choice(places) else { break };
        let addition = rng.choice([&COMMENTS[..], &BLANKS].concat()).unwrap();
        let changed = [&text[..at], addition, &text[at..]].concat();
        if grammar.parse(&changed).errors().is_empty() {
            text = changed;
        }
    }
    text
}

#[test]
fn formatting_keeps_the_tree_and_twice_is_once() {
    let rounds = std::env::var("LANGYARD_ROUNDS").map_or(60, |it| it.parse().unwrap());
    let mut failures = Vec::new();
    for (name, grammar) in grammars() {
        let mut tried = 0;
        for seed in 0..rounds {
            let mut rng = Rng::with_seed(seed);
            let Some(sample) = grammar.sample(seed, 20 + rng.usize(..300)) else { continue };
            let text = disturbed(&grammar, sample, &mut rng);
            let Some(before) = essence(&grammar, &text) else { continue };
            let options = FormatOptions::new().width(rng.choice([1, 20, 40, 80]).unwrap());
            let format =
                |text: &str| grammar.format_with(text, options).map_err(|it| it.to_string());
            let (once, start) = (format(&text), rng.usize(..=text.len()));
            let part = grammar.format_with(&text, options.range(Span::new(start, start + 10)));
            let fault = match &once {
                Err(why) => why.clone(),
                Ok(once) if essence(&grammar, once).as_ref() != Some(&before) => {
                    format!("the tree has changed:\n{once}")
                }
                Ok(once) if format(once).as_ref() != Ok(once) => {
                    format!("{once}-- and then\n{}", format(once).unwrap_or_else(|it| it))
                }
                Ok(_) if part.is_ok_and(|it| essence(&grammar, &it) != Some(before)) => {
                    "a range has changed the tree".into()
                }
                Ok(_) => String::new(),
            };
            failures.extend((!fault.is_empty()).then(|| {
                format!("== {name}, seed {seed}, {options:?}\n{text}\n-- gives\n{fault}")
            }));
            tried += 1;
        }
        assert!(tried > rounds / 4, "{name} has only {tried} samples");
    }
    failures.sort_by_key(String::len);
    assert!(
        failures.is_empty(),
        "{} failures:\n{}",
        failures.len(),
        failures[..failures.len().min(12)].join("\n")
    );
}

#[test]
fn deep_and_long_texts_are_formatted_and_searched() {
    let python = Grammar::bundled("python").unwrap();
    let sum = python.pattern("$A + $B").unwrap();
    let chain = format!("x = {}1\n", "a + ".repeat(20_000));
    assert_eq!(python.format(&chain).unwrap().lines().count(), 20_003);
    assert_eq!(sum.find(&chain).unwrap().len(), 20_000);
    assert_eq!(sum.rewrite(&chain, "$A - $B").unwrap(), chain.replace('+', "-"));
    assert!(sum.rewrite(&chain, "$A * $A").unwrap_err().to_string().contains("past all bounds"));

    let json = Grammar::bundled("json").unwrap();
    let nest = "[".repeat(5_000) + &"]".repeat(5_000);
    assert!(json.format(&nest).unwrap().len() < 300 * nest.len());
    assert_eq!(json.pattern("[$A]").unwrap().find(&nest).unwrap().len(), 4_999);
}
