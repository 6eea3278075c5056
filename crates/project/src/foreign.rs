//! The other languages that a program imports modules of.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use langyard::Grammar;

use crate::{Context, Outcome, Project, languages};

pub struct ForeignLanguages {
    listed_paths: Vec<PathBuf>,
    /// The project's grammars. They are loaded only if an import needs one.
    pub listed: OnceLock<Outcome<Vec<Grammar>>>,
    /// By the ending of its files, each language that an import has led to. The program's own
    /// grammar reads all others, since `-g` may name it for any file.
    met: Mutex<HashMap<OsString, Grammar>>,
}

impl ForeignLanguages {
    pub fn new(project: &Project) -> Self {
        let listed_paths = project.manifest.grammars.iter().map(|it| project.root.join(it));
        Self {
            listed_paths: listed_paths.collect(),
            listed: OnceLock::new(),
            met: Mutex::default(),
        }
    }

    /// The language of a file that has been [admitted](Self::admit), or of one like it.
    pub fn of(&self, file: &Path) -> Option<Grammar> {
        self.met().get(file.extension()?).cloned()
    }

    /// Whether there is a language with actions for this file. If so, it is remembered.
    pub fn admit(&self, file: &Path) -> Outcome<bool> {
        let Some(ending) = file.extension() else { return Ok(false) };
        let listed = self.listed.get_or_init(|| self.load()).as_ref().map_err(Clone::clone)?;
        let own = listed.iter().find(|it| it.is_for_file(file));
        let found = own.or_else(|| Grammar::bundled(Grammar::bundled_name_for(file)?));
        let Some(grammar) = found.filter(|it| it.has_actions()) else { return Ok(false) };
        self.met().insert(ending.to_owned(), grammar.clone());
        Ok(true)
    }

    fn load(&self) -> Outcome<Vec<Grammar>> {
        let loaded = self.listed_paths.iter().map(Grammar::from_file);
        let loaded: Outcome<Vec<Grammar>> = loaded.collect();
        let mut grammars = loaded.context(|| "a grammar of the project has a fault".to_owned())?;
        languages::sort(&mut grammars);
        Ok(grammars)
    }

    fn met(&self) -> MutexGuard<'_, HashMap<OsString, Grammar>> {
        self.met.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
