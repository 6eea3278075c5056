//! Finds what one part of a name means.
//!
//! The search goes outward through the scopes. In each, its own declarations come first, then those
//! that it inherits, then those that it imports. What does not fit is passed over, and only remembered
//! for the message.

use smallvec::SmallVec;

use crate::index::{FileId, ROOT, Target};
use crate::naming::NameKind;
use crate::resolver::{Hit, Holder, Resolver, Seen};
use crate::unit::{Key, Reference, Role};

#[derive(Clone)]
pub(crate) struct Query<'a> {
    pub file: FileId,
    pub reference: u32,
    pub own: &'a Reference,
    pub wanted: Wanted<'a>,
    pub seen: Seen,
    /// Whether what has only the members of its type is no qualifier.
    pub skips_typed: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Kinds(&'a [NameKind]),
    /// What has members, or one of these kinds.
    Qualifier(&'a [NameKind]),
    Any,
}

/// Why a reference leads nowhere. A number alone is a segment.
#[derive(Clone, Copy)]
pub(crate) enum Miss {
    Unknown {
        segment: u32,
        owner: Option<Target>,
    },
    Unfit(u32, Target, Why),
    Ambiguous(u32, [Target; 2]),
    /// By the number of its path.
    NoFile(usize),
    /// It is to be a member of what refers to nothing.
    NoOwner,
    Circular,
    TooDeep,
    /// It follows from a fault that is reported elsewhere.
    Doubt,
}

#[derive(Clone, Copy)]
pub(crate) enum Why {
    Kind,
    Private,
    Later,
}

/// One place to look in.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    /// With what it inherits.
    Members(Holder),
    /// What a scope of the file imports as a whole.
    Imports(u32),
}

#[derive(Default)]
struct Search {
    /// Each with what it is a member of.
    found: SmallVec<[(Hit, Holder); 2]>,
    unfit: Option<(Target, Why)>,
    /// Why it may have missed the name.
    doubt: Option<Miss>,
}

impl Wanted<'_> {
    pub fn kinds<'a>(self) -> &'a [NameKind]
    where
        Self: 'a,
    {
        match self {
            Self::Kinds(kinds) | Self::Qualifier(kinds) => kinds,
            Self::Any => &[],
        }
    }
}

impl Miss {
    /// What it means for a reference that depends on the one that has missed.
    pub fn passed_on(self) -> Self {
        if matches!(self, Self::Circular | Self::TooDeep) { self } else { Self::Doubt }
    }
}

/// The entries of the files that are seen, by whichever of the two lists is shorter.
pub(crate) fn among<'a>(
    entries: &'a [(FileId, u32)],
    seen: &'a Seen,
) -> impl Iterator<Item = (FileId, u32)> {
    let by_file = seen.as_deref().filter(|it| it.len() < entries.len());
    let few = by_file.into_iter().flatten().flat_map(|&file| {
        entries[entries.partition_point(|it| it.0 < file)..]
            .iter()
            .take_while(move |it| it.0 == file)
    });
    let is_seen =
        |it: &&(FileId, u32)| seen.as_ref().is_none_or(|seen| seen.binary_search(&it.0).is_ok());
    few.chain(if by_file.is_some() { &[][..] } else { entries }.iter().filter(is_seen)).copied()
}

impl<'a> Resolver<'a> {
    /// Where a name is looked for, innermost first.
    pub(crate) fn levels(&self, query: &Query<'_>, owner: Option<Target>) -> SmallVec<[Level; 12]> {
        if let Some(owner) = owner {
            return self.holder(owner).map(Level::Members).into_iter().collect();
        }
        let (index, file, mut levels) = (self.index, query.file, SmallVec::new());
        let scopes = &index.unit(file).scopes;
        for id in std::iter::successors(Some(query.own.scope), |&it| scopes[it as usize].parent) {
            let (scope, package) = (&scopes[id as usize], index.package_of(file, id));
            levels.push(Level::Members(package.map_or(Holder::Scope(file, id), Holder::Package)));
            levels.extend(
                (!scope.imports.is_empty() && matches!(query.own.role, Role::Name(_)))
                    .then_some(Level::Imports(id)),
            );
            let around = scope.parent.and_then(|it| index.package_of(file, it));
            let between = package.into_iter().flat_map(|it| index.outward(it).skip(1));
            levels.extend(
                between
                    .take_while(|&it| Some(it) != around)
                    .map(|it| Level::Members(Holder::Package(it))),
            );
        }
        levels
    }

    pub(crate) fn look_up(
        &mut self,
        query: &Query<'a>,
        owner: Option<Target>,
        key: &Key,
        segment: u32,
    ) -> Result<Hit, Miss> {
        let mut search = Search::default();
        for level in self.levels(query, owner) {
            match level {
                Level::Members(holder) => self.search_with_bases(query, holder, key, &mut search),
                Level::Imports(scope) => {
                    for &import in &self.index.unit(query.file).scopes[scope as usize].imports {
                        let mut own = Search {
                            unfit: search.unfit,
                            doubt: search.doubt,
                            ..Search::default()
                        };
                        match self.resolve(query.file, import).map(|it| self.holder(it)) {
                            Ok(holder) => holder
                                .into_iter()
                                .for_each(|it| self.search_with_bases(query, it, key, &mut own)),
                            Err(miss) => own.doubt = Some(miss.passed_on()),
                        }
                        (search.unfit, search.doubt) = (own.unfit, own.doubt);
                        search.found.extend(own.found);
                    }
                }
            }
            if let Some(&(first, _)) = search.found.first() {
                let other = search.found.iter().find(|it| it.0.target != first.target);
                return other.map_or(Ok(first), |it| {
                    Err(Miss::Ambiguous(segment, [first.target, it.0.target]))
                });
            }
        }
        let unfit = search.unfit.map(|(target, why)| Miss::Unfit(segment, target, why));
        Err(search.doubt.or(unfit).unwrap_or(Miss::Unknown { segment, owner }))
    }

    fn search_with_bases(
        &mut self,
        query: &Query<'a>,
        holder: Holder,
        key: &Key,
        search: &mut Search,
    ) {
        self.search(query, holder, key, search);
        let Some(lineage) = search.found.is_empty().then(|| self.lineage(holder)).flatten() else {
            return;
        };
        lineage.holders.iter().for_each(|&base| self.search(query, base, key, search));
        search.doubt = search.doubt.or(lineage.doubt);
        if search.found.len() > 1 {
            // A member replaces those of the same name that its holder inherits.
            let lineages = Vec::from_iter(search.found.iter().filter_map(|it| self.lineage(it.1)));
            let first = search.found[0];
            search.found.retain(|it| lineages.iter().all(|other| !other.holders.contains(&it.1)));
            search.found.extend(search.found.is_empty().then_some(first));
        }
    }

    fn search(&mut self, query: &Query<'a>, holder: Holder, key: &Key, search: &mut Search) {
        let index = self.index;
        let package = match holder {
            Holder::Package(package) => package,
            Holder::Scope(file, scope) => {
                let unit = index.unit(file);
                search.doubt = search.doubt.or(unit.is_broken.then_some(Miss::Doubt));
                let all = unit.table.get(&(scope, key.clone())).into_iter().flatten();
                let hit = all
                    .take(crate::MAX_LEVELS)
                    .find_map(|&id| self.judge(query, (file, id), search));
                return search.found.extend(hit.map(|it| (it, holder)));
            }
        };
        let Some(slot) = index.packages[package as usize].members.get(key) else { return };
        // The file's own come first, and a prelude's last.
        let own = slot.declared[slot.declared.partition_point(|it| it.0 < query.file)..].iter();
        let mut own = own.take_while(|it| it.0 == query.file).take(crate::MAX_LEVELS);
        let mut hits: SmallVec<[Hit; 2]> =
            own.find_map(|&it| self.judge(query, it, search)).into_iter().collect();
        for is_prelude in [false, true].into_iter().take(if package == ROOT { 2 } else { 1 }) {
            let is_due = |it: &(FileId, u32)| {
                it.0 != query.file && (package != ROOT || index.is_prelude(it.0) == is_prelude)
            };
            // Where all files see one another, two of one name are reported as that.
            let most = if !hits.is_empty() { 0 } else { 1 + usize::from(query.seen.is_some()) };
            let mut last_file = None;
            for declared in among(&slot.declared, &query.seen).filter(is_due) {
                if hits.len() >= most {
                    break;
                }
                if last_file != Some(declared.0)
                    && let Some(hit) = self.judge(query, declared, search)
                {
                    last_file = Some(declared.0);
                    hits.extend(
                        Some(hit).filter(|hit| hits.iter().all(|it| it.target != hit.target)),
                    );
                }
            }
        }
        let inner = slot.package.filter(|&it| {
            hits.is_empty() && among(index.mentions_of_package(it), &query.seen).next().is_some()
        });
        hits.extend(
            inner
                .map(Target::Package)
                .and_then(|target| self.fitting(query, Hit { target, named: target }, search)),
        );
        search.found.extend(hits.into_iter().map(|it| (it, holder)));
    }

    /// Whether a declaration of the right name is what the reference means.
    fn judge(
        &mut self,
        query: &Query<'a>,
        (file, id): (FileId, u32),
        search: &mut Search,
    ) -> Option<Hit> {
        let (it, own) = (self.index.declaration(file, id), Target::Declaration(file, id));
        let (is_own, place) = (file == query.file, query.own.span.start);
        let is_inside = || {
            let around = self.index.unit(file).scopes[it.scope as usize].span;
            is_own
                && (around.range().contains(&place)
                    || it.kind.is_some() && self.index.package_of(file, it.scope).is_some())
        };
        let is_hidden = it.is_private && !is_inside();
        let hit = match it.import {
            Some((_, is_renamed))
                if is_hidden || is_own && !is_renamed && query.own.role == Role::ImportOne =>
            {
                return None;
            }
            Some((reference, _)) if is_own && reference == query.reference => return None,
            Some((reference, is_renamed)) => {
                let target = self
                    .resolve(file, reference)
                    .map_err(|miss| search.doubt = Some(miss.passed_on()))
                    .ok()?;
                Hit { target, named: if is_renamed { own } else { target } }
            }
            None => Hit { target: own, named: own },
        };
        let hit = self.fitting(query, hit, search)?;
        let why = is_hidden
            .then_some(Why::Private)
            .or((it.is_ordered && is_own && place < it.span.end).then_some(Why::Later));
        search.unfit = why.map(|why| (own, why)).or(search.unfit);
        why.is_none().then_some(hit)
    }

    fn fitting(&self, query: &Query<'_>, hit: Hit, search: &mut Search) -> Option<Hit> {
        let kind = if let Target::Declaration(file, id) = hit.target {
            self.index.declaration(file, id).kind
        } else {
            None
        };
        if query.skips_typed
            && matches!(query.wanted, Wanted::Qualifier(_))
            && self.is_only_typed(hit.target)
        {
            return None;
        }
        let fits = kind.is_some_and(|it| query.wanted.kinds().contains(&it))
            || match query.wanted {
                Wanted::Kinds(_) => false,
                Wanted::Qualifier(_) => self.holder(hit.target).is_some(),
                Wanted::Any => true,
            };
        search.unfit = search.unfit.or((!fits).then_some((hit.target, Why::Kind)));
        fits.then_some(hit)
    }
}
