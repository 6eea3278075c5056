//! The text of each file: that of the editor, or else that on disk.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use langyard::{Ast, Error, Grammar, Source};
use langyard_grammar::files::HAS_DISK;

/// Past this many bytes of files that are not open, what is kept of them is dropped.
const MAX_KEPT_BYTES: usize = 16 << 20;

/// A folder is searched for no more files and folders than this.
pub const MAX_ENTRIES: usize = 100_000;

#[derive(Default)]
pub struct Files(Mutex<State>);

#[derive(Default)]
struct State {
    open: BTreeMap<String, Arc<Source>>,
    saved: HashMap<String, (Stamp, Arc<Source>)>,
    saved_bytes: usize,
    /// Each with what it was made from.
    asts: HashMap<String, (Arc<Source>, Grammar, Arc<Ast>)>,
}

/// Not every editor tells of changes on disk, so each use of a file compares this.
type Stamp = (Option<SystemTime>, u64);

/// What a file is called: its real path, as far as it exists.
pub fn real_name(path: &Path) -> String {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = path.canonicalize().ok().or_else(in_real_folder);
    real.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

impl Files {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sets the editor's text, or with none closes the file. Returns the text before.
    pub fn set(&self, name: &str, source: Option<Arc<Source>>) -> Option<Arc<Source>> {
        let mut state = self.state();
        match source {
            Some(source) => state.open.insert(name.to_owned(), source),
            None => {
                state.asts.remove(name);
                state.open.remove(name)
            }
        }
    }

    pub fn open_names(&self) -> Vec<String> {
        self.state().open.keys().cloned().collect()
    }

    /// It stays the same `Arc` until the text changes.
    pub fn read(&self, name: &str) -> Result<Arc<Source>, String> {
        let mut state = self.state();
        if let Some(open) = state.open.get(name) {
            return Ok(open.clone());
        }
        if !HAS_DISK {
            return Err("there is no such file".to_owned());
        }
        let metadata = Path::new(name).metadata().map_err(|why| why.to_string())?;
        let stamp = (metadata.modified().ok(), metadata.len());
        match state.saved.get(name) {
            Some((known, source)) if *known == stamp => return Ok(source.clone()),
            // Opening a pipe could wait for ever.
            _ if !metadata.is_file() => return Err("it is not a file".to_owned()),
            _ => {}
        }
        let text =
            langyard_project::disk::read_text(name.as_ref()).map_err(|why| why.to_string())?;
        if state.saved_bytes > MAX_KEPT_BYTES {
            *state = State { open: std::mem::take(&mut state.open), ..State::default() };
        }
        state.saved_bytes += text.len();
        // Editors take a byte order mark off, so their columns do not count it.
        let source = Arc::new(Source::new(name, text.strip_prefix('\u{feff}').unwrap_or(&text)));
        state.saved.insert(name.to_owned(), (stamp, source.clone()));
        Ok(source)
    }

    pub fn ast(&self, grammar: &Grammar, source: &Arc<Source>) -> Result<Arc<Ast>, Error> {
        if let Some((known, reader, ast)) = self.state().asts.get(&source.name)
            && Arc::ptr_eq(known, source)
            && crate::languages::is_same(reader, grammar)
        {
            return Ok(ast.clone());
        }
        let ast = Arc::new(grammar.ast(&source.name, &source.text)?);
        self.state()
            .asts
            .insert(source.name.clone(), (source.clone(), grammar.clone(), ast.clone()));
        Ok(ast)
    }
}

/// The files in some folders, less those that are hidden or that their project ignores.
#[derive(Default)]
pub struct Listing {
    pub names: BTreeSet<String>,
    /// Whether a folder had too many, or the search was cancelled.
    pub is_cut: bool,
}

impl Listing {
    /// `depth` limits the search of a folder that is only a guess.
    #[cfg(not(target_family = "wasm"))]
    pub fn add(&mut self, folder: &Path, depth: Option<usize>, is_cancelled: &dyn Fn() -> bool) {
        let walk = langyard_project::Walk::new(folder).max_depth(depth);
        for (count, (path, is_file)) in walk.entries().enumerate() {
            if count == MAX_ENTRIES || is_cancelled() {
                self.is_cut = true;
                return;
            }
            if is_file {
                self.names.extend(path.into_os_string().into_string().ok());
            }
        }
    }

    #[cfg(target_family = "wasm")]
    pub fn add(&mut self, _: &Path, _: Option<usize>, _: &dyn Fn() -> bool) {}
}
