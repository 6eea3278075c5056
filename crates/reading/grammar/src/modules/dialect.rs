//! Refuses the parts of a text that modules outside the dialect have matched.

use langyard_syntax::flat::{KindId, RawNode};
use langyard_syntax::{Diagnostic, Span};

use super::Modules;

const MAX_ERRORS: usize = 100;

/// What a node of [`Output::OutsideDialect`](crate::Output::OutsideDialect) says. Its field is a module.
#[derive(Clone, Copy)]
pub enum Marker {
    /// The module has matched the text of the node.
    Match = 1,
    /// The same for the text between two leaves, since nothing can be wrapped inside a token.
    Open,
    Close,
    /// What was skipped beyond here has been taken back.
    Unskip,
}

impl Modules {
    /// The module in which a span lies, if the dialect does not use it.
    pub(crate) fn outside_dialect(&self, span: Span) -> Option<usize> {
        Some(self.at(span)).filter(|&module| !self.sees(0, module))
    }

    /// The errors for the nodes of a parse with [`Output::OutsideDialect`](crate::Output::OutsideDialect).
    pub fn dialect_errors(&self, nodes: &[RawNode]) -> Vec<Diagnostic> {
        let (mut found, mut opened): (Vec<RawNode>, Vec<u32>) = Default::default();
        for &node in nodes {
            let is = |marker: Marker| node.kind == marker as KindId;
            if is(Marker::Open) {
                opened.push(node.start);
            } else if is(Marker::Close) {
                found.extend(opened.pop().map(|start| RawNode { start, ..node }));
            } else if is(Marker::Unskip) {
                while found.pop_if(|last| last.start >= node.start).is_some() {}
            } else if is(Marker::Match) {
                found.push(node);
            }
        }
        found.retain(|node| node.start < node.end);
        found.sort_by_key(|node| (node.start, std::cmp::Reverse(node.end)));
        let mut reported_up_to = vec![0; self.all.len()];
        found.retain(|node| {
            let up_to = &mut reported_up_to[usize::from(node.field)];
            let is_new = node.start >= *up_to;
            *up_to = node.end.max(*up_to);
            is_new
        });
        let error = |node: &RawNode| {
            let module = self.stem(usize::from(node.field));
            let verb = if module.ends_with('s') { "are" } else { "is" };
            let message = format!("{module} {verb} not part of the dialect `{}`", self.stem(0));
            Diagnostic::error(Span::new(node.start as usize, node.end as usize), message)
        };
        found.iter().take(MAX_ERRORS).map(error).collect()
    }
}
