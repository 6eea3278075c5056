//! `langyard.Tree`.

use std::sync::{Arc, OnceLock};

use langyard_bindings::{Offsets, Wording};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use crate::grammar::Language;
use crate::node::Node;
use crate::{UNITS, apart, made};

/// The result of a parse: the text, its nodes, and any errors.
#[pyclass(frozen, module = "langyard")]
pub struct Tree {
    pub inner: langyard::Tree<'static>,
    pub language: Arc<Language>,
    offsets: OnceLock<Offsets>,
    errors: OnceLock<Py<PyAny>>,
    #[pyo3(get)]
    grammar: Py<PyAny>,
    #[pyo3(get)]
    text: Py<PyString>,
    /// What messages call the text.
    #[pyo3(get)]
    name: String,
}

impl Tree {
    pub fn new(
        inner: langyard::Tree<'static>,
        language: Arc<Language>,
        grammar: Py<PyAny>,
        text: Py<PyString>,
        name: String,
    ) -> Self {
        Self {
            inner,
            language,
            offsets: OnceLock::new(),
            errors: OnceLock::new(),
            grammar,
            text,
            name,
        }
    }

    #[inline]
    pub fn index(&self, offset: usize) -> usize {
        self.offsets().index(self.inner.text(), offset)
    }

    fn offsets(&self) -> &Offsets {
        self.offsets.get_or_init(|| Offsets::new(self.inner.text(), UNITS))
    }
}

#[pymethods]
impl Tree {
    /// The node that holds all others.
    #[getter]
    fn root<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        Node::view(this, this.get().inner.root())
    }

    /// The syntax errors, in order. With any, the tree is that of the repaired text.
    #[getter]
    fn errors(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let list =
            |all: &Py<PyAny>| py.get_type::<pyo3::types::PyList>().call1((all,)).map(Bound::unbind);
        if self.inner.errors().is_empty() {
            return Ok(pyo3::types::PyList::empty(py).into_any().unbind());
        }
        if let Some(known) = self.errors.get() {
            return list(known);
        }
        let found = apart(py, || {
            Wording::problems(&self.name, self.inner.text(), self.inner.errors(), UNITS)
        });
        let found = made(py, "diagnostics", &found)?.unbind();
        list(self.errors.get_or_init(|| found))
    }

    /// The same tree, or if it has errors, raises `Error`.
    fn checked<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        if this.get().inner.errors().is_empty() {
            return Ok(this.clone());
        }
        let errors = (this.get().errors(this.py())?,);
        Err(PyErr::from_value(
            this.py().import("langyard._data")?.call_method1("error_of", errors)?,
        ))
    }

    /// Every token, with punctuation, blanks and comments. Their texts join up to the input.
    fn tokens<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let row = |it: langyard::Token<'_>| {
            let [start, end] = [it.span().start, it.span().end].map(|it| self.index(it));
            (
                it.kind().to_owned(),
                it.text().to_owned(),
                start,
                end,
                it.is_skipped(),
                it.is_comment(),
            )
        };
        let rows: Vec<_> = apart(py, || self.inner.tokens().map(row).collect());
        py.import("langyard._data")?.call_method1("tokens", (rows,))
    }

    /// The innermost node that covers the character at an index.
    fn node_at<'py>(this: &Bound<'py, Self>, index: usize) -> PyResult<Option<Bound<'py, PyAny>>> {
        let inner = &this.get().inner;
        inner
            .node_at(this.get().offsets().offset(inner.text(), index))
            .map(|it| Node::view(this, it))
            .transpose()
    }

    /// The tree as `langyard parse` prints it.
    fn pretty(&self) -> PyResult<String> {
        let mut text = Vec::new();
        self.inner.write_outline(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into())
    }

    /// For pickle, which stores a node as its tree and its place there.
    fn _node<'py>(this: &Bound<'py, Self>, index: usize) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (root, count) = (this.get().inner.root(), this.get().inner.nodes().len());
        (index < count)
            .then(|| Node::view(this, langyard_syntax::flat::beside(root, index as u32)))
            .transpose()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.grammar.getattr(py, "parse")?, (&self.text, &self.name)).into_pyobject(py)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.grammar)
    }

    fn __str__(&self) -> String {
        self.inner.to_string()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Tree of {}: {} nodes, {} errors>",
            self.name,
            self.inner.nodes().len(),
            self.inner.errors().len()
        )
    }
}
