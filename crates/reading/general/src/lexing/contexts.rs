//! Reading by the first rule that matches among those that the parser can use.
//!
//! The fast run takes all that can follow the token before, anywhere in the grammar. If the one that
//! wins can be used here, it also wins among those that can. If not, or if it is a text that
//! only wins by way of an expression, the careful run asks again.

use langyard_plan::Lexicon;
use langyard_syntax::flat::{ERROR_KIND, KindId};

use super::dfa::State;
use super::{Cursor, Lexeme, Lexer, Reader};
use crate::sets::Sets;

/// The contexts before those of kinds.
const START: u32 = 0;
const ANYWHERE: u32 = 1;
/// Other readings of a token are looked for at this many places in the skipped text before it.
const MAX_PLACES: usize = 16;

pub(super) fn context_after(kind: KindId) -> u32 {
    if kind == ERROR_KIND { ANYWHERE } else { ANYWHERE + u32::from(kind) }
}

impl Reader<'_> {
    pub fn is_contextual(&self) -> bool {
        matches!(&self.engine.lexer, Lexer::Automaton(it) if it.is_contextual)
    }

    /// For a part of a text, after which any token may come.
    pub fn start_inside(&self, pos: usize) -> Cursor {
        Cursor { pos, context: if self.is_contextual() { ANYWHERE } else { 0 }, ..self.start() }
    }

    #[inline]
    pub(super) fn next_in_context(
        &mut self,
        lexicon: &Lexicon,
        cursor: &mut Cursor,
        expected: Option<&Sets>,
    ) -> Lexeme {
        loop {
            if let Some(lexeme) =
                lexicon.indentation.and_then(|it| self.next_of_indentation(it, cursor))
            {
                return lexeme;
            }
            if cursor.pos == self.text.len() || self.cache.dfa.is_spent() {
                return self.end();
            }
            let known =
                self.cache.dfa.known_start(cursor.context as usize).filter(|_| expected.is_none());
            let state = known.unwrap_or_else(|| self.start_in(lexicon, cursor.context, expected));
            let (start, scanned) =
                (cursor.pos, self.cache.dfa.scan(lexicon, state, self.text, cursor.pos));
            match scanned.rule.filter(|_| scanned.end > start).map(|it| &lexicon.rules[it as usize])
            {
                Some(rule)
                    if rule.is_skipped || self.is_bracketed_newline(lexicon, rule.kind, cursor) =>
                {
                    cursor.pos = scanned.end;
                    self.skip(rule.kind, start, scanned.end);
                }
                Some(rule) => {
                    let mut lexeme = self.take(lexicon, cursor, rule.kind, scanned.end);
                    if scanned.is_contested && rule.is_text && expected.is_none() {
                        lexeme.letter = self.cache.lookahead.nothing();
                    }
                    return lexeme;
                }
                // The parser cannot use it, but it is a token all the same.
                None if cursor.context != ANYWHERE && expected.is_none() => {
                    cursor.context = ANYWHERE
                }
                None => return self.unmatched(cursor, start, scanned.reach),
            }
        }
    }

    #[inline]
    fn take(&mut self, lexicon: &Lexicon, cursor: &mut Cursor, kind: KindId, end: usize) -> Lexeme {
        let lexeme = self.lexeme(kind, cursor.pos, end);
        (cursor.pos, cursor.context) = (end, context_after(kind));
        if let Some(indentation) = lexicon.indentation {
            self.note_layout(indentation, cursor, lexeme);
        }
        lexeme
    }

    #[cold]
    fn start_in(&mut self, lexicon: &Lexicon, context: u32, expected: Option<&Sets>) -> State {
        let (cache, automaton) = (&mut *self.cache, &self.engine.automaton);
        let mut following = Sets::new(self.engine.grammar.terminals.len(), 1);
        if expected.is_none() {
            let before = cache.letter_of_kind(context.saturating_sub(ANYWHERE) as KindId);
            let is_before: &dyn Fn(u32) -> bool = &|it| context == ANYWHERE || it == before;
            automaton.after((context != START).then_some(is_before), &mut following);
            if context == ANYWHERE {
                automaton.after(None, &mut following);
            }
        }
        let (usable, newline) =
            (expected.unwrap_or(&following), lexicon.indentation.map(|it| it.newline));
        let is_wanted = |&rule: &u32| {
            let rule = &lexicon.rules[rule as usize];
            let mut terminals = cache.lookahead.terminals(cache.letter_of_kind(rule.kind));
            rule.is_skipped
                || Some(rule.kind) == newline
                || terminals.any(|it| usable.contains(0, it))
        };
        let rules: Vec<u32> = (0..lexicon.rules.len() as u32).filter(is_wanted).collect();
        cache.dfa.start(lexicon, expected.is_none().then_some(context as usize), rules)
    }

    /// The token that wins among the `expected` terminals.
    pub fn next_expected(&mut self, cursor: &mut Cursor, expected: &Sets) -> Lexeme {
        match &self.engine.lexer {
            Lexer::Automaton(lexicon) if lexicon.is_contextual => {
                self.next_in_context(lexicon, cursor, Some(expected))
            }
            _ => self.next(cursor),
        }
    }

    /// That token, and then every other match of an expected terminal, with or without skipping first.
    pub fn readings(&mut self, cursor: Cursor, expected: &Sets) -> Vec<(Lexeme, Cursor)> {
        let mut after = cursor;
        let mut all = vec![(self.next_expected(&mut after, expected), after)];
        let Lexer::Automaton(lexicon) = &self.engine.lexer else { return all };
        let (mut places, mut next) = (vec![cursor.pos], 0);
        while let Some(&pos) = places.get(next).filter(|_| cursor.pending_width == crate::NONE) {
            next += 1;
            for (index, rule) in (0..).zip(&lexicon.rules) {
                let is_skipped =
                    rule.is_skipped || self.is_bracketed_newline(lexicon, rule.kind, &cursor);
                let letter = self.cache.letter_of_kind(rule.kind);
                let is_expected =
                    self.cache.lookahead.terminals(letter).any(|it| expected.contains(0, it));
                if !is_skipped && !is_expected {
                    continue;
                }
                let state = self.cache.dfa.start(lexicon, None, vec![index]);
                let end = self.cache.dfa.scan(lexicon, state, self.text, pos).end;
                if is_skipped && !places.contains(&end) && places.len() < MAX_PLACES {
                    places.push(end);
                }
                if is_expected && end > pos {
                    let mut after = Cursor { pos, ..cursor };
                    let lexeme = self.take(lexicon, &mut after, rule.kind, end);
                    all.extend((lexeme != all[0].0).then_some((lexeme, after)));
                }
            }
        }
        all
    }
}
