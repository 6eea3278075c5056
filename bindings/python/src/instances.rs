//! An instance must stay on its thread, and a Python object need not. So each thread keeps its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use langyard::Instance;

thread_local! {
    static KEPT: RefCell<Kept> = const { RefCell::new(Kept { by_key: BTreeMap::new(), next_sweep: 0 }) };
}

struct Kept {
    /// The weak reference tells whether the key lives, and keeps its address from being used again.
    by_key: BTreeMap<usize, (Weak<()>, Option<Box<Instance>>)>,
    next_sweep: usize,
}

#[derive(Default)]
pub struct Key(Arc<()>);

impl Key {
    /// There is none while it runs.
    #[inline]
    pub fn take(&self) -> Option<Box<Instance>> {
        KEPT.with_borrow_mut(|kept| kept.by_key.get_mut(&self.address())?.1.take())
    }

    #[inline]
    pub fn keep(&self, instance: Box<Instance>) {
        KEPT.with_borrow_mut(|Kept { by_key, next_sweep }| {
            // Other threads cannot remove what belongs to the keys that they drop.
            if by_key.len() >= *next_sweep {
                by_key.retain(|_, it| it.0.strong_count() > 0);
                *next_sweep = 2 * by_key.len() + 8;
            }
            by_key.entry(self.address()).or_insert_with(|| (Arc::downgrade(&self.0), None)).1 =
                Some(instance);
        });
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        _ = KEPT.try_with(|kept| kept.borrow_mut().by_key.remove(&self.address()));
    }
}
