//! Equality, order, and looking for a part.

use std::cmp::Ordering;
use std::rc::Rc;
use std::slice::from_ref;

use langyard_core::{Comparison, Role};

use crate::failure::Outcome;
use crate::heap::{BYTES_PER_STEP, Held};
use crate::machine::{MAX_NESTING, Unit};
use crate::value::{Data, Value};
use crate::vm::Progress;

/// Exact also for integers that no float can hold.
#[inline]
pub fn order_of_numbers(left: &Value, right: &Value) -> Option<Option<Ordering>> {
    // A float that an integer rounds to is whole, and at most 2⁶³.
    let exact = |number: u64| f64::from_bits(number) as i128;
    Some(match (left, right, left.as_float()?.partial_cmp(&right.as_float()?)) {
        (Value::Int(left), Value::Int(right), _) => Some(left.cmp(right)),
        (&Value::Int(left), &Value::Float(right), Some(Ordering::Equal)) => {
            Some(i128::from(left).cmp(&exact(right)))
        }
        (&Value::Float(left), &Value::Int(right), Some(Ordering::Equal)) => {
            Some(exact(left).cmp(&right.into()))
        }
        (.., rough) => rough,
    })
}

/// The parts of two containers of one kind and length that are to be equal. One that is missing is unset.
fn parts(left: &Value, right: &Value, index: usize) -> Option<[Value; 2]> {
    let (one, other) = match (left.data()?, right.data()?) {
        (Data::Record(record), _) => {
            let [key, value] = record.borrow().entries().get(index)?.clone();
            (value, right.look_up(&key))
        }
        (Data::Instance(_, one), Data::Instance(_, other)) => {
            (one.borrow().get(index)?.clone(), other.borrow().get(index).cloned())
        }
        _ => (left.item(index)?, right.item(index)),
    };
    Some([one, other.unwrap_or_default()])
}

impl Unit {
    pub fn compare(&self, op: Comparison, left: Value, right: Value) -> Outcome<Progress> {
        let of_equality = move |is_equal| Value::bool(is_equal == (op == Comparison::Equal));
        let of_order = move |order| Value::bool(op.holds(order));
        let plain = match op.is_ordering() {
            true => self.plain_order(&left, &right)?.map(of_order),
            false => self.plain_equals(&left, &right)?.map(of_equality),
        };
        Ok(plain.map(Progress::Done).unwrap_or_else(|| {
            self.job(async move |unit| match op.is_ordering() {
                true => unit.order(op, &left, &right).await.map(of_order),
                false => unit.equals(&left, &right).await.map(of_equality),
            })
        }))
    }

    /// That of two numbers or two strings, or with an extension.
    #[inline]
    pub fn plain_order(&self, left: &Value, right: &Value) -> Outcome<Option<Option<Ordering>>> {
        let Some((left, right)) = left.as_str().zip(right.as_str()) else {
            return match order_of_numbers(left, right) {
                None => Ok(self.order_of_extensions(left, right)?.map(Some)),
                order => Ok(order),
            };
        };
        self.spend(left.len().min(right.len()) / BYTES_PER_STEP)
            .map(|()| Some(Some(left.cmp(right))))
    }

    pub async fn order(
        &self,
        op: Comparison,
        left: &Value,
        right: &Value,
    ) -> Outcome<Option<Ordering>> {
        if let Some(order) = self.plain_order(left, right)? {
            return Ok(order);
        }
        for (object, other, is_flipped) in [(left, right, false), (right, left, true)] {
            let Some(result) =
                self.call_role(object, Role::Compare, from_ref(other)).await.transpose()?
            else {
                continue;
            };
            let Some(order) = order_of_numbers(&result, &Value::Int(0)) else {
                return self.fail(format!(
                    "a method that compares must return an Int, not {}",
                    result.type_name()
                ));
            };
            return Ok(if is_flipped { order.map(Ordering::reverse) } else { order });
        }
        self.unsupported(op.sign(), left, right)
    }

    /// Whether they are equal, unless that is up to a method or to their parts.
    #[inline]
    pub fn plain_equals(&self, left: &Value, right: &Value) -> Outcome<Option<bool>> {
        let has_method = |one: &Value, other: &Value| {
            one.method(Role::Equals).is_some() && !matches!(other, Value::Null)
        };
        Ok(Some(match (left.data(), right.data()) {
            (Some(Data::String(one)), Some(Data::String(other))) => {
                let is_same = left.is_same_object(right);
                self.spend(if is_same || one.length != other.length {
                    0
                } else {
                    one.text.len() / BYTES_PER_STEP
                })?;
                is_same || one.text == other.text
            }
            (None, None) => match (order_of_numbers(left, right), left, right) {
                (Some(order), ..) => order == Some(Ordering::Equal),
                (None, Value::Native(left), Value::Native(right)) => left == right,
                _ => std::mem::discriminant(left) == std::mem::discriminant(right),
            },
            _ if has_method(left, right) || has_method(right, left) => return Ok(None),
            _ if left.is_same_object(right) => true,
            (Some(Data::Extension(one)), _) => one.equals(right).or_else(|why| self.fail(why))?,
            (_, Some(Data::Extension(other))) => {
                other.equals(left).or_else(|why| self.fail(why))?
            }
            (Some(Data::Instance(one, _)), Some(Data::Instance(other, _))) => {
                return Ok((!Rc::ptr_eq(one, other) || !one.class().is_structure).then_some(false));
            }
            _ if left.is_compound()
                && left.tag() == right.tag()
                && left.length() == right.length() =>
            {
                return Ok(None);
            }
            _ => false,
        }))
    }

    pub async fn equals(&self, left: &Value, right: &Value) -> Outcome<bool> {
        // The containers that are being compared, each pair with the index of its next parts.
        let mut open: Vec<([Value; 2], usize)> = Vec::new();
        let (mut pair, mut held) = ([left.clone(), right.clone()], Held::default());
        loop {
            let [left, right] = &pair;
            let is_equal = if let Some(is_equal) = self.plain_equals(left, right)? {
                is_equal
            } else if let Some((method, object, other)) = [(left, right), (right, left)]
                .into_iter()
                .find_map(|(it, other)| Some((it.method(Role::Equals)?, it, other)))
            {
                self.truth(&self.call_method(method, object, from_ref(other)).await?).await?
            } else if open.len() == MAX_NESTING {
                return self.fail("stack overflow");
            } else {
                if open.len() == open.capacity() {
                    self.hold(&mut held, 2 * size_of_val(&open[..]))?;
                }
                open.push((pair, 0));
                true
            };
            if !is_equal {
                return Ok(false);
            }
            pair = loop {
                let Some(([left, right], index)) = open.last_mut() else { return Ok(true) };
                self.spend(1)?;
                match parts(left, right, std::mem::replace(index, *index + 1)) {
                    Some(parts) => break parts,
                    None => _ = open.pop(),
                }
            };
        }
    }

    /// The index of the first element of an array or a tuple that equals `wanted`.
    pub async fn index_of(&self, items: &Value, wanted: &Value) -> Outcome<Option<usize>> {
        for (index, item) in items.items().enumerate() {
            self.spend(1)?;
            let is_equal = match self.plain_equals(&item, wanted)? {
                Some(is_equal) => is_equal,
                None => self.equals(&item, wanted).await?,
            };
            if is_equal {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// For a record or a string.
    #[inline(always)]
    pub fn plain_contains(&self, container: &Value, part: &Value) -> Option<Outcome<bool>> {
        Some(match (container.data()?, part.as_str()) {
            (Data::Record(_) | Data::String(_), None) => Ok(false),
            (Data::Record(record), _) => {
                self.key(part).map(|key| record.borrow().get(key).is_some())
            }
            (Data::String(string), Some(part)) => {
                self.spend(string.text.len() / BYTES_PER_STEP).map(|()| string.text.contains(part))
            }
            _ => return None,
        })
    }

    /// For any other container.
    pub async fn contains(&self, container: &Value, part: &Value) -> Outcome<bool> {
        if let Some(Data::Array(_) | Data::Tuple(_)) = container.data() {
            return Ok(self.index_of(container, part).await?.is_some());
        }
        match self.call_role(container, Role::Contains, from_ref(part)).await {
            Some(result) => self.truth(&result?).await,
            None => self.unsupported("in", part, container),
        }
    }
}
