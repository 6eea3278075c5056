//! The life cycle, and clients that misbehave.

use serde_json::{Value, json};

use super::client::Client;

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
fn an_edit_that_is_not_unicode_keeps_its_columns() {
    // The columns that are replaced, the text as JSON, and how far that moves what follows.
    let edits: [(_, _, &[u8], i64); 9] = [
        (7, 7, br"\ud83d", 1),
        (7, 7, br"\uDE00\ud83d", 2),
        (7, 7, br"\ud83d\ud83d\ude00", 3),
        (7, 7, br"\\\\ud83d", 7),
        (7, 7, b"\xE9\xE2\x82", 3),
        (8, 9, br"\ude01", 0),
        (7, 8, b"", -1),
        (8, 8, b"a", 1),
        (9, 8, b"", -1),
    ];
    for (start, end, text, shift) in edits {
        let mut client = with_program("print('😀', lost);");
        let at = |character| json!({ "line": 0, "character": character });
        let change = json!({ "range": { "start": at(start), "end": at(end) }, "text": "NEW" });
        let document = json!({ "uri": client.uri("a.clsx"), "version": 1 });
        let params = json!({ "textDocument": document, "contentChanges": [change] });
        let message = json!({ "method": "textDocument/didChange", "params": params }).to_string();
        let (before, after) = message.split_once("\"NEW\"").unwrap();
        let body = [before.as_bytes(), b"\"", text, b"\"", after.as_bytes()].concat();
        client.send_bytes(format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes());
        client.send_bytes(&body);
        client.open.get_mut("a.clsx").unwrap().1 = 1;
        let found = client.diagnostics("a.clsx");
        assert_eq!(found[0]["range"]["start"]["character"], 12 + shift, "{}", text.escape_ascii());
    }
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

#[test]
fn a_byte_order_mark_on_disk_is_no_column() {
    let saved = [("m.clsx".to_owned(), "\u{feff}export const one = 1;".to_owned())];
    let mut client = Client::start("utf-16", &[], &saved);
    client.open("a.clsx", "from 'm' import one;");
    let reply = client.ask("definition", "a.clsx", 17, json!({}));
    assert_eq!(reply["result"]["range"]["start"]["character"], 13);
}

#[cfg(unix)]
#[test]
fn a_file_can_be_open_twice_through_a_link() {
    let mut client = Client::start("utf-16", &[], &[("a.clsx".to_owned(), String::new())]);
    std::os::unix::fs::symlink("a.clsx", client.folder.join("b.clsx")).unwrap();
    let files = [("a.clsx", "one"), ("b.clsx", "other")];
    for (file, name) in files {
        client.open(file, &format!("var {name} = 1;"));
    }
    for (file, name) in files {
        let reply = client.ask("hover", file, 5, json!({}));
        assert_eq!(reply["result"]["contents"]["value"], format!("variable {name}: Int"));
    }
}
