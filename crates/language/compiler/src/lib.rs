//! The core to WebAssembly, and the host that runs that.
//!
//! A whole program, with all that it imports, becomes one module: `units` gathers the files, `emit`
//! compiles them, and `link` adds what they need of the library in `support/`. A value is a tag and
//! a word, and where its kinds are known, less.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of the
//! common AST.

mod code;
mod data;
mod emit;
pub mod file;
mod host;
mod kinds;
mod link;
mod support;
mod units;

use langyard_core::Module;
use langyard_syntax::Diagnostic;

pub use host::{Cache, Instance, Program};
pub use units::{Context, Found, Modules};

/// Runs a compiled module in Node or in a browser.
pub const LOADER: &str = include_str!(concat!(env!("OUT_DIR"), "/loader.js"));

/// The same with the name of its `.clbin` written out, which is how bundlers find that file.
pub fn loader_for(file_name: &str) -> String {
    const OF_OWN_NAME: &str = r#"import.meta.url.replace(/\.m?js([?#].*)?$/, ".clbin")"#;
    let escape = |it: char| match it {
        '%' | '#' | '?' | '\\' | '\0'..' ' => format!("%{:02X}", it as u8),
        _ => it.into(),
    };
    let url = format!("./{}", file_name.chars().map(escape).collect::<String>());
    LOADER.replace(OF_OWN_NAME, &serde_json::Value::from(url).to_string())
}

/// The bytes of a `.clbin`. Each error has its source.
pub fn compile(entry: Module, context: &Context<'_>) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let units = units::gather(entry, context)?;
    let compiled = emit::compile(&units, context).map_err(|error| vec![*error])?;
    Ok(link::link(compiled))
}
