//! The TypeScript types of a package.

use crate::model::{Accessor, Choice, Model};
use crate::writer::{Writer, emit};

pub fn write(model: &Model) -> String {
    let mut out = Writer::default();
    out.text += langyard_js::PARSER_TYPES;
    emit!(out, "\n/** The node that holds all others. */\nexport type Root = {};", model.root);
    emit!(out, "\n/** A node of any kind. Testing its `kind` narrows its type. */");
    emit!(out, "export type AnyNode = {};", union(model, model.nodes.keys()));
    for Choice { name, doc, kinds } in &model.choices {
        emit!(out, "\n{}\nexport type {name} = {};", comment(doc), union(model, kinds.iter()));
    }
    model.aliases.iter().for_each(|(alias, choice)| {
        emit!(out, "\n/** The same kinds, in another place. */\nexport type {alias} = {choice};")
    });
    for node in model.nodes.values() {
        emit!(out, "\n{}\nexport interface {} extends BaseNode {{", comment(&node.doc), node.name);
        emit!(out, "readonly kind: {};", serde_json::json!(node.kind));
        for Accessor { name, doc, of_type, slot, .. } in &node.accessors {
            let (before, after) = match (slot.is_many, slot.is_sure) {
                (true, _) => ("readonly ", "[]"),
                (false, true) => ("", ""),
                (false, false) => ("", " | undefined"),
            };
            out.line(&comment(doc));
            emit!(out, "readonly {name}: {before}{of_type}{after};");
        }
        out.line("}");
    }
    out.text
}

fn union<'a>(model: &Model, kinds: impl Iterator<Item = &'a u16>) -> String {
    kinds.map(|kind| model.nodes[kind].name.as_str()).collect::<Vec<_>>().join(" | ")
}

fn comment(doc: &str) -> String {
    format!("/** {} */", doc.replace('\n', "\n * ").replace("*/", "*\\/"))
}
