//! `langyard add`, `remove`, `install` and `publish`.

use std::io::Write;

use langyard_dependencies::{self as dependencies, Installation, LockfileChange, Registry};
use langyard_project::Project;

use crate::args::{AddArgs, InstallArgs, Parameters, PublishArgs, RegistryArg, RemoveArgs};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::program;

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
    let Installation { packages, lockfile, change } =
        dependencies::install(&project, registry.as_ref(), args.update, args.force)
            .map_err(|it| console.refusal(&it))?;
    packages.iter().try_for_each(|(name, version)| writeln!(out, "Installed {name} {version}"))?;
    if packages.is_empty() {
        writeln!(out, "There is nothing to install")?;
    }
    match change {
        Some(LockfileChange::Created) => writeln!(out, "Created {}", lockfile.display())?,
        Some(LockfileChange::Updated(changes)) => {
            writeln!(out, "Updated {}: {}", lockfile.display(), changes.join(", "))?
        }
        None => {}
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
    if !args.no_check {
        program::check_entry(
            console,
            &project,
            (&grammar, &project.entry()),
            &crate::program::Given::new(console, &project, &Parameters::default())?,
        )?;
    }
    let (name, version) =
        dependencies::publish(&project, registry.as_ref(), &grammar, &args.include)
            .map_err(|it| console.refusal(&it))?;
    writeln!(out, "Published {name} {version}")?;
    Ok(Status::Success)
}

fn open(console: Console, flag: &RegistryArg) -> Result<(Project, Option<Registry>), Messages> {
    let project = Project::current().map_err(|error| console.unable(error))?;
    let registry =
        Registry::of(&project, flag.registry.as_deref()).map_err(|error| console.unable(error))?;
    Ok((project, registry))
}
