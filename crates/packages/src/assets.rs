//! The files that a program names with `res://`, as they go into its package, and what is too
//! private to go there unasked.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use langyard::ast::{Kind, Node, Slot};
use langyard::{Ast, Diagnostic};
use langyard_project::{Context, GitIgnores, Outcome, Project, disk, installed};

use crate::archive::{self, Entries};
use crate::package::{self, Part};

pub struct Assets<'a> {
    pub entries: Entries,
    pub warnings: Vec<Diagnostic>,
    folder: Dir,
    /// The folder for output, and the package itself.
    outputs: [String; 2],
    private: Private<'a>,
    /// The private paths that have had their warning.
    reported: BTreeSet<String>,
    size: u64,
}

/// Tells which of a project's files its author may not mean to pass on.
pub struct Private<'a> {
    root: &'a Path,
    ignores: GitIgnores,
    /// What is passed on all the same.
    included: Vec<PathBuf>,
}

impl<'a> Private<'a> {
    /// `root` is the real path of the project, from which `included` are named.
    pub fn new(root: &'a Path, included: &[PathBuf]) -> Outcome<Self> {
        let normal = |path: &PathBuf| -> io::Result<PathBuf> {
            let whole = root.join(path);
            whole.metadata()?;
            // A link is named by itself, and not by what it leads to.
            match (whole.parent(), whole.file_name()) {
                (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
                _ => whole.canonicalize(),
            }
        };
        let included = included.iter().map(|path| {
            normal(path)
                .context(|| format!("cannot include {}, from the project's root", path.display()))
        });
        Ok(Self {
            root,
            ignores: GitIgnores::around(root),
            included: included.collect::<Outcome<_>>()?,
        })
    }

    /// Why a path from the root is private, if it is.
    pub fn reason(&mut self, path: &str) -> Option<&'static str> {
        let whole = self.root.join(path);
        // The way to what is included may lead through an ignored folder.
        if self.included.iter().any(|it| whole.starts_with(it) || it.starts_with(&whole)) {
            return None;
        }
        if self.ignores.has(&whole, whole.is_dir()) {
            return Some("git ignores it");
        }
        let real = whole.canonicalize().ok()?;
        let mut hidden = real
            .strip_prefix(self.root)
            .ok()?
            .iter()
            .filter(|it| it.to_string_lossy().starts_with('.'));
        hidden
            .any(|name| Path::new(path).iter().all(|it| it != name))
            .then_some("it leads to a hidden file")
    }

    /// The imported sources that git ignores, but for those of installed packages. If it ignores the
    /// entry too, that says nothing about the others.
    pub fn sources<'p>(&mut self, project: &Project, parts: &'p [Part]) -> Vec<(&'p Part, String)> {
        let mut ignored = |part: &'p Part| {
            let real = part.path.canonicalize().ok()?;
            let path =
                real.strip_prefix(self.root).map_or(real.display().to_string(), disk::with_slashes);
            self.reason(&path).map(|_| (part, path))
        };
        if parts.first().and_then(&mut ignored).is_some() {
            return Vec::new();
        }
        let own = parts.iter().filter(|it| !installed::is_installed(project, &it.path));
        own.filter_map(ignored).collect()
    }

    /// A program cannot do without those, so they are packed.
    pub fn warnings_for_sources(&mut self, project: &Project, parts: &[Part]) -> Vec<Diagnostic> {
        let warn = |(source, path): (&Part, String)| {
            let mut imports = parts.iter().flat_map(|it| {
                langyard_project::imports_of(&it.ast).map(move |import| (it, import))
            });
            let (importer, (node, _)) = imports.find(|(importer, (_, written))| {
                importer.imports.get(*written).is_some_and(|&it| parts[it].path == source.path)
            })?;
            Some(warning(
                &importer.ast,
                node,
                format!("the text of `{path}` is packed, although git ignores it"),
                format!("if it holds no secret, build with `--include {path}`"),
            ))
        };
        self.sources(project, parts).into_iter().filter_map(warn).collect()
    }
}

pub fn warning(ast: &Ast, node: Node<'_>, message: String, help: String) -> Diagnostic {
    let mut warning = Diagnostic::warning(node.span(), message).with_help(help);
    warning.source = Some(ast.source().clone().into());
    warning
}

impl<'a> Assets<'a> {
    pub fn new(private: Private<'a>, outputs: [&Path; 2]) -> Outcome<Self> {
        let root = private.root;
        let folder = Dir::open_ambient_dir(root, cap_std::ambient_authority())
            .context(|| "cannot read the project".to_owned())?;
        let outputs = outputs.map(|path| {
            let path = std::path::absolute(path).unwrap_or_default();
            disk::with_slashes(path.strip_prefix(root).unwrap_or(&path))
        });
        Ok(Self {
            entries: Entries::new(),
            warnings: Vec::new(),
            folder,
            outputs,
            private,
            reported: BTreeSet::new(),
            size: 0,
        })
    }

    pub fn add_those_of(&mut self, ast: &Ast) -> Outcome {
        for (node, asset) in assets_of(ast) {
            let doing = || format!("{}: cannot pack `res://{asset}`", package::place(ast, node));
            let warning = |message, help| warning(ast, node, message, help);
            let path = disk::path_inside(asset).context(doing)?;
            if path.is_empty() {
                self.warnings.push(warning(
                    "this names the whole project, which is not packed".to_owned(),
                    "put the assets in a folder, and name that: `res://assets/…`".to_owned(),
                ));
                continue;
            }
            let mut ignored = self.add(&path).context(doing)?;
            ignored.retain(|path, _| self.reported.insert(path.clone()));
            self.warnings.extend(ignored.into_iter().map(|(path, reason)| {
                warning(
                    format!("`{path}` is left out of the package, since {reason}"),
                    format!("to pack it all the same, build with `--include {path}`"),
                )
            }));
        }
        Ok(())
    }

    /// Returns what it has left out as private, with the reasons.
    fn add(&mut self, asset: &str) -> io::Result<BTreeMap<String, &'static str>> {
        let mut ignored = BTreeMap::new();
        self.folder.metadata(Path::new(".").join(asset))?;
        if let Some(reason) = self.private.reason(asset) {
            return Ok([(asset.to_owned(), reason)].into());
        }
        let mut due = vec![asset.to_owned()];
        while let Some(path) = due.pop() {
            let on_disk = Path::new(".").join(&path);
            let metadata = self.folder.metadata(&on_disk)?;
            if metadata.is_file() && !self.entries.contains_key(&path) {
                let bytes =
                    disk::read_file(self.folder.open(&on_disk)?.into_std(), archive::MAX_BYTES)?;
                self.size += bytes.len() as u64;
                if self.size > archive::MAX_BYTES {
                    return Err(disk::too_large(archive::MAX_BYTES));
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
                    if name.to_string_lossy().starts_with('.') || self.outputs.contains(&inner) {
                        continue;
                    }
                    match self.private.reason(&inner) {
                        Some(reason) => _ = ignored.insert(inner, reason),
                        None => due.push(inner),
                    }
                }
                self.entries.extend((due.len() == before).then(|| (path + "/", Vec::new())));
            }
        }
        Ok(ignored)
    }
}

/// The paths that follow `res://`. A template that begins so names the folder that it has come to.
pub fn assets_of(ast: &Ast) -> Vec<(Node<'_>, &str)> {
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
