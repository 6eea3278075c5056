//! The rules that read bytes.

use std::fmt;

use langyard_syntax::cpu::{MAX_SCANNED_RANGES, scan};

use crate::{Expected, Miss, NotAt, Outcome, Rule, Seq, Star, State};

/// A state whose input is bytes, which the rules for characters read as UTF-8.
pub trait Text: State {
    /// What has not been taken.
    fn rest(&self) -> &[u8];

    /// Takes so many bytes of that.
    fn take(&mut self, bytes: usize);
}

/// One character, or with two, any from the first to the last.
pub struct Char<const FIRST: char, const LAST: char = FIRST>;
/// One character of a set, which `one_of!` and `none_of!` write.
pub struct Set<const ASCII: u128, const HAS_ALL_OTHERS: bool>;
/// The rule, unless a letter, a digit or `_` of ASCII follows.
pub type Word<R> = Seq<(R, NotAt<Set<{ pack_set("0-9A-Z_a-z") }, false>>)>;

/// One space, tab or line break.
pub type Blank = Set<{ pack_set(" \t\r\n") }, false>;
/// Any number of those.
pub type Blanks = Star<Blank>;
/// One letter of ASCII.
pub type Letter = Set<{ pack_set("A-Za-z") }, false>;
/// One of `0` to `9`.
pub type Digit = Set<{ pack_set("0-9") }, false>;
/// One digit, or one of `a` to `f` in either case.
pub type HexDigit = Set<{ pack_set("0-9A-Fa-f") }, false>;
/// One letter or digit of ASCII.
pub type Alphanumeric = Set<{ pack_set("0-9A-Za-z") }, false>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Range(char, char),
    Literal(&'static [u8]),
    Set(u128, bool),
    More,
    End,
}

/// The 16 bytes of a text that have this number. A type can hold no string, but it can hold these.
#[doc(hidden)]
pub const fn pack_literal(text: &str, part: usize) -> u128 {
    assert!(
        !text.is_empty() && text.len() <= 256,
        "a literal has 1 to 256 bytes: use a `Seq` of several"
    );
    let (mut bytes, mut index) = ([0; 16], 0);
    while index < 16 && 16 * part + index < text.len() {
        bytes[index] = text.as_bytes()[16 * part + index];
        index += 1;
    }
    u128::from_le_bytes(bytes)
}

#[doc(hidden)]
pub const fn pack_set(members: &str) -> u128 {
    assert!(members.is_ascii(), "a set lists only ASCII: use `Char` for other characters");
    let (mut rest, mut bits) = (members.as_bytes(), 0);
    while let [first, b'-', last, after @ ..] | [first @ last, after @ ..] = rest {
        assert!(*first <= *last, "the ends of a range are in the wrong order");
        bits |= u128::MAX << *first & u128::MAX >> (127 - *last);
        rest = after;
    }
    bits
}

/// The first character, with its length. A byte that begins none stands for U+FFFD.
#[inline]
pub fn first_character(bytes: &[u8]) -> Option<(char, usize)> {
    let first = bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next();
    Some(first.map_or((char::REPLACEMENT_CHARACTER, 1), |it| (it, it.len_utf8())))
}

impl Wanted {
    #[inline(always)]
    pub fn fail(self, state: &mut impl State) -> Outcome {
        state.expected(Expected(self));
        Err(Miss::Failed)
    }

    #[inline(always)]
    fn take(self, state: &mut impl Text, length: Option<usize>) -> Outcome {
        match length {
            Some(length) => {
                state.take(length);
                Ok(())
            }
            None => self.fail(state),
        }
    }
}

impl<S: Text, const FIRST: char, const LAST: char> Rule<S> for Char<FIRST, LAST> {
    #[inline(always)]
    fn peek(state: &mut S) -> Outcome {
        let is_hopeless = LAST.is_ascii()
            && state.rest().first().is_none_or(|&byte| !(FIRST..=LAST).contains(&byte.into()));
        if is_hopeless { Wanted::Range(FIRST, LAST).fail(state) } else { Ok(()) }
    }

    #[inline(always)]
    fn matches(state: &mut S) -> Outcome {
        let next = if LAST.is_ascii() {
            state.rest().first().map(|&byte| (byte.into(), 1))
        } else {
            first_character(state.rest())
        };
        Wanted::Range(FIRST, LAST)
            .take(state, next.filter(|(it, _)| (FIRST..=LAST).contains(it)).map(|it| it.1))
    }
}

macro_rules! literal_of {
    ($($part:ident)+) => {
        /// A text, which `literal!` writes.
        pub struct Literal<const LENGTH: usize, $(const $part: u128),+>;

        impl<S: Text, const LENGTH: usize, $(const $part: u128),+> Rule<S> for Literal<LENGTH, $($part),+> {
            #[inline(always)]
            fn matches(state: &mut S) -> Outcome {
                let text = &const { &[$($part.to_le_bytes()),+] }.as_flattened()[..LENGTH];
                let is_there = state.rest().starts_with(text);
                Wanted::Literal(text).take(state, is_there.then_some(LENGTH))
            }
        }
    };
}

literal_of!(A B C D E F G H I J K L M N O P);

impl<const ASCII: u128, const HAS_ALL_OTHERS: bool> Set<ASCII, HAS_ALL_OTHERS> {
    const MEMBERS: &[bool; 256] = &{
        let (mut members, mut byte) = ([HAS_ALL_OTHERS; 256], 0);
        while byte < 128 {
            members[byte] = ASCII >> byte & 1 != 0;
            byte += 1;
        }
        members
    };

    /// Of the members, or with all others of what is left out, and how many there are.
    const RANGES: &([(u8, u8); 64], usize) = &{
        let (mut ranges, mut count, mut rest) =
            ([(0, 0); 64], 0, if HAS_ALL_OTHERS { !ASCII } else { ASCII });
        while rest != 0 {
            let first = rest.trailing_zeros();
            let last = first + (rest >> first).trailing_ones() - 1;
            (ranges[count], rest) = ((first as u8, last as u8), rest & u128::MAX << last << 1);
            count += 1;
        }
        (ranges, count)
    };
}

impl<S: Text, const ASCII: u128, const HAS_ALL_OTHERS: bool> Rule<S>
    for Set<ASCII, HAS_ALL_OTHERS>
{
    #[inline(always)]
    fn matches(state: &mut S) -> Outcome {
        let length = match state.rest().first().filter(|&&byte| Self::MEMBERS[usize::from(byte)]) {
            Some(byte) if HAS_ALL_OTHERS && !byte.is_ascii() => {
                first_character(state.rest()).map(|it| it.1)
            }
            member => member.map(|_| 1),
        };
        Wanted::Set(ASCII, HAS_ALL_OTHERS).take(state, length)
    }

    #[inline(always)]
    fn repeat(state: &mut S) -> Outcome {
        let rest = state.rest();
        let is_member = |byte: &&u8| Self::MEMBERS[usize::from(**byte)];
        // Many runs are empty or of one byte, and over before a scan would have begun.
        if rest.first().filter(is_member).is_some() {
            state.take(match Self::RANGES {
                _ if rest.get(1).filter(is_member).is_none() => 1,
                (ranges, count @ ..=MAX_SCANNED_RANGES) => {
                    scan(rest, 2, &ranges[..*count], HAS_ALL_OTHERS)
                }
                _ => rest.iter().take_while(is_member).count(),
            });
        }
        Ok(())
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Wanted::Range(first, last) if first == last => {
                formatter.write_str(&langyard_syntax::quote(&first.to_string()))
            }
            Wanted::Range(first, last) => {
                write!(formatter, "[{}-{}]", first.escape_debug(), last.escape_debug())
            }
            Wanted::Literal(bytes) => {
                formatter.write_str(&langyard_syntax::quote(&String::from_utf8_lossy(bytes)))
            }
            Wanted::Set(ascii, is_negated) => {
                let members: Vec<u8> =
                    (0..128).filter(|byte| (ascii >> byte & 1 != 0) != is_negated).collect();
                let runs = members.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
                    [first, _, .., last] => {
                        format!("{}-{}", first.escape_ascii(), last.escape_ascii())
                    }
                    few => few.escape_ascii().to_string(),
                });
                write!(
                    formatter,
                    "[{}{}]",
                    if is_negated { "^" } else { "" },
                    runs.collect::<String>()
                )
            }
            Wanted::More => formatter.write_str("more input"),
            Wanted::End => formatter.write_str("the end of the input"),
        }
    }
}
