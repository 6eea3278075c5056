//! All the places that name one thing.

use std::collections::BTreeMap;

use langyard::Span;
use langyard_analysis::types::survey::{Meaning, Place, Survey};
use langyard_ast::{Ast, Kind, NodeId, View};

use super::{Program, location, name_at, names};
use crate::languages::Language;
use crate::{Category, Location, Reference};

/// What is searched for.
pub struct Subject {
    pub name: String,
    /// Where it was asked about.
    pub span: Span,
    pub category: Category,
    /// Something built in has none.
    pub declared: Option<Location>,
    /// The kind of node whose part the declaration is: the program, a class, a namespace and so on.
    pub owner: Option<Kind>,
    /// Whether other files can name it.
    pub is_shared: bool,
}

impl Subject {
    pub fn is_meant_by(&self, meaning: &Meaning<'_>) -> bool {
        let declared = meaning.named_after.map(location);
        declared.as_ref().map(Location::key) == self.declared.as_ref().map(Location::key)
            && (declared.is_some() || meaning.category == self.category)
    }

    /// Those of one file, in order.
    pub fn references(&self, survey: &mut Survey<'_>) -> Vec<Reference> {
        let (ast, mut spans) = (survey.ast(), BTreeMap::new());
        for (name, span) in names(ast).filter(|&(name, _)| ast.name(name) == self.name) {
            let Some(meaning) = survey.meaning(name).filter(|it| self.is_meant_by(it)) else {
                continue;
            };
            let declares = |it: Place<'_>| std::ptr::eq(it.ast, ast) && it.name == name;
            // An action may use one name for the declaration and again after it.
            *spans.entry(span).or_default() |=
                meaning.declared.into_iter().chain(meaning.named_after).any(declares);
            spans.extend(closing_tag(ast, survey.parent(name), name).map(|span| (span, false)));
        }
        let reference = |(span, is_declaration)| Reference {
            location: Location::new(ast.source(), span),
            is_declaration,
        };
        spans.into_iter().map(reference).collect()
    }
}

impl Program<'_> {
    pub fn references(&self, offset: usize, is_wide: bool) -> Vec<Reference> {
        let Some(mut subject) = self.subject(offset) else { return Vec::new() };
        subject.is_shared &= is_wide;
        let mut found = Vec::new();
        self.search(&subject, |survey| found.extend(subject.references(survey)));
        found
    }

    pub(super) fn subject(&self, offset: usize) -> Option<Subject> {
        self.survey(|survey| {
            let (name, span) = name_at(survey.ast(), offset)?;
            let Meaning { category, named_after, .. } = survey.meaning(name)?;
            let owner = named_after.and_then(owner);
            // An object or a namespace can reach another file without being exported.
            let can_travel = is_member(category) || owner == Some(Kind::Namespace);
            Some(Subject {
                name: survey.ast().name(name).to_owned(),
                span,
                category,
                declared: named_after.map(location),
                owner,
                is_shared: named_after.is_some_and(|it| {
                    can_travel || it.ast.exports().any(|export| export == it.declaration)
                }),
            })
        })
    }

    /// Visits each file that may name the subject, and returns whether all could be listed.
    pub(super) fn search(&self, subject: &Subject, mut visit: impl FnMut(&mut Survey<'_>)) -> bool {
        if !subject.is_shared {
            self.survey(visit);
            return true;
        }
        let listing = self.workspace.listing(Some(&self.source.name));
        for (name, language) in self.workspace.languages_of(&listing) {
            if let Language::Of(grammar) = language
                && !self.workspace.is_cancelled()
                && self.workspace.files.read(&name).is_ok_and(|it| it.text.contains(&subject.name))
                && let Some(program) = Program::new(self.workspace, grammar, &name)
            {
                program.survey(&mut visit);
            }
        }
        !listing.is_cut
    }
}

pub fn is_member(category: Category) -> bool {
    matches!(category, Category::Method | Category::Field | Category::Variant)
}

fn owner(Place { ast, declaration, .. }: Place<'_>) -> Option<Kind> {
    let mut later = ast.subtree(ast.root()).filter(|&it| it > declaration);
    let around =
        later.find(|&it| ast.first_inside(it) <= declaration && ast.unmodified(it).0 == it)?;
    Some(ast.kind(around))
}

/// Markup repeats its tag at the end, where the AST has no node for it.
fn closing_tag(ast: &Ast, element: NodeId, name: NodeId) -> Option<Span> {
    matches!(ast.view(element), View::Element { tag, .. } if tag == name).then_some(())?;
    let start = ast.children(element).map(|it| ast.span(it).end).max()?;
    let rest = ast.source().text.get(start..ast.span(element).end)?;
    let end = start + rest.trim_end_matches(|it: char| it == '>' || it.is_whitespace()).len();
    let span = Span::new(end.checked_sub(ast.name(name).len())?, end);
    (span.start >= start && ast.source().text.get(span.range())? == ast.name(name)).then_some(span)
}
