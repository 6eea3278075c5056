//! The npm package for JSON, in Node, beside other parsers there.

use std::process::Command;

use langyard::Grammar;

use crate::Outcome;
use crate::inputs::{self, Input};
use crate::outside::{folder, succeed};

const NEARLEY: &str = r#"@{%
const lexer = require("moo").compile({
    blank: { match: /[ \t\r\n]+/, lineBreaks: true },
    string: /"(?:[^"\\\n]|\\.)*"/,
    number: /-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?/,
    sign: ["{", "}", "[", "]", ",", ":", "true", "false", "null"],
});
const next = lexer.next.bind(lexer);
lexer.next = () => { const token = next(); return token?.type === "blank" ? next() : token; };
%}
@lexer lexer
value -> object | array | %string | %number | "true" | "false" | "null"
object -> "{" (member ("," member):*):? "}"
member -> %string ":" value
array -> "[" (value ("," value):*):? "]"
"#;

pub fn run(inputs: &[Input]) -> Outcome {
    let package =
        Grammar::bundled("json").ok_or("there is no such language")?.to_npm_package("json")?;
    // bnf-parser 4 has room for no more.
    let short = inputs::json_array(200, inputs::record) + "\n";
    let texts: Vec<[&str; 2]> = [["a short text", &short]]
        .into_iter()
        .chain(inputs.iter().map(|it| [&*it.name, &it.text]))
        .collect();
    let (texts, bnf) =
        (serde_json::to_string(&texts)?, include_str!("json.bnf").replace("'\"'", r#""\"""#));
    let own = [
        ("texts.json", texts.as_str()),
        ("json.ne", NEARLEY),
        ("json.bnf", &bnf),
        ("race.js", include_str!("race.js")),
    ];
    let files: Vec<(&str, &str)> =
        package.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain(own).collect();
    let folder = folder("javascript", &files)?;
    for command in [
        "npm install --silent --no-save bnf-parser@4.1.3 nearley@2.20.1 moo@0.5",
        "npx --no -- nearleyc json.ne --out nearley.cjs",
        "node race.js",
    ] {
        let words: Vec<&str> = command.split(' ').collect();
        succeed(Command::new(words[0]).args(&words[1..]).current_dir(&folder))?;
    }
    Ok(())
}
