//! A text that the page can edit, and saving it to where it came from.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};

use langyard_grammar::files::BUNDLED;
use langyard_project::disk;
use serde::{Serialize, Serializer};

use crate::MAX_TEXT_BYTES;

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct File {
    pub name: String,
    pub text: String,
    /// All examples with the same key share their edits of the file.
    pub(crate) key: String,
    #[serde(rename = "canSave", serialize_with = "is_some")]
    pub(crate) path: Option<PathBuf>,
}

fn is_some<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(path.is_some())
}

impl File {
    /// It can be saved if a file of that name holds that text.
    pub fn named(name: String, text: String) -> Self {
        let holds_it = |path: &PathBuf| read(path).is_ok_and(|it| it.1 == text);
        let path = Path::new(&name).canonicalize().ok();
        match path.filter(|it| !name.starts_with(BUNDLED) && holds_it(it)) {
            Some(path) => {
                let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(&path);
                Self { name, text, key: format!("{key:x}"), path: Some(path) }
            }
            None => Self::built_in(&name, &text),
        }
    }

    pub(crate) fn built_in(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), key: name.into(), path: None }
    }

    /// Takes the text that is on disk now, if there is one.
    pub(crate) fn refresh(&mut self) {
        if let Some(Ok((_, text))) = self.path.as_deref().map(read) {
            self.text = text;
        }
    }

    /// Replaces the file if it still holds `base`, and returns its new text. It keeps its encoding,
    /// its byte order mark, and its line breaks if those are all of one kind.
    pub(crate) fn save(&self, base: &str, edited: &str) -> Result<String, String> {
        let (name, path) = (&self.name, self.path.as_ref().ok_or("this text has no file")?);
        let (bytes, old) = read(path).map_err(|why| format!("cannot read {name}: {why}"))?;
        let text = match only_line_break(&old) {
            Some(own) => edited.replace("\r\n", "\n").replace('\r', "\n").replace('\n', own),
            None => edited.to_owned(),
        };
        if old != base && old != text {
            return Err(format!(
                "{name} has changed on disk since you began to edit it. Reload the page to choose between the two"
            ));
        }
        if text.len() > MAX_TEXT_BYTES {
            return Err(format!("cannot write {name}: {}", disk::too_large(MAX_TEXT_BYTES as u64)));
        }
        langyard_replace::replace_file(path, &disk::encode_like(&bytes, text.clone()))
            .map_err(|why| format!("cannot write {name}: {why}"))?;
        Ok(text)
    }
}

fn read(path: &Path) -> io::Result<(Vec<u8>, String)> {
    // Opening a pipe could wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let bytes = disk::read_file(std::fs::File::open(path)?, 2 * MAX_TEXT_BYTES as u64 + 2)?;
    disk::decode(&bytes).map(|text| (bytes, text))
}

fn only_line_break(text: &str) -> Option<&'static str> {
    let [pairs, returns, feeds] = ["\r\n", "\r", "\n"].map(|it| text.matches(it).count());
    match (returns - pairs, feeds - pairs) {
        (0, 0) if pairs > 0 => Some("\r\n"),
        (1.., 0) if pairs == 0 => Some("\r"),
        _ => None,
    }
}
