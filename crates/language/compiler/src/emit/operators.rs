//! Compiles operators. Numbers get instructions, behind a guard where they may be something else.

use langyard_core::{Arithmetic, Comparison, Unary};

use super::body::Body;
use super::operand::{Operand, Payload};
use crate::code::Plain::{self, *};
use crate::code::{Label, Op};
use crate::kinds::{ANY, BOOL, EXTENSION, FLOAT, INT, Kinds, NEVER, NULL, NUMBER, OBJECT, STRING};
use crate::support::{constant, function};

/// Where a test goes, and for which outcome.
pub type Target = (Label, bool);

/// Each integer up to this size is a float too.
const LARGEST_EXACT: u64 = 1 << 53;

impl Body<'_, '_> {
    /// Whether a method or the host may stand in for an operation on such a value.
    pub fn may_have_roles(&self, kinds: Kinds) -> bool {
        self.compiler.units.has_roles && kinds.has(OBJECT) || self.may_be_extension(kinds)
    }

    pub fn may_be_extension(&self, kinds: Kinds) -> bool {
        self.compiler.units.extension.is_some() && kinds.has(EXTENSION)
    }

    /// An integer as the language has them.
    pub fn numbered(&mut self, whole: Operand) -> Operand {
        if self.module.flavor.floats_only { self.computed(FLOAT, whole.float()) } else { whole }
    }

    /// A float for an integer, and any other value as it is.
    pub fn widened(&mut self, value: Operand) -> Operand {
        if !value.kinds.has(INT) {
            return value;
        }
        let of_int = |this: &mut Self, other| {
            this.unless(value.is(INT), other);
            this.computed(FLOAT, value.of(INT).float())
        };
        let kinds = value.kinds.without(INT) | FLOAT;
        self.attempt((kinds, true), of_int, |_| value.of(value.kinds.without(INT)))
    }

    /// An integer for a float that is one, and any other value as it is.
    pub fn narrowed(&mut self, value: Operand) -> Operand {
        let of_float = |this: &mut Self, other| {
            this.unless(value.is(FLOAT), other);
            let float = value.of(FLOAT).float();
            let whole = this.computed(INT, [&float[..], &[I64TruncSatF64S.into()]].concat());
            let fits =
                [whole.bits(), vec![Op::I64(i64::MAX), I64Ne.into(), I32And.into()]].concat();
            this.unless([whole.float(), float, vec![F64Eq.into()], fits].concat(), other);
            whole
        };
        self.attempt(
            (value.kinds | INT.when(value.kinds.has(FLOAT)), value.kinds.has(FLOAT)),
            of_float,
            |_| value,
        )
    }

    pub fn arithmetic(
        &mut self,
        op: Arithmetic,
        [left, right]: [Operand; 2],
        site: u32,
    ) -> Operand {
        let (number, on_ints, on_floats) = match op {
            Arithmetic::Add => (Some(constant::ADD), Some(I64Add), Some(F64Add)),
            Arithmetic::Subtract => (Some(constant::SUBTRACT), Some(I64Sub), Some(F64Sub)),
            Arithmetic::Multiply => (Some(constant::MULTIPLY), Some(I64Mul), Some(F64Mul)),
            Arithmetic::Divide => (Some(constant::DIVIDE), Some(I64DivS), Some(F64Div)),
            Arithmetic::FloatDivide => (Some(constant::FLOAT_DIVIDE), None, Some(F64Div)),
            Arithmetic::Remainder => (Some(constant::REMAINDER), Some(I64RemS), None),
            Arithmetic::Power => (Some(constant::POWER), None, None),
            Arithmetic::ShiftLeft => (None, Some(I64Shl), None),
            Arithmetic::ShiftRight => (None, Some(I64ShrS), None),
            Arithmetic::BitAnd => (None, Some(I64And), None),
            Arithmetic::BitOr => (None, Some(I64Or), None),
            Arithmetic::BitXor => (None, Some(I64Xor), None),
        };
        if left.kinds == NEVER || right.kinds == NEVER {
            return Operand::NEVER;
        }
        let both = |kinds| left.kinds.has(kinds) && right.kinds.has(kinds);
        let is_natural = right.kinds == INT && matches!(right.payload, Payload::Constant(0..));
        let ints_give_float =
            op == Arithmetic::FloatDivide || op == Arithmetic::Power && !is_natural;
        let kinds = INT.when(both(INT) && op != Arithmetic::FloatDivide)
            | FLOAT.when(
                number.is_some()
                    && both(NUMBER)
                    && ((left.kinds | right.kinds).has(FLOAT) || ints_give_float),
            )
            | STRING.when(op == Arithmetic::Add && both(STRING))
            | ANY.when(number.is_some() && self.may_have_roles(left.kinds | right.kinds));
        let (mut merge, mut goes_on) = (self.merge(kinds), true);
        if let Some(plain) = on_ints.filter(|_| both(INT)) {
            goes_on = self.path(&mut merge, |this, other| {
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
        // Where either side may be either kind of number, two floats are likelier than a mixture.
        let numbers = if both(INT) && both(FLOAT) { &[FLOAT, NUMBER][..] } else { &[NUMBER] };
        for &taken in numbers {
            let Some(plain) = on_floats.filter(|_| goes_on && kinds.has(FLOAT) && both(NUMBER))
            else {
                break;
            };
            goes_on = self.path(&mut merge, |this, other| {
                [left, right].iter().for_each(|it| this.unless(it.is(taken), other));
                let [left, right] =
                    [left, right].map(|it| if taken == FLOAT { it.of(FLOAT) } else { it });
                if op == Arithmetic::Divide && left.kinds.has(INT) && right.kinds.has(INT) {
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
        let has_text = left.kinds == STRING || right.kinds == STRING;
        if goes_on && op == Arithmetic::Add && has_text && both(STRING) {
            goes_on = self.path(&mut merge, |this, other| {
                [left, right].iter().for_each(|it| this.unless(it.is(STRING), other));
                this.support(function::CONCATENATE, &[left, right], site).of(STRING)
            });
        }
        if goes_on {
            self.path(&mut merge, |this, _| match number {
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
    fn on_number(
        &mut self,
        operand: Operand,
        ((plain, constant), on_float): ((Plain, i64), Option<&[Op]>),
        site: u32,
        slow: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let wider =
            if self.may_have_roles(operand.kinds) { ANY } else { operand.kinds.and(NUMBER) };
        let (mut merge, mut rest) = (self.merge(wider), operand.kinds);
        if rest.has(INT) {
            self.path(&mut merge, |this, other| {
                this.unless(operand.is(INT), other);
                this.on_integers(plain, [operand, Operand::constant(INT, constant)], site)
            });
            rest = rest.without(INT);
        }
        if let Some(ops) = on_float.filter(|_| rest.has(FLOAT)) {
            self.path(&mut merge, |this, other| {
                this.unless(operand.is(FLOAT), other);
                this.computed(FLOAT, [&operand.words(FLOAT)[..], ops].concat())
            });
            rest = rest.without(FLOAT);
        }
        self.path(&mut merge, |this, _| if rest == NEVER { this.never() } else { slow(this) });
        self.merged(merge)
    }

    fn never(&mut self) -> Operand {
        self.emit([Unreachable.into()]);
        Operand::NEVER
    }

    fn refuse_operand(&mut self, sign: &str, operand: Operand, site: u32) -> Operand {
        let sign = self.string(sign);
        self.fail(function::UNSUPPORTED_OPERAND, &[sign, operand], site)
    }

    pub fn unary(&mut self, op: Unary, operand: Operand, site: u32) -> Operand {
        let refuse = |this: &mut Self| this.refuse_operand(op.sign(), operand, site);
        match op {
            Unary::Not if operand.kinds == BOOL => {
                self.computed(BOOL, [operand.bits(), vec![Op::I64(1), I64Xor.into()]].concat())
            }
            Unary::Not => {
                let kinds = if self.may_have_roles(operand.kinds) { ANY } else { BOOL };
                self.support(function::NOT, &[operand], site).of(kinds)
            }
            Unary::BitNot => self.on_number(operand, ((I64Xor, -1), None), site, refuse),
            Unary::Increment | Unary::Decrement => {
                let step = if op == Unary::Increment { 1 } else { -1 };
                self.on_number(
                    operand,
                    ((I64Add, step), Some(&[Op::F64((step as f64).to_bits()), F64Add.into()])),
                    site,
                    refuse,
                )
            }
            Unary::Negate => {
                self.on_number(operand, ((I64Mul, -1), Some(&[F64Neg.into()])), site, |this| {
                    let result = this.support(function::NEGATE, &[operand], site);
                    if this.may_have_roles(operand.kinds) { result } else { this.never() }
                })
            }
        }
    }

    pub fn compare(
        &mut self,
        op: Comparison,
        operands @ [left, right]: [Operand; 2],
        site: u32,
        target @ (label, when): Target,
    ) {
        let (on_ints, on_floats) = match op {
            Comparison::Less => (I64LtS, F64Lt),
            Comparison::LessOrEqual => (I64LeS, F64Le),
            Comparison::Greater => (I64GtS, F64Gt),
            Comparison::GreaterOrEqual => (I64GeS, F64Ge),
            Comparison::Equal => (I64Eq, F64Eq),
            Comparison::NotEqual => {
                return self.compare(Comparison::Equal, operands, site, (label, !when));
            }
        };
        if op == Comparison::Equal && [left.kinds, right.kinds].contains(&NULL) {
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
                goes_on = self.path(&mut merge, |this, other| {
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
        if goes_on && op == Comparison::Equal {
            let holds = self.support(function::EQUALS, &operands, site);
            self.go(holds.address(), target);
        } else if goes_on {
            let sign = self.string(op.sign());
            let order = self.support(function::ORDER, &[sign, left, right], site);
            self.go([order.address(), vec![Op::I32(op as i32), I32And.into()]].concat(), target);
        }
        self.merged(merge);
    }
}
