//! The text forms of values.

use std::fmt::Write;
use std::rc::Rc;

use compact_str::ToCompactString;
use rustc_hash::FxHashSet;

use crate::failure::Outcome;
use crate::heap::{BYTES_PER_STEP, Held};
use crate::machine::Unit;
use crate::value::{Data, Object, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As `str` gives it.
    Plain,
    /// As `print` writes it.
    Printed,
    /// As it stands inside a container.
    Inside,
}

/// Builds a text from values, within the limits of the program.
pub struct Writer<'a> {
    unit: &'a Unit,
    pub text: String,
    /// The containers that are being written.
    open: FxHashSet<*const Object>,
    held: Held,
}

impl Unit {
    pub fn writer(&self) -> Writer<'_> {
        Writer {
            unit: self,
            text: String::new(),
            open: FxHashSet::default(),
            held: Held::default(),
        }
    }

    pub fn text(&self, value: &Value, form: Form) -> Outcome<String> {
        let mut writer = self.writer();
        writer.value(value, form).map(|()| writer.text)
    }
}

impl Writer<'_> {
    pub fn push(&mut self, text: &str) -> Outcome<()> {
        if self.text.len() + text.len() > self.text.capacity() {
            self.unit.hold(&mut self.held, self.text.len() + text.len())?;
        }
        self.text.push_str(text);
        self.unit.spend(text.len() / BYTES_PER_STEP)
    }

    /// Writes the values with `separator` between them.
    pub fn values(
        &mut self,
        values: impl Iterator<Item = Value>,
        separator: &str,
        form: Form,
    ) -> Outcome<()> {
        values.enumerate().try_for_each(|(index, value)| {
            self.unit.spend(1)?;
            self.push(if index > 0 { separator } else { "" })?;
            self.value(&value, form)
        })
    }

    pub fn value(&mut self, value: &Value, form: Form) -> Outcome<()> {
        match value.object().map(|object| (object, &object.data)) {
            Some((
                object,
                Data::Array(_) | Data::Tuple(_) | Data::Record(_) | Data::Instance(..),
            )) => self.container(value, object, form),
            _ => self.leaf(value, form),
        }
    }

    /// It is out of line, as are the other large parts, so that a level of nesting takes little stack.
    #[inline(never)]
    fn leaf(&mut self, value: &Value, form: Form) -> Outcome<()> {
        let mut number = compact_str::CompactString::default();
        let text = match value {
            Value::Unset | Value::Void => "void",
            Value::Null => "null",
            Value::False => "false",
            Value::True => "true",
            Value::Int(value) => &value.to_compact_string(),
            &Value::Float(bits) => {
                write!(number, "{}", f64::from_bits(bits)).map_or("", |()| &number)
            }
            &Value::Native(index) => &format!("<function {}>", self.unit.native_name(index)),
            Value::Heap(object) => match &object.data {
                Data::String(string) if form == Form::Inside => return self.quoted(&string.text),
                Data::String(string) => string.text.as_str(),
                Data::Closure(closure) => &format!(
                    "<function {}>",
                    self.unit.machine.units.borrow()[closure.unit as usize].functions
                        [closure.function as usize]
                        .name
                ),
                Data::Bound([function, _]) => return self.value(function, form),
                Data::Class(class) => &format!(
                    "<{} {}>",
                    if class.is_structure { "function" } else { "class" },
                    class.name
                ),
                Data::Enum(name, _) => &format!("<enum {name}>"),
                Data::Variant(name) => name,
                Data::Promise(_) => "<promise>",
                _ => "void",
            },
        };
        self.push(text)
    }

    fn quoted(&mut self, text: &str) -> Outcome<()> {
        self.push("\"")?;
        for part in text.split_inclusive(['\\', '"', '\n', '\t']) {
            let escape = match part.as_bytes()[part.len() - 1] {
                b'\\' => "\\\\",
                b'"' => "\\\"",
                b'\n' => "\\n",
                b'\t' => "\\t",
                _ => "",
            };
            self.push(&part[..part.len() - usize::from(!escape.is_empty())])?;
            self.push(escape)?;
        }
        self.push("\"")
    }

    fn container(&mut self, value: &Value, object: &Rc<Object>, form: Form) -> Outcome<()> {
        if !self.open.insert(Rc::as_ptr(object)) {
            return self.push("...");
        }
        let unit = self.unit;
        let written = unit.deeper(|| {
            let [opener, closer] = match object.data {
                Data::Array(_) => ["[", "]"],
                Data::Tuple(_) => ["(", ")"],
                _ => return self.keyed(value, object, form),
            };
            self.push(opener)?;
            self.values(value.items(), ", ", Form::Inside)?;
            self.push(closer)
        });
        self.open.remove(&Rc::as_ptr(object));
        written
    }

    /// A record or an instance.
    #[inline(never)]
    fn keyed(&mut self, value: &Value, object: &Object, form: Form) -> Outcome<()> {
        let unit = self.unit;
        let shown = (form != Form::Plain).then(|| unit.magic(value, "__repr", &[])).flatten();
        if let Some(shown) = shown.or_else(|| unit.magic(value, "__toString", &[])) {
            return self.value(&shown?, Form::Plain);
        }
        let (opener, entries, closer) = match &object.data {
            Data::Instance(class, fields) => {
                let (class, names, fields) =
                    (class.class(), class.class().fields.borrow(), fields.borrow());
                let set = names.keys().zip(fields.iter()).filter(|(_, value)| value.is_set());
                let entries: Vec<_> =
                    set.map(|(name, value)| (name.to_string(), value.clone())).collect();
                match class.is_structure {
                    true if entries.is_empty() => (format!("{} {{", class.name), entries, "}"),
                    true => (format!("{} {{ ", class.name), entries, " }"),
                    false => (format!("<{} {{", class.name), entries, "}>"),
                }
            }
            _ => ("{".to_owned(), value.public_entries().unwrap_or_default(), "}"),
        };
        self.push(&opener)?;
        for (index, (key, value)) in entries.iter().enumerate() {
            unit.spend(1)?;
            [if index > 0 { ", " } else { "" }, key, ": "]
                .into_iter()
                .try_for_each(|part| self.push(part))?;
            self.value(value, Form::Inside)?;
        }
        self.push(closer)
    }
}
