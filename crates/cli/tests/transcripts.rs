//! Runs the transcripts in the README, below `docs/`, in `examples/` and beside this file.
//!
//! Each page gets an empty folder, and `$PAGE_FOLDER` is where it lies itself.
//! A fenced block whose first line has a second word is saved
//! there under that name. In a `console` block, each `$` line is run by `sh`, and must print what
//! follows it, with `[N]` last for an exit status that is not 0. The text between a line
//! `<!-- $ COMMAND -->` and `<!-- end -->` is that command's output. `LANGYARD_UPDATE=1` rewrites the pages.
//!
//! A page that runs programs is tried a second time, with `--engine wasm` after each `run`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

/// Put before a command, it has that compile what it runs.
const COMPILING: &str = r#"
    compiling() { it=$1; shift; if [ "$1" = run ]; then shift; set -- run --engine wasm "$@"; fi; command "$it" "$@"; }
    langyard() { compiling langyard "$@"; }
    clx() { compiling clx "$@"; }
"#;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = [
        "",
        "examples",
        "examples/billing",
        "examples/entities",
        "examples/lox",
        "crates/cli/tests",
    ];
    let mut pages = files_below(&root.join("docs"));
    pages.extend(folders.iter().flat_map(|folder| entries(&root.join(folder))));
    pages.retain(|page| {
        page.extension().is_some_and(|it| it == "md")
            && ["```console", "<!-- $ "]
                .iter()
                .any(|it| fs::read_to_string(page).unwrap().contains(it))
    });
    let trial = |(page, compiles): (&PathBuf, bool)| {
        let name = page.strip_prefix(&root).unwrap().display().to_string();
        let (name, page) = (name + if compiles { ", compiled" } else { "" }, page.clone());
        Trial::test(name, move || check(&page, compiles)).with_ignored_flag(cfg!(windows))
    };
    let running = pages.iter().filter(|page| {
        let text = fs::read_to_string(page).unwrap();
        text.lines().any(|it| it.starts_with("$ ") && it.contains(" run"))
    });
    let all = pages.iter().map(|page| (page, false)).chain(running.map(|page| (page, true)));
    libtest_mimic::run(&Arguments::from_args(), all.map(trial).collect()).exit();
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| files_below(entry)).collect()
    } else {
        vec![path.to_owned()]
    }
}

fn check(page: &Path, compiles: bool) -> Result<(), Failed> {
    let written = fs::read_to_string(page)?;
    let folder = tempfile::tempdir()?;
    let mut actual = String::new();
    let mut lines = written.split_inclusive('\n');
    while let Some(line) = lines.next() {
        actual += line;
        if let Some(command) = line.strip_prefix("<!-- $ ").and_then(|it| it.strip_suffix(" -->\n"))
        {
            let end = lines
                .find(|&line| line == "<!-- end -->\n")
                .ok_or("a `<!-- end -->` is missing")?;
            actual += &format!("\n{}\n{end}", run(command, folder.path(), page)?);
        }
        let Some(info) = line.strip_prefix("```") else { continue };
        let block: Vec<&str> = lines.by_ref().take_while(|line| line.trim_end() != "```").collect();
        if info.trim() == "console" {
            for command in block.iter().filter_map(|line| line.strip_prefix("$ ")) {
                let start = if compiles && !command.contains("--engine") { COMPILING } else { "" };
                let printed = run(&[start, command].concat(), folder.path(), page)?;
                actual += &format!("$ {command}{printed}");
            }
        } else {
            actual += &block.concat();
        }
        if let Some(name) = info.split_whitespace().nth(1) {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap())?;
            fs::write(file, block.concat())?;
        }
        actual += "```\n";
    }
    if actual != written && !compiles && env::var_os("LANGYARD_UPDATE").is_some() {
        return Ok(fs::write(page, actual)?);
    }
    let same = actual
        .lines()
        .zip(written.lines())
        .take_while(|(actual, written)| actual == written)
        .count();
    let from_there: Vec<&str> = actual.lines().skip(same).take(15).collect();
    if actual == written {
        Ok(())
    } else {
        Err(format!("from line {}, the output is:\n{}", same + 1, from_there.join("\n")).into())
    }
}

fn run(command: &str, folder: &Path, page: &Path) -> Result<String, Failed> {
    let binaries = Path::new(env!("CARGO_BIN_EXE_langyard")).parent().unwrap().to_owned();
    let path = env::join_paths(
        [binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )?;
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("exec 2>&1; {command}")])
        .current_dir(folder)
        .env("PATH", path)
        .env("PAGE_FOLDER", page.parent().unwrap())
        .env("HOME", folder)
        .env("LANGYARD_CACHE", "")
        .env("NO_COLOR", "1");
    let output = shell.output()?;
    let printed = String::from_utf8(output.stdout)?;
    let mut text: String =
        printed.trim_end().lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    if !output.status.success() {
        text += &format!("[{}]\n", output.status.code().unwrap_or(-1));
    }
    Ok(text)
}
