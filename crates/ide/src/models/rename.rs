//! Renaming, which is tried out before it is offered.

use langyard::Span;
use langyard::internals::{FileId, Target};

use super::{Mention, ModelFile, Now};

use crate::trial::Trial;
use crate::{Location, Refusal};

impl ModelFile<'_> {
    pub fn renamable(&self, offset: usize) -> Result<Span, Refusal> {
        self.renamed(offset).map(|it| it.1.span)
    }

    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Location>, Refusal> {
        self.workspace.models.look_again();
        let (now, Mention { span, named, .. }) = self.renamed(offset)?;
        let (index, name) = (now.index(), now.index().naming.key(now.index().name(named)));
        let mut files = (0..index.file_count()).map(|it| index.unit(it));
        if let Some(broken) = files.find(|it| it.is_broken && it.mentions(&index.naming, &name)) {
            return Err(format!(
                "{} has syntax errors, which may hide a use of the name",
                broken.source.name
            ));
        }
        let places = Vec::from_iter(now.references(named, true).into_iter().map(|it| it.location));
        let faults = now.faults(&places);
        let (asked, before) =
            (places.iter().position(|it| it.key() == (&*self.source.name, span)), now.links());
        drop(now);
        let trial = Trial::begin(&self.workspace.files, &places, new);
        let after = self.now().ok_or("the file cannot be read")?;
        let start = trial.moved[asked.expect("it is a mention too")].span.start;
        let found =
            after.mention_at(start).map(|it| after.references(it.named, true)).unwrap_or_default();
        let is_broken = after.index().unit(after.file).is_broken;
        if is_broken || found.first().is_none_or(|it| it.location.text() != new) {
            return Err(format!("`{new}` cannot be a name here"));
        }
        let keys = found.iter().map(|it| it.location.key());
        match keys.eq(trial.moved.iter().map(Location::key))
            && after.links() == before
            && after.faults(&places) <= faults
        {
            true => Ok(places),
            false => {
                Err(format!("`{new}` would change the meaning of the model, or give it errors"))
            }
        }
    }

    fn renamed(&self, offset: usize) -> Result<(Now, Mention), Refusal> {
        let now = self.now().ok_or("the file cannot be read")?;
        let mention = now.mention_at(offset).ok_or("there is no declared name here")?;
        match mention.named {
            Target::File(_) => Err("a file is not renamed from here".into()),
            Target::Declaration(file, _) if now.index().is_prelude(file) => {
                Err(format!("`{}` is built into the language", now.index().name(mention.named)))
            }
            _ if let Some(gap) = &now.gap => Err(gap.clone()),
            _ => Ok((now, mention)),
        }
    }
}

impl Now {
    /// How many the files of these places have, with those that check scripts find.
    fn faults(&self, places: &[Location]) -> usize {
        let files = std::collections::BTreeSet::from_iter(
            places.iter().filter_map(|it| self.store().file(it.key().0)),
        );
        files
            .into_iter()
            .map(|it| langyard::internals::model_file(&self.model, it).diagnostics().len())
            .sum()
    }

    /// For each file, how many faults it has, and which declaration each of its references means.
    fn links(&self) -> Vec<(usize, Vec<Option<Target>>)> {
        self.store().resolve(|resolver| {
            let of_file = |file: FileId| {
                let all = 0..resolver.index.unit(file).references.len() as u32;
                let declared = all
                    .map(|it| {
                        resolver.target(file, it).filter(|it| !matches!(it, Target::Package(_)))
                    })
                    .collect();
                (resolver.faults(file).len(), declared)
            };
            (0..self.index().file_count()).map(of_file).collect()
        })
    }
}
