//! Loads grammars with their modules.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use langyard_grammar::files::{Files, read};
use langyard_grammar::notations::NotationInfo;
use langyard_grammar::{Checked, Load};

use crate::grammar::Tokens;
use crate::saved::{self, Links};
use crate::scripts::Loading;
use crate::{Ast, Diagnostic, Error, Grammar, Notation, Source};

/// Loads a grammar with modules that come from Rust or from files.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    modules: Vec<Module>,
    folder: Option<PathBuf>,
    notation: Option<Notation>,
    tokens: Option<Grammar>,
    pub(crate) saved_version: Option<u64>,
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

    pub(crate) fn has_code(&self) -> bool {
        !(self.token_rewrites.is_empty() && self.rewrites.is_empty() && self.validators.is_empty())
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

    /// Loads the grammar `text`, which messages call `name`. It may be a [saved](Grammar::to_json) one.
    ///
    /// # Errors
    ///
    /// If the grammar has faults. [`Error::diagnostics`] lists them.
    pub fn load(&self, name: &str, text: &str) -> Result<Grammar, Error> {
        if self.notation.is_none() && saved::is_saved(text) {
            return saved::load(name, text);
        }
        if self.notation.is_none() && is_json(name) && !text.contains("\"type\"") {
            return Err(Error::new(
                "this JSON is no grammar that langyard or bnf-parser has saved",
            ));
        }
        let root = Source::new(name, text);
        let supplied = self.modules.iter().map(|module| module.source.clone()).collect();
        let mut files = Files::new(&root, self.folder.as_deref(), supplied);
        self.load_with(root, |path, user| files.find(path, user))
    }

    pub(crate) fn load_with(
        &self,
        root: Source,
        mut find: impl FnMut(&str, &Source) -> Result<Source, String>,
    ) -> Result<Grammar, Error> {
        let mut links = Links::new();
        let mut find_and_link = |path: &str, user: &Source| {
            let found = find(path, user)?;
            links.entry(user.name.clone()).or_default().insert(path.to_owned(), found.name.clone());
            Ok(found)
        };
        let grammar = Loading::new(self, &mut find_and_link).grammar(root)?;
        _ = grammar.links().set(links);
        Ok(grammar)
    }

    /// A grammar whose scripts have not been read.
    pub(crate) fn load_rules(&self, root: Source, find: &mut Load<'_>) -> Result<Grammar, Error> {
        let name = &root.name;
        let saved = NotationInfo::of_foreign_json().filter(|_| is_json(name));
        let notation = self
            .notation
            .or(Notation::of_file(name))
            .map(Notation::info)
            .or(saved)
            .unwrap_or_default();
        let noted = notation
            .notes(&root.text, "tokens")
            .next()
            .filter(|_| notation.takes_lexer && self.tokens.is_none());
        let noted = noted.map(|path| {
            let found = find(path.trim_matches('"'), &root).map_err(Error::new)?;
            Self::new().notation(Notation::Yard).load_rules(found, find)
        });
        let (is_noted, tokens) = (noted.is_some(), noted.transpose()?.or(self.tokens.clone()));
        if tokens
            .as_ref()
            .is_some_and(|tokens| !notation.takes_lexer || tokens.notation().info().is_foreign())
        {
            return Err(Error::new(
                "tokens can be supplied only to a `.ne` grammar, and only by a `.yard` one",
            ));
        }
        let lexer = tokens.as_ref().map(|tokens| tokens.checked().clone());
        let checked = Checked::from_notation(notation, root.clone(), lexer, find)
            .map_err(|faults| Error::in_source(&Arc::new(root), faults))?;
        let supplied = |source: &Arc<Source>| {
            self.modules.iter().find(|it| it.source.name == source.name).cloned()
        };
        let modules =
            checked.grammar.modules.in_order_of_use().into_iter().filter_map(supplied).collect();
        Grammar::new(
            checked,
            modules,
            tokens.map(|grammar| Tokens { grammar, is_noted }),
            self.saved_version,
        )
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
}

pub(crate) fn is_json(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".json")
}
