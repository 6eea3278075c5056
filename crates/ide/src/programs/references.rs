//! All the places that name one thing, and giving it another name.

use std::collections::BTreeMap;
use std::sync::Arc;

use langyard::{Report, Source, Span, internals};
use langyard_analysis::types::survey::Place;
use langyard_ast::{Ast, Kind, NodeId, View};

use super::{Program, location, name_at, names};
use crate::files::MOST_ENTRIES;
use crate::languages::{Language, is_same};
use crate::syntax::{line_start, word_at};
use crate::{Category, Location, Reference, Refusal};

/// What is searched for.
struct Subject {
    name: String,
    /// Where it was asked about.
    span: Span,
    category: Category,
    /// Something built in has none.
    declared: Option<Location>,
    /// Whether other files can name it.
    is_shared: bool,
}

#[derive(Default)]
struct Found {
    references: Vec<Reference>,
    /// Why there may be more.
    doubt: Option<Refusal>,
}

impl Program<'_> {
    pub fn references(&self, offset: usize, is_wide: bool) -> Vec<Reference> {
        let Some(subject) = self.subject(offset) else { return Vec::new() };
        self.search(&Subject { is_shared: subject.is_shared && is_wide, ..subject }).references
    }

    pub fn renamable(&self, offset: usize) -> Result<Span, Refusal> {
        self.renamed(offset).map(|subject| subject.span)
    }

    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Location>, Refusal> {
        let subject = self.renamed(offset)?;
        let Found { references, doubt } = self.search(&subject);
        doubt.map_or(Ok(()), Err)?;
        if !references.iter().any(|it| it.is_declaration) {
            return Err(format!("`{}` is declared in a file outside the workspace", subject.name));
        }
        let places: Vec<Location> = references.into_iter().map(|it| it.location).collect();
        self.try_out(&subject, &places, new).map(|()| places)
    }

    fn subject(&self, offset: usize) -> Option<Subject> {
        self.survey(|survey| {
            let (name, span) = name_at(survey.ast(), offset)?;
            let meaning = survey.meaning(name)?;
            Some(Subject {
                name: survey.ast().name(name).to_owned(),
                span,
                category: meaning.category,
                declared: meaning.named_after.map(location),
                is_shared: meaning
                    .named_after
                    .is_some_and(|it| is_member(meaning.category) || is_exported(it)),
            })
        })
    }

    fn renamed(&self, offset: usize) -> Result<Subject, Refusal> {
        let subject = self.subject(offset).ok_or("there is no declared name here")?;
        match &subject.declared {
            Some(declared) if declared.text() == subject.name => Ok(subject),
            _ => Err(format!("`{}` has no declaration that could be changed", subject.name)),
        }
    }

    fn search(&self, subject: &Subject) -> Found {
        let mut found = Found::default();
        if !subject.is_shared {
            self.search_here(subject, &mut found);
            return found;
        }
        let listing = self.workspace.listing(Some(&self.source.name));
        found.doubt =
            listing.is_cut.then(|| format!("a folder has more than {MOST_ENTRIES} files"));
        for (name, language) in self.workspace.languages_of(&listing) {
            if let Language::Of(grammar) = language
                && is_same(&grammar, &self.grammar)
                && !self.workspace.is_cancelled()
                && self.workspace.files.read(&name).is_ok_and(|it| it.text.contains(&subject.name))
                && let Some(program) = Program::new(self.workspace, grammar, &name)
            {
                program.search_here(subject, &mut found);
            }
        }
        found
    }

    fn search_here(&self, subject: &Subject, found: &mut Found) {
        let (text, mut spans) = (&self.source.text, BTreeMap::new());
        let mut doubt = |span: Span, why: &str| {
            found.doubt.get_or_insert_with(|| {
                let position = Report::new("", text).position(span.start);
                format!(
                    "{}:{position} may name `{}` too, but {why}",
                    self.source.name, subject.name
                )
            });
        };
        self.survey(|survey| {
            let ast = survey.ast();
            for (name, span) in names(ast).filter(|&(name, _)| ast.name(name) == subject.name) {
                let Some(meaning) = survey.meaning(name) else { continue };
                let declared = meaning.named_after.map(location);
                if meaning.is_guess && is_member(subject.category) {
                    doubt(span, "the type of its object is not known: give that a type first");
                }
                if declared.as_ref().map(Location::key)
                    == subject.declared.as_ref().map(Location::key)
                    && (declared.is_some() || meaning.category == subject.category)
                {
                    let declares = |it: Place<'_>| std::ptr::eq(it.ast, ast) && it.name == name;
                    spans.insert(
                        span,
                        meaning.declared.into_iter().chain(meaning.named_after).any(declares),
                    );
                    spans.extend(
                        closing_tag(ast, survey.parent(name), name).map(|span| (span, false)),
                    );
                }
            }
            for place in ast.damage().iter().filter(|it| text.get(it.range()).is_some()) {
                let end =
                    text[place.end..].find(['\n', '\r']).map_or(text.len(), |it| place.end + it);
                let start = line_start(text, place.start);
                let mut words = text[start..end]
                    .match_indices(&subject.name)
                    .map(|(at, _)| word_at(text, start + at));
                if words.any(|word| text[word.range()] == subject.name) {
                    doubt(*place, "has a syntax error: mend that first");
                }
            }
        });
        let reference = |(span, is_declaration)| Reference {
            location: Location::new(&self.source, span),
            is_declaration,
        };
        found.references.extend(spans.into_iter().map(reference));
    }

    /// Makes the change for a moment, to see that the same places, and no others, then name the subject.
    fn try_out(&self, subject: &Subject, places: &[Location], new: &str) -> Result<(), Refusal> {
        let (mut changed, mut moved, mut start) = (Vec::new(), Vec::new(), 0);
        for in_file in places.chunk_by(|one, other| one.source.name == other.source.name) {
            let (old, mut text, mut done) = (&in_file[0].source, String::new(), 0);
            for Location { span, .. } in in_file {
                text += &old.text[done..span.start];
                start = if old.name == self.source.name && *span == subject.span {
                    text.len()
                } else {
                    start
                };
                moved.push((old.name.as_str(), Span::new(text.len(), text.len() + new.len())));
                (text, done) = (text + new, span.end);
            }
            changed.push(Arc::new(Source::new(&old.name, text + &old.text[done..])));
        }
        let program = |name: &str| Program::new(self.workspace, self.grammar.clone(), name);
        // Syntax errors, and all errors.
        let faults = || {
            changed.iter().filter_map(|it| program(&it.name)).fold((0, 0), |(syntax, all), it| {
                let errors = it.check().0.iter().filter(|it| it.is_error()).count();
                (syntax + internals::inside(&it.ast).damage().len(), all + errors)
            })
        };
        let (files, before) = (&self.workspace.files, faults());
        let kept: Vec<_> = changed.iter().map(|it| files.set(&it.name, Some(it.clone()))).collect();
        let (after, found) =
            (faults(), program(&self.source.name).map(|it| it.references(start, true)));
        changed.iter().zip(kept).for_each(|(it, kept)| _ = files.set(&it.name, kept));
        let found = found.unwrap_or_default();
        if after.0 > before.0 || found.is_empty() {
            Err(format!("`{new}` cannot be a name here"))
        } else if after.1 > before.1 || !found.iter().map(|it| it.location.key()).eq(moved) {
            Err(format!("`{new}` is taken, so the program would change its meaning"))
        } else {
            Ok(())
        }
    }
}

fn is_member(category: Category) -> bool {
    matches!(category, Category::Method | Category::Field | Category::Variant)
}

fn is_exported(Place { ast, declaration, .. }: Place<'_>) -> bool {
    ast.exports().any(|export| {
        export == declaration
            || ast.kind(export) == Kind::Namespace
                && (ast.first_inside(export)..export).contains(&declaration)
    })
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
