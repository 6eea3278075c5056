//! The clock and the thread of the system, which the runtime has no other way to reach.

use std::sync::{Arc, LazyLock};
use std::task::Wake;
use std::thread::{self, Thread};
use std::time::Instant;

use langyard_runtime::Platform;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

struct Parked(Thread);

impl Wake for Parked {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

pub(crate) const SYSTEM: Platform = Platform {
    // On `wasm32`, only the host has a clock.
    now: || if cfg!(target_family = "wasm") { Default::default() } else { START.elapsed() },
    park: thread::park_timeout,
    waker: || Arc::new(Parked(thread::current())).into(),
};
