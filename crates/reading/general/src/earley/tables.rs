//! What is known of a grammar before any text comes.

use langyard_plan::{ByteSet, END_TERMINAL, Productions, Symbol, fixpoint};

use super::signature;
use crate::NONE;
use crate::facts::graph;

pub struct Tables {
    /// Each place in each option, in order. The first two are those of the root, around the start.
    pub dots: Vec<Dot>,
    /// For each dot, the letters at which an item there can get on.
    pub ahead: Vec<ByteSet>,
    /// For each dot, its rule, the index of its option, and the number of symbols before it.
    pub places: Vec<[u32; 3]>,
    pub rules: Vec<RuleInfo>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dot {
    Before(Symbol),
    /// At the end of an option of this rule.
    End(u32),
}

#[derive(Clone, Default)]
pub struct RuleInfo {
    /// The first dot of each, and the letters with which it can begin.
    pub options: Vec<(u32, ByteSet)>,
    pub first: ByteSet,
    /// The options that can match nothing. The first does so without coming back to the rule.
    pub empty_options: Vec<u32>,
    is_reached: bool,
}

/// The letters with which a symbol can begin, and whether it can match nothing.
fn start_of(symbol: Symbol, terminals: &[ByteSet], rules: &[RuleInfo]) -> (ByteSet, bool) {
    match symbol {
        Symbol::Terminal(terminal) => (terminals[terminal as usize], false),
        Symbol::Rule(rule) => {
            let rule = &rules[rule as usize];
            (rule.first, !rule.empty_options.is_empty())
        }
    }
}

impl Tables {
    pub fn new(grammar: &Productions) -> Self {
        let terminals =
            Vec::from_iter((0..grammar.terminals.len() as u32).map(|it| signature([it])));
        let mut tables = Self::with_dots(grammar);
        tables.find_first_sets(grammar, &terminals);
        tables.find_lookaheads(grammar, &terminals);
        tables
    }

    fn with_dots(grammar: &Productions) -> Self {
        let mut dots = vec![Dot::Before(Symbol::Rule(grammar.start)), Dot::End(u32::MAX)];
        let mut places = vec![[NONE, 0, 0]; 2];
        let mut rules = vec![RuleInfo::default(); grammar.rules.len()];
        for (index, (rule, info)) in (0..).zip(grammar.rules.iter().zip(&mut rules)) {
            for (number, option) in (0..).zip(&rule.options) {
                places.extend((0..=option.symbols.len() as u32).map(|it| [index, number, it]));
                info.options.push((dots.len() as u32, ByteSet::NONE));
                dots.extend(option.symbols.iter().copied().map(Dot::Before));
                dots.push(Dot::End(index));
            }
        }
        Self { ahead: vec![ByteSet::ALL; dots.len()], dots, places, rules }
    }

    /// The FIRST set of each rule and option, and which options are nullable.
    fn find_first_sets(&mut self, grammar: &Productions, terminals: &[ByteSet]) {
        let rules = &mut self.rules;
        let mut is_listed = vec![false; self.dots.len()];
        fixpoint(&graph(grammar), |rule| {
            let before = (rules[rule].first, rules[rule].empty_options.is_empty());
            for (index, option) in grammar.rules[rule].options.iter().enumerate() {
                let mut first = ByteSet::NONE;
                let is_nullable = option.symbols.iter().all(|&symbol| {
                    let (letters, is_nullable) = start_of(symbol, terminals, rules);
                    first |= letters;
                    is_nullable
                });
                let info = &mut rules[rule];
                info.options[index].1 = first;
                info.first |= first;
                let dot = info.options[index].0;
                if is_nullable && !is_listed[dot as usize] {
                    is_listed[dot as usize] = true;
                    info.empty_options.push(dot);
                }
            }
            before != (rules[rule].first, rules[rule].empty_options.is_empty())
        });
    }

    /// Fills `ahead` by way of the FOLLOW set of each rule that the start reaches.
    fn find_lookaheads(&mut self, grammar: &Productions, terminals: &[ByteSet]) {
        let Self { ahead, rules, .. } = self;
        let start = grammar.start as usize;
        let mut follow = vec![ByteSet::NONE; rules.len()];
        follow[start] = if grammar.is_partial { ByteSet::ALL } else { signature([END_TERMINAL]) };

        let mut due = vec![start];
        while let Some(rule) = due.pop() {
            rules[rule].is_reached = true;
            for (index, option) in grammar.rules[rule].options.iter().enumerate() {
                let first_dot = rules[rule].options[index].0 as usize;
                let mut letters = follow[rule];
                ahead[first_dot + option.symbols.len()] = letters;
                for (place, &symbol) in option.symbols.iter().enumerate().rev() {
                    if let Symbol::Rule(used) = symbol {
                        let used = used as usize;
                        if !rules[used].is_reached || !letters.is_subset(follow[used]) {
                            rules[used].is_reached = true;
                            follow[used] |= letters;
                            due.push(used);
                        }
                    }
                    let (own, is_nullable) = start_of(symbol, terminals, rules);
                    letters = if is_nullable { own | letters } else { own };
                    ahead[first_dot + place] = letters;
                }
            }
        }
    }

    /// The rules of an option that has no terminal, and the dot at its end.
    pub fn rules_from(&self, first: u32) -> (impl Iterator<Item = u32>, u32) {
        let rules = self.dots[first as usize..].iter().map_while(|dot| match *dot {
            Dot::Before(Symbol::Rule(rule)) => Some(rule),
            _ => None,
        });
        (rules.clone(), first + rules.count() as u32)
    }
}
