//! Finds what a text uses of modules that its dialect leaves out.

use langyard_grammar::{Checked, Entry, Output};
use langyard_syntax::Diagnostic;
use langyard_vm::Parsed;

use crate::{Engine, TieredParser};

/// A second parser, which marks those places and builds no tree.
pub struct DialectCheck(TieredParser);

impl DialectCheck {
    /// There is none for a grammar that is no dialect.
    pub fn new(checked: &Checked, entry: Entry) -> Result<Option<Self>, Vec<Diagnostic>> {
        if !checked.grammar.modules.is_dialect() {
            return Ok(None);
        }
        let lowered = checked.lower(Entry { output: Output::OutsideDialect, ..entry })?;
        Ok(Some(Self(TieredParser::new(lowered))))
    }

    /// `text` is to be free of syntax errors.
    pub fn errors(&self, checked: &Checked, text: &str, depth_limit: u32) -> Vec<Diagnostic> {
        let Parsed { nodes, errors, .. } = self.0.parse(text, Engine::Auto, depth_limit);
        if errors.is_empty() { checked.grammar.modules.dialect_errors(&nodes) } else { errors }
    }
}
