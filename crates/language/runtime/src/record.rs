//! The map inside a record.
//!
//! Most records are small, and are searched by the address of the key, which a literal and a member
//! access of one program share. A large one gets a hash table, and a key remembers where it was last
//! found there. Keys are sorted only when asked for.

use std::cell::Cell;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::value::Value;

const MAX_SEARCHED: usize = 8;

#[derive(Default)]
pub struct Record {
    /// Each key is a string.
    entries: Vec<[Value; 2]>,
    index: Option<Box<Index>>,
}

#[derive(Default)]
struct Index {
    table: HashTable<u32>,
    state: RandomState,
    /// Once a removal has upset an order that is to be kept, the rank of each entry in it.
    ranks: Vec<u64>,
    next_rank: u64,
}

fn key_text([key, _]: &[Value; 2]) -> &str {
    key.as_str().unwrap_or_default()
}

impl Record {
    /// The keys must differ.
    pub fn from_distinct(entries: Vec<[Value; 2]>) -> Self {
        let mut record = Self { entries, index: None };
        record.reindex();
        record
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<[Value; 2]>()
            + self
                .index
                .as_ref()
                .map_or(0, |index| index.table.allocation_size() + 8 * index.ranks.capacity())
    }

    /// In no particular order.
    pub fn entries(&self) -> &[[Value; 2]] {
        &self.entries
    }

    #[inline(always)]
    pub fn entry_mut(&mut self, place: usize) -> Option<(&Value, &mut Value)> {
        self.entries.get_mut(place).map(|[key, value]| (&*key, value))
    }

    /// In the order in which the keys were added, or else in theirs.
    pub fn listed(&mut self, keeps_order: bool) -> &[[Value; 2]] {
        if let Some(index) = self.index.as_deref_mut().filter(|it| !it.ranks.is_empty()) {
            let mut ranked: Vec<_> = index.ranks.drain(..).zip(self.entries.drain(..)).collect();
            ranked.sort_unstable_by_key(|it| it.0);
            self.entries.extend(ranked.into_iter().map(|it| it.1));
            self.reindex();
        }
        if !keeps_order && !self.entries.is_sorted_by(|one, next| key_text(one) < key_text(next)) {
            self.entries.sort_by(|one, other| key_text(one).cmp(key_text(other)));
            self.reindex();
        }
        &self.entries
    }

    #[inline(always)]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.place(key).map(|place| &self.entries[place][1])
    }

    /// Looks at the place `guess` first, and leaves the right one there.
    #[inline(always)]
    pub fn get_near(&mut self, key: &Value, guess: &Cell<usize>) -> Option<&mut Value> {
        if !self.entries.get(guess.get()).is_some_and(|[own, _]| own.is_same_object(key)) {
            guess.set(self.place(key)?);
            // An equal key from elsewhere, as in a module or in JSON, gives way to the program's own.
            self.entries[guess.get()][0] = key.clone();
        }
        self.entries.get_mut(guess.get()).map(|[_, value]| value)
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, key: &Value, value: Value) -> Option<Value> {
        if let Some(place) = self.place(key) {
            return Some(std::mem::replace(&mut self.entries[place][1], value));
        }
        self.entries.push([key.clone(), value]);
        match self.index.as_deref_mut() {
            Some(Index { table, state, ranks, next_rank }) => {
                ranks.extend((!ranks.is_empty()).then_some(*next_rank));
                *next_rank += 1;
                let hash = |&place: &u32| state.hash_one(key_text(&self.entries[place as usize]));
                let last = self.entries.len() as u32 - 1;
                table.insert_unique(hash(&last), last, hash);
            }
            None => self.reindex(),
        }
        None
    }

    pub fn remove(&mut self, key: &Value, keeps_order: bool) -> Option<Value> {
        let (place, last) = (self.place(key)?, self.entries.len() - 1);
        if keeps_order && self.index.is_none() {
            let [_, value] = self.entries.remove(place);
            return Some(value);
        }
        if let Some(Index { table, state, ranks, next_rank }) = self.index.as_deref_mut() {
            if keeps_order {
                if ranks.is_empty() {
                    *next_rank = last as u64 + 1;
                    ranks.extend(0..*next_rank);
                }
                ranks.swap_remove(place);
            }
            let hash = |place: usize| state.hash_one(key_text(&self.entries[place]));
            table.find_entry(hash(place), |&it| it as usize == place).ok()?.remove();
            table
                .find_mut(hash(last), |&it| it as usize == last)
                .into_iter()
                .for_each(|moved| *moved = place as u32);
        }
        let [_, value] = self.entries.swap_remove(place);
        Some(value)
    }

    #[inline(always)]
    fn place(&self, key: &Value) -> Option<usize> {
        let guess = key.object()?.mark.get() as usize;
        if self.entries.get(guess).is_some_and(|[own, _]| own.is_same_object(key)) {
            Some(guess)
        } else {
            self.search(key)
        }
    }

    fn search(&self, key: &Value) -> Option<usize> {
        let by_text = |text| self.entries.iter().position(|entry| key_text(entry) == text);
        let Some(Index { table, state, .. }) = self.index.as_deref() else {
            return self
                .entries
                .iter()
                .position(|[own, _]| own.is_same_object(key))
                .or_else(|| by_text(key.as_str()?));
        };
        let text = key.as_str()?;
        let is_equal = |&it: &u32| {
            let entry = &self.entries[it as usize];
            entry[0].is_same_object(key) || key_text(entry) == text
        };
        // An equal key has been looked for, as when an entry is read and then written.
        let guess = key.object()?.mark.get();
        if guess != 0 && (guess as usize) < self.entries.len() && is_equal(&guess) {
            return Some(guess as usize);
        }
        let place = *table.find(state.hash_one(text), is_equal)?;
        key.object()?.mark.set(place);
        Some(place as usize)
    }

    #[inline]
    fn reindex(&mut self) {
        if self.entries.len() > MAX_SEARCHED || self.index.is_some() {
            let Index { table, state, .. } = &mut **self.index.get_or_insert_default();
            let hash = |&place: &u32| state.hash_one(key_text(&self.entries[place as usize]));
            table.clear();
            (0..self.entries.len() as u32)
                .for_each(|place| _ = table.insert_unique(hash(&place), place, hash));
        }
    }
}
