//! The packrat table: memoized results of calls and loops, which keep the careful run linear.

use std::hash::{Hash, Hasher};

use langyard_plan::OpId;
use rustc_hash::FxHashMap;

use super::State;
use super::log::Tail;
use crate::layout::LayoutState;

/// All that the result of an operation depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    op: OpId,
    pos: u32,
    end: u32,
    limit: u32,
    layout: LayoutState,
    /// What failed in a quiet run was not recorded, so its result cannot stand in for another's.
    quiet: bool,
}

/// Places that go up in step would crowd into a few buckets under a mere multiplication.
impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let place = u64::from(self.pos) << 32 | u64::from(self.op.0 ^ self.limit.rotate_left(20));
        let product = u128::from(place ^ u64::from(self.end) << 8) * 0x9E37_79B9_7F4A_7C15;
        hasher.write_u64((product >> 64) as u64 ^ product as u64);
        self.layout.hash(hasher);
    }
}

impl Key {
    pub fn new(op: OpId, state: &State, limit: u32, quiet: bool) -> Self {
        let line = u32::from(state.starts_line());
        let layout = LayoutState { line, ..state.layout };
        Self { op, pos: state.pos, end: state.end, limit, layout, quiet }
    }

    /// The same for an operation that neither reads nor writes `end`.
    pub fn without_end(self) -> Self {
        Self { end: 0, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Remembered {
    /// `log` is where the log stood before.
    Matched {
        log: Tail,
        state: State,
    },
    Failed {
        committed: bool,
    },
}

#[derive(Debug, Default)]
pub struct Memo {
    results: FxHashMap<Key, Remembered>,
    /// Spares the look-up wherever the run has not been before.
    past_last_pos: u32,
}

impl Memo {
    pub fn get(&self, key: &Key) -> Option<Remembered> {
        (key.pos < self.past_last_pos).then(|| self.results.get(key).copied())?
    }

    pub fn insert(&mut self, key: Key, result: Remembered) {
        self.past_last_pos = self.past_last_pos.max(key.pos + 1);
        self.results.insert(key, result);
    }
}
