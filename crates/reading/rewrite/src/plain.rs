//! Trees for searching where nothing is known of layout, so that a token's role comes from its text.

use langyard_syntax::Span;
use langyard_syntax::flat::{KindId, LITERAL_KIND, NO_FIELD, Names, RawNode};

use crate::Concrete;
use crate::concrete::{is_in_word, trimmed};
use crate::search::Holes;
use crate::sites::{Role, Site, Sites};

/// The sites before those of the kinds.
const ROLES: [Role; 11] = [
    Role::Node,
    Role::Comment,
    Role::Newline,
    Role::Hole,
    Role::Opener,
    Role::Closer,
    Role::Separator,
    Role::Terminator,
    Role::Operator,
    Role::Token,
    Role::Token,
];
const HOLE: KindId = 3;
const KEYWORD: KindId = 9;
const CASELESS_KEYWORD: KindId = 10;

pub fn sites(names: &Names) -> Sites {
    let role = |(site, role)| Site {
        is_keyword: site >= KEYWORD,
        is_caseless: site == CASELESS_KEYWORD,
        ..Site::new(role)
    };
    let kinds = (0..).zip(&names.kinds).map(|(kind, it)| Site {
        kind: Some(kind),
        ..Site::new(if it.is_token { Role::Token } else { Role::Node })
    });
    let all = (0..).zip(ROLES).map(role).chain(kinds).collect();
    Sites { all, skips_spaces: true, skips_line_breaks: true, ..Sites::default() }
}

fn site_of_literal(text: &str) -> KindId {
    let role = match text {
        "(" | "[" | "{" => Role::Opener,
        ")" | "]" | "}" => Role::Closer,
        "," => Role::Separator,
        ";" => Role::Terminator,
        _ if text.bytes().next().is_none_or(is_in_word) => Role::Token,
        _ => Role::Operator,
    };
    ROLES.iter().position(|&it| it == role).unwrap_or_default() as KindId
}

/// In `nodes`, every token has a leaf, which is a literal if the grammar spells it out.
pub fn tree<'a>(
    text: &'a str,
    sites: &'a Sites,
    mut nodes: Vec<RawNode>,
    skipped: impl Iterator<Item = RawNode>,
) -> Concrete<'a> {
    let mut end = 0;
    for node in &mut nodes {
        // A token for the end of the text lies after the last blanks.
        end = if node.descendants == 0 && node.start < node.end { node.end } else { end };
        node.end = end.max(node.start);
        node.kind = match node.kind {
            LITERAL_KIND => site_of_literal(&text[node.start as usize..node.end as usize]),
            kind => ROLES.len() as KindId + kind,
        };
    }
    let mut tree = Concrete::new(text, sites, &with_root(text, nodes));
    tree.comments = skipped.filter_map(|it| trimmed(text, it)).collect();
    tree
}

/// Each of the `tokens` comes with whether it is a keyword in any case.
pub fn pattern<'a>(
    text: &'a str,
    sites: &'a Sites,
    holes: &Holes<'_>,
    tokens: impl Iterator<Item = (Span, bool)>,
) -> Concrete<'a> {
    let site = |(span, is_caseless): (Span, bool)| match site_of_literal(&text[span.range()]) {
        KEYWORD if is_caseless => (span, CASELESS_KEYWORD),
        site => (span, site),
    };
    let mut all = Vec::from_iter(tokens.map(site).chain(holes.all.iter().map(|it| (it.0, HOLE))));
    all.sort_unstable();
    let leaves = all.into_iter().map(|(span, kind)| node(kind, span, 0)).collect();
    Concrete::new(text, sites, &with_root(text, leaves))
}

fn with_root(text: &str, mut nodes: Vec<RawNode>) -> Vec<RawNode> {
    nodes.push(node(0, Span::new(0, text.len()), nodes.len()));
    nodes
}

fn node(kind: KindId, span: Span, descendants: usize) -> RawNode {
    RawNode {
        kind,
        field: NO_FIELD,
        start: span.start as u32,
        end: span.end as u32,
        descendants: descendants as u32,
    }
}
