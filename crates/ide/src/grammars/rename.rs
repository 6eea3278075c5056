//! Giving a rule, a parameter or a label another name, or an action another constructor.

use std::collections::BTreeSet;

use langyard::Span;

use super::outline::{Role, Word};
use super::{BUNDLED, GrammarFile, constructors};
use crate::trial::{Trial, files_of};
use crate::{Location, Refusal};

impl GrammarFile<'_> {
    pub fn renamable(&self, offset: usize) -> Result<Span, Refusal> {
        self.renamed(offset).map(|word| word.span)
    }

    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Location>, Refusal> {
        let word = self.renamed(offset)?;
        self.refuse_special(word, new)?;
        let places: Vec<Location> =
            self.references(offset, true).into_iter().map(|it| it.location).collect();
        if word.role == Role::Constructor && constructors::describe(new).is_none() {
            return Err(format!(
                "there is no constructor `{new}`: one can only take the place of another"
            ));
        }
        if self.outline.text(word.span) != new && self.is_taken(word, &places, new) {
            return Err(format!("`{new}` is taken"));
        }
        let span = Span::new(word.span.start, word.span.start + new.len());
        let renamed = self.outline.with_text(word.span, new).name_at(span.start);
        if renamed.is_none_or(|it| it.role != word.role || it.span != span) {
            return Err(format!("`{new}` cannot be a name here"));
        }
        self.try_out(&places, new).map(|()| places)
    }

    fn renamed(&self, offset: usize) -> Result<Word, Refusal> {
        let word = self.outline.name_at(offset).filter(|it| it.role != Role::Path);
        let word = word.ok_or("there is no name here")?;
        let name = self.outline.text(word.span);
        self.refuse_special(word, name)?;
        match self.definition(offset) {
            _ if word.role == Role::Constructor => Ok(word),
            Some(place) if !place.source.name.starts_with(BUNDLED) => Ok(word),
            Some(place) => Err(format!("`{name}` belongs to the bundled `{}`", place.source.name)),
            None => Err(format!("`{name}` has no definition that could be changed")),
        }
    }

    /// Some notations know their start rule or their blanks by name.
    fn refuse_special(&self, word: Word, name: &str) -> Result<(), Refusal> {
        if word.role != Role::Label && self.outline.notation.info().knows_rule_by_name(name) {
            return Err(format!("the notation itself uses `{name}` by that name"));
        }
        Ok(())
    }

    fn is_taken(&self, word: Word, places: &[Location], new: &str) -> bool {
        let is_label = |role| matches!(role, Role::Label | Role::Field);
        match word.role {
            Role::Constructor => false,
            Role::Defined | Role::Used => {
                let users = self.with_users(&files_of(places)).into_iter();
                let users = users.filter_map(|(name, _)| Self::new(self.workspace, &name));
                let mut seen = BTreeSet::new();
                let mut files = users
                    .flat_map(|it| it.with_modules())
                    .filter(|it| seen.insert(it.name().to_owned()));
                files.any(|Self { outline, .. }| {
                    outline.words.iter().any(|it| {
                        matches!(it.role, Role::Defined | Role::Used | Role::Parameter)
                            && outline.text(it.span) == new
                    })
                })
            }
            role => {
                self.outline.beside(word).iter().any(|it| {
                    is_label(it.role) == is_label(role) && self.outline.text(it.span) == new
                })
            }
        }
    }

    /// A grammar that loads now must load with the new name.
    fn try_out(&self, places: &[Location], new: &str) -> Result<(), Refusal> {
        let languages = &self.workspace.languages;
        let mut roots = self.roots(&files_of(places));
        roots.retain(|root| languages.load(root).0.is_ok());
        let _trial = Trial::begin(&self.workspace.files, places, new);
        let Some(error) = roots.iter().find_map(|root| languages.fault(root)) else {
            return Ok(());
        };
        let why = error.message();
        Err(format!("the grammar would have an error: {why}"))
    }
}
