//! The files of the site.

use std::path::is_separator;

use langyard_grammar::files::BUNDLED;
use serde::Serialize;

use crate::examples::{self, Group};
use crate::{Example, GrammarFiles};

macro_rules! bundle {
    ($name:literal) => {
        ($name, include_str!(concat!("../bundle/", $name)))
    };
}

pub const EXAMPLES: &str = "examples.json";

pub const FIXED: [(&str, &str); 9] = [
    bundle!("index.html"),
    bundle!("main.js"),
    bundle!("worker.js"),
    bundle!("style.css"),
    bundle!("icon.svg"),
    bundle!("notation.html"),
    bundle!("licenses.txt"),
    ("core.js", langyard_js::CORE_MODULE),
    ("core-licenses.txt", langyard_js::LICENSES),
];

#[derive(Serialize)]
pub struct Examples {
    pub groups: Vec<Group>,
}

/// The name and the text of each file of a site with these examples, or with none, the built-in ones.
pub fn export(mut named: Vec<Example>) -> Vec<(&'static str, String)> {
    for (index, example) in named.iter_mut().enumerate() {
        let is_named_after_input = example.title == example.input.name;
        without_folders(&mut example.grammar);
        example.input.name = file_name(&example.input.name).into();
        let root = example.grammar.name().to_owned();
        example.title =
            if is_named_after_input { example.input.name.clone() } else { root.clone() };
        example
            .files_mut()
            .for_each(|file| (file.path, file.key) = (None, format!("{root}/{}", file.name)));
        example.input.key = format!("{index}/{}", example.input.name);
    }
    let groups = if named.is_empty() {
        examples::built_in().into()
    } else {
        vec![Group::new("Examples", named)]
    };
    let examples = serde_json::to_string_pretty(&Examples { groups }).expect("it has only strings");
    FIXED
        .into_iter()
        .map(|(name, text)| (name, text.into()))
        .chain([(EXAMPLES, examples + "\n")])
        .collect()
}

/// A site is for others, so it must not tell where on this machine the grammar lay.
fn without_folders(grammar: &mut GrammarFiles) {
    let root = grammar.name().to_owned();
    let own = || grammar.files.iter().filter(|it| !it.name.starts_with(BUNDLED));
    let mut folders = root.rmatch_indices(is_separator).map(|(place, _)| &root[..=place]);
    let shared = folders.find(|folder| own().all(|it| it.name.starts_with(folder))).unwrap_or("");
    let names = grammar.files.iter_mut().map(|it| &mut it.name).chain(&mut grammar.tokens);
    for name in names.filter(|it| !it.starts_with(BUNDLED)) {
        let rest = &name[shared.len()..];
        *name = if rest.starts_with(is_separator) { file_name(rest) } else { rest }.to_owned();
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(is_separator).next().unwrap_or(path)
}
