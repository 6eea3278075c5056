//! The other files of a program.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use elsa::sync::FrozenMap;
use langyard_analysis::{Imported, Module};
use langyard_languages::defaults::LIBRARY_ENDING;
use langyard_lowering::Purpose;
use langyard_runtime::{Failure, Linked, Linker};

use crate::scripts::{self, EmbeddedModules};
use crate::surroundings::Surroundings;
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
    pub embedded: EmbeddedModules,
    /// The identity of the module that a run starts from.
    entry: Option<String>,
    /// By importer and path, an identity.
    located: Mutex<HashMap<(String, String), String>>,
    /// By identity.
    modules: FrozenMap<String, Box<Entry>>,
}

#[derive(Default)]
struct Entry {
    name: String,
    read: OnceLock<Result<Module, Error>>,
    /// What has been read, if its language has check scripts.
    scripted: OnceLock<Ast>,
    compiled: OnceLock<Result<Arc<langyard_runtime::Module>, Error>>,
    #[cfg(feature = "wasm")]
    lowered: OnceLock<Result<Arc<langyard_core::Module>, Error>>,
}

/// For a host that gives no imports. Its programs still have their preludes.
struct NoImports;

impl Imports for NoImports {
    fn locate(&self, _: &str, _: &str) -> Result<Option<String>, Error> {
        Ok(None)
    }

    fn load(&self, name: &str) -> Result<Ast, Error> {
        Err(Error::new(format!("there is no module `{name}`")))
    }
}

impl Linkage {
    pub fn new(host: &Host) -> Self {
        let imports = host.imports.clone().unwrap_or_else(|| Arc::new(NoImports));
        let (mut host, (embedded, located)) = (host.clone(), Default::default());
        host.inner.parameters.clear();
        Self { host, imports, embedded, entry: None, located, modules: FrozenMap::new() }
    }

    /// For a program that starts from `entry`, if it can import anything and passes its check scripts.
    pub fn for_program(host: &Host, entry: &Ast) -> Result<Option<Self>, Error> {
        let can_import = host.imports.is_some() || !entry.inner.preludes().is_empty();
        let linkage = can_import.then(|| {
            let linkage = Self::new(host);
            linkage.embedded.add_those_of(&entry.inner);
            Self { entry: Some(linkage.imports.identify(&entry.source().name)), ..linkage }
        });
        scripts::require_no_errors(entry, || {
            Surroundings::new(&host.inner, linkage.as_ref(), &entry.inner)
        })?;
        Ok(linkage)
    }

    /// Fails with the errors that the check scripts of its language find in a file.
    pub fn run_check_scripts(&self, ast: &Ast) -> Result<(), Error> {
        scripts::require_no_errors(ast, || {
            Surroundings::new(&self.host.inner, Some(self), &ast.inner)
        })
    }

    /// The identity of what an import means.
    fn locate(&self, path: &str, importer: &str) -> Result<Option<String>, Error> {
        let located = || self.located.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (importer.to_owned(), path.to_owned());
        if let Some(identity) = located().get(&key) {
            return Ok(Some(identity.clone()));
        }
        let add_prelude = |identity: &str, ast: &langyard_ast::Ast| {
            let entry = self.entry_for(identity.to_owned(), ast.source().name.clone());
            entry.read.get_or_init(|| Ok(Module::new(ast.clone())));
        };
        let identity = match self.embedded.find(path, importer, add_prelude) {
            None => self.imports.locate(path, importer)?.map(|name| self.register(name)),
            prelude => prelude,
        };
        Ok(identity.inspect(|identity| _ = located().insert(key, identity.clone())))
    }

    fn register(&self, name: String) -> String {
        let identity = self.imports.identify(&name);
        self.entry_for(identity.clone(), name);
        identity
    }

    fn entry_for(&self, identity: String, name: String) -> &Entry {
        self.modules.insert(identity, Box::new(Entry { name, ..Entry::default() }))
    }

    /// The identity of an import, or with no importer, of a library.
    fn identify(&self, path: &str, importer: Option<&str>) -> Result<Option<String>, Error> {
        match importer {
            Some(importer) => self.locate(path, importer),
            None => match self.imports.locate_library(path)? {
                Some(name) => Ok(Some(self.register(name))),
                None => Err(Error::new(format!("{path}.{LIBRARY_ENDING} is not found"))),
            },
        }
    }

    fn module(&self, identity: &str) -> (&Entry, &Result<Module, Error>) {
        let entry = self.modules.get(identity).expect("it has been located");
        let load = || {
            let mut ast = self.imports.load(&entry.name)?;
            ast.inner.rename(&entry.name);
            self.embedded.add_those_of(&ast.inner);
            if ast.checked_by().is_some() {
                _ = entry.scripted.set(ast.clone());
            }
            Ok(Module::new(ast.inner))
        };
        (entry, entry.read.get_or_init(load))
    }

    fn lower(
        &self,
        path: &str,
        entry: &Entry,
        ast: &langyard_ast::Ast,
    ) -> Result<langyard_core::Module, Error> {
        entry.scripted.get().map_or(Ok(()), |it| self.run_check_scripts(it))?;
        let is_prelude = path.starts_with(crate::internals::PRELUDE_SCHEME);
        let purpose = if is_prelude { Purpose::Prelude } else { Purpose::Import };
        Ok(self.host.lower(ast, Some(self), purpose)?.module)
    }

    /// For the passes.
    pub fn read(&self, path: &str, importer: &str) -> Imported<'_> {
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
}

impl Linker for Linkage {
    fn link(
        &self,
        path: &str,
        importer: Option<&str>,
    ) -> Result<Linked<Arc<langyard_runtime::Module>>, Box<Failure>> {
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
        let compiled = entry.compiled.get_or_init(|| {
            Ok(Arc::new(langyard_runtime::compile(
                &self.lower(path, entry, ast)?,
                &self.host.inner,
                false,
            )))
        });
        compiled.as_ref().map(|module| Linked::Module(module.clone())).map_err(refuse)
    }
}

#[cfg(feature = "wasm")]
impl langyard_compiler::Modules for Linkage {
    fn find(
        &self,
        path: &str,
        importer: Option<&str>,
    ) -> Result<langyard_compiler::Found<Arc<langyard_core::Module>>, Vec<crate::Diagnostic>> {
        use langyard_compiler::Found;
        let unusable = |error: &Error| Ok(Found::Unusable(refusal(path, importer, error)));
        let (entry, ast) = match self.identify(path, importer) {
            Ok(None) => return Ok(Found::Missing),
            Ok(identity) if identity == self.entry => return Ok(Found::Entry),
            Ok(Some(identity)) => match self.module(&identity) {
                (entry, Ok(module)) => (entry, &module.ast),
                (_, Err(error)) => return unusable(error),
            },
            Err(error) => return unusable(&error),
        };
        let lowered = entry.lowered.get_or_init(|| self.lower(path, entry, ast).map(Arc::new));
        lowered.clone().map(Found::Module).map_err(|error| error.diagnostics().to_vec())
    }
}

fn refusal(path: &str, importer: Option<&str>, error: &Error) -> String {
    match importer {
        Some(_) => format!("module '{path}' cannot be loaded: {error}"),
        None => format!("Lib.load: {error}"),
    }
}
