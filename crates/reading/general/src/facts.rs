//! What is known of each rule before any text comes.

use langyard_plan::{Production, Productions, Symbol, components, fixpoint};

use crate::sets::Sets;

/// The length of what never comes to an end.
pub const NEVER: u32 = u32::MAX;

/// For each rule, its fewest terminals, and an option that gets by with them and comes to an end.
pub struct Shortest {
    rules: Vec<(u32, usize)>,
    is_possible: Vec<bool>,
}

/// The rules that each rule uses.
pub fn graph(grammar: &Productions) -> Vec<Vec<usize>> {
    let uses = |options: &[Production]| {
        options.iter().flat_map(|it| &it.symbols).filter_map(as_rule).collect()
    };
    grammar.rules.iter().map(|rule| uses(&rule.options)).collect()
}

fn as_rule(symbol: &Symbol) -> Option<usize> {
    if let Symbol::Rule(rule) = *symbol { Some(rule as usize) } else { None }
}

impl Shortest {
    /// It does without the terminals that are not possible.
    pub fn new(grammar: &Productions, is_possible: Vec<bool>) -> Self {
        let mut shortest = Self { rules: vec![(NEVER, 0); grammar.rules.len()], is_possible };
        fixpoint(&graph(grammar), |rule| {
            let lengths = grammar.rules[rule].options.iter().map(|it| shortest.of(&it.symbols));
            let best = lengths.zip(0..).min().filter(|best| best.0 < shortest.rules[rule].0);
            best.map(|best| shortest.rules[rule] = best).is_some()
        });
        shortest
    }

    pub fn of(&self, symbols: &[Symbol]) -> u32 {
        let length = |symbol: &Symbol| match *symbol {
            Symbol::Rule(rule) => self.rules[rule as usize].0,
            Symbol::Terminal(terminal) if self.is_possible[terminal as usize] => 1,
            Symbol::Terminal(_) => NEVER,
        };
        symbols.iter().map(length).fold(0, u32::saturating_add)
    }

    pub fn rule(&self, rule: u32) -> (u32, usize) {
        self.rules[rule as usize]
    }

    /// The symbols with which a match of these can begin.
    pub fn leading<'a>(&self, symbols: &'a [Symbol]) -> &'a [Symbol] {
        let solid = symbols.iter().position(|&it| self.of(&[it]) > 0);
        &symbols[..solid.map_or(symbols.len(), |it| it + 1)]
    }

    /// The terminals with which each rule can begin.
    pub fn first_sets(&self, grammar: &Productions) -> Sets {
        let mut first = Sets::new(grammar.terminals.len(), grammar.rules.len());
        fixpoint(&self.left_graph(grammar), |rule| {
            let options = grammar.rules[rule].options.iter().map(|it| &it.symbols);
            let leading = options.filter(|it| self.of(it) < NEVER).flat_map(|it| self.leading(it));
            leading.fold(false, |has_grown, symbol| {
                has_grown
                    | match *symbol {
                        Symbol::Rule(used) => first.add_row(rule as u32, used),
                        Symbol::Terminal(terminal) => first.insert(rule as u32, terminal),
                    }
            })
        });
        first
    }

    /// Whether a rule can begin with itself in any other way than as the first symbol of its option.
    pub fn has_indirect_left_recursion(&self, grammar: &Productions) -> bool {
        let graph = self.left_graph(grammar);
        components(&graph).iter().any(|it| it.len() > 1 || graph[it[0]].contains(&it[0]))
    }

    fn left_graph(&self, grammar: &Productions) -> Vec<Vec<usize>> {
        let uses = |rule: u32| {
            let leading = grammar.rules[rule as usize].options.iter().flat_map(|option| {
                let leading = self.leading(&option.symbols);
                leading.strip_prefix(&[Symbol::Rule(rule)]).unwrap_or(leading)
            });
            leading.filter_map(as_rule).collect()
        };
        (0..grammar.rules.len() as u32).map(uses).collect()
    }
}
