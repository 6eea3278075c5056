//! Parsing and linking models, beside Langium and `protoc`, and a keystroke among many files.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use langyard::{Grammar, Linker};
use serde_json::json;

use crate::Outcome;
use crate::editor::Server;
use crate::measure::{best_times, consume, heading, ratio, row, time};
use crate::outside::{command, folder, race, succeed};

const ENTITIES: usize = 1_000;
const ATTRIBUTES: usize = 7;
const KEYSTROKES: usize = 200;

const GRAMMAR: &str = r#"
skip space = [ \r\n]+;
word id = [A-Za-z_] [A-Za-z0-9_]*;
file = entities:entity*;
entity = "entity" name:id ("extends" base:id)? "{" attributes:attribute* "}" @declares name @scope @refers base to entity;
attribute = name:id ":" type:id ";" @declares name @refers type to entity;"#;

/// It times parsing and linking, without validation, after the JIT has warmed up. It needs Node 22.
const LANGIUM: &str = r#"
import { readFileSync } from "node:fs";
import { URI } from "langium";
import { createServicesForGrammar } from "langium/grammar";
const { shared: { workspace } } = await createServicesForGrammar({ grammar: `grammar Entities
    entry File: entities+=Entity*;
    Entity: 'entity' name=ID ('extends' base=[Entity:ID])? '{' attributes+=Attribute* '}';
    Attribute: name=ID ':' type=[Entity:ID] ';';
    hidden terminal WS: /\\s+/;
    terminal ID: /[A-Za-z_]\\w*/;` });
const [text, uri] = [readFileSync("model.txt", "utf8"), URI.parse("memory:/model.txt")];
let best = Infinity, linked;
for (const began = performance.now(); performance.now() - began < 4000; ) {
    const start = performance.now(), document = workspace.LangiumDocumentFactory.fromString(text, uri);
    workspace.LangiumDocuments.addDocument(document);
    await workspace.DocumentBuilder.build([document], { validation: false });
    best = Math.min(best, performance.now() - start);
    linked = document.references.filter((it) => it.ref).length;
    await workspace.DocumentBuilder.update([], [uri]);
}
console.log(best / 1000, linked);"#;

/// It lists the files, or times `protoc` on them inside its own process.
const PROTOC: &str = r#"
import os, pathlib, sys, sysconfig, timeit
from grpc_tools import protoc
packages = pathlib.Path(sysconfig.get_paths()["purelib"])
roots = [packages / "grpc_tools/_proto", packages]
files = [str(it) for root in roots for it in sorted(root.glob("google/**/*.proto"))]
def run():
    assert protoc.main(["protoc", *(f"-I{it}" for it in roots), f"-o{os.devnull}", *files]) == 0
print(*([*roots, *files] if sys.argv[1:] else [f"{min(timeit.repeat(run, number=1, repeat=20))} {len(files)}"]), sep="\n")"#;

pub fn run() -> Outcome {
    heading("Models, ms", &["Work", "langyard", "beside", "that", "ratio"]);
    beside_langium()?;
    beside_protoc()?;
    many_files()
}

fn line(work: &str, own: f64, (peer, theirs): (&str, f64), verdict: String) {
    let [own, theirs] = [own, theirs].map(|it| format!("{:.2}", it * 1e3));
    row(&[work.into(), own, peer.into(), theirs, verdict]);
}

fn beside_langium() -> Outcome {
    let (mut text, mut random) = (String::from("entity E0 {}\n"), fastrand::Rng::with_seed(1));
    for number in 1..=ENTITIES {
        writeln!(text, "entity E{number} extends E{} {{", random.usize(..number))?;
        (0..ATTRIBUTES)
            .try_for_each(|it| writeln!(text, "  part{it}: E{};", random.usize(..=ENTITIES)))?;
        text.push_str("}\n");
    }
    let folder = folder("langium", &[("model.txt", &text), ("race.mjs", LANGIUM)])?;
    succeed(
        Command::new("npm")
            .args(["install", "--silent", "--prefix", ".", "langium@4.4.2"])
            .current_dir(&folder),
    )?;
    let linker = Linker::new(&Grammar::from_yard(GRAMMAR)?).text("model.txt", text);
    linker.link()?.checked()?;
    let references = ENTITIES * (ATTRIBUTES + 1);
    let own = &mut || consume(linker.link().and_then(|it| it.checked()));
    let ([own], peer) =
        race([own], Command::new("node").arg("race.mjs").current_dir(folder), references)?;
    line(
        &format!("one file with {references} references"),
        own,
        ("Langium 4.4", peer),
        ratio(own, peer),
    );
    Ok(())
}

fn beside_protoc() -> Outcome {
    let folder = folder("protoc", &[("race.py", PROTOC)])?;
    succeed(Command::new("python3").args(["-m", "venv", "venv"]).current_dir(&folder))?;
    let python = || Command::new(folder.join("venv/bin/python"));
    succeed(python().args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "grpcio-tools==1.86.1",
        "googleapis-common-protos==1.76.0",
    ]))?;
    let listed =
        String::from_utf8(python().arg(folder.join("race.py")).arg("list").output()?.stdout)?;
    let linker = Linker::new(Grammar::bundled("protobuf").ok_or("there is no such language")?);
    let linker = listed
        .lines()
        .skip(2)
        .fold(listed.lines().take(2).fold(linker, Linker::import_root), Linker::file);
    let count = linker.link()?.checked()?.files().count();
    let linked = &mut || {
        consume(
            linker.link().map(|it| it.files().map(langyard::internals::name_faults).sum::<usize>()),
        )
    };
    let checked = &mut || consume(linker.link().and_then(|it| it.checked()));
    let ([linked, checked], peer) =
        race([linked, checked], python().arg(folder.join("race.py")), count)?;
    line(&format!("{count} files of Google's"), linked, ("protoc 35", peer), ratio(linked, peer));
    line("the same, with the check script", checked, ("protoc 35", peer), ratio(checked, peer));
    Ok(())
}

/// Each imports up to three earlier ones.
fn write_files(folder: &Path, count: usize) -> Outcome<Vec<PathBuf>> {
    let mut random = fastrand::Rng::with_seed(1);
    std::fs::write(folder.join("langyard.json"), r#"{ "name": "many" }"#)?;
    let write = |number: usize| {
        let imported = random.choose_multiple(number.saturating_sub(50)..number, 3);
        let mut text = format!("syntax = \"proto3\";\npackage part{};\n", number / 20);
        imported.iter().try_for_each(|it| writeln!(text, "import \"f{it}.proto\";"))?;
        for message in 0..10 {
            writeln!(text, "message M{number}_{message} {{\n  string name = 9;")?;
            for (field, other) in (1..).zip(&imported) {
                writeln!(
                    text,
                    "  part{}.M{other}_{} link{field} = {field};",
                    other / 20,
                    random.usize(..10)
                )?;
            }
            text.push_str("}\n");
        }
        let path = folder.join(format!("f{number}.proto"));
        Ok(std::fs::write(&path, text).map(|()| path)?)
    };
    (0..count).map(write).collect()
}

fn many_files() -> Outcome {
    let (few, many, program) =
        (tempfile::tempdir()?, tempfile::tempdir()?, command()?.get_program().to_owned());
    let (files, _) = (write_files(few.path(), 1_000)?, write_files(many.path(), 10_000)?);
    let check = |folder: &Path| {
        assert!(
            Command::new(&program).arg("check").arg(folder).status().is_ok_and(|it| it.success())
        )
    };
    let [short, long] = best_times([&mut || check(few.path()), &mut || check(many.path())]);
    line(
        "`check` of 10,000 files",
        long,
        ("1,000 files", short),
        format!("{:.1} : 1", long / short),
    );

    let (uri, text) =
        (format!("file://{}", files[500].display()), std::fs::read_to_string(&files[500])?);
    let mut server = Server::start()?;
    server
        .exchange(json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }))?;
    let document = json!({ "uri": uri, "languageId": "", "version": 0, "text": text });
    server.exchange(
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
    )?;
    let mut times = Vec::new();
    for version in 1..=KEYSTROKES {
        let text = if version % 2 == 1 {
            text.replacen("string name", "strin name", 1)
        } else {
            text.clone()
        };
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] });
        let mut answer = Ok(json!(null));
        times.push(time(|| {
            answer =
                server.exchange(json!({ "method": "textDocument/didChange", "params": params }))
        }));
        if answer?["params"]["diagnostics"].as_array().map(Vec::len) != Some(version % 2) {
            return Err("the diagnostics do not follow the text".into());
        }
    }
    times.sort_by(f64::total_cmp);
    let median = times[KEYSTROKES / 2];
    line("a keystroke among 1,000 files", median, ("their `check`", short), ratio(median, short));
    Ok(())
}
