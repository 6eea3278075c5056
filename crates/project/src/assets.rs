//! The files that a program names with `res://`, as they go into its package.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use langyard::ast::{Kind, Node, Slot};
use langyard::{Ast, Diagnostic};

use crate::archive::{self, Entries};
use crate::walk::GitIgnores;
use crate::{Context, Outcome, disk, files, package};

pub struct Assets<'a> {
    pub entries: Entries,
    pub warnings: Vec<Diagnostic>,
    root: &'a Path,
    folder: Dir,
    /// The folder for output, and the package itself.
    outputs: [String; 2],
    ignores: GitIgnores,
    /// What is packed although git ignores it, from the root.
    included: &'a [PathBuf],
    /// The ignored paths that have had their warning.
    reported: BTreeSet<String>,
    size: u64,
}

impl<'a> Assets<'a> {
    /// `root` is the real path of the project.
    pub fn new(root: &'a Path, outputs: [&Path; 2], included: &'a [PathBuf]) -> Outcome<Self> {
        let folder = Dir::open_ambient_dir(root, cap_std::ambient_authority())
            .context(|| "cannot read the project".to_owned())?;
        let outputs = outputs.map(|path| {
            let path = std::path::absolute(path).unwrap_or_default();
            disk::with_slashes(path.strip_prefix(root).unwrap_or(&path))
        });
        Ok(Self {
            entries: Entries::new(),
            warnings: Vec::new(),
            root,
            folder,
            outputs,
            ignores: GitIgnores::around(root),
            included,
            reported: BTreeSet::new(),
            size: 0,
        })
    }

    pub fn add_those_of(&mut self, ast: &Ast) -> Outcome {
        for (node, asset) in assets_of(ast) {
            let doing = || format!("{}: cannot pack `res://{asset}`", package::place(ast, node));
            let warning = |message: String, help: String| {
                let mut warning = Diagnostic::warning(node.span(), message).with_help(help);
                warning.source = Some(ast.source().clone().into());
                warning
            };
            let path = files::inside(asset).context(doing)?;
            if path.is_empty() {
                self.warnings.push(warning(
                    "this names the whole project, which is not packed".to_owned(),
                    "put the assets in a folder, and name that: `res://assets/…`".to_owned(),
                ));
                continue;
            }
            let mut ignored = self.add(&path).context(doing)?;
            ignored.retain(|path| self.reported.insert(path.clone()));
            self.warnings.extend(ignored.into_iter().map(|path| {
                warning(
                    format!("`{path}` is left out of the package, since git ignores it"),
                    format!("to pack it all the same, build with `--include {path}`"),
                )
            }));
        }
        Ok(())
    }

    /// Returns what it has left out because git ignores it.
    fn add(&mut self, asset: &str) -> io::Result<BTreeSet<String>> {
        let mut ignored = BTreeSet::new();
        self.folder.metadata(Path::new(".").join(asset))?;
        if self.is_ignored(asset) {
            return Ok([asset.to_owned()].into());
        }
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
                    if name.to_string_lossy().starts_with('.') || self.outputs.contains(&inner) {
                        continue;
                    }
                    match self.is_ignored(&inner) {
                        true => _ = ignored.insert(inner),
                        false => due.push(inner),
                    }
                }
                self.entries.extend((due.len() == before).then(|| (path + "/", Vec::new())));
            }
        }
        Ok(ignored)
    }

    fn is_ignored(&mut self, path: &str) -> bool {
        let path = self.root.join(path);
        // The way to what is included may lead through an ignored folder.
        let mut included = self.included.iter().map(|it| self.root.join(it));
        !included.any(|it| path.starts_with(&it) || it.starts_with(&path))
            && self.ignores.has(&path, path.is_dir())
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
