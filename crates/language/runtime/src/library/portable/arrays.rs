//! The members of arrays and tuples. A function that one of them calls may change the array.

use langyard_core::Tag;

use super::GREATER;
use super::conversions::{length, to_string};
use super::summaries::{key_or_unset, picked};
use crate::failure::Outcome;
use crate::library::primitives::List;
use crate::library::{Call, natives};
use crate::text::Form;
use crate::value::Value;

natives! {
    "Array" () {
        /// The number of elements.
        "length": "Int" => length,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
        /// Adds an element at the end, and gives the array.
        "push": "(element: T) -> T[]" => |call| {
            call.push(&call.get(0), call.get(1))?;
            Ok(call.get(0))
        },
        /// Adds an element in front, and gives the array.
        "unshift": "(element: T) -> T[]" => |call| {
            call.unshift(&call.get(0), call.get(1))?;
            Ok(call.get(0))
        },
        /// Removes the last element and gives it, or `null`.
        "pop": "() -> T" => |call| call.pop(&call.get(0)),
        /// Removes the first element and gives it, or `null`.
        "shift": "() -> T" => |call| call.shift(&call.get(0)),
        /// Reverses it in place, and gives it.
        "reverse": "() -> T[]" => |call| {
            call.reverse(&call.get(0))?;
            call.spend_bytes(call.get(0).count() * 4)?;
            Ok(call.get(0))
        },
        /// Sorts it in place, and gives it: by `<`, or by the sign that `compare` gives. Equal
        /// elements keep their order.
        "sort": "(compare: ((T, T) -> Any)?) -> T[]" always => sort,
        /// The index of the first equal element, or -1.
        "indexOf": "(element: Any) -> Int" always => async |call| Ok(call.index_of(&call.get(0), &call.get(1)).await?.into()),
        /// Whether it has an equal element.
        "includes": "(element: Any) -> Bool" always => async |call| Ok((call.index_of(&call.get(0), &call.get(1)).await? >= 0).into()),
        /// The text forms of the elements, with a separator between them, by default a comma.
        "join": "(separator: String?) -> String" always => join,
        /// A new array of the function's results.
        "map": "(change: (T) -> R) -> R[]" always => map,
        /// A new array of the elements that pass.
        "filter": "(test: (T) -> Any) -> T[]" always => filter,
        /// The first element that passes, or `null`.
        "find": "(test: (T) -> Any) -> T | Null" always => async |call| {
            let found = first_judged(call, true).await?;
            Ok(if found.tag() == Tag::Unset { Value::Null } else { found })
        },
        /// Whether any element passes.
        "some": "(test: (T) -> Any) -> Bool" always => async |call| Ok((first_judged(call, true).await?.tag() != Tag::Unset).into()),
        /// Whether all elements pass.
        "every": "(test: (T) -> Any) -> Bool" always => async |call| Ok((first_judged(call, false).await?.tag() == Tag::Unset).into()),
        /// Combines the elements from left to right, beginning with `start` or else with the first.
        "reduce": "(combine: (Any, T) -> Any, start: Any?) -> Any" always => reduce,
        /// A new array of the elements from `start` to before `end`. A negative index counts from the end.
        "slice": "(start: Int?, end: Int?) -> T[]" => |call| {
            let start = slice_start(call)?;
            call.listed(call.copy_items(&call.get(0), start, slice_end(call, start)?)?)
        },
        /// A new array of its elements and those of another.
        "concat": "(other: Any[] | Tuple) -> Any[]" => concat,
    }
    "Tuple" () {
        /// The number of elements.
        "length": "Int" => length,
        /// Its text form.
        "toString": "() -> String" compounds => to_string,
        /// The same as for an array.
        "join": "(separator: String?) -> String" always => join,
    }
}

/// An argument as an index into the object. A negative one counts from the end.
#[inline(always)]
fn slice_bound(call: &Call<'_>, argument: i32, otherwise: i32) -> Outcome<i32> {
    let length = call.get(0).count() as i64;
    let mut index = if call.has(argument) { call.int(argument)? } else { otherwise as i64 };
    if index < 0 {
        index += length;
    }
    if index < 0 {
        return Ok(0);
    }
    Ok(if index > length { length as i32 } else { index as i32 })
}

#[inline(always)]
pub fn slice_start(call: &Call<'_>) -> Outcome<i32> {
    slice_bound(call, 1, 0)
}

#[inline(always)]
pub fn slice_end(call: &Call<'_>, start: i32) -> Outcome<i32> {
    let end = slice_bound(call, 2, call.get(0).count())?;
    Ok(if end < start { start } else { end })
}

fn concat(call: &Call<'_>) -> Outcome {
    let first = call.get(0);
    let second = call.items(1)?;
    let mut all = call.list(first.count() as i64 + second.count() as i64)?;
    for index in 0..first.count() {
        all.push(first.at(index))?;
    }
    for index in 0..second.count() {
        all.push(second.at(index))?;
    }
    call.spend(all.count())?;
    call.listed(all)
}

async fn join(call: &Call<'_>) -> Outcome {
    let separator = if call.has(1) { call.text(1)? } else { "," };
    let mut out = call.writer();
    out.write_items(&call.get(0), separator, Form::Plain).await?;
    out.finished()
}

async fn map(call: &Call<'_>) -> Outcome {
    let items = call.get(0);
    let change = call.get(1);
    let mut results = call.list(items.count() as i64)?;
    for index in 0..items.count() {
        if index < items.count() {
            results.push(call.call_with(&change, items.at(index)).await?)?;
        }
    }
    call.listed(results)
}

async fn filter(call: &Call<'_>) -> Outcome {
    let items = call.get(0);
    let test = call.get(1);
    let mut passed = call.list(0)?;
    for index in 0..items.count() {
        if index >= items.count() {
            break;
        }
        let item = items.at(index);
        if call.verdict(&call.call_with(&test, item.clone()).await?).await? {
            passed.push(item)?;
        }
    }
    call.listed(passed)
}

/// The first element of which the argument gives this verdict, or unset.
pub async fn first_judged(call: &Call<'_>, wanted: bool) -> Outcome {
    let items = call.get(0);
    let test = key_or_unset(call);
    for index in 0..items.count() {
        if index >= items.count() {
            break;
        }
        let item = items.at(index);
        if call.verdict(&picked(call, &test, item.clone()).await?).await? == wanted {
            return Ok(item);
        }
    }
    Ok(Value::Unset)
}

async fn reduce(call: &Call<'_>) -> Outcome {
    let items = call.get(0);
    let combine = call.get(1);
    let has_start = call.given() > 2;
    if !has_start && items.count() == 0 {
        return call.refuse("an empty Array needs a value to start from");
    }
    let mut so_far = if has_start { call.get(2) } else { items.at(0) };
    for index in !has_start as i32..items.count() {
        if index < items.count() {
            so_far = call.call_with_two(&combine, so_far, items.at(index)).await?;
        }
    }
    Ok(so_far)
}

async fn sort(call: &Call<'_>) -> Outcome {
    let array = call.get(0);
    call.refill(&array, sorted(call, &array, &call.get(1)).await?)?;
    Ok(array)
}

/// A merge sort, which also ends if the comparison contradicts itself. If `compare` is `null`, it goes
/// by the elements, and if it is unset, by the first part of each.
pub async fn sorted<'a>(call: &Call<'a>, array: &Value, compare: &Value) -> Outcome<List<'a>> {
    let length = array.count();
    let mut items = call.copy_items(array, 0, length)?;
    let mut merged = call.copy_items(array, 0, length)?;
    let mut width = 1;
    while width < length {
        let mut start = 0;
        while start < length {
            let middle = if start + width < length { start + width } else { length };
            let end = if middle + width < length { middle + width } else { length };
            let mut left = start;
            let mut right = middle;
            for place in start..end {
                if left == middle
                    || right < end
                        && is_after(call, compare, items.at(left), items.at(right)).await?
                {
                    merged.put(place, items.at(right));
                    right += 1;
                } else {
                    merged.put(place, items.at(left));
                    left += 1;
                }
            }
            start = end;
        }
        std::mem::swap(&mut items, &mut merged);
        width += width;
    }
    Ok(items)
}

async fn is_after(call: &Call<'_>, compare: &Value, left: Value, right: Value) -> Outcome<bool> {
    call.tick()?;
    let order = if compare.tag() == Tag::Null {
        call.order("<", &left, &right).await?
    } else if compare.tag() == Tag::Unset {
        call.order("<", &left.at(0), &right.at(0)).await?
    } else {
        call.order("<", &call.call_with_two(compare, left, right).await?, &0.into()).await?
    };
    if order == 0 {
        return call.refuse("NaN has no order");
    }
    Ok(order == GREATER)
}
