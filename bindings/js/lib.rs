//! The files of the npm package that generated parsers, loaders and the playground have too.
//!
//! `npm run wasm:build` makes those in `wasm`. They are checked in, so that Cargo needs neither a
//! second toolchain nor Node.
//!
//! This crate is internal to `langyard` and may change in any release.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("src/", $name)))),*] };
}

pub const PARSER_FILES: [(&str, &str); 4] = files!("fast.js" "parser.js" "port.js" "tree.js");

/// The types that all generated parsers have.
pub const PARSER_TYPES: &str =
    concat!(include_str!("src/parser.d.txt"), include_str!("src/syntax.d.ts"));

/// An ES module whose default export is [`packed_core`].
pub const CORE_MODULE: &str = include_str!("wasm/core.js");

/// Those of the crates in the two modules.
pub const LICENSES: &str = include_str!("wasm/licenses.txt");

/// The whole core as WebAssembly, gzipped and in base 64.
pub fn packed_core() -> &'static str {
    CORE_MODULE.split('"').nth(1).expect("it exports a string")
}

/// The module that recovers from errors, in base 64. A parser starts it without waiting, which rules
/// out the decompression that browsers have.
pub fn recovery() -> String {
    let (packed, mut module) = (include_bytes!("wasm/recovery.wasm.gz"), Vec::new());
    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut module).expect("it is whole");
    BASE64_STANDARD.encode(module)
}
