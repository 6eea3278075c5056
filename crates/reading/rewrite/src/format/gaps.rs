//! What stands between two tokens: a blank or none, a place to break, blank lines and comments.

use langyard_syntax::Span;

use super::document::{Group, Op};
use super::layout::{Breaks, Kind, Layout};
use crate::concrete::count_line_breaks;
use crate::sites::{Gap, Role};

/// What the nodes since the last token want of the next gap.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    /// That of the token itself.
    pub after: Gap,
    /// The frame that may break there.
    pub line: Option<usize>,
    pub is_element: bool,
    pub is_hard: bool,
    /// Whether the break waits until after a terminator.
    pub is_put_off: bool,
    pub ends_node: bool,
    pub starts_block: bool,
    pub is_after_block: bool,
    pub is_apart: bool,
    pub follows_apart: bool,
    pub column: Option<u8>,
    /// Whether a comment stands in the gap.
    pub has_comment: bool,
    /// The spaces that are left to write, if the rest has been.
    pub written: Option<u8>,
}

impl Layout<'_> {
    pub fn wish_line(&mut self) {
        if self.wishes.line.is_none() && self.frames.len() == self.fresh {
            self.wishes.line = self.fresh.checked_sub(1);
        }
    }

    pub fn wish_element(&mut self) {
        self.wishes.is_element = self.wishes.line.is_none() && !self.follows(Role::Opener);
        if self.wishes.is_element {
            self.wish_line();
        }
    }

    /// Writes the gap, but for the spaces, which it returns. Where formatting is off, there is nothing to write.
    #[inline]
    pub fn gap_before(&mut self, node: usize) -> Option<u8> {
        let start = self.tree.nodes[node].start as usize;
        let Wishes { line, is_hard, starts_block, has_comment, written, .. } = self.wishes;
        // Most gaps have at most a space, and nothing is wished of them but that.
        let is_plain = !(is_hard | starts_block | has_comment | self.is_cautious)
            && line.is_none()
            && written.is_none();
        if !is_plain
            || start.wrapping_sub(self.cursor) > 1
            || self.last.is_none()
            || self.comment_before(start).is_some()
        {
            return self.any_gap_before(node);
        }
        self.start_frames();
        Some(self.is_spaced(node, start).into())
    }

    #[inline]
    fn start_frames(&mut self) {
        let first_op = self.document.ops.len() as u32;
        self.frames[self.fresh..].iter_mut().for_each(|it| it.first_op = first_op);
    }

    fn any_gap_before(&mut self, node: usize) -> Option<u8> {
        let (site, start) = (self.tree.site(node), self.tree.nodes[node].start as usize);
        if self.comment_before(start).is_some() {
            self.comments(start, site.role == Role::Closer);
        }
        if start < self.cursor {
            return None;
        }
        let Wishes { is_hard, has_comment, line, .. } = self.wishes;
        let mut spaces = 0;
        if let Some(left) = self.wishes.written {
            spaces = left;
        } else if is_hard && !has_comment && self.is_terminator(node) {
            self.wishes.is_put_off = true;
        } else if is_hard || self.has_blank_line(start, site.role) || self.must_break(start) {
            self.start_line(start, site.role == Role::Closer);
        } else if self.last.is_some() || has_comment {
            spaces = u8::from(self.is_spaced(node, start));
            let is_joined = self.wishes.is_element && spaces == 0;
            if let Some(frame) = line.filter(|_| !is_joined && site.role != Role::Closer) {
                self.line(frame, start);
            }
        }
        self.start_frames();
        if self.wishes.starts_block {
            let column = self.column(start);
            self.blocks
                .iter_mut()
                .rev()
                .map_while(|it| it.is_none().then_some(it))
                .for_each(|it| *it = Some(column));
        }
        Some(spaces)
    }

    fn is_terminator(&self, node: usize) -> bool {
        // Where line breaks count, the one that was asked for is in the text.
        matches!(self.tree.role(node), Role::Terminator | Role::Separator)
            && self.context.breaks == Breaks::Freely
            && self.last.is_some()
            && !self.follows(Role::Opener)
    }

    #[inline]
    fn line_breaks_to(&self, start: usize) -> usize {
        count_line_breaks(&self.tree.text.as_bytes()[self.cursor..start])
    }

    #[inline]
    fn has_blank_line(&self, start: usize, role: Role) -> bool {
        start > self.cursor + 1
            && self.follows(Role::Separator)
            && role != Role::Closer
            && self.context.breaks == Breaks::Freely
            && self.line_breaks_to(start) > 1
    }

    /// A comment that ends its line may do so because it must.
    #[inline]
    fn must_break(&self, start: usize) -> bool {
        (self.wishes.has_comment || self.is_cautious)
            && self.line_breaks_to(start) > 0
            && (self.wishes.has_comment || self.context.breaks == Breaks::Freely)
    }

    #[inline]
    fn is_spaced(&self, node: usize, start: usize) -> bool {
        let (site, was_spaced) = (self.tree.site(node), start > self.cursor);
        let wish = match self.wishes.after.max(site.before) {
            _ if self.is_cautious => Gap::Kept,
            _ if self.wishes.has_comment => site.before.max(Gap::Spaced),
            Gap::Space if site.list.applies && self.follows_value() => Gap::Tight,
            wish => wish,
        };
        match wish {
            Gap::Space | Gap::Spaced => true,
            Gap::Kept => was_spaced,
            Gap::Tight | Gap::Glued => was_spaced && self.would_join(start),
        }
    }

    fn follows_value(&self) -> bool {
        let is_value = |it: u8| !it.is_ascii_punctuation() || b"_)]}>\"'`".contains(&it);
        let Some(last) = self.last.map(|it| self.tree.site(it)) else { return false };
        let byte = self.tree.text.as_bytes()[self.cursor - 1];
        is_value(byte)
            && (byte != b'>' || last.role == Role::Closer)
            && (!last.is_keyword || self.wishes.ends_node)
    }

    /// Whether two tokens would be read as others without the blank between them.
    fn would_join(&self, start: usize) -> bool {
        let text = self.tree.text.as_bytes();
        let (left, right) = (text[self.cursor - 1], text[start]);
        let is_number =
            || self.last.is_some_and(|it| self.tree.text_of(it).as_bytes()[0].is_ascii_digit());
        self.tree.would_join(left, right)
            || right == b'.' && is_number()
            || left == b'.' && right.is_ascii_digit()
    }

    fn line(&mut self, index: usize, start: usize) {
        let breaks = self.context_of(index).breaks;
        if breaks == Breaks::Never
            || self.is_cautious
            || matches!(self.frames[index].kind, Kind::Block { .. } | Kind::Statement | Kind::Apart)
        {
            return;
        }
        self.open(index);
        let frame = &mut self.frames[index];
        frame.item.take().inspect(|&item| self.document.end(item));
        self.document.may_break(breaks == Breaks::InAddedBrackets);
        frame.lines += 1;
        let is_edge =
            matches!(frame.kind, Kind::Brackets(_)) && frame.lines == 1 && !frame.list.hangs;
        frame.item = (frame.fills && !is_edge).then(|| self.document.group(Group::default()));
        self.document.ops.push(frame.item.map_or(Op::Line, Op::Fill));
        if frame.list.stays && frame.lines == 1 && self.line_breaks_to(start) > 0 {
            self.document.force();
        }
    }

    /// Breaks the line before the token or the comment at `start`.
    fn start_line(&mut self, start: usize, is_closer: bool) {
        if self.last.is_none() && !self.wishes.has_comment {
            return;
        }
        let (wishes, sites) = (self.wishes, self.tree.sites);
        // A line that goes on is indented, but for one in brackets that only the layout looks into.
        let is_in_block = self.fresh > 1
            && matches!(self.frames[self.fresh - 1].kind, Kind::Block { indents: false, .. });
        if let Some(index) =
            self.fresh.checked_sub(1 + usize::from(is_in_block)).filter(|_| !is_closer)
        {
            match self.frames[index].kind {
                Kind::Brackets(_)
                    if !sites.has_indentation || self.context.breaks == Breaks::Freely =>
                {
                    self.open(index)
                }
                Kind::Node | Kind::Group(_) | Kind::Infix(_) | Kind::Chain { .. }
                    if !wishes.is_hard && !wishes.is_after_block && !is_in_block =>
                {
                    self.open(index);
                    self.frames[index].lines += 1;
                }
                _ => {}
            }
        }
        let is_at_margin = self.blocks.is_empty() && self.bracket_depth == 0;
        let most = if is_at_margin { sites.style.blank_lines } else { 1 };
        let is_first = self.follows(Role::Opener) && !wishes.has_comment;
        let blank_lines = match wishes.is_apart && self.last.is_some() && !wishes.starts_block {
            _ if is_closer || is_first => 0,
            is_apart if is_apart || wishes.follows_apart => most,
            _ => self.line_breaks_to(start).saturating_sub(1).min(most.into()) as u8,
        };
        (self.wishes.is_apart, self.wishes.follows_apart) = (false, false);
        self.document.hard_break(blank_lines);
    }

    #[inline]
    pub fn comment_before(&self, limit: usize) -> Option<Span> {
        self.tree.comments.get(self.next_comment).copied().filter(|it| it.start < limit)
    }

    /// Writes those before a token.
    #[cold]
    pub fn comments(&mut self, limit: usize, is_closer: bool) {
        // Blank lines around a definition go before the comments that belong to it.
        let is_apart = std::mem::take(&mut self.wishes.is_apart);
        let mut own_start = limit;
        for comment in self.tree.comments_in(Span::new(self.cursor.min(limit), limit)).iter().rev()
        {
            let after = count_line_breaks(&self.tree.text.as_bytes()[comment.end..own_start]);
            if !is_apart || after > 1 || !self.starts_line(comment.start) {
                break;
            }
            own_start = comment.start;
        }
        while let Some(comment) = self.comment_before(limit) {
            self.wishes.is_apart = is_apart && comment.start == own_start;
            self.wishes.is_after_block |= is_closer;
            self.comment(comment);
        }
        self.wishes.is_apart = is_apart && own_start == limit;
    }

    /// Writes those that are on the last line of the block that ends, or indented as that is.
    pub fn comments_of_block(&mut self, limit: usize) {
        let column = self.blocks.last().copied().flatten().unwrap_or(usize::MAX);
        while let Some(comment) = self.comment_before(limit)
            && (!self.starts_line(comment.start) || self.column(comment.start) >= column)
        {
            self.comment(comment);
        }
    }

    fn comment(&mut self, mut comment: Span) {
        let text = self.tree.text;
        self.next_comment += 1;
        if comment.start < self.cursor {
            return;
        }
        let (own, rest) = (&text[comment.range()], &text[comment.end..]);
        let ends_line = rest
            .trim_start_matches([' ', '\t'])
            .chars()
            .next()
            .is_none_or(|it| matches!(it, '\n' | '\r'));
        let mut spaces = 0;
        if self.line_breaks_to(comment.start) > 0 {
            self.start_line(comment.start, false);
            (self.wishes.is_hard, self.wishes.line) = (self.wishes.is_hard && ends_line, None);
        } else if self.last.is_some() || self.wishes.has_comment {
            // A single sign is more likely a comma that means nothing.
            let is_sign = own.len() == 1 && comment.start == self.cursor;
            let is_first = self.follows(Role::Opener)
                && self.wishes.after == Gap::Glued
                && !self.wishes.has_comment;
            spaces = match ends_line || self.wishes.is_hard {
                _ if is_sign => 0,
                true => self.tree.sites.style.comment_gap,
                false => u8::from(!is_first),
            };
            if !(is_sign || ends_line || self.wishes.is_hard) {
                self.wishes.line.take().inspect(|&frame| self.line(frame, comment.start));
            }
        }
        if is_switch(own, "off") {
            let mut later = self.tree.comments[self.next_comment..].iter();
            let on = later.find(|it| is_switch(&text[it.range()], "on"));
            comment.end = on.map_or(text.trim_end().len(), |it| it.end);
        }
        if spaces > 0 || !self.starts_line(comment.start) || !self.shifted_lines(comment) {
            self.document.any_text(comment, spaces, text);
        }
        (self.cursor, self.wishes.has_comment) = (comment.end, true);
    }

    /// Writes lines as they are, but at the indentation of their place, if none is indented less than the first.
    fn shifted_lines(&mut self, span: Span) -> bool {
        let (tree, text) = (self.tree, self.tree.text);
        if !text[span.range()].contains('\n') {
            return false;
        }
        let margin = &text[span.start - self.column(span.start)..span.start];
        let tokens = tree.tokens(self.last.unwrap_or(0)..tree.nodes.len()).map(|it| tree.span(it));
        let mut tokens = tokens.take_while(|it| it.start < span.end).peekable();
        let (mut lines, mut start) = (Vec::new(), span.start);
        for end in
            text[span.range()].match_indices('\n').map(|it| span.start + it.0).chain([span.end])
        {
            while tokens.next_if(|it| it.end <= end).is_some() {}
            if tokens.peek().is_some_and(|it| it.start < end) {
                continue;
            }
            let line = text[start..end].trim_end_matches('\r');
            let rest = if lines.is_empty() || line.trim().is_empty() {
                Some(line.trim_start())
            } else {
                line.strip_prefix(margin)
            };
            let Some(rest) = rest else { return false };
            lines.push(Span::new(start + line.len() - rest.len(), start + line.len()));
            start = end + 1;
        }
        let mut breaks = 0_u8;
        for line in lines {
            if !line.is_empty() {
                breaks.checked_sub(1).inspect(|&blank_lines| self.document.hard_break(blank_lines));
                self.document.any_text(line, 0, text);
                breaks = 0;
            }
            breaks = breaks.saturating_add(1);
        }
        true
    }

    pub fn end_of_text(&mut self) {
        let (text, sites) = (self.tree.text, self.tree.sites);
        self.comments(text.len(), false);
        let may_break = sites.skips_line_breaks || sites.has_lines || self.wishes.is_hard;
        if self.last.is_some() || self.wishes.has_comment {
            match may_break || self.line_breaks_to(text.len().max(self.cursor)) > 0 {
                true => self.document.hard_break(0),
                false => self.document.may_break(false),
            }
        }
    }

    fn starts_line(&self, at: usize) -> bool {
        let before = self.tree.text[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    /// How far a line is indented, if it starts at `at`.
    fn column(&self, at: usize) -> usize {
        let indent = at - self.tree.text[..at].trim_end_matches([' ', '\t']).len();
        if self.starts_line(at) { indent } else { usize::MAX }
    }
}

/// `format: off`, or `fmt: off` as other tools have it, between any signs.
fn is_switch(comment: &str, state: &str) -> bool {
    let words = comment.trim_matches(|it: char| it.is_ascii_punctuation() || it == ' ');
    let rest = words.strip_prefix("format:").or_else(|| words.strip_prefix("fmt:"));
    rest.is_some_and(|it| it.trim_start() == state)
}
