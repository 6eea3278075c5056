//! Diagnostics, and the quick fixes that they suggest.

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, PublishDiagnosticsParams, TextEdit, Uri, WorkspaceEdit,
};
use langyard::Span;
use langyard_ide::{Location, fixes};

use crate::documents::is_built_in;
use crate::lines::Lines;
use crate::server::{Answer, Server};

/// Nobody reads more of one file, and editors slow down. Errors come before warnings.
const MOST_DIAGNOSTICS: usize = 1_000;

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

    fn findings(&mut self, uri: &Uri) -> Vec<langyard::Diagnostic> {
        let name =
            self.documents.open.get(uri).map(|it| it.name()).filter(|name| !is_built_in(name));
        let mut found = name.map(|name| self.workspace.diagnostics(name)).unwrap_or_default();
        if found.len() > MOST_DIAGNOSTICS {
            found.sort_by_key(|it| it.severity);
            found.truncate(MOST_DIAGNOSTICS);
        }
        found
    }

    fn diagnostic(&self, uri: &Uri, lines: &Lines, found: &langyard::Diagnostic) -> Diagnostic {
        let related = found.labels.iter().filter_map(|label| {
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
        let help = found.help.iter().map(|help| format!("\nhelp: {help}"));
        Diagnostic {
            range: lines.range(found.span),
            severity: Some(if found.is_error() {
                DiagnosticSeverity::Error
            } else {
                DiagnosticSeverity::Warning
            }),
            source: Some("langyard".to_owned()),
            message: (found.message.clone() + &help.collect::<String>()).into(),
            related_information: Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            ..Diagnostic::default()
        }
    }

    pub fn code_actions(&mut self, params: CodeActionParams) -> Answer<Vec<CodeAction>> {
        let uri = &params.text_document.uri;
        if params.context.only.is_some_and(|only| !only.contains(&CodeActionKind::QuickFix)) {
            return Ok(Vec::new());
        }
        let (found, mut actions) = (self.findings(uri), Vec::new());
        let lines = &self.document(uri)?.lines;
        let asked = lines.span(params.range);
        let is_asked = |span: Span| span.start <= asked.end && asked.start <= span.end;
        for diagnostic in &found {
            for (span, text) in
                fixes(diagnostic).filter(|&(span, _)| is_asked(span) || is_asked(diagnostic.span))
            {
                let edit = TextEdit { range: lines.range(span), new_text: text.to_owned() };
                actions.push(CodeAction {
                    title: format!("Change to `{text}`"),
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![self.diagnostic(uri, lines, diagnostic)]),
                    is_preferred: Some(true),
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
