//! The members of arrays, tuples and records.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::slice::from_ref;

use langyard_core::Comparison;

use super::{Call, intrinsics, natives};
use crate::failure::Outcome;
use crate::heap::Held;
use crate::text::Form;
use crate::value::{Data, Value};

/// A step is counted for moving this many elements.
const MOVES_PER_STEP: usize = 16;

natives! {
    "Array" () {
        /// The number of elements.
        "length": "Int" => intrinsics::length,
        /// Its text form.
        "toString": "() -> String" compounds => intrinsics::to_string,
        /// Adds an element at the end, and gives the array.
        "push": "(element: T) -> T[]" => |call| change(call, |it| it.push_back(call.get(1))).map(|()| call.get(0)),
        /// Adds an element in front, and gives the array.
        "unshift": "(element: T) -> T[]" => |call| change(call, |it| it.push_front(call.get(1))).map(|()| call.get(0)),
        /// Removes the last element and gives it, or `null`.
        "pop": "() -> T" => |call| change(call, |items| items.pop_back().unwrap_or(Value::Null)),
        /// Removes the first element and gives it, or `null`.
        "shift": "() -> T" => |call| change(call, |items| items.pop_front().unwrap_or(Value::Null)),
        /// Reverses it in place, and gives it.
        "reverse": "() -> T[]" => |call| {
            call.unit.spend(call.get(0).length().unwrap_or(0) / MOVES_PER_STEP)?;
            change(call, |items| items.make_contiguous().reverse()).map(|()| call.get(0))
        },
        /// Sorts it in place, and gives it: by `<`, or by the sign that `compare` gives. Equal
        /// elements keep their order.
        "sort": "(compare: ((T, T) -> Any)?) -> T[]" always => sort,
        /// The index of the first equal element, or -1.
        "indexOf": "(element: Any) -> Int" always => async |call| {
            Ok(Value::Int(call.unit.index_of(&call.get(0), &call.get(1)).await?.map_or(-1, |it| it as i64)))
        },
        /// Whether it has an equal element.
        "includes": "(element: Any) -> Bool" always => async |call| call.unit.contains(&call.get(0), &call.get(1)).await.map(Value::bool),
        /// The text forms of the elements, with a separator between them, by default a comma.
        "join": "(separator: String?) -> String" always => join,
        /// A new array of the function's results.
        "map": "(change: (T) -> Any) -> Any[]" always => async |call| collect(call, false).await,
        /// A new array of the elements that pass.
        "filter": "(test: (T) -> Any) -> T[]" always => async |call| collect(call, true).await,
        /// The first element that passes, or `null`.
        "find": "(test: (T) -> Any) -> T" always => async |call| Ok(first(call, true).await?.unwrap_or(Value::Null)),
        /// Whether any element passes.
        "some": "(test: (T) -> Any) -> Bool" always => async |call| Ok(Value::bool(first(call, true).await?.is_some())),
        /// Whether all elements pass.
        "every": "(test: (T) -> Any) -> Bool" always => async |call| Ok(Value::bool(first(call, false).await?.is_none())),
        /// Combines the elements from left to right, beginning with `start` or else with the first.
        "reduce": "(combine: (Any, T) -> Any, start: Any?) -> Any" always => reduce,
        /// A new array of the elements from `start` to before `end`. A negative index counts from the end.
        "slice": "(start: Int?, end: Int?) -> T[]" => |call| {
            let (items, range) = (call.get(0), call.range()?);
            call.array(range.len(), range.filter_map(|index| items.item(index)).map(Ok))
        },
        /// A new array of its elements and those of another.
        "concat": "(other: Any[] | Tuple) -> Any[]" => concat,
    }
    "Tuple" () {
        /// The number of elements.
        "length": "Int" => intrinsics::length,
        /// Its text form.
        "toString": "() -> String" compounds => intrinsics::to_string,
        /// The same as for an array.
        "join": "(separator: String?) -> String" always => join,
    }
    "Record" () {
        /// The number of keys. A key of the same name hides any of these members.
        "length": "Int" => intrinsics::length,
        /// The same.
        "size": "Int" => intrinsics::length,
        /// Its text form.
        "toString": "() -> String" compounds => intrinsics::to_string,
        /// The keys: in ascending order, or under `InsertionOrder`, as they were added.
        "keys": "() -> String[]" => |call| entries(call, |[key, _]| Ok(key)),
        /// The values, in the order of their keys.
        "values": "() -> T[]" => |call| entries(call, |[_, value]| Ok(value)),
        /// Each key with its value, in that order.
        "entries": "() -> (String, T)[]" => |call| entries(call, |it| call.unit.new_value(Data::Tuple(it.into()))),
        /// Whether it has the key.
        "has": "(key: String) -> Bool" => |call| {
            call.unit.plain_contains(&call.arguments[0], &call.arguments[1]).unwrap_or(Ok(false)).map(Value::bool)
        },
        /// The value of the key, or else `otherwise` or `null`.
        "get": "(key: String, otherwise: Any?) -> Any" => |call| {
            Ok(call.get(0).look_up(call.unit.key(&call.get(1))?).unwrap_or_else(|| call.get(2)))
        },
        /// Removes the key, and gives its value or `null`.
        "remove": "(key: String) -> T" => remove,
    }
}

fn concat(call: &Call<'_>) -> Outcome {
    let (first, second) = (call.get(0), call.get(1));
    let Some(Data::Array(_) | Data::Tuple(_)) = second.data() else {
        return call.wrong(1, "an Array");
    };
    let count = first.length().unwrap_or(0) + second.length().unwrap_or(0);
    call.array(count, first.items().chain(second.items()).map(Ok))
}

fn remove(call: &Call<'_>) -> Outcome {
    call.text(1)?;
    let Some((object, Data::Record(record))) = call.arguments[0].object().map(|it| (it, &it.data))
    else {
        return call.wrong(0, "a Record");
    };
    call.unit.resize(object, || {
        record.borrow_mut().remove(&call.get(1), call.unit.keeps_order()).unwrap_or(Value::Null)
    })
}

/// The first element of which the argument gives this verdict.
async fn first(call: &Call<'_>, verdict: bool) -> Outcome<Option<Value>> {
    for item in call.arguments[0].items() {
        if call.unit.verdict(&call.unit.call(&call.arguments[1], from_ref(&item)).await?).await?
            == verdict
        {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

/// Changes the array, which may take the argument in.
#[inline]
fn change<T>(call: &Call<'_>, change: impl FnOnce(&mut VecDeque<Value>) -> T) -> Outcome<T> {
    let Some((object, Data::Array(items))) = call.arguments[0].object().map(|it| (it, &it.data))
    else {
        return call.wrong(0, "an Array");
    };
    let (length, capacity) = (items.borrow().len(), items.borrow().capacity());

    if let Some(argument) = call.arguments.get(1) {
        call.unit.note_store(object, argument);
        if length == capacity {
            call.unit.reserve(capacity * size_of::<Value>())?;
        }
    }
    call.unit.resize(object, || change(&mut items.borrow_mut()))
}

async fn join(call: &Call<'_>) -> Outcome {
    let mut writer = call.unit.writer();
    writer
        .values(call.get(0).items(), if call.has(1) { call.text(1)? } else { "," }, Form::Plain)
        .await?;
    call.unit.string(writer.text)
}

/// A new array of what the argument gives for each element, or of the elements that it passes.
async fn collect(call: &Call<'_>, filters: bool) -> Outcome {
    let (unit, source) = (call.unit, &call.arguments[0]);
    let mut held = Held::default();
    unit.hold(&mut held, source.length().unwrap_or(0) * size_of::<Value>())?;
    let mut items = Vec::with_capacity(source.length().unwrap_or(0));
    for item in source.items() {
        let result = unit.call(&call.arguments[1], from_ref(&item)).await?;
        if !filters || unit.verdict(&result).await? {
            items.push(if filters { item } else { result });
        }
    }
    drop(held);
    items.shrink_to_fit();
    unit.array(items)
}

async fn reduce(call: &Call<'_>) -> Outcome {
    let mut items = call.arguments[0].items();
    let Some(mut so_far) = call.arguments.get(2).cloned().or_else(|| items.next()) else {
        return call.fail("an empty Array needs a value to start from");
    };
    for item in items {
        so_far = call.unit.call(&call.arguments[1], &[so_far, item]).await?;
    }
    Ok(so_far)
}

fn entries(call: &Call<'_>, part: impl Fn([Value; 2]) -> Outcome) -> Outcome {
    let Some(Data::Record(record)) = call.arguments[0].data() else {
        return call.wrong(0, "a Record");
    };
    let entries = record.borrow_mut().listed(call.unit.keeps_order()).to_vec();
    call.array(entries.len(), entries.into_iter().map(part))
}

/// A merge sort, since the standard one may panic on a comparison that contradicts itself.
async fn sort(call: &Call<'_>) -> Outcome {
    let (unit, function) = (call.unit, call.has(1).then(|| call.get(1)));
    let mut held = Held::default();
    unit.hold(&mut held, 2 * call.get(0).length().unwrap_or(0) * size_of::<Value>())?;
    let mut items: Vec<Value> = call.get(0).items().collect();
    let (mut merged, mut width) = (Vec::with_capacity(items.len()), 1);
    while width < items.len() {
        for pair in items.chunks_mut(2 * width) {
            let (mut left, mut right, middle) = (0, width.min(pair.len()), width.min(pair.len()));
            while left < middle || right < pair.len() {
                let mut takes_right = left == middle;
                if !takes_right && right < pair.len() {
                    unit.spend(1)?;
                    let (one, other) = match &function {
                        Some(function) => (
                            &unit
                                .call(function, &[pair[left].clone(), pair[right].clone()])
                                .await?,
                            &Value::Int(0),
                        ),
                        None => (&pair[left], &pair[right]),
                    };
                    let order = match unit.plain_order(one, other)? {
                        Some(order) => order,
                        None => unit.order(Comparison::Less, one, other).await?,
                    };
                    takes_right = order.map_or_else(|| unit.fail("sort: NaN has no order"), Ok)?
                        == Ordering::Greater;
                }
                let next = if takes_right { &mut right } else { &mut left };
                merged.push(std::mem::take(&mut pair[std::mem::replace(next, *next + 1)]));
            }
        }
        items.clear();
        std::mem::swap(&mut items, &mut merged);
        width *= 2;
    }
    change(call, |old| std::mem::replace(old, items.into())).map(|_| call.get(0))
}
