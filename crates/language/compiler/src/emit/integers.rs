//! Compiles arithmetic on two integers, with its tests for overflow.

use super::body::Body;
use super::operand::{Operand, Payload};
use crate::code::Op;
use crate::code::Plain::{self, *};
use crate::kinds::INT;
use crate::support::function;

/// A natural number below this, times a divisor's reciprocal, fits in a word. So does the product
/// of two numbers that are no farther from 0.
const SMALL: i64 = 1 << 31;

impl Body<'_, '_> {
    /// A divisor must be neither 0 nor -1.
    pub fn on_integers(&mut self, plain: Plain, [left, right]: [Operand; 2], site: u32) -> Operand {
        let [left, right] = match (plain, left.payload) {
            (I64Add | I64Mul, Payload::Constant(_)) => [right, left],
            _ => [left, right],
        };
        let constant = if let Payload::Constant(it) = right.payload { Some(it) } else { None };
        if let (I64DivS | I64RemS, Some(divisor @ 2..SMALL)) = (plain, constant) {
            return self.divide(plain, left, divisor);
        }
        if matches!(plain, I64Shl | I64ShrS) && !matches!(constant, Some(0..64)) {
            self.emit([right.bits(), vec![Op::I64(64), I64GeU.into(), Op::IfRarely]].concat());
            self.fail(function::WRONG_SHIFT, &[right], site);
            self.end();
        }
        let safe = constant.and_then(|it| safe_range(plain, it));
        safe.into_iter().for_each(|range| self.overflow_outside(left, range, site));
        let result = self.computed(INT, [left.bits(), right.bits(), vec![plain.into()]].concat());
        let (left_bits, right_bits, bits) = (left.bits(), right.bits(), result.bits());
        let signs_differ = |[first, second, third, fourth]: [&[Op]; 4]| {
            let both = [I64Xor.into(), I64And.into(), Op::I64(0), I64LtS.into()];
            [first, second, &[I64Xor.into()], third, fourth, &both].concat()
        };
        match plain {
            _ if safe.is_some() => {}
            I64Add => self.overflow_if(signs_differ([&bits, &left_bits, &bits, &right_bits]), site),
            I64Sub => {
                self.overflow_if(signs_differ([&bits, &left_bits, &left_bits, &right_bits]), site)
            }
            I64Mul => self.test_product([left, right], site),
            I64Shl => {
                let back = [&bits[..], &right_bits, &[I64ShrS.into()], &left_bits, &[I64Ne.into()]];
                self.overflow_if(back.concat(), site);
            }
            _ => {}
        }
        result
    }

    /// The handler raises the error: see `place_failure` in `support/failures.low`.
    fn overflow_if(&mut self, test: Vec<Op>, site: u32) {
        let branch = [Op::BrIfRarely(self.handler), Drop.into()];
        self.emit([&[Op::I32(-(site as i32))], &test[..], &branch].concat());
    }

    fn overflow_outside(&mut self, operand: Operand, (least, most): (i64, i64), site: u32) {
        let test = match (least, most) {
            (i64::MIN, i64::MAX) => return,
            (i64::MIN, _) => vec![Op::I64(most), I64GtS.into()],
            (_, i64::MAX) => vec![Op::I64(least), I64LtS.into()],
            _ => {
                let width = most.wrapping_sub(least).wrapping_add(1);
                vec![Op::I64(least), I64Sub.into(), Op::I64(width), I64GeU.into()]
            }
        };
        self.overflow_if([operand.bits(), test].concat(), site);
    }

    fn test_product(&mut self, factors: [Operand; 2], site: u32) {
        let moved = factors.map(|it| [it.bits(), vec![Op::I64(SMALL), I64Add.into()]].concat());
        let is_large = [I64Or.into(), Op::I64(32), I64ShrU.into(), Op::I64(0), I64Ne.into()];
        self.emit([&moved.concat()[..], &is_large, &[Op::IfRarely]].concat());
        let overflows = self.support(function::PRODUCT_OVERFLOWS, &factors, site);
        self.overflow_if(overflows.address(), site);
        self.end();
    }

    /// Most dividends are small, and then one multiplication and one shift give the quotient.
    fn divide(&mut self, plain: Plain, left: Operand, divisor: i64) -> Operand {
        let shift = SMALL.ilog2() + (divisor - 1).ilog2() + 1;
        let reciprocal = (1_u64 << shift).div_ceil(divisor as u64) as i64;
        let small = |this: &mut Self, other| {
            this.unless([left.bits(), vec![Op::I64(SMALL), I64LtU.into()]].concat(), other);
            let scaled =
                [Op::I64(reciprocal), I64Mul.into(), Op::I64(shift.into()), I64ShrU.into()];
            let mut ops = [&left.bits()[..], &scaled].concat();
            if plain == I64RemS {
                ops = [left.bits(), ops, vec![Op::I64(divisor), I64Mul.into(), I64Sub.into()]]
                    .concat();
            }
            this.computed(INT, ops)
        };
        self.attempt((INT, true), small, |this| {
            this.computed(INT, [left.bits(), vec![Op::I64(divisor), plain.into()]].concat())
        })
    }
}

/// The least and the greatest left side for which the operation with a constant has a result.
fn safe_range(plain: Plain, constant: i64) -> Option<(i64, i64)> {
    let (min, max, constant) = (i128::from(i64::MIN), i128::from(i64::MAX), i128::from(constant));
    let (least, most) = match plain {
        I64Add => (min - constant, max - constant),
        I64Sub => (min + constant, max + constant),
        I64Mul if constant > 0 => (min / constant, max / constant),
        I64Mul if constant < 0 => (max / constant, min / constant),
        _ => return None,
    };
    Some((least.max(min) as i64, most.min(max) as i64))
}
