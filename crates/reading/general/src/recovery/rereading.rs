//! Where tokens depend on what the parser can use, a dead end may only mean that one was misread.

use super::{Found, Recovery};
use crate::lexing::Lexeme;

/// How many tokens back another reading is looked for, and how many are tried in all.
const MAX_DISTANCE: usize = 32;
const MAX_TRIES: usize = 2_000;

impl Recovery<'_> {
    /// Backtracks over the readings of the last tokens, until one leads past the start of `found`.
    pub(super) fn reread(&mut self, found: Lexeme) -> bool {
        let lowest = self.taken.len().saturating_sub(MAX_DISTANCE).max(self.floor);
        let (saved, cursor) = (self.taken[lowest..].to_vec(), self.cursor);
        let has_passed = |this: &Self| this.prefix.is_done || this.cursor.pos > found.span.start;
        // For each place, the readings that are left, once they have been listed.
        let mut untried: Vec<Option<Vec<Found>>> = vec![None; saved.len() + 1];
        for _ in 0..MAX_TRIES {
            let Some(last) = untried.len().checked_sub(1).filter(|_| !self.is_spent()) else {
                break;
            };
            let tried = self.taken.get(lowest + last).map(|it| it.lexeme);
            self.go_back(lowest + last);
            let readings = untried[last].get_or_insert_with(|| {
                let all = self.reader.readings(self.cursor, &self.prefix.expected());
                all.into_iter().rev().filter(|it| Some(it.0) != tried).collect()
            });
            match readings.pop() {
                None => untried.truncate(last),
                Some(reading) if self.take(reading, false) => {
                    while !has_passed(self) && self.step().is_ok() {}
                    if has_passed(self) {
                        return true;
                    }
                    untried.resize(self.taken.len() - lowest + 1, None);
                }
                Some(_) => {}
            }
        }
        self.restore(lowest, &saved, cursor);
        false
    }
}
