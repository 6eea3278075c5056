//! The manifest, and the project that it makes of a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use langyard::bindings::{Dynamic, with_function};
use langyard::{Checks, Host, Schema, Severity};
use langyard_languages::defaults;
use serde::Deserialize;

use crate::{Context, Outcome, Sandbox, disk, fail, sandbox};

pub const MANIFEST_NAMES: [&str; 2] = ["langyard.json", defaults::MANIFEST];

/// A folder with a manifest, or else the working directory with none.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// It is empty for the working directory.
    pub root: PathBuf,
    pub manifest_path: Option<PathBuf>,
    pub manifest: Manifest,
}

/// Unknown fields are ignored, unless they seem meant for the sandbox.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    entry: Option<PathBuf>,
    pub registry: Option<String>,
    pub grammars: Vec<PathBuf>,
    /// The folders that the imports of its models start from.
    import_roots: Vec<PathBuf>,
    /// A JSON Schema of the parameters of its programs.
    facts: Option<PathBuf>,
    /// The type of each function that a host gives its programs.
    functions: BTreeMap<String, String>,
    /// The language of messages, such as `es`.
    pub locale: Option<String>,
    /// A catalogue that rewords messages.
    messages: Option<PathBuf>,
    pub dependencies: BTreeMap<String, String>,
    pub dev_dependencies: BTreeMap<String, String>,
    project: Layout,
    compiler: Compiler,
    pub interpreter: Interpreter,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Layout {
    source_dir: Option<PathBuf>,
    out_dir: Option<PathBuf>,
    target: Target,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Target {
    #[default]
    Executable,
    Library,
    DynamicLib,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Compiler {
    types: Types,
    warnings: Warnings,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Types {
    check: Option<bool>,
    strict: bool,
    no_implicit_any: bool,
    null_safety: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Warnings {
    unused_variables: Level,
    dead_code: Level,
    treat_warnings_as_errors: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    #[default]
    Warn,
    Error,
    Off,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Interpreter {
    pub sandbox: Option<Sandbox>,
}

impl Project {
    /// The nearest project at or above `folder`.
    pub fn find(folder: &Path) -> Outcome<Option<Self>> {
        let folder = Path::new(".").join(folder);
        let real =
            folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder);
        Self::root_of(&real).map(|(root, name)| Self::open(disk::shown(root), name)).transpose()
    }

    pub fn import_roots(&self) -> Vec<PathBuf> {
        self.manifest.import_roots.iter().map(|it| self.root.join(it)).collect()
    }

    /// The nearest folder at or above a real path that has a manifest, and the name of that.
    pub(crate) fn root_of(real: &Path) -> Option<(&Path, &'static str)> {
        let mut candidates =
            real.ancestors().flat_map(|folder| MANIFEST_NAMES.map(|name| (folder, name)));
        candidates.find(|(folder, name)| folder.join(name).is_file())
    }

    /// The project of a file, or else that of the working directory, or else none. A link does not
    /// take a file out of its sandbox.
    pub fn of_file(file: &Path) -> Outcome<Self> {
        let around = |file: &Path| Self::find(file.parent().unwrap_or(file));
        let real = file.canonicalize().ok().filter(|_| file.is_symlink());
        let is_boxed = |it: &Self| it.manifest.interpreter.sandbox.is_some();
        match (around(file)?, real.as_deref().map(around).transpose()?.flatten()) {
            (Some(own), Some(real))
                if is_boxed(&own) && is_boxed(&real) && own.root != real.root =>
            {
                fail(format!(
                    "{} is a link from one sandbox into another: name the file itself",
                    file.display()
                ))
            }
            (_, Some(real)) if is_boxed(&real) => Ok(real),
            (Some(project), _) | (None, Some(project)) => Ok(project),
            (None, None) => Ok(Self::find(Path::new(""))?.unwrap_or_default()),
        }
    }

    /// The project of the working directory, which must have one.
    pub fn current() -> Outcome<Self> {
        let names = MANIFEST_NAMES.join(" or a ");
        let missing = || fail(format!("there is no project here: no folder above has a {names}"));
        Self::find(Path::new(""))?.map_or_else(missing, Ok)
    }

    fn open(root: PathBuf, name: &str) -> Outcome<Self> {
        let path = root.join(name);
        if MANIFEST_NAMES.iter().all(|name| root.join(name).is_file()) {
            return fail(format!(
                "{} has a {} beside it, and a project has one manifest: join the two",
                path.display(),
                defaults::MANIFEST
            ));
        }
        let invalid = || format!("{} is not a valid manifest", path.display());
        let manifest = Manifest::from_json(disk::read_text(&path)?.as_bytes()).context(invalid)?;
        if manifest.name.is_none() && manifest.grammars.is_empty() {
            return Err("it has neither a `name` nor `grammars`").context(invalid);
        }
        Ok(Self { root, manifest_path: Some(path), manifest })
    }

    /// The root, in a form that the file system takes.
    pub fn folder(&self) -> PathBuf {
        Path::new(".").join(&self.root)
    }

    pub fn real_root(&self) -> Outcome<PathBuf> {
        self.folder().canonicalize().context(|| format!("cannot read {}", self.folder().display()))
    }

    pub fn entry(&self) -> PathBuf {
        let Manifest { entry, project, .. } = &self.manifest;
        let sources = project.source_dir.as_deref().unwrap_or(Path::new(defaults::SOURCE_FOLDER));
        self.root.join(entry.clone().unwrap_or_else(|| sources.join(defaults::PROGRAM_ENTRY)))
    }

    /// The entry, unless the manifest names none and the usual one is not there.
    pub fn known_entry(&self) -> Outcome<PathBuf> {
        let entry = self.entry();
        if self.manifest.entry.is_some() || entry.exists() {
            return Ok(entry);
        }
        fail(format!(
            "the manifest has no `entry`, and there is no {}: name the file to start from",
            disk::shown(&entry).display()
        ))
    }

    /// The file of the schema that the manifest names.
    pub fn facts_path(&self) -> Option<PathBuf> {
        self.manifest.facts.as_ref().map(|it| self.root.join(it))
    }

    /// Declares the functions that only the real host has, so that programs can be checked without it.
    /// `result_of` may give JSON to stand in for what one gives.
    pub fn declare_functions(
        &self,
        host: Host,
        mut result_of: impl FnMut(&str) -> Option<String>,
    ) -> Outcome<Host> {
        self.manifest.functions.iter().try_fold(host, |host, (name, written)| {
            let about = || format!("the manifest's function `{name}`");
            let result: Option<Dynamic> =
                result_of(name).map(|it| serde_json::from_str(&it)).transpose().context(about)?;
            let absent = "only the program's own host has this function";
            let stand_in = move |_| result.clone().ok_or_else(|| absent.to_owned());
            with_function(host, name, stand_in).typed(name, written).context(about)
        })
    }

    pub fn messages_path(&self) -> Option<PathBuf> {
        self.manifest.messages.as_ref().map(|it| self.root.join(it))
    }

    pub fn output_folder(&self) -> PathBuf {
        let stated = self.manifest.project.out_dir.as_deref();
        self.root.join(stated.unwrap_or(Path::new(defaults::OUTPUT_FOLDER)))
    }

    /// Where its dependencies are installed.
    pub fn modules_folder(&self) -> PathBuf {
        self.root.join(defaults::MODULES_FOLDER)
    }

    /// Without `allowFs`, only the project's own files and the user's store can be loaded.
    pub fn confine(&self, file: &Path) -> Outcome {
        let real = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let holds = |folder: PathBuf| {
            real(file).zip(real(&folder)).is_some_and(|(file, folder)| file.starts_with(folder))
        };
        let mut folders = [self.root.clone()].into_iter().chain(disk::store());
        if self.manifest.allows_files() || folders.any(holds) {
            return Ok(());
        }
        fail(format!("it lies outside the project, and {}", Sandbox::forbids("allowFs")))
    }

    /// Where `build` writes, unless it is told.
    pub fn default_package(&self) -> PathBuf {
        let name = self.manifest.name.as_deref().unwrap_or("lib").replace(['/', '\\'], "-");
        self.output_folder().join(if self.manifest.is_library() {
            format!("{name}.{}", defaults::LIBRARY_ENDING)
        } else {
            format!("{}.{}", defaults::APP_STEM, defaults::APP_ENDING)
        })
    }
}

pub fn read_schema(path: &Path) -> Outcome<Schema> {
    Schema::from_json(&disk::shown(path).to_string_lossy(), &disk::read_text(path)?)
}

impl Manifest {
    pub fn from_json(json: &[u8]) -> Result<Self, String> {
        let manifest = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        sandbox::check_keys(&serde_json::from_slice(json).map_err(|error| error.to_string())?)?;
        Ok(manifest)
    }

    pub fn is_library(&self) -> bool {
        self.project.target != Target::Executable
    }

    pub fn checks(&self) -> Checks {
        let Compiler { types, warnings } = &self.compiler;
        let severity = |level| match level {
            Level::Warn => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
            Level::Off => None,
        };
        Checks::new()
            .types(types.check.unwrap_or(true))
            .strict(types.strict)
            .implicit_any(!types.no_implicit_any)
            .null_safety(types.null_safety.unwrap_or(true))
            .unused(severity(warnings.unused_variables))
            .dead_code(severity(warnings.dead_code))
            .warnings_as_errors(warnings.treat_warnings_as_errors)
    }

    pub fn denies_warnings(&self) -> bool {
        self.compiler.warnings.treat_warnings_as_errors
    }

    pub fn allows_files(&self) -> bool {
        self.interpreter.sandbox.as_ref().is_none_or(|it| it.allow_fs)
    }

    pub fn allows_network(&self) -> bool {
        self.interpreter.sandbox.as_ref().is_none_or(|it| it.allow_net)
    }

    pub fn time_limit(&self) -> Option<Duration> {
        self.interpreter.sandbox.as_ref().map(Sandbox::time_limit)
    }
}
