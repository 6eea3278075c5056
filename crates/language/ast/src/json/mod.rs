//! The JSON form of an AST, through which any parser can supply one.
//!
//! A node is an object with `kind`, `span` and a key for each slot. The root also has the form's
//! `version`, the `source` text, which tracebacks quote, and any `preludes`, each a root of its own.

mod read;

use std::io::{self, Write};

use langyard_syntax::LineIndex;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Ast, NodeId, Prelude, Slot, Spec, with_stack};
pub use read::read;

pub const VERSION: u64 = 2;

const MAX_INDENTED_HEIGHT: u16 = 100 * crate::builder::OPERATORS_PER_LEVEL;

/// A span, as lines and columns counted from 1. The end is exclusive.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Extent {
    start_line: usize,
    start_col: usize,
    end_line: usize,
    end_col: usize,
}

pub fn write(out: impl Write, ast: &Ast, is_indented: bool) -> io::Result<()> {
    let root = Root { ast, file: &ast.source().name };
    // Indentation grows with the square of the depth.
    let mut files = ast.preludes.iter().map(|it| &it.ast).chain([ast]);
    let is_shallow =
        files.all(|it| it.arena.nodes[it.root().index()].height <= MAX_INDENTED_HEIGHT);
    Ok(if is_indented && is_shallow {
        serde_json::to_writer_pretty(out, &root)
    } else {
        serde_json::to_writer(out, &root)
    }?)
}

#[derive(Clone, Copy)]
struct Root<'a> {
    ast: &'a Ast,
    file: &'a str,
}

struct Preludes<'a>(&'a [Prelude]);

impl Serialize for Root<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self { ast, file }, lines) = (*self, &LineIndex::new(&self.ast.source().text));
        Part { ast, file, lines, slot: Slot::Node(ast.root()) }.serialize(serializer)
    }
}

impl Serialize for Preludes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|it| Root { ast: &it.ast, file: &it.name }))
    }
}

#[derive(Clone, Copy)]
struct Part<'a> {
    ast: &'a Ast,
    file: &'a str,
    lines: &'a LineIndex,
    slot: Slot<'a>,
}

impl Serialize for Part<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.slot {
            Slot::Absent => serializer.serialize_none(),
            Slot::Node(node) => with_stack(|| self.node(node, serializer)),
            Slot::List(nodes) => serializer
                .collect_seq(nodes.iter().map(|&node| Self { slot: Slot::Node(node), ..*self })),
            Slot::Text(symbol) => serializer.serialize_str(self.ast.text(symbol)),
            Slot::Int(value) => serializer.serialize_i64(value),
            Slot::Float(value) => serializer.serialize_f64(value),
        }
    }
}

impl Part<'_> {
    fn node<S: Serializer>(&self, node: NodeId, serializer: S) -> Result<S::Ok, S::Error> {
        let (spec, source, span) =
            (Spec::of(self.ast.kind(node)), self.ast.source(), self.ast.span(node));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", spec.name)?;
        if node == self.ast.root() {
            map.serialize_entry("version", &VERSION)?;
            map.serialize_entry("file", self.file)?;
            map.serialize_entry("source", &source.text)?;
            if !self.ast.errors().is_empty() {
                map.serialize_entry("has_errors", &true)?;
            }
            if !self.ast.preludes.is_empty() {
                map.serialize_entry("preludes", &Preludes(&self.ast.preludes))?;
            }
        }
        let [start, end] =
            [span.start, span.end].map(|offset| self.lines.position(&source.text, offset));
        let extent = Extent {
            start_line: start.line,
            start_col: start.column,
            end_line: end.line,
            end_col: end.column,
        };
        map.serialize_entry("span", &extent)?;
        for (declared, slot) in spec.slots.iter().zip(self.ast.slots(node)) {
            map.serialize_entry(declared.name, &Self { slot, ..*self })?;
        }
        map.end()
    }
}
