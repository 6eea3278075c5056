//! Type maps: what a file declares, with its annotations in comments, for other tools to read.

use std::collections::HashMap;
use std::path::Path;

use langyard::ast::{Kind, Node, Slot};
use langyard::{Ast, Grammar, Report};
use langyard_project::disk;
use serde::Serialize;

#[derive(Serialize)]
struct Map<'a> {
    source: &'a str,
    entries: Vec<Entry<'a>>,
}

#[derive(Clone, Default, Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: &'a str,
    line: usize,
    col: usize,
    end_line: usize,
    end_col: usize,
    doc: &'a str,
    version: Option<&'a str>,
    deprecated: Option<&'a str>,
    signature: Option<String>,
    params: Vec<Parameter<'a>>,
    return_type: Option<&'a str>,
    return_doc: Option<&'a str>,
    fields: Vec<Field<'a>>,
    members: Vec<&'a str>,
    type_: Option<&'a str>,
    value: (),
}

#[derive(Clone, Serialize)]
struct Parameter<'a> {
    name: &'a str,
    type_: Option<&'a str>,
    doc: Option<&'a str>,
}

#[derive(Clone, Serialize)]
struct Field<'a> {
    name: &'a str,
    type_: Option<&'a str>,
}

/// Each tag with its text, the nearest last.
type Tags<'a> = Vec<(&'a str, &'a str)>;

/// The map of a file without errors, which the map calls `source`.
pub fn to_json(grammar: &Grammar, ast: &Ast, source: &Path) -> String {
    let text = &ast.source().text;
    let (report, tree) = (Report::new("", text), grammar.parse(text));
    let (mut annotated, mut tags, mut is_after_code) = (HashMap::new(), Tags::new(), false);
    for token in tree.tokens() {
        let written = token
            .text()
            .split_once('@')
            .filter(|(before, _)| !before.contains(char::is_alphanumeric));
        if !token.is_skipped() {
            annotated.extend(
                (!tags.is_empty()).then(|| (token.span().start, std::mem::take(&mut tags))),
            );
        } else if let Some((_, written)) = written.filter(|_| !is_after_code) {
            match first_word(written) {
                ("title", _) => tags.clear(),
                tag => tags.push(tag),
            }
        }
        is_after_code =
            !token.is_skipped() || is_after_code && !token.text().contains(['\n', '\r']);
    }
    let describe = |statement: Node<'_>| {
        let [start, end] =
            [statement.span().start, statement.span().end].map(|it| report.position(it));
        Entry {
            line: start.line,
            col: start.column,
            end_line: end.line,
            end_col: end.column,
            ..Entry::default()
        }
    };
    let entries = list(ast.root(), "body").into_iter().flat_map(|statement| {
        let tags = annotated.get(&statement.span().start).map_or(&[][..], Vec::as_slice);
        entries(unmodified(statement), tags, describe(statement))
    });
    let map = Map { source: &disk::with_slashes(source), entries: entries.collect() };
    serde_json::to_string_pretty(&map).expect("its keys are strings") + "\n"
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

fn list<'a>(node: Node<'a>, slot: &str) -> Vec<Node<'a>> {
    if let Some(Slot::List(nodes)) = node.slot(slot) { nodes } else { Vec::new() }
}

fn unmodified(node: Node<'_>) -> Node<'_> {
    std::iter::successors(Some(node), |node| node.child("declaration")).last().unwrap_or(node)
}

fn entries<'a>(node: Node<'a>, tags: &[(&'a str, &'a str)], placed: Entry<'a>) -> Vec<Entry<'a>> {
    let mut entry = Entry {
        name: node.name().unwrap_or_default(),
        doc: tagged(tags, "description").next().unwrap_or_default(),
        version: tagged(tags, "version").next(),
        deprecated: tagged(tags, "deprecated").next(),
        type_: spelt(node, "annotation"),
        ..placed
    };
    add_members(&mut entry, node);
    if matches!(node.kind(), Kind::Import | Kind::ImportFrom | Kind::Include) {
        return imports(node, entry);
    }
    let Some(kind) = kind_of_declaration(node) else { return Vec::new() };
    entry.kind = kind;
    if node.kind() == Kind::Function {
        add_parameters_and_result(&mut entry, node, tags);
    }
    entry.signature = Some(signature(&entry, node));
    vec![entry]
}

/// The texts of the tags of one name, the nearest first.
fn tagged<'a>(tags: &[(&'a str, &'a str)], wanted: &str) -> impl Iterator<Item = &'a str> {
    tags.iter().rev().filter(move |(tag, _)| *tag == wanted).map(|&(_, text)| text)
}

fn spelt<'a>(node: Node<'a>, slot: &str) -> Option<&'a str> {
    node.child(slot).map(Node::text)
}

fn kind_of_declaration(node: Node<'_>) -> Option<&'static str> {
    Some(match node.kind() {
        Kind::Function if node.child("body").is_some_and(|it| it.kind() == Kind::Async) => {
            "async function"
        }
        Kind::Function => "function",
        Kind::Variable => "variable",
        Kind::Constant => "constant",
        Kind::Class => "class",
        Kind::Structure => "structure",
        Kind::Interface => "interface",
        Kind::Enum => "enum",
        Kind::Alias => "alias",
        Kind::Namespace if node.text().starts_with("module") => "module",
        Kind::Namespace => "namespace",
        _ => return None,
    })
}

fn add_members<'a>(entry: &mut Entry<'a>, node: Node<'a>) {
    let members = ["members", "fields", "variants", "body"]
        .into_iter()
        .flat_map(|slot| list(node, slot))
        .map(unmodified)
        .filter(|it| !matches!(it.kind(), Kind::Member | Kind::ForEach | Kind::With));
    for member in members {
        let Some(name) = member.name() else { continue };
        let annotation = member.child("annotation");
        let is_field = match member.kind() {
            Kind::Variable | Kind::Constant | Kind::Parameter => node.kind() != Kind::Namespace,
            Kind::Signature => annotation.is_some_and(|it| it.kind() != Kind::FunctionType),
            _ => false,
        };
        if is_field {
            entry.fields.push(Field { name, type_: annotation.map(Node::text) })
        } else {
            entry.members.push(name)
        }
    }
}

fn add_parameters_and_result<'a>(
    entry: &mut Entry<'a>,
    function: Node<'a>,
    tags: &[(&'a str, &'a str)],
) {
    for parameter in list(function, "parameters") {
        let name = parameter.name().unwrap_or_default();
        let is_meant =
            |&(own, _): &(&str, &str)| own.trim_start_matches('.') == name.trim_start_matches('.');
        let doc = tagged(tags, "params").map(first_word).find(is_meant).map(|(_, doc)| doc);
        entry.params.push(Parameter { name, type_: spelt(parameter, "annotation"), doc });
    }
    let returned = tagged(tags, "return").next().map(first_word);
    entry.return_type = spelt(function, "result").or(returned.map(|(stated, _)| stated));
    entry.return_doc = returned.map(|(_, doc)| doc);
}

fn signature(entry: &Entry<'_>, node: Node<'_>) -> String {
    let Entry { name, kind, type_, .. } = *entry;
    let typed = |name: &str, type_: Option<&str>| format!("{name}: {}", type_.unwrap_or("Any"));
    match node.kind() {
        Kind::Function => {
            let parameters: Vec<String> =
                entry.params.iter().map(|it| typed(it.name, it.type_)).collect();
            let result = entry.return_type.map(|it| format!(" -> {it}")).unwrap_or_default();
            format!("{name}({}){result}", parameters.join(", "))
        }
        Kind::Variable | Kind::Constant => typed(name, type_),
        _ => match (spelt(node, "parent"), type_) {
            (Some(parent), _) => format!("{kind} {name} extends {parent}"),
            (None, Some(aliased)) => format!("{kind} {name} = {aliased}"),
            (None, None) => format!("{kind} {name}"),
        },
    }
}

fn imports<'a>(node: Node<'a>, entry: Entry<'a>) -> Vec<Entry<'a>> {
    let Some(Slot::Text(path)) = node.slot("path") else { return Vec::new() };
    let with = |name, signature| Entry {
        name,
        kind: "import",
        signature: Some(signature),
        ..entry.clone()
    };
    let name = node.name().or(path.rsplit('/').next()).unwrap_or(path);
    match node.kind() {
        Kind::Import => vec![with(name, format!("import {path:?} as {name}"))],
        Kind::Include => vec![with(name, format!("include {path:?}"))],
        _ => node
            .children()
            .map(|it| {
                with(it.name().unwrap_or_default(), format!("from {path:?} import {}", it.text()))
            })
            .collect(),
    }
}
