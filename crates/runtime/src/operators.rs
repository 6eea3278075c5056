//! The operators, for all operands. Compiled code handles plain numbers itself.

use std::cmp::Ordering;
use std::rc::Rc;
use std::slice::from_ref;

use compact_str::CompactString;
use langyard_ast::{BinaryOp, UnaryOp};

use crate::failure::Outcome;
use crate::heap::{BYTES_PER_STEP, LARGEST_VALUE};
use crate::machine::Unit;
use crate::value::{Data, Text, Value};

/// The result for two numbers, unless it is an error.
#[inline(always)]
pub fn on_numbers(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    match (left, right) {
        (&Value::Int(left), &Value::Int(right)) => op.on_ints(left, right).map(Value::Int),
        _ => op.on_floats(left.as_float()?, right.as_float()?).map(Value::float),
    }
}

/// Exact also for integers that no float can hold.
pub fn order_of_numbers(left: &Value, right: &Value) -> Option<Option<Ordering>> {
    let rough = left.as_float()?.partial_cmp(&right.as_float()?);
    let exact = |number: &Value| {
        if let Value::Int(whole) = *number {
            Some(i128::from(whole))
        } else {
            number.as_float().map(|it| it as i128)
        }
    };
    Some(if rough == Some(Ordering::Equal) { Some(exact(left).cmp(&exact(right))) } else { rough })
}

impl Unit {
    #[inline(always)]
    pub fn truth(&self, value: &Value) -> Outcome<bool> {
        match value {
            Value::True => Ok(true),
            Value::False => Ok(false),
            _ => self.truth_of_other(value),
        }
    }

    fn truth_of_other(&self, value: &Value) -> Outcome<bool> {
        let plain = |value: &Value| match value {
            Value::Unset | Value::Void | Value::Null | Value::False => false,
            _ => value.as_float() != Some(0.0) && value.length() != Some(0),
        };
        self.magic(value, "__bool", &[]).map_or(Ok(plain(value)), |result| Ok(plain(&result?)))
    }

    /// Any binary operator that is not a test.
    #[inline(never)]
    pub fn arithmetic(&self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        if let Some(result) = self.on_any_numbers(op, &left, &right) {
            return result;
        }
        // Only where the sides can change places does the right one's own method stand in.
        let (own, reflected, commutes) = match op {
            BinaryOp::Add if left.as_str().is_some() && right.as_str().is_some() => {
                return self.join(left, &right);
            }
            BinaryOp::Add => ("__add", "__radd", true),
            BinaryOp::Subtract => ("__sub", "__rsub", false),
            BinaryOp::Multiply => ("__mul", "__rmul", true),
            BinaryOp::Divide | BinaryOp::FloatDivide => ("__div", "__rdiv", false),
            BinaryOp::Remainder => ("__mod", "__rmod", false),
            BinaryOp::Power => ("__pow", "__rpow", false),
            _ => return self.unsupported(op, &left, &right),
        };
        let result = self
            .magic(&left, own, from_ref(&right))
            .or_else(|| self.magic(&right, reflected, from_ref(&left)))
            .or_else(|| commutes.then(|| self.magic(&right, own, from_ref(&left)))?);
        result.unwrap_or_else(|| self.unsupported(op, &left, &right))
    }

    /// The result or the error, if these are numbers that the operator takes.
    fn on_any_numbers(&self, op: BinaryOp, left: &Value, right: &Value) -> Option<Outcome> {
        use BinaryOp::{Divide, FloatDivide, Power, Remainder, ShiftLeft, ShiftRight};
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
            cursor: head.cursor.clone(),
        }))
    }

    /// A comparison, or `In`.
    #[inline(never)]
    pub fn test(&self, op: BinaryOp, left: Value, right: Value) -> Outcome<bool> {
        match op {
            BinaryOp::Equal | BinaryOp::NotEqual => {
                Ok(self.equals(&left, &right)? == (op == BinaryOp::Equal))
            }
            BinaryOp::In => self.contains(&right, &left),
            _ => Ok(op.on_order(self.order(op, &left, &right)?).unwrap_or_default()),
        }
    }

    pub fn order(&self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
        if let Some(order) = order_of_numbers(left, right) {
            return Ok(order);
        }
        if let Some((left, right)) = left.as_str().zip(right.as_str()) {
            return self
                .spend(left.len().min(right.len()) / BYTES_PER_STEP)
                .map(|()| Some(left.cmp(right)));
        }
        let sign = |result: Outcome| {
            let result = result?;
            order_of_numbers(&result, &Value::Int(0)).map_or_else(
                || self.fail(format!("__compare must return an Int, not {}", result.type_name())),
                Ok,
            )
        };
        let flipped = || {
            Some(
                sign(self.magic(right, "__compare", from_ref(left))?)
                    .map(|order| order.map(Ordering::reverse)),
            )
        };
        self.magic(left, "__compare", from_ref(right))
            .map(sign)
            .or_else(flipped)
            .unwrap_or_else(|| self.unsupported(op, left, right))
    }

    pub fn equals(&self, left: &Value, right: &Value) -> Outcome<bool> {
        if let Some(order) = order_of_numbers(left, right) {
            return Ok(order == Some(Ordering::Equal));
        }
        if !matches!(left, Value::Null)
            && !matches!(right, Value::Null)
            && let Some(result) = self
                .magic(left, "__equals", from_ref(right))
                .or_else(|| self.magic(right, "__equals", from_ref(left)))
        {
            return self.truth(&result?);
        }
        let Some(pair) = left.data().zip(right.data()) else {
            return Ok(match (left, right) {
                (Value::Native(left), Value::Native(right)) => left == right,
                _ => std::mem::discriminant(left) == std::mem::discriminant(right),
            });
        };
        let all_equal = |pairs: &mut dyn Iterator<Item = (Value, Option<Value>)>| {
            self.deeper(|| {
                for (one, other) in pairs {
                    self.spend(1)?;
                    if !other.map_or(Ok(false), |other| self.equals(&one, &other))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            })
        };
        match pair {
            _ if left.is_same_object(right) => Ok(true),
            _ if left.length() != right.length() => Ok(false),
            (Data::String(one), Data::String(other)) => {
                self.spend(one.text.len() / BYTES_PER_STEP).map(|()| one.text == other.text)
            }
            (Data::Array(_), Data::Array(_)) | (Data::Tuple(_), Data::Tuple(_)) => {
                all_equal(&mut left.items().zip(right.items().map(Some)))
            }
            (Data::Record(one), Data::Record(other)) => {
                let entry = |index| {
                    one.borrow().entries().get(index).map(|[key, value]: &[Value; 2]| {
                        (value.clone(), other.borrow().get(key).cloned())
                    })
                };
                all_equal(&mut (0..).map_while(entry))
            }
            (Data::Instance(class, one), Data::Instance(same, other))
                if Rc::ptr_eq(class, same) && class.class().is_structure =>
            {
                all_equal(&mut (0..).map_while(|index| {
                    Some((
                        one.borrow().get::<usize>(index)?.clone(),
                        other.borrow().get(index).cloned(),
                    ))
                }))
            }
            _ => Ok(false),
        }
    }

    /// The index of the first element of an array or a tuple that equals `wanted`.
    pub fn index_of(&self, items: &Value, wanted: &Value) -> Outcome<Option<usize>> {
        for (index, item) in items.items().enumerate() {
            self.spend(1)?;
            if self.equals(&item, wanted)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub fn contains(&self, container: &Value, part: &Value) -> Outcome<bool> {
        match container.data() {
            Some(Data::Array(_) | Data::Tuple(_)) => Ok(self.index_of(container, part)?.is_some()),
            Some(Data::Record(record)) => {
                Ok(part.as_str().is_some() && record.borrow().get(self.key(part)?).is_some())
            }
            Some(Data::String(Text { text, .. })) => self
                .spend(text.len() / BYTES_PER_STEP)
                .map(|()| part.as_str().is_some_and(|part| text.contains(part))),
            _ => match self.magic(container, "__contains", from_ref(part)) {
                Some(result) => self.truth(&result?),
                None => self.unsupported(BinaryOp::In, part, container),
            },
        }
    }

    pub fn unary(&self, op: UnaryOp, operand: Value) -> Outcome {
        let (sign, result) = match (op, &operand) {
            (UnaryOp::Negate, Value::Int(value)) => {
                return value
                    .checked_neg()
                    .map_or_else(|| self.overflow(), |it| Ok(Value::Int(it)));
            }
            (UnaryOp::Negate, &Value::Float(bits)) => {
                return Ok(Value::float(-f64::from_bits(bits)));
            }
            (UnaryOp::BitNot, Value::Int(value)) => return Ok(Value::Int(!value)),
            (UnaryOp::Not, _) => {
                return self
                    .magic(&operand, "__not", &[])
                    .unwrap_or_else(|| Ok(Value::bool(!self.truth(&operand)?)));
            }
            (UnaryOp::Negate, _) => ("-", self.magic(&operand, "__neg", &[])),
            (UnaryOp::BitNot, _) => ("~", None),
        };
        result.unwrap_or_else(|| {
            self.fail(format!("unsupported operand for {sign}: {}", operand.type_name()))
        })
    }

    pub fn is_instance(&self, value: &Value, class: &Value) -> Outcome<bool> {
        match (value.data(), class.data()) {
            (Some(Data::Instance(own, _)), Some(Data::Class(class))) => {
                Ok(own.class().lineage().any(|it| std::ptr::eq(it, &**class)))
            }
            (_, Some(Data::Enum(_, variants))) => {
                Ok(variants.iter().any(|variant| variant.is_same_object(value)))
            }
            (_, Some(Data::Class(_))) => Ok(false),
            _ => self.fail(format!(
                "unsupported operands for is: {} and {}",
                value.type_name(),
                class.type_name()
            )),
        }
    }

    fn unsupported<T>(&self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<T> {
        self.fail(format!(
            "unsupported operands for {}: {} and {}",
            op.sign(),
            left.type_name(),
            right.type_name()
        ))
    }
}
