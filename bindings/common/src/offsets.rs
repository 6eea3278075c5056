//! The library counts bytes of UTF-8, and each host has its own way to index a string.

const BLOCK_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub enum Units {
    CodePoints,
    Utf16,
}

/// Each method takes the text that it was made from.
pub struct Offsets {
    units: Units,
    /// The units before each block. A text in ASCII needs none.
    blocks: Vec<u32>,
}

impl Units {
    fn count(self, bytes: &[u8]) -> usize {
        let starts = bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match self {
            Self::CodePoints => starts,
            Self::Utf16 => starts + bytes.iter().filter(|&&byte| byte >= 0xF0).count(),
        }
    }
}

impl Offsets {
    pub fn new(text: &str, units: Units) -> Self {
        let totals = text.as_bytes().chunks(BLOCK_BYTES).scan(0, |total, block| {
            *total += units.count(block) as u32;
            Some(*total)
        });
        let blocks = (!text.is_ascii()).then(|| [0].into_iter().chain(totals).collect());
        Self { units, blocks: blocks.unwrap_or_default() }
    }

    #[inline]
    pub fn index(&self, text: &str, offset: usize) -> usize {
        let offset = offset.min(text.len());
        self.blocks.get(offset / BLOCK_BYTES).map_or(offset, |&before| {
            before as usize
                + self.units.count(&text.as_bytes()[offset - offset % BLOCK_BYTES..offset])
        })
    }

    /// An index past the end means the end, and one inside a character, its start.
    pub fn offset(&self, text: &str, index: usize) -> usize {
        let Some(block) = self.blocks.partition_point(|&it| it as usize <= index).checked_sub(1)
        else {
            return index.min(text.len());
        };
        let from = text.floor_char_boundary(block * BLOCK_BYTES);
        let starts = (from..=text.len()).filter(|&it| text.is_char_boundary(it));
        starts.take_while(|&it| self.index(text, it) <= index).last().unwrap_or(from)
    }
}
