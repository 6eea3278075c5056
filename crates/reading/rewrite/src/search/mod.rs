//! Searching for code with holes, and rewriting what is found.
//!
//! A pattern is parsed only to find its tokens, and to see that some rule takes it. It then matches
//! any node with those tokens in which each hole is a whole node. So it need not be known which rule
//! was meant, and `$K: $V` finds what any rule reads that way.

mod matcher;
mod pattern;
mod rewrite;
mod template;
mod writer;

use std::sync::Arc;

use langyard_syntax::flat::KindId;
use langyard_syntax::{Diagnostic, Span};
use regex::Regex;

use crate::Concrete;
use matcher::Matcher;
pub use pattern::{Holes, Pattern};
pub use rewrite::rewrite;
pub use template::Template;

/// A pattern, and what narrows it.
#[derive(Clone, Debug)]
pub struct Query {
    pub pattern: Pattern,
    /// Any of them will do, or if there are none, any kind.
    pub kinds: Vec<KindId>,
    /// By the index of a hole's name.
    pub expressions: Vec<(usize, Regex)>,
    pub relations: Vec<Relation>,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub other: Arc<Query>,
    /// Whether the other lies around the match, and not in it.
    pub is_around: bool,
    pub is_wanted: bool,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub span: Span,
    pub kind: KindId,
    /// By the index of each name.
    pub holes: Vec<Bound>,
    nodes: std::ops::Range<usize>,
}

/// The nodes that a hole stands for.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    pub span: Span,
    nodes: std::ops::Range<usize>,
}

impl Query {
    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, kinds: Vec::new(), expressions: Vec::new(), relations: Vec::new() }
    }

    /// Whether a text has all the pattern's tokens. If not, it need not be parsed.
    pub fn may_match(&self, text: &str) -> bool {
        !text.is_empty() && self.pattern.needles.iter().all(|it| it.find(text.as_bytes()).is_some())
    }

    /// Outer matches come before those inside them.
    pub fn find(&self, tree: &Concrete<'_>) -> Result<Vec<Found>, Box<Diagnostic>> {
        self.find_as(tree, self.pattern.is_sequence)
    }

    /// As a sequence, a match may be any run of neighbours.
    fn find_as(
        &self,
        tree: &Concrete<'_>,
        is_sequence: bool,
    ) -> Result<Vec<Found>, Box<Diagnostic>> {
        let mut found = Matcher::new(self, tree).all(is_sequence)?;
        for Relation { other, is_around, is_wanted } in &self.relations {
            // There, a clause such as `WHERE $X` need not be a node.
            let is_sequence = other.pattern.is_sequence
                || tree.sites.is_plain && !is_around && other.pattern.pieces.len() > 1;
            let others =
                Vec::from_iter(other.find_as(tree, is_sequence)?.into_iter().map(|it| it.span));
            let holds: Box<dyn Fn(Span) -> bool> = if *is_around {
                Box::new(any_around(others))
            } else {
                Box::new(any_inside(others))
            };
            found.retain(|it| holds(it.span) == *is_wanted);
        }
        Ok(found)
    }
}

impl Bound {
    /// Those of each node, without the tokens between them.
    pub fn spans(&self, tree: &Concrete<'_>) -> Vec<Span> {
        let (mut next, mut spans) = (self.nodes.start, Vec::new());
        while next < self.nodes.end {
            let is_node = tree.site(next).kind.is_some();
            spans.extend(is_node.then(|| tree.span(next)));
            next = if is_node { tree.after(next) } else { next + 1 };
        }
        spans
    }
}

/// How many of `spans`, which are in pre-order, come before `span` in that order.
fn rank(spans: &[Span], span: Span) -> usize {
    spans.partition_point(|it| it.start < span.start || it.start == span.start && it.end > span.end)
}

fn any_around(spans: Vec<Span>) -> impl Fn(Span) -> bool {
    let ends =
        Vec::from_iter(spans.iter().scan(0, |most, it| Some((*most = it.end.max(*most), *most).1)));
    move |span| rank(&spans, span).checked_sub(1).is_some_and(|it| ends[it] >= span.end)
}

fn any_inside(spans: Vec<Span>) -> impl Fn(Span) -> bool {
    move |span| {
        let later = spans[rank(&spans, span)..].iter().find(|&&it| it != span);
        later.is_some_and(|it| it.end <= span.end)
    }
}
