//! Shows on a terminal that a command is at work, once it has been silent for a moment.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::console::Console;

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// There is one terminal, which all threads write to.
static TERMINAL: Mutex<Terminal> =
    Mutex::new(Terminal { bar: None, silent_since: None, total: None });
static DONE: AtomicU64 = AtomicU64::new(0);

struct Terminal {
    bar: Option<ProgressBar>,
    /// It is not known in the middle of a line, or while someone types.
    silent_since: Option<Instant>,
    /// How many things there are to do, and what they are.
    total: Option<(u64, &'static str)>,
}

/// Standard output, which takes the bar away before it writes.
pub struct Stdout {
    is_terminal: bool,
}

pub fn is_shown(console: Console) -> bool {
    console.is_for_people() && io::stderr().is_terminal()
}

/// Runs `work`, which the bar calls `doing`.
pub fn during<T>(console: Console, doing: &'static str, work: impl FnOnce() -> T) -> T {
    if !is_shown(console) {
        return work();
    }
    let started = Instant::now();
    terminal().silent_since = Some(started);
    let (working, ended) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let _working = working;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                terminal().draw(doing, started);
            }
        });
        work()
    });
    count(None);
    result
}

/// Says how many things are now to be done, if that is known.
pub fn count(total: Option<(usize, &'static str)>) {
    let mut terminal = terminal();
    terminal.clear();
    terminal.total = total.map(|(number, things)| (number as u64, things));
    DONE.store(0, Relaxed);
}

pub fn advance() {
    DONE.fetch_add(1, Relaxed);
}

/// Runs what uses the terminal, with no bar in its way.
pub fn aside<T>(ends_line: bool, using: impl FnOnce() -> T) -> T {
    let mut terminal = terminal();
    terminal.clear();
    let result = using();
    terminal.silent_since = ends_line.then(Instant::now);
    result
}

fn terminal() -> MutexGuard<'static, Terminal> {
    TERMINAL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Terminal {
    fn draw(&mut self, doing: &'static str, started: Instant) {
        if self.silent_since.is_none_or(|it| it.elapsed() < DELAY) {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let (length, template) = match self.total {
                Some((length, things)) => {
                    (length, format!("{doing} {{wide_bar}} {{pos}}/{{len}} {things}"))
                }
                None => (0, format!("{doing} {{spinner}} {{elapsed}}")),
            };
            let style = ProgressStyle::with_template(&template).expect("the template is valid");
            ProgressBar::new(length).with_style(style).with_elapsed(started.elapsed())
        });
        bar.set_position(DONE.load(Relaxed));
        bar.tick();
    }

    fn clear(&mut self) {
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }
}

impl Stdout {
    pub fn new() -> Self {
        Self { is_terminal: io::stdout().is_terminal() }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stdout().write_all(bytes).map(|()| bytes.len());
        if self.is_terminal { aside(bytes.ends_with(b"\n"), write) } else { write() }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
