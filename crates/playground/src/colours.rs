//! The colours of a text, by the classes that the Language Server Protocol has for tokens.

use indexmap::IndexSet;
use langyard_ide::Highlight;
use serde::Serialize;

use crate::offsets::Offsets;

/// Spans in the order of the text, by column.
#[derive(Default, Serialize)]
pub struct Colours {
    /// What `class` holds indices of.
    names: IndexSet<&'static str>,
    class: Vec<u8>,
    from: Vec<u32>,
    to: Vec<u32>,
}

impl Colours {
    pub fn new(highlights: &[Highlight], offsets: &Offsets) -> Self {
        let mut colours = Self::default();
        for highlight in highlights {
            let [from, to] = offsets.of(highlight.span);
            colours.class.push(colours.names.insert_full(highlight.class.name()).0 as u8);
            colours.from.push(from);
            colours.to.push(to);
        }
        colours
    }
}
