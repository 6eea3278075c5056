//! A run of a program for a test or a debugger, which has no terminal.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use langyard::{Ast, Checks, Error, Host, internals};

use crate::program;

const MAX_OUTPUT: usize = 1 << 20;

/// What a program has printed.
#[derive(Clone, Default)]
pub struct Printed(Arc<Mutex<String>>);

impl Printed {
    pub fn attach(&self, host: Host) -> Host {
        let own = self.0.clone();
        host.output(move |line| match own.lock() {
            Ok(mut printed) if printed.len() < MAX_OUTPUT => {
                printed.push_str(line);
                Ok(())
            }
            _ => Err(io::Error::other("a test may print 1 MiB")),
        })
    }

    pub fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Lets the program read the lines of `text`.
pub fn with_input(host: Host, text: &str) -> Host {
    let unread = Mutex::new(Vec::from_iter(text.lines().map(str::to_owned)).into_iter());
    host.input(move |_| {
        unread.lock().ok().and_then(|mut it| it.next()).ok_or_else(program::end_of_input)
    })
}

/// Fails with what would keep `run` from starting the program.
pub fn admit(host: &Host, ast: &Ast) -> Result<(), Error> {
    if !internals::is_checked_before_run(host, ast) {
        return Ok(());
    }
    internals::require_no_errors(&host.checker(Checks::new()), ast)
}
