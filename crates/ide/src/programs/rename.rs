//! Giving something another name, unless that might change what the program does.

use std::collections::HashSet;

use langyard::{Report, Span, internals};
use langyard_ast::{Conventions, ENTRY_FUNCTION, Kind, Setting};

use super::Program;
use super::doubts::Doubts;
use super::references::Subject;
use crate::files::MAX_ENTRIES;
use crate::languages::Language;
use crate::trial::{Trial, files_of};
use crate::{Category, Location, Refusal};

#[derive(Default)]
struct Faults {
    syntax: usize,
    all: usize,
}

impl Program<'_> {
    pub fn renamable(&self, offset: usize) -> Result<Span, Refusal> {
        self.renamed(offset).map(|subject| subject.span)
    }

    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Location>, Refusal> {
        let subject = self.renamed(offset)?;
        self.refuse_special(&subject, new)?;
        let (mut found, mut doubts) = (Vec::new(), Doubts::new(&subject));
        let is_complete = self.search(&subject, |survey| {
            found.extend(subject.references(survey));
            doubts.look_at(survey);
        });
        if !is_complete {
            return Err(format!("a folder has more than {MAX_ENTRIES} files"));
        }
        doubts.refusal().map_or(Ok(()), Err)?;
        if !found.iter().any(|it| it.is_declaration) {
            return Err(format!("`{}` is declared in a file outside the workspace", subject.name));
        }
        let places: Vec<Location> = found.into_iter().map(|it| it.location).collect();
        self.try_out(&subject, &places, new).map(|()| places)
    }

    fn renamed(&self, offset: usize) -> Result<Subject, Refusal> {
        let subject = self.subject(offset).ok_or("there is no declared name here")?;
        if subject.declared.as_ref().is_none_or(|it| it.text() != subject.name) {
            return Err(format!("`{}` has no declaration that could be changed", subject.name));
        }
        self.refuse_special(&subject, &subject.name).map(|()| subject)
    }

    /// Entry points, constructors and the methods of operators are called where nothing names them.
    fn refuse_special(&self, subject: &Subject, name: &str) -> Result<(), Refusal> {
        let ast = internals::inside(&self.ast);
        let is_special = match (subject.category, subject.owner) {
            (Category::Method, Some(Kind::Class)) => Conventions::of(ast).has_any_role(name),
            (Category::Function, Some(Kind::Program)) => {
                name == ENTRY_FUNCTION && ast.has(Setting::RunsMain)
            }
            _ => false,
        };
        match is_special {
            true => Err(format!("the language itself calls `{name}` by that name")),
            false => Ok(()),
        }
    }

    /// With the new name, the same places and no others must name the subject.
    fn try_out(&self, subject: &Subject, places: &[Location], new: &str) -> Result<(), Refusal> {
        let invalid = || format!("`{new}` cannot be a name here");
        let before = self.faults(places);
        let trial = Trial::begin(&self.workspace.files, places, new);
        let after = self.faults(places);
        let asked = places.iter().position(|it| it.key() == (&*self.source.name, subject.span));
        let start = trial.moved[asked.ok_or_else(invalid)?].span.start;
        let found = self.anew(&self.source.name).ok_or_else(invalid)?.references(start, true);
        if after.syntax > before.syntax || found.first().is_none_or(|it| it.location.text() != new)
        {
            return Err(invalid());
        }
        // In markup, a tag in lower case names nothing.
        let is_lost = |place: &&Location| {
            let program = self.anew(&place.source.name);
            program.and_then(|it| it.subject(place.span.start)).is_none()
        };
        let kept: HashSet<_> = found.iter().map(|it| it.location.key()).collect();
        let changed = trial.moved.iter().find(|it| !kept.contains(&it.key()));
        if let Some(Location { source, span }) = changed.filter(is_lost) {
            let line = Report::new("", &source.text).position(span.start).line;
            return Err(format!("`{new}` would name nothing at {}:{line}", source.name));
        }
        let keys = found.iter().map(|it| it.location.key());
        match after.all <= before.all && keys.eq(trial.moved.iter().map(Location::key)) {
            true => Ok(()),
            false => Err(format!("`{new}` is taken, so the program would change its meaning")),
        }
    }

    fn faults(&self, places: &[Location]) -> Faults {
        let mut faults = Faults::default();
        for program in files_of(places).into_iter().filter_map(|name| self.anew(name)) {
            faults.syntax += internals::inside(&program.ast).damage().len();
            faults.all += program.check().0.iter().filter(|it| it.is_error()).count();
        }
        faults
    }

    /// A file as it is now. Its grammar is too, since the name may have changed in a prelude.
    fn anew(&self, name: &str) -> Option<Self> {
        let Language::Of(grammar) = self.workspace.languages.of(name) else { return None };
        Self::new(self.workspace, grammar, name)
    }
}
