//! Walks up to an error slowly, and notes all that a message or a repair may need.

use langyard_plan::{TokenId, TokenRole};
use langyard_syntax::Span;

use super::Recovery;
use crate::careful::log::Event;
use crate::careful::{Expected, Extent, State, Stop, Thread, Verdict, reach_of};
use crate::layout::{LINE_BREAKS, waiting_line};
use crate::lexicon::Lexicon;

/// The slow walk covers this many bytes before the error, where its cause is likely to be.
const SURVEYED_BYTES: usize = 100;
const MAX_EARLIER_TOKENS: usize = 24;
const MAX_PASSED: usize = 4;
/// With more frames than this, snapshots are taken only just before the error.
const DEEP: usize = 2_000;
/// With more than this, none is taken, and repairs are tried from an earlier point.
const TOO_DEEP: usize = 200_000;
/// How many events are searched for open brackets.
const MAX_EVENTS: usize = 100_000;

pub struct ErrorContext {
    pub stop: Stop,
    /// The token that cannot continue the text. It is empty at the end of a line or of the input.
    pub found: Span,
    /// Whether an `INDENT` or a `DEDENT` is due in front of it.
    pub is_misaligned: bool,
    /// Whether it begins as skipped text does, and that runs on to the end of the input.
    pub is_open_comment: bool,
    /// The open levels of indentation, the innermost last.
    pub levels: Vec<String>,
    /// The tokens before the error, the nearest first.
    pub earlier: Vec<(TokenId, Span)>,
    /// The last few that are not spelt out, also those that began long before.
    pub passed: Vec<Span>,
    /// The brackets that are open at the error, the innermost first.
    pub openers: Vec<Span>,
    pub attempts: Vec<(State, Expected)>,
    /// The run, when it first came to each token.
    pub snapshots: Vec<Thread>,
    pub extent: Extent,
    /// What `$label` would most likely have to match.
    pub last_capture: String,
    /// Where that stands.
    pub captured: Option<Span>,
}

impl ErrorContext {
    /// The indentation of the line of the error, if the error stands first on it.
    pub fn indent(&self, text: &str) -> Span {
        Span::new(text[..self.found.start].trim_end_matches([' ', '\t']).len(), self.found.start)
    }

    /// Whether a comment or a token begins at the error, and runs over lines to the end of `text`.
    pub fn runs_to_end(&self, text: &str) -> bool {
        let is_open_token =
            self.stop.partial.is_some_and(|(_, reach)| reach as usize == text.len());
        (self.is_open_comment || is_open_token)
            && text[self.found.start..].trim_ascii_end().contains(LINE_BREAKS)
    }

    /// The last point of the run that a change from `start` on does not affect.
    pub fn snapshot_before(&self, text: &str, start: usize) -> Option<&Thread> {
        let untouched = text[..start].trim_ascii_end().len();
        self.snapshots.iter().rfind(|snapshot| (snapshot.state().pos as usize) < untouched)
    }
}

impl Recovery<'_> {
    /// `reach` is where the last token before the error ends.
    pub(super) fn survey(&mut self, reach: usize) -> Result<ErrorContext, Verdict> {
        let (text, machine) = (self.text.as_str(), &mut self.machine);
        // The walk starts with a line, since a statement's first word is a likely cause.
        let early = text.floor_char_boundary(reach.saturating_sub(SURVEYED_BYTES));
        let earliest = text.floor_char_boundary(early.saturating_sub(SURVEYED_BYTES));
        let horizon =
            text[earliest..early].rfind(LINE_BREAKS).map_or(earliest, |at| earliest + at) as u32;
        machine.restore(&self.base, self.extent, horizon);
        // A fast run from the very first token would only come up to the horizon in vain.
        let first = self.lexicon.next_token(text, self.base.state().pos as usize);
        machine.next_fast_pos = first as u32 + 1;
        machine.pause_after = Some((horizon.saturating_sub(1), horizon > 0));
        let mut snapshots = Vec::from_iter((horizon == 0).then(|| self.base.clone()));

        loop {
            match machine.run(text) {
                // The error lies farther on than the fast run found.
                Verdict::Paused if machine.reach as usize > reach + SURVEYED_BYTES => {
                    machine.pause_after = None
                }
                Verdict::Failed if machine.pause_after.is_none() => {
                    let reach = machine.reach as usize;
                    return self.survey(reach);
                }
                Verdict::Paused => {
                    let state = machine.state();
                    machine.pause_after = Some(state.progress());
                    let depth = machine.depth();
                    if depth <= DEEP || depth <= TOO_DEEP && state.pos as usize + 4 >= reach {
                        snapshots.push(machine.snapshot());
                    }
                }
                Verdict::Failed => break,
                other => return Err(other),
            }
        }
        let (stop, attempts) =
            (std::mem::take(&mut machine.stop), std::mem::take(&mut machine.attempts));
        let waiting = waiting_line(text.as_bytes(), stop.state.pos as usize, &stop.state.layout);
        let start =
            waiting.map_or(stop.state.pos as usize, |line| self.lexicon.next_token(text, line));
        // A grammar without `layout` may well refuse a lone CR, which is then named as what it is.
        let rest = &text[start..];
        let ends_line = rest.starts_with('\n')
            || rest.starts_with("\r\n")
            || rest.starts_with('\r') && self.lexicon.vocabulary.has_layout();
        let end = if ends_line { start } else { self.lexicon.token_end(text, start) };
        let (earlier, openers) = self.tokens_before(&stop.state, horizon);
        // The last token to be tried may lie in a rule that the one with the label calls.
        let here = attempts.iter().rev().map(|it| it.0).filter(|it| it.pos == stop.state.pos);
        let captured =
            [stop.state].into_iter().chain(here).find_map(|it| self.machine.captured_span(&it));
        Ok(ErrorContext {
            found: Span::new(start, end),
            is_misaligned: waiting.is_some() && start < text.len(),
            is_open_comment: self.is_open_comment(start),
            levels: self.levels(&stop.state),
            last_capture: self
                .machine
                .last_capture(text, &stop.state)
                .unwrap_or_default()
                .to_owned(),
            captured,
            passed: self.passed(&stop.state),
            extent: self.machine.extent(),
            stop,
            earlier,
            openers,
            attempts,
            snapshots,
        })
    }

    pub(super) fn levels(&self, state: &State) -> Vec<String> {
        let level = if self.lexicon.vocabulary.has_layout() { state.layout.level } else { 0 };
        let levels = self.machine.indents().open_levels(self.text.as_bytes(), level);
        let mut levels: Vec<String> =
            levels.map(|level| String::from_utf8_lossy(level).into_owned()).collect();
        levels.reverse();
        levels
    }

    fn is_open_comment(&self, start: usize) -> bool {
        let Lexicon { plan, vocabulary, .. } = self.lexicon;
        let reach = plan.skip.map_or(start, |skip| {
            reach_of((plan, vocabulary), plan.proc(skip).body, &self.text, start)
        });
        reach == self.text.len()
            && reach > start + 1
            && self.lexicon.next_token(&self.text, start) == start
    }

    fn passed(&self, state: &State) -> Vec<Span> {
        let tokens =
            self.machine.log.backward(state.log).take(MAX_EVENTS).filter_map(|event| match event {
                Event::Token { token, start, end } => {
                    Some((token, Span::new(start as usize, end as usize)))
                }
                _ => None,
            });
        let is_pattern = |it: &(TokenId, Span)| {
            self.lexicon.vocabulary.token(it.0).role == TokenRole::Pattern && !it.1.is_empty()
        };
        tokens.take(MAX_EARLIER_TOKENS).filter(is_pattern).map(|it| it.1).take(MAX_PASSED).collect()
    }

    /// The last tokens and the open brackets. Rules that ran fast are whole, and so leave none open.
    fn tokens_before(&self, state: &State, horizon: u32) -> (Vec<(TokenId, Span)>, Vec<Span>) {
        let (mut earlier, mut openers, mut closed) = (Vec::new(), Vec::new(), 0);
        for event in self.machine.log.backward(state.log).take(MAX_EVENTS) {
            let Event::Token { token, start, end } = event else { continue };
            let (info, span) =
                (self.lexicon.vocabulary.token(token), Span::new(start as usize, end as usize));
            let is_open_to_repair = start >= horizon && span.start >= self.edits.end();
            if is_open_to_repair
                && !span.is_empty()
                && !info.is_layout()
                && earlier.len() < MAX_EARLIER_TOKENS
            {
                earlier.push((token, span));
            }
            match info.is_opener() {
                true if closed == 0 => openers.push(span),
                true => closed -= 1,
                false => {}
            }
            closed += usize::from(info.is_closer());
        }
        (earlier, openers)
    }
}
