//! Going through the elements of a value.
//!
//! A cursor is a tuple of the elements, or else an array of a source and the next place in that. A
//! source is a string, an object that gives elements, or a tuple of keys and values by turns.

use std::rc::Rc;

use langyard_core::Role;

use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::{Data, Value};
use crate::vm::Progress;

impl Value {
    fn source_and_place(&self) -> Option<(Self, usize)> {
        let (Data::Array(_), Self::Int(place)) = (self.data()?, self.item(1)?) else { return None };
        Some((self.item(0)?, place as usize))
    }

    /// Advances a cursor over a record.
    pub fn next_of_record(&self) -> Option<Self> {
        let Data::Array(parts) = self.data()? else { return None };
        let mut parts = parts.borrow_mut();
        let ([source, Self::Int(place)], _) = parts.as_mut_slices() else { return None };
        let Data::Tuple(entries) = source.data()? else { return None };
        *place += 2;
        Some(entries.get(*place as usize - 1).cloned().unwrap_or_default())
    }

    /// The key of the element that a cursor over a record has last given.
    pub fn key_of_cursor(&self) -> Option<Self> {
        self.source_and_place().and_then(|(source, place)| source.item(place.checked_sub(2)?))
    }
}

impl Unit {
    pub fn iterate(&self, value: Value) -> Outcome<Progress> {
        if value.method(Role::Iterate).is_none() {
            return self.cursor(value).map(Progress::Done);
        }
        Ok(self.job(async move |unit| {
            match unit.call_role(&value, Role::Iterate, &[]).await.transpose()?.unwrap_or_default()
            {
                source if source.method(Role::Next).is_some() => {
                    unit.array(vec![source, Value::Int(0)])
                }
                items if items.length().is_some() => unit.cursor(items),
                other => unit.fail(format!("{} is not iterable", other.type_name())),
            }
        }))
    }

    fn cursor(&self, value: Value) -> Outcome {
        let tuple = |items: Box<[Value]>| {
            self.spend(items.len()).and_then(|()| self.new_value(Data::Tuple(items)))
        };
        match value.object().map(|it| (it, &it.data)) {
            // An array that only the loop has need not be copied.
            Some((array, Data::Array(items))) if Rc::strong_count(array) == 1 => {
                self.new_value(Data::Tuple(Vec::from(self.resize(array, || items.take())?).into()))
            }
            Some((_, Data::Array(items))) => tuple(items.borrow().iter().cloned().collect()),
            Some((_, Data::Enum(_, variants))) => tuple(variants.clone()),
            Some((_, Data::Tuple(_))) => Ok(value),
            Some((_, Data::Record(record))) => {
                let entries = record.borrow_mut().listed(self.keeps_order()).as_flattened().into();
                self.array(vec![tuple(entries)?, Value::Int(0)])
            }
            Some((_, Data::String(_))) => self.array(vec![value, Value::Int(0)]),
            _ => self.fail(format!("{} is not iterable", value.type_name())),
        }
    }

    /// The next element of a cursor that has a source, or unset.
    pub fn advance(&self, cursor: &Value) -> Outcome<Progress> {
        let (source, place) = cursor.source_and_place().expect("the inner loop takes any other");
        let (element, next) = match source.data() {
            Some(Data::String(string)) => {
                let end = string.text.ceil_char_boundary(place + 1);
                ((end > place).then(|| self.string(&string.text[place..end])).transpose()?, end)
            }
            _ => {
                return Ok(self.job(async move |unit| {
                    let element = unit.call_role(&source, Role::Next, &[]).await.transpose()?;
                    Ok(element.filter(|it| !matches!(it, Value::Null)).unwrap_or_default())
                }));
            }
        };
        self.set_element(cursor, &Value::Int(1), Value::Int(next as i64))?;
        Ok(Progress::Done(element.unwrap_or_default()))
    }
}
