//! What keeps a sandbox from being lost on the way: by a slip in the manifest, or in a library.

use langyard::Ast;
use serde_json::Value;

use crate::{Manifest, Outcome, fail, package};

const PLACE: [&str; 2] = ["interpreter", "sandbox"];
const SETTINGS: [&str; 3] = ["allowFs", "allowNet", "maxExecutionTime"];
/// Their keys are the names of packages and of files.
const LISTS_OF_NAMES: [&str; 3] = ["dependencies", "devDependencies", "imports"];

/// Refuses a key that seems meant for the sandbox, and that would be ignored like any unknown one.
pub fn check_keys(manifest: &Value) -> Result<(), String> {
    check_below(manifest, &mut Vec::new())
}

fn check_below<'a>(value: &'a Value, path: &mut Vec<&'a str>) -> Result<(), String> {
    if let Value::Array(items) = value {
        // Serde would read it as the fields in their order.
        if PLACE.starts_with(path) && !path.is_empty() {
            return Err(format!("`{}` must be an object", path.join(".")));
        }
        return items.iter().try_for_each(|item| check_below(item, path));
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        if path.is_empty() && LISTS_OF_NAMES.contains(&key.as_str()) {
            continue;
        }
        let meant = meant_by(key, path);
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

/// The path of the sandbox, or of its setting, that `key` resembles.
fn meant_by(key: &str, path: &[&str]) -> Option<Vec<&'static str>> {
    let written = letters(key.rsplit('.').next().unwrap_or(key));
    let distance = |known: &&str| strsim::osa_distance(&written, &letters(known));
    // Other tools may have sections of their own, with keys such as `allowJs`.
    let most_edits = if path.first().is_none_or(|it| *it == PLACE[0]) { 2 } else { 0 };
    if distance(&PLACE[1]) <= most_edits {
        return Some(PLACE.into());
    }
    let setting = match SETTINGS.into_iter().min_by_key(distance)? {
        nearest if distance(&nearest) <= most_edits => nearest,
        _ if path != PLACE => return None,
        _ if written.contains("net") || written.contains("http") => SETTINGS[1],
        _ if written.contains("time") => SETTINGS[2],
        _ if written.starts_with("allow") || written.ends_with("fs") => SETTINGS[0],
        _ => return None,
    };
    Some([&PLACE[..], &[setting]].concat())
}

/// Neither case nor `_` nor `-` counts.
fn letters(key: &str) -> String {
    key.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A library runs with the rights of its program. So it is refused if it imports what its own
/// sandbox forbids and the program's allows. `Lib` could load what does so in its stead.
pub fn check_library(program: &Manifest, library: &Manifest, name: &str, module: &Ast) -> Outcome {
    let files = (program.allows_files() && !library.allows_files()).then_some("allowFs");
    let network = (program.allows_network() && !library.allows_network()).then_some("allowNet");
    for (_, path) in package::imports_of(module) {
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
