//! Help for the author of a grammar.

use langyard_grammar::{Checked, Output};
use langyard_vm::Traced;

use crate::loader::BUNDLED;
use crate::{Diagnostic, Grammar, Span};

/// One step of a parse, from [`Grammar::trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The name of a rule, what messages call a token, or the text of a literal.
    pub name: &'a str,
    /// Whether `name` is the text of a literal.
    pub is_literal: bool,
    /// Where it is tried. If it has matched, the span is that of the match, and else it is empty.
    pub span: Span,
    /// What happens in this step.
    pub outcome: Outcome,
}

/// What happens in a [`Step`]. Each `Tried` is followed by the steps inside it, and then by one of
/// the others, unless a limit ends the parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The rule or token is about to be tried.
    Tried,
    /// It has matched.
    Matched,
    /// It has failed.
    Failed,
}

impl Grammar {
    /// What is probably not meant in the grammar, such as rules that are never used. The places are
    /// in [`Self::source`], or in the module that a diagnostic names.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.checked().warnings().into_iter().filter(is_the_authors).collect()
    }

    /// A random text of at most `size` bytes that the grammar accepts, unless none is found. In one
    /// version of this crate, the same arguments give the same text.
    pub fn sample(&self, seed: u64, size: usize) -> Option<String> {
        self.vm().sample(seed, size, self.limits("").depth)
    }

    /// Calls `observe` for each rule and token that a parse of `text` tries, as the grammar is
    /// written and with no optimization, up to the first error.
    pub fn trace(&self, text: &str, mut observe: impl FnMut(Step<'_>)) {
        self.vm().trace(
            text,
            self.limits(text),
            &mut |Traced { name, is_literal, start, end, matched }| {
                let (outcome, end) = match matched {
                    None => (Outcome::Tried, start),
                    Some(true) => (Outcome::Matched, end),
                    Some(false) => (Outcome::Failed, start),
                };
                observe(Step {
                    name,
                    is_literal,
                    span: Span::new(start as usize, end as usize),
                    outcome,
                });
            },
        );
    }

    /// A warning for each alternative of the grammar that none of the valid `texts` takes. The
    /// places are like those of [`Self::warnings`].
    pub fn untaken_alternatives<'text>(
        &self,
        texts: impl IntoIterator<Item = &'text str>,
    ) -> Vec<Diagnostic> {
        let Some(vm) = self.vm_for(Output::Coverage) else { return Vec::new() };
        let (alternatives, modules) =
            (self.checked().alternatives(), &self.checked().grammar.modules);
        let mut is_taken = vec![false; alternatives.len()];
        for parsed in texts.into_iter().map(|text| vm.parse(text, self.limits(text))) {
            let leaves = parsed.nodes.iter().filter(|_| parsed.errors.is_empty());
            leaves.filter_map(Checked::alternative_of).for_each(|index| is_taken[index] = true);
        }
        let warn = |((span, rule), _): ((Span, usize), bool)| {
            let name = &self.checked().grammar.rules[rule].name.text;
            modules.locate(Diagnostic::warning(
                span,
                format!("no test reaches this alternative of `{name}`"),
            ))
        };
        alternatives
            .into_iter()
            .zip(is_taken)
            .filter(|&((span, _), is_taken)| !is_taken && !modules.is_foreign(span))
            .map(warn)
            .filter(is_the_authors)
            .collect()
    }
}

/// Nobody needs to use or to test all of a bundled module.
fn is_the_authors(warning: &Diagnostic) -> bool {
    warning.source.as_ref().is_none_or(|source| !source.name.starts_with(BUNDLED))
}
