//! Puts the marked tokens of neighbouring lines below one another.

use super::printer::{Printed, push_spaces};

pub struct Cell {
    pub number: u8,
    pub line: usize,
    /// Where in the text spaces can be added.
    pub at: usize,
    pub column: u32,
    pub level: u32,
}

/// No line becomes wider than `width` by it.
pub fn align(mut printed: Printed, cells: &[Cell], width: u32) -> Printed {
    let Some(last_number) = cells.iter().map(|it| it.number).max() else { return printed };
    let mut pads: Vec<(usize, u32)> = Vec::new();
    // By line, where it was last padded and by how much in all.
    let mut padded = vec![(0, 0); printed.lines.len()];
    for number in 0..=last_number {
        let mut column = Vec::from_iter(
            cells.iter().filter(|it| it.number == number && it.at >= padded[it.line].0),
        );
        // A line with several is no row of a table.
        column = column
            .chunk_by(|one, other| one.line == other.line)
            .filter(|it| it.len() == 1)
            .map(|it| it[0])
            .collect();
        let mut rest = &column[..];
        while let Some(first) = rest.first() {
            let (mut left, mut right, mut count) = (0, 0, 0);
            for cell in rest {
                let own_right = printed.lines[cell.line].width.saturating_sub(cell.column);
                let wider = (left.max(cell.column + padded[cell.line].1), right.max(own_right));
                if count > 0
                    && (cell.line != first.line + count
                        || cell.level != first.level
                        || wider.0 + wider.1 > width)
                {
                    break;
                }
                ((left, right), count) = (wider, count + 1);
            }
            for cell in &rest[..count] {
                pads.push((cell.at, left - cell.column - padded[cell.line].1));
                padded[cell.line] = (cell.at, left - cell.column);
            }
            rest = &rest[count..];
        }
    }
    pads.sort_unstable();
    let (mut text, mut copied) = (String::with_capacity(printed.text.len()), 0);
    for (at, count) in pads {
        text.push_str(&printed.text[std::mem::replace(&mut copied, at)..at]);
        push_spaces(&mut text, count as usize);
    }
    text.push_str(&printed.text[copied..]);
    let mut shift = 0;
    for (line, (_, added)) in printed.lines.iter_mut().zip(padded) {
        (line.start, shift) = (line.start + shift, shift + added as usize);
    }
    Printed { text, ..printed }
}
