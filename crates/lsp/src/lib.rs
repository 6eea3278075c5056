//! The Language Server Protocol, version 3.17, over the answers of `langyard-ide`.
//!
//! One thread reads, and one does all else in the order of arrival. Diagnostics wait until no
//! message does, so a burst of keystrokes is checked once.
//!
//! This crate is internal to `langyard` and may change in any release.

mod changes;
mod client;
mod diagnostics;
mod documents;
mod fixes;
mod formatting;
mod lines;
mod names;
mod server;
mod syntax;
mod unicode;
mod wire;

use std::io::{self, BufReader, Read, Write};

use langyard::Host;
use langyard_ide::{Named, Workspace};

pub use wire::read_frame;

/// Serves until the client leaves, and returns whether it had asked for a shutdown by then. The
/// `locale` overrides those of manifests and of the editor.
pub fn serve(
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
    host: Host,
    (named, locale): (Option<Named>, Option<String>),
) -> io::Result<bool> {
    let inbox = wire::Inbox::listen(BufReader::new(input));
    let workspace = Workspace::new(host, named, inbox.cancelled());
    server::Server::new(workspace, output, locale).run(&inbox)
}
