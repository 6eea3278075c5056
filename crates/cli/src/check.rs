//! `langyard check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::args::CheckArgs;
use crate::console::{Console, Failure, Status};
use crate::grammars::{self, Grammars, is_grammar_file};
use crate::{batch, input};

pub fn run(console: Console, out: &mut impl Write, args: &CheckArgs) -> Result<Status, Failure> {
    let mut grammars = Grammars::new(console, &args.grammar)?;
    let (mut status, mut jobs) = (Status::Success, Vec::new());
    for path in &args.paths {
        let found = if path.is_dir() { batch::files_in(path) } else { vec![Ok(path.clone())] };
        let grammar_files: Vec<PathBuf> =
            found.into_iter().flatten().filter(|it| is_grammar_file(it)).collect();
        for file in &grammar_files {
            status = status.max(check_grammar(console, file));
        }
        match grammar_files.is_empty() {
            true => jobs.extend(batch::jobs(console, &mut grammars, std::slice::from_ref(path))?),
            false if path.is_dir() => jobs.extend(batch::jobs_in(console, &mut grammars, path)?),
            false => {}
        }
    }
    let of_texts = batch::run(console, out, &jobs, |_, job| {
        let check = |text: String| {
            console.diagnostics(
                &input::name(&job.path),
                &text,
                job.grammar.parse(&text).errors(),
                Status::Rejected,
            )
        };
        Ok(input::read(console, &job.path, Status::Rejected)
            .map_or_else(|messages| messages, check))
    })?;
    Ok(status.max(of_texts))
}

fn check_grammar(console: Console, path: &Path) -> Status {
    let warn = |grammar: langyard::Grammar| {
        console.diagnostics(
            &input::name(path),
            grammar.source(),
            &grammar.warnings(),
            Status::Unable,
        )
    };
    grammars::load(console, path).map_or_else(|faults| faults, warn).print()
}
