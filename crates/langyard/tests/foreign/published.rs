//! The pest grammars of published crates, and the texts that those crates try them on. Cargo fetches
//! them when they are needed. The benchmarks use this file too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use regex::Regex;

#[derive(Clone, Copy)]
pub struct Published {
    pub name: &'static str,
    package: &'static str,
    path: &'static str,
    pub start: &'static str,
    /// The crate's files in this language. Without any, its source and its README are searched.
    files: &'static [&'static str],
}

const fn published(
    name: &'static str,
    (package, path): (&'static str, &'static str),
    start: &'static str,
    files: &'static [&'static str],
) -> Published {
    Published { name, package, path, start, files }
}

const PEST: &str = "pest_grammars@2.9.5";

pub const ALL: [Published; 9] = [
    published(
        "json",
        (PEST, "src/grammars/json.pest"),
        "json",
        &["tests/examples.json", "benches/data.json"],
    ),
    published(
        "toml",
        (PEST, "src/grammars/toml.pest"),
        "toml",
        &["tests/examples.toml", "Cargo.toml"],
    ),
    published(
        "http",
        (PEST, "src/grammars/http.pest"),
        "http",
        &["tests/examples.http", "benches/requests.http"],
    ),
    published("sql", (PEST, "src/grammars/sql.pest"), "Command", &[]),
    published("tera", ("tera@1.20.1", "src/parser/tera.pest"), "template", &[]),
    published("liquid", ("liquid-core@0.26.11", "src/parser/grammar.pest"), "LiquidFile", &[]),
    published("cddl", ("cddl@0.10.7", "cddl.pest"), "cddl", &[]),
    published(
        "jsonpath",
        ("jsonpath-rust@1.0.13", "src/parser/grammar/json_path_9535.pest"),
        "main",
        &[],
    ),
    published("py_literal", ("py_literal@0.4.0", "src/grammar.pest"), "start", &[]),
];

impl Published {
    pub fn grammar_file(&self) -> PathBuf {
        self.folder().join(self.path)
    }

    /// Many of those that are found by searching are not in the language.
    pub fn texts(&self) -> Vec<String> {
        let folder = self.folder();
        let mut found: BTreeSet<String> =
            self.files.iter().map(|file| fs::read_to_string(folder.join(file)).unwrap()).collect();
        if found.is_empty() {
            let quoted =
                Regex::new(r##"(?s)```[a-z]+\n([^`]*)```|r#"(.*?)"#|'\\?"'|"((?:[^"\\]|\\.)*)""##)
                    .unwrap();
            search(&folder, &quoted, &mut found);
        }
        found.into_iter().collect()
    }

    fn folder(&self) -> PathBuf {
        let home = env::var_os("CARGO_HOME")
            .map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
        let unpacked = || {
            let registries = fs::read_dir(home.join("registry/src")).ok()?;
            let mut folders =
                registries.flatten().map(|it| it.path().join(self.package.replace('@', "-")));
            folders.find(|folder| folder.join(".cargo-ok").exists())
        };
        unpacked().unwrap_or_else(|| {
            let info = Command::new(env!("CARGO")).args(["info", self.package]).output().unwrap();
            unpacked().unwrap_or_else(|| {
                panic!("cannot fetch {}: {}", self.package, String::from_utf8_lossy(&info.stderr))
            })
        })
    }
}

fn search(path: &Path, quoted: &Regex, found: &mut BTreeSet<String>) {
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        search(&entry.path(), quoted, found);
    }
    if path.extension().is_some_and(|it| it == "rs" || it == "md") {
        for parts in quoted.captures_iter(&fs::read_to_string(path).unwrap()) {
            found.extend(parts.get(1).or(parts.get(2)).map(|raw| raw.as_str().to_owned()));
            found.extend(parts.get(3).and_then(|it| {
                serde_json::from_str(&format!("\"{}\"", it.as_str().replace('\n', r"\n"))).ok()
            }));
        }
    }
}
