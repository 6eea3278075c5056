//! Diagnostics.

use gen_lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Uri,
};
use langyard_ide::Location;

use crate::documents::is_built_in;
use crate::lines::Lines;
use crate::server::Server;

/// Nobody reads more of one file, and editors slow down. Errors come before warnings.
const MAX_DIAGNOSTICS: usize = 1_000;

impl Server<'_> {
    /// What there is to publish, unless the client has it already.
    pub fn check(&mut self, uri: &Uri) -> Option<PublishDiagnosticsParams> {
        let (found, document) = (self.findings(uri), self.documents.open.get_mut(uri)?);
        let latest = Some((document.version, found));
        if document.published == latest {
            return None;
        }
        document.published = latest;
        let document = self.documents.open.get(uri)?;
        let (version, found) = document.published.as_ref()?;
        let diagnostics =
            found.iter().map(|it| self.diagnostic(uri, &document.lines, it)).collect();
        Some(PublishDiagnosticsParams { uri: uri.clone(), version: Some(*version), diagnostics })
    }

    pub fn findings(&mut self, uri: &Uri) -> Vec<langyard::Diagnostic> {
        let name = self.document(uri).ok().map(|it| it.name().to_owned());
        let name = name.filter(|name| !is_built_in(name));
        let mut found = name.map(|name| self.workspace.diagnostics(&name)).unwrap_or_default();
        if found.len() > MAX_DIAGNOSTICS {
            found.sort_by_key(|it| it.severity);
            found.truncate(MAX_DIAGNOSTICS);
        }
        found
    }

    pub fn diagnostic(&self, uri: &Uri, lines: &Lines, found: &langyard::Diagnostic) -> Diagnostic {
        let name = self.document(uri).map_or("", |it| it.name());
        let wording = self.wordings.for_file(name, |why| eprintln!("warning: {why}"));
        let found = &wording.diagnostic(found);
        let takes_labels = self.client.can("/textDocument/publishDiagnostics/relatedInformation");
        let related = found.labels.iter().filter(|_| takes_labels).filter_map(|label| {
            let location = match label.source.clone() {
                Some(source) => {
                    self.documents.locations(&[Location { source, span: label.span }]).pop()?
                }
                None => {
                    gen_lsp_types::Location { uri: uri.clone(), range: lines.range(label.span) }
                }
            };
            Some(DiagnosticRelatedInformation { location, message: label.message.clone() })
        });
        let help = found.help.iter().map(|help| format!("\n{}: {help}", wording.phrase("help")));
        Diagnostic {
            range: lines.range(found.span),
            severity: Some(if found.is_error() {
                DiagnosticSeverity::Error
            } else {
                DiagnosticSeverity::Warning
            }),
            code: found.code.as_deref().map(|it| it.to_owned().into()),
            source: Some("langyard".to_owned()),
            message: (found.message.clone() + &help.collect::<String>()).into(),
            related_information: Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            ..Diagnostic::default()
        }
    }
}
