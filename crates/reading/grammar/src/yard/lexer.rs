//! Splits a `.yard` file into tokens.

use langyard_plan::Class;
use langyard_syntax::{Diagnostic, Span};
use regex_syntax::hir::{self, HirKind};

use crate::ir::Literal;
use crate::{Fallible, classes};

/// Longer marks come before those that they begin with.
const MARKS: [&str; 27] = [
    "=>", "|=", "**", "++", "=", ";", "|", "(", ")", "?", "*", "+", "{", "}", ",", "&", "!", "^",
    ":", "$", "<", ">", ".", "[", "]", "-", "@",
];

/// What other notations have, and this one would read as something else.
const FOREIGN_HABITS: [(&str, &str); 4] = [
    ("*?", "to stop at some text, look ahead for it: `(!\"*/\" .)* \"*/\"`"),
    ("..\"", "a range is a class: `[a-z]`"),
    ("<-", "a rule is written `name = …;`"),
    ("::=", "a rule is written `name = …;`"),
];

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// The `///` lines just before it.
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    Number,
    Literal(Literal),
    Class(Class),
    Mark(&'static str),
    End,
}

/// The tokens of `source` from `start` on.
pub fn tokenize(source: &str, start: usize) -> Fallible<Vec<Token>> {
    let pos = start + langyard_vm::first_pos(&source[start..]);
    let mut lexer = Lexer { source, pos, action_depth: None };
    let mut tokens = Vec::new();
    loop {
        let doc = lexer.skip_blanks();
        let start = lexer.pos;
        let kind = lexer.token()?;
        let is_last = kind == TokenKind::End;
        tokens.push(Token { kind, span: Span::new(start, lexer.pos), doc });
        if is_last {
            return Ok(tokens);
        }
    }
}

struct Lexer<'source> {
    source: &'source str,
    pos: usize,
    /// Inside an action, where `[` begins a list and not a class, the number of open brackets.
    action_depth: Option<usize>,
}

impl<'source> Lexer<'source> {
    fn rest(&self) -> &'source str {
        &self.source[self.pos..]
    }

    fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'source str {
        let rest = self.rest();
        let length = rest.find(|character| !accepts(character)).unwrap_or(rest.len());
        self.pos += length;
        &rest[..length]
    }

    /// The next character of this line.
    fn next_in_line(&mut self) -> Option<char> {
        let character = self.rest().chars().next().filter(|&next| !is_line_break(next))?;
        self.pos += character.len_utf8();
        Some(character)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.pos += if found { text.len() } else { 0 };
        found
    }

    fn error(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Span::new(start, self.pos), message)
    }

    /// Returns the documentation among what it skipped.
    fn skip_blanks(&mut self) -> String {
        let mut doc = Vec::new();
        loop {
            self.take_while(char::is_whitespace);
            if !self.eat("//") {
                return doc.join("\n");
            }
            let comment = self.take_while(|character| !is_line_break(character));
            doc.extend(
                comment.strip_prefix('/').map(|line| line.strip_prefix(' ').unwrap_or(line)),
            );
        }
    }

    fn token(&mut self) -> Fallible<TokenKind> {
        let Some(first) = self.rest().chars().next() else { return Ok(TokenKind::End) };
        match first {
            '"' => self.literal().map(TokenKind::Literal),
            '[' if self.action_depth.is_none() => self.class().map(TokenKind::Class),
            '0'..='9' => {
                self.take_while(|character| character.is_ascii_digit() || character == '.');
                Ok(TokenKind::Number)
            }
            _ if is_word_character(first) => {
                self.take_while(is_word_character);
                Ok(TokenKind::Word)
            }
            _ => self.mark(first).map(TokenKind::Mark),
        }
    }

    fn mark(&mut self, first: char) -> Fallible<&'static str> {
        let start = self.pos;
        if let Some((habit, help)) =
            FOREIGN_HABITS.into_iter().find(|(habit, _)| self.rest().starts_with(habit))
        {
            self.pos += habit.len();
            return Err(self
                .error(start, format!("`{habit}` is not part of this notation"))
                .with_help(help)
                .into());
        }
        let Some(mark) = MARKS.into_iter().find(|mark| self.eat(mark)) else {
            self.pos += first.len_utf8();
            let error = self.error(
                start,
                format!("unexpected {}", langyard_syntax::quote(&self.source[start..self.pos])),
            );
            return Err(match first {
                '\'' => error.with_help("text stands in double quotes"),
                '/' => error.with_help("`|` separates alternatives, and `//` starts a comment"),
                '#' => error.with_help("`//` starts a comment"),
                '~' => error.with_help("a sequence needs no operator: `a b`"),
                '\\' => error.with_help("a class stands in brackets: `[\\d]`"),
                _ => error,
            }
            .into());
        };
        self.action_depth = match (mark, self.action_depth) {
            ("=>", _) => Some(0),
            ("(" | "[", Some(depth)) => Some(depth + 1),
            (")" | "]", Some(depth)) => depth.checked_sub(1),
            (";" | "|" | "@", _) | ("," | ">", Some(0)) => None,
            (_, depth) => depth,
        };
        Ok(mark)
    }

    fn literal(&mut self) -> Fallible<Literal> {
        let start = self.pos;
        self.pos += 1;
        let mut text = String::new();
        loop {
            match self.next_in_line() {
                Some('"') => break,
                Some('\\') => text.push(self.escape()?),
                Some(character) => text.push(character),
                None => return Err(self.error(start, "this string has no closing `\"`").into()),
            }
        }
        let after_flag = self.rest().strip_prefix('i');
        let caseless = after_flag.is_some_and(|rest| !rest.starts_with(is_word_character));
        self.pos += usize::from(caseless);
        Ok(Literal { text, caseless })
    }

    fn escape(&mut self) -> Fallible<char> {
        let start = self.pos - 1;
        let character = match self.next_in_line() {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('0') => Some('\0'),
            Some(quoted @ ('\\' | '"')) => Some(quoted),
            Some('u') if self.eat("{") => {
                let digits = self.take_while(|digit| digit.is_ascii_hexdigit());
                u32::from_str_radix(digits, 16)
                    .ok()
                    .filter(|_| self.eat("}"))
                    .and_then(char::from_u32)
            }
            _ => None,
        };
        character.ok_or_else(|| {
            self.error(start, format!("unknown escape `{}`", &self.source[start..self.pos]))
                .with_help(r#"the escapes are \n \r \t \0 \\ \" and \u{1F642}"#)
                .into()
        })
    }

    fn class(&mut self) -> Fallible<Class> {
        let start = self.pos;
        let mut depth = 0;
        loop {
            match self.next_in_line() {
                Some('[') => {
                    depth += 1;
                    // A `]` that comes first is a member.
                    self.eat("^");
                    self.eat("]");
                }
                Some(']') if depth == 1 => break,
                Some(']') => depth -= 1,
                Some('\\') => drop(self.next_in_line()),
                Some(_) => {}
                None => {
                    let error = self.error(start, "this class has no closing `]`");
                    return Err(error.with_help("inside a class, write `\\[` and `\\]`").into());
                }
            }
        }
        let hir = regex_syntax::parse(&self.source[start..self.pos]).map_err(|error| {
            let (reason, place) = match &error {
                regex_syntax::Error::Parse(error) => (error.kind().to_string(), *error.span()),
                regex_syntax::Error::Translate(error) => (error.kind().to_string(), *error.span()),
                _ => return self.error(start, format!("invalid class: {error}")),
            };
            let span = Span::new(start + place.start.offset, start + place.end.offset);
            Diagnostic::error(span, format!("invalid class: {reason}"))
        })?;
        match hir.into_kind() {
            HirKind::Class(hir::Class::Unicode(class)) => Ok(classes::from_unicode(&class)),
            HirKind::Literal(hir::Literal(bytes)) => {
                Ok(Class::new(String::from_utf8_lossy(&bytes).chars().map(|only| (only, only))))
            }
            _ => Err(self.error(start, "this class holds no character").into()),
        }
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}
