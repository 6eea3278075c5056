//! Formatting. The grammar says how, so the editor's options for tabs do not count.

use gen_lsp_types::{
    DocumentFormattingParams, DocumentRangeFormattingParams, Range, TextEdit, Uri,
};

use crate::server::{Answer, Server};

impl Server<'_> {
    pub fn format(&mut self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        self.edits(&params.text_document.uri, None)
    }

    pub fn format_range(&mut self, params: DocumentRangeFormattingParams) -> Answer<Vec<TextEdit>> {
        self.edits(&params.text_document.uri, Some(params.range))
    }

    fn edits(&self, uri: &Uri, range: Option<Range>) -> Answer<Vec<TextEdit>> {
        let document = self.document(uri)?;
        let change =
            self.workspace.format(document.name(), range.map(|it| document.lines.span(it)));
        Ok(Vec::from_iter(
            change.map(|(span, new_text)| TextEdit { range: document.lines.range(span), new_text }),
        ))
    }
}
