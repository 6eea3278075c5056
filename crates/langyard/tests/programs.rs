//! Properties of all programs, tried on samples of the grammars and on mutants of real programs.

use std::path::Path;
use std::sync::{Arc, Mutex};

use langyard::{Ast, Cause, Grammar, Host, Limits};

const LANGUAGES: [&str; 3] = ["mini", "wist", "cls"];

/// `LANGYARD_ROUNDS` multiplies the work.
fn rounds(usual: u64) -> u64 {
    usual * std::env::var("LANGYARD_ROUNDS").map_or(1, |it| it.parse().unwrap())
}

/// The inputs of the language's corpus cases that are run.
fn programs(language: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../languages").join(language);
    let files = folder.read_dir().unwrap();
    let mut paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "corpus"));
    paths.sort();
    let corpora: String = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let cases = corpora.split(" [run]\n").skip(1);
    cases.map(|case| case.split("\n---\n").next().unwrap().to_owned()).collect()
}

/// The modules of the example programs.
fn examples() -> Vec<String> {
    let projects = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").read_dir().unwrap();
    let files =
        projects.flat_map(|project| project.unwrap().path().join("src").read_dir()).flatten();
    let mut texts: Vec<String> =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    texts.sort();
    texts
}

/// The text with one token deleted, doubled or replaced by another of the text.
fn mutant(grammar: &Grammar, text: &str, random: &mut fastrand::Rng) -> String {
    let tree = grammar.parse(text);
    let tokens: Vec<_> = tree.tokens().filter(|token| !token.is_skipped()).collect();
    let [token, other] = [(); 2].map(|()| tokens[random.usize(..tokens.len())]);
    let alike: Vec<_> = tokens.iter().filter(|it| it.kind() == token.kind()).collect();
    let new = match random.u8(..4) {
        0 => String::new(),
        1 => format!("{} {}", other.text(), token.text()),
        2 => other.text().to_owned(),
        _ => alike[random.usize(..alike.len())].text().to_owned(),
    };
    format!("{} {new} {}", &text[..token.span().start], &text[token.span().end..])
}

fn host(printed: &Arc<Mutex<String>>) -> Host {
    let printed = printed.clone();
    let host = Host::new().limits(Limits::new().steps(20_000).memory(16 << 20).calls(200));
    host.output(move |line| {
        printed.lock().unwrap().push_str(line);
        Ok(())
    })
}

/// What it prints and how it ends, unless a limit ends it: folding saves steps.
fn behaviour(ast: &Ast, optimizes: bool) -> Option<String> {
    let printed = Arc::default();
    let program = host(&printed).optimize(optimizes).compile(ast);
    let ended = program.and_then(|program| program.instance().run_as_command(()));
    let cause = ended.as_ref().err().and_then(|error| error.stopped_by());
    (!matches!(cause, Some(Cause::Steps | Cause::Memory)))
        .then(|| format!("{} {ended:?}", printed.lock().unwrap()))
}

/// Returns whether the program could be run.
fn try_everything(grammar: &Grammar, text: &str) -> bool {
    let ast = grammar.ast("program", text).unwrap();
    host(&Arc::default()).check(&ast);
    let mut json = Vec::new();
    ast.write_json(&mut json).unwrap();
    let read_back = Ast::from_json("saved", std::str::from_utf8(&json).unwrap()).unwrap();
    assert_eq!(read_back.to_string(), ast.to_string(), "{text}");
    if let (Some(plain), Some(optimized)) = (behaviour(&ast, false), behaviour(&ast, true)) {
        let is_random = || behaviour(&ast, false).as_ref() != Some(&plain);
        assert!(plain == optimized || is_random(), "{text}\n{plain}\n{optimized}");
    }
    ast.errors().is_empty()
}

#[test]
fn samples_behave_alike_with_and_without_the_optimizer() {
    for grammar in LANGUAGES.map(|name| Grammar::bundled(name).unwrap()) {
        let samples =
            (0..rounds(600)).filter_map(|seed| grammar.sample(seed, 10 + seed as usize % 150));
        assert!(samples.filter(|text| try_everything(grammar, text)).count() > 100);
    }
}

#[test]
fn mutants_behave_alike_with_and_without_the_optimizer() {
    let mut random = fastrand::Rng::with_seed(1);
    let sources =
        LANGUAGES.map(|name| (name, programs(name))).into_iter().chain([("cls", examples())]);
    for (grammar, programs) in sources.map(|(name, texts)| (Grammar::bundled(name).unwrap(), texts))
    {
        let texts = programs.iter().cycle().take(rounds(1000) as usize);
        assert!(
            texts
                .filter(|text| try_everything(grammar, &mutant(grammar, text, &mut random)))
                .count()
                > 100
        );
    }
}

/// Where recovery repairs a text in another way than it was broken, the program means something
/// else, and may be wrong. That must be rare.
#[test]
fn syntax_errors_cause_no_name_or_type_errors() {
    let (mut random, host) = (fastrand::Rng::with_seed(2), host(&Arc::default()));
    for (grammar, mut programs) in
        LANGUAGES.map(|name| (Grammar::bundled(name).unwrap(), programs(name)))
    {
        programs.retain(|text| host.check(&grammar.ast("", text).unwrap()).is_empty());
        let (mut broken, mut blamed) = (0, Vec::new());
        for text in programs.iter().cycle().take(rounds(1000) as usize) {
            let text = mutant(grammar, text, &mut random);
            let ast = grammar.ast("", &text).unwrap();
            if !grammar.parse(&text).errors().is_empty() {
                broken += 1;
                let found = host.check(&ast).into_iter().find(|it| !ast.errors().contains(it));
                blamed.extend(found.map(|found| format!("{text}\n{}\n", found.message)));
            }
        }
        assert!(
            broken > 200 && blamed.len() * 200 <= broken,
            "{} of {broken}:\n{}",
            blamed.len(),
            blamed.join("\n")
        );
    }
}
