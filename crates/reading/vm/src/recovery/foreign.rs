//! Repairs for more than a token: text from elsewhere, and a string or a comment that is not closed.

use langyard_syntax::Span;

use super::Recovery;
use super::brackets::closers;
use super::context::ErrorContext;
use super::repairs::{Kind, Repair};
use crate::layout::{LINE_BREAKS, indentation};
use crate::lookalikes;

pub const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What starts a comment up to the end of the line, in other languages.
const COMMENT_SIGNS: [&str; 3] = ["//", "#", "--"];

/// A run begins at most so many tokens before the error, unless with its line, and ends at most so
/// many after it, unless with its line.
const MAX_TOKENS_BEFORE: usize = 3;
const MAX_TOKENS_AFTER: usize = 12;
const MAX_LINE_BYTES: usize = 400;
/// How many different texts are tried in the place of a run.
const MAX_STAND_INS: usize = 3;
/// On how many lines, and where on the first, the end of a string is looked for.
const MAX_LINES: usize = 40;
const MAX_PLACES: usize = 12;
/// How far back a lone quote is looked for, and how many are tried.
const MAX_SEARCHED_BYTES: usize = 20_000;
const MAX_ODD_LINES: usize = 3;

impl Recovery<'_> {
    pub(super) fn lookalike(&self, context: &ErrorContext) -> Option<Repair> {
        let partial = context.stop.partial.map(|it| it.1 as usize);
        let span = [context.found.start].into_iter().chain(partial).find_map(|start| {
            Some(Span::new(start, start + lookalikes::length(&self.text[start..])?))
        })?;
        let text = lookalikes::as_meant(&self.text[span.range()]);
        let kind = if text.trim().is_empty() { Kind::Mend } else { Kind::Replace };
        (span.start >= self.edits.end()).then_some(Repair { span, text, kind })
    }

    /// Skips a marker, or where the two sides cannot follow one another, all of the second.
    pub(super) fn conflict_markers(&self, context: &ErrorContext) -> Vec<Repair> {
        let start = self.line_start(context.found.start);
        let line = &self.text[start..self.line_end(start)];
        if !is_conflict_marker(line) {
            return Vec::new();
        }
        let near = &self.text[start..self.text.floor_char_boundary(start + MAX_SEARCHED_BYTES)];
        let last = near
            .find("\n>>>>>>> ")
            .filter(|_| line == "=======")
            .map(|it| self.line_end(start + it + 1));
        let ends = [start + line.len()].into_iter().chain(last);
        ends.filter_map(|end| self.replacement(Span::new(start, end), "", Kind::Conflict)).collect()
    }

    /// Joins a line that ends too early to the next, if that is indented further or starts with a brace.
    pub(super) fn joined_lines(&self, context: &ErrorContext) -> Option<Repair> {
        let (text, end) = (&self.text, context.found.start);
        let next = text.len() - text[end..].trim_ascii_start().len();
        let indent = |at: usize| indentation(&text.as_bytes()[self.line_start(at)..]).len();
        let goes_on = text[end..next].contains(LINE_BREAKS)
            && next < text.len()
            && (indent(next) > indent(end) || text[next..].starts_with('{'));
        (goes_on && end >= self.edits.end()).then(|| Repair {
            span: Span::new(end, next),
            text: " ".into(),
            kind: Kind::Mend,
        })
    }

    /// Skips a line that goes wrong at once, or the rest of one from a sign on, as a comment would be.
    pub(super) fn whole_runs(&self, context: &ErrorContext) -> Vec<Repair> {
        let (text, found, line) =
            (&self.text, context.found.start, self.line_start(context.found.start));
        let near = context
            .earlier
            .iter()
            .take(MAX_TOKENS_BEFORE)
            .map(|it| it.1.start)
            .filter(|&it| it >= line);
        let is_sign = |it: usize| {
            text[it..].starts_with(|it: char| it.is_ascii_punctuation())
                && text[..it].ends_with([' ', '\t'])
        };
        let starts =
            [found].into_iter().chain(near).filter(|&it| self.starts_line(it) || is_sign(it));
        let end = Some(self.line_end(found)).filter(|&end| {
            end - line <= MAX_LINE_BYTES && (line > 0 || !text[end..].trim_ascii().is_empty())
        });
        starts
            .filter_map(|start| self.replacement(Span::new(start, end?), "", Kind::Mend))
            .collect()
    }

    /// Skips a part of the error's line, the shortest first. A line that is wrong from its start goes as a whole.
    pub(super) fn runs(&self, context: &ErrorContext) -> Vec<Repair> {
        let (text, found) = (&self.text, context.found.start);
        let on_line = context
            .earlier
            .iter()
            .map(|it| it.1.start)
            .take_while(|&it| !text[it..found].contains(LINE_BREAKS));
        let mut starts = Vec::from_iter([found].into_iter().chain(on_line));
        let first = starts.last().copied().filter(|&it| self.starts_line(it));
        starts.truncate(1 + MAX_TOKENS_BEFORE);
        starts.extend(first);
        let line_end = self.line_end(found);
        let after = |&end: &usize| {
            Some(self.lexicon.token_end(text, self.lexicon.next_token(text, end)))
                .filter(|&it| it > end)
        };
        let ends = std::iter::successors(Some(found), after).skip(1).take(MAX_TOKENS_AFTER);
        let last = Some(line_end).filter(|it| it - found <= MAX_LINE_BYTES);
        // What ends the line, such as `);` or ` then`, may be the writer's own.
        let kept =
            last.into_iter().flat_map(|end| self.places_before(Span::new(found, end)).take(4));
        let ends = Vec::from_iter(ends.take_while(|&it| it <= line_end).chain(kept));
        let mut spans = Vec::from_iter(
            starts.iter().flat_map(|&start| ends.iter().map(move |&end| Span::new(start, end))),
        );
        spans.sort_by_key(|it| {
            (
                Some(it.start) != first
                    || it.end != line_end
                    || starts.len() > MAX_TOKENS_BEFORE + 1,
                it.end - it.start,
            )
        });
        let [usual, _] = self.worth_trying(context, context.stop.expected.iter().copied());
        let completions = self.completions(context, context.snapshots.last());
        let stand_ins =
            Vec::from_iter(completions.iter().take(1).chain(&usual).take(MAX_STAND_INS));
        let repairs = spans.into_iter().flat_map(|span| {
            let stand_ins = stand_ins
                .iter()
                .filter(move |_| span.start == found)
                .map(|it| (it.as_str(), Kind::Replace));
            [("", Kind::Mend)]
                .into_iter()
                .chain(stand_ins)
                .filter_map(move |(text, kind)| self.replacement(span, text, kind))
        });
        let is_comment = COMMENT_SIGNS.iter().any(|it| text[found..].starts_with(it));
        let comment = last
            .filter(|_| is_comment)
            .and_then(|end| self.replacement(Span::new(found, end), "", Kind::Mend));
        comment.into_iter().chain(repairs).collect()
    }

    /// Skips the lines before the error's. They may have parsed, as the first words of a sentence can.
    pub(super) fn earlier_line(&self, context: &ErrorContext) -> Option<Repair> {
        let end = context.stop.state.end as usize;
        let start = context.earlier.iter().map(|it| it.1.start).find(|&it| self.starts_line(it))?;
        let is_before = self.text.get(end..context.found.start)?.contains(LINE_BREAKS);
        self.replacement(Span::new(start, end), "", Kind::Mend).filter(|_| is_before)
    }

    /// Closes a string that has taken in what follows it. Those that are `likely` leave a quote alone on the error's line.
    pub(super) fn terminations(&self, context: &ErrorContext, likely: bool) -> Vec<Repair> {
        let (text, found) = (&self.text, context.found.start);
        let broken = context.stop.partial.map(|it| Span::new(found, it.1 as usize));
        let broken = broken
            .filter(|it| text[it.end..].chars().next().is_none_or(|it| LINE_BREAKS.contains(&it)));
        let mut repairs = Vec::new();
        for token in broken.into_iter().chain(context.passed.iter().copied()) {
            let Some(opener) = self.opener(token) else { continue };
            let quote = text[opener.range()].trim_start_matches(char::is_alphabetic);
            let line = Span::new(self.line_start(opener.start), self.line_end(opener.start));
            let is_odd = line.end - line.start <= MAX_LINE_BYTES
                && text[line.range()].matches(quote).count() % 2 == 1;
            let is_broken = Some(token) == broken;
            // A long string that has its end is at fault only if a later one has none.
            let is_long = || {
                !likely
                    && token.end > line.end
                    && quote.len() > 1
                    && text[opener.start..].matches(quote).count() % 2 == 1
            };
            if !(likely && (is_broken || is_odd && quote.len() == 1) || is_long()) {
                continue;
            }
            // A piece of a string with insertions need not end in a quote.
            let is_closed = !is_broken && text[token.range()].ends_with(quote);
            let end = if is_closed { line.end.min(token.end - quote.len()) } else { line.end }
                .max(opener.end);
            // A string seldom ends in a closing bracket or a separator.
            let signs = text[opener.end..end]
                .trim_end_matches([')', ']', '}', ',', ';', ':', ' ', '\t'])
                .len();
            let first = [opener.end + signs]
                .into_iter()
                .chain(self.places_before(Span::new(opener.end, end)).take(MAX_PLACES));
            let later = text[end..token.end.max(end)]
                .match_indices('\n')
                .map(|it| end + it.0)
                .chain(is_broken.then_some(token.end))
                .skip(1)
                .take(MAX_LINES)
                .map(|it| text[..it].trim_ascii_end().len());
            let insert = |at| Repair {
                span: Span::new(at, at),
                text: quote.to_owned(),
                kind: Kind::Terminate(opener),
            };
            repairs.extend(
                first
                    .chain([opener.end])
                    .chain(later)
                    .filter(|&it| it >= self.edits.end())
                    .map(insert),
            );
            repairs.extend(self.endings_of_line(opener, quote));
        }
        repairs
    }

    /// Where strings may have several lines, a lone quote turns all later ones inside out, and the error may come much later.
    pub(super) fn earlier_terminations(&self, context: &ErrorContext) -> Vec<Repair> {
        let (text, mut repairs) = (&self.text, Vec::new());
        let partial = context.stop.partial.map(|it| Span::new(context.found.start, it.1 as usize));
        let long = context
            .passed
            .iter()
            .chain(&partial)
            .filter(|it| text[it.range()].contains(LINE_BREAKS))
            .find_map(|&it| self.opener(it));
        let Some(long) = long else { return repairs };
        if text[long.range()].matches(QUOTES).count() > 1 {
            return repairs;
        }
        let (quote, mut start) = (
            &text[long.end - 1..long.end],
            self.edits
                .end()
                .max(text.floor_char_boundary(long.start.saturating_sub(MAX_SEARCHED_BYTES))),
        );
        let lines = text[start..self.line_end(long.start).max(start)]
            .split_inclusive(LINE_BREAKS)
            .map(|it| Span::new(start, (start += it.len(), start).1));
        let odd = Vec::from_iter(lines.filter(|it| {
            it.end - it.start <= MAX_LINE_BYTES && text[it.range()].matches(quote).count() % 2 == 1
        }));
        for line in odd.into_iter().rev().take(MAX_ODD_LINES) {
            for (index, _) in text[line.range()].match_indices(quote).step_by(2).take(MAX_ODD_LINES)
            {
                let opener = Span::new(line.start + index, line.start + index + 1);
                let end = opener.end
                    + text[opener.end..self.line_end(opener.end)]
                        .split(quote)
                        .next()
                        .unwrap_or_default()
                        .len();
                let places = self.places_before(Span::new(opener.end, end)).take(MAX_PLACES);
                repairs.extend(places.map(|at| Repair {
                    span: Span::new(at, at),
                    text: quote.to_owned(),
                    kind: Kind::Terminate(opener),
                }));
                repairs.extend(self.endings_of_line(opener, quote));
            }
        }
        repairs
    }

    /// A line that is still being typed lacks its closing brackets and its terminator too.
    fn endings_of_line(&self, opener: Span, quote: &str) -> impl Iterator<Item = Repair> {
        let (start, end) = (self.line_start(opener.start), self.line_end(opener.start));
        let is_last = end - start <= MAX_LINE_BYTES
            && end >= self.edits.end().max(opener.end)
            && !self.text[opener.end..end].contains(quote);
        let closed = is_last.then(|| quote.to_owned() + &closers(&self.text[start..opener.start]));
        let texts = closed.into_iter().flat_map(|it| [it.clone(), it + ";"]);
        texts.map(move |text| Repair {
            span: Span::new(end, end),
            text,
            kind: Kind::Terminate(opener),
        })
    }

    /// The quotes with which a token begins, after any letters, or those just before a piece of a string.
    fn opener(&self, token: Span) -> Option<Span> {
        let own = self.text[token.range()].trim_start_matches(char::is_alphabetic);
        let Some(quote) = own.chars().next().filter(|it| QUOTES.contains(it) && own.len() > 1)
        else {
            return self.text[..token.start]
                .ends_with(QUOTES)
                .then(|| Span::new(token.start - 1, token.start));
        };
        let count = if own.len() - own.trim_start_matches(quote).len() >= 3 { 3 } else { 1 };
        Some(Span::new(token.start, token.end - own.len() + count))
    }

    /// The end of a span, and then each place before a sign or a blank in it, backward.
    fn places_before(&self, span: Span) -> impl Iterator<Item = usize> {
        let signs = self.text[span.range()]
            .rmatch_indices(|it: char| !it.is_alphanumeric())
            .map(move |it| span.start + it.0);
        [span.end].into_iter().chain(signs.filter(|&it| !self.text[..it].ends_with([' ', '\\'])))
    }

    fn line_start(&self, pos: usize) -> usize {
        self.text[..pos].rfind(LINE_BREAKS).map_or(0, |it| it + 1)
    }

    pub(super) fn line_end(&self, pos: usize) -> usize {
        pos + self.text[pos..].split(LINE_BREAKS).next().unwrap_or_default().trim_ascii_end().len()
    }
}

pub const CONFLICT_MESSAGE: &str = "this is a marker of a merge conflict";

pub fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<< ", "||||||| ", ">>>>>>> "].iter().any(|it| line.starts_with(it)) || line == "======="
}
