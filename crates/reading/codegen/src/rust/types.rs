//! A struct for each kind of node, an enum for each choice, and a visitor.

use std::collections::HashSet;

use heck::ToSnakeCase;
use langyard_grammar::{Checked, Entry};

use crate::model::{Accessor, Choice, Model, NodeType, Spelling, fresh};
use crate::writer::{Writer, emit};

const SPELLING: Spelling = Spelling {
    types: "M Parser Self Visitor",
    // The first three cannot be raw, and the others are what every node has.
    accessors: "crate self super children clone cursor deref descendants field flat into kind parent position span text try_into walk",
    accessor: |words| words.to_snake_case(),
};

/// Those of any edition, and those that are reserved.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type \
    typeof unsafe unsized use virtual where while yield";

const DERIVES: &str = "#[derive(Clone, Copy, Debug, PartialEq, Eq)]";
const OPTION: &str = "::core::option::Option";

pub fn write(out: &mut Writer, checked: &Checked, entry: Entry) {
    let model = Model::new(checked, entry.rule, &SPELLING);
    out.lines(&format!(
        "use ::langyard::generated::v1 as v1;
        use ::langyard::typed;

        /// Parses text through [`langyard::Parser`].
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Parser;

        impl ::langyard::Parser for Parser {{
        type Root<'t, M: typed::Mode> = {}<'t, M>;
        fn engine() -> &'static v1::Engine {{ &engine::ENGINE }}
        }}
        ",
        model.root
    ));
    model.nodes.iter().for_each(|(&kind, node)| write_struct(out, kind, node));
    model.choices.iter().for_each(|choice| write_enum(out, &model, choice));
    for (alias, choice) in &model.aliases {
        out.line("/// The same kinds, in another place.");
        emit!(out, "pub type {alias}<'t, M = typed::Valid> = {choice}<'t, M>;\n");
    }
    write_visitor(out, &model);
}

/// No part of it may become a test of the user's crate.
fn write_doc(out: &mut Writer, doc: &str) {
    doc.lines()
        .for_each(|line| emit!(out, "#[cfg_attr(not(doctest), doc = {:?})]", format!(" {line}")));
}

fn write_struct(out: &mut Writer, kind: u16, NodeType { name, doc, accessors, .. }: &NodeType) {
    write_doc(out, doc);
    out.lines(&format!(
        "{DERIVES}
        pub struct {name}<'t, M: typed::Mode = typed::Valid> {{ node: v1::Handle<'t, M> }}
        v1::node_type!({name}, {kind});
        "
    ));
    if accessors.is_empty() {
        return;
    }
    emit!(out, "impl<'t, M: typed::Mode> {name}<'t, M> {{");
    for Accessor { name, doc, field, of_type, slot } in accessors {
        let (result, method) = match (slot.is_many, slot.is_sure) {
            (true, _) => (format!("typed::Many<'t, {of_type}<'t, M>>"), "many"),
            (false, true) => (format!("M::One<{of_type}<'t, M>>"), "one"),
            (false, false) => (format!("{OPTION}<{of_type}<'t, M>>"), "optional"),
        };
        let raw = if KEYWORDS.split(' ').any(|keyword| keyword == name) { "r#" } else { "" };
        write_doc(out, doc);
        emit!(
            out,
            "#[inline] pub fn {raw}{name}(&self) -> {result} {{ self.node.{method}::<{of_type}<'t, M>>({field}) }}"
        );
    }
    out.lines("}\n\n");
}

fn write_enum(out: &mut Writer, model: &Model, Choice { name, doc, kinds }: &Choice) {
    write_doc(out, doc);
    out.line(DERIVES);
    emit!(out, "pub enum {name}<'t, M: typed::Mode = typed::Valid> {{");
    let variants = kinds.iter().map(|kind| (kind, &model.nodes[kind].name));
    for (_, variant) in variants.clone() {
        emit!(out, "/// See [`{variant}`].");
        emit!(out, "{variant}({variant}<'t, M>),");
    }
    out.line("}");
    emit!(
        out,
        "v1::choice_type!({name}, {});\n",
        variants.map(|(kind, name)| format!("{kind} {name}")).collect::<Vec<_>>().join(" ")
    );
}

fn write_visitor(out: &mut Writer, model: &Model) {
    out.lines(
        "/// Is told of each node, before its children and after them.
        #[allow(unused_variables)]
        pub trait Visitor<'t, M: typed::Mode = typed::Valid> {
        /// Visits `from` and all inside it, in source order. It does not recurse.
        fn walk(&mut self, from: impl typed::Typed<'t, Mode = M>) where Self: ::core::marker::Sized {
        for (kind, is_entered, node) in v1::walk(from) {
        match (kind, is_entered) {",
    );
    let mut taken = HashSet::new();
    let names: Vec<String> =
        model.nodes.values().map(|node| fresh(&mut taken, node.name.to_snake_case())).collect();
    let methods = |name: &str| [(true, format!("enter_{name}")), (false, format!("leave_{name}"))];
    for ((kind, node), name) in model.nodes.iter().zip(&names) {
        for (is_entered, method) in methods(name) {
            emit!(out, "({kind}, {is_entered}) => self.{method}({} {{ node }}),", node.name);
        }
    }
    out.lines("_ => {}\n}\n}\n}");
    for (node, name) in model.nodes.values().zip(&names) {
        for (is_entered, method) in methods(name) {
            emit!(
                out,
                "/// Comes {} the children of a [`{}`].",
                if is_entered { "before" } else { "after" },
                node.name
            );
            emit!(out, "fn {method}(&mut self, node: {}<'t, M>) {{}}", node.name);
        }
    }
    out.lines("}\n\n");
}
