//! `langyard test`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use langyard::{Grammar, Notation};
use langyard_replace::replace_file;
use similar::TextDiff;

use crate::args::TestArgs;
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::{self, Grammars, is_grammar_file};
use crate::{batch, corpus, input, progress};

#[derive(Default)]
struct Tally {
    passed: usize,
    differing: usize,
}

const MAX_UNTAKEN_LISTED: usize = 20;

pub fn run(console: Console, out: &mut impl Write, args: &TestArgs) -> Result<Status, Failure> {
    args.watch.run(console, out, "Testing", &args.paths, |out| test(console, out, args))
}

fn test(console: Console, out: &mut impl Write, args: &TestArgs) -> Result<Status, Failure> {
    let grammars = Grammars::new(console, &args.grammar)?;
    let mut corpora: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in corpus_files(console, &args.paths)? {
        let grammar = args
            .grammar
            .grammar
            .clone()
            .map_or_else(|| grammar_beside(console, &file, args.grammar.tokens.as_deref()), Ok)?;
        corpora.entry(grammar).or_default().push(file);
    }
    let (mut tally, mut tested) = (Tally::default(), Vec::new());
    for (path, files) in &corpora {
        let name = input::name(path);
        let grammar = grammars
            .configure(&grammars::load(console, path, args.grammar.tokens.as_deref())?, &name)?;
        let mut inputs = Vec::new();
        for file in files {
            inputs.extend(run_file(console, out, &grammar, file, args.update, &mut tally)?);
        }
        tested.push((name.into_owned(), grammar, inputs));
    }
    out.flush()?;
    warn_of_untaken(console, &tested);
    let Tally { passed, differing } = tally;
    writeln!(
        out,
        "{passed} passed, {differing} {}",
        if args.update { "updated" } else { "failed" }
    )?;
    Ok(if differing > 0 && !args.update { Status::Rejected } else { Status::Success })
}

/// A grammar that uses another of those tested answers only for what it adds.
fn warn_of_untaken(console: Console, tested: &[(String, Grammar, Vec<String>)]) {
    for (name, grammar, inputs) in tested {
        let is_inside =
            |other: &&Grammar| grammar.sources().skip(1).any(|it| it.text == other.text());
        let used = tested.iter().map(|(_, other, _)| other).filter(is_inside);
        let theirs: HashSet<&str> =
            used.flat_map(Grammar::sources).map(|it| it.name.as_str()).collect();
        let mut untaken = grammar.untaken_alternatives(inputs.iter().map(String::as_str));
        untaken.retain(|it| {
            it.source.as_ref().is_none_or(|source| !theirs.contains(source.name.as_str()))
        });
        let more = untaken.split_off(untaken.len().min(MAX_UNTAKEN_LISTED));
        untaken.extend(more.first().cloned().map(|mut next| {
            if more.len() > 1 {
                next.message += &format!(", nor {} more in the grammar", more.len() - 1);
            }
            next
        }));
        console.brief().diagnostics(name, grammar.text(), &untaken, Status::Unable).print();
    }
}

/// Returns the inputs of the file's cases.
fn run_file(
    console: Console,
    out: &mut impl Write,
    grammar: &Grammar,
    path: &Path,
    updates: bool,
    tally: &mut Tally,
) -> Result<Vec<String>, Failure> {
    let (name, text) = (input::name(path), input::read(console, path, Status::Unable)?);
    if text.contains('\r') && !text.contains('\n') {
        let why = format!("the lines of {name} end in CR alone: save it with LF or CRLF");
        return Err(console.unable_on(&name, why).into());
    }
    let cases = corpus::cases(&text)
        .map_err(|error| console.diagnostics(&name, &text, &[*error], Status::Unable))?;
    if cases.is_empty() {
        let why = format!("{name} has no case: one begins with a line `=== name`");
        return Err(console.unable(why).into());
    }
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut updated, mut copied, mut line, mut counted) = (String::new(), 0, 1, 0);
    let fixture = corpus::Fixture::new(console, grammar, path)?;
    progress::count(Some((cases.len(), "cases")));
    for case in &cases {
        line += text[std::mem::replace(&mut counted, case.start)..case.start].matches('\n').count();
        let expected: String = text[case.expected.clone()]
            .trim_end()
            .lines()
            .map(|line| line.trim_end().to_owned() + "\n")
            .collect();
        let actual = fixture.result(case)?;
        progress::advance();
        if actual == expected {
            tally.passed += 1;
            continue;
        }
        tally.differing += 1;
        if updates {
            updated += &text[copied..case.expected.start];
            updated += if updated.ends_with('\n') { "" } else { line_break };
            updated += &actual.replace('\n', line_break);
            updated += if case.expected.end < text.len() { line_break } else { "" };
            copied = case.expected.end;
        } else {
            let diff = TextDiff::configure()
                .timeout(std::time::Duration::from_secs(1))
                .diff_lines(&expected, &actual);
            writeln!(
                out,
                "{name}:{line}: {}\n{}",
                case.name,
                diff.unified_diff().header("expected", "actual")
            )?;
        }
    }
    if copied > 0 {
        replace_file(path, (updated + &text[copied..]).as_bytes())
            .map_err(|error| console.unable(format!("cannot write {name}: {error}")))?;
    }
    Ok(cases.into_iter().map(|case| case.input).collect())
}

fn corpus_files(console: Console, paths: &[PathBuf]) -> Result<Vec<PathBuf>, Messages> {
    let mut files = Vec::new();
    for path in paths {
        let is_corpus = |file: &PathBuf| {
            file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("corpus"))
        };
        let found = match path.is_dir() {
            true => batch::files_in(path).into_iter().flatten().filter(is_corpus).collect(),
            false => vec![path.clone()],
        };
        if found.is_empty() {
            return Err(console.unable(format!("{} holds no `.corpus` file", path.display())));
        }
        files.extend(
            found
                .into_iter()
                .map(|file| file.strip_prefix(".").map(Path::to_owned).unwrap_or(file)),
        );
    }
    Ok(files)
}

/// The grammar of the corpus's name up to its first dot, or else the only one, in its folder or the one above.
fn grammar_beside(
    console: Console,
    corpus: &Path,
    tokens: Option<&Path>,
) -> Result<PathBuf, Messages> {
    let folder = corpus.parent().unwrap_or(Path::new(""));
    let above =
        if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") };
    let in_folder = |folder: &Path| {
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let found: Vec<PathBuf> = entries
            .map(|entry| folder.join(entry.file_name()))
            .filter(|it| {
                is_grammar_file(it)
                    && tokens.is_none_or(|tokens| tokens.file_name() != it.file_name())
            })
            .collect();
        let alike =
            found.iter().filter(|it| found.len() == 1 || it.file_prefix() == corpus.file_prefix());
        // A grammar that has been converted lies beside the old one.
        alike
            .min_by_key(|&it| (Notation::of_file(it).is_none_or(|it| it.info().is_foreign()), it))
            .cloned()
    };
    let unknown = || {
        console.unable(format!("no grammar is known for {}: name one with `-g`", corpus.display()))
    };
    in_folder(folder).or_else(|| in_folder(&above)).ok_or_else(unknown)
}
