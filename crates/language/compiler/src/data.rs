//! The constants of a module: its initial memory, and its table.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::code::{Callee, VALUE_BYTES};
use crate::support::{constant, layout};

#[derive(Default)]
pub struct Data {
    /// They lie at `constant::DATA`.
    pub bytes: Vec<u8>,
    pub table: IndexSet<Slot>,
    strings: FxHashMap<String, u32>,
    /// For each set of keys, their address and the shape of their records.
    keys: FxHashMap<Vec<u32>, (u32, u32)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    Function(Callee),
    /// An import, such as `fs.readFile`.
    Outlet(String),
}

impl Data {
    pub fn end(&self) -> u32 {
        constant::DATA + self.bytes.len() as u32
    }

    /// An object of `size` bytes, which are 0 but for these words at their offsets.
    pub fn object(&mut self, size: u32, words: impl IntoIterator<Item = (u32, u32)>) -> u32 {
        let (address, start) = (self.end(), self.bytes.len());
        self.bytes.resize(start + size.next_multiple_of(8) as usize, 0);
        for (offset, word) in words {
            self.bytes[start + offset as usize..][..4].copy_from_slice(&word.to_le_bytes());
        }
        address
    }

    pub fn words(&mut self, words: &[u32]) -> u32 {
        self.object(4 * words.len() as u32, (0..).step_by(4).zip(words.iter().copied()))
    }

    pub fn string(&mut self, text: &str) -> u32 {
        if let Some(&known) = self.strings.get(text) {
            return known;
        }
        let (size, data) = (text.len() as u32, self.end() + layout::STRING_BYTES);
        let fields = [
            (layout::STRING_DATA, data),
            (layout::STRING_LENGTH, text.chars().count() as u32),
            (layout::STRING_SIZE, size),
        ];
        let address = self.object(layout::STRING_BYTES + size, fields);
        self.bytes[(data - constant::DATA) as usize..][..text.len()]
            .copy_from_slice(text.as_bytes());
        *self.strings.entry(text.to_owned()).or_insert(address)
    }

    /// The keys that records share, and their shape.
    pub fn keys(&mut self, keys: &[&str]) -> (u32, u32) {
        let keys: Vec<u32> = keys.iter().map(|key| self.string(key)).collect();
        if let Some(&known) = self.keys.get(&keys) {
            return known;
        }
        let values: Vec<u32> = keys.iter().flat_map(|&key| [key, 0, constant::STRING, 0]).collect();
        debug_assert_eq!(4 * values.len(), VALUE_BYTES as usize * keys.len());
        let fields =
            [(layout::KEYS_ITEMS, self.words(&values)), (layout::KEYS_LENGTH, keys.len() as u32)];
        let made = (self.object(layout::KEYS_BYTES, fields), self.next_shape());
        *self.keys.entry(keys).or_insert(made)
    }

    pub fn next_shape(&self) -> u32 {
        constant::NO_SHAPE + 8 * (self.keys.len() as u32 + 1)
    }

    pub fn slot(&mut self, slot: Slot) -> u32 {
        self.table.insert_full(slot).0 as u32
    }
}
