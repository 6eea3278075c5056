//! Recovery from syntax errors, by repairing the text.
//!
//! At each error, small changes to the text are tried, and the one after which the parse gets
//! farthest is kept. The tree is that of the repaired text, moved back onto the real one. So it is
//! always a tree that the grammar could give, and neither the grammar nor the machines need to
//! know anything of recovery.

mod brackets;
mod context;
mod edits;
mod explain;
mod foreign;
mod next;
mod repairs;
mod search;

use langyard_syntax::{Diagnostic, Span};

use crate::careful::{Extent, Machine, Refusal, Thread, Verdict};
use crate::layout::LINE_BREAKS;
use crate::lexicon::Lexicon;
use crate::{Limits, Parsed, Vm};
use context::ErrorContext;
use edits::Edits;
pub use edits::with_skipped;
pub use foreign::{CONFLICT_MESSAGE, is_conflict_marker};
pub use next::tokens_at;
use repairs::{Kind, Repair};

/// After this many errors, the rest of the text is one error node.
pub const MAX_ERRORS: usize = 100;
/// The same for repairs, of which those that only carry on an earlier one are not reported.
const MAX_REPAIRS: usize = 4 * MAX_ERRORS;
/// The steps that all recovery may take: this many for each byte, and this many more.
const STEPS_PER_BYTE: u64 = 100;
const STEPS_FOR_ANY_TEXT: u64 = 30_000_000;

struct Recovery<'a> {
    lexicon: Lexicon<'a>,
    machine: Machine<'a>,
    /// The text, with the repairs so far.
    text: String,
    edits: Edits,
    /// A point before the last repair, and what the machine had written by then.
    base: Thread,
    extent: Extent,
    /// The text on which a repair is tried. Up to `trial_agrees`, it is the same as `text`.
    trial_text: String,
    trial_agrees: usize,
    max_steps: u64,
}

/// `first` is how a first run over `text` ended, and how far it came.
pub fn recover(vm: &Vm, text: &str, limits: Limits, first: (Verdict, usize)) -> Parsed {
    let mut recovery = Recovery::new(vm, text, limits);
    let mut errors = Vec::new();
    if !recovery.repair_all(first, limits, &mut errors) {
        // The repairs have led to where the text has no ending. What stands before the first is still sound.
        recovery = Recovery::new(vm, text, limits);
        if first.0 != Verdict::Failed || !recovery.end_at_first_error(first.1) {
            return crate::unparsed(text, errors);
        }
    }
    let Parsed { nodes, .. } = vm.success(recovery.machine.nodes());
    match recovery.edits.move_back(nodes, text, &vm.vocabulary) {
        Some(nodes) => Parsed { nodes, errors, repairs: recovery.edits.places() },
        None => crate::unparsed(text, errors),
    }
}

impl<'a> Recovery<'a> {
    fn new(vm: &'a Vm, text: &str, limits: Limits) -> Self {
        let max_steps = STEPS_PER_BYTE * text.len() as u64 + STEPS_FOR_ANY_TEXT;
        let limits = Limits { steps: limits.steps + 4 * max_steps, ..limits };
        let mut machine = vm.machine(Some(&vm.program), text, limits);
        let (base, extent) = (machine.snapshot(), machine.extent());
        Self {
            lexicon: vm.lexicon(),
            machine,
            text: text.to_owned(),
            edits: Edits::default(),
            base,
            extent,
            trial_text: String::new(),
            trial_agrees: 0,
            max_steps,
        }
    }

    /// Runs the repaired text, and says how far that came.
    fn run(&mut self) -> (Verdict, usize) {
        self.machine.restore(&self.base, self.extent, u32::MAX);
        (self.machine.run(&self.text), self.machine.reach as usize)
    }

    /// Returns whether the machine has matched the text in the end.
    fn repair_all(
        &mut self,
        (mut verdict, mut reach): (Verdict, usize),
        limits: Limits,
        errors: &mut Vec<Diagnostic>,
    ) -> bool {
        let (mut is_carried_on, mut is_cut) = (false, false);
        let mut wrong_indent: Option<String> = None;
        while verdict != Verdict::Matched {
            if is_cut {
                return false;
            }
            let context = match verdict {
                Verdict::Refused(_) => Err(verdict),
                _ => self.survey(reach),
            };
            let context = match context {
                Ok(context) => context,
                Err(Verdict::Refused(refusal)) => {
                    errors.push(self.edits.move_diagnostic_back(refuse(refusal, limits)));
                    return false;
                }
                Err(other) => return other == Verdict::Matched,
            };
            is_carried_on |= self.repeats_lookalike(&context, errors.last());
            is_carried_on |= self.is_in_same_block(&context, wrong_indent.as_deref());
            wrong_indent = context
                .is_misaligned
                .then(|| self.text[context.indent(&self.text).range()].to_owned());
            let is_spent = self.edits.len() >= MAX_REPAIRS || self.machine.steps > self.max_steps;
            is_cut = is_spent || errors.len() >= MAX_ERRORS;
            let repair = if is_cut { self.cut(&context) } else { self.search(&context) };
            let error = explain::error(
                self.lexicon,
                &self.text,
                &context,
                repair.as_ref().map(|(repair, _)| repair),
            );
            if is_cut && !errors.is_empty() {
                errors.push(
                    self.edits.move_diagnostic_back(too_many_errors(error.span, errors.len())),
                );
            } else if !is_carried_on {
                errors.push(self.edits.move_diagnostic_back(error));
            }
            let Some((repair, is_good)) = repair else { return false };
            wrong_indent = wrong_indent.filter(|_| repair.kind != Kind::Conflict);
            is_carried_on = !is_good;
            self.apply(context, &repair);
            (verdict, reach) = self.run();
        }
        true
    }

    fn end_at_first_error(&mut self, reach: usize) -> bool {
        let Ok(context) = self.survey(reach) else { return false };
        let Some((repair, _)) = self.cut(&context) else { return false };
        self.apply(context, &repair);
        self.run().0 == Verdict::Matched
    }

    /// A line that came from a word processor has many of them, and is one mistake.
    fn repeats_lookalike(&self, context: &ErrorContext, last: Option<&Diagnostic>) -> bool {
        let name =
            self.text[context.found.start..].chars().next().and_then(crate::lookalikes::lookalike);
        let since = self.text.get(self.edits.end()..context.found.start).unwrap_or_default();
        name.zip(last).is_some_and(|((name, _), last)| last.message.contains(name))
            && !since.contains(LINE_BREAKS)
    }

    /// Whether the error is one more line of a block whose indentation has just been reported.
    fn is_in_same_block(&self, context: &ErrorContext, wrong_indent: Option<&str>) -> bool {
        let indent = &self.text[context.indent(&self.text).range()];
        let since = self.text.get(self.edits.end()..context.found.start).unwrap_or_default();
        context.is_misaligned
            && wrong_indent == Some(indent)
            && since
                .split(LINE_BREAKS)
                .skip(1)
                .all(|line| line.starts_with(indent) || line.trim_ascii().is_empty())
    }

    fn apply(&mut self, context: ErrorContext, repair: &Repair) {
        if let Some(snapshot) = context.snapshot_before(&self.text, repair.span.start) {
            (self.base, self.extent) = (snapshot.clone(), context.extent);
        }
        self.edits.push(&self.text, repair);
        self.text.replace_range(repair.span.range(), &repair.text);
        self.trial_agrees = self.trial_agrees.min(repair.span.start);
    }
}

pub fn too_many_errors(span: Span, count: usize) -> Diagnostic {
    let message =
        format!("too many errors: the text from here on is not checked, after {count} of them");
    Diagnostic::error(span, message)
}

fn refuse(refusal: Refusal, limits: Limits) -> Diagnostic {
    let at = |pos: u32| Span::new(pos as usize, pos as usize);
    match refusal {
        Refusal::TooDeep(pos) => Diagnostic::error(
            at(pos),
            format!("the input is nested too deep: the limit is {} levels", limits.depth),
        ),
        Refusal::TooMuchWork(pos) => Diagnostic::error(
            at(pos),
            "parsing this input takes too much work",
        )
        .with_help(
            "the grammar matches the same text again and again, through `$label`, its stack or a large count",
        ),
    }
}
