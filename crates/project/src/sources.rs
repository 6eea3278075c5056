//! Finds the modules that a program imports, in files or in packages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use langyard::{Ast, Error, Grammar, Imports};
use langyard_compiler::file::Sandbox;
use serde::Deserialize;

use crate::{
    Context, Manifest, Origin, Outcome, Package, Project, archive, dependencies, disk, fail,
    package, sandbox,
};

pub struct Sources {
    root: PathBuf,
    origin: Origin,
    pub libraries: Arc<Libraries>,
    manifest: Manifest,
}

/// Those that have been loaded, by path. The name of a module inside one begins with that.
#[derive(Default)]
pub struct Libraries(Mutex<BTreeMap<String, Arc<Package>>>);

impl Libraries {
    pub fn open(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Package>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `index.json` of the user's store of libraries.
#[derive(Deserialize)]
struct Index {
    version: u64,
    libraries: BTreeMap<String, Stored>,
}

#[derive(Deserialize)]
struct Stored {
    hash: String,
}

impl Sources {
    pub fn new(project: &Project, origin: Origin) -> Self {
        Self {
            root: project.root.clone(),
            origin,
            libraries: Arc::default(),
            manifest: project.manifest.clone(),
        }
    }

    /// Without `allowFs`, only the project's own files and the user's store can be loaded.
    fn confine(&self, file: &Path) -> Outcome {
        let real = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let holds = |folder: PathBuf| {
            real(file).zip(real(&folder)).is_some_and(|(file, folder)| file.starts_with(folder))
        };
        let mut folders = [self.root.clone()].into_iter().chain(disk::store());
        match self.manifest.allows_files() || folders.any(holds) {
            true => Ok(()),
            false => {
                fail(format!("it lies outside the project, and {}", Sandbox::forbids("allowFs")))
            }
        }
    }

    /// An installed package is a library too. What it imports counts as its own, as in a `.clslib`.
    fn check_installed(&self, grammar: &Grammar, name: &str, module: &Ast) -> Outcome {
        let library = dependencies::manifest_around(name.as_ref())?;
        let Some(library) = library.filter(|it| it.interpreter.sandbox.is_some()) else {
            return Ok(());
        };
        let (mut due, mut seen) = (vec![(name.to_owned(), module.clone())], BTreeSet::new());
        while let Some((name, ast)) = due.pop() {
            sandbox::check_library(&self.manifest, &library, &name, &ast)?;
            for (_, path) in package::imports_of(&ast) {
                if !langyard_runtime::MODULES.contains(&path)
                    && let Some(found) = self.locate(path, &name)?
                    && seen.insert(found.clone())
                {
                    let ast = read_module(grammar, &found)?;
                    due.push((found, ast));
                }
            }
        }
        Ok(())
    }

    /// The package that holds a module, what its names begin with, and the name inside it.
    fn package_of<'a>(&self, name: &'a str) -> Option<(Arc<Package>, &'a str, &'a str)> {
        let libraries = self.libraries.open();
        let in_library = libraries.iter().find_map(|(path, package)| {
            let inside = name.strip_prefix(path)?.strip_prefix('/')?;
            Some((package.clone(), &name[..=path.len()], inside))
        });
        in_library.or_else(|| {
            if let Origin::Package(app) = &self.origin {
                Some((app.clone(), "", name))
            } else {
                None
            }
        })
    }
}

fn read_module(grammar: &Grammar, name: &str) -> Outcome<Ast> {
    // A program that came as JSON has brought no grammar for its imports.
    let bundled = Grammar::bundled_name_for(name).filter(|_| !grammar.has_actions());
    bundled
        .and_then(Grammar::bundled)
        .unwrap_or(grammar)
        .ast(name, &disk::read_text(name.as_ref())?)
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
        if let Some((package, prefix, inside)) = self.package_of(importer) {
            return Ok(package.locate(path, inside).map(|name| [prefix, name].concat()));
        }
        let (Origin::Files(grammar), importer) = (&self.origin, Path::new(importer)) else {
            return Ok(None);
        };
        let ending = ending(grammar, importer);
        let file = PathBuf::from([path.strip_suffix(&ending).unwrap_or(path), &ending].concat());
        let installed = Path::new("modules").join(path).join(format!("mod{ending}"));
        let beside = disk::shown(importer).with_file_name(&file);
        let places = [beside, self.root.join(&installed), file].into_iter();
        let found =
            places.chain(disk::store().map(|store| store.join(installed))).find(|it| it.is_file());
        found.iter().try_for_each(|file| self.confine(file))?;
        Ok(found.map(|found| disk::shown(&found).to_string_lossy().into_owned()))
    }

    fn load(&self, name: &str) -> Result<Ast, Error> {
        match (self.package_of(name), &self.origin) {
            (Some((package, _, inside)), _) => {
                let ast = package.module(inside)?;
                sandbox::check_library(&self.manifest, &package.manifest, name, &ast).map(|()| ast)
            }
            (None, Origin::Files(grammar)) => {
                let ast = read_module(grammar, name)?;
                self.check_installed(grammar, name, &ast).map(|()| ast)
            }
            (None, Origin::Package(_) | Origin::Compiled) => {
                unreachable!("all its modules are in it")
            }
        }
    }

    fn identify(&self, name: &str) -> String {
        match self.package_of(name) {
            Some(_) => name.to_owned(),
            None => disk::shown(name.as_ref()).to_string_lossy().into_owned(),
        }
    }

    fn locate_library(&self, library: &str) -> Result<Option<String>, Error> {
        let name = library.strip_suffix(".clslib").unwrap_or(library);
        let listed = std::env::var_os("CLS_LIB_PATH").unwrap_or_default();
        let mut near = [PathBuf::new()].into_iter().chain(std::env::split_paths(&listed));
        let found = match near.find_map(|folder| {
            Some(folder.join(format!("{name}.clslib"))).filter(|it| it.is_file())
        }) {
            Some(path) => Some(path),
            None => in_store(name)?,
        };
        let Some(path) = found.as_deref().map(disk::shown) else { return Ok(None) };
        // A bare name is found only where the user keeps libraries.
        if name.contains(std::path::is_separator) {
            self.confine(&path).context(|| format!("`{library}` cannot be loaded"))?;
        }
        let mut libraries = self.libraries.open();
        let shown = path.to_string_lossy().into_owned();
        if !libraries.contains_key(&shown) {
            libraries.insert(shown.clone(), Arc::new(Package::open(&path)?));
        }
        Ok(Some(format!("{shown}/{}", libraries[&shown].entry)))
    }
}

/// A library that the store's index lists must have the hash that it has there.
fn in_store(name: &str) -> Outcome<Option<PathBuf>> {
    let Some(store) = disk::store().map(|store| store.join("clslibs")) else { return Ok(None) };
    let (index_path, file) = (store.join("index.json"), format!("{name}.clslib"));
    let mut hash = None;
    if index_path.exists() {
        let invalid = || format!("{} is not a valid index", index_path.display());
        let mut index: Index =
            serde_json::from_str(&disk::read_text(&index_path)?).context(invalid)?;
        archive::check_version(index.version).context(invalid)?;
        hash = index.libraries.remove(name).map(|stored| stored.hash);
    }
    let by_hash = hash.iter().map(|hash| store.join("by-hash").join(hash).join(&file));
    let Some(path) = by_hash.chain([store.join("names").join(&file)]).find(|it| it.is_file())
    else {
        return Ok(None);
    };
    match hash {
        Some(hash) if hash != archive::sha256(&archive::read_file(&path)?) => {
            fail(format!("{} does not have the hash that the index gives it", path.display()))
        }
        _ => Ok(Some(path)),
    }
}
