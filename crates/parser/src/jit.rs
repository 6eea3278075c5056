//! Decides when a plan is worth compiling to machine code.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use langyard_syntax::MAX_INPUT_BYTES;
use langyard_vm::plan::Plan;

use crate::Engine;
use crate::native::Native;

/// Compiling one operation takes about as long as machine code saves on this many bytes.
const BYTES_PER_OP: u64 = 6_000;
/// The same for starting the compiler.
const BYTES_TO_START: u64 = 2 << 20;
/// On a shorter text, entering machine code costs more than it saves.
const SHORTEST_NATIVE_TEXT: usize = 64;
/// Larger procedures take the compiler far more than their share of time.
const LARGEST_PROC: u32 = 30_000;

pub struct Jit {
    plan: Plan,
    native: OnceLock<Result<Native, String>>,
    /// How much input `auto` has had, and after how much it compiles.
    bytes_seen: AtomicU64,
    break_even: u64,
}

impl Jit {
    pub fn new(plan: Plan) -> Self {
        let break_even = BYTES_TO_START + BYTES_PER_OP * sizes(&plan).map(u64::from).sum::<u64>();
        Self { plan, native: OnceLock::new(), bytes_seen: AtomicU64::new(0), break_even }
    }

    pub fn compile(&self) -> Result<&Native, String> {
        let compile = || match sizes(&self.plan).all(|size| size <= LARGEST_PROC) {
            true => Native::compile(&self.plan),
            false => Err("one of the grammar's rules is too large for it".to_owned()),
        };
        self.native.get_or_init(compile).as_ref().map_err(String::clone)
    }

    /// The machine code, if it is to parse a text of this length.
    #[inline]
    pub fn choose(&self, engine: Engine, length: usize) -> Option<&Native> {
        match engine {
            _ if length > MAX_INPUT_BYTES => None,
            Engine::Native => self.compile().ok(),
            Engine::Auto if length >= SHORTEST_NATIVE_TEXT => {
                if let Some(compiled) = self.native.get() {
                    return compiled.as_ref().ok();
                }
                // The one thread that crosses the line compiles, while the others go on in the VM.
                let before = self.bytes_seen.fetch_add(length as u64, Ordering::Relaxed);
                (before..before + length as u64)
                    .contains(&self.break_even)
                    .then(|| self.compile().ok())?
            }
            Engine::Auto | Engine::Vm => None,
        }
    }
}

fn sizes(plan: &Plan) -> impl Iterator<Item = u32> {
    plan.reachable(&[]).into_iter().map(|proc| plan.facts(plan.proc(proc).body).size)
}
