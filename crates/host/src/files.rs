//! What stands behind the module `fs`: the system's files, and the protocols such as `app://`.
//!
//! A protocol's root is opened as a handle, through which not even a symbolic link leads outside.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use langyard::Files;
use langyard_packages::{Libraries, Origin, Package};
use langyard_project::{Project, Sandbox, disk};
use langyard_replace::{Destination, replace, replace_under};

pub struct Disk {
    root: PathBuf,
    entry_folder: PathBuf,
    package: Option<Arc<Package>>,
    libraries: Arc<Libraries>,
    is_allowed: bool,
    flush: Flush,
}

/// Writes out what a program has printed so far.
pub type Flush = Box<dyn Fn() -> io::Result<()> + Send + Sync>;

enum Place<'a> {
    Plain(&'a Path),
    Confined(Dir, PathBuf),
    /// With a path that has no dots left.
    Packed(Arc<Package>, String),
}

impl Disk {
    pub fn new(
        project: &Project,
        origin: &Origin,
        libraries: Arc<Libraries>,
        flush: Flush,
    ) -> Self {
        let is_allowed = project.manifest.allows_files();
        let package =
            if let Origin::Package(package) = origin { Some(package.clone()) } else { None };
        let entry = project.manifest_path.as_ref().map(|_| project.entry()).unwrap_or_default();
        let entry_folder = Path::new(".").join(entry.parent().unwrap_or(&entry));
        Self { root: project.folder(), entry_folder, package, libraries, is_allowed, flush }
    }

    fn allow(&self) -> io::Result<()> {
        if self.is_allowed { Ok(()) } else { Err(io::Error::other(Sandbox::forbids("allowFs"))) }
    }

    fn place<'a>(&'a self, path: &'a str, is_changed: bool) -> io::Result<Place<'a>> {
        self.allow()?;
        let Some((protocol, rest)) = path.split_once("://") else {
            return Ok(Place::Plain(path.as_ref()));
        };
        let rest = disk::path_inside(rest)?;
        let root = match (protocol, &self.package) {
            ("res", _) if is_changed => return Err(io::Error::other("res:// can only be read")),
            ("res", _) if let Some(library) = self.library_with(&rest) => {
                return Ok(Place::Packed(library, rest));
            }
            ("res", Some(package)) => return Ok(Place::Packed(package.clone(), rest)),
            ("res", None) => self.root.clone(),
            ("app", _) => ".".into(),
            ("project", _) => self.entry_folder.clone(),
            ("tmp", _) => std::env::temp_dir(),
            ("user", _) => std::env::home_dir()
                .ok_or_else(|| io::Error::other("there is no home directory"))?,
            _ => return Err(io::Error::other(format!("there is no protocol `{protocol}`"))),
        };
        Ok(Place::Confined(
            Dir::open_ambient_dir(root, cap_std::ambient_authority())?,
            Path::new(".").join(rest),
        ))
    }

    /// A loaded library that has an asset which the program itself lacks.
    fn library_with(&self, path: &str) -> Option<Arc<Package>> {
        let has = |package: &Package| {
            package.entries.contains_key(path) || list_packed(package, path).is_ok()
        };
        let is_own = || self.package.as_deref().map_or_else(|| self.root.join(path).exists(), has);
        self.libraries.open().values().find(|library| has(library) && !is_own()).cloned()
    }

    /// Whether it is a folder, if it exists.
    fn kind(&self, path: &str) -> io::Result<Option<bool>> {
        let found = match self.place(path, false)? {
            Place::Plain(path) => path.metadata().map(|it| it.is_dir()),
            Place::Confined(root, path) => root.metadata(path).map(|it| it.is_dir()),
            Place::Packed(package, path) if package.entries.contains_key(&path) => Ok(false),
            Place::Packed(package, path) => list_packed(&package, &path).map(|_| true),
        };
        match found {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<String> {
        match self.place(path, false)? {
            Place::Plain(path) => disk::text_of(File::open(path)?),
            Place::Confined(root, path) => disk::text_of(root.open(path)?.into_std()),
            Place::Packed(package, path) => {
                disk::decode(package.entries.get(&path).ok_or_else(not_packed)?)
            }
        }
    }

    fn write(&self, path: &str, text: &str) -> io::Result<()> {
        match self.place(path, true)? {
            Place::Plain(path) => {
                // It may be standard output, where what has been printed comes first.
                if !matches!(Destination::of(path), Destination::File(_)) {
                    (self.flush)()?;
                }
                replace(path, text.as_bytes(), false)
            }
            Place::Confined(root, inside) => {
                let protocol = path.split_inclusive(':').next().unwrap_or(path);
                replace_confined(&root, protocol, &inside, text)
            }
            Place::Packed(..) => unreachable!("it is not changed"),
        }
    }

    fn exists(&self, path: &str) -> io::Result<bool> {
        Ok(self.kind(path)?.is_some())
    }

    fn is_folder(&self, path: &str) -> io::Result<bool> {
        Ok(self.kind(path)? == Some(true))
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let text = |name: std::ffi::OsString| name.to_string_lossy().into_owned();
        match self.place(path, false)? {
            Place::Plain(path) => {
                path.read_dir()?.map(|entry| Ok(text(entry?.file_name()))).collect()
            }
            Place::Confined(root, path) => {
                root.read_dir(path)?.map(|entry| Ok(text(entry?.file_name()))).collect()
            }
            Place::Packed(package, path) => list_packed(&package, &path),
        }
    }

    fn make_folder(&self, path: &str) -> io::Result<()> {
        match self.place(path, true)? {
            Place::Plain(path) => fs::create_dir_all(path),
            Place::Confined(root, path) => root.create_dir_all(path),
            Place::Packed(..) => unreachable!("it is not changed"),
        }
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        match self.place(path, true)? {
            // The system would empty such a folder, and only then refuse to remove it.
            Place::Plain(path) if path.file_name().is_none() => {
                Err(io::Error::other("the path must end in a name"))
            }
            // A slash at the end would lead through a link.
            Place::Plain(path) => match path.components().as_path() {
                path if path.symlink_metadata()?.is_dir() => fs::remove_dir_all(path),
                path => fs::remove_file(path),
            },
            Place::Confined(_, path) if path == Path::new(".") => {
                Err(io::Error::other("a protocol's root cannot be removed"))
            }
            Place::Confined(root, path) if root.symlink_metadata(&path)?.is_dir() => {
                root.remove_dir_all(path)
            }
            Place::Confined(root, path) => root.remove_file(path),
            Place::Packed(..) => unreachable!("it is not changed"),
        }
    }

    fn current_folder(&self) -> io::Result<String> {
        self.allow()?;
        Ok(std::env::current_dir()?.to_string_lossy().into_owned())
    }
}

fn not_packed() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "the package has no such file")
}

fn list_packed(package: &Package, folder: &str) -> io::Result<Vec<String>> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let below =
        package.entries.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
    let mut names: Vec<String> =
        below.filter_map(|path| path.split('/').next()).map(str::to_owned).collect();
    if names.is_empty() {
        return Err(not_packed());
    }
    names.retain(|name| !name.is_empty());
    names.dedup();
    Ok(names)
}

/// The same as [`replace`], and makes the folders above the file.
fn replace_confined(root: &Dir, protocol: &str, path: &Path, text: &str) -> io::Result<()> {
    let real = match root.canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            path.parent().map_or(Ok(()), |folder| root.create_dir_all(folder))?;
            path.to_owned()
        }
        real => real?,
    };
    replace_under(root, protocol.as_ref(), &real, text.as_bytes(), false)
}
