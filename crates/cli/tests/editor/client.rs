//! An editor, as far as the tests need one. It counts positions in its own way.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub folder: PathBuf,
    pub capabilities: Value,
    /// By file, the text and the version.
    pub open: HashMap<String, (String, i32)>,
    /// What has come and has not been asked for.
    pub unread: Vec<Value>,
    server: Child,
    incoming: Receiver<Value>,
    encoding: &'static str,
    last_id: i32,
    _home: tempfile::TempDir,
}

impl Client {
    /// A server that has not been initialized.
    pub fn spawn(arguments: &[&str], files: &[(String, String)]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().canonicalize().unwrap().join("mes règles #1");
        std::fs::create_dir(&folder).unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.join(name), text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_langyard"));
        command
            .arg("lsp")
            .args(arguments)
            .current_dir(&folder)
            .env("XDG_CACHE_HOME", home.path().join("cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, incoming)) =
            (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            use std::io::{BufRead, Read};
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0
                && output.read_line(&mut header).is_ok()
            {
                let mut body =
                    vec![
                        0;
                        header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()
                    ];
                output.read_exact(&mut body).unwrap();
                _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let (capabilities, open, unread) = Default::default();
        Self {
            folder,
            capabilities,
            open,
            unread,
            server,
            incoming,
            encoding: "utf-16",
            last_id: 0,
            _home: home,
        }
    }

    pub fn start(encoding: &'static str, arguments: &[&str], files: &[(String, String)]) -> Self {
        let mut client = Self::spawn(arguments, files);
        let capabilities = json!({
            "general": { "positionEncodings": ["ebcdic", encoding] },
            "workspace": { "semanticTokens": { "refreshSupport": true } },
            "textDocument": {
                "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
                "publishDiagnostics": { "relatedInformation": true },
                "hover": { "contentFormat": ["plaintext"] },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": [] } },
                "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
            },
        });
        let params = json!({ "rootUri": client.uri(""), "capabilities": capabilities });
        client.capabilities = client.request("initialize", params)["result"]["capabilities"].take();
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        client.encoding = encoding;
        client.notify("initialized", json!({}));
        client
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, bodies: &[impl ToString]) {
        let frame = |body: String| format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.send_bytes(
            bodies.iter().map(|it| frame(it.to_string())).collect::<String>().as_bytes(),
        );
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&[json!({ "jsonrpc": "2.0", "method": method, "params": params })]);
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(&[json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })]);
        self.receive(|it| it["id"] == id && it.get("method").is_none())
    }

    /// A request about a place, with `more` among its parameters.
    pub fn ask(&mut self, method: &str, file: &str, offset: usize, mut more: Value) -> Value {
        let position = self.position(&self.open[file].0, offset);
        more["textDocument"] = json!({ "uri": self.uri(file) });
        (more["range"], more["positions"]) =
            (json!({ "start": position, "end": position }), json!([position]));
        more["position"] = position;
        self.request(&format!("textDocument/{method}"), more)
    }

    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index);
            }
            self.unread.push(self.incoming.recv_timeout(PATIENCE).expect("the server has stopped"));
        }
    }

    /// The next ones that are published for the file's present version.
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(file), self.open.get(file).map(|it| it.1));
        let message = self
            .receive(|it| it["params"]["uri"] == uri && it["params"]["version"] == json!(version));
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn open(&mut self, file: &str, text: &str) {
        self.open.insert(file.to_owned(), (text.to_owned(), 0));
        let document =
            json!({ "uri": self.uri(file), "languageId": "", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// One change after the other, in one message.
    pub fn edit(&mut self, file: &str, edits: &[(std::ops::Range<usize>, &str)]) {
        let (mut text, version) = self.open[file].clone();
        let mut changes = Vec::new();
        for (range, new) in edits {
            let [start, end] = [range.start, range.end].map(|it| self.position(&text, it));
            changes.push(json!({ "range": { "start": start, "end": end }, "text": new }));
            text.replace_range(range.clone(), new);
        }
        self.open.insert(file.to_owned(), (text, version + 1));
        let document = json!({ "uri": self.uri(file), "version": version + 1 });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub fn exit_status(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    pub fn uri(&self, file: &str) -> String {
        Url::from_file_path(self.folder.join(file)).unwrap().into()
    }

    /// What the tests call the file of a URI, and its text.
    pub fn file(&self, uri: &str) -> (String, String) {
        let path = Url::parse(uri).unwrap().to_file_path().unwrap();
        let built_in = || format!("(built in) {}", path.file_name().unwrap().display());
        let name = path
            .strip_prefix(&self.folder)
            .map_or_else(|_| built_in(), |it| it.display().to_string());
        let text = self
            .open
            .get(&name)
            .map_or_else(|| std::fs::read_to_string(&path).unwrap(), |it| it.0.clone());
        (name, text)
    }

    pub fn units(&self, text: &str) -> usize {
        match self.encoding {
            "utf-8" => text.len(),
            "utf-16" => text.encode_utf16().count(),
            _ => text.chars().count(),
        }
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        let before = text[..offset].replace("\r\n", "\n");
        let last = before.rsplit(['\n', '\r']).next().unwrap();
        json!({ "line": before.matches(['\n', '\r']).count(), "character": self.units(last) })
    }

    /// It must lie in the text.
    pub fn offset(&self, text: &str, position: &Value) -> usize {
        let breaks =
            text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let mut starts = [0].into_iter().chain(breaks.map(|(at, _)| at + 1));
        let start = starts.nth(position["line"].as_u64().unwrap() as usize).unwrap();
        let line = text[start..].split(['\n', '\r']).next().unwrap();
        let mut ends = (0..=line.len()).filter(|&end| line.is_char_boundary(end));
        start
            + ends
                .find(|&end| position["character"] == self.units(&line[..end]))
                .expect("it is no place")
    }

    pub fn span(&self, text: &str, range: &Value) -> std::ops::Range<usize> {
        self.offset(text, &range["start"])..self.offset(text, &range["end"])
    }

    /// Each semantic token's place and type.
    pub fn colours(&mut self, file: &str) -> Vec<(std::ops::Range<usize>, String)> {
        let data = self.ask("semanticTokens/full", file, 0, json!({}))["result"]["data"].take();
        let (numbers, mut line, mut start): (Vec<usize>, _, _) =
            (serde_json::from_value(data).unwrap(), 0, 0);
        let token = |token: &[usize]| {
            (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
            let at = |character| json!({ "line": line, "character": character });
            let class =
                &self.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3]];
            let range = json!({ "start": at(start), "end": at(start + token[2]) });
            (self.span(&self.open[file].0, &range), class.as_str().unwrap().to_owned())
        };
        numbers.chunks(5).map(token).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
