//! What the operators do with numbers, for all who fold or run them.

use std::cmp::Ordering;

use crate::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloatDivide,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
}

/// Each number has a bit for each order in which it holds: less, equal and greater, from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Comparison {
    Less = 0b001,
    LessOrEqual = 0b011,
    Greater = 0b100,
    GreaterOrEqual = 0b110,
    Equal = 0b010,
    NotEqual = 0b101,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    BitNot,
    Increment,
    Decrement,
}

impl Arithmetic {
    /// The sign by which messages call it.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide | Self::FloatDivide => "/",
            Self::Remainder => "%",
            Self::Power => "**",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
        }
    }

    /// Those of the methods that stand in for it: on the left side, and on the right.
    pub fn roles(self) -> Option<[Role; 2]> {
        Some(match self {
            Self::Add => [Role::Add, Role::ReflectedAdd],
            Self::Subtract => [Role::Subtract, Role::ReflectedSubtract],
            Self::Multiply => [Role::Multiply, Role::ReflectedMultiply],
            Self::Divide | Self::FloatDivide => [Role::Divide, Role::ReflectedDivide],
            Self::Remainder => [Role::Remainder, Role::ReflectedRemainder],
            Self::Power => [Role::Power, Role::ReflectedPower],
            Self::ShiftLeft | Self::ShiftRight | Self::BitAnd | Self::BitOr | Self::BitXor => {
                return None;
            }
        })
    }

    /// The result for two integers, unless it is an error or no integer.
    #[inline(always)]
    pub fn on_ints(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Add => left.checked_add(right)?,
            Self::Subtract => left.checked_sub(right)?,
            Self::Multiply => left.checked_mul(right)?,
            Self::Divide => left.checked_div(right)?,
            // The least integer has a remainder by -1, though it has no quotient.
            Self::Remainder if right != 0 => left.wrapping_rem(right),
            Self::Power if right >= 0 => power(left, right)?,
            Self::ShiftLeft if (0..64).contains(&right) => {
                Some(left << right).filter(|shifted| shifted >> right == left)?
            }
            Self::ShiftRight if (0..64).contains(&right) => left >> right,
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::Remainder | Self::Power | Self::ShiftLeft | Self::ShiftRight => return None,
            Self::FloatDivide => return None,
        })
    }

    /// The result for two floats, unless it is an error or no float.
    #[inline(always)]
    pub fn on_floats(self, left: f64, right: f64) -> Option<f64> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide | Self::FloatDivide if right != 0.0 => left / right,
            Self::Remainder if right != 0.0 => left % right,
            Self::Power => left.powf(right),
            Self::Divide | Self::FloatDivide | Self::Remainder => return None,
            Self::ShiftLeft | Self::ShiftRight | Self::BitAnd | Self::BitOr | Self::BitXor => {
                return None;
            }
        })
    }
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        }
    }

    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Whether it holds for operands in this order. A NaN is in none.
    #[inline(always)]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::NotEqual, |order| self as u8 >> (order as i8 + 1) & 1 != 0)
    }
}

impl Unary {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::BitNot => "~",
            Self::Increment => "++",
            Self::Decrement => "--",
        }
    }
}

fn power(base: i64, exponent: i64) -> Option<i64> {
    // Past 64, only 0, 1 and -1 have a power that fits, and for those the last bit decides.
    base.checked_pow(exponent.min(64 + exponent % 2) as u32)
}
