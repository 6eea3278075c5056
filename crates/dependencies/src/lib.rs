//! Dependencies: the manifest's lists of them, and the registry that they come from.
//!
//! This crate is internal to `langyard` and may change in any release.

mod file_lock;
mod install;
mod installed;
mod lockfile;
mod publish;
mod ranges;
mod registry;
mod solve;
mod version_set;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use langyard_project::{Context, Manifest, Outcome, Project, disk, fail};
use langyard_runtime::redact_url;
use serde_json::value::RawValue;

use file_lock::FileLock;
pub use install::{Installation, LockfileChange, install};
pub use installed::{check_installed, not_installed};
pub use publish::publish;
use ranges::Range;
pub use registry::Registry;

const LISTS: [&str; 2] = ["dependencies", "devDependencies"];

/// A name is part of paths and addresses, so little is allowed in it.
fn check_name(name: &str) -> Outcome {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
    if !name.starts_with(|it: char| it.is_ascii_alphanumeric())
        || !name.chars().all(is_plain)
        || name.len() > 100
    {
        return fail(format!(
            "`{}` cannot be a package: a name is up to 100 letters, digits, `-` and `_`",
            name.escape_debug()
        ));
    }
    match langyard_runtime::MODULES.contains(&name) {
        true => fail(format!("`{name}` cannot be a package: it is a built-in module")),
        false => Ok(()),
    }
}

/// Adds `NAME` or `NAME@RANGE`, and returns the range. Without one, it is that of the latest release.
pub fn add(
    project: &Project,
    registry: Option<&Registry>,
    package: &str,
    is_dev: bool,
) -> Outcome<String> {
    let (name, range) =
        package.split_once('@').map_or((package, None), |(name, range)| (name, Some(range)));
    if name.contains([':', '/']) && range.is_some() || name.contains("://") {
        return fail(format!(
            "`{}` cannot be a package: name a registry with `--registry`",
            redact_url(package)
        ));
    }
    check_name(name)?;
    let range = match (range, registry) {
        (Some(range), _) => Range::parse(range).map(|_| range.to_owned())?,
        (None, None) => "*".to_owned(),
        (None, Some(registry)) => {
            let releases = registry.index(name)?.versions.into_keys();
            let Some(latest) = releases.max_by_key(|it| (it.pre.is_empty(), it.clone())) else {
                return fail(format!("the registry has no package `{name}`"));
            };
            format!("^{latest}")
        }
    };
    let (project, _lock) = lock(project)?;
    edit(&project, |key, list| match key == LISTS[usize::from(is_dev)] {
        true => _ = list.insert(name.to_owned(), range.clone()),
        false => _ = list.remove(name),
    })?;
    Ok(range)
}

pub fn remove(project: &Project, name: &str) -> Outcome {
    let (project, _lock) = lock(project)?;
    if !project.manifest.dependencies.contains_key(name)
        && !project.manifest.dev_dependencies.contains_key(name)
    {
        return fail(format!("`{}` is not a dependency", redact_url(name)));
    }
    edit(&project, |_, list| _ = list.remove(name))
}

/// Waits for other commands that edit the project, and gives it as they have left it.
fn lock(project: &Project) -> Outcome<(Project, FileLock)> {
    let lock = FileLock::acquire(project.root.join(".langyard-busy"))?;
    let modules = disk::shown(&project.modules_folder());
    install::recover(&modules).context(|| format!("cannot restore {}", modules.display()))?;
    match Project::find(&project.root)?.filter(|it| it.root == project.root) {
        Some(project) => Ok((project, lock)),
        None => fail("the manifest is gone"),
    }
}

/// The range of each package that the project itself needs.
fn wanted(manifest: &Manifest) -> BTreeMap<String, String> {
    manifest.dev_dependencies.clone().into_iter().chain(manifest.dependencies.clone()).collect()
}

/// Changes the two lists, and leaves all other fields as they are written.
fn edit(project: &Project, change: impl Fn(&str, &mut BTreeMap<String, String>)) -> Outcome {
    let path = project.manifest_path.as_deref().expect("the project has a manifest");
    let (old, invalid) =
        (disk::read_text(path)?, || format!("{} is not a valid manifest", path.display()));
    let mut fields: IndexMap<String, Box<RawValue>> =
        serde_json::from_str(&old).context(invalid)?;
    for key in LISTS {
        let before: BTreeMap<String, String> = fields
            .get(key)
            .map(|it| serde_json::from_str(it.get()))
            .transpose()
            .context(invalid)?
            .unwrap_or_default();
        let mut list = before.clone();
        change(key, &mut list);
        if list != before {
            let written =
                serde_json::to_string_pretty(&list).context(invalid)?.replace('\n', "\n  ");
            fields.insert(key.to_owned(), RawValue::from_string(written).context(invalid)?);
        }
    }
    let new =
        (serde_json::to_string_pretty(&fields).context(invalid)? + "\n").replace("\r\n", "\n");
    langyard_replace::save(
        path,
        if old.contains("\r\n") { new.replace('\n', "\r\n") } else { new }.as_bytes(),
    )
}
