//! Picks one version of each package, so that every range is met.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use langyard::Error;
use langyard_project::{Context, Outcome, fail};
use pubgrub::{
    DefaultStringReporter, Dependencies, DependencyConstraints, DependencyProvider,
    PackageResolutionStatistics, PubGrubError, Reporter, VersionSet,
};
use semver::Version;

use crate::registry::{Index, Registry, Release};
use crate::version_set::Versions;

/// No package can have this name.
const ROOT: &str = "the project";
const MAX_STEPS: usize = 100_000;

struct Solver<'a> {
    registry: &'a Registry,
    wanted: &'a BTreeMap<String, String>,
    locked: &'a BTreeMap<&'a str, &'a Version>,
    indexes: RefCell<BTreeMap<String, Rc<Index>>>,
    steps: Cell<usize>,
}

/// A version that is `locked` is kept if it can be, and else the latest is taken.
pub fn solve(
    registry: &Registry,
    wanted: &BTreeMap<String, String>,
    locked: &BTreeMap<&str, &Version>,
) -> Outcome<BTreeMap<String, (Version, Release)>> {
    let solver =
        Solver { registry, wanted, locked, indexes: RefCell::default(), steps: Cell::new(0) };
    let root_version = Version::new(0, 0, 0);
    match pubgrub::resolve(&solver, ROOT.to_owned(), root_version.clone()) {
        Ok(chosen) => {
            let release = |(name, version): (String, Version)| {
                let release = solver.index(&name)?.versions[&version].clone();
                Ok((name, (version, release)))
            };
            chosen.into_iter().filter(|(name, _)| name != ROOT).map(release).collect()
        }
        Err(PubGrubError::NoSolution(reasons)) => {
            let report = DefaultStringReporter::report(&reasons)
                .replace(&format!("{ROOT} {root_version}"), ROOT)
                .replace(&format!("{ROOT} is forbidden"), "there is no solution");
            let indexes = solver.indexes.take();
            let offers = reasons.packages().into_iter().collect::<std::collections::BTreeSet<_>>();
            let offer = |name: &String| {
                let versions: Vec<String> =
                    indexes.get(name)?.versions.keys().map(Version::to_string).collect();
                Some(format!(
                    "\n  {name}: {}",
                    if versions.is_empty() { "none".to_owned() } else { versions.join(", ") }
                ))
            };
            let offers: String = offers.into_iter().filter_map(offer).collect();
            fail(format!(
                "no versions meet all the ranges.\n{report}\nThe registry has these versions:{offers}"
            ))
        }
        Err(
            PubGrubError::ErrorRetrievingDependencies { source, .. }
            | PubGrubError::ErrorChoosingVersion { source, .. }
            | PubGrubError::ErrorInShouldCancel(source),
        ) => Err(source),
    }
}

impl Solver<'_> {
    fn index(&self, name: &str) -> Outcome<Rc<Index>> {
        let mut indexes = self.indexes.borrow_mut();
        if !indexes.contains_key(name) {
            indexes.insert(name.to_owned(), Rc::new(self.registry.index(name)?));
        }
        Ok(indexes[name].clone())
    }
}

impl DependencyProvider for Solver<'_> {
    type P = String;
    type V = Version;
    type VS = Versions;
    type M = String;
    type Priority = (bool, u32, Reverse<String>);
    type Err = Error;

    /// The name is there so that the result never depends on a hash.
    fn prioritize(
        &self,
        name: &String,
        _: &Self::VS,
        statistics: &PackageResolutionStatistics,
    ) -> Self::Priority {
        (self.locked.contains_key(&**name), statistics.conflict_count(), Reverse(name.clone()))
    }

    fn choose_version(&self, name: &String, range: &Self::VS) -> Outcome<Option<Version>> {
        if name == ROOT {
            return Ok(Some(Version::new(0, 0, 0)));
        }
        let (index, locked) = (self.index(name)?, self.locked.get(&**name).copied());
        let admitted = index.versions.keys().filter(|version| range.contains(version));
        Ok(admitted.max_by_key(|&version| (Some(version) == locked, version)).cloned())
    }

    fn get_dependencies(
        &self,
        name: &String,
        version: &Version,
    ) -> Outcome<Dependencies<String, Self::VS, Self::M>> {
        let index = (name != ROOT).then(|| self.index(name)).transpose()?;
        let wanted =
            index.as_ref().map_or(self.wanted, |index| &index.versions[version].dependencies);
        let read = |(other, range): (&String, &String)| {
            let allowed = Versions::allowed(range, self.index(other)?.versions.keys());
            Ok((other.clone(), allowed.context(|| format!("{name} depends on `{other}`"))?))
        };
        let mut all: DependencyConstraints<_, _> =
            wanted.iter().map(read).collect::<Outcome<_>>()?;
        // pubgrub gives a wrong solution if a package depends on another version of itself.
        Ok(match all.remove(name) {
            Some(own) if !own.contains(version) => {
                Dependencies::Unavailable(format!("as it needs {name} {own}"))
            }
            _ => Dependencies::Available(all),
        })
    }

    fn should_cancel(&self) -> Outcome {
        match self.steps.replace(self.steps.get() + 1) {
            MAX_STEPS.. => {
                fail(format!("no versions were found in {MAX_STEPS} steps: narrow the ranges"))
            }
            _ => Ok(()),
        }
    }
}
