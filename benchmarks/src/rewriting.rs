//! Formatting beside Ruff and searching beside ast-grep, as whole commands on one thread.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use langyard::Grammar;
use serde_json::Value;

use crate::Outcome;
use crate::inputs::Input;
use crate::measure::{best_times, consume, heading, ratio, row, time};
use crate::outside::{command, folder, succeed};

const PEERS: [&str; 2] = ["ruff==0.17.8", "ast-grep-cli==0.51.3"];
const PATTERNS: [&str; 4] = ["print($$$ARGS)", "isinstance($A, $B)", "$A + $B", "$F($A)"];
const ROUNDS: usize = 3;

pub fn run(inputs: &[Input]) -> Outcome {
    let (home, python) =
        (folder("rewriting", &[])?, Grammar::bundled("python").ok_or("no Python")?);
    succeed(Command::new("python3").args(["-m", "venv"]).arg(&home))?;
    succeed(Command::new(home.join("bin/pip")).args(["install", "--quiet"]).args(PEERS))?;
    let (own, files) = (command()?.get_program().to_owned(), home.join("files"));
    let texts = Vec::from_iter(
        inputs.iter().map(|it| &it.text).filter(|it| python.parse(it).errors().is_empty()),
    );
    let write = || {
        fs::create_dir_all(&files)?;
        texts
            .iter()
            .enumerate()
            .try_for_each(|(number, text)| fs::write(files.join(format!("{number}.py")), text))
    };
    let tool = |program: &Path, arguments: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&files)
            .env("RAYON_NUM_THREADS", "1")
            .stderr(Stdio::null());
        command
    };
    let megabytes = texts.iter().map(|it| it.len()).sum::<usize>() as f64 / 1e6;
    heading(
        &format!("Formatting and searching {} Python files, {megabytes:.0} MB, ms", texts.len()),
        &["Work", "langyard", "beside", "that", "ratio"],
    );
    let line = |work: String, peer: &str, [own, theirs]: [f64; 2]| {
        row(&[
            work,
            format!("{:.0}", own * 1e3),
            peer.into(),
            format!("{:.0}", theirs * 1e3),
            ratio(own, theirs),
        ]);
    };

    for (work, is_formatted) in [("format", false), ("format again", true)] {
        let ruff = ["format", "--isolated", "--no-cache", "--no-respect-gitignore", "."];
        let mut formatters =
            [tool(own.as_ref(), &["format", "."]), tool(&home.join("bin/ruff"), &ruff)];
        let mut best = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            for (formatter, best) in formatters.iter_mut().zip(&mut best) {
                write()?;
                if is_formatted {
                    formatter.output()?;
                }
                *best = best.min(time(|| formatter.output()));
            }
        }
        line(work.into(), "Ruff", best);
    }

    write()?;
    for pattern in PATTERNS {
        let peer = [
            "run",
            "--lang=python",
            "--threads=1",
            "--json=stream",
            "--no-ignore=vcs",
            "--no-ignore=parent",
            "--pattern",
            pattern,
            ".",
        ];
        let mut ours = tool(own.as_ref(), &["search", "--format=json", pattern, "."]);
        let mut theirs = tool(&home.join("bin/ast-grep"), &peer);
        let (found, found_by_peer) =
            (places(&mut ours, "")?, places(&mut theirs, "/range/byteOffset")?);
        let times = best_times([&mut || consume(ours.output()), &mut || consume(theirs.output())]);
        let (shared, all) =
            (found.intersection(&found_by_peer).count(), found.union(&found_by_peer).count());
        line(format!("`{pattern}`: {shared} of {all} matches are the same"), "ast-grep", times);
    }
    growth(python)
}

/// The file, the start and the end of each match.
fn places(search: &mut Command, pointer: &str) -> Outcome<BTreeSet<String>> {
    let place = |line: &str| {
        let found: Value = serde_json::from_str(line)?;
        let (file, span) =
            (found["file"].as_str().ok_or("no file")?, found.pointer(pointer).ok_or("no place")?);
        Ok(format!("{} {} {}", file.trim_start_matches("./"), span["start"], span["end"]))
    };
    String::from_utf8(search.output()?.stdout)?.lines().map(place).collect()
}

fn growth(python: &Grammar) -> Outcome {
    heading("Ten times the text, as a multiple of the time", &["Text", "format", "search"]);
    type Shape = fn(usize) -> String;
    let shapes: [(&str, Shape); 3] = [
        ("brackets inside one another", |count| {
            format!("{}a + b{}\n", "f([".repeat(count / 10), "])".repeat(count / 10))
        }),
        ("one line of operators", |count| format!("x = {}1\n", "a + ".repeat(count))),
        ("one line of items", |count| format!("x = [{}]\n", "a + b, ".repeat(10 * count))),
    ];
    let pattern = python.pattern("$A + $B")?;
    for (name, shape) in shapes {
        let [small, large] = [2_000, 20_000].map(shape);
        python.format(&large)?;
        let times = best_times([
            &mut || consume(python.format(&small)),
            &mut || consume(python.format(&large)),
            &mut || consume(pattern.find(&small)),
            &mut || consume(pattern.find(&large)),
        ]);
        row(&[
            name.into(),
            format!("{:.1}×", times[1] / times[0]),
            format!("{:.1}×", times[3] / times[2]),
        ]);
    }
    Ok(())
}
