//! The notifications of changes, and whose diagnostics each makes due.

use std::sync::Arc;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, Range, Uri,
};
use langyard::{Notation, Source};
use langyard_ide::Workspace;
use lsp_server::{Message, Notification};
use serde_json::{Value, from_value, json};

use crate::documents::{Document, name_of};
use crate::lines::Lines;
use crate::server::{Answer, Server, not_open};

const WATCHED: &str = "workspace/didChangeWatchedFiles";

impl Server<'_> {
    /// Returns what the client is to be sent at once.
    pub fn change(&mut self, method: &str, params: Value) -> Answer<Option<Message>> {
        match method {
            "initialized" => return Ok(self.watch()),
            "textDocument/didOpen" => self.open(from_value(params)?),
            "textDocument/didChange" => self.edit(params)?,
            "textDocument/didClose" => return self.close(from_value(params)?).map(Some),
            "textDocument/didSave" => {
                // Not every client watches files, so this is the time to look at all of them.
                self.workspace.look_again();
                self.wordings.forget();
                self.review(|_, _| true);
            }
            "workspace/didChangeWorkspaceFolders" => self.change_folders(from_value(params)?),
            WATCHED => self.change_on_disk(from_value(params)?),
            _ => {}
        }
        Ok(None)
    }

    fn watch(&mut self) -> Option<Message> {
        // Which files are programs can change with each edit of a grammar.
        let options = json!({ "watchers": [{ "globPattern": "**/*" }] });
        let wanted = json!({ "id": WATCHED, "method": WATCHED, "registerOptions": options });
        let is_able = self.client.can("/workspace/didChangeWatchedFiles/dynamicRegistration");
        is_able.then(|| {
            self.request("client/registerCapability", json!({ "registrations": [wanted] }))
        })
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) {
        let opened = params.text_document;
        let source = Arc::new(Source::new(name_of(&opened.uri), opened.text));
        let lines = Lines::new(source, self.documents.encoding);
        let document = Document { version: opened.version, lines, published: None };
        self.documents.open.insert(opened.uri.clone(), document);
        self.edited(opened.uri);
    }

    fn edit(&mut self, params: Value) -> Answer<()> {
        // A change with a malformed range would pass for the whole text.
        for change in params["contentChanges"].as_array().into_iter().flatten() {
            from_value::<Option<Range>>(change["range"].clone())?;
        }
        let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
        let (uri, encoding) = (text_document.text_document_identifier.uri, self.documents.encoding);
        let document = self.documents.open.get_mut(&uri).ok_or_else(|| not_open(&uri))?;
        document.apply(content_changes, encoding);
        document.version = text_document.version;
        self.edited(uri);
        Ok(())
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) -> Answer<Message> {
        let uri = params.text_document.uri;
        let closed = self.documents.open.remove(&uri).ok_or_else(|| not_open(&uri))?;
        self.workspace.close(closed.name());
        self.review(|workspace, name| workspace.depends_on(name, closed.name()));
        let cleared = json!({ "uri": uri, "diagnostics": [] });
        Ok(Notification::new("textDocument/publishDiagnostics".to_owned(), cleared).into())
    }

    fn change_folders(
        &mut self,
        DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
    ) {
        let folders = self.workspace.folders();
        folders.retain(|folder| event.removed.iter().all(|it| *folder != name_of(&it.uri)));
        folders.extend(event.added.iter().map(|it| name_of(&it.uri).into()));
        self.review(|_, _| true);
    }

    fn change_on_disk(&mut self, params: DidChangeWatchedFilesParams) {
        let changed: Vec<String> = params.changes.iter().map(|it| name_of(&it.uri)).collect();
        self.workspace.look_again();
        self.wordings.forget();
        self.review(|workspace, name| {
            changed.iter().any(|it| workspace.depends_on_saved(name, it))
        });
    }

    fn edited(&mut self, uri: Uri) {
        let source = self.documents.open[&uri].lines.source.clone();
        self.workspace.set_text(source.clone());
        self.review(|workspace, name| {
            name != source.name && workspace.depends_on(name, &source.name)
        });
        self.due.retain(|other| *other != uri);
        self.due.push_front(uri);
    }

    fn review(&mut self, is_affected: impl Fn(&Workspace, &str) -> bool) {
        for (uri, document) in &self.documents.open {
            if is_affected(&self.workspace, document.name()) {
                self.are_colours_stale |= Notation::of_file(document.name()).is_none();
                if !self.due.contains(uri) {
                    self.due.push_back(uri.clone());
                }
            }
        }
    }
}
