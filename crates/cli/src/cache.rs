//! The folder in which compiled programs are kept between runs. Whatever fails here only costs time.

use std::cmp::Reverse;
use std::env;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use langyard::internals::ModuleCache;

/// Past this, the entries that were used longest ago are removed.
const MAX_BYTES: u64 = 100 << 20;
const ENDING: &str = "cwasm";

pub struct Folder(PathBuf);

impl Folder {
    pub fn of_user() -> Option<Self> {
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let usual = || {
            let chosen = variable(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
            chosen.filter(|it| it.is_absolute()).or_else(|| Some(env::home_dir()?.join(".cache")))
        };
        let root = variable("LANGYARD_CACHE").or_else(|| Some(usual()?.join("langyard")))?;
        (root != PathBuf::new()).then(|| Self(root.join("modules")))
    }

    fn entry(&self, key: &str) -> PathBuf {
        self.0.join(key).with_extension(ENDING)
    }

    fn is_private(&self) -> bool {
        self.0.metadata().is_ok_and(|it| is_private(&it))
    }

    fn store(&self, key: &str, entry: &[u8]) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)?;
        if !self.is_private() {
            return Ok(());
        }
        langyard_replace::replace(&self.entry(key), entry, false)?;
        let paths = self.0.read_dir()?.flatten().map(|it| it.path());
        let own = paths.filter(|it| it.extension().is_some_and(|it| it == ENDING));
        let mut entries: Vec<_> =
            own.filter_map(|path| Some((path.metadata().ok()?, path))).collect();
        entries.sort_by_key(|it| Reverse(it.0.modified().ok()));
        let mut bytes = 0;
        for (metadata, path) in entries {
            bytes += metadata.len();
            if bytes > MAX_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

impl ModuleCache for Folder {
    fn read(&self, key: &str) -> Option<Vec<u8>> {
        let mut file = File::open(self.entry(key)).ok().filter(|_| self.is_private())?;
        let mut entry = Vec::new();
        file.metadata().ok().filter(is_own).and(file.read_to_end(&mut entry).ok())?;
        _ = file.set_modified(SystemTime::now());
        Some(entry)
    }

    fn write(&self, key: &str, entry: &[u8]) {
        _ = self.store(key, entry);
    }
}

#[cfg(unix)]
fn is_own(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(metadata) == rustix::process::geteuid().as_raw()
}

#[cfg(unix)]
fn is_private(folder: &Metadata) -> bool {
    is_own(folder) && std::os::unix::fs::MetadataExt::mode(folder) & 0o077 == 0
}

// A folder under a user's profile inherits its access list.
#[cfg(not(unix))]
fn is_private(folder: &Metadata) -> bool {
    folder.is_dir()
}

#[cfg(not(unix))]
fn is_own(file: &Metadata) -> bool {
    file.is_file()
}
