//! A registry is a tree of files: `NAME/index.json`, and `NAME/VERSION.zip` for each release.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use langyard_packages::archive;
use langyard_project::{Context, Outcome, Project, fail};
use langyard_runtime::redact_url;
use semver::Version;
use serde::{Deserialize, Serialize};

pub struct Registry {
    /// As the manifest or the flag has it, perhaps with a password. `Display` leaves that out.
    written: String,
    /// With none, it is read over HTTP.
    pub folder: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Index {
    pub version: u64,
    pub versions: BTreeMap<Version, Release>,
    /// What others have added is kept.
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Release {
    pub sha256: String,
    pub dependencies: BTreeMap<String, String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

type Unknown = serde_json::Map<String, serde_json::Value>;

impl Registry {
    /// The one that a flag names, or else the manifest.
    pub fn of(project: &Project, flag: Option<&str>) -> Outcome<Option<Self>> {
        let Some(written) = flag.or(project.manifest.registry.as_deref()) else { return Ok(None) };
        let folder = (!is_address(written))
            .then(|| if flag.is_some() { written.into() } else { project.root.join(written) });
        let user = written.rsplit_once('@').map_or("", |(user, _)| user);
        let user = user.split_once("://").map_or(user, |(_, user)| user);
        // The start of the password would be taken for the host, and the rest sent there as a path.
        if folder.is_none() && user.contains(['/', '\\', '?', '#']) {
            return fail(
                "the registry's address has an `@` after its host: in a password, write `/` as %2F, \
                 `?` as %3F and `#` as %23, and elsewhere `@` as %40",
            );
        }
        Ok(Some(Self { written: written.to_owned(), folder }))
    }

    pub(crate) fn needed(registry: Option<&Self>) -> Outcome<&Self> {
        registry.map_or_else(|| fail("there is no registry: name one in the manifest's `registry`, or with `--registry`"), Ok)
    }

    fn read(&self, path: &str) -> Outcome<Option<Vec<u8>>> {
        match &self.folder {
            Some(folder) if !folder.is_dir() => {
                fail(format!("the registry {self} is not a folder"))
            }
            Some(folder) => folder
                .join(path)
                .exists()
                .then(|| archive::read_file(&folder.join(path)))
                .transpose(),
            None => langyard_host::download(&self.written, path)
                .context(|| format!("cannot read {path} from {self}")),
        }
    }

    /// A package that it does not have has no versions.
    pub(crate) fn index(&self, name: &str) -> Outcome<Index> {
        crate::check_name(name)?;
        let Some(json) = self.read(&format!("{name}/index.json"))? else {
            return Ok(Index {
                version: archive::FORMAT_VERSION,
                versions: BTreeMap::new(),
                unknown: Unknown::new(),
            });
        };
        archive::read_versioned(&json, "version")
            .context(|| format!("the registry's index of `{name}` cannot be used"))
    }

    pub(crate) fn archive(&self, name: &str, version: &Version) -> Outcome<Vec<u8>> {
        let missing = || fail(format!("the registry lists {name} {version}, but does not have it"));
        self.read(&format!("{name}/{version}.zip"))?.map_or_else(missing, Ok)
    }
}

impl fmt::Display for Registry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.folder {
            Some(_) => out.write_str(&self.written),
            None => out.write_str(&redact_url(&self.written)),
        }
    }
}

/// A mistyped address is no folder either, or its password would be shown as a part of a path.
fn is_address(written: &str) -> bool {
    let has_password = written.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'));
    let is_path = written.starts_with('.') || Path::new(written).is_absolute();
    !is_path && (written.contains("://") || has_password)
}
