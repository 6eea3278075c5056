//! `langyard format`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use langyard::FormatOptions;

use crate::args::GrammarArgs;
use crate::batch;
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::revise::{Outcome, announce, revise};

#[derive(Args)]
pub struct FormatArgs {
    /// Files, folders, or `-` to print standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// Change nothing, show the differences, and give the status 1 if there are any
    #[arg(long)]
    check: bool,
    /// Fit lines to so many columns [default: the grammar's, or else 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
}

pub fn run(console: Console, out: &mut impl Write, args: &FormatArgs) -> Result<Status, Failure> {
    let mut grammars = Grammars::new(console, &args.grammar)?;
    grammars.reads_notations = true;
    let jobs = batch::jobs(console, &mut grammars, &args.paths)?;
    let options = args.width.into_iter().fold(FormatOptions::new(), FormatOptions::width);
    let outcome =
        if args.check { Outcome::Compared(Status::Rejected) } else { Outcome::saved(jobs.len()) };
    // A text that changes is parsed twice.
    announce(&jobs, 2, 1_000);
    batch::run(console, out, &jobs, |out, job| {
        revise(console, out, job, outcome, |text| job.grammar.format_with(text, options))
    })
}
