//! Walks the tree with a stack of frames, and writes the document.

use langyard_syntax::Span;

use super::document::{Breaking, Document, Group, GroupId, Op};
use super::gaps::Wishes;
use super::lists::Bracketing;
use crate::Concrete;
use crate::sites::{Gap, List, Role};

/// A chain of calls breaks before its dots if so many of them follow a bracket.
const DOTS_OF_A_CHAIN: usize = 2;

pub struct Layout<'a> {
    pub tree: &'a Concrete<'a>,
    pub document: Document,
    pub frames: Vec<Frame<'a>>,
    /// The frames from this index on have no token yet.
    pub fresh: usize,
    pub context: Context,
    pub wishes: Wishes,
    /// The last token.
    pub last: Option<usize>,
    /// Where the last token or comment ends in the old text.
    pub cursor: usize,
    pub next_comment: usize,
    /// For each open block, the column at which it starts in the old text.
    pub blocks: Vec<Option<usize>>,
    pub bracket_depth: usize,
    /// Where the last block opens in the document, and its last token.
    pub last_block: Option<(u64, usize)>,
    pub bracketings: Vec<Bracketing>,
    /// How many blocks of statements there have been.
    pub block_count: u32,
    statement_depth: usize,
    suspended: Vec<Context>,
    pub is_cautious: bool,
}

/// What holds for the inside of a frame.
#[derive(Clone, Copy)]
pub struct Context {
    pub breaks: Breaks,
    pub is_in_brackets: bool,
    pub takes_lines: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breaks {
    Never,
    InAddedBrackets,
    Freely,
}

pub struct Frame<'a> {
    pub kind: Kind,
    /// The first node after it.
    pub end: usize,
    pub list: &'a List,
    pub group: Option<GroupId>,
    pub first_op: u32,
    /// How many places to break it has so far.
    pub lines: u32,
    /// The item of a filled line that is being written.
    pub item: Option<GroupId>,
    pub fills: bool,
    is_flush: bool,
    /// That of the frame around it.
    pub outer: Context,
    block_count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Node,
    /// With what it wishes after itself.
    Group(Gap),
    Infix(u16),
    Chain {
        breaks: bool,
    },
    /// With the index of the opener.
    Brackets(usize),
    /// What they hold, where that is tried on one line.
    Packed,
    Bracketable,
    /// With where it starts in the document.
    Block {
        indents: bool,
        start: u64,
    },
    Statement,
    Apart,
}

pub fn lay_out(tree: &Concrete<'_>, is_cautious: bool) -> Document {
    let breaks = if tree.sites.skips_line_breaks { Breaks::Freely } else { Breaks::Never };
    let mut layout = Layout {
        tree,
        document: Document::default(),
        frames: Vec::new(),
        fresh: 0,
        context: Context { breaks, is_in_brackets: false, takes_lines: false },
        wishes: Wishes::default(),
        last: None,
        cursor: tree.text.len() - tree.text.trim_start_matches('\u{feff}').len(),
        next_comment: 0,
        blocks: Vec::new(),
        bracket_depth: 0,
        last_block: None,
        bracketings: Vec::new(),
        block_count: 0,
        statement_depth: 0,
        suspended: Vec::new(),
        is_cautious,
    };
    layout.document.ops.reserve(tree.nodes.len());
    let mut node = 0;
    while node < tree.nodes.len() {
        node = layout.enter(node);
        while layout.frames.last().is_some_and(|it| it.end <= node) {
            node = layout.leave(node);
        }
    }
    layout.end_of_text();
    layout.document
}

impl<'a> Layout<'a> {
    /// Returns the node to go on with.
    #[inline]
    fn enter(&mut self, node: usize) -> usize {
        let (tree, role) = (self.tree, self.tree.role(node));
        let top = self.frames.last().map(|it| it.kind);
        if matches!(top, Some(Kind::Block { .. })) && !goes_on_block(role) {
            self.leave(node);
            return node;
        }
        match role {
            Role::Token | Role::Terminator | Role::Hole => self.token(node),
            Role::Verbatim => {
                self.token(node);
                return tree.after(node);
            }
            Role::Opener => self.open_brackets(node),
            Role::Closer => self.close_brackets(node),
            Role::Separator => {
                self.token(node);
                self.wish_line();
            }
            Role::Operator => {
                // One with a comment after it stays where it is.
                let next = tree.nodes.get(node + 1).map_or(0, |it| it.start as usize);
                if self.comment_before(next).is_none_or(|it| it.start < tree.span(node).start) {
                    self.wish_line();
                }
                self.token(node);
            }
            Role::Dot => {
                if top == Some(Kind::Chain { breaks: true }) && self.follows(Role::Closer) {
                    self.wish_line();
                }
                self.token(node);
            }
            Role::Newline => self.wishes.is_hard = true,
            Role::Indent => self.indent(),
            Role::Dedent => self.dedent(node),
            Role::Suspend => {
                self.suspended.push(self.context);
                self.context =
                    Context { breaks: Breaks::Never, is_in_brackets: false, ..self.context };
            }
            Role::Resume => self.context = self.suspended.pop().unwrap_or(self.context),
            Role::Comment => {}
            Role::Infix(level) if top == Some(Kind::Infix(level)) => {}
            Role::Infix(level) => self.push(Kind::Infix(level), node),
            Role::Postfix if node > 0 && tree.role(node - 1) == Role::Postfix => {}
            Role::Postfix => self.push(Kind::Chain { breaks: self.is_chain(node) }, node),
            Role::Node if top == Some(Kind::Bracketable) && tree.site(node).becomes.is_some() => {}
            Role::Node => self.push(Kind::Node, node),
            Role::Group => {
                let site = tree.site(node);
                (self.wishes.after, self.wishes.column) =
                    (self.wishes.after.max(site.before), site.column);
                self.push(Kind::Group(site.after), node);
            }
            Role::Element => self.wish_element(),
            Role::Statement => self.statement(node),
            Role::Apart => {
                self.wishes.is_apart = true;
                self.push(Kind::Apart, node);
            }
            Role::Bracketable { is_list } => return self.enter_bracketable(node, is_list),
        }
        node + 1
    }

    /// Ends the innermost frame before `next`, and returns the node to go on with.
    #[inline]
    fn leave(&mut self, next: usize) -> usize {
        match self.frames[self.frames.len() - 1].kind {
            Kind::Bracketable => return self.leave_bracketable(next),
            Kind::Block { indents, start } => {
                if indents {
                    self.dedent(next);
                    // With the keyword that ends it, it can stand last in brackets that stay flat.
                    self.last_block = Some((start, next));
                }
                self.wishes.is_after_block = true;
            }
            Kind::Statement => {
                self.statement_depth -= 1;
                self.wishes.is_hard |= self.may_start_line();
            }
            Kind::Apart => self.wishes.follows_apart = true,
            Kind::Group(after) => self.wishes.after = self.wishes.after.max(after),
            _ => {
                self.wishes.ends_node = true;
                if self.wishes.after == Gap::Tight {
                    self.wishes.after = Gap::Space;
                }
            }
        }
        self.pop(false);
        next
    }

    #[inline(always)]
    pub fn push(&mut self, kind: Kind, node: usize) {
        let (end, list) = (self.tree.after(node), &self.tree.site(node).list);
        self.frames.push(Frame {
            kind,
            end,
            list,
            group: None,
            first_op: 0,
            lines: 0,
            item: None,
            fills: list.fills.as_ref().is_some_and(Vec::is_empty),
            is_flush: list.is_flush
                || list.has_clauses && (self.last.is_none() || self.wishes.is_hard),
            outer: self.context,
            block_count: self.block_count,
        });
    }

    #[inline]
    pub fn pop(&mut self, breaks: bool) {
        let Some(frame) = self.frames.pop() else { return };
        let depth = self.frames.len();
        (self.context, self.fresh) = (frame.outer, self.fresh.min(depth));
        self.wishes.line = self.wishes.line.filter(|&it| it < depth);
        let Some(id) = frame.group else { return };
        frame.item.inspect(|&item| self.document.end(item));
        self.document.end(id);
        self.document.ops.push(Op::Close { breaks });
        let group = &mut self.document.groups[id as usize];
        // The head of a loop, say, is not broken because its body is.
        if matches!(frame.kind, Kind::Node | Kind::Group(_) | Kind::Infix(_))
            && frame.block_count != self.block_count
        {
            group.breaking = Breaking::Never;
        }
        if let Some(bracketing) = self.bracketings.last_mut()
            && bracketing.depth == self.bracket_depth
            && !matches!(frame.kind, Kind::Brackets(_) | Kind::Packed | Kind::Bracketable)
        {
            bracketing.own_lines = frame.lines;
        }
    }

    /// Gives a frame its group, if it has none yet.
    pub fn open(&mut self, index: usize) {
        let (frame, context) = (&self.frames[index], self.context_of(index));
        let is_brackets = matches!(frame.kind, Kind::Brackets(_));
        let group = Group {
            first_op: frame.first_op,
            indents: is_brackets || !context.is_in_brackets && !frame.is_flush,
            needs_brackets: context.breaks == Breaks::InAddedBrackets,
            ..Group::default()
        };
        self.frames[index].group = frame.group.or_else(|| Some(self.document.open(group)));
    }

    pub fn context_of(&self, index: usize) -> Context {
        self.frames.get(index + 1).map_or(self.context, |it| it.outer)
    }

    pub fn follows(&self, role: Role) -> bool {
        self.last.is_some_and(|it| self.tree.role(it) == role)
    }

    fn is_chain(&self, outermost: usize) -> bool {
        let tree = self.tree;
        let links = (outermost..).take_while(|&it| tree.role(it) == Role::Postfix);
        let dots = links.filter(|&link| {
            let next = tree.after(link + 1);
            next < tree.after(link)
                && tree.role(next) == Role::Dot
                && tree.role(next - 1) == Role::Closer
        });
        dots.take(DOTS_OF_A_CHAIN).count() == DOTS_OF_A_CHAIN
    }

    fn may_start_line(&self) -> bool {
        self.context.breaks == Breaks::Freely || self.context.takes_lines && !self.is_cautious
    }

    fn statement(&mut self, node: usize) {
        let sites = self.tree.sites;
        if !matches!(self.frames.last().map(|it| it.kind), Some(Kind::Block { .. })) {
            // Brackets indent by themselves, and what starts a statement or the text stays in line.
            let around = self.frames[..self.fresh].last().map(|it| it.kind);
            let leads = self.frames[self.fresh..].iter().any(|it| it.kind == Kind::Statement);
            let end = self.frames.last().map_or(self.tree.nodes.len(), |it| it.end);
            let indents = !leads
                && self.last.is_some()
                && !matches!(around, Some(Kind::Brackets(_) | Kind::Packed))
                && (sites.skips_line_breaks || sites.has_lines && !sites.has_indentation)
                && (self.statement_depth > 0 || self.has_closer(node, end));
            self.push(Kind::Block { indents, start: self.document.position }, node);
            self.frames.last_mut().expect("it was just pushed").end = end;
            self.block_count += 1;
            self.context.is_in_brackets = false;
            if indents {
                self.indent();
            }
        }
        self.wishes.is_hard |= self.may_start_line();
        self.statement_depth += 1;
        self.push(Kind::Statement, node);
    }

    /// Whether any token follows a block that lies in a node with this end.
    fn has_closer(&self, first: usize, end: usize) -> bool {
        let tree = self.tree;
        let next = tree.siblings(first..end).find(|&it| !goes_on_block(tree.role(it)));
        (next.unwrap_or(end)..tree.nodes.len()).any(|it| tree.role(it).is_token())
    }

    fn indent(&mut self) {
        self.document.ops.push(Op::Indent);
        self.blocks.push(None);
        self.wishes.starts_block = true;
    }

    fn dedent(&mut self, next: usize) {
        let limit = self.tree.nodes.get(next).map_or(self.tree.text.len(), |it| it.start as usize);
        self.comments_of_block(limit);
        self.blocks.pop();
        self.document.ops.push(Op::Dedent);
    }

    #[inline]
    pub fn token(&mut self, node: usize) {
        let span = self.tree.span(node);
        if let Some(spaces) = self.gap_before(node) {
            self.text(node, span, spaces);
        }
        self.passed(node);
    }

    #[inline]
    pub fn text(&mut self, node: usize, span: Span, spaces: u8) {
        let source = self.tree.text;
        if let Some(column) = self.tree.site(node).column.or(self.wishes.column) {
            self.document.ops.push(Op::Column(column));
        }
        let bytes = &source.as_bytes()[span.range()];
        if bytes.len() < 32 && bytes.iter().all(|it| (b' '..0x80).contains(it)) {
            self.document.text(span, bytes.len() as u32, spaces, source.as_bytes());
        } else if let Some(first_end) = self.document.any_text(span, spaces, source)
            && self.follows(Role::Opener)
            && !source[self.cursor..span.start].contains(['\n', '\r'])
        {
            self.last_block = Some((first_end, node));
        }
        self.cursor = span.end;
    }

    #[inline(always)]
    pub fn passed(&mut self, node: usize) {
        let keeps_break = self.wishes.is_hard && self.wishes.is_put_off;
        let after = self.tree.site(node).after;
        self.wishes = match keeps_break {
            true => Wishes { after, is_put_off: false, ..self.wishes },
            false => Wishes { after, ..Wishes::default() },
        };
        (self.last, self.fresh) = (Some(node), self.frames.len());
    }
}

fn goes_on_block(role: Role) -> bool {
    matches!(role, Role::Statement | Role::Terminator | Role::Separator) || role.is_marker()
}
