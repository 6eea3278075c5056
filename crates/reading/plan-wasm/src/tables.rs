//! The constant data at the start of the module's memory.

use langyard_plan::ByteSet;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Tables {
    pub bytes: Vec<u8>,
    addresses: FxHashMap<Vec<u8>, u32>,
    sets: FxHashMap<ByteSet, (u32, u8)>,
    /// The table of sets that has bits to spare.
    open_table: u32,
}

impl Tables {
    /// The address of a copy of `data`.
    pub fn data(&mut self, data: Vec<u8>) -> u32 {
        *self.addresses.entry(data).or_insert_with_key(|data| {
            self.bytes.extend(data);
            (self.bytes.len() - data.len()) as u32
        })
    }

    /// The address of four bytes that the code may change.
    pub fn variable(&mut self) -> u32 {
        let address = self.bytes.len().next_multiple_of(4);
        self.bytes.resize(address + 4, 0);
        address as u32
    }

    /// A table of 256 bytes, and the bit that is set there for the members of `set`. Eight sets
    /// share a table, to spare the cache.
    pub fn set(&mut self, set: ByteSet) -> (u32, u8) {
        let bit = 1 << (self.sets.len() % 8);
        *self.sets.entry(set).or_insert_with(|| {
            if bit == 1 {
                self.open_table = self.bytes.len() as u32;
                self.bytes.extend([0; 256]);
            }
            set.bytes()
                .for_each(|byte| self.bytes[self.open_table as usize + usize::from(byte)] |= bit);
            (self.open_table, bit)
        })
    }
}
