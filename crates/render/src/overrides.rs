//! Jinja's own filters, mended where they would go wrong in silence on the nodes and tokens of a model.

use langyard_ast::actions::{read_float, read_int};
use langyard_syntax::quote;
use minijinja::value::{Kwargs, Rest, ValueOrKwargs};
use minijinja::{Environment, Error, State, Value, filters};

use crate::filters::no_text;
use crate::refusal;

pub fn add_to(environment: &mut Environment<'_>) {
    environment.set_formatter(|out, state, value| match value.is_none() {
        true => Err(no_text()),
        false => minijinja::escape_formatter(out, state, value),
    });
    for name in ["default", "d"] {
        environment.add_filter(name, |state: &State<'_, '_>, value: Value, rest: Rest<Value>| {
            filters::default(state, if value.is_none() { &Value::UNDEFINED } else { &value }, rest)
        });
    }
    environment.add_filter("number", |value: Value| {
        number(&value).ok_or_else(|| refusal(format!("{} is no number", quote(&value.to_string()))))
    });
    for (name, own) in [
        ("int", Value::from_function(filters::int)),
        ("float", Value::from_function(filters::float)),
    ] {
        environment.add_filter(
            name,
            move |state: &mut State<'_, '_>, value: Value, rest: Rest<ValueOrKwargs>| {
                let rest = rest.into_values();
                // With a base, bare digits are in that base.
                let is_prefixed = |it: &str| it.contains(['x', 'X', 'o', 'O']);
                let is_own = rest.len() < 2 && !rest.iter().any(Value::is_kwargs)
                    || value.as_str().is_some_and(is_prefixed);
                let value = number(&value).filter(|_| is_own).unwrap_or(value);
                own.call(state, &[vec![value], rest].concat())
            },
        );
    }
    let by_attribute = [
        ("selectattr", Value::from_function(filters::selectattr)),
        ("rejectattr", Value::from_function(filters::rejectattr)),
        ("groupby", Value::from_function(filters::groupby)),
        ("unique", Value::from_function(filters::unique)),
    ];
    for (name, own) in by_attribute {
        environment.add_filter(
            name,
            move |state: &mut State<'_, '_>, items: Value, rest: Rest<ValueOrKwargs>| {
                let rest = rest.into_values();
                let path = rest.iter().find_map(|it| match it.is_kwargs() {
                    true => it.get_attr("attribute").ok().filter(|it| it.as_str().is_some()),
                    false => it.as_str().filter(|_| name != "unique").map(Value::from),
                });
                path.map(|it| keys(&items, &it.to_string())).transpose()?;
                own.call(state, &[vec![items], rest].concat())
            },
        );
    }
    environment.add_filter("sort", sort);
    for (name, reverse) in [("min", false), ("max", true)] {
        environment.add_filter(name, move |state: &State<'_, '_>, items: Value, given: Kwargs| {
            sort(state, items, with_option(&given, "reverse", reverse.into())?)?
                .get_item_by_index(0)
        });
    }
}

fn number(value: &Value) -> Option<Value> {
    if value.is_number() {
        return Some(value.clone());
    }
    let text = value.to_string();
    read_int(&text).map(Value::from).or_else(|_| read_float(&text).map(Value::from)).ok()
}

fn with_option(options: &Kwargs, name: &str, value: Value) -> Result<Kwargs, Error> {
    let others =
        options.args().filter(|&it| it != name).map(|it| Ok((it, options.get::<Value>(it)?)));
    others.chain([Ok((name, value))]).collect()
}

/// What each item has at a path such as `type.name`. Jinja's own filters pass over a misspelt label.
fn keys(items: &Value, path: &str) -> Result<Vec<Value>, Error> {
    let step = |value: Value, part: &str| match part.parse() {
        _ if value.is_none() || value.is_undefined() || part.is_empty() => Ok(value),
        Ok(index) => value.get_item_by_index(index),
        // An invalid value carries its error, and gives it up when it is gone through.
        Err(_) => value.get_attr(part).and_then(|it| match it.kind() {
            minijinja::value::ValueKind::Invalid => Err(refusal(
                it.to_string()
                    .trim_start_matches("<invalid value: ")
                    .trim_start_matches("invalid operation: ")
                    .trim_end_matches('>')
                    .into(),
            )),
            _ => Ok(it),
        }),
    };
    items.try_iter()?.map(|item| path.trim().split('.').try_fold(item, step)).collect()
}

/// Keys that are all written as numbers are sorted as numbers.
fn sort(state: &State<'_, '_>, items: Value, options: Kwargs) -> Result<Value, Error> {
    let path =
        options.peek::<Option<Value>>("attribute")?.map(|it| it.to_string()).unwrap_or_default();
    let columns = path.split(',').map(|it| keys(&items, it)).collect::<Result<Vec<_>, _>>()?;
    let as_numbers =
        |keys: Vec<Value>| keys.iter().map(number).collect::<Option<Vec<_>>>().unwrap_or(keys);
    let columns = Vec::from_iter(columns.into_iter().map(as_numbers));
    let items = Vec::from_iter(items.try_iter()?);
    let row = |index: usize| {
        Value::from_iter(columns.iter().map(|it| it[index].clone()).chain([index.into()]))
    };
    let by = Vec::from_iter((0..columns.len()).map(|it| it.to_string())).join(",");
    let own = with_option(&options, "attribute", by.into())?;
    let sorted = filters::sort(state, (0..items.len()).map(row).collect(), own)?;
    let place = |row: Value| row.get_item_by_index(columns.len()).and_then(usize::try_from);
    sorted.try_iter()?.map(|row| Ok(items[place(row)?].clone())).collect()
}
