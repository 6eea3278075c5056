//! `langyard check`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use langyard::internals::{self, ScriptKind};
use langyard::{Checker, Grammar, Notation};
use langyard_host::equip;
use langyard_languages::defaults;
use langyard_packages::Origin;
use langyard_project::{Project, Sources, installed, languages};

use crate::args::{CheckArgs, CheckFormat};
use crate::batch::Job;
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::{self, Grammars, is_grammar_file};
use crate::sarif::Log;
use crate::{batch, input, model, program};

pub fn run(console: Console, out: &mut impl Write, args: &CheckArgs) -> Result<Status, Failure> {
    static LOG: LazyLock<Log> = LazyLock::new(Log::default);
    args.watch.run(console, out, "Checking", &args.paths, |out| {
        if args.format != CheckFormat::Sarif {
            return check(console, out, args);
        }
        let status = Failure::print_reported(check(console.logging(&LOG), out, args))?;
        Ok(LOG.write(out, status).map(|()| status)?)
    })
}

fn check(console: Console, out: &mut impl Write, args: &CheckArgs) -> Result<Status, Failure> {
    let mut grammars = Grammars::new(console, &args.grammar)?;
    let console = console.denying_warnings(args.deny_warnings);
    let (mut grammar_files, mut texts) = (Vec::new(), Vec::new());
    for path in &args.paths {
        let found = if path.is_dir() { batch::files_in(path) } else { vec![Ok(path.clone())] };
        let count = grammar_files.len();
        grammar_files.extend(found.into_iter().flatten().filter(|it| is_grammar_file(it)));
        texts.push((path, grammar_files.len() > count));
    }
    let (mut status, checked) =
        check_grammars(console, &grammar_files, args.grammar.tokens.as_deref());
    let mut jobs = Vec::new();
    for (path, has_grammars) in texts {
        match has_grammars {
            false => jobs.extend(batch::jobs(console, &mut grammars, std::slice::from_ref(path))?),
            true if !path.is_dir() => jobs.extend(scripts_of(&checked, path).map(Ok)),
            true => match batch::jobs_in(console, &mut grammars, path) {
                // The faults of the manifest's grammar have just been reported.
                Err(_) if status == Status::Unable => {}
                found => jobs.extend(found?),
            },
        }
    }
    let mut checkers = Checkers { console, args, projects: HashMap::new(), all: Vec::new() };
    jobs.retain(|job| job.as_ref().map_or(true, |job| !checkers.is_installed(job)));
    let first = jobs.iter().flatten().next().map(|job| checkers.project(&job.path));
    let is_strict =
        first.is_some_and(|it| it.as_ref().is_ok_and(|it| it.manifest.denies_warnings()));
    let console = console.denying_warnings(is_strict);
    let models = jobs
        .extract_if(.., |job| job.as_ref().is_ok_and(|it| it.grammar.is_model() && !args.no_names));
    status = status.max(model::link(console, models.flatten().collect(), &args.roots)?.1);
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut seen: HashSet<PathBuf> = jobs.iter().flatten().map(|job| real(&job.path)).collect();
    // The files that have been imported from another language.
    let mut foreign: HashSet<PathBuf> = HashSet::new();
    // Each round checks the files that those of the last one import.
    while !jobs.is_empty() {
        let chosen = jobs.iter().flatten().filter(|job| is_program(job)).map(|job| {
            let script = grammars
                .script_kind(&job.path)
                .or_else(|| languages::script_kind(&checked, &job.path));
            let is_check_script = script.is_some_and(|it| it != ScriptKind::Prelude);
            Ok((&job.path, (checkers.choose(job, is_check_script)?, script)))
        });
        let chosen: HashMap<&PathBuf, _> = chosen.collect::<Result<_, Messages>>()?;
        let imported = Mutex::new(BTreeMap::new());
        let check = |Job { path, grammar, .. }: &Job| {
            let Some(&(index, script)) = chosen.get(path) else {
                let text = input::read(console, path, Status::Rejected)?;
                let tree = grammar.parse(&text);
                return Ok(console.diagnostics(
                    &input::name(path),
                    &text,
                    &if grammar.is_model() {
                        tree.errors().to_vec()
                    } else {
                        languages::check(grammar, &tree)
                    },
                    Status::Rejected,
                ));
            };
            let (Shared { checker, sources, .. }, ast) =
                (&checkers.all[index], program::read(console, grammar, path)?);
            let ast = match script {
                Some(kind) => internals::as_script(ast, kind),
                None if foreign.contains(path) => internals::with_implicit_exports(ast),
                None => ast,
            };
            let (found, names) = (checker.check(&ast), checker.imports_of(&ast));
            let names = names.into_iter().filter(|_| grammar.has_actions()).map(|name| {
                let language = sources.foreign_language(&name);
                (name, (language.is_some(), language.unwrap_or_else(|| grammar.clone())))
            });
            imported.lock().unwrap_or_else(PoisonError::into_inner).extend(names);
            Ok(program::messages(console, &ast, &found))
        };
        status = status
            .max(batch::run(console, out, &jobs, |_, job| Ok(check(job).unwrap_or_else(|it| it)))?);
        let imported = imported.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
        let imported = imported.map(|(name, (is_foreign, grammar))| {
            foreign.extend(is_foreign.then(|| PathBuf::from(&name)));
            Job { path: name.into(), grammar, is_in_folder: true }
        });
        jobs = imported
            .filter(|job| seen.insert(real(&job.path)) && !checkers.is_installed(job))
            .map(Ok)
            .collect();
    }
    Ok(status)
}

/// A grammar's scripts are checked with it.
fn scripts_of<'a>(grammars: &'a [Grammar], path: &'a Path) -> impl Iterator<Item = Job> + 'a {
    let is_named = move |it: &&Grammar| it.sources().next().is_some_and(|it| path == &it.name);
    grammars.iter().filter(is_named).flat_map(|grammar| {
        let on_disk = internals::scripts(grammar).filter(|it| !it.0.starts_with("std/"));
        on_disk.filter_map(|(name, _)| {
            let language = internals::script_language(grammar, name).unwrap_or(grammar);
            let job = || Job { path: name.into(), grammar: language.clone(), is_in_folder: true };
            language.has_actions().then(job)
        })
    })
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
    all: Vec<Shared>,
}

struct Shared {
    /// That of the project.
    root: PathBuf,
    grammar: Grammar,
    /// Check scripts have other functions than programs.
    is_for_scripts: bool,
    sources: Sources,
    checker: Checker,
}

impl Checkers<'_> {
    fn project(&mut self, file: &Path) -> &Result<Project, Messages> {
        let find = || Project::of_file(file).map_err(|error| self.console.unable(error));
        self.projects.entry(file.parent().unwrap_or(file).to_owned()).or_insert_with(find)
    }

    /// Other people's code is checked only if it is named.
    fn is_installed(&mut self, job: &Job) -> bool {
        let is_in_modules =
            job.is_in_folder && job.path.iter().any(|part| part == defaults::MODULES_FOLDER);
        is_in_modules
            && self
                .project(&job.path)
                .as_ref()
                .is_ok_and(|it| installed::is_installed(it, &job.path))
    }

    fn choose(&mut self, job: &Job, is_for_scripts: bool) -> Result<usize, Messages> {
        let project = self.project(&job.path).clone()?;
        let is_suited = |it: &Shared| {
            it.root == project.root
                && it.is_for_scripts == is_for_scripts
                && std::ptr::eq(it.grammar.text(), job.grammar.text())
        };
        if let Some(known) = self.all.iter().position(is_suited) {
            return Ok(known);
        }
        let (mut checks, args) = (project.manifest.checks().names(!self.args.no_names), self.args);
        checks = if args.strict { checks.strict(true) } else { checks };
        checks = if args.no_types { checks.types(false) } else { checks };
        let (grammar, origin) = (job.grammar.clone(), Origin::Files(job.grammar.clone()));
        let sources = Sources::new(&project, &grammar);
        let host = if is_for_scripts {
            internals::check_script_host()
        } else {
            let given = program::Given::new(self.console, &project, &args.parameters)?;
            equip(given.host(), &project, origin).imports(sources.clone())
        };
        let (root, checker) = (project.root, host.checker(checks));
        self.all.push(Shared { root, grammar, is_for_scripts, sources, checker });
        Ok(self.all.len() - 1)
    }
}

/// A module is checked as a part of the grammars that use it, since alone it may not be whole.
fn check_grammars(
    console: Console,
    paths: &[PathBuf],
    tokens: Option<&Path>,
) -> (Status, Vec<Grammar>) {
    let loaded: Vec<Result<Grammar, Messages>> = paths
        .iter()
        .map(|path| {
            grammars::load(
                console,
                path,
                tokens.filter(|_| Notation::of_file(path).is_some_and(|it| it.info().takes_lexer)),
            )
        })
        .collect();
    let real = |path: &Path| path.canonicalize().ok();
    let modules = loaded.iter().flatten().flat_map(|grammar| grammar.sources().skip(1));
    let modules: HashSet<_> = modules.filter_map(|module| real(module.name.as_ref())).collect();
    let sound = loaded.iter().flatten().cloned().collect();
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
    (status, sound)
}
