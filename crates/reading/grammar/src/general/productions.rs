//! Lowers instances to productions. A group or a repetition becomes a rule without a node, in the way
//! that nearley has it, so that derivations are counted alike.

use indexmap::IndexSet;
use langyard_ast::actions::Site;
use langyard_plan::{
    Leaves, NodeRule, Nonterminal, Production, Productions, Symbol, Terminal, Test, Weight, When,
};
use langyard_syntax::flat::{ERROR_KIND, FieldId, KindId, LITERAL_KIND, NO_FIELD};
use langyard_syntax::{Diagnostic, Span, quote};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{lexicon, operators};
use crate::ir::{Expr, ExprKind, Literal};
use crate::resolve::MAX_TOTAL_SIZE;
use crate::{Checked, Entry, Fallible, KEYWORD_KIND, Output, classes, kind_of_rule, too_large};

const MAX_SYMBOLS: usize = 4 * MAX_TOTAL_SIZE;

/// The engine keeps a set of terminals for each symbol.
const MAX_TABLE_SIZE: usize = 1_000_000_000;

struct Lowering<'a> {
    checked: &'a Checked,
    /// For the tree on which actions run.
    sites: Option<&'a [Site]>,
    /// Whether every token has a leaf, which is a literal if the tree does not show it.
    is_concrete: bool,
    rules: Vec<Nonterminal>,
    /// The instances that have been reached, each with its rule.
    reached: FxHashMap<usize, u32>,
    due: Vec<usize>,
    owner: usize,
    terminals: IndexSet<Terminal, FxBuildHasher>,
    tokens: FxHashMap<&'a str, u32>,
    spellings: FxHashMap<&'a str, Option<String>>,
    size: usize,
}

pub fn lower(
    checked: &Checked,
    entry: Entry,
    sites: Option<&[Site]>,
) -> Result<Productions, Vec<Diagnostic>> {
    let end = Terminal { name: "the end of the input".to_owned(), spelling: None, test: Test::End };
    let lowering = Lowering {
        checked,
        sites,
        is_concrete: entry.output == Output::Concrete,
        rules: Vec::new(),
        reached: FxHashMap::default(),
        due: Vec::new(),
        owner: entry.rule,
        terminals: IndexSet::from_iter([end]),
        tokens: FxHashMap::default(),
        spellings: lexicon::spellings(checked),
        size: 0,
    };
    lowering.all(entry).map_err(|it| vec![checked.grammar.modules.locate(*it)])
}

impl<'a> Lowering<'a> {
    fn all(mut self, entry: Entry) -> Fallible<Productions> {
        let (checked, mut start) = (self.checked, self.rule_of(entry.rule));
        let root_kind = match self.sites {
            None if !checked.grammar.rules[entry.rule].is_lexical() => kind_of_rule(entry.rule),
            _ => KEYWORD_KIND,
        };
        if !checked.instances.all[entry.rule].makes_node || self.is_concrete {
            let node = NodeRule { when: When::UnlessSingle, ..self.node(root_kind) };
            let mut whole = Production { node: Some(node), ..Production::default() };
            self.push(&mut whole, Symbol::Rule(start), Leaves::default())?;
            start = self.group(checked.grammar.rules[entry.rule].name.span, vec![whole]);
        }
        while let Some(instance) = self.due.pop() {
            self.instance(instance)?;
        }
        if self.size.saturating_mul(self.terminals.len()) > MAX_TABLE_SIZE {
            return Err(too_large(
                &checked.grammar.rules[entry.rule],
                MAX_TABLE_SIZE,
                "for its symbols times its terminals",
            )
            .into());
        }
        let leaf_kinds = match self.sites {
            Some(sites) => sites.iter().map(|it| matches!(it, Site::Token { .. })).collect(),
            None => Vec::from_iter(checked.node_names.kinds.iter().map(|it| it.is_token)),
        };
        Ok(Productions {
            rules: self.rules,
            terminals: self.terminals.into_iter().collect(),
            start,
            is_partial: entry.is_partial,
            takes_first: entry.takes_first,
            root_kind: if leaf_kinds[usize::from(root_kind)] { ERROR_KIND } else { root_kind },
            leaf_kinds,
        })
    }

    fn rule_of(&mut self, instance: usize) -> u32 {
        *self.reached.entry(instance).or_insert_with(|| {
            let name = &self.checked.grammar.rules[instance].name;
            let is_blank = name.text.bytes().all(|it| it == b'_');
            self.rules.push(Nonterminal {
                name: name.text.clone(),
                span: name.span,
                is_blank,
                ..Nonterminal::default()
            });
            self.due.push(instance);
            self.rules.len() as u32 - 1
        })
    }

    fn group(&mut self, span: Span, options: Vec<Production>) -> u32 {
        let name = self.checked.grammar.rules[self.owner].name.text.clone();
        self.rules.push(Nonterminal {
            name,
            span,
            options,
            is_group: true,
            ..Nonterminal::default()
        });
        self.rules.len() as u32 - 1
    }

    fn node(&self, kind: KindId) -> NodeRule {
        let weight = match self.sites.map(|it| &it[usize::from(kind)]) {
            None => Weight::UnlessBlank,
            Some(Site::Children) => Weight::Never,
            Some(Site::Action(_) | Site::Token { .. }) => Weight::Always,
        };
        NodeRule { kind, field: NO_FIELD, when: When::Always, weight }
    }

    fn instance(&mut self, index: usize) -> Fallible<()> {
        let (grammar, instance, rule) =
            (&self.checked.grammar, &self.checked.instances.all[index], self.reached[&index]);
        self.owner = index;
        let when = if grammar.rules[index].is_choice && !self.is_concrete {
            When::UnlessSingle
        } else {
            When::Always
        };
        let kind = if self.sites.is_some() { KEYWORD_KIND } else { kind_of_rule(index) };
        let own = instance.makes_node.then(|| NodeRule { when, ..self.node(kind) });
        let mut options = self.options(&instance.alternatives, NO_FIELD)?;
        options.iter_mut().for_each(|it| it.node = it.node.or(own));
        self.rules[rule as usize].options = options;
        if grammar.notation.ranks_operators_by_place {
            let added = operators::apply(
                grammar,
                (index, &instance.alternatives),
                &mut self.rules,
                rule,
                MAX_SYMBOLS - self.size,
            );
            self.grow(added)?;
        }
        Ok(())
    }

    fn grow(&mut self, symbols: usize) -> Fallible<()> {
        self.size = self.size.saturating_add(symbols);
        if self.size > MAX_SYMBOLS {
            let of = "symbols, with counts and operators written out";
            return Err(too_large(&self.checked.grammar.rules[self.owner], MAX_SYMBOLS, of).into());
        }
        Ok(())
    }

    fn push(&mut self, into: &mut Production, symbol: Symbol, leaves: Leaves) -> Fallible<()> {
        into.symbols.push(symbol);
        into.leaves.push(leaves);
        self.grow(1)
    }

    fn push_group(
        &mut self,
        into: &mut Production,
        span: Span,
        options: Vec<Production>,
    ) -> Fallible<()> {
        let group = self.group(span, options);
        self.push(into, Symbol::Rule(group), Leaves::default())
    }

    fn options(&mut self, alternatives: &'a [Expr], field: FieldId) -> Fallible<Vec<Production>> {
        alternatives
            .iter()
            .map(|it| Ok(Production { span: Some(it.span), ..self.option(it, field)? }))
            .collect()
    }

    /// With the node and the exceptions of `expr` as its own.
    fn option(&mut self, expr: &'a Expr, field: FieldId) -> Fallible<Production> {
        let mut option = Production::default();
        let site = expr.site.filter(|_| !matches!(expr.kind, ExprKind::Token(_)));
        option.node = site.map(|kind| NodeRule { field, ..self.node(kind) });
        let inner = if site.is_some() { NO_FIELD } else { field };
        match &expr.kind {
            ExprKind::Except { body, words } => {
                self.add(&mut option, body, inner)?;
                self.exceptions(words, &mut option.except, true)?;
            }
            _ if site.is_some() => self.add_inside(&mut option, expr, inner)?,
            _ => self.add(&mut option, expr, inner)?,
        }
        Ok(option)
    }

    fn exceptions(
        &mut self,
        words: &'a Expr,
        into: &mut Vec<Vec<u32>>,
        follows_rules: bool,
    ) -> Fallible<()> {
        match &words.kind {
            ExprKind::Literal(literal) => {
                self.grow(literal.text.len())?;
                into.push(self.literal(literal));
            }
            ExprKind::Use(used) if follows_rules => {
                let alternatives = &self.checked.instances.all[used.instance].alternatives;
                alternatives.iter().try_for_each(|it| self.exceptions(it, into, false))?;
            }
            ExprKind::Choice(all) => {
                all.iter().try_for_each(|it| self.exceptions(it, into, follows_rules))?
            }
            ExprKind::Seq(items) if let [only] = &items[..] => {
                self.exceptions(only.unlabelled(), into, follows_rules)?
            }
            _ => {
                return Err(Diagnostic::error(
                    words.span,
                    "this is excepted, so it must be just a string",
                )
                .into());
            }
        }
        Ok(())
    }

    /// Adds the symbols of `expr`, whose nodes get `field`. If it has none, it is itself a leaf.
    fn add(&mut self, into: &mut Production, expr: &'a Expr, field: FieldId) -> Fallible<()> {
        let is_token = matches!(expr.kind, ExprKind::Token(_));
        let option = if field != NO_FIELD && !self.checked.traits.expr(expr).may_have_nodes() {
            let node = NodeRule { field, when: When::UnlessEmpty, ..self.node(LITERAL_KIND) };
            Production { node: Some(node), ..self.option(expr, NO_FIELD)? }
        } else if expr.site.is_some() && !is_token || matches!(expr.kind, ExprKind::Except { .. }) {
            self.option(expr, field)?
        } else {
            return self.add_inside(into, expr, field);
        };
        self.push_group(into, expr.span, vec![option])
    }

    fn add_inside(
        &mut self,
        into: &mut Production,
        expr: &'a Expr,
        field: FieldId,
    ) -> Fallible<()> {
        let plain = Leaves { kind: self.is_concrete.then_some(LITERAL_KIND), field };
        match &expr.kind {
            ExprKind::Seq(items) => items.iter().try_for_each(|item| {
                let has_nodes =
                    field != NO_FIELD && self.checked.traits.expr(item).may_have_nodes();
                self.add(into, item, if has_nodes { field } else { NO_FIELD })
            }),
            ExprKind::Choice(options) if options.len() == 1 => self.add(into, &options[0], field),
            ExprKind::Choice(options) => {
                let mut options = self.options(options, field)?;
                // The tokens of a set are not the author's alternatives.
                options.iter_mut().for_each(|it| it.span = it.span.filter(|&it| it != expr.span));
                self.push_group(into, expr.span, options)
            }
            ExprKind::Label { label, body } => {
                // In a grammar with actions, only those use the labels.
                let is_shown =
                    self.sites.is_some() || self.checked.actions.is_none() && !self.is_concrete;
                self.add(
                    into,
                    body,
                    if is_shown { self.checked.field_ids[label] } else { NO_FIELD },
                )
            }
            ExprKind::Use(used) => {
                let rule = self.rule_of(used.instance);
                self.push(into, Symbol::Rule(rule), Leaves { kind: None, field })
            }
            ExprKind::Token(name) => {
                let terminal = self.token(name);
                let kind = expr.site.or(plain.kind);
                self.push(into, Symbol::Terminal(terminal), Leaves { kind, field })
            }
            ExprKind::Literal(literal) => self
                .literal(literal)
                .into_iter()
                .try_for_each(|it| self.push(into, Symbol::Terminal(it), plain)),
            ExprKind::Class { class, source } => {
                let name = if source == "." { "any character of a line" } else { source };
                let terminal = self.terminal(name.to_owned(), None, Test::Character(class.clone()));
                self.push(into, Symbol::Terminal(terminal), plain)
            }
            ExprKind::Lazy(repeat) => self.repeat(into, repeat, field, true),
            ExprKind::Repeat { .. } => self.repeat(into, expr, field, false),
            _ => unreachable!("these notations have no other expressions"),
        }
    }

    fn repeat(
        &mut self,
        into: &mut Production,
        expr: &'a Expr,
        field: FieldId,
        is_lazy: bool,
    ) -> Fallible<()> {
        let ExprKind::Repeat { ref body, min, max, .. } = expr.kind else {
            unreachable!("only a repetition is lazy")
        };
        let mut once = Production::default();
        self.add(&mut once, body, field)?;
        let after = |first: &Production, second: &Production| Production {
            symbols: [&first.symbols[..], &second.symbols].concat(),
            leaves: [&first.leaves[..], &second.leaves].concat(),
            ..Production::default()
        };
        let call = |rule: u32| Production {
            symbols: vec![Symbol::Rule(rule)],
            leaves: vec![Leaves::default()],
            ..Production::default()
        };
        self.grow((once.symbols.len() + 1).saturating_mul(max.unwrap_or(min) as usize))?;
        for _ in 0..if max.is_some() { min } else { min.saturating_sub(1) } {
            into.symbols.extend(&once.symbols);
            into.leaves.extend(&once.leaves);
        }
        let mut rest = Production::default();
        if let Some(max) = max {
            for _ in min..max {
                let mut options = vec![after(&once, &rest), Production::default()];
                options.rotate_left(is_lazy.into());
                rest = call(self.group(expr.span, options));
            }
        } else {
            rest = call(self.rules.len() as u32);
            let again = after(&rest, &once);
            let rule = self
                .group(expr.span, vec![if min == 0 { Production::default() } else { once }, again]);
            self.rules[rule as usize].is_lazy = is_lazy;
        }
        into.symbols.extend(rest.symbols);
        into.leaves.extend(rest.leaves);
        Ok(())
    }

    fn token(&mut self, name: &'a str) -> u32 {
        self.tokens.get(name).copied().unwrap_or_else(|| {
            let spelling = self.spellings.get(name).cloned().flatten();
            let supplied =
                self.checked.lexer.as_ref().map(|it| &it.grammar.rules[it.names.rules[name]]);
            let shown = spelling.as_deref().map(quote).or_else(|| supplied?.description.clone());
            let test = Test::Token(self.checked.token_kinds[name]);
            let terminal = self.terminal(shown.unwrap_or_else(|| name.to_owned()), spelling, test);
            self.tokens.insert(name, terminal);
            terminal
        })
    }

    fn literal(&mut self, Literal { text, caseless }: &Literal) -> Vec<u32> {
        if self.checked.lexer.is_some() && !caseless && !text.is_empty() {
            return vec![self.terminal(quote(text), Some(text.clone()), Test::Text(text.clone()))];
        }
        let terminal = |(place, character): (usize, char)| {
            let cases =
                character.to_lowercase().chain(character.to_uppercase()).filter(|_| *caseless);
            let class = classes::from_unicode(&classes::of_ranges(
                cases.chain([character]).map(|it| (it, it)),
            ));
            let name =
                if place == 0 { quote(text) } else { format!("the rest of {}", quote(text)) };
            self.terminal(name, (place == 0).then(|| text.clone()), Test::Character(class))
        };
        text.char_indices().map(terminal).collect()
    }

    fn terminal(&mut self, name: String, spelling: Option<String>, test: Test) -> u32 {
        self.terminals.insert_full(Terminal { name, spelling, test }).0 as u32
    }
}
