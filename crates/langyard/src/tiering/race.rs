//! Runs a program on whichever engine turns out faster.
//!
//! The interpreter starts at once. If the program is still running a moment later, another thread
//! compiles it, and runs it from its start. Once that has taken more steps, the interpreter waits for
//! it. If it does not catch up soon, it gives up.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use langyard_compiler::file;

use super::journal::{Runner, runners};
use super::modules::Modules;
use crate::{Ast, Cause, Error, Host, Instance};

/// How long the interpreter runs alone, and how much longer for each byte of the program.
const HEAD_START: Duration = Duration::from_millis(2);
const HEAD_START_PER_BYTE: Duration = Duration::from_nanos(200);
/// In so many times its delay, compiled code catches up if it is a fifth faster.
const PATIENCE: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(300);
/// A larger one would take seconds and hundreds of megabytes, for a program that may need neither.
const MAX_MODULE_BYTES: usize = 4 << 20;

type Ending = Result<i64, Error>;
type Run = dyn Fn(&mut Instance) -> Ending + Send + Sync;

struct Race {
    host: Host,
    ast: Ast,
    modules: Arc<Modules>,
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

/// `run` is called for each engine that is tried. The heap of the winner is not freed, which would only delay the exit.
pub fn run_on_faster(
    host: &Host,
    ast: Ast,
    run: impl Fn(&mut Instance) -> Ending + Send + Sync + 'static,
) -> Ending {
    // The engines count these differently, and a limit must stop the program at one place each time.
    if host.limits.max_steps().is_some() || host.limits.max_memory().is_some() {
        return run(&mut ManuallyDrop::new(host.compile(&ast)?.instance()));
    }
    let [interpreted, compiled] = runners();
    let (interpreted_steps, compiled_steps, thread, ending) = Default::default();
    let (run, seed) = (Box::new(run), fastrand::get_seed());
    let (host, start) = (host.clone(), Instant::now());
    let race = Arc::new(Race {
        host,
        ast,
        modules: Arc::default(),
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
    let mut host = race.interpreted.attach(race.modules.noted(race.host.clone()));
    let watching = race.clone();
    host.inner.capabilities.interrupt = Some(Arc::new(move || watching.stops_interpreter()));
    let ending = (race.run)(&mut ManuallyDrop::new(host.compile(&race.ast)?.instance()));
    if race.interpreted.finish() {
        return ending;
    }
    race.wait();
    // Its time may have run out while it caught up on a compiled run that has given up.
    let late = Some(ending).filter(|it| is_stopped_by(it, Cause::Time));
    race.ending.get().cloned().or(late).unwrap_or_else(|| {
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
        let mut compiling = self.host.clone();
        compiling.can_fall_back = true;
        let bytes = self.modules.compile(compiling, &self.ast).ok().filter(|it| can_race(it))?;
        let (mut host, race, deadline) =
            (self.compiled.attach(self.host.clone()), self.clone(), OnceLock::new());
        host.inner.capabilities.interrupt = Some(Arc::new(move || {
            let time = || race.start.elapsed();
            let deadline = *deadline.get_or_init(|| (time() * (1 + PATIENCE)).max(LEAST_PATIENCE));
            let is_behind =
                race.compiled_steps.fetch_add(1, Relaxed) < race.interpreted_steps.load(Relaxed);
            race.compiled.is_out() || is_behind && time() > deadline && race.compiled.retire()
        }));
        let mut program = host.load_wasm(&self.ast.source().name, &bytes).ok()?.of(&self.ast);
        program.limits = program.limits.after(self.start.elapsed());
        fastrand::seed(self.seed);
        let mut instance = program.instance();
        let ending = (self.run)(&mut instance);
        // The interpreter has a larger heap, and its frames are not on a stack.
        let leaves_it = is_stopped_by(&ending, Cause::Memory) && self.compiled.retire();
        (!leaves_it && self.compiled.finish()).then(|| {
            std::mem::forget(instance);
            _ = self.ending.set(ending);
        })
    }
}

/// Waiting cannot be repeated, and for extensions compiled code only calls the interpreter's.
fn can_race(module: &[u8]) -> bool {
    module.len() <= MAX_MODULE_BYTES
        && file::imports(module).all(|(group, name)| {
            matches!(group, "langyard" | "io" | "text" | "math" | "json" | "fs")
                || (group, name) == ("clock", "now")
        })
}

fn is_stopped_by(ending: &Ending, cause: Cause) -> bool {
    ending.as_ref().is_err_and(|it| it.stopped_by() == Some(cause))
}
