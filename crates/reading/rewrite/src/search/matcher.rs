//! Matches the pieces of a pattern against the nodes of a tree, by backtracking.
//!
//! A cursor is an index into the tree's pre-order. The next one leads into a node, and the one after
//! its descendants past it.

use std::ops::Range;

use langyard_syntax::flat::LITERAL_KIND;
use langyard_syntax::{Diagnostic, Span};

use super::pattern::Piece;
use super::{Bound, Found, Query};
use crate::Concrete;
use crate::sites::{Gap, Role, Site};

/// Runs of holes can take time with a power of the length of a list. So there are this many steps, and this many for each node.
const MAX_STEPS: [usize; 2] = [5_000_000, 200];

pub struct Matcher<'a> {
    query: &'a Query,
    pieces: &'a [Piece],
    tree: &'a Concrete<'a>,
    bound: Vec<Option<Range<usize>>>,
    /// The first node after those that a match may take.
    limit: usize,
    /// For a sequence, the node among whose children it must end.
    parent: Option<usize>,
    start: usize,
    end: usize,
    steps_left: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(query: &'a Query, tree: &'a Concrete<'a>) -> Self {
        let (pieces, bound) = (&query.pattern.pieces[..], vec![None; query.pattern.names.len()]);
        let steps_left = MAX_STEPS[0] + MAX_STEPS[1].saturating_mul(tree.nodes.len());
        Self { query, pieces, tree, bound, limit: 0, parent: None, start: 0, end: 0, steps_left }
    }

    pub fn all(mut self, is_sequence: bool) -> Result<Vec<Found>, Box<Diagnostic>> {
        let tree = self.tree;
        let edge = |piece: Option<&'a Piece>| match piece {
            Some(Piece::Token { text, is_caseless: false, is_separator: false }) => text.as_bytes(),
            _ => &[],
        };
        let (first, last) = (edge(self.pieces.first()), edge(self.pieces.last()));
        let (text, mut found) = (tree.text.as_bytes(), Vec::<Found>::new());
        let least = self
            .pieces
            .iter()
            .filter(|it| {
                !matches!(
                    it,
                    Piece::Hole { is_run: true, .. } | Piece::Token { is_separator: true, .. }
                )
            })
            .count();
        // Where the pattern's longest token next stands in the text.
        let (needle, mut sighting, mut next) =
            (self.query.pattern.needles.first().filter(|_| !is_sequence), None, 1);
        while let Some(raw) = tree.nodes.get(next) {
            let (node, start, end) = (next, raw.start as usize, raw.end as usize);
            if let Some(needle) = needle
                && sighting.is_none_or(|it| it < start)
            {
                sighting = Some(needle.find(&text[start..]).map_or(text.len(), |it| start + it));
            }
            if sighting.is_some_and(|it| it >= end)
                || !is_sequence && raw.descendants as usize + 1 < least
            {
                next = tree.after(node);
                continue;
            }
            next += 1;
            let own = &text[start..end];
            if first.first().is_some_and(|it| own.first() != Some(it)) || !own.starts_with(first) {
                continue;
            }
            // A node may end in a line break that is a token.
            let may_end = || last.last().is_none_or(|it| own.trim_ascii_end().last() == Some(it));
            let matched = match is_sequence {
                true => self.sequence_at(node),
                false => may_end().then(|| self.node_at(node)).flatten(),
            };
            if self.steps_left == 0 {
                let message = "matching this takes too many steps: narrow the pattern";
                return Err(Diagnostic::error(tree.span(node), message).into());
            }
            found.extend(matched.filter(|it| found.last().is_none_or(|last| last.span != it.span)));
        }
        Ok(found)
    }

    /// Of the nodes with one span, the innermost stands for all.
    fn node_at(&mut self, node: usize) -> Option<Found> {
        let (tree, span) = (self.tree, self.tree.span(node));
        let kind = tree.site(node).kind?;
        let mut inner = (node + 1..tree.after(node)).take_while(|&it| tree.span(it) == span);
        let kinds = &self.query.kinds;
        if if kinds.is_empty() {
            inner.any(|it| tree.site(it).kind.is_some())
        } else {
            !kinds.contains(&kind)
        } {
            return None;
        }
        (self.start, self.limit, self.parent) = (node, tree.after(node), None);
        self.matches(0, node).then(|| self.found(span, node..tree.after(node), node))
    }

    fn sequence_at(&mut self, node: usize) -> Option<Found> {
        let (tree, parent) = (self.tree, self.tree.parent(node));
        if !tree.sites.is_plain
            && tree.role(node) != Role::Statement
            && !(tree.site(parent).list.is_block && tree.site(node).kind.is_some())
        {
            return None;
        }
        let first = (node..tree.after(node)).find(|&it| tree.site(it).kind.is_some())?;
        let kinds = &self.query.kinds;
        (self.start, self.limit, self.parent) = (node, tree.after(parent), Some(parent));
        let is_wanted =
            kinds.is_empty() || tree.site(first).kind.is_some_and(|it| kinds.contains(&it));
        (is_wanted && self.matches(0, node))
            .then(|| self.found(self.span_of(&(node..self.end)), node..self.end, first))
    }

    fn found(&mut self, span: Span, nodes: Range<usize>, node: usize) -> Found {
        let all = std::mem::replace(&mut self.bound, vec![None; self.query.pattern.names.len()]);
        let holes =
            all.into_iter().flatten().map(|nodes| Bound { span: self.span_of(&nodes), nodes });
        Found {
            span,
            kind: self.tree.site(node).kind.unwrap_or_default(),
            holes: holes.collect(),
            nodes,
        }
    }

    fn span_of(&self, nodes: &Range<usize>) -> Span {
        let tree = self.tree;
        let start = tree.nodes.get(nodes.start).map_or(tree.text.len(), |it| it.start as usize);
        let last = nodes.clone().rfind(|&it| tree.role(it).is_token());
        Span::new(start, last.map_or(start, |it| tree.nodes[it].end as usize))
    }

    fn past_markers(&self, cursor: usize) -> usize {
        (cursor..self.limit).find(|&it| !self.tree.role(it).is_marker()).unwrap_or(self.limit)
    }

    /// Whether the pieces from this one on match from the cursor to the end.
    fn matches(&mut self, piece: usize, cursor: usize) -> bool {
        let Some(left) = self.steps_left.checked_sub(1) else { return false };
        self.steps_left = left;
        let (tree, cursor) = (self.tree, self.past_markers(cursor));
        let depth = self.query.pattern.depths.get(piece).copied().flatten();
        let is_in_place =
            depth.is_none_or(|it| tree.block_depth(cursor) - tree.block_depth(self.start) == it);
        match self.pieces.get(piece) {
            Some(Piece::Token { .. } | Piece::Hole { is_run: false, .. }) if !is_in_place => false,
            None => {
                self.end = cursor;
                cursor == self.limit || self.parent == Some(self.tree.parent(cursor))
            }
            Some(Piece::Token { text, is_separator, is_caseless }) => {
                let token = self.starts(cursor).last().filter(|&it| self.tree.role(it).is_token());
                let is_it = |it: &str| {
                    it == text || *is_caseless && it.to_lowercase() == text.to_lowercase()
                };
                match token {
                    Some(token) if is_it(self.tree.text_of(token)) => {
                        self.matches(piece + 1, token + 1)
                            || *is_separator && self.without_run(piece + 1, cursor)
                    }
                    Some(token)
                        if self.is_last_separator(token) && self.matches(piece, token + 1) =>
                    {
                        true
                    }
                    Some(token)
                        if tree.role(token) == Role::Closer
                            && !self.may_end_in_separator(token, token) =>
                    {
                        false
                    }
                    Some(token)
                        if *is_separator
                            && tree.role(token) == Role::Closer
                            && self.matches(piece + 1, cursor) =>
                    {
                        true
                    }
                    _ => *is_separator && self.without_run(piece + 1, cursor),
                }
            }
            Some(&Piece::Hole { name, is_run: false }) => self.starts(cursor).any(|node| {
                // In `-(a)`, the sign is not something that is called.
                let (site, is_sign) = (self.tree.site(node), |it: &Site| {
                    it.kind == Some(LITERAL_KIND) && it.after >= Gap::Kept
                });
                let is_node = site.role == Role::Operator
                    || site.kind.is_some() && (!is_sign(site) || self.pieces.len() <= 2);
                // An operator may have two words.
                let has_second_word = site.role == Role::Operator
                    && site.is_keyword
                    && node + 1 < self.limit
                    && tree.site(node + 1).is_keyword;
                is_node && self.binds(name, node..tree.after(node), piece + 1)
                    || has_second_word && self.binds(name, node..node + 2, piece + 1)
            }),
            Some(&Piece::Hole { name, is_run: true }) => {
                // An empty run needs no separator.
                let has_separator = matches!(
                    self.pieces.get(piece + 1),
                    Some(Piece::Token { is_separator: true, .. })
                );
                self.binds(name, cursor..cursor, piece + 1 + usize::from(has_separator))
                    || is_in_place
                        && self.starts(cursor).any(|first| self.run_from(first, name, piece + 1))
            }
        }
    }

    /// The nodes that start at the cursor, from the outermost in. Each that ends earlier leaves something
    /// for another piece, so a long chain of operators need not be followed to its start.
    fn starts(&self, cursor: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (tree, limit, mut left) = (self.tree, self.limit, self.pieces.len());
        let inside = move |&node: &usize| {
            let first = (node + 1..tree.after(node)).find(|&it| !tree.role(it).is_marker())?;
            left = left.checked_sub((tree.nodes[first].end < tree.nodes[node].end).into())?;
            Some(first)
        };
        std::iter::successors((cursor < limit).then_some(cursor), inside)
    }

    fn is_last_separator(&self, token: usize) -> bool {
        let closer = self.past_markers(token + 1);
        self.tree.role(token) == Role::Separator
            && closer < self.limit
            && self.tree.role(closer) == Role::Closer
            && self.may_end_in_separator(token, closer)
    }

    /// Whether a separator at a place before a closer would mean nothing.
    fn may_end_in_separator(&self, place: usize, closer: usize) -> bool {
        let tree = self.tree;
        !tree.minds_lone_separator(closer)
            || tree
                .children(tree.parent(closer))
                .take_while(|&it| it < place)
                .any(|it| tree.role(it) == Role::Separator)
    }

    fn without_run(&mut self, piece: usize, cursor: usize) -> bool {
        matches!(self.pieces.get(piece), Some(&Piece::Hole { name, is_run: true }) if self.binds(name, cursor..cursor, piece + 1))
    }

    /// Tries ever longer runs of neighbours, whose brackets are in pairs.
    fn run_from(&mut self, first: usize, name: Option<usize>, next: usize) -> bool {
        let (tree, mut depth) = (self.tree, 0_usize);
        if tree.role(first) == Role::Separator {
            return false;
        }
        let is_block = |node: usize| {
            tree.site(node).list.is_block
                || (node..tree.after(node)).take(2).any(|it| tree.role(it) == Role::Statement)
        };
        let is_in_block =
            tree.site(tree.parent(first)).list.is_block && tree.site(first).kind.is_some();
        for node in tree.siblings(first..tree.after(tree.parent(first)).min(self.limit)) {
            let (site, role) = (tree.site(node), tree.role(node));
            let Some(now) = (depth + usize::from(role == Role::Opener))
                .checked_sub((role == Role::Closer).into())
            else {
                break;
            };
            // What follows a list or a block in its rule, such as an `else`, is no part of it.
            let goes_on_block =
                matches!(role, Role::Statement | Role::Terminator | Role::Separator)
                    || role.is_marker();
            if node > first
                && depth == 0
                && (site.is_keyword && site.kind.is_none()
                    || is_block(first) && !is_in_block && !goes_on_block)
            {
                break;
            }
            depth = now;
            let may_end = role != Role::Separator
                || tree.role(self.past_markers(node + 1).min(tree.nodes.len() - 1)) == Role::Closer;
            if depth == 0
                && may_end
                && !role.is_marker()
                && self.binds(name, first..tree.after(node), next)
            {
                return true;
            }
        }
        false
    }

    /// Whether the rest matches if a hole stands for these nodes.
    fn binds(&mut self, name: Option<usize>, nodes: Range<usize>, next: usize) -> bool {
        let (tree, end) = (self.tree, nodes.end);
        let Some(name) = name else { return self.matches(next, end) };
        if let Some(earlier) = self.bound[name].clone() {
            self.steps_left = self.steps_left.saturating_sub(earlier.len().min(nodes.len()) / 8);
            let tokens = |nodes: Range<usize>| {
                let depth = |it| if tree.sites.has_indentation { tree.block_depth(it) } else { 0 };
                let first = depth(nodes.start);
                tree.tokens(nodes).map(move |it| (tree.text_of(it), depth(it) - first))
            };
            return tokens(earlier).eq(tokens(nodes)) && self.matches(next, end);
        }
        self.bound[name] = Some(nodes.clone());
        let mut expressions = self.query.expressions.iter().filter(|it| it.0 == name).peekable();
        if expressions.peek().is_some() {
            self.steps_left = self.steps_left.saturating_sub(nodes.len());
        }
        let is_found = expressions
            .all(|it| it.1.is_match(&tree.text[self.span_of(&nodes).range()]))
            && self.matches(next, end);
        if !is_found {
            self.bound[name] = None;
        }
        is_found
    }
}
