//! What the client can do, and what the server offers it.

use serde_json::{Value, json};

use crate::fixes::APPLY_FIX;
use crate::lines::Encoding;
use crate::syntax::{TOKEN_MODIFIERS, TOKEN_TYPES};

/// The parameters of `initialize`. They are read by path, so that an odd value in a part that is
/// not needed keeps no client out.
#[derive(Default)]
pub struct Client(pub Value);

impl Client {
    fn capability(&self, path: &str) -> &Value {
        self.0["capabilities"].pointer(path).unwrap_or(&Value::Null)
    }

    pub fn can(&self, path: &str) -> bool {
        *self.capability(path) == true
    }

    /// `formats` is where it lists those that it takes, the best first.
    pub fn prefers_markdown(&self, formats: &str) -> bool {
        let mut listed = self.capability(formats).as_array().into_iter().flatten();
        listed.find(|&it| it == "markdown" || it == "plaintext").is_some_and(|it| it == "markdown")
    }

    /// One that lists its kinds of symbols or completions copes with any. Another knows only those
    /// of the protocol's first version.
    pub fn takes_all_kinds(&self, kinds: &str) -> bool {
        self.capability(kinds)["valueSet"].is_array()
    }

    pub fn takes_action_literals(&self) -> bool {
        self.capability("/textDocument/codeAction/codeActionLiteralSupport").is_object()
    }

    /// Whether a fix must be a command, which has the server ask for the edit.
    pub fn takes_fixes_as_commands(&self) -> bool {
        !self.takes_action_literals() && self.can("/workspace/applyEdit")
    }

    /// The first that it offers.
    pub fn encoding(&self) -> (&'static str, Encoding) {
        let mut offered =
            self.capability("/general/positionEncodings").as_array().into_iter().flatten();
        let known =
            offered.find_map(|offer| Encoding::ALL.into_iter().find(|(name, _)| offer == name));
        known.unwrap_or(("utf-16", Encoding::Utf16))
    }

    pub fn folders(&self) -> Vec<gen_lsp_types::Uri> {
        let listed = self.0["workspaceFolders"]
            .as_array()
            .map(|all| all.iter().map(|it| &it["uri"]).collect());
        let all: Vec<&Value> = listed.unwrap_or_else(|| vec![&self.0["rootUri"]]);
        all.into_iter().filter_map(|uri| uri.as_str()?.parse().ok()).collect()
    }

    pub fn offer(&self) -> Value {
        let rename = match self.can("/textDocument/rename/prepareSupport") {
            true => json!({ "prepareProvider": true }),
            false => json!(true),
        };
        let mut offer = json!({
            "serverInfo": { "name": "langyard", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding().0,
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "semanticTokensProvider": {
                    "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
                    "full": true,
                },
                "foldingRangeProvider": true,
                "selectionRangeProvider": true,
                "completionProvider": { "triggerCharacters": ["."] },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "documentFormattingProvider": true,
                "documentRangeFormattingProvider": true,
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": rename,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "codeActionProvider": self.takes_action_literals() || self.takes_fixes_as_commands(),
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        });
        // Only then, since two servers in one VS Code cannot have the same command.
        if self.takes_fixes_as_commands() {
            offer["capabilities"]["executeCommandProvider"] = json!({ "commands": [APPLY_FIX] });
        }
        offer
    }
}
