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
                count += usize::from(compare(grammar, text, true, count % 2 == 0));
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

#[test]
fn a_long_function_that_waits_fails_and_leaves_its_loop() {
    let part = |it| {
        format!(
            "var v{it} = [total, '{it}']; total += len(v{}[1]) * 1.5;
             if ({it} % 50 == 7) {{ await tasks.delay(0) }}
             if (round == 0 && {it} == 90) {{ continue }}
             if (round == 1 && {it} == 120) {{ throw('at ' + v3[1]) }}
             if (round == 2 && {it} == 140) {{ return (total, v0, v{it}) }}\n",
            it / 2
        )
    };
    let body: String = (0..150).map(part).collect();
    let text = format!(
        "import 'async' as tasks;
         async function long(total) {{
             for (var round = 0; round < 5; round++) {{
                 try {{ {body} }} catch (why) {{ print(why) }} finally {{ print(total) }}
             }}
         }}
         print(await tasks.all([long(0), long(1)]));
         await long('text')"
    );
    let grammar = Grammar::bundled("cls").unwrap();
    let shown = behaviour(&grammar.ast("program", &text).unwrap(), |host| host).unwrap();
    assert!(shown.contains("at 3") && shown.contains("\"140\""), "{shown}");
    assert!(compare(grammar, &text, true, false));
}

#[test]
fn a_formula_takes_and_gives_plain_values_and_objects_by_turns() {
    use serde_json::{Value, json};
    let ast = Grammar::bundled("cls")
        .unwrap()
        .ast("formula", "var it = [right]; if (left != null) { it = left + right } it")
        .unwrap();
    let values = [json!(2), json!(0.5), json!("a"), json!(null), json!(true), json!(i64::MAX)];
    let [interpreted, compiled] = [Backend::Interpreter, Backend::Wasm].map(|backend| {
        let host =
            Host::new().backend(backend).parameter::<Value>("left").parameter::<Value>("right");
        let mut instance = host.compile(&ast).unwrap().instance();
        let pairs = values.iter().flat_map(|left| values.iter().map(move |right| (left, right)));
        Vec::from_iter(pairs.map(|pair| instance.run::<Value>(pair).map_err(|it| it.to_string())))
    });
    assert_eq!(interpreted[..2], [Ok(json!(4)), Ok(json!(2.5))]);
    assert_eq!(interpreted, compiled);
}
