//! `.clbin` files, alone and inside packages.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use langyard::{Ast, Diagnostic, Error, Grammar, Host, Imports};
use langyard_compiler::file;
use langyard_languages::defaults;
use langyard_project::{Outcome, Project};

use crate::assets::{self, Private};
use crate::{Origin, ProgramImports, package};

pub fn is_compiled(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(defaults::COMPILED_ENDING))
}

/// Whether the bytes are a `.clbin` to which nothing has been done.
pub fn is_intact_compiled(bytes: &[u8]) -> bool {
    file::describe(bytes).is_ok()
}

/// The bytes for a program that is to run with what `host` gives, and in the project's
/// sandbox. The same files give the same bytes, wherever they lie.
pub fn compile(host: Host, project: &Project, grammar: &Grammar, entry: &Path) -> Outcome<Vec<u8>> {
    let (origin, root) = (Origin::Files(grammar.clone()), project.real_root()?);
    let sources = ProgramImports::new(project, &origin);
    let ast = sources.load(&sources.identify(&entry.to_string_lossy()))?;
    let unusable = Arc::default();
    let imports = Watched { sources, unusable: Arc::clone(&unusable) };
    let bytes = host.imports(imports).to_wasm(&ast)?;
    if let Some(error) = unusable.get() {
        return Err(error.clone());
    }
    let amended = file::amend(&bytes, |description| {
        description.sandbox.clone_from(&project.manifest.interpreter.sandbox);
        for (index, file) in description.files.iter_mut().enumerate() {
            file.name = package::portable_name(&root, index, file.name.as_ref());
        }
    });
    amended.map_err(Error::new)
}

/// What a `.clbin` on its own holds that may be private, and what it lacks.
pub fn warnings_for_compiled(
    project: &Project,
    grammar: &Grammar,
    entry: &Path,
    included: &[PathBuf],
) -> Outcome<Vec<Diagnostic>> {
    let (root, sources) = (project.real_root()?, langyard_project::Sources::new(project, grammar));
    // Here an import that is missing fails only when it is reached.
    let is_missing = |path: &str, importer: &Path| {
        !matches!(sources.locate(path, &importer.to_string_lossy()), Ok(Some(_)))
    };
    let parts = package::parts(project, grammar, entry, is_missing)?;
    let mut warnings = Private::new(&root, included)?.warnings_for_sources(project, &parts);
    for part in &parts {
        warnings.extend(assets::assets_of(&part.ast).into_iter().map(|(node, path)| {
            assets::warning(
                &part.ast,
                node,
                format!("`res://{path}` is not inside a .clbin"),
                "to pack the assets too, build with `-o NAME.clsapp`".to_owned(),
            )
        }));
    }
    Ok(warnings)
}

/// Keeps why the first module could not be used. The compiler would put that reason into the program,
/// with the module's path on this machine.
struct Watched {
    sources: ProgramImports,
    unusable: Arc<OnceLock<Error>>,
}

impl Watched {
    fn watch<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        outcome.inspect_err(|error| _ = self.unusable.set(error.clone()))
    }
}

impl Imports for Watched {
    fn locate(&self, path: &str, importer: &str) -> Outcome<Option<String>> {
        self.sources.locate(path, importer)
    }

    fn load(&self, name: &str) -> Outcome<Ast> {
        self.watch(self.sources.load(name))
    }

    fn identify(&self, name: &str) -> String {
        self.sources.identify(name)
    }

    fn locate_library(&self, library: &str) -> Outcome<Option<String>> {
        self.watch(self.sources.locate_library(library))
    }
}
