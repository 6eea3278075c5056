//! Which ways of a decision a token leaves open. The answers are worked out as they are asked for.

use indexmap::IndexSet;
use langyard_plan::END_TERMINAL;
use rustc_hash::FxBuildHasher;

use crate::automaton::{Automaton, FAIL, Op, State};
use crate::sets::Sets;

/// All that the parser knows of a token: the terminals that it matches. If that is just one, the
/// letter is that terminal.
pub type Letter = u32;

const UNKNOWN: u32 = u32::MAX;
const SEVERAL: u32 = 1 << 31;

pub struct Lookahead {
    terminals: u32,
    /// The letters that are not just one terminal, from that of none on.
    mixed: IndexSet<Vec<u32>, FxBuildHasher>,
    mixed_sets: Sets,
    /// For each decision and letter, a state, or else the place of a list.
    rows: Vec<Vec<u32>>,
    /// Each has its length, and then its states.
    lists: Vec<u32>,
}

pub enum Ways<'a> {
    /// It may be the state that fails.
    One(State),
    Several(&'a [State]),
}

impl Lookahead {
    pub fn new(terminals: usize) -> Self {
        Self {
            terminals: terminals as u32,
            mixed: IndexSet::from_iter([Vec::new()]),
            mixed_sets: Sets::new(terminals, 1),
            rows: Vec::new(),
            lists: Vec::new(),
        }
    }

    /// The letter of a token that matches no terminal.
    pub fn nothing(&self) -> Letter {
        self.terminals
    }

    pub fn letter(&mut self, terminals: Vec<u32>) -> Letter {
        if let [only] = terminals[..] {
            return only;
        }
        let (index, is_new) = self.mixed.insert_full(terminals);
        if is_new {
            self.mixed_sets.push();
            self.mixed[index].iter().for_each(|&it| _ = self.mixed_sets.insert(index as u32, it));
        }
        self.terminals + index as u32
    }

    #[inline]
    pub fn has(&self, letter: Letter, terminal: u32) -> bool {
        letter == terminal
            || letter > self.terminals
                && self.mixed_sets.contains(letter - self.terminals, terminal)
    }

    pub fn terminals(&self, letter: Letter) -> impl Iterator<Item = u32> {
        let mixed = letter.checked_sub(self.terminals).map(|it| &self.mixed[it as usize]);
        mixed.into_iter().flatten().copied().chain(mixed.is_none().then_some(letter))
    }

    /// Whether some letters are one of the runs of terminals in a list.
    pub fn spell(
        &self,
        letters: impl ExactSizeIterator<Item = Letter> + Clone,
        list: &[Vec<u32>],
    ) -> bool {
        let mut as_long = list.iter().filter(|run| run.len() == letters.len());
        as_long.any(|run| letters.clone().zip(run).all(|(letter, &it)| self.has(letter, it)))
    }

    #[inline]
    pub fn may_take(&self, automaton: &Automaton, state: State, letter: Letter) -> bool {
        let end = automaton.is_partial.then_some(END_TERMINAL);
        self.terminals(letter).chain(end).any(|it| automaton.may_take(state, it))
    }

    /// Forgets the answers, for another automaton of the same terminals.
    pub fn forget(&mut self) {
        self.rows.clear();
        self.lists.clear();
    }

    #[inline]
    pub fn ways(
        &mut self,
        automaton: &Automaton,
        decision: u32,
        letter: Letter,
        second: impl FnOnce() -> Option<Letter>,
    ) -> Ways<'_> {
        let known = self.rows.get(decision as usize).and_then(|row| row.get(letter as usize));
        let entry = match known {
            Some(&entry) if entry != UNKNOWN => entry,
            _ => self.work_out(automaton, decision, letter),
        };
        if entry & SEVERAL == 0 {
            return Ways::One(entry);
        }
        let list = &self.lists[(entry & !SEVERAL) as usize..];
        let ways = &list[1..=list[0] as usize];
        let only = second().and_then(|second| self.only_way(automaton, ways, second));
        match only.filter(|_| !automaton.decisions[decision as usize].may_cycle) {
            Some(way) => Ways::One(way),
            None => Ways::Several(ways),
        }
    }

    /// Ways that start with the same token, as those of a right-recursive list do, mostly part at the second.
    #[inline]
    fn only_way(&self, automaton: &Automaton, ways: &[State], second: Letter) -> Option<State> {
        let mut open = ways.iter().copied().filter(|&way| match automaton.ops[way as usize] {
            Op::Scan { next, .. } => self.may_take(automaton, next, second),
            _ => true,
        });
        open.next().filter(|_| open.next().is_none())
    }

    #[cold]
    fn work_out(&mut self, automaton: &Automaton, decision: u32, letter: Letter) -> u32 {
        let is_open = |&way: &State| self.may_take(automaton, way, letter);
        // A way that is a decision with only one way open is as good as that.
        let shortcut = |&way: &State| {
            let Op::Choose { decision } = automaton.ops[way as usize] else { return None };
            let inner = &automaton.decisions[decision as usize];
            let mut open = inner.ways.iter().copied().filter(is_open);
            open.next().filter(|_| !inner.may_cycle && open.next().is_none())
        };
        let own = &automaton.decisions[decision as usize];
        let open = own.ways.iter().copied().filter(is_open);
        let open: Vec<State> =
            open.filter_map(|way| std::iter::successors(Some(way), shortcut).last()).collect();
        let entry = match open[..] {
            [] => FAIL,
            [only] if !own.may_cycle => only,
            _ => {
                let place = self.lists.len() as u32;
                self.lists.extend([open.len() as u32].into_iter().chain(open));
                place | SEVERAL
            }
        };
        self.rows.resize_with(automaton.decisions.len(), Vec::new);
        let row = &mut self.rows[decision as usize];
        row.resize(row.len().max(letter as usize + 1), UNKNOWN);
        row[letter as usize] = entry;
        entry
    }
}
