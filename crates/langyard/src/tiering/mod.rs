//! Compiling as a command does it: with a cache, within the limits, and while the interpreter is
//! already at work.

mod journal;
mod modules;
mod race;

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

pub use langyard_compiler::Cache as ModuleCache;
use langyard_runtime::Failure;
pub use race::run_on_faster;

use crate::{Cause, Error, Host, Program};

/// What making machine code takes for each byte of a module, at most.
const MEMORY_PER_BYTE: usize = 60;
/// The support library and a short program count as part of langyard itself.
const FREE_BYTES: usize = 200_000;

/// The same host, which keeps machine code there.
pub fn with_cache(mut host: Host, cache: impl ModuleCache + 'static) -> Host {
    host.cache = Some(Arc::new(cache));
    host
}

/// Loads the module that `make` gives. With `is_one_run`, the time of that is taken from the run's.
pub fn compile_within_limits(
    host: &Host,
    name: &str,
    is_one_run: bool,
    make: impl FnOnce(&Host) -> Result<Vec<u8>, Error> + Send + 'static,
) -> Result<Program, Error> {
    let (start, memory, time) = (Instant::now(), host.limits.max_memory(), host.limits.max_time());
    let refusal = |cause, message: String| Error::of_run(Failure::new(cause, message));
    let (host, name) = (host.clone(), name.to_owned());
    let compile = move || {
        let bytes = make(&host)?;
        match memory.filter(|&it| bytes.len().saturating_sub(FREE_BYTES) * MEMORY_PER_BYTE > it) {
            Some(limit) => Err(refusal(
                Cause::Memory,
                format!("compiling the program needs more memory than its limit of {limit} bytes"),
            )),
            None => host.load_wasm(&name, &bytes),
        }
    };
    let mut program = match time {
        Some(limit) => within(limit, compile).ok_or_else(|| {
            refusal(
                Cause::Time,
                format!("compiling the program takes more time than its limit of {limit:?}"),
            )
        })?,
        None => compile(),
    }?;
    if is_one_run {
        program.limits = program.limits.after(start.elapsed());
    }
    Ok(program)
}

/// Work that is too late cannot be stopped, but the command is then about to end.
fn within<T: Send + 'static>(
    time: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread().spawn(move || sender.send(work())).ok()?;
    receiver.recv_timeout(time).ok()
}

/// With a stack as large as the main thread's.
fn thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(8 << 20)
}
