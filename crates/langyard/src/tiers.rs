//! A plan that is optimized only once there is enough text to repay it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use langyard_grammar::{Compiled, Lowered, Optimizations};
use langyard_parser::{Engine, Parser};
use langyard_vm::{Limits, Parsed};

/// Optimizing a plan takes about as long as it saves on this many bytes.
const BREAK_EVEN: usize = 2_000;
/// What a parse costs however short its text is, in the same unit.
const BYTES_PER_PARSE: usize = 20;

pub struct Tiers {
    lowered: Lowered,
    parser: OnceLock<Parser>,
    bytes_seen: AtomicUsize,
}

impl Tiers {
    pub fn new(lowered: Lowered) -> Self {
        Self { lowered, parser: OnceLock::new(), bytes_seen: AtomicUsize::new(0) }
    }

    pub fn parser(&self) -> &Parser {
        self.parser.get_or_init(|| {
            let Compiled { careful, fast, vocabulary } =
                self.lowered.clone().compile(Optimizations::ALL);
            Parser::new(careful, fast, vocabulary)
        })
    }

    #[inline]
    pub fn parse(&self, text: &str, engine: Engine, depth_limit: u32) -> Parsed {
        match self.parser.get() {
            Some(parser) => parser.parse(text, engine, depth_limit),
            None => self.parse_early(text, engine, depth_limit),
        }
    }

    #[cold]
    fn parse_early(&self, text: &str, engine: Engine, depth_limit: u32) -> Parsed {
        let (Lowered { plan, vocabulary, .. }, cost) =
            (&self.lowered, text.len() + BYTES_PER_PARSE);
        if engine == Engine::Auto
            && self.bytes_seen.fetch_add(cost, Ordering::Relaxed) + cost <= BREAK_EVEN
            && let Some(parsed) = langyard_vm::parse_unoptimized(
                (plan, vocabulary),
                text,
                Limits::new(text, depth_limit),
            )
        {
            return parsed;
        }
        self.parser().parse(text, engine, depth_limit)
    }
}
