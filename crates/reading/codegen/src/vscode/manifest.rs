//! The `package.json` of an extension.

use std::path::Path;

use indexmap::IndexMap;
use langyard_grammar::ir::Grammar;
use serde_json::{Value, json};

use super::Extension;

/// In the order in which they are written.
type Fields = IndexMap<String, Value>;

const FIXED: &str = include_str!("package/manifest.json");
/// What is generated under `contributes`.
const CONTRIBUTED: [&str; 4] = ["languages", "commands", "configuration", "configurationDefaults"];
const CHECKSUM: &str = "langyard_checksum";

/// The patterns of the language's file names.
pub fn file_patterns(grammar: &Grammar) -> Vec<String> {
    if !grammar.notation.is_foreign() {
        // One with a folder in it matches no name.
        return grammar
            .files
            .iter()
            .filter(|it| !it.is_empty() && !it.contains('/'))
            .cloned()
            .collect();
    }
    let stem = Path::new(&grammar.modules.root().name).file_stem();
    Vec::from_iter(stem.map(|it| format!("*.{}", it.to_string_lossy())))
}

pub fn write(extension: &Extension, patterns: &[String]) -> String {
    // The plain name could be that of a language which VS Code has, whose files it would then get.
    let (id, title) = (format!("{}-language", extension.name), extension.title);
    let mut fields: Fields =
        extension.old_manifest.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    let suggested = [
        ("name", id.as_str()),
        ("displayName", title),
        ("description", &format!("Support for the language {title}")),
        ("version", "0.1.0"),
        ("publisher", "local"),
    ];
    for (key, value) in suggested {
        fields.entry(key.to_owned()).or_insert(json!(value));
    }
    let contributes = json!({
        "languages": [language(&id, title, patterns)],
        "breakpoints": [{ "language": id }],
        "debuggers": [debugger(&id, title)],
        "commands": [{ "command": format!("{id}.restart"), "title": "Restart the Language Server", "category": title }],
        "configuration": { "title": title, "properties": { format!("{id}.path"): {
            "type": "string",
            "default": "langyard",
            "scope": "machine-overridable",
            "description": "The langyard command: a name on the PATH, or a path. A relative path starts from the first folder of the workspace.",
        } } },
        "configurationDefaults": { format!("[{id}]"): {
            "editor.semanticHighlighting.enabled": true,
            // It does not know of the server's tokens, and would colour the brackets in strings.
            "editor.bracketPairColorization.enabled": false,
        } },
    });
    for (key, value) in fixed().into_iter().chain([("contributes".to_owned(), contributes)]) {
        match (fields.entry(key).or_default(), value) {
            (Value::Object(old), Value::Object(new)) => old.extend(new),
            (Value::Array(old), Value::Array(mut new)) => {
                new.retain(|it| !old.contains(it));
                old.extend(new);
            }
            (old, new) => *old = new,
        }
    }
    fields.insert(CHECKSUM.to_owned(), checksum(&fields));
    serde_json::to_string_pretty(&fields).expect("its keys are strings") + "\n"
}

/// Whether `new`, which [`write`] has made from `old`, lacks nothing that people have written there.
pub fn loses_no_edit(old: &str, new: &str) -> bool {
    let read = |text| serde_json::from_str::<Fields>(text).ok();
    read(old).zip(read(new)).is_some_and(|(old, mut new)| {
        new.shift_remove(CHECKSUM);
        old.get(CHECKSUM) == Some(&checksum(&old)) || old == new
    })
}

fn fixed() -> Fields {
    serde_json::from_str(FIXED).expect("it is a JSON object")
}

/// It covers the values that [`write`] replaces, so people may change all others.
fn checksum(fields: &Fields) -> Value {
    let field = |key: &str| fields.get(key).unwrap_or(&Value::Null);
    let mut replaced = Vec::from(CONTRIBUTED.map(|key| &field("contributes")[key]));
    // An extension without a debugger keeps its checksum.
    replaced.extend(
        ["breakpoints", "debuggers"].into_iter().filter_map(|key| field("contributes").get(key)),
    );
    for (key, value) in fixed() {
        match value {
            Value::Object(inner) => replaced.extend(inner.keys().map(|it| &field(&key)[it])),
            Value::Array(_) => {}
            _ => replaced.push(field(&key)),
        }
    }
    format!("{:08x}", crc32fast::hash(json!(replaced).to_string().as_bytes())).into()
}

fn debugger(id: &str, title: &str) -> Value {
    let properties = json!({
        "program": { "type": "string", "description": "The file to run.", "default": "${file}" },
        "args": { "type": "array", "items": { "type": "string" }, "description": "Its arguments." },
        "input": { "type": "string", "description": "The lines that it reads." },
        "cwd": { "type": "string", "description": "The folder that it runs in." },
        "stopOnEntry": { "type": "boolean", "description": "Whether to stop at its first statement." },
    });
    json!({
        "type": id,
        "label": title,
        "languages": [id],
        "configurationAttributes": { "launch": { "required": ["program"], "properties": properties } },
        "initialConfigurations": [{ "type": id, "request": "launch", "name": title, "program": "${file}" }],
    })
}

fn language(id: &str, title: &str, patterns: &[String]) -> Value {
    let mut language =
        json!({ "id": id, "aliases": [title], "configuration": "./language-configuration.json" });
    let is_plain = |text: &str| !text.contains(['*', '?']);
    let mut lists = IndexMap::<&str, Vec<String>>::new();
    for pattern in patterns {
        let (list, entry) = match pattern.strip_prefix('*') {
            Some(ending) if ending.starts_with('.') && is_plain(ending) => {
                ("extensions", ending.to_owned())
            }
            _ if is_plain(pattern) => ("filenames", pattern.clone()),
            // In VS Code's patterns, these two are special as well.
            _ => ("filenamePatterns", pattern.replace('[', "[[]").replace('{', "[{]")),
        };
        lists.entry(list).or_default().push(entry);
    }
    lists.into_iter().for_each(|(list, entries)| language[list] = json!(entries));
    language
}
