//! The Python package beside Lark and simpleeval, and the npm package in Chromium beside the native VM.

use std::path::Path;
use std::process::Command;

use langyard::Engine;

use crate::inputs::Input;
use crate::measure::{best_times, consume, heading, megabytes_per_second, row};
use crate::outside::{folder, succeed};
use crate::{Outcome, compiled};

/// Lark needs minutes for the whole standard library.
const EVERY_NTH_FILE: usize = 25;

/// A title, a bundled language and texts.
type Set<'a> = (&'a str, &'a str, Vec<&'a str>);

fn sets<'a>(json: &'a [Input], python: &'a [Input]) -> Outcome<Vec<Set<'a>>> {
    let grammar = compiled("python", Engine::Vm)?;
    let some = python.iter().step_by(EVERY_NTH_FILE).map(|it| &*it.text);
    let valid = some.filter(|it| grammar.parse(it).errors().is_empty()).collect();
    let of_json = json.iter().map(|it| (&*it.name, "json", vec![&*it.text]));
    Ok(of_json.chain([("Python files", "python", valid)]).collect())
}

pub fn wheel(json: &[Input], python: &[Input]) -> Outcome {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = folder("wheel", &[("sets.json", &serde_json::to_string(&sets(json, python)?)?)])?;
    succeed(Command::new("python3").args(["-m", "venv", "venv"]).current_dir(&folder))?;
    let run = || Command::new(folder.join("venv/bin/python"));
    let install = ["-m", "pip", "install", "--quiet", "lark==1.3.1", "simpleeval==1.0.8"];
    succeed(run().args(install).arg(here.join("../bindings/python")))?;
    succeed(run().arg(here.join("src/race.py")).current_dir(&folder))
}

pub fn browser(json: &[Input], python: &[Input]) -> Outcome {
    let (here, sets) = (Path::new(env!("CARGO_MANIFEST_DIR")), sets(json, python)?);
    heading(
        "In Chromium, MB/s",
        &["Text", "the package", "native VM", "package : VM", "less the encoding"],
    );
    for set @ (title, language, texts) in &sets {
        let folder = folder("browser", &[("set.json", &serde_json::to_string(set)?)])?;
        let output =
            Command::new("node").arg(here.join("src/browser.js")).current_dir(folder).output()?;
        let [own, encoding]: [f64; 2] =
            serde_json::from_slice(&output.stdout).or(Err(String::from_utf8(output.stderr)?))?;
        let grammar = compiled(language, Engine::Vm)?;
        let [native] = best_times([&mut || texts.iter().for_each(|it| consume(grammar.parse(it)))]);
        let speeds =
            [own, native].map(|it| megabytes_per_second(texts.iter().map(|it| it.len()).sum(), it));
        row(&[
            &[title.to_string()],
            &speeds[..],
            &[format!("{:.2}×", native / own), format!("{:.2}×", native / (own - encoding))],
        ]
        .concat());
    }
    Ok(())
}
