//! The common AST as a flat list, so that no depth needs recursion.

use langyard::Ast;
use langyard::ast::{Node, Slot};
use serde_json::{Value, json};

use crate::{Offsets, Units, Wording};

/// Its nodes and its errors. The nodes come children first, each as its kind, start, end and slots. A slot is `null`, a text,
/// `{"node": INDEX}`, `{"nodes": [INDEX…]}`, or a number as `{"int": TEXT}` or `{"float": TEXT}`.
pub fn ast_data(ast: &Ast, units: Units) -> Value {
    let (name, text) = (&ast.source().name, &ast.source().text);
    let (offsets, index) = (Offsets::new(text, units), langyard::bindings::ast_index);
    let slot = |slot: Slot<'_>| match slot {
        Slot::Node(child) => json!({ "node": index(child) }),
        Slot::List(all) => json!({ "nodes": Vec::from_iter(all.into_iter().map(index)) }),
        Slot::Text(text) => text.into(),
        Slot::Int(number) => json!({ "int": number.to_string() }),
        Slot::Float(number) => json!({ "float": format!("{number:?}").replace("inf", "Infinity") }),
        _ => Value::Null,
    };
    let node = |node: Node<'_>| {
        let [start, end] = [node.span().start, node.span().end].map(|it| offsets.index(text, it));
        let slots = Vec::from_iter(node.slots().map(|(name, it)| json!([name, slot(it)])));
        json!([node.kind().name(), start, end, slots])
    };
    let nodes = Value::from_iter(ast.root().descendants().map(node));
    Value::Array(vec![nodes, json!(Wording::problems(name, text, ast.errors(), units))])
}
