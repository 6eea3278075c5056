//! A registry is a tree of files: `NAME/index.json`, and `NAME/VERSION.zip` for each release.

use std::collections::BTreeMap;
use std::path::PathBuf;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{Context, Outcome, Project, archive, fail, http};

pub struct Registry {
    /// As the manifest or the flag has it.
    pub written: String,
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
    pub fn of(project: &Project, flag: Option<&str>) -> Option<Self> {
        let written = flag.or(project.manifest.registry.as_deref())?;
        let is_remote = written.starts_with("http://") || written.starts_with("https://");
        let folder = (!is_remote)
            .then(|| if flag.is_some() { written.into() } else { project.root.join(written) });
        Some(Self { written: written.to_owned(), folder })
    }

    pub(super) fn needed(registry: Option<&Self>) -> Outcome<&Self> {
        registry.map_or_else(|| fail("there is no registry: name one in the manifest's `registry`, or with `--registry`"), Ok)
    }

    fn read(&self, path: &str) -> Outcome<Option<Vec<u8>>> {
        match &self.folder {
            Some(folder) if !folder.is_dir() => {
                fail(format!("the registry {} is not a folder", self.written))
            }
            Some(folder) => folder
                .join(path)
                .exists()
                .then(|| archive::read_file(&folder.join(path)))
                .transpose(),
            None => {
                let url = format!("{}/{path}", self.written.trim_end_matches('/'));
                http::download(&url).context(|| format!("cannot read {url}"))
            }
        }
    }

    /// A package that it does not have has no versions.
    pub(super) fn index(&self, name: &str) -> Outcome<Index> {
        super::check_name(name)?;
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

    pub(super) fn archive(&self, name: &str, version: &Version) -> Outcome<Vec<u8>> {
        let missing = || fail(format!("the registry lists {name} {version}, but does not have it"));
        self.read(&format!("{name}/{version}.zip"))?.map_or_else(missing, Ok)
    }
}
