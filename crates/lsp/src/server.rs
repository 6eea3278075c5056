//! The loop, the life cycle, and which function takes which message.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::TryRecvError;

use gen_lsp_types::{TextDocumentPositionParams, Uri};
use langyard_ide::Workspace;
use langyard_messages::Wordings;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::client::Client;
use crate::documents::{Document, Documents, name_of};
use crate::lines::Lines;
use crate::wire::Inbox;

pub struct Server<'a> {
    pub workspace: Workspace,
    pub documents: Documents,
    pub client: Client,
    pub wordings: Wordings,
    output: &'a mut dyn Write,
    stage: Stage,
    /// The documents whose diagnostics are due, the most urgent first.
    pub due: VecDeque<Uri>,
    /// Whether a grammar has changed since the client was told to ask for colours again.
    pub are_colours_stale: bool,
    requests_sent: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    New,
    Running,
    ShutDown,
}

pub struct Fault(pub ErrorCode, pub String);

pub type Answer<T> = Result<T, Fault>;

impl From<serde_json::Error> for Fault {
    fn from(why: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, why.to_string())
    }
}

impl<'a> Server<'a> {
    pub fn new(workspace: Workspace, output: &'a mut dyn Write, locale: Option<String>) -> Self {
        let (documents, client, due) = Default::default();
        let stage = Stage::New;
        Self {
            workspace,
            documents,
            client,
            wordings: Wordings::new(locale, None),
            output,
            stage,
            due,
            are_colours_stale: false,
            requests_sent: 0,
        }
    }

    pub fn run(&mut self, inbox: &Inbox) -> io::Result<bool> {
        loop {
            let next = match inbox.messages.try_recv() {
                Err(TryRecvError::Empty) if self.catch_up()? => continue,
                Err(_) => inbox.messages.recv().ok(),
                Ok(next) => Some(next),
            };
            match next {
                Some(Err(malformed)) => malformed.reply(self.output)?,
                Some(Ok(Message::Request(Request { id, method, params }))) => {
                    let answer =
                        inbox.unless_cancelled(&id, || guarded(|| self.answer(&method, params)));
                    let cancelled =
                        || Err(Fault(ErrorCode::RequestCanceled, "it was cancelled".to_owned()));
                    self.send(match answer.unwrap_or_else(cancelled) {
                        Ok(result) => Response { id, response_result: Ok(result) },
                        Err(Fault(code, why)) => Response::new_err(id, code as i32, why),
                    })?;
                }
                Some(Ok(Message::Notification(notification))) if notification.method != "exit" => {
                    self.take(notification)?
                }
                Some(Ok(Message::Response(_))) => {}
                _ => return Ok(self.stage == Stage::ShutDown),
            }
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer<Value> {
        let refuse = |code, why: &str| Err(Fault(code, why.to_owned()));
        match (self.stage, method) {
            (Stage::New, "initialize") => return Ok(self.initialize(Client(params))),
            (Stage::New, _) => {
                return refuse(ErrorCode::ServerNotInitialized, "`initialize` must come first");
            }
            (Stage::ShutDown, _) => {
                return refuse(ErrorCode::InvalidRequest, "the server has been shut down");
            }
            (_, "initialize") => {
                return refuse(ErrorCode::InvalidRequest, "the server is initialized already");
            }
            _ => {}
        }
        match method {
            "shutdown" => {
                (self.stage, self.due) = (Stage::ShutDown, VecDeque::new());
                Ok(Value::Null)
            }
            "textDocument/codeAction" => self.call(params, Self::code_actions),
            "textDocument/completion" => self.call(params, Self::completions),
            "textDocument/definition" => self.call(params, Self::definition),
            "textDocument/documentHighlight" => self.call(params, Self::occurrences),
            "textDocument/documentSymbol" => self.call(params, Self::document_symbols),
            "textDocument/foldingRange" => self.call(params, Self::folding_ranges),
            "textDocument/formatting" => self.call(params, Self::format),
            "textDocument/rangeFormatting" => self.call(params, Self::format_range),
            "textDocument/hover" => self.call(params, Self::hover),
            "textDocument/prepareRename" => self.call(params, Self::prepare_rename),
            "textDocument/references" => self.call(params, Self::references),
            "textDocument/rename" => self.call(params, Self::rename),
            "textDocument/selectionRange" => self.call(params, Self::selection_ranges),
            "textDocument/semanticTokens/full" => self.call(params, Self::semantic_tokens),
            "textDocument/signatureHelp" => self.call(params, Self::signature_help),
            "workspace/executeCommand" => self.call(params, Self::execute_command),
            "workspace/symbol" => self.call(params, Self::workspace_symbols),
            _ => refuse(ErrorCode::MethodNotFound, &format!("there is no method `{method}`")),
        }
    }

    fn call<P: DeserializeOwned, R: Serialize>(
        &mut self,
        params: Value,
        handle: fn(&mut Self, P) -> Answer<R>,
    ) -> Answer<Value> {
        Ok(serde_json::to_value(handle(self, from_value(params)?)?)?)
    }

    fn initialize(&mut self, client: Client) -> Value {
        self.wordings.usual = client.0["locale"].as_str().map(str::to_owned);
        self.workspace.folders().extend(client.folders().iter().map(|uri| name_of(uri).into()));
        (self.documents.encoding, self.stage) = (client.encoding().1, Stage::Running);
        self.client = client;
        self.client.offer()
    }

    fn take(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.stage != Stage::Running {
            return Ok(());
        }
        match guarded(|| self.change(&method, params)) {
            Ok(message) => message.map_or(Ok(()), |message| self.send(message)),
            Err(Fault(_, why)) => self.log(format!("{method} is ignored: {why}")),
        }
    }

    /// Does one piece of the work that is due, and returns whether there was any.
    fn catch_up(&mut self) -> io::Result<bool> {
        if let Some(uri) = self.due.pop_front() {
            match guarded(|| Ok(self.check(&uri))) {
                Ok(None) => {}
                Ok(Some(params)) => self.send(Notification::new(
                    "textDocument/publishDiagnostics".to_owned(),
                    params,
                ))?,
                Err(Fault(_, why)) => self.log(format!("{uri} cannot be checked: {why}"))?,
            }
            return Ok(true);
        }
        if std::mem::take(&mut self.are_colours_stale)
            && self.client.can("/workspace/semanticTokens/refreshSupport")
        {
            let request = self.request("workspace/semanticTokens/refresh", Value::Null);
            self.send(request)?;
        }
        Ok(false)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Message {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        Request::new(self.requests_sent.into(), method.to_owned(), params).into()
    }

    fn log(&mut self, message: String) -> io::Result<()> {
        self.send(Notification::new(
            "window/logMessage".to_owned(),
            json!({ "type": 1, "message": message }),
        ))
    }

    pub fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }

    pub fn document(&self, uri: &Uri) -> Answer<&Document> {
        let document = self.documents.open.get(uri).ok_or_else(|| not_open(uri))?;
        // Through a link, one file can be open twice, with two texts.
        self.workspace.set_text(document.lines.source.clone());
        Ok(document)
    }

    /// The document, its name and the offset.
    pub fn place(&self, params: &TextDocumentPositionParams) -> Answer<(&Lines, &str, usize)> {
        let document = self.document(&params.text_document.uri)?;
        Ok((&document.lines, document.name(), document.lines.offset(params.position)))
    }
}

pub fn not_open(uri: &Uri) -> Fault {
    Fault(ErrorCode::InvalidParams, format!("{uri} is not open"))
}

/// A fault of the server costs one answer, and not the editing session.
fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    let fault = |_| {
        Err(Fault(ErrorCode::InternalError, "langyard has a bug: see the server's log".to_owned()))
    };
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault)
}
