//! Compares the trees of a text before and after formatting. It knows nothing of what was done.

use langyard_syntax::Span;
use langyard_syntax::flat::RawNode;

use crate::Concrete;
use crate::sites::Role;

const MAX_COPIED_NODES: usize = 1_000;

/// The place in the old text from which the tokens, the nodes or the comments differ.
pub fn first_difference(old: &Concrete<'_>, new: &Concrete<'_>) -> Option<Span> {
    let (mut olds, mut news) = (Essentials::new(old), Essentials::new(new));
    loop {
        match (olds.next(), news.next()) {
            (None, None) => break,
            (Some((one, depth)), Some((other, other_depth)))
                if depth == other_depth && is_same((old, one), (new, other)) =>
            {
                if is_copy((old, one), (new, other)) {
                    (olds.next, news.next) = (old.after(one), new.after(other));
                }
            }
            (one, _) => return Some(one.map_or(Span::default(), |(it, _)| old.span(it))),
        }
    }
    let (mut news, end) = (new.comments.iter().map(|it| &new.text[it.range()]), old.text.len());
    let changed = old
        .comments
        .iter()
        .find(|it| !news.next().is_some_and(|new| is_same_comment(&old.text[it.range()], new)));
    changed.copied().or(news.next().map(|_| Span::new(end, end)))
}

#[inline]
fn is_same((old, one): (&Concrete<'_>, usize), (new, other): (&Concrete<'_>, usize)) -> bool {
    let (site, new_site) = (old.site(one), new.site(other));
    let is_text = site.role.is_token();
    (site.kind == new_site.kind || site.becomes.is_some_and(|it| Some(it) == new_site.kind))
        && is_text == new_site.role.is_token()
        && (!is_text || old.text_of(one) == new.text_of(other))
}

/// Its later lines are indented as its first is.
fn is_same_comment(old: &str, new: &str) -> bool {
    old == new || old.lines().map(str::trim_start).eq(new.lines().map(str::trim_start))
}

/// Most nodes have not changed at all, which takes less to see.
#[inline]
fn is_copy((old, one): (&Concrete<'_>, usize), (new, other): (&Concrete<'_>, usize)) -> bool {
    let (own, others) = (&old.nodes[one..old.after(one)], &new.nodes[other..new.after(other)]);
    let shift = others[0].start.wrapping_sub(own[0].start);
    let moved = |it: &RawNode| RawNode {
        start: it.start.wrapping_add(shift),
        end: it.end.wrapping_add(shift),
        ..*it
    };
    (2..MAX_COPIED_NODES).contains(&own.len())
        && own.len() == others.len()
        && old.text_of(one) == new.text_of(other)
        && own.iter().map(moved).eq(others.iter().copied())
}

/// The nodes of the syntax tree and the other tokens, with their depths, but for what is optional.
struct Essentials<'a> {
    tree: &'a Concrete<'a>,
    next: usize,
    /// Where the nodes around the next one end.
    open: Vec<usize>,
    /// A node that is left out if it is only brackets.
    bracketable: usize,
}

impl<'a> Essentials<'a> {
    fn new(tree: &'a Concrete<'a>) -> Self {
        Self { tree, next: 0, open: Vec::new(), bracketable: usize::MAX }
    }

    #[inline]
    fn next(&mut self) -> Option<(usize, usize)> {
        let tree = self.tree;
        while self.next < tree.nodes.len() {
            let (node, site) = (self.next, tree.site(self.next));
            self.next += 1;
            let is_kept = match site.role {
                Role::Bracketable { .. } => (self.bracketable = node + 1, false).1,
                _ if node == self.bracketable && site.is_group => {
                    tree.grouped(node).inspect(|&it| self.bracketable = it).is_none()
                }
                _ if site.kind.is_some() => true,
                Role::Opener | Role::Closer | Role::Separator => {
                    !tree.sites.optional.iter().any(|it| it == tree.text_of(node))
                }
                role => role.is_token(),
            };
            if is_kept {
                while self.open.pop_if(|end| *end <= node).is_some() {}
                let depth = self.open.len();
                self.open.extend((!site.role.is_token()).then(|| tree.after(node)));
                return Some((node, depth));
            }
        }
        None
    }
}
