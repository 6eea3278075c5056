//! Compiles statements.

use langyard_ast::{BinaryOp, Kind, NodeId, View, with_stack};

use super::body::{Body, field};
use super::operand::Operand;
use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, VALUE_BYTES, Word};
use crate::kinds::{ANY, ARRAY, HIDDEN, INT, Kinds, NEVER, NULL, STRING, TUPLE, UNSET, VOID};
use crate::support::{constant, function, global, layout};

const NOTHING: Operand = Operand::constant(VOID, 0);

/// What a jump may have to pass.
pub enum Exit {
    /// Where `Break` and `Continue` go.
    Loop(Label, Label),
    Finally(Finally),
}

pub struct Finally {
    start: Label,
    /// Which of `jumps` goes on afterward, from 1.
    reason: u32,
    jumps: Vec<Jump>,
    /// The value that is being returned, or the failure, with its root and the kinds of the former.
    kept: (Operand, u32, Kinds),
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
    Failure,
}

impl Body<'_, '_> {
    pub fn value(&mut self, node: NodeId) -> Operand {
        self.node(node, true)
    }

    /// Whether the code after it can be reached.
    fn effect(&mut self, node: NodeId) -> bool {
        self.briefly(|this| this.node(node, false).kinds != NEVER)
    }

    /// If its value is not wanted, it gives void, or never.
    pub fn node(&mut self, node: NodeId, is_wanted: bool) -> Operand {
        let value = with_stack(|| self.statement(self.ast.unmodified(node).0, is_wanted));
        self.emit((value.kinds == NEVER).then_some(Op::Plain(Unreachable)));
        if is_wanted || value.kinds == NEVER { value } else { NOTHING }
    }

    pub fn statements(&mut self, body: &[NodeId], is_wanted: bool) -> Operand {
        let Some((&last, earlier)) = body.split_last() else { return NOTHING };
        if earlier.iter().all(|&it| self.effect(it)) {
            self.node(last, is_wanted)
        } else {
            Operand::NEVER
        }
    }

    fn statement(&mut self, node: NodeId, is_wanted: bool) -> Operand {
        match self.ast.view(node) {
            View::Block { body } | View::Sequence { body } => {
                self.enter_scope(node);
                return self.statements(body, is_wanted);
            }
            View::Discard { value } => return self.node(value, false),
            View::Nil
            | View::Signature { .. }
            | View::Invalid
            | View::Meta { .. }
            | View::Config { .. } => {}
            View::If { test, then, otherwise } => {
                let mut merge = self.merge(ANY.when(is_wanted));
                self.way(&mut merge, |this, next| {
                    this.branch(test, next, false);
                    this.node(then, is_wanted)
                });
                self.way(&mut merge, |this, _| {
                    otherwise.map_or(NOTHING, |it| this.node(it, is_wanted))
                });
                return self.merged(merge);
            }
            View::Switch { subject, cases } => return self.switch(subject, cases, is_wanted),
            View::Try { body, catches, finally } => {
                let guarded = |this: &mut Self| match catches.first() {
                    Some(&catch) => this.catch(body, catch, is_wanted),
                    None => this.node(body, is_wanted),
                };
                return if let Some(finally) = finally {
                    self.finally(guarded, finally, is_wanted)
                } else {
                    guarded(self)
                };
            }
            View::With { name, value, body } => {
                self.enter_scope(node);
                let value = self.value(value);
                self.declare(name, value);
                return self.node(body, is_wanted);
            }
            View::While { test, body } => self.clauses(node, test, body, None),
            View::For { start, test, step, body } => {
                self.enter_scope(node);
                start.into_iter().for_each(|start| _ = self.effect(start));
                self.clauses(node, test, body, step);
            }
            View::DoWhile { body, test } => {
                self.repeat(node, body, |_, _| {}, |this, end| this.branch(test, end, false))
            }
            View::Repeat { count, body } => {
                let (value, site) = (self.value(count), self.site(count));
                let left = self.support(function::COUNT_OF, &[value], site).locals()[0];
                let count_down = [Op::Get(left), Op::I64(1), I64Sub.into(), Op::Set(left)];
                self.repeat(
                    node,
                    body,
                    |this, end| {
                        this.emit([Op::Get(left), Op::I64(0), I64LeS.into(), Op::BrIf(end)])
                    },
                    |this, _| this.emit(count_down),
                );
            }
            View::ForEach { name, items, body, index } => {
                self.for_each(node, [name, items, body], index)
            }
            View::Break => return self.jump(Jump::Break, NOTHING),
            View::Continue => return self.jump(Jump::Continue, NOTHING),
            View::Return { value } => {
                let value = value.map_or(NOTHING, |it| self.value(it));
                return self.jump(Jump::Return, value);
            }
            View::Throw { value } => {
                let (value, site) = (self.value(value), self.site(node));
                return self.fail(function::THROW, &[value], site);
            }
            View::Variable { name, value: Some(value), .. }
            | View::Constant { name, value: Some(value), .. } => {
                let value = self.stored(name, value);
                self.declare(name, value);
                return NOTHING.of(VOID.when(value.kinds != NEVER));
            }
            View::Variable { name, .. }
            | View::Constant { name, .. }
            | View::Interface { name, .. }
            | View::Alias { name, .. } => self.declare(name, Operand::constant(NULL, 0)),
            View::Function { name, .. } => {
                let scope = self
                    .resolution
                    .variable_of(name)
                    .map(|it| &self.resolution.scopes[self.resolution.variables[it].scope]);
                if scope.is_none_or(|it| it.hoisted.binary_search(&node).is_err()) {
                    self.bind_function(node);
                }
            }
            View::Class { .. }
            | View::Structure { .. }
            | View::Enum { .. }
            | View::Namespace { .. } => self.definition(node),
            View::Import { path, .. } | View::ImportFrom { path, .. } | View::Include { path } => {
                self.import(node, self.ast.text(path))
            }
            _ => return self.expression(node),
        }
        NOTHING
    }

    fn jump(&mut self, jump: Jump, value: Operand) -> Operand {
        let is_reached = |exit: &Exit| matches!(exit, Exit::Finally(_)) || jump != Jump::Return;
        match self.exits.iter().rposition(is_reached).map(|it| &mut self.exits[it]) {
            Some(&mut Exit::Loop(end, next)) => {
                self.emit([Op::Br(if jump == Jump::Break { end } else { next })])
            }
            Some(Exit::Finally(Finally { start, reason, jumps, kept })) => {
                jumps.extend((!jumps.contains(&jump)).then_some(jump));
                kept.2 = kept.2 | value.kinds.when(jump == Jump::Return);
                let number = jumps.iter().take_while(|&&it| it != jump).count() as i32 + 1;
                let (ops, (place, root, _)) =
                    ([Op::I32(number), Op::Set(*reason), Op::Br(*start)], *kept);
                self.store_root(root, value);
                self.set(place, value);
                self.emit(ops);
            }
            None => self.give(value),
        }
        Operand::NEVER
    }

    fn clauses(&mut self, node: NodeId, test: Option<NodeId>, body: NodeId, step: Option<NodeId>) {
        let before =
            |this: &mut Self, end| test.into_iter().for_each(|test| this.branch(test, end, false));
        self.repeat(node, body, before, |this, _| {
            step.into_iter().for_each(|step| _ = this.effect(step))
        });
    }

    /// `before` and `after` each round are handed the end of the loop.
    fn repeat(
        &mut self,
        node: NodeId,
        body: NodeId,
        before: impl FnOnce(&mut Self, Label),
        after: impl FnOnce(&mut Self, Label),
    ) {
        let (end, start, site) = (self.block(), self.label(), self.site(node));
        self.emit([Op::Loop(start)]);
        self.briefly(|this| before(this, end));
        self.tick_at(site);
        let next = self.block();
        self.exits.push(Exit::Loop(end, next));
        self.effect(body);
        self.exits.pop();
        self.end();
        self.briefly(|this| after(this, end));
        self.emit([Op::Br(start), Op::End, Op::End]);
    }

    fn for_each(&mut self, node: NodeId, [name, items, body]: [NodeId; 3], index: Option<NodeId>) {
        let (source, site) = (self.value(items), self.site(items));
        let kinds = if source.kinds.is_within(ARRAY | TUPLE) { TUPLE } else { TUPLE | HIDDEN };
        let cursor = self.support(function::ITERATE, &[source], site).of(kinds);
        let (cursor, count) = (self.root(cursor), self.computed(INT, [Op::I64(0)]));
        let next = |this: &mut Self, end| {
            let listed = |this: &mut Self, other| {
                this.unless(cursor.is(TUPLE), other);
                this.emit(
                    [
                        count.address(),
                        field(cursor, layout::ARRAY_LENGTH),
                        vec![I32GeU.into(), Op::BrIf(end)],
                    ]
                    .concat(),
                );
                let offset =
                    [count.address(), vec![Op::I32(VALUE_BYTES as i32), I32Mul.into()]].concat();
                this.load(
                    ANY,
                    &[field(cursor, layout::ARRAY_ITEMS), offset, vec![I32Add.into()]].concat(),
                    0,
                )
            };
            let element = this.attempt((ANY, true), listed, |this| {
                let element = this.support(function::ADVANCE, &[cursor], site);
                this.emit([element.tag(), I32Eqz.into(), Op::BrIf(end)]);
                element
            });
            this.enter_scope(node);
            this.declare(name, element);
            let Some(index) = index else { return };
            let keyed = |this: &mut Self, other| {
                this.unless(cursor.is(HIDDEN), other);
                let key = this.load(STRING | UNSET, &cursor.address(), layout::CURSOR_KEY);
                this.unless(key.is(STRING), other);
                key.of(STRING)
            };
            let key = this.attempt((ANY, kinds != TUPLE), keyed, |this| this.numbered(count));
            this.declare(index, key);
        };
        self.repeat(node, body, next, |this, _| {
            this.emit(
                [count.bits(), vec![Op::I64(1), I64Add.into(), Op::Set(count.locals()[0])]]
                    .concat(),
            )
        });
    }

    fn switch(&mut self, subject: NodeId, cases: &[NodeId], is_wanted: bool) -> Operand {
        let subject = self.value(subject);
        let (subject, mut default) = (self.copy(subject), None);
        let (subject, mut merge) = (self.root(subject), self.merge(ANY.when(is_wanted)));
        for &case in cases {
            match self.ast.view(case) {
                View::Case { value: Some(value), body } => {
                    _ = self.way(&mut merge, |this, next| {
                        let (other, site) = (this.value(value), this.site(value));
                        this.compare(BinaryOp::Equal, [subject, other], site, (next, false));
                        this.node(body, is_wanted)
                    })
                }
                View::Case { body, .. } => default = Some(body),
                _ => {}
            }
        }
        self.way(&mut merge, |this, _| default.map_or(NOTHING, |it| this.node(it, is_wanted)));
        self.merged(merge)
    }

    /// Runs `guarded`, which must end in a jump. The code after it gets the error, which is caught.
    fn guard(&mut self, guarded: impl FnOnce(&mut Self)) -> Operand {
        let inner = self.label();
        let outer = std::mem::replace(&mut self.handler, inner);
        self.emit([Op::SiteBlock(inner)]);
        self.briefly(guarded);
        self.handler = outer;
        self.emit([Op::End, Op::Call(Callee::Support(function::PLACE_FAILURE))]);
        self.emit([
            Op::I32(0),
            Op::GetGlobal(global::FAILED),
            Op::I32(constant::ERROR as i32),
            I32Ne.into(),
            Op::BrIf(outer),
            Drop.into(),
        ]);
        self.support(function::CATCH_FAILURE, &[], 0)
    }

    fn catch(&mut self, body: NodeId, catch: NodeId, is_wanted: bool) -> Operand {
        let View::Catch { name, body: handler, .. } = self.ast.view(catch) else {
            return self.node(body, is_wanted);
        };
        let mut merge = self.merge(ANY.when(is_wanted));
        let failure = self.guard(|this| {
            let value = this.node(body, is_wanted);
            this.arrive(&mut merge, value);
        });
        let message = self.computed(
            STRING,
            [field(failure, layout::FAILURE_MESSAGE), vec![I64ExtendI32U.into()]].concat(),
        );
        self.enter_scope(catch);
        name.filter(|&it| self.ast.kind(it) == Kind::Name)
            .into_iter()
            .for_each(|name| self.declare(name, message));
        self.way(&mut merge, |this, _| this.node(handler, is_wanted));
        self.merged(merge)
    }

    fn finally(
        &mut self,
        guarded: impl FnOnce(&mut Self) -> Operand,
        finally: NodeId,
        is_wanted: bool,
    ) -> Operand {
        let (reason, kept) =
            (self.scratch(Word::I32), (self.temporary(ANY), self.temporary_root(), NEVER));
        let mut merge = self.merge(ANY.when(is_wanted));
        self.exits.push(Exit::Finally(Finally {
            start: merge.end,
            reason,
            jumps: Vec::new(),
            kept,
        }));
        let failure = self.guard(|this| {
            let value = guarded(this);
            this.store_root(kept.1, value);
            this.emit([Op::I32(0), Op::Set(reason)]);
            this.arrive(&mut merge, value);
        });
        self.jump(Jump::Failure, failure);
        let (value, Some(Exit::Finally(Finally { jumps, kept: (kept, _, returned), .. }))) =
            (self.merged(merge), self.exits.pop())
        else {
            unreachable!("it was pushed above")
        };
        if !self.effect(finally) {
            return Operand::NEVER;
        }
        for (number, jump) in (1..).zip(jumps) {
            self.emit([Op::Get(reason), Op::I32(number), I32Eq.into(), Op::If]);
            match jump {
                Jump::Failure => {
                    self.fail(function::RAISE, &[Operand::word(constant::ERROR), kept], 0)
                }
                _ => self.jump(jump, kept.of(returned)),
            };
            self.end();
        }
        value
    }
}
