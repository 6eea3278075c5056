//! The two printed forms of a tree.

use std::io::{self, Write};

use crate::{Node, Tree, Visit};

/// Deeper nodes show their depth as a number, or the output would grow with its square.
const MAX_INDENTED_LEVELS: usize = 60;

pub fn outline(out: &mut impl Write, tree: &Tree<'_>) -> io::Result<()> {
    const SPACES: [u8; 2 * MAX_INDENTED_LEVELS + 20] = [b' '; _];
    let line_digits = digits(tree.position(tree.root().span().end).line);
    let mut depth = 0;
    for visit in tree.root().walk() {
        let Visit::Enter(node) = visit else {
            depth -= 1;
            continue;
        };
        let position = node.position();
        out.write_all(&SPACES[..line_digits.saturating_sub(digits(position.line))])?;
        write!(out, "{position}")?;
        let gap = 4usize.saturating_sub(digits(position.column)).max(1);
        out.write_all(&SPACES[..gap + 2 * depth.min(MAX_INDENTED_LEVELS)])?;
        if depth > MAX_INDENTED_LEVELS {
            write!(out, "[{depth}] ")?;
        }
        if let Some(field) = node.field() {
            write!(out, "{field}: ")?;
        }
        out.write_all(node.kind().as_bytes())?;
        if let Some(alternative) = node.alternative_label() {
            write!(out, " #{alternative}")?;
        }
        if node.is_missing() {
            out.write_all(b" (missing)")?;
        } else if node.is_token() {
            out.write_all(b" ")?;
            on_one_line(out, &node.flat())?;
        } else if tree.names().has_bare_leaves
            && !node.span().is_empty()
            && node.children().next().is_none()
        {
            out.write_all(b" ")?;
            on_one_line(out, node.text())?;
        }
        out.write_all(b"\n")?;
        depth += 1;
    }
    Ok(())
}

fn digits(number: usize) -> usize {
    number.ilog10() as usize + 1
}

/// Spells out line breaks, and whatever else a terminal would act on.
fn on_one_line(out: &mut impl Write, text: &str) -> io::Result<()> {
    for part in text.split_inclusive(char::is_control) {
        let (plain, control) = part.split_at(part.trim_end_matches(char::is_control).len());
        write!(out, "{plain}{}", control.escape_debug())?;
    }
    Ok(())
}

/// Names of kinds and fields have nothing that JSON would escape.
pub fn json(out: &mut impl Write, root: Node<'_>, file: Option<&str>) -> io::Result<()> {
    let named = file.map(|it| format!("{{\"file\":{},\"kind\":\"", serde_json::Value::from(it)));
    let mut opening = named.as_ref().map_or(&b"{\"kind\":\""[..], String::as_bytes);
    for visit in root.walk() {
        match visit {
            Visit::Enter(node) => {
                out.write_all(opening)?;
                out.write_all(node.kind().as_bytes())?;
                if let Some(alternative) = node.alternative_label() {
                    out.write_all(b"\",\"alternative\":\"")?;
                    out.write_all(alternative.as_bytes())?;
                }
                if let Some(field) = node.field() {
                    out.write_all(b"\",\"field\":\"")?;
                    out.write_all(field.as_bytes())?;
                }
                out.write_all(b"\",\"start\":")?;
                serde_json::to_writer(&mut *out, &node.span().start)?;
                out.write_all(b",\"end\":")?;
                serde_json::to_writer(&mut *out, &node.span().end)?;
                if node.is_missing() {
                    out.write_all(b",\"missing\":true")?;
                }
                if node.is_token() {
                    out.write_all(b",\"text\":")?;
                    serde_json::to_writer(&mut *out, &node.flat())?;
                } else {
                    out.write_all(b",\"children\":[")?;
                }
            }
            Visit::Leave(node) => out.write_all(if node.is_token() { b"}" } else { b"]}" })?,
        }
        opening = if let Visit::Leave(_) = visit { b",{\"kind\":\"" } else { b"{\"kind\":\"" };
    }
    Ok(())
}
