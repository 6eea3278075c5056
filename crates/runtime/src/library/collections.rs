//! The members of arrays, tuples and records.

use std::cmp::Ordering;

use langyard_ast::BinaryOp;

use super::{Call, intrinsics, natives};
use crate::failure::Outcome;
use crate::text::Form;
use crate::value::{Data, Value};

/// A step is counted for moving this many elements.
const MOVES_PER_STEP: usize = 16;

natives! {
    "Array" {
        "length": "Int" => intrinsics::len,
        "toString": "() -> String" => intrinsics::to_string,
        "push": "(T) -> T[]" => |call| change(call, false, |items| items.push(call.get(1))).map(|()| call.get(0)),
        "unshift": "(T) -> T[]" => |call| change(call, true, |items| items.insert(0, call.get(1))).map(|()| call.get(0)),
        "reverse": "() -> T[]" => |call| change(call, true, |items| items.reverse()).map(|()| call.get(0)),
        "pop": "() -> T" => |call| change(call, false, |items| items.pop().unwrap_or(Value::Null)),
        "shift": "() -> T" => |call| change(call, true, |items| if items.is_empty() { Value::Null } else { items.remove(0) }),
        "indexOf": "(Any) -> Int" => |call| Ok(Value::Int(call.unit.index_of(&call.get(0), &call.get(1))?.map_or(-1, |it| it as i64))),
        "includes": "(Any) -> Bool" => |call| call.unit.contains(&call.get(0), &call.get(1)).map(Value::bool),
        "join": "(String?) -> String" => join,
        "map": "((T) -> Any) -> Any[]" => |call| {
            let (items, function) = (call.get(0), call.get(1));
            call.array(items.length().unwrap_or(0), items.items().map(|item| call.unit.call(&function, &[item])))
        },
        "filter": "((T) -> Any) -> T[]" => |call| call.array(0, accepted(call, &call.get(0))),
        "find": "((T) -> Any) -> T" => |call| accepted(call, &call.get(0)).next().unwrap_or(Ok(Value::Null)),
        "reduce": "((Any, T) -> Any, Any?) -> Any" => reduce,
        "sort": "(((T, T) -> Any)?) -> T[]" => sort,
        "slice": "(Int?, Int?) -> T[]" => |call| {
            let (items, range) = (call.get(0), call.range()?);
            call.array(range.len(), range.filter_map(|index| items.item(index)).map(Ok))
        },
        "concat": "(Any[]) -> Any[]" => |call| {
            let (first, second) = (call.get(0), call.get(1));
            let Some(Data::Array(_) | Data::Tuple(_)) = second.data() else { return call.wrong(1, "an Array") };
            call.array(first.length().unwrap_or(0) + second.length().unwrap_or(0), first.items().chain(second.items()).map(Ok))
        },
    }
    "Tuple" {
        "length": "Int" => intrinsics::len,
        "toString": "() -> String" => intrinsics::to_string,
        "join": "(String?) -> String" => join,
    }
    "Record" {
        "length": "Int" => intrinsics::len,
        "size": "Int" => intrinsics::len,
        "toString": "() -> String" => intrinsics::to_string,
        "keys": "() -> String[]" => |call| entries(call, |[key, _]| Ok(key)),
        "values": "() -> T[]" => |call| entries(call, |[_, value]| Ok(value)),
        "entries": "() -> (String, T)[]" => |call| entries(call, |entry| call.unit.new_value(Data::Tuple(entry.into()))),
        "has": "(String) -> Bool" => |call| call.unit.contains(&call.get(0), &call.get(1)).map(Value::bool),
        "remove": "(String) -> T" => |call| {
            call.text(1)?;
            let Some(object) = call.arguments[0].object() else { return call.wrong(0, "a Record") };
            let Data::Record(record) = &object.data else { return call.wrong(0, "a Record") };
            call.unit.resize(object, || record.borrow_mut().remove(&call.get(1)).unwrap_or(Value::Null))
        },
    }
}

/// Changes the array, which may take the argument in.
#[inline]
fn change<T>(
    call: &Call<'_>,
    moves_all: bool,
    change: impl FnOnce(&mut Vec<Value>) -> T,
) -> Outcome<T> {
    let Some((object, Data::Array(items))) = call.arguments[0].object().map(|it| (it, &it.data))
    else {
        return call.wrong(0, "an Array");
    };
    let (length, capacity) = (items.borrow().len(), items.borrow().capacity());
    if moves_all {
        call.unit.spend(length / MOVES_PER_STEP)?;
    }
    if let Some(argument) = call.arguments.get(1) {
        call.unit.note_store(object, argument);
        if length == capacity {
            call.unit.reserve(capacity * size_of::<Value>())?;
        }
    }
    call.unit.resize(object, || change(&mut items.borrow_mut()))
}

fn join(call: &Call<'_>) -> Outcome {
    let mut writer = call.unit.writer();
    writer.values(
        call.get(0).items(),
        if call.has(1) { call.text(1)? } else { "," },
        Form::Plain,
    )?;
    call.unit.string(writer.text)
}

/// The elements for which the argument gives a true value.
fn accepted(call: &Call<'_>, items: &Value) -> impl Iterator<Item = Outcome> {
    let accepts =
        |item: &Value| call.unit.truth(&call.unit.call(&call.get(1), std::slice::from_ref(item))?);
    items.items().filter_map(move |item| {
        accepts(&item).map(|is_accepted| is_accepted.then_some(item)).transpose()
    })
}

fn reduce(call: &Call<'_>) -> Outcome {
    let (array, function) = (call.get(0), call.get(1));
    let mut items = array.items();
    let Some(first) = call.arguments.get(2).cloned().or_else(|| items.next()) else {
        return call.fail("an empty Array needs a value to start from");
    };
    items.try_fold(first, |so_far, item| call.unit.call(&function, &[so_far, item]))
}

fn entries(call: &Call<'_>, part: impl Fn([Value; 2]) -> Outcome) -> Outcome {
    let Some(Data::Record(record)) = call.arguments[0].data() else {
        return call.wrong(0, "a Record");
    };
    let entries = record.borrow_mut().sorted().to_vec();
    call.array(entries.len(), entries.into_iter().map(part))
}

/// A merge sort, since the standard one may panic on a comparison that contradicts itself.
fn sort(call: &Call<'_>) -> Outcome {
    let (unit, function) = (call.unit, call.get(1));
    let is_greater = |left: &Value, right: &Value| {
        unit.spend(1)?;
        let order = match call.has(1) {
            true => unit.order(
                BinaryOp::Less,
                &unit.call(&function, &[left.clone(), right.clone()])?,
                &Value::Int(0),
            )?,
            false => unit.order(BinaryOp::Less, left, right)?,
        };
        Ok(order == Some(Ordering::Greater))
    };
    let mut items: Vec<Value> = call.get(0).items().collect();
    let (mut merged, mut width) = (Vec::with_capacity(items.len()), 1);
    while width < items.len() {
        for pair in items.chunks_mut(2 * width) {
            let (mut left, mut right, middle) = (0, width.min(pair.len()), width.min(pair.len()));
            while left < middle || right < pair.len() {
                let takes_right =
                    left == middle || right < pair.len() && is_greater(&pair[left], &pair[right])?;
                let next = if takes_right { &mut right } else { &mut left };
                merged.push(std::mem::take(&mut pair[std::mem::replace(next, *next + 1)]));
            }
        }
        items.clear();
        std::mem::swap(&mut items, &mut merged);
        width *= 2;
    }
    change(call, false, |old| std::mem::replace(old, items)).map(|_| call.get(0))
}
