//! Formatting, searching and rewriting. A pattern is read anew for each text, which takes microseconds.

use std::collections::BTreeMap;

use langyard::{Error, FormatOptions, Grammar, Pattern, Report, Span};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Offsets, Units};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Rewriting {
    Format { width: Option<u32>, range: Option<[usize; 2]> },
    Find(Code),
    Rewrite(Code, String),
}

/// A pattern with all that narrows it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Code {
    code: String,
    sign: Option<String>,
    kind: Vec<String>,
    r#where: BTreeMap<String, String>,
    inside: Option<Box<Code>>,
    not_inside: Option<Box<Code>>,
    has: Option<Box<Code>>,
    not_has: Option<Box<Code>>,
}

impl Rewriting {
    pub fn answer(self, grammar: &Grammar, text: &str, units: Units) -> Result<Value, Error> {
        let offsets = Offsets::new(text, units);
        match self {
            Self::Format { width, range } => {
                let range = range.map(|it| it.map(|index| offsets.offset(text, index)));
                let options = width.into_iter().fold(FormatOptions::new(), FormatOptions::width);
                let options = range
                    .into_iter()
                    .fold(options, |all, [start, end]| all.range(Span::new(start, end.max(start))));
                grammar.format_with(text, options).map(Value::from)
            }
            Self::Rewrite(code, template) => {
                code.read(grammar)?.rewrite(text, &template).map(Value::from)
            }
            Self::Find(code) => {
                let (report, place) = (Report::new("", text), |it: Span| {
                    [it.start, it.end].map(|it| offsets.index(text, it))
                });
                let row = |found: langyard::Match| {
                    let (holes, at) = (
                        found.holes.into_iter().map(|(name, span)| (name, json!(place(span)))),
                        report.position(found.span.start),
                    );
                    json!([
                        found.kind,
                        place(found.span),
                        at.line,
                        at.column,
                        Map::from_iter(holes)
                    ])
                };
                Ok(code.read(grammar)?.find(text)?.into_iter().map(row).collect())
            }
        }
    }
}

impl Code {
    fn read(&self, grammar: &Grammar) -> Result<Pattern, Error> {
        let pattern = self.sign.as_ref().map_or_else(
            || grammar.pattern(&self.code),
            |it| grammar.pattern_with_sign(&self.code, it),
        )?;
        let pattern = self.kind.iter().try_fold(pattern, |pattern, it| pattern.kind(it))?;
        let pattern = self
            .r#where
            .iter()
            .try_fold(pattern, |pattern, (hole, it)| pattern.hole_matches(hole, it))?;
        type Narrow = fn(Pattern, &Pattern) -> Pattern;
        let relations: [(_, Narrow); 4] = [
            (&self.inside, Pattern::inside),
            (&self.not_inside, Pattern::not_inside),
            (&self.has, Pattern::has),
            (&self.not_has, Pattern::not_has),
        ];
        relations.into_iter().try_fold(pattern, |pattern, (other, narrow)| match other {
            Some(other) => Ok(narrow(pattern, &other.read(grammar)?)),
            None => Ok(pattern),
        })
    }
}
