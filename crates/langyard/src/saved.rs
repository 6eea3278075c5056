//! A grammar with all its modules and scripts, as one JSON file.
//!
//! It holds the texts, and loading checks them like any others. So a file is never trusted, and the
//! format owes nothing to the engines of one release.

use std::collections::BTreeMap;
use std::path::{Path, is_separator};

use serde::{Deserialize, Serialize};

use crate::{Error, Grammar, Loader, Notation, Source};

const VERSION: u64 = 2;
/// The first key of the file.
const MARK: &str = "\"langyard_grammar\"";

/// For the name of each file, that of the module which each of its paths stands for.
pub type Links = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Deserialize)]
struct Head {
    langyard_grammar: u64,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    langyard_grammar: u64,
    /// The CRC-32 of `grammar` as JSON without blanks, so that formatting the file does no harm.
    checksum: u32,
    grammar: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    /// The ending of the notation's files.
    notation: String,
    /// The grammar's own comes first.
    files: Vec<File>,
    tokens: Option<Box<Content>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    uses: BTreeMap<String, String>,
    text: String,
}

impl Grammar {
    /// The grammar with its scripts and all its modules, the bundled ones too, as JSON that every later version
    /// [loads](Self::from_file). Its [options](Self::options) are not saved.
    ///
    /// # Errors
    ///
    /// If one of its modules brings Rust code.
    pub fn to_json(&self) -> Result<String, Error> {
        if self.has_rust_code() {
            return Err(Error::new(
                "the grammar cannot be saved, since one of its modules brings Rust code",
            ));
        }
        let grammar = Content::of(self);
        // A grammar from an older file keeps its version, and with that its conventions.
        let version = self.saved_version().unwrap_or(VERSION);
        let saved = Saved { langyard_grammar: version, checksum: grammar.checksum(), grammar };
        Ok(serde_json::to_string_pretty(&saved).expect("it has only strings and numbers") + "\n")
    }

    pub(crate) fn has_rust_code(&self) -> bool {
        self.hooks().has_code() || self.scripts().has_rust_code()
    }

    /// Whether `json` is a saved grammar in which nothing but the layout has been changed.
    #[doc(hidden)]
    pub fn is_unedited_json(json: &str) -> bool {
        let (saved, whole) = (serde_json::from_str::<Saved>(json), json.parse().ok());
        saved.is_ok_and(|saved| {
            saved.langyard_grammar <= VERSION
                && saved.checksum == saved.grammar.checksum()
                && serde_json::to_value(saved).ok() == whole
        })
    }
}

/// Whether the text is meant as a saved grammar, even if it is damaged.
pub fn is_saved(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with('{') && text.contains(MARK)
}

pub fn load(name: &str, text: &str) -> Result<Grammar, Error> {
    let text = text.trim_start_matches('\u{feff}');
    let damaged =
        |why: &dyn std::fmt::Display| Error::new(format!("the saved grammar is damaged: {why}"));
    let Head { langyard_grammar: version } =
        serde_json::from_str(text).map_err(|error| damaged(&error))?;
    if version > VERSION {
        return Err(Error::new(format!(
            "the grammar was saved by a later langyard: its format is {version}, and this one reads up to {VERSION}"
        )));
    }
    let Saved { checksum, grammar, .. } =
        serde_json::from_str(text).map_err(|error| damaged(&error))?;
    if version == 0 || checksum != grammar.checksum() {
        return Err(damaged(&format_args!(
            "its checksum is wrong; change the grammar's own files, and generate {name} again"
        )));
    }
    grammar.load(version)
}

/// For each source, a name that does not tell where on this machine it lay.
fn portable_names<'a>(grammar: &'a Grammar, root: &str) -> BTreeMap<&'a str, String> {
    let is_shared = |folder: &&str| {
        Path::new(folder).parent().is_some()
            && grammar
                .sources()
                .all(|it| it.name.starts_with(folder) || it.name.starts_with("std/"))
    };
    let ends = root.rmatch_indices(is_separator).filter(|_| !root.starts_with("std/"));
    let mut folders = ends.map(|(place, _)| &root[..=place]);
    let own = folders.clone().next().filter(|_| Path::new(root).has_root());
    let folder = folders.find(is_shared).or(own);
    let portable = |index: usize, name: &str| match folder.and_then(|it| name.strip_prefix(it)) {
        // Such a name would be taken for that of a bundled module.
        Some(rest) if rest.starts_with("std/") => format!("./{rest}"),
        Some(rest) => rest.to_owned(),
        None if Path::new(name).has_root() => {
            format!("external/{index}/{}", name.rsplit(is_separator).next().unwrap_or(name))
        }
        None => name.to_owned(),
    };
    (0..).zip(grammar.sources()).map(|(index, it)| (&*it.name, portable(index, &it.name))).collect()
}

impl Content {
    fn of(grammar: &Grammar) -> Self {
        let (links, tokens) = (grammar.links().get_or_init(Links::new), grammar.tokens());
        let root = &grammar.checked().grammar.modules.root().name;
        let names = portable_names(grammar, root);
        let short = |name: &str| names.get(name).map_or(name, String::as_str).to_owned();
        let file = |source: &Source| File {
            name: short(&source.name),
            uses: links
                .get(&source.name)
                .into_iter()
                .flatten()
                .map(|(path, name)| (path.clone(), short(name)))
                .collect(),
            text: source.text.clone(),
        };
        let notation = grammar.notation().info().ending.to_owned();
        Self {
            notation,
            files: grammar.sources().map(file).collect(),
            tokens: tokens.filter(|it| !it.is_noted).map(|it| Box::new(Self::of(&it.grammar))),
        }
    }

    fn checksum(&self) -> u32 {
        crc32fast::hash(&serde_json::to_vec(self).expect("it has only strings"))
    }

    fn load(&self, version: u64) -> Result<Grammar, Error> {
        let (notation, root) = Notation::of_file(format!("grammar.{}", self.notation))
            .zip(self.files.first())
            .ok_or_else(|| {
                Error::new("the saved grammar is damaged: it has no known notation, or no file")
            })?;
        let tokens = self.tokens.as_deref().map(|it| it.load(version)).transpose()?;
        let files: BTreeMap<&str, &File> =
            self.files.iter().map(|file| (file.name.as_str(), file)).collect();
        let source = |file: &File| Source::new(&file.name, &file.text);
        let mut loader = Loader::new().notation(notation);
        loader.saved_version = Some(version);
        tokens.iter().fold(loader, Loader::tokens).load_with(source(root), |path, user| {
            let found = files
                .get(user.name.as_str())
                .and_then(|user| files.get(user.uses.get(path)?.as_str()));
            found
                .map(|file| source(file))
                .ok_or_else(|| format!("the saved grammar lacks the module `{path}`"))
        })
    }
}
