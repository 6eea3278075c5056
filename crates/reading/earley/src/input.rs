//! The text as the engine reads it: by characters, or by the tokens of a lexer.
//!
//! A place is a byte offset or the index of a token. What stands there has *letters*, by which the
//! chart looks ahead: its first byte, and for a token also a byte that stands for its kind.

use langyard_plan::{ByteSet, END_BYTE, Productions, Test, TokenRule};
use langyard_syntax::Span;
use langyard_syntax::flat::{KindId, LITERAL_KIND};
use langyard_vm::{Vm, first_pos};

use super::{Fallible, too_much_work};

pub struct Lexer {
    pub(super) vm: Vm,
    pub(super) rules: Vec<TokenRule>,
    /// The grammar's own literals by their first bytes, the longest first.
    literals: Vec<Vec<String>>,
}

pub struct Token {
    pub kind: KindId,
    pub start: u32,
    pub end: u32,
}

pub struct Input<'a> {
    pub text: &'a str,
    tokens: Option<Vec<Token>>,
}

/// No character begins with one of these.
pub fn letter_of_kind(kind: KindId) -> u8 {
    0x80 + (kind % 0x40) as u8
}

impl Lexer {
    pub fn new(vm: Vm, rules: Vec<TokenRule>) -> Self {
        Self { vm, rules, literals: vec![Vec::new(); 256] }
    }

    pub(super) fn learn_literals(&mut self, grammar: &Productions) {
        for terminal in &grammar.terminals {
            if let Test::Text(text) = &terminal.test {
                self.literals[usize::from(text.as_bytes()[0])].push(text.clone());
            }
        }
        self.literals
            .iter_mut()
            .for_each(|alike| alike.sort_by_key(|it| std::cmp::Reverse(it.len())));
    }

    /// The longest match wins. A character that nothing matches is a token by itself, and a rule
    /// that takes no text gives a token at the end.
    pub(super) fn split(&self, text: &str, keeps_skipped: bool) -> Fallible<Vec<Token>> {
        let (mut matcher, mut tokens, mut pos) =
            (self.vm.matcher(text), Vec::new(), first_pos(text));
        while pos < text.len() {
            let (mut end, mut winner) = (pos, None);
            for rule in &self.rules {
                if let Some(own) = matcher.end_of(rule.proc, pos).filter(|&own| own > end) {
                    (end, winner) = (own, Some(rule));
                }
            }
            if matcher.is_spent() {
                return Err(too_much_work(Span::new(pos, pos)));
            }
            let alike = &self.literals[usize::from(text.as_bytes()[pos])];
            let literal_end = alike
                .iter()
                .find(|it| text[pos..].starts_with(*it))
                .map_or(pos, |it| pos + it.len());
            winner = winner.filter(|rule| end > literal_end || end == literal_end && !rule.is_word);
            end = end.max(literal_end).max(text.ceil_char_boundary(pos + 1));
            if keeps_skipped || winner.is_none_or(|rule| !rule.is_skipped) {
                tokens.push(Token {
                    kind: winner.map_or(LITERAL_KIND, |rule| rule.kind),
                    start: pos as u32,
                    end: end as u32,
                });
            }
            pos = end;
        }
        let last =
            self.rules.iter().find(|rule| rule.is_end && matcher.end_of(rule.proc, pos).is_some());
        tokens.extend(last.map(|rule| Token {
            kind: rule.kind,
            start: pos as u32,
            end: pos as u32,
        }));
        Ok(tokens)
    }
}

impl<'a> Input<'a> {
    pub fn new(text: &'a str, lexer: Option<&Lexer>) -> Fallible<Self> {
        Ok(Self { text, tokens: lexer.map(|lexer| lexer.split(text, false)).transpose()? })
    }

    pub fn first(&self) -> u32 {
        if self.tokens.is_some() { 0 } else { first_pos(self.text) as u32 }
    }

    pub fn last(&self) -> u32 {
        self.tokens.as_ref().map_or(self.text.len(), Vec::len) as u32
    }

    #[inline]
    pub fn next(&self, place: u32) -> u32 {
        if self.tokens.is_some() {
            place + 1
        } else {
            self.text.ceil_char_boundary(place as usize + 1) as u32
        }
    }

    #[inline]
    pub fn previous(&self, place: u32) -> u32 {
        if self.tokens.is_some() {
            place - 1
        } else {
            self.text.floor_char_boundary(place as usize - 1) as u32
        }
    }

    #[inline]
    pub fn letters(&self, place: u32) -> [u8; 2] {
        let byte =
            |offset: u32| self.text.as_bytes().get(offset as usize).copied().unwrap_or(END_BYTE);
        match &self.tokens {
            Some(tokens) => tokens
                .get(place as usize)
                .map_or([END_BYTE; 2], |it| [byte(it.start), letter_of_kind(it.kind)]),
            None => [byte(place); 2],
        }
    }

    #[inline]
    pub fn matches(&self, test: &Test, place: u32) -> bool {
        let Some(tokens) = &self.tokens else {
            return matches!(test, Test::Character(class) if class.match_at(self.text, place as usize).is_some());
        };
        tokens.get(place as usize).is_some_and(|token| {
            let text = &self.text[token.start as usize..token.end as usize];
            match test {
                Test::Character(class) => text.contains(|it| class.contains(it)),
                Test::Text(wanted) => text == wanted,
                Test::Token(kind) => token.kind == *kind,
            }
        })
    }

    /// The bytes between two places.
    #[inline]
    pub fn span(&self, start: u32, end: u32) -> Span {
        let Some(tokens) = &self.tokens else { return Span::new(start as usize, end as usize) };
        let end_offset = end
            .checked_sub(1)
            .map_or(first_pos(self.text), |last| tokens[last as usize].end as usize);
        Span::new(
            if start < end { tokens[start as usize].start as usize } else { end_offset },
            end_offset,
        )
    }

    /// The bytes of what stands at a place.
    pub fn unit(&self, place: u32) -> Span {
        self.span(place, if place < self.last() { self.next(place) } else { place })
    }
}

/// Whether `set` has one of the letters of a place.
#[inline]
pub fn has(set: &ByteSet, [first, second]: [u8; 2]) -> bool {
    set.contains(first) || set.contains(second)
}
