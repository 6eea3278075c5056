//! The npm packages, in Node. Without Node, this passes with a remark.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

#[test]
fn javascript_has_the_same_trees_and_errors() {
    let (folder, mut cases) = (tempfile::tempdir().unwrap(), Vec::new());
    for (index, case) in crate::cases::all().iter().enumerate() {
        let package = folder.path().join(index.to_string());
        fs::create_dir(&package).unwrap();
        for (name, text) in case.grammar.to_npm_package("case").unwrap() {
            fs::write(package.join(name), text).unwrap();
        }
        let outcome = |text: String| {
            let tree = case.grammar.parse(&text);
            let errors =
                Vec::from_iter(tree.errors().iter().map(|it| (it.span.start, &it.message)));
            json!({ "tree": crate::json(&tree), "errors": errors, "text": text })
        };
        cases.push(json!({ "source": case.grammar.text(), "texts": Value::from_iter(case.texts().into_iter().map(outcome)) }));
    }
    fs::write(folder.path().join("cases.json"), Value::from(cases).to_string()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/generated/javascript.js");
    let output =
        Command::new("node").arg(script).arg(folder.path()).output().expect("it needs Node");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
