//! What a `.clbin` has beside its code: a description in JSON, and last a checksum of all before it.

use std::collections::BTreeMap;

use langyard_runtime::Sandbox;
use serde::{Deserialize, Serialize};
use wasm_encoder::{CustomSection, Module, Section};
use wasmparser::{Parser, Payload};

/// It covers the description, the exports and imports, and the bytes in which values pass.
pub const VERSION: u32 = 1;
/// That of a file with a sandbox, so that a reader which would ignore the sandbox refuses the file.
const SANDBOX_VERSION: u32 = 2;
/// That of a file in which the values of extensions pass.
pub const EXTENSION_VERSION: u32 = 3;

// Stored modules and loaders rely on these numbers.
const _: () = {
    use crate::support::constant::*;
    assert!(matches!([VOID, NULL, BOOL, INT, FLOAT], [1, 2, 3, 4, 5]));
    assert!(matches!([STRING, ARRAY, TUPLE, RECORD, HIDDEN, EXTENSION], [6, 7, 8, 9, 18, 19]));
    assert!(matches!([RUN, RUN_WITHOUT_MAIN, CALL, GET], [0, 1, 2, 3]));
    assert!(matches!([NOTHING, THE_VALUE, STATUS, STATUS_AND_TEXT], [0, 1, 2, 3]));
    assert!(matches!([WAITING, TOO_DEEP, OUT_OF_MEMORY], [1, 3, 4]));
};

const DESCRIPTION: &str = "langyard";
const CHECKSUM: &str = "langyard.crc32";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub version: u32,
    /// For tracebacks. The entry comes first.
    pub files: Vec<File>,
    /// The file, the start and the end of each, from the number 1 on.
    pub sites: Vec<[u32; 3]>,
    /// The index of each that the entry declares at its top.
    pub variables: BTreeMap<String, u32>,
    pub parameters: Vec<String>,
    pub runs_main: bool,
    pub prints_value: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_tail_calls: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Sandbox>,
    /// The site where a value of an extension first comes in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extension: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub decimal_input: bool,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

pub fn finish(module: Module, description: &Description) -> Vec<u8> {
    append(module.finish(), description)
}

/// The same program, with its description changed.
pub fn amend(bytes: &[u8], change: impl FnOnce(&mut Description)) -> Result<Vec<u8>, String> {
    let mut description = describe(bytes)?;
    change(&mut description);
    if description.sandbox.is_some() {
        description.version = description.version.max(SANDBOX_VERSION);
    }
    let sections = Parser::new(0).parse_all(bytes).map_while(Result::ok);
    let before = sections
        .take_while(|it| !matches!(it, Payload::CustomSection(it) if it.name() == DESCRIPTION));
    let end = before.filter_map(|it| it.as_section()).last().map_or(0, |(_, range)| range.end);
    Ok(append(bytes[..end].to_vec(), &description))
}

fn append(mut bytes: Vec<u8>, description: &Description) -> Vec<u8> {
    let json = serde_json::to_vec(description).expect("its keys are strings");
    CustomSection { name: DESCRIPTION.into(), data: json.into() }.append_to(&mut bytes);
    CustomSection { name: CHECKSUM.into(), data: [0; 4][..].into() }.append_to(&mut bytes);
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Or why the bytes cannot be run.
pub fn describe(bytes: &[u8]) -> Result<Description, String> {
    let damaged = || "it is damaged".to_owned();
    let mut sections = Parser::new(0).parse_all(bytes).map_while(Result::ok);
    let json = sections.find_map(|section| match section {
        Payload::CustomSection(it) if it.name() == DESCRIPTION => Some(it.data()),
        _ => None,
    });
    let json = json.ok_or("it is damaged, or is no program that langyard has compiled")?;
    let Header { version } = serde_json::from_slice(json).map_err(|_| damaged())?;
    let latest = EXTENSION_VERSION;
    if !(1..=latest.into()).contains(&version) {
        return Err(format!(
            "it has the format version {version}, and this langyard reads {latest}: update langyard"
        ));
    }
    bytes
        .split_last_chunk()
        .filter(|(rest, sum)| crc32fast::hash(rest).to_le_bytes() == **sum)
        .ok_or_else(damaged)?;
    serde_json::from_slice(json).map_err(|_| damaged())
}

/// The group and the name of each import.
pub fn imports(bytes: &[u8]) -> impl Iterator<Item = (&str, &str)> {
    let section = Parser::new(0).parse_all(bytes).map_while(Result::ok).find_map(|it| match it {
        Payload::ImportSection(imports) => Some(imports.into_imports()),
        _ => None,
    });
    section.into_iter().flatten().map_while(Result::ok).map(|it| (it.module, it.name))
}
