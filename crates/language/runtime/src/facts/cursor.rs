//! The tokens of a JSON text, with numbers as they are written, which `serde_json` hands on only as floats.
//!
//! It only notices that a text is wrong. The library then says how.

use std::borrow::Cow;

use serde::de::IgnoredAny;

pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

#[derive(Debug)]
pub struct Malformed;

/// What is wrong with the syntax of a text, if anything.
pub fn syntax_error(text: &str) -> Option<String> {
    let skipped = serde_json::from_str::<IgnoredAny>(text).err();
    // Where it reads the values too, it words the error better, but gives up on a deep text.
    let read = serde_json::from_str::<serde_json::Value>(text).err();
    let read = read.filter(|it| !it.to_string().starts_with("recursion limit"));
    skipped.map(|skipped| read.unwrap_or(skipped).to_string())
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// The next byte that is no blank, or at the end, 0.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        while matches!(self.byte(), b' ' | b'\t' | b'\n' | b'\r') {
            self.at += 1;
        }
        self.byte()
    }

    pub fn is_at_end(&mut self) -> bool {
        self.peek() == 0 && self.at == self.text.len()
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        // With a branch, as rustc 1.95 drops a comparison that is both cast to a number and tested.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<(), Malformed> {
        if self.eat(byte) { Ok(()) } else { Err(Malformed) }
    }

    /// After an item: whether another follows, or else the closing bracket.
    #[inline(always)]
    pub fn has_next(&mut self, closer: u8) -> Result<bool, Malformed> {
        if self.eat(b',') { Ok(true) } else { self.expect(closer).map(|()| false) }
    }

    /// Passes these very bytes, if they are next.
    #[inline(always)]
    pub fn eat_text(&mut self, text: &str) -> bool {
        self.peek();
        let is_next = self.text.as_bytes()[self.at..].starts_with(text.as_bytes());
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<Cow<'a, str>, Malformed> {
        self.expect(b'"')?;
        let start = self.at;
        while !matches!(self.byte(), b'"' | b'\\' | ..b' ') {
            self.at += 1;
        }
        if self.byte() != b'"' {
            return self.escaped(start - 1).map(Cow::Owned);
        }
        self.at += 1;
        Ok(self.text[start..self.at - 1].into())
    }

    #[cold]
    fn escaped(&mut self, quote: usize) -> Result<String, Malformed> {
        let mut strings = serde_json::Deserializer::from_str(&self.text[quote..]).into_iter();
        let string = strings.next().and_then(Result::ok).ok_or(Malformed)?;
        self.at = quote + strings.byte_offset();
        Ok(string)
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<(), Malformed> {
        let start = self.at;
        while self.byte().is_ascii_digit() {
            self.at += 1;
        }
        if self.at > start { Ok(()) } else { Err(Malformed) }
    }

    /// With whether it has neither a fraction nor an exponent.
    #[inline(always)]
    pub fn number(&mut self) -> Result<(&'a str, bool), Malformed> {
        let start = self.at;
        self.at += usize::from(self.byte() == b'-');
        if self.byte() == b'0' {
            self.at += 1
        } else {
            self.digits()?
        }
        let end_of_whole = self.at;
        if self.byte() == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.digits()?;
        }
        Ok((&self.text[start..self.at], self.at == end_of_whole))
    }
}
