//! A client gets only what it has said that it can take.

use serde_json::{Value, json};

use super::client::Client;

fn start(capabilities: Value, text: &str) -> Client {
    let mut client = Client::spawn(&[], &[]);
    let mut reply = client.request("initialize", json!({ "capabilities": capabilities }));
    client.capabilities = reply["result"]["capabilities"].take();
    client.open("a.clsx", text);
    client
}

fn with_fixes(capabilities: Value) -> (Client, Value) {
    let mut client = start(capabilities, "var total = 1; print(totl);");
    let mut reply =
        client.ask("codeAction", "a.clsx", 22, json!({ "context": { "diagnostics": [] } }));
    (client, reply["result"].take())
}

#[test]
fn without_literals_a_fix_is_a_command() {
    let (mut client, fixes) = with_fixes(json!({ "workspace": { "applyEdit": true } }));
    assert_eq!(
        client.capabilities["executeCommandProvider"]["commands"],
        json!([fixes[0]["command"]])
    );
    let command = json!({ "command": fixes[0]["command"], "arguments": fixes[0]["arguments"] });
    client.request("workspace/executeCommand", command.clone());
    let asked = client.receive(|it| it["method"] == "workspace/applyEdit");
    assert_eq!(asked["params"]["edit"]["changes"][client.uri("a.clsx")][0]["newText"], "total");

    client.edit("a.clsx", &[(0..0, " ")]);
    assert_eq!(client.request("workspace/executeCommand", command)["error"]["code"], -32801);
}

#[test]
fn a_client_that_can_apply_no_fix_is_offered_none() {
    let (client, fixes) = with_fixes(json!({}));
    assert_eq!((&client.capabilities["codeActionProvider"], fixes), (&json!(false), json!([])));
}

#[test]
fn a_fix_is_preferred_only_where_that_is_known() {
    for (is_known, expected) in [(true, json!(true)), (false, Value::Null)] {
        let actions = json!({ "codeActionLiteralSupport": {}, "isPreferredSupport": is_known });
        let (client, fixes) = with_fixes(json!({ "textDocument": { "codeAction": actions } }));
        assert_eq!((&fixes[0]["kind"], &fixes[0]["isPreferred"]), (&json!("quickfix"), &expected));
        assert_eq!(client.capabilities.get("executeCommandProvider"), None);
    }
}

#[test]
fn newer_kinds_need_a_list_of_kinds() {
    let text = "structure Size { width: Int }\nSi";
    for (kinds, expected) in [(json!({ "valueSet": [] }), [23, 23, 22]), (Value::Null, [5, 5, 7])] {
        let symbols = json!({ "symbolKind": kinds });
        let document =
            json!({ "documentSymbol": symbols, "completion": { "completionItemKind": kinds } });
        let mut client =
            start(json!({ "textDocument": document, "workspace": { "symbol": symbols } }), text);
        client.notify(
            "workspace/didChangeWorkspaceFolders",
            json!({ "event": { "added": [{ "uri": client.uri(""), "name": "" }], "removed": [] } }),
        );
        let replies = [
            client.ask("documentSymbol", "a.clsx", 0, json!({})),
            client.request("workspace/symbol", json!({ "query": "Size" })),
            client.ask("completion", "a.clsx", text.len(), json!({})),
        ];
        let kind = |reply: Value| {
            let mut all = reply["result"].as_array().unwrap().iter();
            all.find(|it| it["name"] == "Size" || it["label"] == "Size").unwrap()["kind"].clone()
        };
        assert_eq!(replies.map(kind), expected);
    }
}

#[test]
fn related_places_must_be_asked_for() {
    for is_wanted in [true, false] {
        let document = json!({ "publishDiagnostics": { "relatedInformation": is_wanted } });
        let mut client = start(json!({ "textDocument": document }), "");
        client.open("a.yard", "file = \"a\"; file = \"b\";");
        assert_eq!(client.diagnostics("a.yard")[0].get("relatedInformation").is_some(), is_wanted);
    }
}

#[test]
fn the_first_format_is_the_preferred_one() {
    for formats in [["plaintext", "markdown"], ["markdown", "plaintext"]] {
        let document = json!({ "hover": { "contentFormat": formats } });
        let mut client = start(json!({ "textDocument": document }), "var total = 1;");
        let reply = client.ask("hover", "a.clsx", 5, json!({}));
        assert_eq!(reply["result"]["contents"]["kind"], formats[0]);
    }
}
