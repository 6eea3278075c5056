//! The module `math`.

use super::{Call, natives};
use crate::failure::Outcome;
use crate::value::Value;

natives! {
    "math" {
        "PI": "Float" => |_| Ok(Value::float(std::f64::consts::PI)),
        "E": "Float" => |_| Ok(Value::float(std::f64::consts::E)),
        "abs": "(Float) -> Any" => abs,
        "sqrt": "(Float) -> Float" => |call| Ok(Value::float(call.float(0)?.sqrt())),
        "pow": "(Float, Float) -> Float" => |call| Ok(Value::float(call.float(0)?.powf(call.float(1)?))),
        "sin": "(Float) -> Float" => |call| Ok(Value::float(call.float(0)?.sin())),
        "cos": "(Float) -> Float" => |call| Ok(Value::float(call.float(0)?.cos())),
        "tan": "(Float) -> Float" => |call| Ok(Value::float(call.float(0)?.tan())),
        "log": "(Float) -> Float" => |call| Ok(Value::float(call.float(0)?.ln())),
        "random": "() -> Float" => |_| Ok(Value::float(fastrand::f64())),
        "floor": "(Float) -> Int" => |call| rounded(call, f64::floor),
        "ceil": "(Float) -> Int" => |call| rounded(call, f64::ceil),
        "round": "(Float) -> Int" => |call| rounded(call, f64::round),
        "min": "(Float, Float) -> Any" => |call| pick(call, i64::min, f64::min),
        "max": "(Float, Float) -> Any" => |call| pick(call, i64::max, f64::max),
        "clamp": "(Float, Float, Float) -> Any" => clamp,
        "range": "(Int, Int) -> Int[]" => |call| {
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
