//! Type maps: what a file declares, with its annotations in comments, for other tools to read.

use std::collections::HashMap;
use std::path::Path;

use langyard::ast::{Kind, Node, Slot};
use langyard::{Ast, Grammar, Report};
use serde::Serialize;

use crate::disk;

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
    let all = |wanted: &'static str| {
        tags.iter().rev().filter(move |(tag, _)| *tag == wanted).map(|&(_, text)| text)
    };
    let (name, spelt) =
        (node.name().unwrap_or_default(), |node: Node<'a>, slot| node.child(slot).map(Node::text));
    let mut entry = Entry {
        name,
        doc: all("description").next().unwrap_or_default(),
        version: all("version").next(),
        deprecated: all("deprecated").next(),
        type_: spelt(node, "annotation"),
        ..placed
    };
    let members =
        ["members", "fields", "variants", "body"].into_iter().flat_map(|slot| list(node, slot));
    for member in members
        .map(unmodified)
        .filter(|it| !matches!(it.kind(), Kind::Member | Kind::ForEach | Kind::With))
    {
        let (Some(name), annotation) = (member.name(), member.child("annotation")) else {
            continue;
        };
        let is_field = match member.kind() {
            Kind::Variable | Kind::Constant | Kind::Parameter => node.kind() != Kind::Namespace,
            kind => {
                kind == Kind::Signature
                    && annotation.is_some_and(|it| it.kind() != Kind::FunctionType)
            }
        };
        if is_field {
            entry.fields.push(Field { name, type_: annotation.map(Node::text) })
        } else {
            entry.members.push(name)
        }
    }
    entry.kind = match node.kind() {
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
        Kind::Import | Kind::ImportFrom | Kind::Include => return imports(node, entry),
        _ => return Vec::new(),
    };
    let signature = if node.kind() == Kind::Function {
        let parameter = |it: Node<'a>| {
            let name = it.name().unwrap_or_default();
            let is_meant = |&(own, _): &(&str, &str)| {
                own.trim_start_matches('.') == name.trim_start_matches('.')
            };
            let doc = all("params").map(first_word).find(is_meant).map(|(_, doc)| doc);
            Parameter { name, type_: spelt(it, "annotation"), doc }
        };
        entry.params = list(node, "parameters").into_iter().map(parameter).collect();
        let returned = all("return").next().map(first_word);
        entry.return_type = spelt(node, "result").or(returned.map(|(stated, _)| stated));
        entry.return_doc = returned.map(|(_, doc)| doc);
        let parameters: Vec<String> = entry
            .params
            .iter()
            .map(|it| format!("{}: {}", it.name, it.type_.unwrap_or("Any")))
            .collect();
        format!(
            "{name}({}){}",
            parameters.join(", "),
            entry.return_type.map(|it| format!(" -> {it}")).unwrap_or_default()
        )
    } else if matches!(node.kind(), Kind::Variable | Kind::Constant) {
        format!("{name}: {}", entry.type_.unwrap_or("Any"))
    } else {
        let rest = spelt(node, "parent")
            .map(|it| format!(" extends {it}"))
            .or(entry.type_.map(|it| format!(" = {it}")));
        format!("{} {name}{}", entry.kind, rest.unwrap_or_default())
    };
    vec![Entry { signature: Some(signature), ..entry }]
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
