//! Lets two runs of one program have the effects of one.
//!
//! Whichever run is ahead does the printing, the reading and the writing. The other is given the same
//! answers, and is out of the race as soon as it has asked anything else. So all that the world sees
//! is a run of one engine, from its start to its end.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Files, Host};

/// A run that has more than this to catch up on is out.
const MAX_KEPT_BYTES: usize = 32 << 20;
/// For each answer, beside its text.
const ENTRY_BYTES: usize = 100;

#[derive(Default)]
struct Journal {
    is_out: [AtomicBool; 2],
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    places: [Place; 2],
    /// Those that the run behind has yet to get, each with its place and its size.
    answers: VecDeque<(Place, usize, Box<dyn Any + Send>)>,
    bytes: usize,
}

/// How many questions a run has asked, and a hash of them all.
#[derive(Clone, Copy, Default, PartialEq)]
struct Place(u64, u64);

/// One of the two runs.
#[derive(Clone)]
pub struct Runner {
    journal: Arc<Journal>,
    index: usize,
}

pub fn runners() -> [Runner; 2] {
    let journal = Arc::new(Journal::default());
    [0, 1].map(|index| Runner { journal: journal.clone(), index })
}

impl Runner {
    pub fn is_out(&self) -> bool {
        self.journal.is_out[self.index].load(SeqCst)
    }

    pub fn is_alone(&self) -> bool {
        self.journal.is_out[1 - self.index].load(SeqCst)
    }

    /// Leaves the race, unless the other has. Returns whether it did.
    pub fn retire(&self) -> bool {
        let _state = self.state();
        self.journal.is_out[self.index].fetch_or(!self.is_alone(), SeqCst);
        self.is_out()
    }

    /// Returns whether this run is the one that counts.
    pub fn finish(&self) -> bool {
        let mut state = self.state();
        let leads = !self.is_out() && self.advance(&mut state, "end") && !self.is_out();
        self.journal.is_out[if leads { 1 - self.index } else { self.index }].store(true, SeqCst);
        leads
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.journal.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn go_astray(&self) {
        self.journal.is_out[self.index].store(true, SeqCst);
    }

    /// Returns whether it is the first to get so far.
    fn advance(&self, state: &mut State, question: impl Hash) -> bool {
        let (Place(count, before), other) =
            (state.places[self.index], state.places[1 - self.index]);
        if self.is_alone() && count >= other.0 {
            return true;
        }
        let mut hasher = DefaultHasher::new();
        (before, question).hash(&mut hasher);
        let place = Place(count + 1, hasher.finish());
        state.places[self.index] = place;
        if place.0 == other.0 && place != other {
            self.go_astray();
        }
        place.0 > other.0
    }

    /// What is printed has no answer, so it takes no room.
    fn tell(&self, line: &str, print: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let mut state = self.state();
        if !self.is_out() && self.advance(&mut state, line) { print() } else { Ok(()) }
    }

    fn ask<T: Clone + Send + 'static>(
        &self,
        question: impl Hash,
        size: fn(&T) -> usize,
        act: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let mut state = self.state();
        if self.is_out() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if self.advance(&mut state, question) {
            let answer = act();
            if !self.is_alone() {
                let (place, bytes) =
                    (state.places[self.index], ENTRY_BYTES + answer.as_ref().map_or(0, size));
                state.bytes += bytes;
                if state.bytes > MAX_KEPT_BYTES {
                    self.journal.is_out[1 - self.index].store(true, SeqCst);
                    state.answers.clear();
                } else {
                    state.answers.push_back((place, bytes, Box::new(copy_of(&answer))));
                }
            }
            return answer;
        }
        let kept = state.answers.pop_front().filter(|it| it.0 == state.places[self.index]);
        state.bytes -= kept.as_ref().map_or(0, |it| it.1);
        kept.and_then(|it| it.2.downcast().ok()).map_or_else(
            || {
                self.go_astray();
                Err(io::ErrorKind::Interrupted.into())
            },
            |answer| *answer,
        )
    }

    /// The same host, with its ways out led through the journal. Waiting and the network are not.
    pub fn attach(&self, mut host: Host) -> Host {
        let ways = &mut host.inner.capabilities;
        if let (Some(print), own) = (ways.output.take(), self.clone()) {
            ways.output = Some(Arc::new(move |line| own.tell(line, || print(line))));
        }
        if let (Some(read), own) = (ways.input.take(), self.clone()) {
            ways.input = Some(Arc::new(move |prompt| {
                own.ask(("input", prompt), String::len, || read(prompt))
            }));
        }
        if let (Some(clock), own) = (&mut ways.clock, self.clone()) {
            let now = clock.now.clone();
            clock.now = Arc::new(move || own.ask("now", |_| 0, || Ok(now())).unwrap_or_default());
        }
        ways.files = ways.files.take().map(|files| Arc::new(Journaled(self.clone(), files)) as _);
        host
    }
}

fn copy_of<T: Clone>(answer: &io::Result<T>) -> io::Result<T> {
    answer.as_ref().cloned().map_err(|error| match error.raw_os_error() {
        Some(code) => io::Error::from_raw_os_error(code),
        None => io::Error::new(error.kind(), error.to_string()),
    })
}

struct Journaled(Runner, Arc<dyn Files>);

macro_rules! journaled {
    ($($name:ident($($argument:ident),*) -> $answer:ty, $size:expr;)+) => {
        impl Files for Journaled {
            $(fn $name(&self, $($argument: &str),*) -> io::Result<$answer> {
                self.0.ask((stringify!($name), $($argument),*), $size, || self.1.$name($($argument),*))
            })+
        }
    };
}

journaled! {
    read(path) -> String, String::len;
    write(path, text) -> (), |_| 0;
    exists(path) -> bool, |_| 0;
    is_folder(path) -> bool, |_| 0;
    list(path) -> Vec<String>, |names| names.iter().map(String::len).sum();
    make_folder(path) -> (), |_| 0;
    remove(path) -> (), |_| 0;
    current_folder() -> String, String::len;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(runner: &Runner, name: &str, on_disk: &str) -> Option<String> {
        runner.ask(name, String::len, || Ok(on_disk.to_owned())).ok()
    }

    #[test]
    fn the_run_behind_gets_the_old_answers_and_then_takes_the_lead() {
        let [first, second] = runners();
        assert_eq!(read(&first, "a", "old").as_deref(), Some("old"));
        assert_eq!(read(&second, "a", "new").as_deref(), Some("old"));
        assert_eq!(read(&second, "b", "new").as_deref(), Some("new"));
        assert_eq!(read(&first, "b", "newer").as_deref(), Some("new"));
        assert!(first.finish() && !second.finish());
    }

    #[test]
    fn a_run_that_prints_anything_else_has_no_effects() {
        let [first, second] = runners();
        for (runner, lines) in [(&first, ["a", "b"]), (&second, ["x", "b"])] {
            lines.iter().for_each(|line| runner.tell(line, || Ok(())).unwrap());
        }
        second.tell("c", || panic!("it is out")).unwrap();
        assert!(!second.finish() && first.finish());
    }

    #[test]
    fn a_run_that_ends_early_does_not_count() {
        let [first, second] = runners();
        first.tell("a", || Ok(())).unwrap();
        assert!(!second.finish() && !first.retire() && first.finish());
    }

    #[test]
    fn the_run_behind_goes_on_where_the_leader_has_retired() {
        let [first, second] = runners();
        read(&first, "a", "old");
        assert!(first.retire());
        assert_eq!(read(&second, "a", "new").as_deref(), Some("old"));
        assert_eq!(read(&second, "b", "new").as_deref(), Some("new"));
        assert!(second.finish());
    }
}
