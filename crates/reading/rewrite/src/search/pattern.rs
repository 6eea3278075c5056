//! From the text of a pattern to its tokens and holes.

use langyard_syntax::{Diagnostic, Span};
use memchr::memmem::Finder;

use crate::Concrete;
use crate::sites::{HOLE_SIGN, Role};

/// Matching recurses on them.
const MAX_PIECES: usize = 500;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub(super) pieces: Vec<Piece>,
    /// For each that starts a line where that counts, how many blocks deeper than the first it stands.
    pub(super) depths: Vec<Option<i32>>,
    /// Of its holes, without the signs. Those that are `_` have none.
    pub names: Vec<String>,
    pub(super) needles: Vec<Finder<'static>>,
    /// Whether it is several statements, which match neighbours and not one node.
    pub(super) is_sequence: bool,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Token { text: String, is_separator: bool, is_caseless: bool },
    Hole { name: Option<usize>, is_run: bool },
}

/// Where the holes of a pattern or a template are.
pub struct Holes<'a> {
    pub(super) text: &'a str,
    /// Each with its name, and whether it is a run.
    pub(crate) all: Vec<(Span, &'a str, bool)>,
}

impl<'a> Holes<'a> {
    pub fn new(text: &'a str, sign: &str) -> Self {
        let (mut all, mut from, run) = (Vec::new(), 0, sign.repeat(3));
        while let Some(start) = text[from..].find(sign).map(|it| from + it) {
            let is_run = text[start..].starts_with(&run);
            from = start + if is_run { run.len() } else { sign.len() };
            let word = text[from..]
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
                .unwrap_or_default();
            let is_name = word.starts_with(|it: char| it.is_ascii_uppercase() || it == '_')
                && word
                    .bytes()
                    .all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_');
            if is_name || is_run && word.is_empty() {
                from += word.len();
                all.push((Span::new(start, from), word, is_run));
            }
        }
        Self { text, all }
    }

    /// The parts of the text before, between and after them.
    pub fn between(&self) -> impl Iterator<Item = Span> {
        let (holes, mut start) = (self.all.iter().map(|it| it.0), 0);
        holes
            .chain([Span::new(self.text.len(), self.text.len())])
            .map(move |it| Span::new(std::mem::replace(&mut start, it.end), it.start))
    }

    /// The text for the parser of patterns, in which each place is the same.
    pub fn masked(&self) -> String {
        let mut text = self.text.to_owned();
        for &(span, name, _) in &self.all {
            let signs = span.start..span.end - name.len();
            text.replace_range(signs.clone(), &HOLE_SIGN.to_string().repeat(signs.len()));
        }
        text
    }
}

impl Pattern {
    /// `tree` is that of the masked text.
    pub fn new(holes: &Holes<'_>, tree: &Concrete<'_>) -> Result<Self, Box<Diagnostic>> {
        let (mut pieces, mut names, mut depths, mut last) =
            (Vec::new(), Vec::<String>::new(), Vec::new(), 0);
        for node in (0..tree.nodes.len()).filter(|&it| tree.role(it).is_token()) {
            let (span, site) = (tree.span(node), tree.site(node));
            if pieces.len() == MAX_PIECES {
                let message = format!("the pattern is too long: the limit is {MAX_PIECES} tokens");
                return Err(Diagnostic::error(span, message).into());
            }
            let starts_line = last > 0 && (last..node).any(|it| tree.role(it) == Role::Newline);
            depths
                .push((starts_line && tree.sites.has_indentation).then(|| tree.block_depth(node)));
            last = node;
            pieces.push(match holes.all.iter().find(|it| it.0 == span) {
                Some(&(_, name, is_run)) => {
                    let index = |name: &str| {
                        let known = names.iter().position(|it| it == name);
                        known.unwrap_or_else(|| (names.len(), names.push(name.to_owned())).0)
                    };
                    Piece::Hole {
                        name: Some(name).filter(|it| !matches!(*it, "" | "_")).map(index),
                        is_run,
                    }
                }
                None => Piece::Token {
                    text: holes.text[span.range()].to_owned(),
                    is_separator: site.role == Role::Separator,
                    is_caseless: site.is_caseless,
                },
            });
        }
        if pieces.is_empty() {
            return Err(Diagnostic::error(Span::default(), "the pattern is empty").into());
        }
        let mut texts = Vec::from_iter(pieces.iter().filter_map(|it| match it {
            Piece::Token { text, is_separator: false, is_caseless: false } => Some(text),
            _ => None,
        }));
        texts.sort_by_key(|it| (std::cmp::Reverse(it.len()), *it));
        texts.dedup();
        let needles = texts.into_iter().map(|it| Finder::new(it).into_owned()).collect();
        Ok(Self { pieces, depths, names, needles, is_sequence: is_sequence(tree) })
    }
}

/// Whether two statements, or two lines at the margin, are all that there is.
fn is_sequence(tree: &Concrete<'_>) -> bool {
    let mut node = 0;
    loop {
        let children = Vec::from_iter(tree.children(node).filter(|&it| !tree.role(it).is_marker()));
        let is_part = |&it: &usize| !tree.role(it).is_token() || tree.role(it) == Role::Terminator;
        match children[..] {
            [] => return false,
            [only] => node = only,
            [first, ..] => {
                let is_list = tree.role(first) == Role::Statement || tree.site(node).list.is_block;
                return is_list && children.iter().all(is_part);
            }
        }
    }
}
