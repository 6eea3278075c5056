//! Works through files and folders on all cores, and prints the results in a stable order.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use langyard::Grammar;
use langyard_project::Walk;
use rayon::prelude::*;

use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::progress;

/// The results of this many files are held at once, until their turn to be printed.
const FILES_PER_ROUND: usize = 256;

pub struct Job {
    pub path: PathBuf,
    pub grammar: Grammar,
    /// Whether the user named a folder above it, and not the file itself.
    pub is_in_folder: bool,
}

/// A job for each file among `paths`, or what is wrong with it.
pub fn jobs(
    console: Console,
    grammars: &mut Grammars,
    paths: &[PathBuf],
) -> Result<Vec<Result<Job, Messages>>, Messages> {
    let mut jobs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            let job = grammars.for_file(path).map(|grammar| Job {
                path: path.clone(),
                grammar,
                is_in_folder: false,
            });
            jobs.push(job);
            continue;
        }
        let found = jobs_in(console, grammars, path)?;
        if found.is_empty() {
            jobs.push(Err(console
                .unable(format!("{} holds no file for which there is a grammar", path.display()))));
        }
        jobs.extend(found);
    }
    Ok(jobs)
}

/// The same for the files below `folder` that have a grammar.
pub fn jobs_in(
    console: Console,
    grammars: &mut Grammars,
    folder: &Path,
) -> Result<Vec<Result<Job, Messages>>, Messages> {
    let mut jobs = Vec::new();
    for found in files_in(folder) {
        match found {
            Ok(path) => jobs.extend(
                grammars
                    .for_found_file(&path)?
                    .map(|grammar| Ok(Job { path, grammar, is_in_folder: true })),
            ),
            Err(error) => jobs.push(Err(console.unable(format!("cannot read {error}")))),
        }
    }
    let used = Vec::from_iter(jobs.iter().flatten().map(|it| &it.grammar));
    grammars.idle_in(folder, &used)?.iter().for_each(|it| _ = it.print());
    Ok(jobs)
}

/// The files below `folder` in order, less those that are hidden or that their project ignores.
pub fn files_in(folder: &Path) -> Vec<Result<PathBuf, String>> {
    Walk::new(folder).files()
}

/// Runs `work` on each job. It writes the job's output, and returns its messages.
pub fn run(
    console: Console,
    out: &mut impl Write,
    jobs: &[Result<Job, Messages>],
    work: impl Fn(&mut dyn Write, &Job) -> io::Result<Messages> + Sync,
) -> Result<Status, Failure> {
    let attempt = |out: &mut dyn Write, job: &Result<Job, Messages>| match job {
        Ok(job) => work(out, job),
        Err(messages) => Ok(messages.clone()),
    };
    if let [only] = jobs {
        let messages = attempt(out, only)?;
        out.flush()?;
        return Ok(messages.print());
    }
    progress::count(Some((jobs.len(), "files")));
    // The files of a faulty grammar all have its faults.
    let (mut worst, mut failed, mut said) = (Status::Success, 0, HashSet::new());
    for round in jobs.chunks(FILES_PER_ROUND) {
        let buffered = |job| {
            let mut output = Vec::new();
            let messages = attempt(&mut output, job);
            progress::advance();
            Ok((output, messages?))
        };
        let results =
            round.par_iter().with_max_len(1).map(buffered).collect::<io::Result<Vec<_>>>()?;
        for (output, messages) in &results {
            out.write_all(output)?;
            if !messages.text.is_empty() || messages.status != Status::Success {
                out.flush()?;
                if messages.status != Status::Unable || said.insert(messages.text.clone()) {
                    worst = worst.max(messages.print());
                }
                failed += usize::from(messages.status != Status::Success);
            }
        }
        out.flush()?;
    }
    progress::count(None);
    if progress::is_shown(console) && !jobs.is_empty() {
        Messages::plain(worst, format!("{} files, {failed} with errors\n", jobs.len())).print();
    }
    Ok(worst)
}
