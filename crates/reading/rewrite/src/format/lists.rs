//! Brackets: those of the text, and those that a break needs.

use super::document::{Breaking, Group};
use super::layout::{Breaks, Context, Kind, Layout};
use crate::sites::{Gap, List, Role};

/// What is known so far of a span that can get brackets.
pub struct Bracketing {
    node: usize,
    /// What it holds, without the brackets that it had.
    inner: usize,
    is_list: bool,
    /// How many of the text's own brackets are open around it.
    pub depth: usize,
    /// How many breaks its loosest operators have.
    pub own_lines: u32,
    /// Where the first brackets inside it open.
    first_inner: Option<u64>,
    spaces: u8,
}

impl Layout<'_> {
    pub fn open_brackets(&mut self, opener: usize) {
        self.token(opener);
        let (tree, end) = (self.tree, self.frames.last().map_or(0, |it| it.end));
        let list = &tree.site(opener).list;
        self.push(Kind::Brackets(opener), opener);
        let index = self.frames.len() - 1;
        (self.frames[index].end, self.frames[index].first_op) =
            (end, self.document.ops.len() as u32);
        self.bracket_depth += 1;
        (self.context.is_in_brackets, self.context.takes_lines) = (true, list.takes_lines);
        if list.frees {
            self.context.breaks = Breaks::Freely;
        }
        self.fresh = index + 1;
        if tree.role(opener + 1) == Role::Closer
            && self.comment_before(tree.span(opener + 1).start).is_none()
        {
            return self.wishes.after = Gap::Glued;
        }
        if let Some(bracketing) = self.bracketings.last_mut().filter(|_| list.frees) {
            bracketing.first_inner.get_or_insert(self.document.position);
        }
        if !list.hangs {
            self.wish_line();
        }
        if let Some(kinds) = list.fills.as_ref().filter(|it| !it.is_empty()) {
            let is_uniform = self
                .items(opener)
                .all(|it| tree.site(it).kind.is_some_and(|it| kinds.contains(&it)));
            self.frames[index].fills = is_uniform;
        }
        if list.packs {
            self.push(Kind::Packed, opener);
            self.frames[index + 1].end = end;
        }
    }

    pub fn close_brackets(&mut self, closer: usize) {
        let (tree, span) = (self.tree, self.tree.span(closer));
        let is_packed = self.frames.last().is_some_and(|it| it.kind == Kind::Packed);
        let index = self.frames.len() - 1 - usize::from(is_packed);
        let Kind::Brackets(opener) = self.frames[index].kind else { return self.token(closer) };
        let (list, is_empty) = (self.frames[index].list, opener + 1 == closer);
        let has_comments = self.comment_before(span.start).is_some();
        let is_free = self.context.breaks != Breaks::Never;
        let mut is_forced = false;
        if is_free
            && !is_empty
            && span.start >= self.cursor
            && !self.is_cautious
            && (list.trailing.is_some() || list.has_rows || has_comments)
        {
            let separators = self.separators(opener + 1..closer);
            let is_broken = || tree.text[self.cursor..span.start].contains(['\n', '\r']);
            // A last separator asks for a line for each item, unless it is what makes a list of one.
            let asks = list.trailing.is_some()
                && self.follows(Role::Separator)
                && (separators > 1 || !tree.minds_lone_separator(closer) || is_broken());
            is_forced = asks
                || has_comments && separators > 0 && is_broken()
                || list.has_rows && self.is_table(opener);
            self.end_list(list, separators, is_packed && separators == 0);
        }
        let hug = self.last_block.filter(|&(_, last)| Some(last) == self.last && !has_comments);
        let hug = hug.filter(|_| tree.text_of(closer) == ")").map(|it| it.0);
        for frame in &self.frames[index..] {
            let Some(group) = frame.group.map(|id| &mut self.document.groups[id as usize]) else {
                continue;
            };
            (group.hug, group.breaking) =
                (hug, if is_forced { Breaking::Always } else { group.breaking });
        }
        if self.frames.len() > index + 1 {
            self.pop(false);
        }
        if has_comments {
            self.open(index);
        }
        // A break that is forced is no part of the last item.
        self.frames[index].item.take().inspect(|&item| self.document.end(item));
        let spaces = self.gap_before(closer);
        let group = self.frames[index].group.map(|id| self.document.groups[id as usize].start);
        let breaks = is_free && !list.hangs && group.is_some() && !self.is_cautious;
        if breaks && spaces.is_some() {
            self.document.may_break(self.context.breaks == Breaks::InAddedBrackets);
        }
        if is_forced {
            self.document.force();
        }
        self.pop(breaks && spaces.is_some());
        self.bracket_depth -= 1;
        spaces.inspect(|&it| self.text(closer, span, it));
        let is_block = list.stays || tree.role(opener + 1) == Role::Statement;
        self.last_block = hug.or(group.filter(|_| is_block)).map(|it| (it, closer));
        self.passed(closer);
        self.wishes.is_after_block = is_block;
    }

    /// Adds the last separator.
    fn end_list(&mut self, list: &List, separators: usize, is_lone: bool) {
        let token = list.trailing.filter(|_| !self.follows(Role::Separator));
        if let Some(token) = token.filter(|_| separators > 0 || list.trails_single) {
            if is_lone {
                self.pop(false);
            }
            let (index, width) =
                (self.frames.len() - 1, self.tree.sites.optional[usize::from(token)].len());
            self.open(index);
            self.document.trailing(token, width, self.context.breaks == Breaks::InAddedBrackets);
        }
    }

    fn separators(&self, nodes: std::ops::Range<usize>) -> usize {
        self.tree.siblings(nodes).filter(|&it| self.tree.role(it) == Role::Separator).count()
    }

    fn items(&self, opener: usize) -> impl Iterator<Item = usize> {
        let tree = self.tree;
        let inside = tree.siblings(opener + 1..tree.nodes.len());
        inside
            .take_while(|&it| tree.role(it) != Role::Closer)
            .filter(|&it| tree.role(it) != Role::Separator)
    }

    fn is_table(&self, opener: usize) -> bool {
        let (tree, kind) = (self.tree, self.tree.site(opener + 1).kind);
        let is_row = |it: usize| {
            tree.site(it).kind == kind
                && tree.children(it).any(|it| tree.role(it) == Role::Separator)
        };
        self.items(opener).nth(1).is_some() && self.items(opener).all(is_row)
    }

    /// Returns the node to go on with, which is past any brackets that are there only for a break.
    pub fn enter_bracketable(&mut self, node: usize, is_list: bool) -> usize {
        let (tree, mut inner) = (self.tree, node + 1);
        let is_single = tree.after(inner) == tree.after(node);
        let is_list = is_list && tree.role(inner) != Role::Opener
            || is_single && tree.site(inner).becomes.is_some();
        let has_comments = || !tree.comments_in(tree.span(node)).is_empty();
        if !(is_list || is_single && tree.site(inner).is_operand)
            || tree.site(inner).is_group && has_comments()
            || self.is_cautious
        {
            return inner;
        }
        while let Some(grouped) = tree.grouped(inner).filter(|_| !is_list) {
            inner = grouped;
        }
        let Some(spaces) = self.gap_before(node + 1) else { return node + 1 };
        self.wishes.written = Some(spaces);
        self.fresh = self.frames.len();
        self.push(Kind::Bracketable, node);
        self.document.may_break(false);
        let group =
            Group { indents: true, first_op: self.document.ops.len() as u32, ..Group::default() };
        let frame = self.frames.last_mut().expect("it was just pushed");
        (frame.end, frame.group) = (
            tree.after(inner).max(if is_list { frame.end } else { 0 }),
            Some(self.document.open(group)),
        );
        self.context =
            Context { breaks: Breaks::InAddedBrackets, is_in_brackets: true, takes_lines: false };
        let depth = self.bracket_depth;
        self.bracketings.push(Bracketing {
            node,
            inner,
            is_list,
            depth,
            own_lines: 0,
            first_inner: None,
            spaces,
        });
        inner
    }

    pub fn leave_bracketable(&mut self, next: usize) -> usize {
        let Some(Bracketing { node, inner, is_list, own_lines, first_inner, spaces, .. }) =
            self.bracketings.pop()
        else {
            return next;
        };
        let (tree, frame) = (self.tree, &self.frames[self.frames.len() - 1]);
        let (id, list, separators) =
            (frame.group.unwrap_or_default() as usize, frame.list, frame.lines as usize);
        let is_plain = first_inner.is_some() && own_lines == 0 && separators == 0;
        if is_list && !is_plain {
            self.end_list(list, separators, false);
        }
        let breaking = match own_lines {
            _ if is_plain => Breaking::Never,
            0 if separators == 0 && !(is_list && list.trails_single) => {
                Breaking::InBracketsToFit(spaces)
            }
            _ => Breaking::InBrackets(spaces),
        };
        // One operator needs no brackets if those of its first or its last operand can break.
        let first = (inner..next).find(|&it| tree.role(it).is_token());
        let has_edge = first.is_some_and(|it| tree.role(it) == Role::Opener) || self.ends_in_list();
        let group = &mut self.document.groups[id];
        (group.breaking, group.hug) =
            (breaking, first_inner.filter(|_| own_lines == 1 && !is_list && has_edge));
        self.document.may_break(true);
        self.pop(true);
        self.cursor = self.cursor.max(tree.span(node).end);
        self.wishes.ends_node = true;
        tree.after(node)
    }

    /// Whether the last token closes brackets that are neither empty nor an index.
    fn ends_in_list(&self) -> bool {
        let (tree, Some(last)) = (self.tree, self.last) else { return false };
        let is_index = tree.text_of(last) == "]" && tree.site(last).list.applies;
        tree.role(last) == Role::Closer && tree.role(last - 1) != Role::Opener && !is_index
    }
}
