//! Reading, writing and going through the elements of a value.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crate::failure::Outcome;
use crate::heap::BYTES_PER_STEP;
use crate::machine::Unit;
use crate::value::{Data, Object, Text, Value};

/// Where a `ForEach` has got to.
pub enum Iteration {
    Items(Value, usize),
    /// Of a tuple of keys and values by turns.
    Entries(Value, usize),
    /// With the offset of the next character.
    Characters(Value, usize),
    Object(Value),
}

impl Unit {
    /// The offset of a character, or the end. It is counted from the nearest place that is known,
    /// so that going through a string by index takes linear time.
    pub fn offset(&self, string: &Text, index: usize) -> Outcome<usize> {
        let (text, index, cursor) = (&string.text, index.min(string.length), string.cursor.get());
        if string.length == text.len() {
            return Ok(index);
        }
        let known = [(0, 0), (cursor.0 as usize, cursor.1 as usize), (string.length, text.len())];
        let (near, start) =
            known.into_iter().min_by_key(|it| it.0.abs_diff(index)).unwrap_or_default();
        let found = match index.checked_sub(near) {
            Some(ahead) => text[start..].char_indices().nth(ahead).map(|(at, _)| start + at),
            None => text[..start].char_indices().nth_back(near - index - 1).map(|(at, _)| at),
        };
        let offset = found.unwrap_or(text.len());
        string.cursor.set((index as u32, offset as u32));
        self.spend(offset.abs_diff(start) / BYTES_PER_STEP).map(|()| offset)
    }

    pub fn element(&self, object: &Value, index: &Value) -> Outcome {
        match object.data() {
            Some(Data::Record(record)) => match record.borrow().get(self.key(index)?) {
                Some(value) => Ok(value.clone()),
                None => {
                    self.fail(format!("key not found: '{}'", index.as_str().unwrap_or_default()))
                }
            },
            Some(Data::Array(_) | Data::Tuple(_)) => {
                Ok(object.item(self.position(object, index)?).unwrap_or_default())
            }
            Some(Data::String(string)) => {
                let offset = self.offset(string, self.position(object, index)?)?;
                self.string(&string.text[offset..string.text.ceil_char_boundary(offset + 1)])
            }
            _ => self
                .magic(object, "__get", std::slice::from_ref(index))
                .unwrap_or_else(|| self.not_indexed(object)),
        }
    }

    pub fn set_element(&self, target: &Value, index: &Value, value: Value) -> Outcome<()> {
        let Some(object) = target.object() else { return self.not_indexed(target) };
        match &object.data {
            Data::Array(items) => {
                let position = self.position(target, index)?;
                self.note_store(object, &value);
                let _old = std::mem::replace(&mut items.borrow_mut()[position], value);
                Ok(())
            }
            Data::Record(record) => {
                let key = self.key(index)?;
                self.note_store(object, &value);
                self.resize(object, || record.borrow_mut().insert(key, value)).map(drop)
            }
            Data::Tuple(_) => self.fail("tuples are immutable"),
            Data::String(_) => self.fail("strings are immutable"),
            _ => self
                .magic(target, "__set", &[index.clone(), value])
                .unwrap_or_else(|| self.not_indexed(target))
                .map(drop),
        }
    }

    #[inline]
    pub fn push(
        &self,
        array: &Rc<Object>,
        items: &RefCell<VecDeque<Value>>,
        element: Value,
    ) -> Outcome<()> {
        self.note_store(array, &element);
        let (length, capacity) = (items.borrow().len(), items.borrow().capacity());
        if length < capacity {
            items.borrow_mut().push_back(element);
            return Ok(());
        }
        self.reserve(capacity * size_of::<Value>())?;
        self.resize(array, || items.borrow_mut().push_back(element))
    }

    fn not_indexed<T>(&self, object: &Value) -> Outcome<T> {
        self.fail(format!("{} cannot be indexed", object.type_name()))
    }

    pub fn key<'a>(&self, key: &'a Value) -> Outcome<&'a Value> {
        match key.as_str() {
            Some(text) => self.spend(text.len() / BYTES_PER_STEP).map(|()| key),
            None => self.fail(format!("a key must be a String, not {}", key.type_name())),
        }
    }

    /// An integer, or what stands for one in a language that has only floats.
    pub fn whole(&self, value: &Value) -> Option<i64> {
        value.as_whole().filter(|_| self.module.floats_only || matches!(value, Value::Int(_)))
    }

    fn position(&self, object: &Value, index: &Value) -> Outcome<usize> {
        match self.whole(index) {
            Some(index) if (0..object.length().unwrap_or(0) as i64).contains(&index) => {
                Ok(index as usize)
            }
            Some(index) => self.fail(format!("index out of range: {index}")),
            None => self.fail(format!("an index must be an Int, not {}", index.type_name())),
        }
    }

    pub fn iterate(&self, value: Value) -> Outcome<Iteration> {
        let copy = |items: Box<[Value]>| {
            self.spend(items.len()).and_then(|()| self.new_value(Data::Tuple(items)))
        };
        Ok(match value.data() {
            // Nothing can change an array that only the loop has.
            Some(Data::Array(_)) if value.object().is_some_and(|it| Rc::strong_count(it) == 1) => {
                Iteration::Items(value, 0)
            }
            Some(Data::Array(items)) => {
                Iteration::Items(copy(items.borrow().iter().cloned().collect())?, 0)
            }
            Some(Data::Enum(_, variants)) => Iteration::Items(copy(variants.clone())?, 0),
            Some(Data::Tuple(_)) => Iteration::Items(value, 0),
            Some(Data::Record(record)) => {
                let entries = record.borrow_mut().sorted().as_flattened().into();
                Iteration::Entries(copy(entries)?, 0)
            }
            Some(Data::String(_)) => Iteration::Characters(value, 0),
            _ => match self.magic(&value, "__iter", &[]).transpose()? {
                Some(cursor) if cursor.method("__next").is_some() => Iteration::Object(cursor),
                Some(items) if items.length().is_some() => return self.iterate(items),
                other => {
                    return self
                        .fail(format!("{} is not iterable", other.unwrap_or(value).type_name()));
                }
            },
        })
    }

    /// The next element, and its key if it has one.
    #[inline(always)]
    pub fn advance(&self, iteration: &mut Iteration) -> Outcome<Option<(Value, Option<Value>)>> {
        Ok(match iteration {
            Iteration::Items(items, next) => {
                items.item(std::mem::replace(next, *next + 1)).map(|item| (item, None))
            }
            Iteration::Entries(entries, next) => {
                let key = std::mem::replace(next, *next + 2);
                entries.item(key + 1).map(|value| (value, entries.item(key)))
            }
            Iteration::Characters(string, offset) => {
                let text = string.as_str().unwrap_or_default();
                let character =
                    &text[std::mem::replace(offset, text.ceil_char_boundary(*offset + 1))..*offset];
                (!character.is_empty())
                    .then(|| self.string(character))
                    .transpose()?
                    .map(|character| (character, None))
            }
            Iteration::Object(cursor) => self
                .magic(cursor, "__next", &[])
                .transpose()?
                .filter(|it| !matches!(it, Value::Null))
                .map(|item| (item, None)),
        })
    }
}
