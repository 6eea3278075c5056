//! Compiles branches, loops and handlers.

use langyard_core::{Constant, Expr, ExprId, Primitive, Unary, VariableId, with_stack};

use super::body::{Body, field};
use super::operand::Operand;
use super::operators::Target;
use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, VALUE_BYTES};
use crate::kinds::{ANY, ARRAY, BOOL, HIDDEN, INT, Kinds, NEVER, NULL, STRING, TUPLE, UNSET, VOID};
use crate::support::{constant, function, global, layout};

impl Body<'_, '_> {
    /// The temporary whose tag the test looks at, with its kinds if the test holds, and if not.
    fn narrowing(&self, test: ExprId) -> Option<(VariableId, [Kinds; 2])> {
        let Expr::HasTag(tags, value) = self.module[test].expr else { return None };
        let Expr::Get(variable) = self.module[value].expr else { return None };
        let kinds = self.bound.get(&variable)?.kinds;
        Some((variable, [kinds.and(tags.into()), kinds.without(tags.into())]))
    }

    /// Whether the test holds, if that is known.
    fn outcome(&self, test: ExprId) -> Option<bool> {
        match (&self.module[test].expr, self.narrowing(test)) {
            (&Expr::Constant(Constant::Bool(value)), _) => Some(value),
            (_, Some((_, [holds, fails]))) if holds == NEVER || fails == NEVER => {
                Some(fails == NEVER)
            }
            _ => None,
        }
    }

    /// Compiles code that runs only if the test gives `when`, with what that tells.
    fn given<T>(&mut self, test: ExprId, when: bool, compile: impl FnOnce(&mut Self) -> T) -> T {
        let Some((variable, kinds)) = self.narrowing(test) else { return compile(self) };
        let wider = self.bound[&variable];
        self.bound.insert(variable, wider.of(kinds[usize::from(!when)]));
        let result = compile(self);
        self.bound.insert(variable, wider);
        result
    }

    pub fn choose(
        &mut self,
        test: ExprId,
        [then, otherwise]: [ExprId; 2],
        is_wanted: bool,
    ) -> Operand {
        if let Some(holds) = self.outcome(test) {
            return self.node(if holds { then } else { otherwise }, is_wanted);
        }
        let mut merge = self.merge((ANY | UNSET).when(is_wanted));
        self.path(&mut merge, |this, next| {
            this.branch(test, (next, false));
            this.given(test, true, |this| this.node(then, is_wanted))
        });
        self.path(&mut merge, |this, _| {
            this.given(test, false, |this| this.node(otherwise, is_wanted))
        });
        self.merged(merge)
    }

    /// Whether the test holds, as a value.
    pub fn truth_of(&mut self, test: ExprId) -> Operand {
        let mut merge = self.merge(BOOL);
        self.path(&mut merge, |this, next| {
            this.branch(test, (next, false));
            Operand::constant(BOOL, 1)
        });
        self.arrive(&mut merge, Operand::constant(BOOL, 0));
        self.merged(merge)
    }

    pub fn branch(&mut self, test: ExprId, target: Target) {
        with_stack(|| self.briefly(|this| this.test(test, target)));
    }

    pub fn go(&mut self, test: Vec<Op>, (label, when): Target) {
        self.emit(
            test.into_iter().chain((!when).then_some(I32Eqz.into())).chain([Op::BrIf(label)]),
        );
    }

    fn test(&mut self, id: ExprId, target @ (label, when): Target) {
        let (expr, site) = (&self.module[id].expr, self.site(id));
        let holds = if let Some(holds) = self.outcome(id) {
            return self.emit((holds == when).then_some(Op::Br(label)));
        } else if let &Expr::If { test, then, otherwise } = expr {
            return self.nested_test(test, [then, otherwise], target);
        } else if let &Expr::Let { variable, value, body } = expr {
            self.bind(variable, value, body);
            return self.branch(body, target);
        } else if let &Expr::Compare(op, operands) = expr {
            let operands = self.pair(operands);
            return self.compare(op, operands, site, target);
        } else if let Expr::Primitive(Primitive::Truth, operands) = expr {
            return self.test_truth(operands[0], site, target);
        } else if let &Expr::HasTag(tags, value) = expr {
            self.value(value).is(tags.into())
        } else if let &Expr::IsSet(variable) = expr {
            let is_unset = self.variable(variable).is(UNSET);
            return self.go(is_unset, (label, !when));
        } else {
            self.value(id).address()
        };
        self.go(holds, target);
    }

    /// An `If` as a test. `And`, `Or` and `Not` are such, with constants for branches.
    fn nested_test(
        &mut self,
        test: ExprId,
        [then, otherwise]: [ExprId; 2],
        target @ (label, when): Target,
    ) {
        let (decides, constant, other) =
            match (self.outcome(test), self.outcome(then), self.outcome(otherwise)) {
                (Some(holds), ..) => {
                    return self.branch(if holds { then } else { otherwise }, target);
                }
                (_, Some(then), Some(otherwise)) if then != otherwise => {
                    return self.branch(test, (label, then == when));
                }
                (_, Some(constant), _) => (true, Some(constant), otherwise),
                (_, None, constant) => (false, constant, then),
            };
        let (end, past) = (self.block(), self.block());
        self.branch(test, (if constant == Some(when) { label } else { past }, decides));
        self.given(test, !decides, |this| this.branch(other, target));
        self.emit([Op::Br(end), Op::End]);
        if constant.is_none() {
            self.given(test, false, |this| this.branch(otherwise, target));
        }
        self.end();
    }

    fn test_truth(&mut self, mut id: ExprId, site: u32, (label, mut when): Target) {
        while let Expr::Unary(Unary::Not, operand) = self.module[id].expr
            && !self.compiler.units.has_roles
        {
            (id, when) = (operand, !when);
        }
        let value = self.value(id);
        let plain = |this: &mut Self, other| {
            this.unless(value.is(VOID | NULL | BOOL | INT), other);
            this.go([value.bits(), vec![Op::I64(0), I64Ne.into()]].concat(), (label, when));
            Operand::NEVER
        };
        self.attempt((NEVER, true), plain, |this| {
            let holds = this.support(function::TRUTH, &[value], site);
            this.go(holds.address(), (label, when));
            Operand::NEVER
        });
    }

    pub fn repeat(&mut self, test: ExprId, body: ExprId, site: u32) {
        let (end, start) = (self.block(), self.label());
        self.emit([Op::Loop(start)]);
        self.branch(test, (end, false));
        self.tick(|this| _ = this.support(function::POLL, &[], site));
        self.effect(body);
        self.emit([Op::Br(start), Op::End, Op::End]);
    }

    pub fn iterate(&mut self, source: Operand, site: u32) -> Operand {
        let kinds = if source.kinds.is_within(ARRAY | TUPLE) { TUPLE } else { TUPLE | HIDDEN };
        self.support(function::ITERATE, &[source], site).of(kinds)
    }

    pub fn advance(&mut self, [cursor, count]: [Operand; 2], site: u32) -> Operand {
        let mut merge = self.merge(ANY | UNSET);
        let done = self.block();
        let listed = |this: &mut Self, other| {
            this.unless(cursor.is(TUPLE), other);
            this.unless(
                [count.address(), field(cursor, layout::ARRAY_LENGTH), vec![I32LtU.into()]]
                    .concat(),
                done,
            );
            let offset =
                [count.address(), vec![Op::I32(VALUE_BYTES as i32), I32Mul.into()]].concat();
            this.load(
                ANY,
                &[field(cursor, layout::ARRAY_ITEMS), offset, vec![I32Add.into()]].concat(),
                0,
            )
        };
        if self.path(&mut merge, listed) {
            self.path(&mut merge, |this, _| this.support(function::ADVANCE, &[cursor], site));
        }
        self.end();
        self.arrive(&mut merge, Operand::constant(UNSET, 0));
        self.merged(merge)
    }

    pub fn key(&mut self, [cursor, count]: [Operand; 2]) -> Operand {
        let keyed = |this: &mut Self, other| {
            this.unless(cursor.is(HIDDEN), other);
            let key = this.load(STRING | UNSET, &cursor.address(), layout::CURSOR_KEY);
            this.unless(key.is(STRING), other);
            key.of(STRING)
        };
        self.attempt((STRING | INT, cursor.kinds != TUPLE), keyed, |_| count)
    }

    pub fn guard(
        &mut self,
        body: ExprId,
        (error, handler): (VariableId, ExprId),
        is_wanted: bool,
    ) -> Operand {
        let (mut merge, inner) = (self.merge(ANY.when(is_wanted)), self.label());
        let outer: Label = std::mem::replace(&mut self.handler, inner);
        self.emit([Op::SiteBlock(inner)]);
        self.briefly(|this| {
            let value = this.node(body, is_wanted);
            this.arrive(&mut merge, value);
        });
        self.handler = outer;
        self.emit([Op::End, Op::Call(Callee::Support(function::PLACE_FAILURE))]);
        // What the program cannot catch goes on.
        let is_fatal =
            [Op::GetGlobal(global::FAILED), Op::I32(constant::ERROR as i32), I32Ne.into()];
        self.emit([&[Op::I32(0)], &is_fatal[..], &[Op::BrIf(outer), Drop.into()]].concat());
        self.path(&mut merge, |this, _| {
            let failure = this.support(function::CATCH_FAILURE, &[], 0);
            let failure = this.root(failure);
            this.bound.insert(error, failure);
            this.node(handler, is_wanted)
        });
        self.merged(merge)
    }
}
