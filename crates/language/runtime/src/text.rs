//! The text forms of values.

use std::fmt::Write;
use std::rc::Rc;

use compact_str::CompactString;
use langyard_core::{MemberFlags, Role, Style};
use rustc_hash::FxHashSet;

use crate::failure::Outcome;
use crate::heap::{BYTES_PER_STEP, Held};
use crate::machine::{MAX_NESTING, Unit};
use crate::value::{Data, Object, Value};
use crate::vm::release;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As `str` gives it.
    Plain,
    /// As `print` writes it.
    Printed,
    /// As it stands inside a container.
    Inside,
    Json,
}

/// Builds a text from values, within the limits of the program.
pub struct Writer<'a> {
    unit: &'a Unit,
    pub text: CompactString,
    /// The containers that are being written, and their addresses.
    open: Vec<Open>,
    addresses: FxHashSet<*const Object>,
    held: Held,
}

struct Open {
    object: Rc<Object>,
    /// With their keys, if they have any.
    parts: Box<dyn Iterator<Item = (Option<String>, Value)>>,
    is_begun: bool,
    /// That of the parts.
    form: Form,
    closer: &'static str,
}

impl Unit {
    #[inline]
    pub fn writer(&self) -> Writer<'_> {
        Writer {
            unit: self,
            text: "".into(),
            open: Vec::new(),
            addresses: FxHashSet::default(),
            held: Held::default(),
        }
    }

    pub async fn text(&self, value: &Value, form: Form) -> Outcome<CompactString> {
        let mut writer = self.writer();
        if form == Form::Json && writer.plain_json(value, 0)? {
            return Ok(writer.text);
        }
        writer.text.clear();
        writer.value(value, form).await.map(|()| writer.text)
    }

    /// Takes the values, of which none is compound, and joins their texts.
    pub fn concatenate(&self, parts: &mut [Value]) -> Outcome {
        let mut writer = self.writer();
        for part in &*parts {
            match (part, part.as_str()) {
                (_, Some(text)) => writer.append(text)?,
                (Value::Int(number), _) => writer.append(itoa::Buffer::new().format(*number))?,
                _ => writer.leaf(part, Form::Plain)?,
            }
        }
        release(parts);
        writer.finished()
    }
}

impl Writer<'_> {
    #[inline(always)]
    pub fn append(&mut self, text: &str) -> Outcome<()> {
        if self.text.len() + text.len() > self.text.capacity() {
            self.unit.hold(&mut self.held, self.text.len() + text.len())?;
        }
        self.text.push_str(text);
        self.unit.spend(text.len() / BYTES_PER_STEP)
    }

    pub fn finished(self) -> Outcome {
        drop(self.held);
        self.unit.string(self.text)
    }

    /// Writes the values with `separator` between them, in a form that leaves strings as they are.
    pub async fn values(
        &mut self,
        values: impl Iterator<Item = Value>,
        separator: &str,
        form: Form,
    ) -> Outcome<()> {
        for (index, value) in values.enumerate() {
            self.unit.spend(1)?;
            self.append(if index > 0 { separator } else { "" })?;
            match value.as_str() {
                Some(text) => self.append(text)?,
                None if value.is_compound() => self.value(&value, form).await?,
                None => self.leaf(&value, form)?,
            }
        }
        Ok(())
    }

    pub async fn value(&mut self, value: &Value, form: Form) -> Outcome<()> {
        let mut next = Some((value.clone(), form));
        while let Some((value, form)) = next {
            match value.object().filter(|_| value.is_compound()) {
                None => self.leaf(&value, form)?,
                Some(object) if self.addresses.insert(Rc::as_ptr(object)) => {
                    self.begin(object, form).await?
                }
                Some(_) if form == Form::Json => return self.refuse("the value holds itself"),
                Some(_) => self.append("...")?,
            }
            next = self.next_part()?;
        }
        Ok(())
    }

    fn refuse<T>(&self, why: &str) -> Outcome<T> {
        self.unit.fail(format!("json.stringify: {why}"))
    }

    /// Closes the containers that are finished, and writes what comes before the next part.
    fn next_part(&mut self) -> Outcome<Option<(Value, Form)>> {
        while let Some(open) = self.open.last_mut() {
            let Some((key, value)) = open.parts.next() else {
                let closer = open.closer;
                self.addresses.remove(&Rc::as_ptr(&open.object));
                self.open.pop();
                self.append(closer)?;
                continue;
            };
            let (form, is_begun) = (open.form, std::mem::replace(&mut open.is_begun, true));
            let (comma, colon) = if form == Form::Json { (",", ":") } else { (", ", ": ") };
            self.unit.spend(1)?;
            self.append(if is_begun { comma } else { "" })?;
            if let Some(key) = key {
                if form == Form::Json {
                    self.json_string(&key)?
                } else {
                    self.append(&key)?
                }
                self.append(colon)?;
            }
            return Ok(Some((value, form)));
        }
        Ok(None)
    }

    async fn begin(&mut self, object: &Rc<Object>, form: Form) -> Outcome<()> {
        let (unit, value) = (self.unit, Value::Heap(object.clone()));
        if self.open.len() == MAX_NESTING {
            return unit.fail("stack overflow");
        }
        unit.spend(1)?;
        let method = match form {
            Form::Plain => value.method(Role::ToString),
            Form::Printed | Form::Inside => {
                value.method(Role::Repr).or(value.method(Role::ToString))
            }
            Form::Json => value.method(Role::ToJson),
        };
        let mut open = Open {
            object: object.clone(),
            parts: Box::new(std::iter::empty()),
            is_begun: false,
            form: if form == Form::Json { form } else { Form::Inside },
            closer: "",
        };
        if let Some(method) = method {
            let shown = unit.call_method(method, &value, &[]).await?;
            (open.parts, open.form) = (Box::new([(None, shown)].into_iter()), Form::Plain);
        } else {
            self.begin_plainly(&value, &mut open)?;
        }
        self.open.push(open);
        Ok(())
    }

    fn begin_plainly(&mut self, value: &Value, open: &mut Open) -> Outcome<()> {
        let (is_json, keeps_order) = (open.form == Form::Json, self.unit.keeps_order());
        let entries = if is_json {
            value.public_entries(keeps_order)
        } else {
            value.entries(keeps_order, MemberFlags::default())
        };
        let Some(mut entries) = entries else {
            let is_round = matches!(open.object.data, Data::Tuple(_)) && !is_json;
            let (items, indexes) = (value.clone(), 0..value.length().unwrap_or(0));
            open.parts = Box::new(indexes.map_while(move |index| Some((None, items.item(index)?))));
            open.closer = if is_round { ")" } else { "]" };
            return self.append(if is_round { "(" } else { "[" });
        };
        let (opener, closer) = match &open.object.data {
            Data::Instance(class, _) if !is_json => match class.class() {
                class if let Some(text) = &class.instance_text => return self.append(text),
                class if !class.is_structure => (&*format!("<{} {{", class.name), "}>"),
                // The fields of a variant are named by their indexes.
                class if entries.first().is_some_and(|it| it.0 == "0") => {
                    (open.parts, open.closer) =
                        (Box::new(entries.into_iter().map(|it| (None, it.1))), ")");
                    return self.append(&format!("{}(", class.name));
                }
                class if entries.is_empty() => (&*format!("{} {{", class.name), "}"),
                class => (&*format!("{} {{ ", class.name), " }"),
            },
            _ => ("{", "}"),
        };
        if is_json && !keeps_order {
            entries.sort_by(|one, other| one.0.cmp(&other.0));
        }
        (open.parts, open.closer) =
            (Box::new(entries.into_iter().map(|(key, it)| (Some(key), it))), closer);
        self.append(opener)
    }

    fn leaf(&mut self, value: &Value, form: Form) -> Outcome<()> {
        if form == Form::Json {
            return self.json_leaf(value);
        }
        let (unit, mut number) = (self.unit, CompactString::default());
        let style = &unit.machine.style;
        let text: &str = match value {
            Value::Unset | Value::Void => &style.void,
            Value::Null => &style.null,
            Value::False => &style.bools[0],
            Value::True => &style.bools[1],
            Value::Int(value) => return self.append(itoa::Buffer::new().format(*value)),
            &Value::Float(bits) => {
                write!(number, "{}", f64::from_bits(bits)).map_or("", |()| &number)
            }
            &Value::Native(index) => {
                &Style::fill(&style.builtin, unit.module.host.describe(index).name)
            }
            Value::Heap(object) => match &object.data {
                Data::String(string) if form == Form::Inside => return self.quoted(&string.text),
                Data::String(string) => &string.text,
                Data::Closure(closure) => {
                    let module = &unit.machine.unit(closure.unit).module;
                    let function = &module.functions[closure.function as usize];
                    &if module.is_prelude {
                        Style::fill(&style.builtin, &function.name)
                    } else {
                        function.text.clone()
                    }
                }
                Data::Bound([function, _]) => return self.leaf(function, form),
                Data::Class(class) => &class.text,
                Data::Enum(name, _) => &format!("<enum {name}>"),
                Data::Variant(name) => name,
                Data::Promise(_) => "<promise>",
                Data::Extension(it) => write!(number, "{}", &**it).map_or("", |()| &number),
                _ => &style.void,
            },
        };
        self.append(text)
    }

    /// Writes the JSON of data that is shallow and has no objects, which needs none of the care for
    /// cycles and methods. For any other, it gives up midway.
    pub fn plain_json(&mut self, value: &Value, depth: usize) -> Outcome<bool> {
        const MAX_DEPTH: usize = 16;
        self.unit.spend(1)?;
        let (closer, count) = match value.data() {
            _ if !value.is_compound() => return self.json_leaf(value).map(|()| true),
            Some(Data::Record(record)) if depth < MAX_DEPTH => {
                self.append("{")?;
                ("}", record.borrow_mut().listed(self.unit.keeps_order()).len())
            }
            Some(Data::Array(_) | Data::Tuple(_)) if depth < MAX_DEPTH => {
                self.append("[")?;
                ("]", value.length().unwrap_or(0))
            }
            _ => return Ok(false),
        };
        for index in 0..count {
            self.append(if index > 0 { "," } else { "" })?;
            let part = if let Some(Data::Record(record)) = value.data() {
                let record = record.borrow();
                let [key, part] = &record.entries()[index];
                self.json_string(key.as_text()).and_then(|()| self.append(":"))?;
                part.clone()
            } else {
                value.item(index).unwrap_or_default()
            };
            if !self.plain_json(&part, depth + 1)? {
                return Ok(false);
            }
        }
        self.append(closer).map(|()| true)
    }

    fn json_leaf(&mut self, value: &Value) -> Outcome<()> {
        match (value, value.data()) {
            (Value::False, _) => self.append("false"),
            (Value::True, _) => self.append("true"),
            (Value::Int(_), _) => self.leaf(value, Form::Plain),
            (&Value::Float(bits), _) if f64::from_bits(bits).is_finite() => {
                self.leaf(value, Form::Plain)?;
                self.append(if f64::from_bits(bits).fract() == 0.0 { ".0" } else { "" })
            }
            (&Value::Float(bits), _) => {
                self.refuse(&format!("JSON has no {}", f64::from_bits(bits)))
            }
            (_, Some(Data::String(string))) => self.json_string(&string.text),
            (_, Some(Data::Variant(name))) => self.json_string(name),
            (_, Some(Data::Extension(it))) => match it.to_json() {
                Some(json) => self.append(&json),
                None => self.leaf(value, Form::Plain),
            },
            _ => self.append("null"),
        }
    }

    fn json_string(&mut self, text: &str) -> Outcome<()> {
        if text.bytes().all(|it| it >= b' ' && it != b'"' && it != b'\\') {
            return ["\"", text, "\""].into_iter().try_for_each(|part| self.append(part));
        }
        self.append(&serde_json::to_string(text).expect("any string is JSON"))
    }

    fn quoted(&mut self, text: &str) -> Outcome<()> {
        self.append("\"")?;
        for part in text.split_inclusive(['\\', '"', '\n', '\t']) {
            let escape = match part.as_bytes()[part.len() - 1] {
                b'\\' => "\\\\",
                b'"' => "\\\"",
                b'\n' => "\\n",
                b'\t' => "\\t",
                _ => "",
            };
            self.append(&part[..part.len() - usize::from(!escape.is_empty())])?;
            self.append(escape)?;
        }
        self.append("\"")
    }
}
