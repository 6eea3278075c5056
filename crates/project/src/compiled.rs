//! `.clbin` files, alone and inside packages.

use std::path::Path;

use langyard::{Grammar, Host, Imports};

use crate::{Origin, Outcome, Project, Sources, archive, equip};

/// What a package calls the one that it has.
pub const IN_PACKAGE: &str = "program.clbin";

pub fn is_compiled(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("clbin"))
}

pub fn read_compiled(path: &Path) -> Outcome<Vec<u8>> {
    archive::read_file(path)
}

/// The bytes for a program that is to run with what `host` and its project give.
pub fn compile(host: Host, project: &Project, grammar: &Grammar, entry: &Path) -> Outcome<Vec<u8>> {
    let origin = Origin::Files(grammar.clone());
    let sources = Sources::new(project, origin.clone());
    let ast = sources.load(&sources.identify(&entry.to_string_lossy()))?;
    equip(host, project, origin).to_wasm(&ast)
}
