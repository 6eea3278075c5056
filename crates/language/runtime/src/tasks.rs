//! Tasks, which take turns on one thread.
//!
//! The main task runs the others whenever it waits. A task may be woken for no reason, so whoever
//! waits does so in a loop.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use crate::failure::Outcome;
use crate::heap::Held;
use crate::machine::Unit;
use crate::value::Value;
use crate::vm::{Progress, Request, State, Task};

/// About what a task costs, apart from its stack.
const TASK_BYTES: usize = 1024;
/// Timers and futures wait until no task is ready, but not for more turns than this.
const MAX_TURNS: u32 = 1_000;
pub const MAIN: TaskId = 0;

pub type TaskId = u64;
/// A deadline by the clock of the platform, and a number that orders equal ones.
pub type Timer = (Duration, u64);

#[derive(Default)]
pub struct Tasks {
    pub is_used: Cell<bool>,
    /// How many of those that follow a promise have begun and not ended.
    pub started: Cell<usize>,
    current: Cell<TaskId>,
    waiting: RefCell<BTreeMap<TaskId, (Box<Task>, Held)>>,
    ready: RefCell<VecDeque<TaskId>>,
    timers: RefCell<BTreeSet<(Timer, TaskId)>>,
    /// How far a clock of the host, whose sleep is shorter, has got ahead of the platform's.
    lead: Cell<Duration>,
    turns: Cell<u32>,
    alarms: OnceCell<Arc<Alarms>>,
    waiting_for_futures: Cell<usize>,
    last_number: Cell<u64>,
}

/// The tasks that futures have woken, from any thread, and what ends the parking of this one.
struct Alarms(Mutex<Vec<TaskId>>, Waker);

struct Alarm(TaskId, Arc<Alarms>);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        let Alarms(woken, thread) = &*self.1;
        woken.lock().unwrap_or_else(PoisonError::into_inner).push(self.0);
        thread.wake_by_ref();
    }
}

impl Unit {
    pub fn task(&self) -> TaskId {
        self.machine.tasks.current.get()
    }

    fn now(&self) -> Duration {
        (self.machine.platform.now)().saturating_add(self.machine.tasks.lead.get())
    }

    fn next_number(&self) -> u64 {
        self.machine.tasks.last_number.update(|last| last + 1);
        self.machine.tasks.last_number.get()
    }

    /// A task that starts when it is first woken. It must fail only for a cause that ends the run.
    pub fn spawn(&self, work: impl AsyncFnOnce(&Self) -> Outcome + 'static) -> Outcome<TaskId> {
        let (id, mut task, mut held) =
            (self.next_number(), Box::<Task>::default(), Held::default());
        self.hold(&mut held, TASK_BYTES)?;
        task.max_calls = self.machine.calls_left.get();
        if let Progress::Job(job) = self.job(work) {
            task.begin_job(job, 0);
        }
        self.machine.tasks.is_used.set(true);
        self.machine.tasks.waiting.borrow_mut().insert(id, (task, held));
        Ok(id)
    }

    /// Runs the main task to its end, and the others while it waits.
    #[inline(never)]
    pub fn run_main(&self, task: &mut Task, mut state: State) -> Outcome {
        loop {
            match task.run(self, state) {
                Poll::Ready(outcome) => return outcome,
                Poll::Pending => state = State::Answer(self.run_others().map(|()| Value::Void)),
            }
        }
    }

    /// Runs a task other than the main one, until it waits or ends.
    pub fn resume(&self, id: TaskId) -> Outcome<()> {
        let tasks = &self.machine.tasks;
        let Some((mut task, held)) = tasks.waiting.borrow_mut().remove(&id) else { return Ok(()) };
        tasks.current.set(id);
        let progress = task.run(self, State::Answer(Ok(Value::Void)));
        tasks.current.set(MAIN);
        let Poll::Ready(outcome) = progress else {
            tasks.waiting.borrow_mut().insert(id, (task, held));
            return Ok(());
        };
        outcome.map(drop)
    }

    pub fn wake_at(&self, timer: Timer, task: TaskId) {
        self.machine.tasks.timers.borrow_mut().insert((timer, task));
    }

    pub fn wake(&self, task: TaskId) {
        self.machine.tasks.is_used.set(true);
        self.machine.tasks.ready.borrow_mut().push_back(task);
    }

    pub fn timer(&self, delay: Duration) -> Timer {
        (self.now().saturating_add(delay), self.next_number())
    }

    /// Lets the other tasks run, until this one is woken.
    pub async fn wait(&self) -> Outcome<()> {
        self.machine.tasks.is_used.set(true);
        self.request(Request::Wait).await.map(drop)
    }

    /// Waits while `goes_on` says so, but not past the timer.
    pub async fn wait_while(
        &self,
        timer: Option<Timer>,
        goes_on: impl Fn() -> bool,
    ) -> Outcome<()> {
        let (timers, entry) = (&self.machine.tasks.timers, timer.map(|timer| (timer, self.task())));
        timers.borrow_mut().extend(entry);
        while goes_on() && entry.is_none_or(|entry| timers.borrow().contains(&entry)) {
            self.wait().await?;
        }
        entry.iter().for_each(|entry| _ = timers.borrow_mut().remove(entry));
        Ok(())
    }

    /// Waits for a future of the host.
    pub async fn wait_for<T>(&self, future: impl Future<Output = T>) -> Outcome<T> {
        let (tasks, mut future) = (&self.machine.tasks, std::pin::pin!(future));
        let alarms = tasks
            .alarms
            .get_or_init(|| Arc::new(Alarms(Mutex::default(), (self.machine.platform.waker)())));
        let waker = Waker::from(Arc::new(Alarm(self.task(), alarms.clone())));
        loop {
            let poll = || future.as_mut().poll(&mut Context::from_waker(&waker));
            if let Poll::Ready(result) = self.outside(poll)? {
                return Ok(result);
            }
            tasks.waiting_for_futures.update(|count| count + 1);
            let waited = self.wait().await;
            tasks.waiting_for_futures.update(|count| count - 1);
            waited?;
        }
    }

    /// Pauses the thread, but not past the limit on time.
    pub fn sleep(&self, wanted: Duration) -> Outcome<()> {
        let time = self.machine.time_left().map_or(wanted, |left| wanted.min(left));
        self.outside(|| {
            self.module.host.capabilities.clock.iter().for_each(|clock| (clock.sleep)(time))
        })
    }

    #[inline(never)]
    fn run_others(&self) -> Outcome<()> {
        let turns = &self.machine.tasks.turns;
        loop {
            if turns.replace(turns.get() + 1) == MAX_TURNS {
                turns.set(0);
                self.wake_due();
            }
            let next = self.machine.tasks.ready.borrow_mut().pop_front();
            match next {
                Some(MAIN) => return Ok(()),
                Some(task) => self.spend(1).and_then(|()| self.resume(task))?,
                None => self.idle()?,
            }
        }
    }

    fn wake_due(&self) {
        let (now, mut timers) = (self.now(), self.machine.tasks.timers.borrow_mut());
        while let Some(&((deadline, _), task)) = timers.first()
            && deadline <= now
        {
            timers.pop_first();
            self.wake(task);
        }
        self.answer_alarms();
    }

    /// Returns whether there were any.
    fn answer_alarms(&self) -> bool {
        let take = |it: &Arc<Alarms>| {
            std::mem::take(&mut *it.0.lock().unwrap_or_else(PoisonError::into_inner))
        };
        let woken = self.machine.tasks.alarms.get().map(take).unwrap_or_default();
        woken.iter().for_each(|&task| self.wake(task));
        !woken.is_empty()
    }

    /// Waits for the next timer or future.
    fn idle(&self) -> Outcome<()> {
        let tasks = &self.machine.tasks;
        let first = tasks.timers.borrow().first().map(|&((deadline, _), _)| deadline);
        let until_timer = || first.map(|deadline| deadline.saturating_sub(self.now()));
        tasks.turns.set(0);
        match (tasks.waiting_for_futures.get(), until_timer()) {
            (0, None) => return self.fail("the tasks are all waiting for one another"),
            (0, Some(time)) => self.sleep(time)?,
            _ => loop {
                self.check_time()?;
                if self.answer_alarms() {
                    return Ok(());
                }
                match until_timer() {
                    Some(Duration::ZERO) => break,
                    time => (self.machine.platform.park)(
                        time.into_iter()
                            .chain(self.machine.time_left())
                            .min()
                            .unwrap_or(Duration::MAX),
                    ),
                }
            },
        }
        let due = tasks.timers.borrow_mut().pop_first();
        if let Some(((deadline, _), task)) = due {
            tasks.lead.update(|lead| lead.saturating_add(deadline.saturating_sub(self.now())));
            self.wake(task);
        }
        Ok(())
    }

    /// Ends the tasks that a run has left unfinished, without running more of their code.
    #[cold]
    pub fn drop_tasks(&self) {
        let tasks = &self.machine.tasks;
        drop(tasks.waiting.take());
        tasks.ready.take();
        tasks.timers.take();
        tasks.current.set(MAIN);
        tasks.started.set(0);
        tasks.waiting_for_futures.set(0);
        tasks.is_used.set(false);
    }
}
