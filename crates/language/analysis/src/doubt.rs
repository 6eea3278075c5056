//! What a syntax error makes uncertain, so that the passes draw no conclusions from it.

use std::collections::HashSet;

use langyard_ast::{Ast, Kind, NodeId, View};
use langyard_syntax::Span;

#[derive(Default)]
pub struct Doubt<'ast> {
    /// The damaged statements, apart and in order.
    regions: Vec<Span>,
    /// The words in them.
    words: HashSet<&'ast str>,
    /// Whether some declaration has lost its name.
    pub has_lost_name: bool,
}

impl<'ast> Doubt<'ast> {
    pub fn new(ast: &'ast Ast) -> Self {
        if ast.damage().is_empty() {
            return Self::default();
        }
        let text = &ast.source().text;
        let mut statements = Vec::new();
        let lists = [Kind::Program, Kind::Block, Kind::Sequence, Kind::Namespace, Kind::Class];
        for node in ast.all(lists) {
            if let View::Program { body, .. }
            | View::Block { body }
            | View::Sequence { body }
            | View::Namespace { body, .. }
            | View::Class { members: body, .. } = ast.view(node)
            {
                // What an action adds to the list spans all of it.
                let is_written = |it: &&NodeId| body.len() == 1 || ast.span(**it) != ast.span(node);
                statements.extend(body.iter().filter(is_written));
            }
        }
        let lacks_name = |node| {
            !matches!(ast.kind(node), Kind::Member | Kind::Super)
                && ast.name_of(node).is_some_and(|name| ast.kind(name) == Kind::Invalid)
        };
        let has_lost_name =
            ast.all([Kind::Invalid]).next().is_some() && ast.subtree(ast.root()).any(lacks_name);
        statements.sort_unstable();
        let mut regions = Vec::new();
        for &place in ast.damage() {
            // The mistake may lie before the place that shows it, but seldom on an earlier line. A
            // statement's span may leave out its terminator, and what recovery skipped beside it.
            let (before, after) = (
                &text[..text.floor_char_boundary(place.start)],
                &text[text.floor_char_boundary(place.end)..],
            );
            let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
            let is_gap = |character: char| character.is_whitespace() || character == ';';
            let start = before.trim_end_matches(is_gap).len().min(line_start);
            let gap = &after[..after.len() - after.trim_start_matches(is_gap).len()];
            let end = text.len() - after.len() + gap.find(['\n', '\r']).unwrap_or(gap.len());
            regions.push(place);
            regions.extend(touched(ast, &statements, place, Span::new(start, end)));
        }
        regions.sort_unstable();
        regions.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            last.end = if overlaps { last.end.max(next.end) } else { last.end };
            overlaps
        });
        let parts = regions.iter().filter_map(|region| text.get(region.range()));
        let mut words: HashSet<&str> = parts
            .flat_map(|part| part.split(|it: char| !it.is_alphanumeric() && it != '_'))
            .collect();
        let mut doubt = Self { regions, words: HashSet::new(), has_lost_name };
        // A language may allow more in a name than letters and digits.
        let names = ast.all([Kind::Name]).filter(|&node| doubt.covers(ast.span(node)));
        words.extend(names.map(|node| ast.name(node)));
        doubt.words = words;
        doubt
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// Whether the span begins in a damaged statement.
    pub fn covers(&self, span: Span) -> bool {
        let next = self.regions.partition_point(|region| region.end < span.start);
        self.regions.get(next).is_some_and(|region| region.start <= span.start)
    }

    /// Whether the span has any part in a damaged statement.
    pub fn touches(&self, span: Span) -> bool {
        let next = self.regions.partition_point(|region| region.end < span.start);
        self.regions.get(next).is_some_and(|region| region.start <= span.end)
    }

    /// Whether a damaged statement might have declared this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.words.contains(name)
    }
}

/// The statements that reach into `near`, up to the innermost that has `place` well inside it.
/// `statements` come children first.
fn touched(ast: &Ast, statements: &[NodeId], place: Span, near: Span) -> Vec<Span> {
    let mut found = Vec::new();
    let mut settled: Option<NodeId> = None;
    for &statement in statements {
        let span = ast.span(statement);
        let is_around = span.start < place.start && place.end < span.end;
        let has_inner = settled.is_some_and(|inner| inner >= ast.first_inside(statement));
        if span.start <= near.end && near.start <= span.end && !(is_around && has_inner) {
            found.push(span);
            settled = Some(statement)
                .filter(|_| span.start <= place.start && place.end <= span.end)
                .or(settled);
        }
    }
    found
}
