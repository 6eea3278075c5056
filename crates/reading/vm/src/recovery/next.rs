//! Which tokens can come at a place, whatever is wrong before it.

use langyard_plan::TokenId;

use super::context::ErrorContext;
use super::{MAX_ERRORS, Recovery};
use crate::careful::Verdict;
use crate::layout::LINE_BREAKS;
use crate::{Limits, Vm};

/// No grammar has a token for this, so a parse stops there. The end of the input would not do,
/// since it closes all indentation.
const SENTINEL: char = '\u{1}';

pub fn tokens_at(vm: &Vm, text: &str, offset: usize, limits: Limits) -> Vec<TokenId> {
    let mut recovery = Recovery::new(vm, text, limits);
    let (after, mut found) = (text.len() - offset, Vec::new());
    let starts_line = text[..offset].trim_end_matches([' ', '\t']).ends_with(LINE_BREAKS);
    // The repairs are chosen with the whole text in view, as they are for a parse.
    for _ in 0..MAX_ERRORS {
        let place = recovery.text.len() - after;
        let Some(context) = recovery.next_error() else { break };
        let is_here = context.found.start >= place;
        if is_here && !starts_line || recovery.machine.steps > recovery.max_steps {
            break;
        }
        let repair = recovery.search(&context).filter(|(it, _)| it.span.start < place);
        let Some((mut repair, _)) = repair else { break };
        // The line before is unfinished, and the writer may go on with it or finish it later.
        if is_here {
            found.extend(after_all(vm, &recovery.text[..place], limits));
        }
        repair.span.end = repair.span.end.min(place);
        recovery.apply(context, &repair);
    }
    found.extend(after_all(vm, &recovery.text[..recovery.text.len() - after], limits));
    found
}

fn after_all(vm: &Vm, text: &str, limits: Limits) -> Vec<TokenId> {
    let context = Recovery::new(vm, &format!("{text}{SENTINEL}"), limits).next_error();
    let at_end = context.filter(|context| context.found.start == text.len());
    at_end.into_iter().flat_map(|context| context.stop.expected).map(|it| it.token).collect()
}

impl Recovery<'_> {
    fn next_error(&mut self) -> Option<ErrorContext> {
        let (Verdict::Failed, reach) = self.run() else { return None };
        self.survey(reach).ok()
    }
}
