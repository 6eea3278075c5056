//! The terminal and the clock, as a running program has them.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, SystemTime};

use langyard::Host;

use crate::program;

const LONGEST_DELAY: Duration = Duration::from_millis(100);

/// Standard output. A terminal gets each line at once, and a pipe or a file whenever the program
/// waits or ends, and several times a second.
#[derive(Clone)]
pub struct Screen(Arc<Shared>);

struct Shared {
    out: Mutex<BufWriter<Stdout>>,
    /// Also once a flush has failed, so that the next `print` reports it.
    flushes_each_line: AtomicBool,
    flusher: Once,
}

fn read_line() -> io::Result<String> {
    let mut line = String::new();
    if io::stdin().read_line(&mut line)? == 0 {
        return Err(program::end_of_input());
    }
    // A file that is piped in may begin with a byte order mark.
    Ok(line.trim_start_matches('\u{feff}').to_owned())
}

impl Screen {
    pub fn new() -> Self {
        Self(Arc::new(Shared {
            out: Mutex::new(BufWriter::new(io::stdout())),
            flushes_each_line: io::stdout().is_terminal().into(),
            flusher: Once::new(),
        }))
    }

    /// Gives `host` the terminal and the clock.
    pub fn attach(&self, host: Host) -> Host {
        let [printing, asking, sleeping] = [(); 3].map(|()| self.clone());
        host.output(move |line| printing.print(line))
            .input(move |prompt| asking.write(prompt, true).and_then(|()| read_line()))
            .clock_with(
                || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
                move |time| {
                    // The next `print` reports a failure.
                    _ = sleeping.write("", true);
                    std::thread::sleep(time);
                },
            )
    }

    fn print(&self, line: &str) -> io::Result<()> {
        if self.0.flushes_each_line.load(Relaxed) {
            return self.write(line, true);
        }
        self.0.flusher.call_once(|| {
            let screen = self.clone();
            _ = std::thread::Builder::new().spawn(move || screen.keep_flushing());
        });
        self.write(line, false)
    }

    fn keep_flushing(&self) {
        while !self.0.flushes_each_line.load(Relaxed) {
            std::thread::sleep(LONGEST_DELAY);
            self.0.flushes_each_line.store(self.write("", true).is_err(), Relaxed);
        }
    }

    pub fn write(&self, text: &str, flushes: bool) -> io::Result<()> {
        let mut out = self.0.out.lock().unwrap_or_else(PoisonError::into_inner);
        out.write_all(text.as_bytes())?;
        if flushes { out.flush() } else { Ok(()) }
    }
}
