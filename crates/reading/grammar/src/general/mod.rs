//! Grammars for the general engine: from rules to instances, and from those to productions and a lexer.

mod instances;
mod lexicon;
mod operators;
mod productions;
pub mod regex;

use langyard_plan::{Lexicon, Productions, Test, TokenRule};
use langyard_syntax::Diagnostic;

use crate::ir::RuleKind;
use crate::{Checked, Compiled, Entry, Optimizations, kind_of_rule, lower};
pub use instances::{ALTERNATIVE_MARK, instantiate};
pub use productions::lower as productions;

/// What makes the tokens of a grammar.
pub enum Tokenizer {
    Characters,
    Planned(Box<Compiled>, Vec<TokenRule>),
    Automaton(Lexicon),
}

impl Checked {
    pub fn productions(&self, entry: Entry) -> Result<Productions, Vec<Diagnostic>> {
        productions(self, entry, None)
    }

    pub fn tokenizer(&self, productions: &Productions) -> Result<Tokenizer, Vec<Diagnostic>> {
        if let Some(lexer) = &self.grammar.lexer {
            let built =
                lexicon::build(self, lexer).map_err(|it| vec![self.grammar.modules.locate(*it)]);
            return built.map(Tokenizer::Automaton);
        }
        let Some(lexer) = &self.lexer else { return Ok(Tokenizer::Characters) };
        let rules = &lexer.grammar.rules;
        // The kinds of the lexer's rules follow those of the grammar's own.
        let kind = |rule: usize| kind_of_rule(self.grammar.rules.len() + rule);
        let is_wanted = |rule: usize| {
            rules[rule].kind == RuleKind::Skip
                || productions.terminals.iter().any(|it| it.test == Test::Token(kind(rule)))
        };
        let is_token = |&rule: &usize| {
            rules[rule].is_lexical()
                && rules[rule].parameters.is_empty()
                && (rules[rule].makes_node() || is_wanted(rule))
        };
        let mut chosen: Vec<usize> = (0..rules.len()).filter(is_token).collect();
        chosen.sort_by_key(|&rule| rules[rule].kind == RuleKind::Word);
        let instances: Vec<usize> =
            chosen.iter().filter_map(|&rule| lexer.instances.of_rule[rule]).collect();
        let (lowered, procs) = lower::lower_tokens(lexer, &instances).map_err(|error| {
            let mut error = lexer.grammar.modules.locate(*error);
            error.source.get_or_insert(lexer.grammar.modules.root().clone());
            vec![error]
        })?;
        let describe = |(rule, proc): (usize, _)| TokenRule {
            proc,
            kind: kind(rule),
            is_skipped: rules[rule].kind == RuleKind::Skip,
            is_word: rules[rule].kind == RuleKind::Word,
            is_end: rules[rule].kind != RuleKind::Skip
                && is_wanted(rule)
                && lowered.plan.proc(proc).facts.moves.is_empty(),
        };
        let described = chosen.iter().copied().zip(procs).map(describe).collect();
        Ok(Tokenizer::Planned(Box::new(lowered.compile(Optimizations::ALL)), described))
    }
}
