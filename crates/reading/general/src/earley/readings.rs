//! Shows two readings of an ambiguous text, at the smallest part in which they differ.

use langyard_syntax::Span;

use super::chart::Chart;
use super::derivation::{Step, children};
use super::sameness::Difference;
use super::tables::Dot;
use crate::Fallible;

/// Of a longer text, only the two ends are shown.
const MAX_SHOWN_LENGTH: usize = 24;

pub struct Readings {
    pub both: String,
    pub span: Span,
    /// The place in the grammar of the rule that is at fault.
    pub rule: Span,
}

impl Chart<'_> {
    /// Two whose trees differ, if there are such.
    pub fn readings(&self) -> Fallible<Option<Readings>> {
        let Some(Difference { path, turn }) = self.difference()? else { return Ok(None) };
        let both = [
            self.derive(true, path.clone())?,
            self.derive(true, path.into_iter().chain([turn]).collect())?,
        ];
        let [one, other] = &both;
        let extent = |step: &Step| (step.start, step.end);
        let place = one
            .iter()
            .zip(other)
            .position(|(one, other)| (one.dot, extent(one)) != (other.dot, extent(other)));
        let mut node = place.unwrap_or(0);
        if extent(&one[node]) != extent(&other[node]) {
            node = (0..node)
                .rfind(|&parent| children(one, parent).any(|child| child == node))
                .unwrap_or(0);
        }
        let Dot::End(rule) = self.tables.dots[one[node].dot as usize] else {
            unreachable!("a token has one reading")
        };
        let (info, rule) = (&self.tables.rules[rule as usize], &self.grammar.rules[rule as usize]);
        let mut shown = both.each_ref().map(|steps| self.show(steps, node));
        if shown[0] == shown[1] && one[node].dot != other[node].dot {
            for (shown, steps) in shown.iter_mut().zip(&both) {
                *shown += &format!(
                    " by its option {}",
                    info.options.partition_point(|&(first, _)| first <= steps[node].dot)
                );
            }
        }
        let subject = if rule.is_group { "a part of " } else { "" };
        let both =
            format!("{subject}`{}` can be read as {} or as {}", rule.name, shown[0], shown[1]);
        Ok(Some(Readings {
            both,
            span: self.input.span(one[node].start, one[node].end),
            rule: rule.span,
        }))
    }

    /// The text of a step, with its rules as `name[…]` and its groups as `(…)`.
    fn show(&self, steps: &[Step], parent: usize) -> String {
        let whole = self.input.span(steps[parent].start, steps[parent].end);
        let (mut shown, mut reached) = (String::new(), whole.start);
        for step in
            children(steps, parent).collect::<Vec<_>>().into_iter().rev().map(|child| &steps[child])
        {
            let Dot::End(rule) = self.tables.dots[step.dot as usize] else { continue };
            let (rule, span) =
                (&self.grammar.rules[rule as usize], self.input.span(step.start, step.end));
            let [start, end] = [span.start, span.end].map(|it| it.max(reached));
            let [before, inside] =
                [reached..start, start..end].map(|range| shortened(&self.input.text[range]));
            shown += &if !rule.is_group {
                format!("{before}{}[{inside}]", rule.name)
            } else {
                format!("{before}({inside})")
            };
            reached = end;
        }
        shown += &shortened(&self.input.text[reached..whole.end]);
        if shown.is_empty() { "nothing".to_owned() } else { format!("`{shown}`") }
    }
}

pub fn shortened(text: &str) -> String {
    let text = match text.len() > MAX_SHOWN_LENGTH {
        true => [
            &text[..text.floor_char_boundary(MAX_SHOWN_LENGTH / 2)],
            &text[text.ceil_char_boundary(text.len() - MAX_SHOWN_LENGTH / 2)..],
        ]
        .join("…"),
        false => text.to_owned(),
    };
    text.chars()
        .map(|it| if it.is_control() { it.escape_debug().to_string() } else { it.into() })
        .collect()
}
