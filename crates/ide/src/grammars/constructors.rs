//! The constructors of the common AST, as actions name them.

use langyard::Span;
use langyard_ast::{Kind, Spec};

use super::{GrammarFile, built_in, reader};
use crate::{Category, Completion, Location, Signature};

pub const REFERENCE: &str = "std/constructors.md";

/// How it is written, and its doc.
pub fn describe(name: &str) -> Option<(String, String)> {
    if name == "CodePoint" {
        let doc = "The character with these hexadecimal digits, or with a list of two, that of a surrogate pair.";
        return Some(("CodePoint(digits)".to_owned(), doc.to_owned()));
    }
    if name == "Error" {
        let doc = "Makes the match an error with this message, which may be a list of texts.";
        return Some(("Error(message)".to_owned(), doc.to_owned()));
    }
    Kind::named(name).map(Spec::of).map(|spec| (spec.to_string(), spec.doc.trim().to_owned()))
}

pub fn completions() -> impl Iterator<Item = Completion> {
    Kind::all().map(Kind::name).chain(["CodePoint", "Error"]).filter_map(|name| {
        let (detail, doc) = describe(name)?;
        Some(Completion { text: name.to_owned(), category: Some(Category::Class), detail, doc })
    })
}

/// Its row in the reference.
pub fn definition(name: &str) -> Option<Location> {
    let (reference, (written, _)) = (built_in(REFERENCE)?, describe(name)?);
    let start = reference.text.find(&format!("| `{written}` |"))? + "| `".len();
    Some(Location::new(&reference, Span::new(start, start + name.len())))
}

impl GrammarFile<'_> {
    pub fn signature(&self, offset: usize) -> Option<Signature> {
        let text = &self.outline.source.text;
        let tree = reader(self.outline.notation).parse(text);
        let is_around = |call: &langyard::Node<'_>| {
            let (span, is_closed) =
                (call.span(), call.text().matches('(').count() == call.text().matches(')').count());
            let is_inside =
                offset < span.end || !is_closed && text[span.end..offset].trim().is_empty();
            call.children().next().is_some_and(|it| it.span().end < offset) && is_inside
        };
        let call = tree
            .nodes()
            .filter(|it| it.kind() == "call" && it.span().start < offset)
            .find(is_around)?;
        let (text, doc) = describe(call.children().next()?.text())?;
        let (mut start, mut parameters) = (text.find('(')? + 1, Vec::new());
        for slot in text[start..text.len() - 1].split(", ") {
            parameters.push((Span::new(start, start + slot.len()), String::new()));
            start += slot.len() + ", ".len();
        }
        let is_passed = |it: &langyard::Node<'_>| {
            tree.text().get(it.span().end..offset).is_some_and(|it| it.contains(','))
        };
        Some(Signature {
            active: call.children().skip(1).filter(is_passed).count(),
            text,
            doc,
            parameters,
        })
    }
}
