//! Finds the modules of a grammar: those that the host supplies, the bundled ones, and files.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use langyard_syntax::{Diagnostic, Source, Span};

use crate::MAX_GRAMMAR_BYTES;

/// The names of the bundled modules begin with this.
pub const BUNDLED: &str = "std/";

/// In a page there is none. Asking first leaves all that reads files out of its WebAssembly.
pub const HAS_DISK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// The files that one load has read.
pub struct Files {
    supplied: Vec<Source>,
    /// By name, the folder from which a file's `use` lines start.
    folders: HashMap<String, PathBuf>,
    /// By real path, so that two ways to a file give one module.
    sources: HashMap<PathBuf, Source>,
}

impl Files {
    /// Without a `folder` for `root` to lie in, no file is read.
    pub fn new(root: &Source, folder: Option<&Path>, supplied: Vec<Source>) -> Self {
        let real = folder
            .and_then(|folder| folder.join(Path::new(&root.name).file_name()?).canonicalize().ok());
        Self {
            supplied,
            folders: folder
                .map(|folder| (root.name.clone(), folder.to_owned()))
                .into_iter()
                .collect(),
            sources: real.map(|real| (real, root.clone())).into_iter().collect(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.keys().map(PathBuf::as_path)
    }

    pub fn find(&mut self, path: &str, user: &Source) -> Result<Source, String> {
        self.find_with(path, user, &read)
    }

    /// The same, with `read` for the text at a real path.
    pub fn find_with(
        &mut self,
        path: &str,
        user: &Source,
        read: &dyn Fn(&Path) -> Result<String, String>,
    ) -> Result<Source, String> {
        let name =
            if path.starts_with(BUNDLED) { beside("", path) } else { beside(&user.name, path) };
        let folder = self.folders.get(&user.name).filter(|_| !path.starts_with(BUNDLED)).cloned();
        let file = folder.map(|folder| folder.join(path));
        let is_bundled = file.is_none() && user.name.starts_with(BUNDLED);
        let is_meant = |module: &&Source| module.name == name || !is_bundled && module.name == path;
        let source = match (self.supplied.iter().find(is_meant), &file) {
            (Some(module), _) => module.clone(),
            (None, Some(file)) => {
                let unreadable = |why: String| format!("cannot read the module {name}: {why}");
                let real = file.canonicalize().map_err(|error| unreadable(error.to_string()))?;
                if let Some(known) = self.sources.get(&real) {
                    return Ok(known.clone());
                }
                // A name stands for one module, and these are those of the bundled ones.
                let name =
                    if name.starts_with(BUNDLED) { format!("./{name}") } else { name.clone() };
                let source = Source::new(name, read(&real).map_err(unreadable)?);
                self.sources.insert(real, source.clone());
                source
            }
            (None, None) => return bundled(&name),
        };
        self.folders
            .extend(file.and_then(|file| Some((source.name.clone(), file.parent()?.to_owned()))));
        Ok(source)
    }
}

pub fn bundled(name: &str) -> Result<Source, String> {
    let all = langyard_languages::MODULES;
    let found = all.iter().find(|(path, _)| Some(*path) == name.strip_prefix(BUNDLED));
    found.map(|(_, text)| Source::new(name, *text)).ok_or_else(|| match name.starts_with(BUNDLED) {
        true => {
            let general: Vec<&str> =
                all.iter().map(|(path, _)| *path).filter(|it| !it.contains('/')).collect();
            format!("there is no module `{name}`: `{BUNDLED}` holds {}", general.join(", "))
        }
        false => {
            format!("there is no module `{name}`, and this grammar was not loaded from a file")
        }
    })
}

/// The name of the file at `path`, as seen from the file `user`.
pub fn beside(user: &str, path: &str) -> String {
    let mut parts: Vec<&str> = if path.starts_with('/') {
        vec![""]
    } else {
        user.split(std::path::is_separator).collect()
    };
    parts.pop_if(|_| !path.starts_with('/'));
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if parts.pop_if(|last| part == ".." && !matches!(*last, "" | "." | "..")).is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub fn read(path: &Path) -> Result<String, String> {
    // Opening a pipe could wait for ever.
    if !HAS_DISK || !path.metadata().map_err(|error| error.to_string())?.is_file() {
        return Err("it is not a file".to_owned());
    }
    // In UTF-16, a text may take twice as many bytes.
    let (limit, mut bytes) = (2 * MAX_GRAMMAR_BYTES + 2, Vec::new());
    let read =
        File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    match (read.map_err(|error| error.to_string())?, decode(&bytes)) {
        (size, _) if size > limit => Err("it is too large: the limit is 4 MiB".to_owned()),
        (_, (_, Some(error))) => Err(error.message),
        (_, (text, None)) => Ok(text.into_owned()),
    }
}

pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<Diagnostic>) {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    let error = has_errors.then(|| {
        let start = match encoding == UTF_8 {
            true => {
                Encoding::utf8_valid_up_to(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes))
            }
            false => text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        };
        let span = Span::new(start, start + char::REPLACEMENT_CHARACTER.len_utf8());
        Diagnostic::error(span, format!("the file is not valid {}", encoding.name()))
            .with_help("save it as UTF-8")
    });
    // Parsing would pass over this one too.
    let second_mark = text.starts_with('\u{feff}').then(|| {
        Diagnostic::error(
            Span::new(0, '\u{feff}'.len_utf8()),
            "the file begins with two byte order marks",
        )
        .with_help("remove one")
    });
    (text, error.or(second_mark))
}
