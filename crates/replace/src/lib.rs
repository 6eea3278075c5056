//! Replacing a file in one step, by way of a temporary one beside it.
//!
//! A temporary is locked for as long as its command lives. So one that can be locked was left by a
//! command that was killed, and the next one to write in that folder removes it.
//!
//! This crate is internal to `langyard` and may change in any release.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};
use std::sync::{Mutex, PoisonError};

use cap_std::fs::{Dir, Metadata, OpenOptions};
use langyard_project::{Context, Outcome};

const PREFIX: &str = ".langyard-";
const SUFFIX: &str = ".tmp";
/// Linux follows no more in a row.
const MAX_LINKS: usize = 40;

/// What a path leads to, past all symbolic links.
pub enum Destination {
    File(PathBuf),
    Stdout,
    Stderr,
    /// Any other file that a process has open, such as `/dev/fd/3`.
    Descriptor,
}

impl Destination {
    pub fn of(path: &Path) -> Self {
        let mut path = Path::new(".").join(path);
        for _ in 0..MAX_LINKS {
            let folder = path.parent().unwrap_or(&path);
            if let Some(descriptor) = Self::descriptor(folder, &path) {
                return descriptor;
            }
            let Ok(target) = path.read_link() else { break };
            path = folder.join(target);
        }
        Self::File(path)
    }

    fn descriptor(folder: &Path, path: &Path) -> Option<Self> {
        let number: u32 = path.file_name()?.to_str()?.parse().ok()?;
        let folder = folder.canonicalize().ok()?;
        let is_own = Path::new("/dev/fd").canonicalize().is_ok_and(|it| it == folder);
        match number {
            1 if is_own => Some(Self::Stdout),
            2 if is_own => Some(Self::Stderr),
            _ => (is_own || folder.starts_with("/proc") && folder.ends_with("fd"))
                .then_some(Self::Descriptor),
        }
    }
}

/// Replaces a file, and makes the folders above it.
pub fn save(path: &Path, bytes: &[u8]) -> Outcome {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| replace_file(path, bytes))
        .context(|| format!("cannot write {}", path.display()))
}

/// A failure on the way leaves the old file whole, unless it has to be written in place.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, true)
}

/// Only with `is_durable` does that hold for a power cut too, which takes milliseconds a file.
pub fn replace(path: &Path, bytes: &[u8], is_durable: bool) -> io::Result<()> {
    // Opened anew, a redirected stream would be cut short, and then overwritten by later output.
    let file = match Destination::of(path) {
        Destination::File(file) => file,
        Destination::Stdout => return write_through(io::stdout(), bytes),
        Destination::Stderr => return write_through(io::stderr(), bytes),
        Destination::Descriptor => {
            return write_through(File::options().append(true).open(path)?, bytes);
        }
    };
    let is_special = file.symlink_metadata().is_ok_and(|it| !it.is_file())
        || file.to_string_lossy().trim_end_matches('.').ends_with(is_separator);
    match (file.parent(), file.file_name()) {
        (Some(folder), Some(name)) if !is_special && !path.as_os_str().is_empty() => {
            let root = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
            replace_under(&root, folder, &Path::new(".").join(name), bytes, is_durable)
        }
        _ => fs::write(path, bytes),
    }
}

/// The same for a `path` below `root`. `label` tells that folder from the others.
pub fn replace_under(
    root: &Dir,
    label: &Path,
    path: &Path,
    bytes: &[u8],
    is_durable: bool,
) -> io::Result<()> {
    let old = match root.symlink_metadata(path) {
        Ok(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    remove_stale_temporaries(root, label, path.parent().unwrap_or(path));
    let in_place = || {
        let file = root.open_with(path, OpenOptions::new().write(true).create(true).truncate(true));
        write_through(file?, bytes)
    };
    if old.as_ref().is_some_and(|old| !old.is_file() || has_hard_links(old)) {
        return in_place();
    }
    let create = |temporary: &Path| {
        let file = root.open_with(temporary, OpenOptions::new().write(true).create_new(true))?;
        Ok(Some(file.into_std()))
    };
    let replaced = with_temporary(root, path, create, |file, temporary| {
        let mut file = file.expect("it has been opened");
        // This comes first, so that a private text is never open to others.
        if let Some(old) = &old {
            copy_owner(old, file)?;
            file.set_permissions(old.permissions().into_std(file)?)?;
            // The new file would lack an access list, or have one from its folder.
            if attributes(&root.open(path)?.into_std()) != attributes(file) {
                return Err(ErrorKind::PermissionDenied.into());
            }
        }
        file.write_all(bytes)?;
        if is_durable {
            file.sync_all()?;
        }
        root.rename(temporary, root, path)
    });
    match replaced.as_ref().map_err(io::Error::kind) {
        // The owner or the attributes cannot be kept, the folder is not ours, or the file is a
        // mount point.
        Err(ErrorKind::PermissionDenied | ErrorKind::ResourceBusy) if old.is_some() => in_place(),
        _ => replaced,
    }
}

/// Makes the folder `path` with all that `fill` puts into the one it is given, or not at all.
pub fn create_folder(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let path = Path::new(".").join(path);
    let (above, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidFilename)?;
    fs::create_dir_all(above)?;
    let root = Dir::open_ambient_dir(above, cap_std::ambient_authority())?;
    remove_stale_temporaries(&root, above, Path::new("."));
    let create = |temporary: &Path| {
        root.create_dir(temporary)?;
        // Windows opens no folder as a file, so there it is neither locked nor taken for litter.
        Ok(root.open(temporary).ok().map(cap_std::fs::File::into_std))
    };
    with_temporary(&root, name.as_ref(), create, |_, temporary| {
        fill(&above.join(temporary)).and_then(|()| root.rename(temporary, &root, name))
    })
}

/// A new name beside `path` for what is to take its place. It is litter unless it is locked.
pub fn temporary_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!("{PREFIX}{}{SUFFIX}", RandomState::new().hash_one(path)))
}

/// `finish` moves the temporary away. If it fails, that is removed.
fn with_temporary(
    root: &Dir,
    path: &Path,
    create: impl Fn(&Path) -> io::Result<Option<File>>,
    finish: impl FnOnce(Option<&File>, &Path) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        let temporary = temporary_beside(path);
        let handle = create(&temporary)?;
        // Until it is locked, another command may take it for litter.
        let is_taken =
            matches!(handle.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)));
        if !is_taken && root.try_exists(&temporary)? {
            return finish(handle.as_ref(), &temporary).inspect_err(|_| remove(root, &temporary));
        }
    }
}

/// Each folder is listed once, since a program may write a great many files into it.
fn remove_stale_temporaries(root: &Dir, label: &Path, folder: &Path) {
    static LISTED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !LISTED.lock().unwrap_or_else(PoisonError::into_inner).insert(label.join(folder)) {
        return;
    }
    for entry in root.read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let number = name.to_str().and_then(|it| it.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        if number.is_some_and(|it| it.parse::<u64>().is_ok())
            // Opening a pipe could wait for ever.
            && entry.file_type().is_ok_and(|it| it.is_file() || it.is_dir())
            && let Ok(handle) = entry.open().map(cap_std::fs::File::into_std)
            && handle.try_lock().is_ok()
        {
            remove(root, &folder.join(name));
        }
    }
}

fn remove(root: &Dir, temporary: &Path) {
    _ = root.remove_file(temporary).or_else(|_| root.remove_dir_all(temporary));
}

fn write_through(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(bytes).and_then(|()| stream.flush())
}

/// The extended attributes, of which the access list is one on Linux.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn attributes(file: &File) -> BTreeSet<(Vec<u8>, Option<Vec<u8>>)> {
    use rustix::fs::{fgetxattr, flistxattr};
    fn fetch(read: impl Fn(&mut [u8]) -> rustix::io::Result<usize>) -> Option<Vec<u8>> {
        // Linux allows no more for the list of names, nor for a value.
        let mut room = [0; 1 << 16];
        read(&mut room).ok().map(|size| room[..size].to_vec())
    }
    let names = fetch(|room| flistxattr(file, room)).unwrap_or_default();
    let names = names.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    names.map(|name| (name.to_owned(), fetch(|room| fgetxattr(file, name, room)))).collect()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn attributes(_: &File) -> BTreeSet<(Vec<u8>, Option<Vec<u8>>)> {
    BTreeSet::new()
}

#[cfg(unix)]
fn has_hard_links(file: &Metadata) -> bool {
    cap_std::fs::MetadataExt::nlink(file) > 1
}

#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
    use cap_std::fs::MetadataExt;
    let own = Metadata::from_file(to)?;
    if (own.uid(), own.gid()) == (from.uid(), from.gid()) {
        return Ok(());
    }
    std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()))
        .map_err(|error| io::Error::new(ErrorKind::PermissionDenied, error))
}

#[cfg(not(unix))]
fn has_hard_links(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}
