//! The interpreter and compiled code must agree: on output, errors with their tracebacks, and status.

#![cfg(feature = "wasm")]

mod generator;
mod numbers;

use std::path::Path;
use std::sync::{Arc, Mutex};

use langyard::{Ast, Backend, Cause, Grammar, Host, Limits, Style, internals};

/// What it prints and how it ends, unless a limit ends it: the two count differently.
fn behaviour(ast: &Ast, change: impl Fn(Host) -> Host) -> Option<String> {
    let printed = Arc::new(Mutex::new(String::new()));
    let own = printed.clone();
    let host = Host::new()
        .limits(Limits::new().steps(2_000_000).memory(64 << 20))
        .clock()
        .arguments(["one"]);
    let host = change(host.output(move |line| {
        own.lock().unwrap().push_str(line);
        Ok(())
    }));
    let ended = host.compile(ast).and_then(|program| program.instance().run_as_command(()));
    let cause = ended.as_ref().err().and_then(|error| error.stopped_by());
    // How deep the stack goes is no part of the meaning.
    let shown = |error: langyard::Error| {
        error.render(if error.to_string().contains("stack overflow") {
            Style::Short
        } else {
            Style::Human
        })
    };
    let ended = ended.map_or_else(shown, |status| status.to_string());
    (!matches!(cause, Some(Cause::Steps | Cause::Memory)))
        .then(|| format!("{}{ended}", printed.lock().unwrap()))
}

/// Returns whether the two could be compared.
fn compare(grammar: &Grammar, text: &str, optimizes: bool, is_stressed: bool) -> bool {
    let ast = grammar.ast("program", text).unwrap();
    let compiled = |host: Host| {
        let host = host.backend(Backend::Wasm).optimize(optimizes);
        if is_stressed { internals::stressed(host) } else { host }
    };
    let Some(expected) = behaviour(&ast, |host| host.optimize(optimizes)) else { return false };
    let Some(actual) = behaviour(&ast, compiled) else { return false };
    let same = expected.lines().zip(actual.lines()).take_while(|(one, other)| one == other).count();
    let [expected_part, actual_part] = [&expected, &actual]
        .map(|it| it.lines().skip(same.saturating_sub(1)).take(4).collect::<Vec<_>>().join("\n"));
    assert!(
        expected == actual,
        "{text}\n== the interpreter, from line {same}:\n{expected_part}\n== wasm:\n{actual_part}"
    );
    true
}

#[test]
fn the_programs_of_the_corpora() {
    let (languages, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../languages"), 0);
    for language in ["mini", "wist", "cls"] {
        let paths = languages.join(language).read_dir().unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|it| it == "corpus")) {
            for case in std::fs::read_to_string(path).unwrap().split(" [run]\n").skip(1) {
                let (grammar, text) =
                    (Grammar::bundled(language).unwrap(), case.split("\n---\n").next().unwrap());
                count += usize::from(compare(grammar, text, true, false));
            }
        }
    }
    assert!(count > 40, "{count}");
}

/// `LANGYARD_SEEDS=0..1000` runs more.
#[test]
fn random_programs_with_and_without_the_optimizer_and_with_a_collection_after_each_allocation() {
    let seeds = std::env::var("LANGYARD_SEEDS").unwrap_or("0..16".to_owned());
    let [first, end] =
        <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|it| it.parse::<u64>().unwrap());
    let compared = (first..end).filter(|&seed| {
        let (grammar, text) = (
            Grammar::bundled("cls").unwrap(),
            format!("# seed {seed}{}", generator::program(seed)),
        );
        assert_eq!(grammar.parse(&text).errors(), [], "{text}");
        compare(grammar, &text, seed & 2 == 0, seed & 4 == 0)
    });
    assert!(compared.count() as u64 * 2 > end - first);
}
