//! Keeps two commands from editing the same files at once.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use langyard_project::{Context, Outcome};
use same_file::Handle;

/// A lock on a file of its own, which is deleted afterwards. The edited files cannot carry it,
/// since an edit replaces them.
pub struct FileLock {
    path: PathBuf,
    _file: Handle,
}

impl FileLock {
    /// Waits for whoever has it. The file of a killed command is not locked, and is taken over.
    pub fn acquire(path: PathBuf) -> Outcome<Self> {
        let lock = || loop {
            let made = File::options().append(true).create(true).open(&path);
            // In a shared folder, the file may be another user's.
            let file = made.or_else(|error| File::open(&path).map_err(|_| error))?;
            file.lock()?;
            // The command before may have deleted it meanwhile.
            let file = Handle::from_file(file)?;
            match Handle::from_path(&path) {
                Ok(present) if present == file => return Ok(file),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        };
        let file = lock().context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self { path, _file: file })
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
