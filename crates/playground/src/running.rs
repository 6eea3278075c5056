//! Running the input as a program, with limits, and with no files and no network.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use langyard::{Checks, Host, Limits, Style, internals};
use serde::Serialize;

use crate::grammar_files::{LastGrammar, Texts};

const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_MEMORY_BYTES: usize = 256 << 20;
const MAX_OUTPUT_BYTES: usize = 256 << 10;

#[derive(Serialize)]
pub struct Run {
    output: String,
    status: Option<i64>,
    /// Why there is no status.
    error: Option<String>,
}

/// Stops a program by being dropped.
#[derive(Default)]
pub struct Interrupter(Arc<AtomicBool>);

/// Has every name that a program gets here, so that the checks know the same ones.
pub fn host() -> Host {
    let limits = Limits::new().time(MAX_TIME).memory(MAX_MEMORY_BYTES);
    let host = Host::new().limits(limits).clock().arguments([""; 0]);
    host.output(|_| Ok(())).input(|_| Err(io::Error::other("the input has ended")))
}

pub fn run(last: &LastGrammar, Texts { grammar, input }: &Texts, stop: Arc<AtomicBool>) -> Run {
    let output = Arc::new(Mutex::new(String::new()));
    let shared = output.clone();
    let host = host().interrupt(stop).output(move |line| {
        append(&mut shared.lock().unwrap_or_else(PoisonError::into_inner), line)
    });
    let ended = last.load(grammar).grammar.clone().and_then(|grammar| {
        let ast = grammar.ast(&input.name, &input.text)?;
        if internals::is_checked_before_run(&ast) {
            internals::require_no_errors(&host.checker(Checks::new()), &ast)?;
        }
        host.compile(&ast)?.instance().run_as_command(())
    });
    Run {
        output: output.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        status: ended.as_ref().ok().copied(),
        error: ended.err().map(|error| fitting(&error.render(Style::Human), 0).to_owned()),
    }
}

fn append(output: &mut String, line: &str) -> io::Result<()> {
    let part = fitting(line, output.len());
    output.push_str(part);
    if part.len() < line.len() {
        let limit = MAX_OUTPUT_BYTES >> 10;
        return Err(io::Error::other(format!("it is longer than its limit of {limit} KiB")));
    }
    Ok(())
}

/// As much of `text` as has room after `used` bytes.
fn fitting(text: &str, used: usize) -> &str {
    &text[..text.floor_char_boundary(MAX_OUTPUT_BYTES - used)]
}

impl Interrupter {
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

impl Drop for Interrupter {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
