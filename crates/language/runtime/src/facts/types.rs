//! The types of facts, in the notation that the checker reads.

use serde_json::Value as Json;

use super::{Node, NodeId, Others, Property, json};
use crate::extensions::Kind;

/// The checker takes a deeper type to be `Any` as a whole, so only the part below this is given up.
const MAX_DEPTH: usize = 9;
/// References can make a type far larger than its schema.
const MAX_PARTS: usize = 20_000;

struct Writer<'a> {
    nodes: &'a [Node],
    parts: usize,
}

pub fn of_property(nodes: &[Node], property: &Property) -> String {
    Writer { nodes, parts: 0 }.property(property, 0)
}

impl Writer<'_> {
    fn property(&mut self, property: &Property, depth: usize) -> String {
        let may_lack =
            !property.is_required && property.default.as_ref().is_none_or(|it| it == "null");
        self.node(property.node, may_lack, depth)
    }

    fn node(&mut self, id: NodeId, or_null: bool, depth: usize) -> String {
        if depth > MAX_DEPTH {
            return "Any".into();
        }
        // A union is a level of its own.
        let is_union = or_null || (self.nodes[id].types & !json::INTEGER).count_ones() > 1;
        let mut members = Vec::from_iter(or_null.then(|| "Null".to_owned()));
        self.members(id, (json::ALL, None), depth + usize::from(is_union), &mut members);
        if members.is_empty() { "Any".into() } else { members.join(" | ") }
    }

    /// `outer` are the types and the format of the nodes that have led here.
    fn members(
        &mut self,
        id: NodeId,
        outer: (u8, Option<&Kind>),
        depth: usize,
        members: &mut Vec<String>,
    ) {
        let node = &self.nodes[id];
        let (types, format) = (node.types & outer.0, outer.1.or(node.format));
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return members.push("Any".into());
        }
        if !node.alternatives.is_empty() {
            return node
                .alternatives
                .iter()
                .for_each(|&it| self.members(it, (types, format), depth, members));
        }
        if types == json::ALL && format.is_none() {
            return members.push("Any".into());
        }
        let is_decimal = format.is_some_and(|it| it.name == "Decimal");
        let literals = |is_it: fn(&Json) -> bool| {
            let listed: Vec<_> =
                node.allowed.iter().filter(|it| is_it(it)).map(Json::to_string).collect();
            (!listed.is_empty()).then(|| listed.join(" | "))
        };
        for (bit, ..) in json::NAMED.into_iter().filter(|it| types & it.0 != 0) {
            members.push(match bit {
                json::NULL => "Null".into(),
                json::BOOLEAN => "Bool".into(),
                json::INTEGER | json::NUMBER if is_decimal => "Decimal".into(),
                json::INTEGER if types & json::NUMBER == 0 => {
                    literals(Json::is_i64).unwrap_or("Int".into())
                }
                json::INTEGER | json::NUMBER => "Number".into(),
                json::STRING if let Some(kind) = format => kind.name.into(),
                json::STRING => literals(Json::is_string).unwrap_or("String".into()),
                json::ARRAY => format!("({})[]", self.node(node.items, false, depth + 1)),
                _ => self.object(node, depth + 1),
            });
        }
    }

    fn object(&mut self, node: &Node, depth: usize) -> String {
        if node.properties.is_empty() {
            let others = if let Others::Like(others) = node.others { others } else { super::ANY };
            return format!("Record<String, {}>", self.node(others, false, depth));
        }
        let entry = |(key, it): (&String, _)| {
            format!("{}: {}", Json::from(&**key), self.property(it, depth))
        };
        let mut entries: Vec<String> = node.properties.iter().map(entry).collect();
        entries.extend(matches!(node.others, Others::Like(_)).then(|| "...".into()));
        format!("{{{}}}", entries.join(", "))
    }
}
