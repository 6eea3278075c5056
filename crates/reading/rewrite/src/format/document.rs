//! Texts and the places between them where a line may break, as one flat list.
//!
//! This is Wadler's algebra, measured as Oppen does: while the list is written, each group learns how
//! wide it is up to the next place after it where a line could break. So the printer never looks ahead.
//! A group opens at its first break and not at its first text, so most nodes need none.

use langyard_syntax::Span;
use unicode_width::UnicodeWidthStr;

/// A break that must be made counts as this many columns, so that nothing around it fits.
const FORCED: u64 = 1 << 32;

pub type GroupId = u32;

#[derive(Clone, Copy)]
pub enum Op {
    /// A part of the old text.
    Text {
        start: u32,
        end: u32,
        width: u32,
        spaces: u8,
    },
    /// The same, with line breaks in it. The width is that of its last line.
    Lines {
        start: u32,
        end: u32,
        width: u32,
        spaces: u8,
    },
    Open(GroupId),
    /// Ends the innermost group, with a break if that is broken.
    Close {
        breaks: bool,
    },
    /// A break if the innermost group is broken.
    Line,
    /// The same, but only if this, the next item, does not fit.
    Fill(GroupId),
    Break {
        blank_lines: u8,
    },
    /// One of the optional tokens, if the innermost group is broken.
    Trailing(u8),
    Indent,
    Dedent,
    /// The next text belongs in this column of a table.
    Column(u8),
}

#[derive(Clone, Copy, Default)]
pub struct Group {
    /// If a line has broken since this operation, so does the group.
    pub first_op: u32,
    /// Where it opens and where it closes, if all the text were on one line.
    pub start: u64,
    pub end: u64,
    /// Where a line could next break: if the brackets of a break are there, and if they are not.
    pub reach: [u64; 2],
    /// It stays flat if this much fits, and lets the block at its end break.
    pub hug: Option<u64>,
    pub indents: bool,
    /// Whether it can break only in brackets that are added for that.
    pub needs_brackets: bool,
    pub breaking: Breaking,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Breaking {
    #[default]
    IfTooWide,
    Never,
    Always,
    /// With added brackets, after this many spaces.
    InBrackets(u8),
    /// The same, but only if it then fits.
    InBracketsToFit(u8),
}

#[derive(Default)]
pub struct Document {
    pub ops: Vec<Op>,
    pub groups: Vec<Group>,
    /// The width of all so far.
    pub position: u64,
    /// The groups that have closed and do not know each reach yet.
    waiting: [Vec<GroupId>; 2],
}

impl Document {
    #[inline]
    pub fn text(&mut self, span: Span, width: u32, spaces: u8, source: &[u8]) {
        self.position += u64::from(width) + u64::from(spaces);
        if let Some(Op::Text { end, width: so_far, .. }) = self.ops.last_mut()
            && *end as usize + usize::from(spaces) == span.start
            && (spaces == 0 || spaces == 1 && source[*end as usize] == b' ')
        {
            (*end, *so_far) = (span.end as u32, *so_far + width + u32::from(spaces));
        } else {
            let (start, end) = (span.start as u32, span.end as u32);
            self.ops.push(Op::Text { start, end, width, spaces });
        }
    }

    /// For any text. If it has several lines, this returns the position at which the first ends.
    pub fn any_text(&mut self, span: Span, spaces: u8, source: &str) -> Option<u64> {
        let (text, bytes) = (&source[span.range()], &source.as_bytes()[span.range()]);
        let Some(first_end) = memchr::memchr2(b'\n', b'\r', bytes) else {
            self.text(span, width_of(text), spaces, source.as_bytes());
            return None;
        };
        self.position += u64::from(width_of(&text[..first_end])) + u64::from(spaces);
        let position = self.position;
        self.may_break(false);
        self.force();
        let width = width_of(text.rsplit(['\n', '\r']).next().unwrap_or_default());
        self.ops.push(Op::Lines { start: span.start as u32, end: span.end as u32, width, spaces });
        Some(position)
    }

    pub fn group(&mut self, group: Group) -> GroupId {
        self.groups.push(Group { start: self.position, ..group });
        self.groups.len() as GroupId - 1
    }

    pub fn open(&mut self, group: Group) -> GroupId {
        let id = self.group(group);
        self.ops.push(Op::Open(id));
        id
    }

    /// Notes the end of a group, with or without an operation for it.
    pub fn end(&mut self, id: GroupId) {
        self.groups[id as usize].end = self.position;
        self.waiting.iter_mut().for_each(|it| it.push(id));
    }

    /// Notes a place where a line could break, or could only in added brackets.
    #[inline]
    pub fn may_break(&mut self, needs_brackets: bool) {
        self.settle(self.position, needs_brackets);
    }

    /// The same, after a token that is there only if it does.
    pub fn trailing(&mut self, token: u8, width: usize, needs_brackets: bool) {
        self.settle(self.position + width as u64, needs_brackets);
        self.ops.push(Op::Trailing(token));
    }

    pub fn hard_break(&mut self, blank_lines: u8) {
        self.may_break(false);
        self.force();
        self.ops.push(Op::Break { blank_lines });
    }

    /// Breaks all groups that are open.
    pub fn force(&mut self) {
        self.position += FORCED;
    }

    #[inline]
    fn settle(&mut self, reach: u64, needs_brackets: bool) {
        for (index, waiting) in self.waiting.iter_mut().enumerate() {
            if index == 0 || !needs_brackets {
                waiting.drain(..).for_each(|id| self.groups[id as usize].reach[index] = reach);
            }
        }
    }
}

/// In the columns of a terminal.
#[inline]
pub fn width_of(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.width() }) as u32
}
