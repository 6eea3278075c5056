//! The default state, which builds the flat tree.
//!
//! A first run notes no errors. If it fails, a second one finds out what was expected.

#![allow(missing_docs)]

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use langyard_syntax::cpu::stack_address;
use langyard_syntax::flat::{ERROR_KIND, FlatTree, Kind, MISSING, NO_FIELD, Names, RawNode};
use langyard_syntax::{Diagnostic, MAX_INPUT_BYTES, Span, list, quote};

use crate::text::first_character;
use crate::{End, Expected, Miss, Name, Outcome, Rule, Seq, State, Text};

/// How much of the thread's stack a parse may take, even within the limit on depth.
const STACK_BYTES: usize = 1 << 20;
/// How many bytes backtracking may give back: this many for each byte, and this many more.
const WORK: (i64, i64) = (200, 1 << 24);
const FIELD: usize = 2;

static ROOT: Name = Name::new("root");
/// Those of all such grammars of the process.
static NAMES: LazyLock<RwLock<Arc<Names>>> = LazyLock::new(RwLock::default);

/// A rule that works with any [`Text`], as those of `rules!` do.
pub trait TextRule:
    for<'text> Rule<TreeState<'text, false>> + for<'text> Rule<TreeState<'text, true>>
{
}

impl<R> TextRule for R where
    R: for<'text> Rule<TreeState<'text, false>> + for<'text> Rule<TreeState<'text, true>>
{
}

/// The state of `parse`, which builds a tree.
pub struct TreeState<'text, const IS_CAREFUL: bool> {
    text: &'text str,
    rest: &'text [u8],
    nodes: Vec<RawNode>,
    budget: i64,
    rules_left: u32,
    stack_floor: usize,
    is_too_deep: bool,
    /// Where the budget ran out.
    spent_at: Option<usize>,
    notes: Notes,
}

/// What was expected at the farthest place.
#[derive(Default)]
struct Notes {
    offset: usize,
    expected: Vec<String>,
    quiet: u32,
    /// For each open node, how many things were expected where it began.
    known_before: Vec<usize>,
}

pub fn parse<'text, R: TextRule>(
    text: &'text str,
    depth_limit: u32,
) -> (FlatTree<'text>, Vec<Diagnostic>) {
    let whole = |kind, descendants, text: &str| RawNode {
        kind,
        field: NO_FIELD,
        start: 0,
        end: text.len() as u32,
        descendants,
    };

    let (nodes, error) = match (text.len() <= MAX_INPUT_BYTES)
        .then(|| run::<R, false>(text, depth_limit))
    {
        Some((Ok(()), TreeState { mut nodes, budget: 0.., .. })) => {
            let count = nodes.len() as u32;
            nodes.extend(
                nodes
                    .last()
                    .is_none_or(|last| last.descendants + 1 < count)
                    .then(|| whole(id(&ROOT, 0), count, text)),
            );
            (nodes, None)
        }
        Some(_) => {
            (vec![whole(ERROR_KIND, 0, text)], Some(run::<R, true>(text, depth_limit).1.error()))
        }
        None => (
            vec![whole(ERROR_KIND, 0, "")],
            Some(Diagnostic::error(Span::default(), "the input is too large: the limit is 2 GiB")),
        ),
    };
    let names = NAMES.read().unwrap_or_else(PoisonError::into_inner).clone();
    (FlatTree::with_names(text, nodes, Cow::Owned(names)), Vec::from_iter(error))
}

fn run<'text, R: Rule<TreeState<'text, IS_CAREFUL>>, const IS_CAREFUL: bool>(
    text: &'text str,
    depth_limit: u32,
) -> (Outcome, TreeState<'text, IS_CAREFUL>) {
    let mut state = TreeState::new(text, depth_limit);
    (Seq::<(R, End)>::matches(&mut state), state)
}

#[inline(always)]
fn id(name: &'static Name, role: usize) -> u16 {
    match name.ids[role].load(Relaxed) {
        0 => register(name, role),
        id => id,
    }
}

#[cold]
fn register(name: &'static Name, role: usize) -> u16 {
    let mut shared = NAMES.write().unwrap_or_else(PoisonError::into_inner);
    let (names, text) = (Arc::make_mut(&mut shared), name.as_str().to_owned());
    let id = if role == FIELD { names.fields.len() } else { names.kinds.len() };
    assert!(id < usize::from(MISSING), "a program has fewer than 32,768 named rules");
    if role == FIELD {
        names.fields.push(text)
    } else {
        names.kinds.push(Kind { name: text, is_token: role == 1 })
    }
    name.ids[role].store(id as u16, Relaxed);
    id as u16
}

impl<'text, const IS_CAREFUL: bool> TreeState<'text, IS_CAREFUL> {
    fn new(text: &'text str, depth_limit: u32) -> Self {
        Self {
            text,
            rest: text.strip_prefix('\u{feff}').unwrap_or(text).as_bytes(),
            nodes: Vec::with_capacity(text.len() / 16 + 16),
            budget: WORK.0 * text.len() as i64 + WORK.1,
            rules_left: depth_limit,
            stack_floor: stack_address().saturating_sub(STACK_BYTES),
            is_too_deep: false,
            spent_at: None,
            notes: Notes::default(),
        }
    }

    fn error(self) -> Diagnostic {
        let here = self.text.floor_char_boundary(self.spent_at.unwrap_or(self.offset()));
        if self.is_too_deep || self.budget < 0 {
            let message = if self.is_too_deep {
                "the input is nested too deep"
            } else {
                "parsing this input takes too much work"
            };
            return Diagnostic::error(Span::new(here, here), message);
        }
        let Notes { offset, expected, .. } = self.notes;
        let start = self.text.floor_char_boundary(offset);
        let word = self.text[start..]
            .find(|it: char| !it.is_alphanumeric())
            .unwrap_or(self.text.len() - start);
        let span = Span::new(start, self.text.ceil_char_boundary(start + word.max(1)));
        let found = if span.is_empty() {
            "the end of the input".to_owned()
        } else {
            quote(&self.text[span.range()])
        };
        let message = if expected.is_empty() {
            format!("unexpected {found}")
        } else {
            format!("expected {}, found {found}", list(&expected, "or"))
        };
        let mut error = Diagnostic::error(span, message);
        error.expected = expected;
        error
    }
}

impl Notes {
    #[cold]
    fn expect(&mut self, offset: usize, what: &dyn std::fmt::Display) {
        if self.quiet == 0 && offset >= self.offset {
            if std::mem::replace(&mut self.offset, offset) < offset {
                self.expected.clear();
            }
            self.expected.extend(
                Some(what.to_string())
                    .filter(|what| !what.is_empty() && !self.expected.contains(what)),
            );
        }
    }

    #[cold]
    fn start_node(&mut self, offset: usize) {
        self.known_before.push(if offset == self.offset { self.expected.len() } else { 0 });
    }

    /// A token that fails at its very start is named in place of its parts, and what could have
    /// made a whole one longer is not worth naming.
    #[cold]
    fn end_node(&mut self, offset: usize, name: &Name, is_token: bool, matched: bool) {
        let known = self.known_before.pop().unwrap_or(0);
        if is_token && offset == self.offset && self.quiet == 0 {
            self.expected.truncate(if matched { 0 } else { known });
        }
        if is_token && !matched {
            self.expect(offset, &name.as_str());
        }
    }
}

impl<const IS_CAREFUL: bool> State for TreeState<'_, IS_CAREFUL> {
    /// The offset, and the number of nodes.
    type Position = (usize, usize);

    #[inline(always)]
    fn position(&self) -> (usize, usize) {
        (self.offset(), self.nodes.len())
    }

    #[inline]
    fn restore(&mut self, (offset, count): (usize, usize)) {
        self.budget -= self.offset().saturating_sub(offset) as i64 + 1;
        self.rest = &self.text.as_bytes()[offset..];
        // With no text left, whatever is still tried ends at once.
        if self.budget < 0 {
            self.spent_at.get_or_insert(offset);
            self.rest = &[];
        }
        self.nodes.truncate(count);
    }

    #[inline(always)]
    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    #[inline]
    fn advance(&mut self) -> bool {
        first_character(self.rest).map(|(_, length)| self.take(length)).is_some()
    }

    #[inline(always)]
    fn start_node(&mut self, _: &'static Name) {
        let offset = self.offset();
        if IS_CAREFUL {
            self.notes.start_node(offset);
        }
    }

    #[inline(always)]
    fn complete_node(
        &mut self,
        name: &'static Name,
        (start, first): (usize, usize),
        is_token: bool,
    ) {
        let end = self.offset();
        if IS_CAREFUL {
            self.notes.end_node(end, name, is_token, true);
        }
        if is_token {
            self.nodes.truncate(first);
        }
        let (kind, descendants) = (id(name, is_token.into()), (self.nodes.len() - first) as u32);
        self.nodes.push(RawNode {
            kind,
            field: NO_FIELD,
            start: start as u32,
            end: end as u32,
            descendants,
        });
    }

    #[inline(always)]
    fn abandon_node(&mut self, name: &'static Name, is_token: bool) {
        let offset = self.offset();
        if IS_CAREFUL {
            self.notes.end_node(offset, name, is_token, false);
        }
    }

    #[inline]
    fn label_nodes(&mut self, name: &'static Name, (_, first): (usize, usize)) {
        let mut after = self.nodes.len();
        while after > first {
            let node = &mut self.nodes[after - 1];
            if node.field == NO_FIELD {
                node.field = id(name, FIELD);
            }
            after -= 1 + node.descendants as usize;
        }
    }

    #[inline(always)]
    fn expected(&mut self, what: Expected) {
        let offset = self.offset();
        if IS_CAREFUL {
            self.notes.expect(offset, &{ what });
        }
    }

    #[inline(always)]
    fn enter_negation(&mut self) {
        self.notes.quiet += u32::from(IS_CAREFUL);
    }

    #[inline(always)]
    fn leave_negation(&mut self, has_matched: bool) {
        self.notes.quiet -= u32::from(IS_CAREFUL);
        if IS_CAREFUL && has_matched {
            self.notes.expect(self.offset(), &"");
        }
    }

    #[inline(always)]
    fn enter(&mut self) -> Outcome {
        if self.rules_left == 0 || stack_address() < self.stack_floor {
            self.is_too_deep = true;
            return Err(Miss::Stopped);
        }
        self.rules_left -= 1;
        Ok(())
    }

    #[inline(always)]
    fn leave(&mut self) {
        self.rules_left += 1;
    }
}

impl<const IS_CAREFUL: bool> Text for TreeState<'_, IS_CAREFUL> {
    #[inline(always)]
    fn rest(&self) -> &[u8] {
        self.rest
    }

    #[inline(always)]
    fn take(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }
}
