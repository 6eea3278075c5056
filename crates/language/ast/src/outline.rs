//! The AST as text for people, in the form in which actions write it.

use std::fmt::{self, Write};

use crate::{Ast, NodeId, Slot, Spec, with_stack};

const LINE_WIDTH: usize = 80;

/// Writes a node on one line.
pub fn write_line(out: &mut impl Write, ast: &Ast, node: NodeId) -> fmt::Result {
    write_slot(out, ast, Slot::Node(node), None)
}

/// Writes a node, with the parts of whatever does not fit on a line below one another.
pub fn write_lines(out: &mut impl Write, ast: &Ast, node: NodeId) -> fmt::Result {
    write_slot(out, ast, Slot::Node(node), Some(0))
}

/// Refuses more than a number of bytes.
struct Room(usize);

impl Write for Room {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// With no `indent`, lines are not broken.
fn write_slot(
    out: &mut dyn Write,
    ast: &Ast,
    slot: Slot<'_>,
    indent: Option<usize>,
) -> fmt::Result {
    let fits = |indent: usize| {
        let room = LINE_WIDTH.saturating_sub(indent).max(LINE_WIDTH / 2);
        write_slot(&mut Room(room), ast, slot, None).is_ok()
    };
    let indent = indent.filter(|&indent| !fits(indent));
    match slot {
        Slot::Absent => out.write_str("Nil"),
        Slot::Text(symbol) => write!(out, "{:?}", ast.text(symbol)),
        Slot::Int(value) => write!(out, "{value}"),
        Slot::Float(value) => write!(out, "{value:?}"),
        Slot::List(nodes) => {
            write_parts(out, ast, ["[", "]"], nodes.iter().map(|&node| Slot::Node(node)), indent)
        }
        Slot::Node(node) => {
            let spec = Spec::of(ast.kind(node));
            out.write_str(spec.name)?;
            let is_filled =
                |(_, slot): &(usize, Slot<'_>)| !matches!(slot, Slot::Absent | Slot::List([]));
            let filled = ast
                .slots(node)
                .enumerate()
                .filter(is_filled)
                .last()
                .map_or(0, |(last, _)| last + 1);
            match filled.max(spec.required()) {
                0 => Ok(()),
                count => with_stack(|| {
                    write_parts(out, ast, ["(", ")"], ast.slots(node).take(count), indent)
                }),
            }
        }
    }
}

fn write_parts<'ast>(
    out: &mut dyn Write,
    ast: &Ast,
    [opener, closer]: [&str; 2],
    parts: impl ExactSizeIterator<Item = Slot<'ast>>,
    indent: Option<usize>,
) -> fmt::Result {
    out.write_str(opener)?;
    // An only argument starts on the line of its constructor.
    let breaks = indent.filter(|_| parts.len() > 1 || opener == "[");
    for (index, part) in parts.enumerate() {
        out.write_str(if index > 0 { "," } else { "" })?;
        match breaks {
            Some(indent) => write!(out, "\n{:1$}", "", indent + 2)?,
            None => out.write_str(if index > 0 { " " } else { "" })?,
        }
        write_slot(out, ast, part, breaks.map(|indent| indent + 2).or(indent))?;
    }
    out.write_str(closer)
}
