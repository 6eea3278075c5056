//! Changing a file's text: reading it, showing the difference, and saving it as it was encoded.

use std::io::{self, Write};
use std::time::Duration;

use langyard::{Error, Grammar, internals};
use langyard_project::disk::encode_like;
use similar::TextDiff;

use crate::batch::Job;
use crate::console::{Console, Messages, Status};
use crate::input;

/// After this, a difference is shown in larger pieces than it need be.
const PATIENCE: Duration = Duration::from_secs(2);

const MAX_DURABLE_FILES: usize = 50;
const MANY_BYTES: u64 = 1 << 20;

/// What is to become of a new text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Waiting for the disk takes longer than all the rest, so many files are only replaced in one step each.
    Saved { is_durable: bool },
    /// The difference is printed, and if there is one the status is this.
    Compared(Status),
}

impl Outcome {
    pub fn saved(count: usize) -> Self {
        Self::Saved { is_durable: count <= MAX_DURABLE_FILES }
    }
}

/// Lets the JIT start early for a grammar with many bytes: once one in `share` of them has been parsed.
pub fn announce(jobs: &[Result<Job, Messages>], passes: u64, share: u64) {
    let mut totals: Vec<(&Grammar, u64)> = Vec::new();
    for job in jobs.iter().flatten() {
        let size = job.path.metadata().map_or(0, |it| it.len()) * passes;
        match totals.iter_mut().find(|it| std::ptr::eq(it.0.text(), job.grammar.text())) {
            Some((_, total)) => *total += size,
            None => totals.push((&job.grammar, size)),
        }
    }
    for (grammar, total) in totals.into_iter().filter(|it| it.1 > MANY_BYTES) {
        internals::expect_texts(grammar, total, total / share);
    }
}

pub fn revise(
    console: Console,
    out: &mut dyn Write,
    job: &Job,
    outcome: Outcome,
    change: impl FnOnce(&str) -> Result<String, Error>,
) -> io::Result<Messages> {
    let name = input::name(&job.path);
    let bytes = match input::read_all(console, &job.path, Status::Rejected) {
        Ok(bytes) => bytes,
        Err(messages) => return Ok(messages),
    };
    let (old, bad_bytes) = langyard::decode(&bytes);
    if let Some(error) = bad_bytes {
        return Ok(console.diagnostics(&name, &old, &[error], Status::Rejected));
    }
    let new = match change(&old) {
        Ok(new) => new,
        Err(error) => return Ok(refusal(console, &name, &old, &error)),
    };
    match outcome {
        Outcome::Saved { .. } if input::is_stdin(&job.path) => {
            out.write_all(&encode_like(&bytes, new))?
        }
        _ if new == old => {}
        Outcome::Saved { is_durable } => {
            if let Err(why) =
                langyard_replace::replace(&job.path, &encode_like(&bytes, new), is_durable)
            {
                return Ok(console.unable(format!("cannot write {name}: {why}")));
            }
        }
        Outcome::Compared(status) => {
            let difference = TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &new);
            difference.unified_diff().header(&name, &name).to_writer(out)?;
            return Ok(Messages::default().with_status(status));
        }
    }
    Ok(Messages::default())
}

/// The library does not know what the text is called.
pub fn refusal(console: Console, name: &str, text: &str, error: &Error) -> Messages {
    let mut faults = error.diagnostics().to_vec();
    let is_own = faults.first().and_then(|it| it.source.as_ref()).is_some_and(|it| it.text == text);
    faults.iter_mut().for_each(|it| it.source = None);
    match is_own {
        true => console.diagnostics(name, text, &faults, Status::Rejected),
        false => console.error(error, name, Status::Unable),
    }
}
