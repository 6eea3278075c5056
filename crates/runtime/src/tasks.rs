//! Tasks, which take turns on one thread.
//!
//! Each has a native stack of its own, so that it can stop at any depth. The main task runs on the
//! thread's stack, and runs the others whenever it waits. A task may be woken for no reason, so
//! whoever waits does so in a loop.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::failure::{Cause, Outcome};
use crate::machine::Unit;
use crate::stack::STACK_RESERVE;

/// A stack is two mappings, and Linux allows a process some 65,000.
const MOST_STARTED_TASKS: usize = 20_000;
const TASK_STACK: usize = 2 * STACK_RESERVE;
const MOST_SPARE_STACKS: usize = 16;
/// About what a task costs before it has started.
const TASK_BYTES: isize = 256;
/// Timers and futures wait until no task is ready, but not for more turns than this.
const MOST_TURNS: u32 = 1_000;
pub const MAIN: TaskId = 0;

pub type TaskId = u64;
/// A deadline, and a number that orders equal ones.
pub type Timer = (Instant, u64);
/// It is told whether it could be started, and fails only for a cause that ends the whole run.
pub type Job = Box<dyn FnOnce(&Unit, Outcome<()>) -> Outcome<()>>;

#[derive(Default)]
pub struct Tasks {
    pub is_used: Cell<bool>,
    /// With none, it is the main task.
    current: Cell<Option<(TaskId, *const Yielder<Turn, ()>)>>,
    all: RefCell<BTreeMap<TaskId, Task>>,
    ready: RefCell<VecDeque<TaskId>>,
    timers: RefCell<BTreeSet<(Timer, TaskId)>>,
    /// How far a clock of the host, whose sleep is shorter, has got ahead of the system's.
    lead: Cell<Duration>,
    turns: Cell<u32>,
    /// The tasks that futures have woken, from any thread.
    alarms: OnceCell<(mpsc::Sender<TaskId>, mpsc::Receiver<TaskId>)>,
    waiting_for_futures: Cell<usize>,
    started: Cell<usize>,
    last_number: Cell<u64>,
    spare_stacks: RefCell<Vec<DefaultStack>>,
}

enum Task {
    /// With the calls that were left to its maker.
    Fresh(Job, u32),
    Started(Coroutine<Turn, (), Outcome<()>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    GoOn,
    GiveUp,
}

struct Alarm(TaskId, mpsc::Sender<TaskId>);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        _ = self.1.send(self.0);
    }
}

impl Tasks {
    pub fn is_in_task(&self) -> bool {
        self.current.get().is_some()
    }

    fn now(&self) -> Instant {
        Instant::now().checked_add(self.lead.get()).unwrap_or_else(Instant::now)
    }

    fn number(&self) -> u64 {
        self.last_number.set(self.last_number.get() + 1);
        self.last_number.get()
    }
}

impl Unit {
    pub fn task(&self) -> TaskId {
        self.machine.tasks.current.get().map_or(MAIN, |(task, _)| task)
    }

    /// A task that starts when it is first woken.
    pub fn spawn(&self, job: Job) -> Outcome<TaskId> {
        let (tasks, task) = (&self.machine.tasks, self.machine.tasks.number());
        tasks.is_used.set(true);
        tasks.all.borrow_mut().insert(task, Task::Fresh(job, self.machine.calls_left.get()));
        self.charge(TASK_BYTES).map(|()| task)
    }

    pub fn wake_at(&self, timer: Timer, task: TaskId) {
        self.machine.tasks.timers.borrow_mut().insert((timer, task));
    }

    pub fn wake(&self, task: TaskId) {
        self.machine.tasks.is_used.set(true);
        self.machine.tasks.ready.borrow_mut().push_back(task);
    }

    pub fn timer(&self, delay: Duration) -> Timer {
        let now = self.machine.tasks.now();
        (now.checked_add(delay).unwrap_or(now), self.machine.tasks.number())
    }

    /// Lets the other tasks run, until this one is woken.
    pub fn wait(&self) -> Outcome<()> {
        let (machine, tasks) = (&self.machine, &self.machine.tasks);
        let own = (tasks.current.get(), machine.calls_left.get(), machine.stack_floor.get());
        tasks.is_used.set(true);
        let outcome = match own.0 {
            None => self.run_others(),
            Some((_, yielder)) => {
                // SAFETY: `current` is set only while that task runs, so this code is inside the
                // closure that was lent the yielder. Handing it down instead would cost every node
                // of the interpreter a register.
                #[expect(unsafe_code)]
                let yielder = unsafe { &*yielder };
                match yielder.suspend(()) {
                    Turn::GoOn => Ok(()),
                    Turn::GiveUp => self.stop(Cause::Usage, "the task was dropped"),
                }
            }
        };
        tasks.current.set(own.0);
        machine.calls_left.set(own.1);
        machine.stack_floor.set(own.2);
        outcome
    }

    pub fn wait_until(&self, timer: Timer) -> Outcome<()> {
        self.wait_while(Some(timer), || true)
    }

    /// Waits while `goes_on` says so, but not past the timer.
    pub fn wait_while(&self, timer: Option<Timer>, goes_on: impl Fn() -> bool) -> Outcome<()> {
        let (timers, entry) = (&self.machine.tasks.timers, timer.map(|timer| (timer, self.task())));
        timers.borrow_mut().extend(entry);
        while goes_on() && entry.is_none_or(|entry| timers.borrow().contains(&entry)) {
            self.wait()?;
        }
        entry.iter().for_each(|entry| _ = timers.borrow_mut().remove(entry));
        Ok(())
    }

    /// From the main task, runs a new one until it first waits.
    pub fn run_task(&self, job: Job) -> Outcome<()> {
        let floor = self.machine.stack_floor.get();
        let outcome = self.spawn(job).and_then(|task| self.resume(task, Turn::GoOn));
        self.machine.stack_floor.set(floor);
        outcome
    }

    pub fn wait_for<T>(&self, future: impl Future<Output = T>) -> Outcome<T> {
        let (tasks, mut future) = (&self.machine.tasks, std::pin::pin!(future));
        let waker = Waker::from(Arc::new(Alarm(
            self.task(),
            tasks.alarms.get_or_init(mpsc::channel).0.clone(),
        )));
        loop {
            if let Poll::Ready(result) =
                self.outside(|| future.as_mut().poll(&mut Context::from_waker(&waker)))?
            {
                return Ok(result);
            }
            tasks.waiting_for_futures.update(|count| count + 1);
            let waited = self.wait();
            tasks.waiting_for_futures.update(|count| count - 1);
            waited?;
        }
    }

    /// Pauses the thread, but not past the limit on time.
    pub fn sleep(&self, wanted: Duration) -> Outcome<()> {
        let time = self.machine.time_left().map_or(wanted, |left| wanted.min(left));
        self.outside(|| self.module.host.gifts.clock.iter().for_each(|clock| (clock.sleep)(time)))
    }

    fn run_others(&self) -> Outcome<()> {
        let turns = &self.machine.tasks.turns;
        loop {
            if turns.replace(turns.get() + 1) == MOST_TURNS {
                turns.set(0);
                self.wake_due();
            }
            let next = self.machine.tasks.ready.borrow_mut().pop_front();
            let floor = self.machine.stack_floor.get();
            match next {
                Some(MAIN) => return Ok(()),
                Some(task) => self.spend(1).and_then(|()| self.resume(task, Turn::GoOn))?,
                None => self.idle()?,
            }
            self.machine.stack_floor.set(floor);
        }
    }

    fn wake_due(&self) {
        let (tasks, now) = (&self.machine.tasks, self.machine.tasks.now());
        let mut timers = tasks.timers.borrow_mut();
        while let Some(&((deadline, _), task)) = timers.first()
            && deadline <= now
        {
            timers.pop_first();
            self.wake(task);
        }
        tasks
            .alarms
            .get()
            .into_iter()
            .flat_map(|(_, alarms)| alarms.try_iter())
            .for_each(|task| self.wake(task));
    }

    /// Waits for the next timer or future.
    fn idle(&self) -> Outcome<()> {
        let tasks = &self.machine.tasks;
        let first = tasks.timers.borrow().first().map(|&((deadline, _), _)| deadline);
        tasks.turns.set(0);
        let until_timer = first.map(|deadline| deadline.saturating_duration_since(tasks.now()));
        match (tasks.alarms.get().filter(|_| tasks.waiting_for_futures.get() > 0), until_timer) {
            (None, None) => return self.fail("the tasks are all waiting for one another"),
            (None, Some(time)) => self.sleep(time)?,
            (Some((_, alarms)), _) => {
                let time = until_timer.into_iter().chain(self.machine.time_left()).min();
                let woken = alarms.recv_timeout(time.unwrap_or(Duration::MAX));
                self.check_time()?;
                if let Ok(task) = woken {
                    self.wake(task);
                    return Ok(());
                }
            }
        }
        let due = tasks.timers.borrow_mut().pop_first();
        if let Some(((deadline, _), task)) = due {
            tasks.lead.update(|lead| {
                lead.saturating_add(deadline.saturating_duration_since(tasks.now()))
            });
            self.wake(task);
        }
        Ok(())
    }

    fn resume(&self, task: TaskId, turn: Turn) -> Outcome<()> {
        /// Also after a panic in a function of the host, the task must not count as running.
        struct Resumed<'a>(&'a Tasks);
        impl Drop for Resumed<'_> {
            fn drop(&mut self) {
                self.0.current.set(None);
            }
        }
        let tasks = &self.machine.tasks;
        let found = tasks.all.borrow_mut().remove(&task);
        let mut coroutine = match found {
            Some(Task::Started(coroutine)) => coroutine,
            Some(Task::Fresh(job, calls_left)) => {
                self.charge(-TASK_BYTES)?;
                if turn == Turn::GiveUp {
                    return Ok(());
                }
                if tasks.started.get() == MOST_STARTED_TASKS {
                    return job(
                        self,
                        self.fail(format!(
                            "too many tasks are waiting: the limit is {MOST_STARTED_TASKS}"
                        )),
                    );
                }
                self.machine.calls_left.set(calls_left);
                self.start(task, job)?
            }
            None => return Ok(()),
        };
        let _resumed = Resumed(tasks);
        let CoroutineResult::Return(outcome) = coroutine.resume(turn) else {
            tasks.all.borrow_mut().insert(task, Task::Started(coroutine));
            return Ok(());
        };
        tasks.started.update(|count| count - 1);
        let mut spare = tasks.spare_stacks.borrow_mut();
        if spare.len() < MOST_SPARE_STACKS {
            spare.push(coroutine.into_stack());
        }
        self.charge(-(TASK_STACK as isize)).and(outcome)
    }

    fn start(&self, task: TaskId, job: Job) -> Outcome<Coroutine<Turn, (), Outcome<()>>> {
        let tasks = &self.machine.tasks;

        self.reserve(TASK_STACK)?;
        let spare = tasks.spare_stacks.borrow_mut().pop();
        let stack = spare.map_or_else(|| self.new_stack(TASK_STACK), Ok)?;
        let (unit, floor) = (
            self.machine.units.borrow()[self.id as usize].clone(),
            stack.limit().get() + STACK_RESERVE,
        );
        tasks.started.update(|count| count + 1);
        self.charge(TASK_STACK as isize)?;
        Ok(Coroutine::with_stack(stack, move |yielder, _| {
            unit.machine.tasks.current.set(Some((task, yielder)));
            unit.machine.stack_floor.set(floor);
            job(&unit, Ok(()))
        }))
    }

    /// Ends the tasks that a run has left unfinished, without running more of their code.
    #[cold]
    pub fn drop_tasks(&self) {
        let (tasks, failure) = (&self.machine.tasks, self.machine.failure.take());
        let unfinished: Vec<TaskId> = tasks.all.borrow().keys().copied().collect();
        unfinished.into_iter().for_each(|task| _ = self.resume(task, Turn::GiveUp));
        tasks.ready.take();
        tasks.timers.take();
        tasks.is_used.set(false);
        self.machine.failure.replace(failure);
    }
}
