//! Finds the grammar for each file: the one named with `-g`, or else one that the project's
//! manifest lists, or else a bundled one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use langyard::internals::{self, ScriptKind};
use langyard::{Grammar, Loader, Notation, Options};
use langyard_project::{MANIFEST_NAMES, Project, languages};

use crate::args::GrammarArgs;
use crate::console::{Console, Messages, Status};
use crate::program::is_ast_file;
use crate::{input, watch};

/// No grammar fits in more, even in UTF-16, so such a file need not be read.
const MAX_FILE_BYTES: u64 = 9 << 20;

pub struct Grammars {
    console: Console,
    options: Options,
    named: Option<Grammar>,
    bundled: HashMap<&'static str, Grammar>,
    /// The grammars of the manifest that governs each folder.
    listed: HashMap<PathBuf, Rc<[Grammar]>>,
    /// Whether a grammar file is a text like others, in the language of its notation.
    pub reads_notations: bool,
}

impl Grammars {
    pub fn new(console: Console, args: &GrammarArgs) -> Result<Self, Messages> {
        Self::with_options(console, args.grammar.as_deref(), args.tokens.as_deref(), args.options())
    }

    pub fn plain(console: Console, named: Option<&Path>) -> Result<Self, Messages> {
        Self::with_options(console, named, None, Options::new())
    }

    pub fn with_options(
        console: Console,
        named: Option<&Path>,
        tokens: Option<&Path>,
        options: Options,
    ) -> Result<Self, Messages> {
        let mut grammars = Self {
            console,
            options,
            named: None,
            bundled: HashMap::new(),
            listed: HashMap::new(),
            reads_notations: false,
        };
        if let Some(name) = named {
            let grammar = load(console, name, tokens)?;
            console
                .diagnostics(&input::name(name), grammar.text(), &grammar.caveats(), Status::Unable)
                .print();
            grammars.named = Some(grammars.configure(&grammar, &input::name(name))?);
        }
        Ok(grammars)
    }

    /// The grammar that `-g` named.
    pub fn named(&self) -> Option<&Grammar> {
        self.named.as_ref()
    }

    /// The grammar for a file that the user named.
    pub fn for_file(&mut self, path: &Path) -> Result<Grammar, Messages> {
        if path.is_dir() {
            return Err(self
                .console
                .unable(format!("{} is a folder, and a file is needed", path.display())));
        }
        if let Some(grammar) =
            self.of_notation(path).or(self.named.as_ref().filter(|_| !self.is_for_companion(path)))
        {
            return Ok(grammar.clone());
        }
        let unused = self.listed_around(path)?.iter().find_map(lack_of_files);
        self.by_name(path)?.ok_or_else(|| match path.metadata() {
            Err(error) if !input::is_stdin(path) => {
                input::unreadable(self.console, path, &error)
            }
            _ if let Some(why) = unused.filter(|_| !input::is_stdin(path)) => {
                let name = input::name(path);
                self.console.unable_on(&name, format!("no grammar is known for {name}: {why}"))
            }
            _ => self.console.unable_on(&input::name(path), format!(
                "no grammar is known for {}: list one in the manifest's `grammars`, or name one with `-g`: a file, or one of {}",
                input::name(path),
                bundled_names()
            )),
        })
    }

    /// The grammar for a file in a folder, if it is in a language at all.
    pub fn for_found_file(&mut self, path: &Path) -> Result<Option<Grammar>, Messages> {
        match self.named.as_ref().filter(|_| !self.is_for_companion(path)) {
            Some(grammar) => {
                let takes_all = grammar.file_patterns().next().is_none() && !is_grammar_file(path);
                Ok((takes_all
                    || grammar.is_for_file(path)
                    || grammar.has_actions() && is_ast_file(path))
                .then(|| grammar.clone()))
            }
            None => self
                .of_notation(path)
                .cloned()
                .map_or_else(|| self.by_name(path), |it| Ok(Some(it))),
        }
    }

    /// A warning for each grammar of the folder's project that names no files, and is not among `used`.
    pub fn idle_in(&mut self, folder: &Path, used: &[&Grammar]) -> Result<Vec<Messages>, Messages> {
        if self.named.is_some() {
            return Ok(Vec::new());
        }
        let listed = self.listed_for(&std::path::absolute(folder).unwrap_or_default())?;
        let idle = listed
            .iter()
            .filter(|it| used.iter().all(|used| !std::ptr::eq(used.text(), it.text())));
        Ok(idle.filter_map(lack_of_files).map(|why| self.console.warning(why)).collect())
    }

    fn of_notation(&self, path: &Path) -> Option<&Grammar> {
        let is_claimed = self.named.as_ref().is_some_and(|it| it.is_for_file(path));
        (self.reads_notations && !is_claimed)
            .then(|| internals::grammar_of_notation(path))
            .flatten()
    }

    /// Whether the file is in another grammar of the bundled language that was named, as `cls/headers` is of `cls`.
    fn is_for_companion(&self, path: &Path) -> bool {
        let language =
            Grammar::bundled_name_for(path).and_then(|it| it.split_once('/')).map(|it| it.0);
        let is_named = |it: &Grammar| {
            !it.is_for_file(path)
                && language
                    .and_then(Grammar::bundled)
                    .is_some_and(|own| std::ptr::eq(own.text(), it.text()))
        };
        self.named.as_ref().is_some_and(is_named)
    }

    /// What the file is to the named grammar, or to one that its project lists, if it is a script.
    pub fn script_kind(&mut self, path: &Path) -> Option<ScriptKind> {
        let listed = self.named.is_none().then(|| self.listed_around(path).ok()).flatten();
        languages::script_kind(self.named.iter().chain(listed.as_deref().unwrap_or(&[])), path)
    }

    fn listed_around(&mut self, path: &Path) -> Result<Rc<[Grammar]>, Messages> {
        let absolute = std::path::absolute(path).unwrap_or_default();
        self.listed_for(absolute.parent().unwrap_or(&absolute))
    }

    fn by_name(&mut self, path: &Path) -> Result<Option<Grammar>, Messages> {
        let listed = self.listed_around(path)?;
        if let Some(grammar) = listed.iter().find(|it| languages::is_for(it, path)) {
            return Ok(Some(grammar.clone()));
        }
        let Some(name) = Grammar::bundled_name_for(path) else { return Ok(None) };
        if !self.bundled.contains_key(name) {
            let grammar = self.configure(&load(self.console, name.as_ref(), None)?, name)?;
            self.bundled.insert(name, grammar);
        }
        Ok(self.bundled.get(name).cloned())
    }

    fn listed_for(&mut self, folder: &Path) -> Result<Rc<[Grammar]>, Messages> {
        if let Some(listed) = self.listed.get(folder) {
            return Ok(listed.clone());
        }
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let listed = match real.parent() {
            Some(parent) if MANIFEST_NAMES.iter().all(|name| !real.join(name).is_file()) => {
                self.listed_for(parent)?
            }
            _ => self.of_project(
                &Project::find(&real).map_err(|it| self.console.unable(it))?.unwrap_or_default(),
            )?,
        };
        self.listed.insert(folder.to_owned(), listed.clone());
        Ok(listed)
    }

    /// The grammars that a manifest lists. One that uses another is tried before that.
    pub fn of_project(&self, project: &Project) -> Result<Rc<[Grammar]>, Messages> {
        let paths = project.manifest.grammars.iter().map(|grammar| project.root.join(grammar));
        let loaded = paths
            .map(|path| self.configure(&load(self.console, &path, None)?, &input::name(&path)));
        let mut grammars = loaded.collect::<Result<Vec<Grammar>, _>>()?;
        languages::sort(&mut grammars);
        Ok(grammars.into())
    }

    pub fn configure(&self, grammar: &Grammar, name: &str) -> Result<Grammar, Messages> {
        grammar
            .with_options(&self.options)
            .map_err(|error| self.console.error(&error, name, Status::Unable))
    }
}

pub fn is_grammar_file(path: &Path) -> bool {
    Notation::of_file(path).is_some()
}

/// The grammar of a bundled language or of a file.
pub fn load(console: Console, name: &Path, tokens: Option<&Path>) -> Result<Grammar, Messages> {
    if let Some(grammar) = name.to_str().and_then(Grammar::bundled) {
        return Ok(grammar.clone());
    }
    if name.extension().is_none() && !name.exists() {
        let (name, known) = (name.display(), bundled_names());
        return Err(
            console.unable(format!("`{name}` is neither a file nor a bundled language ({known})"))
        );
    }
    if is_grammar_file(name) && name.metadata().is_ok_and(|it| it.len() > MAX_FILE_BYTES) {
        let why = format!("cannot read {}: it is too large: the limit is 4 MiB", name.display());
        return Err(console.unable(why));
    }
    let source = input::read(console, name, Status::Unable)?;
    let (loader, name) = (Loader::new().folder(name.parent().unwrap_or(name)), input::name(name));
    let tokens = tokens.map(|tokens| load(console, tokens, None)).transpose()?;
    tokens
        .iter()
        .fold(loader, Loader::tokens)
        .load(&name, &source)
        .inspect(|grammar| watch::note(grammar.sources().map(|it| &it.name)))
        .map_err(|error| console.error(&error, &name, Status::Unable))
}

/// What to do about a listed grammar that does not say which files it is for.
fn lack_of_files(grammar: &Grammar) -> Option<String> {
    let (name, notation) = (&grammar.sources().next()?.name, grammar.notation().info());
    let line = match notation.is_foreign() {
        true => format!("{}@files *.txt", notation.line_comments[0]),
        false => "files \"*.txt\";".to_owned(),
    };
    let is_lacking = grammar.file_patterns().next().is_none();
    is_lacking
        .then(|| format!("{name} does not say which files it is for: add a line such as `{line}`"))
}

fn bundled_names() -> String {
    Grammar::bundled_names().collect::<Vec<_>>().join(", ")
}
