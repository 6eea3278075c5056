//! The lexer's automaton made deterministic, state by state as texts need them.
//!
//! A state is a list of threads in their order. Where one waits at a look-around, the state has no
//! moves on characters, but one for each result of that test.

use indexmap::IndexSet;
use langyard_plan::{Lexicon, Step};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::NONE;

pub type State = u16;

const UNKNOWN: State = 0;
const DEAD: State = 1;
/// With more states or threads than these, the automaton is made anew before the next token.
const MAX_KEPT_STATES: usize = 30_000;
const MAX_KEPT_THREADS: usize = 4_000_000;
/// What a step in making a state counts as, in bytes read.
const WORK_PER_STEP: u64 = 20;

#[derive(Default)]
pub struct Dfa {
    rows: Vec<[State; 256]>,
    infos: Vec<Info>,
    states: IndexSet<Box<[Thread]>, FxBuildHasher>,
    /// The moves on characters beyond ASCII, and at the end.
    wide: FxHashMap<(State, Option<char>), State>,
    /// Each has a step to return to, and the stack below.
    stacks: IndexSet<(u32, u32), FxBuildHasher>,
    looks: FxHashMap<u32, State>,
    /// By a number of the caller's choice.
    starts: Vec<State>,
    /// By their rules.
    other_starts: FxHashMap<Vec<u32>, State>,
    size: usize,
    pub work: u64,
    pub max_work: u64,
}

#[derive(Clone, Copy)]
struct Info {
    /// The rule that has matched.
    rule: u32,
    /// Whether only a text has, after an earlier rule.
    is_contested: bool,
    /// The look-around that is to be tested, and the states for when it fails and holds.
    test: u32,
    results: [State; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Thread {
    step: u32,
    stack: u32,
    rule: u32,
    /// Whether it has passed a lazy fork. Among contextual rules, whether an earlier one has matched.
    yields: bool,
    /// Whether it only records that its look-around has been tested at this place.
    is_tested: bool,
}

#[derive(Clone, Copy)]
pub struct Scanned {
    pub rule: Option<u32>,
    pub end: usize,
    /// How far some rule has come.
    pub reach: usize,
    /// Whether a longer text would win if the rule that has come first could not be used.
    pub is_contested: bool,
}

impl Dfa {
    pub fn is_spent(&self) -> bool {
        self.work > self.max_work
    }

    #[inline]
    pub fn known_start(&self, number: usize) -> Option<State> {
        let is_small = self.rows.len() < MAX_KEPT_STATES && self.size < MAX_KEPT_THREADS;
        self.starts.get(number).copied().filter(|&it| it != UNKNOWN && is_small)
    }

    /// The state in which some rules begin. With a number, it is remembered under that.
    pub fn start(&mut self, lexicon: &Lexicon, number: Option<usize>, rules: Vec<u32>) -> State {
        if self.rows.is_empty()
            || self.rows.len() >= MAX_KEPT_STATES
            || self.size >= MAX_KEPT_THREADS
        {
            *self = Self { work: self.work, max_work: self.max_work, ..Self::default() };
            self.intern(lexicon, vec![Thread::new(0, NONE); 2]);
            self.intern(lexicon, Vec::new());
        }
        let state = self.other_starts.get(&rules).copied().unwrap_or_else(|| {
            let threads =
                rules.iter().map(|&rule| Thread::new(lexicon.rules[rule as usize].start, rule));
            let state = self.state(lexicon, threads.collect(), false);
            if !self.is_spent() {
                self.size += rules.len();
                self.other_starts.insert(rules, state);
            }
            state
        });
        if let Some(number) = number.filter(|_| !self.is_spent()) {
            self.starts.resize(self.starts.len().max(number + 1), UNKNOWN);
            self.starts[number] = state;
        }
        state
    }

    /// Most tokens end in a known state that has matched, so earlier matches are not noted at first.
    #[inline(always)]
    pub fn scan(&mut self, lexicon: &Lexicon, first: State, text: &str, start: usize) -> Scanned {
        let (bytes, mut state, mut pos) = (text.as_bytes(), first, start);
        'text: loop {
            let row = &self.rows[usize::from(state)];
            let next = loop {
                let Some(&byte) = bytes.get(pos) else { break 'text };
                pos += 1;
                if row[usize::from(byte)] != state {
                    break row[usize::from(byte)];
                }
            };
            if next <= DEAD {
                let rule = self.infos[usize::from(state)].rule;
                if next == UNKNOWN || rule == NONE {
                    break;
                }
                return Scanned {
                    rule: Some(rule),
                    end: pos - 1,
                    reach: pos - 1,
                    is_contested: false,
                };
            }
            state = next;
        }
        self.scan_with_care(lexicon, first, text, start)
    }

    #[inline(never)]
    fn scan_with_care(
        &mut self,
        lexicon: &Lexicon,
        mut state: State,
        text: &str,
        start: usize,
    ) -> Scanned {
        let (bytes, mut pos) = (text.as_bytes(), start);
        let (mut rule, mut end, mut has_ended, mut is_contested) = (NONE, start, false, false);
        while state != DEAD {
            let info = self.infos[usize::from(state)];
            if info.test != NONE {
                state = self.test(lexicon, state, text, pos);
                continue;
            }
            let (row, mut next) = (&self.rows[usize::from(state)], UNKNOWN);
            while let Some(&byte) = bytes.get(pos) {
                let target = row[usize::from(byte)];
                if target != state {
                    next = target;
                    break;
                }
                pos += 1;
            }
            if info.rule != NONE {
                (rule, end, is_contested) = (info.rule, pos, false);
            }
            is_contested |= info.is_contested;
            state = match next {
                DEAD => break,
                UNKNOWN if has_ended => break,
                UNKNOWN => {
                    let character = text[pos..].chars().next();
                    let next = self.step(lexicon, state, character);
                    pos += character.filter(|_| next != DEAD).map_or(0, char::len_utf8);
                    has_ended = character.is_none();
                    next
                }
                _ => {
                    pos += 1;
                    next
                }
            };
        }
        self.work += (pos - start) as u64;
        Scanned { rule: (rule != NONE).then_some(rule), end, reach: pos, is_contested }
    }

    #[inline(never)]
    fn step(&mut self, lexicon: &Lexicon, state: State, character: Option<char>) -> State {
        if let Some(&known) = self.wide.get(&(state, character)) {
            return known;
        }
        let moved = |thread: &Thread| match (&lexicon.steps[thread.step as usize], character) {
            (&Step::Class { class, next }, Some(it))
                if lexicon.classes[class as usize].contains(it) =>
            {
                Some(Thread { step: next, ..*thread })
            }
            (&Step::End { next }, None) => Some(Thread { step: next, ..*thread }),
            _ => None,
        };
        let threads = &self.states[usize::from(state)];
        self.work += threads.len() as u64;
        let next =
            self.state(lexicon, threads.iter().filter_map(moved).collect(), character.is_none());
        match character.filter(char::is_ascii) {
            _ if self.is_spent() => {}
            Some(ascii) => self.rows[usize::from(state)][ascii as usize] = next,
            None => {
                self.size += 1;
                self.wide.insert((state, character), next);
            }
        }
        next
    }

    #[inline(never)]
    fn test(&mut self, lexicon: &Lexicon, state: State, text: &str, pos: usize) -> State {
        let look = self.infos[usize::from(state)].test;
        let Step::Look { body, behind, negated, next } = lexicon.steps[look as usize] else {
            unreachable!("only a look-around is tested")
        };
        self.work += WORK_PER_STEP + u64::from(behind);
        let start = self.looks.get(&look).copied();
        let start =
            start.unwrap_or_else(|| self.state(lexicon, vec![Thread::new(body, NONE - 1)], false));
        if self.is_spent() {
            return DEAD;
        }
        self.looks.insert(look, start);
        let from = match behind.checked_sub(1) {
            None => Some(pos),
            Some(skipped) => text[..pos].char_indices().nth_back(skipped as usize).map(|it| it.0),
        };
        let holds = from
            .is_some_and(|it| self.scan_with_care(lexicon, start, text, it).rule.is_some())
            != negated;
        let known = self.infos[usize::from(state)].results[usize::from(holds)];
        if known != UNKNOWN {
            return known;
        }
        let passed = |&thread: &Thread| match thread.step == look && !thread.is_tested {
            true => [
                Some(Thread { is_tested: true, ..thread }),
                holds.then_some(Thread { step: next, ..thread }),
            ],
            false => [Some(thread), None],
        };
        let threads = self.states[usize::from(state)].iter().flat_map(passed).flatten().collect();
        let result = self.state(lexicon, threads, false);
        if !self.is_spent() {
            self.infos[usize::from(state)].results[usize::from(holds)] = result;
        }
        result
    }

    /// The state of all that `due` leads to without a character.
    fn state(&mut self, lexicon: &Lexicon, mut due: Vec<Thread>, is_at_end: bool) -> State {
        let (mut threads, mut seen, mut matched) = (Vec::new(), FxHashSet::default(), None);
        due.reverse();
        while let Some(mut thread) = due.pop() {
            thread.yields |= lexicon.is_contextual && matched.is_some();
            self.work += WORK_PER_STEP;
            if self.is_spent() {
                return DEAD;
            }
            let is_beaten = matched.is_some_and(|rule| match lexicon.is_contextual {
                true => lexicon.rules.get(thread.rule as usize).is_none_or(|it| !it.is_text),
                false => rule == thread.rule && thread.yields,
            });
            if !seen.insert(Thread { is_tested: false, ..thread }) {
                continue;
            }
            let at = |step| Thread { step, ..thread };
            match lexicon.steps[thread.step as usize] {
                Step::Fork { ref ways, is_lazy } => {
                    let yields = thread.yields || is_lazy && !lexicon.is_contextual;
                    due.extend(ways.iter().rev().map(|&step| Thread { yields, ..at(step) }));
                }
                Step::Call { body, next } => {
                    let stack = self.stacks.insert_full((next, thread.stack)).0 as u32;
                    due.push(Thread { stack, ..at(body) });
                }
                Step::Return
                    if let Some(&(next, stack)) = self.stacks.get_index(thread.stack as usize) =>
                {
                    due.push(Thread { stack, ..at(next) });
                }
                Step::End { next } if is_at_end => due.push(at(next)),
                _ if is_beaten => {}
                Step::Return => {
                    matched = if lexicon.is_contextual && thread.yields {
                        matched
                    } else {
                        Some(thread.rule)
                    };
                    threads.push(thread);
                }
                Step::Class { .. } | Step::Look { .. } | Step::End { .. } => threads.push(thread),
            }
        }
        if self.rows.len() > usize::from(State::MAX) {
            self.work = self.work.max(self.max_work + 1);
            return DEAD;
        }
        self.intern(lexicon, threads)
    }

    fn intern(&mut self, lexicon: &Lexicon, threads: Vec<Thread>) -> State {
        let (index, is_new) = self.states.insert_full(threads.into());
        if is_new {
            self.size += self.states[index].len();
            self.rows.push([UNKNOWN; 256]);
            self.infos.push(Info::new(lexicon, &self.states[index]));
        }
        index as State
    }
}

impl Thread {
    fn new(step: u32, rule: u32) -> Self {
        Self { step, stack: NONE, rule, yields: false, is_tested: false }
    }
}

impl Info {
    fn new(lexicon: &Lexicon, threads: &[Thread]) -> Self {
        let step = |it: &Thread| &lexicon.steps[it.step as usize];
        let test = threads
            .iter()
            .find(|it| matches!(step(it), Step::Look { .. }) && !it.is_tested)
            .map_or(NONE, |it| it.step);
        let mut matched = threads.iter().filter(|it| matches!(step(it), Step::Return));
        let first = matched.next();
        let is_contested = first.is_some_and(|it| lexicon.is_contextual && it.yields);
        let first = first.filter(|_| !is_contested).map_or(NONE, |it| it.rule);
        // A text takes over from an expression.
        let own =
            lexicon.rules.get(first as usize).filter(|it| lexicon.is_contextual && !it.is_text);
        let text = own.and_then(|own| {
            matched.find(|it| lexicon.rules[it.rule as usize].priority == own.priority)
        });
        Self { rule: text.map_or(first, |it| it.rule), is_contested, test, results: [UNKNOWN; 2] }
    }
}
