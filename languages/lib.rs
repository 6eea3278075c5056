//! The grammars of the bundled languages.
//!
//! This crate is internal to `langyard` and may change in any release.

/// Each language's name and grammar.
pub const ALL: &[(&str, &str)] = &[
    ("json", include_str!("json/json.yard")),
    ("python", include_str!("python/python.yard")),
    ("toml", include_str!("toml/toml.yard")),
];
