//! From a text to its tokens: characters, the matches of a plan, or those of an automaton.
//!
//! All that reading depends on is in a [`Cursor`], so that recovery can go on from any token.

mod contexts;
mod dfa;
mod examples;
mod indentation;
mod modes;
mod planned;

use langyard_plan::{END_TERMINAL, Lexicon, Productions, Test};
use langyard_syntax::Span;
use langyard_syntax::flat::{ERROR_KIND, KindId, LITERAL_KIND};
use langyard_vm::{Matcher, first_pos};
use rustc_hash::FxHashMap;

use crate::lookahead::{Letter, Lookahead};
use crate::{General, NONE};
use dfa::Dfa;
pub use planned::PlannedLexer;

/// A lexer may read each byte this many times, and this many bytes more.
const WORK: [u64; 2] = [200, 200_000_000];
pub const QUOTES: [char; 3] = ['"', '\'', '`'];
/// How often the token for the end of the text can be matched.
const END_TOKENS: u8 = 64;

pub enum Lexer {
    /// Each character is a token.
    Characters,
    Planned(Box<PlannedLexer>),
    Automaton(Lexicon),
}

#[derive(Clone, Copy)]
pub struct Token {
    pub letter: Letter,
    pub start: u32,
    pub end: u32,
}

/// A token as the lexer finds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lexeme {
    /// That of errors is for text that no rule matches.
    pub kind: KindId,
    pub letter: Letter,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub pos: usize,
    /// The mode, or else the kind of the token before.
    context: u32,
    /// The modes to go back to, or else the levels of indentation.
    stack: u32,
    open_brackets: u32,
    /// The indentation of a line that has not yet had its tokens for that.
    pending_width: u32,
    /// How many tokens without text have come in a row, and how many at the end.
    empty_tokens: u8,
    end_tokens: u8,
}

/// What reading learns and keeps for later texts.
pub struct Cache {
    pub lookahead: Lookahead,
    dfa: Dfa,
    by_kind: Vec<Letter>,
    by_ascii: [Letter; 128],
    by_character: FxHashMap<char, Letter>,
}

pub struct Reader<'a> {
    engine: &'a General,
    pub text: &'a str,
    pub cache: &'a mut Cache,
    matcher: Option<Matcher<'a>>,
    /// Each has a value, and the stack below.
    stacks: Vec<(u32, u32)>,
    /// If it is there, it gets what is skipped.
    pub skipped: Option<Vec<Lexeme>>,
}

impl Lexeme {
    #[inline]
    pub fn token(self) -> Token {
        Token { letter: self.letter, start: self.span.start as u32, end: self.span.end as u32 }
    }
}

impl Cache {
    pub fn new(grammar: &Productions, lexer: &Lexer) -> Self {
        let mut lookahead = Lookahead::new(grammar.terminals.len());
        let mut by_kind = Vec::new();
        for (index, terminal) in (0..).zip(&grammar.terminals) {
            if let Test::Token(kind) = terminal.test {
                by_kind.resize(by_kind.len().max(usize::from(kind) + 1), lookahead.nothing());
                let is_end = matches!(lexer, Lexer::Automaton(it) if it.end == Some(kind));
                let terminals = is_end.then_some(END_TERMINAL).into_iter().chain([index]);
                by_kind[usize::from(kind)] = lookahead.letter(terminals.collect());
            }
        }
        Self {
            lookahead,
            dfa: Dfa::default(),
            by_kind,
            by_ascii: [NONE; 128],
            by_character: FxHashMap::default(),
        }
    }

    #[inline]
    fn letter_of_kind(&self, kind: KindId) -> Letter {
        self.by_kind.get(usize::from(kind)).copied().unwrap_or(self.lookahead.nothing())
    }

    #[inline]
    fn letter_of_character(&mut self, grammar: &Productions, character: char) -> Letter {
        let known = match self.by_ascii.get_mut(character as usize) {
            Some(known) => known,
            None => self.by_character.entry(character).or_insert(NONE),
        };
        if *known == NONE {
            let has_it =
                |test: &Test| matches!(test, Test::Character(it) if it.contains(character));
            let all = (0..).zip(&grammar.terminals);
            *known =
                self.lookahead.letter(all.filter(|it| has_it(&it.1.test)).map(|it| it.0).collect());
        }
        *known
    }
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a General, cache: &'a mut Cache, text: &'a str) -> Self {
        (cache.dfa.work, cache.dfa.max_work) = (0, WORK[0] * text.len() as u64 + WORK[1]);
        let matcher =
            if let Lexer::Planned(it) = &engine.lexer { Some(it.vm.matcher(text)) } else { None };
        Self { engine, text, cache, matcher, stacks: Vec::new(), skipped: None }
    }

    pub fn start(&self) -> Cursor {
        let pos = first_pos(self.text);
        Cursor {
            pos,
            context: 0,
            stack: NONE,
            open_brackets: 0,
            pending_width: NONE,
            empty_tokens: 0,
            end_tokens: 0,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.cache.dfa.is_spent() || self.matcher.as_ref().is_some_and(Matcher::is_spent)
    }

    /// Reads all the text, or up to where that takes too much work. The last token is the end.
    pub fn split(&mut self, tokens: &mut Vec<Token>) {
        let mut cursor = self.start();
        tokens.clear();
        loop {
            let lexeme = self.next(&mut cursor);
            tokens.push(lexeme.token());
            if lexeme.span.is_empty() && self.cache.lookahead.has(lexeme.letter, END_TERMINAL) {
                let more = if lexeme.letter == END_TERMINAL { 0 } else { END_TOKENS.into() };
                tokens.extend(std::iter::repeat_n(lexeme.token(), more.max(1) - 1));
                return tokens.extend((more > 0).then(|| self.end().token()));
            }
        }
    }

    /// At the end, it goes on giving that.
    #[inline(always)]
    pub fn next(&mut self, cursor: &mut Cursor) -> Lexeme {
        match &self.engine.lexer {
            Lexer::Characters => {
                let Some(character) = self.text[cursor.pos..].chars().next() else {
                    return self.end();
                };
                let span = Span::new(cursor.pos, cursor.pos + character.len_utf8());
                cursor.pos = span.end;
                let letter = self.cache.letter_of_character(&self.engine.grammar, character);
                Lexeme { kind: LITERAL_KIND, letter, span }
            }
            Lexer::Planned(lexer) => self.next_planned(lexer, cursor),
            Lexer::Automaton(lexicon) if lexicon.is_contextual => {
                self.next_in_context(lexicon, cursor, None)
            }
            Lexer::Automaton(lexicon) => self.next_in_mode(lexicon, cursor),
        }
    }

    fn end(&self) -> Lexeme {
        Lexeme {
            kind: LITERAL_KIND,
            letter: END_TERMINAL,
            span: Span::new(self.text.len(), self.text.len()),
        }
    }

    #[inline]
    fn lexeme(&self, kind: KindId, start: usize, end: usize) -> Lexeme {
        Lexeme { kind, letter: self.cache.letter_of_kind(kind), span: Span::new(start, end) }
    }

    #[inline]
    fn skip(&mut self, kind: KindId, start: usize, end: usize) {
        if let Some(skipped) = &mut self.skipped {
            skipped.push(Lexeme { kind, letter: NONE, span: Span::new(start, end) });
        }
    }

    /// Text that no rule matches, though one has come up to `reach`. A broken string is one such.
    fn unmatched(&self, cursor: &mut Cursor, start: usize, reach: usize) -> Lexeme {
        let (text, first_end) = (self.text, self.text.ceil_char_boundary(start + 1));
        cursor.pos = match text[start..].chars().next() {
            Some(quote) if QUOTES.contains(&quote) && reach > start => {
                let reach = reach.max(first_end);
                let line_end = text[start..reach].find(['\n', '\r']).map(|it| start + it);
                let end = line_end
                    .or_else(|| text[reach..].find([quote, '\n', '\r']).map(|it| reach + it));
                end.map_or(text.len(), |it| it + usize::from(text[it..].starts_with(quote)))
            }
            _ => {
                start + langyard_vm::lookalikes::length(&text[start..]).unwrap_or(first_end - start)
            }
        };
        self.lexeme(ERROR_KIND, start, cursor.pos)
    }

    /// Whether something to be skipped begins at `start`, after `cursor`, and never ends.
    pub fn is_unclosed(&mut self, cursor: Cursor, start: usize) -> bool {
        let Lexer::Automaton(lexicon) = &self.engine.lexer else { return false };
        let rules = (0..).zip(&lexicon.rules).filter(|(_, it)| {
            it.is_skipped && (lexicon.is_contextual || it.mode == cursor.context)
        });
        let state = self.cache.dfa.start(lexicon, None, rules.map(|it| it.0).collect());
        let scanned = self.cache.dfa.scan(lexicon, state, self.text, start);
        scanned.rule.is_none() && scanned.reach == self.text.len() && scanned.reach > start + 2
    }

    fn push_on_stack(&mut self, cursor: &mut Cursor, value: u32) {
        self.stacks.push((value, cursor.stack));
        cursor.stack = self.stacks.len() as u32 - 1;
    }

    fn pop_off_stack(&self, cursor: &mut Cursor) -> Option<u32> {
        let &(value, below) = self.stacks.get(cursor.stack as usize)?;
        cursor.stack = below;
        Some(value)
    }
}
