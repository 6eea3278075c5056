//! The packages that lie in `modules/`, and whether they are those that the manifest asks for.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use semver::Version;

use super::ranges::Range;
use crate::{Context, Manifest, Outcome, Project, archive, disk, fail};

/// What a published package calls its manifest.
pub const MANIFEST: &str = "package.json";

/// Whether a file belongs to a package that has been installed in the project.
pub fn is_installed(project: &Project, file: &Path) -> bool {
    let (file, modules) = (disk::shown(file), disk::shown(&project.root.join("modules")));
    let package = file.strip_prefix(&modules).ok().and_then(|inside| inside.iter().next());
    package.is_some_and(|package| is_package(&modules.join(package)))
}

/// Refuses an installed version that the manifest, or a package that it leads to, does not allow.
/// A package that is missing is left to the import that needs it.
pub fn check_installed(project: &Project) -> Outcome {
    let mut due = VecDeque::from([("the manifest".to_owned(), super::wanted(&project.manifest))]);
    let mut seen = BTreeSet::new();
    while let Some((dependent, wanted)) = due.pop_front() {
        for (name, written) in wanted {
            // These are the places where an import looks.
            let roots = [project.root.clone()].into_iter().chain(disk::store());
            let folder = roots.map(|root| root.join("modules").join(&name)).find(|it| it.is_dir());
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

/// A copy of a package under another name is the user's own.
pub fn is_package(folder: &Path) -> bool {
    package_json(folder).is_some()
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

fn package_json(folder: &Path) -> Option<serde_json::Map<String, serde_json::Value>> {
    let fields: serde_json::Map<_, _> =
        serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
    let has_its_name = fields.get("name")?.as_str()? == folder.file_name()?;
    (has_its_name && folder.join(archive::CONTENTS).is_file()).then_some(fields)
}
