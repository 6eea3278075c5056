//! The life cycle, and clients that misbehave.

use serde_json::{Value, json};

use crate::client::Client;

fn code(reply: &Value) -> i64 {
    reply["error"]["code"].as_i64().unwrap_or(0)
}

fn with_program(text: &str) -> Client {
    let mut client = Client::start("utf-16", &[], &[]);
    client.open("a.clsx", text);
    client.diagnostics("a.clsx");
    client
}

#[test]
fn requests_count_only_between_initialize_and_shutdown() {
    let mut client = Client::spawn(&[], &[]);
    assert_eq!(code(&client.request("workspace/symbol", json!({ "query": "" }))), -32002);
    let reply = client.request("initialize", json!({ "capabilities": {} }));
    assert_eq!(reply["result"]["capabilities"]["positionEncoding"], "utf-16");
    assert_eq!(code(&client.request("initialize", json!({ "capabilities": {} }))), -32600);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(code(&client.request("workspace/symbol", json!({ "query": "" }))), -32600);
    assert_eq!(client.exit_status(), Some(0));
    assert_eq!(Client::start("utf-8", &[], &[]).exit_status(), Some(1));
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_lives_on() {
    let mut client = with_program("var total = 1; print(total);");
    let deep = "[".repeat(100_000);
    let bodies = [
        ("{not json", Value::Null, -32700),
        (&deep, Value::Null, -32700),
        ("[1]", Value::Null, -32600),
        (r#"{"id": "a", "method": 5}"#, json!("a"), -32600),
        (r#"{"id": "b"}"#, json!("b"), -32600),
        (r#"{"id": 1.5, "method": "shutdown"}"#, json!(1.5), -32600),
        (r#"{"id": "c", "method": "no/such"}"#, json!("c"), -32601),
        (
            r#"{"id": "d", "method": "textDocument/hover", "params": {"position": 1}}"#,
            json!("d"),
            -32602,
        ),
    ];
    for (body, id, expected) in bodies {
        client.send(&[body]);
        assert_eq!(code(&client.receive(|it| it.get("id") == Some(&id))), expected, "{id}");
    }
    let frames: [&[u8]; 3] = [
        b"Content-Length: 2\r\n\r\n\xFF\xFE",
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n",
    ];
    for frame in frames {
        client.send_bytes(frame);
        assert_eq!(code(&client.receive(|it| it.get("id") == Some(&Value::Null))), -32700);
    }
    let change = json!([{ "range": { "start": { "line": -1 } }, "text": "" }]);
    let document = json!({ "uri": client.uri("a.clsx"), "version": 9 });
    client.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": change }),
    );
    client.receive(|it| it["method"] == "window/logMessage");
    let reply = client.ask("hover", "a.clsx", 5, json!({}));
    assert_eq!(reply["result"]["contents"]["value"], "variable total: Int");
}

#[test]
fn a_position_past_the_end_is_clamped() {
    let mut client = with_program("var total = 1;\r\nprint(total");
    let document = json!({ "uri": client.uri("a.clsx"), "version": 1 });
    for (line, character) in [(1, 999), (999, 0), (u32::MAX, u32::MAX)] {
        let position = json!({ "line": line, "character": character });
        let reply = client.request(
            "textDocument/hover",
            json!({ "textDocument": document, "position": position }),
        );
        assert_eq!(reply["result"]["range"]["start"], json!({ "line": 1, "character": 6 }));
    }
    let at = |line| json!({ "start": { "line": line, "character": 99 }, "end": { "line": line, "character": 999 } });
    let changes = json!([{ "range": at(50), "text": ", more);" }, { "range": at(0), "text": " var more = 2;" }]);
    client.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    client.open.get_mut("a.clsx").unwrap().1 = 1;
    assert_eq!(client.diagnostics("a.clsx"), [] as [Value; 0]);
}

#[test]
fn a_cancelled_request_says_so_and_the_next_is_answered() {
    let mut client = with_program(&"print([1, 2, 3].length);\n".repeat(20_000));
    let params = json!({ "textDocument": { "uri": client.uri("a.clsx") } });
    let request =
        |id| json!({ "id": id, "method": "textDocument/semanticTokens/full", "params": params });
    let cancel = |id| json!({ "method": "$/cancelRequest", "params": { "id": id } });
    // The first keeps the server busy while the rest is read.
    client.send(&[
        request("first"),
        request("second"),
        cancel("second"),
        cancel("unknown"),
        request("third"),
    ]);
    assert_eq!(
        ["first", "second", "third"].map(|id| code(&client.receive(|it| it["id"] == id))),
        [0, -32800, 0]
    );
}

#[test]
fn a_document_need_not_be_a_file() {
    let mut client = Client::start("utf-16", &["-g", "json"], &[]);
    let document = json!({ "uri": "untitled:Untitled-1", "languageId": "json", "version": 3, "text": "[1 2]" });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let published = client.receive(|it| it["params"]["uri"] == "untitled:Untitled-1");
    assert_eq!(published["params"]["diagnostics"][0]["range"]["start"]["character"], 3);
}

#[test]
fn a_client_that_can_watch_files_is_asked_to() {
    let mut client = Client::spawn(&[], &[]);
    let capabilities =
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    client.request("initialize", json!({ "capabilities": capabilities }));
    client.notify("initialized", json!({}));
    let asked = client.receive(|it| it["method"] == "client/registerCapability");
    assert_eq!(asked["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
}
