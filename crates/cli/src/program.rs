//! What the commands that work on programs share.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use langyard::{Ast, Grammar, Host, Imports, Schema, internals};
use langyard_dependencies as dependencies;
use langyard_host::equip;
use langyard_packages::{Origin, Package};
use langyard_project::{Project, Sources, read_schema};

use crate::args::Parameters;
use crate::console::{Console, Messages, Status};
use crate::input;

pub fn is_ast_file(path: &Path) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(".ast.json")
}

/// The file with its project, or with no file, the present project with its entry.
pub fn project_and_entry(
    console: Console,
    file: Option<&Path>,
) -> Result<(Project, PathBuf), Messages> {
    let found = match file {
        // It has a manifest of its own.
        Some(file) if Package::is_package(file) => Ok((Project::default(), file.to_owned())),
        Some(file) => Project::of_file(file).map(|project| (project, file.to_owned())),
        None => {
            Project::current().and_then(|project| Ok((project.clone(), project.known_entry()?)))
        }
    };
    found.map_err(|error| console.unable(error))
}

/// The AST of a file, which may have errors.
pub fn read(console: Console, grammar: &Grammar, path: &Path) -> Result<Ast, Messages> {
    let (name, text) = (input::name(path), input::read(console, path, Status::Rejected)?);
    let ast =
        if is_ast_file(path) { Ast::from_json(&name, &text) } else { grammar.ast(&name, &text) };
    ast.map_err(|error| console.error(&error, &name, Status::Rejected))
}

/// The AST of an expression or a statement as people type it, which may lack its `;`.
pub fn fragment(grammar: &Grammar, name: &str, text: &str) -> Result<Ast, langyard::Error> {
    let is_whole = |ast: &Ast| internals::inside(ast).damage().is_empty();
    let as_typed = grammar.ast(name, text)?;
    let ended = || grammar.ast(name, &format!("{text};")).ok().filter(is_whole);
    Ok(if is_whole(&as_typed) { as_typed } else { ended().unwrap_or(as_typed) })
}

/// Fails with the errors that `check` finds in the program that starts at this file.
pub fn check_entry(
    console: Console,
    project: &Project,
    (grammar, entry): (&Grammar, &Path),
    given: &Given,
) -> Result<(), Messages> {
    let sources = Sources::new(project, grammar);
    let ast = sources.load(&sources.identify(&entry.to_string_lossy()));
    let ast = ast.map_err(|error| console.refusal(&error))?;
    require_no_errors(console, project, (grammar, &ast), given)
}

/// The same for one that has been read. Of its imports, other people's packages are left out.
pub fn require_no_errors(
    console: Console,
    project: &Project,
    (grammar, entry): (&Grammar, &Ast),
    given: &Given,
) -> Result<(), Messages> {
    let origin = Origin::Files(grammar.clone());
    let sources = Sources::new(project, grammar);
    let host = equip(given.host(), project, origin).imports(sources.clone());
    let checker = host.checker(project.manifest.checks());
    let mut seen = HashSet::from([sources.identify(&entry.source().name)]);
    let (mut due, mut refusals) = (vec![entry.clone()], Vec::new());
    while let Some(ast) = due.pop() {
        refusals.extend(internals::require_no_errors(&checker, &ast).err());
        let is_own =
            |name: &&String| !langyard_project::installed::is_installed(project, name.as_ref());
        for name in checker.imports_of(&ast).iter().filter(is_own) {
            if seen.insert(sources.identify(name)) {
                due.push(sources.load(name).map_err(|error| console.refusal(&error))?);
            }
        }
    }
    for name in dependencies::not_installed(project) {
        let quoted = format!("module `{name}`");
        if refusals.iter().flat_map(|it| it.diagnostics()).any(|it| it.message.ends_with(&quoted)) {
            let message = format!("the dependency `{name}` is not installed: run `install`");
            refusals.push(langyard::Error::new(message));
        }
    }
    let Some(last) = refusals.pop() else { return Ok(()) };
    refusals.iter().for_each(|error| _ = console.refusal(error).print());
    Err(console.refusal(&last))
}

pub fn messages(console: Console, ast: &Ast, diagnostics: &[langyard::Diagnostic]) -> Messages {
    console.diagnostics(&ast.source().name, &ast.source().text, diagnostics, Status::Rejected)
}

pub fn end_of_input() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the input has ended")
}

/// A host with every name that `langyard run` gives, but no terminal behind them, and no parameters.
pub fn plain_host() -> Host {
    Host::new().output(|_| Ok(())).input(|_| Err(end_of_input())).clock().arguments([""; 0])
}

/// What the flags and the manifest say of the parameters of a program.
pub struct Given {
    pub schema: Schema,
    /// Whether a file has stated their types.
    pub is_typed: bool,
    /// It has the functions that the manifest declares.
    host: Host,
    /// What `--set` gives, less the results of those.
    set: Vec<(String, String)>,
}

impl Given {
    pub fn new(
        console: Console,
        project: &Project,
        parameters: &Parameters,
    ) -> Result<Self, Messages> {
        let mut set = parameters.set.clone();
        let result_of = |name: &str| set.extract_if(.., |it| it.0 == name).last().map(|it| it.1);
        let host = project
            .declare_functions(plain_host(), result_of)
            .map_err(|why| console.unable(why))?;
        let Some(path) = parameters.facts.clone().or_else(|| project.facts_path()) else {
            return Ok(Self::untyped(host, Vec::new(), set));
        };
        let schema = read_schema(&path).map_err(|error| console.unable(error))?;
        for warning in schema.warnings() {
            console.warning(format!("{}: {warning}", path.display())).print();
        }
        Ok(Self { schema: with_defaults(schema, &set), is_typed: true, host, set })
    }

    pub fn with_names(self, names: Vec<String>) -> Self {
        Self::untyped(self.host, names, self.set)
    }

    fn untyped(host: Host, names: Vec<String>, set: Vec<(String, String)>) -> Self {
        Self { schema: with_defaults(Schema::of_names(names), &set), is_typed: false, host, set }
    }

    pub fn host(&self) -> Host {
        match self.is_typed {
            true => self.host.clone().facts(&self.schema),
            false => self.host.clone().parameters_of(&self.schema),
        }
    }
}

fn with_defaults(schema: Schema, set: &[(String, String)]) -> Schema {
    let last_values: BTreeMap<_, _> = set.iter().map(|(name, json)| (name, json)).collect();
    last_values.into_iter().fold(schema, |schema, (name, json)| schema.with_default(name, json))
}
