//! The smallest expressions, which the code that uses them works out in place of a call.

use langyard_ast::{BinaryOp, Kind, NodeId, StepOp, View};

use super::variables::Place;
use super::{Code, Compiler};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::operators::on_numbers;
use crate::value::Value;

/// A loop with more nodes is not searched for a `Continue`, so that nested loops stay linear.
const MOST_SEARCHED: usize = 300;

/// The code runs whenever the shortcut does not apply to the values.
pub struct Computed {
    shortcut: Shortcut,
    pub code: Code,
}

/// Each `u32` is a slot.
#[derive(Clone, Copy)]
enum Shortcut {
    None,
    Bool(bool),
    Add(u32, u32),
    Multiply(u32, u32),
    AddInt(u32, i64),
    MultiplyInt(u32, i64),
    MultiplyFloat(u32, f64),
    Item(u32, u32),
    Length(u32),
}

/// What ends each round of a loop. Mostly that adds to an integer.
pub struct Advance {
    counter: Option<(usize, Amount)>,
    code: Option<Code<()>>,
}

#[derive(Clone, Copy)]
enum Amount {
    Fixed(i64),
    InSlot(usize),
}

impl From<Code> for Computed {
    fn from(code: Code) -> Self {
        Self { shortcut: Shortcut::None, code }
    }
}

impl Computed {
    #[inline(always)]
    pub fn run(&self, unit: &Unit, frame: &mut [Value]) -> Outcome {
        if matches!(self.shortcut, Shortcut::None) {
            return (self.code)(unit, frame);
        }
        self.shortcut.apply(frame).map_or_else(|| (self.code)(unit, frame), Ok)
    }
}

impl Shortcut {
    #[inline(always)]
    fn apply(self, frame: &[Value]) -> Option<Value> {
        let at = |slot: u32| frame.get(slot as usize);
        let alike = |op, left: &Value, right: &Value| match (left, right) {
            (Value::Int(_), Value::Int(_)) | (Value::Float(_), Value::Float(_)) => {
                on_numbers(op, left, right)
            }
            _ => None,
        };
        match self {
            Self::None => None,
            Self::Bool(value) => Some(Value::bool(value)),
            Self::Add(left, right) => alike(BinaryOp::Add, at(left)?, at(right)?),
            Self::Multiply(left, right) => alike(BinaryOp::Multiply, at(left)?, at(right)?),
            Self::AddInt(left, right) => alike(BinaryOp::Add, at(left)?, &Value::Int(right)),
            Self::MultiplyInt(left, right) => {
                alike(BinaryOp::Multiply, at(left)?, &Value::Int(right))
            }
            Self::MultiplyFloat(left, right) => {
                alike(BinaryOp::Multiply, at(left)?, &Value::float(right))
            }
            Self::Item(items, index) => match *at(index)? {
                Value::Int(index) => at(items)?.item(index as usize),
                _ => None,
            },
            Self::Length(items) => Some(Value::Int(at(items)?.length()? as i64)),
        }
    }
}

impl Amount {
    #[inline(always)]
    fn read(self, frame: &[Value]) -> Option<i64> {
        match self {
            Self::Fixed(amount) => Some(amount),
            Self::InSlot(slot) if let Some(&Value::Int(amount)) = frame.get(slot) => Some(amount),
            Self::InSlot(_) => None,
        }
    }
}

impl Advance {
    #[inline(always)]
    pub fn run(&self, unit: &Unit, frame: &mut [Value]) -> Outcome<()> {
        if let Some((slot, amount)) = self.counter
            && let Some(amount) = amount.read(frame)
            && let Some(Value::Int(count)) = frame.get_mut(slot)
            && let Some(sum) = count.checked_add(amount)
        {
            *count = sum;
            return Ok(());
        }
        self.code.as_ref().map_or(Ok(()), |code| code(unit, frame))
    }
}

impl Compiler<'_> {
    pub(super) fn computed(&mut self, node: NodeId) -> Computed {
        Computed { shortcut: self.shortcut(node).unwrap_or(Shortcut::None), code: self.value(node) }
    }

    fn slot_of(&self, node: NodeId) -> Option<u32> {
        match self.place(self.certain(node)?) {
            Place::Slot(slot) => slot.try_into().ok(),
            _ => None,
        }
    }

    fn shortcut(&self, node: NodeId) -> Option<Shortcut> {
        let (op, left, right) = match self.ast.view(node) {
            View::True => return Some(Shortcut::Bool(true)),
            View::False => return Some(Shortcut::Bool(false)),
            View::Index { object, index } => {
                return Some(Shortcut::Item(self.slot_of(object)?, self.slot_of(index)?));
            }
            View::Call { callee, arguments: &[only] } if self.is_length(callee) => {
                return Some(Shortcut::Length(self.slot_of(only)?));
            }
            View::Binary { op: op @ (BinaryOp::Add | BinaryOp::Multiply), left, right }
                if self.slot_of(left).is_none() =>
            {
                (op, right, left)
            }
            View::Binary { op, left, right } => (op, left, right),
            _ => return None,
        };
        let left = self.slot_of(left)?;
        Some(match (op, self.ast.view(right)) {
            (_, View::Int { .. }) if self.floats_only => return None,
            (BinaryOp::Add, View::Int { value }) => Shortcut::AddInt(left, value),
            (BinaryOp::Subtract, View::Int { value }) => {
                Shortcut::AddInt(left, value.checked_neg()?)
            }
            (BinaryOp::Multiply, View::Int { value }) => Shortcut::MultiplyInt(left, value),
            (BinaryOp::Multiply, View::Float { value }) => Shortcut::MultiplyFloat(left, value),
            (BinaryOp::Add, _) => Shortcut::Add(left, self.slot_of(right)?),
            (BinaryOp::Multiply, _) => Shortcut::Multiply(left, self.slot_of(right)?),
            _ => return None,
        })
    }

    /// The steps of a loop's body, and what follows them: `step`, or else a last statement that counts.
    pub(super) fn round_of(
        &mut self,
        body: NodeId,
        step: Option<NodeId>,
    ) -> (Vec<Code<()>>, Advance) {
        let mut steps = self.effects(body);
        if let Some(step) = step {
            let code = Some(super::control::all(self.effects(step)));
            return (steps, Advance { counter: self.counter(step), code });
        }
        let ast = self.ast;
        let always_ends = body.index() - ast.first_inside(body).index() < MOST_SEARCHED
            && ast.subtree(body).all(|node| ast.kind(node) != Kind::Continue);
        let counter = match ast.view(body) {
            View::Block { body: &[.., last] } | View::Sequence { body: &[.., last] }
                if always_ends =>
            {
                self.counter(last)
            }
            _ => None,
        };
        let code = counter.and_then(|_| steps.pop());
        (steps, Advance { counter, code })
    }

    /// The slot to which the statement adds, and how much.
    fn counter(&mut self, statement: NodeId) -> Option<(usize, Amount)> {
        let (target, change) = match self.ast.view(statement) {
            View::Discard { value } if self.ast.kind(value) != Kind::Discard => {
                return self.counter(value);
            }
            View::Step { op, target } => {
                let is_up = matches!(op, StepOp::PreIncrement | StepOp::PostIncrement);
                (target, Shortcut::AddInt(self.slot_of(target)?, if is_up { 1 } else { -1 }))
            }
            View::Assign { target, value } if !self.widening.applies_to(target) => {
                (target, self.shortcut(value)?)
            }
            View::Compound { operation } => {
                (self.ast.children(operation).next()?, self.shortcut(operation)?)
            }
            _ => return None,
        };
        let (slot, amount) = match change {
            Shortcut::AddInt(slot, amount) => (slot, Amount::Fixed(amount)),
            Shortcut::Add(slot, other) => (slot, Amount::InSlot(other as usize)),
            _ => return None,
        };
        self.ast.name_symbol(target)?;
        (self.target(target).certain()? == Place::Slot(slot as usize))
            .then_some((slot as usize, amount))
    }
}
