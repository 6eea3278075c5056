//! The packages that lie in `modules/`, and whether they are those that the manifest asks for.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use langyard_languages::defaults;
use langyard_packages::archive;
use langyard_project::installed::{is_package, package_json};
use langyard_project::{Context, Manifest, Outcome, Project, disk, fail};
use semver::Version;

use crate::ranges::Range;

/// Refuses an installed version that the manifest, or a package that it leads to, does not allow.
/// A package that is missing is left to the import that needs it.
pub fn check_installed(project: &Project) -> Outcome {
    let mut due = VecDeque::from([("the manifest".to_owned(), crate::wanted(&project.manifest))]);
    let mut seen = BTreeSet::new();
    while let Some((dependent, wanted)) = due.pop_front() {
        for (name, written) in wanted {
            let folder = folder_of(project, &name);
            let Some(package) = folder.as_deref().and_then(manifest_of) else { continue };
            let version = version_of(&package).context(|| format!("`{name}` cannot be used"))?;
            let range = Range::parse(&written).context(|| format!("{dependent} needs `{name}`"))?;
            if !range.allows(&version) {
                return fail(format!(
                    "{name} {version} is installed, but {dependent} needs {written}: run `install`"
                ));
            }
            if seen.insert(name.clone()) {
                due.push_back((format!("{name} {version}"), package.dependencies));
            }
        }
    }
    Ok(())
}

/// The project's dependencies that no import would find.
pub fn not_installed(project: &Project) -> impl Iterator<Item = String> {
    super::wanted(&project.manifest).into_keys().filter(|name| folder_of(project, name).is_none())
}

/// It looks where an import does.
fn folder_of(project: &Project, name: &str) -> Option<PathBuf> {
    let roots = [project.root.clone()].into_iter().chain(disk::store());
    roots.map(|root| root.join(defaults::MODULES_FOLDER).join(name)).find(|it| it.is_dir())
}

/// The files in the packages under `modules` that are not as they were installed.
pub fn edited_files(modules: &Path) -> Vec<PathBuf> {
    let inside =
        |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let mut edited = Vec::new();
    // Of a link to a package, only the link would go.
    for package in inside(modules).filter(|it| is_package(it) && !it.is_symlink()) {
        let sums = fs::read(package.join(archive::CONTENTS)).ok();
        let sums = sums.and_then(|it| archive::sums(&it).ok()).unwrap_or_default();
        let mut due: Vec<PathBuf> = inside(&package).collect();
        while let Some(path) = due.pop() {
            let name = disk::with_slashes(path.strip_prefix(&package).unwrap_or(&path));
            let is_intact = |sum: &String| {
                let bytes = path.is_file().then(|| fs::read(&path).ok()).flatten();
                // Git may have changed the line breaks, which is no edit.
                let with_lf = |it: &[u8]| String::from_utf8_lossy(it).replace("\r\n", "\n");
                bytes.is_some_and(|it| {
                    [&it[..], with_lf(&it).as_bytes()].map(archive::sha256).contains(sum)
                })
            };
            if path.is_dir() && !path.is_symlink() {
                due.extend(inside(&path));
            } else if name != archive::CONTENTS && !sums.get(&name).is_some_and(is_intact) {
                edited.push(path);
            }
        }
    }
    edited.sort();
    edited
}

pub fn version_of(manifest: &Manifest) -> Outcome<Version> {
    let written = manifest.version.as_deref().unwrap_or("0.1.0");
    written.parse().context(|| format!("`{written}` is not a version"))
}

/// Only the fields that concern dependencies, so that no other can keep a package from its check.
fn manifest_of(folder: &Path) -> Option<Manifest> {
    let mut fields = package_json(folder)?;
    fields.retain(|key, _| matches!(&**key, "version" | "dependencies"));
    serde_json::from_value(fields.into()).ok()
}
