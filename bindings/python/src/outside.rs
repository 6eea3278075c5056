//! What a running program reaches of Python: its functions, its signals and its other threads.
//!
//! A run keeps the GIL, since most take less time than handing that over would. A long one lets go
//! of it now and then, as Python's own loop does.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;
use std::task::Waker;
use std::time::{Duration, Instant, SystemTime};

use langyard::bindings::{Dynamic, Platform};
use langyard_bindings::{Callee, Outside};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::{raised, values};

const TURN: Duration = Duration::from_millis(10);

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

thread_local! {
    /// The innermost comes last.
    static RUNS: RefCell<Vec<Run>> = const { RefCell::new(Vec::new()) };
    static LAST_TURN: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

struct Run {
    callees: Py<PyTuple>,
    /// The last that a function has raised, with its message.
    exception: Option<(PyErr, String)>,
    /// Such as `KeyboardInterrupt`, which no program may catch.
    stop: Option<PyErr>,
}

pub const OUTSIDE: Outside = Outside {
    call,
    should_stop: Some(|| Python::attach(should_stop)),
    since_1970: || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
    sleep,
    platform: Platform { now: || START.elapsed(), park: sleep, waker: || Waker::noop().clone() },
};

/// Does a run whose program calls these.
#[inline]
pub fn serve<T>(
    callees: &Bound<'_, PyTuple>,
    work: impl FnOnce() -> Result<T, langyard::Error>,
) -> PyResult<T> {
    /// A panic must not leave its run behind.
    struct Open(usize);
    impl Drop for Open {
        fn drop(&mut self) {
            drop(RUNS.with_borrow_mut(|runs| (runs.len() > self.0).then(|| runs.pop())));
        }
    }
    let run = Run { callees: callees.clone().unbind(), exception: None, stop: None };
    let _open = Open(RUNS.with_borrow_mut(|runs| (runs.len(), runs.push(run)).0));
    let result = stacker::maybe_grow(256 << 10, 4 << 20, work);
    let Run { exception, stop, .. } = RUNS.with_borrow_mut(Vec::pop).expect("it has been pushed");
    stop.map_or(Ok(()), Err)?;
    result.map_err(|error| {
        let message =
            error.diagnostics().first().map_or_else(|| error.to_string(), |it| it.message.clone());
        let error = raised(callees.py(), error);
        error.set_cause(
            callees.py(),
            exception.filter(|it| message.ends_with(&it.1)).map(|it| it.0),
        );
        error
    })
}

/// Dropping an object can run any Python, so that waits until the list is free again.
fn with_run<T>(change: impl FnOnce(&mut Run) -> T) -> Option<T> {
    RUNS.with_borrow_mut(|runs| runs.last_mut().map(change))
}

fn call(callee: Callee, given: Vec<Dynamic>) -> Result<Dynamic, String> {
    Python::attach(|py| {
        let callees = with_run(|run| run.callees.clone_ref(py)).ok_or("no program is running")?;
        let called = || {
            let given = PyTuple::new(py, values::all_to_python(py, given)?)?;
            let result = callees.bind(py).get_item(callee.index())?.call1(given)?;
            if matches!(callee, Callee::Print) {
                Ok(Dynamic::Null)
            } else {
                values::from_python(&result)
            }
        };
        called().map_err(|exception| {
            let message = exception.to_string().trim_end_matches([':', ' ']).to_owned();
            match exception.is_instance_of::<PyException>(py) {
                true => drop(with_run(|run| run.exception.replace((exception, message.clone())))),
                false => drop(with_run(|run| run.stop.replace(exception))),
            }
            message
        })
    })
}

fn should_stop(py: Python<'_>) -> bool {
    if START.elapsed() > LAST_TURN.get() + TURN {
        py.detach(std::thread::yield_now);
        LAST_TURN.set(START.elapsed());
    }
    if let Err(stop) = py.check_signals() {
        drop(with_run(|run| run.stop.replace(stop)));
    }
    with_run(|run| run.stop.is_some()).unwrap_or(false)
}

fn sleep(time: Duration) {
    let start = Instant::now();
    Python::attach(|py| {
        while let Some(left) = time.checked_sub(start.elapsed()).filter(|_| !should_stop(py)) {
            py.detach(|| std::thread::sleep(left.min(2 * TURN)));
        }
    });
}
