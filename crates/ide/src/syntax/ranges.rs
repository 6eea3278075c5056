//! What can be folded, and how a selection grows.

use std::collections::BTreeMap;

use langyard::{Node, Span, Tree};

use super::{line_end, line_start, word_at};
use crate::Fold;

/// A selection grows in no more steps than this.
const MAX_STEPS: usize = 60;

/// In order, with at most one for each line.
pub fn folds(tree: &Tree<'_>) -> Vec<Fold> {
    let (text, mut by_line) = (tree.text(), BTreeMap::new());
    let line = |offset| tree.position(offset).line;
    let mut add = |span: Span, is_comment| {
        if line(span.start) < line(span.end) {
            by_line.insert(line(span.start), Fold { span, is_comment });
        }
    };
    let mut runs: Vec<Span> = Vec::new();
    for comment in tree.comments().filter(|it| starts_line(text, it.span().start)) {
        let span =
            Span::new(comment.span().start, comment.span().start + comment.text().trim_end().len());
        match runs.last_mut() {
            Some(run) if line(run.end) + 1 == line(span.start) => run.end = span.end,
            _ => runs.push(span),
        }
    }
    runs.into_iter().for_each(|run| add(run, true));
    // Parents come later, and so take the line.
    for node in tree
        .nodes()
        .filter(|node| !node.is_error() && line(node.span().start) < line(node.span().end))
    {
        if !is_list(tree, node) {
            add(without_closers(text, node.span()), false);
        }
    }
    let mut folds: Vec<Fold> = by_line.into_values().collect();
    part_branches(text, &mut folds);
    folds.retain(|it| line(it.span.start) < line(it.span.end));
    folds
}

/// A line with nothing but closers stays in view.
fn without_closers(text: &str, span: Span) -> Span {
    let inside = text[span.range()].trim_end();
    let closed = inside.trim_end_matches(|it: char| ")]};, \t".contains(it));
    let hidden = if closed.ends_with(['\n', '\r']) { closed.trim_end() } else { inside };
    Span::new(span.start, span.start + hidden.len())
}

/// The fold of an indented branch ends where one begins that is no deeper, such as that of `else`.
fn part_branches(text: &str, folds: &mut [Fold]) {
    let depth = |offset| {
        text[line_start(text, offset)..].bytes().take_while(|it| b" \t".contains(it)).count()
    };
    let mut open: Vec<(usize, &mut Span)> = Vec::new();
    for Fold { span, .. } in folds.iter_mut().filter(|it| !it.is_comment) {
        let (own, start) = (depth(span.start), line_start(text, span.start));
        while let Some((_, earlier)) = open.pop_if(|(other, _)| *other >= own) {
            if earlier.start < start && start < earlier.end {
                *earlier = without_closers(text, Span::new(earlier.start, start));
            }
        }
        let next_line = text.len() - text[line_end(text, span.start)..].trim_start().len();
        open.extend((depth(next_line) > own).then_some((own, span)));
    }
}

fn starts_line(text: &str, offset: usize) -> bool {
    text[..offset]
        .trim_end_matches([' ', '\t'])
        .chars()
        .next_back()
        .is_none_or(|it| "\n\r\u{feff}".contains(it))
}

/// Whether the node is a run of lines with no heading, as a file or an indented block is.
fn is_list(tree: &Tree<'_>, node: Node<'_>) -> bool {
    let Some(first) = node.children().next().filter(|it| it.span().start == node.span().start)
    else {
        return false;
    };
    let (own, heads_line) =
        (node.position(), |it: Node<'_>| starts_line(tree.text(), it.span().start));
    let is_aligned =
        first.next_sibling().is_none_or(|it| heads_line(it) && it.position().column == own.column);
    node.parent().is_none_or(|parent| {
        is_aligned
            && heads_line(node)
            && parent.position().line < own.line
            && parent.position().column < own.column
    })
}

pub fn selections(tree: &Tree<'_>, offsets: &[usize]) -> Vec<Vec<Span>> {
    let around = |&offset: &usize| {
        let word = word_at(tree.text(), offset);
        let nodes =
            std::iter::successors(tree.node_at(word.start), Node::parent).map(|it| it.span());
        let mut spans = vec![word];
        for span in nodes.chain([Span::new(0, tree.text().len())]) {
            let last = spans[spans.len() - 1];
            let is_wider = span != last && span.start <= last.start && last.end <= span.end;
            spans.extend((is_wider && spans.len() < MAX_STEPS).then_some(span));
        }
        spans.drain(..usize::from(word.is_empty() && spans.len() > 1));
        spans
    };
    offsets.iter().map(around).collect()
}
