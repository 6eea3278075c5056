//! The modules `fs` and `http` for a program that is only checked.

use std::io;

use langyard::{Files, Host};

const NEVER_RUN: &str = "an editor runs no program";

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &str) -> io::Result<String> {
        Err(io::Error::other(NEVER_RUN))
    }
}

/// The checker knows a module only if the host has it.
pub fn with_io(host: Host) -> Host {
    host.files(NoFiles).network(|_| async { Err(NEVER_RUN.to_owned()) })
}
