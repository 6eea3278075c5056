//! How a text fails to fit a schema.

use serde_json::Value as Json;

use super::cursor::Malformed;
use super::{Bound, Node, json};
use crate::extensions::Decimal;
use crate::failure::Unwind;

pub enum Fault {
    /// The machine has the failure.
    Unwind,
    Malformed,
    /// The end of a sentence about the value, and the way to that from the inside out.
    Misfit(Box<(String, Vec<String>)>),
    Other(Box<str>),
}

pub type Read<T> = Result<T, Fault>;

impl From<Unwind> for Fault {
    fn from(Unwind: Unwind) -> Self {
        Self::Unwind
    }
}

impl From<Malformed> for Fault {
    fn from(Malformed: Malformed) -> Self {
        Self::Malformed
    }
}

impl Fault {
    #[cold]
    pub fn inside(mut self, step: impl FnOnce() -> String) -> Self {
        if let Self::Misfit(misfit) = &mut self {
            misfit.1.push(step());
        }
        self
    }
}

#[cold]
pub fn misfit<T>(why: String) -> Read<T> {
    Err(Fault::Misfit(Box::new((why, Vec::new()))))
}

#[cold]
pub fn wrong_type<T>(wanted: u8, found: u8) -> Read<T> {
    let words = |types: u8| {
        let types = if types & json::NUMBER == 0 { types } else { types & !json::INTEGER };
        let named: Vec<_> =
            json::NAMED.iter().filter(|it| it.0 & types != 0).map(|it| it.2).collect();
        if named.is_empty() { "left out".to_owned() } else { named.join(" or ") }
    };
    misfit(format!(" must be {}, not {}", words(wanted), words(found)))
}

pub fn check_allowed(node: &Node, shown: &str, is_it: impl Fn(&Json) -> bool) -> Read<()> {
    const MAX_LISTED: usize = 10;
    if node.allowed.is_empty() || node.allowed.iter().any(is_it) {
        return Ok(());
    }
    let listed: Vec<String> = node.allowed.iter().take(MAX_LISTED).map(Json::to_string).collect();
    let more = if node.allowed.len() > MAX_LISTED { " or another of its `enum`" } else { "" };
    misfit(format!(" must be one of {}{more}, not {shown}", listed.join(", ")))
}

/// `exact` is the same number, unless no decimal holds it.
pub fn check_number(node: &Node, text: &str, exact: Option<&Decimal>) -> Read<()> {
    for bound in &node.bounds {
        let (words, limit, passes) = match bound {
            Bound::Number(words, limit, holds) => {
                let order = match (exact, &limit.exact) {
                    (Some(number), Some(limit)) => Some(number.compare(limit)),
                    _ => text.parse::<f64>().ok().partial_cmp(&limit.text.parse().ok()),
                };
                (*words, limit, holds.holds(order))
            }
            Bound::MultipleOf(limit) => {
                let rest = exact.zip(limit.exact.as_ref()).and_then(|it| it.0.remainder(it.1).ok());
                ("a multiple of", limit, rest.is_some_and(|it| it.is_zero()))
            }
            Bound::Length(..) | Bound::Pattern(..) => continue,
        };
        if !passes {
            return misfit(format!(" must be {words} {}, not {text}", limit.text));
        }
    }
    Ok(())
}

pub fn check_length(length: usize, least: u64, most: u64, unit: &str) -> Read<()> {
    let (words, bound) =
        if (length as u64) < least { ("at least", least) } else { ("at most", most) };
    if (least..=most).contains(&(length as u64)) {
        return Ok(());
    }
    misfit(format!(
        " must have {words} {bound} {unit}{}, not {length}",
        if bound == 1 { "" } else { "s" }
    ))
}
