//! Trees, tokens and ASTs in one form: rows in the order in which they are shown.
//!
//! The rows are stored by column, as numbers, so that a browser reads a million of them in a moment,
//! and no depth of nesting needs recursion.

use indexmap::IndexSet;
use langyard::ast::{Kind, Slot};
use langyard::{Ast, Span, Tree, Visit};
use serde::Serialize;

use crate::offsets::Offsets;

#[derive(Default, Serialize)]
pub struct Outline {
    /// What `kind`, `field` and `value` are indices of.
    names: IndexSet<String>,
    depth: Vec<u32>,
    kind: Vec<u32>,
    field: Vec<u32>,
    value: Vec<u32>,
    tone: Vec<u8>,
    from: Vec<u32>,
    to: Vec<u32>,
}

#[derive(Default)]
struct Row<'a> {
    depth: u32,
    kind: &'a str,
    field: &'a str,
    value: &'a str,
    tone: Tone,
    span: Span,
}

#[derive(Clone, Copy, Default)]
enum Tone {
    #[default]
    Node,
    /// It and those below are shown with their text.
    Token,
    Skipped,
    Error,
    Missing,
}

impl Outline {
    pub fn of_tree(tree: &Tree<'_>, offsets: &Offsets) -> Self {
        let (mut outline, mut depth) = (Self::default(), 0);
        for visit in tree.root().walk() {
            let Visit::Enter(node) = visit else {
                depth -= 1;
                continue;
            };
            let tone = match node {
                _ if node.is_missing() => Tone::Missing,
                _ if node.is_error() => Tone::Error,
                _ if node.is_token() => Tone::Token,
                _ => Tone::Node,
            };
            let (kind, field) = (node.kind(), node.field().unwrap_or_default());
            outline.push(offsets, Row { depth, kind, field, value: "", tone, span: node.span() });
            depth += 1;
        }
        outline
    }

    pub fn of_tokens(tree: &Tree<'_>, offsets: &Offsets) -> Self {
        let mut outline = Self::default();
        for token in tree.tokens() {
            let tone = match token.kind() {
                "error" => Tone::Error,
                _ if token.is_skipped() => Tone::Skipped,
                _ => Tone::Token,
            };
            let row = Row { kind: token.kind(), tone, span: token.span(), ..Row::default() };
            outline.push(offsets, row);
        }
        outline
    }

    pub fn of_ast(ast: &Ast, offsets: &Offsets) -> Self {
        let (mut outline, mut waiting) = (Self::default(), vec![(0, "", ast.root())]);
        while let Some((depth, field, node)) = waiting.pop() {
            let (first_child, mut values) = (waiting.len(), Vec::new());
            for (name, slot) in node.slots() {
                match slot {
                    Slot::Node(child) => waiting.push((depth + 1, name, child)),
                    Slot::List(all) => waiting.extend(all.iter().map(|&it| (depth + 1, name, it))),
                    Slot::Text(text) => values.push(format!("{text:?}")),
                    Slot::Int(number) => values.push(number.to_string()),
                    Slot::Float(number) => values.push(format!("{number:?}")),
                    _ => {}
                }
            }
            waiting[first_child..].reverse();
            let tone = if node.kind() == Kind::Invalid { Tone::Error } else { Tone::Node };
            let (kind, value) = (node.kind().name(), &values.join(" "));
            outline.push(offsets, Row { depth, kind, field, value, tone, span: node.span() });
        }
        outline
    }

    fn push(&mut self, offsets: &Offsets, row: Row<'_>) {
        let mut index = |name: &str| {
            let known = self.names.get_index_of(name);
            known.unwrap_or_else(|| self.names.insert_full(name.to_owned()).0) as u32
        };
        let [from, to] = offsets.of(row.span);
        self.kind.push(index(row.kind));
        self.field.push(index(row.field));
        self.value.push(index(row.value));
        self.depth.push(row.depth);
        self.tone.push(row.tone as u8);
        self.from.push(from);
        self.to.push(to);
    }
}
