//! Makes values of a JSON text, as a schema says.
//!
//! `serde_json` judges the syntax first. It hands numbers on only as floats, so the text, which is
//! then known to be sound, is walked here.

use std::borrow::Cow;
use std::sync::LazyLock;

use langyard_core::with_stack;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::{ANY, Bound, Node, NodeId, Others, json};
use crate::extensions::{Decimal, Fallible, boxed, quoted};
use crate::failure::{Outcome, Unwind};
use crate::machine::Unit;
use crate::record::Record;
use crate::value::Value;

const MAX_DEPTH: usize = 1_000;

struct Reader<'a> {
    unit: &'a Unit,
    nodes: &'a [Node],
    rest: &'a str,
    /// Whether a number with a fraction is a `Decimal`.
    is_exact: bool,
    depth: usize,
}

enum Fault {
    /// The machine has the failure.
    Unwind,
    /// The end of a sentence about the value, and the way to that from the inside out.
    Misfit(Box<(String, Vec<String>)>),
    Other(Box<str>),
}

type Read<T = Value> = Result<T, Fault>;

impl From<Unwind> for Fault {
    fn from(Unwind: Unwind) -> Self {
        Self::Unwind
    }
}

impl Fault {
    fn inside(mut self, step: impl FnOnce() -> String) -> Self {
        if let Self::Misfit(misfit) = &mut self {
            misfit.1.push(step());
        }
        self
    }
}

#[cold]
fn misfit<T>(why: String) -> Read<T> {
    Err(Fault::Misfit(Box::new((why, Vec::new()))))
}

/// With no schema.
pub fn read_any(unit: &Unit, text: &str, is_exact: bool) -> Outcome<Fallible<Value>> {
    static NODES: LazyLock<[Node; 1]> = LazyLock::new(Default::default);
    read(unit, text, (&*NODES, ANY), is_exact)
}

pub fn read(
    unit: &Unit,
    text: &str,
    (nodes, root): (&[Node], NodeId),
    is_exact: bool,
) -> Outcome<Fallible<Value>> {
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Err(error) = serde_json::from_str::<IgnoredAny>(rest) {
        // Where it reads the values too, it words the error better.
        let better = serde_json::from_str::<Json>(rest).err();
        let better =
            better.filter(|it| (it.line(), it.column() + 1) >= (error.line(), error.column()));
        return Ok(Err(better.unwrap_or(error).to_string()));
    }
    match (Reader { unit, nodes, rest, is_exact, depth: 0 }).value(root) {
        Ok(value) => Ok(Ok(value)),
        Err(Fault::Unwind) => Err(Unwind),
        Err(Fault::Other(why)) => Ok(Err(why.into())),
        Err(Fault::Misfit(misfit)) => {
            let path: String = misfit.1.into_iter().rev().collect();
            let subject = path.strip_prefix('.').map_or("the facts".into(), |it| format!("`{it}`"));
            Ok(Err(subject + &misfit.0))
        }
    }
}

impl<'a> Reader<'a> {
    /// The next byte that is no blank.
    #[inline]
    fn peek(&mut self) -> u8 {
        self.rest = self.rest.trim_ascii_start();
        self.rest.as_bytes()[0]
    }

    #[inline]
    fn take(&mut self, size: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(size);
        taken
    }

    /// Passes an opening bracket or a comma, and says whether an item follows; or passes the closing one.
    #[inline]
    fn has_next(&mut self) -> bool {
        let is_closed = matches!(self.peek(), b']' | b'}') || {
            self.take(1);
            matches!(self.peek(), b']' | b'}')
        };
        self.take(usize::from(is_closed));
        !is_closed
    }

    fn value(&mut self, id: NodeId) -> Read {
        let found = match self.peek() {
            b'"' => json::STRING,
            b'{' => json::OBJECT,
            b'[' => json::ARRAY,
            b'n' => json::NULL,
            b't' | b'f' => json::BOOLEAN,
            _ => json::NUMERIC,
        };
        let mut node = &self.nodes[id];
        if node.types & found == 0 {
            return wrong_type(node.types, found);
        }
        let takes_it = |it: &&Node| it.types & found != 0;
        while let Some(inner) = node.alternatives.iter().map(|&it| &self.nodes[it]).find(takes_it) {
            node = inner;
        }
        self.unit.spend(1)?;
        match found {
            json::STRING => self.string(node),
            json::NUMERIC => self.number(node),
            json::OBJECT | json::ARRAY => self.container(node, found),
            _ => {
                let size = if self.peek() == b'f' { 5 } else { 4 };
                let word = self.take(size);
                check_allowed(node, word, |it| {
                    it.as_bool().map_or("null", |it| if it { "true" } else { "false" }) == word
                        && (it.is_boolean() || it.is_null())
                })?;
                Ok(if found == json::NULL { Value::Null } else { Value::bool(word == "true") })
            }
        }
    }

    fn container(&mut self, node: &Node, found: u8) -> Read {
        /// Few levels need little stack.
        const LEVELS_AT_ONCE: usize = 8;
        self.depth += 1;
        if self.depth > MAX_DEPTH + 1 {
            return Err(Fault::Other(
                format!("it is nested deeper than {MAX_DEPTH} levels").into(),
            ));
        }
        let is_deep = self.depth.is_multiple_of(LEVELS_AT_ONCE);
        let mut read = || if found == json::OBJECT { self.object(node) } else { self.array(node) };
        let value = if is_deep { with_stack(read) } else { read() };
        self.depth -= 1;
        value
    }

    #[inline]
    fn text(&mut self) -> Read<Cow<'a, str>> {
        let (bytes, mut end, mut has_escape) = (self.rest.as_bytes(), 1, false);
        while bytes[end] != b'"' {
            has_escape |= bytes[end] == b'\\';
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let written = self.take(end + 1);
        if !has_escape {
            return Ok(written[1..end].into());
        }
        let halved = |_| Fault::Other("a string has half of a surrogate pair".into());
        serde_json::from_str(written).map(Cow::Owned).map_err(halved)
    }

    fn string(&mut self, node: &Node) -> Read {
        let text = self.text()?;
        if !node.allowed.is_empty() && !node.allowed.iter().any(|it| it == &*text) {
            check_allowed(node, &quoted(&text), |_| false)?;
        }
        for bound in &node.bounds {
            match bound {
                &Bound::Length(json::STRING, least, most) => {
                    check_length(text.chars().count(), least, most, "character")?
                }
                Bound::Pattern(pattern) if !pattern.is_match(&text) => {
                    return misfit(format!(" must match `{pattern}`, but is {}", quoted(&text)));
                }
                _ => {}
            }
        }
        let Some(kind) = node.format else { return Ok(self.unit.string(text)?) };
        let made = (kind.parse)(&text).or_else(|why| misfit(format!(": {why}")))?;
        let value = self.unit.extension(Ok(made))?;
        value.downcast().map_or(Ok(()), |it| check_number(node, it)).map(|()| value)
    }

    fn number(&mut self, node: &Node) -> Read {
        let is_past = |it: u8| !matches!(it, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let text = self.take(self.rest.bytes().position(is_past).unwrap_or(self.rest.len()));
        let is_typed = node.types != json::ALL;
        let fault = |why: String| match is_typed {
            true => Fault::Misfit(Box::new((format!(": {why}"), Vec::new()))),
            false => Fault::Other(why.into()),
        };
        let exact = || Decimal::parse(text).map_err(fault);
        if !node.bounds.is_empty() || !node.allowed.is_empty() {
            let number = exact()?;
            let is_it = |it: &Json| {
                Decimal::parse(&it.to_string()).is_ok_and(|it| it.compare(&number).is_eq())
            };
            check_allowed(node, text, is_it).and_then(|()| check_number(node, &number))?;
        }
        let is_whole = !text.bytes().any(|it| matches!(it, b'.' | b'e' | b'E'));
        let is_decimal = node.format.is_some_and(|it| it.name == "Decimal");
        if !is_decimal && (node.types & json::NUMBER == 0 || is_whole && !is_typed) {
            match text.parse().ok().or_else(|| exact().ok()?.as_whole()) {
                Some(whole) => return Ok(self.unit.exact_number(whole)?),
                None if !is_whole => return misfit(format!(" must be a whole number, not {text}")),
                None if is_typed || !self.is_exact => {
                    return Err(fault(format!("no Int holds {text}")));
                }
                None => {}
            }
        }
        if is_decimal || self.is_exact {
            return Ok(self.unit.extension(Ok(boxed(exact()?)))?);
        }
        let float = text.parse().ok().filter(|it: &f64| it.is_finite());
        let float = float.ok_or_else(|| fault("number out of range".into()))?;
        match is_whole && float.abs() >= 2_f64.powi(53) && format!("{float:.0}") != text {
            true => Err(fault(format!("no Float holds {text}"))),
            false => Ok(Value::float(float)),
        }
    }

    fn array(&mut self, node: &Node) -> Read {
        let mut items = Vec::new();
        while self.has_next() {
            let index = items.len();
            items.push(self.value(node.items).map_err(|it| it.inside(|| format!("[{index}]")))?);
        }
        for bound in &node.bounds {
            if let &Bound::Length(json::ARRAY, least, most) = bound {
                check_length(items.len(), least, most, "item")?;
            }
        }
        Ok(self.unit.array(items)?)
    }

    fn object(&mut self, node: &Node) -> Read {
        // A bit for each of the first properties that it has had.
        let (mut record, mut seen) = (Record::with_capacity(node.properties.len()), 0_u64);
        let bit = |index: usize| 1_u64.checked_shl(index as u32).unwrap_or(0);
        while self.has_next() {
            let name = self.text()?;
            self.peek();
            self.take(1);
            let (bit, inner) = match (node.properties.get_full(&*name), node.others) {
                (Some((index, _, property)), _) => (bit(index), property.node),
                (None, Others::Like(others)) => (0, others),
                (None, Others::Unstated) => (0, ANY),
                (None, Others::Forbidden) => {
                    return misfit(format!(" must not have the key {}", quoted(&name)));
                }
            };
            let value = self.value(inner).map_err(|it| it.inside(|| format!(".{name}")))?;
            let key = self.unit.shared_key(&name)?;
            match bit & !seen {
                0 => _ = record.insert(&key, value),
                _ => record.push(key, value),
            }
            seen |= bit;
        }
        for (_, (name, property)) in
            node.properties.iter().enumerate().filter(|it| seen & bit(it.0) == 0)
        {
            let key = self.unit.shared_key(name)?;
            let value = match &property.default {
                _ if record.get(&key).is_some() => continue,
                Some(json) if json != "null" || property.is_required => {
                    Reader { rest: json, depth: self.depth + 1, ..*self }.value(property.node)
                }
                None if property.is_required => misfit(" is missing".into()),
                _ => Ok(Value::Null),
            };
            record.push(key, value.map_err(|it| it.inside(|| format!(".{name}")))?);
        }
        Ok(self.unit.record(record)?)
    }
}

#[cold]
fn wrong_type(wanted: u8, found: u8) -> Read {
    let words = |types: u8| {
        let types = if types & json::NUMBER == 0 { types } else { types & !json::INTEGER };
        let named: Vec<_> =
            json::NAMED.iter().filter(|it| it.0 & types != 0).map(|it| it.2).collect();
        if named.is_empty() { "left out".to_owned() } else { named.join(" or ") }
    };
    misfit(format!(" must be {}, not {}", words(wanted), words(found)))
}

fn check_allowed(node: &Node, shown: &str, is_it: impl Fn(&Json) -> bool) -> Read<()> {
    const MAX_LISTED: usize = 10;
    if node.allowed.is_empty() || node.allowed.iter().any(is_it) {
        return Ok(());
    }
    let listed: Vec<String> = node.allowed.iter().take(MAX_LISTED).map(Json::to_string).collect();
    let more = if node.allowed.len() > MAX_LISTED { " or another of its `enum`" } else { "" };
    misfit(format!(" must be one of {}{more}, not {shown}", listed.join(", ")))
}

fn check_number(node: &Node, number: &Decimal) -> Read<()> {
    node.bounds.iter().try_for_each(|bound| match bound {
        Bound::Number(words, bound, passes) if !passes(number, bound) => {
            misfit(format!(" must be {words} {bound}, not {number}"))
        }
        _ => Ok(()),
    })
}

fn check_length(length: usize, least: u64, most: u64, unit: &str) -> Read<()> {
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
