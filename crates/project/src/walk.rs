//! The files in a folder, and which of them git ignores.
//!
//! What is checked or renamed must be the same for everybody, so a walk reads only the project's own
//! `.gitignore` files. What is packed goes to other people, so there every rule of git counts.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, IncrementalIgnore, WalkBuilder, WalkState};

use crate::Project;

const IGNORE_FILE: &str = ".gitignore";

/// What lies below a folder, less what is hidden and what its project ignores.
pub struct Walk {
    builder: WalkBuilder,
    /// The folder, as it was named and as it is walked.
    named: PathBuf,
    real: PathBuf,
}

impl Walk {
    pub fn new(folder: &Path) -> Self {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let mut builder = WalkBuilder::new(&real);
        // With `git_ignore`, the files of all the folders above would be read.
        builder.standard_filters(false).hidden(true).add_custom_ignore_filename(IGNORE_FILE);
        if let Some((root, _)) = Project::root_of(&real) {
            let above: Vec<&Path> =
                real.ancestors().skip(1).take_while(|it| it.starts_with(root)).collect();
            // The last one that is added wins.
            for folder in above.into_iter().rev().filter(|it| it.join(IGNORE_FILE).is_file()) {
                // Git too passes over a line that is no pattern.
                _ = builder.current_dir(folder).add_ignore(folder.join(IGNORE_FILE));
            }
        }
        Self { builder, named: folder.to_owned(), real }
    }

    pub fn max_depth(mut self, depth: Option<usize>) -> Self {
        self.builder.max_depth(depth);
        self
    }

    pub fn without_folders(mut self, names: &'static [&str]) -> Self {
        self.builder.filter_entry(|entry| {
            names.iter().all(|&name| entry.file_name() != name) || !entry.path().is_dir()
        });
        self
    }

    /// The files in order, found on all cores, and what could not be read.
    pub fn files(&self) -> Vec<Result<PathBuf, String>> {
        let (sender, receiver) = mpsc::channel();
        self.builder.build_parallel().run(|| {
            Box::new(|entry| {
                _ = match entry {
                    Ok(entry) if entry.path().is_file() => sender.send(Ok(self.as_named(&entry))),
                    Ok(_) => Ok(()),
                    Err(error) => sender.send(Err(error.to_string())),
                };
                WalkState::Continue
            })
        });
        let mut files: Vec<_> = receiver.try_iter().collect();
        files.sort();
        files
    }

    /// The files, folders and links one by one, each with whether it is a file.
    pub fn entries(&self) -> impl Iterator<Item = (PathBuf, bool)> {
        let is_file = |entry: &DirEntry| entry.file_type().is_some_and(|it| it.is_file());
        self.builder.build().flatten().map(move |entry| (self.as_named(&entry), is_file(&entry)))
    }

    fn as_named(&self, entry: &DirEntry) -> PathBuf {
        match entry.path().strip_prefix(&self.real) {
            Ok(inside) if entry.depth() > 0 => self.named.join(inside),
            _ => self.named.clone(),
        }
    }
}

/// All that git ignores in the repository around a project, or in the project if there is none.
pub struct GitIgnores(IncrementalIgnore);

impl GitIgnores {
    /// `root` is the real path of the project.
    pub fn around(root: &Path) -> Self {
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let top = repository.unwrap_or(root);
        let mut builder = WalkBuilder::new(top);
        builder.standard_filters(false).require_git(false).current_dir(top);
        builder.git_ignore(true).git_exclude(true).git_global(repository.is_some());
        Self(builder.build_matchers().swap_remove(0))
    }

    /// `path` is absolute. A link counts as ignored if what it leads to is.
    pub fn has(&mut self, path: &Path, is_folder: bool) -> bool {
        [path.to_owned()].into_iter().chain(path.canonicalize()).any(|path| {
            let inside = self.0.normalize(path);
            inside.is_some_and(|inside| self.0.matched(inside, is_folder).is_ignore())
        })
    }
}
