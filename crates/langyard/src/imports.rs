//! The other files of a program.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use elsa::sync::FrozenMap;
use langyard_analysis::{Imported, Module};
use langyard_runtime::{Failure, Linked, Linker, Purpose};

use crate::{Ast, Error, Host};

/// Where the modules that programs import come from, for [`Host::imports`]. The built-in modules,
/// such as `math`, are not asked for.
pub trait Imports: Send + Sync + 'static {
    /// The name of the module that `path` means in the module `importer`, if there is one. The
    /// name of the first module is that of its [source](Ast::source).
    ///
    /// # Errors
    ///
    /// If it cannot be looked for, or may not be imported.
    fn locate(&self, path: &str, importer: &str) -> Result<Option<String>, Error>;

    /// The module of a name that has been located. Messages call it by that name.
    ///
    /// # Errors
    ///
    /// If it cannot be read. The import then fails with that reason.
    fn load(&self, name: &str) -> Result<Ast, Error>;

    /// What all the names of one module have in common, such as the real path of a file. A module
    /// is loaded once.
    fn identify(&self, name: &str) -> String {
        name.to_owned()
    }

    /// The name of the module that `Lib.load(library)` means, if there is one.
    ///
    /// # Errors
    ///
    /// If there is such a library, but it cannot be used.
    fn locate_library(&self, _library: &str) -> Result<Option<String>, Error> {
        Ok(None)
    }
}

/// The modules that one program, session or checker has met.
pub(crate) struct Linkage {
    host: Host,
    imports: Arc<dyn Imports>,
    /// The identity of the module that a run starts from.
    entry: Option<String>,
    /// By importer and path, an identity.
    located: Mutex<HashMap<(String, String), String>>,
    /// By identity.
    modules: FrozenMap<String, Box<Entry>>,
}

struct Entry {
    name: String,
    read: OnceLock<Result<Module, Error>>,
    compiled: OnceLock<Result<Arc<langyard_runtime::Module>, Error>>,
}

impl Linkage {
    pub fn new(host: &Host, entry: Option<&str>) -> Option<Self> {
        let (imports, mut host) = (host.imports.clone()?, host.clone());
        host.inner.parameters.clear();
        let entry = entry.map(|name| imports.identify(name));
        Some(Self { host, imports, entry, located: Mutex::default(), modules: FrozenMap::new() })
    }

    /// The identity of what an import means.
    fn locate(&self, path: &str, importer: &str) -> Result<Option<String>, Error> {
        let located = || self.located.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (importer.to_owned(), path.to_owned());
        if let Some(identity) = located().get(&key) {
            return Ok(Some(identity.clone()));
        }
        let identity = self.imports.locate(path, importer)?.map(|name| self.register(name));
        Ok(identity.inspect(|identity| _ = located().insert(key, identity.clone())))
    }

    fn register(&self, name: String) -> String {
        let identity = self.imports.identify(&name);
        let entry = Entry { name, read: OnceLock::new(), compiled: OnceLock::new() };
        self.modules.insert(identity.clone(), Box::new(entry));
        identity
    }

    /// The identity of an import, or with no importer, of a library.
    fn identify(&self, path: &str, importer: Option<&str>) -> Result<Option<String>, Error> {
        match importer {
            Some(importer) => self.locate(path, importer),
            None => Ok(self.imports.locate_library(path)?.map(|name| self.register(name))),
        }
    }

    fn module(&self, identity: &str) -> (&Entry, &Result<Module, Error>) {
        let entry = self.modules.get(identity).expect("it has been located");
        let load = || {
            let mut ast = self.imports.load(&entry.name)?.inner;
            ast.rename(&entry.name);
            Ok(Module::new(ast))
        };
        (entry, entry.read.get_or_init(load))
    }
}

impl Linker for Linkage {
    fn read(&self, path: &str, importer: &str) -> Imported<'_> {
        let identity = match self.locate(path, importer) {
            Ok(identity) => identity,
            Err(error) => return Imported::Unreadable(error.to_string()),
        };
        match identity.map(|identity| self.module(&identity).1) {
            Some(Ok(module)) => Imported::Module(module),
            Some(Err(error)) => Imported::Unreadable(error.to_string()),
            None => Imported::Missing,
        }
    }

    fn link(&self, path: &str, importer: Option<&str>) -> Result<Linked, Box<Failure>> {
        let refuse = |error: &Error| {
            Failure::of_module(refusal(path, importer, error), error.diagnostics().to_vec())
        };
        let Some(identity) = self.identify(path, importer).map_err(|it| refuse(&it))? else {
            return Ok(Linked::Missing);
        };
        if self.entry.as_ref() == Some(&identity) {
            return Ok(Linked::Entry);
        }
        let (entry, module) = self.module(&identity);
        let ast = &module.as_ref().map_err(refuse)?.ast;
        let compiled = entry
            .compiled
            .get_or_init(|| self.host.compile_module(ast, Some(self), Purpose::Import));
        compiled.as_ref().map(|module| Linked::Module(module.clone())).map_err(refuse)
    }
}

#[cfg(feature = "wasm")]
impl langyard_compiler::Modules for Linkage {
    fn find(
        &self,
        path: &str,
        importer: Option<&str>,
    ) -> langyard_compiler::Found<&langyard_ast::Ast> {
        use langyard_compiler::Found;
        let unusable = |error: &Error| Found::Unusable(refusal(path, importer, error));
        match self.identify(path, importer) {
            Ok(None) => Found::Missing,
            Ok(identity) if identity == self.entry => Found::Entry,
            Ok(Some(identity)) => {
                self.module(&identity).1.as_ref().map_or_else(unusable, |it| Found::Module(&it.ast))
            }
            Err(error) => unusable(&error),
        }
    }
}

fn refusal(path: &str, importer: Option<&str>, error: &Error) -> String {
    match importer {
        Some(_) => format!("module '{path}' cannot be loaded: {error}"),
        None => format!("Lib.load: {error}"),
    }
}
