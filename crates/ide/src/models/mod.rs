//! What a grammar with attributes about names gives.

mod linked;
mod rename;

use std::collections::HashMap;
use std::sync::Arc;

use langyard::internals::{self, FileId, Store, Target};
use langyard::{Diagnostic, Grammar, Model, Source, Span};
use langyard_model::{Index, Resolver};

use crate::trial::Trial;
use crate::workspace::in_own_file;
use crate::{
    Category, Class, Completion, Completions, Highlight, Hover, Location, Reference, Symbol,
    Workspace, syntax, touches,
};
pub use linked::Models;

/// One of these stands in for a name of which nothing has been typed.
const STAND_INS: [&str; 2] = ["x", "X"];
/// Deeper declarations are listed at this level.
const MAX_LEVELS: usize = 30;

pub struct ModelFile<'a> {
    workspace: &'a Workspace,
    pub grammar: Grammar,
    pub source: Arc<Source>,
}

/// The same file, for as long as no text changes. While it lives, a change would copy the model.
struct Now {
    model: Model,
    file: FileId,
    gap: Option<String>,
}

/// One place where a name is written.
#[derive(Clone, Copy)]
struct Mention {
    span: Span,
    /// What it is the name of, and what that stands for if it is the alias of an import.
    named: Target,
    target: Target,
    is_declaration: bool,
}

impl<'a> ModelFile<'a> {
    pub fn new(workspace: &'a Workspace, grammar: Grammar, name: &str) -> Option<Self> {
        Some(Self { workspace, grammar, source: workspace.files.read(name).ok()? })
    }

    fn now(&self) -> Option<Now> {
        let linked::Found { model, file, gap } =
            self.workspace.models.find(self.workspace, &self.grammar, &self.source.name)?;
        Some(Now { model, file, gap })
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let own = self.now().filter(|it| !it.index().is_prelude(it.file));
        let found = own.map(|it| internals::model_file(&it.model, it.file).diagnostics());
        found
            .unwrap_or_else(|| self.grammar.parse(&self.source.text).errors().to_vec())
            .into_iter()
            .map(in_own_file)
            .collect()
    }

    pub fn highlights(&self) -> Vec<Highlight> {
        let mut all = syntax::highlights(&self.grammar, &self.source.text);
        let Some(now) = self.now() else { return all };
        let by_span: HashMap<Span, Target> =
            now.mentions(now.file).into_iter().map(|it| (it.span, it.target)).collect();
        for Highlight { span, class } in &mut all {
            *class = by_span.get(span).map_or(*class, |&it| Class::Name(category(now.index(), it)));
        }
        all
    }

    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let now = self.now()?;
        let Mention { span, target, .. } = now.mention_at(offset)?;
        let code = format!(
            "{} {}",
            now.index().kind(target).replace('_', " "),
            now.index().qualified_name(target)
        );
        Some(Hover { span, code, doc: now.doc(target) })
    }

    pub fn definition(&self, offset: usize) -> Option<Location> {
        let now = self.now()?;
        let target = now.mention_at(offset)?.target;
        now.store().resolve(|it| it.place(target)).map(|(file, span)| now.location(file, span))
    }

    pub fn references(&self, offset: usize, is_wide: bool) -> Vec<Reference> {
        let found =
            self.now().and_then(|now| Some(now.references(now.mention_at(offset)?.named, is_wide)));
        found.unwrap_or_default()
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        self.now().map(|now| symbols(now.index(), now.file)).unwrap_or_default()
    }

    pub fn completions(&self, offset: usize) -> Completions {
        let (mut all, takes_name) = syntax::keywords(&self.grammar, &self.source.text, offset);
        let typed = all.typed;
        let with_stand_in = |name| {
            let _trial =
                Trial::begin(&self.workspace.files, &[Location::new(&self.source, typed)], name);
            self.now()?.completions(typed.start)
        };
        let as_it_is = || self.now().filter(|_| !typed.is_empty())?.completions(typed.start);
        let names = takes_name
            .then(|| as_it_is().or_else(|| STAND_INS.into_iter().find_map(with_stand_in)));
        all.items.splice(..0, names.flatten().unwrap_or_default());
        all
    }
}

impl Now {
    fn store(&self) -> &Store {
        internals::store(&self.model)
    }

    fn index(&self) -> &Index {
        &self.store().index
    }

    fn location(&self, file: FileId, span: Span) -> Location {
        Location::new(&self.index().unit(file).source, span)
    }

    fn doc(&self, target: Target) -> String {
        self.store().node_of(target).map(|it| self.model.doc(it)).unwrap_or_default()
    }

    /// In the order of the text.
    fn mentions(&self, file: FileId) -> Vec<Mention> {
        let mut all = self.store().resolve(|it| mentions(it, file));
        all.sort_by_key(|it| it.span);
        all
    }

    fn mention_at(&self, offset: usize) -> Option<Mention> {
        self.mentions(self.file).into_iter().rfind(|it| touches(it.span, offset))
    }

    fn references(&self, named: Target, is_wide: bool) -> Vec<Reference> {
        let (index, name) = (self.index(), self.index().name(named));
        let may_name = |&file: &FileId| {
            file == self.file
                || is_wide
                    && (index.naming.is_caseless
                        || matches!(named, Target::File(_))
                        || index.unit(file).source.text.contains(name))
        };
        let mut files = Vec::from_iter((0..index.file_count()).filter(may_name));
        files.sort_by_key(|&it| &index.unit(it).source.name);
        let in_file = |file| {
            let own = self.mentions(file).into_iter().filter(|it| it.named == named);
            own.map(move |it| Reference {
                location: self.location(file, it.span),
                is_declaration: it.is_declaration,
            })
        };
        files.into_iter().flat_map(in_file).collect()
    }

    /// There are none where no reference stands.
    fn completions(&self, offset: usize) -> Option<Vec<Completion>> {
        let (index, unit) = (self.index(), self.index().unit(self.file));
        let segment = unit.segments.iter().position(|it| touches(it.span, offset))? as u32;
        let reference =
            unit.references.iter().position(|it| it.segments.contains(&segment))? as u32;
        let hits = self.store().resolve(|it| it.completions(self.file, reference, segment));
        let item = |hit: langyard_model::Hit| Completion {
            text: index.name(hit.named).into(),
            category: Some(category(index, hit.target)),
            detail: format!(
                "{} {}",
                index.kind(hit.target).replace('_', " "),
                index.qualified_name(hit.target)
            ),
            doc: String::new(),
        };
        Some(hits.into_iter().map(item).collect())
    }
}

fn mentions(resolver: &mut Resolver<'_>, file: FileId) -> Vec<Mention> {
    let (index, unit, mut all) = (resolver.index, resolver.index.unit(file), Vec::new());
    let span = |segment: u32| unit.segments[segment as usize].span;
    for (id, reference) in (0..).zip(&unit.references) {
        resolver.target(file, id);
        let hits = reference
            .segments
            .clone()
            .filter_map(|segment| Some((span(segment), resolver.hit(file, segment)?)));
        all.extend(hits.map(|(span, hit)| Mention {
            span,
            named: hit.named,
            target: hit.target,
            is_declaration: false,
        }));
    }
    for (id, declaration) in (0..).zip(&unit.declarations) {
        let named = Target::Declaration(file, id);
        let target = match declaration.import {
            None => Some(named),
            Some((reference, is_renamed)) => {
                resolver.target(file, reference).filter(|_| is_renamed)
            }
        };
        all.extend(target.map(|target| Mention {
            span: declaration.name.span,
            named,
            target,
            is_declaration: true,
        }));
    }
    let packages =
        index.packages_in(file).map(|(segment, package)| (span(segment), Target::Package(package)));
    all.extend(packages.map(|(span, named)| Mention {
        span,
        named,
        target: named,
        is_declaration: true,
    }));
    all
}

/// A grammar does not say how its kinds are to look, so that is told from their names and their places.
fn category(index: &Index, target: Target) -> Category {
    let Target::Declaration(file, id) = target else { return Category::Module };
    let (unit, it) = (index.unit(file), index.declaration(file, id));
    let has_word = |words: &[&str]| index.kind(target).split('_').any(|it| words.contains(&it));
    let has_scope =
        it.inner.is_some_and(|it| unit.scopes[it as usize].bases.iter().all(|base| base.1));
    match () {
        () if has_word(&["value", "variant", "literal", "constant"]) => Category::Variant,
        () if has_word(&["enum"]) => Category::Enum,
        () if has_word(&["method", "function", "operation", "rpc"]) => Category::Method,
        () if has_scope => Category::Class,
        () if unit.scopes[it.scope as usize].package.is_some() => Category::Type,
        () => Category::Field,
    }
}

fn symbols(index: &Index, file: FileId) -> Vec<Symbol> {
    let (unit, mut open) = (index.unit(file), vec![(Vec::new(), None)]);
    let close = |open: &mut Vec<(Vec<Symbol>, Option<Symbol>)>| {
        let (children, symbol) = open.pop().expect("the file's own is never closed");
        open.last_mut()
            .expect("that lies below")
            .0
            .extend(symbol.map(|it| Symbol { children, ..it }));
    };
    // They are nested as in the text, so an enum holds its values also where it is no scope.
    for (id, it) in (0..).zip(&unit.declarations).filter(|it| it.1.kind.is_some()) {
        let holds = |around: &Symbol| around.span != it.span && around.span.end >= it.span.end;
        while open.last().and_then(|it| it.1.as_ref()).is_some_and(|it| !holds(it))
            || open.len() > MAX_LEVELS
        {
            close(&mut open);
        }
        let (name, category) =
            (unit.text(it.name.span).into(), category(index, Target::Declaration(file, id)));
        open.push((
            Vec::new(),
            Some(Symbol {
                name,
                category,
                span: it.span,
                name_span: it.name.span,
                children: Vec::new(),
            }),
        ));
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.pop().map(|it| it.0).unwrap_or_default()
}
