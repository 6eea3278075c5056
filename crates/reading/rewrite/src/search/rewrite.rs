//! Puts a template in the place of each match, and sees that nothing else changes by that.
//!
//! The result is parsed. Where something that was put in is no longer one piece of the tree, it gets
//! brackets and all is written again, or if brackets cannot help, the rewrite is refused. So no table of
//! precedence is needed, and any grammar will do.

use std::collections::HashSet;
use std::ops::Range;

use langyard_syntax::flat::RawNode;
use langyard_syntax::{Diagnostic, Span};

use super::Found;
use super::template::Template;
use super::writer::{Slot, Writer};
use crate::sites::Role;
use crate::{Concrete, Parse};

const MAX_ROUNDS: usize = 7;

/// How a span of the new text lies in its tree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lie {
    /// It has no token, or is a part of one.
    Nowhere,
    Node,
    /// Neighbours that are not the operands of something larger.
    Neighbours,
    Torn,
}

pub fn rewrite(
    parser: &impl Parse,
    tree: &Concrete<'_>,
    found: &[Found],
    template: &Template,
) -> Result<String, Box<Diagnostic>> {
    let refusal = |index: usize, why: &str| -> Result<String, Box<Diagnostic>> {
        Err(Diagnostic::error(found[index].span, format!("the file is not rewritten, since {why}"))
            .into())
    };
    if found.is_empty() {
        return Ok(tree.text.to_owned());
    }
    if let Some(index) = found.iter().position(|it| template.is_empty() && is_needed(tree, it)) {
        return refusal(index, "what follows this would take its place");
    }
    let (mut writer, mut on_trial) = (Writer::new(tree, found, template), Vec::new());
    for round in 0..MAX_ROUNDS {
        if !writer.write() {
            return refusal(0, "it would grow past all bounds");
        }
        let (written, fitted) = (&writer.written, &writer.fitted);
        let nodes_of = |(index, hole): Slot| {
            hole.map_or(found[index].nodes.clone(), |it| fitted[index].holes[it].0.nodes.clone())
        };
        // Where a hole is all of the template, one pair of brackets will do.
        let is_just_hole =
            |index| template.is_one_hole() && is_operand(tree, nodes_of((index, Some(0))));
        let is_bare = |(slot, _): &&(Slot, Span)| {
            !(writer.bracketed.contains(slot) || slot.1.is_none() && is_just_hole(slot.0))
        };
        let bare = written.placed.iter().filter(is_bare);
        let Some(new) = parser.parse(&written.text) else {
            // All that may have operators is tried in brackets.
            let is_compound =
                |span: Span| written.text[span.range()].trim().contains(char::is_whitespace);
            let due = Vec::from_iter(
                bare.filter(|it| {
                    round == 0 && is_operand(tree, nodes_of(it.0)) && is_compound(it.1)
                })
                .map(|it| it.0),
            );
            if due.is_empty() {
                break;
            }
            writer.bracketed.extend(due);
            continue;
        };
        let tokens = Vec::from_iter(new.tokens(0..new.nodes.len()));
        let is_torn =
            |&&(slot, span): &&(Slot, Span)| match lie(&new, &tokens, span, slot.1.is_some()) {
                _ if !nodes_of(slot).is_empty()
                    && tree.role(nodes_of(slot).start) == Role::Operator =>
                {
                    false
                }
                Lie::Neighbours => slot.1.is_some() && is_operand(tree, nodes_of(slot)),
                lie => lie == Lie::Torn,
            };
        let due = Vec::from_iter(bare.filter(is_torn).map(|it| it.0));
        let mendable =
            Vec::from_iter(due.iter().copied().filter(|&it| is_operand(tree, nodes_of(it))));
        let in_strings = Vec::from_iter(
            written
                .indented
                .iter()
                .filter(|it| token_around(&new, &tokens, it.1).is_some())
                .map(|it| it.0),
        );
        if mendable.is_empty() && on_trial.is_empty() && in_strings.is_empty() {
            let changed = changed_context(tree, &new, &tokens, &written.context);
            let after = |at| found.partition_point(|it| it.span.start <= at).saturating_sub(1);
            if let Some(index) = due.first().map(|it| it.0).or(changed.map(after)) {
                let mut refused = refusal(index, "the new code here would run into its neighbours");
                if let Err(error) = &mut refused
                    && tree.sites.is_plain
                {
                    error.help =
                        Some("put brackets around the template, or around its holes".to_owned());
                }
                return refused;
            }
            let (text, count) =
                (writer.with_comments(), new.comments.len() + written.rescued.len());
            let is_sound = written.rescued.is_empty()
                || parser.parse(&text).is_some_and(|it| it.comments.len() == count);
            return if is_sound { Ok(text) } else { refusal(0, "a comment would be lost") };
        }
        writer.unindented.extend(in_strings);
        on_trial.drain(..).for_each(|it| _ = writer.bracketed.remove(&it));
        // A whole and its hole can each seem torn because the other is. So the hole is first tried in a whole that has brackets.
        let with_holes =
            HashSet::<usize>::from_iter(mendable.iter().filter(|it| it.1.is_some()).map(|it| it.0));
        on_trial.extend(
            mendable.iter().filter(|it| round == 0 && it.1.is_none() && with_holes.contains(&it.0)),
        );
        writer.bracketed.extend(if on_trial.is_empty() { &mendable } else { &on_trial });
    }
    refusal(0, "the result would have syntax errors")
}

/// Whether some nodes are one thing that means the same in brackets.
fn is_operand(tree: &Concrete<'_>, nodes: Range<usize>) -> bool {
    let is_one =
        !nodes.is_empty() && tree.after(nodes.start) == nodes.end && tree.sites.group.is_some();
    let mut same = nodes.clone().take_while(|&it| is_one && tree.after(it) == nodes.end);
    same.any(|it| tree.site(it).is_operand || tree.site(it).becomes.is_some())
}

/// Whether a match is the end of a larger node, as the body of an `if` without braces is.
fn is_needed(tree: &Concrete<'_>, found: &Found) -> bool {
    let mut around =
        std::iter::successors(Some(found.nodes.start), |&it| (it > 0).then(|| tree.parent(it)));
    let outer = around.find(|&it| {
        tree.role(it) == Role::Statement
            || tree.site(it).list.is_block
            || tree.span(it).start < found.span.start
    });
    outer.is_some_and(|it| {
        tree.role(it) != Role::Statement
            && !tree.site(it).list.is_block
            && tree.span(it).end == found.span.end
    })
}

/// The token that has a place inside it.
fn token_around(tree: &Concrete<'_>, tokens: &[usize], at: usize) -> Option<usize> {
    tokens[..tokens.partition_point(|&it| tree.span(it).start < at)]
        .last()
        .copied()
        .filter(|&it| tree.span(it).end > at)
}

fn lie(tree: &Concrete<'_>, tokens: &[usize], span: Span, is_hole: bool) -> Lie {
    if [span.start, span.end].into_iter().any(|it| token_around(tree, tokens, it).is_some()) {
        return if is_hole { Lie::Nowhere } else { Lie::Torn };
    }
    let [from, to] =
        [span.start, span.end].map(|at| tokens.partition_point(|&it| tree.span(it).start < at));
    let is_in_comment = tree.comments[..tree.comments.partition_point(|it| it.start < span.end)]
        .last()
        .is_some_and(|it| it.end >= span.end);
    if is_hole && is_in_comment && !span.is_empty() && from < to {
        return Lie::Torn;
    }
    if from == to {
        return Lie::Nowhere;
    }
    // The nodes that start with the first token lie just before it, and the outer ones end later.
    let (first, last, next) =
        (tokens[from], tokens[to - 1], tokens.get(to).copied().unwrap_or(usize::MAX));
    let earlier = from.checked_sub(1).map_or(0, |it| tokens[it] + 1);
    let is_outer = |it: &RawNode| {
        it.start == it.end
            || it.start < tree.nodes[first].start
            || tree.nodes.get(next).is_some_and(|next| it.end > next.start)
    };
    let found = earlier + tree.nodes[earlier..first].partition_point(is_outer);
    let start = (found..first).find(|&it| !tree.role(it).is_marker()).unwrap_or(first);
    let parent = tree.parent(start);
    if tree.after(start) > last {
        return Lie::Node;
    }
    // A statement's terminator may be the old one.
    let end = tree.siblings(start..tree.after(parent)).find(|&it| tree.after(it) > last);
    let is_done = |end: usize| {
        tree.tokens(last + 1..tree.after(end)).all(|it| tree.role(it) == Role::Terminator)
    };
    // With a keyword of its parent, it is only a part of that, as an `if` that has taken an `else` is.
    let mut parts = tree.siblings(start..end.map_or(start, |it| tree.after(it)));
    let is_list =
        is_hole || parts.all(|it| tree.role(it) != Role::Token || tree.site(it).kind.is_some());
    match end.is_some_and(is_done) && is_list && !matches!(tree.role(parent), Role::Infix(_)) {
        true => Lie::Neighbours,
        false => Lie::Torn,
    }
}

/// The place of the first old token outside the matches that is no longer one, as a comment or a quote could make it.
fn changed_context(
    old: &Concrete<'_>,
    new: &Concrete<'_>,
    tokens: &[usize],
    context: &[(Span, usize)],
) -> Option<usize> {
    let mut news = tokens.iter().map(|&it| new.span(it)).peekable();
    let changed = old.tokens(0..old.nodes.len()).map(|it| old.span(it)).find(|token| {
        let piece = context[..context.partition_point(|it| it.0.start <= token.start)].last();
        let Some(&(piece, start)) = piece.filter(|it| token.start < it.0.end) else { return false };
        let moved = Span::new(start + token.start - piece.start, start + token.end - piece.start);
        while news.next_if(|it| it.start < moved.start).is_some() {}
        news.peek() != Some(&moved)
    });
    changed.map(|it| it.start)
}
