//! The debug adapter over stdio.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const FERN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/fern/fern.yard");
const COUNTING: &str = "function square(n) {
    var result = n * n;
    return result;
}

var seen = [];
for each k in ([1, 2, 3]) {
    seen.push(square(k));
}
print(seen);
print(square(seen));
";

struct Client {
    adapter: Child,
    output: BufReader<ChildStdout>,
    events: Vec<Value>,
    folder: tempfile::TempDir,
}

impl Client {
    fn launch(
        flags: &[&str],
        (name, text): (&str, &str),
        breakpoints: Value,
        locale: &str,
    ) -> (Self, Value) {
        let (folder, mut command) =
            (tempfile::tempdir().unwrap(), Command::new(env!("CARGO_BIN_EXE_langyard")));
        let mut adapter = command
            .arg("dap")
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, path) =
            (BufReader::new(adapter.stdout.take().unwrap()), folder.path().join(name));
        std::fs::write(&path, text).unwrap();
        let mut it = Self { adapter, output, events: Vec::new(), folder };
        it.ask("initialize", json!({ "adapterID": "test", "locale": locale }));
        it.event("initialized");
        it.ask("launch", json!({ "program": path }));
        let placed = it.ask(
            "setBreakpoints",
            json!({ "source": { "path": path }, "breakpoints": breakpoints }),
        );
        it.ask("configurationDone", json!({}));
        (it, placed["breakpoints"].clone())
    }

    fn read(&mut self) -> Value {
        serde_json::from_slice(&langyard_lsp::read_frame(&mut self.output).unwrap()).unwrap()
    }

    /// The body of the response, or the message of one that has failed.
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let text =
            json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments })
                .to_string();
        write!(
            self.adapter.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{text}",
            text.len()
        )
        .unwrap();
        loop {
            match self.read() {
                it if it["type"] == "event" => self.events.push(it),
                it => return it[if it["success"] == true { "body" } else { "message" }].clone(),
            }
        }
    }

    fn event(&mut self, name: &str) -> Value {
        while !self.events.iter().any(|it| it["event"] == name) {
            assert!(self.events.iter().all(|it| it["event"] != "terminated"), "{:?}", self.events);
            let next = self.read();
            self.events.push(next);
        }
        let place = self.events.iter().position(|it| it["event"] == name).unwrap();
        self.events.remove(place)["body"].clone()
    }

    /// As in `step: square:2 a.clsx:8`.
    fn stop(&mut self) -> String {
        let (stopped, stack) =
            (self.event("stopped"), self.ask("stackTrace", json!({ "threadId": 1 })));
        let frames = stack["stackFrames"].as_array().unwrap().iter();
        let frames = frames.map(|it| format!(" {}:{}", it["name"].as_str().unwrap(), it["line"]));
        format!("{}:{}", stopped["reason"].as_str().unwrap(), String::from_iter(frames))
    }

    fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": 1 }));
        self.stop()
    }

    fn variables(&mut self, owner: &Value) -> String {
        let all =
            self.ask("variables", json!({ "variablesReference": owner["variablesReference"] }));
        let shown = |it: &Value| {
            format!("{}={}", it["name"].as_str().unwrap(), it["value"].as_str().unwrap())
        };
        Vec::from_iter(all["variables"].as_array().unwrap().iter().map(shown)).join(" ")
    }

    fn scope(&mut self, frame: usize, index: usize) -> String {
        let scopes = self.ask("scopes", json!({ "frameId": frame }));
        self.variables(&scopes["scopes"][index])
    }

    fn evaluate(&mut self, frame: usize, expression: &str) -> Value {
        self.ask("evaluate", json!({ "expression": expression, "frameId": frame }))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.adapter.stdin.take());
        assert!(self.adapter.wait().unwrap().success() && self.folder.path().exists());
    }
}

#[test]
fn steps_by_the_statements_of_the_source() {
    let (mut it, placed) =
        Client::launch(&[], ("a.clsx", COUNTING), json!([{ "line": 5 }, { "line": 40 }]), "en");
    assert_eq!(
        (&placed[0], &placed[1]["verified"]),
        (&json!({ "verified": true, "line": 6 }), &json!(false))
    );
    assert_eq!(it.stop(), "breakpoint: a.clsx:6");
    let steps = ["next", "next", "next", "stepIn", "stepIn", "stepOut", "next"]
        .map(|command| it.go(command));
    assert_eq!(
        steps,
        [
            "a.clsx:7",
            "a.clsx:8",
            "a.clsx:8",
            "square:2 a.clsx:8",
            "square:3 a.clsx:8",
            "a.clsx:8",
            "a.clsx:10"
        ]
        .map(|it| format!("step: {it}"))
    );
}

#[test]
fn stops_on_a_condition_and_on_an_error_and_shows_the_values() {
    let (mut it, _) = Client::launch(
        &[],
        ("a.clsx", COUNTING),
        json!([{ "line": 3, "condition": "n == 3" }]),
        "es-MX",
    );
    assert_eq!(it.stop(), "breakpoint: square:3 a.clsx:8");
    assert_eq!(
        [it.scope(2, 0), it.scope(1, 0), it.scope(2, 1)],
        ["n=3 result=9", "k=3", "square=<function square> seen=[1, 4]"]
    );
    let list = it.evaluate(2, "[square(result), 'a']");
    assert_eq!(it.variables(&list), "0=81 1=\"a\"");
    assert_eq!(it.evaluate(1, "k / 0"), "división por cero");
    assert_eq!(it.evaluate(1, "while (true) {}"), "esto tarda demasiado en evaluarse");
    assert_eq!(it.go("continue"), "exception: square:2 a.clsx:11");
    assert_eq!(it.event("output")["output"], "[1, 4, 9]\n");
    assert_eq!(
        it.ask("exceptionInfo", json!({ "threadId": 1 }))["exceptionId"],
        "unsupported-operands"
    );
    assert_eq!(it.evaluate(2, "n")["result"], "[1, 4, 9]");
    it.ask("continue", json!({ "threadId": 1 }));
    assert_eq!(it.event("exited")["exitCode"], 1);
}

#[test]
fn pauses_an_endless_loop() {
    let (mut it, _) =
        Client::launch(&[], ("a.clsx", "print('on');\nwhile (true) {}"), json!([]), "en");
    it.event("output");
    assert_eq!(it.ask("stackTrace", json!({ "threadId": 1 })), "notStopped");
    assert_eq!(it.go("pause"), "pause: a.clsx:2");
}

#[test]
fn goes_through_equations_and_passes_over_the_prelude() {
    let program = "data Pair = Pair Int Int\nsize (Pair 0 b) = b\nsize (Pair a b) =\tmax a b\nprint (map size [Pair 0 1, Pair 2 3])\n";
    let (mut it, _) =
        Client::launch(&["-g", FERN], ("a.fern", program), json!([{ "line": 3 }]), "en");
    assert_eq!(it.stop(), "breakpoint: size:3 a.fern:4");
    assert_eq!(it.scope(2, 0), "argument 1=Pair(2, 3) a=2 b=3");
    assert_eq!(it.evaluate(2, "map (Pair a) [b]")["result"], "[Pair(2, 3)]");
    it.ask("stepIn", json!({ "threadId": 1 }));
    assert_eq!(it.event("output")["output"], "[1, 3]\n");
    assert_eq!(it.event("exited")["exitCode"], 0);
}
