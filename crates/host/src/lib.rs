//! What a program reaches of the system: its files and the network, within the project's sandbox.
//!
//! This crate is internal to `langyard` and may change in any release.

mod files;
mod http;

use langyard::Host;
use langyard_packages::{Origin, ProgramImports};
use langyard_project::{Project, Sandbox};

pub use http::download;

/// Gives `host` the imports, the files and the network of a program, as far as the sandbox allows.
pub fn equip(host: Host, project: &Project, origin: Origin) -> Host {
    equip_buffered(host, project, origin, Box::new(|| Ok(())))
}

/// The same for a host that holds back what is printed. `flush` is called before the program writes
/// to a stream such as `/dev/stdout`.
pub fn equip_buffered(host: Host, project: &Project, origin: Origin, flush: files::Flush) -> Host {
    let imports = ProgramImports::new(project, &origin);
    let disk = files::Disk::new(project, &origin, imports.libraries.clone(), flush);
    let host = host.files(disk).imports(imports);
    match project.manifest.allows_network() {
        true => host.network(http::send),
        false => host.network(|_| async { Err(Sandbox::forbids("allowNet")) }),
    }
}
