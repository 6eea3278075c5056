//! The JSON form of an AST, through which any parser can supply one.
//!
//! A node is an object with `kind`, `span` and a key for each slot. The root also has the form's
//! `version` and the `source` text, which tracebacks quote.

mod read;

use std::io::{self, Write};

use langyard_syntax::LineIndex;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Ast, NodeId, Slot, Spec, with_stack};
pub use read::read;

pub const VERSION: u64 = 1;

const MOST_INDENTED_LEVELS: u16 = 100;

/// A span, as lines and columns counted from 1. The end is exclusive.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Extent {
    start_line: usize,
    start_col: usize,
    end_line: usize,
    end_col: usize,
}

pub fn write(out: impl Write, ast: &Ast, is_indented: bool) -> io::Result<()> {
    let lines = LineIndex::new(&ast.source().text);
    let root = Part { ast, lines: &lines, slot: Slot::Node(ast.root()) };
    // Indentation grows with the square of the depth.
    let is_shallow = ast.arena.nodes[ast.root().index()].height <= MOST_INDENTED_LEVELS;
    Ok(if is_indented && is_shallow {
        serde_json::to_writer_pretty(out, &root)
    } else {
        serde_json::to_writer(out, &root)
    }?)
}

#[derive(Clone, Copy)]
struct Part<'a> {
    ast: &'a Ast,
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
            map.serialize_entry("file", &source.name)?;
            map.serialize_entry("source", &source.text)?;
            if !self.ast.errors().is_empty() {
                map.serialize_entry("has_errors", &true)?;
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
