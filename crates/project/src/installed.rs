//! Tells the files of installed packages from those of the project.

use std::path::Path;

use crate::{Context, Manifest, Outcome, Project, disk};

/// What a published package calls its manifest.
pub const MANIFEST: &str = "package.json";
/// The entry that has the version, and the sums of all other entries.
pub const CONTENTS: &str = ".contents.json";

/// Whether a file belongs to a package that has been installed in the project.
pub fn is_installed(project: &Project, file: &Path) -> bool {
    let (file, modules) = (disk::shown(file), disk::shown(&project.modules_folder()));
    let package = file.strip_prefix(&modules).ok().and_then(|inside| inside.iter().next());
    package.is_some_and(|package| is_package(&modules.join(package)))
}

/// The manifest of the installed package that holds a file.
pub fn manifest_around(file: &Path) -> Outcome<Option<Manifest>> {
    let Some(folder) = file.ancestors().skip(1).find(|it| is_package(it)) else { return Ok(None) };
    let path = folder.join(MANIFEST);
    let manifest = Manifest::from_json(disk::read_text(&path)?.as_bytes());
    manifest.map(Some).context(|| format!("{} is not a valid manifest", path.display()))
}

/// A copy of a package under another name is the user's own.
pub fn is_package(folder: &Path) -> bool {
    package_json(folder).is_some()
}

pub fn package_json(folder: &Path) -> Option<serde_json::Map<String, serde_json::Value>> {
    let fields: serde_json::Map<_, _> =
        serde_json::from_slice(&std::fs::read(folder.join(MANIFEST)).ok()?).ok()?;
    let has_its_name = fields.get("name")?.as_str()? == folder.file_name()?;
    (has_its_name && folder.join(CONTENTS).is_file()).then_some(fields)
}
