//! Translates a plan to bytecode, one operation at a time.

use langyard_plan::{Arm, ByteSet, Class, END_BYTE, Effects, Op, OpId, Plan, ProcId, Wide};

use super::instr::{Action, FRAME_HEADER, Instr, SAVED_SLOTS, Slot, Target};
use super::steps::Packer;
use super::{Program, Skipping};

/// From this many arms on, a table beats testing them in turn.
const MIN_SWITCH_ARMS: usize = 3;

impl Program {
    pub fn new(plan: &Plan) -> Self {
        let (blanks, skip_starts) = (plan.blanks(), plan.skip_starts());
        let program = Self {
            steps: Vec::new(),
            starts: vec![None; plan.procs.len()],
            keyword_filter: plan.keyword_filter.clone(),
            skipping: std::array::from_fn(|byte| match byte as u8 {
                byte if blanks.contains(byte) => Skipping::Pass,
                byte if skip_starts.contains(byte) => Skipping::Call,
                _ => Skipping::Stop,
            }),
            skip_start: 0,
            halts: [0; 2],
            largest_frame: FRAME_HEADER,
        };
        let mut compiler = Compiler {
            plan,
            program,
            code: Vec::new(),
            // The first labels are those of the procedures.
            labels: vec![0; plan.procs.len()],
            just_saved: None,
            marks: Vec::new(),
            free_slot: 0,
            capture_slots: 0,
        };
        let procs = plan.reachable(&plan.list_elements);
        procs.iter().for_each(|&proc| compiler.proc(proc));
        compiler.link(&procs)
    }
}

struct Compiler<'plan> {
    plan: &'plan Plan,
    program: Program,
    code: Vec<Instr>,
    labels: Vec<usize>,
    /// Where the state is, if it has been saved and cannot have changed since.
    just_saved: Option<Slot>,
    marks: Vec<Slot>,
    free_slot: Slot,
    capture_slots: u32,
}

/// Where a place to backtrack to is kept.
#[derive(Clone, Copy)]
struct Saved {
    slot: Slot,
    lines: Option<Slot>,
    captures: Option<Slot>,
    effects: Effects,
}

impl Compiler<'_> {
    fn proc(&mut self, id: ProcId) {
        self.bind(id.0);
        self.capture_slots = 2 * self.plan.captures_in(id);
        self.free_slot = FRAME_HEADER;
        self.reserve(self.capture_slots);
        let fail = self.label();
        self.op(self.plan.proc(id).body, fail);
        self.emit(Instr::Return);
        self.bind(fail);
        self.emit(Action::ReturnFailure);
    }

    fn op(&mut self, op: OpId, fail: Target) {
        let plan = self.plan;
        let free_slot = self.free_slot;
        match plan[op] {
            Op::Empty => {}
            Op::Fail => self.emit(Instr::Jump(fail)),
            Op::Bytes(ref bytes) => bytes.chunks(8).for_each(|piece| self.literal(piece, fail)),
            Op::Class(class) => self.class(plan.class(class), fail),
            Op::Scan(class) => self.scan(plan.class(class)),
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
                self.emit(Instr::Jump(done));
                self.bind(broken);
                self.emit(Action::SetCommitted { value: true });
                self.emit(Instr::Jump(fail));
                self.bind(done);
            }
            Op::Call(call) => {
                self.emit(Action::Call {
                    to: call.proc.0,
                    frame: free_slot,
                    limit: call.limit,
                    fail,
                });
            }
            Op::Binds { level, prefix } => self.emit(Action::Binds { level, prefix, fail }),
            Op::Leaf { tag, body } => {
                let slot = self.save_state();
                self.op(body, fail);
                self.emit(Action::Leaf { tag, slot });
            }
            Op::Mark { body, lead } => {
                let slot = match lead {
                    None => self.save_state(),
                    Some(lead) => {
                        let (slot, saved) = (self.reserve(SAVED_SLOTS), self.save(lead));
                        self.op(lead, fail);
                        self.emit(Instr::Save(slot));
                        self.restore(saved);
                        slot
                    }
                };
                self.marks.push(slot);
                self.op(body, fail);
                self.marks.pop();
            }
            Op::Wrap { tag, mark } => self.emit(Action::Wrap { tag, slot: self.mark(mark) }),
            Op::WrapBare { tag, mark } => {
                self.emit(Action::WrapBare { tag, slot: self.mark(mark) })
            }
            Op::Field(field) => self.emit(Action::Field { field }),
            Op::EndToken => self.emit(Action::EndToken),
            Op::Skip => self.emit(Instr::Skip),
            Op::Unskip => self.emit(Action::Unskip),
            Op::IfMoved(body, then) => {
                let (start, end) = (self.save_state(), self.reserve(1));
                let (moved, done) = (self.label(), self.label());
                self.emit(Action::SaveEnd { slot: end });
                self.op(body, fail);
                self.emit(Action::SamePos { slot: start, fail: moved });
                self.emit(Action::RestoreEnd { slot: end });
                self.emit(Instr::Jump(done));
                self.bind(moved);
                self.op(then, fail);
                self.bind(done);
            }
            Op::Word { body, reserved } => self.word(body, reserved, fail),
            Op::Same(first, second) => {
                let start = self.save_state();
                self.op(first, fail);
                let end = self.save_state();
                self.emit(Action::RestorePos { slot: start });
                self.op(second, fail);
                self.emit(Action::SamePos { slot: end, fail });
            }
            Op::Capture { slot, body, skips } => {
                let from = self.save_state();
                self.op(body, fail);
                let to = capture_slot(slot);
                self.emit(Action::Copy { from, to, count: 1 });
                let slot = to + 1;
                self.emit(if skips { Action::SaveEnd { slot } } else { Action::SavePos { slot } });
            }
            Op::Recall(slot) => self.emit(Action::Recall { slot: capture_slot(slot), fail }),
            Op::Layout(layout) => self.emit(Action::Layout { layout, fail }),
            Op::Start => self.emit(Action::Start { fail }),
            Op::Push(body) => {
                let slot = self.save_state();
                self.op(body, fail);
                self.emit(Action::Push { slot });
            }
            Op::Stack(ref step) => self.emit(Action::Stack { stack: Box::new(step.clone()), fail }),
            Op::Progress(body) => self.progress(body, fail),
            Op::Token { body, .. } | Op::Within { body, .. } => self.op(body, fail),
        }
        self.release(free_slot);
    }

    fn progress(&mut self, body: OpId, fail: Target) {
        let (slot, lines) = (self.save_state(), self.reserve(2));
        self.emit(Action::SaveLines { slot: lines });
        self.op(body, fail);
        self.emit(Action::Progress { slot, lines, fail });
    }

    fn literal(&mut self, piece: &[u8], fail: Target) {
        if let [byte] = *piece {
            return self.take(ByteSet::of([byte]), fail);
        }
        let bytes = std::array::from_fn(|index| piece.get(index).copied().unwrap_or(0));
        self.emit(Action::Bytes { bytes, length: piece.len() as u8, fail });
    }

    /// Only a character beyond ASCII is decoded.
    fn class(&mut self, class: &Class, fail: Target) {
        if class.wide == Wide::None {
            return self.take(class.ascii, fail);
        }
        let (other, done) = (self.label(), self.label());
        self.take(class.ascii, other);
        self.emit(Instr::Jump(done));
        self.bind(other);
        self.jump_if(!ByteSet::WIDE, fail);
        self.emit(Action::Class { class: Box::new(class.clone()), fail });
        self.bind(done);
    }

    fn scan(&mut self, class: &Class) {
        let Wide::Ranges(_) = class.wide else { return self.emit(Instr::Scan(class.sure_bytes())) };
        let (top, wide, done) = (self.label(), self.label(), self.label());
        self.bind(top);
        self.emit(Instr::Scan(class.sure_bytes()));
        self.jump_if(ByteSet::WIDE, wide);
        self.emit(Instr::Jump(done));
        self.bind(wide);
        self.emit(Action::Class { class: Box::new(class.clone()), fail: done });
        self.emit(Instr::Jump(top));
        self.bind(done);
    }

    fn choice(&mut self, arms: &[Arm], fail: Target) {
        let done = self.label();
        let tests: Vec<Target> = arms.iter().map(|_| self.label()).chain([fail]).collect();
        let starts: Vec<Target> = arms.iter().map(|_| self.label()).collect();
        let switches = arms.len() >= MIN_SWITCH_ARMS;
        if switches {
            let targets = Arm::first_by_byte(arms).map(|arm| *starts.get(arm).unwrap_or(&fail));
            self.emit(Instr::Switch(Box::new(targets)));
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
                self.attempt(arm.op, fail, |this| this.emit(Instr::Jump(done)));
                self.emit(Instr::Jump(tests[Arm::fallback(arms, index)]));
                is_tested = true;
            } else {
                self.op(arm.op, fail);
                self.emit(Instr::Jump(done));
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
            self.emit(Action::JumpIfCommitted { to: fail });
        }
        self.restore(saved);
        self.release(free_slot);
    }

    fn repeat(&mut self, arm: Arm, fail: Target) {
        let (top, done) = (self.label(), self.label());
        self.jump_if(!arm.guard, done);
        self.bind(top);
        if arm.backtracks {
            self.attempt(arm.op, fail, |this| {
                this.jump_if(arm.guard, top);
                this.emit(Instr::Jump(done));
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
        self.emit(Action::ResetCount { slot });
        self.bind(top);
        self.attempt(body, fail, |this| {
            this.emit(Action::Increment { slot });
            this.emit(Action::JumpIfBelow { slot, bound: max, to: top });
            this.emit(Instr::Jump(done));
        });
        self.emit(Action::JumpIfBelow { slot, bound: min, to: fail });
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
            self.emit(Action::SaveReach { slot });
            slot
        });
        let saved = self.save(body);
        let rewind = |this: &mut Self, to| {
            this.restore(saved);
            reach.into_iter().for_each(|slot| this.emit(Action::RestoreReach { slot }));
            this.emit(Instr::Jump(to));
        };
        self.op(body, handler);
        rewind(self, if negated { fail } else { done });
        self.bind(handler);
        if saved.effects.has(Effects::COMMITS) {
            self.emit(Action::SetCommitted { value: false });
        }
        rewind(self, if negated { done } else { fail });
        self.bind(done);
    }

    fn word(&mut self, body: OpId, reserved: OpId, fail: Target) {
        let (check, free, done) = (self.label(), self.label(), self.label());
        let start = self.save_state();
        self.op(body, fail);
        self.emit(Action::JumpIfKeyword { slot: start, to: check });
        self.emit(Instr::Jump(done));
        self.bind(check);
        let end = self.save_state();
        self.emit(Action::RestorePos { slot: start });
        self.op(reserved, free);
        self.emit(Instr::Jump(fail));
        self.bind(free);
        self.emit(Action::RestorePos { slot: end });
        self.bind(done);
    }

    /// Saves whatever `op` may change.
    fn save(&mut self, op: OpId) -> Saved {
        let effects = self.plan.facts(op).effects;
        let slot = self.save_state();
        let lines = effects.has(Effects::LINES).then(|| {
            let slot = self.reserve(2);
            self.emit(Action::SaveLines { slot });
            slot
        });
        let captures = effects.has(Effects::CAPTURES).then(|| {
            let to = self.reserve(self.capture_slots);
            self.emit(Action::Copy { from: FRAME_HEADER, to, count: self.capture_slots });
            to
        });
        Saved { slot, lines, captures, effects }
    }

    fn restore(&mut self, Saved { slot, lines, captures, .. }: Saved) {
        self.emit(Action::Restore { slot });
        if let Some(slot) = lines {
            self.emit(Action::RestoreLines { slot });
        }
        if let Some(from) = captures {
            self.emit(Action::Copy { from, to: FRAME_HEADER, count: self.capture_slots });
        }
    }

    /// Operations that begin at one place, one inside the other, share what the outermost saved.
    fn save_state(&mut self) -> Slot {
        if let Some(slot) = self.just_saved {
            return slot;
        }
        let slot = self.reserve(SAVED_SLOTS);
        self.emit(Instr::Save(slot));
        self.just_saved = Some(slot);
        slot
    }

    fn mark(&self, depth: u8) -> Slot {
        self.marks[self.marks.len() - 1 - usize::from(depth)]
    }

    fn reserve(&mut self, count: u32) -> Slot {
        self.free_slot += count;
        self.program.largest_frame = self.program.largest_frame.max(self.free_slot);
        self.free_slot - count
    }

    fn release(&mut self, first: Slot) {
        self.free_slot = first;
        self.just_saved.take_if(|&mut slot| slot >= first);
    }

    fn take(&mut self, bytes: ByteSet, fail: Target) {
        self.jump_if(!bytes, fail);
        self.emit(Instr::Advance);
    }

    fn jump_if(&mut self, bytes: ByteSet, to: Target) {
        if bytes == ByteSet::ALL {
            self.emit(Instr::Jump(to));
        } else if !bytes.is_empty() {
            self.emit(Instr::JumpIf(bytes, to));
        }
    }

    fn label(&mut self) -> Target {
        self.labels.push(0);
        self.labels.len() as Target - 1
    }

    fn bind(&mut self, label: Target) {
        self.just_saved = None;
        self.labels[label as usize] = self.code.len();
    }

    fn emit(&mut self, instr: impl Into<Instr>) {
        let instr = instr.into();
        if !matches!(instr, Instr::JumpIf(..)) {
            self.just_saved = None;
        }
        self.code.push(instr);
    }

    fn link(mut self, procs: &[ProcId]) -> Program {
        let halts = [true, false].map(|matched| {
            let label = self.label();
            self.bind(label);
            self.emit(Action::Halt { matched });
            label
        });
        let (mut program, mut packer) = (self.program, Packer::new(&self.code, &self.labels));
        program.halts = halts.map(|label| packer.step_of(label));
        for proc in procs {
            program.starts[proc.index()] = Some(packer.step_of(proc.0));
        }
        program.skip_start = self.plan.skip.map_or(0, |skip| packer.step_of(skip.0));
        program.steps = packer.pack();
        program
    }
}

fn capture_slot(capture: u16) -> Slot {
    FRAME_HEADER + 2 * u32::from(capture)
}
