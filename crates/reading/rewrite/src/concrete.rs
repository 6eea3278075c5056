//! A tree with every token, in pre-order, and the comments beside it.

use std::cell::OnceCell;
use std::ops::Range;

use langyard_syntax::Span;
use langyard_syntax::flat::RawNode;

use crate::sites::{NEWLINE, Role, Site, Sites};

pub struct Concrete<'a> {
    pub(crate) text: &'a str,
    pub(crate) sites: &'a Sites,
    /// The kind of each is a site, and its descendants follow it. Only markers are empty.
    pub(crate) nodes: Vec<RawNode>,
    /// Without the blanks at their ends.
    pub(crate) comments: Vec<Span>,
    parents: OnceCell<Vec<u32>>,
    block_depths: OnceCell<Vec<i32>>,
}

impl<'a> Concrete<'a> {
    /// `raw` is in post-order, so it is read from the end, which also gives each node its first token.
    pub fn new(text: &'a str, sites: &'a Sites, raw: &[RawNode]) -> Self {
        let (mut nodes, mut comments) = (Vec::with_capacity(raw.len()), Vec::new());
        // Each with the index of its first descendant, and the number of nodes after it.
        let mut open: Vec<(RawNode, usize, usize)> = Vec::new();
        let (mut next_token, mut next_text) = (text.len() as u32, text.len() as u32);
        for (index, &node) in raw.iter().enumerate().rev() {
            let site = &sites.all[usize::from(node.kind)];
            let marker = |kind, at| RawNode { kind, start: at, end: at, ..node };
            if node.descendants > 0 {
                open.push((node, index - node.descendants as usize, nodes.len()));
                continue;
            } else if site.role.is_token() && node.start < node.end {
                (next_token, next_text) = (node.start, node.start);
                let is_break = text.as_bytes()[node.start as usize] <= b' '
                    && site.kind.is_none()
                    && is_line_break(&text[node.start as usize..node.end as usize]);
                nodes.push(if is_break { marker(NEWLINE, node.start) } else { node });
            } else if site.role.is_marker() {
                nodes.push(marker(node.kind, next_token));
            } else if site.role == Role::Comment && node.end <= next_text {
                // The others were skipped twice, or taken back by a tight rule.
                next_text = node.start;
                comments.extend(trimmed(text, node));
            }
            while let Some((node, _, after)) = open.pop_if(|(_, first, _)| *first == index) {
                let (descendants, end) = ((nodes.len() - after) as u32, node.end.max(next_token));
                if descendants > 0 {
                    nodes.push(RawNode { start: next_token, end, descendants, ..node });
                }
            }
        }
        nodes.reverse();
        comments.reverse();
        Self {
            text,
            sites,
            nodes,
            comments,
            parents: OnceCell::new(),
            block_depths: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    #[inline]
    pub(crate) fn site(&self, node: usize) -> &'a Site {
        &self.sites.all[usize::from(self.nodes[node].kind)]
    }

    #[inline]
    pub(crate) fn role(&self, node: usize) -> Role {
        self.site(node).role
    }

    #[inline]
    pub(crate) fn span(&self, node: usize) -> Span {
        Span::new(self.nodes[node].start as usize, self.nodes[node].end as usize)
    }

    #[inline]
    pub(crate) fn text_of(&self, node: usize) -> &'a str {
        &self.text[self.span(node).range()]
    }

    /// The first node after its descendants.
    #[inline]
    pub(crate) fn after(&self, node: usize) -> usize {
        node + 1 + self.nodes[node].descendants as usize
    }

    /// The nodes that are in no other of the range.
    pub(crate) fn siblings(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let inside = move |node: usize| Some(node).filter(|&it| it < range.end);
        std::iter::successors(inside(range.start), move |&node| inside(self.after(node)))
    }

    pub(crate) fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        self.siblings(node + 1..self.after(node))
    }

    /// The root is its own.
    pub(crate) fn parent(&self, node: usize) -> usize {
        let parents = self.parents.get_or_init(|| {
            let mut parents = vec![0; self.nodes.len()];
            for parent in 0..self.nodes.len() {
                self.children(parent).for_each(|child| parents[child] = parent as u32);
            }
            parents
        });
        parents[node] as usize
    }

    /// How many indented blocks are open at the first token from a node on.
    pub(crate) fn block_depth(&self, node: usize) -> i32 {
        let depths = self.block_depths.get_or_init(|| {
            let step = |node| {
                i32::from(self.role(node) == Role::Indent)
                    - i32::from(self.role(node) == Role::Dedent)
            };
            let mut depths = Vec::from_iter(
                (0..self.nodes.len()).scan(0, |depth, it| Some((*depth += step(it), *depth).1)),
            );
            for node in (1..depths.len()).rev().filter(|&it| !self.role(it - 1).is_token()) {
                depths[node - 1] = depths[node];
            }
            depths
        });
        depths.get(node).copied().unwrap_or(0)
    }

    /// That of the first line that does not end inside a token.
    pub(crate) fn line_ending(&self) -> &'static str {
        let (text, mut end) = (self.text.as_bytes(), 0);
        let tokens = self.tokens(0..self.nodes.len()).map(|it| self.span(it));
        let mut gaps = tokens
            .chain([Span::new(text.len(), text.len())])
            .map(|it| &text[std::mem::replace(&mut end, it.end)..it.start]);
        match gaps.find_map(|gap| memchr::memchr2(b'\n', b'\r', gap).map(|at| &gap[at..])) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        }
    }

    pub(crate) fn tokens(&self, nodes: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        nodes.filter(|&it| self.role(it).is_token())
    }

    /// Whether a separator after the only item in these brackets can be what makes that a list, as in `(a,)` and `x[a,]`.
    pub(crate) fn minds_lone_separator(&self, closer: usize) -> bool {
        (self.text_of(closer) == ")") != self.site(closer).list.applies
    }

    /// Whether two texts would run into one token, going by the bytes where they meet.
    pub(crate) fn would_join(&self, left: u8, right: u8) -> bool {
        is_in_word(left) && is_in_word(right) || self.sites.joined.contains(&[left, right])
    }

    pub(crate) fn comments_in(&self, span: Span) -> &[Span] {
        let [first, last] =
            [span.start, span.end].map(|at| self.comments.partition_point(|it| it.start < at));
        &self.comments[first..last]
    }

    /// What stands inside a node that is only brackets around an operand.
    pub(crate) fn grouped(&self, node: usize) -> Option<usize> {
        let inner = self.site(node).is_group.then_some(node + 2)?;
        (self.after(inner) + 1 == self.after(node) && self.site(inner).is_operand).then_some(inner)
    }
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn is_line_break(text: &str) -> bool {
    text.trim_ascii().is_empty() && text.contains(['\n', '\r'])
}

/// A backslash that only joins lines is no comment.
pub fn trimmed(text: &str, node: RawNode) -> Option<Span> {
    let all = &text[node.start as usize..node.end as usize];
    let start = node.end as usize - all.trim_start().len();
    let is_join = all.trim() == "\\" && all.contains(['\n', '\r']);
    let is_comment = !(all.trim().is_empty() || is_join);
    is_comment.then(|| Span::new(start, start + all.trim().len()))
}

#[inline]
pub fn count_line_breaks(text: &[u8]) -> usize {
    match text.iter().filter(|&&it| it == b'\n').count() {
        0 => text.iter().filter(|&&it| it == b'\r').count(),
        count => count,
    }
}
