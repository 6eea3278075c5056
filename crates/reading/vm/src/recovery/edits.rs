//! The repairs that were made, and the way back from the repaired text to the real one.

use langyard_plan::Vocabulary;
use langyard_syntax::flat::{ERROR_KIND, KindId, MISSING, NO_FIELD, RawNode, place_empty_nodes};
use langyard_syntax::{Diagnostic, Span};

use super::repairs::{Kind, Repair};

/// In order: each lies after the one before.
#[derive(Debug, Default)]
pub struct Edits(Vec<Edit>);

#[derive(Debug)]
struct Edit {
    /// What was taken out of the real text, and what stands there in the repaired one.
    real: Span,
    repaired: Span,
    /// Where a node starts, or ends, that does so with a supplied token.
    node_start: usize,
    node_end: usize,
}

impl Edits {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// What each edit took out of the real text.
    pub fn places(&self) -> Vec<Span> {
        self.0.iter().map(|edit| edit.real).collect()
    }

    /// Where the last edit ends in the repaired text.
    pub fn end(&self) -> usize {
        self.0.last().map_or(0, |edit| edit.repaired.end)
    }

    /// Notes `repair`, which is about to be made to `text`.
    pub fn push(&mut self, text: &str, repair: &Repair) {
        let Span { start, end } = repair.span;
        let (last_real, last_repaired) =
            self.0.last().map_or((0, 0), |edit| (edit.real.end, edit.repaired.end));
        let real = |pos: usize| pos - last_repaired + last_real;
        let (node_start, node_end) = match repair.kind {
            Kind::Replace | Kind::Misspelt(_) => (start, end),
            Kind::Mend | Kind::Conflict | Kind::Close(_) | Kind::Terminate(_) => (
                text.len() - text[end..].trim_ascii_start().len(),
                last_repaired + text[last_repaired..start].trim_ascii_end().len(),
            ),
        };
        self.0.push(Edit {
            real: Span::new(real(start), real(end)),
            repaired: Span::new(start, start + repair.text.len()),
            node_start: real(node_start),
            node_end: real(node_end),
        });
    }

    pub fn move_diagnostic_back(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        for span in [&mut diagnostic.span]
            .into_iter()
            .chain(diagnostic.labels.iter_mut().map(|it| &mut it.span))
        {
            let (start, end) = (self.real_start(span.start), self.real_end(span.end));
            *span = Span::new(if span.is_empty() { end } else { start.min(end) }, end);
        }
        diagnostic
    }

    /// The tree of the real `text`, with supplied nodes marked and skipped text in error nodes.
    pub fn move_back(
        &self,
        mut nodes: Vec<RawNode>,
        text: &str,
        vocabulary: &Vocabulary,
    ) -> Option<Vec<RawNode>> {
        for node in &mut nodes {
            let (start, end) = (node.start as usize, node.end as usize);
            (node.start, node.end) = (self.real_start(start) as u32, self.real_end(end) as u32);
            if let Some(edit) =
                self.last_from(start).filter(|edit| start < end && end <= edit.repaired.end)
            {
                let place = edit.node_end.min(edit.real.start) as u32;
                (node.start, node.end, node.field) = (place, place, node.field | MISSING);
            }
        }
        with_skipped(nodes, text, &self.places(), &vocabulary.leaf_kinds, vocabulary.root_kind)
    }

    fn last_from(&self, pos: usize) -> Option<&Edit> {
        self.0[..self.0.partition_point(|edit| edit.repaired.start <= pos)].last()
    }

    fn real_start(&self, pos: usize) -> usize {
        self.last_from(pos).map_or(pos, |edit| match pos.checked_sub(edit.repaired.end) {
            Some(after) => edit.real.end + after,
            None => edit.node_start,
        })
    }

    fn real_end(&self, pos: usize) -> usize {
        pos.checked_sub(1).and_then(|last| self.last_from(last)).map_or(pos, |edit| {
            match pos.saturating_sub(edit.repaired.end) {
                0 => edit.node_end,
                after => edit.real.end + after,
            }
        })
    }
}

/// The tree, with an error node for each of the `places` that has more than blanks.
pub fn with_skipped(
    mut nodes: Vec<RawNode>,
    text: &str,
    places: &[Span],
    leaf_kinds: &[bool],
    root_kind: KindId,
) -> Option<Vec<RawNode>> {
    let is_leaf =
        |node: &RawNode| leaf_kinds.get(usize::from(node.kind)).is_none_or(|&is_leaf| is_leaf);
    place_empty_nodes(&mut nodes);
    let skipped: Vec<RawNode> =
        places.iter().filter_map(|&place| error_node(text, place)).collect();
    if let (Some(first), Some(last), Some(&(mut root))) =
        (skipped.first(), skipped.last(), nodes.last())
    {
        if is_leaf(&root) {
            root = RawNode { kind: root_kind, descendants: 1, ..root };
        } else {
            nodes.pop();
        }
        nodes.push(RawNode {
            field: NO_FIELD,
            start: root.start.min(first.start),
            end: root.end.max(last.end),
            ..root
        });
        if is_leaf(&root) {
            return None;
        }
    }
    Some(with_error_nodes(&nodes, skipped, is_leaf))
}

fn error_node(text: &str, skipped: Span) -> Option<RawNode> {
    let end = skipped.start + text[skipped.range()].trim_ascii_end().len();
    let start = end - text[skipped.start..end].trim_ascii_start().len();
    (start < end).then_some(RawNode {
        kind: ERROR_KIND,
        field: NO_FIELD,
        start: start as u32,
        end: end as u32,
        descendants: 0,
    })
}

/// Puts each error node into the innermost node around it, unless it would cut through one.
fn with_error_nodes(
    nodes: &[RawNode],
    errors: Vec<RawNode>,
    is_leaf: impl Fn(&RawNode) -> bool,
) -> Vec<RawNode> {
    // Ends never decrease in post-order, so an error goes in front of the first node that ends after it.
    let placed = |error: RawNode| (nodes.partition_point(|node| node.end < error.end), error);
    let fits = |&(slot, error): &(usize, RawNode)| {
        let (next, previous) = (&nodes[slot], slot.checked_sub(1).map(|previous| &nodes[previous]));
        previous.is_none_or(|previous| previous.end <= error.start)
            && (next.start >= error.end || !is_leaf(next) && next.start <= error.start)
    };
    let errors: Vec<(usize, RawNode)> = errors.into_iter().map(placed).filter(fits).collect();
    let mut result = Vec::with_capacity(nodes.len() + errors.len());
    let mut placed = 0;
    for (index, &node) in nodes.iter().enumerate() {
        while let Some(&(_, error)) = errors.get(placed).filter(|&&(slot, _)| slot == index) {
            result.push(error);
            placed += 1;
        }
        let first = index - node.descendants as usize;
        let is_inside = |&&(slot, error): &&(usize, RawNode)| {
            slot > first || slot == first && error.start >= node.start
        };
        let inside = errors[..placed].iter().rev().take_while(is_inside).count();
        result.push(RawNode { descendants: node.descendants + inside as u32, ..node });
    }
    result
}
