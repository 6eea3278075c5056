//! What `generate --target vscode` derives from a grammar, and that `editors/vscode` is up to date.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use langyard::Grammar;
use serde_json::{Value, json};
use tempfile::TempDir;

const CONFIGURATION: &str = "language-configuration.json";

/// A folder with the files, and in `out` the extension that the arguments give.
fn generate(files: &[(&str, &str)], args: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_langyard"));
    command.args(["generate", "--target", "vscode", "-o", "out"]).args(args);
    let output = command.current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder
}

fn text_of(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join("out").join(name)).unwrap()
}

fn json_of(folder: &TempDir, name: &str) -> Value {
    let text = text_of(folder, name);
    serde_json::from_str(&text[text.find('{').unwrap()..]).unwrap()
}

fn configuration(notation: &str, grammar: &str) -> Value {
    let name = format!("test.{notation}");
    let head = if notation == "yard" { "files \"*.test\";" } else { "" };
    json_of(&generate(&[(&name, &format!("{head}{grammar}"))], &[&name]), CONFIGURATION)
}

#[test]
fn comments() {
    let (line, block) = ("lineComment", "blockComment");
    let cases = [
        (r#"skip a = "--" [^\n]* ("\n" | !.);"#, json!({ line: "--" })),
        (r#"skip a = ([ \n] | ";" (!"\n" .)*)+;"#, json!({ line: ";" })),
        (r#"skip a = "REM "i [^\n]*;"#, json!({ line: "REM" })),
        (r#"skip a = "///" [^\n]*; skip b = "//" [^\n]*;"#, json!({ line: "//" })),
        (r#"skip a = "%" [^\n]*; skip comment = "//" [^\n]*;"#, json!({ line: "//" })),
        (r#"skip a = "/*" [^*]* "*"+ ([^/*] [^*]* "*"+)* "/";"#, json!({ block: ["/*", "*/"] })),
        (r#"skip a = "(*" (a | !"*)" .)* "*)";"#, json!({ block: ["(*", "*)"] })),
        (r#"skip a = b<"<!--", "-->">; b<c, d> = c (!d .)* d;"#, json!({ block: ["<!--", "-->"] })),
        (
            r#"skip a = "--" ("[" b:"="* "[" (!("]" $b "]") .)* "]" $b "]" | [^\n]*);"#,
            json!({ line: "--", block: ["--[[", "]]"] }),
        ),
        (r#"token comment = "%" [^\n]*;"#, json!({ line: "%" })),
        (r#"comment = "comment" [a-z]+;"#, json!({})),
        (r#"skip a = " "+ | "\\" "\n"; token b = "@" [a-z]+;"#, json!({})),
    ];
    for (rules, expected) in cases {
        let grammar = format!("all = \"1\"; {rules}");
        assert_eq!(configuration("yard", &grammar)["comments"], expected, "{rules}");
    }
}

#[test]
fn brackets() {
    let cases = [
        (r#"all = "[" all* "]" | "(" | ")";"#, json!([["[", "]"]])),
        (r#"all = a all* b; token a = "("; token b = ")";"#, json!([["(", ")"]])),
        (r#"all = a<"«", "»">; a<b, c> = b all* c;"#, json!([["«", "»"]])),
        (r#"all = "${" all? "}";"#, json!([["{", "}"]])),
        (r#"all = "<" all* ">";"#, json!([["<", ">"]])),
        (r#"all = "<" all* ">" | "a" "<" "b";"#, json!([])),
        (r#"all = "\\u{" [0-9]+ "}"; skip a = "{" [^}]* "}";"#, json!([])),
        (
            r#"all = "begin" all* "end" | "if" all "fi" | "go" all "home";"#,
            json!([["begin", "end"], ["if", "fi"]]),
        ),
    ];
    for (grammar, expected) in cases {
        assert_eq!(configuration("yard", grammar)["brackets"], expected, "{grammar}");
    }
}

#[test]
fn quotes() {
    let cases = [
        (r#"token a = [a-z]* "'" [^']* "'";"#, json!([["'", "'"]])),
        (r#"token a = b:["'] (!$b .)* $b;"#, json!([["\"", "\""], ["'", "'"]])),
        (r#"token a = "'" [a-z]+ | "/" [^/]+ "/";"#, json!([])),
    ];
    for (rule, expected) in cases {
        let grammar = format!("all = a; {rule}");
        assert_eq!(configuration("yard", &grammar)["surroundingPairs"], expected, "{rule}");
    }
}

#[test]
fn indentation() {
    let cases = [
        (r#"name "=>" block"#, json!(r"^.*(?:=>)\s*$")),
        (r#"name "do" NEWLINE (INDENT all DEDENT)?"#, json!(r"^.*(?:(?<!\w)do(?!\w))\s*$")),
        (r#""if" "(" name ")" block"#, json!(r"^\s*(?:(?<!\w)if(?!\w))")),
        ("name block", Value::Null),
    ];
    for (item, expected) in cases {
        let rules = "layout; word name = [a-z]+; all = item*; block = NEWLINE INDENT all DEDENT;";
        let found = configuration("yard", &format!("{rules} item = {item};"));
        assert_eq!(found["onEnterRules"][0]["beforeText"], expected, "{item}");
        assert_eq!(found["folding"]["offSide"], true);
    }
}

#[test]
fn other_notations() {
    let pest = r##"all = { "(" ~ text ~ ")" } COMMENT = _{ "#" ~ (!NEWLINE ~ ANY)* }
        text = @{ PUSH("'") ~ (!PEEK ~ ANY)* ~ POP }"##;
    let bnf = r##"program ::= %( "(" comment? ) text %")" ; comment ::= "#" !"\n"* "\n" ;
        text ::= "'" !"'"* "'" ;"##;
    let nearley = r##"all -> "(" comment:? text ")"
        comment -> "#" [^\n]:* "\n"
        text -> "'" [^']:* "'""##;
    let tokens = r##"token open = "("; token close = ")"; token text = "'" [^']* "'";
        skip note = "#" [^\n]*;"##;
    let files = [("a.ne", "@lexer lexer\nall -> %open %text %close"), ("tokens.yard", tokens)];
    let with_lexer =
        json_of(&generate(&files, &["a.ne", "--tokens", "tokens.yard"]), CONFIGURATION);
    let plain = [("pest", pest), ("bnf", bnf), ("ne", nearley)];
    for found in plain.map(|it| configuration(it.0, it.1)).into_iter().chain([with_lexer]) {
        assert_eq!(found["comments"], json!({ "lineComment": "#" }));
        assert_eq!(found["surroundingPairs"], json!([["(", ")"], ["'", "'"]]));
    }
}

#[test]
fn a_dialect_has_only_its_own_comments() {
    let comments = |name| json_of(&generate(&[], &["-g", name]), CONFIGURATION)["comments"].clone();
    assert_eq!(comments("wist/pricing")["lineComment"], "//");
    assert_eq!(comments("wist/arithmetic"), json!({}));
}

#[test]
fn deep_and_wide_grammars() {
    let nested =
        |inside: String| format!("{}{inside}{}", "(\"[\" ".repeat(40), " \"]\")?".repeat(40));
    let deep =
        (0..300).map(|it| format!("r{it} = \"(\" {} \")\";", nested(format!("r{}", it + 1))));
    let wide = format!("r300 = {};", "[a-z] \"'\"{2,4} ".repeat(2_000));
    let found = configuration("yard", &(deep.collect::<String>() + &wide));
    assert_eq!(found["brackets"], json!([["(", ")"], ["[", "]"]]));
}

#[test]
fn arguments_that_multiply_the_depth() {
    let nest = |opener: &str, closer: &str| format!("{}x{}", opener.repeat(40), closer.repeat(40));
    let (calls, groups) = (|rule| nest(&format!("{rule}<"), ">"), nest("(\"[\" ", " \"]\")+"));
    let padding = "\"a\" ".repeat(20_000);
    let rules = format!("all = g<\"1\"> {padding}; g<x> = {}; f<x> = {groups};", calls("f"));
    assert_eq!(configuration("yard", &rules)["brackets"], json!([["[", "]"]]));
}

#[test]
fn names_and_patterns_stay_text() {
    let (name, grammar) =
        ("A ${b} `c`.yard", r#"files "*.a.b" "\"x\"" "{a,b}[c]*" "d/*"; all = "1";"#);
    let manifest = json_of(&generate(&[(name, grammar)], &[name]), "package.json");
    let expected = json!([{
        "id": "a-b-c-language",
        "aliases": ["A ${b} `c`"],
        "configuration": "./language-configuration.json",
        "extensions": [".a.b"],
        "filenames": ["\"x\""],
        "filenamePatterns": ["[{]a,b}[[]c]*"],
    }]);
    assert_eq!(manifest["contributes"]["languages"], expected);
}

#[test]
fn the_bundled_configurations_are_fresh() {
    let extension = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../editors/vscode");
    let manifest = fs::read_to_string(extension.join("package.json")).unwrap();
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    let modes = manifest["contributes"]["languages"].as_array().unwrap();
    for name in Grammar::bundled_names() {
        let patterns: Vec<&str> = Grammar::bundled(name).unwrap().file_patterns().collect();
        if Grammar::bundled_name_for(patterns[0]) != Some(name) {
            continue;
        }
        let path = format!("./languages/{}.{CONFIGURATION}", name.replace('/', "-"));
        let mode = modes.iter().find(|it| it["configuration"] == path);
        let mode = mode.unwrap_or_else(|| panic!("package.json has no language with {path}"));
        let endings = Value::from_iter(patterns.iter().map(|it| it.trim_start_matches('*')));
        assert!(mode.get("extensions").is_none_or(|it| *it == endings), "{name} has {endings}");

        let fresh = text_of(&generate(&[], &["-g", name]), CONFIGURATION);
        if env::var_os("LANGYARD_UPDATE").is_some() {
            fs::write(extension.join(&path), &fresh).unwrap();
        }
        let stored = fs::read_to_string(extension.join(&path)).unwrap_or_default();
        assert!(stored.lines().eq(fresh.lines()), "{path} is stale: LANGYARD_UPDATE=1 rewrites it");
    }
}
