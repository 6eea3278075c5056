//! From a keystroke to its diagnostics, through `langyard lsp`, beside one parse by tree-sitter.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::inputs::{self, Input};
use crate::measure::{heading, kilobytes, ratio, row, time};
use crate::outside::command;
use crate::{Outcome, python};

const LINES: usize = 5_000;
const EDITS: usize = 10_000;
const EDITS_FOR_EACH_PARSE: usize = 50;

pub fn run(python_files: &[Input]) -> Outcome {
    let mut joined = String::new();
    let is_plain = |it: &&Input| it.text.lines().count() < 500 && !it.text.contains("__future__");
    for input in python_files.iter().filter(is_plain) {
        joined.extend((joined.lines().count() < LINES).then_some(input.text.as_str()));
    }
    let columns = [
        "Language",
        "KB",
        "median",
        "99th percentile",
        "tree-sitter",
        "ratio",
        "MB after 1,000",
        "after 10,000",
    ];
    heading("From a keystroke to its diagnostics, ms", &columns);
    let cls = inputs::ledger("clsx", LINES)?;
    typing(
        ("CLS", "clsx"),
        &cls,
        ("export function", "print(report_1([Account_1(\"me\")], 2.5) + \"!\");"),
        &joined,
    )?;
    typing(("Python", "py"), &joined, ("def ", "total = sum(len(it) for it in [\"me\"])"), &joined)
}

/// Types a statement and takes it back, again and again, above the lines with a `heading`.
fn typing(
    (language, extension): (&str, &str),
    text: &str,
    (heading, typed): (&str, &str),
    peer_text: &str,
) -> Outcome {
    let folder = tempfile::tempdir()?;
    let uri = format!("file://{}/long.{extension}", folder.path().display());
    let (mut server, mut sitter) = (Server::start()?, python::tree_sitter()?);
    server
        .exchange(json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }))?;
    let document = json!({ "uri": uri, "languageId": "", "version": 0, "text": text });
    let opened = server.exchange(
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
    )?;
    let lines: Vec<usize> = text
        .lines()
        .enumerate()
        .filter(|(_, it)| it.starts_with(heading))
        .map(|(at, _)| at)
        .collect();
    let (keys, mut random) = (format!("\n{typed}"), fastrand::Rng::with_seed(1));
    let (mut own, mut peer, mut megabytes) = (Vec::new(), Vec::new(), Vec::new());
    while own.len() < EDITS {
        let line = lines[random.usize(..lines.len())];
        let at = |index: usize| json!({ "line": line, "character": index.saturating_sub(1) });
        let forward = (0..keys.len()).map(|index| (at(index), at(index), &keys[index..=index]));
        let back = (1..keys.len()).rev().map(|index| (at(index), at(index + 1), ""));
        let last = (at(0), json!({ "line": line + 1, "character": 0 }), "");
        let mut seen = Vec::new();
        for (start, end, new) in forward.chain(back).chain([last]) {
            let document = json!({ "uri": uri, "version": own.len() + 1 });
            let params = json!({ "textDocument": document, "contentChanges": [{ "range": { "start": start, "end": end }, "text": new }] });
            let message = json!({ "method": "textDocument/didChange", "params": params });
            own.push(time(|| seen.push(server.exchange(message))));
            if own.len() % EDITS_FOR_EACH_PARSE == 0 {
                peer.push(time(|| sitter.parse(peer_text, None)));
            }
            if [EDITS / 10, EDITS].contains(&own.len()) {
                megabytes.push(format!("{:.1}", kilobytes(server.0.id(), "VmRSS:") / 1e3));
            }
        }
        let is_clean = |it: &Outcome<Value>| {
            it.as_ref()
                .is_ok_and(|it| it["params"]["diagnostics"] == opened["params"]["diagnostics"])
        };
        if seen.iter().all(is_clean) || !seen.last().is_some_and(is_clean) {
            return Err("the diagnostics do not follow the text".into());
        }
    }
    let [median, worst, peer] = [(&own, 50), (&own, 99), (&peer, 50)].map(|(times, percent)| {
        let mut times = times.clone();
        times.sort_by(f64::total_cmp);
        times[times.len() * percent / 100]
    });
    let times = [median, worst, peer].map(|seconds| format!("{:.1}", seconds * 1e3));
    row(&[
        &[language.to_owned(), (text.len() / 1000).to_string()],
        &times[..],
        &[ratio(median, peer)],
        &megabytes,
    ]
    .concat());
    Ok(())
}

pub struct Server(Child, BufReader<ChildStdout>);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}

impl Server {
    pub fn start() -> Outcome<Self> {
        let mut child =
            command()?.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("it has no output")?);
        Ok(Self(child, output))
    }

    /// Sends a message, and returns the next that comes.
    pub fn exchange(&mut self, message: Value) -> Outcome<Value> {
        let (body, mut header) = (message.to_string(), String::new());
        let input = self.0.stdin.as_mut().ok_or("it has no input")?;
        input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        self.1.read_line(&mut header)?;
        self.1.read_line(&mut header)?;
        let mut body = vec![0; header.trim_start_matches("Content-Length:").trim().parse()?];
        self.1.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}
