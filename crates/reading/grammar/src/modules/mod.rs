//! Modules and dialects: many files, one grammar.
//!
//! The files are laid end to end, with the one that was asked for first. So a span also says in
//! which file it lies, and [`Modules::locate`] turns it back into a place in that file.

mod beginnings;
pub mod conflicts;
pub mod dialect;
mod merge;
pub mod start;

use std::sync::Arc;

use langyard_plan::components;
use langyard_syntax::{Diagnostic, Source, Span};

use crate::ir::{Grammar, Name};
use crate::names::reached;
use crate::{Fallible, yard};

pub const MAX_GRAMMAR_BYTES: usize = 4 << 20;
const MAX_MODULES: usize = 1_000;

/// Finds the file that a `use` or a `within` line of another file names, or says why not. Files
/// with the same name are one module.
pub type Load<'a> = dyn FnMut(&str, &Source) -> Result<Source, String> + 'a;

#[derive(Clone, Debug, Default)]
pub struct Modules {
    all: Vec<Module>,
    /// The module whose language is read: the first, or else the one that it lies within.
    whole: usize,
}

#[derive(Clone, Debug)]
struct Module {
    source: Arc<Source>,
    offset: usize,
    uses: Vec<usize>,
    /// Whether each module is this one, or is brought in by it.
    sees: Vec<bool>,
    /// Its place in an order in which users come first, and that no `use` line can change.
    rank: usize,
    /// The names in its `|=` lines.
    added: Vec<String>,
}

/// Reads `root` and all that it brings in. The places of the errors are those in the files.
pub fn read(root: Source, load: &mut Load<'_>) -> Result<Grammar, Vec<Diagnostic>> {
    let mut modules = Modules::default();
    let merged = modules
        .read_all(root, load)
        .map_err(crate::alone)
        .and_then(|files| merge::merge(&modules, files));
    match merged {
        Ok(grammar) => Ok(Grammar { modules, ..grammar }),
        Err(errors) => Err(modules.locate_all(errors)),
    }
}

impl Modules {
    /// For a notation whose reader finds the files itself. They all see one another.
    pub(crate) fn of(root: Source) -> Fallible<Self> {
        let mut modules = Self::default();
        modules.include(root, Span::default()).map(|_| modules)
    }

    /// Adds a file, and returns it with its offset unless it has been added before.
    pub(crate) fn include(
        &mut self,
        source: Source,
        mention: Span,
    ) -> Fallible<Option<(Arc<Source>, usize)>> {
        let count = self.all.len();
        let is_new = self.add(source, mention)? == count;
        let count = self.all.len();
        self.all.iter_mut().for_each(|module| module.sees.resize(count, true));
        Ok(self.all.last().filter(|_| is_new).map(|module| (module.source.clone(), module.offset)))
    }

    /// The same, also if it has been added before.
    pub(crate) fn include_again(
        &mut self,
        source: Source,
        mention: Span,
    ) -> Fallible<(Arc<Source>, usize)> {
        self.include(source.clone(), mention)?;
        let index = self.add(source, mention)?;
        Ok((self.all[index].source.clone(), self.all[index].offset))
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &str {
        let Module { source, offset, .. } = &self.all[self.at(span)];
        source.text.get(span.start - offset..span.end - offset).unwrap_or_default()
    }

    /// The file that was asked for.
    pub fn root(&self) -> &Arc<Source> {
        &self.all[0].source
    }

    /// Every file that was read.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.all.iter().map(|module| &module.source)
    }

    /// Whether a span lies in a module that the dialect does not use.
    pub fn is_outside_dialect(&self, span: Span) -> bool {
        self.outside_dialect(span).is_some()
    }

    /// The files that make up the language, each after those that it uses.
    pub fn in_order_of_use(&self) -> Vec<&Arc<Source>> {
        let mut used: Vec<&Module> = self.seen_from(0).map(|module| &self.all[module]).collect();
        used.sort_by_key(|module| (module.sees.iter().filter(|&&it| it).count(), module.rank));
        used.into_iter().map(|module| &module.source).collect()
    }

    /// Whether a span lies in one of the modules in `std/` that belong to no language.
    pub fn is_general(&self, span: Span) -> bool {
        let name = &self.all[self.at(span)].source.name;
        name.strip_prefix(crate::files::BUNDLED).is_some_and(|it| !it.contains('/'))
    }

    pub fn is_dialect(&self) -> bool {
        self.whole != 0
    }

    /// The module in which a span lies.
    pub fn at(&self, span: Span) -> usize {
        self.all.partition_point(|module| module.offset <= span.start) - 1
    }

    /// Gives a diagnostic the places and the sources of the files.
    pub fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let localize = |span: &mut Span, usual: usize| {
            let index = self.at(*span);
            let Module { source, offset, .. } = &self.all[index];
            *span = Span::new(
                span.start - offset,
                span.end.clamp(span.start, offset + source.text.len()) - offset,
            );
            (index != usual).then(|| source.clone())
        };
        let own = self.at(diagnostic.span);
        diagnostic.source = localize(&mut diagnostic.span, 0);
        for label in &mut diagnostic.labels {
            label.source = localize(&mut label.span, own);
        }
        diagnostic
    }

    pub fn locate_all(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.into_iter().map(|diagnostic| self.locate(diagnostic)).collect()
    }

    /// The error, if `mention` stands in a file that may not refer to the rule `defined`.
    pub(crate) fn check_use(&self, mention: &Name, defined: &Name) -> Option<Diagnostic> {
        let (user, owner) = (self.at(mention.span), self.at(defined.span));
        (!self.sees(user, owner)).then(|| {
            let (user, owner) = (self.file_name(user), self.file_name(owner));
            let message =
                format!("`{}` belongs to `{owner}`, which `{user}` does not use", mention.text);
            Diagnostic::error(mention.span, message)
                .with_label(defined.span, "defined here")
                .with_help(format!("add a `use` line for `{owner}`"))
        })
    }

    fn sees(&self, user: usize, used: usize) -> bool {
        self.all[user].sees[used]
    }

    fn seen_from(&self, user: usize) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(move |&used| self.sees(user, used))
    }

    fn file_name(&self, module: usize) -> &str {
        self.all[module].source.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    fn stem(&self, module: usize) -> &str {
        let name = self.file_name(module);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    fn read_all(&mut self, root: Source, load: &mut Load<'_>) -> Fallible<Vec<yard::File>> {
        self.add(root, Span::default())?;
        let (mut text, mut files) = (String::new(), Vec::new());
        while let Some(Module { source, offset, .. }) = self.all.get(files.len()).cloned() {
            text += &source.text;
            let file = yard::read(&text, offset)?;
            text.push('\n');
            let mut find = |path: &Name| match load(&path.text, &source) {
                Ok(found) if !is_yard(&found.name) => {
                    let error = Diagnostic::error(path.span, "only a `.yard` file can be a module");
                    let help = "to give another grammar files or scripts, write comments in it such as `//@files *.sql` and `//@check tree \"rules.clsx\"`";
                    Err(error.with_help(help).into())
                }
                Ok(found) => self.add(found, path.span),
                Err(why) => Err(Diagnostic::error(path.span, why).into()),
            };
            let uses = file.uses.iter().map(&mut find).collect::<Fallible<_>>()?;
            if let Some(path) = &file.within {
                self.whole = find(path)?;
                if !files.is_empty() || self.whole == 0 {
                    let error =
                        Diagnostic::error(path.span, "a dialect cannot be part of a grammar");
                    return Err(error.with_help("name its modules, or the whole grammar").into());
                }
            }
            let module = &mut self.all[files.len()];
            module.uses = uses;
            for alternative in file.additions.iter().flat_map(|addition| &addition.alternatives) {
                alternative.visit(&mut |expr| {
                    if let crate::ir::ExprKind::Name { name, .. } = &expr.kind {
                        module.added.push(name.clone());
                    }
                });
            }
            files.push(file);
        }
        self.relate(&files)?;
        Ok(files)
    }

    fn add(&mut self, source: Source, mention: Span) -> Fallible<usize> {
        if let Some(known) = self.all.iter().position(|module| module.source.name == source.name) {
            return Ok(known);
        }
        let offset = self.all.last().map_or(0, |last| last.offset + last.source.text.len() + 1);
        let excess = match offset + source.text.len() > MAX_GRAMMAR_BYTES {
            true => Some("4 MiB".to_owned()),
            false => (self.all.len() == MAX_MODULES).then(|| format!("{MAX_MODULES} modules")),
        };
        let source = Arc::new(source);
        self.all.push(Module {
            source,
            offset,
            uses: Vec::new(),
            sees: Vec::new(),
            rank: 0,
            added: Vec::new(),
        });
        match excess {
            Some(limit) => Err(Diagnostic::error(
                mention,
                format!("the grammar is too large: the limit is {limit}"),
            )
            .into()),
            None => Ok(self.all.len() - 1),
        }
    }

    /// Finds what each module sees, and ranks them.
    fn relate(&mut self, files: &[yard::File]) -> Fallible<()> {
        let graph: Vec<Vec<usize>> = self.all.iter().map(|module| module.uses.clone()).collect();
        let mut heights = vec![0; graph.len()];
        for members in components(&graph) {
            let user = members[0];
            if let Some(line) = graph[user].iter().position(|used| members.contains(used)) {
                let message = format!(
                    "`{}` uses this file in turn, and modules cannot form a cycle",
                    self.file_name(graph[user][line])
                );
                let error = Diagnostic::error(files[user].uses[line].span, message);
                return Err(error
                    .with_help("move what they share into a module of its own")
                    .into());
            }
            heights[user] = graph[user].iter().map(|&used| heights[used] + 1).max().unwrap_or(0);
            self.all[user].sees = reached(&graph, [user], |_| false);
        }
        let mut order: Vec<usize> = (0..graph.len()).collect();
        order.sort_by_key(|&module| {
            (std::cmp::Reverse(heights[module]), &self.all[module].source.name)
        });
        order.into_iter().enumerate().for_each(|(rank, module)| self.all[module].rank = rank);
        Ok(())
    }
}

fn is_yard(name: &str) -> bool {
    !name.ends_with(".json") && !crate::notations::NotationInfo::assumed_for(name).is_foreign()
}
