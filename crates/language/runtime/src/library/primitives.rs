//! What the portable built-ins are made of: the operations that depend on how an engine lays out its
//! values. `compiler/support` has a function of the same name for each, as it has one for `+`.

use std::cmp::Ordering;
use std::collections::VecDeque;

use compact_str::CompactString;
use langyard_core::{Arithmetic, Comparison, Role, Tag, Truth};

use super::Call;
use super::portable::{EQUAL, GREATER, LESS};
use crate::call::at_once;
use crate::failure::Outcome;
use crate::heap::{BYTES_PER_STEP, Held};
use crate::machine::Unit;
use crate::text::{Form, Writer};
use crate::value::{Data, Value};
use crate::vm::{Progress, Request};

/// The elements of an array that is being made.
pub struct List<'a> {
    unit: &'a Unit,
    items: Vec<Value>,
    held: Held,
}

impl List<'_> {
    #[inline]
    pub fn count(&self) -> i32 {
        self.items.len() as i32
    }

    #[inline]
    pub fn at(&self, index: i32) -> Value {
        self.items[index as usize].clone()
    }

    #[inline]
    pub fn put(&mut self, index: i32, item: Value) {
        self.items[index as usize].set(item);
    }

    #[inline]
    pub fn push(&mut self, item: Value) -> Outcome<()> {
        if self.items.len() == self.items.capacity() {
            self.unit.hold(&mut self.held, 2 * size_of_val(&self.items[..]))?;
        }
        self.items.push(item);
        Ok(())
    }
}

/// Offsets into a text.
pub trait Utf8 {
    fn size(&self) -> i32;
    fn byte(&self, offset: i32) -> i32;
    fn character_size(&self, offset: i32) -> i32;
    fn characters_before(&self, offset: i32) -> i32;
    fn is_space(&self, offset: i32) -> bool;
}

impl Utf8 for str {
    fn size(&self) -> i32 {
        self.len() as i32
    }

    fn byte(&self, offset: i32) -> i32 {
        self.as_bytes()[offset as usize].into()
    }

    fn character_size(&self, offset: i32) -> i32 {
        self.ceil_char_boundary(offset as usize + 1) as i32 - offset
    }

    fn characters_before(&self, offset: i32) -> i32 {
        self[..offset as usize].chars().count() as i32
    }

    fn is_space(&self, offset: i32) -> bool {
        self[offset as usize..].starts_with(char::is_whitespace)
    }
}

impl Value {
    #[inline]
    pub fn count(&self) -> i32 {
        self.length().unwrap_or(0) as i32
    }

    #[inline]
    pub fn at(&self, index: i32) -> Self {
        self.item(index as usize).unwrap_or(Self::Null)
    }

    pub fn has_length(&self) -> bool {
        self.length().is_some()
    }

    pub fn is_number(&self) -> bool {
        self.as_float().is_some()
    }

    pub fn to_float(&self) -> f64 {
        self.as_float().unwrap_or(f64::NAN)
    }

    pub fn as_text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.method(role).is_some()
    }
}

impl Writer<'_> {
    pub fn append_part(&mut self, text: &str, start: i32, size: i32) -> Outcome<()> {
        self.append(&text[start as usize..][..size as usize])
    }

    pub async fn write_items(&mut self, items: &Value, separator: &str, form: Form) -> Outcome<()> {
        self.values(items.items(), separator, form).await
    }
}

pub fn order_number(order: Option<Ordering>) -> i32 {
    order.map_or(0, |it| [LESS, EQUAL, GREATER][(it as i8 + 1) as usize])
}

/// Limits, numbers, and calls of the program.
impl Call<'_> {
    #[inline]
    pub fn spend(&self, steps: i32) -> Outcome<()> {
        self.unit.spend(steps as usize)
    }

    #[inline]
    pub fn spend_bytes(&self, bytes: i32) -> Outcome<()> {
        self.unit.spend(bytes as usize / BYTES_PER_STEP)
    }

    /// A step, at which compiled code may collect.
    #[inline]
    pub fn tick(&self) -> Outcome<()> {
        self.unit.spend(1)
    }

    pub fn floats_only(&self) -> bool {
        self.unit.module.flavor.floats_only
    }

    pub fn convention_of_truth(&self) -> Truth {
        self.unit.module.flavor.truth
    }

    pub fn name_of_tag(&self, tag: Tag) -> &'static str {
        tag.type_name()
    }

    pub fn random(&self) -> f64 {
        fastrand::f64()
    }

    pub fn exact(&self, whole: i64) -> Outcome {
        self.unit.exact_number(whole)
    }

    pub fn is_whole(&self, value: &Value) -> bool {
        self.unit.whole(value).is_some()
    }

    #[inline]
    pub fn order_of_numbers(&self, left: &Value, right: &Value) -> i32 {
        order_number(crate::comparison::order_of_numbers(left, right).flatten())
    }

    /// For numbers and extensions.
    #[inline]
    pub fn plain_order(&self, left: &Value, right: &Value) -> Outcome<i32> {
        let order = self.unit.plain_order(left, right)?;
        order.map_or_else(|| self.unit.unsupported("<", left, right), |it| Ok(order_number(it)))
    }

    pub async fn add(&self, left: Value, right: Value) -> Outcome {
        if let Some(sum) = crate::operators::on_numbers(Arithmetic::Add, &left, &right) {
            return Ok(sum);
        }
        match self.unit.arithmetic(Arithmetic::Add, left, right)? {
            Progress::Call => self.unit.request(Request::Call).await,
            other => self.unit.finish(Ok(other)).await,
        }
    }

    /// The sign is for the message, and is always `<`.
    pub async fn order(&self, _sign: &str, left: &Value, right: &Value) -> Outcome<i32> {
        Ok(order_number(match self.unit.plain_order(left, right)? {
            Some(order) => order,
            None => self.unit.order(Comparison::Less, left, right).await?,
        }))
    }

    pub fn truth(&self, value: &Value) -> impl Future<Output = Outcome<bool>> {
        self.unit.truth(value)
    }

    /// The same as the language has it.
    pub fn verdict(&self, value: &Value) -> impl Future<Output = Outcome<bool>> {
        self.unit.verdict(value)
    }

    #[inline(always)]
    pub fn call_with(&self, callee: &Value, only: Value) -> impl Future<Output = Outcome> {
        self.unit.call_with(callee, [only])
    }

    #[inline(always)]
    pub fn call_with_two(
        &self,
        callee: &Value,
        first: Value,
        second: Value,
    ) -> impl Future<Output = Outcome> {
        self.unit.call_with(callee, [first, second])
    }

    pub async fn call_role(&self, object: &Value, role: Role) -> Outcome {
        self.unit.call_role(object, role, &[]).await.expect("it has the method")
    }
}

/// Strings.
impl<'a> Call<'a> {
    pub fn writer(&self) -> Writer<'a> {
        self.unit.writer()
    }

    pub fn text_value(&self, text: &str) -> Outcome {
        self.unit.string(text)
    }

    pub async fn text_in(&self, form: Form, value: &Value) -> Outcome {
        self.unit.string(self.unit.text(value, form).await?)
    }

    pub fn number_text(&self, number: &Value) -> Outcome {
        match *number {
            Value::Int(whole) => self.unit.string(itoa::Buffer::new().format(whole)),
            _ => at_once(self.text_in(Form::Plain, number)),
        }
    }

    pub fn parse_float(&self, text: &str) -> Outcome {
        // Rust also reads `inf`, `1.` and `.5`.
        let mantissa = text.trim_start_matches(['+', '-']).split(['e', 'E']).next().unwrap_or(text);
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        self.spend_bytes(text.size())?;
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() && mantissa.split('.').all(is_digits) => {
                Ok(number.into())
            }
            _ => self.fail(&format!("cannot convert '{text}' to Float")),
        }
    }

    #[inline]
    pub fn substring(&self, text: &str, start: i32, size: i32) -> Outcome {
        self.unit.string(&text[start as usize..][..size as usize])
    }

    pub fn offset_of(&self, string: &Value, index: i32) -> Outcome<i32> {
        let Some(Data::String(string)) = string.data() else { return Ok(0) };
        self.unit.offset(string, index as usize).map(|it| it as i32)
    }

    pub fn has_at(&self, text: &str, part: &str, offset: i32) -> Outcome<bool> {
        let rest = text.as_bytes().get(offset as usize..);
        self.spend_bytes(part.size())
            .map(|()| rest.is_some_and(|it| it.starts_with(part.as_bytes())))
    }

    /// The first offset of `part` from `start` on, or -1.
    #[inline]
    pub fn search(&self, text: &str, part: &str, start: i32) -> Outcome<i32> {
        let rest = &text.as_bytes()[start as usize..];
        let found = match part.as_bytes() {
            &[only] => memchr::memchr(only, rest),
            part => memchr::memmem::find(rest, part),
        };
        self.spend_bytes(found.unwrap_or(rest.len()) as i32 + part.size())?;
        Ok(found.map_or(-1, |it| start + it as i32))
    }

    pub fn search_backward(&self, text: &str, part: &str) -> Outcome<i32> {
        self.spend_bytes(text.size()).map(|()| text.rfind(part).map_or(-1, |it| it as i32))
    }

    pub fn repeated(&self, text: &str, times: i64) -> Outcome {
        self.unit.reserve(text.len().saturating_mul(times as usize))?;
        self.unit.string(text.repeat(times as usize))
    }

    pub fn upper(&self, text: &str) -> Outcome {
        self.recased(text, str::make_ascii_uppercase, CompactString::from_str_to_uppercase)
    }

    pub fn lower(&self, text: &str) -> Outcome {
        self.recased(text, str::make_ascii_lowercase, CompactString::from_str_to_lowercase)
    }

    fn recased(
        &self,
        text: &str,
        of_ascii: fn(&mut str),
        of_any: fn(&str) -> CompactString,
    ) -> Outcome {
        if !text.is_ascii() {
            return self.unit.string(of_any(text));
        }
        let mut copy = CompactString::new(text);
        of_ascii(&mut copy);
        self.unit.string(copy)
    }
}

/// Arrays and records.
impl<'a> Call<'a> {
    /// With room for so many elements.
    pub fn list(&self, room: i64) -> Outcome<List<'a>> {
        let (room, mut held) = (usize::try_from(room).unwrap_or(usize::MAX), Held::default());
        self.unit.hold(&mut held, room.saturating_mul(size_of::<Value>()))?;
        Ok(List { unit: self.unit, items: Vec::with_capacity(room), held })
    }

    pub fn copy_items(&self, array: &Value, start: i32, end: i32) -> Outcome<List<'a>> {
        let mut list = self.list((end - start).into())?;
        list.items.extend((start..end).map(|index| array.at(index)));
        self.spend(end - start).map(|()| list)
    }

    pub fn listed(&self, List { mut items, held, .. }: List<'_>) -> Outcome {
        drop(held);
        items.shrink_to_fit();
        self.unit.array(items)
    }

    pub fn tuple(&self, first: Value, second: Value) -> Outcome {
        self.unit.new_value(Data::Tuple([first, second].into()))
    }

    pub async fn index_of(&self, items: &Value, wanted: &Value) -> Outcome<i32> {
        Ok(self.unit.index_of(items, wanted).await?.map_or(-1, |it| it as i32))
    }

    /// `new` is an element that the array gets.
    #[inline]
    fn change<T>(
        &self,
        array: &Value,
        new: Option<&Value>,
        change: impl FnOnce(&mut VecDeque<Value>) -> T,
    ) -> Outcome<T> {
        let Some((object, Data::Array(items))) = array.object().zip(array.data()) else {
            return self.wrong(0, "an Array");
        };
        if let Some(new) = new {
            let (length, capacity) = (items.borrow().len(), items.borrow().capacity());
            self.unit.note_store(object, new);
            self.unit.reserve(if length == capacity {
                capacity * size_of::<Value>()
            } else {
                0
            })?;
        }
        self.unit.resize(object, || change(&mut items.borrow_mut()))
    }

    pub fn push(&self, array: &Value, item: Value) -> Outcome<()> {
        self.change(array, Some(&item), |items| items.push_back(item.clone()))
    }

    pub fn unshift(&self, array: &Value, item: Value) -> Outcome<()> {
        self.change(array, Some(&item), |items| items.push_front(item.clone()))
    }

    pub fn pop(&self, array: &Value) -> Outcome {
        self.change(array, None, |items| items.pop_back().unwrap_or(Value::Null))
    }

    pub fn shift(&self, array: &Value) -> Outcome {
        self.change(array, None, |items| items.pop_front().unwrap_or(Value::Null))
    }

    pub fn reverse(&self, array: &Value) -> Outcome<()> {
        self.change(array, None, |items| items.make_contiguous().reverse())
    }

    /// The array has held these elements before.
    pub fn refill(&self, array: &Value, list: List<'_>) -> Outcome<()> {
        self.change(array, None, |old| std::mem::replace(old, list.items.into())).map(drop)
    }

    pub fn record(&self) -> Outcome {
        self.unit.record(crate::record::Record::default())
    }

    pub fn insert(&self, record: &Value, key: &Value, value: Value) -> Outcome<()> {
        self.unit.set_element(record, key, value).map(drop)
    }

    pub fn key_of<'v>(&self, key: &'v Value) -> Outcome<&'v Value> {
        self.unit.key(key)
    }

    /// Or unset.
    pub fn look_up(&self, record: &Value, key: &Value) -> Value {
        record.look_up(key).unwrap_or_default()
    }

    pub fn remove(&self, record: &Value, key: &Value) -> Outcome {
        let Some((object, Data::Record(record))) = record.object().zip(record.data()) else {
            return self.wrong(0, "a Record");
        };
        let (key, keeps_order) = (self.unit.key(key)?, self.unit.keeps_order());
        self.unit
            .resize(object, || record.borrow_mut().remove(key, keeps_order).unwrap_or(Value::Null))
    }

    /// The keys and values of a record by turns, in order.
    pub fn public_entries(&self, record: &Value) -> Outcome<List<'a>> {
        let mut list = self.list(2 * i64::from(record.count()))?;
        if let Some(Data::Record(record)) = record.data() {
            let mut record = record.borrow_mut();
            list.items.extend_from_slice(record.listed(self.unit.keeps_order()).as_flattened());
        }
        self.spend(record.count()).map(|()| list)
    }
}
