//! The module `math`.

use super::{Call, natives};
use crate::failure::Outcome;
use crate::value::Value;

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
        /// Rounds to the nearest, and halves away from zero.
        "round": "(x: Float) -> Int" => |call| rounded(call, f64::round),
        /// The lesser; an `Int` for two of them.
        "min": "(x: Float, y: Float) -> Any" => |call| pick(call, i64::min, f64::min),
        /// The greater; an `Int` for two of them.
        "max": "(x: Float, y: Float) -> Any" => |call| pick(call, i64::max, f64::max),
        /// The nearest number between the bounds.
        "clamp": "(x: Float, low: Float, high: Float) -> Any" => clamp,
        /// The integers from `start` to before `end`.
        "range": "(start: Int, end: Int) -> Int[]" => |call| {
            let (start, end) = (call.int(0)?, call.int(1)?);
            call.array(end.saturating_sub(start).max(0) as usize, (start..end).map(|it| Ok(call.unit.number(it))))
        },
    }
}

pub fn abs(call: &Call<'_>) -> Outcome {
    match call.arguments {
        [Value::Int(value), ..] => Ok(Value::Int(value.wrapping_abs())),
        _ => Ok(Value::float(call.float(0)?.abs())),
    }
}

fn rounded(call: &Call<'_>, round: fn(f64) -> f64) -> Outcome {
    match call.arguments {
        &[Value::Int(value), ..] => Ok(Value::Int(value)),
        _ if call.unit.module.floats_only => Ok(Value::float(round(call.float(0)?))),
        _ => Ok(Value::Int(round(call.float(0)?) as i64)),
    }
}

fn pick(call: &Call<'_>, of_ints: fn(i64, i64) -> i64, of_floats: fn(f64, f64) -> f64) -> Outcome {
    match call.arguments {
        &[Value::Int(one), Value::Int(other), ..] => Ok(Value::Int(of_ints(one, other))),
        _ => Ok(Value::float(of_floats(call.float(0)?, call.float(1)?))),
    }
}

fn clamp(call: &Call<'_>) -> Outcome {
    let (value, low, high) = (call.float(0)?, call.float(1)?, call.float(2)?);
    match call.arguments {
        &[Value::Int(value), Value::Int(low), Value::Int(high), ..] if low <= high => {
            Ok(Value::Int(value.clamp(low, high)))
        }
        _ if low <= high => Ok(Value::float(value.clamp(low, high))),
        _ => call.fail("the low bound is above the high one"),
    }
}
