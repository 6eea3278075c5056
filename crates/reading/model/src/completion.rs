//! The names that could stand in place of one part of a reference.

use foldhash::HashSet;

use crate::index::{FileId, Target};
use crate::lookup::{Level, Query, Wanted};
use crate::resolver::{Hit, Holder, Resolver};
use crate::unit::Key;

/// A qualifier is offered if a name that fits lies at most this far inside it.
const LOOK_AHEAD: usize = 4;

impl<'a> Resolver<'a> {
    /// Those that fit there, and those that lead on to one that does.
    pub fn completions(&mut self, file: FileId, reference: u32, segment: u32) -> Vec<Hit> {
        let query = self.query(file, reference);
        _ = self.resolve(file, reference);
        let owner = match segment == query.own.segments.start {
            true => self.start(&query).ok(),
            false => self.hit(file, segment - 1).map(|it| Some(it.target)),
        };
        let Some(owner) = owner else { return Vec::new() };
        let (mut hits, mut barren) = (Vec::new(), HashSet::default());
        for key in self.keys(&query, owner) {
            let qualifier = Query { wanted: Wanted::Qualifier(&[]), ..query.clone() };
            hits.extend(self.look_up(&query, owner, key, segment).ok().or_else(|| {
                let hit = self.look_up(&qualifier, owner, key, segment).ok()?;
                self.leads_on(&query, hit.target, LOOK_AHEAD, &mut barren).then_some(hit)
            }));
        }
        hits
    }

    fn leads_on(
        &mut self,
        query: &Query<'a>,
        owner: Target,
        levels: usize,
        barren: &mut HashSet<(Target, usize)>,
    ) -> bool {
        if levels == 0 || barren.contains(&(owner, levels)) {
            return false;
        }
        let (keys, qualifier) = (
            self.keys(query, Some(owner)),
            Query { wanted: Wanted::Qualifier(&[]), ..query.clone() },
        );
        let leads_on = keys.iter().any(|key| self.look_up(query, Some(owner), key, 0).is_ok())
            || keys.iter().any(|key| {
                let inner = self.look_up(&qualifier, Some(owner), key, 0);
                inner.is_ok_and(|it| self.leads_on(query, it.target, levels - 1, barren))
            });
        barren.extend((!leads_on).then_some((owner, levels)));
        leads_on
    }

    /// Each name that stands where a reference is looked for, innermost first.
    pub(crate) fn keys(&mut self, query: &Query<'a>, owner: Option<Target>) -> Vec<&'a Key> {
        let (index, mut holders) = (self.index, Vec::new());
        for level in self.levels(query, owner) {
            match level {
                Level::Members(holder) => holders.push(holder),
                Level::Imports(scope) => {
                    for &import in &index.unit(query.file).scopes[scope as usize].imports {
                        holders.extend(
                            self.resolve(query.file, import).ok().and_then(|it| self.holder(it)),
                        );
                    }
                }
            }
        }
        let (mut keys, mut known) = (Vec::new(), HashSet::default());
        for holder in holders {
            for &holder in [holder].iter().chain(&self.lineage(holder).unwrap_or_default().holders)
            {
                let mut own: Vec<&Key> = match holder {
                    Holder::Package(package) => {
                        index.packages[package as usize].members.keys().collect()
                    }
                    Holder::Scope(file, scope) => {
                        let members = index.unit(file).scopes[scope as usize].members.iter();
                        members.map(|&id| &index.declaration(file, id).name.key).collect()
                    }
                };
                own.sort_unstable();
                keys.extend(own.into_iter().filter(|&it| known.insert(it)));
            }
        }
        keys
    }
}
