//! Puts a template in the place of each match.
//!
//! The result is parsed. Where something that was put in is no longer one piece of the tree, it gets
//! brackets and all is written again. So no table of precedence is needed, and any grammar will do.

use std::collections::HashSet;

use langyard_syntax::{Diagnostic, Span};

use super::pattern::{Holes, Pattern};
use super::{Bound, Found, rank};
use crate::concrete::line_ending;
use crate::sites::Role;
use crate::{Concrete, Parse};

/// A hole that is used twice doubles a text at each level of nesting. The result may have this many bytes, and this many for each of the text.
const MAX_BYTES: [usize; 2] = [1 << 20, 50];
const MAX_ROUNDS: usize = 6;

#[derive(Clone, Debug)]
pub struct Template(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Hole(usize),
}

impl Template {
    pub fn new(holes: &Holes<'_>, pattern: &Pattern) -> Result<Self, Box<Diagnostic>> {
        let (mut parts, mut copied) = (Vec::new(), 0);
        for &(span, name, _) in &holes.all {
            let index = pattern.names.iter().position(|it| it == name).ok_or_else(|| {
                let hole = &holes.text[span.range()];
                Diagnostic::error(
                    span,
                    format!("the pattern has no hole that `{hole}` could stand for"),
                )
            })?;
            parts
                .extend([Part::Text(holes.text[copied..span.start].to_owned()), Part::Hole(index)]);
            copied = span.end;
        }
        parts.push(Part::Text(holes.text[copied..].to_owned()));
        Ok(Self(parts))
    }
}

/// A match, and the part of its template, or none for all of it.
type Slot = (usize, Option<usize>);

enum Task<'a> {
    /// Old text, with the matches in it from this one on, and the indentation that its lines lose and get.
    Copy(Span, usize, (&'a str, String)),
    /// A part of the template for a match, with the indentation of the line on which that starts.
    Part(usize, usize, String),
    Close(Slot, usize),
}

struct Writer<'a> {
    tree: &'a Concrete<'a>,
    found: &'a [Found],
    spans: Vec<Span>,
    template: &'a [Part],
    /// The tokens and the comments with line breaks in them.
    long_texts: Vec<Span>,
    ending: &'static str,
    bracketed: HashSet<Slot>,
    out: String,
    /// Where the line that is being written starts.
    line_start: usize,
    /// What could get brackets, and where it went.
    placed: Vec<(Slot, Span)>,
    /// The comments that the template leaves out, each with the start of the line that it goes above.
    rescued: Vec<(usize, Span)>,
}

pub fn rewrite(
    parser: &impl Parse,
    tree: &Concrete<'_>,
    found: &[Found],
    template: &Template,
) -> Result<String, Box<Diagnostic>> {
    let Some(first) = found.first() else { return Ok(tree.text.to_owned()) };
    let tokens =
        (0..tree.nodes.len()).filter(|&it| tree.role(it).is_token()).map(|it| tree.span(it));
    let mut long_texts = Vec::from_iter(
        tokens
            .chain(tree.comments.iter().copied())
            .filter(|it| tree.text[it.range()].contains('\n')),
    );
    long_texts.sort_unstable();
    let mut writer = Writer {
        tree,
        found,
        spans: found.iter().map(|it| it.span).collect(),
        template: &template.0,
        long_texts,
        ending: line_ending(tree.text),
        bracketed: HashSet::new(),
        out: String::new(),
        line_start: 0,
        placed: Vec::new(),
        rescued: Vec::new(),
    };
    let refusal = |why: &str| {
        Box::new(Diagnostic::error(first.span, format!("the file is not rewritten, since {why}")))
    };
    let mut on_trial = Vec::new();
    for round in 0..MAX_ROUNDS {
        if !writer.write() {
            return Err(refusal("it would grow past all bounds"));
        }
        let new = parser.parse(&writer.out);
        let placed = writer.placed.iter().filter(|(slot, span)| {
            let text = &writer.out[span.range()];
            !writer.bracketed.contains(slot)
                && new.as_ref().map_or_else(
                    || writer.may_need_brackets(*slot, text),
                    |it| !is_whole(it, *span),
                )
        });
        let due = Vec::from_iter(placed.map(|it| it.0).filter(|_| tree.sites.group.is_some()));
        // A whole and its hole can each seem torn because the other is. So the hole is first tried in a whole that has brackets.
        if round == 0 && new.is_some() {
            let with_holes =
                HashSet::<usize>::from_iter(due.iter().filter(|it| it.1.is_some()).map(|it| it.0));
            on_trial.extend(due.iter().filter(|it| it.1.is_none() && with_holes.contains(&it.0)));
            writer.bracketed.extend(&on_trial);
            if !on_trial.is_empty() {
                continue;
            }
        }
        let is_settled = due.is_empty() && on_trial.is_empty();
        on_trial.drain(..).for_each(|it: Slot| _ = writer.bracketed.remove(&it));
        match (is_settled, new) {
            (false, _) => writer.bracketed.extend(due),
            (true, None) => break,
            (true, Some(new)) => {
                let text = writer.with_comments();
                let rescued = writer.rescued.len();
                let is_sound = rescued == 0
                    || parser
                        .parse(&text)
                        .is_some_and(|it| it.comments.len() == new.comments.len() + rescued);
                return if is_sound { Ok(text) } else { Err(refusal("a comment would be lost")) };
            }
        }
    }
    Err(refusal("the result would have syntax errors"))
}

/// Whether a span is a node, or neighbours that are not the operands of something larger.
fn is_whole(tree: &Concrete<'_>, span: Span) -> bool {
    let text = &tree.text[span.range()];
    let (start, end) = (span.end - text.trim_start().len(), span.start + text.trim_end().len());
    let is_before = |it: &langyard_syntax::flat::RawNode| {
        (it.start as usize) < start
            || it.start as usize == start && (it.end as usize > end || it.start == it.end)
    };
    let first = tree.nodes.partition_point(is_before);
    let Some(node) = tree.nodes.get(first).filter(|it| it.start as usize == start && start < end)
    else {
        // It is empty, or starts in a string or with a comment.
        return true;
    };
    let parent = tree.parent(first);
    let last = tree.siblings(first..tree.after(parent)).find(|&it| tree.span(it).end >= end);
    let ends_in_comment =
        || tree.comments_in(Span::new(start, end)).last().is_some_and(|it| it.end == end);
    node.end as usize == end
        || last.is_some_and(|it| tree.span(it).end == end)
            && !matches!(tree.role(parent), Role::Infix(_))
        || !tree.site(parent).is_operand
        || ends_in_comment()
}

impl<'a> Writer<'a> {
    /// Returns whether the result is of a bearable size.
    fn write(&mut self) -> bool {
        (self.out, self.line_start, self.placed, self.rescued) = Default::default();
        let mut tasks =
            vec![Task::Copy(Span::new(0, self.tree.text.len()), 0, ("", String::new()))];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Copy(span, from, shift) => self.copy(&mut tasks, span, from, shift),
                Task::Part(index, part, indent) => self.part(&mut tasks, index, part, indent),
                Task::Close(slot, start) => {
                    self.placed.push((slot, Span::new(start, self.out.len())));
                    self.bracket(slot, 1);
                }
            }
            if self.out.len() > MAX_BYTES[0] + MAX_BYTES[1].saturating_mul(self.tree.text.len()) {
                return false;
            }
        }
        true
    }

    fn copy(
        &mut self,
        tasks: &mut Vec<Task<'a>>,
        span: Span,
        from: usize,
        shift: (&'a str, String),
    ) {
        let first = rank(&self.spans, span).max(from);
        let mut inside =
            (first..self.spans.len()).take_while(|&it| self.spans[it].start < span.end);
        let next = inside.find(|&it| self.spans[it].end <= span.end);
        let mut at = span.start;
        for line in self.tree.text[span.start..next.map_or(span.end, |it| self.spans[it].start)]
            .split_inclusive('\n')
        {
            let is_shifted =
                at > span.start && !self.is_in_text(at) && !matches!(line, "\n" | "\r\n");
            match line.strip_prefix(shift.0).filter(|_| is_shifted) {
                Some(rest) => self.out.extend([&shift.1, rest]),
                None => self.out.push_str(line),
            }
            at += line.len();
            if line.ends_with('\n') && !self.is_in_text(at) {
                self.line_start = self.out.len();
            }
        }
        let Some(index) = next else { return };
        if self.line_start == self.out.len() && at > span.start && shift.0.is_empty() {
            self.out.push_str(&shift.1);
        }
        tasks.push(Task::Copy(Span::new(self.spans[index].end, span.end), index + 1, shift));
        self.rescue_comments(index);
        if self.found[index].is_operand {
            self.open(tasks, (index, None));
        }
        tasks.push(Task::Part(index, 0, self.indent()));
    }

    fn part(&mut self, tasks: &mut Vec<Task<'a>>, index: usize, part: usize, indent: String) {
        let holes = &self.found[index].holes;
        let is_empty = |part: Option<&Part>| matches!(part, Some(&Part::Hole(it)) if holes[it].span.is_empty());
        match self.template.get(part) {
            None => {}
            Some(Part::Text(text)) => {
                // An empty run takes a comma with it.
                let mut text = text.as_str();
                let next =
                    if let Some(Part::Text(it)) = self.template.get(part + 2) { it } else { "" };
                if is_empty(part.checked_sub(1).map(|it| &self.template[it])) {
                    text = text.strip_prefix(',').map_or(text, str::trim_start);
                }
                if is_empty(self.template.get(part + 1)) && !next.starts_with(',') {
                    text = text.trim_end().strip_suffix(',').unwrap_or(text);
                    if text.is_empty() && self.out.trim_end().ends_with(',') && part > 0 {
                        self.out.truncate((self.out.trim_end().len() - 1).max(self.line_start));
                    }
                }
                for (number, line) in text.split('\n').enumerate() {
                    if number > 0 {
                        self.out.push_str(self.ending);
                        self.line_start = self.out.len();
                        self.out.push_str(&indent);
                    }
                    self.out.push_str(line.trim_end_matches('\r'));
                }
                tasks.push(Task::Part(index, part + 1, indent));
            }
            Some(&Part::Hole(hole)) => {
                tasks.push(Task::Part(index, part + 1, indent));
                let bound = &holes[hole];
                if self.operand(bound).is_some() {
                    self.open(tasks, (index, Some(part)));
                }
                let is_long = self.tree.text[bound.span.range()].contains('\n');
                let shift = if is_long {
                    (self.old_indent(bound.span.start), self.indent())
                } else {
                    Default::default()
                };
                tasks.push(Task::Copy(bound.span, index + 1, shift));
            }
        }
    }

    fn operand(&self, bound: &Bound) -> Option<usize> {
        let mut same = bound.nodes.clone().take_while(|&it| self.tree.span(it) == bound.span);
        same.find(|&it| self.tree.site(it).is_operand)
    }

    /// Where the result does not parse, all that has operators is tried in brackets.
    fn may_need_brackets(&self, (index, part): Slot, text: &str) -> bool {
        match part.map(|it| &self.template[it]) {
            Some(&Part::Hole(hole)) => self
                .operand(&self.found[index].holes[hole])
                .is_some_and(|it| matches!(self.tree.role(it), Role::Infix(_))),
            _ => text.contains(' ') && !text.contains('\n'),
        }
    }

    fn open(&mut self, tasks: &mut Vec<Task<'a>>, slot: Slot) {
        self.bracket(slot, 0);
        tasks.push(Task::Close(slot, self.out.len()));
    }

    fn bracket(&mut self, slot: Slot, side: usize) {
        let pair = self.tree.sites.group.as_ref().filter(|_| self.bracketed.contains(&slot));
        self.out.extend(pair.map(|it| it[side].as_str()));
    }

    fn rescue_comments(&mut self, index: usize) {
        let Found { span, holes, .. } = &self.found[index];
        let used = self
            .template
            .iter()
            .filter_map(|it| if let Part::Hole(it) = it { Some(holes[*it].span) } else { None });
        let mut kept = Vec::from_iter(used.chain([Span::new(span.end, span.end)]));
        kept.sort_unstable();
        let mut from = span.start;
        for part in kept {
            let lost = self.tree.comments_in(Span::new(from, part.start.max(from)));
            self.rescued.extend(lost.iter().map(|&it| (self.line_start, it)));
            from = from.max(part.end);
        }
    }

    fn with_comments(&self) -> String {
        let (mut text, mut copied) = (String::with_capacity(self.out.len()), 0);
        for &(line_start, comment) in &self.rescued {
            text.push_str(&self.out[std::mem::replace(&mut copied, line_start)..line_start]);
            text.extend([
                indentation(&self.out[line_start..]),
                &self.tree.text[comment.range()],
                self.ending,
            ]);
        }
        text + &self.out[copied..]
    }

    fn is_in_text(&self, at: usize) -> bool {
        let before = &self.long_texts[..self.long_texts.partition_point(|it| it.start < at)];
        before.last().is_some_and(|it| it.end > at)
    }

    fn indent(&self) -> String {
        indentation(&self.out[self.line_start..]).to_owned()
    }

    fn old_indent(&self, at: usize) -> &'a str {
        indentation(&self.tree.text[self.tree.text[..at].rfind('\n').map_or(0, |it| it + 1)..])
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
