//! What stands behind `langyard.Grammar`. Options come as JSON.

use std::sync::{Arc, OnceLock};

use langyard::bindings::{self, Dynamic, KindView, Target};
use langyard::{Error, Grammar, Loader};
use langyard_bindings::{
    GrammarOptions, GrammarSource, Linking, Rewriting, Setup, Wording, ask_model, ast_data,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};
use serde::de::DeserializeOwned;

use crate::outside::OUTSIDE;
use crate::program::Program;
use crate::tree::Tree;
use crate::{UNITS, apart, made, raised, values};

#[pyclass(frozen, module = "langyard._core")]
pub struct Parser(Arc<Language>);

/// What stands behind `langyard.Model`.
#[pyclass(frozen, module = "langyard._core")]
pub struct Links(langyard::Model);

/// What the trees of one grammar share.
pub struct Language {
    grammar: Grammar,
    pub kinds: Vec<Py<PyString>>,
    pub fields: Vec<Py<PyString>>,
    /// By kind. It is empty if no kind has a class.
    pub classes: Vec<Option<Py<PyType>>>,
    views: OnceLock<Vec<KindView>>,
}

impl Language {
    pub fn views(&self) -> &[KindView] {
        self.views.get_or_init(|| {
            stacker::maybe_grow(1 << 20, 8 << 20, || bindings::kinds(&self.grammar, Target::Python))
        })
    }
}

fn read<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let wrong = |why| PyTypeError::new_err(format!("an option is wrong: {why}"));
    // As a value, it has no line and column for the message to name.
    serde_json::from_str::<serde_json::Value>(json).and_then(T::deserialize).map_err(wrong)
}

fn setup(json: &str, values: &Bound<'_, PyAny>) -> PyResult<Setup> {
    let mut setup: Setup = read(json)?;
    if let Dynamic::Record(entries) = values::from_python(values)? {
        setup.values = entries;
    }
    Ok(setup)
}

fn attempt<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    apart(py, work).map_err(|error| raised(py, error))
}

impl Parser {
    fn new(
        py: Python<'_>,
        grammar: Grammar,
        classes: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let (names, text) =
            (bindings::names(&grammar), |it: &str| PyString::intern(py, it).unbind());
        let class = |all: &Bound<'_, PyDict>, kind: &str| -> PyResult<_> {
            all.get_item(kind)?.map(|it| Ok(it.cast_into::<PyType>()?.unbind())).transpose()
        };
        let classes =
            classes.iter().flat_map(|all| names.kinds.iter().map(|it| class(all, &it.name)));
        Ok(Self(Arc::new(Language {
            kinds: names.kinds.iter().map(|it| text(&it.name)).collect(),
            fields: names.fields.iter().map(|it| text(it)).collect(),
            classes: classes.collect::<PyResult<_>>()?,
            views: OnceLock::new(),
            grammar,
        })))
    }
}

#[pymethods]
impl Parser {
    #[staticmethod]
    fn load(py: Python<'_>, source: &str, tokens: Option<&Self>) -> PyResult<Self> {
        let (source, tokens) = (read::<GrammarSource>(source)?, tokens.map(|it| &it.0.grammar));
        Self::new(
            py,
            attempt(py, || source.load(tokens, |loader: &Loader, path| loader.load_file(path)))?,
            None,
        )
    }

    fn with_options(
        &self,
        py: Python<'_>,
        options: &str,
        classes: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let options: GrammarOptions = read(options)?;
        Self::new(py, attempt(py, || options.apply(&self.0.grammar))?, classes)
    }

    fn rules(&self) -> Vec<&str> {
        bindings::rules(&self.0.grammar)
    }

    fn has_actions(&self) -> bool {
        self.0.grammar.has_actions()
    }

    fn is_model(&self) -> bool {
        self.0.grammar.is_model()
    }

    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (grammar, found) = (&self.0.grammar, apart(py, || self.0.grammar.warnings()));
        let root = grammar.sources().next().expect("it has a text");
        made(py, "diagnostics", &Wording::problems(&root.name, &root.text, &found, UNITS))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        attempt(py, || self.0.grammar.to_json())
    }

    fn to_html(&self, py: Python<'_>, title: &str) -> String {
        apart(py, || self.0.grammar.to_html(title))
    }

    fn parse(&self, grammar: Py<PyAny>, text: Bound<'_, PyString>, name: String) -> PyResult<Tree> {
        let own = text.to_str()?;
        let tree = apart(text.py(), || self.0.grammar.parse(own).into_owned());
        Ok(Tree::new(tree, self.0.clone(), grammar, text.unbind(), name))
    }

    fn ast<'py>(&self, py: Python<'py>, text: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
        made(py, "ast", &attempt(py, || Ok(ast_data(&self.0.grammar.ast(name, text)?, UNITS)))?)
    }

    fn check<'py>(
        &self,
        text: &str,
        name: &str,
        options: &str,
        values: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, setup) = (values.py(), setup(options, values)?);
        let found = attempt(py, || setup.check(&self.0.grammar, name, text, OUTSIDE))?;
        made(py, "diagnostics", &Wording::problems(name, text, &found, UNITS))
    }

    fn rewriting(&self, py: Python<'_>, text: &str, question: &str) -> PyResult<String> {
        let question: Rewriting = read(question)?;
        attempt(py, || Ok(question.answer(&self.0.grammar, text, UNITS)?.to_string()))
    }

    fn link(&self, py: Python<'_>, options: &str) -> PyResult<Links> {
        let linking: Linking = read(options)?;
        attempt(py, || linking.link(&self.0.grammar, &langyard::internals::on_disk)).map(Links)
    }

    /// `recipe` is what pickle is to store.
    fn compile(
        &self,
        source: (String, String),
        options: &str,
        values: &Bound<'_, PyAny>,
        links: (Vec<Py<PyString>>, Py<PyTuple>),
        recipe: Py<PyAny>,
    ) -> PyResult<Program> {
        let (setup, (text, name), (parameters, callees)) = (setup(options, values)?, source, links);
        let compiled =
            attempt(values.py(), || setup.compile(&self.0.grammar, &name, &text, OUTSIDE))?;
        Ok(Program::new(compiled, parameters, callees, recipe))
    }
}

#[pymethods]
impl Links {
    fn ask(&self, py: Python<'_>, what: String, file: u32, node: u32, name: String) -> String {
        apart(py, || ask_model(&self.0, (what, file, node, name), UNITS).to_string())
    }
}
