//! What a running program reaches of Python: its functions, its signals and its other threads.
//!
//! A run keeps the GIL, since most take less time than handing that over would. A long one lets go
//! of it now and then, as Python's own loop does.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::task::Waker;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant, SystemTime};

use langyard::bindings::{Dynamic, Platform};
use langyard_bindings::{Callee, Outside};
use pyo3::exceptions::{PyException, PySystemExit};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::{raised, values};

const TURN: Duration = Duration::from_millis(10);

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// The thread that is shutting Python down.
static EXITING: OnceLock<ThreadId> = OnceLock::new();
static OPEN_CALLS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Python may switch to another run on this thread, as greenlets do, so whatever lets it run sets this again.
    static CURRENT: Cell<Option<Rc<Run>>> = const { Cell::new(None) };
    static LAST_TURN: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

struct Run {
    callees: Py<PyTuple>,
    /// The last that a function has raised, with its message.
    exception: Cell<Option<(PyErr, String)>>,
    /// Such as `KeyboardInterrupt`, which no program may catch.
    stop: OnceCell<PyErr>,
}

pub const OUTSIDE: Outside = Outside {
    call,
    should_stop: Some(|| in_python(should_stop)),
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
    let run = Rc::new(Run {
        callees: callees.clone().unbind(),
        exception: Cell::new(None),
        stop: OnceCell::new(),
    });
    CURRENT.set(Some(run.clone()));
    let result = stacker::maybe_grow(256 << 10, 4 << 20, work);
    CURRENT.take();
    run.stop.get().map_or(Ok(()), |it| Err(it.clone_ref(callees.py())))?;
    result.map_err(|error| {
        let message = error.message().to_owned();
        let (error, cause) = (raised(callees.py(), error), run.exception.take());
        error.set_cause(callees.py(), cause.filter(|it| message.ends_with(&it.1)).map(|it| it.0));
        error
    })
}

fn in_python<T>(work: impl FnOnce(Python<'_>, &Run) -> T) -> T {
    let run = CURRENT.take().expect("only a run reaches outside");
    let result = Python::attach(|py| work(py, &run));
    CURRENT.set(Some(run));
    result
}

fn call(callee: Callee, given: Vec<Dynamic>) -> Result<Dynamic, String> {
    in_python(|py, run| {
        let called = || {
            let given = PyTuple::new(py, values::all_to_python(py, given)?)?;
            if EXITING.get().is_some_and(|&it| it != thread::current().id()) {
                return Err(PySystemExit::new_err(()));
            }
            let function = run.callees.bind(py).get_item(callee.index())?;
            OPEN_CALLS.fetch_add(1, Relaxed);
            let result = function.call1(given);
            OPEN_CALLS.fetch_sub(1, Relaxed);
            let result = result?;
            if matches!(callee, Callee::Print) {
                Ok(Dynamic::Null)
            } else {
                values::from_python(&result)
            }
        };
        called().map_err(|exception| {
            let message = exception.to_string().trim_end_matches([':', ' ']).to_owned();
            match exception.is_instance_of::<PyException>(py) {
                true => run.exception.set(Some((exception, message.clone()))),
                false => _ = run.stop.set(exception),
            }
            message
        })
    })
}

/// Before 3.14, Python ends a daemon thread by unwinding it, which aborts inside a run. So at exit,
/// open calls get a moment to return, and a run that calls again ends its thread.
#[pyfunction]
pub fn end_runs(py: Python<'_>) {
    _ = EXITING.set(thread::current().id());
    for _ in (0..25).take_while(|_| OPEN_CALLS.load(Relaxed) > 0) {
        py.detach(|| thread::sleep(TURN));
    }
}

fn should_stop(py: Python<'_>, run: &Run) -> bool {
    if START.elapsed() > LAST_TURN.get() + TURN {
        py.detach(std::thread::yield_now);
        LAST_TURN.set(START.elapsed());
    }
    _ = py.check_signals().map_err(|stop| run.stop.set(stop));
    run.stop.get().is_some()
}

fn sleep(time: Duration) {
    let start = Instant::now();
    in_python(|py, run| {
        while let Some(left) = time.checked_sub(start.elapsed()).filter(|_| !should_stop(py, run)) {
            py.detach(|| std::thread::sleep(left.min(2 * TURN)));
        }
    });
}
