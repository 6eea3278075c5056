//! What the patterns of one run of a check script have found.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use super::view::View;
use crate::{Diagnostic, Error, Grammar, Label, Pattern, Span};

/// Each fix costs two parses of the file, so later reports get none.
const MAX_FIXES: usize = 100;
const MAX_SHOWN_BYTES: usize = 80;

#[derive(Default)]
pub struct Matches {
    /// By node, the last match of it.
    of_node: HashMap<usize, Matched>,
    /// The nodes in the order of their spans, outer ones first.
    sorted: OnceCell<Vec<(usize, Reverse<usize>, usize)>>,
    fixes: usize,
}

struct Matched {
    pattern: Rc<Pattern>,
    span: Span,
    /// The nodes in each hole.
    holes: Vec<Vec<usize>>,
}

impl Matches {
    pub fn find(
        &mut self,
        grammar: &Grammar,
        view: &View,
        code: &str,
    ) -> Result<Vec<usize>, Error> {
        let (pattern, text) = (Rc::new(grammar.pattern(code)?), &view.source.text);
        let all = pattern.with_matches(text, |_, tree, found| {
            Ok(Vec::from_iter(
                found
                    .iter()
                    .map(|it| (it.span, Vec::from_iter(it.holes.iter().map(|it| it.spans(tree))))),
            ))
        })?;
        let mut nodes = Vec::new();
        for (span, holes) in all {
            let Some(node) = self.node_at(view, span) else { continue };
            let nodes_of = |spans: Vec<Span>| {
                spans.into_iter().filter_map(|it| self.node_at(view, it)).collect()
            };
            let holes = holes.into_iter().map(nodes_of).collect();
            self.of_node.insert(node, Matched { pattern: pattern.clone(), span, holes });
            nodes.push(node);
        }
        Ok(nodes)
    }

    pub fn hole(&self, node: usize, name: &str) -> Result<&[usize], String> {
        let matched = self.matched(node)?;
        let name = name.trim_start_matches(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let index = matched.pattern.names().iter().position(|it| it == name);
        Ok(&matched.holes[index.ok_or_else(|| format!("the pattern has no hole `{name}`"))?])
    }

    /// Gives a report the rewrite of one match. If that cannot be made, the report stays as it is.
    pub fn fix(
        &mut self,
        view: &View,
        node: usize,
        template: &str,
        report: &mut Diagnostic,
    ) -> Result<(), String> {
        self.fixes += 1;
        let (Matched { pattern, span, .. }, old) = (self.matched(node)?, &view.source.text);
        pattern.rewrite("", template).map_err(|why| why.message().to_owned())?;
        let new = (self.fixes <= MAX_FIXES)
            .then(|| pattern.rewrite_where(old, template, |it| it == *span).ok());
        let Some(new) = new.flatten() else { return Ok(()) };
        // A comment that the template leaves out has moved above the line.
        let is_in_place = new.as_bytes().starts_with(&old.as_bytes()[..span.start]);
        let start = if is_in_place {
            span.start
        } else {
            old[..span.start].rfind('\n').map_or(0, |it| it + 1)
        };
        let Some(text) = new.get(start..new.len().saturating_sub(old.len() - span.end)) else {
            return Ok(());
        };
        suggest(report, Span::new(start, span.end), text);
        Ok(())
    }

    pub fn has(&self, node: usize) -> bool {
        self.of_node.contains_key(&node)
    }

    fn matched(&self, node: usize) -> Result<&Matched, String> {
        self.of_node.get(&node).ok_or_else(|| "`matches` has not given this node".to_owned())
    }

    /// The innermost with that span, or else the largest that starts it.
    fn node_at(&self, view: &View, span: Span) -> Option<usize> {
        let sorted = self.sorted.get_or_init(|| {
            let mut all = Vec::from_iter(
                view.nodes
                    .iter()
                    .enumerate()
                    .map(|(index, it)| (it.span.start, Reverse(it.span.end), index)),
            );
            all.sort_unstable();
            all
        });
        let after = sorted.partition_point(|it| (it.0, it.1) <= (span.start, Reverse(span.end)));
        let same = after
            .checked_sub(1)
            .map(|it| sorted[it])
            .filter(|it| (it.0, it.1.0) == (span.start, span.end));
        same.or(sorted.get(after).copied().filter(|it| it.0 == span.start)).map(|it| it.2)
    }
}

/// Offers `text` for a place.
pub fn suggest(report: &mut Diagnostic, place: Span, text: &str) {
    if text.len() <= MAX_SHOWN_BYTES && !text.contains('\n') {
        report.help = Some(format!("write `{text}`"));
    }
    match place {
        place if place == report.span => report.suggestion = Some(text.to_owned()),
        place => {
            let mut label = Label::new(place, "this can be rewritten");
            label.suggestion = Some(text.to_owned());
            report.labels.push(label);
        }
    }
}
