//! The messages of the protocol.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use serde::Deserialize;
use serde_json::{Value, json};

use super::lock;

#[derive(Deserialize)]
pub struct Request {
    seq: u64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

#[derive(Default)]
pub struct Client {
    /// The number of the last message that it has been sent.
    sent: Mutex<u64>,
    /// The arguments of `initialize`.
    introduction: OnceLock<Value>,
}

impl Request {
    /// Whatever else comes has no number to answer to.
    pub fn read(body: &[u8]) -> Option<Self> {
        serde_json::from_slice(body).ok()
    }
}

impl Client {
    pub fn introduce(&self, arguments: &Value) {
        _ = self.introduction.set(arguments.clone());
    }

    fn says(&self, key: &str) -> &Value {
        self.introduction.get().map_or(&Value::Null, |it| &it[key])
    }

    pub fn locale(&self) -> Option<String> {
        self.says("locale").as_str().map(str::to_owned)
    }

    /// By how much its lines and its columns are less than those that count from 1.
    pub fn shifts(&self) -> [usize; 2] {
        ["linesStartAt1", "columnsStartAt1"].map(|key| usize::from(self.says(key) == false))
    }

    pub fn respond(&self, request: &Request, outcome: Result<Value, String>) {
        let mut response = json!({ "type": "response", "request_seq": request.seq, "command": request.command, "success": outcome.is_ok() });
        let body = outcome.unwrap_or_else(|why| {
            response["message"] = why.as_str().into();
            json!({ "error": { "id": 1, "format": "{why}", "variables": { "why": why }, "showUser": request.command == "launch" } })
        });
        self.send(response, body);
    }

    pub fn event(&self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name }), body);
    }

    pub fn output(&self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": text }));
    }

    /// If the client has gone, the reader hears of it too, and ends the process.
    fn send(&self, mut message: Value, body: Value) {
        let mut sent = lock(&self.sent);
        *sent += 1;
        message["seq"] = (*sent).into();
        if !body.is_null() {
            message["body"] = body;
        }
        let (text, mut out) = (message.to_string(), io::stdout());
        _ = out
            .write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())
            .and_then(|()| out.flush());
    }
}

/// The same for all names of one file.
pub fn identity(name: &str) -> PathBuf {
    std::fs::canonicalize(name).unwrap_or_else(|_| name.into())
}
