//! What the client can do, and what the server offers it.

use serde_json::{Value, json};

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

    pub fn lists(&self, path: &str, wanted: &str) -> bool {
        self.capability(path).as_array().is_some_and(|all| all.iter().any(|it| it == wanted))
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
        json!({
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
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": rename,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "codeActionProvider": true,
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }
}
