//! Compiles operators and tests. Numbers get instructions, behind a guard where they may be something else.

use langyard_analysis::resolve::BUILTIN_CLASSES;
use langyard_ast::{BinaryOp, NodeId, UnaryOp, View, with_stack};

use super::body::Body;
use super::operand::{Operand, Payload};
use crate::code::Plain::{self, *};
use crate::code::{Label, Op};
use crate::kinds::{
    ANY, ARRAY, BOOL, FLOAT, INT, Kinds, NEVER, NULL, NUMBER, OBJECT, RECORD, STRING, TUPLE, VOID,
};
use crate::support::{constant, function};

/// Where a test goes, and for which outcome.
pub type Target = (Label, bool);

/// Each integer up to this size is a float too.
const LARGEST_EXACT: u64 = 1 << 53;

impl Body<'_, '_> {
    /// Whether a method such as `__add` may be called on such a value.
    pub fn may_be_magic(&self, kinds: Kinds) -> bool {
        self.compiler.units.has_magic && kinds.has(OBJECT)
    }

    /// An integer as the language has them.
    pub fn numbered(&mut self, whole: Operand) -> Operand {
        if self.compiler.floats_only { self.computed(FLOAT, whole.float()) } else { whole }
    }

    /// A float for an integer if it `widens`, and any other value as it is.
    pub fn widened_if(&mut self, widens: bool, value: Operand) -> Operand {
        if !widens || !value.kinds.has(INT) {
            return value;
        }
        let of_int = |this: &mut Self, other| {
            this.unless(value.is(INT), other);
            this.computed(FLOAT, value.of(INT).float())
        };
        let kinds = value.kinds.without(INT) | FLOAT;
        self.attempt((kinds, true), of_int, |_| value.of(value.kinds.without(INT)))
    }

    pub fn pair(&mut self, left: NodeId, right: NodeId) -> [Operand; 2] {
        let first = self.value(left);
        [self.hold(first, &[right]), self.value(right)]
    }

    pub fn arithmetic(&mut self, op: BinaryOp, [left, right]: [Operand; 2], site: u32) -> Operand {
        let (number, on_ints, on_floats) = match op {
            BinaryOp::Add => (Some(constant::ADD), Some(I64Add), Some(F64Add)),
            BinaryOp::Subtract => (Some(constant::SUBTRACT), Some(I64Sub), Some(F64Sub)),
            BinaryOp::Multiply => (Some(constant::MULTIPLY), Some(I64Mul), Some(F64Mul)),
            BinaryOp::Divide => (Some(constant::DIVIDE), Some(I64DivS), Some(F64Div)),
            BinaryOp::FloatDivide => (Some(constant::FLOAT_DIVIDE), None, Some(F64Div)),
            BinaryOp::Remainder => (Some(constant::REMAINDER), Some(I64RemS), None),
            BinaryOp::Power => (Some(constant::POWER), None, None),
            BinaryOp::ShiftLeft => (None, Some(I64Shl), None),
            BinaryOp::ShiftRight => (None, Some(I64ShrS), None),
            BinaryOp::BitAnd => (None, Some(I64And), None),
            BinaryOp::BitOr => (None, Some(I64Or), None),
            _ => (None, Some(I64Xor), None),
        };
        if left.kinds == NEVER || right.kinds == NEVER {
            return Operand::NEVER;
        }
        let both = |kinds| left.kinds.has(kinds) && right.kinds.has(kinds);
        let is_natural = right.kinds == INT && matches!(right.payload, Payload::Constant(0..));
        let ints_give_float = op == BinaryOp::FloatDivide || op == BinaryOp::Power && !is_natural;
        let kinds = INT.when(both(INT) && op != BinaryOp::FloatDivide)
            | FLOAT.when(
                number.is_some()
                    && both(NUMBER)
                    && ((left.kinds | right.kinds).has(FLOAT) || ints_give_float),
            )
            | STRING.when(op == BinaryOp::Add && both(STRING))
            | ANY.when(number.is_some() && self.may_be_magic(left.kinds | right.kinds));
        let (mut merge, mut goes_on) = (self.merge(kinds), true);
        if let Some(plain) = on_ints.filter(|_| both(INT)) {
            goes_on = self.way(&mut merge, |this, other| {
                [left, right].iter().for_each(|it| this.unless(it.is(INT), other));
                // Dividing by 0 is an error, and by -1 may trap.
                if matches!(plain, I64DivS | I64RemS)
                    && !matches!(right.payload, Payload::Constant(..-1 | 1..))
                {
                    this.unless(
                        [right.bits(), vec![Op::I64(1), I64Add.into(), Op::I64(2), I64GeU.into()]]
                            .concat(),
                        other,
                    );
                }
                this.on_integers(plain, [left, right], site)
            });
        }
        if let Some(plain) = on_floats.filter(|_| goes_on && kinds.has(FLOAT) && both(NUMBER)) {
            goes_on = self.way(&mut merge, |this, other| {
                [left, right].iter().for_each(|it| this.unless(it.is(NUMBER), other));
                if op == BinaryOp::Divide && both(INT) {
                    this.unless(
                        [left.is(FLOAT), right.is(FLOAT), vec![I32Or.into()]].concat(),
                        other,
                    );
                }
                if plain == F64Div {
                    this.unless([right.float(), vec![Op::F64(0), F64Ne.into()]].concat(), other);
                }
                this.computed(FLOAT, [left.float(), right.float(), vec![plain.into()]].concat())
            });
        }
        if goes_on {
            self.way(&mut merge, |this, _| match number {
                Some(number) => this
                    .support(function::ARITHMETIC, &[Operand::word(number), left, right], site)
                    .of(kinds),
                None => {
                    let sign = this.string(op.sign());
                    this.fail(function::UNSUPPORTED, &[sign, left, right], site)
                }
            });
        }
        self.merged(merge)
    }

    /// An integer gets an operation with a constant, and a float the instructions.
    pub fn on_number(
        &mut self,
        operand: Operand,
        ((plain, constant), on_float): ((Plain, i64), Option<&[Op]>),
        site: u32,
        slow: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let wider = if self.may_be_magic(operand.kinds) { ANY } else { operand.kinds.and(NUMBER) };
        let (mut merge, mut rest) = (self.merge(wider), operand.kinds);
        if rest.has(INT) {
            self.way(&mut merge, |this, other| {
                this.unless(operand.is(INT), other);
                this.on_integers(plain, [operand, Operand::constant(INT, constant)], site)
            });
            rest = rest.without(INT);
        }
        if let Some(ops) = on_float.filter(|_| rest.has(FLOAT)) {
            self.way(&mut merge, |this, other| {
                this.unless(operand.is(FLOAT), other);
                this.computed(FLOAT, [&operand.words(FLOAT)[..], ops].concat())
            });
            rest = rest.without(FLOAT);
        }
        self.way(&mut merge, |this, _| if rest == NEVER { this.never() } else { slow(this) });
        self.merged(merge)
    }

    fn never(&mut self) -> Operand {
        self.emit([Unreachable.into()]);
        Operand::NEVER
    }

    pub fn refuse_operand(&mut self, sign: &str, operand: Operand, site: u32) -> Operand {
        let sign = self.string(sign);
        self.fail(function::UNSUPPORTED_OPERAND, &[sign, operand], site)
    }

    pub fn unary(&mut self, node: NodeId, op: UnaryOp, operand: NodeId) -> Operand {
        if op == UnaryOp::Not && !self.compiler.units.has_magic {
            return self.truth_of(node);
        }
        let (operand, site) = (self.value(operand), self.site(node));
        match op {
            UnaryOp::Not if operand.kinds == BOOL => {
                self.computed(BOOL, [operand.bits(), vec![Op::I64(1), I64Xor.into()]].concat())
            }
            UnaryOp::Not => self
                .support(function::NOT, &[operand], site)
                .of(if operand.kinds.has(OBJECT) { ANY } else { BOOL }),
            UnaryOp::BitNot => self.on_number(operand, ((I64Xor, -1), None), site, |this| {
                this.refuse_operand("~", operand, site)
            }),
            UnaryOp::Negate => {
                self.on_number(operand, ((I64Mul, -1), Some(&[F64Neg.into()])), site, |this| {
                    let result = this.support(function::NEGATE, &[operand], site);
                    if this.may_be_magic(operand.kinds) { result } else { this.never() }
                })
            }
        }
    }

    /// Whether the node is true, as a value.
    pub fn truth_of(&mut self, node: NodeId) -> Operand {
        let mut merge = self.merge(BOOL);
        self.way(&mut merge, |this, next| {
            this.branch(node, next, false);
            Operand::constant(BOOL, 1)
        });
        self.arrive(&mut merge, Operand::constant(BOOL, 0));
        self.merged(merge)
    }

    /// Goes to `label` if the node's truth is `when`.
    pub fn branch(&mut self, node: NodeId, label: Label, when: bool) {
        with_stack(|| self.briefly(|this| this.test(node, (label, when))));
    }

    fn go(&mut self, test: Vec<Op>, (label, when): Target) {
        self.emit(
            test.into_iter().chain((!when).then_some(I32Eqz.into())).chain([Op::BrIf(label)]),
        );
    }

    fn test(&mut self, node: NodeId, target @ (label, when): Target) {
        let site = self.site(node);
        match self.ast.view(node) {
            View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let (decides, past) = (op == BinaryOp::Or, self.block());
                self.branch(left, if decides == when { label } else { past }, decides);
                self.branch(right, label, when);
                self.end();
            }
            View::Binary { op: BinaryOp::In, left, right } => {
                let operands = self.pair(left, right);
                let holds = self.support(function::CONTAINS, &operands, site);
                self.go(holds.address(), target);
            }
            View::Binary { op, left, right } if op.is_test() => {
                let operands = self.pair(left, right);
                self.compare(op, operands, site, target);
            }
            View::Unary { op: UnaryOp::Not, operand } if !self.compiler.units.has_magic => {
                self.branch(operand, label, !when)
            }
            View::Is { value, class } => {
                let built_in = BUILTIN_CLASSES
                    .into_iter()
                    .zip([INT, FLOAT, STRING, BOOL, NULL, VOID, ARRAY, TUPLE, RECORD]);
                let mut meant = built_in.filter(|it| {
                    it.0 == self.ast.name(class) && self.resolution.variable_of(class).is_none()
                });
                let holds = if let Some((_, kinds)) = meant.next() {
                    self.value(value).is(kinds)
                } else {
                    let operands = self.pair(value, class);
                    self.support(function::IS_INSTANCE, &operands, site).address()
                };
                self.go(holds, target);
            }
            _ => {
                let value = self.value(node);
                let plain = |this: &mut Self, other| {
                    this.unless(value.is(VOID | NULL | BOOL | INT), other);
                    this.go([value.bits(), vec![Op::I64(0), I64Ne.into()]].concat(), target);
                    Operand::NEVER
                };
                self.attempt((NEVER, true), plain, |this| {
                    let holds = this.support(function::TRUTH, &[value], site);
                    this.go(holds.address(), target);
                    Operand::NEVER
                });
            }
        }
    }

    pub fn compare(
        &mut self,
        op: BinaryOp,
        operands @ [left, right]: [Operand; 2],
        site: u32,
        target @ (label, when): Target,
    ) {
        let (outcomes, on_ints, on_floats): (u32, Plain, Plain) = match op {
            BinaryOp::Less => (constant::LESS, I64LtS, F64Lt),
            BinaryOp::LessOrEqual => (constant::LESS | constant::EQUAL, I64LeS, F64Le),
            BinaryOp::Greater => (constant::GREATER, I64GtS, F64Gt),
            BinaryOp::GreaterOrEqual => (constant::GREATER | constant::EQUAL, I64GeS, F64Ge),
            BinaryOp::Equal => (constant::EQUAL, I64Eq, F64Eq),
            _ => return self.compare(BinaryOp::Equal, operands, site, (label, !when)),
        };
        if op == BinaryOp::Equal && [left.kinds, right.kinds].contains(&NULL) {
            return self.go(if right.kinds == NULL { left } else { right }.is(NULL), target);
        }
        let is_exact = |it: Operand| {
            it.kinds == INT
                && matches!(it.payload, Payload::Constant(whole) if whole.unsigned_abs() <= LARGEST_EXACT)
        };
        let (mut merge, mut goes_on) = (self.merge(NEVER), true);
        for (kinds, plain) in [(INT, on_ints), (FLOAT, on_floats)] {
            let fits = |it: Operand| kinds == FLOAT && is_exact(it);
            if goes_on && operands.iter().all(|&it| it.kinds.has(kinds) || fits(it)) {
                goes_on = self.way(&mut merge, |this, other| {
                    operands
                        .iter()
                        .filter(|&&it| !fits(it))
                        .for_each(|it| this.unless(it.is(kinds), other));
                    let words = operands
                        .iter()
                        .flat_map(|&it| if fits(it) { it.float() } else { it.words(kinds) });
                    this.go(words.chain([plain.into()]).collect(), target);
                    Operand::NEVER
                });
            }
        }
        if goes_on && op == BinaryOp::Equal {
            let holds = self.support(function::EQUALS, &operands, site);
            self.go(holds.address(), target);
        } else if goes_on {
            let sign = self.string(op.sign());
            let order = self.support(function::ORDER, &[sign, left, right], site);
            self.go(
                [order.address(), vec![Op::I32(outcomes as i32), I32And.into()]].concat(),
                target,
            );
        }
        self.merged(merge);
    }
}
