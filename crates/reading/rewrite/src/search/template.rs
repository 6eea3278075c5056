//! The text that takes the place of a match, and how it is fitted to one.

use langyard_syntax::{Diagnostic, Span};

use super::pattern::{Holes, Pattern};
use super::{Bound, Found};
use crate::Concrete;
use crate::sites::Role;

/// It has one text more than holes, and they take turns.
#[derive(Clone, Debug)]
pub struct Template {
    texts: Vec<String>,
    holes: Vec<usize>,
}

/// A template for one match.
pub struct Fitted<'a> {
    pub texts: Vec<&'a str>,
    /// Each with the old text around it that it brings along.
    pub holes: Vec<(&'a Bound, Span)>,
}

impl Template {
    pub fn new(holes: &Holes<'_>, pattern: &Pattern) -> Result<Self, Box<Diagnostic>> {
        let (mut template, mut copied) = (Self { texts: Vec::new(), holes: Vec::new() }, 0);
        for &(span, name, _) in &holes.all {
            let is_quoted = || {
                ['"', '\''].iter().any(|&it| holes.text[..span.start].matches(it).count() % 2 == 1)
            };
            match pattern.names.iter().position(|it| it == name) {
                Some(index) => template.holes.push(index),
                None if is_quoted() => continue,
                None => {
                    let message = format!(
                        "the pattern has no hole that `{}` could stand for",
                        &holes.text[span.range()]
                    );
                    return Err(Diagnostic::error(span, message).into());
                }
            }
            template.texts.push(holes.text[copied..span.start].to_owned());
            copied = span.end;
        }
        template.texts.push(holes.text[copied..].to_owned());
        Ok(template)
    }

    pub fn is_empty(&self) -> bool {
        self.holes.is_empty() && self.texts[0].trim().is_empty()
    }

    pub fn is_one_hole(&self) -> bool {
        self.holes.len() == 1 && self.texts.iter().all(|it| it.trim().is_empty())
    }

    pub fn has_line_breaks(&self) -> bool {
        self.texts.iter().any(|it| it.contains('\n'))
    }

    pub fn fit<'a>(&'a self, tree: &Concrete<'_>, found: &'a Found) -> Fitted<'a> {
        let mut texts = Vec::from_iter(self.texts.iter().map(String::as_str));
        let mut holes =
            Vec::from_iter(self.holes.iter().map(|&it| (&found.holes[it], found.holes[it].span)));
        for (index, (bound, span)) in holes.iter_mut().enumerate() {
            if span.is_empty() {
                drop_comma(&mut texts, index, tree.text[..span.start].trim_end().ends_with(','));
                continue;
            }
            // Next to the same token as before, a hole keeps its line breaks and comments, unless the template has its own.
            let is_kept = |gap: &str, own: &str| {
                !gap.trim_matches([' ', '\t', ',']).is_empty() && !own.contains('\n')
            };
            let (before, after) = (texts[index].trim_end(), texts[index + 1].trim_start());
            if let Some(token) = tree.tokens(found.nodes.start..bound.nodes.start).next_back()
                && before.ends_with(tree.text_of(token))
                && is_kept(
                    &tree.text[tree.span(token).end..span.start],
                    &texts[index][before.len()..],
                )
            {
                (span.start, texts[index]) = (tree.span(token).end, before);
            }
            let mut later = tree.tokens(bound.nodes.end..found.nodes.end).peekable();
            let comma = later.next_if(|&it| {
                tree.role(it) == Role::Separator && !after.starts_with(tree.text_of(it))
            });
            if let Some(token) =
                later.next().filter(|&it| comma.is_none() || tree.role(it) == Role::Closer)
                && after.starts_with(tree.text_of(token))
                && is_kept(
                    &tree.text[span.end..tree.span(token).start],
                    &texts[index + 1][..texts[index + 1].len() - after.len()],
                )
            {
                (span.end, texts[index + 1]) = (tree.span(token).start, after);
            }
        }
        Fitted { texts, holes }
    }
}

/// An empty run takes the comma after it, or else the one before it if the old text has none there.
fn drop_comma(texts: &mut [&str], hole: usize, had_comma: bool) {
    if let Some(rest) = texts[hole + 1].trim_start().strip_prefix(',') {
        texts[hole + 1] = rest.trim_start();
    } else if let Some(before) = texts[..=hole].iter_mut().rfind(|it| !it.is_empty())
        && let Some(rest) = before.trim_end().strip_suffix(',')
    {
        *before = &before[..rest.len() + usize::from(had_comma)];
    }
}
