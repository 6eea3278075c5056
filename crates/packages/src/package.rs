//! `.clsapp` and `.clslib` files: a manifest, the AST of each module, and the assets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use langyard::ast::Node;
use langyard::{Ast, Diagnostic, Grammar, Host, Imports};
use langyard_languages::defaults::{APP_ENDING, COMPILED_IN_PACKAGE, LIBRARY_ENDING, MANIFEST};
use langyard_project::{Context, Manifest, Outcome, Project, Sources, disk, fail, imports_of};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::archive::{self, Entries};
use crate::assets::{Assets, Private};

pub struct Package {
    pub manifest: Manifest,
    /// The name of the module that it starts from.
    pub entry: String,
    imports: Links,
    /// The name of its `.clbin`.
    compiled: Option<String>,
    pub entries: Entries,
}

/// By module and by the path that it imports, the module that is meant.
type Links = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Deserialize)]
struct Header {
    entry: String,
    imports: Links,
    clbin: Option<String>,
}

/// A source file that a program is made of.
pub struct Part {
    pub path: PathBuf,
    pub ast: Ast,
    /// By path, the index of each part that it imports.
    pub imports: BTreeMap<String, usize>,
}

impl Package {
    pub fn is_package(path: &Path) -> bool {
        path.extension().is_some_and(|it| {
            it.eq_ignore_ascii_case(APP_ENDING) || it.eq_ignore_ascii_case(LIBRARY_ENDING)
        })
    }

    /// Whether the bytes are a package to which nothing has been done.
    pub fn is_intact(bytes: &[u8]) -> bool {
        archive::unpack(bytes).is_ok()
    }

    pub fn open(path: &Path) -> Outcome<Self> {
        let refused = || format!("{} cannot be used", path.display());
        let entries = archive::unpack(&archive::read_file(path)?).context(refused)?;
        let json = entries.get(MANIFEST).ok_or("it has no manifest").context(refused)?;
        let Header { entry, imports, clbin: compiled } =
            serde_json::from_slice(json).context(refused)?;
        Ok(Self {
            manifest: Manifest::from_json(json).context(refused)?,
            entry,
            imports,
            compiled,
            entries,
        })
    }

    pub(crate) fn locate(&self, path: &str, importer: &str) -> Option<&str> {
        self.imports.get(importer)?.get(path).map(String::as_str)
    }

    /// The program as WebAssembly, if it was built so.
    pub fn compiled(&self) -> Option<&[u8]> {
        self.entries.get(self.compiled.as_ref()?).map(Vec::as_slice)
    }

    pub fn module(&self, name: &str) -> Outcome<Ast> {
        let path = format!("{name}.ast.json");
        let Some(json) = self.entries.get(&path) else {
            return fail(format!("the package has no `{path}`"));
        };
        Ast::from_json(&path, &disk::decode(json).context(|| format!("cannot read `{path}`"))?)
    }
}

/// The entry and all that it leads to, but for the imports that `is_left_out`. Each can be compiled.
pub fn parts(
    project: &Project,
    grammar: &Grammar,
    entry: &Path,
    is_left_out: impl Fn(&str, &Path) -> bool,
) -> Outcome<Vec<Part>> {
    let sources = Sources::new(project, grammar);
    let mut names = IndexSet::from([sources.identify(&entry.to_string_lossy())]);
    let mut parts = Vec::new();
    while let Some(name) = names.get_index(parts.len()).cloned() {
        let (ast, mut imports) = (sources.load(&name)?, BTreeMap::new());
        if !ast.errors().is_empty() {
            Host::new().compile(&ast)?;
        }
        for (node, path) in imports_of(&ast) {
            if langyard_runtime::MODULES.contains(&path) || is_left_out(path, name.as_ref()) {
                continue;
            }
            let Some(found) = sources.locate(path, &name).context(|| place(&ast, node))? else {
                return fail(format!("{}: there is no module `{path}`", place(&ast, node)));
            };
            imports.insert(path.to_owned(), names.insert_full(found).0);
        }
        parts.push(Part { path: name.into(), ast, imports });
    }
    Ok(parts)
}

pub fn place(ast: &Ast, node: Node<'_>) -> String {
    let source = ast.source();
    format!(
        "{}:{}",
        source.name,
        langyard::Report::new("", &source.text).position(node.span().start)
    )
}

/// The manifest as a package has it, without what is true only of this machine.
pub fn packed_manifest(project: &Project, entry: &str) -> Outcome<Value> {
    let mut manifest = match &project.manifest_path {
        Some(path) => {
            serde_json::from_str(&disk::read_text(path)?).context(|| path.display().to_string())?
        }
        None => serde_json::Map::from_iter([(
            "name".to_owned(),
            json!(Path::new(entry).file_stem().and_then(|it| it.to_str())),
        )]),
    };
    manifest.retain(|key, _| !matches!(&**key, "registry" | "grammars" | "clbin"));
    manifest.insert("entry".to_owned(), entry.into());
    Ok(manifest.into())
}

/// The bytes of the package that is to be saved as `out`, and warnings. The same files give the same
/// bytes, wherever they lie. `included` are the files to pack although they seem private.
pub fn build(
    project: &Project,
    grammar: &Grammar,
    entry: &Path,
    out: &Path,
    included: &[PathBuf],
    compiled: Option<Vec<u8>>,
) -> Outcome<(Vec<u8>, Vec<Diagnostic>)> {
    let (parts, root) = (parts(project, grammar, entry, |_, _| false)?, project.real_root()?);
    let names: Vec<String> =
        (0..).zip(&parts).map(|(index, part)| portable_name(&root, index, &part.path)).collect();
    let mut private = Private::new(&root, included)?;
    let warnings = private.warnings_for_sources(project, &parts);
    let mut assets = Assets::new(private, [&project.output_folder(), out])?;
    let mut links = Links::new();
    for (part, name) in parts.iter().zip(&names) {
        assets.add_those_of(&part.ast)?;
        links.insert(
            name.clone(),
            part.imports.iter().map(|(path, &it)| (path.clone(), names[it].clone())).collect(),
        );
    }
    let mut entries = assets.entries;
    for (part, name) in parts.iter().zip(&names) {
        let mut json = Vec::new();
        part.ast.renamed(name).write_compact_json(&mut json).expect("a vector takes any bytes");
        if entries.insert(format!("{name}.ast.json"), json).is_some() {
            return fail(format!("two files of the package would be called {name}.ast.json"));
        }
    }
    let mut manifest = packed_manifest(project, &names[0])?;
    manifest["imports"] = json!(links);
    if let Some(bytes) = compiled {
        manifest["clbin"] = COMPILED_IN_PACKAGE.into();
        if entries.insert(COMPILED_IN_PACKAGE.to_owned(), bytes).is_some() {
            return fail(format!("two files of the package would be called {COMPILED_IN_PACKAGE}"));
        }
    }
    entries.insert(MANIFEST.to_owned(), disk::pretty_json(&manifest));
    Ok((archive::pack(entries)?, [warnings, assets.warnings].concat()))
}

/// What a package or a `.clbin` calls its module number `index`, which lies at `path`. `root` is the
/// real path of the project. Nothing in the name is true only of this machine.
pub(crate) fn portable_name(root: &Path, index: usize, path: &Path) -> String {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let outside =
        || Path::new("external").join(index.to_string()).join(path.file_name().unwrap_or_default());
    let real = here.join(path);
    disk::with_slashes(&real.strip_prefix(root).map_or_else(|_| outside(), Path::to_owned))
}
