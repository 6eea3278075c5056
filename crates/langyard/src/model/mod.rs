//! Files whose names are linked, as the attributes of their grammar say.

mod json;
mod linker;
pub mod store;

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use langyard_model::{FileId, Target};

use crate::{Diagnostic, Error, Grammar, Node, Tree};
pub use linker::{Linker, on_disk};
use store::Store;

/// Files with their references linked, from a [`Linker`]. It is cheap to clone, and can be shared between threads.
///
/// Its methods take a node of any of its trees. For one of another tree they give nothing.
#[derive(Clone)]
pub struct Model {
    pub(crate) store: Arc<Store>,
}

/// One file of a [`Model`].
#[derive(Clone, Copy)]
pub struct ModelFile<'model> {
    pub(crate) model: &'model Model,
    pub(crate) id: FileId,
}

impl Grammar {
    /// Whether it has attributes about names, so that its texts make a [`Model`].
    pub fn is_model(&self) -> bool {
        self.checked().naming.is_some()
    }
}

impl Model {
    /// The files that were given, in that order, and then those that they import. Preludes are not among them.
    pub fn files(&self) -> impl Iterator<Item = ModelFile<'_>> {
        let index = &self.store.index;
        (0..index.file_count())
            .filter(|&id| !index.is_prelude(id))
            .map(|id| ModelFile { model: self, id })
    }

    /// The errors and warnings of all files, each with its [`source`](Diagnostic::source).
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let of_file = |file: ModelFile<'_>| {
            let source = self.store.index.unit(file.id).source.clone();
            file.diagnostics()
                .into_iter()
                .map(move |mut it| (_ = it.source.get_or_insert(source.clone()), it).1)
        };
        self.files().flat_map(of_file).collect()
    }

    /// The same model, unless it has errors.
    ///
    /// # Errors
    ///
    /// All of those.
    pub fn checked(self) -> Result<Self, Error> {
        let mut errors = self.diagnostics();
        errors.retain(Diagnostic::is_error);
        match errors.first().and_then(|it| it.source.clone()) {
            Some(source) => Err(Error::in_source(&source, errors)),
            None => Ok(self),
        }
    }

    /// The node that declares what a reference names, in whatever file. For the path of a file, that is its root.
    pub fn follow(&self, reference: Node<'_>) -> Option<Node<'_>> {
        let (file, node) = self.store.place_of(reference)?;
        self.store.node_of(self.store.referred(file, node)?)
    }

    /// The declaration that each part of a reference names, as for `order.buyer.name`. Packages are left out.
    pub fn path(&self, reference: Node<'_>) -> Vec<Node<'_>> {
        let place = self
            .store
            .place_of(reference)
            .and_then(|(file, node)| Some((file, self.store.index.unit(file).reference_at(node)?)));
        let path = place.map(|(file, id)| self.store.resolve(|it| it.path(file, id)));
        path.into_iter().flatten().filter_map(|it| self.store.node_of(it)).collect()
    }

    /// The whole name of what a node declares or refers to, such as `shop.Order.buyer`.
    pub fn qualified_name(&self, node: Node<'_>) -> Option<String> {
        Some(self.store.index.qualified_name(self.meaning(node)?))
    }

    /// The declaration of this whole name.
    pub fn find(&self, qualified_name: &str) -> Option<Node<'_>> {
        self.store.node_of(self.store.index.find(qualified_name)?)
    }

    /// The declarations inside what a node declares or refers to: first those that it inherits, then its own.
    pub fn members(&self, node: Node<'_>) -> Vec<Node<'_>> {
        let all = self.meaning(node).map(|it| self.store.resolve(|resolver| resolver.members(it)));
        all.into_iter().flatten().filter_map(|it| self.store.node_of(it)).collect()
    }

    /// The comments right above a node, without their marks.
    pub fn doc(&self, node: Node<'_>) -> String {
        let place = self.store.place_of(node);
        place
            .map(|(file, index)| self.store.doc(file, self.store.holder(file, index).span().start))
            .unwrap_or_default()
    }

    /// The file that a node lies in, which may be a prelude.
    pub fn file_of(&self, node: Node<'_>) -> Option<ModelFile<'_>> {
        self.store.place_of(node).map(|(id, _)| ModelFile { model: self, id })
    }

    fn meaning(&self, node: Node<'_>) -> Option<Target> {
        self.store.place_of(node).and_then(|(file, node)| self.store.meaning(file, node))
    }
}

impl<'model> ModelFile<'model> {
    /// What messages call it.
    pub fn name(self) -> &'model str {
        &self.model.store.index.unit(self.id).source.name
    }

    /// Its syntax tree.
    pub fn tree(self) -> &'model Tree<'static> {
        self.model.store.tree(self.id)
    }

    /// The files that it imports by their paths.
    pub fn imports(self) -> impl Iterator<Item = Self> {
        self.model.store.index.located(self.id).iter().flatten().map(move |&id| Self { id, ..self })
    }

    /// Its errors and warnings in source order: of syntax, of names, and those of the check scripts.
    pub fn diagnostics(self) -> Vec<Diagnostic> {
        [self.tree().errors(), &self.name_faults()].concat()
    }

    /// Those that are not of syntax.
    pub(crate) fn name_faults(self) -> Vec<Diagnostic> {
        let mut found = self.model.store.resolve(|it| it.faults(self.id));
        found.extend(crate::scripts::check_model(self));
        found.sort_by_key(|it| it.span.start);
        found
    }

    /// Writes it as `langyard model` does, on one line, with no line break after it.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(self, mut out: impl Write) -> io::Result<()> {
        json::write(&mut out, &self.model.store, self.id)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.files()).finish()
    }
}

impl fmt::Debug for ModelFile<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(formatter)
    }
}
