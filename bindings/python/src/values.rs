//! Values on their way to and from a program. `langyard/_values.py` has those with a text form.

use langyard::bindings::{Dynamic, MAX_VALUE_DEPTH};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// A value that holds another twice, level by level, has no end in practice.
const MAX_PARTS: usize = 1 << 24;

static TO_TEXT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
static FROM_TEXT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

#[inline]
pub fn from_python(value: &Bound<'_, PyAny>) -> PyResult<Dynamic> {
    convert(value, 0, &mut 0)
}

fn convert(value: &Bound<'_, PyAny>, depth: usize, parts: &mut usize) -> PyResult<Dynamic> {
    *parts += 1;
    if depth > MAX_VALUE_DEPTH || *parts > MAX_PARTS {
        return Err(PyValueError::new_err("the value holds itself, or is too deep or too large"));
    }
    let mut inner = |item: Bound<'_, PyAny>| convert(&item, depth + 1, parts);
    Ok(if let Ok(float) = value.cast_exact::<PyFloat>() {
        Dynamic::Float(float.value())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Dynamic::Bool(truth.is_true())
    } else if value.is_instance_of::<PyInt>() {
        let too_large =
            |_| PyOverflowError::new_err("the number is too large for an Int, which has 64 bits");
        Dynamic::Int(value.extract().map_err(too_large)?)
    } else if let Ok(text) = value.cast::<PyString>() {
        Dynamic::String(text.to_str()?.into())
    } else if value.is_none() {
        Dynamic::Null
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        Dynamic::List(value.try_iter()?.map(|it| inner(it?)).collect::<PyResult<_>>()?)
    } else if let Ok(dict) = value.cast::<PyDict>() {
        // A list of the items keeps an `OrderedDict` in its order, and cannot change on the way.
        let entries = dict.as_mapping().items()?.into_iter().map(|entry| {
            let (key, item): (Bound<'_, PyAny>, _) = entry.extract()?;
            let no_string =
                |_| PyTypeError::new_err(format!("a key must be a string, not {key:?}"));
            Ok((key.cast::<PyString>().map_err(no_string)?.to_str()?.to_owned(), inner(item)?))
        });
        Dynamic::Record(entries.collect::<PyResult<_>>()?)
    } else if let Ok(float) = value.cast::<PyFloat>() {
        Dynamic::Float(float.value())
    } else {
        let to_text = TO_TEXT.import(value.py(), "langyard._values", "to_text")?;
        let (name, text): (String, String) = to_text.call1((value,))?.extract()?;
        Dynamic::typed(&name, text).expect("it names only built-in types")
    })
}

pub fn to_python(py: Python<'_>, value: Dynamic) -> PyResult<Bound<'_, PyAny>> {
    match value {
        Dynamic::Null => Ok(py.None().into_bound(py)),
        Dynamic::Bool(it) => it.into_bound_py_any(py),
        Dynamic::Int(it) => it.into_bound_py_any(py),
        Dynamic::Float(it) => it.into_bound_py_any(py),
        Dynamic::String(it) => it.into_bound_py_any(py),
        Dynamic::List(items) => all_to_python(py, items)?.into_bound_py_any(py),
        Dynamic::Record(entries) => {
            let dict = PyDict::new(py);
            entries.into_iter().try_for_each(|(key, it)| dict.set_item(key, to_python(py, it)?))?;
            Ok(dict.into_any())
        }
        Dynamic::Typed(name, text) => {
            FROM_TEXT.import(py, "langyard._values", "from_text")?.call1((name, text))
        }
    }
}

pub fn all_to_python(py: Python<'_>, values: Vec<Dynamic>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    values.into_iter().map(|it| to_python(py, it)).collect()
}
