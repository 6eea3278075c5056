//! Reads a JSON Schema. Each keyword is honoured, is only a note, or is refused by name.

use std::sync::Arc;

use langyard_core::{Comparison, with_stack};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::{ANY, Bound, Limit, Node, NodeId, Others, Property, Schema, json};
use crate::extensions::{Decimal, compile_pattern, kind_named};

const NOTES: [&str; 13] = [
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "title",
    "description",
    "default",
    "example",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
];
const COMBINING: [&str; 4] = ["$ref", "anyOf", "oneOf", "allOf"];
/// How many references and alternatives may lead on to one another before a type.
const MAX_INDIRECTIONS: usize = 32;

struct Reader<'a> {
    document: &'a Json,
    nodes: Vec<Node>,
    /// By node, its JSON pointer.
    places: Vec<String>,
    known: FxHashMap<*const Json, NodeId>,
    faults: Vec<String>,
    warnings: Vec<String>,
}

pub fn read(text: &str) -> Result<Schema, Vec<String>> {
    let document: Json = serde_json::from_str(text).map_err(|why| vec![why.to_string()])?;
    let (nodes, places) = (vec![Node::default()], vec![String::new()]);
    let (known, faults, warnings) = Default::default();
    let mut reader = Reader { document: &document, nodes, places, known, faults, warnings };
    let mut root = reader.node(&document, "#".into());
    let mut is_settled = vec![false; reader.nodes.len()];
    (0..reader.nodes.len()).for_each(|id| _ = reader.settle(id, 0, &mut is_settled));
    let Reader { mut nodes, mut faults, warnings, .. } = reader;
    while let (&[only], true) = (&nodes[root].alternatives[..], faults.is_empty()) {
        root = only;
    }
    if faults.is_empty()
        && (nodes[root].types & json::OBJECT == 0 || nodes[root].properties.is_empty())
    {
        faults.push("it must describe an object, with the parameters as its `properties`".into());
    }
    // Other nodes may lead back to the root, and do not get its defaults.
    nodes.push(Node { types: json::OBJECT, ..nodes[root].clone() });
    let schema = Schema { root: nodes.len() - 1, nodes: Arc::new(nodes), warnings };
    if faults.is_empty() { Ok(schema) } else { Err(faults) }
}

fn type_of(value: &Json) -> u8 {
    match value {
        Json::Null => json::NULL,
        Json::Bool(_) => json::BOOLEAN,
        Json::Number(number) if number.is_i64() => json::INTEGER,
        Json::Number(_) => json::NUMERIC,
        Json::String(_) => json::STRING,
        Json::Array(_) => json::ARRAY,
        Json::Object(_) => json::OBJECT,
    }
}

fn types_named(names: &Json) -> Option<u8> {
    let bits = |name: &Json| match name.as_str()? {
        "number" => Some(json::NUMERIC),
        name => json::NAMED.iter().find(|it| it.1 == name).map(|it| it.0),
    };
    let all = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
    all.iter().try_fold(0, |all, name| Some(all | bits(name)?))
}

impl<'a> Reader<'a> {
    fn node(&mut self, schema: &'a Json, place: String) -> NodeId {
        if let Some(&known) = self.known.get(&std::ptr::from_ref(schema)) {
            return known;
        }
        let id = self.nodes.len();
        self.known.insert(schema, id);
        self.nodes.push(Node::default());
        self.places.push(place.clone());
        match schema {
            Json::Object(keywords) => {
                self.nodes[id] = with_stack(|| self.keywords(keywords, &place))
            }
            Json::Bool(true) => {}
            Json::Bool(false) => self.nodes[id].types = 0,
            _ => self.faults.push(format!("{place} must be a schema")),
        }
        id
    }

    fn keywords(&mut self, keywords: &'a Map<String, Json>, place: &str) -> Node {
        let mut node = Node::default();
        let combining = COMBINING.into_iter().find(|&it| keywords.contains_key(it));
        let is_note = |keyword: &str| NOTES.contains(&keyword) || keyword.starts_with("x-");
        for (keyword, value) in keywords.iter().filter(|it| !is_note(it.0)) {
            let outcome = match (&**keyword, combining) {
                ("nullable", _) => Ok(()),
                (_, Some(other))
                    if keyword != other && keyword != "type" && keyword != "format" =>
                {
                    Err(format!("cannot be honoured beside `{other}`"))
                }
                _ => self.keyword(&mut node, (keyword, value), keywords, place),
            };
            self.faults.extend(outcome.err().map(|why| format!("`{keyword}` at {place} {why}")));
        }
        let implied = [("properties", json::OBJECT), ("items", json::ARRAY)];
        if let (json::ALL, Some(implied)) =
            (node.types, implied.iter().find(|it| keywords.contains_key(it.0)))
        {
            node.types = implied.1;
        }
        if !node.allowed.is_empty() {
            let listed = node.allowed.iter().fold(0, |all, it| all | type_of(it));
            node.types &= if keywords.contains_key("type") && listed & json::NUMERIC != 0 {
                listed | json::NUMERIC
            } else {
                listed
            };
        }
        if keywords.get("nullable") != Some(&Json::Bool(true)) {
            return node;
        }
        let inner = [node, Node { types: json::NULL, ..Node::default() }];
        self.nodes.extend(inner);
        self.places.resize(self.nodes.len(), place.into());
        Node { alternatives: vec![self.nodes.len() - 1, self.nodes.len() - 2], ..Node::default() }
    }

    /// The error finishes a sentence about the keyword.
    fn keyword(
        &mut self,
        node: &mut Node,
        (keyword, value): (&str, &'a Json),
        siblings: &'a Map<String, Json>,
        place: &str,
    ) -> Result<(), String> {
        let inside = format!("{place}/{keyword}");
        let limit = || {
            let text = value.as_number().ok_or("must be a number")?.to_string();
            Ok::<_, &str>(Limit { exact: Decimal::parse(&text).ok(), text })
        };
        let count = || value.as_u64().ok_or("must be a whole number that is not negative");
        match (keyword, value) {
            ("type", _) => node.types = types_named(value).ok_or("must name types of JSON")?,
            ("$ref", Json::String(reference)) => {
                if !reference.starts_with('#') {
                    return Err("cannot be honoured: it leads to another file".into());
                }
                let target = self.target(reference);
                let target =
                    target.ok_or_else(|| format!("leads nowhere: there is no {reference}"))?;
                node.alternatives = vec![self.node(target, reference.clone())];
            }
            ("anyOf" | "oneOf", Json::Array(all)) if let Some(constants) = constants(all) => {
                node.allowed = constants;
            }
            ("allOf", Json::Array(all)) if all.len() != 1 => {
                return Err("cannot be honoured with more than one schema".into());
            }
            ("anyOf" | "oneOf" | "allOf", Json::Array(all)) if !all.is_empty() => {
                let all = all.iter().enumerate();
                node.alternatives =
                    all.map(|(index, it)| self.node(it, format!("{inside}/{index}"))).collect();
            }
            ("enum", _) if siblings.contains_key("const") => {
                return Err("cannot be honoured beside `const`".into());
            }
            ("enum" | "const", _) => {
                let listed = value.as_array().filter(|_| keyword == "enum");
                node.allowed = listed.cloned().unwrap_or_else(|| vec![value.clone()]);
                if node.allowed.is_empty()
                    || node.allowed.iter().any(|it| type_of(it) >= json::ARRAY)
                {
                    return Err("must list strings, numbers, truth values or null".into());
                }
            }
            ("format", Json::String(format)) => {
                node.format = kind_named(match &**format {
                    "date" => "Date",
                    "date-time" => "DateTime",
                    "duration" => "Duration",
                    "decimal" => "Decimal",
                    _ => "",
                });
                let unknown = || format!("the `format` \"{format}\" at {place} is not checked");
                self.warnings.extend(node.format.is_none().then(unknown));
            }
            ("items", Json::Object(_) | Json::Bool(_)) => node.items = self.node(value, inside),
            ("properties", Json::Object(properties)) => {
                let required = siblings.get("required").and_then(Json::as_array);
                let required: rustc_hash::FxHashSet<_> =
                    required.into_iter().flatten().filter_map(Json::as_str).collect();
                for (name, schema) in properties {
                    let property = Property {
                        node: self.node(schema, format!("{inside}/{name}")),
                        default: self.default_of(schema),
                        is_required: required.contains(&**name),
                    };
                    node.properties.insert(name.clone(), property);
                }
            }
            ("required", Json::Array(names)) => {
                for name in names {
                    let required = Property { node: ANY, default: None, is_required: true };
                    let name = name.as_str().ok_or("must list names")?;
                    node.properties.entry(name.to_owned()).or_insert(required);
                }
            }
            ("additionalProperties", Json::Bool(false)) => node.others = Others::Forbidden,
            ("additionalProperties", _) => node.others = Others::Like(self.node(value, inside)),
            ("minimum", _) => {
                node.bounds.push(Bound::Number("at least", limit()?, Comparison::GreaterOrEqual))
            }
            ("maximum", _) => {
                node.bounds.push(Bound::Number("at most", limit()?, Comparison::LessOrEqual))
            }
            ("exclusiveMinimum", _) => {
                node.bounds.push(Bound::Number("above", limit()?, Comparison::Greater))
            }
            ("exclusiveMaximum", _) => {
                node.bounds.push(Bound::Number("below", limit()?, Comparison::Less))
            }
            ("multipleOf", _) => node.bounds.push(Bound::MultipleOf(limit()?)),
            ("minLength", _) => node.bounds.push(Bound::Length(json::STRING, count()?, u64::MAX)),
            ("maxLength", _) => node.bounds.push(Bound::Length(json::STRING, 0, count()?)),
            ("minItems", _) => node.bounds.push(Bound::Length(json::ARRAY, count()?, u64::MAX)),
            ("maxItems", _) => node.bounds.push(Bound::Length(json::ARRAY, 0, count()?)),
            ("pattern", Json::String(written)) => {
                // In a schema, these are ASCII only.
                let ascii =
                    |part: &str| part.replace("\\d", "[0-9]").replace("\\w", "[0-9A-Za-z_]");
                let pattern = written.split("\\\\").map(ascii).collect::<Vec<_>>().join("\\\\");
                let compiled = compile_pattern(&pattern)
                    .map_err(|why| format!("cannot be honoured: {why}"))?;
                node.bounds.push(Bound::Pattern(written.clone(), compiled));
            }
            ("uniqueItems", Json::Bool(false)) => {}
            _ => return Err("cannot be honoured".into()),
        }
        Ok(())
    }

    fn target(&self, reference: &str) -> Option<&'a Json> {
        let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?);
        self.document.pointer(&pointer.decode_utf8().ok()?)
    }

    fn default_of(&self, schema: &'a Json) -> Option<String> {
        let referred =
            std::iter::successors(Some(schema), |it| self.target(it.get("$ref")?.as_str()?));
        referred.take(MAX_INDIRECTIONS).find_map(|it| it.get("default")).map(Json::to_string)
    }

    /// Gives a node with alternatives their types, which must tell them apart.
    fn settle(&mut self, id: NodeId, depth: usize, is_settled: &mut [bool]) -> u8 {
        if is_settled[id] || self.nodes[id].alternatives.is_empty() {
            return self.nodes[id].types;
        }
        if depth > MAX_INDIRECTIONS {
            self.faults
                .push(format!("`$ref` at {} leads in a circle, or too far", self.places[id]));
            is_settled.fill(true);
            return 0;
        }
        let mut all = 0;
        for alternative in self.nodes[id].alternatives.clone() {
            let types = self.settle(alternative, depth + 1, is_settled);
            let numeric = if types & json::NUMERIC != 0 { json::NUMERIC } else { 0 };
            if all & (types | numeric) & !json::NULL != 0 {
                let why = "cannot be honoured: a value must fit only one alternative by its type";
                self.faults.push(format!("`anyOf` or `oneOf` at {} {why}", self.places[id]));
                break;
            }
            all |= types;
        }
        is_settled[id] = true;
        self.nodes[id].types &= all;
        self.nodes[id].types
    }
}

/// If each alternative is just a constant, perhaps with notes.
fn constants(alternatives: &[Json]) -> Option<Vec<Json>> {
    let constant = |alternative: &Json| {
        let mut keywords = alternative.as_object()?.keys();
        let is_plain = keywords.all(|it| it == "const" || NOTES.contains(&&**it));
        alternative.get("const").filter(|it| is_plain && type_of(it) < json::ARRAY).cloned()
    };
    alternatives.iter().map(constant).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
}
