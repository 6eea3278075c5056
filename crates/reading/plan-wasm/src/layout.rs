//! The code for the steps of [`Layout`].

use langyard_plan::{ByteSet, END_BYTE, Layout};

use super::code::{Label, Local, at};
use super::{Emitter, LEVEL_BYTES, function, global};

/// The parts of a level. Only the margin has the parent 0, and as an indentation, the width 0.
pub const PARENT: u32 = 0;
pub const START: u32 = 4;
pub const WIDTH: u32 = 8;
const SUSPENDED: u32 = 12;

/// What the functions for `Indent` and `Dedent` return in place of a position.
const FAILED: i32 = -1;

impl Emitter<'_, '_> {
    pub(super) fn reset_layout(&mut self, levels: Local, levels_end: Local) {
        let mut emit = self.code.emit();
        emit.i32_const(0).global_set(global::BRACKETS).i32_const(-1).global_set(global::LINE);
        emit.local_get(levels)
            .global_set(global::LEVEL)
            .local_get(levels_end)
            .global_set(global::LEVELS_END);
        emit.local_get(levels)
            .i32_const(LEVEL_BYTES as i32)
            .i32_add()
            .global_set(global::FREE_LEVEL);
        emit.local_get(levels).i32_const(0).i32_store(at(PARENT));
        emit.local_get(levels).i32_const(0).i32_store(at(SUSPENDED));
        emit.local_get(levels).i64_const(0).i64_store(at(START));
    }

    pub(super) fn layout(&mut self, step: Layout, fail: Label) {
        let (pos, mut emit) = (self.pos, self.code.emit());
        match step {
            Layout::MayBreak => {
                emit.global_get(global::LINE)
                    .local_get(pos)
                    .i32_eq()
                    .global_get(global::BRACKETS)
                    .i32_or();
                self.code.jump_if(fail);
            }
            Layout::Measure => self.measure(),
            Layout::Align => _ = emit.local_get(pos).call(function::ALIGN).local_set(pos),
            Layout::Indent | Layout::Dedent => {
                self.unless_waiting(fail);
                let function =
                    if step == Layout::Indent { function::INDENT } else { function::DEDENT };
                self.code.emit().local_get(pos).call(function);
                let next = self.code.keep();
                self.code.emit().local_get(next).i32_const(FAILED).i32_eq();
                self.code.jump_if(fail);
                self.code.assign(pos, next);
            }
            Layout::Settled => {
                let settled = self.code.block();
                self.unless_waiting(settled);
                self.code.jump(fail);
                self.code.end(settled);
            }
            Layout::Open => {
                _ = emit
                    .global_get(global::BRACKETS)
                    .i32_const(1)
                    .i32_add()
                    .global_set(global::BRACKETS)
            }
            Layout::Close => {
                emit.global_get(global::BRACKETS)
                    .global_get(global::BRACKETS)
                    .i32_const(0)
                    .i32_ne();
                emit.i32_sub().global_set(global::BRACKETS);
            }
            Layout::Suspend => {
                emit.global_get(global::LEVEL)
                    .i32_load(at(WIDTH))
                    .global_get(global::LEVEL)
                    .i32_load(at(START));
                let (start, width) = (self.code.keep(), self.code.keep());
                self.open_level(start, width);
                let mut emit = self.code.emit();
                emit.global_get(global::LEVEL)
                    .global_get(global::BRACKETS)
                    .i32_store(at(SUSPENDED));
                emit.i32_const(0).global_set(global::BRACKETS);
            }
            Layout::Resume => {
                emit.global_get(global::LEVEL).i32_load(at(SUSPENDED)).global_set(global::BRACKETS);
                // A stray `DEDENT` may have closed the level, and the margin has no parent.
                emit.global_get(global::LEVEL).i32_load(at(PARENT)).global_get(global::LEVEL);
                emit.global_get(global::LEVEL)
                    .i32_load(at(PARENT))
                    .select()
                    .global_set(global::LEVEL);
            }
            Layout::AfterBreak => {
                emit.local_get(pos);
                self.code.jump_unless(fail);
                self.code.add_to(pos, -1);
                self.is_in(ByteSet::of(*b"\r\n"));
                self.code.add_to(pos, 1);
                self.code.jump_unless(fail);
            }
            Layout::Bracketed => {
                emit.global_get(global::BRACKETS);
                self.code.jump_unless(fail);
            }
        }
    }

    pub(super) fn align(&mut self) {
        let (settled, waits) = (self.code.block(), self.code.block());
        self.jump_if_in(ByteSet::of([END_BYTE]), settled);
        let level = self.innermost_level();
        self.code
            .emit()
            .local_get(level)
            .i32_load(at(WIDTH))
            .global_get(global::MEASURED_WIDTH)
            .i32_ne();
        self.code.jump_if(waits);
        self.unless_texts_agree(level, waits);
        self.code.jump(settled);
        self.code.end(waits);
        self.code.emit().global_get(global::MEASURED_START).local_tee(self.pos);
        self.code.jump_unless(settled);
        self.code.add_to(self.pos, -1);
        self.jump_if_in(ByteSet::of(*b"\r\n"), settled);
        self.code.add_to(self.pos, 1);
        self.code.end(settled);
        self.code.emit().local_get(self.pos).global_set(global::LINE).local_get(self.pos);
    }

    pub(super) fn indent(&mut self) {
        self.change_level(|this, level, fail| {
            this.code
                .emit()
                .global_get(global::MEASURED_WIDTH)
                .local_get(level)
                .i32_load(at(WIDTH))
                .i32_le_u();
            this.code.jump_if(fail);
            this.unless_texts_agree(level, fail);
            this.code.emit().global_get(global::MEASURED_WIDTH).global_get(global::MEASURED_START);
            let (start, width) = (this.code.keep(), this.code.keep());
            this.open_level(start, width);
        });
    }

    pub(super) fn open_level(&mut self, start: Local, width: Local) {
        self.code.emit().global_get(global::FREE_LEVEL).global_get(global::LEVELS_END).i32_ge_u();
        self.code.give_up_if();
        let mut emit = self.code.emit();
        emit.global_get(global::FREE_LEVEL).global_get(global::LEVEL).i32_store(at(PARENT));
        emit.global_get(global::FREE_LEVEL).local_get(start).i32_store(at(START));
        emit.global_get(global::FREE_LEVEL).local_get(width).i32_store(at(WIDTH));
        emit.global_get(global::FREE_LEVEL).i32_const(0).i32_store(at(SUSPENDED));
        emit.global_get(global::FREE_LEVEL).global_set(global::LEVEL);
        emit.global_get(global::FREE_LEVEL)
            .i32_const(LEVEL_BYTES as i32)
            .i32_add()
            .global_set(global::FREE_LEVEL);
    }

    pub(super) fn dedent(&mut self) {
        self.change_level(|this, level, fail| {
            this.code.emit().local_get(level).i32_load(at(WIDTH));
            this.code.jump_unless(fail);
            this.code.emit().local_get(level).i32_load(at(PARENT));
            let (parent, closes) = (this.code.keep(), this.code.block());
            this.code.emit().local_get(parent).i32_load(at(SUSPENDED));
            let is_bracketed = this.code.begin_if();
            this.code
                .emit()
                .global_get(global::MEASURED_WIDTH)
                .local_get(level)
                .i32_load(at(WIDTH))
                .i32_lt_u();
            this.code.jump_if(closes);
            this.code.jump(fail);
            this.code.end(is_bracketed);
            this.code
                .emit()
                .global_get(global::MEASURED_WIDTH)
                .local_get(parent)
                .i32_load(at(WIDTH))
                .i32_gt_u();
            this.code.jump_if(fail);
            this.unless_texts_agree(parent, fail);
            this.code.end(closes);
            this.code.emit().local_get(parent).global_set(global::LEVEL);
        });
    }

    /// A function that measures the line before which `pos` waits, and then runs `change`.
    fn change_level(&mut self, change: impl FnOnce(&mut Self, Local, Label)) {
        self.is_in(ByteSet::of(*b"\r\n"));
        self.code.emit().i32_const(0).i32_ne();
        self.code.add_stack_to(self.pos);
        self.measure();
        let (level, fail) = (self.innermost_level(), self.code.block());
        change(self, level, fail);
        self.code.emit().local_get(self.pos).return_();
        self.code.end(fail);
        self.code.emit().i32_const(FAILED);
    }

    fn measure(&mut self) {
        let start = self.code.copy(self.pos);
        self.scan_bytes(ByteSet::of(*b" \t"));
        let mut emit = self.code.emit();
        emit.local_get(start).global_set(global::MEASURED_START);
        emit.local_get(self.pos).local_get(start).i32_sub().global_set(global::MEASURED_WIDTH);
    }

    pub(super) fn innermost_level(&mut self) -> Local {
        self.code.emit().global_get(global::LEVEL);
        self.code.keep()
    }

    fn unless_waiting(&mut self, settled: Label) {
        self.code.emit().global_get(global::LINE).local_get(self.pos).i32_ne();
        self.code.jump_if(settled);
        let waits = self.code.block();
        self.jump_if_in(ByteSet::of(*b" \t\r\n"), waits);
        self.jump_if_in(!ByteSet::of([END_BYTE]), settled);
        self.code.emit().global_get(global::LEVEL).i32_load(at(WIDTH));
        self.code.jump_unless(settled);
        self.code.end(waits);
    }

    /// Jumps unless one of the measured indentation and that of `level` begins with the other.
    fn unless_texts_agree(&mut self, level: Local, differ: Label) {
        self.code.emit().local_get(level).i32_load(at(WIDTH));
        let left = self.code.keep();
        let mut emit = self.code.emit();
        emit.local_get(left).global_get(global::MEASURED_WIDTH);
        emit.local_get(left).global_get(global::MEASURED_WIDTH).i32_lt_u().select().local_set(left);
        emit.local_get(level).i32_load(at(START)).global_get(global::MEASURED_START);
        let (measured, open) = (self.code.keep(), self.code.keep());
        let agree = self.code.block();
        let top = self.code.begin_loop();
        let (input, mut emit) = (at(self.shared.input), self.code.emit());
        emit.local_get(measured)
            .v128_load(input)
            .local_get(open)
            .v128_load(input)
            .i8x16_eq()
            .i8x16_bitmask();
        emit.i32_const(-1).i32_xor().i32_ctz();
        let same = self.code.keep();
        self.code.emit().local_get(same).local_get(left).i32_ge_u();
        self.code.jump_if(agree);
        self.code.emit().local_get(same).i32_const(16).i32_lt_u();
        self.code.jump_if(differ);
        [(measured, 16), (open, 16), (left, -16)]
            .into_iter()
            .for_each(|(local, step)| self.code.add_to(local, step));
        self.code.jump(top);
        self.code.end(top);
        self.code.end(agree);
    }
}
