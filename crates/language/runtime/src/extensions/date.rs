//! `Date`: a day of the calendar, with no time and no zone.

use std::cmp::Ordering;

use jiff::Span;
pub use jiff::civil::Date;

use super::duration::{DAY, Duration};
use super::{Extension, Fallible, Kind, Operand, Operator, boxed, date_time, operators, quoted};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

pub const OUT_OF_RANGE: &str = "the date is out of range: years run from -9999 to 9999";

pub static KIND: Kind = Kind {
    name: Date::NAME,
    parse: |text| parse(text).map(boxed),
    ordered_with: &["Date"],
    operators: operators! {
        Date, "+", Duration => Date: |&date, duration| plus(date, duration);
        Duration, "+", Date => Date: |duration, &date| plus(date, duration);
        Date, "-", Duration => Date: |&date, duration| plus(date, &duration.negated());
        Date, "-", Date => Duration: |later, &earlier| {
            Duration::new(0, (later.duration_since(earlier).as_hours() / 24).into(), 0)
        };
    },
    natives: ALL,
};

natives! {
    "" () {
        /// The date of a text such as `2026-12-31`, or of a year, a month and a day.
        "Date": "(textOrYear: String | Int, month: Int?, day: Int?) -> Date" => |call| match call.given() {
            1 => call.give(parse(call.text(0)?)),
            _ => call.give(of_parts([call.int(0)?, call.int(1)?, call.int(2)?])),
        },
    }
    "" (Clock) {
        /// The date by the host's clock, in a zone such as `Europe/Paris`, by default UTC.
        "today": "(zone: String?) -> Date" => |call| call.give(date_time::now(call)?.map(|it| it.date())),
    }
    "Date" () {
        /// Its year.
        "year": "Int" => |call| part(call, Date::year),
        /// Its month, from 1.
        "month": "Int" => |call| part(call, Date::month),
        /// Its day of the month, from 1.
        "day": "Int" => |call| part(call, Date::day),
        /// From 1 for Monday to 7 for Sunday.
        "weekday": "Int" => |call| part(call, |it| it.weekday().to_monday_one_offset()),
        /// From 1 for January 1.
        "dayOfYear": "Int" => |call| part(call, Date::day_of_year),
        /// How many days its month has.
        "daysInMonth": "Int" => |call| part(call, Date::days_in_month),
        /// The first day of its month.
        "startOfMonth": "Date" => |call| call.give(Ok(call.operand::<Date>(0)?.first_of_month())),
        /// The last day of its month.
        "endOfMonth": "Date" => |call| call.give(Ok(call.operand::<Date>(0)?.last_of_month())),
        /// How many months can be added to it without passing the other date. For an earlier one, it is
        /// the negative of the count from there.
        "monthsUntil": "(other: Date) -> Int" => |call| months_until(call).map(Value::from),
        /// The same for years, as an age is counted.
        "yearsUntil": "(other: Date) -> Int" => |call| Ok((months_until(call)? / 12).into()),
        /// Its text in ISO 8601.
        "toString": "() -> String" => super::to_string,
    }
}

impl Operand for Date {
    const NAME: &'static str = "Date";
}

impl Extension for Date {
    fn type_name(&self) -> &'static str {
        Self::NAME
    }

    fn operators(&self) -> &'static [Operator] {
        KIND.operators
    }

    fn order(&self, other: &Value) -> Option<Fallible<Ordering>> {
        other.downcast().map(|other| Ok(self.cmp(other)))
    }
}

fn parse(text: &str) -> Fallible<Date> {
    if let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes()
        && let Some(date) = usual_date(text.as_bytes())
    {
        return Ok(date);
    }
    // The library would also take a time, and drop it.
    let is_plain = text.bytes().all(|it| it.is_ascii_digit() || it == b'-' || it == b'+');
    if let Some(date) = text.parse().ok().filter(|_| is_plain) {
        return Ok(date);
    }
    let parts: Vec<Option<i64>> = text.splitn(4, '-').map(|it| it.parse().ok()).collect();
    match parts[..] {
        [Some(year), Some(month), Some(day)]
            if let Err(why) = of_parts([year, month, day])
                && year > 31 =>
        {
            Err(why)
        }
        _ => Err(format!("{} is not a date: write it as in `2026-12-31`", quoted(text))),
    }
}

/// Facts have many of these.
fn usual_date(bytes: &[u8]) -> Option<Date> {
    let digit =
        |sum: i16, byte: &u8| byte.is_ascii_digit().then(|| 10 * sum + i16::from(byte - b'0'));
    let [year, month, day] = [0..4, 5..7, 8..10].map(|part| bytes[part].iter().try_fold(0, digit));
    Date::new(year?, month? as i8, day? as i8).ok()
}

fn of_parts([year, month, day]: [i64; 3]) -> Fallible<Date> {
    let why = |why: String| format!("there is no date {year:04}-{month:02}-{day:02}: {why}");
    if !(1..=12).contains(&month) {
        return Err(why("a year has 12 months".into()));
    }
    let first = year.try_into().ok().and_then(|year| Date::new(year, month as i8, 1).ok());
    let first = first.ok_or(OUT_OF_RANGE)?;
    let date = day.try_into().ok().and_then(|day| Date::new(first.year(), first.month(), day).ok());
    date.ok_or_else(|| why(format!("that month has {} days", first.days_in_month())))
}

/// The months come first, and a day that the month lacks becomes its last.
pub fn shifted(date: Date, months: i32, days: i64) -> Fallible<Date> {
    let shift = || {
        let date =
            if months == 0 { date } else { date.checked_add(Span::new().try_months(months)?)? };
        date.checked_add(Span::new().try_days(days)?)
    };
    shift().map_err(|_| OUT_OF_RANGE.into())
}

fn plus(date: Date, duration: &Duration) -> Fallible<Date> {
    if duration.nanoseconds() % DAY != 0 {
        return Err(format!(
            "a Date has no time of day for {duration}: use `DateTime(date, zone)`"
        ));
    }
    shifted(date, duration.months, (duration.nanoseconds() / DAY) as i64)
}

fn part<T: Into<i64>>(call: &Call<'_>, part: fn(Date) -> T) -> Outcome {
    Ok(Value::Int(part(*call.operand::<Date>(0)?).into()))
}

fn months_until(call: &Call<'_>) -> Outcome<i32> {
    let (own, other) = (*call.operand::<Date>(0)?, *call.operand::<Date>(1)?);
    let (start, end) = (own.min(other), own.max(other));
    let month = |date: Date| 12 * i32::from(date.year()) + i32::from(date.month());
    let is_short = start.day().min(end.days_in_month()) > end.day();
    Ok((month(end) - month(start) - i32::from(is_short)) * if own > other { -1 } else { 1 })
}
