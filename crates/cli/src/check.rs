//! `langyard check`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use langyard::{Checks, Grammar};

use crate::args::CheckArgs;
use crate::batch::Job;
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::{self, Grammars, is_grammar_file};
use crate::{batch, input, program};

pub fn run(console: Console, out: &mut impl Write, args: &CheckArgs) -> Result<Status, Failure> {
    let mut grammars = Grammars::new(console, &args.grammar)?;
    let (mut grammar_files, mut texts) = (Vec::new(), Vec::new());
    for path in &args.paths {
        let found = if path.is_dir() { batch::files_in(path) } else { vec![Ok(path.clone())] };
        let count = grammar_files.len();
        grammar_files.extend(found.into_iter().flatten().filter(|it| is_grammar_file(it)));
        texts.push((path, grammar_files.len() > count));
    }
    let status = check_grammars(console, &grammar_files);
    let mut jobs = Vec::new();
    for (path, has_grammars) in texts {
        match has_grammars {
            false => jobs.extend(batch::jobs(console, &mut grammars, std::slice::from_ref(path))?),
            true if !path.is_dir() => {}
            true => match batch::jobs_in(console, &mut grammars, path) {
                // The faults of the manifest's grammar have just been reported.
                Err(_) if status == Status::Unable => {}
                found => jobs.extend(found?),
            },
        }
    }
    let (host, _) = program::host(&args.parameters);
    let checks = Checks::new().strict(args.strict).names(!args.no_names).types(!args.no_types);
    let check = |Job { path, grammar, .. }: &Job| {
        if grammar.has_actions() || program::is_ast_file(path) {
            let ast = program::read(console, grammar, path)?;
            return Ok(program::messages(console, &ast, &host.check_with(&ast, checks)));
        }
        let text = input::read(console, path, Status::Rejected)?;
        Ok(console.diagnostics(
            &input::name(path),
            &text,
            grammar.parse(&text).errors(),
            Status::Rejected,
        ))
    };
    let of_texts = batch::run(console, out, &jobs, |_, job| {
        Ok(check(job).unwrap_or_else(|messages| messages))
    })?;
    Ok(status.max(of_texts))
}

/// A module is checked as a part of the grammars that use it, since alone it may not be whole.
fn check_grammars(console: Console, paths: &[PathBuf]) -> Status {
    let loaded: Vec<Result<Grammar, Messages>> =
        paths.iter().map(|path| grammars::load(console, path)).collect();
    let real = |path: &Path| path.canonicalize().ok();
    let modules = loaded.iter().flatten().flat_map(|grammar| grammar.sources().skip(1));
    let modules: HashSet<_> = modules.filter_map(|module| real(module.name.as_ref())).collect();
    let (mut status, mut printed) = (Status::Success, HashSet::new());
    for (path, grammar) in paths.iter().zip(loaded) {
        let warn = |it: Grammar| {
            console.diagnostics(&input::name(path), it.source(), &it.warnings(), Status::Unable)
        };
        let messages = grammar.map_or_else(|faults| faults, warn);
        if real(path).is_none_or(|path| !modules.contains(&path))
            && printed.insert(messages.text.clone())
        {
            status = status.max(messages.print());
        }
    }
    status
}
