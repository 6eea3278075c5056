//! Writes the text with all its matches replaced, and notes where everything went.

use std::collections::HashSet;
use std::rc::Rc;

use langyard_syntax::Span;

use super::template::{Fitted, Template};
use super::{Found, rank};
use crate::Concrete;
use crate::concrete::{indentation, is_in_word};

/// A hole that is used twice doubles a text at each level of nesting. The result may have this many bytes, and this many for each of the text.
const MAX_BYTES: [usize; 2] = [1 << 20, 50];

/// A match, and one of the template's holes, or none for all of it.
pub type Slot = (usize, Option<usize>);

/// The indentation that lines lose, and that which they get.
type Shift<'a> = (&'a str, Rc<str>);

enum Task<'a> {
    /// Old text, with the matches in it from this one on.
    Copy(Span, usize, Shift<'a>),
    /// A text of the template and the hole after it, with the indentation of the line on which the match starts.
    Part(usize, usize, Rc<str>),
    Open(Slot),
    Close(Slot),
}

pub struct Writer<'a> {
    tree: &'a Concrete<'a>,
    template: &'a Template,
    pub fitted: Vec<Fitted<'a>>,
    spans: Vec<Span>,
    /// Where the lines of the old text start, but for those inside a token or a comment.
    line_starts: Vec<usize>,
    ending: &'static str,
    pub bracketed: HashSet<Slot>,
    /// The lines of the template that lie in a string, by the number of their text and their own.
    pub unindented: HashSet<[usize; 2]>,
    pub written: Written,
}

#[derive(Default)]
pub struct Written {
    pub text: String,
    line_start: usize,
    open: Vec<usize>,
    pub placed: Vec<(Slot, Span)>,
    /// The old text outside all matches, each piece with where it now starts.
    pub context: Vec<(Span, usize)>,
    /// Where lines of the template have been indented.
    pub indented: Vec<([usize; 2], usize)>,
    /// The comments that the template leaves out, each with the start of the line that it goes above.
    pub rescued: Vec<(usize, Span)>,
}

impl<'a> Writer<'a> {
    pub fn new(tree: &'a Concrete<'a>, found: &'a [Found], template: &'a Template) -> Self {
        let (text, ending) = (tree.text, tree.line_ending());
        let tokens = tree.tokens(0..tree.nodes.len()).map(|it| tree.span(it));
        let mut whole = Vec::from_iter(tokens.chain(tree.comments.iter().copied()));
        whole.sort();
        let is_outside = |&at: &usize| {
            whole[..whole.partition_point(|it| it.start < at)].last().is_none_or(|it| it.end <= at)
        };
        let starts = text.match_indices(&ending[ending.len() - 1..]).map(|it| it.0 + 1);
        let line_starts = Vec::from_iter([0].into_iter().chain(starts.filter(is_outside)));
        // What is deleted takes its line with it, if it has that to itself.
        let span_of = |found: &Found| {
            let next = line_starts.partition_point(|&it| it <= found.span.start);
            let end =
                line_starts.get(line_starts.partition_point(|&it| it < found.span.end)).copied();
            let line = Span::new(line_starts[next - 1], end.unwrap_or(text.len()));
            let is_alone = || {
                text[line.start..found.span.start].trim_end().is_empty()
                    && matches!(text[found.span.end..line.end].trim(), "" | ";")
            };
            if template.is_empty() && is_alone() { line } else { found.span }
        };
        let (spans, fitted) = found.iter().map(|it| (span_of(it), template.fit(tree, it))).unzip();
        let (bracketed, unindented, written) = Default::default();
        Self { tree, template, fitted, spans, line_starts, ending, bracketed, unindented, written }
    }

    /// Returns whether the result is of a bearable size.
    pub fn write(&mut self) -> bool {
        self.written = Written::default();
        let mut tasks = vec![Task::Copy(Span::new(0, self.tree.text.len()), 0, Shift::default())];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Copy(span, from, shift) => self.copy(&mut tasks, span, from, shift),
                Task::Part(index, part, indent) => self.part(&mut tasks, index, part, indent),
                Task::Open(slot) => {
                    self.bracket(slot, 0);
                    self.written.open.push(self.written.text.len());
                }
                Task::Close(slot) => {
                    let start = self.written.open.pop().unwrap_or_default();
                    self.written.placed.push((slot, Span::new(start, self.written.text.len())));
                    self.bracket(slot, 1);
                }
            }
            if self.written.text.len()
                > MAX_BYTES[0] + MAX_BYTES[1].saturating_mul(self.tree.text.len())
            {
                return false;
            }
        }
        true
    }

    fn copy(&mut self, tasks: &mut Vec<Task<'a>>, span: Span, from: usize, shift: Shift<'a>) {
        let first = rank(&self.spans, span).max(from);
        let mut inside =
            (first..self.spans.len()).take_while(|&it| self.spans[it].start < span.end);
        let next =
            inside.find(|&it| self.spans[it].start >= span.start && self.spans[it].end <= span.end);
        let (text, end) = (self.tree.text, next.map_or(span.end, |it| self.spans[it].start));
        let [first_line, last_line] =
            [span.start, end].map(|at| self.line_starts.partition_point(|&it| it <= at));
        let mut at = span.start;
        for line in first_line..=last_line {
            let line_end = if line < last_line { self.line_starts[line] } else { end };
            let is_shifted = line > first_line && !text[at..].starts_with(['\r', '\n']);
            if let Some(rest) = text[at..line_end].strip_prefix(shift.0).filter(|_| is_shifted) {
                self.written.text.push_str(&shift.1);
                at = line_end - rest.len();
            }
            self.push(&text[at..line_end], at == span.start && self.written.open.is_empty());
            if self.written.open.is_empty() {
                self.written
                    .context
                    .push((Span::new(at, line_end), self.written.text.len() - (line_end - at)));
            }
            if line < last_line {
                self.written.line_start = self.written.text.len();
            }
            at = line_end;
        }
        let Some(index) = next else { return };
        self.rescue_comments(index);
        let indent = if self.template.has_line_breaks() { self.indent() } else { Rc::default() };
        tasks.push(Task::Copy(Span::new(self.spans[index].end, span.end), index + 1, shift));
        tasks.extend([
            Task::Close((index, None)),
            Task::Part(index, 0, indent),
            Task::Open((index, None)),
        ]);
    }

    fn part(&mut self, tasks: &mut Vec<Task<'a>>, index: usize, part: usize, indent: Rc<str>) {
        for (number, line) in self.fitted[index].texts[part].split('\n').enumerate() {
            if number > 0 {
                let written = &mut self.written;
                written.text.push_str(self.ending);
                written.line_start = written.text.len();
                if !indent.is_empty() && !self.unindented.contains(&[part, number]) {
                    written.indented.push(([part, number], written.line_start));
                    written.text.push_str(&indent);
                }
            }
            self.push(line.trim_end_matches('\r'), part + number == 0);
        }
        let Some(&(bound, all)) = self.fitted[index].holes.get(part) else { return };
        let [first, last] =
            [all.start, all.end].map(|at| self.line_starts.partition_point(|&it| it <= at));
        let shift = match first < last {
            true => (indentation(&self.tree.text[self.line_starts[first - 1]..]), self.indent()),
            false => Shift::default(),
        };
        let (slot, copy) = ((index, Some(part)), |start, end| {
            Task::Copy(Span::new(start, end), index + 1, shift.clone())
        });
        tasks.extend([
            Task::Part(index, part + 1, indent),
            copy(bound.span.end, all.end),
            Task::Close(slot),
        ]);
        tasks.extend([
            copy(bound.span.start, bound.span.end),
            Task::Open(slot),
            copy(all.start, bound.span.start),
        ]);
    }

    /// Keeps two tokens apart. Inside a template, words may be meant to join, as in `get_$A`.
    fn push(&mut self, text: &str, is_at_edge: bool) {
        let out = &mut self.written.text;
        let is_at_edge = is_at_edge
            || self.written.open.len() == 1 && self.written.open[0] == out.len()
            || self.written.open == [out.len(); 2];
        if let (Some(&left), Some(&right)) = (out.as_bytes().last(), text.as_bytes().first())
            && self.tree.sites.skips_spaces
            && self.tree.would_join(left, right)
            && (is_at_edge || !is_in_word(left))
        {
            out.push(' ');
        }
        out.push_str(text);
    }

    fn bracket(&mut self, slot: Slot, side: usize) {
        let pair = self.tree.sites.group.as_ref().filter(|_| self.bracketed.contains(&slot));
        self.written.text.extend(pair.map(|it| it[side].as_str()));
    }

    fn rescue_comments(&mut self, index: usize) {
        let (span, holes) = (self.spans[index], self.fitted[index].holes.iter().map(|it| it.1));
        let mut kept = Vec::from_iter(holes.chain([Span::new(span.end, span.end)]));
        kept.sort_unstable();
        let mut from = span.start;
        for part in kept {
            let lost = self.tree.comments_in(Span::new(from, part.start.max(from)));
            self.written.rescued.extend(lost.iter().map(|&it| (self.written.line_start, it)));
            from = from.max(part.end);
        }
    }

    pub fn with_comments(&self) -> String {
        let out = &self.written.text;
        let (mut text, mut copied) = (String::with_capacity(out.len()), 0);
        for &(line_start, comment) in &self.written.rescued {
            text.push_str(&out[std::mem::replace(&mut copied, line_start)..line_start]);
            text.extend([
                indentation(&out[line_start..]),
                &self.tree.text[comment.range()],
                self.ending,
            ]);
        }
        text + &out[copied..]
    }

    fn indent(&self) -> Rc<str> {
        indentation(&self.written.text[self.written.line_start..]).into()
    }
}
