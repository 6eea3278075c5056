//! The repairs that are worth trying, the likeliest first.

use langyard_plan::{TokenId, TokenInfo, TokenRole};
use langyard_syntax::Span;

use super::Recovery;
use super::context::ErrorContext;
use super::explain::is_reserved;
use crate::careful::{Expected, Purpose, Thread};
use crate::layout::{LINE_BREAKS, indentation};
use crate::sentences::{self, Piece};

/// How many tokens one repair may supply.
const MAX_SUPPLIED: usize = 8;
/// How many tokens, and then how many lines, one repair may skip.
const MAX_SKIPPED_TOKENS: usize = 10;
const MAX_SKIPPED_LINES: usize = 12;
/// How far back indentation is searched for a bracket that was not closed.
const MAX_SEARCHED_BYTES: usize = 1 << 20;

/// Puts `text` in the place of `span`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repair {
    pub span: Span,
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Supplies tokens, skips text after them, or both.
    Mend,
    /// One token stands for another.
    Replace,
    /// The same, for a word that is nearly this keyword.
    Misspelt(TokenId),
    /// Closes the bracket that is here.
    Close(Span),
    /// Closes the string or the comment that this opens.
    Terminate(Span),
    /// Skips a marker of a merge conflict.
    Conflict,
}

impl Recovery<'_> {
    /// Changes of one token at the error, and tokens that finish what is open there.
    pub(super) fn repairs_at_error(&self, context: &ErrorContext) -> Vec<Repair> {
        let (found, end) = (context.found, context.stop.state.end as usize);
        let mut repairs = self.terminations(context, true);
        repairs.extend(self.misspellings(context));
        repairs.extend(self.closers_by_indentation(context));
        if context.is_open_comment {
            let line = self.text[found.start..].split(LINE_BREAKS).next().unwrap_or_default();
            repairs.extend(self.replacement(
                Span::new(found.start, found.start + line.len()),
                "",
                Kind::Mend,
            ));
        }
        if context.is_misaligned {
            let indent = context.indent(&self.text);
            let levels = context.levels.iter().rev().take(4);
            let levels = levels.filter(|_| indent.start >= self.edits.end());
            repairs.extend(levels.map(|level| Repair {
                span: indent,
                text: level.clone(),
                kind: Kind::Mend,
            }));
        }
        repairs
            .extend(self.joined_lines(context).filter(|_| !self.text[..end].ends_with([':', '{'])));
        let [usual, operators] = self.worth_trying(context, context.stop.expected.iter().copied());
        let completions = self.completions(context, context.snapshots.last());
        // Keywords are told apart by what follows, so a new line goes last, or it would split a statement.
        let is_blank = |text: &&String| text.trim_ascii().is_empty();
        let first = completions.first().filter(|text| !is_blank(text));
        repairs.extend(
            first
                .into_iter()
                .chain(&usual)
                .flat_map(|text| self.insertions(end, found.start, text)),
        );
        repairs.extend(self.replacement(found, "", Kind::Mend));
        repairs.extend(self.broken_token(context));
        repairs.extend(
            usual
                .iter()
                .chain(&operators)
                .flat_map(|text| self.replacement(found, text, Kind::Replace)),
        );
        repairs.extend(
            operators
                .iter()
                .chain(&completions)
                .flat_map(|text| self.insertions(end, found.start, text)),
        );
        repairs
    }

    /// Changes of one token, at the `index`th token back from the error.
    pub(super) fn repairs_before_error(&self, context: &ErrorContext, index: usize) -> Vec<Repair> {
        let (_, span) = context.earlier[index];
        let attempts =
            context.attempts.iter().filter(|(state, _)| state.pos as usize == span.start);
        let end = attempts.clone().next().map_or(span.start, |(state, _)| state.end as usize);
        let [mut texts, operators] =
            self.worth_trying(context, attempts.map(|&(_, expected)| expected));
        // What comes after the alternative that matched was not tried, and brackets are often that.
        let is_wanted =
            |info: &&TokenInfo| info.is_opener() || info.is_closer() && !context.openers.is_empty();
        let brackets = self.lexicon.vocabulary.tokens.iter().filter(is_wanted);
        texts.extend(brackets.map(|info| info.text.clone()).chain(operators));
        let mut repairs = Vec::from_iter(self.replacement(span, "", Kind::Mend));
        repairs.extend(texts.iter().flat_map(|text| self.insertions(end, span.start, text)));
        repairs.extend(texts.iter().flat_map(|text| self.replacement(span, text, Kind::Replace)));
        repairs
    }

    /// Ever more text skipped, after some of what is open has been finished, or from the line's start.
    pub(super) fn repairs_by_skipping(&self, context: &ErrorContext) -> Vec<Repair> {
        let (text, start) = (&self.text, context.found.start);
        let token_ends = std::iter::successors(Some(start), |&end| {
            Some(self.lexicon.token_end(text, self.lexicon.next_token(text, end)))
        });
        let mut ends: Vec<usize> = token_ends.skip(1).take(MAX_SKIPPED_TOKENS).collect();
        let line_ends = text[start..]
            .match_indices(LINE_BREAKS)
            .map(|(at, _)| start + text[start..start + at].trim_ascii_end().len());
        ends.extend(line_ends.take(MAX_SKIPPED_LINES).chain([self.end_of_block(start)]));
        ends.sort_unstable();
        ends.dedup();
        let completions = self.completions(context, context.snapshots.last());
        let line_start =
            context.earlier.iter().map(|(_, span)| span.start).find(|&at| self.starts_line(at));
        let mut repairs = Vec::new();
        for end in ends {
            let texts = [""].into_iter().chain(completions.iter().map(String::as_str));
            repairs.extend(
                texts.flat_map(|text| self.replacement(Span::new(start, end), text, Kind::Mend)),
            );
            repairs.extend(
                line_start
                    .and_then(|start| self.replacement(Span::new(start, end), "", Kind::Mend)),
            );
        }
        repairs
    }

    /// Skips the line that begins with the error, if it has lines indented under it, and those.
    pub(super) fn stray_block(&self, context: &ErrorContext) -> Option<Repair> {
        let span = Span::new(context.found.start, self.end_of_block(context.found.start));
        let is_block =
            self.starts_line(span.start) && self.text[span.range()].contains(LINE_BREAKS);
        self.replacement(span, "", Kind::Mend).filter(|_| is_block)
    }

    /// Finishes all that is open at `snapshot`, and skips the rest of the text.
    pub(super) fn ending(&self, context: &ErrorContext, snapshot: &Thread) -> Repair {
        let pieces = self.pieces_to_finish(context, snapshot, 4 * snapshot.depth() + 1_000);
        let state = snapshot.state();
        let span = Span::new((state.end as usize).max(self.edits.end()), self.text.len());
        let text =
            sentences::write(self.lexicon, &pieces, self.levels(&state), state.starts_line());
        Repair { text: self.kept_apart(span, &text), span, kind: Kind::Mend }
    }

    /// The ways to finish more and more of what is open at `snapshot`.
    pub(super) fn completions(
        &self,
        context: &ErrorContext,
        snapshot: Option<&Thread>,
    ) -> Vec<String> {
        let Some(snapshot) = snapshot else { return Vec::new() };
        let pieces = self.pieces_to_finish(context, snapshot, MAX_SUPPLIED);
        let starts_line = snapshot.state().starts_line();
        let write = |count| {
            sentences::write(self.lexicon, &pieces[..count], context.levels.clone(), starts_line)
        };
        let mut texts: Vec<String> = (1..=pieces.len()).map(write).collect();
        texts.dedup();
        texts
    }

    fn pieces_to_finish(
        &self,
        context: &ErrorContext,
        snapshot: &Thread,
        most: usize,
    ) -> Vec<Piece> {
        let mut pieces =
            sentences::completion(self.lexicon, snapshot.remainders(self.lexicon.plan), most);
        for piece in pieces.iter_mut().filter(|piece| piece.text.is_empty()) {
            piece.text = self.text_for(context, piece.token).unwrap_or_default();
        }
        pieces
    }

    fn text_for(&self, context: &ErrorContext, token: TokenId) -> Option<String> {
        match self.lexicon.vocabulary.token(token).role {
            TokenRole::Recall => Some(context.last_capture.clone()),
            _ => self.lexicon.example(token).map(str::to_owned),
        }
    }

    /// Texts for the expected tokens, with those that would begin an operator apart. Operators
    /// mostly fit wherever another does, so few of them are tried.
    pub(super) fn worth_trying(
        &self,
        context: &ErrorContext,
        expected: impl Iterator<Item = Expected>,
    ) -> [Vec<String>; 2] {
        let (mut usual, mut operators) = (Vec::new(), Vec::new());
        for Expected { token, purpose } in expected {
            let Some(text) = self.text_for(context, token).filter(|text| !text.is_empty()) else {
                continue;
            };
            let is_rare = operators.len() >= 5 && !text.starts_with(char::is_alphabetic)
                || operators.len() >= 12;
            match purpose {
                Some(Purpose::Operator) if is_rare => {}
                Some(Purpose::Operator) => operators.push(text),
                _ if !usual.contains(&text) && usual.len() < 100 => usual.push(text),
                _ => {}
            }
        }
        [usual, operators]
    }

    fn misspellings(&self, context: &ErrorContext) -> Vec<Repair> {
        let mut repairs = Vec::new();
        for span in [context.found].into_iter().chain(context.earlier.iter().map(|&(_, span)| span))
        {
            let word = &self.text[span.range()];
            if is_reserved(self.lexicon.vocabulary, word) {
                continue;
            }
            for (token, info) in (0..).map(TokenId).zip(&self.lexicon.vocabulary.tokens) {
                let meant = self.lexicon.example(token).filter(|meant| is_near_miss(word, meant));
                let was_tried = || {
                    context
                        .attempts
                        .iter()
                        .any(|(state, it)| state.pos as usize == span.start && it.token == token)
                };
                // A longer keyword is worth a try even where a name matched before its turn came.
                let meant =
                    meant.filter(|meant| was_tried() || info.is_literal() && meant.len() > 4);
                repairs.extend(
                    meant.and_then(|meant| self.replacement(span, meant, Kind::Misspelt(token))),
                );
            }
        }
        repairs
    }

    /// Replaces a string that goes wrong inside, up to its closing quote.
    fn broken_token(&self, context: &ErrorContext) -> Option<Repair> {
        let (token, reach) = context.stop.partial?;
        let quote = self.text[context.found.start..reach as usize]
            .chars()
            .find(|it| matches!(it, '"' | '\'' | '`'))?;
        let length = self.text[reach as usize..].find([quote, '\n', '\r'])?;
        let end = reach as usize
            + length
            + usize::from(self.text[reach as usize + length..].starts_with(quote));
        self.replacement(
            Span::new(context.found.start, end),
            self.lexicon.example(token)?,
            Kind::Replace,
        )
    }

    /// Closes a bracket that ends a line, where the lines that are indented under it end without
    /// its closer. Otherwise it would take in all that follows.
    fn closers_by_indentation(&self, context: &ErrorContext) -> Vec<Repair> {
        let Some(innermost) = context.openers.first() else { return Vec::new() };
        let from = self.text[..innermost.start]
            .rfind(LINE_BREAKS)
            .map_or(0, |at| at + 1)
            .max(self.edits.end());
        let from = self
            .text
            .floor_char_boundary(from.max(context.found.start.saturating_sub(MAX_SEARCHED_BYTES)));
        let (mut open, mut repairs) = (Vec::<(usize, usize, &str)>::new(), Vec::new());
        let (mut line_start, mut last_end) = (from, from);
        for line in self.text[from..context.found.end.max(from)].split_inclusive(LINE_BREAKS) {
            let (width, content) = (indentation(line.as_bytes()).len(), line.trim_ascii());
            while let Some((outer_width, opener, closer)) =
                open.pop_if(|(outer, ..)| !content.is_empty() && width <= *outer)
            {
                if (width < outer_width || !content.starts_with(closer))
                    && opener + 1 < last_end
                    && repairs.len() < 6
                {
                    let before_separator =
                        last_end - usize::from(self.text[..last_end].ends_with([',', ';']));
                    let kind = Kind::Close(Span::new(opener, opener + 1));
                    repairs.extend([last_end, before_separator].map(|at| Repair {
                        span: Span::new(at, at),
                        text: closer.to_owned(),
                        kind,
                    }));
                }
            }
            if !content.is_empty() {
                last_end = line_start + line.trim_ascii_end().len();
                let pair = [('(', ")"), ('[', "]"), ('{', "}")]
                    .into_iter()
                    .find(|&(opener, _)| content.ends_with(opener));
                open.extend(pair.map(|(_, closer)| (width, last_end - 1, closer)));
            }
            line_start += line.len();
        }
        repairs
    }

    /// `text` after the token that ends at `end`, and also before the one at `start` if a line
    /// break that matters lies between them.
    fn insertions(&self, end: usize, start: usize, text: &str) -> Vec<Repair> {
        if start < self.edits.end() {
            return Vec::new();
        }
        let end = end.clamp(self.edits.end(), start);
        let is_across_lines = self.text[end..start].contains(LINE_BREAKS);
        let places = match is_across_lines {
            true if self.lexicon.vocabulary.has_layout() => {
                vec![end, start]
            }
            false if text.trim_end_matches([' ', '\t']).ends_with('\n') => vec![start],
            _ => vec![end],
        };
        let at = |place| Span::new(place, place);
        places
            .into_iter()
            .map(at)
            .map(|span| Repair { span, text: self.kept_apart(span, text), kind: Kind::Mend })
            .collect()
    }

    pub(super) fn replacement(&self, mut span: Span, text: &str, kind: Kind) -> Option<Repair> {
        // What is left of a line must not seem indented.
        if text.trim_end_matches([' ', '\t']).ends_with('\n')
            || text.is_empty() && self.starts_line(span.start)
        {
            span.end += indentation(&self.text.as_bytes()[span.end..]).len();
        }
        (!span.is_empty() && span.start >= self.edits.end() && self.text[span.range()] != *text)
            .then(|| Repair { span, text: self.kept_apart(span, text), kind })
    }

    /// `text`, with blanks where it would otherwise run into its neighbours.
    fn kept_apart(&self, span: Span, text: &str) -> String {
        let class = |it: char| {
            (!it.is_whitespace() && !"()[]{},;".contains(it))
                .then_some(it.is_alphanumeric() || "_\"'.".contains(it))
        };
        let gap = |left: Option<char>, right: Option<char>| match (
            left.and_then(class),
            right.and_then(class),
        ) {
            (Some(left), Some(right)) if left == right => self.lexicon.separator(),
            _ => "",
        };
        let (before, after) =
            (self.text[..span.start].chars().next_back(), self.text[span.end..].chars().next());
        [gap(before, text.chars().next().or(after)), text, gap(text.chars().next_back(), after)]
            .concat()
    }

    pub(super) fn starts_line(&self, pos: usize) -> bool {
        matches!(
            self.text[..pos].trim_end_matches([' ', '\t']).chars().next_back(),
            None | Some('\n' | '\r')
        )
    }

    /// Where the line at `pos` ends, with all the lines that are indented under it.
    fn end_of_block(&self, pos: usize) -> usize {
        let start = self.text[..pos].rfind(LINE_BREAKS).map_or(0, |at| at + 1);
        let width = indentation(&self.text.as_bytes()[start..]).len();
        let mut lines = self.text[start..].split_inclusive(LINE_BREAKS);
        let first = lines.next().map_or(0, str::len);
        let inside = lines.take_while(|line| {
            line.trim_ascii().is_empty() || indentation(line.as_bytes()).len() > width
        });
        self.text[..start + first + inside.map(str::len).sum::<usize>()]
            .trim_ascii_end()
            .len()
            .max(pos)
    }
}

fn is_near_miss(word: &str, meant: &str) -> bool {
    let is_word =
        |text: &str| (2..40).contains(&text.len()) && text.chars().all(char::is_alphabetic);
    if !is_word(word) || !is_word(meant) || word == meant {
        return false;
    }
    // An accent is a slip even in a word that is too short for any other, as with `sí` for `si`.
    let accents = usize::from(word.is_ascii() != meant.is_ascii());
    strsim::osa_distance(&word.to_lowercase(), &meant.to_lowercase())
        <= accents.max(meant.chars().count() / 3)
}
