//! The code for the steps of [`Stack`]. Its texts are levels, which here start at an address and
//! not at a place in the input, since a literal lies in the tables.

use langyard_plan::{OpId, Stack};

use super::code::{Label, Local, at};
use super::layout::{PARENT, START, WIDTH};
use super::{Emitter, global};

impl Emitter<'_, '_> {
    pub(super) fn push(&mut self, body: OpId, fail: Label) {
        let start = self.code.copy(self.pos);
        self.op(body, fail);
        self.code.emit().local_get(self.pos).local_get(start).i32_sub();
        let width = self.code.keep();
        self.code.add_to(start, self.shared.input as i32);
        self.open_level(start, width);
    }

    pub(super) fn progress(&mut self, body: OpId, fail: Label) {
        let (start, level) = (self.code.copy(self.pos), self.innermost_level());
        self.op(body, fail);
        self.code.emit().local_get(self.pos).local_get(start).i32_eq();
        self.code.emit().global_get(global::LEVEL).local_get(level).i32_ge_u().i32_and();
        self.code.jump_if(fail);
    }

    pub(super) fn stack_step(&mut self, step: &Stack, fail: Label) {
        match *step {
            Stack::PushText(ref text) => {
                let address = self.shared.tables.data(text.to_vec());
                let [start, width] = [address as i32, text.len() as i32].map(|it| self.number(it));
                self.open_level(start, width);
            }
            Stack::Drop => {
                let top = self.top(fail);
                self.code.emit().local_get(top).i32_load(at(PARENT)).global_set(global::LEVEL);
            }
            Stack::Clear => self.for_each_text(|this, level| {
                this.code.emit().local_get(level).i32_load(at(PARENT)).global_set(global::LEVEL);
            }),
            Stack::Peek => {
                let top = self.top(fail);
                self.take_text(top, fail);
            }
            Stack::PeekAll => self.for_each_text(|this, level| this.take_text(level, fail)),
            Stack::Slice { start, end } => self.slice(start, end, fail),
        }
    }

    /// The texts can only be walked from the top, so they are compared from the end of the match.
    fn slice(&mut self, start: i32, end: Option<i32>, fail: Label) {
        let depth = self.number(0);
        self.for_each_text(|this, _| this.code.add_to(depth, 1));
        let [start, end] = [Some(start), end].map(|index| {
            let place =
                if index.is_none_or(|it| it < 0) { self.code.copy(depth) } else { self.number(0) };
            self.code.add_to(place, index.unwrap_or(0));
            self.code.emit().local_get(place).local_get(depth).i32_gt_u();
            self.code.jump_if(fail);
            place
        });
        let for_each_chosen = |this: &mut Self, visit: &dyn Fn(&mut Self, Local)| {
            let index = this.code.copy(depth);
            this.for_each_text(|this, level| {
                this.code.add_to(index, -1);
                this.code.emit().local_get(index).local_get(start).i32_ge_u();
                this.code.emit().local_get(index).local_get(end).i32_lt_u().i32_and();
                let is_chosen = this.code.begin_if();
                visit(this, level);
                this.code.end(is_chosen);
            });
        };
        let after = self.code.copy(self.pos);
        for_each_chosen(self, &|this, level| {
            this.code.emit().local_get(level).i32_load(at(WIDTH));
            this.code.add_stack_to(after);
            this.code.emit().local_get(after).global_get(global::LENGTH).i32_gt_u();
            this.code.jump_if(fail);
        });
        let place = self.code.copy(after);
        for_each_chosen(self, &|this, level| {
            let mut emit = this.code.emit();
            emit.local_get(place)
                .local_get(level)
                .i32_load(at(WIDTH))
                .i32_sub()
                .local_tee(place)
                .local_set(this.pos);
            this.take_text(level, fail);
        });
        self.code.assign(self.pos, after);
    }

    fn number(&mut self, value: i32) -> Local {
        self.code.emit().i32_const(value);
        self.code.keep()
    }

    fn top(&mut self, if_empty: Label) -> Local {
        let level = self.innermost_level();
        self.code.emit().local_get(level).i32_load(at(PARENT));
        self.code.jump_unless(if_empty);
        level
    }

    /// From the top down, at the cost of the budget.
    fn for_each_text(&mut self, visit: impl FnOnce(&mut Self, Local)) {
        let (level, done) = (self.innermost_level(), self.code.block());
        let top = self.code.begin_loop();
        self.code.emit().local_get(level).i32_load(at(PARENT));
        self.code.jump_unless(done);
        self.give_back(self.pos);
        visit(self, level);
        self.code.emit().local_get(level).i32_load(at(PARENT)).local_set(level);
        self.code.jump(top);
        self.code.end(top);
        self.code.end(done);
    }

    fn take_text(&mut self, level: Local, fail: Label) {
        self.code.emit().local_get(level).i32_load(at(START));
        let next = self.code.keep();
        self.code.emit().local_get(next).local_get(level).i32_load(at(WIDTH)).i32_add();
        let (end, done) = (self.code.keep(), self.code.block());
        let top = self.code.begin_loop();
        self.code.emit().local_get(next).local_get(end).i32_ge_u();
        self.code.jump_if(done);
        self.code.emit().local_get(next).i32_load8_u(at(0));
        self.code.emit().local_get(self.pos).i32_load8_u(at(self.shared.input)).i32_ne();
        self.code.jump_if(fail);
        self.code.add_to(next, 1);
        self.code.add_to(self.pos, 1);
        self.code.jump(top);
        self.code.end(top);
        self.code.end(done);
    }
}
