//! Packs instructions into steps, each of which costs one jump through a pointer.

use std::sync::Arc;

use langyard_plan::ByteSet;
use rustc_hash::FxHashMap;

use super::instr::{Action, Instr, Slot, Target};
use super::parts::Code;
use super::shapes::{Shape, Tail, code_of};

/// Says of each byte whether it is in a set.
type Table = Arc<[bool; 256]>;

/// The operands of up to one instruction of each kind, and the code that runs them in this order:
/// save, jump if, advance, scan, act, skip, and one that ends the step.
#[derive(Debug)]
// With a power of two for its size, a step is found without multiplying.
#[repr(align(128))]
pub struct Step {
    pub run: Code,
    pub save: Slot,
    /// If the next byte is in this set, the run goes on at `exit` instead.
    pub exit_set: Table,
    pub exit: Target,
    pub scan: Table,
    pub action: Option<Action>,
    /// Where the run goes on after the action and the skip, or after a call that they make.
    pub next: Target,
    /// Stands in for `next`, if all that does is to choose by the next byte.
    pub dispatch: Option<Dispatch>,
}

#[derive(Debug)]
pub enum Dispatch {
    Branch { set: Table, inside: Target, outside: Target },
    Switch(Arc<[Target; 256]>),
}

pub struct Packer<'a> {
    code: &'a [Instr],
    /// The place of each label in `code`.
    labels: &'a [usize],
    /// The step that begins at each place.
    step_at: Vec<Option<Target>>,
    /// The place at which each step begins.
    places: Vec<usize>,
    tables: FxHashMap<ByteSet, Table>,
    switches: FxHashMap<usize, Arc<[Target; 256]>>,
}

impl<'a> Packer<'a> {
    pub fn new(code: &'a [Instr], labels: &'a [usize]) -> Self {
        Self {
            code,
            labels,
            step_at: vec![None; code.len()],
            places: Vec::new(),
            tables: FxHashMap::default(),
            switches: FxHashMap::default(),
        }
    }

    /// The step that begins at a label. Steps are numbered as they are first asked for.
    pub fn step_of(&mut self, label: Target) -> Target {
        self.step_from(self.labels[label as usize])
    }

    /// The steps that were asked for, and all that they lead to.
    pub fn pack(mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some(&place) = self.places.get(steps.len()) {
            steps.push(self.step(place));
        }
        steps
    }

    fn step(&mut self, mut place: usize) -> Step {
        let (mut shape, mut action) = (Shape::default(), None);
        let (mut save, mut exit_set, mut exit, mut scan) = (0, ByteSet::NONE, 0, ByteSet::NONE);
        if let Instr::Save(slot) = self.code[place] {
            (shape.saves, save, place) = (true, slot, self.after(place));
        }
        if let Instr::JumpIf(bytes, to) = self.code[place] {
            (shape.tests, exit_set, exit, place) =
                (true, bytes, self.step_of(to), self.after(place));
        }
        if let Instr::Advance = self.code[place] {
            (shape.advances, place) = (true, self.after(place));
        }
        if let Instr::Scan(bytes) = self.code[place] {
            (shape.scans, scan, place) = (true, bytes, self.after(place));
        }
        if let Instr::Act(found) = &self.code[place]
            && code_of(Some(found), shape).is_some()
        {
            action.insert(found.clone()).for_each_target(|target| *target = self.step_of(*target));
            place = if found.goes_on() { self.after(place) } else { place };
        }
        if let Instr::Skip = self.code[place]
            && code_of(action.as_ref(), Shape { skips: true, ..shape }).is_some()
        {
            (shape.skips, place) = (true, self.after(place));
        }
        let goes_on = action.as_ref().is_none_or(Action::goes_on);
        let tail = match self.code[place] {
            Instr::JumpIf(..) => Tail::Branch,
            Instr::Switch(_) => Tail::Switch,
            Instr::Return => Tail::Return,
            _ => Tail::Next,
        };
        if code_of(action.as_ref(), Shape { tail, ..shape }).is_some() {
            shape.tail = tail;
        }
        let dispatch = (shape.tail != Tail::Next).then(|| self.dispatch(place)).flatten();
        if let Instr::Jump(to) = self.code[place] {
            place = self.labels[to as usize];
        }
        let uses_next = goes_on && shape.tail == Tail::Next || shape.skips;
        let next = if uses_next { self.step_from(place) } else { 0 };
        let run = code_of(action.as_ref(), shape).expect("a part was added only if there is code");
        let (exit_set, scan) = (self.table(exit_set), self.table(scan));
        Step { run, save, exit_set, exit, scan, action, next, dispatch }
    }

    fn dispatch(&mut self, place: usize) -> Option<Dispatch> {
        match self.code[place] {
            Instr::JumpIf(bytes, to) => Some(Dispatch::Branch {
                set: self.table(bytes),
                inside: self.step_of(to),
                outside: self.step_from(place + 1),
            }),
            Instr::Switch(ref labels) => {
                if !self.switches.contains_key(&place) {
                    let targets = Arc::new(labels.map(|label| self.step_of(label)));
                    self.switches.insert(place, targets);
                }
                Some(Dispatch::Switch(self.switches[&place].clone()))
            }
            _ => None,
        }
    }

    fn after(&self, place: usize) -> usize {
        self.past_jumps(place + 1)
    }

    fn table(&mut self, bytes: ByteSet) -> Table {
        let new = || Arc::new(std::array::from_fn(|byte| bytes.contains(byte as u8)));
        self.tables.entry(bytes).or_insert_with(new).clone()
    }

    fn step_from(&mut self, place: usize) -> Target {
        let place = self.past_jumps(place);
        *self.step_at[place].get_or_insert_with(|| {
            self.places.push(place);
            self.places.len() as Target - 1
        })
    }

    /// Only forward jumps are followed, which cannot go round in a circle.
    fn past_jumps(&self, mut place: usize) -> usize {
        while let Instr::Jump(to) = self.code[place]
            && self.labels[to as usize] > place
        {
            place = self.labels[to as usize];
        }
        place
    }
}
