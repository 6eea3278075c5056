//! Reads a grammar character by character, passing its blanks and comments.

use langyard_syntax::quote;
use langyard_syntax::{Diagnostic, Span};

use crate::Fallible;
use crate::ir::{MAX_EXPR_DEPTH, Name};
use crate::notations::NotationInfo;

#[derive(Clone)]
pub struct Scanner<'a> {
    text: &'a str,
    /// Where the file lies among those of the grammar.
    offset: usize,
    pos: usize,
    /// Where the last thing that was not blank ends.
    end: usize,
    notation: &'static NotationInfo,
    depth: usize,
    pub comments: Vec<Name>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, offset: usize, notation: &'static NotationInfo) -> Self {
        let pos = langyard_vm::first_pos(text);
        Self { text, offset, pos, end: pos, notation, depth: 0, comments: Vec::new() }
    }

    /// A copy with which to look ahead.
    pub fn fork(&self) -> Self {
        Self { comments: Vec::new(), ..*self }
    }

    /// The text from here on, blanks and all.
    pub fn rest(&self) -> &'a str {
        &self.text[self.pos..]
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        self.pos += bytes;
        self.end = self.pos;
        &self.text[self.pos - bytes..self.pos]
    }

    pub fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest().find(|it| !accepts(it)).unwrap_or(self.rest().len());
        if length == 0 { "" } else { self.take(length) }
    }

    pub fn character(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|it| _ = self.take(it.len_utf8()))
    }

    /// Takes `mark` if it stands right here.
    pub fn touch(&mut self, mark: &str) -> bool {
        self.rest().starts_with(mark) && !self.take(mark.len()).is_empty()
    }

    /// Takes so many hexadecimal digits, if they stand right here.
    pub fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        let written =
            self.rest().get(..digits).filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))?;
        u32::from_str_radix(written, 16).ok().inspect(|_| _ = self.take(digits))
    }

    /// The character of the four digits after a `\u`, or of two such escapes that are a pair.
    pub fn utf16_escape(&mut self) -> Option<char> {
        let mut ahead = self.fork();
        let first = ahead.hexadecimal(4)?;
        let second =
            ((0xD800..0xDC00).contains(&first) && ahead.touch("\\u")).then(|| ahead.hexadecimal(4));
        let units = [first].into_iter().chain(second.flatten()).map(|unit| unit as u16);
        char::decode_utf16(units).next()?.ok().inspect(|_| _ = self.take(ahead.pos - self.pos))
    }

    /// Passes blanks and comments, and returns where what follows starts.
    pub fn start(&mut self) -> usize {
        loop {
            self.pos = self.text.len() - self.rest().trim_start().len();
            let rest = self.rest();
            let (length, inside) =
                match self.notation.line_comments.iter().find_map(|it| rest.strip_prefix(it)) {
                    Some(after) => {
                        let line = after.split(['\n', '\r']).next().unwrap_or_default();
                        (rest.len() - after.len() + line.len(), line)
                    }
                    None => match block_comment(rest, self.notation.nests_comments)
                        .filter(|_| self.notation.has_block_comments)
                    {
                        Some(length) => (length, &rest[1..length - 2]),
                        None => return self.offset + self.pos,
                    },
                };
            let start = self.offset + self.pos;
            self.comments
                .push(Name { text: inside.to_owned(), span: Span::new(start, start + length) });
            self.pos += length;
        }
    }

    /// The text from the next thing that is not blank on.
    pub fn next(&mut self) -> &'a str {
        self.start();
        self.rest()
    }

    /// Whether a line break comes before the next thing that is not blank.
    pub fn is_at_new_line(&mut self) -> bool {
        self.start();
        self.text[self.end..self.pos].contains(['\n', '\r'])
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        self.start();
        self.touch(mark)
    }

    pub fn expect(&mut self, mark: &str) -> Fallible<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Fallible<Name> {
        let (start, signs) = (self.start(), self.notation.signs_in_names);
        match self.take_while(|it| it.is_ascii_alphanumeric() || it == '_' || signs.contains(it)) {
            "" => Err(self.expected(what)),
            text => Ok(Name { text: text.to_owned(), span: self.since(start) }),
        }
    }

    pub fn since(&self, start: usize) -> Span {
        Span::new(start, (self.offset + self.end).max(start))
    }

    pub fn error(&self, start: usize, message: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::error(self.since(start), message).into()
    }

    pub fn expected(&mut self, what: &str) -> Box<Diagnostic> {
        let (end, start, mut ahead) = (self.offset + self.end, self.start(), self.fork());
        let word = ahead.take_while(|it| it.is_alphanumeric() || it == '_');
        let (span, found) = match word.is_empty().then(|| ahead.character()) {
            Some(None) => (Span::new(end, end), "the end of the file".to_owned()),
            _ => (ahead.since(start), quote(&self.text[self.pos..ahead.pos])),
        };
        Diagnostic::error(span, format!("expected {what}, found {found}")).into()
    }

    /// Reads what stands inside a bracket or after a prefix.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if 2 * self.depth >= MAX_EXPR_DEPTH {
            let start = self.start();
            return Err(crate::yard::too_deep(self.since(start)).into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

/// The length of the comment with which `text` begins.
fn block_comment(text: &str, nests: bool) -> Option<usize> {
    let (mut rest, mut depth) = (text.strip_prefix("/*")?.as_bytes(), 1);
    while depth > 0 {
        (rest, depth) = match rest {
            [b'/', b'*', after @ ..] if nests => (after, depth + 1),
            [b'*', b'/', after @ ..] => (after, depth - 1),
            _ => (rest.get(1..)?, depth),
        };
    }
    Some(text.len() - rest.len())
}
