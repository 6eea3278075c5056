//! Makes values of a JSON text, as a schema says.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use langyard_core::with_stack;
use serde_json::Value as Json;

use super::cursor::{Cursor, syntax_error};
use super::fault::{Fault, Read, check_allowed, check_length, check_number, misfit, wrong_type};
use super::{ANY, Bound, Node, NodeId, Others, Property, json};
use crate::extensions::{Decimal, Fallible, Kind, boxed, quoted};
use crate::failure::{Outcome, Unwind};
use crate::machine::Unit;
use crate::record::Record;
use crate::value::Value;

const MAX_DEPTH: usize = 1_000;

/// What an instance keeps of a schema from one run to the next.
pub struct Keys {
    pub nodes: Arc<Vec<Node>>,
    /// By node.
    objects: Vec<ObjectKeys>,
}

struct ObjectKeys {
    /// For each property: its key, and that as JSON with a colon.
    keys: Vec<(Value, String)>,
    /// The property that came first last time, and then the one after each. Lines mostly agree on it.
    order: Vec<Cell<usize>>,
}

struct Reader<'a> {
    unit: &'a Unit,
    nodes: &'a [Node],
    objects: &'a [ObjectKeys],
    cursor: Cursor<'a>,
    /// Whether a number with a fraction is a `Decimal`.
    is_exact: bool,
    depth: usize,
}

/// The node that reads a value, with what those that have led to it add.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    node: &'a Node,
    types: u8,
    format: Option<&'static Kind>,
}

impl Keys {
    pub fn new(unit: &Unit, nodes: &Arc<Vec<Node>>) -> Outcome<Self> {
        let key = |name: &String| Ok((unit.shared_key(name)?, format!("{}:", Json::from(&**name))));
        let of_node = |node: &Node| {
            let keys = node.properties.keys().map(key).collect::<Outcome<_>>()?;
            Ok(ObjectKeys { keys, order: (0..=node.properties.len()).map(Cell::new).collect() })
        };
        Ok(Self {
            nodes: nodes.clone(),
            objects: nodes.iter().map(of_node).collect::<Outcome<_>>()?,
        })
    }

    pub fn read(&self, unit: &Unit, text: &str, root: NodeId) -> Outcome<Fallible<Value>> {
        read(unit, text, (&self.nodes, &self.objects, root), unit.module.flavor.decimal_input)
    }
}

/// With no schema.
pub fn read_any(unit: &Unit, text: &str, is_exact: bool) -> Outcome<Fallible<Value>> {
    static NODES: LazyLock<[Node; 1]> = LazyLock::new(Default::default);
    let no_keys = [ObjectKeys { keys: Vec::new(), order: Vec::new() }];
    read(unit, text, (&*NODES, &no_keys, ANY), is_exact)
}

fn read(
    unit: &Unit,
    text: &str,
    (nodes, objects, root): (&[Node], &[ObjectKeys], NodeId),
    is_exact: bool,
) -> Outcome<Fallible<Value>> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut reader = Reader { unit, nodes, objects, cursor: Cursor::new(text), is_exact, depth: 0 };
    let why = match reader.value(root) {
        Ok(value) if reader.cursor.is_at_end() => return Ok(Ok(value)),
        Err(Fault::Unwind) => return Err(Unwind),
        // The library passes over only this without a word.
        Ok(_) | Err(Fault::Malformed) => "a string has half of a surrogate pair".to_owned(),
        Err(Fault::Other(why)) => why.into(),
        Err(Fault::Misfit(misfit)) => {
            let path: String = misfit.1.into_iter().rev().collect();
            path.strip_prefix('.').map_or("the facts".into(), |it| format!("`{it}`")) + &misfit.0
        }
    };
    Ok(Err(syntax_error(text).unwrap_or(why)))
}

impl Reader<'_> {
    fn value(&mut self, mut id: NodeId) -> Read<Value> {
        let found = match self.cursor.peek() {
            b'"' => json::STRING,
            b'{' => json::OBJECT,
            b'[' => json::ARRAY,
            b'n' => json::NULL,
            b't' | b'f' => json::BOOLEAN,
            _ => json::NUMERIC,
        };
        let node = &self.nodes[id];
        let mut wanted = Wanted { node, types: node.types, format: node.format };
        if node.types & found == 0 {
            return wrong_type(node.types, found);
        }
        while let Some(&inner) =
            wanted.node.alternatives.iter().find(|&&it| self.nodes[it].types & found != 0)
        {
            let node = &self.nodes[inner];
            (id, wanted) = (
                inner,
                Wanted {
                    node,
                    types: wanted.types & node.types,
                    format: wanted.format.or(node.format),
                },
            );
        }
        self.unit.spend(1)?;
        match found {
            json::STRING => self.string(wanted),
            json::NUMERIC => self.number(wanted),
            json::OBJECT | json::ARRAY => self.container(id, found),
            _ => self.word(wanted.node),
        }
    }

    fn word(&mut self, node: &Node) -> Read<Value> {
        let words = [("null", None), ("true", Some(true)), ("false", Some(false))];
        let (word, truth) =
            words.into_iter().find(|it| self.cursor.eat_text(it.0)).ok_or(Fault::Malformed)?;
        check_allowed(node, word, |it| *it == Json::from(truth))?;
        Ok(truth.map_or(Value::Null, Value::bool))
    }

    #[inline(always)]
    fn container(&mut self, id: NodeId, found: u8) -> Read<Value> {
        /// Few levels need little stack.
        const LEVELS_AT_ONCE: usize = 8;
        self.depth += 1;
        if self.depth > MAX_DEPTH + 1 {
            return Err(Fault::Other(
                format!("it is nested deeper than {MAX_DEPTH} levels").into(),
            ));
        }
        let is_deep = self.depth.is_multiple_of(LEVELS_AT_ONCE);
        let mut read = || if found == json::OBJECT { self.object(id) } else { self.array(id) };
        let value = if is_deep { with_stack(read) } else { read() };
        self.depth -= 1;
        value
    }

    fn string(&mut self, Wanted { node, format, .. }: Wanted<'_>) -> Read<Value> {
        let text = self.cursor.string()?;
        if !node.allowed.is_empty() && !node.allowed.iter().any(|it| it == &*text) {
            check_allowed(node, &quoted(&text), |_| false)?;
        }
        for bound in &node.bounds {
            match bound {
                &Bound::Length(json::STRING, least, most) => {
                    check_length(text.chars().count(), least, most, "character")?
                }
                Bound::Pattern(written, pattern) if !pattern.is_match(&text) => {
                    return misfit(format!(" must match `{written}`, but is {}", quoted(&text)));
                }
                _ => {}
            }
        }
        let Some(kind) = format else {
            // The few texts of an enum need no copies.
            return Ok(if node.allowed.is_empty() {
                self.unit.string(&*text)
            } else {
                self.unit.shared_key(&text)
            }?);
        };
        let made = (kind.parse)(&text).or_else(|why| misfit(format!(": {why}")))?;
        let value = self.unit.extension(Ok(made))?;
        value.downcast().map_or(Ok(()), |it| check_number(node, &text, Some(it))).map(|()| value)
    }

    fn number(&mut self, Wanted { node, types, format }: Wanted<'_>) -> Read<Value> {
        let ((text, is_whole), is_typed) = (self.cursor.number()?, types != json::ALL);
        let refuse = |why: String| {
            if is_typed { misfit(format!(": {why}")) } else { Err(Fault::Other(why.into())) }
        };
        let is_decimal = format.is_some_and(|it| it.name == "Decimal");
        let is_int = !is_decimal && (types & json::NUMBER == 0 || is_whole && !is_typed);
        let is_checked = !node.bounds.is_empty() || !node.allowed.is_empty();
        let whole = is_int.then(|| text.parse::<i64>().ok()).flatten();
        let needs_digits = is_checked || whole.is_none() && (is_int || is_decimal || self.is_exact);
        let exact = needs_digits.then(|| Decimal::parse(text));
        if is_checked {
            let exact = exact.as_ref().and_then(|it| it.as_ref().ok());
            let is_it = |it: &Json| {
                Decimal::parse(&it.to_string())
                    .ok()
                    .zip(exact)
                    .is_some_and(|it| it.0.compare(it.1).is_eq())
            };
            check_allowed(node, text, is_it).and_then(|()| check_number(node, text, exact))?;
        }
        match (
            whole.or_else(|| exact.as_ref().filter(|_| is_int)?.as_ref().ok()?.as_whole()),
            exact,
        ) {
            (Some(whole), _) => Ok(self.unit.exact_number(whole)?),
            _ if is_int && !is_whole => misfit(format!(" must be a whole number, not {text}")),
            _ if is_int && (is_typed || !self.is_exact) => refuse(format!("no Int holds {text}")),
            (_, Some(Ok(exact))) if is_decimal || self.is_exact => {
                Ok(self.unit.extension(Ok(boxed(exact)))?)
            }
            (_, Some(Err(why))) if is_decimal || self.is_exact => refuse(why),
            _ => match text.parse::<f64>() {
                Ok(float)
                    if is_whole
                        && float.abs() >= 2_f64.powi(53)
                        && format!("{float:.0}") != text =>
                {
                    refuse(format!("no Float holds {text}"))
                }
                Ok(float) if float.is_finite() => Ok(Value::float(float)),
                _ => refuse("number out of range".into()),
            },
        }
    }

    fn array(&mut self, id: NodeId) -> Read<Value> {
        let (node, mut items) = (&self.nodes[id], Vec::new());
        self.cursor.expect(b'[')?;
        let mut has_next = !self.cursor.eat(b']');
        while has_next {
            let index = items.len();
            items.push(self.value(node.items).map_err(|it| it.inside(|| format!("[{index}]")))?);
            has_next = self.cursor.has_next(b']')?;
        }
        for bound in &node.bounds {
            if let &Bound::Length(json::ARRAY, least, most) = bound {
                check_length(items.len(), least, most, "item")?;
            }
        }
        Ok(self.unit.array(items)?)
    }

    /// Each property has its own place, where the program's member accesses find it again.
    fn object(&mut self, id: NodeId) -> Read<Value> {
        let (node, ObjectKeys { keys, order }) = (&self.nodes[id], &self.objects[id]);
        let mut entries: Vec<[Value; 2]> =
            keys.iter().map(|it| [it.0.clone(), Value::Unset]).collect();
        let (mut others, mut guess) = (Vec::new(), order.first());
        self.cursor.expect(b'{')?;
        let mut has_next = !self.cursor.eat(b'}');
        while has_next {
            let is_next =
                |&index: &usize| keys.get(index).is_some_and(|it| self.cursor.eat_text(&it.1));
            let index = match guess.map(Cell::get).filter(is_next) {
                None => self.unexpected_key(node, &mut others)?,
                known => known,
            };
            if let Some((index, (name, property))) =
                index.and_then(|it| Some((it, node.properties.get_index(it)?)))
            {
                guess.inspect(|it| it.set(index));
                guess = order.get(index + 1);
                entries[index][1]
                    .set(self.value(property.node).map_err(|it| it.inside(|| format!(".{name}")))?);
            }
            has_next = self.cursor.has_next(b'}')?;
        }
        for ([_, value], (name, property)) in
            entries.iter_mut().zip(&node.properties).filter(|it| !it.0[1].is_set())
        {
            *value = self.left_out(property).map_err(|it| it.inside(|| format!(".{name}")))?;
        }
        let mut record = Record::from_distinct(entries);
        others.into_iter().for_each(|[key, value]| _ = record.insert(&key, value));
        Ok(self.unit.record(record)?)
    }

    /// The index of the property whose key is next. Any other goes to `others`, with its value.
    fn unexpected_key(&mut self, node: &Node, others: &mut Vec<[Value; 2]>) -> Read<Option<usize>> {
        let name = self.cursor.string()?;
        self.cursor.expect(b':')?;
        let inner = match (node.properties.get_index_of(&*name), node.others) {
            (Some(index), _) => return Ok(Some(index)),
            (None, Others::Like(others)) => others,
            (None, Others::Unstated) => ANY,
            (None, Others::Forbidden) => {
                return misfit(format!(" must not have the key {}", quoted(&name)));
            }
        };
        let value = self.value(inner).map_err(|it| it.inside(|| format!(".{name}")))?;
        others.push([self.unit.shared_key(&name)?, value]);
        Ok(None)
    }

    fn left_out(&self, property: &Property) -> Read<Value> {
        match &property.default {
            Some(json) if json != "null" || property.is_required => {
                let mut reader =
                    Reader { cursor: Cursor::new(json), depth: self.depth + 1, ..*self };
                reader.value(property.node).map_err(|mut fault| {
                    if let Fault::Misfit(misfit) = &mut fault {
                        misfit.0.push_str(" (in the value given for facts that lack it)");
                    }
                    fault
                })
            }
            None if property.is_required => misfit(" is missing".into()),
            _ => Ok(Value::Null),
        }
    }
}
