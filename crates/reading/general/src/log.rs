//! The nodes that a run writes, in a form that can go back to any earlier point and keep the later ones.
//!
//! Nothing is taken away. Going back writes a jump, and using a known match again a reference to it.
//! Where a run has done neither, the log is the tree.

use bytemuck::Zeroable;
use langyard_syntax::flat::{FieldId, RawNode};

/// In place of a count of descendants: what comes before ends at `start`.
const JUMP: u32 = u32::MAX;
/// Here stand the `end` nodes that end at `start`.
const REFERENCE: u32 = u32::MAX - 1;

#[derive(Default)]
pub struct Log {
    cells: Vec<RawNode>,
    /// The number of nodes so far.
    pub count: u32,
    /// The cells up to here may be needed as they are.
    pinned: usize,
    has_jumps: bool,
}

/// A point of the log, with the number of nodes before it that are meant.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    cells: u32,
    pub count: u32,
}

impl Log {
    pub fn reset(&mut self, room: usize) {
        self.cells.clear();
        self.cells.reserve(room);
        (self.count, self.pinned, self.has_jumps) = (0, 0, false);
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn push(&mut self, node: RawNode) {
        self.cells.push(node);
        self.count += 1;
    }

    #[inline]
    fn end(&self) -> u32 {
        match self.cells.last() {
            Some(last) if last.descendants == JUMP => last.start,
            _ => self.cells.len() as u32,
        }
    }

    /// There must be one.
    #[inline]
    pub fn last(&self) -> RawNode {
        self.cells[self.end() as usize - 1]
    }

    #[inline]
    pub fn mark(&mut self) -> Mark {
        self.pinned = self.cells.len();
        Mark { cells: self.end(), count: self.count }
    }

    #[inline]
    pub fn go_back(&mut self, mark: Mark) {
        self.cells.pop_if(|last| last.descendants == JUMP);
        self.count = mark.count;
        if mark.cells as usize != self.cells.len() {
            self.link(JUMP, mark.cells, 0);
        }
    }

    /// Adds the nodes of a mark once more.
    #[inline]
    pub fn repeat(&mut self, mark: Mark) {
        let Some(inner) = mark.count.checked_sub(1) else { return };
        if inner > 0 {
            self.link(REFERENCE, mark.cells - 1, inner);
        }
        self.cells.push(self.cells[mark.cells as usize - 1]);
        self.count = self.count.saturating_add(mark.count);
    }

    /// Gives the last node a field.
    #[inline]
    pub fn label(&mut self, field: FieldId) {
        let (end, last) = (self.end(), RawNode { field, ..self.last() });
        if end as usize > self.pinned && end as usize == self.cells.len() {
            self.cells[end as usize - 1] = last;
        } else {
            self.link(JUMP, end - 1, 0);
            self.cells.push(last);
        }
    }

    #[inline]
    fn link(&mut self, descendants: u32, start: u32, end: u32) {
        self.cells.push(RawNode { start, end, descendants, ..RawNode::zeroed() });
        self.has_jumps = true;
    }

    pub fn take(&mut self, mark: Mark) -> Vec<RawNode> {
        if !self.has_jumps {
            self.cells.truncate(mark.cells as usize);
            return std::mem::take(&mut self.cells);
        }
        let (mut nodes, mut due) = (bytemuck::zeroed_vec(mark.count as usize), vec![mark]);
        let mut free = nodes.len();
        while let Some(Mark { mut cells, mut count }) = due.pop() {
            while count > 0 {
                cells -= 1;
                let cell = self.cells[cells as usize];
                match cell.descendants {
                    JUMP => cells = cell.start,
                    REFERENCE => {
                        due.push(Mark { cells, count: count - cell.end });
                        (cells, count) = (cell.start, cell.end);
                    }
                    _ => {
                        (free, count) = (free - 1, count - 1);
                        nodes[free] = cell;
                    }
                }
            }
        }
        nodes
    }
}

impl Mark {
    /// The same point, for the nodes after the first so many.
    #[inline]
    pub fn after(self, count: u32) -> Self {
        Self { count: self.count - count, ..self }
    }
}
