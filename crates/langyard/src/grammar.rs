//! A loaded grammar, and the options that it parses with.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use langyard_general::General;
use langyard_grammar::files::{self, BUNDLED};
use langyard_grammar::{Checked, Compiled, Entry, Optimizations, Output};
use langyard_languages::Language;
use langyard_parser::{DialectCheck, Parser};
use langyard_syntax::flat::{FlatTree, RawNode};
use langyard_vm::{Limits, Parsed, Vm, unparsed};
use wildmatch::WildMatch;

use crate::concrete::ConcreteParser;
use crate::reader::{Hooks, Reader};
use crate::saved::Links;
use crate::scripts::Scripts;
use crate::tree::Origin;
use crate::{Ast, Diagnostic, Engine, Error, Loader, Module, Source, Span, Tree};

/// A grammar, checked and compiled.
///
/// It is cheap to clone, and can be shared between threads. Clones share their compiled code.
#[derive(Clone)]
pub struct Grammar {
    start: Arc<Start>,
    engine: Engine,
    depth_limit: u32,
}

/// What all the ways to use one grammar share.
struct Loaded {
    checked: Checked,
    hooks: Hooks,
    files: Vec<WildMatch>,
    tokens: Option<Tokens>,
    /// They are read after the rules, since they may be written in the language itself.
    scripts: OnceLock<Scripts>,
    /// A bundled grammar reads its scripts only once they are needed, by loading this twin.
    twin: OnceLock<OnceLock<Grammar>>,
    /// What saving needs: the files that each file names.
    links: OnceLock<Links>,
    /// The version of the saved grammar that it comes from, if it does.
    saved_version: Option<u64>,
}

/// For a nearley grammar, that of its tokens.
pub struct Tokens {
    pub grammar: Grammar,
    /// Whether the grammar names their file itself, which makes that one of its own.
    pub is_noted: bool,
}

/// A grammar, compiled for one rule to start from.
struct Start {
    loaded: Arc<Loaded>,
    entry: Entry,
    /// One plan is made at once, to find the grammar's faults, and the others on demand.
    parser: OnceLock<Result<Parser, Error>>,
    token_lister: OnceLock<Option<Vm>>,
    reader: OnceLock<Result<Reader, Error>>,
    /// For texts, and for patterns.
    concrete: [OnceLock<Result<ConcreteParser, Error>>; 2],
    dialect_check: Option<DialectCheck>,
}

/// How to parse, for [`Grammar::with_options`].
#[derive(Clone, Debug)]
pub struct Options {
    rule: Option<String>,
    partial: bool,
    first_reading: bool,
    engine: Engine,
    depth_limit: u32,
}

impl Grammar {
    /// Loads a grammar written in the `.yard` notation. It can `use` the bundled modules; for
    /// others, see [`Self::from_file`] and [`Loader`].
    ///
    /// # Errors
    ///
    /// If the grammar has faults. [`Error::diagnostics`] lists them.
    pub fn from_yard(source: &str) -> Result<Self, Error> {
        Loader::new().load("grammar", source)
    }

    /// Loads the grammar in a file, with the modules that it names. The ending of its name says
    /// what [notation](crate::Notation) it is in.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or the grammar has faults.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().load_file(path)
    }

    pub(crate) fn new(
        checked: Checked,
        modules: Vec<Module>,
        tokens: Option<Tokens>,
        saved_version: Option<u64>,
    ) -> Result<Self, Error> {
        let (entry, files) = (checked.start(), patterns(&checked.grammar.files));
        let (hooks, (scripts, links, twin)) = (Hooks::new(&checked, modules)?, Default::default());
        let loaded =
            Arc::new(Loaded { checked, hooks, files, tokens, scripts, twin, links, saved_version });
        let Options { engine, depth_limit, .. } = Options::new();
        Ok(Self { start: Start::new(loaded, entry)?, engine, depth_limit })
    }

    /// The bundled grammar of this name. It is loaded once, on first use.
    pub fn bundled(name: &str) -> Option<&'static Self> {
        const COUNT: usize = langyard_languages::ALL.len();
        static LOADED: [OnceLock<Grammar>; COUNT] = [const { OnceLock::new() }; COUNT];
        let index = Self::bundled_names().position(|known| known == name)?;
        let load = || {
            let root = files::bundled(&[BUNDLED, langyard_languages::ALL[index].root].concat());
            let root = root.expect("each language has its module");
            let mut bundled = files::Files::new(&root, None, Vec::new());
            let grammar =
                Loader::new().load_rules(root, &mut |path, user| bundled.find(path, user));
            let grammar = grammar.expect("bundled grammars are sound");
            _ = grammar.start.loaded.twin.set(OnceLock::new());
            grammar
        };
        Some(LOADED[index].get_or_init(load))
    }

    /// The names of the bundled grammars.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        langyard_languages::ALL.iter().map(|language| language.name)
    }

    /// The name of the bundled grammar for a file of this name. The file need not exist.
    pub fn bundled_name_for(path: impl AsRef<Path>) -> Option<&'static str> {
        let is_for_file =
            |language: &&Language| any_matches(&patterns(language.files), path.as_ref());
        langyard_languages::ALL.iter().find(is_for_file).map(|language| language.name)
    }

    /// The patterns of the grammar's `files` lines.
    pub fn file_patterns(&self) -> impl Iterator<Item = &str> {
        self.checked().grammar.files.iter().map(String::as_str)
    }

    /// Whether one of the grammar's `files` patterns matches this file's name.
    pub fn is_for_file(&self, path: impl AsRef<Path>) -> bool {
        any_matches(&self.start.loaded.files, path.as_ref())
    }

    /// The text from which the grammar was loaded.
    pub fn text(&self) -> &str {
        &self.checked().grammar.modules.root().text
    }

    /// The grammar's own text, and then all the modules, preludes and check scripts that were
    /// loaded with it.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let scripts = self.with_scripts().scripts.get().into_iter().flat_map(Scripts::sources);
        let noted = self.start.loaded.tokens.iter().filter(|it| it.is_noted).map(|it| &it.grammar);
        let own =
            [self].into_iter().chain(noted).flat_map(|it| it.checked().grammar.modules.sources());
        own.map(|source| &**source).chain(scripts)
    }

    /// Whether the grammar has actions, and so gives an [AST](Self::ast).
    pub fn has_actions(&self) -> bool {
        self.checked().actions.is_some()
    }

    /// The grammar's present options, to change some of them and keep the rest.
    pub fn options(&self) -> Options {
        let Entry { rule, is_partial: partial, takes_first: first_reading, .. } = self.start.entry;
        let rule = (rule != self.checked().start().rule)
            .then(|| self.checked().grammar.rules[rule].name.text.clone());
        Options { rule, partial, first_reading, engine: self.engine, depth_limit: self.depth_limit }
    }

    /// The same grammar with `options` in place of its present ones.
    ///
    /// # Errors
    ///
    /// If there is no such rule, or the engine is not available.
    pub fn with_options(&self, options: &Options) -> Result<Self, Error> {
        let mut entry = self.checked().start();
        entry.is_partial |= options.partial;
        entry.takes_first |= options.first_reading;
        if let Some(name) = &options.rule {
            entry.rule = self.checked().entry_rule(name).map_err(Error::new)?;
        }
        let start = match entry == self.start.entry {
            true => self.start.clone(),
            false => Start::new(self.start.loaded.clone(), entry)?,
        };
        let unavailable =
            |reason| Error::new(format!("the native engine is not available: {reason}"));
        if options.engine != Engine::Auto {
            start.parser().map_err(Error::clone)?.prepare(options.engine).map_err(unavailable)?;
        }
        Ok(Self { start, engine: options.engine, depth_limit: options.depth_limit })
    }

    /// Parses `text`. There is always a tree; [`Tree::errors`] says whether the text was right.
    #[inline]
    pub fn parse<'a>(&'a self, text: &'a str) -> Tree<'a> {
        let (nodes, errors) = self.parse_raw(text);
        Tree::new(
            Origin::Loaded(Cow::Borrowed(self)),
            FlatTree::new(text, nodes, &self.checked().node_names),
            errors,
        )
    }

    /// The nodes as the engines write them.
    #[inline]
    pub(crate) fn parse_raw(&self, text: &str) -> (Vec<RawNode>, Vec<Diagnostic>) {
        let Parsed { nodes, mut errors, .. } = match self.parser() {
            Ok(parser) => parser.parse(text, self.engine, self.depth_limit),
            Err(fault) => {
                unparsed(text, vec![Diagnostic::error(Span::default(), fault.to_string())])
            }
        };
        if self.start.dialect_check.is_some() && errors.is_empty() {
            errors = self.dialect_errors(text);
        }
        (nodes, errors)
    }

    /// Parses `text`, which messages call `name`, and runs the actions. There is an AST also if the
    /// text has [errors](Ast::errors).
    ///
    /// # Errors
    ///
    /// If the grammar has no actions, or the [rewrite](Module::rewrite) of a module fails.
    pub fn ast(&self, name: &str, text: &str) -> Result<Ast, Error> {
        let reader = self.start.reader().map_err(Error::clone)?;
        let mut ast = reader.read(self, Arc::new(Source::new(name, text)), true)?;
        if self.saved_version() == Some(1) {
            ast.inner = ast.inner.with_first_conventions();
        }
        Ok(self.scripts().attach(self, ast))
    }

    /// The AST of one of the grammar's own scripts, which may use the whole language.
    pub(crate) fn ast_ignoring_dialect(&self, source: &Source) -> Result<Ast, Error> {
        self.start.reader().map_err(Error::clone)?.read(self, Arc::new(source.clone()), false)
    }

    #[inline]
    pub(crate) fn run(&self, parser: &Parser, text: &str) -> Parsed {
        parser.parse(text, self.engine, self.depth_limit)
    }

    /// The parts of a well-formed text that lie outside the dialect.
    pub(crate) fn dialect_errors(&self, text: &str) -> Vec<Diagnostic> {
        let Some(check) = &self.start.dialect_check else { return Vec::new() };
        check.errors(self.checked(), text, self.depth_limit)
    }

    pub(crate) fn tokens(&self) -> Option<&Tokens> {
        self.start.loaded.tokens.as_ref()
    }

    pub(crate) fn links(&self) -> &OnceLock<Links> {
        &self.twin().links
    }

    pub(crate) fn saved_version(&self) -> Option<u64> {
        self.start.loaded.saved_version
    }

    pub(crate) fn scripts(&self) -> &Scripts {
        self.with_scripts().scripts.get().expect("the loader has set them")
    }

    fn with_scripts(&self) -> &Loaded {
        let (own, grammar) = (&*self.start.loaded, &self.checked().grammar);
        match own.twin.get() {
            Some(_) if grammar.scripts.is_empty() => {
                (own.scripts.get_or_init(Scripts::default), own).1
            }
            Some(_) => self.twin(),
            None => own,
        }
    }

    fn twin(&self) -> &Loaded {
        let load = || {
            let root = self.checked().grammar.modules.sources().next().expect("it has a text");
            Loader::new().load(&root.name, &root.text).expect("bundled grammars are sound")
        };
        self.start
            .loaded
            .twin
            .get()
            .map_or(&self.start.loaded, |it| &it.get_or_init(load).start.loaded)
    }

    /// There are none while they are being read.
    pub(crate) fn model_preludes(&self) -> &[Arc<Source>] {
        self.start.loaded.scripts.get().map_or(&[], |it| &it.model_preludes)
    }

    pub(crate) fn set_scripts(&self, scripts: Scripts) {
        _ = self.start.loaded.scripts.set(scripts);
    }

    #[cfg(feature = "generate")]
    pub(crate) fn entry(&self) -> Entry {
        self.start.entry
    }

    pub(crate) fn hooks(&self) -> &Hooks {
        &self.start.loaded.hooks
    }

    /// Parses `text` again, for a leaf for each token.
    pub(crate) fn parse_tokens(&self, text: &str) -> Option<Vec<RawNode>> {
        if let Some(general) = self.general() {
            return Some(general.tokens(text));
        }
        let lister = self.start.token_lister.get_or_init(|| self.vm_for(Output::Tokens));
        Some(lister.as_ref()?.parse(text, self.limits(text)).nodes)
    }

    pub(crate) fn concrete(&self, is_for_patterns: bool) -> Result<&ConcreteParser, Error> {
        let new = || ConcreteParser::new(self.checked(), self.start.entry, is_for_patterns);
        self.start.concrete[usize::from(is_for_patterns)]
            .get_or_init(new)
            .as_ref()
            .map_err(Error::clone)
    }

    pub(crate) fn vm_for(&self, output: Output) -> Option<Vm> {
        let compiled =
            self.checked().compile(Entry { output, ..self.start.entry }, Optimizations::ALL);
        compiled
            .ok()
            .map(|Compiled { careful, fast, vocabulary }| Vm::new(careful, &fast, vocabulary))
    }

    #[inline]
    pub(crate) fn parser(&self) -> Result<&Parser, &Error> {
        self.start.parser()
    }

    pub(crate) fn general(&self) -> Option<&General> {
        if !self.checked().grammar.notation.has_ordered_choice
            && let Ok(Parser::General(general)) = self.parser()
        {
            Some(general)
        } else {
            None
        }
    }

    pub(crate) fn limits(&self, text: &str) -> Limits {
        Limits::new(text, self.depth_limit)
    }

    #[inline]
    pub(crate) fn checked(&self) -> &Checked {
        &self.start.loaded.checked
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = &self.checked().grammar.rules[self.start.entry.rule].name.text;
        formatter
            .debug_struct("Grammar")
            .field("rule", rule)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}

impl Start {
    fn new(loaded: Arc<Loaded>, entry: Entry) -> Result<Arc<Self>, Error> {
        let dialect_check =
            DialectCheck::new(&loaded.checked, entry).map_err(|faults| loaded.error(faults))?;
        let (parser, token_lister, reader, concrete) = Default::default();
        let start = Self { loaded, entry, parser, token_lister, reader, concrete, dialect_check };
        let has_actions = start.loaded.checked.actions.is_some();
        let fault = if has_actions { start.reader().err() } else { start.parser().err() };
        fault.cloned().map_or_else(|| Ok(Arc::new(start)), Err)
    }

    #[inline]
    fn parser(&self) -> Result<&Parser, &Error> {
        let new = || {
            Parser::new(&self.loaded.checked, self.entry)
                .map_err(|faults| self.loaded.error(faults))
        };
        self.parser.get_or_init(new).as_ref()
    }

    fn reader(&self) -> Result<&Reader, &Error> {
        self.reader.get_or_init(|| Reader::new(&self.loaded.checked, self.entry)).as_ref()
    }
}

impl Loaded {
    fn error(&self, faults: Vec<Diagnostic>) -> Error {
        Error::in_source(self.checked.grammar.modules.root(), faults)
    }
}

impl Options {
    /// The nesting that is allowed unless [`Self::depth_limit`] says otherwise.
    pub const DEFAULT_DEPTH_LIMIT: u32 = langyard_vm::DEFAULT_DEPTH_LIMIT;

    /// The options that a grammar has when it is loaded.
    pub fn new() -> Self {
        Self {
            rule: None,
            partial: false,
            first_reading: false,
            engine: Engine::Auto,
            depth_limit: Self::DEFAULT_DEPTH_LIMIT,
        }
    }

    /// Starts from this rule instead of the grammar's first.
    #[must_use]
    pub fn rule(self, name: impl Into<String>) -> Self {
        Self { rule: Some(name.into()), ..self }
    }

    /// Accepts a text that only begins with a match, as a pest grammar always does. The root's span
    /// says where that ends.
    #[must_use]
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Gives an ambiguous text its first reading, and no error. Only in nearley's notation is that not always so.
    #[must_use]
    pub fn first_reading(self, first_reading: bool) -> Self {
        Self { first_reading, ..self }
    }

    /// Chooses the engine. [`Engine::Native`] is compiled by [`Grammar::with_options`].
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Refuses text in which a rule stands inside itself more than `levels` deep. The operands of
    /// operators do not count.
    #[must_use]
    pub fn depth_limit(self, levels: u32) -> Self {
        Self { depth_limit: levels, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

fn patterns(files: &[impl AsRef<str>]) -> Vec<WildMatch> {
    files.iter().map(|pattern| WildMatch::new_case_insensitive(pattern.as_ref())).collect()
}

fn any_matches(patterns: &[WildMatch], path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    patterns.iter().any(|pattern| pattern.matches(&name))
}
