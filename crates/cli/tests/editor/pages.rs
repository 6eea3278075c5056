//! Plays the pages beside this file, in each encoding and with each kind of line break.
//!
//! A fenced block whose first line has a second word is a file. In an `editor` block, each `>` line
//! is a step, and what follows it is its outcome. `LANGYARD_UPDATE=1` rewrites the pages.
//!
//! A step is `WHAT FILE`, and for a place `: TEXT`, where `‸` is the cursor and `⏎` a line break.
//! With `+ TEXT`, that text is at the end of the file for this step alone.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::client::Client;

pub fn play(name: &str, arguments: &[&str]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editor").join(name);
    for (encoding, line_break) in [("utf-16", "\n"), ("utf-8", "\r\n"), ("utf-32", "\n")] {
        let written = std::fs::read_to_string(&path).unwrap();
        let blocks =
            || written.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap());
        let file = |(info, text): (&str, &str)| {
            Some((info.split_once(' ')?.1.to_owned(), text.replace('\n', line_break)))
        };
        let mut client =
            Client::start(encoding, arguments, &blocks().filter_map(file).collect::<Vec<_>>());
        let mut part = |part: &str| match part.strip_prefix("editor\n") {
            Some(block) => block.lines().filter_map(|it| it.strip_prefix("> ")).fold(
                "editor\n".to_owned(),
                |all, line| {
                    let outcome =
                        step(&mut client, &line.replace('⏎', line_break)).replace("\r\n", "\n");
                    let outcome = outcome.replace(client.folder.to_str().unwrap(), ".");
                    format!(
                        "{all}> {line}\n{}",
                        outcome
                            .lines()
                            .map(|it| it.trim_end().to_owned() + "\n")
                            .collect::<String>()
                    )
                },
            ),
            None => part.to_owned(),
        };
        let actual = written.split("```").map(&mut part).collect::<Vec<_>>().join("```");
        if encoding == "utf-16" && std::env::var_os("LANGYARD_UPDATE").is_some() {
            std::fs::write(&path, &actual).unwrap();
        } else {
            let difference =
                similar::TextDiff::from_lines(&written, &actual).unified_diff().to_string();
            assert!(difference.is_empty(), "in {encoding}:\n{difference}");
        }
    }
}

fn step(client: &mut Client, line: &str) -> String {
    // It shows only if the test fails.
    eprintln!("> {line}");
    let split = line.find([':', '+']).unwrap_or(line.len());
    let (words, text): (Vec<&str>, _) =
        (line[..split].split_whitespace().collect(), line.get(split + 2..).unwrap_or(""));
    let (file, plain) = (words[1], text.replace('‸', ""));
    let old = client.open.get(file).map(|it| it.0.clone()).unwrap_or_default();
    let find = |wanted: &str| old.find(wanted).unwrap_or_else(|| panic!("{file} lacks {wanted}"));
    match words[0] {
        "open" => client.open(file, &std::fs::read_to_string(client.folder.join(file)).unwrap()),
        "edit" => {
            let (wanted, new) = text.split_once(" → ").unwrap();
            client.edit(file, &[(find(wanted)..find(wanted) + wanted.len(), new)]);
        }
        "close" => {
            client.notify(
                "textDocument/didClose",
                json!({ "textDocument": { "uri": client.uri(file) } }),
            );
            client.open.remove(file);
        }
        "save" => {
            std::fs::write(client.folder.join(file), text).unwrap();
            let changes = json!([{ "uri": client.uri(file), "type": 2 }]);
            client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
            return String::new();
        }
        "await" => {}
        _ if line[split..].starts_with('+') => {
            client.edit(file, &[(old.len()..old.len(), &plain)]);
            let outcome = question(client, &words, old.len() + text.find('‸').unwrap());
            client.edit(file, &[(old.len()..old.len() + plain.len(), "")]);
            client.diagnostics(file);
            return outcome;
        }
        _ => return question(client, &words, find(&plain) + text.find('‸').unwrap_or(0)),
    }
    let found = client.diagnostics(file);
    let show = |it: &Value| {
        let related = each(&it["relatedInformation"], |it| {
            format!("  see {}", location(client, &it["location"]))
        });
        let severity = if it["severity"] == 1 { "error" } else { "warning" };
        format!(
            "{} {severity}: {}\n{related}",
            place(client, &client.uri(file), &it["range"]),
            text_of(&it["message"])
        )
    };
    found.iter().map(show).collect()
}

fn question(client: &mut Client, words: &[&str], offset: usize) -> String {
    let (file, uri, argument) =
        (words[1], client.uri(words[1]), words.get(2).copied().unwrap_or(""));
    let (method, more) = match words[0] {
        "colours" => return colours(client, file),
        "search" => {
            let found = client.request("workspace/symbol", json!({ "query": file }));
            return each(&found["result"], |it| {
                format!(
                    "{} in {}",
                    text_of(&it["name"]),
                    client.file(text_of(&it["location"]["uri"])).0
                )
            });
        }
        "references" => {
            ("references", json!({ "context": { "includeDeclaration": argument != "uses" } }))
        }
        "rename" => ("rename", json!({ "newName": argument })),
        "fix" => ("codeAction", json!({ "context": { "diagnostics": [] } })),
        "format" => ("formatting", json!({ "options": { "tabSize": 8, "insertSpaces": true } })),
        "formatHere" => {
            ("rangeFormatting", json!({ "options": { "tabSize": 8, "insertSpaces": true } }))
        }
        "folds" => ("foldingRange", json!({})),
        "select" => ("selectionRange", json!({})),
        "symbols" => ("documentSymbol", json!({})),
        "signature" => ("signatureHelp", json!({})),
        "complete" => ("completion", json!({})),
        other => (other, json!({})),
    };
    let reply = client.ask(method, file, offset, more);
    let (result, text) = (&reply["result"], &client.open[file].0);
    let edits = |edit: &Value| -> String {
        let of_file = |(uri, edits): (&String, &Value)| {
            each(edits, |it| {
                format!("{} → {}", place(client, uri, &it["range"]), text_of(&it["newText"]))
            })
        };
        edit["changes"].as_object().unwrap().iter().map(of_file).collect()
    };
    match words[0] {
        _ if reply.get("error").is_some() => {
            format!("refused: {}", text_of(&reply["error"]["message"]))
        }
        _ if result.is_null() || *result == json!([]) => "nothing".to_owned(),
        "format" | "formatHere" => edits(&json!({ "changes": { uri.as_str(): result } })),
        "hover" => text_of(&result["contents"]["value"]).to_owned(),
        "definition" => location(client, result),
        "references" => each(result, |it| location(client, it)),
        "rename" => edits(result),
        "fix" => each(result, |it| edits(&it["edit"]).trim_end().to_owned()),
        "folds" => each(result, |it| {
            let [start, end] = ["startLine", "endLine"]
                .map(|key| text.lines().nth(it[key].as_u64().unwrap() as usize).unwrap().trim());
            format!("{start} … {end}")
        }),
        "select" => {
            let ranges = std::iter::successors(Some(&result[0]), |it| it.get("parent"));
            ranges.map(|it| place(client, &uri, &it["range"]) + "\n").collect()
        }
        "symbols" => symbols(result),
        "signature" => {
            let signature = &result["signatures"][0];
            let (label, active) = (
                text_of(&signature["label"]),
                &signature["parameters"][result["activeParameter"].as_u64().unwrap() as usize],
            );
            let at = |index: usize| {
                client.offset(label, &json!({ "line": 0, "character": active["label"][index] }))
            };
            let active = if active.is_null() {
                "none".to_owned()
            } else {
                format!("{} {}", &label[at(0)..at(1)], text_of(&active["documentation"]))
            };
            format!("{label}\nactive: {active}")
        }
        _ if argument.is_empty() => result
            .as_array()
            .unwrap()
            .iter()
            .map(|it| text_of(&it["label"]).to_owned() + " ")
            .collect(),
        _ => {
            let wanted = result
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| text_of(&it["label"]).starts_with(argument));
            wanted
                .map(|it| {
                    format!(
                        "{}  {}  {}\n",
                        text_of(&it["label"]),
                        text_of(&it["detail"]),
                        text_of(&it["documentation"])
                    )
                })
                .collect()
        }
    }
}

fn colours(client: &mut Client, file: &str) -> String {
    let (found, mut shown, mut done) = (client.colours(file), String::new(), 0);
    let text = &client.open[file].0;
    for (span, class) in found {
        let (before, own) = (&text[done..span.start], &text[span.clone()]);
        _ = write!(shown, "{before}{class}‹{own}›");
        done = span.end;
    }
    shown + &text[done..]
}

fn symbols(all: &Value) -> String {
    each(all, |it| {
        let children: String =
            symbols(&it["children"]).lines().map(|it| format!("\n  {it}")).collect();
        format!("{} ({}){children}", text_of(&it["name"]), it["kind"])
    })
}

fn each(list: &Value, show: impl Fn(&Value) -> String) -> String {
    list.as_array().into_iter().flatten().map(|it| show(it) + "\n").collect()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn location(client: &Client, location: &Value) -> String {
    place(client, text_of(&location["uri"]), &location["range"])
}

/// The file, the line and the column in characters, and the first line of the text.
fn place(client: &Client, uri: &str, range: &Value) -> String {
    let (name, text) = client.file(uri);
    let span = client.span(&text, range);
    let column = text[..span.start].rsplit('\n').next().unwrap().chars().count() + 1;
    let (first, line) = (
        text[span.clone()].lines().next().unwrap_or(""),
        range["start"]["line"].as_u64().unwrap() + 1,
    );
    let more = if first.len() < span.len() { "…" } else { "" };
    match name.starts_with("(built in)") {
        true => format!("{name} ‹{first}{more}›"),
        false => format!("{name}:{line}:{column} ‹{first}{more}›"),
    }
}
