//! The linked files of each language in each project, kept in step with their texts.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use langyard::internals::{self, FileId, Opened};
use langyard::{Grammar, Linker, Model, Source};
use langyard_project::{Project, languages};

use crate::files::{Listing, MAX_ENTRIES};
use crate::languages::is_same;
use crate::{Workspace, real_name};

/// Not every editor tells of changes on disk, and looking at every file would be most of a keystroke's work.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Models {
    all: RefCell<Vec<Linked>>,
    /// How often the workspace has been told that files may have changed.
    changes: Cell<u64>,
}

struct Linked {
    /// That of its project, or else the folder that is searched.
    root: PathBuf,
    model: Model,
    /// The files below the root, as opposed to those that are only imported.
    own: BTreeSet<String>,
    /// Those whose texts came from the editor last time.
    open: BTreeSet<String>,
    gap: Option<String>,
    looked: Option<(u64, Instant)>,
}

/// A file in its model.
pub struct Found {
    pub model: Model,
    pub file: FileId,
    /// Why a file that refers to it may have been missed.
    pub gap: Option<String>,
}

impl Models {
    pub fn look_again(&self) {
        self.changes.update(|it| it + 1);
    }

    pub fn find(&self, workspace: &Workspace, grammar: &Grammar, name: &str) -> Option<Found> {
        if !workspace.languages.looks_at_disk() {
            let model = Linker::new(grammar)
                .text(name, &*workspace.files.read(name).ok()?.text)
                .link()
                .ok()?;
            return Some(Found { file: internals::store(&model).file(name)?, model, gap: None });
        }
        let project = Project::find(Path::new(name).parent()?).ok().flatten();
        let (root, depth) = workspace.root_of(name, project.as_ref());
        let roots =
            Vec::from_iter(project.iter().flat_map(Project::import_roots).map(|it| real_name(&it)));
        let mut all = self.all.borrow_mut();
        let is_rival = |it: &Linked| {
            it.root == root
                && internals::store(&it.model).grammar.sources().next().map(|it| &it.name)
                    == grammar.sources().next().map(|it| &it.name)
        };
        all.retain(|it| {
            !is_rival(it)
                || is_same(&internals::store(&it.model).grammar, grammar)
                    && internals::store(&it.model).roots == roots
        });
        let index = all.iter().position(is_rival).or_else(|| {
            let model = roots.iter().fold(Linker::new(grammar), Linker::import_root).link().ok()?;
            all.push(Linked {
                root: root.clone(),
                model,
                own: BTreeSet::new(),
                open: BTreeSet::new(),
                gap: None,
                looked: None,
            });
            Some(all.len() - 1)
        })?;
        let linked = &mut all[index];
        let is_due = linked
            .looked
            .is_none_or(|it| it.0 != self.changes.get() || it.1.elapsed() > LOOK_AGAIN_AFTER);
        if is_due {
            linked.list(workspace, grammar, name, depth);
        }
        linked.update(workspace, name, is_due);
        if is_due && !workspace.is_cancelled() {
            linked.looked = Some((self.changes.get(), Instant::now()));
        }
        let store = internals::store(&linked.model);
        let prelude = (0..store.index.file_count()).take_while(|&it| store.index.is_prelude(it));
        let file = store
            .file(name)
            .or(prelude.into_iter().find(|&it| store.index.unit(it).source.name == name))?;
        Some(Found { model: linked.model.clone(), file, gap: linked.gap.clone() })
    }
}

impl Linked {
    fn list(&mut self, workspace: &Workspace, grammar: &Grammar, name: &str, depth: Option<usize>) {
        let (mut listing, roots) =
            (Listing::default(), internals::store(&self.model).roots.clone());
        let folders = if roots.is_empty() {
            vec![self.root.clone()]
        } else {
            roots.iter().map(PathBuf::from).collect()
        };
        folders.iter().for_each(|it| {
            listing.add(it, depth.filter(|_| roots.is_empty()), &|| workspace.is_cancelled())
        });
        let is_inside =
            |it: &String| folders.iter().any(|folder| Path::new(it).starts_with(folder));
        listing.names.extend(workspace.files.open_names().into_iter().filter(is_inside));
        let is_like = |it: &str| {
            grammar.file_patterns().next().is_none()
                && Path::new(it).extension() == Path::new(name).extension()
        };
        listing.names.retain(|it| grammar.is_for_file(it) || is_like(it));
        // A project inside this one has a model of its own.
        let mut is_own_folder = HashMap::new();
        listing.names.retain(|it| {
            let folder = Path::new(it).parent().unwrap_or(&self.root).to_owned();
            *is_own_folder.entry(folder).or_insert_with_key(|it| {
                let inner = Project::find(it)
                    .ok()
                    .flatten()
                    .map(|it| PathBuf::from(real_name(&it.folder())));
                inner.is_none_or(|it| it == self.root || !it.starts_with(&self.root))
            })
        });
        let is_gone = self.own.iter().any(|it| !listing.names.contains(it));
        let store = internals::store(&self.model);
        let mut known = (0..store.index.file_count()).filter(|&it| !store.index.is_prelude(it));
        if is_gone
            || known.any(|it| workspace.files.read(&store.index.unit(it).source.name).is_err())
        {
            let empty = roots.iter().fold(Linker::new(grammar), Linker::import_root).link();
            (self.model, self.open) = (empty.expect("it has made the old one"), BTreeSet::new());
        }
        self.gap = listing.is_cut.then(|| format!("a folder has more than {MAX_ENTRIES} files"));
        self.gap = self
            .gap
            .take()
            .or_else(|| listing.names.iter().find_map(|it| workspace.files.read(it).err()));
        self.own = listing.names;
    }

    /// With `is_wide`, the files on disk may have changed too.
    fn update(&mut self, workspace: &Workspace, name: &str, is_wide: bool) {
        let (files, store) = (&workspace.files, internals::store(&self.model));
        let mut names: BTreeSet<String> = files
            .open_names()
            .into_iter()
            .filter(|it| store.file(it).is_some())
            .chain([name.into()])
            .collect();
        // A file that has been closed, or given back after a trial, has the text on disk again.
        names.extend(std::mem::replace(&mut self.open, names.clone()));
        if is_wide {
            names.extend(
                self.own.iter().cloned().chain(self.model.files().map(|it| it.name().into())),
            );
        }
        let is_new = |source: &Arc<Source>| match store
            .file(&source.name)
            .map(|it| &store.index.unit(it).source)
        {
            Some(known) => !Arc::ptr_eq(known, source) && known.text != source.text,
            None => languages::script_kind([&store.grammar], source.name.as_ref()).is_none(),
        };
        let changed =
            Vec::from_iter(names.iter().filter_map(|it| files.read(it).ok()).filter(is_new));
        if changed.is_empty() && !is_wide {
            return;
        }
        let store = internals::store_mut(&mut self.model);
        let mut due = Vec::from_iter(changed.into_iter().map(|it| store.set(&it.name.clone(), it)));
        if is_wide {
            due = (0..store.index.file_count()).collect();
        }
        let open = |path: &str| -> Option<Opened<'_>> {
            let name = Path::new(path).is_file().then(|| real_name(path.as_ref()))?;
            Some((name.clone(), Box::new(move || files.read(&name))))
        };
        store.find_imports(due, &open);
    }
}
