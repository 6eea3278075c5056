//! `langyard.Node`: a view of one place in a tree's array.

use std::sync::OnceLock;

use langyard::{Span, Visit};
use langyard_syntax::flat::{self, MISSING, NO_FIELD};
use pyo3::exceptions::{PyAttributeError, PyIndexError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use crate::tree::Tree;

type Object<'py> = Bound<'py, PyAny>;

/// One node of a syntax tree. Each label of its rule is an attribute too.
#[pyclass(frozen, subclass, sequence, module = "langyard")]
pub struct Node {
    #[pyo3(get)]
    tree: Py<Tree>,
    index: u32,
    /// The places of its children, once one has been asked for by its number.
    places: OnceLock<Box<[u32]>>,
}

/// The nodes at some places of one tree.
#[pyclass(module = "langyard._core")]
struct Nodes(Py<Tree>, std::vec::IntoIter<u32>);

impl Node {
    #[inline]
    pub fn view<'py>(tree: &Bound<'py, Tree>, node: langyard::Node<'_>) -> PyResult<Object<'py>> {
        let plain = Bound::new(
            tree.py(),
            Self { tree: tree.clone().unbind(), index: flat::index(node), places: OnceLock::new() },
        )?;
        match tree.get().language.classes.get(usize::from(flat::raw(node).kind)) {
            Some(Some(class)) => class.bind(tree.py()).call1((plain,)),
            _ => Ok(plain.into_any()),
        }
    }

    #[inline]
    fn inner(&self) -> langyard::Node<'_> {
        flat::beside(self.tree.get().inner.root(), self.index)
    }

    fn places(&self) -> &[u32] {
        self.places.get_or_init(|| self.inner().children().map(flat::index).collect())
    }

    fn one<'py>(
        &self,
        py: Python<'py>,
        node: Option<langyard::Node<'_>>,
    ) -> PyResult<Option<Object<'py>>> {
        node.map(|it| Self::view(self.tree.bind(py), it)).transpose()
    }

    fn list<'py, 'a>(
        &self,
        py: Python<'py>,
        nodes: impl Iterator<Item = langyard::Node<'a>>,
    ) -> PyResult<Bound<'py, PyList>> {
        let list = PyList::empty(py);
        nodes.into_iter().try_for_each(|it| list.append(Self::view(self.tree.bind(py), it)?))?;
        Ok(list)
    }

    fn lazily<'a>(&self, py: Python<'_>, nodes: impl Iterator<Item = langyard::Node<'a>>) -> Nodes {
        Nodes(self.tree.clone_ref(py), Vec::from_iter(nodes.map(flat::index)).into_iter())
    }
}

#[pymethods]
impl Node {
    #[classattr]
    fn __match_args__() -> (&'static str, &'static str) {
        ("kind", "children")
    }

    /// The same node, as one of a class for its kind.
    #[new]
    fn new(py: Python<'_>, node: &Self) -> Self {
        Self { tree: node.tree.clone_ref(py), index: node.index, places: OnceLock::new() }
    }

    /// The name of the rule that made it, or `literal` or `error`.
    #[getter]
    fn kind(&self) -> &Py<PyString> {
        &self.tree.get().language.kinds[usize::from(flat::raw(self.inner()).kind)]
    }

    /// The label under which it stands in its parent.
    #[getter]
    fn field(&self) -> Option<&Py<PyString>> {
        let field = flat::raw(self.inner()).field & !MISSING;
        (field != NO_FIELD).then(|| &self.tree.get().language.fields[usize::from(field)])
    }

    /// Its source. A token lacks what a `.bnf` grammar omits.
    #[getter]
    fn text<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        let node = self.inner();
        if node.is_token() {
            PyString::new(py, &node.flat())
        } else {
            PyString::new(py, node.text())
        }
    }

    /// Where it starts, as an index into the text.
    #[getter]
    fn start(&self) -> usize {
        self.tree.get().index(self.inner().span().start)
    }

    /// Where it ends, as an index into the text.
    #[getter]
    fn end(&self) -> usize {
        self.tree.get().index(self.inner().span().end)
    }

    /// The line and the column of its start, both from 1.
    #[getter]
    fn position(&self) -> (usize, usize) {
        let position = self.inner().position();
        (position.line, position.column)
    }

    /// Whether it is a leaf with text.
    #[getter]
    fn is_token(&self) -> bool {
        self.inner().is_token()
    }

    /// `Add` for an alternative that ends in ANTLR's `# Add`.
    #[getter]
    fn alternative_label(&self) -> Option<&str> {
        self.inner().alternative_label()
    }

    /// Whether it is text that recovery has skipped.
    #[getter]
    fn is_error(&self) -> bool {
        self.inner().is_error()
    }

    /// Whether recovery has supplied it.
    #[getter]
    fn is_missing(&self) -> bool {
        self.inner().is_missing()
    }

    #[getter]
    fn parent<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.one(py, self.inner().parent())
    }

    /// A new list of them.
    #[getter]
    fn children<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, self.inner().children())
    }

    /// The first child under a label.
    fn child_by_field<'py>(&self, py: Python<'py>, label: &str) -> PyResult<Option<Object<'py>>> {
        self.one(py, self.inner().child_by_field(label))
    }

    fn children_by_field<'py>(&self, py: Python<'py>, label: &str) -> PyResult<Bound<'py, PyList>> {
        self.list(py, self.inner().children_by_field(label))
    }

    /// This node and all inside it: parents first, or with `bottom_up`, children first.
    #[pyo3(signature = (*, bottom_up = false))]
    fn descendants(&self, py: Python<'_>, bottom_up: bool) -> Nodes {
        let due = self.inner().walk().filter_map(|visit| match (visit, bottom_up) {
            (Visit::Enter(node), false) | (Visit::Leave(node), true) => Some(node),
            _ => None,
        });
        self.lazily(py, due)
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        let (node, kind) = (self.inner(), usize::from(flat::raw(self.inner()).kind));
        let accessors = if name.starts_with('_') {
            &[][..]
        } else {
            &self.tree.get().language.views()[kind].accessors
        };
        let Some(accessor) = accessors.iter().find(|it| it.name == name) else {
            let names = Vec::from_iter(accessors.iter().map(|it| &*it.name));
            let others = if names.is_empty() {
                String::new()
            } else {
                format!(": it has {}", names.join(", "))
            };
            return Err(PyAttributeError::new_err(format!(
                "a node of the kind `{}` has no `{name}`{others}",
                node.kind()
            )));
        };
        let mut meant = node.children().filter(|&child| {
            flat::raw(child).field == accessor.field
                && accessor.kinds.binary_search(&flat::raw(child).kind).is_ok()
        });
        Ok(match accessor.is_many {
            true => self.list(py, meant)?.into_any(),
            false => self.one(py, meant.next())?.unwrap_or_else(|| py.None().into_bound(py)),
        })
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.children(py)?.try_iter()
    }

    fn __len__(&self) -> usize {
        self.places().len()
    }

    /// A leaf is true too, so that `if node.label:` asks whether there is one.
    fn __bool__(&self) -> bool {
        true
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Object<'py>> {
        let index = if index < 0 {
            self.places().len().checked_add_signed(index)
        } else {
            Some(index.unsigned_abs())
        };
        let found =
            index.and_then(|it| self.places().get(it)).map(|&it| flat::beside(self.inner(), it));
        self.one(py, found)?
            .ok_or_else(|| PyIndexError::new_err("the node has no child at this index"))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.tree)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.tree.is(&other.tree) && self.index == other.index
    }

    fn __hash__(&self) -> usize {
        self.tree.as_ptr().addr() ^ self.index as usize
    }

    #[getter]
    fn _index(&self) -> u32 {
        self.index
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.import("langyard._data")?.getattr("node")?, (&self.tree, self.index)).into_pyobject(py)
    }

    /// The node on one line: `(add left:(number "1") right:(name "x"))`.
    fn __str__(&self) -> String {
        self.inner().to_string()
    }

    fn __repr__(&self) -> String {
        const LONGEST: usize = 40;
        let (node, Span { start, end }) = (self.inner(), self.inner().span());
        let shown = &node.text()[..node.text().floor_char_boundary(LONGEST)];
        let rest = if shown.len() < end - start { "…" } else { "" };
        format!("<{} {shown:?}{rest} at {}>", node.kind(), node.position())
    }
}

#[pymethods]
impl Nodes {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let root = self.0.get().inner.root();
        self.1
            .next()
            .map(|index| Node::view(self.0.bind(py), flat::beside(root, index)))
            .transpose()
    }
}
