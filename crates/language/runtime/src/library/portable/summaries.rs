//! The members of arrays that sum up their elements. Most take a function that picks what of an
//! element is meant, and without it mean the element itself.

use langyard_core::Tag;

use super::arrays::{first_judged, sorted};
use super::{GREATER, LESS};
use crate::failure::Outcome;
use crate::library::{Call, natives};
use crate::text::Form;
use crate::value::Value;

natives! {
    "Array" () {
        /// The sum of the elements, or of what `key` gives for each. That of none is 0.
        "sum": "(key: ((T) -> R)?) -> R" always => sum,
        /// Whether any element passes, or with no test, is true.
        "any": "(test: ((T) -> Any)?) -> Bool" always => async |call| Ok((first_judged(call, true).await?.tag() != Tag::Unset).into()),
        /// The same for all elements.
        "all": "(test: ((T) -> Any)?) -> Bool" always => async |call| Ok((first_judged(call, false).await?.tag() == Tag::Unset).into()),
        /// How many elements pass, or with no test, how many there are.
        "count": "(test: ((T) -> Any)?) -> Int" always => count_passing,
        /// The least of the elements, or of what `key` gives for each; or `null`.
        "min": "(key: ((T) -> R)?) -> R | Null" always => async |call| extreme_item(call, LESS).await,
        /// The greatest, in the same way.
        "max": "(key: ((T) -> R)?) -> R | Null" always => async |call| extreme_item(call, GREATER).await,
        /// A new array of the elements in the order of their keys. Equal ones keep their order.
        "sortBy": "(key: (T) -> Any) -> T[]" always => sort_by,
        /// A record that has, under the text form of each key, the elements with that key.
        "groupBy": "(key: (T) -> Any) -> Record<String, T[]>" always => group_by,
    }
}

pub fn key_or_unset(call: &Call<'_>) -> Value {
    if call.given() > 1 { call.get(1) } else { Value::Unset }
}

/// What `key` gives for the item, or if that is unset, the item.
pub async fn picked(call: &Call<'_>, key: &Value, item: Value) -> Outcome {
    if key.tag() == Tag::Unset {
        call.tick()?;
        return Ok(item);
    }
    call.call_with(key, item).await
}

async fn sum(call: &Call<'_>) -> Outcome {
    let items = call.get(0);
    let key = key_or_unset(call);
    let mut total: Value = 0.into();
    for index in 0..items.count() {
        if index >= items.count() {
            break;
        }
        let next = picked(call, &key, items.at(index)).await?;
        // The first is not added to 0, so that durations and a host's types have sums too.
        let is_first = index == 0 && (next.tag() == Tag::Extension || next.tag() == Tag::Object);
        total = if is_first { next } else { call.add(total, next).await? };
    }
    Ok(total)
}

async fn count_passing(call: &Call<'_>) -> Outcome {
    let items = call.get(0);
    let test = call.get(1);
    if call.given() == 1 {
        return Ok(items.count().into());
    }
    let mut passed = 0;
    for index in 0..items.count() {
        if index < items.count()
            && call.verdict(&call.call_with(&test, items.at(index)).await?).await?
        {
            passed += 1;
        }
    }
    Ok(passed.into())
}

/// The first that no other is on this `side` of.
async fn extreme_item(call: &Call<'_>, side: i32) -> Outcome {
    let items = call.get(0);
    let key = key_or_unset(call);
    let mut best = Value::Null;
    for index in 0..items.count() {
        if index >= items.count() {
            break;
        }
        let next = picked(call, &key, items.at(index)).await?;
        let order = if index == 0 { side } else { call.order("<", &next, &best).await? };
        if order == 0 {
            return call.refuse("NaN has no order");
        }
        if order == side {
            best = next;
        }
    }
    Ok(best)
}

async fn sort_by(call: &Call<'_>) -> Outcome {
    let key = call.get(1);
    let items = call.copy_items(&call.get(0), 0, call.get(0).count())?;
    let mut pairs = call.list(items.count() as i64)?;
    for index in 0..items.count() {
        pairs.push(call.tuple(call.call_with(&key, items.at(index)).await?, items.at(index))?)?;
    }
    let mut result = sorted(call, &call.listed(pairs)?, &Value::Unset).await?;
    for index in 0..result.count() {
        result.put(index, result.at(index).at(1));
    }
    call.listed(result)
}

async fn group_by(call: &Call<'_>) -> Outcome {
    let key = call.get(1);
    let items = call.copy_items(&call.get(0), 0, call.get(0).count())?;
    let groups = call.record()?;
    for index in 0..items.count() {
        let name = call.text_in(Form::Plain, &call.call_with(&key, items.at(index)).await?).await?;
        if call.look_up(&groups, &name).tag() == Tag::Unset {
            call.insert(&groups, &name, call.listed(call.list(1)?)?)?;
        }
        call.push(&call.look_up(&groups, &name), items.at(index))?;
    }
    Ok(groups)
}
