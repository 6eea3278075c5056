//! Finds the source files that a program imports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use std::sync::Arc;

use langyard::ast::{Node, Slot};
use langyard::{Ast, Error, Grammar, Imports, internals};
use langyard_languages::defaults;

use crate::foreign::ForeignLanguages;
use crate::{Outcome, Project, check_library, disk, installed};

/// Clones share what they have found.
#[derive(Clone)]
pub struct Sources {
    project: Project,
    grammar: Grammar,
    foreign: Arc<ForeignLanguages>,
}

impl Sources {
    pub fn new(project: &Project, grammar: &Grammar) -> Self {
        Self {
            project: project.clone(),
            grammar: grammar.clone(),
            foreign: Arc::new(ForeignLanguages::new(project)),
        }
    }

    /// Supplies the project's grammars, which are otherwise read from their files.
    pub fn use_grammars(&self, grammars: Vec<Grammar>) {
        _ = self.foreign.listed.set(Ok(grammars));
    }

    /// The language of a module that has been located, if it is not the program's own.
    pub fn foreign_language(&self, name: &str) -> Option<Grammar> {
        self.foreign.of(name.as_ref())
    }

    /// The file of another language that `path` names, with its ending.
    fn locate_foreign(&self, path: &str, importer: &Path) -> Outcome<Option<PathBuf>> {
        let places = [disk::shown(importer).with_file_name(path), PathBuf::from(path)];
        let Some(file) = places.into_iter().find(|it| disk::is_file(it)) else { return Ok(None) };
        let is_own = self.grammar.has_actions() && self.grammar.is_for_file(&file);
        Ok((is_own || self.foreign.admit(&file)?).then_some(file))
    }

    fn read(&self, name: &str) -> Outcome<Ast> {
        let (grammar, text) = (&self.grammar, disk::read_text(name.as_ref())?);
        if let Some(language) = self.foreign_language(name) {
            return language.ast(name, &text).map(internals::with_implicit_exports);
        }
        // A program that came as JSON has brought no grammar for its imports.
        let bundled = Grammar::bundled_name_for(name).filter(|_| !grammar.has_actions());
        bundled.and_then(Grammar::bundled).unwrap_or(grammar).ast(name, &text)
    }

    /// An installed package is a library too. What it imports counts as its own.
    fn check_installed(&self, name: &str, module: &Ast) -> Outcome {
        let library = installed::manifest_around(name.as_ref())?;
        let Some(library) = library.filter(|it| it.interpreter.sandbox.is_some()) else {
            return Ok(());
        };
        let (mut due, mut seen) = (vec![(name.to_owned(), module.clone())], BTreeSet::new());
        while let Some((name, ast)) = due.pop() {
            check_library(&self.project.manifest, &library, &name, &ast)?;
            for (_, path) in imports_of(&ast) {
                if !internals::BUILTIN_MODULES.contains(&path)
                    && let Some(found) = self.locate(path, &name)?
                    && seen.insert(found.clone())
                {
                    let ast = self.read(&found)?;
                    due.push((found, ast));
                }
            }
        }
        Ok(())
    }
}

/// The path of each import, those of built-in modules too.
pub fn imports_of(ast: &Ast) -> impl Iterator<Item = (Node<'_>, &str)> {
    ast.root().descendants().filter_map(|node| match node.slot("path")? {
        // A prelude lies inside the AST.
        Slot::Text(path) if !path.starts_with(internals::PRELUDE_SCHEME) => Some((node, path)),
        _ => None,
    })
}

/// The ending, with its dot, of the files that `importer` imports.
pub fn ending(grammar: &Grammar, importer: &Path) -> String {
    let stated = grammar.file_patterns().find_map(|pattern| pattern.strip_prefix('*'));
    let own = importer.extension().map(|extension| format!(".{}", extension.to_string_lossy()));
    match stated.filter(|_| grammar.has_actions()) {
        Some(stated) if own.is_none() || !grammar.is_for_file(importer) => stated.to_owned(),
        _ => own.unwrap_or_default(),
    }
}

impl Imports for Sources {
    fn locate(&self, path: &str, importer: &str) -> Outcome<Option<String>> {
        let importer = Path::new(importer);
        let ending = ending(self.foreign.of(importer).as_ref().unwrap_or(&self.grammar), importer);
        let file = PathBuf::from([path.strip_suffix(&ending).unwrap_or(path), &ending].concat());
        let installed = Path::new(defaults::MODULES_FOLDER).join(path).join(format!("mod{ending}"));
        let beside = disk::shown(importer).with_file_name(&file);
        let places = [beside, self.project.root.join(&installed), file].into_iter();
        let found = places
            .chain(disk::store().map(|store| store.join(installed)))
            .find(|it| disk::is_file(it));
        let found = match found {
            None => self.locate_foreign(path, importer)?,
            found => found,
        };
        found.iter().try_for_each(|file| self.project.confine(file))?;
        Ok(found.map(|found| disk::shown(&found).to_string_lossy().into_owned()))
    }

    fn load(&self, name: &str) -> Result<Ast, Error> {
        let ast = self.read(name)?;
        self.check_installed(name, &ast).map(|()| ast)
    }

    fn identify(&self, name: &str) -> String {
        disk::shown(name.as_ref()).to_string_lossy().into_owned()
    }
}
