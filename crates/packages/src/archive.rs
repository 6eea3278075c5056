//! Zip files that are reproducible, and that show whether they have been altered.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;

pub use langyard_project::installed::CONTENTS;
use langyard_project::{Context, Outcome, disk, fail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

/// The version of archives, lock files and indexes alike.
pub const FORMAT_VERSION: u64 = 1;
/// The most bytes of an archive, packed or unpacked.
pub const MAX_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 50_000;

/// Each file's path and bytes. The path of an empty folder ends in `/`.
pub type Entries = BTreeMap<String, Vec<u8>>;

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u64,
    sha256: BTreeMap<String, String>,
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn check_version(version: u64) -> Result<(), String> {
    match version {
        FORMAT_VERSION => Ok(()),
        _ => Err(format!(
            "its format has version {version}, and this langyard reads version {FORMAT_VERSION}"
        )),
    }
}

/// Reads JSON that has its format's version under `key`. That is looked at first, since a later
/// version may differ in all else.
pub fn read_versioned<T: serde::de::DeserializeOwned>(
    bytes: &[u8],
    key: &str,
) -> Result<T, String> {
    let text = disk::decode(bytes).map_err(|error| error.to_string())?;
    let json: serde_json::Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    check_version(json[key].as_u64().ok_or_else(|| format!("it has no `{key}`"))?)?;
    serde_json::from_str(&text).map_err(|error| error.to_string())
}

pub fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    let read = File::open(path).and_then(|file| disk::read_file(file, MAX_BYTES));
    read.context(|| format!("cannot read {}", path.display()))
}

/// Whether a path stays inside the folder that it is unpacked in, on any system.
fn check_path(path: &str) -> Result<(), String> {
    let is_plain =
        |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':', '\0']);
    match path.strip_suffix('/').unwrap_or(path).split('/').all(is_plain) {
        true => Ok(()),
        false => {
            Err(format!("the entry `{}` could point outside the package", path.escape_debug()))
        }
    }
}

fn check_count(count: usize) -> Result<(), String> {
    if count > MAX_ENTRIES {
        Err(format!("it has more than {MAX_ENTRIES} entries"))
    } else {
        Ok(())
    }
}

pub fn pack(mut entries: Entries) -> Outcome<Vec<u8>> {
    let sha256 = entries.iter().map(|(path, bytes)| (path.clone(), sha256(bytes))).collect();
    let contents = disk::pretty_json(&Contents { version: FORMAT_VERSION, sha256 });
    if entries.insert(CONTENTS.to_owned(), contents).is_some() {
        return fail(format!("a package cannot hold a file called {CONTENTS}"));
    }
    let write = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        check_count(entries.len())?;
        if entries.values().map(Vec::len).sum::<usize>() as u64 > MAX_BYTES {
            return Err(disk::too_large(MAX_BYTES).into());
        }
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default())
            .system(System::Unix);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in &entries {
            check_path(path)?;
            if path.ends_with('/') {
                zip.add_directory(path, options)?
            } else {
                zip.start_file(path, options)?
            }
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    };
    write().context(|| "cannot make the package".to_owned())
}

/// By path, the sums in the entry [`CONTENTS`].
pub fn sums(contents: &[u8]) -> Result<BTreeMap<String, String>, String> {
    read_versioned(contents, "version").map(|it: Contents| it.sha256)
}

/// All the entries, or why they cannot be trusted.
pub fn unpack(bytes: &[u8]) -> Result<Entries, String> {
    let damaged = |why: &dyn std::fmt::Display| format!("it is damaged, or no package: {why}");
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|why| damaged(&why))?;
    check_count(zip.len())?;
    let (mut entries, mut room) = (Entries::new(), MAX_BYTES);
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(|why| damaged(&why))?;
        let (path, size) = (entry.name().to_owned(), entry.size());
        check_path(&path)?;
        if entry.is_symlink() {
            return Err(format!(
                "the entry `{path}` is a link, and could point outside the package"
            ));
        }
        room = room
            .checked_sub(size)
            .ok_or_else(|| format!("it unpacks to more than {} MiB", MAX_BYTES >> 20))?;
        let altered = |_| format!("it has been altered: `{path}` is damaged");
        entries.insert(path.clone(), disk::read_at_most(entry, size).map_err(altered)?);
    }
    let contents =
        entries.get(CONTENTS).ok_or_else(|| damaged(&format!("it has no {CONTENTS}")))?;
    let sums = sums(contents)?;
    if let Some(path) = sums.keys().find(|path| !entries.contains_key(*path)) {
        return Err(format!("it has been altered: `{path}` is missing"));
    }
    let is_altered = |(path, bytes): &(&String, &Vec<u8>)| {
        *path != CONTENTS && sums.get(*path) != Some(&sha256(bytes))
    };
    match entries.iter().find(is_altered) {
        Some((path, _)) => Err(format!("it has been altered: `{path}` is not what was packed")),
        None => Ok(entries),
    }
}
