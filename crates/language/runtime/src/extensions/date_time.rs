//! `DateTime`: an instant, with the zone in which it is seen.
//!
//! The rules of the zones are part of the build, so that a run is the same on every system.

use std::cmp::Ordering;
use std::fmt;

use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime, civil};

use super::date::{Date, OUT_OF_RANGE, shifted};
use super::duration::Duration;
use super::{Extension, Fallible, Kind, Operand, Operator, boxed, operators, quoted};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

#[derive(Clone)]
pub struct DateTime(ZonedDateTime);

pub static KIND: Kind = Kind {
    name: DateTime::NAME,
    parse: |text| parse(text, None).map(boxed),
    ordered_with: &["DateTime"],
    operators: operators! {
        DateTime, "+", Duration => DateTime: DateTime::plus;
        Duration, "+", DateTime => DateTime: |duration, it| it.plus(duration);
        DateTime, "-", Duration => DateTime: |it, duration| it.plus(&duration.negated());
        DateTime, "-", DateTime => Duration: |later, earlier| {
            Duration::new(0, 0, later.0.duration_since(&earlier.0).as_nanos())
        };
    },
    natives: ALL,
};

natives! {
    "" () {
        /// The instant of a text such as `2026-03-29T01:30+01:00`, or the start of a date. The zone is a
        /// name such as `Europe/Paris`, or an offset. It is needed unless the text has one.
        "DateTime": "(value: String | Date, zone: String?) -> DateTime" => convert,
    }
    "" (Clock) {
        /// The instant by the host's clock, in a zone, by default UTC.
        "currentTime": "(zone: String?) -> DateTime" => |call| call.give(now(call)?.map(DateTime)),
    }
    "DateTime" () {
        /// Its date in its zone.
        "date": "Date" => |call| call.give(Ok(call.operand::<DateTime>(0)?.0.date())),
        /// Its year.
        "year": "Int" => |call| part(call, |it| it.year().into()),
        /// Its month, from 1.
        "month": "Int" => |call| part(call, |it| it.month().into()),
        /// Its day of the month, from 1.
        "day": "Int" => |call| part(call, |it| it.day().into()),
        /// From 1 for Monday to 7 for Sunday.
        "weekday": "Int" => |call| part(call, |it| it.weekday().to_monday_one_offset().into()),
        /// From 0 to 23.
        "hour": "Int" => |call| part(call, |it| it.hour().into()),
        /// From 0 to 59.
        "minute": "Int" => |call| part(call, |it| it.minute().into()),
        /// From 0 to 59.
        "second": "Int" => |call| part(call, |it| it.second().into()),
        /// The milliseconds since the start of 1970, as `now` counts them.
        "epochMilliseconds": "Int" => |call| part(call, |it| it.timestamp().as_millisecond()),
        /// The name of its zone, or else its offset.
        "zone": "String" => |call| {
            let own = &call.operand::<DateTime>(0)?.0;
            call.unit.string(own.time_zone().iana_name().map_or(own.strftime("%:z").to_string(), Into::into))
        },
        /// The same instant in another zone.
        "inZone": "(zone: String) -> DateTime" => |call| {
            let own = call.operand::<DateTime>(0)?;
            call.give(zone_named(call.text(1)?).map(|zone| DateTime(own.0.with_time_zone(zone))))
        },
        /// Its text in ISO 8601, with the name of its zone in brackets if it has one.
        "toString": "() -> String" => super::to_string,
    }
}

impl DateTime {
    /// Months and days go by the calendar and keep the time of day, and the rest is exact.
    fn plus(&self, duration: &Duration) -> Fallible<Self> {
        let mut moved = Ok(self.0.clone());
        if (duration.months, duration.days) != (0, 0) {
            let date = shifted(self.0.date(), duration.months, duration.days.into())?;
            moved = date.to_datetime(self.0.time()).to_zoned_datetime(self.0.time_zone().clone());
        }
        moved
            .and_then(|it| it.checked_add(duration.time))
            .map(Self)
            .map_err(|_| OUT_OF_RANGE.into())
    }
}

impl Operand for DateTime {
    const NAME: &'static str = "DateTime";
}

impl Extension for DateTime {
    fn type_name(&self) -> &'static str {
        Self::NAME
    }

    fn operators(&self) -> &'static [Operator] {
        KIND.operators
    }

    fn order(&self, other: &Value) -> Option<Fallible<Ordering>> {
        other.downcast().map(|other: &Self| Ok(self.0.cmp(&other.0)))
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.time_zone().iana_name() {
            Some("UTC") => self.0.timestamp().fmt(formatter),
            Some(_) => self.0.fmt(formatter),
            None => self.0.timestamp().display_with_offset(self.0.offset()).fmt(formatter),
        }
    }
}

/// The text of an instant has no seconds in its offset.
fn is_in_minutes(zone: &TimeZone) -> bool {
    zone.to_fixed_offset().ok().is_none_or(|it| it.seconds() % 60 == 0)
}

fn zone_named(name: &str) -> Fallible<TimeZone> {
    let zone = DateTimeParser::new().parse_time_zone(name).ok();
    // The library also reads the rules of POSIX, which no text of an instant could name.
    let zone = zone
        .filter(|it| it.iana_name().is_some() || name.starts_with(['+', '-']) && is_in_minutes(it));
    zone.ok_or_else(|| format!("there is no time zone {}", quoted(name)))
}

fn parse(text: &str, zone: Option<TimeZone>) -> Fallible<DateTime> {
    let wrong = |why: &dyn fmt::Display| format!("{} is not an instant: {why}", quoted(text));
    let pieces = Pieces::parse(text).map_err(|why| wrong(&why))?;
    let own = match (pieces.to_time_zone().map_err(|why| wrong(&why))?, pieces.to_numeric_offset())
    {
        (Some(_), Some(_)) => {
            text.parse().map_err(|_| wrong(&"its zone has another offset then"))?
        }
        (None, Some(offset)) => {
            let zone = if offset == Offset::UTC { TimeZone::UTC } else { TimeZone::fixed(offset) };
            local(pieces.date(), pieces.time(), zone)?
        }
        (named, None) => {
            let lacking = || wrong(&"it needs a `Z`, an offset or a zone");
            local(pieces.date(), pieces.time(), named.or(zone.clone()).ok_or_else(lacking)?)?
        }
    };
    if !is_in_minutes(own.time_zone()) {
        return Err(wrong(&"its offset must be in whole minutes"));
    }
    Ok(DateTime(zone.map_or(own.clone(), |zone| own.with_time_zone(zone))))
}

/// Of a time that the clocks show twice, it is the first. With no time, it is the start of the day.
fn local(date: Date, time: Option<civil::Time>, zone: TimeZone) -> Fallible<ZonedDateTime> {
    let shown = date.to_datetime(time.unwrap_or_default());
    let possible = zone.into_ambiguous_zoned_datetime(shown);
    if time.is_some() && matches!(possible.offset(), AmbiguousOffset::Gap { .. }) {
        let zone = possible.time_zone().iana_name().unwrap_or_default();
        return Err(format!("there is no {shown} in {zone}: the clocks skip it"));
    }
    possible.compatible().map_err(|_| OUT_OF_RANGE.into())
}

fn convert(call: &Call<'_>) -> Outcome {
    let zone = call.has(1).then(|| call.text(1)).transpose()?.map(zone_named).transpose();
    let text = match call.get(0).downcast::<Date>() {
        Some(date) => &date.to_string(),
        None => call.text(0)?,
    };
    call.give(zone.and_then(|zone| parse(text, zone)))
}

/// In the zone of the first argument.
pub fn now(call: &Call<'_>) -> Outcome<Fallible<ZonedDateTime>> {
    let zone = if call.has(0) { zone_named(call.text(0)?) } else { Ok(TimeZone::UTC) };
    let now = (crate::library::outside::clock(call).now)().as_nanos();
    let now = Timestamp::from_nanosecond(now as i128).map_err(|_| OUT_OF_RANGE.to_owned());
    Ok(zone.and_then(|zone| Ok(now?.to_zoned_datetime(zone))))
}

fn part(call: &Call<'_>, part: fn(&ZonedDateTime) -> i64) -> Outcome {
    Ok(Value::Int(part(&call.operand::<DateTime>(0)?.0)))
}

/// The time from the start of 1970 to an instant. With no zone, it is in UTC.
pub fn time_since_1970(text: &str) -> Fallible<std::time::Duration> {
    let since = parse(text, Some(TimeZone::UTC))?.0.timestamp().as_duration();
    since.try_into().map_err(|_| "a clock begins in 1970".into())
}
