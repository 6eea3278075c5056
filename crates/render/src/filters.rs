//! The filters for cases and for string literals.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use minijinja::{Environment, Error, Value};

use crate::refusal;

pub fn add_to(environment: &mut Environment<'_>) {
    let cases = [
        ("camel", str::to_lower_camel_case as fn(&str) -> String),
        ("pascal", str::to_upper_camel_case),
        ("snake", str::to_snake_case),
        ("kebab", str::to_kebab_case),
        ("constant", str::to_shouty_snake_case),
    ];
    for (name, convert) in cases {
        environment.add_filter(name, move |value| text_of(value).map(|it| convert(&it)));
    }
    environment.add_filter("literal", |value, form| literal(text_of(value)?, form));
    environment.add_filter("unquote", |value| unquote(&text_of(value)?));
    environment.add_function("raise", |why: String| Err::<(), _>(refusal(why)));
}

/// Else a label that a node lacks would be written as `None`.
fn text_of(value: Value) -> Result<String, Error> {
    let is_there = !value.is_none() && !value.is_undefined();
    is_there.then(|| value.to_string()).ok_or_else(no_text)
}

pub fn no_text() -> Error {
    refusal("there is no text here: test for it first".into())
}

fn literal(text: String, form: Option<String>) -> Result<String, Error> {
    Ok(match form.as_deref().unwrap_or("json") {
        "json" => serde_json::Value::from(text).to_string(),
        "c" => {
            let byte = |it: u8| match it {
                b'"' | b'\\' | b'?' => format!("\\{}", char::from(it)),
                b' '..=b'~' => char::from(it).into(),
                _ => format!("\\{it:03o}"),
            };
            format!("\"{}\"", String::from_iter(text.bytes().map(byte)))
        }
        "rust" => format!("{text:?}"),
        "sql" => format!("'{}'", text.replace('\'', "''")),
        "sql_name" => format!("\"{}\"", text.replace('"', "\"\"")),
        "shell" => format!("'{}'", text.replace('\'', "'\\''")),
        other => {
            return Err(refusal(format!(
                "there is no form `{other}`: there are json, c, rust, sql, sql_name and shell"
            )));
        }
    })
}

/// The value of a string token that has the usual escapes.
fn unquote(text: &str) -> Result<String, Error> {
    let inside =
        ['"', '\'', '`'].into_iter().find_map(|it| text.strip_prefix(it)?.strip_suffix(it));
    let Some(mut rest) = inside else { return Ok(text.into()) };
    let mut units = Vec::new();
    while let Some((plain, after)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let escape = escape(after).ok_or_else(|| {
            refusal(format!("{} has an escape that is not known", langyard_syntax::quote(text)))
        })?;
        match char::from_u32(escape.0) {
            Some(whole) => units.extend(&*whole.encode_utf16(&mut [0; 2])),
            None => units.push(escape.0 as u16),
        }
        rest = escape.1;
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).map_err(|why| refusal(why.to_string()))
}

/// What follows a backslash: its code point or half of a pair, and the rest.
fn escape(text: &str) -> Option<(u32, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    let (digits, rest) = match (first, rest.strip_prefix('{')) {
        ("u", Some(long)) => long.split_once('}')?,
        ("u", None) => rest.split_at_checked(4)?,
        ("x", _) => rest.split_at_checked(2)?,
        _ => return "nrt0\\\"'`/".find(first).map(|it| (b"\n\r\t\0\\\"'`/"[it].into(), rest)),
    };
    Some((u32::from_str_radix(digits, 16).ok().filter(|&it| it <= char::MAX.into())?, rest))
}
