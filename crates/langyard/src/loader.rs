//! Finds the modules of a grammar: those that the host supplies, the bundled ones, and files.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use langyard_grammar::{Checked, MAX_GRAMMAR_BYTES};

use crate::{Ast, Diagnostic, Error, Grammar, Notation, Source};

/// The names of the bundled modules begin with this.
pub(crate) const BUNDLED: &str = "std/";

/// Loads a grammar with modules that come from Rust or from files.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    modules: Vec<Module>,
    folder: Option<PathBuf>,
    notation: Option<Notation>,
    tokens: Option<Grammar>,
}

/// The text of a module, with Rust code that runs whenever a grammar that uses it builds an AST.
///
/// All token rewrites run first, then the actions, then all rewrites of the AST, and last all
/// validators. At each stage, a module comes after those that it uses, and modules that are
/// unrelated come in an order that no `use` line changes.
#[derive(Clone)]
pub struct Module {
    source: Source,
    pub(crate) token_rewrites: Vec<(String, Arc<TokenRewrite>)>,
    pub(crate) rewrites: Vec<Arc<Rewrite>>,
    pub(crate) validators: Vec<Arc<Validator>>,
}

pub(crate) type TokenRewrite = dyn Fn(&str) -> String + Send + Sync;
type Rewrite = dyn Fn(&Ast) -> Result<Ast, Error> + Send + Sync;
type Validator = dyn Fn(&Ast) -> Vec<Diagnostic> + Send + Sync;

/// The files that one load has read.
#[derive(Default)]
struct Files {
    /// By name, the folder from which a file's `use` lines start.
    folders: HashMap<String, PathBuf>,
    /// By real path, so that two ways to a file give one module.
    sources: HashMap<PathBuf, Source>,
}

impl Module {
    /// The module that `use "name";` brings in.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let source = Source::new(name, text);
        Self { source, token_rewrites: Vec::new(), rewrites: Vec::new(), validators: Vec::new() }
    }

    /// Changes the text that actions see for each token of `rule`, such as the case of a name.
    #[must_use]
    pub fn rewrite_token(
        mut self,
        rule: impl Into<String>,
        rewrite: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Self {
        self.token_rewrites.push((rule.into(), Arc::new(rewrite)));
        self
    }

    /// Replaces the AST, usually by way of [`Ast::rewrite`]. It also runs after syntax errors.
    #[must_use]
    pub fn rewrite(
        mut self,
        rewrite: impl Fn(&Ast) -> Result<Ast, Error> + Send + Sync + 'static,
    ) -> Self {
        self.rewrites.push(Arc::new(rewrite));
        self
    }

    /// Adds errors, which keep the program from being compiled, and warnings. It does not run
    /// after syntax errors.
    #[must_use]
    pub fn validate(
        mut self,
        validate: impl Fn(&Ast) -> Vec<Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        self.validators.push(Arc::new(validate));
        self
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Module").field("name", &self.source.name).finish_non_exhaustive()
    }
}

impl Loader {
    /// A loader that knows the bundled modules, and reads no file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a module, which takes the place of any file of its name.
    #[must_use]
    pub fn module(mut self, module: Module) -> Self {
        self.modules.retain(|other| other.source.name != module.source.name);
        self.modules.push(module);
        self
    }

    /// Lets [`Self::load`] read modules from files, as if the grammar lay in this folder.
    #[must_use]
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Says what notation the grammar is in. Otherwise the ending of its name does, where `.json`
    /// is a grammar that bnf-parser saved, and an unknown one is `.yard`.
    #[must_use]
    pub fn notation(self, notation: Notation) -> Self {
        Self { notation: Some(notation), ..self }
    }

    /// Makes a nearley grammar read the tokens of these `token`, `word` and `skip` rules, in place
    /// of those of its `@lexer`.
    #[must_use]
    pub fn tokens(self, tokens: &Grammar) -> Self {
        Self { tokens: Some(tokens.clone()), ..self }
    }

    /// Loads the grammar `text`, which messages call `name`.
    ///
    /// # Errors
    ///
    /// If the grammar has faults. [`Error::diagnostics`] lists them.
    pub fn load(&self, name: &str, text: &str) -> Result<Grammar, Error> {
        let (root, mut files) = (Source::new(name, text), Files::default());
        if let Some(folder) = &self.folder {
            files.folders.insert(name.to_owned(), folder.clone());
            let real = folder.join(Path::new(name).file_name().unwrap_or_default()).canonicalize();
            files.sources.extend(real.map(|real| (real, root.clone())));
        }
        let saved = name.to_ascii_lowercase().ends_with(".json").then_some(Notation::Bnf);
        let notation =
            self.notation.or(Notation::of_file(name)).or(saved).unwrap_or(Notation::Yard);
        if self.tokens.as_ref().is_some_and(|tokens| {
            notation != Notation::Nearley || tokens.notation() != Notation::Yard
        }) {
            return Err(Error::new(
                "tokens can be supplied only to a `.ne` grammar, and only by a `.yard` one",
            ));
        }
        let lexer = self.tokens.as_ref().map(|tokens| tokens.checked().clone());
        let checked =
            Checked::from_notation(notation.inner(), root.clone(), lexer, &mut |path, user| {
                self.find(path, user, &mut files)
            })
            .map_err(|faults| Error::in_source(&Arc::new(root), faults))?;
        let supplied = |source: &Arc<Source>| {
            self.modules.iter().find(|it| it.source.name == source.name).cloned()
        };
        let modules =
            checked.grammar.modules.in_order_of_use().into_iter().filter_map(supplied).collect();
        Grammar::new(checked, modules)
    }

    /// Loads the grammar in a file, with the modules that it names.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or the grammar has faults.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Grammar, Error> {
        let (path, name) = (path.as_ref(), path.as_ref().to_string_lossy());
        let text = read(path).map_err(|why| Error::new(format!("cannot read {name}: {why}")))?;
        self.clone().folder(path.parent().unwrap_or(path)).load(&name, &text)
    }

    fn find(&self, path: &str, user: &Source, files: &mut Files) -> Result<Source, String> {
        let name =
            if path.starts_with(BUNDLED) { beside("", path) } else { beside(&user.name, path) };
        let folder = files.folders.get(&user.name).filter(|_| !path.starts_with(BUNDLED)).cloned();
        let file = folder.map(|folder| folder.join(path));
        let is_bundled = file.is_none() && user.name.starts_with(BUNDLED);
        let is_meant = |module: &&Module| {
            module.source.name == name || !is_bundled && module.source.name == path
        };
        let source = match (self.modules.iter().find(is_meant), &file) {
            (Some(module), _) => module.source.clone(),
            (None, Some(file)) => {
                let unreadable = |why: String| format!("cannot read the module {name}: {why}");
                let real = file.canonicalize().map_err(|error| unreadable(error.to_string()))?;
                if let Some(known) = files.sources.get(&real) {
                    return Ok(known.clone());
                }
                // A name stands for one module, and these are those of the bundled ones.
                let name =
                    if name.starts_with(BUNDLED) { format!("./{name}") } else { name.clone() };
                let source = Source::new(name, read(&real).map_err(unreadable)?);
                files.sources.insert(real, source.clone());
                source
            }
            (None, None) => return bundled(&name),
        };
        files
            .folders
            .extend(file.and_then(|file| Some((source.name.clone(), file.parent()?.to_owned()))));
        Ok(source)
    }
}

pub(crate) fn bundled(name: &str) -> Result<Source, String> {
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
fn beside(user: &str, path: &str) -> String {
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

fn read(path: &Path) -> Result<String, String> {
    // Opening a pipe could wait for ever.
    if !path.metadata().map_err(|error| error.to_string())?.is_file() {
        return Err("it is not a file".to_owned());
    }
    // In UTF-16, a text may take twice as many bytes.
    let (limit, mut bytes) = (2 * MAX_GRAMMAR_BYTES + 2, Vec::new());
    let read =
        File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    match (read.map_err(|error| error.to_string())?, crate::decode(&bytes)) {
        (size, _) if size > limit => Err("it is too large: the limit is 4 MiB".to_owned()),
        (_, (_, Some(error))) => Err(error.message),
        (_, (text, None)) => Ok(text.into_owned()),
    }
}
