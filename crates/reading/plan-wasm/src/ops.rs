//! The code for each operation: control flow, backtracking and nodes.

use langyard_plan::{Arm, ByteSet, END_BYTE, Effects, Limit, Op, OpId, ProcId, Tag};
use langyard_syntax::flat::RawNode;
use wasm_encoder::ValType;

use super::code::{Label, Local, at};
use super::{Emitter, global};

/// From this many arms on, a jump table beats testing them in turn.
const MIN_SWITCH_ARMS: usize = 5;
const NODE_BYTES: i32 = size_of::<RawNode>() as i32;

/// A place to backtrack to: pairs of a register and the local that holds its saved value.
struct Saved {
    pos: Local,
    locals: Vec<(Local, Local)>,
    globals: Vec<(u32, Local)>,
}

impl Emitter<'_, '_> {
    /// Falls through if `op` matches.
    pub(super) fn op(&mut self, op: OpId, fail: Label) {
        let plan = self.plan;
        match plan[op] {
            Op::Empty => {}
            Op::Fail => self.code.jump(fail),
            Op::Bytes(ref bytes) => {
                self.unless_bytes(bytes, fail);
                self.code.add_to(self.pos, bytes.len() as i32);
            }
            Op::Class(class) => self.class(plan.class(class), fail),
            Op::Scan(class) => self.scan(plan.class(class)),
            Op::Advance => self.code.add_to(self.pos, 1),
            Op::End => self.jump_if_in(!ByteSet::of([END_BYTE]), fail),
            Op::Seq(ref items) => items.iter().for_each(|&item| self.op(item, fail)),
            Op::Choice(ref arms) => self.choice(arms, fail),
            Op::Loop(arm) => {
                let done = self.code.block();
                let top = self.code.begin_loop();
                self.jump_if_in(!arm.guard, done);
                self.arm(arm, [top, done, fail]);
                self.code.end(top);
                self.code.end(done);
            }
            Op::Count { body, min, max } => self.count(body, min, max, fail),
            Op::Look { body, negated } => self.look(body, negated, fail),
            Op::Commit(body) => {
                let done = self.code.block();
                self.try_op(body, done);
                self.code.emit().i32_const(1).global_set(global::COMMITTED);
                self.code.jump(fail);
                self.code.end(done);
            }
            Op::Call(call) => {
                let matched = self.call(call.proc, call.limit);
                if plan.proc(call.proc).facts.may_fail {
                    self.code.emit().local_get(matched);
                    self.code.jump_unless(fail);
                }
            }
            Op::Binds { level, prefix } => {
                let mut emit = self.code.emit();
                emit.local_get(self.limit);
                if prefix {
                    emit.i32_const(16).i32_shr_u()
                } else {
                    emit.i32_const(0xFFFF).i32_and()
                };
                emit.i32_const(level.into()).i32_gt_u();
                self.code.jump_if(fail);
            }
            Op::Leaf { tag, body } => {
                let start = self.code.copy(self.pos);
                self.op(body, fail);
                self.node(tag, [start, self.nodes], self.pos);
            }
            Op::Mark { body, lead } => {
                let before = self.code.copy(self.pos);
                lead.into_iter().for_each(|lead| self.op(lead, fail));
                let mark = [self.code.copy(self.pos), self.code.copy(self.nodes)];
                lead.into_iter().for_each(|_| self.give_back(before));
                self.marks.push(mark);
                self.op(body, fail);
                self.marks.pop();
            }
            Op::Wrap { tag, mark } => self.node(tag, self.mark(mark), self.end),
            Op::WrapBare { tag, mark } => {
                let [start, first] = self.mark(mark);
                self.code.emit().local_get(self.nodes).local_get(first).i32_eq();
                self.code.emit().local_get(self.end).local_get(start).i32_gt_u().i32_and();
                let is_bare = self.code.begin_if();
                self.node(tag, [start, self.nodes], self.end);
                self.code.end(is_bare);
            }
            Op::Field(field) => {
                self.code.emit().local_get(self.nodes).i32_const(NODE_BYTES).i32_sub();
                self.code
                    .emit()
                    .i32_const(field.into())
                    .i32_store16(at(std::mem::offset_of!(RawNode, field) as u32));
            }
            Op::EndToken => self.code.assign(self.end, self.pos),
            Op::Skip => self.skip(),
            Op::Unskip => {
                self.code.emit().global_get(global::LINE).local_get(self.pos).i32_ne();
                let on_same_line = self.code.begin_if();
                self.give_back(self.end);
                self.code.end(on_same_line);
            }
            Op::IfMoved(body, then) => {
                let (start, end) = (self.code.copy(self.pos), self.code.copy(self.end));
                self.op(body, fail);
                self.code.assign(self.end, end);
                self.code.emit().local_get(self.pos).local_get(start).i32_ne();
                let moved = self.code.begin_if();
                self.op(then, fail);
                self.code.end(moved);
            }
            Op::Word { body, reserved } => self.word(body, reserved, fail),
            Op::Same(first, second) => {
                let start = self.code.copy(self.pos);
                self.op(first, fail);
                let end = self.code.copy(self.pos);
                self.give_back(start);
                self.op(second, fail);
                self.code.emit().local_get(self.pos).local_get(end).i32_ne();
                self.code.jump_if(fail);
            }
            Op::Capture { slot, body, skips } => {
                let start = self.code.copy(self.pos);
                self.op(body, fail);
                let slot = 2 * usize::from(slot);
                self.code.assign(self.captures[slot], start);
                self.code.assign(self.captures[slot + 1], if skips { self.end } else { self.pos });
            }
            Op::Recall(slot) => {
                let slot = 2 * usize::from(slot);
                self.recall(self.captures[slot], self.captures[slot + 1], fail);
            }
            Op::Layout(step) => self.layout(step, fail),
            Op::Start => {
                self.code.emit().local_get(self.pos).global_get(global::START).i32_ne();
                self.code.jump_if(fail);
            }
            Op::Push(body) => self.push(body, fail),
            Op::Stack(ref step) => self.stack_step(step, fail),
            Op::Progress(body) => self.progress(body, fail),
            Op::Token { body, .. } | Op::Within { body, .. } => self.op(body, fail),
        }
    }

    /// Returns the local that says whether the procedure matched.
    pub(super) fn call(&mut self, proc: ProcId, limit: Limit) -> Local {
        let effects = self.plan.proc(proc).facts.effects;
        let registers = [self.pos, self.end, self.nodes];
        let changed = &registers[..if effects.has(Effects::TREE) { 3 } else { 1 }];
        let mut emit = self.code.emit();
        changed.iter().for_each(|&register| _ = emit.local_get(register));
        if effects.has(Effects::LIMIT) {
            let (mask, bits) = limit.mask_and_bits();
            emit.local_get(self.limit)
                .i32_const(mask as i32)
                .i32_and()
                .i32_const(bits as i32)
                .i32_or();
        }
        emit.call(self.shared.function_of[proc.index()]);
        let matched = self.code.keep();
        changed.iter().rev().for_each(|&register| _ = self.code.emit().local_set(register));
        matched
    }

    /// Jumps to `matched` if `op` matches, and falls through if it fails.
    fn try_op(&mut self, op: OpId, matched: Label) {
        let failed = self.code.block();
        self.op(op, failed);
        self.code.jump(matched);
        self.code.end(failed);
    }

    fn choice(&mut self, arms: &[Arm], fail: Label) {
        let done = self.code.block();
        // Each arm has a block that ends before its test, and one that ends before its body.
        let mut labels: Vec<[Label; 2]> =
            arms.iter().map(|_| [self.code.block(), self.code.block()]).collect();
        labels.reverse();
        let [start, test] = [0, 1].map(|which| {
            let labels = &labels;
            move |arm: usize| labels.get(arm).map_or(fail, |labels: &[Label; 2]| labels[which])
        });
        if arms.len() >= MIN_SWITCH_ARMS {
            self.switch(Arm::first_by_byte(arms).map(start));
        }
        for (index, arm) in arms.iter().enumerate() {
            self.code.end(test(index));
            self.jump_if_in(!arm.guard, test(index + 1));
            self.code.end(start(index));
            self.arm(*arm, [done, test(Arm::fallback(arms, index)), fail]);
        }
        self.code.end(done);
    }

    /// Goes to `done` if the arm matches, and to `next` if it backtracks.
    fn arm(&mut self, arm: Arm, [done, next, fail]: [Label; 3]) {
        if !arm.backtracks {
            self.op(arm.op, fail);
            return self.code.jump(done);
        }
        let saved = self.save(arm.op);
        self.try_op(arm.op, done);
        if self.plan.facts(arm.op).effects.has(Effects::COMMITS) {
            self.code.emit().global_get(global::COMMITTED);
            self.code.jump_if(fail);
        }
        self.restore(&saved);
        self.code.jump(next);
    }

    fn count(&mut self, body: OpId, min: u32, max: u32, fail: Label) {
        self.code.emit().i32_const(0);
        let count = self.code.keep();
        let done = self.code.block();
        let top = self.code.begin_loop();
        let matched = self.code.block();
        self.arm(Arm::unguarded(body), [matched, done, fail]);
        self.code.end(matched);
        self.code.add_to(count, 1);
        self.code.emit().local_get(count).i32_const(max as i32).i32_lt_u();
        self.code.jump_if(top);
        self.code.end(top);
        self.code.end(done);
        self.code.emit().local_get(count).i32_const(min as i32).i32_lt_u();
        self.code.jump_if(fail);
    }

    fn look(&mut self, body: OpId, negated: bool, fail: Label) {
        let done = self.code.block();
        let (if_matched, if_failed) = if negated { (fail, done) } else { (done, fail) };
        match &self.plan[body] {
            Op::Bytes(bytes) => {
                self.unless_bytes(bytes, if_failed);
                self.code.jump(if_matched);
            }
            Op::Class(class) => {
                let class = self.plan.class(*class);
                self.jump_if_in(!class.first_bytes(), if_failed);
                let start = self.code.copy(self.pos);
                self.class(class, if_failed);
                self.code.assign(self.pos, start);
                self.code.jump(if_matched);
            }
            _ => {
                let saved = self.save(body);
                let matched = self.code.block();
                self.try_op(body, matched);
                if self.plan.facts(body).effects.has(Effects::COMMITS) {
                    self.code.emit().i32_const(0).global_set(global::COMMITTED);
                }
                self.restore(&saved);
                self.code.jump(if_failed);
                self.code.end(matched);
                self.restore(&saved);
                self.code.jump(if_matched);
            }
        }
        self.code.end(done);
    }

    fn word(&mut self, body: OpId, reserved: OpId, fail: Label) {
        let start = self.code.copy(self.pos);
        self.op(body, fail);
        self.may_be_keyword(start);
        let check = self.code.begin_if();
        let end = self.code.copy(self.pos);
        self.code.assign(self.pos, start);
        self.try_op(reserved, fail);
        self.code.assign(self.pos, end);
        self.code.end(check);
    }

    fn skip(&mut self) {
        self.code.assign(self.end, self.pos);
        let Some(skip) = self.plan.skip else { return };
        let (blanks, starts) = (self.plan.blanks(), self.plan.skip_starts());
        let done = self.code.block();
        if blanks == starts {
            self.jump_if_in(!blanks, done);
            self.code.add_to(self.pos, 1);
            self.jump_if_in(!blanks, done);
            self.scan_indentation(blanks);
        } else {
            // Most tokens are followed by one space or by none.
            if blanks.contains(b' ') {
                self.is_in(ByteSet::of(*b" "));
                self.code.add_stack_to(self.pos);
            }
            self.jump_if_in(!starts, done);
            self.call(skip, Limit::Inherited);
        }
        self.code.end(done);
    }

    fn mark(&self, depth: u8) -> [Local; 2] {
        self.marks[self.marks.len() - 1 - usize::from(depth)]
    }

    fn node(&mut self, Tag { kind, field }: Tag, [start, first]: [Local; 2], end: Local) {
        let (nodes, mut emit) = (self.nodes, self.code.emit());
        emit.local_get(nodes).i32_const(i32::from(kind) | i32::from(field) << 16).i32_store(at(0));
        emit.local_get(nodes).local_get(start).i32_store(at(4));
        emit.local_get(nodes).local_get(end).i32_store(at(8));
        emit.local_get(nodes).local_get(nodes).local_get(first).i32_sub();
        emit.i32_const(NODE_BYTES.ilog2() as i32).i32_shr_u().i32_store(at(12));
        self.code.add_to(nodes, NODE_BYTES);
    }

    /// Saves whatever `op` may change.
    fn save(&mut self, op: OpId) -> Saved {
        let effects = self.plan.facts(op).effects;
        let (mut locals, mut globals) = (Vec::new(), Vec::new());
        locals.extend([self.end, self.nodes].iter().filter(|_| effects.has(Effects::TREE)));
        locals.extend(self.captures.iter().filter(|_| effects.has(Effects::CAPTURES)));
        globals.extend([global::BRACKETS].iter().filter(|_| effects.has(Effects::BRACKETS)));
        globals
            .extend([global::LEVEL, global::LINE].iter().filter(|_| effects.has(Effects::LINES)));
        let pos = self.code.copy(self.pos);
        let locals = locals.into_iter().map(|local| (local, self.code.copy(local))).collect();
        let keep_global = |global| {
            let local = self.code.local(ValType::I32);
            self.code.emit().global_get(global).local_set(local);
            (global, local)
        };
        Saved { pos, locals, globals: globals.into_iter().map(keep_global).collect() }
    }

    fn restore(&mut self, saved: &Saved) {
        self.give_back(saved.pos);
        for &(register, local) in &saved.locals {
            self.code.assign(register, local);
        }
        for &(global, local) in &saved.globals {
            self.code.emit().local_get(local).global_set(global);
        }
    }

    /// Moves `pos` back, at the cost of the budget.
    pub(super) fn give_back(&mut self, to: Local) {
        let mut emit = self.code.emit();
        emit.global_get(global::BUDGET).local_get(to).local_get(self.pos).i32_sub();
        emit.i64_extend_i32_s().i64_add().i64_const(1).i64_sub().global_set(global::BUDGET);
        emit.global_get(global::BUDGET).i64_const(0).i64_lt_s();
        self.code.give_up_if();
        self.code.assign(self.pos, to);
    }
}
