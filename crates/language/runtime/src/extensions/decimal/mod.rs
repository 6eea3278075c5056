//! `Decimal`, for money and all else that must add up as it does on paper.

mod number;

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Extension, Fallible, Kind, NEGATE, Operand, Operator, boxed, operators, quoted};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

pub use number::Decimal;
use number::{MAX_PLACES, MAX_WHOLE_DIGITS, Rounding};

const ADVICE: &str = "convert one of them, with `Decimal(x)` or `float(x)`";

pub static KIND: Kind = Kind {
    name: Decimal::NAME,
    parse: |text| Decimal::parse(text).map(boxed),
    ordered_with: &["Decimal", "Int"],
    operators: operators! {
        Decimal, "*", Decimal => Decimal: Decimal::multiply;
        Decimal, "+", Decimal => Decimal: Decimal::add;
        Decimal, "-", Decimal => Decimal: Decimal::subtract;
        Decimal, "/", Decimal => Decimal: Decimal::divide;
        Decimal, "%", Decimal => Decimal: Decimal::remainder;
        Decimal, "**", Decimal => Decimal: |base, exponent| {
            base.power(exponent.as_whole().ok_or("the exponent of a Decimal must be whole")?)
        };
        Decimal, NEGATE, () => Decimal: |it, ()| it.negated();
    },
    natives: ALL,
};

natives! {
    "" () {
        /// The decimal of a text, an integer, or the digits that a float prints with.
        "Decimal": "(value: String | Int | Float | Decimal) -> Decimal" => convert,
    }
    "Decimal" () {
        /// It with just so many places, by default none; -2 rounds to hundreds. By default, halves go away
        /// from zero. So does all under `up`, and `down` goes toward zero.
        "round": r#"(places: Int?, mode: ("halfUp" | "halfEven" | "up" | "down" | "ceiling" | "floor")?) -> Decimal"# => |call| call.give(Ok(rounded(call)?)),
        /// Its text with so many places, rounded half up.
        "toFixed": "(places: Int) -> String" => |call| call.unit.string(rounded(call)?.to_string()),
        /// Rounds down.
        "floor": "() -> Int" => |call| whole(call, Rounding::Floor),
        /// Rounds up.
        "ceil": "() -> Int" => |call| whole(call, Rounding::Ceiling),
        /// It without its fraction.
        "int": "() -> Int" => |call| whole(call, Rounding::Down),
        /// The nearest float.
        "float": "() -> Float" => |call| call.parse_float(&call.operand::<Decimal>(0)?.to_string()),
        /// Its size.
        "abs": "() -> Decimal" => |call| match call.operand::<Decimal>(0)? {
            it if it.compare(&0.into()).is_lt() => call.give(it.negated()),
            _ => Ok(call.get(0)),
        },
        /// How many digits it has after the point.
        "places": "Int" => |call| Ok(Value::Int(call.operand::<Decimal>(0)?.places().into())),
        /// Its digits, with all its places.
        "toString": "() -> String" => super::to_string,
    }
}

impl Operand for Decimal {
    const NAME: &'static str = "Decimal";

    #[inline]
    fn of(value: &Value) -> Option<Cow<'_, Self>> {
        match *value {
            Value::Int(whole) => Some(Cow::Owned(whole.into())),
            _ => value.downcast().map(Cow::Borrowed),
        }
    }
}

impl Extension for Decimal {
    fn type_name(&self) -> &'static str {
        Self::NAME
    }

    fn operators(&self) -> &'static [Operator] {
        KIND.operators
    }

    fn order(&self, other: &Value) -> Option<Fallible<Ordering>> {
        match other {
            Value::Float(_) => {
                Some(Err(format!("a Decimal and a Float cannot be compared: {ADVICE}")))
            }
            _ => Some(Ok(self.compare(&*Self::of(other)?))),
        }
    }

    fn is_true(&self) -> bool {
        !self.is_zero()
    }

    fn to_json(&self) -> Option<String> {
        None
    }

    fn advice(&self, other: &Value) -> Option<&'static str> {
        matches!(other, Value::Float(_)).then_some(ADVICE)
    }

    fn bytes(&self) -> usize {
        self.heap_bytes()
    }
}

fn convert(call: &Call<'_>) -> Outcome {
    match (call.get(0), call.get(0).as_str()) {
        (_, Some(text)) => {
            call.spend_bytes(text.len() as i32).and_then(|()| call.give(Decimal::parse(text)))
        }
        (Value::Float(bits), _) => call.give(Decimal::parse(&f64::from_bits(bits).to_string())),
        (Value::Int(whole), _) => call.give(Ok(Decimal::from(whole))),
        (same, _) if same.downcast::<Decimal>().is_some() => Ok(same),
        _ => call.wrong(0, "a String or a number"),
    }
}

fn rounded(call: &Call<'_>) -> Outcome<Decimal> {
    let places = if call.has(1) { call.int(1)? } else { 0 };
    if !(-i64::from(MAX_WHOLE_DIGITS)..=MAX_PLACES.into()).contains(&places) {
        return call.refuse(&format!("there can be -{MAX_WHOLE_DIGITS} to {MAX_PLACES} places"));
    }
    let rounding = match if call.has(2) { call.text(2)? } else { "halfUp" } {
        "halfUp" => Rounding::HalfUp,
        "halfEven" => Rounding::HalfEven,
        "up" => Rounding::Up,
        "down" => Rounding::Down,
        "ceiling" => Rounding::Ceiling,
        "floor" => Rounding::Floor,
        other => {
            let modes = "halfUp, halfEven, up, down, ceiling and floor";
            return call.refuse(&format!("there is no mode {}: there are {modes}", quoted(other)));
        }
    };
    call.operand::<Decimal>(0)?.round(places as i32, rounding).or_else(|why| call.refuse(&why))
}

fn whole(call: &Call<'_>, rounding: Rounding) -> Outcome {
    let number = call.operand::<Decimal>(0)?;
    let whole = number.round(0, rounding).ok().and_then(|it| it.as_whole());
    whole.map_or_else(|| call.refuse(&format!("no Int holds {number}")), |it| call.exact(it))
}
