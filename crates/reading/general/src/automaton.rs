//! The rules as a network of states, with groups written in place and left recursion as loops.

use langyard_plan::{END_TERMINAL, Leaves, NodeRule, Production, Productions, Symbol};
use langyard_syntax::flat::{FieldId, NO_FIELD};

use crate::NONE;
use crate::facts::{NEVER, Shortest};
use crate::sets::Sets;

pub type State = u32;

pub const FAIL: State = 0;
/// Groups that lie deeper are called, since writing them in place recurses.
const MAX_INLINED_DEPTH: usize = 50;
/// Past so many states, everything is called, since copies take room.
const MAX_INLINED_STATES: usize = 200_000;
/// A rule with no more options than this, each of one terminal, is written in every place.
const MAX_COPIED_OPTIONS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Scan {
        terminal: u32,
        leaves: Leaves,
        next: State,
    },
    Choose {
        decision: u32,
    },
    Call {
        rule: u32,
        entry: State,
        next: State,
    },
    /// Puts a node around all that the call has matched so far.
    Close {
        node: NodeRule,
        next: State,
    },
    /// Gives the last node its field.
    Label {
        field: FieldId,
        next: State,
    },
    /// Fails if the call has matched one of the runs of a list.
    Except {
        list: u32,
        next: State,
    },
    Return,
    Accept,
    Fail,
}

pub struct Decision {
    /// The earlier is preferred.
    pub ways: Vec<State>,
    /// The way that soonest comes to the end of the rule.
    pub shortest: State,
    /// Whether a way can lead back to it without taking a token.
    pub may_cycle: bool,
}

pub struct Automaton {
    pub ops: Vec<Op>,
    pub decisions: Vec<Decision>,
    pub exceptions: Vec<Vec<Vec<u32>>>,
    pub start: State,
    /// For each state, the fewest terminals up to the end of its rule, and those that can come first.
    pub lengths: Vec<u32>,
    pub first: Sets,
    /// For each state, the rule that was called last.
    owners: Vec<u32>,
    /// For each rule, the terminals that can come after it anywhere.
    follow: Sets,
    pub is_partial: bool,
    pub has_left_recursion: bool,
}

struct Builder<'a> {
    grammar: &'a Productions,
    shortest: Shortest,
    first_of_rules: Sets,
    is_inlined: Vec<bool>,
    automaton: Automaton,
    owner: u32,
    depth: usize,
    called: Vec<u32>,
}

impl Automaton {
    pub fn new(grammar: &Productions) -> Self {
        let (terminals, rules) = (grammar.terminals.len(), grammar.rules.len());
        let shortest = Shortest::new(grammar, vec![true; terminals]);
        let automaton = Self {
            ops: Vec::new(),
            decisions: Vec::new(),
            exceptions: Vec::new(),
            start: FAIL,
            lengths: Vec::new(),
            first: Sets::new(terminals, 0),
            owners: Vec::new(),
            follow: Sets::new(terminals, rules),
            is_partial: grammar.is_partial,
            has_left_recursion: shortest.has_indirect_left_recursion(grammar),
        };
        let builder = Builder {
            grammar,
            first_of_rules: shortest.first_sets(grammar),
            shortest,
            is_inlined: inlined(grammar),
            automaton,
            owner: grammar.start,
            depth: 0,
            called: Vec::new(),
        };
        builder.build()
    }

    /// Whether a terminal can come at a state, if its rule may have been called from anywhere.
    pub fn may_take(&self, state: State, terminal: u32) -> bool {
        self.first.contains(state, terminal)
            || self.lengths[state as usize] == 0
                && self.follow.contains(self.owners[state as usize], terminal)
    }

    /// The terminals that can come after one of some others, or with none, at the start.
    pub fn after(&self, is_before: Option<&dyn Fn(u32) -> bool>, into: &mut Sets) {
        let nexts = self.ops.iter().filter_map(|op| match *op {
            Op::Scan { terminal, next, .. } if is_before?(terminal) => Some(next),
            _ => None,
        });
        for state in nexts.chain(is_before.is_none().then_some(self.start)) {
            into.add(0, self.first.row(state));
            if self.lengths[state as usize] == 0 {
                into.add(0, self.follow.row(self.owners[state as usize]));
            }
        }
    }

    fn find_follow_sets(&mut self, rules: usize) {
        let mut last_callees = vec![Vec::new(); rules];
        for (op, &owner) in self.ops.iter().zip(&self.owners) {
            if let Op::Call { rule, next, .. } = *op {
                self.follow.add(rule, self.first.row(next));
                last_callees[owner as usize]
                    .extend((self.lengths[next as usize] == 0).then_some(rule));
            }
        }
        let mut due: Vec<u32> = (0..rules as u32).rev().collect();
        while let Some(rule) = due.pop() {
            due.extend(
                last_callees[rule as usize].iter().filter(|&&it| self.follow.add_row(it, rule)),
            );
        }
    }
}

/// Whether `option` is what the left-recursive `round` adds, as in the rule for `a+`.
fn is_first_round(option: &Production, round: &Production) -> bool {
    let is_plain = |it: &Production| it.node.is_none() && it.except.is_empty();
    is_plain(option)
        && is_plain(round)
        && round.symbols.get(1..) == Some(&option.symbols)
        && round.leaves[1..] == option.leaves
}

fn inlined(grammar: &Productions) -> Vec<bool> {
    let mut uses = vec![0; grammar.rules.len()];
    for (own, rule) in (0..).zip(&grammar.rules) {
        let own = Symbol::Rule(own);
        let options = match &rule.options[..] {
            [first, round]
                if round.symbols.first() == Some(&own) && is_first_round(first, round) =>
            {
                &rule.options[..1]
            }
            all => all,
        };
        for symbol in
            options.iter().flat_map(|it| it.symbols.strip_prefix(&[own]).unwrap_or(&it.symbols))
        {
            if let Symbol::Rule(used) = *symbol {
                uses[used as usize] += 1;
            }
        }
    }
    let is_inlined = |(rule, uses): (&langyard_plan::Nonterminal, u32)| {
        let is_small = rule.options.len() <= MAX_COPIED_OPTIONS
            && rule.options.iter().all(|it| matches!(it.symbols[..], [Symbol::Terminal(_)]));
        (rule.is_group && uses == 1 || is_small)
            && rule.options.iter().all(|it| it.node.is_none() && it.except.is_empty())
    };
    grammar.rules.iter().zip(uses).map(is_inlined).collect()
}

impl Builder<'_> {
    /// States are made from the last to the first, so that each knows what follows it.
    fn build(mut self) -> Automaton {
        self.add(Op::Fail, NEVER);
        let accept = self.add(Op::Accept, 1);
        self.automaton.first.insert(accept, END_TERMINAL);
        self.automaton.start = self.call(self.grammar.start, accept);

        let mut entries = vec![NONE; self.grammar.rules.len()];
        while let Some(rule) = self.called.pop() {
            if entries[rule as usize] == NONE {
                self.owner = rule;
                let end = self.add(Op::Return, 0);
                entries[rule as usize] = self.rule(rule, end);
            }
        }
        for op in &mut self.automaton.ops {
            if let Op::Call { rule, entry, .. } = op {
                *entry = entries[*rule as usize];
            }
        }
        self.automaton.find_follow_sets(entries.len());
        self.automaton
    }

    fn add(&mut self, op: Op, length: u32) -> State {
        self.automaton.ops.push(op);
        self.automaton.lengths.push(length);
        self.automaton.owners.push(self.owner);
        self.automaton.first.push();
        self.automaton.ops.len() as State - 1
    }

    /// A state that matches `symbols` and goes on to `next`.
    fn before(&mut self, op: Op, symbols: &[Symbol], next: State) -> State {
        let own = self.shortest.of(symbols);
        let state = self.add(op, own.saturating_add(self.automaton.lengths[next as usize]));
        self.add_first(state, symbols);
        if own == 0 {
            self.automaton.first.add_row(state, next);
        }
        state
    }

    fn add_first(&mut self, state: State, symbols: &[Symbol]) {
        for &symbol in self.shortest.leading(symbols) {
            match symbol {
                Symbol::Rule(rule) => {
                    self.automaton.first.add(state, self.first_of_rules.row(rule))
                }
                Symbol::Terminal(terminal) => self.automaton.first.insert(state, terminal),
            };
        }
    }

    fn decide(&mut self, ways: Vec<State>, shortest: State) -> State {
        let op = Op::Choose { decision: self.automaton.decisions.len() as u32 };
        let state = self.before(op, &[], shortest);
        ways.iter().for_each(|&way| _ = self.automaton.first.add_row(state, way));
        self.automaton.decisions.push(Decision { ways, shortest, may_cycle: false });
        state
    }

    fn rule(&mut self, index: u32, mut next: State) -> State {
        let (rule, (length, usual)) =
            (&self.grammar.rules[index as usize], self.shortest.rule(index));
        if length == NEVER {
            return FAIL;
        }
        let possible = rule.options.iter().filter(|it| self.shortest.of(&it.symbols) < NEVER);
        let (rounds, bases): (Vec<_>, Vec<_>) =
            possible.partition(|it| it.symbols.first() == Some(&Symbol::Rule(index)));
        let mut tails = Vec::new();
        if !rounds.is_empty() {
            let (decision, exit) = (self.automaton.decisions.len(), next);
            next = self.decide(Vec::new(), exit);
            rounds.iter().for_each(|it| self.add_first(next, &it.symbols[1..]));
            for round in &rounds {
                let tail = self.option(round, 1, next, &mut None);
                tails.push(self.label(round.leaves[0].field, tail));
            }
            let decision = &mut self.automaton.decisions[decision];
            decision.may_cycle = rounds.iter().any(|it| self.shortest.of(&it.symbols[1..]) == 0);
            decision.ways.clone_from(&tails);
            decision.ways.insert(if rule.is_lazy { 0 } else { tails.len() }, exit);
        }
        let (mut ways, mut shortest, mut close) = (Vec::new(), FAIL, None);
        for option in bases {
            let way = match rounds[..] {
                [round] if is_first_round(option, round) => tails[0],
                _ => self.option(option, 0, next, &mut close),
            };
            shortest = if std::ptr::eq(option, &rule.options[usual]) { way } else { shortest };
            ways.push(way);
        }
        if ways.len() == 1 { ways[0] } else { self.decide(ways, shortest) }
    }

    /// From one of its symbols on. `close` is the state for the node of the option before it.
    fn option(
        &mut self,
        option: &Production,
        from: usize,
        mut next: State,
        close: &mut Option<(NodeRule, State)>,
    ) -> State {
        if let Some(node) = option.node {
            let known = close.filter(|it| it.0 == node).map(|it| it.1);
            next = known.unwrap_or_else(|| self.before(Op::Close { node, next }, &[], next));
            *close = Some((node, next));
        }
        if !option.except.is_empty() {
            let list = self.automaton.exceptions.len() as u32;
            self.automaton.exceptions.push(option.except.clone());
            next = self.before(Op::Except { list, next }, &[], next);
        }
        for (&symbol, &leaves) in option.symbols.iter().zip(&option.leaves).skip(from).rev() {
            next = match symbol {
                Symbol::Terminal(terminal) => {
                    self.before(Op::Scan { terminal, leaves, next }, &[symbol], next)
                }
                Symbol::Rule(rule) => {
                    let next = self.label(leaves.field, next);
                    self.call(rule, next)
                }
            };
        }
        next
    }

    fn label(&mut self, field: FieldId, next: State) -> State {
        if field == NO_FIELD { next } else { self.before(Op::Label { field, next }, &[], next) }
    }

    fn call(&mut self, rule: u32, next: State) -> State {
        if self.is_inlined[rule as usize]
            && self.depth < MAX_INLINED_DEPTH
            && self.automaton.ops.len() < MAX_INLINED_STATES
        {
            self.depth += 1;
            let entry = self.rule(rule, next);
            self.depth -= 1;
            return entry;
        }
        self.called.push(rule);
        self.before(Op::Call { rule, entry: NONE, next }, &[Symbol::Rule(rule)], next)
    }
}
