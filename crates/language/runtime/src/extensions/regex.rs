//! `Regex`. A search takes time in step with the text, whatever the pattern.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use ::regex::{Captures, RegexBuilder};

use super::{Extension, Fallible, Kind, Operand, boxed};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::value::Value;

const MAX_PATTERN_BYTES: usize = 10_000;
/// For the compiled pattern, and again for the states that it caches.
const MAX_COMPILED_BYTES: usize = 2 << 20;
/// So many patterns stay compiled, for programs that make one again and again.
const KEPT: usize = 32;
/// What a value is counted as.
const USUAL_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Regex(Rc<::regex::Regex>);

pub static KIND: Kind = Kind {
    name: Regex::NAME,
    parse: |text| parse(text).map(boxed),
    ordered_with: &[],
    operators: &[],
    natives: ALL,
};

natives! {
    "" () {
        /// A regular expression, as Rust's `regex` reads it: with no look-around and no back-references.
        "Regex": "(pattern: String) -> Regex" => |call| {
            let pattern = call.text(0)?;
            call.give(call.unit.outside(|| parse(pattern))?)
        },
    }
    "Regex" () {
        /// Whether it matches anywhere in the text. Write `^` and `$` for the whole.
        "test": "(text: String) -> Bool" => |call| search(call, |regex, text| Ok(regex.is_match(text).into())),
        /// The first match, or `null`.
        "find": "(text: String) -> String | Null" => |call| search(call, |regex, text| {
            regex.find(text).map_or(Ok(Value::Null), |it| call.unit.string(it.as_str()))
        }),
        /// The first match and then its groups, of which one that took no part is empty; or `null`.
        "groups": "(text: String) -> String[] | Null" => |call| search(call, |regex, text| {
            let all = |it: Captures<'_>| texts(call, it.iter().map(|it| it.map_or("", |it| it.as_str())));
            regex.captures(text).map_or(Ok(Value::Null), all)
        }),
        /// All matches that do not overlap.
        "findAll": "(text: String) -> String[]" => |call| search(call, |regex, text| texts(call, regex.find_iter(text).map(|it| it.as_str()))),
        /// The parts between the matches.
        "split": "(text: String) -> String[]" => |call| search(call, |regex, text| texts(call, regex.split(text))),
        /// The text with every match replaced. In `new`, `${1}` and `${name}` are groups, and `$$` is a `$`.
        "replace": "(text: String, new: String) -> String" => |call| search(call, |regex, text| replace(call, regex, text)),
        /// Its pattern.
        "toString": "() -> String" => super::to_string,
    }
}

impl Operand for Regex {
    const NAME: &'static str = "Regex";
}

impl Extension for Regex {
    fn type_name(&self) -> &'static str {
        Self::NAME
    }

    fn equals(&self, other: &Value) -> Fallible<bool> {
        Ok(other.downcast().is_some_and(|other: &Self| self.0.as_str() == other.0.as_str()))
    }

    fn bytes(&self) -> usize {
        USUAL_BYTES
    }
}

impl fmt::Display for Regex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

pub fn compile(pattern: &str) -> Fallible<::regex::Regex> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(format!("the pattern is too long: the limit is {MAX_PATTERN_BYTES} bytes"));
    }
    let mut builder = RegexBuilder::new(pattern);
    builder.size_limit(MAX_COMPILED_BYTES).dfa_size_limit(MAX_COMPILED_BYTES);
    builder.build().map_err(|error| match error {
        // The library draws the pattern first, and says why on its last line.
        ::regex::Error::Syntax(drawn) => {
            let why = drawn.rsplit_once("error: ").map_or(&*drawn, |it| it.1);
            format!("this is not a regular expression: {why}")
        }
        _ => "the regular expression is too large: lower its counts of repeats".to_owned(),
    })
}

fn parse(pattern: &str) -> Fallible<Regex> {
    thread_local!(static RECENT: RefCell<Vec<Regex>> = const { RefCell::new(Vec::new()) });
    RECENT.with_borrow_mut(|recent| {
        if let Some(known) = recent.iter().find(|it| it.0.as_str() == pattern) {
            return Ok(known.clone());
        }
        let new = Regex(compile(pattern)?.into());
        recent.truncate(KEPT - 1);
        recent.insert(0, new.clone());
        Ok(new)
    })
}

fn search(call: &Call<'_>, search: impl FnOnce(&::regex::Regex, &str) -> Outcome) -> Outcome {
    let (regex, text) = (call.operand::<Regex>(0)?, call.text(1)?);
    call.unit.spend(text.len() / 8)?;
    search(&regex.0, text)
}

/// Each search for a next match may read all the rest, so the clock is read between them.
fn texts<'t>(call: &Call<'_>, parts: impl Iterator<Item = &'t str>) -> Outcome {
    let mut all = call.list(0)?;
    for part in parts {
        call.tick().and_then(|()| call.unit.check_time())?;
        all.push(call.unit.string(part)?)?;
    }
    call.listed(all)
}

fn replace(call: &Call<'_>, regex: &::regex::Regex, text: &str) -> Outcome {
    let (new, mut out, mut done) = (call.text(2)?, call.writer(), 0);
    for groups in regex.captures_iter(text) {
        let (found, mut instead) = (groups.get_match(), String::new());
        call.tick().and_then(|()| call.unit.check_time())?;
        call.unit.reserve(found.len().saturating_mul(new.matches('$').count()))?;
        groups.expand(new, &mut instead);
        out.append(&text[done..found.start()])?;
        out.append(&instead)?;
        done = found.end();
    }
    out.append(&text[done..])?;
    out.finished()
}
