//! The command from start to exit, beside Python doing nothing.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::measure::{best_times, heading, ratio, row};
use crate::{Outcome, inputs};

/// The system's own, since a version manager's shim would flatter the ratio.
const PYTHON: &str = "/usr/bin/python3";

pub fn run() -> Outcome {
    if !Path::new(PYTHON).exists() {
        println!("\nThere is no {PYTHON} to compare start-up with.");
        return Ok(());
    }
    let mut build = Command::new(env!("CARGO"));
    build
        .args(["build", "--quiet", "--release"])
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    succeed(&mut build)?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("hundred_lines.py");
    std::fs::write(&file, inputs::python_module(10))?;
    let mut own = Command::new(std::env::current_exe()?.with_file_name("langyard"));
    own.arg("parse").arg(&file).stdout(Stdio::null());
    let mut python = Command::new(PYTHON);
    python.args(["-c", "pass"]);
    succeed(&mut own)?;
    succeed(&mut python)?;
    let [own, python] = best_times([&mut || _ = own.status(), &mut || _ = python.status()]);
    heading("From start to exit, ms", &["Work", "langyard", "python3 -c pass", "ratio"]);
    let [own_ms, python_ms] = [own, python].map(|seconds| format!("{:.1}", seconds * 1e3));
    row(&["100 lines of Python".to_owned(), own_ms, python_ms, ratio(own, python, 1.0)]);
    Ok(())
}

fn succeed(command: &mut Command) -> Outcome {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
