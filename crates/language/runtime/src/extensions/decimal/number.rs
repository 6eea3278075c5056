//! Decimal numbers: an integer, and how many of its digits stand after the point.
//!
//! The libraries of a fixed width round sums and products silently once those outgrow it, and cannot
//! hold 28 digits of `1 / 300`. Here most numbers are one word, and the rest grow.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;

use crate::extensions::{Fallible, quoted};

pub const MAX_WHOLE_DIGITS: u32 = 28;
pub const MAX_PLACES: u32 = 1_000;
const QUOTIENT_DIGITS: i64 = 28;
const DIVISION_BY_ZERO: &str = "division by zero";

#[derive(Clone, Debug)]
pub struct Decimal {
    digits: Digits,
    places: u32,
}

#[derive(Clone, Debug)]
enum Digits {
    Small(i64),
    Large(Box<BigInt>),
}

#[derive(Clone, Copy)]
pub enum Rounding {
    HalfUp,
    HalfEven,
    Up,
    Down,
    Ceiling,
    Floor,
}

fn ten_to(power: u32) -> BigInt {
    10_u128.checked_pow(power).map_or_else(|| BigInt::from(10).pow(power), BigInt::from)
}

fn count_digits(number: &BigInt) -> i64 {
    let small = u128::try_from(number.magnitude())
        .map(|it| it.checked_ilog10().map_or(1, |it| it + 1).into());
    small.unwrap_or_else(|_| number.magnitude().to_string().len() as i64)
}

fn overflow() -> String {
    format!("decimal overflow: the limit is {MAX_WHOLE_DIGITS} digits before the point")
}

fn too_many_places() -> String {
    format!("decimal overflow: the limit is {MAX_PLACES} digits after the point, so round it first")
}

/// The digits and the places of a number, with halves to even.
fn significant(mut digits: BigInt, mut places: i64, kept: i64) -> (BigInt, i64) {
    // A carry makes one digit too many again.
    while let extra @ 1.. = count_digits(&digits) - kept {
        (digits, places) =
            (Rounding::HalfEven.divide(&digits, &ten_to(extra as u32)), places - extra);
    }
    (digits, places)
}

/// `ideal` is the places of the dividend less those of the divisor.
fn quotient(dividend: BigInt, divisor: BigInt, ideal: i64) -> Fallible<Decimal> {
    let shift = count_digits(&divisor) - count_digits(&dividend) + QUOTIENT_DIGITS + 1;
    let (mut digits, rest) =
        (dividend * ten_to(shift.max(0) as u32)).div_rem(&(divisor * ten_to(-shift.min(0) as u32)));
    let mut places = ideal + shift;
    if rest != BigInt::ZERO {
        // One more digit stands for all that was cut off, so that this is no tie.
        let away = if digits < BigInt::ZERO { -1 } else { 1 };
        (digits, places) = (digits * 10 + away, places + 1);
    }
    while places > ideal && digits.is_multiple_of(&10.into()) {
        (digits, places) = (digits / 10, places - 1);
    }
    let (digits, places) = significant(digits, places, QUOTIENT_DIGITS);
    Decimal::new(digits, places)
}

impl Rounding {
    /// The divisor is positive.
    fn divide<T: Integer + Clone>(self, dividend: &T, divisor: &T) -> T {
        let (floor, rest) = dividend.div_mod_floor(divisor);
        let (half, is_positive) = (rest.cmp(&(divisor.clone() - rest.clone())), floor >= T::zero());
        let goes_up = match self {
            Self::HalfUp => half.is_gt() || half.is_eq() && is_positive,
            Self::HalfEven => half.is_gt() || half.is_eq() && floor.is_odd(),
            Self::Up => is_positive,
            Self::Down => !is_positive,
            Self::Ceiling => true,
            Self::Floor => false,
        };
        if goes_up && !rest.is_zero() { floor + T::one() } else { floor }
    }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Self { digits: Digits::Small(whole), places: 0 }
    }
}

impl Decimal {
    /// Negative `places` are zeros before the point.
    fn new(digits: BigInt, places: i64) -> Fallible<Self> {
        if digits == BigInt::ZERO && places < 0 {
            return Ok(0.into());
        }
        if places < -i64::from(MAX_WHOLE_DIGITS) {
            return Err(overflow());
        }
        if places > MAX_PLACES.into() {
            return Err(too_many_places());
        }
        let (digits, places) = (digits * ten_to(-places.min(0) as u32), places.max(0) as u32);
        let digits = match i64::try_from(&digits) {
            Ok(small) => Digits::Small(small),
            Err(_) if digits.magnitude() < ten_to(MAX_WHOLE_DIGITS + places).magnitude() => {
                Digits::Large(digits.into())
            }
            Err(_) => return Err(overflow()),
        };
        Ok(Self { digits, places })
    }

    #[inline]
    fn small(digits: i64, places: u32) -> Option<Self> {
        (places <= MAX_PLACES).then_some(Self { digits: Digits::Small(digits), places })
    }

    /// A sign, digits with at most one point, and an exponent. A `_` between digits means nothing.
    pub fn parse(text: &str) -> Fallible<Self> {
        if let Some(short) = Self::parse_short(text) {
            return Ok(short);
        }
        let wrong = || format!("{} is not a decimal number", quoted(text));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let size = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
        let is_digits = |run: &str| !run.is_empty() && run.bytes().all(|it| it.is_ascii_digit());
        let mut parts = [whole, fraction].into_iter().filter(|it| !it.is_empty()).peekable();
        if parts.peek().is_none() || !parts.flat_map(|it| it.split('_')).all(is_digits) {
            return Err(wrong());
        }
        let exponent: i32 = exponent.parse().map_err(|_| wrong())?;
        let (whole, fraction) = (whole.replace('_', ""), fraction.replace('_', ""));
        let places = fraction.len() as i64 - i64::from(exponent);
        let digits = format!("{whole}{fraction}");
        let digits = digits.trim_start_matches('0');
        if digits.len() > (MAX_WHOLE_DIGITS + MAX_PLACES) as usize {
            return Err(if places > MAX_PLACES.into() { too_many_places() } else { overflow() });
        }
        let size: BigInt = digits.parse().unwrap_or_default();
        Self::new(if text.starts_with('-') { -size } else { size }, places)
    }

    fn parse_short(text: &str) -> Option<Self> {
        let (mut digits, mut point) = (0, None);
        for (at, byte) in text.bytes().enumerate().take(19) {
            match byte {
                b'0'..=b'9' if at < 18 => digits = 10 * digits + i64::from(byte - b'0'),
                b'.' if at > 0 && at < 18 && point.is_none() => point = Some(at + 1),
                _ => return None,
            }
        }
        let places = text.len() - point.unwrap_or(text.len());
        Self::small(digits, places as u32).filter(|_| !text.is_empty())
    }

    fn as_small(&self) -> Option<i64> {
        if let Digits::Small(digits) = self.digits { Some(digits) } else { None }
    }

    fn as_large(&self) -> BigInt {
        match &self.digits {
            &Digits::Small(digits) => digits.into(),
            Digits::Large(digits) => (**digits).clone(),
        }
    }

    /// The digits of both with as many places, and that count.
    #[inline]
    fn aligned_small(&self, other: &Self) -> Option<(i64, i64, u32)> {
        let places = self.places.max(other.places);
        let scaled =
            |it: &Self| it.as_small()?.checked_mul(10_i64.checked_pow(places - it.places)?);
        Some((scaled(self)?, scaled(other)?, places))
    }

    fn aligned(&self, other: &Self) -> (BigInt, BigInt, i64) {
        let places = self.places.max(other.places);
        let scaled = |it: &Self| it.as_large() * ten_to(places - it.places);
        (scaled(self), scaled(other), places.into())
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        on_small: fn(i64, i64) -> Option<i64>,
        on_large: fn(BigInt, BigInt) -> BigInt,
    ) -> Fallible<Self> {
        let small = self.aligned_small(other);
        if let Some(result) = small.and_then(|it| Self::small(on_small(it.0, it.1)?, it.2)) {
            return Ok(result);
        }
        let (left, right, places) = self.aligned(other);
        Self::new(on_large(left, right), places)
    }

    pub fn add(&self, other: &Self) -> Fallible<Self> {
        self.combine(other, i64::checked_add, |left, right| left + right)
    }

    pub fn subtract(&self, other: &Self) -> Fallible<Self> {
        self.combine(other, i64::checked_sub, |left, right| left - right)
    }

    /// It has the sign of the left side.
    pub fn remainder(&self, other: &Self) -> Fallible<Self> {
        if other.is_zero() {
            return Err(DIVISION_BY_ZERO.into());
        }
        self.combine(other, i64::checked_rem, |left, right| left % right)
    }

    pub fn multiply(&self, other: &Self) -> Fallible<Self> {
        let places = self.places + other.places;
        let small = || Self::small(self.as_small()?.checked_mul(other.as_small()?)?, places);
        small().map_or_else(|| Self::new(self.as_large() * other.as_large(), places.into()), Ok)
    }

    /// As in the General Decimal Arithmetic: 28 digits, halves to even. An exact quotient has the
    /// places of the dividend less those of the divisor, or as few more as it needs.
    pub fn divide(&self, other: &Self) -> Fallible<Self> {
        if other.is_zero() {
            return Err(DIVISION_BY_ZERO.into());
        }
        if let Some(quotient) = self.divide_exactly(other) {
            return Ok(quotient);
        }
        let (dividend, divisor) = (self.as_large(), other.as_large());
        quotient(dividend, divisor, i64::from(self.places) - i64::from(other.places))
    }

    fn divide_exactly(&self, other: &Self) -> Option<Self> {
        let (mut dividend, divisor) = (self.as_small()?, other.as_small()?);
        let mut places = self.places.checked_sub(other.places)?;
        while dividend.checked_rem(divisor)? != 0 {
            (dividend, places) = (dividend.checked_mul(10)?, places + 1);
        }
        Self::small(dividend / divisor, places)
    }

    /// It has the digits of a quotient, since the exact ones grow with each period of interest.
    pub fn power(&self, exponent: i64) -> Fallible<Self> {
        // The error of each square doubles with the next, 63 times at most.
        const WORKING_DIGITS: i64 = 3 * QUOTIENT_DIGITS;
        const FARTHEST: i64 = 4 * MAX_PLACES as i64;
        let times = |left: &(BigInt, i64), right: &(BigInt, i64)| match significant(
            &left.0 * &right.0,
            left.1 + right.1,
            WORKING_DIGITS,
        ) {
            product if product.1.abs() <= FARTHEST => Ok(product),
            (_, places) if (places < 0) == (exponent > 0) => Err(overflow()),
            _ => Err(too_many_places()),
        };
        let (mut result, mut base) = ((BigInt::from(1), 0), (self.as_large(), self.places.into()));
        let mut rest = exponent.unsigned_abs();
        while rest > 0 {
            result = if rest.is_odd() { times(&result, &base)? } else { result };
            rest /= 2;
            base = if rest > 0 { times(&base, &base)? } else { base };
        }
        match result {
            _ if exponent < 0 && self.is_zero() => Err(DIVISION_BY_ZERO.into()),
            _ if exponent > 0 && self.is_zero() => Ok(Self::from(0)),
            (digits, places) if exponent < 0 => quotient(1.into(), digits, -places),
            (digits, places) => {
                let (digits, places) = significant(digits, places, QUOTIENT_DIGITS);
                Self::new(digits, places)
            }
        }
    }

    pub fn negated(&self) -> Fallible<Self> {
        Self::from(0).subtract(self)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if let Some((left, right, _)) = self.aligned_small(other) {
            return left.cmp(&right);
        }
        let (left, right, _) = self.aligned(other);
        left.cmp(&right)
    }

    /// The result has just so many places, or with a negative count, none.
    pub fn round(&self, places: i32, rounding: Rounding) -> Fallible<Self> {
        let dropped = self.places as i32 - places;
        let small = || {
            let (digits, unit) = (self.as_small()?, 10_i64.checked_pow(dropped.unsigned_abs())?);
            let digits = if dropped > 0 {
                rounding.divide(&digits, &unit)
            } else {
                digits.checked_mul(unit)?
            };
            Self::small(digits, places.try_into().ok()?)
        };
        if let Some(rounded) = small() {
            return Ok(rounded);
        }
        let padded = self.as_large() * ten_to(-dropped.min(0) as u32);
        Self::new(rounding.divide(&padded, &ten_to(dropped.max(0) as u32)), places.into())
    }

    pub fn is_zero(&self) -> bool {
        self.as_small() == Some(0)
    }

    /// The same number, if an `Int` holds it.
    pub fn as_whole(&self) -> Option<i64> {
        let whole = self.round(0, Rounding::Down).ok()?;
        whole.as_small().filter(|_| whole.compare(self).is_eq())
    }

    pub fn places(&self) -> u32 {
        self.places
    }

    pub fn heap_bytes(&self) -> usize {
        if let Digits::Large(digits) = &self.digits { 40 + digits.bits() as usize / 8 } else { 0 }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = itoa::Buffer::new();
        let text = match &self.digits {
            &Digits::Small(digits) => buffer.format(digits),
            Digits::Large(digits) => &digits.to_string(),
        };
        let (sign, size) = text.split_at(usize::from(text.starts_with('-')));
        let places = self.places as usize;
        match size.split_at(size.len().saturating_sub(places)) {
            (whole, "") => [sign, whole].into_iter().try_for_each(|it| formatter.write_str(it)),
            ("", fraction) => write!(formatter, "{sign}0.{fraction:0>places$}"),
            (whole, fraction) => {
                [sign, whole, ".", fraction].into_iter().try_for_each(|it| formatter.write_str(it))
            }
        }
    }
}
