//! The native part of the package. All that is not hot is in Python, in the folder `langyard`.

mod grammar;
mod instances;
mod node;
mod outside;
mod program;
mod tree;
mod values;

use langyard_bindings::{Fault, Units};
use pyo3::prelude::*;

const UNITS: Units = Units::CodePoints;

#[pymodule(gil_used = true)]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        grammar::{Links, Parser},
        node::Node,
        outside::end_runs,
        program::{Instance, Program},
        tree::Tree,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command `langyard`, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| langyard_cli::langyard_with(arguments))
    }

    #[pyfunction]
    fn bundled_names() -> Vec<&'static str> {
        langyard::Grammar::bundled_names().collect()
    }

    #[pyfunction]
    fn decode(py: Python<'_>, bytes: &[u8], name: &str) -> PyResult<String> {
        match langyard::decode(bytes) {
            (text, None) => Ok(text.into()),
            (text, Some(error)) => {
                Err(crate::raised(py, langyard::bindings::error_in(name, &text, error)))
            }
        }
    }
}

/// Does long work without the GIL. A thread of Python's may have little stack.
fn apart<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| stacker::maybe_grow(1 << 20, 8 << 20, work))
}

/// Hands data to a function of `langyard._data`, which makes objects of it.
fn made<'py>(
    py: Python<'py>,
    maker: &str,
    data: &impl serde::Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    let json = serde_json::to_string(data).expect("its keys are strings");
    py.import("langyard._data")?.call_method1(maker, (json,))
}

#[cold]
fn raised(py: Python<'_>, error: langyard::Error) -> PyErr {
    made(py, "error", &Fault::new(&error, UNITS)).map_or_else(|other| other, PyErr::from_value)
}
