//! Tries repairs, and picks the one after which the parse gets farthest.

use langyard_plan::TokenInfo;
use langyard_syntax::Span;
use rustc_hash::FxHashSet;

use super::Recovery;
use super::context::ErrorContext;
use super::foreign::QUOTES;
use super::repairs::{Kind, Repair};
use crate::careful::Verdict;
use crate::layout::LINE_BREAKS;

/// A repair is first tried on this many bytes after the error, and if it passes them, on this many.
const NEAR_BYTES: usize = 300;
const FAR_BYTES: usize = 6_000;
/// If this many repairs pass the near bytes and fail in the far ones, another error is there.
const MAX_FAR_TRIALS: usize = 12;
/// A repair is good if the parse then takes this many tokens, or one on another line. Skipping
/// needs more evidence, since it can hide other errors.
const TOKENS_AFTER_CHANGE: usize = 2;
const TOKENS_AFTER_SKIP: usize = 3;
const TOKENS_AFTER_SLIP: usize = 3;
/// Errors on one line are one mistake unless so many tokens are between them. It takes more after a sign that the grammar lacks.
const TOKENS_BETWEEN_MISTAKES: usize = 5;
const TOKENS_AFTER_ALIEN: usize = 10;
/// How many tokens back the text may be ended, when nothing else works.
const MAX_ENDINGS_TRIED: usize = 30;

/// How far a parse came in the text as it is, or this if it met no error.
const PASSED: usize = usize::MAX;

/// Gives repairs to try, knowing how far the best so far gets.
type Repairs<'a, Recovery> = dyn Fn(&Recovery, usize) -> Vec<Repair> + 'a;

#[derive(Default)]
struct Search {
    tried: FxHashSet<Repair>,
    best: Option<(Repair, usize)>,
    far_trials: usize,
}

impl Search {
    fn reach(&self) -> usize {
        self.best.as_ref().map_or(0, |&(_, reach)| reach)
    }
}

impl Recovery<'_> {
    /// The best repair, and whether it is good: if not, the next error only carries on this one.
    pub(super) fn search(&mut self, context: &ErrorContext) -> Option<(Repair, bool)> {
        // These need no other evidence than that the parse goes on.
        for repair in self.conflict_markers(context).into_iter().chain(self.lookalike(context)) {
            if self.trial(context, &repair, NEAR_BYTES) > repair.span.end {
                return Some((repair, true));
            }
        }
        let mut search = Search::default();
        let mut is_over = self.try_all(context, &mut search, self.repairs_at_error(context));
        for index in 0..context.earlier.len() {
            is_over = is_over
                || self.try_all(context, &mut search, self.repairs_before_error(context, index));
        }
        let is_slip =
            search.best.as_ref().is_some_and(|(it, reach)| self.is_slip(context, it, *reach));
        let wider: [&Repairs<'_, Self>; 3] = [
            &|this, _| this.terminations(context, false),
            &|this, reach| match this.has_other_error_on_line(context, reach) {
                _ if is_slip => Vec::new(),
                true => this.whole_runs(context),
                false => this.runs(context).into_iter().chain(this.earlier_line(context)).collect(),
            },
            &|this, _| this.earlier_terminations(context),
        ];
        for repairs in wider {
            if search.reach() != PASSED {
                let repairs = repairs(self, search.reach());
                search.far_trials = 0;
                self.try_all(context, &mut search, repairs);
            }
        }
        let is_terminated =
            matches!(search.best, Some((Repair { kind: Kind::Terminate(_), .. }, _)));
        if search.reach() != PASSED
            && !is_terminated
            && context.runs_to_end(&self.text)
            && let Some(cut) = self.cut(context)
        {
            return Some(cut);
        }
        // A stray clause can be made to parse as another, which then lacks its own later parts.
        if let Some((Repair { kind: Kind::Replace, .. }, reach)) = search.best
            && let Some(skip) =
                self.stray_block(context).filter(|skip| skip.span.end <= reach && reach != PASSED)
        {
            self.try_all(context, &mut search, vec![skip]);
        }
        let is_good = |(repair, reach): &mut (Repair, usize)| {
            let start = repair.span.end.max(context.stop.state.end as usize);
            let enough = self.after_tokens(start.max(context.found.start), TOKENS_AFTER_CHANGE);
            *reach >= enough
                || self.text.get(start..*reach).is_some_and(|taken| taken.contains(LINE_BREAKS))
        };
        if let Some((repair, _)) = search.best.take_if(is_good) {
            return Some((repair, true));
        }
        for repair in self.repairs_by_skipping(context) {
            let goal = self.after_tokens(repair.span.end, TOKENS_AFTER_SKIP);
            if self.machine.steps <= self.max_steps
                && self.trial(context, &repair, NEAR_BYTES) >= goal
            {
                return Some((repair, true));
            }
        }
        if let Some((repair, _)) = search.best.filter(|&(_, reach)| reach > context.found.start) {
            return Some((repair, false));
        }
        match self
            .repairs_by_skipping(context)
            .into_iter()
            .rfind(|repair| repair.text.trim_ascii().is_empty())
        {
            Some(repair) => Some((repair, false)),
            None => self.cut(context),
        }
    }

    /// Whether a repair mends what writers of the language get wrong, so that to skip text would hide their next mistake.
    fn is_slip(&self, context: &ErrorContext, repair: &Repair, reach: usize) -> bool {
        let taken = self.text.get(context.found.start..reach).unwrap_or_default();
        let is_usual = match repair.kind {
            Kind::Misspelt(_) => true,
            Kind::Replace => taken.starts_with(QUOTES),
            _ => repair.span.is_empty() && matches!(repair.text.trim_ascii(), "," | ";"),
        };
        // The parse has then got into another statement. One on a later line cannot be hidden.
        let has_ended = taken.trim_ascii_end().trim_end_matches(';').contains(';')
            && !taken.contains(LINE_BREAKS);
        has_ended || is_usual && reach >= self.after_tokens(repair.span.start, TOKENS_AFTER_SLIP)
    }

    /// Whether a repair with this reach leaves so much of the line sound that the next error is another mistake.
    fn has_other_error_on_line(&self, context: &ErrorContext, reach: usize) -> bool {
        let is_known =
            |it: &TokenInfo| it.is_literal() && it.text == self.text[context.found.range()];
        let is_alien = self.text[context.found.range()]
            .starts_with(|it: char| it.is_ascii_punctuation() && !QUOTES.contains(&it))
            && !self.lexicon.vocabulary.tokens.iter().any(is_known);
        let enough = if is_alien { TOKENS_AFTER_ALIEN } else { TOKENS_BETWEEN_MISTAKES };
        (self.after_tokens(context.found.start, enough)..=self.line_end(context.found.start))
            .contains(&reach)
    }

    /// Ends the text at the error, or as little before it as can be.
    pub(super) fn cut(&mut self, context: &ErrorContext) -> Option<(Repair, bool)> {
        let endings = context.snapshots.iter().rev().take(MAX_ENDINGS_TRIED).chain([&self.base]);
        let mut repairs = Vec::from_iter(endings.map(|it| self.ending(context, it)));
        // What is open may have no ending that can be made up. A line at the margin is likely to have nothing open.
        let before = self.text.get(self.edits.end()..context.found.start).unwrap_or_default();
        let lines = before
            .rmatch_indices('\n')
            .map(|it| self.edits.end() + it.0 + 1)
            .filter(|&it| !self.text[it..].starts_with(char::is_whitespace));
        let rest = |start| Repair {
            span: Span::new(start, self.text.len()),
            text: String::new(),
            kind: Kind::Mend,
        };
        repairs.extend(lines.take(MAX_ENDINGS_TRIED).map(rest));
        repairs.into_iter().find(|it| self.trial(context, it, 0) == PASSED).map(|it| (it, true))
    }

    /// Returns whether there is no point in trying more.
    fn try_all(
        &mut self,
        context: &ErrorContext,
        search: &mut Search,
        repairs: Vec<Repair>,
    ) -> bool {
        for repair in repairs {
            if !matches!(repair.kind, Kind::Terminate(_)) && self.unpairs_quotes(&repair)
                || !search.tried.insert(repair.clone())
            {
                continue;
            }
            let mut reach = self.trial(context, &repair, NEAR_BYTES);
            if reach == PASSED && context.found.end + NEAR_BYTES < self.text.len() {
                search.far_trials += 1;
                reach = self.trial(context, &repair, FAR_BYTES);
            }
            if reach > search.reach() {
                search.best = Some((repair, reach));
            }
            if reach == PASSED
                || search.far_trials >= MAX_FAR_TRIALS
                || self.machine.steps > self.max_steps
            {
                return true;
            }
        }
        false
    }

    /// Whether it leaves a quote alone on a line that had them in pairs. All that follows would be
    /// a string, in which the parse gets far and finds nothing.
    fn unpairs_quotes(&self, repair: &Repair) -> bool {
        let (text, start, end) = (&self.text, repair.span.start, repair.span.end);
        QUOTES.into_iter().any(|quote| {
            let is_odd = |text: &str| text.matches(quote).count() % 2 == 1;
            is_odd(&repair.text) && !is_odd(&text[start..end]) && {
                let before = &text[text.ceil_char_boundary(start.saturating_sub(FAR_BYTES))..start];
                let after = &text[end..text.floor_char_boundary(end + FAR_BYTES)];
                before.rsplit(LINE_BREAKS).next().map(is_odd)
                    == after.split(LINE_BREAKS).next().map(is_odd)
            }
        })
    }

    /// How far the parse gets with `repair`, if the text is cut off some `bytes` after the error.
    fn trial(&mut self, context: &ErrorContext, repair: &Repair, bytes: usize) -> usize {
        let reach = self.trial_with_margin(context, repair, bytes, NEAR_BYTES);
        // A long string just after that place may have failed only for the cut.
        let next =
            self.text.get(reach..).filter(|_| reach > 0).unwrap_or_default().trim_ascii_start();
        let is_string = next.bytes().take(3).any(|it| QUOTES.contains(&it.into()));
        let cut = repair.span.end.max(context.found.end) + bytes + NEAR_BYTES;
        match is_string && self.lexicon.token_end(&self.text, self.text.len() - next.len()) > cut {
            true => self.trial_with_margin(context, repair, bytes, FAR_BYTES),
            false => reach,
        }
    }

    /// The cut lies `margin` bytes farther, since the token that it goes through will fail.
    fn trial_with_margin(
        &mut self,
        context: &ErrorContext,
        repair: &Repair,
        bytes: usize,
        margin: usize,
    ) -> usize {
        let (text, trial) = (self.text.as_str(), &mut self.trial_text);
        let goal = repair.span.end.max(context.found.end) + bytes;
        let cut = text.floor_char_boundary(goal + margin);
        let agrees = self.trial_agrees.min(repair.span.start);
        trial.truncate(agrees);
        trial.extend([&text[agrees..repair.span.start], &repair.text, &text[repair.span.end..cut]]);
        self.trial_agrees = repair.span.start;
        let snapshot = context.snapshot_before(text, repair.span.start).unwrap_or(&self.base);
        self.machine.restore(snapshot, context.extent, u32::MAX);
        let verdict = self.machine.run(trial);
        let after_repair =
            (self.machine.reach as usize).checked_sub(repair.span.start + repair.text.len());
        match after_repair.filter(|&length| length > 0).map(|length| repair.span.end + length) {
            _ if verdict == Verdict::Matched => PASSED,
            Some(reach) if reach >= goal && cut < text.len() => PASSED,
            reach => reach.unwrap_or(0),
        }
    }

    /// Where `count` tokens from `pos` end, or the reach of a parse that passes if there are fewer.
    fn after_tokens(&self, pos: usize, count: usize) -> usize {
        let after = |pos| {
            Some(self.lexicon.next_token(&self.text, pos)).filter(|&start| start < self.text.len())
        };
        let end = (0..count)
            .try_fold(pos, |pos, _| Some(self.lexicon.token_end(&self.text, after(pos)?)));
        end.unwrap_or(PASSED)
    }
}
