//! Values in JSON. One is a flat list of tags, each with its content, and a container's content is
//! the number of the values that follow it. `bindings/js/src/values.js` is the other side.

use langyard::bindings::Dynamic;
use serde_json::Value as Json;

pub type Flat = Vec<(String, Json)>;

pub fn flatten(value: Dynamic) -> Flat {
    let (mut flat, mut due) = (Vec::new(), vec![value]);
    while let Some(value) = due.pop() {
        let (tag, content) = match value {
            Dynamic::Null => ("Null", Json::Null),
            Dynamic::Bool(it) => ("Bool", it.into()),
            Dynamic::Int(it) => ("Int", it.to_string().into()),
            Dynamic::Float(it) => ("Float", format!("{it:?}").replace("inf", "Infinity").into()),
            Dynamic::String(it) => ("String", it.into()),
            Dynamic::Typed(name, text) => (name, text.into()),
            Dynamic::List(items) => {
                let count = items.len();
                due.extend(items.into_iter().rev());
                ("List", count.into())
            }
            Dynamic::Record(entries) => {
                let count = entries.len();
                due.extend(
                    entries.into_iter().rev().flat_map(|(key, it)| [it, Dynamic::String(key)]),
                );
                ("Record", count.into())
            }
        };
        flat.push((tag.to_owned(), content));
    }
    flat
}

/// JavaScript has checked the tags, the numbers and the depth.
pub fn value_of(flat: Flat) -> Dynamic {
    read(&mut flat.into_iter()).unwrap_or_default()
}

pub fn list_of(flat: Flat) -> Vec<Dynamic> {
    if let Dynamic::List(items) = value_of(flat) { items } else { Vec::new() }
}

fn read(flat: &mut impl Iterator<Item = (String, Json)>) -> Option<Dynamic> {
    let (tag, content) = flat.next()?;
    let (text, count) = (content.as_str(), 0..content.as_u64().unwrap_or(0));
    Some(match &*tag {
        "Null" => Dynamic::Null,
        "Bool" => Dynamic::Bool(content.as_bool()?),
        "Int" => Dynamic::Int(text?.parse().ok()?),
        "Float" => Dynamic::Float(text?.parse().ok()?),
        "String" => Dynamic::String(text?.into()),
        "List" => Dynamic::List(count.map(|_| read(flat)).collect::<Option<_>>()?),
        "Record" => {
            let entry = |_| Some((flat.next()?.1.as_str()?.to_owned(), read(flat)?));
            Dynamic::Record(count.map(entry).collect::<Option<_>>()?)
        }
        name => Dynamic::typed(name, text?.into())?,
    })
}
