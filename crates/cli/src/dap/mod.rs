//! `langyard dap`: the Debug Adapter Protocol.
//!
//! One thread reads requests, and answers those that a running program need not stop for. The program runs
//! on another. Whenever it has stopped, it answers the questions about its calls and its variables itself.

mod breakpoints;
mod launch;
mod stopped;
mod wire;

use std::io::{self, BufReader};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::args::DapArgs;
use crate::console::{Console, Failure, Status};
use breakpoints::Breakpoints;
use launch::Launch;
use wire::{Client, Request};

const THREAD: u32 = 1;
/// The filter for an error that the program does not catch.
const UNCAUGHT: &str = "uncaught";
/// The requests that only a stopped program can answer, with those that make it go on.
const OF_THE_STOPPED: [&str; 9] = [
    "stackTrace",
    "scopes",
    "variables",
    "evaluate",
    "exceptionInfo",
    "continue",
    "next",
    "stepIn",
    "stepOut",
];

/// What the two threads share.
struct Adapter {
    console: Console,
    grammar: Option<PathBuf>,
    client: Client,
    breakpoints: Mutex<Breakpoints>,
    passes_errors: AtomicBool,
    wants_pause: AtomicBool,
    /// The program sets it before it says that it has stopped, and the reader clears it as it hands on a step.
    is_stopped: AtomicBool,
    questions: Mutex<Receiver<Request>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn run(console: Console, args: &DapArgs) -> Result<Status, Failure> {
    let ((to_program, questions), mut input) = (mpsc::channel(), BufReader::new(io::stdin()));
    let (client, breakpoints, passes_errors, wants_pause, is_stopped) = Default::default();
    let (console, grammar, questions) =
        (console.brief(), args.grammar.clone(), Mutex::new(questions));
    let adapter = Arc::new(Adapter {
        console,
        grammar,
        client,
        breakpoints,
        passes_errors,
        wants_pause,
        is_stopped,
        questions,
    });
    let (mut launch, mut is_launched, mut is_configured) = (None, false, false);
    while let Ok(body) = langyard_lsp::read_frame(&mut input) {
        let Some(request) = Request::read(&body) else { continue };
        let (command, arguments) = (request.command.as_str(), &request.arguments);
        let outcome = match command {
            _ if OF_THE_STOPPED.contains(&command) && adapter.is_stopped.load(Relaxed) => {
                adapter.is_stopped.store(!stopped::goes_on(command), Relaxed);
                _ = to_program.send(request);
                continue;
            }
            _ if OF_THE_STOPPED.contains(&command) => Err("notStopped".to_owned()),
            "launch" if is_launched => Err("a program has been launched already".to_owned()),
            "launch" => Launch::new(&adapter, arguments)
                .map(|it| (launch, is_launched) = (Some(it), true))
                .map(|()| Value::Null),
            _ => adapter.answer(command, arguments),
        };
        adapter.client.respond(&request, outcome);
        match command {
            "initialize" => adapter.client.event("initialized", Value::Null),
            "configurationDone" => is_configured = true,
            "terminate" => adapter.client.event("terminated", json!({})),
            _ => {}
        }
        if matches!(command, "disconnect" | "terminate") {
            break;
        }
        if let Some(launch) = launch.take_if(|_| is_configured) {
            launch.start(adapter.clone())?;
        }
    }
    Ok(Status::Success)
}

impl Adapter {
    fn answer(&self, command: &str, arguments: &Value) -> Result<Value, String> {
        Ok(match command {
            "initialize" => {
                self.client.introduce(arguments);
                json!({
                    "supportsConfigurationDoneRequest": true,
                    "supportsConditionalBreakpoints": true,
                    "supportsEvaluateForHovers": true,
                    "supportsExceptionInfoRequest": true,
                    "supportsDelayedStackTraceLoading": true,
                    "exceptionBreakpointFilters": [{ "filter": UNCAUGHT, "label": "Uncaught errors", "default": true }],
                })
            }
            "setBreakpoints" => json!({ "breakpoints": self.set_breakpoints(arguments) }),
            "setExceptionBreakpoints" => {
                let stops = arguments["filters"]
                    .as_array()
                    .is_some_and(|all| all.contains(&UNCAUGHT.into()));
                self.passes_errors.store(!stops, Relaxed);
                Value::Null
            }
            "threads" => json!({ "threads": [{ "id": THREAD, "name": "program" }] }),
            "pause" => {
                self.wants_pause.store(!self.is_stopped.load(Relaxed), Relaxed);
                Value::Null
            }
            "configurationDone" | "disconnect" | "terminate" => Value::Null,
            _ => return Err(format!("`{command}` is not supported")),
        })
    }
}
