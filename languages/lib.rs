//! The grammars of the bundled languages.
//!
//! This crate is internal to `langyard` and may change in any release.

pub struct Language {
    pub name: &'static str,
    /// The same as the grammar's `files`, so that choosing a language loads no grammar.
    pub files: &'static [&'static str],
    pub grammar: &'static str,
}

pub const ALL: &[Language] = &[
    Language { name: "json", files: &["*.json"], grammar: include_str!("json/json.yard") },
    Language {
        name: "python",
        files: &["*.py", "*.pyi"],
        grammar: include_str!("python/python.yard"),
    },
    Language { name: "toml", files: &["*.toml"], grammar: include_str!("toml/toml.yard") },
];
