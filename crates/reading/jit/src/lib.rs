//! The JIT: compiles a plan to machine code, once there is enough input to repay that.
//!
//! This crate is internal to `langyard` and may change in any release.

mod native;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use langyard_plan::Plan;

pub use native::Native;

/// Compiling one operation takes about as long as machine code saves on this many bytes.
const BYTES_PER_OP: u64 = 6_000;
/// The same for starting the compiler.
const BYTES_TO_START: u64 = 2 << 20;
/// On a shorter text, entering machine code costs more than it saves.
const MIN_NATIVE_TEXT_BYTES: usize = 64;
/// Larger procedures take the compiler far more than their share of time.
const MAX_PROC_SIZE: u32 = 30_000;

pub struct Jit {
    plan: Plan,
    native: OnceLock<Result<Native, String>>,
    /// How much input it has been offered, and after how much it compiles.
    bytes_seen: AtomicU64,
    break_even: u64,
}

impl Jit {
    pub fn new(plan: Plan) -> Self {
        let break_even = BYTES_TO_START + BYTES_PER_OP * sizes(&plan).map(u64::from).sum::<u64>();
        Self { plan, native: OnceLock::new(), bytes_seen: AtomicU64::new(0), break_even }
    }

    pub fn compile(&self) -> Result<&Native, String> {
        let compile = || match sizes(&self.plan).all(|size| size <= MAX_PROC_SIZE) {
            true => Native::compile(&self.plan),
            false => Err("one of the grammar's rules is too large for it".to_owned()),
        };
        self.native.get_or_init(compile).as_ref().map_err(String::clone)
    }

    /// Where `total` bytes may come, which would repay compiling, that waits only until `sample` of them have.
    pub fn expect(&self, total: u64, sample: u64) {
        if total >= self.break_even {
            self.bytes_seen.fetch_max(self.break_even.saturating_sub(sample), Ordering::Relaxed);
        }
    }

    /// The machine code, if a text of this length is worth it. The text counts towards compiling.
    #[inline]
    pub fn if_worthwhile(&self, length: usize) -> Option<&Native> {
        if length < MIN_NATIVE_TEXT_BYTES {
            return None;
        }
        if let Some(compiled) = self.native.get() {
            return compiled.as_ref().ok();
        }
        // The one thread that crosses the line compiles, while the others go on in the VM.
        let before = self.bytes_seen.fetch_add(length as u64, Ordering::Relaxed);
        let crosses_line = (before..before + length as u64).contains(&self.break_even);
        crosses_line.then(|| self.compile().ok())?
    }
}

fn sizes(plan: &Plan) -> impl Iterator<Item = u32> {
    plan.reachable(&[]).into_iter().map(|proc| plan.facts(plan.proc(proc).body).size)
}
