//! Trees for searching where nothing is known of layout, so that a token's role comes from its text.

use langyard_syntax::Span;
use langyard_syntax::flat::{KindId, LITERAL_KIND, NO_FIELD, Names, RawNode};

use crate::Concrete;
use crate::concrete::{is_in_word, trimmed};
use crate::search::Holes;
use crate::sites::{Role, Site, Sites};

/// The sites before those of the kinds. The first three are those that every grammar has.
const FIXED: [Role; 11] = [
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
/// The last of them.
const CASELESS: KindId = FIXED.len() as KindId - 1;
/// Any two of these might be one token.
const SIGNS: &[u8] = b"!#$%&*+-./:<=>?@\\^|~";

/// `spelt` has the kinds that have only one text.
pub fn sites<'a>(
    names: &Names,
    spelt: impl Iterator<Item = (KindId, &'a str)>,
    skips_spaces: bool,
) -> Sites {
    let kinds = (0..).zip(&names.kinds).map(|(kind, it)| Site {
        kind: Some(kind),
        ..Site::new(if it.is_token { Role::Token } else { Role::Node })
    });
    let mut all = Vec::from_iter(FIXED.into_iter().map(Site::new).chain(kinds));
    all[usize::from(CASELESS)].is_caseless = true;
    spelt.for_each(|(kind, text)| all[FIXED.len() + usize::from(kind)].role = role_of(text));
    let pairs = SIGNS.iter().flat_map(|&first| SIGNS.iter().map(move |&second| [first, second]));
    let joined = pairs.filter(|_| skips_spaces).collect();
    Sites {
        all,
        joined,
        skips_spaces,
        skips_line_breaks: skips_spaces,
        is_plain: true,
        ..Sites::default()
    }
}

fn role_of(text: &str) -> Role {
    match text {
        "(" | "[" | "{" => Role::Opener,
        ")" | "]" | "}" => Role::Closer,
        "," => Role::Separator,
        ";" => Role::Terminator,
        _ if text.bytes().next().is_none_or(is_in_word) => Role::Token,
        _ => Role::Operator,
    }
}

fn site_of(role: Role) -> KindId {
    FIXED.iter().position(|&it| it == role).unwrap_or_default() as KindId
}

/// In `nodes`, every token has a leaf, which is a literal if the syntax tree has none.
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
            LITERAL_KIND => site_of(role_of(&text[node.start as usize..node.end as usize])),
            kind => FIXED.len() as KindId + kind,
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
    let site = |(span, is_caseless): (Span, bool)| match role_of(&text[span.range()]) {
        Role::Token if is_caseless => (span, CASELESS),
        role => (span, site_of(role)),
    };
    let mut all = Vec::from_iter(
        tokens.map(site).chain(holes.all.iter().map(|it| (it.0, site_of(Role::Hole)))),
    );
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
