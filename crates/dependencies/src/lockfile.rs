//! `cls.lock` and `langyard.lock`: the versions that were installed, with their sums.

use std::collections::BTreeMap;
use std::path::Path;

use langyard_packages::archive;
use langyard_project::{Context, Outcome};
use semver::Version;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lockfile {
    lockfile_version: u64,
    registry: Option<String>,
    pub packages: BTreeMap<String, Locked>,
}

#[derive(Serialize, Deserialize)]
pub struct Locked {
    pub version: Version,
    pub sha256: String,
}

impl Lockfile {
    pub fn new(registry: Option<String>) -> Self {
        Self { lockfile_version: archive::FORMAT_VERSION, registry, packages: BTreeMap::new() }
    }

    pub fn read(path: &Path) -> Outcome<Option<Self>> {
        let read = || {
            archive::read_versioned(&archive::read_file(path)?, "lockfileVersion")
                .context(|| format!("{} cannot be used", path.display()))
        };
        path.exists().then(read).transpose()
    }

    /// A phrase for each difference. None quotes the old registry, which may have a password.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let present = self.packages.iter().filter_map(|(name, Locked { version, .. })| {
            match old.packages.get(name).map(|it| &it.version) {
                None => Some(format!("added {name} {version}")),
                Some(before) if before != version => Some(format!("{name} {before} -> {version}")),
                Some(_) => None,
            }
        });
        let gone = old.packages.iter().filter(|(name, _)| !self.packages.contains_key(*name));
        let registry = (self.registry != old.registry)
            .then(|| format!("the registry is {}", self.registry.as_deref().unwrap_or("none")));
        present
            .chain(gone.map(|(name, it)| format!("removed {name} {}", it.version)))
            .chain(registry)
            .collect()
    }
}
