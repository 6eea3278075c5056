//! The places that may name something although they are not among its references.

use langyard::{Report, Span};
use langyard_analysis::types::survey::{Meaning, Survey};
use langyard_ast::{Ast, Kind, NodeId, View};

use super::references::{Subject, is_member};
use super::{names, spelling};
use crate::syntax::{line_end, line_start, word_at};
use crate::{Category, Refusal};

pub struct Doubts<'a> {
    subject: &'a Subject,
    first: Option<Refusal>,
    /// A member of that name which has no declaration. It counts if `is_passed_around`.
    loose_member: Option<Refusal>,
    /// Whether the subject's module or namespace is used as a value.
    is_passed_around: bool,
}

impl<'a> Doubts<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        Self { subject, first: None, loose_member: None, is_passed_around: false }
    }

    pub fn refusal(self) -> Option<Refusal> {
        self.first.or(self.loose_member.filter(|_| self.is_passed_around))
    }

    pub fn look_at(&mut self, survey: &mut Survey<'_>) {
        if self.first.is_some() {
            return;
        }
        let (ast, subject) = (survey.ast(), self.subject);
        let refusal = |(span, why): (Span, &str)| {
            let (source, name) = (ast.source(), &subject.name);
            let position = Report::new("", &source.text).position(span.start);
            format!("{}:{position} may name `{name}` too, but {why}", source.name)
        };
        let namesakes = || {
            let all = ast.all([Kind::Name]);
            all.filter(|&it| ast.name(it) == subject.name)
        };
        let unclear = namesakes().find_map(|it| Some((ast.span(it), doubt(survey, subject, it)?)));
        let damaged = || Some((damage(ast, &subject.name)?, "has a syntax error: mend that first"));
        self.first = unclear.or_else(damaged).map(refusal);
        if subject.is_shared && !is_member(subject.category) {
            let loose = namesakes().find(|&it| {
                is_access(survey, it) && survey.meaning(it).is_none_or(|it| it.declared.is_none())
            });
            let why = "its module or namespace is used as a value, which cannot be followed";
            self.loose_member =
                self.loose_member.take().or(loose.map(|it| refusal((ast.span(it), why))));
            self.is_passed_around |= names(ast).any(|(it, _)| passes_around(survey, subject, it));
        }
    }
}

/// What is unclear about a name that is spelt as the subject is.
fn doubt(survey: &mut Survey<'_>, subject: &Subject, name: NodeId) -> Option<&'static str> {
    let (ast, parent, meaning) = (survey.ast(), survey.parent(name), survey.meaning(name)?);
    let is_subject = |it: &Meaning<'_>| subject.is_meant_by(it);
    let alternatives = survey.alternatives(name);
    if alternatives.iter().any(is_subject) && !alternatives.iter().all(is_subject) {
        return Some("what it means there depends on the run");
    }
    if is_subject(&meaning) {
        let is_key = matches!(ast.view(parent), View::Entry { key, .. } if spelling(ast, key) == spelling(ast, name));
        return match spelling(ast, name) {
            None => Some("the grammar supplies the name there"),
            Some(_) => is_key.then_some("it is also a key there: write the key out first"),
        };
    }
    if !is_member(subject.category) {
        return None;
    }
    // Whatever has an interface's members fits it, without a word.
    let is_of_interface =
        meaning.declared.is_some_and(|it| it.ast.kind(it.declaration) == Kind::Signature);
    let may_fit = subject.category != Category::Variant
        && matches!(meaning.category, Category::Method | Category::Field)
        && !is_access(survey, name)
        && (is_of_interface || subject.owner == Some(Kind::Interface));
    match meaning.is_guess {
        true => Some("the type of its object is not known: give that a type first"),
        false => may_fit.then_some("only through an interface, which cannot be followed"),
    }
}

/// Whether it is the name of a member, after its object.
fn is_access(survey: &Survey<'_>, name: NodeId) -> bool {
    matches!(survey.ast().view(survey.parent(name)), View::Member { name: own, .. } if own == name)
}

/// Whether a name gives the subject's file, or a namespace in it, as a whole.
fn passes_around(survey: &mut Survey<'_>, subject: &Subject, name: NodeId) -> bool {
    let value = if is_access(survey, name) { survey.parent(name) } else { name };
    let is_whole = !matches!(
        survey.ast().kind(survey.parent(value)),
        Kind::Member | Kind::Namespace | Kind::Import | Kind::ImportFrom | Kind::Rename
    );
    let module = is_whole.then(|| survey.meaning(name)).flatten();
    let declared = module.filter(|it| it.category == Category::Module).and_then(|it| it.declared);
    let mut pair = declared.iter().zip(&subject.declared);
    pair.any(|(module, own)| module.ast.source().name == own.source.name)
}

/// A syntax error on a line that has this word.
fn damage(ast: &Ast, word: &str) -> Option<Span> {
    let text = &ast.source().text;
    ast.damage().iter().copied().filter(|it| text.get(it.range()).is_some()).find(|place| {
        let (start, end) = (line_start(text, place.start), line_end(text, place.end));
        let mut matches = text[start..end].match_indices(word);
        matches.any(|(at, _)| text[word_at(text, start + at).range()] == *word)
    })
}
