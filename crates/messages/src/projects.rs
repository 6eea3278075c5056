//! Finds the wording for a file: by the user's own choice, or else by its project's manifest.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use langyard_project::Project;

use crate::{Catalog, Wording};

#[derive(Default)]
pub struct Wordings {
    /// It overrides the manifest.
    pub chosen: Option<String>,
    /// For a project that names none.
    pub usual: Option<String>,
    by_folder: Mutex<HashMap<PathBuf, Arc<Wording>>>,
}

impl Wordings {
    pub fn new(chosen: Option<String>, usual: Option<String>) -> Self {
        Self { chosen, usual, by_folder: Mutex::default() }
    }

    /// The first time that a project's own messages cannot be used, `complain` hears why.
    pub fn for_file(&self, file: &str, complain: impl FnOnce(String)) -> Arc<Wording> {
        let folder = Path::new(file).parent().unwrap_or(Path::new(""));
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || {
            let project = Project::find(folder).ok().flatten().unwrap_or_default();
            let locale =
                self.chosen.as_ref().or(project.manifest.locale.as_ref()).or(self.usual.as_ref());
            let locale = locale.map_or("en", String::as_str);
            let own = project.messages_path().map(|path| own_catalog(&path, locale)).transpose();
            Arc::new(Wording::new(locale, own.map_err(complain).ok().flatten().unwrap_or_default()))
        };
        known.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// For when a manifest or a catalogue may have changed.
    pub fn forget(&self) {
        self.by_folder.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

fn own_catalog(path: &Path, locale: &str) -> Result<Catalog, String> {
    let text = langyard_project::disk::read_text(path).map_err(|why| why.to_string())?;
    Catalog::read(&text, locale).map_err(|(line, why)| format!("{}:{line}: {why}", path.display()))
}
