//! What the binary operators do with numbers, for all who fold or run them.

use std::cmp::Ordering;

use crate::BinaryOp;

impl BinaryOp {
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
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::In => "in",
            Self::And => "&&",
            Self::Or => "||",
        }
    }

    /// Whether it tests something, rather than computes a new value.
    pub fn is_test(self) -> bool {
        self.is_ordering()
            || matches!(self, Self::Equal | Self::NotEqual | Self::In | Self::And | Self::Or)
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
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
            _ => return None,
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
            _ => return None,
        })
    }

    /// The result of a comparison, for operands in this order. A NaN is in none.
    #[inline(always)]
    pub fn on_order(self, order: Option<Ordering>) -> Option<bool> {
        Some(match self {
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => !order.is_some_and(Ordering::is_eq),
            _ => return None,
        })
    }
}

fn power(base: i64, exponent: i64) -> Option<i64> {
    // Past 64, only 0, 1 and -1 have a power that fits, and for those the last bit decides.
    base.checked_pow(exponent.min(64 + exponent % 2) as u32)
}
