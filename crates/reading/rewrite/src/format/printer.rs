//! Decides which groups break, and writes the text.

use super::columns::{self, Cell};
use super::document::{Breaking, Document, Group, Op};
use crate::Concrete;

/// Deeper lines are indented no further, so that the result grows in step with the text.
const MAX_LEVELS: u32 = 100;

pub struct Printed {
    pub text: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub start: usize,
    /// Where its first token stood in the old text, unless it lies in added brackets.
    pub source: Option<usize>,
    pub width: u32,
}

#[derive(Clone, Copy)]
struct Open {
    is_broken: bool,
    indents: bool,
    has_brackets: bool,
    /// Whether all of it fits, so that nothing inside need be measured.
    fits: bool,
}

struct Printer<'a> {
    tree: &'a Concrete<'a>,
    width: u64,
    ending: &'static str,
    printed: Printed,
    cells: Vec<Cell>,
    open: Vec<Open>,
    level: u32,
    /// That with which the line started.
    line_level: u32,
    column: u32,
    /// How many line breaks are due before the next text.
    due: u8,
    /// The last operation that broke a line.
    last_break: Option<u32>,
    added_brackets: usize,
}

pub fn print(tree: &Concrete<'_>, document: &Document, width: u32) -> Printed {
    let mark = tree.text.len() - tree.text.trim_start_matches('\u{feff}').len();
    let mut text = String::with_capacity(tree.text.len() + tree.text.len() / 8);
    text.push_str(&tree.text[..mark]);
    let mut printer = Printer {
        tree,
        width: width.into(),
        ending: tree.line_ending(),
        printed: Printed { text, lines: vec![Line { start: 0, source: Some(0), width: 0 }] },
        cells: Vec::new(),
        open: Vec::new(),
        level: 0,
        line_level: 0,
        column: 0,
        due: 0,
        last_break: None,
        added_brackets: 0,
    };
    for (index, &op) in (0..).zip(&document.ops) {
        printer.run(index, op, &document.groups);
    }
    printer.level = 0;
    printer.write("", 0, 0, None);
    columns::align(printer.printed, &printer.cells, width)
}

impl Printer<'_> {
    #[inline]
    fn run(&mut self, index: u32, op: Op, groups: &[Group]) {
        let (text, is_broken) = (self.tree.text, self.open.last().is_some_and(|it| it.is_broken));
        match op {
            Op::Text { start, end, width, spaces } => {
                self.write(&text[start as usize..end as usize], width, spaces, Some(start));
            }
            Op::Lines { start, end, width, spaces } => {
                self.write(&text[start as usize..end as usize], 0, spaces, Some(start));
                (self.column, self.last_break) = (width, Some(index));
            }
            Op::Open(id) => self.open(index, &groups[id as usize]),
            Op::Close { breaks } => self.close(index, breaks),
            Op::Line if is_broken => self.break_line(index, 1),
            Op::Fill(id)
                if is_broken
                    && !self.fits(&groups[id as usize], self.reach(&groups[id as usize])) =>
            {
                self.break_line(index, 1);
            }
            Op::Break { blank_lines } => self.break_line(index, blank_lines + 1),
            Op::Trailing(token) if is_broken => {
                let token = &self.tree.sites.optional[usize::from(token)];
                self.write(token, token.len() as u32, 0, None);
            }
            Op::Line | Op::Fill(_) | Op::Trailing(_) => {}
            Op::Indent => self.level += 1,
            Op::Dedent => self.level = self.level.saturating_sub(1),
            Op::Column(number) if self.due == 0 => {
                let (line, at) = (self.printed.lines.len() - 1, self.printed.text.len());
                self.cells.push(Cell {
                    number,
                    line,
                    at,
                    column: self.column,
                    level: self.line_level,
                });
            }
            Op::Column(_) => {}
        }
    }

    fn open(&mut self, index: u32, group: &Group) {
        let is_in_flat = self.open.last().is_some_and(|it| it.fits);
        let is_whole = self.last_break.is_none_or(|it| it < group.first_op);
        let fits = is_in_flat
            || is_whole
                && group.breaking != Breaking::Always
                && self.fits(group, self.reach(group));
        let hugs = || is_whole && group.hug.is_some_and(|it| self.fits(group, it));
        let inside = u64::from(self.margin(self.level + 1));
        let (is_broken, spaces) = match group.breaking {
            Breaking::Always => (true, None),
            _ if fits || hugs() => (false, None),
            Breaking::Never => (false, None),
            Breaking::IfTooWide => (!group.needs_brackets || self.has_brackets(), None),
            Breaking::InBrackets(spaces) => (true, Some(spaces)),
            Breaking::InBracketsToFit(spaces) => {
                let helps = inside + group.end - group.start - u64::from(spaces) <= self.width;
                (helps, helps.then_some(spaces))
            }
        };
        if let (Some(spaces), Some([opener, _])) = (spaces, &self.tree.sites.group) {
            self.write(opener, opener.len() as u32, spaces, None);
            self.break_line(index, 1);
            self.added_brackets += 1;
        }
        let indents = is_broken && group.indents;
        self.level += u32::from(indents);
        self.open.push(Open { is_broken, indents, has_brackets: spaces.is_some(), fits });
    }

    fn close(&mut self, index: u32, breaks: bool) {
        let Some(Open { is_broken, indents, has_brackets, .. }) = self.open.pop() else { return };
        self.level = self.level.saturating_sub(indents.into());
        if is_broken && breaks {
            self.break_line(index, 1);
        }
        if let (true, Some([_, closer])) = (has_brackets, &self.tree.sites.group) {
            self.write(closer, closer.len() as u32, 0, None);
            self.added_brackets -= 1;
        }
    }

    fn has_brackets(&self) -> bool {
        self.added_brackets > 0
    }

    fn reach(&self, group: &Group) -> u64 {
        group.reach[usize::from(!self.has_brackets())]
    }

    fn fits(&self, group: &Group, end: u64) -> bool {
        let column = if self.due > 0 { self.margin(self.level) } else { self.column };
        u64::from(column) + end.saturating_sub(group.start) <= self.width
    }

    fn margin(&self, level: u32) -> u32 {
        level.min(MAX_LEVELS) * self.tree.sites.style.indent
    }

    fn break_line(&mut self, index: u32, count: u8) {
        (self.due, self.last_break) = (self.due.max(count), Some(index));
    }

    #[inline]
    fn write(&mut self, text: &str, width: u32, mut spaces: u8, source: Option<u32>) {
        let (margin, is_outside) = (self.margin(self.level), !self.has_brackets());
        let Printed { text: out, lines } = &mut self.printed;
        if self.due > 0 {
            for _ in 0..std::mem::take(&mut self.due) {
                out.push_str(self.ending);
                lines.push(Line { start: out.len(), source: None, width: 0 });
            }
            let line = lines.len() - 1;
            lines[line].source = source.filter(|_| is_outside).map(|it| it as usize);
            match self.tree.sites.style.uses_tabs {
                true => out.extend((0..self.level.min(MAX_LEVELS)).map(|_| '\t')),
                false => push_spaces(out, margin as usize),
            }
            (self.column, self.line_level, spaces) = (margin, self.level, 0);
        }
        push_spaces(out, spaces.into());
        out.push_str(text);
        self.column += width + u32::from(spaces);
        let line = lines.len() - 1;
        lines[line].width = self.column;
    }
}

#[inline]
pub fn push_spaces(out: &mut String, mut count: usize) {
    const SPACES: &str = "                                ";
    while count > 0 {
        out.push_str(&SPACES[..count.min(SPACES.len())]);
        count = count.saturating_sub(SPACES.len());
    }
}
