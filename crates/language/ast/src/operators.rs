//! What the binary operators are in the core.

use langyard_core::{Arithmetic, Comparison};

use crate::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    In,
    And,
    Or,
}

impl BinaryOp {
    pub fn operator(self) -> Operator {
        match self {
            Self::Add => Operator::Arithmetic(Arithmetic::Add),
            Self::Subtract => Operator::Arithmetic(Arithmetic::Subtract),
            Self::Multiply => Operator::Arithmetic(Arithmetic::Multiply),
            Self::Divide => Operator::Arithmetic(Arithmetic::Divide),
            Self::FloatDivide => Operator::Arithmetic(Arithmetic::FloatDivide),
            Self::Remainder => Operator::Arithmetic(Arithmetic::Remainder),
            Self::Power => Operator::Arithmetic(Arithmetic::Power),
            Self::ShiftLeft => Operator::Arithmetic(Arithmetic::ShiftLeft),
            Self::ShiftRight => Operator::Arithmetic(Arithmetic::ShiftRight),
            Self::BitAnd => Operator::Arithmetic(Arithmetic::BitAnd),
            Self::BitOr => Operator::Arithmetic(Arithmetic::BitOr),
            Self::BitXor => Operator::Arithmetic(Arithmetic::BitXor),
            Self::Less => Operator::Comparison(Comparison::Less),
            Self::LessOrEqual => Operator::Comparison(Comparison::LessOrEqual),
            Self::Greater => Operator::Comparison(Comparison::Greater),
            Self::GreaterOrEqual => Operator::Comparison(Comparison::GreaterOrEqual),
            Self::Equal => Operator::Comparison(Comparison::Equal),
            Self::NotEqual => Operator::Comparison(Comparison::NotEqual),
            Self::In => Operator::In,
            Self::And => Operator::And,
            Self::Or => Operator::Or,
        }
    }

    /// The sign by which messages call it.
    pub fn sign(self) -> &'static str {
        match self.operator() {
            Operator::Arithmetic(op) => op.sign(),
            Operator::Comparison(op) => op.sign(),
            Operator::In => "in",
            Operator::And => "&&",
            Operator::Or => "||",
        }
    }

    /// Whether it tests something, rather than computes a new value.
    pub fn is_test(self) -> bool {
        !matches!(self.operator(), Operator::Arithmetic(_))
    }
}
