//! Grammar files: their faults, and how they name one another.

mod completion;
mod constructors;
mod names;
mod outline;
mod rename;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use langyard::{Diagnostic, Label, Notation, Source, Span, internals};

use crate::{Highlight, Workspace};
use outline::Outline;
pub use outline::{Outlines, reader};

const BUNDLED: &str = "std/";

/// A module is checked as a part of no more grammars than this.
const MAX_USERS: usize = 8;

pub struct GrammarFile<'a> {
    workspace: &'a Workspace,
    pub outline: Rc<Outline>,
}

/// The bundled modules and the reference of the constructors. Their names begin with `std/`.
pub fn built_in_files() -> &'static [Arc<Source>] {
    static ALL: LazyLock<Vec<Arc<Source>>> = LazyLock::new(|| {
        let reference = Source::new(constructors::REFERENCE, langyard::ast::reference());
        internals::bundled_modules().chain([reference]).map(Arc::new).collect()
    });
    &ALL
}

/// The colours of a grammar that belongs to no workspace.
pub fn highlight_grammar(notation: Notation, text: &str) -> Vec<Highlight> {
    Outline::new(notation, Arc::new(Source::new("", text))).highlights()
}

fn built_in(name: &str) -> Option<Arc<Source>> {
    built_in_files().iter().find(|it| it.name == name).cloned()
}

impl<'a> GrammarFile<'a> {
    pub fn new(workspace: &'a Workspace, name: &str) -> Option<Self> {
        let source = if name.starts_with(BUNDLED) {
            built_in(name)
        } else {
            workspace.files.read(name).ok()
        };
        Some(Self { workspace, outline: workspace.outlines.of(source?)? })
    }

    fn name(&self) -> &str {
        &self.outline.source.name
    }

    /// This file and all that it brings in, nearest first.
    fn with_modules(&self) -> Vec<Self> {
        let mut found = vec![Self { workspace: self.workspace, outline: self.outline.clone() }];
        let (mut seen, mut next) = (HashSet::from([self.name().to_owned()]), 0);
        while let Some(outline) = found.get(next).map(|it| it.outline.clone()) {
            let new = outline.links().filter(|(_, name)| seen.insert(name.clone()));
            found.extend(new.filter_map(|(_, name)| Self::new(self.workspace, &name)));
            next += 1;
        }
        found
    }

    /// Some files near this one and all that bring them in, each with whether none brings in that.
    fn with_users(&self, files: &[&str]) -> Vec<(String, bool)> {
        let mut users: HashMap<String, Vec<&str>> = HashMap::new();
        let near = self.workspace.near_grammars(self.name());
        for name in near.iter() {
            for (_, target) in
                Self::new(self.workspace, name).iter().flat_map(|it| it.outline.links())
            {
                users.entry(target).or_default().push(name);
            }
        }
        let (mut found, mut next) = (files.to_vec(), 0);
        let mut seen: HashSet<&str> = found.iter().copied().collect();
        while let Some(&name) = found.get(next) {
            found.extend(users.get(name).into_iter().flatten().filter(|it| seen.insert(it)));
            next += 1;
        }
        found.into_iter().map(|name| (name.to_owned(), !users.contains_key(name))).collect()
    }

    /// The grammars that these files are checked as parts of.
    fn roots(&self, files: &[&str]) -> Vec<String> {
        let outermost = self.with_users(files).into_iter().filter(|&(_, is_root)| is_root);
        let roots: Vec<String> = outermost.map(|(name, _)| name).take(MAX_USERS).collect();
        if roots.is_empty() { vec![self.name().to_owned()] } else { roots }
    }

    /// What `check` finds here. A module is checked as a part of the grammars that use it, since
    /// alone it may not be whole.
    pub fn symbols(&self) -> Vec<crate::Symbol> {
        self.outline.symbols()
    }

    pub fn findings(&self) -> Vec<Diagnostic> {
        let mut found: Vec<Diagnostic> = Vec::new();
        for root in &self.roots(&[self.name()]) {
            let all = match self.workspace.languages.load(root).0 {
                Ok(grammar) => grammar.warnings(),
                Err(error) if error.diagnostics().is_empty() => {
                    vec![Diagnostic::error(Span::default(), error.to_string())]
                }
                Err(error) => error.diagnostics().to_vec(),
            };
            found.extend(all.into_iter().filter_map(|it| self.own_part(it, root)));
        }
        found.sort_by(|one, other| (one.span, &one.message).cmp(&(other.span, &other.message)));
        found.dedup_by(|one, other| (one.span, &one.message) == (other.span, &other.message));
        found
    }

    /// A finding of the grammar `root` as this file shows it. An error in one of the file's modules
    /// stands at the line that brings that in.
    fn own_part(&self, mut finding: Diagnostic, root: &str) -> Option<Diagnostic> {
        let place = finding.source.take();
        let name =
            place.as_ref().map_or(root.to_owned(), |it| match it.name.starts_with(BUNDLED) {
                true => it.name.clone(),
                false => crate::real_name(it.name.as_ref()),
            });
        if name == self.name() {
            return Some(finding);
        }
        let place = place.filter(|_| finding.is_error())?;
        let leads_there = |target: &str| {
            target == name
                || Self::new(self.workspace, target)
                    .is_some_and(|it| it.with_modules().iter().any(|it| it.name() == name))
        };
        let (path, _) = self.outline.links().find(|(_, target)| leads_there(target))?;
        let mut label = Label::new(finding.span, finding.message.clone());
        label.source = Some(place);
        let mut error = Diagnostic::error(
            path,
            format!("this leads to a module with an error: {}", finding.message),
        );
        error.labels.push(label);
        Some(error)
    }
}
