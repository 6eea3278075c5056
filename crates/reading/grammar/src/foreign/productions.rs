//! Lowers a grammar whose choices have no order. A group or a repetition becomes a rule without a
//! node, in the way that nearley has it, so that derivations are counted alike.

use indexmap::IndexSet;
use langyard_plan::{Nonterminal, Production, Productions, Symbol, Terminal, Test, TokenRule};
use langyard_syntax::Diagnostic;
use langyard_syntax::flat::KindId;
use langyard_syntax::quote;

use crate::ir::{Expr, ExprKind, Literal, RuleKind};
use crate::{Checked, Compiled, Entry, Optimizations, classes, kind_of_rule, lower};

struct Lowering<'a> {
    checked: &'a Checked,
    rules: Vec<Nonterminal>,
    terminals: IndexSet<Terminal>,
}

impl Checked {
    pub fn productions(&self, entry: Entry) -> Productions {
        let declared = |(index, rule): (usize, &crate::ir::Rule)| Nonterminal {
            kind: Some(kind_of_rule(index)),
            name: rule.name.text.clone(),
            span: rule.name.span,
            options: Vec::new(),
        };
        let rules = self.grammar.rules.iter().enumerate().map(declared).collect();
        let mut lowering = Lowering { checked: self, rules, terminals: IndexSet::new() };
        for (index, rule) in self.grammar.rules.iter().enumerate() {
            lowering.rules[index].options = lowering.options(&rule.alternatives, index);
        }
        let terminals = lowering.terminals.into_iter().collect();
        Productions {
            rules: lowering.rules,
            terminals,
            start: entry.rule as u32,
            is_partial: entry.is_partial,
        }
    }

    /// The plan that makes the tokens of `productions`, if they are not characters.
    pub fn tokenizer(
        &self,
        productions: &Productions,
    ) -> Result<Option<(Compiled, Vec<TokenRule>)>, Vec<Diagnostic>> {
        let Some(lexer) = &self.lexer else { return Ok(None) };
        let rules = &lexer.grammar.rules;
        let is_wanted = |rule: usize| {
            let test = Test::Token(self.token_kind(rule));
            rules[rule].kind == RuleKind::Skip
                || productions.terminals.iter().any(|it| it.test == test)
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
            kind: self.token_kind(rule),
            is_skipped: rules[rule].kind == RuleKind::Skip,
            is_word: rules[rule].kind == RuleKind::Word,
            is_end: rules[rule].kind != RuleKind::Skip
                && is_wanted(rule)
                && lowered.plan.proc(proc).facts.moves.is_empty(),
        };
        let described = chosen.iter().copied().zip(procs).map(describe).collect();
        Ok(Some((lowered.compile(Optimizations::ALL), described)))
    }

    /// The kinds of the lexer's rules follow those of the grammar's own.
    fn token_kind(&self, rule: usize) -> KindId {
        kind_of_rule(self.grammar.rules.len() + rule)
    }
}

impl Lowering<'_> {
    fn options(&mut self, options: &[Expr], owner: usize) -> Vec<Production> {
        options
            .iter()
            .map(|option| Production {
                symbols: self.symbols(option, owner),
                span: Some(option.span),
            })
            .collect()
    }

    fn symbols(&mut self, expr: &Expr, owner: usize) -> Vec<Symbol> {
        let options = match &expr.kind {
            ExprKind::Seq(items) => {
                return items.iter().flat_map(|item| self.symbols(item, owner)).collect();
            }
            ExprKind::Choice(options) if options.len() == 1 => {
                return self.symbols(&options[0], owner);
            }
            ExprKind::Name { name, .. } => {
                return vec![Symbol::Rule(self.checked.names.rules[name] as u32)];
            }
            ExprKind::Literal(literal) => return self.literal(literal),
            ExprKind::Class { class, source } => {
                let name = if source == "." { "any character of a line" } else { source };
                return vec![self.terminal(name.to_owned(), Test::Character(class.clone()))];
            }
            ExprKind::Token(name) => {
                let lexer = self.checked.lexer.as_ref().expect("the reader has looked");
                let rule = lexer.names.rules[name];
                let name = lexer.grammar.rules[rule].description.as_ref().unwrap_or(name);
                return vec![
                    self.terminal(name.clone(), Test::Token(self.checked.token_kind(rule))),
                ];
            }
            ExprKind::Choice(options) => self.options(options, owner),
            ExprKind::Repeat { body, min, max, .. } => {
                let once = self.symbols(body, owner);
                let again = [&[Symbol::Rule(self.rules.len() as u32)], &once[..]].concat();
                let options = match (min, max) {
                    (_, Some(_)) => [once, Vec::new()],
                    (0, None) => [Vec::new(), again],
                    (_, None) => [once, again],
                };
                options.map(|symbols| Production { symbols, span: None }).into()
            }
            _ => unreachable!("nearley has no other expressions"),
        };
        self.rules.push(Nonterminal {
            kind: None,
            name: self.rules[owner].name.clone(),
            span: expr.span,
            options,
        });
        vec![Symbol::Rule(self.rules.len() as u32 - 1)]
    }

    fn literal(&mut self, Literal { text, caseless }: &Literal) -> Vec<Symbol> {
        if self.checked.lexer.is_some() && !caseless && !text.is_empty() {
            return vec![self.terminal(quote(text), Test::Text(text.clone()))];
        }
        let terminal = |(place, character): (usize, char)| {
            let cases =
                character.to_lowercase().chain(character.to_uppercase()).filter(|_| *caseless);
            let class = classes::from_unicode(&classes::of_ranges(
                cases.chain([character]).map(|it| (it, it)),
            ));
            let name =
                if place == 0 { quote(text) } else { format!("the rest of {}", quote(text)) };
            self.terminal(name, Test::Character(class))
        };
        text.char_indices().map(terminal).collect()
    }

    fn terminal(&mut self, name: String, test: Test) -> Symbol {
        Symbol::Terminal(self.terminals.insert_full(Terminal { name, test }).0 as u32)
    }
}
