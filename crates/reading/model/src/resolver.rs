//! Follows references, each once, and keeps what it has found until a file changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::MAX_LEVELS;
use crate::index::{FileId, Index, ROOT, Target};
use crate::lookup::{Miss, Query, Wanted};
use crate::naming::Sharing;
use crate::unit::Role;

pub struct Resolver<'a> {
    pub index: &'a Index,
    pub(crate) links: &'a mut Links,
    /// How many references are being followed at once.
    depth: usize,
}

#[derive(Default)]
pub struct Links {
    files: Vec<Option<Box<FileLinks>>>,
    lineages: HashMap<Holder, Arc<Lineage>>,
    /// By file, a number that it shares with those that it imports and is imported by.
    pub(crate) cycles: Option<Vec<usize>>,
    /// The work that has gone into suggestions.
    pub(crate) spent: usize,
}

struct FileLinks {
    states: Vec<State>,
    /// By segment.
    hits: Vec<Option<Hit>>,
    seen: Seen,
}

/// The files that one sees, in order, unless it sees all.
pub(crate) type Seen = Option<Arc<[FileId]>>;

#[derive(Clone, Copy)]
enum State {
    New,
    Open,
    Done(Result<Target, Miss>),
}

/// What one part of a name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub target: Target,
    /// The same, unless an import has given it another name.
    pub named: Target,
}

/// What has members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Scope(FileId, u32),
    Package(u32),
}

/// All whose members a scope has beside its own, nearest first.
#[derive(Default)]
pub(crate) struct Lineage {
    pub holders: Vec<Holder>,
    /// Why some could not be found.
    pub doubt: Option<Miss>,
    pub is_too_long: bool,
}

impl<'a> Resolver<'a> {
    /// `links` must be new, or have been made for the index as it is.
    pub fn new(index: &'a Index, links: &'a mut Links) -> Self {
        links.files.resize_with(index.files.len(), || None);
        Self { index, links, depth: 0 }
    }

    pub fn target(&mut self, file: FileId, reference: u32) -> Option<Target> {
        self.resolve(file, reference).ok()
    }

    /// What a segment means, once its reference has been followed.
    pub fn hit(&mut self, file: FileId, segment: u32) -> Option<Hit> {
        self.of(file).hits[segment as usize]
    }

    fn of(&mut self, file: FileId) -> &mut FileLinks {
        let (index, unit) = (self.index, self.index.unit(file));
        self.links.files[file as usize].get_or_insert_with(|| {
            let (states, hits) =
                (vec![State::New; unit.references.len()], vec![None; unit.segments.len()]);
            Box::new(FileLinks { states, hits, seen: seen_from(index, file) })
        })
    }

    pub(crate) fn seen(&mut self, file: FileId) -> Seen {
        self.of(file).seen.clone()
    }

    pub(crate) fn resolve(&mut self, file: FileId, reference: u32) -> Result<Target, Miss> {
        let state = self.of(file).states[reference as usize];
        match state {
            State::Done(known) => return known,
            State::Open => return Err(Miss::Circular),
            State::New if self.depth == MAX_LEVELS => return Err(Miss::TooDeep),
            State::New => self.of(file).states[reference as usize] = State::Open,
        }
        self.depth += 1;
        let query = self.query(file, reference);
        let found = self
            .follow(query, |this, segment, hit| this.of(file).hits[segment as usize] = Some(hit));
        self.depth -= 1;
        self.of(file).states[reference as usize] = State::Done(found);
        found
    }

    pub(crate) fn query(&mut self, file: FileId, reference: u32) -> Query<'a> {
        let own = &self.index.unit(file).references[reference as usize];
        let wanted = match own.role {
            Role::Name(clause) => Wanted::Kinds(self.index.naming.wanted(clause)),
            Role::ImportAll => Wanted::Qualifier(&[]),
            Role::ImportOne | Role::Path { .. } => Wanted::Any,
        };
        Query { file, reference, own, wanted, seen: self.seen(file), skips_typed: false }
    }

    /// What a reference's first segment is a member of, if it is not looked for in the scopes around.
    pub(crate) fn start(
        &mut self,
        Query { file, own, .. }: &Query<'_>,
    ) -> Result<Option<Target>, Miss> {
        match own.within {
            _ if own.is_absolute => Ok(Some(Target::Package(ROOT))),
            None => Ok(None),
            Some(None) => Err(Miss::NoOwner),
            Some(Some(source)) => self.resolve(*file, source).map(Some).map_err(Miss::passed_on),
        }
    }

    pub(crate) fn follow(
        &mut self,
        query: Query<'a>,
        mut note: impl FnMut(&mut Self, u32, Hit),
    ) -> Result<Target, Miss> {
        let (unit, segments) = (self.index.unit(query.file), query.own.segments.clone());
        if let Ok(path) = unit.paths.binary_search(&query.reference) {
            let target = Target::File(
                *self.index.located(query.file)[path].as_ref().or(Err(Miss::NoFile(path)))?,
            );
            note(self, segments.start, Hit { target, named: target });
            return Ok(target);
        }
        let (start, mut first) = (self.start(&query)?, None);
        let mut walk = |this: &mut Self, query: &Query<'a>, first: &mut Option<Target>| {
            let mut owner = start;
            for segment in segments.clone() {
                let wanted = if segment + 1 < segments.end {
                    Wanted::Qualifier(query.wanted.kinds())
                } else {
                    query.wanted
                };
                let key = &unit.segments[segment as usize].key;
                let hit = this.look_up(&Query { wanted, ..query.clone() }, owner, key, segment)?;
                note(this, segment, hit);
                owner = Some(hit.target);
                first.get_or_insert(hit.target);
            }
            Ok(owner.expect("a name has a segment"))
        };
        let found = walk(self, &query, &mut first);
        // A field does not hide a package or a type of its name, as in `user: user.Profile`.
        if found.is_err() && first.take().is_some_and(|it| self.is_only_typed(it)) {
            let other = walk(self, &Query { skips_typed: true, ..query }, &mut first);
            return if first.is_some() { other } else { found };
        }
        found
    }

    /// Whether all its members are those of its type.
    pub(crate) fn is_only_typed(&self, target: Target) -> bool {
        let Some(Holder::Scope(file, scope)) = self.holder(target) else { return false };
        let scope = &self.index.unit(file).scopes[scope as usize];
        scope.members.is_empty() && scope.bases.iter().any(|it| !it.1)
    }

    /// What each part of a reference means, as far as that is known.
    pub fn path(&mut self, file: FileId, reference: u32) -> Vec<Target> {
        _ = self.resolve(file, reference);
        let segments = self.index.unit(file).references[reference as usize].segments.clone();
        segments.map_while(|it| self.hit(file, it).map(|it| it.target)).collect()
    }

    /// The same, if it leads through a type, so that its end does not tell the way.
    pub fn path_through_types(&mut self, file: FileId, reference: u32) -> Option<Vec<Target>> {
        Some(self.path(file, reference))
            .filter(|all| all.iter().rev().skip(1).any(|&it| self.is_only_typed(it)))
    }

    /// These files and all that their names lead to. If a name leads nowhere, the files with syntax errors may be why.
    pub fn needed_by(&mut self, mut due: Vec<FileId>) -> BTreeSet<FileId> {
        let (mut needed, mut is_in_doubt) = (BTreeSet::from_iter(due.iter().copied()), false);
        while let Some(file) = due.pop() {
            for reference in 0..self.index.unit(file).references.len() as u32 {
                is_in_doubt |= self.resolve(file, reference).is_err();
                let files = self.path(file, reference).into_iter().filter_map(|it| match it {
                    Target::Declaration(file, _) | Target::File(file) => Some(file),
                    Target::Package(_) => None,
                });
                due.extend(files.filter(|&it| needed.insert(it)));
            }
        }
        needed.extend(self.index.broken.iter().filter(|_| is_in_doubt));
        needed
    }

    pub(crate) fn holder(&self, target: Target) -> Option<Holder> {
        match target {
            Target::Declaration(file, id) => {
                self.index.declaration(file, id).inner.map(|it| Holder::Scope(file, it))
            }
            Target::Package(package) => Some(Holder::Package(package)),
            Target::File(file) => Some(Holder::Scope(file, 0)),
        }
    }

    pub(crate) fn lineage(&mut self, start: Holder) -> Option<Arc<Lineage>> {
        if bases_of(self.index, start).1.is_empty() {
            return None;
        }
        if let Some(known) = self.links.lineages.get(&start) {
            return Some(known.clone());
        }
        let (mut lineage, mut done, mut is_final) = (Lineage::default(), 0, true);
        let mut next = Some(start);
        while let Some((file, all)) = next.map(|it| bases_of(self.index, it)) {
            for &(base, _) in all.iter().take(MAX_LEVELS + 1) {
                let found = self.resolve(file, base);
                is_final &= !matches!(found, Err(Miss::Circular));
                // A base that is still being looked for adds nothing to its own search.
                lineage.doubt = lineage.doubt.or(found
                    .err()
                    .filter(|it| !matches!(it, Miss::Circular))
                    .map(Miss::passed_on));
                let holder = found.ok().and_then(|it| self.holder(it));
                lineage.holders.extend(holder.filter(|it| !lineage.holders.contains(it)));
            }
            lineage.is_too_long = lineage.holders.len() > MAX_LEVELS;
            lineage.doubt = lineage.doubt.or(lineage.is_too_long.then_some(Miss::Doubt));
            next = lineage.holders.get(done).copied().filter(|_| !lineage.is_too_long);
            done += 1;
        }
        let lineage = Arc::new(lineage);
        // While one of its bases is still being looked for, it may yet grow.
        if is_final {
            self.links.lineages.insert(start, lineage.clone());
        }
        Some(lineage)
    }

    /// The declarations inside one, after those that it inherits and does not replace.
    pub fn members(&mut self, target: Target) -> Vec<Target> {
        let Some(own) = self.holder(target) else { return Vec::new() };
        let lineage = self.lineage(own).unwrap_or_default();
        let (mut known, mut groups) = (HashSet::default(), Vec::new());
        for holder in [own].into_iter().chain(lineage.holders.iter().copied()) {
            let Holder::Scope(file, scope) = holder else { continue };
            let is_new = |&&id: &&u32| {
                let it = self.index.declaration(file, id);
                it.kind.is_some() && known.insert((it.namespace, &it.name.key))
            };
            let all = self.index.unit(file).scopes[scope as usize].members.iter().filter(is_new);
            groups.push((holder, Vec::from_iter(all.map(|&id| Target::Declaration(file, id)))));
        }
        groups.sort_by_cached_key(|it| {
            (it.0 == own, self.lineage(it.0).map_or(0, |it| it.holders.len()))
        });
        groups.into_iter().flat_map(|it| it.1).collect()
    }
}

fn bases_of(index: &Index, holder: Holder) -> (FileId, &[(u32, bool)]) {
    match holder {
        Holder::Scope(file, scope) => (file, &index.unit(file).scopes[scope as usize].bases),
        Holder::Package(_) => (0, &[]),
    }
}

fn seen_from(index: &Index, own: FileId) -> Seen {
    if index.naming.sharing == Sharing::All && !index.is_prelude(own) {
        return None;
    }
    let mut seen: HashSet<FileId> = index.preludes.iter().copied().chain([own]).collect();
    let mut due = vec![own];
    while let Some(file) = due.pop() {
        let unit = index.unit(file);
        for (&path, located) in unit.paths.iter().zip(index.located(file)) {
            if let (Role::Path { is_seen: true, is_public, .. }, &Ok(found)) =
                (unit.references[path as usize].role, located)
                && (is_public || file == own)
                && seen.insert(found)
            {
                due.push(found);
            }
        }
    }
    let mut seen = Vec::from_iter(seen);
    seen.sort_unstable();
    Some(seen.into())
}
