//! `langyard.Program` and `langyard.Instance`.

use langyard::Error;
use langyard::bindings::Dynamic;
use langyard_bindings::Compiled;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use smallvec::{SmallVec, smallvec};

use crate::instances::Key;
use crate::outside::serve;
use crate::raised;
use crate::values::{from_python, to_python};

type Object<'py> = Bound<'py, PyAny>;

/// A compiled program. Any number of threads can run it.
#[pyclass(frozen, module = "langyard")]
pub struct Program {
    compiled: Compiled,
    parameters: Vec<Py<PyString>>,
    callees: Py<PyTuple>,
    recipe: Py<PyAny>,
    key: Key,
}

/// A copy of a program that keeps its variables. It stays on the thread that made it.
#[pyclass(frozen, module = "langyard")]
pub struct Instance {
    program: Py<Program>,
    key: Key,
}

impl Program {
    pub fn new(
        compiled: Compiled,
        parameters: Vec<Py<PyString>>,
        callees: Py<PyTuple>,
        recipe: Py<PyAny>,
    ) -> Self {
        Self { compiled, parameters, callees, recipe, key: Key::default() }
    }

    #[inline]
    fn arguments(
        &self,
        placed: &Bound<'_, PyTuple>,
        given: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<SmallVec<[Dynamic; 4]>> {
        let Some(named) = self.parameters.get(placed.len()..) else {
            let most = self.parameters.len();
            return Err(PyTypeError::new_err(format!(
                "the program takes at most {most} values without a name: pass a dict as `**values`"
            )));
        };
        if self.compiled.has_facts() {
            return Ok(smallvec![
                given.map_or(Ok(Dynamic::Record(Vec::new())), |it| from_python(it))?
            ]);
        }
        let mut values = SmallVec::new();
        for value in placed.iter_borrowed() {
            values.push(from_python(&value)?);
        }
        for name in named {
            match given.map(|it| it.get_item(name)).transpose()?.flatten() {
                Some(value) => values.push(from_python(&value)?),
                None => return Err(misfit(named, given, Some(name))),
            }
        }
        if given.map_or(0, |it| it.len()) > named.len() {
            Err(misfit(named, given, None))
        } else {
            Ok(values)
        }
    }

    #[inline]
    fn start<'py>(
        &self,
        placed: &Bound<'py, PyTuple>,
        given: Option<&Bound<'py, PyDict>>,
        is_command: bool,
    ) -> PyResult<Object<'py>> {
        let (py, mut given) = (placed.py(), self.arguments(placed, given)?);
        let value = serve(self.callees.bind(py), || {
            let mut instance =
                self.key.take().unwrap_or_else(|| self.compiled.program.instance().into());
            let value = self.compiled.run(&mut instance, &mut given, is_command);
            if self.compiled.is_stateless {
                self.key.keep(instance);
            }
            value
        });
        to_python(py, value?)
    }
}

#[pymethods]
impl Program {
    /// Runs it from its start, and gives its value. No run sees what another has done.
    #[pyo3(signature = (*values, **parameters))]
    fn run<'py>(
        &self,
        values: &Bound<'py, PyTuple>,
        parameters: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        self.start(values, parameters, false)
    }

    /// Runs it as `langyard run` does, and gives its exit status.
    #[pyo3(signature = (*values, **parameters))]
    fn run_as_command<'py>(
        &self,
        values: &Bound<'py, PyTuple>,
        parameters: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        self.start(values, parameters, true)
    }

    /// A copy that keeps its variables.
    fn instance(this: Py<Self>) -> Instance {
        let key = Key::default();
        key.keep(this.get().compiled.program.instance().into());
        Instance { program: this, key }
    }

    fn __reduce__(&self) -> &Py<PyAny> {
        &self.recipe
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.callees).and_then(|()| visit.call(&self.recipe))
    }
}

impl Instance {
    fn work<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&Compiled, &mut langyard::Instance) -> Result<Dynamic, Error>,
    ) -> PyResult<Object<'py>> {
        let taken = || {
            raised(py, Error::new("this instance is running already, or belongs to another thread"))
        };
        let (program, mut instance) = (self.program.get(), self.key.take().ok_or_else(taken)?);
        let value = serve(program.callees.bind(py), || work(&program.compiled, &mut instance));
        self.key.keep(instance);
        to_python(py, value?)
    }
}

#[pymethods]
impl Instance {
    /// Runs the program from its start, and gives its value.
    #[pyo3(signature = (*values, **parameters))]
    fn run<'py>(
        &self,
        values: &Bound<'py, PyTuple>,
        parameters: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let mut given = self.program.get().arguments(values, parameters)?;
        self.work(values.py(), |compiled, instance| compiled.run(instance, &mut given, false))
    }

    /// Calls a function that the program declares at its top. One without parameters is first run,
    /// without its `main`.
    #[pyo3(signature = (name, /, *arguments))]
    fn call<'py>(&self, name: &str, arguments: &Bound<'py, PyTuple>) -> PyResult<Object<'py>> {
        let mut given =
            arguments.iter().map(|it| from_python(&it)).collect::<PyResult<Vec<_>>>()?;
        self.work(arguments.py(), |compiled, instance| compiled.call(instance, name, &mut given))
    }

    /// Reads a variable that the program declares at its top.
    #[pyo3(signature = (name, /))]
    fn get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        self.work(py, |_, instance| instance.get(name))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.program)
    }
}

#[cold]
fn misfit(
    named: &[Py<PyString>],
    given: Option<&Bound<'_, PyDict>>,
    lacking: Option<&Py<PyString>>,
) -> PyErr {
    let is_unknown = |key: &String| named.iter().all(|it| it.to_string() != *key);
    let mut keys = given.into_iter().flat_map(|it| it.keys()).map(|it| it.to_string());
    PyTypeError::new_err(match (keys.find(is_unknown), lacking) {
        (None, Some(name)) => format!("the parameter `{name}` has no value"),
        (key, _) => format!(
            "the program has no parameter `{}` that is still to be given",
            key.unwrap_or_default()
        ),
    })
}
