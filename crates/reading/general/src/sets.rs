//! Sets of terminals, many in one table.

#[derive(Clone)]
pub struct Sets {
    words: usize,
    bits: Vec<u64>,
}

impl Sets {
    pub fn new(terminals: usize, rows: usize) -> Self {
        let words = terminals.div_ceil(64);
        Self { words, bits: vec![0; words * rows] }
    }

    /// Adds an empty set.
    pub fn push(&mut self) {
        self.bits.resize(self.bits.len() + self.words, 0);
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[u64] {
        &self.bits[row as usize * self.words..][..self.words]
    }

    #[inline]
    pub fn contains(&self, row: u32, terminal: u32) -> bool {
        self.bits[row as usize * self.words + terminal as usize / 64] >> (terminal % 64) & 1 != 0
    }

    pub fn members(&self, row: u32) -> impl Iterator<Item = u32> {
        (0..64 * self.words as u32).filter(move |&it| self.contains(row, it))
    }

    pub fn insert(&mut self, row: u32, terminal: u32) -> bool {
        let is_new = !self.contains(row, terminal);
        self.bits[row as usize * self.words + terminal as usize / 64] |= 1 << (terminal % 64);
        is_new
    }

    /// Returns whether the set has grown.
    pub fn add(&mut self, row: u32, other: &[u64]) -> bool {
        let own = self.bits[row as usize * self.words..].iter_mut();
        own.zip(other).fold(false, |has_grown, (own, other)| {
            let before = std::mem::replace(own, *own | other);
            has_grown | (before != *own)
        })
    }

    /// The same for another row of this table.
    pub fn add_row(&mut self, row: u32, other: u32) -> bool {
        let [own, other] = [row, other].map(|it| it as usize * self.words);
        let rows = self.bits.get_disjoint_mut([own..own + self.words, other..other + self.words]);
        rows.is_ok_and(|[own, other]| {
            own.iter_mut().zip(other).fold(false, |has_grown, (own, other)| {
                let before = std::mem::replace(own, *own | *other);
                has_grown | (before != *own)
            })
        })
    }
}
