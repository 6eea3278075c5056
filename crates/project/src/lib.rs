//! Projects: manifests, the modules and files that programs reach, packages and dependencies.
//!
//! This crate is internal to `langyard` and may change in any release. It builds on the public API,
//! and knows nothing of terminals or of any one language.

mod archive;
mod assets;
mod compiled;
pub mod dependencies;
mod disk;
mod files;
mod http;
pub mod languages;
mod manifest;
mod package;
mod replace;
mod sandbox;
mod sources;
pub mod type_map;
mod walk;

use std::sync::Arc;

use langyard::{Error, Grammar, Host};
use langyard_compiler::file::Sandbox;

pub use archive::{read_file, sha256};
pub use compiled::{
    compile, is_compiled, is_intact_compiled, read_compiled, warnings_for_compiled,
};
pub use disk::{read_text, replace_file, save};
pub use langyard_runtime::redact_url;
pub use manifest::{MANIFEST_NAMES, Manifest, Project};
pub use package::{Package, build};
pub use replace::{Destination, create_folder};
pub use sources::Sources;
pub use walk::Walk;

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
    equip_buffered(host, project, origin, Box::new(|| Ok(())))
}

/// The same for a host that holds back what is printed. `flush` is called before the program writes
/// to a stream such as `/dev/stdout`.
pub fn equip_buffered(host: Host, project: &Project, origin: Origin, flush: files::Flush) -> Host {
    let sources = Sources::new(project, origin.clone());
    let disk = files::Disk::new(project, &origin, sources.libraries.clone(), flush);
    let host = host.files(disk).imports(sources);
    match project.manifest.allows_network() {
        true => host.network(http::send),
        false => host.network(|_| async { Err(Sandbox::forbids("allowNet")) }),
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
