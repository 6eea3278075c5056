//! Puts the sources of a project into a registry.

use std::fs;
use std::path::{Path, PathBuf};

use langyard::Grammar;
use langyard_packages::Private;
use langyard_packages::archive::{self, Entries};
use langyard_project::{Context, Outcome, Project, disk, fail, installed};
use semver::Version;

use crate::file_lock::FileLock;
use crate::ranges::Range;
use crate::registry::{Registry, Release};

/// Returns the name and the version. `included` are the sources to publish although git ignores them.
pub fn publish(
    project: &Project,
    registry: Option<&Registry>,
    grammar: &Grammar,
    included: &[PathBuf],
) -> Outcome<(String, Version)> {
    let (registry, manifest) = (Registry::needed(registry)?, &project.manifest);
    let Some(folder) = &registry.folder else {
        return fail(
            "only a folder can be published into: name the one that the server serves with `--registry`",
        );
    };
    let Some(name) = manifest.name.clone() else { return fail("the manifest has no `name`") };
    let version = crate::installed::version_of(manifest)?;
    for (dependency, range) in &manifest.dependencies {
        crate::check_name(dependency).and_then(|()| Range::parse(range))?;
    }
    crate::check_name(&name)?;
    let bytes = archive::pack(entries(project, grammar, included)?)?;

    let own = folder.join(&name);
    fs::create_dir_all(&own).context(|| format!("cannot write to {}", own.display()))?;
    let _lock = FileLock::acquire(own.join(".lock"))?;
    let mut index = registry.index(&name)?;
    if index.versions.keys().any(|other| other.cmp_precedence(&version).is_eq()) {
        return fail(format!(
            "{name} {version} has been published, and can never change: raise the `version`"
        ));
    }
    // A release exists once the index lists it.
    langyard_replace::save(&own.join(format!("{version}.zip")), &bytes)?;
    let release = Release {
        sha256: archive::sha256(&bytes),
        dependencies: manifest.dependencies.clone(),
        unknown: Default::default(),
    };
    index.versions.insert(version.clone(), release);
    langyard_replace::save(&own.join("index.json"), &disk::pretty_json(&index))?;
    Ok((name, version))
}

/// The entry as `mod`, the modules that it leads to, the manifest, the README and the license.
fn entries(project: &Project, grammar: &Grammar, included: &[PathBuf]) -> Outcome<Entries> {
    let entry = disk::shown(&project.entry());
    let (top, ending) =
        (entry.parent().unwrap_or(&entry), langyard_project::ending(grammar, &entry));
    let beside = |path: &str, importer: &Path, ending: &str| {
        disk::shown(
            &importer.with_file_name([path.strip_suffix(ending).unwrap_or(path), ending].concat()),
        )
    };
    let is_dependency = |path: &str, importer: &Path| {
        project.manifest.dependencies.contains_key(path)
            && !beside(path, importer, &ending).is_file()
    };
    let (parts, entry_name) = (
        langyard_packages::parts(project, grammar, &entry, is_dependency)?,
        format!("mod{ending}"),
    );
    let mut entries = Entries::new();
    for (index, part) in parts.iter().enumerate() {
        if let Some(&(node, _)) = langyard_packages::assets_of(&part.ast).first() {
            return fail(format!(
                "{}: a published package has no assets: put the data in a module",
                langyard_packages::place(&part.ast, node)
            ));
        }
        for (path, &target) in &part.imports {
            let found = &parts[target].path;
            let own_ending = found.extension().map(|it| format!(".{}", it.to_string_lossy()));
            if target == 0
                || *found != beside(path, &part.path, &own_ending.unwrap_or_default())
                || !found.starts_with(top)
                || found.is_absolute() != top.is_absolute()
            {
                return fail(format!(
                    "{} imports `{path}`, which would be missing: a package can import only its `dependencies`, \
                     and other files in or below the folder of its entry",
                    part.path.display()
                ));
            }
        }
        let own = disk::with_slashes(part.path.strip_prefix(top).unwrap_or(&part.path));
        let name = if index == 0 { entry_name.clone() } else { own };
        if entries.insert(name, part.ast.source().text.clone().into_bytes()).is_some() {
            return fail(format!("only the entry can be called {entry_name}"));
        }
    }
    let unreadable = || "cannot read the project".to_owned();
    let root = project.real_root()?;
    let mut private = Private::new(&root, included)?;
    if let Some((_, path)) = private.sources(project, &parts).first() {
        return fail(format!(
            "`{path}` is imported, but git ignores it: to publish it all the same, pass `--include {path}`"
        ));
    }
    let papers = root.read_dir().context(unreadable)?.flatten();
    for paper in papers.filter(|it| it.file_type().is_ok_and(|it| it.is_file())) {
        let name = paper.file_name().to_string_lossy().into_owned();
        let is_wanted = name.starts_with("README") || name.starts_with("LICENSE");
        if is_wanted && private.reason(&name).is_none() {
            entries.insert(name, archive::read_file(&paper.path())?);
        }
    }
    // Under its usual name, it would make the installed folder a project, with a sandbox of its own.
    entries.insert(
        installed::MANIFEST.to_owned(),
        disk::pretty_json(&langyard_packages::packed_manifest(project, &entry_name)?),
    );
    Ok(entries)
}
