//! The formatter.
//!
//! `layout` walks the tree and writes a flat `document` of texts and places to break, `printer` fits
//! that to the width, and `verify` compares the tree of the result with the old one. No step
//! recurses, and each looks at a token once.

mod columns;
mod document;
mod gaps;
mod layout;
mod lists;
mod printer;
mod verify;

use langyard_syntax::{Diagnostic, Span};

use crate::{Concrete, Parse};
use printer::Printed;

/// The text, with the lines that `range` touches laid out anew, or else all of them.
pub fn format(
    parser: &impl Parse,
    tree: &Concrete<'_>,
    width: Option<u32>,
    range: Option<Span>,
) -> Result<String, Box<Diagnostic>> {
    if !tree.sites.skips_spaces {
        return Ok(tree.text.to_owned());
    }
    let mut place = Span::default();
    // Where a grammar minds a blank in a way that was not foreseen, the second try moves none.
    for is_cautious in [false, true] {
        let document = layout::lay_out(tree, is_cautious);
        let printed = printer::print(tree, &document, width.unwrap_or(tree.sites.style.width));
        let text = match range {
            Some(range) => spliced(tree.text, &printed, range),
            None => printed.text,
        };
        if text == tree.text {
            return Ok(text);
        }
        match parser.parse(&text).map(|new| verify::first_difference(tree, &new)) {
            Some(None) => return Ok(text),
            found => place = found.flatten().unwrap_or(place),
        }
    }
    let message = "this cannot be formatted, since other blanks would change its meaning";
    Err(Diagnostic::error(place, message)
        .with_help("in the grammar, make the rule `tight`, or give it the hint `@verbatim`")
        .into())
}

/// The old text outside the range, which grows to where a line starts in both texts.
fn spliced(old: &str, printed: &Printed, range: Span) -> String {
    let line_start = |at: usize| {
        let start = old[..at].trim_end_matches([' ', '\t']).len();
        (start == 0 || old[..start].ends_with(['\n', '\r'])).then_some(start)
    };
    let shared = printed.lines.iter().filter_map(|it| Some((line_start(it.source?)?, it.start)));
    let (mut first, mut last) = ((0, 0), (old.len(), printed.text.len()));
    for place in shared {
        if place.0 <= range.start {
            first = place;
        } else if place.0 >= range.end {
            last = place;
            break;
        }
    }
    [&old[..first.0], &printed.text[first.1..last.1], &old[last.0..]].concat()
}
