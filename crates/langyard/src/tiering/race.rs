//! Runs a program on whichever engine turns out faster.
//!
//! The interpreter starts at once. If the program is still running a moment later, another thread
//! compiles it, and runs it from its start. Once that has taken more steps, the interpreter waits for
//! it. If it does not catch up soon, it gives up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use langyard_compiler::file;

use super::journal::{Runner, runners};
use crate::{Ast, Cause, Error, Host, Program};

/// How long the interpreter runs alone, and how much longer for each byte of the program.
const HEAD_START: Duration = Duration::from_millis(2);
const HEAD_START_PER_BYTE: Duration = Duration::from_nanos(200);
/// In so many times its delay, compiled code catches up if it is a fifth faster.
const PATIENCE: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(300);

type Ending = Result<i64, Error>;
type Run = dyn Fn(&Program) -> Ending + Send + Sync;

struct Race {
    host: Host,
    ast: Ast,
    run: Box<Run>,
    start: Instant,
    /// Both engines draw the same random numbers.
    seed: u64,
    interpreted: Runner,
    compiled: Runner,
    /// How often each has asked whether to stop, which it does every so many steps.
    interpreted_steps: AtomicU64,
    compiled_steps: AtomicU64,
    thread: OnceLock<Mutex<Option<JoinHandle<()>>>>,
    /// That of the compiled run, if it is the one that counts.
    ending: OnceLock<Ending>,
}

/// `run` is called for each engine that is tried.
pub fn run_on_faster(
    host: &Host,
    ast: Ast,
    run: impl Fn(&Program) -> Ending + Send + Sync + 'static,
) -> Ending {
    // The engines count these differently, and a limit must stop the program at one place each time.
    if !matches!(host.limits.parts(), (None, None, _)) {
        return run(&host.compile(&ast)?);
    }
    let [interpreted, compiled] = runners();
    let (interpreted_steps, compiled_steps, thread, ending) = Default::default();
    let (run, seed) = (Box::new(run), fastrand::get_seed());
    let (host, start) = (host.clone(), Instant::now());
    let race = Arc::new(Race {
        host,
        ast,
        run,
        start,
        seed,
        interpreted,
        compiled,
        interpreted_steps,
        compiled_steps,
        thread,
        ending,
    });
    let mut host = race.interpreted.attach(race.host.clone());
    let watching = race.clone();
    host.inner.capabilities.interrupt = Some(Arc::new(move || watching.stops_interpreter()));
    let ending = (race.run)(&host.compile(&race.ast)?);
    if race.interpreted.finish() {
        return ending;
    }
    race.wait();
    race.ending.get().cloned().unwrap_or_else(|| {
        Err(Error::new("the engines disagree about this program: choose one with `--engine`"))
    })
}

impl Race {
    fn stops_interpreter(self: &Arc<Self>) -> bool {
        if self.interpreted.is_alone() {
            return false;
        }
        let steps = self.interpreted_steps.fetch_add(1, Relaxed) + 1;
        let delay = || HEAD_START + HEAD_START_PER_BYTE * self.ast.source().text.len() as u32;
        if self.thread.get().is_none() && steps > 2 && self.start.elapsed() > delay() {
            let race = self.clone();
            let spawned = super::thread().spawn(move || {
                race.run_compiled();
                race.compiled.retire();
            });
            _ = self.thread.set(Mutex::new(spawned.ok()));
        }
        if self.compiled_steps.load(Relaxed) > steps {
            self.wait();
        }
        self.interpreted.is_out()
    }

    fn wait(&self) {
        let thread = self
            .thread
            .get()
            .and_then(|it| it.lock().unwrap_or_else(PoisonError::into_inner).take());
        thread.into_iter().for_each(|it| _ = it.join());
    }

    /// What cannot be compiled stays with the interpreter.
    fn run_compiled(self: &Arc<Self>) -> Option<()> {
        let bytes = self.host.to_wasm(&self.ast).ok().filter(|it| can_race(it))?;
        let (mut host, race, deadline) =
            (self.compiled.attach(self.host.clone()), self.clone(), OnceLock::new());
        host.inner.capabilities.interrupt = Some(Arc::new(move || {
            let time = || race.start.elapsed();
            let deadline = *deadline.get_or_init(|| (time() * (1 + PATIENCE)).max(LEAST_PATIENCE));
            let is_behind =
                race.compiled_steps.fetch_add(1, Relaxed) < race.interpreted_steps.load(Relaxed);
            race.compiled.is_out() || is_behind && time() > deadline && race.compiled.retire()
        }));
        let mut program = host.load_wasm(&self.ast.source().name, &bytes).ok()?;
        program.limits = program.limits.after(self.start.elapsed());
        fastrand::seed(self.seed);
        let ending = (self.run)(&program);
        let leaves_it = ending.as_ref().is_err_and(lacks_room) && self.compiled.retire();
        (!leaves_it && self.compiled.finish()).then(|| _ = self.ending.set(ending))
    }
}

/// Waiting cannot be repeated, and for extensions compiled code only calls the interpreter's.
fn can_race(module: &[u8]) -> bool {
    file::imports(module).all(|(group, name)| {
        matches!(group, "langyard" | "io" | "text" | "math" | "json" | "fs")
            || (group, name) == ("clock", "now")
    })
}

/// The interpreter has a larger heap, and other frames.
fn lacks_room(error: &Error) -> bool {
    error.stopped_by() == Some(Cause::Memory)
        || error.diagnostics().first().is_some_and(|it| it.message == "stack overflow")
}
