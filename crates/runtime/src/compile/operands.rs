//! The parts from which closures are specialised: operands, conditions and destinations.
//!
//! Each kind is a type, so a closure that uses one is compiled for it alone. The macros match on
//! the kind and repeat their code for each.

use langyard_ast::{BinaryOp, NodeId, View};

use super::shortcuts::Computed;
use super::variables::Place;
use super::{Code, Compiler};
use crate::failure::{Outcome, Site};
use crate::machine::Unit;
use crate::value::Value;

pub trait Operand: Send + Sync + 'static {
    /// What is kept between evaluating it and using it.
    type Held;
    fn evaluate(&self, unit: &Unit, frame: &mut [Value]) -> Outcome<Self::Held>;
    fn peek<'a>(&self, held: &'a Self::Held, frame: &'a [Value]) -> &'a Value;
    fn take(&self, held: Self::Held, frame: &[Value]) -> Value;
}

/// A variable that is read where it lies.
#[derive(Clone, Copy)]
pub struct Slot(pub usize);

pub enum AnyOperand {
    Slot(Slot),
    Int(i64),
    Float(f64),
    Code(Computed),
}

impl Operand for Slot {
    type Held = ();

    #[inline(always)]
    fn evaluate(&self, _: &Unit, _: &mut [Value]) -> Outcome<()> {
        Ok(())
    }

    #[inline(always)]
    fn peek<'a>(&self, (): &'a (), frame: &'a [Value]) -> &'a Value {
        &frame[self.0]
    }

    #[inline(always)]
    fn take(&self, (): (), frame: &[Value]) -> Value {
        frame[self.0].clone()
    }
}

macro_rules! held_operands {
    ($($type:ty: |$this:ident, $unit:pat, $frame:pat_param| $value:expr,)+) => {$(
        impl Operand for $type {
            type Held = Value;

            #[inline(always)]
            fn evaluate(&self, $unit: &Unit, $frame: &mut [Value]) -> Outcome {
                let $this = self;
                $value
            }

            #[inline(always)]
            fn peek<'a>(&self, held: &'a Value, _: &'a [Value]) -> &'a Value {
                held
            }

            #[inline(always)]
            fn take(&self, held: Value, _: &[Value]) -> Value {
                held
            }
        }
    )+};
}

held_operands! {
    i64: |this, _, _| Ok(Value::Int(*this)),
    f64: |this, _, _| Ok(Value::float(*this)),
    Computed: |this, unit, frame| this.run(unit, frame),
}

/// Evaluates `$body` with `$name`, an [`AnyOperand`], as its own type.
macro_rules! with_operand {
    ($name:ident => $body:expr) => {
        match $name {
            $crate::compile::operands::AnyOperand::Slot($name) => $body,
            $crate::compile::operands::AnyOperand::Int($name) => $body,
            $crate::compile::operands::AnyOperand::Float($name) => $body,
            $crate::compile::operands::AnyOperand::Code($name) => $body,
        }
    };
}

/// The same where a number is too rare to deserve code of its own.
macro_rules! with_object {
    ($name:ident => $body:expr) => {
        match $name {
            $crate::compile::operands::AnyOperand::Slot($name) => $body,
            other => {
                let $name = other.into_computed();
                $body
            }
        }
    };
}

impl AnyOperand {
    pub fn into_computed(self) -> Computed {
        if let Self::Code(computed) = self { computed } else { self.into_code().into() }
    }

    pub fn into_code(self) -> Code {
        match self {
            Self::Code(computed) => computed.code,
            other => {
                with_operand!(other => super::code(move |unit, frame| other.evaluate(unit, frame).map(|held| other.take(held, frame))))
            }
        }
    }
}

/// Where a result goes.
pub trait Destination: Copy + Send + Sync + 'static {
    type Left: 'static;
    fn put(self, frame: &mut [Value], value: Value) -> Self::Left;
    fn slot(self) -> Option<usize>;
    /// Code that puts the result of `value` here.
    fn wrap(self, value: Code) -> Code<Self::Left>;
}

/// To the code that asked for it.
#[derive(Clone, Copy)]
pub struct Caller;

impl Destination for Caller {
    type Left = Value;

    #[inline(always)]
    fn put(self, _: &mut [Value], value: Value) -> Value {
        value
    }

    fn slot(self) -> Option<usize> {
        None
    }

    fn wrap(self, value: Code) -> Code {
        value
    }
}

/// For the result of a statement.
#[derive(Clone, Copy)]
pub struct Nowhere;

impl Destination for Nowhere {
    type Left = ();

    #[inline(always)]
    fn put(self, _: &mut [Value], mut value: Value) {
        value.set(Value::Unset);
    }

    fn slot(self) -> Option<usize> {
        None
    }

    fn wrap(self, value: Code) -> Code<()> {
        super::code(move |unit, frame| value(unit, frame).map(|value| self.put(frame, value)))
    }
}

impl Destination for Slot {
    type Left = ();

    #[inline(always)]
    fn put(self, frame: &mut [Value], value: Value) {
        frame[self.0].set(value);
    }

    fn slot(self) -> Option<usize> {
        Some(self.0)
    }

    fn wrap(self, value: Code) -> Code<()> {
        super::code(move |unit, frame| value(unit, frame).map(|value| self.put(frame, value)))
    }
}

pub trait Condition: Send + Sync + 'static {
    fn holds(&self, unit: &Unit, frame: &mut [Value]) -> Outcome<bool>;
}

pub struct Comparison<L, R> {
    left: L,
    right: R,
    op: BinaryOp,
    /// The results for less, equal and greater, from the lowest bit up.
    results: u8,
    site: Site,
}

pub enum AnyCondition {
    SlotAndInt(Comparison<Slot, i64>),
    Slots(Comparison<Slot, Slot>),
    CodeAndInt(Comparison<Computed, i64>),
    SlotAndCode(Comparison<Slot, Computed>),
    CodeAndSlot(Comparison<Computed, Slot>),
    Code(Code<bool>),
}

impl Condition for Code<bool> {
    #[inline(always)]
    fn holds(&self, unit: &Unit, frame: &mut [Value]) -> Outcome<bool> {
        self(unit, frame)
    }
}

impl<L: Operand, R: Operand> Condition for Comparison<L, R> {
    #[inline(always)]
    fn holds(&self, unit: &Unit, frame: &mut [Value]) -> Outcome<bool> {
        let (left, right) = (self.left.evaluate(unit, frame)?, self.right.evaluate(unit, frame)?);
        let result = |is_greater: bool, is_not_less: bool| {
            self.results >> (u8::from(is_greater) + u8::from(is_not_less)) & 1 != 0
        };
        match (self.left.peek(&left, frame), self.right.peek(&right, frame)) {
            (Value::Int(left), Value::Int(right)) => {
                return Ok(result(left > right, left >= right));
            }
            (&Value::Float(left), &Value::Float(right)) => {
                let (left, right) = (f64::from_bits(left), f64::from_bits(right));
                if !left.is_nan() && !right.is_nan() {
                    return Ok(result(left > right, left >= right));
                }
            }
            _ => {}
        }
        std::hint::cold_path();
        unit.at(
            self.site,
            unit.test(self.op, self.left.take(left, frame), self.right.take(right, frame)),
        )
    }
}

/// Evaluates `$body` with `$name`, an [`AnyCondition`], as its own type.
macro_rules! with_condition {
    ($name:ident => $body:expr) => {
        match $name {
            $crate::compile::operands::AnyCondition::SlotAndInt($name) => $body,
            $crate::compile::operands::AnyCondition::Slots($name) => $body,
            $crate::compile::operands::AnyCondition::CodeAndInt($name) => $body,
            $crate::compile::operands::AnyCondition::SlotAndCode($name) => $body,
            $crate::compile::operands::AnyCondition::CodeAndSlot($name) => $body,
            $crate::compile::operands::AnyCondition::Code($name) => $body,
        }
    };
}

pub(super) use {with_condition, with_object, with_operand};

impl Compiler<'_> {
    /// `later` is what runs between evaluating the operand and using it.
    pub(super) fn operand(&mut self, node: NodeId, later: &[NodeId]) -> AnyOperand {
        match (self.ast.view(node), self.certain(node).map(|variable| self.place(variable))) {
            (View::Int { value }, _) if self.floats_only => AnyOperand::Float(value as f64),
            (View::Int { value }, _) => AnyOperand::Int(value),
            (View::Float { value }, _) => AnyOperand::Float(value),
            (_, Some(Place::Slot(slot))) if later.iter().all(|it| !self.stores[it.index()]) => {
                AnyOperand::Slot(Slot(slot))
            }
            _ => AnyOperand::Code(self.computed(node)),
        }
    }

    pub(super) fn condition(&mut self, node: NodeId) -> AnyCondition {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let (op, left, right) = match self.ast.view(node) {
            View::Binary { op, left, right } if op.on_order(None).is_some() => (op, left, right),
            _ => return AnyCondition::Code(self.test(node)),
        };
        let results = [Greater, Equal, Less]
            .into_iter()
            .fold(0, |bits, order| bits << 1 | u8::from(op.on_order(Some(order)) == Some(true)));
        let site = self.site(node);
        match (self.operand(left, &[right]), self.operand(right, &[])) {
            (AnyOperand::Slot(left), AnyOperand::Int(right)) => {
                AnyCondition::SlotAndInt(Comparison { left, right, op, results, site })
            }
            (AnyOperand::Slot(left), AnyOperand::Slot(right)) => {
                AnyCondition::Slots(Comparison { left, right, op, results, site })
            }
            (AnyOperand::Code(left), AnyOperand::Int(right)) => {
                AnyCondition::CodeAndInt(Comparison { left, right, op, results, site })
            }
            (AnyOperand::Slot(left), AnyOperand::Code(right)) => {
                AnyCondition::SlotAndCode(Comparison { left, right, op, results, site })
            }
            (AnyOperand::Code(left), AnyOperand::Slot(right)) => {
                AnyCondition::CodeAndSlot(Comparison { left, right, op, results, site })
            }
            (left, right) => AnyCondition::Code(with_object!(left => with_operand!(right => {
                let comparison = Comparison { left, right, op, results, site };
                super::code(move |unit, frame| comparison.holds(unit, frame))
            }))),
        }
    }
}
