//! Reading by the longest match among the rules of a mode.

use langyard_plan::{END_TERMINAL, Lexicon, ModeChange};

use super::{Cursor, END_TOKENS, Lexeme, Reader};

/// Rules that take no text may change the mode this often in a row.
const MAX_EMPTY_TOKENS: u8 = 20;

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn next_in_mode(&mut self, lexicon: &Lexicon, cursor: &mut Cursor) -> Lexeme {
        let mut start = cursor.pos;
        while cursor.pos < self.text.len() && !self.cache.dfa.is_spent() {
            let (dfa, mode) = (&mut self.cache.dfa, cursor.context);
            let state = dfa.known_start(mode as usize).unwrap_or_else(|| {
                let rules = (0..).zip(&lexicon.rules).filter(|it| it.1.mode == mode);
                dfa.start(lexicon, Some(mode as usize), rules.map(|it| it.0).collect())
            });
            let scanned = dfa.scan(lexicon, state, self.text, cursor.pos);
            let is_empty = scanned.end == cursor.pos;
            cursor.empty_tokens = if is_empty { cursor.empty_tokens + 1 } else { 0 };
            let rule = scanned.rule.map(|it| &lexicon.rules[it as usize]);
            let Some(rule) = rule.filter(|it| {
                !is_empty || !it.changes.is_empty() && cursor.empty_tokens < MAX_EMPTY_TOKENS
            }) else {
                cursor.empty_tokens = 0;
                let mut lexeme = self.unmatched(cursor, cursor.pos, scanned.reach);
                lexeme.span.start = start;
                return lexeme;
            };
            cursor.pos = scanned.end;
            for &change in &rule.changes {
                cursor.context = match change {
                    ModeChange::Set(mode) => mode,
                    ModeChange::Push(mode) => {
                        self.push_on_stack(cursor, cursor.context);
                        mode
                    }
                    ModeChange::Pop => self.pop_off_stack(cursor).unwrap_or(cursor.context),
                };
            }
            if rule.is_skipped {
                self.skip(rule.kind, std::mem::replace(&mut start, cursor.pos), cursor.pos);
            } else if !rule.is_beginning {
                return self.lexeme(rule.kind, start, cursor.pos);
            }
        }
        self.at_end(lexicon, cursor, start)
    }

    #[cold]
    fn at_end(&mut self, lexicon: &Lexicon, cursor: &mut Cursor, start: usize) -> Lexeme {
        let end = self.text.len();
        if start < cursor.pos {
            return self.lexeme(super::ERROR_KIND, start, cursor.pos);
        }
        let token = lexicon
            .end
            .filter(|_| cursor.end_tokens < END_TOKENS)
            .map(|it| self.lexeme(it, end, end));
        cursor.end_tokens += u8::from(token.is_some());
        token.filter(|it| self.cache.lookahead.has(it.letter, END_TERMINAL)).unwrap_or(self.end())
    }
}
