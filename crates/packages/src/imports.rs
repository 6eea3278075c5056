//! Finds the modules that a running program imports: in libraries, in its package, or else in files.

use std::sync::Arc;

use langyard::{Ast, Grammar, Imports};
use langyard_project::{Outcome, Project, Sources, check_library, disk};

use crate::{Libraries, Package};

/// Where the code of a program comes from.
#[derive(Clone)]
pub enum Origin {
    /// Files in this language.
    Files(Grammar),
    Package(Arc<Package>),
    /// A compiled program, which has all its modules inside.
    Compiled,
}

pub struct ProgramImports {
    project: Project,
    /// A program has at most one of these two.
    sources: Option<Sources>,
    app: Option<Arc<Package>>,
    pub libraries: Arc<Libraries>,
}

impl ProgramImports {
    pub fn new(project: &Project, origin: &Origin) -> Self {
        let (sources, app) = match origin {
            Origin::Files(grammar) => (Some(Sources::new(project, grammar)), None),
            Origin::Package(app) => (None, Some(app.clone())),
            Origin::Compiled => (None, None),
        };
        Self { project: project.clone(), sources, app, libraries: Arc::default() }
    }

    /// The package that holds a module, what its names begin with, and the name inside it.
    fn package_of<'a>(&self, name: &'a str) -> Option<(Arc<Package>, &'a str, &'a str)> {
        let libraries = self.libraries.open();
        let in_library = libraries.iter().find_map(|(path, package)| {
            let inside = name.strip_prefix(path)?.strip_prefix('/')?;
            Some((package.clone(), &name[..=path.len()], inside))
        });
        in_library.or_else(|| Some((self.app.clone()?, "", name)))
    }
}

impl Imports for ProgramImports {
    fn locate(&self, path: &str, importer: &str) -> Outcome<Option<String>> {
        if let Some((package, prefix, inside)) = self.package_of(importer) {
            return Ok(package.locate(path, inside).map(|name| [prefix, name].concat()));
        }
        self.sources.as_ref().map_or(Ok(None), |sources| sources.locate(path, importer))
    }

    fn load(&self, name: &str) -> Outcome<Ast> {
        let Some((package, _, inside)) = self.package_of(name) else {
            return self
                .sources
                .as_ref()
                .expect("only files are found outside packages")
                .load(name);
        };
        let ast = package.module(inside)?;
        check_library(&self.project.manifest, &package.manifest, name, &ast)?;
        Ok(ast)
    }

    fn identify(&self, name: &str) -> String {
        match self.package_of(name) {
            Some(_) => name.to_owned(),
            None => disk::shown(name.as_ref()).to_string_lossy().into_owned(),
        }
    }

    fn locate_library(&self, library: &str) -> Outcome<Option<String>> {
        self.libraries.load(&self.project, library)
    }
}
