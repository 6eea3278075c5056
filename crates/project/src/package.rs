//! `.clsapp` and `.clslib` files: a manifest, the AST of each module, and the assets.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use indexmap::IndexSet;
use langyard::ast::{Kind, Node, Slot};
use langyard::{Ast, Diagnostic, Grammar, Host, Imports};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::archive::{self, Entries};
use crate::compiled::IN_PACKAGE;
use crate::{Context, Manifest, Origin, Outcome, Project, Sources, disk, fail, files};

pub const MANIFEST: &str = "cls.json";

pub struct Package {
    pub manifest: Manifest,
    /// The name of the module that it starts from.
    pub entry: String,
    imports: Links,
    /// The name of its `.clbin`.
    compiled: Option<String>,
    pub(crate) entries: Entries,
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
pub(crate) struct Part {
    pub path: PathBuf,
    pub ast: Ast,
    /// By path, the index of each part that it imports.
    pub imports: BTreeMap<String, usize>,
}

impl Package {
    pub fn is_package(path: &Path) -> bool {
        path.extension().is_some_and(|it| {
            it.eq_ignore_ascii_case("clsapp") || it.eq_ignore_ascii_case("clslib")
        })
    }

    pub fn open(path: &Path) -> Outcome<Self> {
        let refused = || format!("{} cannot be used", path.display());
        let entries = archive::unpack(&archive::read_file(path)?).context(refused)?;
        let json = entries.get(MANIFEST).ok_or("it has no manifest").context(refused)?;
        let Header { entry, imports, clbin: compiled } =
            serde_json::from_slice(json).context(refused)?;
        Ok(Self {
            manifest: serde_json::from_slice(json).context(refused)?,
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
pub(crate) fn parts(
    project: &Project,
    grammar: &Grammar,
    entry: &Path,
    is_left_out: impl Fn(&str, &Path) -> bool,
) -> Outcome<Vec<Part>> {
    let sources = Sources::new(project, Origin::Files(grammar.clone()));
    let mut names = IndexSet::from([sources.identify(&entry.to_string_lossy())]);
    let mut parts = Vec::new();
    while let Some(name) = names.get_index(parts.len()).cloned() {
        let (ast, mut imports) = (sources.load(&name)?, BTreeMap::new());
        if !ast.errors().is_empty() {
            Host::new().compile(&ast)?;
        }
        for node in ast.root().descendants() {
            let Some(Slot::Text(path)) = node.slot("path") else { continue };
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

pub(crate) fn place(ast: &Ast, node: Node<'_>) -> String {
    let source = ast.source();
    format!(
        "{}:{}",
        source.name,
        langyard::Report::new("", &source.text).position(node.span().start)
    )
}

/// The manifest as a package has it, without what is true only of this machine.
pub(crate) fn packed_manifest(project: &Project, entry: &str) -> Outcome<Value> {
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

/// Packages a program, and returns warnings. The same files give the same bytes, wherever they lie.
pub fn build(
    project: &Project,
    grammar: &Grammar,
    entry: &Path,
    out: &Path,
    compiled: Option<Vec<u8>>,
) -> Outcome<Vec<Diagnostic>> {
    let mut warnings = Vec::new();
    let parts = parts(project, grammar, entry, |_, _| false)?;
    let real =
        |path: &Path| path.canonicalize().context(|| format!("cannot read {}", path.display()));
    let root = real(&project.folder())?;
    let name = |(index, part): (usize, &Part)| {
        let outside = || {
            Path::new("external")
                .join(index.to_string())
                .join(part.path.file_name().unwrap_or_default())
        };
        Ok(disk::with_slashes(
            &real(&part.path)?.strip_prefix(&root).map_or_else(|_| outside(), Path::to_owned),
        ))
    };
    let names = parts.iter().enumerate().map(name).collect::<Outcome<Vec<String>>>()?;
    let folder = Dir::open_ambient_dir(&root, cap_std::ambient_authority())
        .context(|| "cannot read the project".to_owned())?;
    let left_out = [project.output_folder().as_path(), out].map(|path| {
        let path = std::path::absolute(path).unwrap_or_default();
        disk::with_slashes(path.strip_prefix(&root).unwrap_or(&path))
    });
    let (mut assets, mut links) =
        (Assets { folder, left_out, entries: Entries::new(), size: 0 }, Links::new());
    for (part, name) in parts.iter().zip(&names) {
        for (node, asset) in assets_of(&part.ast) {
            if files::inside(asset).is_ok_and(|path| path.is_empty()) {
                let warning = Diagnostic::warning(
                    node.span(),
                    "this names the whole project, which is not packed",
                );
                let mut warning = warning
                    .with_help("put the assets in a folder, and name that: `res://assets/…`");
                warning.source = Some(part.ast.source().clone().into());
                warnings.push(warning);
                continue;
            }
            let added = files::inside(asset).and_then(|path| assets.add(&path));
            added.context(|| format!("{}: cannot pack `res://{asset}`", place(&part.ast, node)))?;
        }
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
        manifest["clbin"] = IN_PACKAGE.into();
        if entries.insert(IN_PACKAGE.to_owned(), bytes).is_some() {
            return fail(format!("two files of the package would be called {IN_PACKAGE}"));
        }
    }
    entries.insert(MANIFEST.to_owned(), disk::pretty_json(&manifest));
    disk::save(out, &archive::pack(entries)?).map(|()| warnings)
}

/// The paths that follow `res://`. A template that begins so names the folder that it has come to.
pub(crate) fn assets_of(ast: &Ast) -> Vec<(Node<'_>, &str)> {
    fn path(node: Node<'_>) -> Option<&str> {
        let Some(Slot::Text(text)) = node.slot("value").filter(|_| node.kind() == Kind::String)
        else {
            return None;
        };
        text.strip_prefix("res://")
    }
    let named = ast.root().descendants().flat_map(|parent| {
        parent.children().filter_map(move |node| match (path(node)?, parent.kind()) {
            (start, Kind::Template) => {
                Some((node, start.rsplit_once('/').map_or("", |(folder, _)| folder)))
            }
            (whole, _) => Some((node, whole)),
        })
    });
    named.collect()
}

struct Assets {
    folder: Dir,
    /// The folder for output, and the package itself.
    left_out: [String; 2],
    entries: Entries,
    size: u64,
}

impl Assets {
    fn add(&mut self, asset: &str) -> io::Result<()> {
        let mut due = vec![asset.to_owned()];
        while let Some(path) = due.pop() {
            let on_disk = Path::new(".").join(&path);
            let metadata = self.folder.metadata(&on_disk)?;
            if metadata.is_file() && !self.entries.contains_key(&path) {
                let bytes =
                    disk::read_file(self.folder.open(&on_disk)?.into_std(), archive::LARGEST)?;
                self.size += bytes.len() as u64;
                if self.size > archive::LARGEST {
                    return Err(disk::too_large(archive::LARGEST));
                }
                self.entries.insert(path, bytes);
            } else if metadata.is_dir() {
                if path != asset && self.folder.symlink_metadata(&on_disk)?.is_symlink() {
                    return Err(io::Error::other(format!("{path} is a link to a folder")));
                }
                let before = due.len();
                for entry in self.folder.read_dir(&on_disk)? {
                    let name = entry?.file_name();
                    let inner = disk::with_slashes(&Path::new(&path).join(&name));
                    // Hidden files are a project's history and its secrets.
                    let is_hidden = name.to_string_lossy().starts_with('.');
                    due.extend(Some(inner).filter(|it| !is_hidden && !self.left_out.contains(it)));
                }
                self.entries.extend((due.len() == before).then(|| (path + "/", Vec::new())));
            }
        }
        Ok(())
    }
}
