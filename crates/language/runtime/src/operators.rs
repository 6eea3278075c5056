//! Arithmetic and the unary operators, for all operands. The inner loop handles plain numbers itself.

use std::cell::Cell;
use std::rc::Rc;

use compact_str::CompactString;
use langyard_core::{Arithmetic, Role, Truth, Unary};

use crate::extensions::NEGATE;
use crate::failure::Outcome;
use crate::heap::{BYTES_PER_STEP, LARGEST_VALUE};
use crate::machine::Unit;
use crate::value::{Data, Text, Value};
use crate::vm::Progress;

/// The result for two numbers, unless it is an error.
#[inline(always)]
pub fn on_numbers(op: Arithmetic, left: &Value, right: &Value) -> Option<Value> {
    match (left, right) {
        (&Value::Int(left), &Value::Int(right)) => op.on_ints(left, right).map(Value::Int),
        _ => op.on_floats(left.as_float()?, right.as_float()?).map(Value::float),
    }
}

impl Value {
    /// Whether it is true, with no regard to its methods.
    #[inline(always)]
    fn is_true(&self) -> bool {
        match *self {
            Self::True | Self::Native(_) => true,
            Self::Unset | Self::Void | Self::Null | Self::False => false,
            Self::Int(value) => value != 0,
            Self::Float(bits) => f64::from_bits(bits) != 0.0,
            Self::Heap(_) => self.extension().map_or(self.length() != Some(0), |it| it.is_true()),
        }
    }

    /// Whether it is true, unless a method has a say in that or in its negation.
    #[inline(always)]
    pub fn plain_truth(&self) -> Option<bool> {
        match self {
            Self::True => Some(true),
            Self::False => Some(false),
            _ if self.method(Role::Bool).is_some() || self.method(Role::Not).is_some() => None,
            _ => Some(self.is_true()),
        }
    }
}

impl Unit {
    pub async fn truth(&self, value: &Value) -> Outcome<bool> {
        match self.call_role(value, Role::Bool, &[]).await {
            Some(result) => Ok(result?.is_true()),
            None => Ok(value.is_true()),
        }
    }

    /// The same as the language has it, for a built-in.
    pub async fn verdict(&self, value: &Value) -> Outcome<bool> {
        match (value, self.module.flavor.truth) {
            (Value::True | Value::False, _) => Ok(matches!(value, Value::True)),
            (_, Truth::EmptyIsFalse) => self.truth(value).await,
            (_, Truth::ZeroIsTrue) => Ok(!matches!(value, Value::Void | Value::Null)),
            (_, Truth::OnlyBools) => {
                self.fail(format!("a condition must be a Bool, not {}", value.type_name()))
            }
        }
    }

    pub fn arithmetic(&self, op: Arithmetic, left: Value, right: Value) -> Outcome<Progress> {
        if let Some(result) = self.on_any_numbers(op, &left, &right) {
            return result.map(Progress::Done);
        }
        if let Some(result) = self.operate(op.sign(), &left, &right) {
            return result.map(Progress::Done);
        }
        let by_method = op.roles().and_then(|[own, reflected]| {
            // Only where the sides can change places does the right one's own method stand in.
            let commutes = matches!(op, Arithmetic::Add | Arithmetic::Multiply);
            self.by_role(&left, own, [&right])
                .or_else(|| self.by_role(&right, reflected, [&left]))
                .or_else(|| commutes.then(|| self.by_role(&right, own, [&left]))?)
        });
        by_method.map_or_else(|| self.unsupported(op.sign(), &left, &right), Ok)
    }

    /// The result or the error, if these are numbers that the operator takes.
    fn on_any_numbers(&self, op: Arithmetic, left: &Value, right: &Value) -> Option<Outcome> {
        use Arithmetic::{Divide, FloatDivide, Power, Remainder, ShiftLeft, ShiftRight};
        let (first, second) = left.as_float().zip(right.as_float())?;
        if let Some(result) = on_numbers(op, left, right) {
            return Some(Ok(result));
        }
        Some(match (op, left, right) {
            (Divide | FloatDivide | Remainder, ..) if second == 0.0 => {
                self.fail("division by zero")
            }
            (FloatDivide, ..) | (Power, _, Value::Int(..0)) => {
                Ok(Value::float(op.on_floats(first, second)?))
            }
            (ShiftLeft | ShiftRight, Value::Int(_), Value::Int(count @ (..0 | 64..))) => {
                self.fail(format!("a shift must be by 0 to 63 places, not {count}"))
            }
            (_, Value::Int(_), Value::Int(_)) => self.overflow(),
            _ => return None,
        })
    }

    #[cold]
    pub fn overflow<T>(&self) -> Outcome<T> {
        self.fail("integer overflow")
    }

    /// Whether these are strings that can be joined without an error that the program could catch.
    pub fn can_join(&self, left: &Value, right: &Value) -> bool {
        left.as_str()
            .zip(right.as_str())
            .is_some_and(|(left, right)| left.len() + right.len() <= LARGEST_VALUE)
    }

    /// Joins two strings. One that nothing else holds grows in place, so a loop of joins is linear.
    pub fn join(&self, mut left: Value, right: &Value) -> Outcome {
        let (Value::Heap(object), Some(Data::String(tail))) = (&mut left, right.data()) else {
            return Ok(left);
        };
        if let Some(Data::String(head)) = Rc::get_mut(object)
            .map(|it| &mut it.data)
            .filter(|it| matches!(it, Data::String(head) if head.text.is_heap_allocated()))
        {
            let (before, needed) = (head.text.capacity(), head.text.len() + tail.text.len());
            self.spend(tail.text.len() / BYTES_PER_STEP)?;
            self.reserve(if needed > before { needed } else { 0 })?;
            head.text.push_str(&tail.text);
            head.length += tail.length;
            if needed > before {
                // At its new address, it must not pass for the owner of the second cursor.
                head.cursor.take();
            }
            return self.charge(head.text.capacity() as isize - before as isize).map(|()| left);
        }
        let Data::String(head) = &object.data else { return Ok(left) };
        let bytes = head.text.len() + tail.text.len();
        self.reserve(bytes).and_then(|()| self.spend(bytes / BYTES_PER_STEP))?;
        let mut text = CompactString::with_capacity(bytes);
        text.push_str(&head.text);
        text.push_str(&tail.text);
        self.new_value(Data::String(Text {
            text,
            length: head.length + tail.length,
            cursor: Cell::default(),
        }))
    }

    pub fn unary(&self, op: Unary, operand: Value) -> Outcome<Progress> {
        let step = Value::Int(if op == Unary::Increment { 1 } else { -1 });
        let progress = match (op, &operand) {
            (Unary::Negate, Value::Int(i64::MIN)) => return self.overflow(),
            (Unary::Negate, _) if operand.extension().is_some() => {
                Some(Progress::Done(self.negate(&operand)?))
            }
            (Unary::Negate, _) => self.by_role(&operand, Role::Negate, []),
            (Unary::BitNot, Value::Int(value)) => Some(Progress::Done(Value::Int(!value))),
            (Unary::BitNot, _) => None,
            (Unary::Increment | Unary::Decrement, _) => self
                .on_any_numbers(Arithmetic::Add, &operand, &step)
                .transpose()?
                .map(Progress::Done),
            (Unary::Not, _) => {
                let by_method = self.by_role(&operand, Role::Not, []);
                let negate = async move |unit: &Self| Ok(Value::bool(!unit.truth(&operand).await?));
                return Ok(by_method.unwrap_or_else(|| self.job(negate)));
            }
        };
        progress.map_or_else(
            || self.fail(format!("unsupported operand for {}: {}", op.sign(), operand.type_name())),
            Ok,
        )
    }

    /// For an extension.
    pub fn negate(&self, operand: &Value) -> Outcome {
        let refuse = || self.fail(format!("unsupported operand for -: {}", operand.type_name()));
        self.operate(NEGATE, operand, &Value::Void).unwrap_or_else(refuse)
    }

    pub fn is_instance(&self, value: &Value, class: &Value) -> Outcome<bool> {
        match (value.data(), class.data()) {
            (Some(Data::Instance(own, _)), Some(Data::Class(class))) => {
                Ok(own.class().lineage().any(|it| std::ptr::eq(it, &**class)))
            }
            (_, Some(Data::Enum(_, variants))) => {
                Ok(variants.iter().any(|it| it.is_same_object(value)))
            }
            (_, Some(Data::Class(_))) => Ok(false),
            _ => self.unsupported("is", value, class),
        }
    }

    pub fn unsupported<T>(&self, sign: &str, left: &Value, right: &Value) -> Outcome<T> {
        let advice = |one: &Value, other| one.extension()?.advice(other);
        let advice = advice(left, right).or_else(|| advice(right, left));
        let (left, right) = (left.type_name(), right.type_name());
        let message = format!("unsupported operands for {sign}: {left} and {right}");
        self.fail(advice.map_or(message.clone(), |advice| format!("{message}; {advice}")))
    }
}
