//! The questions that an editor can ask, each handed on by the kind of file.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use langyard::{
    Diagnostic, FormatOptions, Grammar, Host, Label, Notation, Report, Source, Span, internals,
};
use langyard_project::{MANIFEST_NAMES, Project, languages};

use crate::files::{Files, Listing};
use crate::grammars::{GrammarFile, Outlines};
use crate::languages::{Language, Languages, Named};
use crate::models::{ModelFile, Models};
use crate::programs::Program;
use crate::{
    Completions, Fold, Highlight, Hover, Location, Reference, Refusal, Signature, Symbol, syntax,
};

/// A file outside all folders and projects has the files this near for its neighbours.
const GUESSED_DEPTH: usize = 2;

pub struct Workspace {
    pub(crate) files: Arc<Files>,
    pub(crate) languages: Languages,
    pub(crate) outlines: Outlines,
    pub(crate) models: Models,
    /// What programs may use, beside their project's files.
    pub(crate) host: Host,
    folders: Vec<PathBuf>,
    /// For a file that is asked about at each keystroke, the grammars around it.
    near_grammars: RefCell<HashMap<String, Rc<[String]>>>,
    /// What the last check of each open program imported.
    imported: HashMap<String, BTreeSet<String>>,
    /// The open files that belong to a model.
    linked: BTreeSet<String>,
    cancelled: Arc<AtomicBool>,
}

enum Document<'a> {
    Grammar(GrammarFile<'a>),
    Program(Program<'a>),
    Model(ModelFile<'a>),
    /// Its grammar has no actions.
    Text(Grammar, Arc<Source>),
    Unknown(Option<String>),
}

/// Asks a document that knows its names.
macro_rules! ask {
    ($document:expr, $method:ident($($argument:expr),*)) => {
        match $document {
            Document::Grammar(it) => Some(it.$method($($argument),*)),
            Document::Program(it) => Some(it.$method($($argument),*)),
            Document::Model(it) => Some(it.$method($($argument),*)),
            Document::Text(..) | Document::Unknown(_) => None,
        }
    };
}

impl Workspace {
    /// While `cancelled` is set, searches end early.
    pub fn new(host: Host, named: Option<Named>, cancelled: Arc<AtomicBool>) -> Self {
        let files = Arc::new(Files::default());
        let languages = Languages::new(files.clone(), named);
        let (outlines, models, folders, near_grammars, imported, linked) = Default::default();
        Self {
            files,
            languages,
            outlines,
            models,
            host,
            folders,
            near_grammars,
            imported,
            linked,
            cancelled,
        }
    }

    /// One text alone, which belongs to no project, and may use just what `host` gives.
    pub fn of_text(host: Host, grammar: Grammar, source: Arc<Source>) -> Self {
        let mut workspace = Self::new(host, None, Arc::default());
        workspace.languages.only = Some(grammar);
        workspace.set_text(source);
        workspace
    }

    /// The real paths of the folders that are searched for references and symbols.
    pub fn folders(&mut self) -> &mut Vec<PathBuf> {
        self.look_again();
        &mut self.folders
    }

    /// Files may have come or gone.
    pub fn look_again(&self) {
        self.near_grammars.borrow_mut().clear();
        self.models.look_again();
    }

    pub fn set_text(&self, source: Arc<Source>) {
        if self.files.set(&source.name, Some(source.clone())).is_none() {
            self.look_again();
        }
    }

    pub fn close(&mut self, name: &str) {
        self.files.set(name, None);
        self.imported.remove(name);
        self.linked.remove(name);
        self.look_again();
    }

    /// Whether the diagnostics of an open file may change with the text of another.
    pub fn depends_on(&self, name: &str, other: &str) -> bool {
        Notation::of_file(other).is_some()
            || self.imported.get(name).is_some_and(|it| it.contains(other))
            || self.linked.contains(name)
                && (self.linked.contains(other)
                    || Path::new(name).extension() == Path::new(other).extension())
    }

    /// The same for a file that has come, gone or changed on disk. An import that was missing has
    /// the extension of its importer.
    pub fn depends_on_saved(&self, name: &str, other: &str) -> bool {
        let path = Path::new(other);
        self.depends_on(name, other)
            || MANIFEST_NAMES.iter().any(|it| path.ends_with(it))
            || self.imported.contains_key(name) && Path::new(name).extension() == path.extension()
            // It may be the schema of the facts.
            || self.imported.contains_key(name) && path.extension().is_some_and(|it| it == "json")
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Diagnostic> {
        match self.document(name) {
            Document::Grammar(file) => file.findings(),
            Document::Program(program) => {
                let (found, mut imported) = program.check();
                imported.extend(script_names(&program.grammar));
                self.imported.insert(name.to_owned(), imported);
                found
            }
            Document::Model(file) => {
                let (found, scripts) = (file.diagnostics(), script_names(&file.grammar).collect());
                self.imported.insert(name.to_owned(), scripts);
                self.linked.insert(name.to_owned());
                found
            }
            Document::Text(grammar, source) => {
                let scripts: BTreeSet<String> = script_names(&grammar).collect();
                self.imported.extend((!scripts.is_empty()).then(|| (name.to_owned(), scripts)));
                let found = languages::check(&grammar, &grammar.parse(&source.text));
                found.into_iter().map(in_own_file).collect()
            }
            Document::Unknown(why) => {
                Vec::from_iter(why.map(|it| Diagnostic::warning(Span::default(), it)))
            }
        }
    }

    pub fn highlights(&self, name: &str) -> Vec<Highlight> {
        match self.document(name) {
            Document::Grammar(file) => file.outline.highlights(),
            Document::Program(program) => program.highlights(),
            Document::Model(file) => file.highlights(),
            Document::Text(grammar, source) => syntax::highlights(&grammar, &source.text),
            Document::Unknown(_) => Vec::new(),
        }
    }

    pub fn folds(&self, name: &str) -> Vec<Fold> {
        self.with_tree(name, syntax::folds).unwrap_or_default()
    }

    /// For each offset, the spans around it, innermost first.
    pub fn selections(&self, name: &str, offsets: &[usize]) -> Vec<Vec<Span>> {
        let found = self.with_tree(name, |tree| syntax::selections(tree, offsets));
        found.unwrap_or_else(|| vec![Vec::new(); offsets.len()])
    }

    /// The one change that formats a file or a part of it. There is none for a file with syntax errors.
    pub fn format(&self, name: &str, range: Option<Span>) -> Option<(Span, String)> {
        let grammar = match self.languages.of(name) {
            Language::Notation(_) => internals::grammar_of_notation(name.as_ref())?.clone(),
            Language::Of(grammar) => grammar,
            Language::Unknown(_) => return None,
        };
        let (source, options) = (
            self.files.read(name).ok()?,
            range.into_iter().fold(FormatOptions::new(), FormatOptions::range),
        );
        syntax::change(&source.text, &grammar.format_with(&source.text, options).ok()?)
    }

    pub fn completions(&self, name: &str, offset: usize) -> Completions {
        match self.document(name) {
            Document::Grammar(file) => file.completions(offset),
            Document::Program(program) => program.completions(offset),
            Document::Model(file) => file.completions(offset),
            Document::Text(grammar, source) => syntax::keywords(&grammar, &source.text, offset).0,
            Document::Unknown(_) => Completions::default(),
        }
    }

    pub fn hover(&self, name: &str, offset: usize) -> Option<Hover> {
        ask!(self.document(name), hover(offset))?
    }

    pub fn signature(&self, name: &str, offset: usize) -> Option<Signature> {
        match self.document(name) {
            Document::Grammar(file) => file.signature(offset),
            Document::Program(program) => program.signature(offset),
            Document::Model(_) | Document::Text(..) | Document::Unknown(_) => None,
        }
    }

    pub fn definition(&self, name: &str, offset: usize) -> Option<Location> {
        ask!(self.document(name), definition(offset))?
    }

    /// In the whole workspace, or else in the file alone.
    pub fn references(&self, name: &str, offset: usize, is_wide: bool) -> Vec<Reference> {
        ask!(self.document(name), references(offset, is_wide)).unwrap_or_default()
    }

    /// The name at an offset, if it can be renamed.
    pub fn renamable(&self, name: &str, offset: usize) -> Result<Span, Refusal> {
        ask!(self.document(name), renamable(offset)).unwrap_or_else(no_names)
    }

    /// The places whose text is to become `new`.
    pub fn rename(&self, name: &str, offset: usize, new: &str) -> Result<Vec<Location>, Refusal> {
        ask!(self.document(name), rename(offset, new)).unwrap_or_else(no_names)
    }

    pub fn symbols(&self, name: &str) -> Vec<Symbol> {
        ask!(self.document(name), symbols()).unwrap_or_default()
    }

    /// Calls `visit` with the symbols of each grammar and program in the folders, until it says no.
    pub fn all_symbols(&self, mut visit: impl FnMut(&Arc<Source>, Vec<Symbol>) -> bool) {
        for (name, language) in self.languages_of(&self.listing(None)) {
            let (source, symbols) = match self.document_in(language, &name) {
                _ if self.is_cancelled() => return,
                Document::Grammar(file) => (file.outline.source.clone(), file.outline.symbols()),
                Document::Program(program) => (program.source.clone(), program.symbols()),
                Document::Model(file) => (file.source.clone(), file.symbols()),
                Document::Text(..) | Document::Unknown(_) => continue,
            };
            if !visit(&source, symbols) {
                return;
            }
        }
    }

    fn with_tree<T>(&self, name: &str, look: impl FnOnce(&langyard::Tree<'_>) -> T) -> Option<T> {
        let grammar = match self.languages.of(name) {
            Language::Notation(notation) => crate::grammars::reader(notation).clone(),
            Language::Of(grammar) => grammar,
            Language::Unknown(_) => return None,
        };
        Some(look(&grammar.parse(&self.files.read(name).ok()?.text)))
    }

    fn document(&self, name: &str) -> Document<'_> {
        self.document_in(self.languages.of(name), name)
    }

    fn document_in(&self, language: Language, name: &str) -> Document<'_> {
        let found = match language {
            Language::Unknown(why) => return Document::Unknown(why),
            Language::Notation(_) if !self.languages.looks_at_disk() => None,
            Language::Notation(_) => GrammarFile::new(self, name).map(Document::Grammar),
            Language::Of(grammar) if grammar.is_model() => {
                ModelFile::new(self, grammar, name).map(Document::Model)
            }
            Language::Of(grammar) if grammar.has_actions() => {
                Program::new(self, grammar, name).map(Document::Program)
            }
            Language::Of(grammar) => {
                self.files.read(name).ok().map(|it| Document::Text(grammar, it))
            }
        };
        found.unwrap_or(Document::Unknown(None))
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The open files, those of the folders, and those around `near`.
    pub(crate) fn listing(&self, near: Option<&str>) -> Listing {
        let (mut listing, is_cancelled) = (Listing::default(), || self.is_cancelled());
        listing.names.extend(self.files.open_names());
        self.folders.iter().for_each(|folder| listing.add(folder, None, &is_cancelled));
        if !self.languages.looks_at_disk() {
            return listing;
        }
        let is_outside = |it: &&Path| {
            it.is_absolute() && self.folders.iter().all(|folder| !it.starts_with(folder))
        };
        if let Some(folder) = near.and_then(|near| Path::new(near).parent()).filter(is_outside) {
            match Project::find(folder)
                .ok()
                .flatten()
                .and_then(|it| it.folder().canonicalize().ok())
            {
                Some(root) => listing.add(&root, None, &is_cancelled),
                None => listing.add(folder, Some(GUESSED_DEPTH), &is_cancelled),
            }
        }
        listing
    }

    /// The folder whose files make one model with this one, and how deep to search it.
    pub(crate) fn root_of(
        &self,
        name: &str,
        project: Option<&Project>,
    ) -> (PathBuf, Option<usize>) {
        let around =
            self.folders.iter().filter(|it| Path::new(name).starts_with(it)).max().cloned();
        match project.map(|it| crate::real_name(&it.folder()).into()).or(around) {
            Some(root) => (root, None),
            None => (Path::new(name).with_file_name(""), Some(1)),
        }
    }

    pub(crate) fn near_grammars(&self, name: &str) -> Rc<[String]> {
        if let Some(known) = self.near_grammars.borrow().get(name) {
            return known.clone();
        }
        let names = self.listing(Some(name)).names.into_iter();
        let found: Rc<[String]> = names.filter(|it| Notation::of_file(it).is_some()).collect();
        self.near_grammars
            .borrow_mut()
            .extend((!self.is_cancelled()).then(|| (name.to_owned(), found.clone())));
        found
    }

    /// The files that are grammars or programs, with their languages.
    pub(crate) fn languages_of(&self, listing: &Listing) -> Vec<(String, Language)> {
        let (mut by_folder, open) = (HashMap::new(), self.files.open_names());
        let is_like_open = |name: &str| {
            open.iter().any(|it| Path::new(it).extension() == Path::new(name).extension())
        };
        let with_language = |name: &String| {
            let folder = Path::new(name).parent().unwrap_or(Path::new("")).to_owned();
            let listed = by_folder.entry(folder).or_insert_with_key(|it| self.languages.listed(it));
            let language = self.languages.among(listed, name);
            let is_wanted = match &language {
                Language::Notation(_) => true,
                // A named grammar is offered every file.
                Language::Of(grammar)
                    if self.languages.is_named() && !grammar.is_for_file(name) =>
                {
                    (grammar.has_actions() || grammar.is_model()) && is_like_open(name)
                }
                Language::Of(grammar) => grammar.has_actions() || grammar.is_model(),
                Language::Unknown(_) => false,
            };
            is_wanted.then(|| (name.clone(), language))
        };
        listing
            .names
            .iter()
            .take_while(|_| !self.is_cancelled())
            .filter_map(with_language)
            .collect()
    }
}

/// The files of a grammar's preludes and check scripts.
fn script_names(grammar: &Grammar) -> impl Iterator<Item = String> {
    internals::scripts(grammar).map(|(name, _)| crate::real_name(name.as_ref()))
}

/// The failure of a check script lies in the script. It is shown at the start of the checked file.
pub(crate) fn in_own_file(found: Diagnostic) -> Diagnostic {
    let Some(source) = found.source.clone() else { return found };
    let position = Report::new("", &source.text).position(found.span.start);
    let file = Path::new(&source.name).file_name().unwrap_or_default().to_string_lossy();
    let mut moved = Diagnostic::error(Span::default(), format!("{file}:{position}: {found}"));
    let mut label = Label::new(found.span, "here");
    label.source = Some(source);
    moved.labels.push(label);
    moved
}

fn no_names<T>() -> Result<T, Refusal> {
    Err("nothing is known of the names in this file, since its grammar has neither actions nor attributes"
        .to_owned())
}
