//! Reads the preludes and check scripts that a grammar names, each in its language.

use std::collections::HashMap;
use std::sync::Arc;

use langyard_ast::{Kind, Prelude, Slot};
use langyard_grammar::Load;
use langyard_grammar::ir::{Name, Script, ScriptKind};

use super::{ScriptFile, Scripts, as_script};
use crate::model::store::Store;
use crate::{Ast, Diagnostic, Error, Grammar, Loader, Source};

/// The limit for one grammar, with those of the languages that they are written in.
const MAX_SCRIPTS: usize = 64;

/// What the grammars of one load share: the one that was asked for, and those of its scripts.
pub struct Loading<'a> {
    loader: &'a Loader,
    find: &'a mut Load<'a>,
    /// By name. There is none for a grammar whose scripts are still being read.
    grammars: HashMap<String, Option<Grammar>>,
    /// The names of the files of the scripts so far.
    scripts: Vec<String>,
}

impl<'a> Loading<'a> {
    pub fn new(loader: &'a Loader, find: &'a mut Load<'a>) -> Self {
        Self { loader, find, grammars: HashMap::new(), scripts: Vec::new() }
    }

    /// A grammar with its scripts.
    pub fn grammar(&mut self, root: Source) -> Result<Grammar, Error> {
        let name = root.name.clone();
        let grammar = self.loader.load_rules(root, self.find)?;
        self.grammars.insert(name.clone(), None);
        let mut scripts = Scripts::default();
        let lines = grammar.checked().grammar.scripts.iter();
        let (preludes, checks): (Vec<_>, Vec<_>) =
            lines.partition(|line| line.kind == ScriptKind::Prelude);
        for line in preludes.into_iter().chain(checks) {
            self.add(&grammar, line, &mut scripts)?;
        }
        grammar.set_scripts(scripts);
        self.grammars.insert(name, Some(grammar.clone()));
        Ok(grammar)
    }

    fn add(&mut self, owner: &Grammar, line: &Script, scripts: &mut Scripts) -> Result<(), Error> {
        if line.kind == ScriptKind::Prelude && owner.is_model() {
            return self.add_to_model(owner, line, scripts);
        }
        if line.kind != ScriptKind::TreeCheck && !owner.has_actions() {
            let why = "the grammar has no actions, so it can have only `check tree` scripts";
            return Err(fault(owner, &line.path, why));
        }
        if self.scripts.len() == MAX_SCRIPTS {
            let why = format!("there are too many scripts: the limit is {MAX_SCRIPTS}");
            return Err(fault(owner, &line.path, why));
        }
        let source = self.file(owner, &line.path)?;
        let short_name = self.register(&source.name);
        let language = self.language(owner, line, &source)?;
        let ast = match &language {
            Some(language) => language.ast(&source.name, &source.text)?,
            // It sees only the preludes before it, so none can include itself.
            None => scripts.attach(owner, owner.ast_ignoring_dialect(&source)?),
        };
        let ast = as_script(ast, line.kind);
        require_standalone(&ast)?;

        // A bundled language is found by its name, and has no files to take along.
        let loaded = language.iter().filter(|language| {
            self.grammars.values().flatten().any(|it| std::ptr::eq(it.text(), language.text()))
        });
        for file in loaded.flat_map(Grammar::sources).chain([&source]) {
            scripts.add_source(owner, file);
        }
        scripts.has_rust_code |= language.iter().any(Grammar::has_rust_code);
        scripts.files.push(ScriptFile { name: source.name, kind: line.kind, language });
        if line.kind == ScriptKind::Prelude {
            scripts.add_prelude(Prelude { name: short_name, ast: ast.inner });
        } else {
            scripts.checks.push(super::Check::new(ast, line.kind)?);
        }
        Ok(())
    }

    fn add_to_model(
        &mut self,
        owner: &Grammar,
        line: &Script,
        scripts: &mut Scripts,
    ) -> Result<(), Error> {
        if let Some(language) = &line.language {
            return Err(fault(
                owner,
                language,
                "the prelude of a model is in the model's own language",
            ));
        }
        let (source, mut store) =
            (Arc::new(self.file(owner, &line.path)?), Store::new(owner, Vec::new())?);
        scripts.add_source(owner, &source);
        scripts.files.push(ScriptFile {
            name: source.name.clone(),
            kind: line.kind,
            language: None,
        });
        scripts.model_preludes.push(source.clone());
        let file = scripts.model_preludes.iter().fold(0, |_, it| store.add_prelude(it.clone()));
        let errors = [store.tree(file).errors(), &store.resolve(|it| it.faults(file))].concat();
        if errors.is_empty() { Ok(()) } else { Err(Error::in_source(&source, errors)) }
    }

    fn file(&mut self, owner: &Grammar, path: &Name) -> Result<Source, Error> {
        let modules = &owner.checked().grammar.modules;
        let user = modules.sources().nth(modules.at(path.span)).expect("the path lies in a module");
        (self.find)(&path.text, user).map_err(|why| fault(owner, path, why))
    }

    /// Returns a name for the file that has no folder, and that no other script has.
    fn register(&mut self, name: &str) -> String {
        self.scripts.push(name.to_owned());
        let mut namesakes = self.scripts.iter().filter(|it| file_name(it) == file_name(name));
        match namesakes.position(|it| it == name) {
            Some(0) | None => file_name(name).to_owned(),
            Some(earlier) => format!("{}/{}", earlier + 1, file_name(name)),
        }
    }

    /// The grammar of a script, unless that is `owner` itself.
    fn language(
        &mut self,
        owner: &Grammar,
        line: &Script,
        script: &Source,
    ) -> Result<Option<Grammar>, Error> {
        let language = match &line.language {
            Some(path) => self.named_language(owner, path)?,
            None if owner.has_actions() && owner.is_for_file(&script.name) => None,
            None => Grammar::bundled_name_for(&script.name)
                .and_then(Grammar::bundled)
                .filter(|it| it.has_actions())
                .cloned(),
        };
        if language.as_ref().unwrap_or(owner).has_actions() {
            return Ok(language);
        }
        Err(match &line.language {
            Some(path) => fault(owner, path, "this grammar has no actions, so nothing in it runs"),
            None => {
                let why = "no language with actions is known for this file: \
                           name one after it, as in `in \"script.yard\"`";
                fault(owner, &line.path, why)
            }
        })
    }

    fn named_language(&mut self, owner: &Grammar, path: &Name) -> Result<Option<Grammar>, Error> {
        if let Some(bundled) = Grammar::bundled(&path.text) {
            return Ok(Some(bundled.clone()));
        }
        let root = self.file(owner, path)?;
        match self.grammars.get(&root.name) {
            _ if owner.sources().next().is_some_and(|own| own.name == root.name) => Ok(None),
            Some(Some(loaded)) => Ok(Some(loaded.clone())),
            Some(None) => {
                let why = "this grammar needs the present one for a script, which makes a cycle";
                Err(fault(owner, path, why))
            }
            None => self.grammar(root).map(Some),
        }
    }
}

impl Scripts {
    fn add_source(&mut self, owner: &Grammar, source: &Source) {
        if owner.sources().chain(self.sources()).all(|known| known.name != source.name) {
            self.sources.push(Arc::new(source.clone()));
        }
    }

    fn add_prelude(&mut self, mut prelude: Prelude) {
        let mut all = self.preludes.to_vec();
        let needed = prelude.ast.preludes().to_vec();
        // One flat list has them all.
        prelude.ast.include_preludes(&[], Arc::default());
        self.prelude_names.push(prelude.name.clone());
        for next in needed.into_iter().chain([prelude]) {
            if all.iter().all(|known| known.name != next.name) {
                all.push(next);
            }
        }
        self.preludes = all.into();
    }
}

/// A script has no errors and needs no other file, since it must run wherever its grammar goes.
fn require_standalone(script: &Ast) -> Result<(), Error> {
    let ast = &script.inner;
    let mut errors = ast.errors().to_vec();
    for node in ast.all([Kind::Import, Kind::ImportFrom, Kind::Include]) {
        let Some(Slot::Text(path)) = ast.slots(node).next() else { continue };
        let is_built_in = langyard_runtime::MODULES.contains(&ast.text(path));
        if !is_built_in && ast.prelude_imports().all(|prelude| prelude != node) {
            let message = "a prelude or a check script can import only built-in modules";
            errors.push(Diagnostic::error(ast.span(node), message));
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(Error::in_source(ast.source(), errors)) }
}

fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

fn fault(owner: &Grammar, place: &Name, message: impl Into<String>) -> Error {
    let modules = &owner.checked().grammar.modules;
    Error::in_source(modules.root(), vec![modules.locate(Diagnostic::error(place.span, message))])
}
