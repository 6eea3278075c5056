//! Parsing to a tree with every token, for formatting and searching.

use std::sync::Arc;

use langyard_grammar::{Checked, Entry};
use langyard_parser::TieredParser;
use langyard_rewrite::sites::Sites;
use langyard_rewrite::{Concrete, Parse};

use crate::{Diagnostic, Error, Grammar, Source};

pub struct ConcreteParser {
    pub parser: TieredParser,
    sites: Sites,
}

/// That, with the engine and the limits of a grammar.
pub struct Reading<'a>(&'a Grammar, &'a ConcreteParser);

impl ConcreteParser {
    pub fn new(checked: &Checked, entry: Entry, is_for_patterns: bool) -> Result<Self, Error> {
        let notation = checked.grammar.notation;
        if notation.is_foreign() {
            let advice =
                if notation.converts_to_yard() { ": `langyard convert` makes one" } else { "" };
            return Err(Error::new(format!(
                "formatting and searching need a `.yard` grammar{advice}"
            )));
        }
        let fault = |faults| Error::in_source(checked.grammar.modules.root(), faults);
        let concrete = checked.concrete(entry, is_for_patterns).map_err(fault)?;
        let parser = TieredParser::new(concrete.checked.lower(concrete.entry).map_err(fault)?);
        Ok(Self { parser, sites: concrete.sites })
    }
}

impl<'a> Reading<'a> {
    pub fn new(grammar: &'a Grammar, is_for_patterns: bool) -> Result<Self, Error> {
        Ok(Self(grammar, grammar.concrete(is_for_patterns)?))
    }

    pub fn tree<'text>(&self, text: &'text str) -> Result<Concrete<'text>, Vec<Diagnostic>>
    where
        'a: 'text,
    {
        let parsed = self.0.run(&self.1.parser, text);
        match parsed.errors.is_empty() {
            true => Ok(Concrete::new(text, &self.1.sites, &parsed.nodes)),
            false => Err(parsed.errors),
        }
    }
}

impl Parse for Reading<'_> {
    fn parse<'text>(&'text self, text: &'text str) -> Option<Concrete<'text>> {
        self.tree(text).ok()
    }
}

/// The error for faults in a text that has no name of its own.
pub fn faults_in(name: &str, text: &str, faults: Vec<Diagnostic>) -> Error {
    Error::in_source(&Arc::new(Source::new(name, text)), faults)
}
