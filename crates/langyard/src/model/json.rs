//! A linked file as JSON.

use std::io::{self, Write};

use langyard_model::{FileId, Target};
use langyard_syntax::flat;

use super::store::{Shape, Store};
use crate::Node;

/// No depth needs recursion.
enum Due<'a> {
    Node(Node<'a>),
    Key(&'a str),
    Marks(&'static str),
}

pub fn write(out: &mut impl Write, store: &Store, file: FileId) -> io::Result<()> {
    let (root, mut due) = (store.tree(file).root(), Vec::new());
    object(out, store, (file, root), &mut due)?;
    entry(out, "$file", &store.index.unit(file).source.name)?;
    while let Some(next) = due.pop() {
        match next {
            Due::Marks(marks) => out.write_all(marks.as_bytes())?,
            Due::Key(key) => write!(out, ",\"{key}\":")?,
            Due::Node(node) => match store.shape(file, node) {
                Shape::Text => serde_json::to_writer(&mut *out, node.text())?,
                Shape::Reference(target) => reference(out, store, (file, node), target)?,
                Shape::Object => object(out, store, (file, node), &mut due)?,
            },
        }
    }
    Ok(())
}

/// Writes its beginning, and leaves the rest in `due`.
fn object<'a>(
    out: &mut impl Write,
    store: &'a Store,
    (file, node): (FileId, Node<'a>),
    due: &mut Vec<Due<'a>>,
) -> io::Result<()> {
    write!(out, "{{\"$kind\":\"{}\"", node.kind())?;
    if let Some(declared) = store.declared(file, flat::index(node)) {
        entry(out, "$name", &store.index.qualified_name(declared))?;
        let doc = store.doc(file, node.span().start);
        (!doc.is_empty()).then(|| entry(out, "$doc", &doc)).transpose()?;
    }
    node.is_token().then(|| entry(out, "$text", node.text())).transpose()?;
    let mark = due.len();
    for (key, field, is_many) in store.keys(node) {
        let mut children =
            node.children().filter(|&it| flat::raw(it).field == field && !it.is_error());
        due.push(Due::Key(key));
        if is_many {
            due.push(Due::Marks("["));
            due.extend(children.flat_map(|it| [Due::Marks(","), Due::Node(it)]).skip(1));
            due.push(Due::Marks("]"));
        } else {
            due.push(children.next().map_or(Due::Marks("null"), Due::Node));
        }
    }
    due.push(Due::Marks("}"));
    due[mark..].reverse();
    Ok(())
}

fn entry(out: &mut impl Write, key: &str, text: &str) -> io::Result<()> {
    write!(out, ",\"{key}\":")?;
    Ok(serde_json::to_writer(out, text)?)
}

fn reference(
    out: &mut impl Write,
    store: &Store,
    (file, node): (FileId, Node<'_>),
    target: Option<Target>,
) -> io::Result<()> {
    let (index, name) = (&store.index, target.map(|it| store.index.qualified_name(it)));
    out.write_all(b"{\"$ref\":")?;
    serde_json::to_writer(&mut *out, &name)?;
    match target.zip(name) {
        None => entry(out, "$text", node.text())?,
        Some((Target::Declaration(own, _), name)) if index.has_namesake(own, &name) => {
            entry(out, "$file", &index.unit(own).source.name)?
        }
        Some(_) => {}
    }
    let id = index.unit(file).reference_at(flat::index(node)).filter(|_| target.is_some());
    if let Some(path) = id.and_then(|id| store.resolve(|it| it.path_through_types(file, id))) {
        out.write_all(b",\"$path\":")?;
        serde_json::to_writer(
            &mut *out,
            &Vec::from_iter(path.into_iter().map(|it| index.qualified_name(it))),
        )?;
    }
    out.write_all(b"}")
}
