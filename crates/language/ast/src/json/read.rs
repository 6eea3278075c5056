//! Reads and validates the JSON form.
//!
//! The keys of an object may come in any order, and the source text may come last or not at all.
//! So a first pass reads what the root says of itself, and a second builds the nodes.

use std::fmt;
use std::sync::Arc;

use langyard_syntax::{Diagnostic, LineIndex, Source, Span, closest};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Extent, VERSION};
use crate::{Argument, Ast, Builder, Kind, MAX_DEPTH, NodeId, Prelude, Spec, with_stack};

/// Without a source, spans lie in a blank text, which may be this large.
const MAX_BLANK_BYTES: usize = 64 << 20;

const ROOT_KEYS: [&str; 5] = ["version", "file", "source", "has_errors", "preludes"];

#[derive(Deserialize)]
#[serde(expecting = "an object whose `kind` is `Program`")]
struct Header<'json> {
    version: Option<u64>,
    file: Option<String>,
    source: Option<String>,
    #[serde(default)]
    has_errors: bool,
    #[serde(default, borrow)]
    preludes: Vec<&'json RawValue>,
}

/// The AST in `json`, or an error with its place there. `name` serves if it names no file.
pub fn read(name: &str, json: &str) -> Result<Ast, Box<Diagnostic>> {
    let (mut ast, preludes) = read_program(name, json)?;
    let read_prelude = |part: &RawValue| {
        let offset = part.get().as_ptr().addr() - json.as_ptr().addr();
        let read = read_program(name, part.get()).and_then(|(ast, inner)| match inner.is_empty() {
            true => Ok(Prelude { name: ast.source().name.clone(), ast }),
            false => Err(invalid(Span::default(), "only the outermost root can have `preludes`")),
        });
        read.map_err(|mut error| {
            error.span = Span::new(offset + error.span.start, offset + error.span.end);
            error
        })
    };
    ast.preludes = preludes.into_iter().map(read_prelude).collect::<Result<_, _>>()?;
    Ok(ast)
}

/// One root, with the JSON of each of its preludes.
fn read_program<'json>(
    name: &str,
    json: &'json str,
) -> Result<(Ast, Vec<&'json RawValue>), Box<Diagnostic>> {
    let place = |error: serde_json::Error| {
        let line_start: usize =
            json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = json.floor_char_boundary(line_start + error.column().saturating_sub(1));
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        invalid(Span::new(at, at), message)
    };
    let header: Header<'_> = serde_json::from_str(json).map_err(place)?;
    // The first version let other parsers leave its number out.
    let version = header.version.unwrap_or(1);
    if !(1..=VERSION).contains(&version) {
        let message =
            format!("its format has version {version}, and this langyard reads up to {VERSION}");
        return Err(invalid(Span::default(), &message));
    }
    let text = match header.source {
        Some(text) => text,
        None => {
            let mut reader = Reader::new(Source::new("", ""), Some(Vec::new()));
            reader.root(json).map_err(place)?;
            reader.widths.iter().flatten().map(|&width| " ".repeat(width) + "\n").collect()
        }
    };
    let mut reader = Reader::new(Source::new(header.file.as_deref().unwrap_or(name), text), None);
    let root = reader.root(json).map_err(place)?;
    let whole = Span::new(0, reader.source.text.len());
    let mut ast =
        reader.builder.assemble(root).map_err(|message| invalid(Span::default(), &message))?;
    let invalid_node = ast.all([Kind::Invalid]).next();
    if invalid_node.is_some() || header.has_errors && ast.errors().is_empty() {
        let span = invalid_node.map_or(Span::default(), |node| ast.span(node));
        ast.add_errors([Diagnostic::error(
            span,
            "this AST was made from a text with syntax errors",
        )]);
        ast.add_damage([whole]);
    }
    Ok((if version == 1 { ast.with_first_conventions() } else { ast }, header.preludes))
}

fn invalid(span: Span, reason: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, format!("this is not a valid AST: {reason}")))
}

struct Reader {
    builder: Builder,
    source: Arc<Source>,
    lines: LineIndex,
    /// While there is no source yet, how wide each line must be.
    widths: Option<Vec<usize>>,
    blank_bytes: usize,
    depth: usize,
}

enum Value {
    Null,
    Node(NodeId),
    List(Vec<NodeId>),
    Text(String),
    Int(i64),
    Float(f64),
}

impl Reader {
    fn new(source: Source, widths: Option<Vec<usize>>) -> Self {
        let (lines, source) = (LineIndex::new(&source.text), Arc::new(source));
        Self {
            builder: Builder::new(source.clone()),
            source,
            lines,
            widths,
            blank_bytes: 0,
            depth: 0,
        }
    }

    fn root(&mut self, json: &str) -> serde_json::Result<NodeId> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        deserializer.disable_recursion_limit();
        match (&mut *self).deserialize(&mut deserializer)? {
            Value::Node(root) if self.builder.kind(root) == Kind::Program => Ok(root),
            _ => Err(Error::custom("the root must be a `Program`")),
        }
    }

    fn offset(&mut self, line: usize, column: usize) -> Result<usize, String> {
        let outside = || format!("the source has no line {line} with a column {column}");
        let Some(widths) = &mut self.widths else {
            return self.lines.offset(&self.source.text, line, column).ok_or_else(outside);
        };
        let width = widths.get(line.wrapping_sub(1)).copied().unwrap_or(0);
        self.blank_bytes = (self.blank_bytes.saturating_add(line.saturating_sub(widths.len())))
            .saturating_add(column.saturating_sub(width + 1));
        if line == 0 || column == 0 || self.blank_bytes > MAX_BLANK_BYTES {
            return Err(outside());
        }
        widths.resize(widths.len().max(line), 0);
        widths[line - 1] = width.max(column - 1);
        Ok(0)
    }

    fn node(
        &mut self,
        kind: &str,
        extent: Extent,
        values: &[(String, Value)],
    ) -> Result<NodeId, String> {
        let suggest = |meant: Option<&str>| {
            meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
        };
        let Some(kind) = Kind::named(kind) else {
            return Err(format!(
                "there is no kind `{kind}`{}",
                suggest(closest(kind, Kind::all().map(Kind::name)))
            ));
        };
        let spec = Spec::of(kind);
        let mut arguments = vec![Argument::Absent; spec.slots.len()];
        for (key, value) in values {
            let Some(slot) = spec.slots.iter().position(|slot| slot.name == key) else {
                // A later release may have more slots, which do no harm while they are empty.
                if matches!(value, Value::Null)
                    || matches!(value, Value::List(nodes) if nodes.is_empty())
                {
                    continue;
                }
                return Err(format!("`{spec}` has no slot `{key}`"));
            };
            arguments[slot] = match value {
                Value::Null => Argument::Absent,
                Value::Node(node) => Argument::Node(*node),
                Value::List(nodes) => Argument::List(nodes),
                Value::Text(text) => Argument::Text(text),
                Value::Int(value) => Argument::Int(*value),
                Value::Float(value) => Argument::Float(*value),
            };
        }
        let start = self.offset(extent.start_line, extent.start_col)?;
        let end = self.offset(extent.end_line, extent.end_col)?;
        self.builder.add(kind, Span::new(start, end), &arguments)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        // A level is an object, and perhaps a list around it.
        if self.depth > 2 * crate::builder::MAX_CHAIN {
            return Err(Error::custom(format!(
                "it is nested too deep: the limit is {MAX_DEPTH} levels"
            )));
        }
        self.depth += 1;
        let value = with_stack(|| deserializer.deserialize_any(&mut *self));
        self.depth -= 1;
        value
    }
}

impl<'de> Visitor<'de> for &mut Reader {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a node, a list of nodes, a text, a number or null")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Float(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut nodes = Vec::new();
        while let Some(item) = items.next_element_seed(&mut *self)? {
            let Value::Node(node) = item else {
                return Err(Error::custom("a list can hold only nodes"));
            };
            nodes.push(node);
        }
        Ok(Value::List(nodes))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let (mut kind, mut extent, mut values) = (None::<String>, None, Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "kind" => kind = Some(map.next_value()?),
                "span" => extent = Some(map.next_value()?),
                key if self.depth == 1 && ROOT_KEYS.contains(&key) => {
                    _ = map.next_value::<IgnoredAny>()?
                }
                _ => values.push((key, map.next_value_seed(&mut *self)?)),
            }
        }
        let kind = kind.ok_or_else(|| Error::custom("the node that ends here has no `kind`"))?;
        let extent = extent
            .ok_or_else(|| Error::custom(format!("the `{kind}` that ends here has no `span`")))?;
        self.node(&kind, extent, &values).map(Value::Node).map_err(Error::custom)
    }
}
