//! The state of an instance, and the limits that it runs under.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use compact_str::CompactString;
use langyard_core::Style;
use rustc_hash::FxHashMap;

use crate::bytecode::{Constant, Module, Register};
use crate::capabilities::Platform;
use crate::class::Identity;
use crate::elements::SecondCursor;
use crate::failure::{Cause, Failure, Outcome};
use crate::heap::Heap;
use crate::members::Cache;
use crate::modules::Linker;
use crate::tasks::Tasks;
use crate::value::{Closure, Data, Entry, Value};
use crate::vm::Request;

/// How deeply calls nest before the error `stack overflow`.
pub const DEFAULT_DEPTH: u32 = 100_000;
/// How deep a comparison or a text goes into a value, which a cycle or a method could make endless.
pub const MAX_NESTING: usize = 1 << 21;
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
    /// The part of that which has passed before the run.
    spent: Duration,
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

    /// The bytes of the program's values, and of the frames of its open calls.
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

    #[doc(hidden)]
    #[must_use]
    pub fn after(self, spent: Duration) -> Self {
        Self { spent, ..self }
    }

    #[doc(hidden)]
    pub fn max_steps(self) -> Option<u64> {
        self.steps
    }

    #[doc(hidden)]
    pub fn max_memory(self) -> Option<usize> {
        self.memory
    }

    #[doc(hidden)]
    pub fn max_time(self) -> Option<Duration> {
        self.time
    }
}

/// What all the modules of an instance share.
#[derive(Default)]
pub struct Machine {
    /// What a debugger has been told, if there is one.
    pub watch: RefCell<Option<Box<crate::debug::Watch>>>,
    /// The steps that may be taken before the limits are looked at.
    pub fuel: Cell<i64>,
    /// What the job that runs asks for, and its unit.
    pub request: Cell<Request>,
    pub requester: Cell<*const Unit>,
    /// The callee, the object and the arguments of the call that it asks for.
    pub outgoing: RefCell<Vec<Value>>,
    /// With none, what it asked for has failed.
    pub answer: Cell<Option<Value>>,
    /// How many more calls its task may open.
    pub calls_left: Cell<usize>,
    pub failure: RefCell<Option<Box<Failure>>>,
    pub heap: Heap,
    pub units: RefCell<Vec<Rc<Unit>>>,
    /// The parent that each class had when it was last declared.
    pub parents: RefCell<FxHashMap<Identity, Identity>>,
    pub last_shape: Cell<u32>,
    pub second_cursor: Cell<SecondCursor>,
    pub tasks: Tasks,
    /// Whether the run is only to give the variables their values.
    pub skips_main: Cell<bool>,
    pub linker: Option<Arc<dyn Linker>>,
    /// The promise of the exports of each module that has been imported.
    pub loaded: RefCell<FxHashMap<*const Module, Value>>,
    pub style: Style,
    pub platform: Platform,
    pub limits: Cell<Limits>,
    steps_left: Cell<u64>,
    /// By the clock of the platform.
    deadline: Cell<Option<Duration>>,
}

/// One module in one instance.
pub struct Unit {
    pub globals: Box<[RefCell<Value>]>,
    /// For each member access.
    pub caches: Box<[Cache]>,
    pub module: Arc<Module>,
    pub id: u32,
    pub constants: Box<[OnceCell<Value>]>,
    /// Some of the keys that have come from outside.
    keys: RefCell<FxHashMap<CompactString, Value>>,
    pub keys_of_facts: RefCell<Option<crate::facts::Keys>>,
    /// It goes last, so that it can free the cycles that the others held.
    pub machine: Rc<Machine>,
}

impl Machine {
    pub fn new(entry: &Module, linker: Option<Arc<dyn Linker>>) -> Self {
        Self {
            linker,
            style: entry.style.clone(),
            platform: entry.host.platform,
            ..Self::default()
        }
    }

    pub fn unit(&self, id: u32) -> Rc<Unit> {
        self.units.borrow()[id as usize].clone()
    }

    pub fn set_limits(&self, limits: Limits) {
        self.limits.set(limits);
        self.heap.set_limit(limits.memory);
    }

    /// Gets ready for a run, and returns how many calls it may open.
    #[inline]
    pub fn start(&self) -> usize {
        let Limits { steps, calls, time, spent, .. } = self.limits.get();
        self.fuel.set(0);
        self.steps_left.set(steps.unwrap_or(u64::MAX));
        self.deadline.set(
            time.and_then(|time| (self.platform.now)().checked_add(time.saturating_sub(spent))),
        );
        calls.unwrap_or(DEFAULT_DEPTH) as usize
    }

    /// As many of the steps that are left as may be taken at once.
    #[inline]
    pub fn take_steps(&self) -> i64 {
        let steps = self.steps_left.get().min(STEPS_AT_ONCE);
        self.steps_left.update(|left| left - steps);
        steps as i64
    }

    /// How much longer the run may take.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.get().map(|deadline| deadline.saturating_sub((self.platform.now)()))
    }
}

impl Unit {
    pub fn new(machine: &Rc<Machine>, module: &Arc<Module>) -> Rc<Self> {
        let id = machine.units.borrow().len() as u32;
        let unit = Rc::new(Self {
            machine: machine.clone(),
            globals: (0..module.global_count).map(|_| RefCell::default()).collect(),
            caches: module.accesses.iter().map(|_| Cache::new()).collect(),
            module: module.clone(),
            id,
            keys: RefCell::default(),
            keys_of_facts: RefCell::default(),
            constants: module.constants.iter().map(|_| OnceCell::new()).collect(),
        });
        machine.units.borrow_mut().push(unit.clone());
        unit
    }

    #[inline]
    pub fn closure(&self, function: usize, captures: Box<[Value]>) -> Outcome {
        let plan = &self.module.functions[function];
        let count = u16::try_from(plan.has_default.len()).ok().filter(|_| !plan.is_async);
        let entry = Entry {
            start: self.module.code.as_ptr().wrapping_add(plan.start),
            frame_bytes: Register::at(plan.frame_size).0,
            plain_count: count.unwrap_or(u16::MAX),
            distance: Register::at(2 - usize::from(plan.has_this)).0 as u16,
        };
        self.new_value(Data::Closure(Closure {
            unit: self.id,
            function: function as u32,
            entry,
            captures,
        }))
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
            Constant::Extension(type_name, text) => self.parse_extension(type_name, text)?,
        };
        Ok(self.constants[index].get_or_init(|| value))
    }

    /// The string for a key from outside. If the program names it too, it is the program's own, which
    /// its member accesses know by its address.
    #[inline]
    pub fn shared_key(&self, text: &str) -> Outcome {
        const MAX_KEPT: usize = 256;
        const LONGEST_KEPT: usize = 64;
        if text.len() > LONGEST_KEPT {
            return self.string(text);
        }
        if let Some(known) = self.keys.borrow().get(text) {
            return Ok(known.clone());
        }
        if self.keys.borrow().len() == MAX_KEPT {
            return self.string(text);
        }
        let key = match self.module.constants.get_index_of(&Constant::String(text.into())) {
            Some(index) => self.constant(index)?.clone(),
            None => self.string(text)?,
        };
        self.keys.borrow_mut().insert(text.into(), key.clone());
        Ok(key)
    }

    /// Whether records list their keys in the order in which they were added.
    #[inline]
    pub fn keeps_order(&self) -> bool {
        self.machine.style.keeps_key_order
    }

    /// A whole number, as the language has them.
    #[inline]
    pub fn number(&self, value: i64) -> Value {
        if self.module.flavor.floats_only { Value::float(value as f64) } else { Value::Int(value) }
    }

    /// The same for any value, of which only an integer can change.
    #[inline]
    pub fn numbered(&self, value: Value) -> Value {
        if self.module.flavor.floats_only { value.widened() } else { value }
    }

    /// The same for one from outside the program, which must not be rounded on its way in.
    #[inline]
    pub fn exact_number(&self, value: i64) -> Outcome {
        match self.module.flavor.floats_only && value as f64 as i128 != i128::from(value) {
            true => self.fail(format!("no Float holds {value}")),
            false => Ok(self.number(value)),
        }
    }

    #[inline(always)]
    pub fn spend(&self, steps: usize) -> Outcome<()> {
        let machine = &self.machine;
        let fuel = machine.fuel.get() - steps as i64;
        machine.fuel.set(fuel);
        if fuel < 0 { self.refuel() } else { Ok(()) }
    }

    /// Runs code of the host. Its time counts.
    #[inline]
    pub fn outside<T>(&self, work: impl FnOnce() -> T) -> Outcome<T> {
        let result = work();
        self.check_time().map(|()| result)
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
        machine.steps_left.set(left);
        machine.fuel.set(machine.take_steps());
        self.check_time()
    }

    #[inline]
    pub fn check_time(&self) -> Outcome<()> {
        if self.module.host.capabilities.interrupt.as_ref().is_some_and(|it| it()) {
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
