//! Reading whole files, and the forms of paths.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use langyard_languages::defaults;

use crate::{Context, Outcome};

/// No string of a program is larger.
const MAX_TEXT_BYTES: u64 = 1 << 30;

/// All that `source` gives, unless that is more than `limit` bytes.
pub fn read_at_most(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        true => Err(too_large(limit)),
        false => Ok(bytes),
    }
}

pub fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is too large: the limit is {} MiB", limit >> 20))
}

pub fn read_file(file: File, limit: u64) -> io::Result<Vec<u8>> {
    if file.metadata()?.len() > limit { Err(too_large(limit)) } else { read_at_most(file, limit) }
}

pub fn text_of(file: File) -> io::Result<String> {
    decode(&read_file(file, MAX_TEXT_BYTES)?)
}

pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match langyard::decode(bytes) {
        (text, None) => Ok(text.into_owned()),
        (text, Some(error)) => {
            let place = langyard::Report::new("", &text).position(error.span.start);
            Err(io::Error::other(format!("{error}, at {place}")))
        }
    }
}

/// The text in the encoding of the `old` bytes, with their byte order mark.
pub fn encode_like(old: &[u8], text: String) -> Vec<u8> {
    let units = || [0xFEFF].into_iter().chain(text.encode_utf16());
    match old {
        [0xFF, 0xFE, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => [&old[..3], text.as_bytes()].concat(),
        _ => text.into_bytes(),
    }
}

/// It hears of each file that is read here, or looked for, so that a command can watch those.
pub static OBSERVER: OnceLock<fn(&Path)> = OnceLock::new();

pub fn is_file(path: &Path) -> bool {
    OBSERVER.get().inspect(|observe| observe(path));
    path.is_file()
}

pub fn read_text(path: &Path) -> Outcome<String> {
    OBSERVER.get().inspect(|observe| observe(path));
    File::open(path).and_then(text_of).context(|| format!("cannot read {}", path.display()))
}

pub fn pretty_json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec_pretty(value).expect("its keys are strings");
    json.push(b'\n');
    json
}

/// The real path, from the working directory if it lies below that.
pub fn shown(path: &Path) -> PathBuf {
    let real = Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned());
    let here = std::env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    real.strip_prefix(here).map(Path::to_owned).unwrap_or(real)
}

/// A relative path as archives have it.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A path below a protocol's root, without `.` and `..`.
pub fn path_inside(path: &str) -> io::Result<String> {
    if Path::new(path).has_root() {
        return Err(io::Error::other("a path under a protocol cannot be absolute"));
    }
    let mut parts = Vec::new();
    for part in path.split(std::path::is_separator).filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => {
                _ = parts
                    .pop()
                    .ok_or_else(|| io::Error::other("the path leaves its protocol's root"))?
            }
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// The folder of a user's own modules and libraries.
pub fn store() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(defaults::STORE_FOLDER))
}
