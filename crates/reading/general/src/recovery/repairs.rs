//! The repairs that are tried at an error, in their order.

use langyard_plan::END_TERMINAL;
use langyard_syntax::flat::LITERAL_KIND;
use langyard_syntax::{Span, closest};
use langyard_vm::is_conflict_marker;

use super::{Found, Recovery, Taken};
use crate::lexing::{Cursor, Lexeme};
use crate::sets::Sets;

/// A repair after which this many tokens fit is taken at once.
const WINDOW: usize = 200;
/// How many tokens before the error are doubted.
const MAX_EARLIER: usize = 6;
/// A small repair supplies or skips at most this many.
const MAX_SMALL: usize = 8;
/// Of the terminals that could be supplied alone, this many are tried.
const MAX_SUPPLIED: usize = 40;
/// Before skipping more and more, up to this many are supplied to finish what is open.
const MAX_FINISHING: usize = 100;
/// To end the text, this many can be supplied for each token that there is, and this many more.
const MAX_ENDING: [usize; 2] = [10, 100_000];

#[derive(Clone)]
pub struct Repair {
    /// The index of the first token that is changed.
    pub place: usize,
    pub skipped: Span,
    pub supplied: Vec<u32>,
    pub kind: Kind,
    resume: Cursor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Mend,
    /// The one supplied terminal is what this text means.
    Misspelt(Span),
    Conflict,
    /// It skips a comment that runs from here to the end.
    Unclosed(usize),
    /// Nothing is left after it.
    Last,
}

struct Search {
    error: usize,
    /// Where the tokens from the error on start.
    ahead: Vec<usize>,
    best: Option<(usize, Repair)>,
}

impl Repair {
    pub fn is_conflict(&self) -> bool {
        self.kind == Kind::Conflict
    }

    pub fn is_last(&self) -> bool {
        matches!(self.kind, Kind::Last | Kind::Unclosed(_))
    }
}

impl Search {
    fn goal(&self) -> usize {
        self.ahead.get(WINDOW).copied().unwrap_or(usize::MAX)
    }
}

impl Recovery<'_> {
    /// Returns whether all that it supplies fits.
    pub(super) fn apply(&mut self, repair: &Repair) -> bool {
        let (before, place) = (self.cursor, self.cursor.pos);
        let span =
            if let Kind::Misspelt(span) = repair.kind { span } else { Span::new(place, place) };
        let mut resume = repair.resume.with_brackets_of(before);
        let fits = repair.supplied.iter().all(|&letter| {
            resume.note_bracket(self.spelling(letter).unwrap_or_default());
            self.take((Lexeme { kind: LITERAL_KIND, letter, span }, before), span.is_empty())
        });
        self.cursor = resume;
        fits
    }

    pub(super) fn search(&mut self, found: Found, expected: &Sets) -> Option<Repair> {
        let (place, cursor) = (self.taken.len(), self.cursor);
        let coming = self.coming(found, WINDOW + 1);
        let mut search = Search {
            error: found.0.span.start,
            ahead: coming.iter().map(|it| it.0.span.start).collect(),
            best: None,
        };
        let lowest = place.saturating_sub(MAX_EARLIER).max(self.floor);
        let saved = self.taken[lowest..].to_vec();
        let earlier = |index: usize| {
            (saved[index].lexeme, saved.get(index + 1).map_or(cursor, |it| it.before))
        };

        if let Some(marker) = self.conflict_marker(found) {
            return Some(marker);
        }
        if let Some(rest) = self.unclosed_comment(found) {
            return Some(rest);
        }
        let misspelt = self.misspelling(found, expected);
        let mut is_good = self.try_all(&mut search, misspelt);
        let is_solid = |it: &Taken| !self.reader.text[it.lexeme.span.range()].trim().is_empty();
        if let Some(last) = saved.iter().rposition(is_solid).filter(|_| !is_good) {
            self.go_back(lowest + last);
            let expected = self.prefix.expected();
            let misspelt = self.misspelling(earlier(last), &expected);
            is_good = self.try_all(&mut search, misspelt);
            self.restore(lowest + last, &saved[last..], cursor);
        }
        if !is_good {
            let finishing = self.completion(MAX_SMALL);
            let finished =
                (2..=finishing.len()).map(|count| self.mend(&[], finishing[..count].to_vec()));
            let repairs =
                Vec::from_iter(self.single_edits(found, expected).into_iter().chain(finished));
            is_good = self.try_all(&mut search, repairs);
        }
        for index in (0..saved.len()).rev().take_while(|_| !is_good) {
            self.go_back(lowest + index);
            let expected = self.prefix.expected();
            let edits = self.single_edits(earlier(index), &expected);
            if self.try_all(&mut search, edits) {
                break;
            }
        }
        let left = self.taken.len();
        self.restore(left, &saved[left - lowest..], cursor);
        if search
            .best
            .as_ref()
            .is_none_or(|it| it.0 < search.goal() && !self.crosses_lines(search.error, it.0))
        {
            let is_in_line = |it: &&Found| !self.crosses_lines(search.error, it.0.span.end);
            let in_line = coming.iter().take(MAX_SMALL).take_while(is_in_line).count();
            let runs =
                Vec::from_iter((2..=in_line).map(|count| self.mend(&coming[..count], Vec::new())));
            self.try_all(&mut search, runs);
        }
        search.best.map(|it| it.1).or_else(|| self.skip_more_and_more(found))
    }

    /// Skips all the rest, and supplies what the text needs to end.
    pub(super) fn cut(&mut self, found: Found) -> Repair {
        let supplied = self.completion(MAX_ENDING[0] * self.taken.len() + MAX_ENDING[1]);
        let (mut last, mut next) = (None, found);
        while !self.is_end(next.0) {
            (last, next) = (Some(next), self.read(next.1));
        }
        Repair {
            kind: Kind::Last,
            ..self.mend(&Vec::from_iter(last.into_iter().flat_map(|it| [found, it])), supplied)
        }
    }

    pub(super) fn spelling(&self, terminal: u32) -> Option<&str> {
        self.engine.grammar.terminals.get(terminal as usize)?.spelling.as_deref()
    }

    pub(super) fn is_end(&self, lexeme: Lexeme) -> bool {
        self.reader.cache.lookahead.has(lexeme.letter, END_TERMINAL)
    }

    pub(super) fn crosses_lines(&self, start: usize, end: usize) -> bool {
        self.reader.text.get(start..end).is_some_and(|it| it.contains('\n'))
    }

    /// At most so many tokens, from `found` up to the end.
    fn coming(&mut self, mut found: Found, most: usize) -> Vec<Found> {
        let mut all = Vec::new();
        while all.len() < most && !self.is_end(found.0) {
            all.push(found);
            found = self.read(found.1);
        }
        all
    }

    /// Without the tokens for the end, which the text has anyway.
    fn completion(&mut self, most: usize) -> Vec<u32> {
        let mut terminals = self.prefix.completion(most);
        while terminals.pop_if(|it| self.engine.is_end(*it)).is_some() {}
        terminals
    }

    /// At the present place.
    fn mend(&self, skipped: &[Found], supplied: Vec<u32>) -> Repair {
        let (resume, place) = (skipped.last().map_or(self.cursor, |it| it.1), self.cursor.pos);
        let skipped = skipped
            .first()
            .map_or(Span::new(place, place), |it| Span::new(it.0.span.start, resume.pos));
        Repair { place: self.taken.len(), skipped, supplied, kind: Kind::Mend, resume }
    }

    fn conflict_marker(&mut self, (found, after): Found) -> Option<Repair> {
        let (text, near) = (self.reader.text, found.span.start.saturating_sub(8));
        let line_start =
            text.as_bytes()[near..found.span.start].iter().rposition(|&it| it == b'\n');
        let start = line_start.map(|it| near + it + 1).or((near == 0).then_some(0))?;
        let line = text[start..]
            .lines()
            .next()
            .filter(|it| is_conflict_marker(it) && found.span.start < start + it.len())?;
        let mut resume = after;
        resume.pos = text.len().min(start + line.len() + 1);
        let place = self.taken.partition_point(|it| it.lexeme.span.start < start).max(self.floor);
        let start = self.taken[..place].last().map_or(start, |it| start.max(it.lexeme.span.end));
        Some(Repair {
            place,
            skipped: Span::new(start, resume.pos),
            supplied: Vec::new(),
            kind: Kind::Conflict,
            resume,
        })
    }

    /// Its first sign may have passed for an operator.
    fn unclosed_comment(&mut self, found: Found) -> Option<Repair> {
        let last = self.taken[self.floor..].last().map(|it| (it.before, it.lexeme.span.start));
        let mut places = last.into_iter().chain([(self.cursor, found.0.span.start)]);
        let (_, start) = places.find(|&(cursor, start)| self.reader.is_unclosed(cursor, start))?;
        Some(Repair { kind: Kind::Unclosed(start), ..self.cut(found) })
    }

    /// A word that is nearly a keyword which could stand there.
    fn misspelling(&self, (found, after): Found, expected: &Sets) -> Option<Repair> {
        let word =
            Some(&self.reader.text[found.span.range()]).filter(|it| it.len() > 2 && is_word(it))?;
        let keywords = || {
            expected
                .members(0)
                .filter_map(|it| Some((it, self.spelling(it).filter(|it| is_word(it))?)))
        };
        let is_keyword = self
            .reader
            .cache
            .lookahead
            .terminals(found.letter)
            .any(|it| self.spelling(it).is_some());
        let meant = closest(word, keywords().map(|it| it.1)).filter(|_| !is_keyword)?;
        let supplied = vec![keywords().find(|it| it.1 == meant)?.0];
        Some(Repair { kind: Kind::Misspelt(found.span), resume: after, ..self.mend(&[], supplied) })
    }

    /// Supplying, skipping or replacing one token.
    fn single_edits(&self, found: Found, expected: &Sets) -> Vec<Repair> {
        let mut terminals =
            Vec::from_iter(expected.members(0).filter(|&it| !self.engine.is_end(it)));
        terminals.sort_by_key(|&it| self.unlikeliness(it));
        terminals.truncate(MAX_SUPPLIED);
        let supplying = terminals.iter().map(|&it| self.mend(&[], vec![it]));
        let others = [Vec::new()].into_iter().chain(terminals.iter().map(|&it| vec![it]));
        let skipping = others.filter(|_| !self.is_end(found.0)).map(|it| self.mend(&[found], it));
        supplying.chain(skipping).collect()
    }

    /// How seldom people leave a terminal out.
    pub(super) fn unlikeliness(&self, terminal: u32) -> u8 {
        match self.spelling(terminal) {
            Some("," | ";") => 0,
            Some(")" | "]" | "}") => 1,
            None => 2,
            Some(word) if is_word(word) => 4,
            Some(_) => 3,
        }
    }

    /// Returns whether one is so good that no other need be tried.
    fn try_all(&mut self, search: &mut Search, repairs: impl IntoIterator<Item = Repair>) -> bool {
        repairs.into_iter().any(|repair| {
            let (reach, _) = self.trial(&repair, search.goal(), usize::MAX);
            let fitting =
                search.ahead.iter().filter(|&&it| (repair.resume.pos..reach).contains(&it));
            // The next mistake may be near, but then it is on another line.
            let (count, is_later) =
                (fitting.count(), self.crosses_lines(repair.resume.pos.max(search.error), reach));
            let goes_on = reach >= search.goal() || count >= self.enough() || count > 0 && is_later;
            if goes_on && search.best.as_ref().is_none_or(|it| it.0 < reach) {
                search.best = Some((reach, repair));
            }
            reach >= search.goal()
        })
    }

    /// The offset up to which the parse gets after a repair, and the number of tokens.
    fn trial(&mut self, repair: &Repair, goal: usize, tokens: usize) -> (usize, usize) {
        let cursor = self.cursor;
        let reach = if self.apply(repair) { self.advance(goal, tokens) } else { 0 };
        let taken = (self.taken.len() - repair.place).saturating_sub(repair.supplied.len());
        self.restore(repair.place, &[], cursor);
        (reach, taken)
    }

    /// Up to the first token with which the parse can go on, perhaps after finishing what is open.
    fn skip_more_and_more(&mut self, found: Found) -> Option<Repair> {
        let (finishing, place, steps) =
            (self.completion(MAX_FINISHING), self.taken.len(), self.prefix.steps);
        let mut expected = vec![self.prefix.expected()];
        for &terminal in &finishing {
            if !self.prefix.push(&mut self.reader.cache.lookahead, terminal) {
                break;
            }
            expected.push(self.prefix.expected());
        }
        self.prefix.truncate(place);
        let (mut skipped, mut next) = (Vec::new(), found);
        while !self.is_end(next.0) && self.prefix.steps - steps < self.search_steps_left {
            let mut best: Option<(usize, Repair)> = None;
            for (count, expected) in expected.iter().enumerate() {
                if self
                    .reader
                    .cache
                    .lookahead
                    .terminals(next.0.letter)
                    .any(|it| expected.contains(0, it))
                {
                    let repair = self.mend(&skipped, finishing[..count].to_vec());
                    let (reach, taken) = self.trial(&repair, usize::MAX, WINDOW);
                    let goes_on = reach == usize::MAX
                        || taken > self.enough()
                        || taken > 1 && self.crosses_lines(next.0.span.start, reach);
                    if goes_on && best.as_ref().is_none_or(|it| it.0 < reach) {
                        best = Some((reach, repair));
                    }
                }
            }
            if let Some((_, repair)) = best {
                return Some(repair);
            }
            (skipped, next) = (vec![found, next], self.read(next.1));
        }
        None
    }
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}
