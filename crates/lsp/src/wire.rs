//! Reads messages on a thread of its own, so that a cancellation arrives while its request runs.
//!
//! `lsp-server` has a reader, but that stops at the first malformed message, loses its id, and
//! allocates whatever length a header claims.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::{Value, json};

use crate::unicode::mend_json;

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: u64 = 1 << 10;

pub struct Inbox {
    pub messages: Receiver<Result<Message, Malformed>>,
    pending: Arc<Mutex<Pending>>,
}

pub struct Malformed {
    id: Value,
    code: ErrorCode,
    why: String,
}

#[derive(Default)]
struct Pending {
    /// Each request that has no answer yet, with whether it is cancelled.
    requests: HashMap<RequestId, bool>,
    running: Option<RequestId>,
    /// Whether that one is.
    flag: Arc<AtomicBool>,
}

impl Inbox {
    pub fn listen(mut input: impl BufRead + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let pending = Arc::<Mutex<Pending>>::default();
        let shared = pending.clone();
        std::thread::spawn(move || {
            while let Ok(body) = read_body(&mut input) {
                let message = body.and_then(|body| parse(&body));
                message.iter().for_each(|message| lock(&shared).note(message));
                if sender.send(message).is_err() {
                    return;
                }
            }
        });
        Self { messages, pending }
    }

    pub fn cancelled(&self) -> Arc<AtomicBool> {
        lock(&self.pending).flag.clone()
    }

    /// The outcome of `work`, unless the request is cancelled before that is ready.
    pub fn unless_cancelled<T>(&self, id: &RequestId, work: impl FnOnce() -> T) -> Option<T> {
        let mut pending = lock(&self.pending);
        let is_wanted = pending.requests.get(id) != Some(&true);
        pending.running = Some(id.clone());
        drop(pending);
        let outcome = is_wanted.then(work);
        let mut pending = lock(&self.pending);
        pending.running = None;
        pending.flag.store(false, Ordering::Relaxed);
        let is_cancelled = pending.requests.remove(id) == Some(true);
        outcome.filter(|_| !is_cancelled)
    }
}

impl Pending {
    fn note(&mut self, message: &Message) {
        match message {
            Message::Request(request) => _ = self.requests.insert(request.id.clone(), false),
            Message::Notification(it) if it.method == "$/cancelRequest" => {
                let Ok(id) = serde_json::from_value(it.params["id"].clone()) else { return };
                self.requests.get_mut(&id).into_iter().for_each(|it| *it = true);
                self.flag.fetch_or(self.running == Some(id), Ordering::Relaxed);
            }
            _ => {}
        }
    }
}

impl Malformed {
    fn new(code: ErrorCode, why: impl ToString) -> Self {
        Self { id: Value::Null, code, why: why.to_string() }
    }

    /// The id of a reply to it may be `null`, which no [`Message`] can have.
    pub fn reply(&self, output: &mut dyn Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.why });
        let reply = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{reply}", reply.len())?;
        output.flush()
    }
}

fn lock(pending: &Mutex<Pending>) -> MutexGuard<'_, Pending> {
    pending.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The body of the next message, for a protocol with the same headers. It is empty if those are wrong.
pub fn read_frame(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    read_body(input).map(Result::unwrap_or_default)
}

/// The outer error is the end of the input.
fn read_body(input: &mut impl BufRead) -> io::Result<Result<Vec<u8>, Malformed>> {
    let (mut length, mut bytes) = (None, Vec::new());
    loop {
        bytes.clear();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut bytes)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // After a message of the wrong length, the next header may begin in the middle of a line.
        match String::from_utf8_lossy(&bytes).to_ascii_lowercase().rsplit_once("content-length:") {
            Some((_, value)) => length = value.trim().parse::<u64>().ok(),
            None if bytes.trim_ascii().is_empty() => break,
            None => {}
        }
    }
    bytes.clear();
    Ok(match length {
        None => {
            Err(Malformed::new(ErrorCode::ParseError, "the header has no valid Content-Length"))
        }
        Some(length) if length > MAX_MESSAGE_BYTES => Err(Malformed::new(
            ErrorCode::ParseError,
            "the message is too large: the limit is 256 MiB",
        )),
        Some(length) => input.take(length).read_to_end(&mut bytes).map(|_| Ok(bytes))?,
    })
}

fn parse(body: &[u8]) -> Result<Message, Malformed> {
    let value: Value = serde_json::from_str(&mend_json(body))
        .map_err(|why| Malformed::new(ErrorCode::ParseError, why))?;
    let id = value.get("id").cloned();
    let message = match (value.get("method"), &id) {
        (Some(_), None) => serde_json::from_value(value).map(Message::Notification),
        (None, Some(_)) if value.get("result").or(value.get("error")).is_some() => {
            serde_json::from_value(value).map(Message::Response)
        }
        _ => serde_json::from_value(value).map(Message::Request),
    };
    let id = id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default();
    message.map_err(|why| Malformed { id, ..Malformed::new(ErrorCode::InvalidRequest, why) })
}
