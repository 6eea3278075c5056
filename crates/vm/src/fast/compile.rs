//! Translates a plan to bytecode, one operation at a time.

use rustc_hash::FxHashMap;

use super::instr::{FRAME_HEADER, Instr, Slot, Table, Target};
use super::{Program, Skipping};
use crate::plan::{Arm, ByteSet, END_BYTE, Effects, Op, OpId, Plan, Wide};

/// From this many arms on, a table beats testing them in turn.
const FEWEST_SWITCH_ARMS: usize = 3;

impl Program {
    pub fn new(plan: &Plan) -> Self {
        let (blanks, skip_starts) = (plan.blanks(), plan.skip_starts());
        let program = Self {
            code: vec![Instr::Halt { matched: false }, Instr::Halt { matched: true }],
            starts: vec![None; plan.procs.len()],
            sets: Vec::new(),
            switches: Vec::new(),
            literals: Vec::new(),
            stack_steps: Vec::new(),
            classes: plan.classes().cloned().collect(),
            keyword_filter: plan.keyword_filter.clone(),
            skipping: std::array::from_fn(|byte| match byte as u8 {
                byte if blanks.contains(byte) => Skipping::Pass,
                byte if skip_starts.contains(byte) => Skipping::Call,
                _ => Skipping::Stop,
            }),
            skip_start: 0,
            largest_frame: FRAME_HEADER as usize,
        };
        let mut compiler = Compiler {
            plan,
            program,
            // The first labels are those of the procedures.
            labels: vec![0; plan.procs.len()],
            last_bound: 0,
            set_ids: FxHashMap::default(),
            marks: Vec::new(),
            free_slot: 0,
            capture_slots: 0,
        };
        for id in plan.reachable(&plan.list_elements) {
            compiler.bind(id.0);
            compiler.program.starts[id.index()] = Some(compiler.labels[id.index()]);
            compiler.capture_slots = 2 * plan.captures_in(id);
            compiler.free_slot = FRAME_HEADER;
            compiler.reserve(compiler.capture_slots);
            let fail = compiler.label();
            compiler.op(plan.proc(id).body, fail);
            compiler.emit(Instr::Return);
            compiler.bind(fail);
            compiler.emit(Instr::ReturnFailure);
        }
        compiler.link()
    }
}

struct Compiler<'plan> {
    plan: &'plan Plan,
    program: Program,
    labels: Vec<Target>,
    /// No instruction is fused with the one before it where a label stands.
    last_bound: usize,
    set_ids: FxHashMap<ByteSet, Table>,
    marks: Vec<Slot>,
    free_slot: Slot,
    capture_slots: u32,
}

/// Where a place to backtrack to is kept.
#[derive(Clone, Copy)]
struct Saved {
    slot: Slot,
    effects: Effects,
}

impl Compiler<'_> {
    fn op(&mut self, op: OpId, fail: Target) {
        let plan = self.plan;
        let free_slot = self.free_slot;
        match plan[op] {
            Op::Empty => {}
            Op::Fail => self.emit(Instr::Jump { to: fail }),
            Op::Bytes(ref bytes) => match **bytes {
                [byte] => self.emit(Instr::Byte { byte, fail }),
                _ => {
                    self.program.literals.push(bytes.clone());
                    let literal = self.program.literals.len() as Table - 1;
                    self.emit(Instr::Bytes { literal, fail });
                }
            },
            Op::Class(class) if plan.class(class).wide == Wide::None => {
                let set = self.set(plan.class(class).ascii);
                self.emit(Instr::Set { set, fail });
            }
            Op::Class(class) => self.emit(Instr::Class { class: class.0, fail }),
            Op::Scan(class) => {
                let set = self.set(plan.class(class).sure_bytes());
                self.emit(match plan.class(class).wide {
                    Wide::Ranges(_) => Instr::ScanClass { set, class: class.0 },
                    Wide::None | Wide::All => Instr::Scan { set },
                });
            }
            Op::Advance => self.emit(Instr::Advance),
            Op::End => self.jump_if(!ByteSet::of([END_BYTE]), fail),
            Op::Seq(ref items) => items.iter().for_each(|&item| self.op(item, fail)),
            Op::Choice(ref arms) => self.choice(arms, fail),
            Op::Loop(arm) => self.repeat(arm, fail),
            Op::Count { body, min, max } => self.count(body, min, max, fail),
            Op::Look { body, negated } => self.look(body, negated, fail),
            Op::Commit(body) => {
                let (broken, done) = (self.label(), self.label());
                self.op(body, broken);
                self.emit(Instr::Jump { to: done });
                self.bind(broken);
                self.emit(Instr::SetCommitted(true));
                self.emit(Instr::Jump { to: fail });
                self.bind(done);
            }
            Op::Call(call) => {
                self.emit(Instr::Call { to: call.proc.0, frame: free_slot, limit: call.limit });
                self.emit(Instr::Jump { to: fail });
            }
            Op::Binds { level, prefix } => self.emit(Instr::Binds { level, prefix, fail }),
            Op::Leaf { tag, body } => {
                let slot = self.save_pos();
                self.op(body, fail);
                self.emit(Instr::Leaf { tag, slot });
            }
            Op::Mark { body, lead } => {
                let slot = self.reserve(2);
                let saved = lead.map(|lead| {
                    let saved = self.save(lead);
                    self.op(lead, fail);
                    saved
                });
                self.emit(Instr::Mark { slot });
                saved.into_iter().for_each(|saved| self.restore(saved));
                self.marks.push(slot);
                self.op(body, fail);
                self.marks.pop();
            }
            Op::Wrap { tag, mark } => self.emit(Instr::Wrap { tag, slot: self.mark(mark) }),
            Op::WrapBare { tag, mark } => self.emit(Instr::WrapBare { tag, slot: self.mark(mark) }),
            Op::Field(field) => self.emit(Instr::Field(field)),
            Op::EndToken => self.emit(Instr::EndToken),
            Op::Skip => self.emit(Instr::Skip { frame: free_slot }),
            Op::Unskip => self.emit(Instr::Unskip),
            Op::IfMoved(body, then) => {
                let (start, end) = (self.save_pos(), self.reserve(1));
                let (moved, done) = (self.label(), self.label());
                self.emit(Instr::SaveEnd { slot: end });
                self.op(body, fail);
                self.emit(Instr::SamePos { slot: start, fail: moved });
                self.emit(Instr::RestoreEnd { slot: end });
                self.emit(Instr::Jump { to: done });
                self.bind(moved);
                self.op(then, fail);
                self.bind(done);
            }
            Op::Word { body, reserved } => self.word(body, reserved, fail),
            Op::Same(first, second) => {
                let start = self.save_pos();
                self.op(first, fail);
                let end = self.save_pos();
                self.emit(Instr::RestorePos { slot: start });
                self.op(second, fail);
                self.emit(Instr::SamePos { slot: end, fail });
            }
            Op::Capture { slot, body, skips } => {
                let from = self.save_pos();
                self.op(body, fail);
                let to = capture_slot(slot);
                self.emit(Instr::Copy { from, to, count: 1 });
                let slot = to + 1;
                self.emit(if skips { Instr::SaveEnd { slot } } else { Instr::SavePos { slot } });
            }
            Op::Recall(slot) => self.emit(Instr::Recall { slot: capture_slot(slot), fail }),
            Op::Layout(step) => self.emit(Instr::Layout { step, fail }),
            Op::Start | Op::Push(_) | Op::Stack(_) | Op::Progress(_) => self.rare_op(op, fail),
            Op::Token { body, .. } | Op::Within { body, .. } => self.op(body, fail),
        }
        self.free_slot = free_slot;
    }

    fn rare_op(&mut self, op: OpId, fail: Target) {
        match self.plan[op] {
            Op::Push(body) => {
                let slot = self.save_pos();
                self.op(body, fail);
                self.emit(Instr::Push { slot });
            }
            Op::Stack(ref step) => {
                self.program.stack_steps.push(step.clone());
                self.emit(Instr::Stack { step: self.program.stack_steps.len() as Table - 1, fail });
            }
            Op::Progress(body) => {
                let (slot, lines) = (self.save_pos(), self.reserve(2));
                self.emit(Instr::SaveLines { slot: lines });
                self.op(body, fail);
                self.emit(Instr::Progress { slot, fail });
            }
            _ => self.emit(Instr::Start { fail }),
        }
    }

    fn choice(&mut self, arms: &[Arm], fail: Target) {
        let done = self.label();
        let tests: Vec<Target> = arms.iter().map(|_| self.label()).chain([fail]).collect();
        let starts: Vec<Target> = arms.iter().map(|_| self.label()).collect();
        let switches = arms.len() >= FEWEST_SWITCH_ARMS;
        if switches {
            let targets = Arm::first_by_byte(arms).map(|arm| *starts.get(arm).unwrap_or(&fail));
            self.program.switches.push(targets);
            self.emit(Instr::Switch { targets: self.program.switches.len() as Table - 1 });
        }
        let mut is_tested = !switches;
        for (index, arm) in arms.iter().enumerate() {
            if is_tested {
                self.bind(tests[index]);
                self.jump_if(!arm.guard, tests[index + 1]);
            }
            if switches {
                self.bind(starts[index]);
            }
            if arm.backtracks {
                self.attempt(arm.op, fail, |this| this.emit(Instr::Jump { to: done }));
                self.emit(Instr::Jump { to: tests[Arm::fallback(arms, index)] });
                is_tested = true;
            } else {
                self.op(arm.op, fail);
                self.emit(Instr::Jump { to: done });
            }
        }
        self.bind(done);
    }

    /// Runs `op` and then `matched`, which must jump. Falls through after backtracking.
    fn attempt(&mut self, op: OpId, fail: Target, matched: impl FnOnce(&mut Self)) {
        let free_slot = self.free_slot;
        let saved = self.save(op);
        let handler = self.label();
        self.op(op, handler);
        matched(self);
        self.bind(handler);
        if saved.effects.has(Effects::COMMITS) {
            self.emit(Instr::JumpIfCommitted { to: fail });
        }
        self.restore(saved);
        self.free_slot = free_slot;
    }

    fn repeat(&mut self, arm: Arm, fail: Target) {
        let (top, done) = (self.label(), self.label());
        self.jump_if(!arm.guard, done);
        self.bind(top);
        if arm.backtracks {
            self.attempt(arm.op, fail, |this| {
                this.jump_if(arm.guard, top);
                this.emit(Instr::Jump { to: done });
            });
        } else {
            self.op(arm.op, fail);
            self.jump_if(arm.guard, top);
        }
        self.bind(done);
    }

    fn count(&mut self, body: OpId, min: u32, max: u32, fail: Target) {
        let (top, done) = (self.label(), self.label());
        let slot = self.reserve(1);
        self.emit(Instr::ResetCount { slot });
        self.bind(top);
        self.attempt(body, fail, |this| {
            this.emit(Instr::Increment { slot });
            this.emit(Instr::JumpIfBelow { slot, bound: max, to: top });
            this.emit(Instr::Jump { to: done });
        });
        self.emit(Instr::JumpIfBelow { slot, bound: min, to: fail });
        self.bind(done);
    }

    fn look(&mut self, body: OpId, negated: bool, fail: Target) {
        let (handler, done) = (self.label(), self.label());
        if let (Op::Class(class), true) = (&self.plan[body], negated) {
            let class = self.plan.class(*class);
            if class.sure_bytes() == class.first_bytes() {
                return self.jump_if(class.first_bytes(), fail);
            }
            self.jump_if(!class.first_bytes(), done);
        }
        let reach = (negated && self.plan.facts(body).effects.has(Effects::TREE)).then(|| {
            let slot = self.reserve(1);
            self.emit(Instr::SaveReach { slot });
            slot
        });
        let saved = self.save(body);
        let rewind = |this: &mut Self, to| {
            this.restore(saved);
            reach.into_iter().for_each(|slot| this.emit(Instr::RestoreReach { slot }));
            this.emit(Instr::Jump { to });
        };
        self.op(body, handler);
        rewind(self, if negated { fail } else { done });
        self.bind(handler);
        if saved.effects.has(Effects::COMMITS) {
            self.emit(Instr::SetCommitted(false));
        }
        rewind(self, if negated { done } else { fail });
        self.bind(done);
    }

    fn word(&mut self, body: OpId, reserved: OpId, fail: Target) {
        let (check, free, done) = (self.label(), self.label(), self.label());
        let start = self.save_pos();
        self.op(body, fail);
        self.emit(Instr::JumpIfKeyword { slot: start, to: check });
        self.emit(Instr::Jump { to: done });
        self.bind(check);
        let end = self.save_pos();
        self.emit(Instr::RestorePos { slot: start });
        self.op(reserved, free);
        self.emit(Instr::Jump { to: fail });
        self.bind(free);
        self.emit(Instr::RestorePos { slot: end });
        self.bind(done);
    }

    /// Saves whatever `op` may change.
    fn save(&mut self, op: OpId) -> Saved {
        let effects = self.plan.facts(op).effects;
        let saves_captures = effects.has(Effects::CAPTURES);
        let slot = self.reserve(6 + if saves_captures { self.capture_slots } else { 0 });
        self.emit(Instr::Save { slot });
        if effects.has(Effects::LINES) {
            self.emit(Instr::SaveLines { slot: slot + 4 });
        }
        if saves_captures {
            self.emit(Instr::Copy { from: FRAME_HEADER, to: slot + 6, count: self.capture_slots });
        }
        Saved { slot, effects }
    }

    fn restore(&mut self, Saved { slot, effects }: Saved) {
        self.emit(Instr::Restore { slot });
        if effects.has(Effects::LINES) {
            self.emit(Instr::RestoreLines { slot: slot + 4 });
        }
        if effects.has(Effects::CAPTURES) {
            self.emit(Instr::Copy { from: slot + 6, to: FRAME_HEADER, count: self.capture_slots });
        }
    }

    fn save_pos(&mut self) -> Slot {
        let slot = self.reserve(1);
        self.emit(Instr::SavePos { slot });
        slot
    }

    fn mark(&self, depth: u8) -> Slot {
        self.marks[self.marks.len() - 1 - usize::from(depth)]
    }

    fn reserve(&mut self, count: u32) -> Slot {
        self.free_slot += count;
        self.program.largest_frame = self.program.largest_frame.max(self.free_slot as usize);
        self.free_slot - count
    }

    fn jump_if(&mut self, bytes: ByteSet, to: Target) {
        if bytes == ByteSet::ALL {
            self.emit(Instr::Jump { to });
        } else if !bytes.is_empty() {
            let set = self.set(bytes);
            self.emit(Instr::JumpIf { set, to });
        }
    }

    fn set(&mut self, bytes: ByteSet) -> Table {
        let sets = &mut self.program.sets;
        *self.set_ids.entry(bytes).or_insert_with(|| {
            sets.push(std::array::from_fn(|byte| bytes.contains(byte as u8)));
            sets.len() as Table - 1
        })
    }

    fn label(&mut self) -> Target {
        self.labels.push(0);
        self.labels.len() as Target - 1
    }

    fn bind(&mut self, label: Target) {
        let code = &mut self.program.code;
        // A jump to the next instruction can go, unless it is a call's way out on failure.
        if let [.., before, Instr::Jump { to }] = code[..]
            && to == label
            && self.last_bound < code.len()
            && !matches!(before, Instr::Call { .. })
        {
            code.pop();
        }
        self.last_bound = code.len();
        self.labels[label as usize] = code.len() as Target;
    }

    fn emit(&mut self, instr: Instr) {
        let code = &mut self.program.code;
        match code.last().filter(|_| self.last_bound < code.len()).and_then(|last| last.fuse(instr))
        {
            Some(fused) => *code.last_mut().expect("it was just fused with") = fused,
            None => code.push(instr),
        }
    }

    /// Turns labels into places, past any jumps that stand there.
    fn link(mut self) -> Program {
        let code = &mut self.program.code;
        let follow = |mut place: Target| {
            while let Instr::Jump { to } = code[place as usize]
                && self.labels[to as usize] > place
            {
                place = self.labels[to as usize];
            }
            place
        };
        let places: Vec<Target> = self.labels.iter().map(|&place| follow(place)).collect();
        let targets = code.iter_mut().filter_map(Instr::target_mut);
        for target in targets.chain(self.program.switches.iter_mut().flatten()) {
            *target = places[*target as usize];
        }
        for index in 0..code.len() {
            if let Instr::Jump { to } = code[index]
                && let Instr::Return | Instr::ReturnFailure = code[to as usize]
            {
                code[index] = code[to as usize];
            }
        }
        self.program.skip_start = self.plan.skip.map_or(0, |skip| places[skip.index()]);
        self.program
    }
}

fn capture_slot(capture: u16) -> Slot {
    FRAME_HEADER + 2 * u32::from(capture)
}
