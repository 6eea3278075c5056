//! Where a grammar comes from, and how it is to parse.

use std::collections::BTreeMap;

use langyard::{Error, Grammar, Loader, Module, Notation, Options};
use serde::Deserialize;

/// It has one of `bundled`, `path` and `text`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GrammarSource {
    bundled: Option<String>,
    path: Option<String>,
    text: String,
    name: Option<String>,
    notation: Option<String>,
    modules: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct GrammarOptions {
    rule: Option<String>,
    partial: Option<bool>,
    first_reading: Option<bool>,
    max_depth: Option<u32>,
}

/// By the ending of its files.
pub fn notation_named(name: &str) -> Result<Notation, Error> {
    Notation::of_file(format!("grammar.{name}")).ok_or_else(|| {
        let all = Vec::from_iter(langyard::bindings::notation_endings());
        Error::new(format!("there is no notation `{name}`: there are {}", all.join(", ")))
    })
}

impl GrammarSource {
    pub fn load(
        &self,
        tokens: Option<&Grammar>,
        load_file: impl FnOnce(&Loader, &str) -> Result<Grammar, Error>,
    ) -> Result<Grammar, Error> {
        if let Some(name) = &self.bundled {
            return Grammar::bundled(name).cloned().ok_or_else(|| {
                let all = Vec::from_iter(Grammar::bundled_names()).join(", ");
                Error::new(format!("there is no bundled language `{name}`: there are {all}"))
            });
        }
        let modules = self.modules.iter().map(|(name, text)| Module::new(name, text));
        let mut loader =
            tokens.into_iter().fold(modules.fold(Loader::new(), Loader::module), Loader::tokens);
        if let Some(name) = &self.notation {
            loader = loader.notation(notation_named(name)?);
        }
        match &self.path {
            Some(path) => load_file(&loader, path),
            None => loader.load(self.name.as_deref().unwrap_or("grammar"), &self.text),
        }
    }
}

impl GrammarOptions {
    pub fn apply(&self, grammar: &Grammar) -> Result<Grammar, Error> {
        let options = self.rule.iter().fold(grammar.options(), Options::rule);
        let options = self.partial.into_iter().fold(options, Options::partial);
        let options = self.first_reading.into_iter().fold(options, Options::first_reading);
        grammar.with_options(&self.max_depth.into_iter().fold(options, Options::depth_limit))
    }
}
