//! What a grammar with actions gives: all that rests on names and types.

mod completion;
mod docs;
mod doubts;
mod fixes;
mod hover;
mod references;
mod rename;
mod stubs;
mod symbols;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use langyard::internals::ScriptKind;
use langyard::{Ast, Checker, Diagnostic, Error, Grammar, Imports, Source, Span, internals};
use langyard_analysis::types::survey::{Place, Survey};
use langyard_ast::{Kind, NodeId};
use langyard_project::{Project, Sources, languages};

use crate::files::{Files, real_name};
use crate::workspace::in_own_file;
use crate::{Class, Highlight, Location, Workspace, syntax, touches};

/// The span of a name may have this many more bytes, such as a `$` or quotes.
const MAX_AROUND_NAME: usize = 4;

pub struct Program<'a> {
    workspace: &'a Workspace,
    pub grammar: Grammar,
    pub source: Arc<Source>,
    ast: Arc<Ast>,
    /// The grammars of its project.
    listed: Vec<Grammar>,
    is_check_script: bool,
}

/// Finds modules as a run does, but takes their texts from the editor.
struct Unsaved {
    sources: Sources,
    files: Arc<Files>,
    grammar: Grammar,
    loaded: Arc<Mutex<BTreeSet<String>>>,
}

impl Imports for Unsaved {
    fn locate(&self, path: &str, importer: &str) -> Result<Option<String>, Error> {
        Ok(self.sources.locate(path, importer)?.map(|name| real_name(name.as_ref())))
    }

    fn load(&self, name: &str) -> Result<Ast, Error> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        let source = self.files.read(name).map_err(Error::new)?;
        let read = |grammar| self.files.ast(grammar, &source).map(Arc::unwrap_or_clone);
        match &self.sources.foreign_language(name) {
            Some(language) => read(language).map(internals::with_implicit_exports),
            None => read(&self.grammar),
        }
    }
}

impl<'a> Program<'a> {
    pub fn new(workspace: &'a Workspace, grammar: Grammar, name: &str) -> Option<Self> {
        let source = workspace.files.read(name).ok()?;
        let mut ast = workspace.files.ast(&grammar, &source).ok()?;
        let (listed, _) = workspace.languages.listed(folder_of(name));
        let script = languages::script_kind(&listed, name.as_ref());
        if let Some(kind) = script {
            ast = Arc::new(internals::as_script(Arc::unwrap_or_clone(ast), kind));
        }
        let is_check_script = script.is_some_and(|it| it != ScriptKind::Prelude);
        Some(Self { workspace, grammar, source, ast, listed, is_check_script })
    }

    /// With the names of the files that the check has read.
    pub fn check(&self) -> (Vec<Diagnostic>, BTreeSet<String>) {
        let loaded = Arc::default();
        let (checker, fault) = self.checker(Arc::clone(&loaded));
        let fault = fault.map(|why| Diagnostic::warning(Span::default(), why.to_string()));
        let checked = checker.check(&self.ast).into_iter().map(in_own_file);
        let mut found: Vec<_> = fault.into_iter().chain(checked).collect();
        fixes::keep_marks(internals::inside(&self.ast), &mut found);
        (found, std::mem::take(&mut *loaded.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// With what is wrong with the manifest, if anything.
    fn checker(&self, loaded: Arc<Mutex<BTreeSet<String>>>) -> (Checker, Option<Error>) {
        if !self.workspace.languages.looks_at_disk() {
            return (self.workspace.host.checker(langyard::Checks::new()), None);
        }
        let found = Project::find(folder_of(&self.source.name));
        let project = found.clone().ok().flatten().unwrap_or_default();
        let unsaved = Unsaved {
            sources: Sources::new(&project, &self.grammar),
            files: self.workspace.files.clone(),
            grammar: self.grammar.clone(),
            loaded,
        };
        if !self.workspace.languages.is_named() {
            unsaved.sources.use_grammars(self.listed.clone());
        }
        let mut host = stubs::with_io(self.workspace.host.clone()).imports(unsaved);
        let schema = project.facts_path().map(|it| langyard_project::read_schema(&it)).transpose();
        if let (Ok(Some(schema)), false) = (&schema, internals::has_facts(&host)) {
            host = host.facts(schema);
        }
        let declared = project.declare_functions(host.clone(), |_| None);
        let (host, fault) = declared.map_or_else(|why| (host, Some(why)), |it| (it, None));
        let host = if self.is_check_script { internals::check_script_host() } else { host };
        (host.checker(project.manifest.checks()), found.err().or(schema.err()).or(fault))
    }

    fn survey<T>(&self, ask: impl FnOnce(&mut Survey<'_>) -> T) -> T {
        self.survey_of(&self.ast, ask)
    }

    /// The same for another text in the place of this one.
    fn survey_of<T>(&self, ast: &Ast, ask: impl FnOnce(&mut Survey<'_>) -> T) -> T {
        internals::survey(&self.checker(Arc::default()).0, ast, ask)
    }

    pub fn highlights(&self) -> Vec<Highlight> {
        self.survey(|survey| {
            with_names(syntax::highlights(&self.grammar, &self.source.text), survey)
        })
    }
}

fn folder_of(name: &str) -> &Path {
    Path::new(name).parent().unwrap_or(Path::new(""))
}

fn with_names(mut highlights: Vec<Highlight>, survey: &mut Survey<'_>) -> Vec<Highlight> {
    let by_end: HashMap<usize, NodeId> =
        names(survey.ast()).map(|(name, span)| (span.end, name)).collect();
    for Highlight { span, class } in &mut highlights {
        if let Class::Name(category) = class
            && let Some(meaning) = by_end.get(&span.end).and_then(|&name| survey.meaning(name))
            && !meaning.is_guess
        {
            *category = meaning.category;
        }
    }
    highlights
}

/// Where a `Name` is spelt out. One that an action has made up is not.
fn spelling(ast: &langyard_ast::Ast, name: NodeId) -> Option<Span> {
    let (span, wanted) = (ast.span(name), ast.text(ast.name_symbol(name)?));
    let text = ast
        .source()
        .text
        .get(span.range())
        .filter(|it| it.len() <= wanted.len() + MAX_AROUND_NAME)?;
    let start = span.start + text.rfind(wanted).filter(|_| !wanted.is_empty())?;
    Some(Span::new(start, start + wanted.len()))
}

fn names(ast: &langyard_ast::Ast) -> impl Iterator<Item = (NodeId, Span)> {
    let all = ast.all([Kind::Name]);
    all.filter_map(|name| Some((name, spelling(ast, name)?)))
}

fn name_at(ast: &langyard_ast::Ast, offset: usize) -> Option<(NodeId, Span)> {
    names(ast).filter(|&(_, span)| touches(span, offset)).max_by_key(|&(_, span)| span.start)
}

fn location(Place { ast, name, .. }: Place<'_>) -> Location {
    let start = if name == ast.root() { 0 } else { ast.span(name).start };
    Location::new(ast.source(), spelling(ast, name).unwrap_or(Span::new(start, start)))
}
