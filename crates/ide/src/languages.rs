//! The grammar of each file, loaded again whenever one of its texts has changed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use langyard::{Engine, Error, Grammar, Loader, Notation, Options, Source, internals};
use langyard_grammar::files::HAS_DISK;
use langyard_project::{Project, languages};

use crate::files::{Files, real_name};

/// The one language of all files that are not grammars.
#[derive(Clone)]
pub struct Named {
    /// A file, or the name of a bundled language.
    pub grammar: PathBuf,
    /// For a nearley grammar, the file of its tokens.
    pub tokens: Option<PathBuf>,
    pub options: Options,
}

#[derive(Clone)]
pub enum Language {
    /// The file is itself a grammar.
    Notation(Notation),
    Of(Grammar),
    /// With what may be the cause.
    Unknown(Option<String>),
}

pub struct Languages {
    files: Arc<Files>,
    named: Option<Named>,
    /// The language of every file, where there is no disk to look at.
    pub only: Option<Grammar>,
    loaded: RefCell<HashMap<String, Loaded>>,
}

struct Loaded {
    /// Each file that was asked for, with what it held.
    read: Vec<(String, Option<Arc<Source>>)>,
    latest: Result<Grammar, Error>,
    last_good: Option<Grammar>,
}

/// Whether both come from one load.
pub fn is_same(one: &Grammar, other: &Grammar) -> bool {
    std::ptr::eq(one.text(), other.text())
}

impl Languages {
    pub fn new(files: Arc<Files>, named: Option<Named>) -> Self {
        let real = |path: PathBuf| match path.to_str().and_then(Grammar::bundled) {
            Some(_) => path,
            None => real_name(&std::path::absolute(&path).unwrap_or(path)).into(),
        };
        let named =
            named.map(|it| Named { grammar: real(it.grammar), tokens: it.tokens.map(real), ..it });
        Self { files, named, only: None, loaded: RefCell::default() }
    }

    pub fn looks_at_disk(&self) -> bool {
        HAS_DISK && self.only.is_none()
    }

    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    pub fn of(&self, name: &str) -> Language {
        self.among(&self.listed(Path::new(name).parent().unwrap_or(Path::new(""))), name)
    }

    /// The language of a file whose folder has these [listed](Self::listed) grammars.
    pub fn among(
        &self,
        (listed, trouble): &(Vec<Grammar>, Option<String>),
        name: &str,
    ) -> Language {
        if let Some(only) = &self.only {
            return Language::Of(only.clone());
        }
        let is_its = |it: &&Grammar| self.is_named() || languages::is_for(it, name.as_ref());
        let bundled = || self.load(Grammar::bundled_name_for(name).filter(|_| !self.is_named())?).1;
        match (Notation::of_file(name), listed.iter().find(is_its)) {
            (Some(notation), _) => Language::Notation(notation),
            (None, found) => match found.cloned().or_else(bundled) {
                Some(grammar) => Language::Of(grammar),
                None => Language::Unknown(trouble.clone()),
            },
        }
    }

    /// The grammars that come before the bundled ones in a folder, and why there may be more.
    pub fn listed(&self, folder: &Path) -> (Vec<Grammar>, Option<String>) {
        if !self.looks_at_disk() {
            return Default::default();
        }
        let paths = match (&self.named, self.named.is_none().then(|| Project::find(folder))) {
            (Some(named), _) => vec![named.grammar.to_string_lossy().into_owned()],
            (_, Some(Ok(Some(Project { root, manifest, .. })))) => {
                let root = std::path::absolute(Path::new(".").join(root)).unwrap_or_default();
                manifest.grammars.iter().map(|it| real_name(&root.join(it))).collect()
            }
            (_, Some(Err(why))) => return (Vec::new(), Some(why.to_string())),
            _ => Vec::new(),
        };
        let (mut grammars, mut trouble) = (Vec::new(), None);
        for path in paths {
            match self.load(&path) {
                (_, Some(grammar)) => grammars.push(grammar),
                (latest, None) => {
                    trouble = latest.err().map(|why| format!("the grammar cannot be loaded: {why}"))
                }
            }
        }
        languages::sort(&mut grammars);
        (grammars, trouble)
    }

    /// The grammar in a file as it is now, and as it was when it last had no faults.
    pub fn load(&self, name: &str) -> (Result<Grammar, Error>, Option<Grammar>) {
        let is_unchanged =
            |(name, known): &(String, Option<Arc<Source>>)| self.files.read(name).ok() == *known;
        let mut all = self.loaded.borrow_mut();
        if !all
            .get(name)
            .is_some_and(|loaded| loaded.read.iter().all(is_unchanged) && !lacks_module(loaded))
        {
            let read = RefCell::new(Vec::new());
            let latest = self.load_anew(name, &|path| {
                let (name, source) =
                    (path.to_string_lossy(), self.files.read(&path.to_string_lossy()));
                read.borrow_mut().push((name.into_owned(), source.clone().ok()));
                source.map(|source| source.text.clone())
            });
            let last_good = latest.clone().ok().or_else(|| all.remove(name)?.last_good);
            all.insert(name.to_owned(), Loaded { read: read.into_inner(), latest, last_good });
        }
        (all[name].latest.clone(), all[name].last_good.clone())
    }

    /// Why a grammar would not load now. Nothing is kept of the try.
    pub fn fault(&self, name: &str) -> Option<Error> {
        let read = |path: &Path| Ok(self.files.read(&path.to_string_lossy())?.text.clone());
        self.load_anew(name, &read).err()
    }

    fn load_anew(
        &self,
        name: &str,
        read: &dyn Fn(&Path) -> Result<String, String>,
    ) -> Result<Grammar, Error> {
        let named = self.named.as_ref().filter(|named| named.grammar == Path::new(name));
        let mut loader = Loader::new();
        if let Some(tokens) = named.and_then(|named| named.tokens.as_ref()) {
            loader = loader.tokens(&internals::load(&Loader::new(), tokens, read)?);
        }
        let grammar = match Grammar::bundled(name) {
            Some(bundled) => bundled.clone(),
            None => internals::load(&loader, name.as_ref(), read)?,
        };
        // Compiling to machine code would hold up one keystroke for longer than it saves on any.
        let options = named.map_or_else(Options::new, |named| named.options.clone());
        grammar.with_options(&options.engine(Engine::Vm))
    }
}

/// A module that did not exist was never read, so only another try shows whether it does now.
fn lacks_module(loaded: &Loaded) -> bool {
    let is_at_path = |fault: &langyard::Diagnostic| {
        fault
            .source
            .as_ref()
            .is_some_and(|it| it.text.get(fault.span.range()).is_some_and(|it| it.starts_with('"')))
    };
    loaded.latest.as_ref().is_err_and(|error| error.diagnostics().iter().any(is_at_path))
}
