//! Fills `modules/`, and writes the lock file.
//!
//! All is fetched and verified first. Then a whole new `modules/` is made beside the old one, and
//! the two change places in one step.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use semver::Version;
use serde::{Deserialize, Serialize};

use super::registry::Registry;
use super::solve::solve;
use crate::archive::{self, Entries};
use crate::{Context, Outcome, Project, disk, fail};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lock {
    lockfile_version: u64,
    registry: Option<String>,
    packages: BTreeMap<String, Locked>,
}

#[derive(Serialize, Deserialize)]
struct Locked {
    version: Version,
    sha256: String,
}

/// Whether a file belongs to a package that has been installed in the project.
pub fn is_installed(project: &Project, file: &Path) -> bool {
    let (file, modules) = (disk::shown(file), disk::shown(&project.root.join("modules")));
    let package = file.strip_prefix(&modules).ok().and_then(|inside| inside.iter().next());
    package.is_some_and(|package| is_package(&modules.join(package)))
}

/// A copy of a package under another name is the user's own.
fn is_package(folder: &Path) -> bool {
    let manifest = fs::read(folder.join("package.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
    folder.join(archive::CONTENTS).is_file()
        && folder.file_name().is_some_and(|name| manifest["name"] == *name.to_string_lossy())
}

/// Returns each package with its version. With `updates`, the lock file's versions are not kept.
pub fn install(
    project: &Project,
    registry: Option<&Registry>,
    updates: bool,
) -> Outcome<Vec<(String, Version)>> {
    let manifest = project.manifest_path.as_deref().expect("the project has a manifest");
    let turn = File::open(manifest).and_then(|file| file.lock().map(|()| file));
    let _turn = turn.context(|| format!("cannot lock {}", manifest.display()))?;
    let lock_path = manifest.with_extension("lock");
    let old: Lock = match lock_path.exists() {
        true => archive::read_versioned(&archive::read_file(&lock_path)?, "lockfileVersion")
            .context(|| format!("{} cannot be used", lock_path.display()))?,
        false => Lock::default(),
    };
    let mut wanted = project.manifest.dev_dependencies.clone();
    wanted.extend(project.manifest.dependencies.clone());
    let registry_name = registry.map(|it| it.written.clone());
    let mut lock = Lock {
        lockfile_version: archive::FORMAT_VERSION,
        registry: registry_name,
        ..Lock::default()
    };
    let mut archives = BTreeMap::new();
    if !wanted.is_empty() {
        let registry = Registry::needed(registry)?;
        let kept =
            old.packages.iter().filter(|_| !updates).map(|(name, it)| (name.as_str(), &it.version));
        for (name, (version, release)) in solve(registry, &wanted, &kept.collect())? {
            let (bytes, refused) =
                (registry.archive(&name, &version)?, || format!("{name} {version} cannot be used"));
            let sha256 = archive::sha256(&bytes);
            if old
                .packages
                .get(&name)
                .is_some_and(|it| it.version == version && it.sha256 != sha256)
            {
                return Err("its SHA-256 sum is not the one in the lock file").context(refused);
            }
            if release.sha256 != sha256 {
                return Err("its SHA-256 sum is not the one in the registry's index")
                    .context(refused);
            }
            archives.insert(name.clone(), archive::unpack(&bytes).context(refused)?);
            lock.packages.insert(name, Locked { version, sha256 });
        }
    }
    let modules = disk::shown(&project.root.join("modules"));
    if let Some(own) =
        archives.keys().map(|name| modules.join(name)).find(|it| it.exists() && !is_package(it))
    {
        return fail(format!(
            "{} is not an installed package, and would be lost: move it away",
            own.display()
        ));
    }
    replace_modules(&modules, &archives, || {
        disk::replace_file(&lock_path, &disk::pretty_json(&lock))
    })
    .context(|| format!("cannot install into {}", modules.display()))?;
    Ok(lock.packages.into_iter().map(|(name, it)| (name, it.version)).collect())
}

/// If `finish` fails, the old folder is put back.
fn replace_modules(
    modules: &Path,
    archives: &BTreeMap<String, Entries>,
    finish: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let other = modules.with_file_name(".modules.tmp");
    _ = fs::remove_dir_all(&other);
    fs::create_dir_all(modules)?;
    let replaced = stage(modules, &other, archives)
        .and_then(|()| exchange(modules, &other))
        .and_then(|()| finish().or_else(|error| exchange(modules, &other).and(Err(error))));
    _ = fs::remove_dir_all(&other);
    replaced
}

fn stage(old: &Path, new: &Path, archives: &BTreeMap<String, Entries>) -> io::Result<()> {
    fs::create_dir(new)?;
    let mut permissions = Vec::new();
    let mut due = vec![(old.to_owned(), new.to_owned())];
    while let Some((from, to)) = due.pop() {
        for entry in from.read_dir()? {
            let (entry, is_top) = (entry?, from == old);
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if is_top && is_package(&from) {
                continue;
            } else if entry.file_type()?.is_dir() {
                fs::create_dir(&to)?;
                due.push((from, to));
            } else {
                fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
            }
        }
        permissions.push((to, from.metadata()?.permissions()));
    }
    for (name, entries) in archives {
        for (path, bytes) in entries.iter().filter(|(path, _)| !path.ends_with('/')) {
            let file = new.join(name).join(path);
            fs::create_dir_all(file.parent().expect("it is in the folder"))?;
            fs::write(file, bytes)?;
        }
    }
    permissions.into_iter().try_for_each(|(folder, kept)| fs::set_permissions(folder, kept))
}

fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // Where the system cannot, it takes three steps.
    let aside = one.with_file_name(".modules.old");
    fs::rename(one, &aside)?;
    fs::rename(other, one).or_else(|error| fs::rename(&aside, one).and(Err(error)))?;
    fs::rename(aside, other)
}
