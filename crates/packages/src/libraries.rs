//! The libraries that a program loads as it runs: where they lie, and what they may do.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use langyard_languages::defaults;
use langyard_project::{Context, Outcome, Project, disk, fail};
use serde::Deserialize;

use crate::{Package, archive};

/// Those that have been loaded, by path. The name of a module inside one begins with that.
#[derive(Default)]
pub struct Libraries(Mutex<BTreeMap<String, Arc<Package>>>);

impl Libraries {
    pub fn open(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Package>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The name of the library's entry, if it is found.
    pub(crate) fn load(&self, project: &Project, library: &str) -> Outcome<Option<String>> {
        let ending = format!(".{}", defaults::LIBRARY_ENDING);
        let name = library.strip_suffix(&ending).unwrap_or(library);
        let file = [name, &ending].concat();
        let listed = std::env::var_os(defaults::LIBRARY_PATH_VARIABLE).unwrap_or_default();
        let folders = [PathBuf::new()].into_iter().chain(std::env::split_paths(&listed));
        let found = match folders.map(|folder| folder.join(&file)).find(|it| it.is_file()) {
            Some(path) => Some(path),
            None => in_store(name, &file)?,
        };
        let Some(path) = found.as_deref().map(disk::shown) else { return Ok(None) };
        // A bare name is found only where the user keeps libraries.
        if name.contains(std::path::is_separator) {
            project.confine(&path).context(|| format!("`{library}` cannot be loaded"))?;
        }
        let mut libraries = self.open();
        let shown = path.to_string_lossy().into_owned();
        if !libraries.contains_key(&shown) {
            libraries.insert(shown.clone(), Arc::new(Package::open(&path)?));
        }
        Ok(Some(format!("{shown}/{}", libraries[&shown].entry)))
    }
}

/// `index.json` of the user's store of libraries.
#[derive(Deserialize)]
struct Index {
    version: u64,
    libraries: BTreeMap<String, Stored>,
}

#[derive(Deserialize)]
struct Stored {
    hash: String,
}

/// A library that the store's index lists must have the hash that it has there.
fn in_store(name: &str, file: &str) -> Outcome<Option<PathBuf>> {
    let Some(store) = disk::store().map(|store| store.join(defaults::STORED_LIBRARIES_FOLDER))
    else {
        return Ok(None);
    };
    let index_path = store.join("index.json");
    let mut hash = None;
    if index_path.exists() {
        let invalid = || format!("{} is not a valid index", index_path.display());
        let mut index: Index =
            serde_json::from_str(&disk::read_text(&index_path)?).context(invalid)?;
        archive::check_version(index.version).context(invalid)?;
        hash = index.libraries.remove(name).map(|stored| stored.hash);
    }
    let by_hash = hash.iter().map(|hash| store.join("by-hash").join(hash).join(file));
    let Some(path) = by_hash.chain([store.join("names").join(file)]).find(|it| it.is_file()) else {
        return Ok(None);
    };
    match hash {
        Some(hash) if hash != archive::sha256(&archive::read_file(&path)?) => {
            fail(format!("{} does not have the hash that the index gives it", path.display()))
        }
        _ => Ok(Some(path)),
    }
}
