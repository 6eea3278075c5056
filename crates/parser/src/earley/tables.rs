//! What is known of a grammar before any text comes.

use langyard_vm::plan::{ByteSet, END_BYTE, Productions, Symbol, Test, settle};

use super::input::letter_of_kind;

pub struct Tables {
    /// Each place in each option, in order. The first two are those of the root, around the start.
    pub dots: Vec<Dot>,
    /// For each dot, the letters at which an item there can get on.
    pub ahead: Vec<ByteSet>,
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
    pub is_reached: bool,
}

/// The rules that each rule uses.
pub fn graph(grammar: &Productions) -> Vec<Vec<usize>> {
    let used =
        |symbol: &Symbol| if let Symbol::Rule(rule) = *symbol { Some(rule as usize) } else { None };
    grammar
        .rules
        .iter()
        .map(|rule| rule.options.iter().flat_map(|it| &it.symbols).filter_map(used).collect())
        .collect()
}

impl Tables {
    pub fn new(grammar: &Productions, has_tokens: bool) -> Self {
        let letters = |test: &Test| match test {
            Test::Character(_) if has_tokens => ByteSet::ALL,
            Test::Character(class) => class.first_bytes(),
            Test::Text(text) => ByteSet::of(text.bytes().take(1)),
            &Test::Token(kind) => ByteSet::of([letter_of_kind(kind)]),
        };
        let terminals: Vec<ByteSet> =
            grammar.terminals.iter().map(|it| letters(&it.test)).collect();
        let mut dots = vec![Dot::Before(Symbol::Rule(grammar.start)), Dot::End(u32::MAX)];
        let mut rules = vec![RuleInfo::default(); grammar.rules.len()];
        for (index, (rule, info)) in (0..).zip(grammar.rules.iter().zip(&mut rules)) {
            for option in &rule.options {
                info.options.push((dots.len() as u32, ByteSet::NONE));
                dots.extend(
                    option.symbols.iter().map(|&it| Dot::Before(it)).chain([Dot::End(index)]),
                );
            }
        }
        // The letters with which a symbol can begin, and whether it can match nothing.
        let start_of = |rules: &[RuleInfo], symbol| match symbol {
            Symbol::Terminal(terminal) => (terminals[terminal as usize], false),
            Symbol::Rule(rule) => {
                (rules[rule as usize].first, !rules[rule as usize].empty_options.is_empty())
            }
        };
        let (graph, mut is_listed) = (graph(grammar), vec![false; dots.len()]);
        settle(&graph, |rule| {
            let before = (rules[rule].first, rules[rule].empty_options.is_empty());
            for (index, option) in grammar.rules[rule].options.iter().enumerate() {
                let mut first = ByteSet::NONE;
                let is_empty = option.symbols.iter().map(|&it| start_of(&rules, it)).all(
                    |(letters, is_empty)| {
                        first |= letters;
                        is_empty
                    },
                );
                let info = &mut rules[rule];
                (info.options[index].1, info.first) = (first, info.first | first);
                let dot = info.options[index].0;
                info.empty_options.extend(
                    (is_empty && !std::mem::replace(&mut is_listed[dot as usize], true))
                        .then_some(dot),
                );
            }
            before != (rules[rule].first, rules[rule].empty_options.is_empty())
        });
        let last = if grammar.is_partial { ByteSet::ALL } else { ByteSet::of([END_BYTE]) };
        let (mut ahead, mut follow) =
            (vec![ByteSet::ALL; dots.len()], vec![ByteSet::NONE; rules.len()]);
        let mut due = vec![grammar.start as usize];
        follow[grammar.start as usize] = last;
        while let Some(rule) = due.pop() {
            rules[rule].is_reached = true;
            for (index, option) in grammar.rules[rule].options.iter().enumerate() {
                let (first, mut letters) = (rules[rule].options[index].0 as usize, follow[rule]);
                ahead[first + option.symbols.len()] = letters;
                for (place, &symbol) in option.symbols.iter().enumerate().rev() {
                    if let Symbol::Rule(used) = symbol
                        && let used = used as usize
                        && !(std::mem::replace(&mut rules[used].is_reached, true)
                            && letters.is_subset(follow[used]))
                    {
                        follow[used] |= letters;
                        due.push(used);
                    }
                    let (own, is_empty) = start_of(&rules, symbol);
                    letters = if is_empty { own | letters } else { own };
                    ahead[first + place] = letters;
                }
            }
        }
        Self { dots, ahead, rules }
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
