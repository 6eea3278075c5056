//! The quick fixes that diagnostics suggest, as code actions or as commands.

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, ExecuteCommandParams, TextEdit, Uri,
    WorkspaceEdit,
};
use langyard::Span;
use langyard_ide::fixes;
use lsp_server::ErrorCode;
use serde_json::{Value, from_value, json};

use crate::documents::Document;
use crate::server::{Answer, Fault, Server};

/// Its arguments are a document, the version of it that the fix is for, and the edit.
pub const APPLY_FIX: &str = "langyard.applyFix";

impl Server<'_> {
    pub fn code_actions(&mut self, params: CodeActionParams) -> Answer<Value> {
        let uri = &params.text_document.uri;
        let actions = self.quick_fixes(&params)?;
        if self.client.takes_action_literals() {
            return Ok(json!(actions));
        }
        let version = self.document(uri)?.version;
        let command = |CodeAction { title, edit, .. }| json!({ "title": title, "command": APPLY_FIX, "arguments": [uri, version, edit] });
        let usable = actions.into_iter().filter(|_| self.client.takes_fixes_as_commands());
        Ok(usable.map(command).collect())
    }

    pub fn execute_command(&mut self, params: ExecuteCommandParams) -> Answer<()> {
        if params.command != APPLY_FIX || !self.client.takes_fixes_as_commands() {
            let why = format!("there is no command `{}`", params.command);
            return Err(Fault(ErrorCode::InvalidParams, why));
        }
        let (uri, version, edit): (Uri, i32, WorkspaceEdit) = from_value(json!(params.arguments))?;
        if self.document(&uri)?.version != version {
            let why = "the file has changed since the fix was offered".to_owned();
            return Err(Fault(ErrorCode::ContentModified, why));
        }
        let request = self.request("workspace/applyEdit", json!({ "edit": edit }));
        self.send(request).map_err(|why| Fault(ErrorCode::InternalError, why.to_string()))
    }

    fn quick_fixes(&mut self, params: &CodeActionParams) -> Answer<Vec<CodeAction>> {
        let uri = &params.text_document.uri;
        // The empty kind is above all others.
        let covers = |kind: &_| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty);
        if params.context.only.as_ref().is_some_and(|only| !only.iter().any(covers)) {
            return Ok(Vec::new());
        }
        // Editors ask at each move of the cursor, which should not cost a check.
        let fresh = self.due.contains(uri).then(|| self.findings(uri));
        let Document { lines, published, .. } = self.document(uri)?;
        let found = fresh.as_ref().or(published.as_ref().map(|(_, found)| found));
        let takes_preferred = self.client.can("/textDocument/codeAction/isPreferredSupport");
        let mut actions = Vec::new();
        let asked = lines.span(params.range);
        let is_asked = |span: Span| span.start <= asked.end && asked.start <= span.end;
        for diagnostic in found.into_iter().flatten() {
            for (span, text) in
                fixes(diagnostic).filter(|&(span, _)| is_asked(span) || is_asked(diagnostic.span))
            {
                let edit = TextEdit { range: lines.range(span), new_text: text.to_owned() };
                actions.push(CodeAction {
                    title: format!("Change to `{text}`"),
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![self.diagnostic(uri, lines, diagnostic)]),
                    is_preferred: takes_preferred.then_some(true),
                    edit: Some(WorkspaceEdit {
                        changes: Some([(uri.clone(), vec![edit])].into()),
                        ..WorkspaceEdit::default()
                    }),
                    ..CodeAction::default()
                });
            }
        }
        Ok(actions)
    }
}
