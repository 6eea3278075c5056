//! A plan that is optimized only once there is enough text to repay it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use langyard_grammar::{Compiled, Lowered, Optimizations};
use langyard_vm::{Limits, Parsed};

use crate::{Engine, Engines};

/// Optimizing a plan takes about as long as it saves on this many bytes. Measured: 3 KB for JSON
/// and CLS, 6 KB for TOML, and about 20 KB for Python and Lua.
const BREAK_EVEN: usize = 6_000;
/// What a parse costs however short its text is, in the same unit.
const BYTES_PER_PARSE: usize = 20;

pub struct TieredParser {
    lowered: Lowered,
    engines: OnceLock<Engines>,
    bytes_seen: AtomicUsize,
}

impl TieredParser {
    pub fn new(lowered: Lowered) -> Self {
        Self { lowered, engines: OnceLock::new(), bytes_seen: AtomicUsize::new(0) }
    }

    pub fn engines(&self) -> &Engines {
        self.engines.get_or_init(|| {
            let Compiled { careful, fast, vocabulary } =
                self.lowered.clone().compile(Optimizations::ALL);
            Engines::new(careful, fast, vocabulary)
        })
    }

    #[inline]
    pub fn parse(&self, text: &str, engine: Engine, depth_limit: u32) -> Parsed {
        match self.engines.get() {
            Some(engines) => engines.parse(text, engine, depth_limit),
            None => self.parse_early(text, engine, depth_limit),
        }
    }

    /// Parses about `length` bytes at the beginning of `text`. That is left to the VM, since the
    /// native engine would copy all the rest.
    pub fn parse_beginning(&self, text: &str, length: usize, depth_limit: u32) -> Parsed {
        let early =
            self.engines.get().is_none().then(|| self.unoptimized(text, length, depth_limit));
        early.flatten().unwrap_or_else(|| self.engines().parse(text, Engine::Vm, depth_limit))
    }

    #[cold]
    fn parse_early(&self, text: &str, engine: Engine, depth_limit: u32) -> Parsed {
        let early =
            (engine == Engine::Auto).then(|| self.unoptimized(text, text.len(), depth_limit));
        early.flatten().unwrap_or_else(|| self.engines().parse(text, engine, depth_limit))
    }

    fn unoptimized(&self, text: &str, length: usize, depth_limit: u32) -> Option<Parsed> {
        let (Lowered { plan, vocabulary, .. }, cost) = (&self.lowered, length + BYTES_PER_PARSE);
        let is_early = self.bytes_seen.fetch_add(cost, Ordering::Relaxed) + cost <= BREAK_EVEN;
        let limits = Limits::new(text, depth_limit);
        is_early.then(|| langyard_vm::parse_unoptimized((plan, vocabulary), text, limits))?
    }
}
