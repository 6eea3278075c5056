//! The trees of a model with their index, and how its files are found and replaced.

#![allow(missing_docs, reason = "it is internal")]

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use langyard_grammar::files::beside;
use langyard_model::{FileId, Index, Links, Located, Resolver, Target, Unit};
use langyard_syntax::flat::{self, FieldId, NO_FIELD};

use crate::{Error, Grammar, Node, Source, Span, Tree};

/// Gives the file at a path, if there is one: what all its paths have in common, and on demand its text.
pub type Open<'a> = dyn Fn(&str) -> Option<Opened<'a>> + 'a;
pub type Opened<'a> = (String, Box<dyn FnOnce() -> Result<Arc<Source>, String> + 'a>);

pub struct Store {
    pub grammar: Grammar,
    pub index: Index,
    /// Where the paths of imports start. With none, that is the importer's folder, and then each above it.
    pub roots: Vec<String>,
    files: Vec<Arc<Parsed>>,
    by_identity: HashMap<String, FileId>,
    /// By the address of a tree.
    by_tree: HashMap<usize, FileId>,
    links: Mutex<Links>,
}

struct Parsed {
    tree: Tree<'static>,
    comments: OnceLock<Vec<Span>>,
}

/// What a node is in the model's data.
pub enum Shape {
    Text,
    /// With none, it leads nowhere.
    Reference(Option<Target>),
    Object,
}

impl Clone for Store {
    fn clone(&self) -> Self {
        let Self { grammar, index, roots, files, by_identity, by_tree, .. } = self;
        let (grammar, index, roots, files) =
            (grammar.clone(), index.clone(), roots.clone(), files.clone());
        Self {
            grammar,
            index,
            roots,
            files,
            by_identity: by_identity.clone(),
            by_tree: by_tree.clone(),
            links: Mutex::default(),
        }
    }
}

impl Store {
    pub fn new(grammar: &Grammar, roots: Vec<String>) -> Result<Self, Error> {
        let naming = grammar.checked().naming.clone().ok_or_else(|| {
            Error::new("the grammar has no attributes about names, such as `@declares`, so it gives no model")
        })?;
        let (files, by_identity, by_tree, links) = Default::default();
        let mut store = Self {
            grammar: grammar.clone(),
            index: Index::new(naming),
            roots,
            files,
            by_identity,
            by_tree,
            links,
        };
        for prelude in grammar.model_preludes() {
            store.add_prelude(prelude.clone());
        }
        Ok(store)
    }

    pub(crate) fn add_prelude(&mut self, source: Arc<Source>) -> FileId {
        let file = self.set(&format!("\0{}", source.name), source);
        self.index.mark_as_prelude(file);
        file
    }

    pub fn file(&self, identity: &str) -> Option<FileId> {
        self.by_identity.get(identity).copied()
    }

    pub fn tree(&self, file: FileId) -> &Tree<'static> {
        &self.files[file as usize].tree
    }

    /// Adds a file or replaces it. Its imports are then [still to be found](Self::find_imports).
    pub fn set(&mut self, identity: &str, source: Arc<Source>) -> FileId {
        let file = *self.by_identity.entry(identity.into()).or_insert(self.index.file_count());
        let tree = self.grammar.parse(&source.text).into_owned();
        let parsed = Arc::new(Parsed { tree, comments: OnceLock::new() });
        let (root, is_broken) = (parsed.tree.root(), !parsed.tree.errors().is_empty());
        self.index.set(file, Unit::new(&self.index.naming, source, root, is_broken));
        self.by_tree.insert(flat::address(root), file);
        match self.files.get_mut(file as usize) {
            Some(old) => {
                _ = self.by_tree.remove(&flat::address(std::mem::replace(old, parsed).tree.root()))
            }
            None => self.files.push(parsed),
        }
        self.links = Mutex::default();
        file
    }

    /// Locates what these files import, and adds the files that are new, with all that those import.
    pub fn find_imports(&mut self, mut due: Vec<FileId>, open: &Open<'_>) {
        let (mut done, mut known) = (0, HashMap::<String, Located>::new());
        while let Some(&file) = due.get(done) {
            let unit = self.index.unit(file);
            let path = |&it: &u32| {
                unit.text(unit.segments(&unit.references[it as usize].segments)[0].span).to_owned()
            };
            let (importer, paths) =
                (unit.source.clone(), Vec::from_iter(unit.paths.iter().map(path)));
            let located = paths.iter().map(|path| {
                let mut all = self.candidates(&importer.name, path).into_iter().map(|name| {
                    known
                        .entry(name)
                        .or_insert_with_key(|name| self.locate(name, open, &mut due))
                        .clone()
                });
                all.find(|it| *it != Err(None)).unwrap_or(Err(None))
            });
            let located = located.collect();
            self.index.set_located(file, located);
            done += 1;
        }
        self.links = Mutex::default();
    }

    fn locate(&mut self, name: &str, open: &Open<'_>, added: &mut Vec<FileId>) -> Located {
        if let Some(file) = self.file(name) {
            return Ok(file);
        }
        let (identity, read) = open(name).ok_or(None)?;
        self.file(&identity)
            .map_or_else(|| Ok(*added.push_mut(self.set(&identity, read().map_err(Some)?))), Ok)
    }

    /// A path may leave out the ending that the importer has.
    fn candidates(&self, importer: &str, path: &str) -> Vec<String> {
        let is_near = path.starts_with("./") || path.starts_with("../");
        let folders =
            importer.rmatch_indices(std::path::is_separator).map(|it| importer[..=it.0].to_owned());
        let here = (!std::path::Path::new(importer).has_root()).then(String::new);
        let folders = match self.roots.is_empty() || is_near {
            true => Vec::from_iter(folders.chain(here).take(if is_near { 1 } else { usize::MAX })),
            false => self
                .roots
                .iter()
                .map(|it| if it.is_empty() { String::new() } else { format!("{it}/") })
                .collect(),
        };
        let ending = importer.rfind('.').map(|it| &importer[it..]).filter(|it| !path.ends_with(it));
        let paths = [Some(path.to_owned()), ending.map(|it| format!("{path}{it}"))];
        folders
            .iter()
            .flat_map(|folder| paths.iter().flatten().map(|path| beside(folder, path)))
            .collect()
    }

    pub fn resolve<T>(&self, ask: impl FnOnce(&mut Resolver<'_>) -> T) -> T {
        ask(&mut Resolver::new(
            &self.index,
            &mut self.links.lock().unwrap_or_else(PoisonError::into_inner),
        ))
    }

    pub fn place_of(&self, node: Node<'_>) -> Option<(FileId, u32)> {
        Some((*self.by_tree.get(&flat::address(node))?, flat::index(node)))
    }

    pub fn node(&self, file: FileId, node: u32) -> Node<'_> {
        flat::beside(self.tree(file).root(), node)
    }

    pub fn node_of(&self, target: Target) -> Option<Node<'_>> {
        match target {
            Target::Declaration(file, id) => {
                Some(self.node(file, self.index.unit(file).node_of(id)))
            }
            Target::File(file) => Some(self.tree(file).root()),
            Target::Package(_) => None,
        }
    }

    /// For the name of a declaration, the node that makes that, and else the node itself.
    pub fn holder(&self, file: FileId, node: u32) -> Node<'_> {
        let declared = self.index.unit(file).declaration_at(node);
        self.node(file, declared.map_or(node, |it| self.index.declaration(file, it).node))
    }

    pub fn referred(&self, file: FileId, node: u32) -> Option<Target> {
        let reference = self.index.unit(file).reference_at(node)?;
        self.resolve(|it| it.target(file, reference))
    }

    /// What a node declares, unless that is only an import.
    pub fn declared(&self, file: FileId, node: u32) -> Option<Target> {
        let id = self.index.unit(file).declaration_at(node)?;
        self.index.declaration(file, id).kind.map(|_| Target::Declaration(file, id))
    }

    pub fn meaning(&self, file: FileId, node: u32) -> Option<Target> {
        self.declared(file, node).or_else(|| self.referred(file, node))
    }

    pub fn shape(&self, file: FileId, node: Node<'_>) -> Shape {
        let (unit, index) = (self.index.unit(file), flat::index(node));
        match unit.declaration_at(index).map(|it| self.index.declaration(file, it).node == index) {
            Some(true) => Shape::Object,
            _ if unit.reference_at(index).is_some() => Shape::Reference(self.referred(file, index)),
            Some(false) => Shape::Text,
            None if node.is_token() || unit.is_package_name(index) => Shape::Text,
            None if flat::raw(node).descendants == 0
                && node.parent().is_some()
                && self.index.naming.rules[usize::from(flat::raw(node).kind)].is_bare_choice =>
            {
                Shape::Text
            }
            None => Shape::Object,
        }
    }

    /// Each key of an object, with its field and whether it is a list. The nodes without a label come last.
    pub fn keys<'a>(&'a self, node: Node<'a>) -> impl Iterator<Item = (&'a str, FieldId, bool)> {
        let (names, rule) = (
            &self.grammar.checked().node_names,
            &self.index.naming.rules[usize::from(flat::raw(node).kind)],
        );
        let labelled = rule
            .fields
            .iter()
            .map(|&(field, is_many)| (&*names.fields[usize::from(field)], field, is_many));
        let rest = std::iter::once(("$children", NO_FIELD, true));
        labelled.chain(
            rest.filter(move |_| node.children().any(|it| it.field().is_none() && !it.is_error())),
        )
    }

    /// The comments right above an offset.
    pub fn doc(&self, file: FileId, start: usize) -> String {
        let Parsed { tree, comments } = &*self.files[file as usize];
        let comments = comments.get_or_init(|| tree.comments().map(|it| it.span()).collect());
        let above = crate::docs::lines_above(tree.text(), comments, start).into_iter().rev();
        Vec::from_iter(above.filter(|it| !it.1).map(|it| it.0)).join("\n").trim().to_owned()
    }
}
