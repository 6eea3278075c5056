//! Reading and writing the elements of a value.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use langyard_core::Role;

use crate::failure::Outcome;
use crate::heap::BYTES_PER_STEP;
use crate::machine::Unit;
use crate::value::{Data, Object, Text, Value};
use crate::vm::Progress;

/// A walk of more characters than this leaves the second cursor where it started.
const LONG_WALK: usize = 32;

/// Another known place in the string that was last walked far, for code that reads it at two places by turns.
#[derive(Clone, Copy, Default)]
pub struct SecondCursor {
    /// The address of the text, and its own cursor. A new string at that address starts without one.
    owner: (usize, (u32, u32)),
    place: (usize, usize),
}

impl Unit {
    /// The offset of a character, or the end. It is counted from the nearest place that is known,
    /// so that going through a string by index takes linear time.
    pub fn offset(&self, string: &Text, index: usize) -> Outcome<usize> {
        let (text, index, cursor) = (&string.text, index.min(string.length), string.cursor.get());
        if string.length == text.len() {
            return Ok(index);
        }
        let (own, second) =
            ((cursor.0 as usize, cursor.1 as usize), self.machine.second_cursor.get());
        let address = text.as_ptr().addr();
        let other =
            if second.owner == (address, cursor) && cursor.0 > 0 { second.place } else { own };
        let known = [(0, 0), own, other, (string.length, text.len())];
        let (near, start) =
            known.into_iter().min_by_key(|it| it.0.abs_diff(index)).unwrap_or_default();
        let found = match index.checked_sub(near) {
            Some(ahead) => text[start..].char_indices().nth(ahead).map(|(at, _)| start + at),
            None => text[..start].char_indices().nth_back(near - index - 1).map(|(at, _)| at),
        };
        let offset = found.unwrap_or(text.len());
        string.cursor.set((index as u32, offset as u32));
        let is_far = own.0.abs_diff(index) > LONG_WALK;
        if is_far || second.owner.0 == address {
            let (owner, place) = ((address, string.cursor.get()), if is_far { own } else { other });
            self.machine.second_cursor.set(SecondCursor { owner, place });
        }
        self.spend(offset.abs_diff(start) / BYTES_PER_STEP).map(|()| offset)
    }

    pub fn element(&self, object: &Value, index: &Value) -> Outcome<Progress> {
        let element = match object.data() {
            Some(Data::Record(_)) => match object.look_up(self.key(index)?) {
                Some(value) => value,
                None => {
                    return self
                        .fail(format!("key not found: '{}'", index.as_str().unwrap_or_default()));
                }
            },
            Some(Data::Array(_) | Data::Tuple(_)) => {
                object.item(self.position(object, index)?).unwrap_or_default()
            }
            Some(Data::String(string)) => {
                let offset = self.offset(string, self.position(object, index)?)?;
                self.string(&string.text[offset..string.text.ceil_char_boundary(offset + 1)])?
            }
            _ => {
                return self
                    .by_role(object, Role::Get, [index])
                    .map_or_else(|| self.not_indexed(object), Ok);
            }
        };
        Ok(Progress::Done(element))
    }

    pub fn set_element(&self, target: &Value, index: &Value, value: Value) -> Outcome<Progress> {
        let Some(object) = target.object() else { return self.not_indexed(target) };
        match &object.data {
            Data::Array(items) => {
                let position = self.position(target, index)?;
                self.note_store(object, &value);
                let _old = std::mem::replace(&mut items.borrow_mut()[position], value);
            }
            Data::Record(record) => {
                let key = self.key(index)?;
                self.note_store(object, &value);
                self.resize(object, || record.borrow_mut().insert(key, value))?;
            }
            Data::Tuple(_) => return self.fail("tuples are immutable"),
            Data::String(_) => return self.fail("strings are immutable"),
            _ => {
                let Some(method) = target.method(Role::Set).cloned() else {
                    return self.not_indexed(target);
                };
                let (target, arguments) = (target.clone(), [index.clone(), value]);
                return Ok(self
                    .job(async move |unit| unit.call_method(&method, &target, &arguments).await));
            }
        }
        Ok(Progress::Done(Value::Void))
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

    #[inline(always)]
    pub fn key<'a>(&self, key: &'a Value) -> Outcome<&'a Value> {
        match key.as_str() {
            Some(text) => self.spend(text.len() / BYTES_PER_STEP).map(|()| key),
            None => self.fail(format!("a key must be a String, not {}", key.type_name())),
        }
    }

    /// An integer, or what stands for one in a language that has only floats.
    pub fn whole(&self, value: &Value) -> Option<i64> {
        value
            .as_whole()
            .filter(|_| self.module.flavor.floats_only || matches!(value, Value::Int(_)))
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
}
