//! Help for the author of a grammar.

use langyard_grammar::files::BUNDLED;
use langyard_grammar::{Checked, Output};
use langyard_vm::Traced;

use crate::{Diagnostic, Grammar, Span};

/// One step of a parse, from [`Grammar::trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceStep<'a> {
    /// The name of a rule, what messages call a token, or the text of a literal.
    pub name: &'a str,
    /// Whether `name` is the text of a literal.
    pub is_literal: bool,
    /// Where it is tried. If it has matched, the span is that of the match, and else it is empty.
    pub span: Span,
    /// What happens in this step.
    pub outcome: TraceOutcome,
}

/// What happens in a [`TraceStep`]. Each `Tried` is followed by the steps inside it, and then by one of
/// the others, unless a limit ends the parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceOutcome {
    /// The rule or token is about to be tried.
    Tried,
    /// It has matched.
    Matched,
    /// It has failed.
    Failed,
}

impl Grammar {
    /// What is probably not meant in the grammar, such as rules that are never used. The places are
    /// in [`Self::text`], or in the module that a diagnostic names. A nearley grammar is also tried
    /// on sample texts, for one that is ambiguous.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let ambiguity = self.general().and_then(|general| general.ambiguity());
        let ambiguity = ambiguity.map(|it| self.checked().grammar.modules.locate(it));
        let own = self.checked().warnings().into_iter().filter(is_the_authors);
        own.chain(ambiguity).chain(self.scripts().warnings()).collect()
    }

    /// A random text of at most `size` bytes that the grammar accepts, unless none is found. In one
    /// version of this crate, the same arguments give the same text.
    pub fn sample(&self, seed: u64, size: usize) -> Option<String> {
        self.parser().ok()?.sample(seed, size, self.limits("").depth)
    }

    /// Calls `observe` for each rule and token that a parse of `text` tries, as the grammar is
    /// written and with no optimization, up to the first error. A grammar that is no PEG tries
    /// many ways, so it tells of the rules that have matched in the end, or else of what was expected.
    pub fn trace(&self, text: &str, mut observe: impl FnMut(TraceStep<'_>)) {
        let mut observer = |Traced { name, is_literal, start, end, matched }: Traced<'_>| {
            let (outcome, end) = match matched {
                None => (TraceOutcome::Tried, start),
                Some(true) => (TraceOutcome::Matched, end),
                Some(false) => (TraceOutcome::Failed, start),
            };
            observe(TraceStep {
                name,
                is_literal,
                span: Span::new(start as usize, end as usize),
                outcome,
            });
        };
        if let Ok(parser) = self.parser() {
            parser.trace(text, self.limits(text), &mut observer);
        }
    }

    /// A warning for each alternative of the grammar that none of the valid `texts` takes. The
    /// places are like those of [`Self::warnings`].
    pub fn untaken_alternatives<'text>(
        &self,
        texts: impl IntoIterator<Item = &'text str>,
    ) -> Vec<Diagnostic> {
        let modules = &self.checked().grammar.modules;
        let mut coverage = match self.general() {
            None => self.coverage(texts.into_iter()),
            Some(general) => general.coverage(texts.into_iter()),
        };
        // The calls of a macro share its places.
        coverage.sort_by_key(|&(span, name, is_taken)| (span, !is_taken, name));
        coverage.dedup_by_key(|&mut (span, name, _)| {
            (span, if self.general().is_some() { "" } else { name })
        });
        let untaken = coverage
            .into_iter()
            .filter(|&(span, _, is_taken)| !is_taken && !modules.is_outside_dialect(span));
        let warn = |(span, name, _)| {
            Diagnostic::warning(span, format!("no test reaches this alternative of `{name}`"))
        };
        untaken.map(|it| modules.locate(warn(it))).filter(is_the_authors).collect()
    }

    /// The place of each alternative, with its rule and whether one of the valid `texts` takes it.
    fn coverage<'text>(&self, texts: impl Iterator<Item = &'text str>) -> Vec<(Span, &str, bool)> {
        let Some(vm) = self.vm_for(Output::Coverage) else { return Vec::new() };
        let name = |rule: usize| self.checked().grammar.rules[rule].name.text.as_str();
        let mut all: Vec<_> = self
            .checked()
            .alternatives()
            .into_iter()
            .map(|(span, rule)| (span, name(rule), false))
            .collect();
        for parsed in texts.map(|text| vm.parse(text, self.limits(text))) {
            let leaves = parsed.nodes.iter().filter(|_| parsed.errors.is_empty());
            leaves.filter_map(Checked::alternative_of).for_each(|index| all[index].2 = true);
        }
        all
    }
}

/// Nobody needs to use or to test all of a bundled module.
fn is_the_authors(warning: &Diagnostic) -> bool {
    warning.source.as_ref().is_none_or(|source| !source.name.starts_with(BUNDLED))
}
