//! Gathers the files of a model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use langyard_grammar::files::{self, HAS_DISK};

use super::Model;
use super::store::{Open, Opened, Store};
use crate::{Error, Grammar, MAX_INPUT_BYTES, Report, Source};

/// Makes a [`Model`] of texts and files.
#[derive(Clone, Debug)]
pub struct Linker {
    grammar: Grammar,
    roots: Vec<String>,
    given: Vec<Given>,
}

#[derive(Clone, Debug)]
enum Given {
    Text(Arc<Source>),
    File(PathBuf),
}

impl Linker {
    /// One with no files yet.
    pub fn new(grammar: &Grammar) -> Self {
        Self { grammar: grammar.clone(), roots: Vec::new(), given: Vec::new() }
    }

    /// Adds a text, which imports can reach by `name`. With only texts, no file is read.
    #[must_use]
    pub fn text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.given.push(Given::Text(Source::new(name, text).into()));
        self
    }

    /// Adds a file. All that it imports is read too.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.given.push(Given::File(path.into()));
        self
    }

    /// Adds a folder that the paths of imports start from. With none, they start from the importer's
    /// folder, or from one above it.
    #[must_use]
    pub fn import_root(mut self, folder: impl AsRef<Path>) -> Self {
        self.roots.push(folder.as_ref().to_string_lossy().into_owned());
        self
    }

    /// There is a model also if the texts have [errors](Model::diagnostics).
    ///
    /// # Errors
    ///
    /// If a file that was added cannot be read, or the grammar has no attributes about names.
    pub fn link(&self) -> Result<Model, Error> {
        self.link_with(&on_disk)
    }

    /// The same, with another way to the files.
    #[doc(hidden)]
    pub fn link_with(&self, open: &Open<'_>) -> Result<Model, Error> {
        let mut store = Store::new(&self.grammar, self.roots.clone())?;
        let (mut added, mut has_files) = (Vec::new(), false);
        for given in &self.given {
            let (identity, read): Opened<'_> = match given {
                Given::Text(source) => {
                    (files::beside("", &source.name), Box::new(|| Ok(source.clone())))
                }
                Given::File(path) => {
                    has_files = true;
                    let missing = || {
                        Error::new(format!(
                            "cannot read {}: there is no such file, or it is a folder",
                            path.display()
                        ))
                    };
                    open(&path.to_string_lossy()).ok_or_else(missing)?
                }
            };
            if store.file(&identity).is_none() {
                added.push(store.set(&identity, read().map_err(Error::new)?));
            }
        }
        store.find_imports(added, &|path| has_files.then(|| open(path)).flatten());
        Ok(Model { store: store.into() })
    }
}

/// The usual way to the files.
pub fn on_disk<'a>(path: &str) -> Option<Opened<'a>> {
    // Opening a pipe could wait for ever.
    let size = Some(path)
        .filter(|_| HAS_DISK)
        .and_then(|it| std::fs::metadata(it).ok())
        .filter(|it| it.is_file())?
        .len();
    let (real, name) = (std::fs::canonicalize(path).ok()?, path.to_owned());
    let read = move || {
        if size > MAX_INPUT_BYTES as u64 {
            return Err(format!("cannot read {name}: it is too large: the limit is 2 GiB"));
        }
        match files::decode(
            &std::fs::read(&name).map_err(|why| format!("cannot read {name}: {why}"))?,
        ) {
            (text, None) => Ok(Source::new(name, text).into()),
            (text, Some(why)) => Err(format!(
                "cannot read {name}: {why}, at {}",
                Report::new("", &text).position(why.span.start)
            )),
        }
    };
    Some((real.to_string_lossy().into_owned(), Box::new(read)))
}
