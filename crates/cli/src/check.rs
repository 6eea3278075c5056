//! `langyard check`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use langyard::{Checker, Grammar, Notation};
use langyard_project::{Origin, Project, dependencies, equip, languages};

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
    let mut status = check_grammars(console, &grammar_files, args.grammar.tokens.as_deref());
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
    let mut checkers = Checkers { console, args, projects: HashMap::new(), all: Vec::new() };
    jobs.retain(|job| job.as_ref().map_or(true, |job| !checkers.is_installed(job)));
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut seen: HashSet<PathBuf> = jobs.iter().flatten().map(|job| real(&job.path)).collect();
    // Each round checks the files that those of the last one import.
    while !jobs.is_empty() {
        let chosen = jobs
            .iter()
            .flatten()
            .filter(|job| is_program(job))
            .map(|job| Ok((&job.path, checkers.choose(job)?)));
        let chosen: HashMap<&PathBuf, usize> = chosen.collect::<Result<_, Messages>>()?;
        let imported = Mutex::new(BTreeMap::new());
        let check = |Job { path, grammar, .. }: &Job| {
            let Some((.., checker)) = chosen.get(path).map(|&index| &checkers.all[index]) else {
                let text = input::read(console, path, Status::Rejected)?;
                let tree = grammar.parse(&text);
                return Ok(console.diagnostics(
                    &input::name(path),
                    &text,
                    &languages::findings(grammar, &tree),
                    Status::Rejected,
                ));
            };
            let ast = program::read(console, grammar, path)?;
            let (found, names) = (checker.check(&ast), checker.imports_of(&ast));
            let names = names
                .into_iter()
                .filter(|_| grammar.has_actions())
                .map(|name| (name, grammar.clone()));
            imported.lock().unwrap_or_else(PoisonError::into_inner).extend(names);
            Ok(program::messages(console, &ast, &found))
        };
        status = status
            .max(batch::run(console, out, &jobs, |_, job| Ok(check(job).unwrap_or_else(|it| it)))?);
        let imported = imported.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
        let imported =
            imported.map(|(name, grammar)| Job { path: name.into(), grammar, is_in_folder: true });
        jobs = imported
            .filter(|job| seen.insert(real(&job.path)) && !checkers.is_installed(job))
            .map(Ok)
            .collect();
    }
    Ok(status)
}

fn is_program(job: &Job) -> bool {
    job.grammar.has_actions() || program::is_ast_file(&job.path)
}

/// A checker for each project and language, so that their files share what they import.
struct Checkers<'a> {
    console: Console,
    args: &'a CheckArgs,
    /// By folder.
    projects: HashMap<PathBuf, Result<Project, Messages>>,
    /// With the root of the project.
    all: Vec<(PathBuf, Grammar, Checker)>,
}

impl Checkers<'_> {
    fn project(&mut self, file: &Path) -> &Result<Project, Messages> {
        let find = || Project::of_file(file).map_err(|error| self.console.unable(error));
        self.projects.entry(file.parent().unwrap_or(file).to_owned()).or_insert_with(find)
    }

    /// Other people's code is checked only if it is named.
    fn is_installed(&mut self, job: &Job) -> bool {
        let is_in_modules = job.is_in_folder && job.path.iter().any(|part| part == "modules");
        is_in_modules
            && self
                .project(&job.path)
                .as_ref()
                .is_ok_and(|it| dependencies::is_installed(it, &job.path))
    }

    fn choose(&mut self, job: &Job) -> Result<usize, Messages> {
        let project = self.project(&job.path).clone()?;
        let is_suited = |(root, grammar, _): &(PathBuf, Grammar, _)| {
            *root == project.root && std::ptr::eq(grammar.text(), job.grammar.text())
        };
        Ok(self.all.iter().position(is_suited).unwrap_or_else(|| {
            let (mut checks, args) =
                (project.manifest.checks().names(!self.args.no_names), self.args);
            checks = if args.strict { checks.strict(true) } else { checks };
            checks = if args.no_types { checks.types(false) } else { checks };
            let host = equip(
                program::host(&args.parameters).0,
                &project,
                Origin::Files(job.grammar.clone()),
            );
            self.all.push((project.root, job.grammar.clone(), host.checker(checks)));
            self.all.len() - 1
        }))
    }
}

/// A module is checked as a part of the grammars that use it, since alone it may not be whole.
fn check_grammars(console: Console, paths: &[PathBuf], tokens: Option<&Path>) -> Status {
    let loaded: Vec<Result<Grammar, Messages>> = paths
        .iter()
        .map(|path| {
            grammars::load(
                console,
                path,
                tokens.filter(|_| Notation::of_file(path) == Some(Notation::Nearley)),
            )
        })
        .collect();
    let real = |path: &Path| path.canonicalize().ok();
    let modules = loaded.iter().flatten().flat_map(|grammar| grammar.sources().skip(1));
    let modules: HashSet<_> = modules.filter_map(|module| real(module.name.as_ref())).collect();
    let (mut status, mut printed) = (Status::Success, HashSet::new());
    for (path, grammar) in paths.iter().zip(loaded) {
        let warn = |it: Grammar| {
            console.diagnostics(&input::name(path), it.text(), &it.warnings(), Status::Unable)
        };
        let messages = grammar.map_or_else(|faults| faults, warn);
        if real(path)
            .is_none_or(|path| !modules.contains(&path) && tokens.and_then(real) != Some(path))
            && printed.insert(messages.text.clone())
        {
            status = status.max(messages.print());
        }
    }
    status
}
