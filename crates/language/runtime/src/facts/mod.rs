//! Facts: the parameters of a run as one JSON object, with their types from a JSON Schema.
//!
//! A validator from a library would take a tree of floats, in which `0.1` has lost its digits, and
//! would read each line a second time. So the one pass that makes the values also checks them.

mod cursor;
mod fault;
mod keywords;
mod reader;
mod types;

use std::sync::Arc;

use indexmap::IndexMap;
use langyard_core::Comparison;
use serde_json::Value as Json;

use crate::convert::{Arguments, Slots};
use crate::extensions::{Decimal, Kind};
use crate::failure::{Cause, Outcome};
use crate::value::Data;

pub use reader::{Keys, read_any};

/// What the facts of a run must be like. It is cheap to clone.
#[derive(Clone)]
pub struct Schema {
    nodes: Arc<Vec<Node>>,
    /// The object whose properties are the parameters.
    root: NodeId,
    warnings: Vec<String>,
}

/// A JSON object as the [`Arguments`] of a run, from `Schema::facts`.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    schema: &'a Schema,
    json: &'a str,
}

type NodeId = usize;
/// The node that takes any value.
const ANY: NodeId = 0;

/// The types of JSON, as bits.
mod json {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const INTEGER: u8 = 4;
    pub const NUMBER: u8 = 8;
    pub const STRING: u8 = 16;
    pub const ARRAY: u8 = 32;
    pub const OBJECT: u8 = 64;
    pub const ALL: u8 = 127;
    pub const NUMERIC: u8 = INTEGER | NUMBER;

    /// Each with its name in a schema, and in a message.
    pub const NAMED: [(u8, &str, &str); 7] = [
        (BOOLEAN, "boolean", "true or false"),
        (INTEGER, "integer", "a whole number"),
        (NUMBER, "number", "a number"),
        (STRING, "string", "a string"),
        (ARRAY, "array", "an array"),
        (OBJECT, "object", "an object"),
        (NULL, "null", "null"),
    ];
}

#[derive(Clone)]
pub struct Node {
    types: u8,
    /// If there are any, the one that takes the value's type reads it, unless that is a `null` of its own.
    alternatives: Vec<NodeId>,
    /// What a string, or for decimals a number too, becomes.
    format: Option<&'static Kind>,
    /// If there are any, the value is one of them.
    allowed: Vec<Json>,
    bounds: Vec<Bound>,
    items: NodeId,
    properties: IndexMap<String, Property, foldhash::fast::RandomState>,
    others: Others,
}

#[derive(Clone)]
struct Property {
    node: NodeId,
    /// The JSON for a value that is left out.
    default: Option<String>,
    is_required: bool,
}

/// What becomes of the keys of an object that are not among its properties.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Others {
    /// They are kept, but the checker knows of none.
    Unstated,
    Forbidden,
    Like(NodeId),
}

#[derive(Clone)]
enum Bound {
    /// The words for it, and how a number must compare to it.
    Number(&'static str, Limit, Comparison),
    MultipleOf(Limit),
    /// For a string or an array: the least and the most.
    Length(u8, u64, u64),
    /// As it is written, and compiled.
    Pattern(String, regex::Regex),
}

#[derive(Clone)]
struct Limit {
    text: String,
    /// Unless no decimal holds it.
    exact: Option<Decimal>,
}

impl Default for Node {
    fn default() -> Self {
        let (alternatives, format, allowed, bounds, properties) = Default::default();
        let (types, items, others) = (json::ALL, ANY, Others::Unstated);
        Self { types, alternatives, format, allowed, bounds, items, properties, others }
    }
}

impl Schema {
    /// Or all that is wrong with it.
    pub fn from_json(text: &str) -> Result<Self, Vec<String>> {
        keywords::read(text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    /// These names are required, and may have any values.
    pub fn of_names(names: impl IntoIterator<Item = String>) -> Self {
        let required = Property { node: ANY, default: None, is_required: true };
        let properties = names.into_iter().map(|name| (name, required.clone())).collect();
        let root = Node { types: json::OBJECT, properties, ..Node::default() };
        Self { nodes: Arc::new(vec![Node::default(), root]), root: 1, warnings: Vec::new() }
    }

    /// Gives a parameter a value for facts that lack it. A new one has the type of that value.
    pub fn set_default(&mut self, name: &str, value: &str) {
        let nodes = Arc::make_mut(&mut self.nodes);
        let types = match serde_json::from_str(value) {
            Ok(Json::Number(number)) if number.is_i64() => json::INTEGER,
            Ok(Json::Number(_)) => json::NUMERIC,
            Ok(Json::String(_)) => json::STRING,
            Ok(Json::Bool(_)) => json::BOOLEAN,
            _ => json::ALL,
        };
        // Where only a string will do, `12345` is one.
        let stated =
            nodes[self.root].properties.get(name).map_or(json::ALL, |it| nodes[it.node].types);
        let is_text = stated & types == 0 && stated & json::STRING != 0;
        let value = if is_text { &Json::from(value).to_string() } else { value };
        nodes.push(Node { types, ..Node::default() });
        let new = Property { node: nodes.len() - 1, default: None, is_required: true };
        nodes[self.root].properties.entry(name.to_owned()).or_insert(new).default =
            Some(value.into());
    }

    /// The name of each, and its type in the notation for hosts.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, String)> {
        let properties = self.nodes[self.root].properties.iter();
        properties.map(|(name, property)| (&**name, types::of_property(&self.nodes, property)))
    }

    /// The formats that are not checked.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn facts<'a>(&'a self, json: &'a str) -> Facts<'a> {
        Facts { schema: self, json }
    }
}

impl Arguments for Facts<'_> {
    fn argument_count(&self) -> usize {
        self.schema.nodes[self.schema.root].properties.len()
    }

    fn store_parameters(&self, slots: Slots<'_>) -> Outcome<()> {
        self.store(slots)
    }

    fn store(&self, Slots(unit, slots): Slots<'_>) -> Outcome<()> {
        let (Schema { nodes, root, .. }, kept) =
            (self.schema, &mut *unit.keys_of_facts.borrow_mut());
        let keys = match kept {
            Some(keys) if Arc::ptr_eq(&keys.nodes, nodes) => keys,
            _ => kept.insert(Keys::new(unit, nodes)?),
        };
        let all = keys.read(unit, self.json, *root)?.or_else(|why| unit.stop(Cause::Usage, why))?;
        if let Some(Data::Record(record)) = all.data() {
            let (record, count) = (record.borrow(), self.argument_count());
            slots
                .iter_mut()
                .zip(&record.entries()[..count])
                .for_each(|(slot, [_, value])| slot.set(value.clone()));
        }
        Ok(())
    }
}
