//! Projects: manifests, the modules and files that programs reach, packages and dependencies.
//!
//! This crate is internal to `langyard` and may change in any release. It builds on the public API,
//! and knows nothing of terminals or of any one language.

mod archive;
mod compiled;
pub mod dependencies;
mod disk;
mod files;
mod http;
pub mod languages;
mod manifest;
mod package;
mod sources;
pub mod type_map;

use std::sync::Arc;

use langyard::{Error, Grammar, Host};

pub use compiled::{compile, is_compiled, read_compiled};
pub use disk::{read_text, replace_file, save};
pub use manifest::{MANIFEST_NAMES, Manifest, Project};
pub use package::{Package, build};
pub use sources::Sources;

pub type Outcome<T = ()> = Result<T, Error>;

/// Where the code of a program comes from.
#[derive(Clone)]
pub enum Origin {
    /// Files in this language.
    Files(Grammar),
    Package(Arc<Package>),
    /// A `.clbin`, which has all its modules inside.
    Compiled,
}

/// Gives `host` the imports, the files and the network of a program, as far as the sandbox allows.
pub fn equip(host: Host, project: &Project, origin: Origin) -> Host {
    let sandbox = project.manifest.interpreter.sandbox.as_ref();
    let sources = Sources::new(project, origin.clone());
    let host =
        host.files(files::Disk::new(project, &origin, sources.libraries.clone())).imports(sources);
    match sandbox.is_none_or(|it| it.allow_net) {
        true => host.network(http::send),
        false => host.network(|_| async { Err(manifest::forbidden("allowNet")) }),
    }
}

fn fail<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Error::new(message))
}

/// Says what was being done when an error came.
trait Context<T> {
    fn context(self, doing: impl FnOnce() -> String) -> Outcome<T>;
}

impl<T, E: std::fmt::Display> Context<T> for Result<T, E> {
    fn context(self, doing: impl FnOnce() -> String) -> Outcome<T> {
        self.map_err(|why| Error::new(format!("{}: {why}", doing())))
    }
}
