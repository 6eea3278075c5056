//! Sets of versions for the solver.

use std::fmt;

use langyard_project::Outcome;
use pubgrub::{Ranges, VersionSet};
use semver::Version;

use crate::ranges::Range;

/// An npm range is no interval, since it has only the pre-releases that it names. So it stands for
/// those of the registry's versions that it allows.
#[derive(Clone, Debug)]
pub struct Versions {
    members: Ranges<Version>,
    /// The range that it was made from, for messages.
    written: Option<String>,
}

impl Versions {
    pub fn allowed<'a>(written: &str, all: impl Iterator<Item = &'a Version>) -> Outcome<Self> {
        use std::ops::Bound::Included;
        let range = Range::parse(written)?;
        let allowed = all.filter(|version| range.allows(version));
        let members = allowed.map(|it| (Included(it.clone()), Included(it.clone()))).collect();
        Ok(Self { members, written: Some(written.to_owned()) })
    }

    fn of(members: Ranges<Version>) -> Self {
        Self { members, written: None }
    }
}

impl VersionSet for Versions {
    type V = Version;

    fn empty() -> Self {
        Self::of(Ranges::empty())
    }

    fn singleton(version: Version) -> Self {
        Self::of(Ranges::singleton(version))
    }

    fn complement(&self) -> Self {
        Self::of(self.members.complement())
    }

    fn intersection(&self, other: &Self) -> Self {
        Self::of(self.members.intersection(&other.members))
    }

    fn contains(&self, version: &Version) -> bool {
        self.members.contains(version)
    }
}

impl PartialEq for Versions {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl Eq for Versions {}

impl fmt::Display for Versions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.written {
            Some(written) => out.write_str(written),
            None => self.members.fmt(out),
        }
    }
}
