//! Fills `modules/`, and writes the lock file.
//!
//! All is fetched and verified first. Then a whole new `modules/` is made beside the old one, and
//! the two change places in one step.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use langyard_packages::archive::{self, Entries};
use langyard_project::installed::is_package;
use langyard_project::{Context, Outcome, Project, disk, fail};
use semver::Version;

use crate::installed::edited_files;
use crate::lockfile::{Locked, Lockfile};
use crate::registry::{Registry, Release};
use crate::solve::solve;

/// Beside `modules/`: where the new one is made, and where the old one waits during an exchange.
const STAGED: &str = ".modules.tmp";
const ASIDE: &str = ".modules.old";

pub struct Installation {
    pub packages: Vec<(String, Version)>,
    pub lockfile: PathBuf,
    pub change: Option<LockfileChange>,
}

pub enum LockfileChange {
    Created,
    /// With a phrase for each difference.
    Updated(Vec<String>),
}

/// With `updates`, the lock file's versions are not kept. With `force`, edits to installed packages
/// are discarded.
pub fn install(
    project: &Project,
    registry: Option<&Registry>,
    updates: bool,
    force: bool,
) -> Outcome<Installation> {
    let (project, _lock) = crate::lock(project)?;
    let manifest = project.manifest_path.as_deref().expect("the project has a manifest");
    let lock_path = manifest.with_extension("lock");
    let stored = Lockfile::read(&lock_path)?;
    let (is_first, old) = (stored.is_none(), stored.unwrap_or_else(|| Lockfile::new(None)));
    let wanted = crate::wanted(&project.manifest);
    let mut lock = Lockfile::new(registry.map(Registry::to_string));
    let mut archives = BTreeMap::new();
    if !wanted.is_empty() {
        let registry = Registry::needed(registry)?;
        let kept =
            old.packages.iter().filter(|_| !updates).map(|(name, it)| (name.as_str(), &it.version));
        for (name, (version, release)) in solve(registry, &wanted, &kept.collect())? {
            let locked = old.packages.get(&name).filter(|it| it.version == version);
            let (entries, sha256) = fetch(registry, &name, &version, &release, locked)?;
            archives.insert(name.clone(), entries);
            lock.packages.insert(name, Locked { version, sha256 });
        }
    }
    let modules = disk::shown(&project.modules_folder());
    if let Some(own) =
        archives.keys().map(|name| modules.join(name)).find(|it| it.exists() && !is_package(it))
    {
        return fail(format!(
            "{} is not an installed package, and would be lost: move it away",
            own.display()
        ));
    }
    let edited = if force { Vec::new() } else { edited_files(&modules) };
    if !edited.is_empty() {
        let list: String = edited.iter().map(|it| format!("\n  {}", it.display())).collect();
        return fail(format!(
            "work inside installed packages would be lost: move it away, or discard it with `--force`{list}"
        ));
    }
    let change = match lock.changes_since(&old) {
        _ if is_first => Some(LockfileChange::Created),
        changes if changes.is_empty() => None,
        changes => Some(LockfileChange::Updated(changes)),
    };
    replace_modules(&modules, &archives, || match change {
        Some(_) => langyard_replace::replace_file(&lock_path, &disk::pretty_json(&lock)),
        None => Ok(()),
    })
    .context(|| format!("cannot install into {}", modules.display()))?;
    let packages = lock.packages.into_iter().map(|(name, it)| (name, it.version)).collect();
    Ok(Installation { packages, lockfile: lock_path, change })
}

/// The files of a release and its sum, which the lock file and the index must agree with.
fn fetch(
    registry: &Registry,
    name: &str,
    version: &Version,
    release: &Release,
    locked: Option<&Locked>,
) -> Outcome<(Entries, String)> {
    let refused = || format!("{name} {version} cannot be used");
    let bytes = registry.archive(name, version)?;
    let sha256 = archive::sha256(&bytes);
    if locked.is_some_and(|it| it.sha256 != sha256) {
        return Err("its SHA-256 sum is not the one in the lock file").context(refused);
    }
    if release.sha256 != sha256 {
        return Err("its SHA-256 sum is not the one in the registry's index").context(refused);
    }
    Ok((archive::unpack(&bytes).context(refused)?, sha256))
}

/// Clears what a killed `install` has left. In the middle of an exchange, that is the only
/// `modules/`, with the user's own folders.
pub fn recover(modules: &Path) -> io::Result<()> {
    let aside = modules.with_file_name(ASIDE);
    if aside.exists() && !modules.exists() {
        fs::rename(&aside, modules)?;
    }
    remove_tree(&aside);
    remove_tree(&modules.with_file_name(STAGED));
    Ok(())
}

/// If `finish` fails, the old folder is put back.
fn replace_modules(
    modules: &Path,
    archives: &BTreeMap<String, Entries>,
    finish: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let other = modules.with_file_name(STAGED);
    fs::create_dir_all(modules)?;
    let replaced = stage(modules, &other, archives)
        .and_then(|()| exchange(modules, &other))
        .and_then(|()| finish().or_else(|error| exchange(modules, &other).and(Err(error))));
    remove_tree(&other);
    replaced
}

/// Removes as much as it can, and read-only folders too.
fn remove_tree(top: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mut due = vec![top.to_owned()];
        while let Some(path) = due.pop() {
            if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                _ = fs::set_permissions(&path, fs::Permissions::from_mode(0o700));
                due.extend(path.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
            }
        }
    }
    _ = fs::remove_dir_all(top);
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
    let aside = one.with_file_name(ASIDE);
    fs::rename(one, &aside)?;
    fs::rename(other, one).or_else(|error| fs::rename(&aside, one).and(Err(error)))?;
    fs::rename(aside, other)
}
