//! Random edits and every request at random places. `LANGYARD_ROUNDS=100` runs more.

use langyard::Grammar;
use serde_json::{Value, json};

use super::client::Client;

const PIECES: [&str; 16] =
    ["", "", "\n", "\r\n", "\r", "é", "🙂", "x", ".", "(", ")", ",", "\"", "{", " ", ";"];
const METHODS: [&str; 12] = [
    "codeAction",
    "completion",
    "definition",
    "documentHighlight",
    "documentSymbol",
    "foldingRange",
    "hover",
    "prepareRename",
    "references",
    "rename",
    "selectionRange",
    "signatureHelp",
];

/// The files of the pages, and a sample of each bundled language.
fn texts(seed: u64) -> Vec<(String, String)> {
    let pages =
        [include_str!("programs.md"), include_str!("grammars.md"), include_str!("syntax.md")];
    let blocks = pages.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    let file = |block: &str| {
        let (info, text) = block.split_once('\n')?;
        Some((info.split_once(' ')?.1.to_owned(), text.to_owned()))
    };
    let sample = |name| {
        let name = format!("sample.{name}");
        let text =
            Grammar::bundled(Grammar::bundled_name_for(&name).unwrap()).unwrap().sample(seed, 300);
        (name, text.unwrap())
    };
    blocks.filter_map(file).chain(["clsx", "mini", "wist", "py", "toml"].map(sample)).collect()
}

fn check_ranges(client: &Client, text: &str, value: &Value) {
    match value {
        Value::Object(_) if value.get("uri").is_some() || value.get("changes").is_some() => {}
        Value::Object(_) if value.get("start").is_some() => {
            let span = client.span(text, value);
            assert!(span.start <= span.end);
        }
        Value::Object(parts) => parts.values().for_each(|part| check_ranges(client, text, part)),
        Value::Array(parts) => parts.iter().for_each(|part| check_ranges(client, text, part)),
        _ => {}
    }
}

#[test]
fn no_text_and_no_place_troubles_the_server() {
    for seed in 0..std::env::var("LANGYARD_ROUNDS").map_or(2, |it| it.parse().unwrap()) {
        let (files, mut random) = (texts(seed), fastrand::Rng::with_seed(seed));
        let mut client =
            Client::start(["utf-16", "utf-8", "utf-32"][seed as usize % 3], &[], &files);
        let place = |text: &str, random: &mut fastrand::Rng| {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            at - usize::from(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
        };
        for (file, text) in &files {
            client.open(file, text);
            for _ in 0..6 {
                let (mut text, mut edits) = (client.open[file].0.clone(), Vec::new());
                for _ in 0..random.usize(1..4) {
                    let (start, piece) =
                        (place(&text, &mut random), random.choice(PIECES).unwrap());
                    let end = start
                        + place(&text[start..text.floor_char_boundary(start + 6)], &mut random);
                    let end = end
                        + usize::from(text[..end].ends_with('\r') && text[end..].starts_with('\n'));
                    text.replace_range(start..end, piece);
                    edits.push((start..end, piece));
                }
                client.edit(file, &edits);
                let diagnostics = client.diagnostics(file);
                for method in METHODS {
                    let more = json!({ "newName": "fresh", "context": { "includeDeclaration": true, "diagnostics": [] } });
                    let offset = place(&text, &mut random);
                    let reply = client.ask(method, file, offset, more);
                    let is_answered =
                        reply.get("result").is_some() || reply["error"]["code"] == -32803;
                    assert!(is_answered, "seed {seed}, {method} at {offset} of {text:?}: {reply}");
                    check_ranges(&client, &text, &reply["result"]);
                }
                let colours = client.colours(file);
                assert!(
                    colours.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start),
                    "{text:?}"
                );
                // The server has the same text, however it came by it.
                client.unread.clear();
                client.open(file, &text);
                assert_eq!(
                    (client.diagnostics(file), client.colours(file)),
                    (diagnostics, colours),
                    "{text:?}"
                );
            }
        }
    }
}
