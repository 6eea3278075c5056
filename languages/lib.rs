//! The grammars of the bundled languages, and the modules that any grammar can use.
//!
//! This crate is internal to `langyard` and may change in any release.

pub mod defaults;

pub struct Language {
    pub name: &'static str,
    /// The files that it is chosen for, so that choosing a language loads no grammar.
    pub files: &'static [&'static str],
    /// Its path among the [`MODULES`].
    pub root: &'static str,
}

pub const ALL: &[Language] = &[
    Language { name: "cls", files: &["*.clsx"], root: "cls/cls.yard" },
    Language { name: "cls/headers", files: &["*.clsi"], root: "cls/headers.yard" },
    Language { name: "json", files: &["*.json"], root: "json/json.yard" },
    Language { name: "mini", files: &["*.mini"], root: "mini/mini.yard" },
    Language { name: "protobuf", files: &["*.proto"], root: "protobuf/protobuf.yard" },
    Language { name: "python", files: &["*.py", "*.pyi"], root: "python/python.yard" },
    Language { name: "toml", files: &["*.toml"], root: "toml/toml.yard" },
    Language { name: "wist", files: &["*.wist"], root: "wist/full.yard" },
    Language { name: "wist/arithmetic", files: &[], root: "wist/dialects/arithmetic.yard" },
    Language { name: "wist/pricing", files: &[], root: "wist/dialects/pricing.yard" },
    Language { name: "wist/full", files: &[], root: "wist/full.yard" },
];

macro_rules! modules {
    (std: $($general:literal)+; $($own:literal)+) => {
        &[$(($general, include_str!(concat!("std/", $general))),)+ $(($own, include_str!($own)),)+]
    };
}

/// Each file's path below `std/`, and its text.
pub const MODULES: &[(&str, &str)] = modules! {
    std: "arithmetic.yard" "blanks.yard" "comments.yard" "dates.yard" "decimals.yard"
        "hash-comments.yard" "logic.yard" "names.yard" "numbers.yard" "percent.yard" "space.yard" "strings.yard";
    "cls/cls.yard" "cls/headers.yard" "cls/modules/annotations.yard" "cls/modules/control.yard"
    "cls/modules/core.yard" "cls/modules/declarations.yard" "cls/modules/imports.yard"
    "cls/modules/markup.yard" "cls/modules/strings.yard" "cls/modules/tokens.yard"
    "cls/modules/types.yard"
    "json/json.yard" "mini/mini.yard" "protobuf/protobuf.yard" "protobuf/checks.clsx" "python/python.yard" "toml/toml.yard"
    "toml/checks.clsx"
    "wist/full.yard" "wist/dialects/arithmetic.yard" "wist/dialects/pricing.yard"
    "wist/modules/arithmetic.yard" "wist/modules/booleans.yard" "wist/modules/calls.yard"
    "wist/modules/comments.yard" "wist/modules/comparisons.yard" "wist/modules/conditions.yard"
    "wist/modules/core.yard" "wist/modules/loops.yard" "wist/modules/names.yard"
    "wist/modules/variables.yard"
};
