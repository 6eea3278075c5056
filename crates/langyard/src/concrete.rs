//! Parsing to a tree with every token, for formatting and searching.

use std::sync::Arc;

use langyard_grammar::{Checked, Entry, Output};
use langyard_parser::{Parser, TieredParser};
use langyard_rewrite::plain;
use langyard_rewrite::search::Holes;
use langyard_rewrite::sites::Sites;
use langyard_rewrite::{Concrete, Parse};
use langyard_syntax::flat::{ERROR_KIND, RawNode};

use crate::{Diagnostic, Error, Grammar, Source, Span};

pub struct ConcreteParser {
    pub parser: Parser,
    sites: Sites,
}

/// That, with the engine and the limits of a grammar.
pub struct Reading<'a>(&'a Grammar, &'a ConcreteParser);

impl ConcreteParser {
    pub fn new(checked: &Checked, entry: Entry, is_for_patterns: bool) -> Result<Self, Error> {
        let notation = checked.grammar.notation;
        let fault = |faults| Error::in_source(checked.grammar.modules.root(), faults);
        if !notation.has_ordered_choice {
            let entry =
                Entry { output: Output::Concrete, is_partial: false, takes_first: true, ..entry };
            let parser = Parser::new(checked, entry).map_err(fault)?;
            let Parser::General(general) = &parser else {
                unreachable!("its choices have no order")
            };
            let skips_spaces = general
                .tokens_of_part(" ", Span::new(0, 1))
                .iter()
                .all(|it| checked.is_skipped(it.kind));
            let sites =
                plain::sites(&checked.node_names, general.spellings_by_kind(), skips_spaces);
            return Ok(Self { parser, sites });
        }
        if notation.is_foreign() {
            return Err(needs_yard(checked, "formatting and searching need"));
        }
        let concrete = checked.concrete(entry, is_for_patterns).map_err(fault)?;
        let parser = TieredParser::new(concrete.checked.lower(concrete.entry).map_err(fault)?);
        Ok(Self { parser: Parser::Peg(Box::new(parser)), sites: concrete.sites })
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
        match &self.1.parser {
            _ if !parsed.errors.is_empty() => Err(parsed.errors),
            Parser::Peg(_) => Ok(Concrete::new(text, &self.1.sites, &parsed.nodes)),
            Parser::General(general) => {
                let skipped = general
                    .tokens(text)
                    .into_iter()
                    .filter(|it| self.0.checked().is_skipped(it.kind));
                Ok(plain::tree(text, &self.1.sites, parsed.nodes, skipped))
            }
        }
    }

    /// The tree of a pattern, whose text is `masked`. The general engine only splits it into tokens.
    pub fn pattern<'text>(
        &self,
        masked: &'text str,
        holes: &Holes<'_>,
    ) -> Result<Concrete<'text>, Span>
    where
        'a: 'text,
    {
        let Parser::General(general) = &self.1.parser else {
            return self.tree(masked).map_err(|errors| errors[0].span);
        };
        let span = |it: &RawNode| Span::new(it.start as usize, it.end as usize);
        let mut tokens =
            Vec::from_iter(holes.between().flat_map(|it| general.tokens_of_part(masked, it)));
        tokens.retain(|it| !self.0.checked().is_skipped(it.kind));
        if let Some(stray) = tokens.iter().find(|it| it.kind == ERROR_KIND) {
            return Err(span(stray));
        }
        let spellings = Vec::from_iter(general.spellings());
        let is_caseless = |token: &RawNode| {
            let text = &masked[span(token).range()];
            let is_same = |other: String| matches!(general.tokens_of_part(&other, Span::new(0, other.len()))[..], [only] if only.kind == token.kind);
            token.kind != langyard_syntax::flat::LITERAL_KIND
                && spellings.iter().any(|it| it.eq_ignore_ascii_case(text))
                && is_same(text.to_lowercase())
                && is_same(text.to_uppercase())
        };
        let tokens = tokens.iter().map(|it| (span(it), is_caseless(it)));
        Ok(plain::pattern(masked, &self.1.sites, holes, tokens))
    }
}

impl Parse for Reading<'_> {
    fn parse<'text>(&'text self, text: &'text str) -> Option<Concrete<'text>> {
        self.tree(text).ok()
    }
}

pub fn needs_yard(checked: &Checked, who: &str) -> Error {
    let advice = if checked.grammar.notation.converts_to_yard() {
        ": `langyard convert` makes one"
    } else {
        ""
    };
    Error::new(format!("{who} a `.yard` grammar{advice}"))
}

/// The error for faults in a text that has no name of its own.
pub fn faults_in(name: &str, text: &str, faults: Vec<Diagnostic>) -> Error {
    Error::in_source(&Arc::new(Source::new(name, text)), faults)
}
