//! `langyard build`, `add`, `remove`, `install` and `publish`.

use std::io::Write;

use langyard::Host;
use langyard_project::Project;
use langyard_project::dependencies::{self, Registry};

use crate::args::{AddArgs, BuildArgs, InstallArgs, PublishArgs, RegistryArg, RemoveArgs, Runner};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::program;

pub fn build(console: Console, out: &mut impl Write, args: &BuildArgs) -> Result<Status, Failure> {
    let (project, entry) = program::project_and_entry(console, args.file.as_deref())?;
    let grammar = Grammars::plain(console, args.language.grammar.as_deref())?.for_file(&entry)?;
    let is_wasm = args.target == Runner::Wasm;
    let usual = if is_wasm {
        project.usual_package().with_extension("clbin")
    } else {
        project.usual_package()
    };
    let package = args.output.clone().unwrap_or(usual);
    let is_alone = is_wasm && langyard_project::is_compiled(&package);
    if !is_alone && !langyard_project::Package::is_package(&package) {
        let more = if is_wasm { ".clbin, " } else { "" };
        return Err(console
            .unable(format!(
                "the name of {} must end in {more}.clsapp or .clslib",
                package.display()
            ))
            .into());
    }
    if args.loader && !is_alone {
        return Err(console.unable("`--loader` needs `--target wasm` and a .clbin").into());
    }
    if !args.parameters.set.is_empty() && !is_wasm {
        return Err(console.unable("`--set` needs `--target wasm`").into());
    }
    let compile =
        || langyard_project::compile(program::host(&args.parameters).0, &project, &grammar, &entry);
    let built = is_wasm.then(compile).transpose().and_then(|compiled| match compiled {
        Some(bytes) if is_alone => {
            langyard_project::save(&package, &bytes)?;
            let loader = args.loader.then(|| package.with_extension("mjs"));
            loader
                .iter()
                .try_for_each(|path| langyard_project::save(path, Host::WASM_LOADER.as_bytes()))
                .map(|()| Vec::new())
        }
        compiled => langyard_project::build(&project, &grammar, &entry, &package, compiled),
    });
    let warnings = built.map_err(|it| console.refusal(&it))?;
    console.diagnostics("", "", &warnings, Status::Rejected).print();
    writeln!(out, "Built {}", package.display())?;
    Ok(Status::Success)
}

pub fn add(console: Console, out: &mut impl Write, args: &AddArgs) -> Result<Status, Failure> {
    let (project, registry) = open(console, &args.from)?;
    let added = dependencies::add(&project, registry.as_ref(), &args.package, args.dev);
    let (range, name) = (
        added.map_err(|it| console.refusal(&it))?,
        args.package.split('@').next().unwrap_or_default(),
    );
    writeln!(out, "Added {name} {range}; `install` fetches it")?;
    Ok(Status::Success)
}

pub fn remove(
    console: Console,
    out: &mut impl Write,
    args: &RemoveArgs,
) -> Result<Status, Failure> {
    let project = Project::current().map_err(|error| console.unable(error))?;
    dependencies::remove(&project, &args.package).map_err(|it| console.refusal(&it))?;
    writeln!(out, "Removed {}; `install` deletes its files", args.package)?;
    Ok(Status::Success)
}

pub fn install(
    console: Console,
    out: &mut impl Write,
    args: &InstallArgs,
) -> Result<Status, Failure> {
    let (project, registry) = open(console, &args.from)?;
    let installed = dependencies::install(&project, registry.as_ref(), args.update)
        .map_err(|it| console.refusal(&it))?;
    installed.iter().try_for_each(|(name, version)| writeln!(out, "Installed {name} {version}"))?;
    if installed.is_empty() {
        writeln!(out, "There is nothing to install")?;
    }
    Ok(Status::Success)
}

pub fn publish(
    console: Console,
    out: &mut impl Write,
    args: &PublishArgs,
) -> Result<Status, Failure> {
    let (project, registry) = open(console, &args.to)?;
    let grammar =
        Grammars::plain(console, args.language.grammar.as_deref())?.for_file(&project.entry())?;
    let (name, version) = dependencies::publish(&project, registry.as_ref(), &grammar)
        .map_err(|it| console.refusal(&it))?;
    writeln!(out, "Published {name} {version}")?;
    Ok(Status::Success)
}

fn open(console: Console, flag: &RegistryArg) -> Result<(Project, Option<Registry>), Messages> {
    let project = Project::current().map_err(|error| console.unable(error))?;
    let registry = Registry::of(&project, flag.registry.as_deref());
    Ok((project, registry))
}
