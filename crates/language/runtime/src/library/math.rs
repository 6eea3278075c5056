//! The module `math`.

use std::cmp::Ordering;

use super::rounding::rounded_text;
use super::{Call, natives};
use crate::comparison::order_of_numbers;
use crate::failure::Outcome;
use crate::value::Value;

const BOUNDS_CROSSED: &str = "the low bound is above the high one";
/// No float has a digit that is farther from the point.
const MAX_PLACES: i64 = 400;

natives! {
    "math" () {
        /// π.
        "PI": "Float" => |_| Ok(Value::float(std::f64::consts::PI)),
        /// Euler's number.
        "E": "Float" => |_| Ok(Value::float(std::f64::consts::E)),
        /// The size of a number, of the same type.
        "abs": "(x: Float) -> Any" => abs,
        /// The square root.
        "sqrt": "(x: Float) -> Float" => |call| Ok(Value::float(call.float(0)?.sqrt())),
        /// A power.
        "pow": "(x: Float, y: Float) -> Float" => |call| Ok(Value::float(call.float(0)?.powf(call.float(1)?))),
        /// The sine of an angle in radians.
        "sin": "(x: Float) -> Float" => |call| Ok(Value::float(call.float(0)?.sin())),
        /// The cosine.
        "cos": "(x: Float) -> Float" => |call| Ok(Value::float(call.float(0)?.cos())),
        /// The tangent.
        "tan": "(x: Float) -> Float" => |call| Ok(Value::float(call.float(0)?.tan())),
        /// The natural logarithm.
        "log": "(x: Float) -> Float" => |call| Ok(Value::float(call.float(0)?.ln())),
        /// A random number from 0 to below 1, not fit for secrets.
        "random": "() -> Float" => |_| Ok(Value::float(fastrand::f64())),
        /// Rounds down.
        "floor": "(x: Float) -> Int" => |call| rounded(call, f64::floor),
        /// Rounds up.
        "ceil": "(x: Float) -> Int" => |call| rounded(call, f64::ceil),
        /// Rounds to the nearest, and halves away from zero: to an `Int`, or with `digits` to a `Float` with
        /// so many after the point. -2 rounds to hundreds.
        "round": "(x: Float, digits: Int?) -> Any" => round,
        /// The least; an `Int` if all are. It is NaN if any is.
        "min": "(x: Float, others: Float...) -> Any" => |call| extreme(call, Ordering::Less),
        /// The greatest, in the same way.
        "max": "(x: Float, others: Float...) -> Any" => |call| extreme(call, Ordering::Greater),
        /// The nearest number between the bounds.
        "clamp": "(x: Float, low: Float, high: Float) -> Any" => clamp,
        /// The integers from `start` to before `end`.
        "range": "(start: Int, end: Int) -> Int[]" => |call| {
            let (start, end) = (call.int(0)?, call.int(1)?);
            call.array(end.saturating_sub(start).max(0) as usize, (start..end).map(|it| Ok(call.unit.number(it))))
        },
        /// The low 64 bits of the sum, for hashes: it never overflows.
        "wrappingAdd": "(x: Int, y: Int) -> Int" => |call| wrapping(call, i64::wrapping_add),
        /// The same for the difference.
        "wrappingSub": "(x: Int, y: Int) -> Int" => |call| wrapping(call, i64::wrapping_sub),
        /// The same for the product.
        "wrappingMul": "(x: Int, y: Int) -> Int" => |call| wrapping(call, i64::wrapping_mul),
        /// The same for a shift to the left, by 0 to 63 places.
        "wrappingShl": "(x: Int, places: Int) -> Int" => |call| match (call.int(0)?, call.int(1)?) {
            (value, places @ 0..64) => call.unit.exact_number(value << places),
            (_, places) => call.fail(&format!("a shift must be by 0 to 63 places, not {places}")),
        },
    }
}

pub fn abs(call: &Call<'_>) -> Outcome {
    match call.arguments {
        [Value::Int(i64::MIN)] => call.unit.overflow(),
        [Value::Int(value)] => Ok(Value::Int(value.abs())),
        _ => Ok(Value::float(call.float(0)?.abs())),
    }
}

fn rounded(call: &Call<'_>, round: fn(f64) -> f64) -> Outcome {
    match call.arguments {
        &[Value::Int(value), ..] => Ok(Value::Int(value)),
        _ if call.unit.module.flavor.floats_only => Ok(Value::float(round(call.float(0)?))),
        _ => call.int_of(round(call.float(0)?)),
    }
}

fn round(call: &Call<'_>) -> Outcome {
    if !call.has(1) {
        return rounded(call, f64::round);
    }
    let given = call.float(0)?;
    let text = rounded_text(&call.get(0), call.int(1)?.clamp(-MAX_PLACES, MAX_PLACES));
    let result: f64 = text.parse().expect("it is the text of a number");
    let is_held = match call.get(0) {
        Value::Int(_) => text.split('.').next() == Some(&format!("{result:.0}")),
        _ => result.is_finite() == given.is_finite(),
    };
    if is_held { Ok(Value::float(result)) } else { call.fail("no Float holds the result") }
}

/// One of the arguments as the result, which is a `Float` if any of them is.
fn chosen(call: &Call<'_>, number: &Value) -> Outcome {
    match *number {
        Value::Int(whole) if call.arguments.iter().any(|it| matches!(it, Value::Float(_))) => {
            match whole as f64 as i128 == i128::from(whole) {
                true => Ok(Value::float(whole as f64)),
                false => call.fail(&format!("no Float holds {whole}")),
            }
        }
        _ => Ok(number.clone()),
    }
}

/// The first of the arguments that no other is on this `side` of.
fn extreme(call: &Call<'_>, side: Ordering) -> Outcome {
    let mut best = &call.arguments[0];
    for (index, next) in call.arguments.iter().enumerate() {
        if call.float(index)?.is_nan() || order_of_numbers(next, best) == Some(Some(side)) {
            best = next;
        }
    }
    chosen(call, best)
}

fn wrapping(call: &Call<'_>, operation: fn(i64, i64) -> i64) -> Outcome {
    call.unit.exact_number(operation(call.int(0)?, call.int(1)?))
}

fn clamp(call: &Call<'_>) -> Outcome {
    (0..3).try_for_each(|index| call.float(index).map(drop))?;
    let [value, low, high] = [0, 1, 2].map(|index| &call.arguments[index]);
    let order = |left, right| order_of_numbers(left, right).flatten();
    match order(low, high) {
        None => Ok(Value::float(f64::NAN)),
        Some(Ordering::Greater) => call.fail(BOUNDS_CROSSED),
        _ if order(value, low) == Some(Ordering::Less) => chosen(call, low),
        _ if order(value, high) == Some(Ordering::Greater) => chosen(call, high),
        _ => chosen(call, value),
    }
}
