//! Generates a parser for each case of the notation's suite, and for each file in `grammars`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use langyard_grammar::files::Files;
use langyard_grammar::notations::{Notation, NotationInfo};
use langyard_grammar::{Checked, Entry};
use langyard_syntax::Source;
use toml::Table;

fn main() {
    let mut cases: Vec<Table> = Vec::new();
    for path in ["../reading/parser/tests/suite", "grammars"].into_iter().flat_map(files) {
        let (name, text) =
            (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        if name.ends_with(".toml") {
            let all: Vec<Table> =
                text.parse::<Table>().unwrap()["case"].clone().try_into().unwrap();
            cases.extend(all.into_iter().filter(|case| !case.contains_key("refused")));
        } else if Notation::of_file(&path).is_some() {
            cases.push(
                [("file", name), ("grammar", &text)]
                    .into_iter()
                    .map(|(key, it)| (key.to_owned(), it.into()))
                    .collect(),
            );
        }
    }
    let (mut modules, mut list) = (String::new(), String::new());
    for (index, case) in cases.iter().enumerate() {
        let text = |key| case.get(key).and_then(toml::Value::as_str);
        let root = Source::new(text("file").unwrap_or("case.yard"), text("grammar").unwrap());
        let (mut files, notation) =
            (Files::new(&root, None, Vec::new()), NotationInfo::assumed_for(&root.name));
        let checked = Checked::from_notation(notation, root.clone(), None, &mut |path, user| {
            files.find(path, user)
        })
        .unwrap();
        let (rule, is_partial) =
            (text("rule"), case.contains_key("partial") || checked.start().is_partial);
        let entry = Entry {
            rule: rule.map_or(checked.start().rule, |it| checked.entry_rule(it).unwrap()),
            is_partial,
            ..checked.start()
        };
        let tables = ["trees", "spans", "errors", "recovered"]
            .into_iter()
            .filter_map(|key| case.get(key)?.as_table());
        let texts: Vec<&String> = tables.flat_map(Table::keys).collect();
        writeln!(
            modules,
            "mod case{index} {{\n{}}}",
            langyard_codegen::rust(&checked, entry).unwrap()
        )
        .unwrap();
        let Source { name, text, .. } = &root;
        writeln!(list, "Case::of::<case{index}::Parser>(({name:?}, {text:?}), {rule:?}, {is_partial}, &{texts:?}),").unwrap();
    }
    let file = Path::new(&env::var_os("OUT_DIR").unwrap()).join("cases.rs");
    fs::write(file, format!("{modules}\npub fn all() -> Vec<Case> {{ vec![{list}] }}")).unwrap();
}

fn files(folder: &str) -> Vec<PathBuf> {
    println!("cargo::rerun-if-changed={folder}");
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
