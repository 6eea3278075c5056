//! The module `math`, and the members of numbers.

use langyard_core::Tag;

use super::conversions::to_string;
use super::rounding::{round_to_place, to_fixed};
use super::{EQUAL, GREATER, LESS};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

natives! {
    "Int" () {
        /// Its size.
        "abs": "() -> Int" => size_of_number,
        /// Its text with so many digits after the point, rounded as by `math.round`.
        "toFixed": "(digits: Int) -> String" => to_fixed,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
    }
    "Float" () {
        /// Its size.
        "abs": "() -> Float" => size_of_number,
        /// Its text with so many digits after the point, rounded as by `math.round`.
        "toFixed": "(digits: Int) -> String" => to_fixed,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
    }
    "math" () {
        /// π.
        "PI": "Float" => |_| Ok(std::f64::consts::PI.into()),
        /// Euler's number.
        "E": "Float" => |_| Ok(std::f64::consts::E.into()),
        /// The size of a number, of the same type.
        "abs": "(x: Float | Decimal) -> Any" => size_of_number,
        /// The square root.
        "sqrt": "(x: Float) -> Float" => |call| Ok(call.float(0)?.sqrt().into()),
        /// A power.
        "pow": "(x: Float, y: Float) -> Float" => |call| Ok(call.float(0)?.powf(call.float(1)?).into()),
        /// The sine of an angle in radians.
        "sin": "(x: Float) -> Float" => |call| Ok(call.float(0)?.sin().into()),
        /// The cosine.
        "cos": "(x: Float) -> Float" => |call| Ok(call.float(0)?.cos().into()),
        /// The tangent.
        "tan": "(x: Float) -> Float" => |call| Ok(call.float(0)?.tan().into()),
        /// The natural logarithm.
        "log": "(x: Float) -> Float" => |call| Ok(call.float(0)?.ln().into()),
        /// A random number from 0 to below 1, not fit for secrets.
        "random": "() -> Float" => |call| Ok(call.random().into()),
        /// Rounds down.
        "floor": "(x: Float | Decimal) -> Int" => |call| if is_extended(call, 0) { call.delegate() } else { rounded(call, call.float(0)?.floor()) },
        /// Rounds up.
        "ceil": "(x: Float | Decimal) -> Int" => |call| if is_extended(call, 0) { call.delegate() } else { rounded(call, call.float(0)?.ceil()) },
        /// Rounds to the nearest, and halves away from zero: to an `Int`, or with `digits` to a `Float` with
        /// so many after the point. -2 rounds to hundreds. A `Decimal` stays one.
        "round": "(x: Float | Decimal, digits: Int?) -> Any" => round,
        /// The least; an `Int` if all are. It is NaN if any is.
        "min": "(x: Float | Decimal, others: (Float | Decimal)...) -> Any" => |call| extreme(call, LESS),
        /// The greatest, in the same way.
        "max": "(x: Float | Decimal, others: (Float | Decimal)...) -> Any" => |call| extreme(call, GREATER),
        /// The nearest number between the bounds.
        "clamp": "(x: Float | Decimal, low: Float | Decimal, high: Float | Decimal) -> Any" => clamp,
        /// The integers from `start` to before `end`.
        "range": "(start: Int, end: Int) -> Int[]" => range,
        /// The bits that both have.
        "bitAnd": "(x: Int, y: Int) -> Int" => |call| call.exact(call.int(0)? & call.int(1)?),
        /// The bits that either has.
        "bitOr": "(x: Int, y: Int) -> Int" => |call| call.exact(call.int(0)? | call.int(1)?),
        /// The low 64 bits of the sum, for hashes: it never overflows.
        "wrappingAdd": "(x: Int, y: Int) -> Int" => |call| call.exact(call.int(0)?.wrapping_add(call.int(1)?)),
        /// The same for the difference.
        "wrappingSub": "(x: Int, y: Int) -> Int" => |call| call.exact(call.int(0)?.wrapping_sub(call.int(1)?)),
        /// The same for the product.
        "wrappingMul": "(x: Int, y: Int) -> Int" => |call| call.exact(call.int(0)?.wrapping_mul(call.int(1)?)),
        /// The same for a shift to the left, by 0 to 63 places.
        "wrappingShl": "(x: Int, places: Int) -> Int" => |call| {
            let value = call.int(0)?;
            let places = call.int(1)?;
            if places >> 6 != 0 {
                return call.refuse(&format!("a shift must be by 0 to 63 places, not {places}"));
            }
            call.exact(value << places)
        },
    }
}

/// The integer that a float without a fraction is.
pub fn int_of(call: &Call<'_>, whole: f64) -> Outcome {
    if whole >= i64::MIN as f64 && whole < i64::MAX as f64 {
        return Ok((whole as i64).into());
    }
    call.refuse(&format!("no Int holds {}", call.number_text(&whole.into())?.as_text()))
}

fn is_extended(call: &Call<'_>, index: i32) -> bool {
    call.tag_of(index) == Tag::Extension
}

fn size_of_number(call: &Call<'_>) -> Outcome {
    if is_extended(call, 0) {
        return call.delegate();
    }
    if call.get(0).tag() != Tag::Int {
        return Ok(call.float(0)?.abs().into());
    }
    let whole = call.int(0)?;
    if whole == i64::MIN {
        return call.fail("integer overflow");
    }
    Ok((if whole < 0 { -whole } else { whole }).into())
}

/// An integer as the argument stays as it is.
fn rounded(call: &Call<'_>, result: f64) -> Outcome {
    if call.get(0).tag() == Tag::Int {
        return Ok(call.get(0));
    }
    if call.floats_only() { Ok(result.into()) } else { int_of(call, result) }
}

fn round(call: &Call<'_>) -> Outcome {
    if is_extended(call, 0) {
        return call.delegate();
    }
    let number = call.float(0)?;
    if call.has(1) {
        return round_to_place(call);
    }
    let whole = number.trunc();
    let away: f64 = 1.0;
    rounded(call, if (number - whole).abs() >= 0.5 { whole + away.copysign(number) } else { whole })
}

/// One of the arguments as the result, which is a `Float` if any of them is.
fn chosen(call: &Call<'_>, number: Value) -> Outcome {
    for index in 0..call.given() {
        if number.tag() == Tag::Int && call.get(index).tag() == Tag::Float {
            if call.order_of_numbers(&number, &number.clone().widened()) != EQUAL {
                return call
                    .refuse(&format!("no Float holds {}", call.number_text(&number)?.as_text()));
            }
            return Ok(number.widened());
        }
    }
    Ok(number)
}

/// The first of the arguments that no other is on this `side` of.
fn extreme(call: &Call<'_>, side: i32) -> Outcome {
    let mut best = call.get(0);
    for index in 0..call.given() {
        let next = call.get(index);
        let is_nan = !is_extended(call, index) && call.float(index)?.is_nan();
        if index > 0 && call.plain_order(&next, &best)? == side || is_nan {
            best = next;
        }
    }
    chosen(call, best)
}

fn clamp(call: &Call<'_>) -> Outcome {
    for index in 0..3 {
        if !is_extended(call, index) {
            call.float(index)?;
        }
    }
    let bounds = call.plain_order(&call.get(1), &call.get(2))?;
    if bounds == GREATER {
        return call.refuse("the low bound is above the high one");
    }
    if bounds == 0 {
        return Ok((call.float(1)? + call.float(2)?).into());
    }
    if call.plain_order(&call.get(0), &call.get(1))? == LESS {
        return chosen(call, call.get(1));
    }
    let is_high = call.plain_order(&call.get(0), &call.get(2))? == GREATER;
    chosen(call, call.get(if is_high { 2 } else { 0 }))
}

fn range(call: &Call<'_>) -> Outcome {
    let start = call.int(0)?;
    let end = call.int(1)?;
    let mut numbers = call.list(if end > start { end.wrapping_sub(start) } else { 0 })?;
    for number in start..end {
        numbers.push(if call.floats_only() { (number as f64).into() } else { number.into() })?;
    }
    call.spend(numbers.count())?;
    call.listed(numbers)
}
