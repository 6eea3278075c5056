//! The command from start to exit, beside Python.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::measure::{best_times, heading, ratio, row};
use crate::outside::{command, succeed};
use crate::{Outcome, inputs};

/// The system's own, since a version manager's shim would flatter the ratio.
const PYTHON: &str = "/usr/bin/python3";
const BYTE_COMPILE: &str = "import sys
for path in sys.argv[1:]: compile(open(path).read(), path, 'exec')";
const LINES: usize = 100_000;

pub fn run() -> Outcome {
    if !Path::new(PYTHON).exists() {
        println!("\nThere is no {PYTHON} to compare start-up with.");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).map(|()| path.to_string_lossy().into_owned())
    };
    heading("From start to exit, ms", &["Work", "langyard", "Python's work", "Python", "ratio"]);
    let nothing = ("`-c pass`", &["-c", "pass"][..]);
    compare(
        ("parse 100 lines of Python", &["parse", &write("short.py", &inputs::python_module(10))?]),
        nothing,
    )?;
    compare(
        ("run hello world in CLS", &["run", &write("hello.clsx", "print(\"Hello, world\");")?]),
        nothing,
    )?;
    let [own, twin] = ["clsx", "py"]
        .map(|extension| write(&format!("long.{extension}"), &inputs::ledger(extension, LINES)?));
    compare(
        ("check 100,000 lines of CLS, in one file", &["check", &own?]),
        ("compile as many", &["-c", BYTE_COMPILE, &twin?]),
    )
}

/// Each side is what it does, and its arguments.
fn compare(own: (&str, &[&str]), peer: (&str, &[&str])) -> Outcome {
    let mut langyard = command()?;
    let mut python = Command::new(PYTHON);
    succeed(langyard.args(own.1).stdout(Stdio::null()))?;
    succeed(python.args(peer.1))?;
    let times = best_times([&mut || _ = langyard.status(), &mut || _ = python.status()]);
    let [own_ms, peer_ms] = times.map(|seconds| format!("{:.1}", seconds * 1e3));
    row(&[own.0.to_owned(), own_ms, peer.0.to_owned(), peer_ms, ratio(times[0], times[1])]);
    Ok(())
}
