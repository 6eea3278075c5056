//! The state of an instance, and the limits that it runs under.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::class::Identity;
use crate::compile::{Constant, Function, Module};
use crate::failure::{Cause, Failure, Outcome, Signal};
use crate::heap::Heap;
use crate::members::Cache;
use crate::modules::{Key, Linker};
use crate::tasks::Tasks;
use crate::value::Value;

/// How deeply calls nest before the error `stack overflow`.
pub const DEFAULT_DEPTH: u32 = 100_000;
/// The clock is read after this many steps.
const STEPS_AT_ONCE: u64 = 1 << 14;

/// What stops a program for good. It cannot catch that, and its host goes on.
///
/// Steps and time are counted for each run or call, and memory for the instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    steps: Option<u64>,
    pub(crate) memory: Option<usize>,
    pub(crate) calls: Option<u32>,
    time: Option<Duration>,
}

impl Limits {
    /// No limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// A step is a call, a round of a loop, or a small part of the work on a large value.
    #[must_use]
    pub fn steps(self, steps: u64) -> Self {
        Self { steps: Some(steps), ..self }
    }

    /// The bytes of the program's values, and of the stack that it adds to the thread's own.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// How many calls may be open at once.
    #[must_use]
    pub fn calls(self, calls: u32) -> Self {
        Self { calls: Some(calls), ..self }
    }

    /// The time by the clock. A function of the host is not interrupted, but its time counts.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The same, unless the limit is lower already.
    #[doc(hidden)]
    #[must_use]
    pub fn time_at_most(self, time: Duration) -> Self {
        self.time(self.time.map_or(time, |own| own.min(time)))
    }
}

/// What all the modules of an instance share.
#[derive(Default)]
pub struct Machine {
    /// The steps that may be taken before the limits are looked at.
    pub fuel: Cell<i64>,
    pub calls_left: Cell<u32>,
    /// The lowest address of the native stack at which a call may start.
    pub stack_floor: Cell<usize>,
    pub signal: Cell<Signal>,
    pub returned: Cell<Value>,
    pub failure: RefCell<Option<Box<Failure>>>,
    pub heap: Heap,
    /// Slots for frames, not in use just now.
    pub spare_stacks: RefCell<Vec<Vec<Value>>>,
    pub units: RefCell<Vec<Rc<Unit>>>,
    /// The parent that each class had when it was last declared.
    pub parents: RefCell<FxHashMap<Identity, Identity>>,
    pub last_shape: Cell<u32>,
    pub stack_pieces: Cell<u32>,
    pub tasks: Tasks,
    /// Whether the run is only to give the variables their values.
    pub skips_main: Cell<bool>,
    pub linker: Option<Arc<dyn Linker>>,
    /// The record of each built-in module, and the promise of any other.
    pub loaded: RefCell<FxHashMap<Key, Value>>,
    /// The variables that the inputs of a session share.
    pub session: RefCell<Vec<Value>>,
    pub limits: Cell<Limits>,
    steps_left: Cell<u64>,
    deadline: Cell<Option<Instant>>,
}

/// One module in one instance. Code is handed this, and its frame.
pub struct Unit {
    pub functions: Arc<[Function]>,
    pub globals: Box<[RefCell<Value>]>,
    /// For each member access.
    pub caches: Box<[Cache]>,
    pub module: Arc<Module>,
    pub id: u32,
    pub constants: Box<[OnceCell<Value>]>,
    /// It goes last, so that it can free the cycles that the others held.
    pub machine: Rc<Machine>,
}

impl Machine {
    pub fn new(linker: Option<Arc<dyn Linker>>) -> Self {
        Self { linker, ..Self::default() }
    }

    pub fn set_limits(&self, limits: Limits) {
        self.limits.set(limits);
        self.heap.set_limit(limits.memory);
    }

    /// Gets ready for a run.
    #[inline]
    pub fn start(&self) {
        let Limits { steps, calls, time, .. } = self.limits.get();
        self.fuel.set(0);
        self.steps_left.set(steps.unwrap_or(u64::MAX));
        self.calls_left.set(calls.unwrap_or(DEFAULT_DEPTH));
        // The first call finds out where the stack ends.
        self.stack_floor.set(usize::MAX);
        self.deadline.set(time.and_then(|time| Instant::now().checked_add(time)));
    }

    /// How much longer the run may take.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.get().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }
}

impl Unit {
    pub fn new(machine: &Rc<Machine>, module: &Arc<Module>) -> Rc<Self> {
        let id = machine.units.borrow().len() as u32;
        let unit = Rc::new(Self {
            machine: machine.clone(),
            functions: module.functions.clone(),
            globals: (0..module.global_count).map(|_| RefCell::default()).collect(),
            caches: (0..module.cache_count).map(|_| Cache::new()).collect(),
            module: module.clone(),
            id,
            constants: module.constants.iter().map(|_| OnceCell::new()).collect(),
        });
        machine.units.borrow_mut().push(unit.clone());
        unit
    }

    #[inline(always)]
    pub fn constant(&self, index: usize) -> Outcome<&Value> {
        self.constants[index].get().map_or_else(|| self.make_constant(index), Ok)
    }

    #[cold]
    fn make_constant(&self, index: usize) -> Outcome<&Value> {
        let value = match &self.module.constants[index] {
            Constant::String(text) => self.string(&**text)?,
            Constant::Global(index) => self.global(*index)?,
        };
        Ok(self.constants[index].get_or_init(|| value))
    }

    /// A whole number, as the language has them.
    #[inline]
    pub fn number(&self, value: i64) -> Value {
        if self.module.floats_only { Value::float(value as f64) } else { Value::Int(value) }
    }

    /// The same for one from outside the program, which must not be rounded on its way in.
    #[inline]
    pub fn exact_number(&self, value: i64) -> Outcome {
        match self.module.floats_only && value as f64 as i128 != i128::from(value) {
            true => self.fail(format!("no Float holds {value}")),
            false => Ok(self.number(value)),
        }
    }

    #[inline(always)]
    pub fn spend(&self, steps: usize) -> Outcome<()> {
        let fuel = self.machine.fuel.get() - steps as i64;
        self.machine.fuel.set(fuel);
        if fuel < 0 { self.refuel() } else { Ok(()) }
    }

    #[cold]
    fn refuel(&self) -> Outcome<()> {
        let machine = &self.machine;
        let Some(left) = machine.steps_left.get().checked_sub(machine.fuel.get().unsigned_abs())
        else {
            let limit = machine.limits.get().steps.unwrap_or(u64::MAX);
            return self.stop(
                Cause::Steps,
                format!("the program takes more steps than its limit of {limit}"),
            );
        };
        let fuel = left.min(STEPS_AT_ONCE);
        machine.steps_left.set(left - fuel);
        machine.fuel.set(fuel as i64);
        self.check_time()
    }

    #[inline]
    pub fn check_time(&self) -> Outcome<()> {
        if self.module.host.gifts.interrupt.as_ref().is_some_and(|it| it.load(Ordering::Relaxed)) {
            return self.stop(Cause::Interrupted, "the program has been interrupted");
        }
        if self.machine.time_left() != Some(Duration::ZERO) {
            return Ok(());
        }
        let limit = self.machine.limits.get().time.unwrap_or_default();
        self.stop(Cause::Time, format!("the program takes more time than its limit of {limit:?}"))
    }

    #[cold]
    pub fn too_deep<T>(&self) -> Outcome<T> {
        match self.machine.limits.get().calls {
            Some(limit) => self.stop(
                Cause::Calls,
                format!("the calls of the program nest deeper than its limit of {limit}"),
            ),
            None => self.fail("stack overflow"),
        }
    }
}
