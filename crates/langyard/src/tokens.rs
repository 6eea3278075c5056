//! The stream of tokens, made on demand.

use langyard_syntax::flat::{ERROR_KIND, KindId, RawNode};

use crate::tree::Origin;
use crate::{Span, Tree};

/// A piece of the text, from [`Tree::tokens`](crate::Tree::tokens).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'tree> {
    kind: &'tree str,
    text: &'tree str,
    start: usize,
    is_skipped: bool,
}

impl<'tree> Token<'tree> {
    /// The name of the `token`, `word` or `skip` rule that matched, or else one of these:
    ///
    /// - `keyword`, or `literal` for any other literal or class;
    /// - `newline` or `blank`, for the line breaks and indentation that `layout` reads;
    /// - `error`, for text that was not parsed.
    pub fn kind(&self) -> &'tree str {
        self.kind
    }

    /// The token's text, which is never empty.
    pub fn text(&self) -> &'tree str {
        self.text
    }

    /// Where the token stands.
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    /// Whether the token is a blank, a line break or a comment.
    pub fn is_skipped(&self) -> bool {
        self.is_skipped
    }

    /// Whether the token is skipped text with more in it than white space and backslashes.
    pub fn is_comment(&self) -> bool {
        self.is_skipped
            && self
                .text
                .contains(|it: char| !it.is_whitespace() && !matches!(it, '\\' | '\u{feff}'))
    }
}

pub fn list<'tree>(tree: &'tree Tree<'_>) -> Vec<Token<'tree>> {
    let text = tree.text();
    let (leaves, is_skipped): (_, &dyn Fn(KindId) -> bool) = match &tree.origin {
        #[cfg(feature = "grammars")]
        Origin::Loaded(grammar) => {
            (grammar.parse_tokens(text), &|kind| grammar.checked().is_skipped(kind))
        }
        Origin::Generated(engine) => (engine.tokens(text), &|kind| engine.is_skipped(kind)),
        Origin::Combinators(_) => (Some(crate::combinators::leaves(tree)), &|_| false),
    };
    let kind_name = |kind: KindId| tree.names().kinds[usize::from(kind)].name.as_str();

    let mut tokens = Vec::new();
    let mut covered = 0;
    for leaf in around_errors(kept(leaves.unwrap_or_default()), tree) {
        let (start, end) = (leaf.start as usize, leaf.end as usize);
        fill_gap(&mut tokens, &text[..start], covered);
        tokens.push(Token {
            kind: kind_name(leaf.kind),
            text: &text[start..end],
            start,
            is_skipped: is_skipped(leaf.kind),
        });
        covered = end;
    }
    // What a partial parse left over.
    let unparsed = text.len() - text[covered..].trim_start_matches(is_layout).len();
    fill_gap(&mut tokens, &text[..unparsed], covered);
    if unparsed < text.len() {
        tokens.push(Token {
            kind: kind_name(ERROR_KIND),
            text: &text[unparsed..],
            start: unparsed,
            is_skipped: false,
        });
    }
    tokens
}

/// The leaves that are not empty, without the skipped text that was then taken back.
fn kept(mut leaves: Vec<RawNode>) -> Vec<RawNode> {
    leaves.pop();
    leaves.reverse();
    let mut next_start = u32::MAX;
    leaves.retain(|leaf| {
        let is_kept = leaf.start < leaf.end && leaf.end <= next_start;
        next_start = if is_kept { leaf.start } else { next_start };
        is_kept
    });
    leaves.reverse();
    leaves
}

/// `leaves`, with the tree's error nodes in place of whatever they overlap. Blanks on both sides of
/// skipped text are one leaf until then.
fn around_errors(leaves: Vec<RawNode>, tree: &Tree<'_>) -> Vec<RawNode> {
    let errors = tree
        .nodes()
        .filter(|node| node.is_error() && !node.span().is_empty())
        .map(|node| node.span());
    let mut errors = errors.map(|span| (span.start as u32, span.end as u32)).peekable();
    let error_leaf =
        |(start, end)| RawNode { kind: ERROR_KIND, field: 0, start, end, descendants: 0 };
    let mut parts: Vec<RawNode> = Vec::new();
    for leaf in leaves {
        loop {
            let error = errors.next_if(|&(start, _)| start < leaf.end);
            let start = leaf.start.max(parts.last().map_or(0, |last| last.end));
            let end = error.map_or(leaf.end, |(start, _)| start);
            parts.extend((start < end).then_some(RawNode { start, end, ..leaf }));
            let Some(error) = error else { break };
            parts.push(error_leaf(error));
        }
    }
    parts.extend(errors.map(error_leaf));
    parts
}

/// Adds tokens for `text[start..]`, which no rule matched.
fn fill_gap<'tree>(tokens: &mut Vec<Token<'tree>>, text: &'tree str, mut start: usize) {
    while start < text.len() {
        let rest = &text[start..];
        let (kind, length) = match rest.find(['\r', '\n']) {
            Some(0) => ("newline", if rest.starts_with("\r\n") { 2 } else { 1 }),
            found => ("blank", found.unwrap_or(rest.len())),
        };
        tokens.push(Token { kind, text: &rest[..length], start, is_skipped: true });
        start += length;
    }
}

fn is_layout(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\n' | '\u{feff}')
}
