//! The keywords, names and members that fit at the cursor.
//!
//! A name is put where the cursor is, and the AST then shows what a name would be there.

use langyard::{Ast, Grammar, Span, internals};
use langyard_analysis::types::survey::{Offers, Survey};
use langyard_ast::{Kind, NodeId};

use super::docs::Docs;
use super::hover::describe;
use super::{Program, name_at, names};
use crate::syntax::{self, line_end, line_start, word_at};
use crate::{Category, Completion, Completions};

/// With more offers than this, only those that begin as the typed word does get their docs.
const MAX_DESCRIBED: usize = 200;

impl Program<'_> {
    pub fn completions(&self, offset: usize) -> Completions {
        let text = &self.source.text;
        let (mut found, may_be_name) = syntax::keywords(&self.grammar, text, offset);
        // In a string with insertions, the text could also go on where a name begins.
        let is_name = || name_at(internals::inside(&self.ast), offset).is_some();
        if !may_be_name && (found.typed.is_empty() || !is_name()) {
            return found;
        }
        let filled = self.with_name_at(Span::new(found.typed.start, word_at(text, offset).end));
        let (start, typed) = (found.typed.start, &text[found.typed.range()]);
        self.survey_of(filled.as_ref().map_or(&*self.ast, |(ast, _)| ast), |survey| {
            let offers = match filled.as_ref().map(|&(_, name)| name) {
                Some(name) if let Some(members) = survey.members_for(name) => {
                    found.items.clear();
                    members
                }
                Some(name) => in_scope(&self.grammar, survey, name, start),
                None => return,
            };
            let (mut docs, is_few) = (Docs::new(&self.grammar), offers.len() <= MAX_DESCRIBED);
            found.items.retain(|keyword| !offers.contains_key(&*keyword.text));
            found.items.extend(offers.iter().filter(|(name, _)| !name.is_empty()).map(
                |(name, meaning)| Completion {
                    text: name.to_string(),
                    category: Some(meaning.category),
                    detail: describe(survey, name, meaning),
                    doc: if is_few || !typed.is_empty() && name.starts_with(typed) {
                        docs.of(meaning).text
                    } else {
                        String::new()
                    },
                },
            ));
        });
        found
    }

    /// The AST of the text with some name in place of `span`, and that name.
    pub(super) fn with_name_at(&self, span: Span) -> Option<(Ast, NodeId)> {
        let (text, own) = (&self.source.text, internals::inside(&self.ast));
        let known = names(own).next().map_or("X", |(name, _)| own.name(name));
        // Recovery may drop a name that leaves its statement unfinished.
        let mut tries =
            ["x", known, "X"].into_iter().flat_map(|name| [(name, ""), (name, ";"), (name, "();")]);
        tries.find_map(|(name, ending)| {
            let filled = [&text[..span.start], name, ending, &text[span.end..]].concat();
            let ast = self.grammar.ast(&self.source.name, &filled).ok()?;
            let (node, _) =
                names(internals::inside(&ast)).find(|(_, it)| it.start == span.start)?;
            Some((ast, node))
        })
    }
}

fn in_scope<'a>(
    grammar: &Grammar,
    survey: &mut Survey<'a>,
    name: NodeId,
    start: usize,
) -> Offers<'a> {
    let (ast, parent) = (survey.ast(), survey.parent(name));
    let text = &ast.source().text;
    let line = line_start(text, start)..line_end(text, start);
    let is_damaged_before =
        |end: usize| ast.damage().iter().any(|it| line.start <= it.end && it.start <= end);
    let is_type = ast.kind(parent) == Kind::NamedType;
    if !is_type && ast.name_of(parent) == Some(name) && !is_damaged_before(start) {
        return Offers::new();
    }
    // In some languages a statement may begin with a type, and an unfinished one could be either.
    let is_unsure = text[line.start..start].trim().is_empty()
        && is_damaged_before(line.end)
        && grammar.sources().any(|it| it.text.contains(Kind::NamedType.name()));
    let mut offers = survey.visible(name, start);
    // Actions keep their own variables under names that no program can write.
    offers.retain(|name, _| !name.contains(' ') || text.contains(&**name));
    offers.retain(|_, meaning| match meaning.category {
        Category::Class | Category::Structure | Category::Enum => true,
        Category::Type | Category::Interface => is_type || is_unsure,
        _ => !is_type || is_unsure,
    });
    offers
}
