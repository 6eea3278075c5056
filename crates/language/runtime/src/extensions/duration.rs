//! `Duration`: months, days and exact time. They are kept apart, since months differ in their days,
//! and days in their hours where clocks change.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use jiff::{SignedDuration, Span};

use super::{Extension, Fallible, Kind, NEGATE, Operand, Operator, boxed, operators, quoted};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

const SECOND: i128 = 1_000_000_000;
const HOUR: i128 = 3_600 * SECOND;
pub const DAY: i128 = 24 * HOUR;
/// No two dates are farther apart.
const MAX_YEARS: i128 = 19_998;

#[derive(Clone, Copy)]
pub struct Duration {
    pub months: i32,
    pub days: i32,
    pub time: SignedDuration,
}

pub static KIND: Kind = Kind {
    name: Duration::NAME,
    parse: |text| Duration::parse(text).map(boxed),
    ordered_with: &["Duration"],
    operators: operators! {
        Duration, "+", Duration => Duration: |left, right| left.plus(right, 1);
        Duration, "-", Duration => Duration: |left, right| left.plus(right, -1);
        Duration, "*", i64 => Duration: |it, &times| Duration::ZERO.plus(it, times);
        i64, "*", Duration => Duration: |&times, it| Duration::ZERO.plus(it, times);
        Duration, NEGATE, () => Duration: |it, ()| Duration::ZERO.plus(it, -1);
    },
    natives: ALL,
};

natives! {
    "" () {
        /// The duration of a text such as `P1Y2M`, `PT90M` or `3 days`.
        "Duration": "(text: String) -> Duration" => |call| call.give(Duration::parse(call.text(0)?)),
    }
    "Duration" () {
        /// Its whole years. It must be made only of years and months.
        "years": "Int" => |call| in_months(call, 12),
        /// Its whole months in all, in the same way.
        "months": "Int" => |call| in_months(call, 1),
        /// Its whole days in all, each of 24 hours. It must have no months.
        "days": "Int" => |call| in_time(call, DAY),
        /// Its whole hours in all, in the same way.
        "hours": "Int" => |call| in_time(call, HOUR),
        /// Its whole minutes in all.
        "minutes": "Int" => |call| in_time(call, 60 * SECOND),
        /// Its whole seconds in all.
        "seconds": "Int" => |call| in_time(call, SECOND),
        /// Its whole milliseconds in all.
        "milliseconds": "Int" => |call| in_time(call, SECOND / 1_000),
        /// Its text in ISO 8601.
        "toString": "() -> String" => super::to_string,
    }
}

impl Duration {
    const ZERO: Self = Self { months: 0, days: 0, time: SignedDuration::ZERO };

    pub fn new(months: i128, days: i128, nanoseconds: i128) -> Fallible<Self> {
        let most_days = MAX_YEARS * 365 + MAX_YEARS / 5;
        if months.abs() > 12 * MAX_YEARS || days.abs().max(nanoseconds.abs() / DAY) > most_days {
            return Err("the duration is too long: the limit is about 20,000 years".into());
        }
        let time =
            SignedDuration::new((nanoseconds / SECOND) as i64, (nanoseconds % SECOND) as i32);
        Ok(Self { months: months as i32, days: days as i32, time })
    }

    fn parse(text: &str) -> Fallible<Self> {
        let whole = text.parse::<Span>().map_err(|why| why.to_string()).and_then(Self::of_span);
        let wrong = |_| {
            format!("{} is not a duration: write it as in `P1M2DT3H` or `3 days`", quoted(text))
        };
        whole.or_else(|why| Self::parse_signed_parts(text).ok_or(why)).map_err(wrong)
    }

    /// Such as `P1M-1D`.
    fn parse_signed_parts(text: &str) -> Option<Self> {
        let (mut sum, mut head) = (Self::ZERO, "P");
        for part in text
            .strip_prefix('P')
            .filter(|it| it.contains('-'))?
            .split_inclusive(char::is_alphabetic)
        {
            if part == "T" {
                head = "PT";
                continue;
            }
            let (sign, size) = part.strip_prefix('-').map_or((1, part), |size| (-1, size));
            sum =
                sum.plus(&Self::of_span(format!("{head}{size}").parse().ok()?).ok()?, sign).ok()?;
        }
        Some(sum)
    }

    fn of_span(span: Span) -> Fallible<Self> {
        let time = [
            (span.get_hours().into(), HOUR),
            (span.get_minutes(), 60 * SECOND),
            (span.get_seconds(), SECOND),
            (span.get_milliseconds(), 1_000_000),
            (span.get_microseconds(), 1_000),
            (span.get_nanoseconds(), 1),
        ];
        Self::new(
            12 * i128::from(span.get_years()) + i128::from(span.get_months()),
            7 * i128::from(span.get_weeks()) + i128::from(span.get_days()),
            time.into_iter().map(|(count, unit): (i64, _)| i128::from(count) * unit).sum(),
        )
    }

    /// It with the other added so many times.
    pub fn plus(&self, other: &Self, times: i64) -> Fallible<Self> {
        let sum = |own: i128, other: i128| own.saturating_add(other.saturating_mul(times.into()));
        let bounded = |own, other| sum(own, other).max(-i128::MAX);
        Self::new(
            bounded(self.months.into(), other.months.into()),
            bounded(self.days.into(), other.days.into()),
            bounded(self.time.as_nanos(), other.time.as_nanos()),
        )
    }

    pub fn negated(&self) -> Self {
        Self { months: -self.months, days: -self.days, time: -self.time }
    }

    /// All but its months.
    pub fn nanoseconds(&self) -> i128 {
        i128::from(self.days) * DAY + self.time.as_nanos()
    }
}

impl Operand for Duration {
    const NAME: &'static str = "Duration";

    /// The sum of no durations is 0.
    fn of(value: &Value) -> Option<Cow<'_, Self>> {
        if value.as_whole() == Some(0) {
            Some(Cow::Owned(Self::ZERO))
        } else {
            value.downcast().map(Cow::Borrowed)
        }
    }
}

impl Extension for Duration {
    fn type_name(&self) -> &'static str {
        Self::NAME
    }

    fn operators(&self) -> &'static [Operator] {
        KIND.operators
    }

    /// Months stand in an order with days only if that is the same from every date.
    fn order(&self, other: &Value) -> Option<Fallible<Ordering>> {
        let other = *Self::of(other)?;
        let (months, rest) =
            (i128::from(self.months - other.months), self.nanoseconds() - other.nanoseconds());
        let order = |year: i128, month: i128| {
            ((months / 12 * year + months % 12 * month) * DAY + rest).cmp(&0)
        };
        let why = || {
            format!(
                "how {self} compares to {other} depends on the date: add each to one, and compare those"
            )
        };
        Some(Some(order(365, 28)).filter(|&it| it == order(366, 31)).ok_or_else(why))
    }

    fn equals(&self, other: &Value) -> Fallible<bool> {
        Ok(self.order(other) == Some(Ok(Ordering::Equal)))
    }

    fn is_true(&self) -> bool {
        self.months != 0 || self.nanoseconds() != 0
    }
}

/// If its parts differ in sign, each has its own.
impl fmt::Display for Duration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.months.into(), self.days.into(), self.time.as_nanos()];
        let sign = if parts.iter().all(|&it| it <= 0) && parts != [0; 3] { -1 } else { 1 };
        let [months, days, time] = parts.map(|it: i128| it * sign);
        let part =
            |count: i128, unit| if count == 0 { String::new() } else { format!("{count}{unit}") };
        let (calendar, rest) = (
            part(months / 12, 'Y') + &part(months % 12, 'M') + &part(days, 'D'),
            time % (60 * SECOND),
        );
        write!(formatter, "{}P{calendar}", if sign < 0 { "-" } else { "" })?;
        if time != 0 || calendar.is_empty() {
            write!(
                formatter,
                "T{}{}",
                part(time / HOUR, 'H'),
                part(time % HOUR / (60 * SECOND), 'M')
            )?;
        }
        if rest == 0 && parts != [0; 3] {
            return Ok(());
        }
        let seconds = format!("{}.{:09}", rest.abs() / SECOND, rest.abs() % SECOND);
        let seconds = seconds.trim_end_matches('0').trim_end_matches('.');
        write!(formatter, "{}{seconds}S", if rest < 0 { "-" } else { "" })
    }
}

fn in_months(call: &Call<'_>, unit: i32) -> Outcome {
    match *call.operand::<Duration>(0)? {
        it if it.nanoseconds() == 0 => Ok((it.months / unit).into()),
        it => call.refuse(&format!(
            "the months in {it} depend on the date: use `monthsUntil` or `yearsUntil`"
        )),
    }
}

fn in_time(call: &Call<'_>, unit: i128) -> Outcome {
    match *call.operand::<Duration>(0)? {
        it if it.months == 0 => Ok(Value::Int((it.nanoseconds() / unit) as i64)),
        it => call.refuse(&format!(
            "the length of {it} depends on the date: add it to one, and subtract that"
        )),
    }
}
