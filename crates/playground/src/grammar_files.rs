//! A grammar as the page has it: a list of texts, which is loaded without the file system.

use std::path::Path;

use langyard::{Error, Grammar, Loader, Module, Notation, Source};
use langyard_grammar::files::{self, BUNDLED, Files};
use serde::Serialize;

use crate::File;

/// As many as one grammar may have.
const MAX_FILES: usize = 1_000;

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct GrammarFiles {
    /// The grammar, and then the modules that it may use beside the bundled ones.
    pub(crate) files: Vec<File>,
    /// The name of the file that has the tokens of a nearley grammar.
    pub(crate) tokens: Option<String>,
}

impl GrammarFiles {
    pub fn of(grammar: &Grammar) -> Self {
        Self::from_sources(grammar.sources())
    }

    /// `root`, which has been read from `path`, with the modules that it names. Those are read now.
    pub fn on_disk(root: File, path: &Path) -> Self {
        let folder = path.parent().unwrap_or(path);
        let found = Self::in_folder(root.clone(), folder);
        // Later only names tell modules apart, and with `..` one file could have two.
        match path.canonicalize() {
            Ok(real) if found.files.iter().skip(1).any(|file| file.name.contains("../")) => {
                Self::in_folder(File { name: real.to_string_lossy().into_owned(), ..root }, folder)
            }
            _ => found,
        }
    }

    fn in_folder(root: File, folder: &Path) -> Self {
        if let Ok(grammar) = Loader::new().folder(folder).load(&root.name, &root.text) {
            return Self::of(&grammar);
        }
        // A faulty grammar cannot tell its modules, so each quoted name of a grammar or of a script
        // counts as one.
        let mut sources = vec![Source::new(root.name, root.text)];
        let mut finder = Files::new(&sources[0], Some(folder), Vec::new());
        for index in 0..MAX_FILES {
            let Some(user) = sources.get(index).cloned() else { break };
            let parts = || user.text.split('"');
            let is_file = |(before, path): &(&str, &str)| {
                let keyword = before.split_whitespace().next_back();
                Notation::of_file(path).is_some()
                    || matches!(keyword, Some("prelude" | "tree" | "ast"))
            };
            let paths = parts().zip(parts().skip(1)).filter(is_file).map(|(_, path)| path);
            for module in paths.filter_map(|path| finder.find(path, &user).ok()) {
                if sources.iter().all(|known| known.name != module.name) {
                    sources.push(module);
                }
            }
        }
        Self::from_sources(sources.iter())
    }

    #[must_use]
    pub fn with_tokens(mut self, tokens: Self) -> Self {
        self.tokens = tokens.files.first().map(|root| root.name.clone());
        self.files.extend(tokens.files);
        self
    }

    pub(crate) fn single(file: File) -> Self {
        Self { files: vec![file], tokens: None }
    }

    pub(crate) fn name(&self) -> &str {
        self.files.first().map_or("", |root| &root.name)
    }

    /// The loader is given no folder, so no `use` can read a file.
    pub(crate) fn load(&self) -> Result<Grammar, Error> {
        let root = self.files.first().ok_or_else(|| Error::new("there is no grammar"))?;
        let modules = self.files.iter().map(|file| Module::new(&file.name, &file.text));
        let mut loader = modules.fold(Loader::new(), Loader::module);
        if let Some(file) = self.files.iter().find(|it| Some(&it.name) == self.tokens.as_ref()) {
            let tokens = loader.load(&file.name, &file.text)?;
            loader = loader.tokens(&tokens);
        }
        loader.load(&root.name, &root.text)
    }

    /// A bundled module is listed only for the bundled language that it is a part of.
    fn from_sources<'a>(sources: impl Iterator<Item = &'a Source>) -> Self {
        let sources = Vec::from_iter(sources);
        let language = |name: &'a str| Some(name.strip_prefix(BUNDLED)?.split_once('/')?.0);
        let own = sources.first().and_then(|it| language(&it.name));
        let is_listed = |it: &&'a Source| {
            own.is_some() && language(&it.name) == own
                || files::bundled(&it.name).as_ref() != Ok(it)
        };
        let file = |it: &Source| File::named(it.name.clone(), it.text.clone());
        Self { files: sources.iter().copied().filter(is_listed).map(file).collect(), tokens: None }
    }
}
