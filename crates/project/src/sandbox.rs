//! What keeps a sandbox from being lost on the way: by a slip in the manifest, or in a library.

use langyard::{Ast, internals};
use serde_json::Value;

use crate::{Manifest, Outcome, fail, imports_of};

const PLACE: [&str; 2] = ["interpreter", "sandbox"];
const SETTINGS: [&str; 3] = ["allowFs", "allowNet", "maxExecutionTime"];
/// In the sections of other tools, only the sandbox's very keys count.
const OWN_SECTIONS: [&str; 3] = ["interpreter", "compiler", "project"];
/// Their keys are the names of packages and of files.
const LISTS_OF_NAMES: [&str; 3] = ["dependencies", "devDependencies", "imports"];

/// Refuses a key that seems meant for the sandbox, and that would be ignored like any unknown one.
pub fn check_keys(manifest: &Value) -> Result<(), String> {
    check_below(manifest, &mut Vec::new())
}

fn check_below<'a>(value: &'a Value, path: &mut Vec<&'a str>) -> Result<(), String> {
    // Serde would read an array as the fields in their order, and `null` as no sandbox.
    if PLACE.starts_with(path) && !path.is_empty() && !value.is_object() {
        return Err(format!("`{}` must be an object", path.join(".")));
    }
    if let Value::Array(items) = value {
        return items.iter().try_for_each(|item| check_below(item, path));
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        if path.is_empty() && LISTS_OF_NAMES.contains(&key.as_str()) {
            continue;
        }
        let meant = meant_by(key, inner, path);
        if *path == PLACE && meant.is_none() && !is_note(key, inner) {
            let known = SETTINGS.join("`, `");
            return Err(format!(
                "`{}.{key}` would have no effect: a sandbox has only `{known}`",
                PLACE.join(".")
            ));
        }
        path.push(key);
        if let Some(meant) = meant.filter(|meant| meant != path) {
            let (written, meant) = (path.join("."), meant.join("."));
            return Err(match written == meant {
                true => {
                    format!("`{written}` would have no effect: nest objects in place of the dots")
                }
                false => format!("`{written}` would have no effect; did you mean `{meant}`?"),
            });
        }
        check_below(inner, path)?;
        path.pop();
    }
    Ok(())
}

/// The path of the sandbox, of its section or of its setting, that `key` resembles.
fn meant_by(key: &str, value: &Value, path: &[&str]) -> Option<Vec<&'static str>> {
    let written = letters(key.rsplit('.').next().unwrap_or(key));
    let distance = |known: &&str| strsim::osa_distance(&written, &letters(known));
    let is_own = path.first().is_none_or(|it| OWN_SECTIONS.contains(it));
    let is_sandbox = match is_own {
        true => distance(&PLACE[1]) <= 2 || written.contains(PLACE[1]),
        // One with settings is found by those.
        false => written == PLACE[1] && value.as_object().is_some_and(|it| it.is_empty()),
    };
    if is_sandbox {
        return Some(PLACE.into());
    }
    if path.is_empty() && value.is_object() && distance(&PLACE[0]) <= 2 {
        return Some(vec![PLACE[0]]);
    }
    let is_near = matches!(path, ["interpreter"] | ["interpreter", "sandbox" | "runtime"]);
    // Farther away, `allowJs` is no slip for `allowFs`.
    let most_edits = if is_near || is_own && !written.starts_with("allow") { 2 } else { 0 };
    let setting = match SETTINGS.into_iter().min_by_key(distance)? {
        nearest if distance(&nearest) <= most_edits => nearest,
        _ if !is_near || written.starts_with("runtime") => return None,
        _ if written.contains("time") => SETTINGS[2],
        _ if path != PLACE && !written.starts_with("allow") => return None,
        _ if written.contains("net") || written.contains("http") => SETTINGS[1],
        _ if written.contains("file") || written.ends_with("fs") => SETTINGS[0],
        _ => return None,
    };
    Some([&PLACE[..], &[setting]].concat())
}

/// Whether an entry of the sandbox is a text for people, and no attempt at a rule.
fn is_note(key: &str, value: &Value) -> bool {
    let key = letters(key);
    value.is_string()
        && !["allow", "deny", "max", "limit", "memory"].iter().any(|it| key.contains(it))
}

/// Neither case nor `_` nor `-` counts.
fn letters(key: &str) -> String {
    key.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A library runs with the rights of its program. So it is refused if it imports what its own
/// sandbox forbids and the program's allows. `Lib` could load what does so in its stead.
/// It is also refused if it states a time limit that the program does not keep to.
pub fn check_library(program: &Manifest, library: &Manifest, name: &str, module: &Ast) -> Outcome {
    let sandbox = library.interpreter.sandbox.as_ref();
    if let Some(limit) = sandbox.and_then(|it| it.max_execution_time)
        && program.time_limit().is_none_or(|own| own.as_millis() > limit.into())
    {
        return fail(format!(
            "{name} is of a library whose sandbox has a `maxExecutionTime` of {limit}: \
             the program's sandbox must set that, or less"
        ));
    }
    let files = (program.allows_files() && !library.allows_files()).then_some("allowFs");
    let network = (program.allows_network() && !library.allows_network()).then_some("allowNet");
    let preludes: Vec<Ast> = internals::preludes(module).collect();
    for (_, path) in preludes.iter().chain([module]).flat_map(imports_of) {
        let lacking = match path {
            "fs" => files,
            "http" => network,
            "Lib" => files.or(network),
            _ => None,
        };
        if let Some(permission) = lacking {
            return fail(format!(
                "{name} imports `{path}`, and the library's sandbox does not set `{permission}`"
            ));
        }
    }
    Ok(())
}
