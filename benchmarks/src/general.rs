//! The general engine on other people's grammars, beside ANTLR and Lark.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use langyard::{Grammar, Options};

use crate::measure::{best_times, consume, heading, ratio, row};
use crate::notations::speed;
use crate::outside::{command, folder, race, succeed};
use crate::{Outcome, inputs};

/// Each has its folder, what its files begin with, its start, and the ending of its examples.
const GRAMMARS: [[&str; 4]; 4] = [
    ["json", "JSON", "json", "json"],
    ["sql/sqlite", "SQLite", "parse", "sql"],
    ["java/java", "Java", "compilationUnit", "java"],
    ["xml", "XML", "document", "xml"],
];
const WARM_SECONDS: &str = "6";
/// The peers in Python get the first texts, up to so many bytes.
const MAX_BYTES_FOR_PYTHON: usize = 30_000;

/// ANTLR's code for a grammar, and the texts that it is timed on.
struct Generated {
    folder: PathBuf,
    grammar: PathBuf,
    classes: [String; 2],
}

fn python() -> Outcome<PathBuf> {
    let folder = folder(
        "general",
        &[("general.py", include_str!("general.py")), ("json.lark", include_str!("json.lark"))],
    )?;
    succeed(Command::new("python3").args(["-m", "venv", "."]).current_dir(&folder))?;
    let install = ["install", "--quiet", "lark==1.3.1", "antlr4-python3-runtime==4.13.2"];
    succeed(Command::new(folder.join("bin/pip")).args(install))?;
    Ok(folder.canonicalize()?)
}

fn python_peer(home: &Path, peer: &str) -> Command {
    let mut command = Command::new(home.join("bin/python"));
    command.arg(home.join("general.py")).args([peer, "texts"]);
    command
}

/// The times for `texts`, which the peer finds in the file `texts` of its folder.
fn race_on(
    grammar: &Grammar,
    texts: &[String],
    peer: &mut Command,
    folder: &Path,
) -> Outcome<[f64; 2]> {
    fs::write(folder.join("texts"), texts.join("\0"))?;
    let nodes = texts.iter().map(|text| grammar.parse(text).nodes().len()).sum();
    let parse_all = &mut || texts.iter().for_each(|text| consume(grammar.parse(text)));
    let ([own], peer) = race([parse_all], peer.current_dir(folder), nodes)?;
    Ok([own, peer])
}

fn bytes(texts: &[String]) -> usize {
    texts.iter().map(String::len).sum()
}

fn first(texts: &[String], most: usize) -> Vec<String> {
    let mut left = most;
    texts
        .iter()
        .filter(|it| left.checked_sub(it.len()).map(|now| left = now).is_some())
        .cloned()
        .collect()
}

/// Both sides get the grammar without its predicates, which only Java's has.
fn generate(source: &Path, name: &str, jar: &Path) -> Outcome<Generated> {
    let (folder, mut files) =
        (folder(name, &[("Race.java", include_str!("Race.java"))])?, Vec::new());
    for file in ["", "Lexer", "Parser"].map(|it| format!("{name}{it}.g4")) {
        let Ok(mut text) = fs::read_to_string(source.join(&file)) else { continue };
        while let Some(end) = text.find("}?") {
            text.replace_range(text[..end].rfind('{').unwrap_or(end)..end + 2, "");
        }
        fs::write(folder.join(&file), text.replace("superClass", "// superClass"))?;
        files.push(file);
    }
    for language in ["Java", "Python3"] {
        let mut tool = Command::new("java");
        succeed(
            tool.arg("-jar")
                .arg(jar)
                .arg(format!("-Dlanguage={language}"))
                .arg("-no-listener")
                .args(&files)
                .current_dir(&folder),
        )?;
    }
    let classes = ["Lexer", "Parser"].map(|it| format!("{name}{it}"));
    let sources = classes.iter().map(|it| format!("{it}.java"));
    succeed(
        Command::new("javac")
            .arg("-cp")
            .arg(jar)
            .arg("Race.java")
            .args(sources)
            .current_dir(&folder),
    )?;
    Ok(Generated {
        grammar: folder.join(files.last().ok_or("the grammar is not there")?),
        folder,
        classes,
    })
}

pub fn antlr(grammars: &Path, jar: &Path) -> Outcome {
    let (home, jar, mut means, mut rows) = (python()?, jar.canonicalize()?, [1.0; 2], Vec::new());
    for [path, name, rule, ending] in GRAMMARS {
        let Generated { folder, grammar: file, classes } =
            generate(&grammars.join(path), name, &jar)?;
        let grammar = Grammar::from_file(&file)?.with_options(&Options::new().rule(rule))?;
        let mut texts = match name {
            "JSON" => vec![
                inputs::json_array(100, inputs::record),
                inputs::json_array(2_000, inputs::record),
            ],
            _ => Vec::from_iter(
                inputs::files(&grammars.join(path).join("examples"), ending)?
                    .into_iter()
                    .map(|it| it.text),
            ),
        };
        texts
            .retain(|it| !it.contains(['\0', '\u{feff}']) && grammar.parse(it).errors().is_empty());
        let java = |seconds: &str| {
            let mut java = Command::new("java");
            java.arg("-cp")
                .arg(format!("{}:.", jar.display()))
                .arg("Race")
                .args(&classes)
                .args([rule, "texts", seconds]);
            java
        };
        let [own, warm] = race_on(&grammar, &texts, &mut java(WARM_SECONDS), &folder)?;
        let few = first(&texts, MAX_BYTES_FOR_PYTHON);
        let [own_on_few, python] =
            race_on(&grammar, &few, python_peer(&home, "antlr").args(&classes).arg(rule), &folder)?;
        let speeds =
            [speed(bytes(&texts), own), speed(bytes(&texts), warm), speed(bytes(&few), python)];
        let ratios = [ratio(own, warm), ratio(own_on_few, python)];
        rows.push(
            [&[name.to_owned(), (bytes(&texts) / 1000).to_string()][..], &speeds, &ratios].concat(),
        );
        means = [means[0] * own / warm, means[1] * own_on_few / python];
        if name == "SQLite" {
            first_statement(&file, &folder, &mut java("0"))?;
        }
    }
    heading(
        "`.g4` grammars, MB/s",
        &["Grammar", "KB", "langyard", "ANTLR in Java", "in Python", ": Java", ": Python"],
    );
    rows.iter().for_each(|it| row(it));
    let [java, python] = means.map(|it: f64| it.powf(1.0 / GRAMMARS.len() as f64));
    row(&[
        &["geometric mean", "", "", "", ""].map(str::to_owned)[..],
        &[ratio(java, 1.0), ratio(python, 1.0)],
    ]
    .concat());
    Ok(())
}

fn first_statement(grammar: &Path, folder: &Path, peer: &mut Command) -> Outcome {
    fs::write(
        folder.join("texts"),
        "SELECT name, count(*) FROM orders WHERE total > 100 GROUP BY name;",
    )?;
    let mut own = command()?;
    own.args(["parse", "--format", "none", "texts", "-g"]).arg(grammar);
    for side in [&mut own, &mut *peer] {
        succeed(side.current_dir(folder).stdout(Stdio::null()))?;
    }
    let times = best_times([&mut || consume(own.status()), &mut || consume(peer.status())]);
    heading(
        "A first statement of SQLite, ms for the whole process",
        &["langyard", "ANTLR in Java", "ratio"],
    );
    row(&[
        format!("{:.0}", times[0] * 1e3),
        format!("{:.0}", times[1] * 1e3),
        ratio(times[0], times[1]),
    ]);
    Ok(())
}

pub fn lark(python_files: &[inputs::Input]) -> Outcome {
    let home = python()?;
    let own = Command::new(home.join("bin/python"))
        .args(["-c", "import lark; print(lark.__path__[0], end='')"])
        .output()?;
    let python = Path::new(&String::from_utf8(own.stdout)?).join("grammars/python.lark");
    let sources = Vec::from_iter(
        python_files.iter().step_by(100).map(|it| it.text.clone()).filter(|it| it.ends_with('\n')),
    );
    heading("`.lark` grammars, MB/s", &["Grammar", "KB", "langyard", "Lark's LALR", "ratio"]);
    for (name, file, rule, mut texts) in [
        ("JSON", home.join("json.lark"), "start", vec![inputs::json_array(2_000, inputs::record)]),
        ("Lark's own Python", python, "file_input", sources),
    ] {
        let grammar = Grammar::from_file(&file)?.with_options(&Options::new().rule(rule))?;
        texts.retain(|it| grammar.parse(it).errors().is_empty());
        let [own, peer] =
            race_on(&grammar, &texts, python_peer(&home, "lark").arg(&file).arg(rule), &home)?;
        let size = bytes(&texts);
        row(&[
            name.to_owned(),
            (size / 1000).to_string(),
            speed(size, own),
            speed(size, peer),
            ratio(own, peer),
        ]);
    }
    Ok(())
}
