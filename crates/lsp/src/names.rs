//! The requests about names.

use gen_lsp_types::{
    BaseSymbolInformation, Contents, DocumentHighlight, DocumentSymbol, DocumentSymbolParams,
    Documentation, Hover, Location, MarkupContent, MarkupKind, ParameterInformation,
    ParameterInformationLabel, Range, ReferenceParams, RenameParams, SignatureHelp,
    SignatureInformation, SymbolInformation, SymbolKind, TextDocumentPositionParams, TextEdit, Uri,
    WorkspaceEdit, WorkspaceSymbolParams,
};
use langyard_ide::{Category, Symbol};
use lsp_server::ErrorCode;
use serde_json::{Value, to_value};

use crate::lines::Lines;
use crate::server::{Answer, Fault, Server};

/// A search for symbols ends with the file in which it passes this many.
const MAX_SYMBOLS: usize = 2_000;

impl Server<'_> {
    /// `formats` is where the client lists those that it takes.
    pub fn documentation(&self, formats: &str, value: String) -> Option<Documentation> {
        (!value.is_empty()).then(|| match self.client.prefers_markdown(formats) {
            true => {
                Documentation::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value })
            }
            false => Documentation::String(value),
        })
    }

    pub fn hover(&mut self, params: TextDocumentPositionParams) -> Answer<Option<Hover>> {
        let (lines, name, offset) = self.place(&params)?;
        Ok(self.workspace.hover(name, offset).map(|langyard_ide::Hover { span, code, doc }| {
            let longest_run = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            let (kind, code) =
                match self.client.prefers_markdown("/textDocument/hover/contentFormat") {
                    true => (MarkupKind::Markdown, format!("{fence}\n{code}\n{fence}")),
                    false => (MarkupKind::PlainText, code),
                };
            let value = if doc.is_empty() { code } else { format!("{code}\n\n{doc}") };
            Hover {
                contents: Contents::MarkupContent(MarkupContent { kind, value }),
                range: Some(lines.range(span)),
            }
        }))
    }

    pub fn signature_help(
        &mut self,
        params: TextDocumentPositionParams,
    ) -> Answer<Option<SignatureHelp>> {
        let (_, name, offset) = self.place(&params)?;
        let Some(found) = self.workspace.signature(name, offset) else { return Ok(None) };
        let path = "/textDocument/signatureHelp/signatureInformation";
        let documentation = |doc| self.documentation(&format!("{path}/documentationFormat"), doc);
        let units =
            |end: usize| self.documents.encoding.units(&found.text.as_bytes()[..end]) as u32;
        let parameters = found.parameters.into_iter().map(|(span, doc)| ParameterInformation {
            label: match self.client.can(&format!("{path}/parameterInformation/labelOffsetSupport"))
            {
                true => ParameterInformationLabel::Tuple((units(span.start), units(span.end))),
                false => ParameterInformationLabel::String(found.text[span.range()].to_owned()),
            },
            documentation: documentation(doc),
        });
        let signature = SignatureInformation {
            parameters: Some(parameters.collect()),
            label: found.text,
            documentation: documentation(found.doc),
            active_parameter: None,
        };
        let active_parameter = Some((found.active as u32).into());
        Ok(Some(SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter,
        }))
    }

    pub fn definition(&mut self, params: TextDocumentPositionParams) -> Answer<Option<Location>> {
        let (_, name, offset) = self.place(&params)?;
        Ok(self.documents.locations(self.workspace.definition(name, offset).as_slice()).pop())
    }

    pub fn references(&mut self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let (_, name, offset) = self.place(&params.text_document_position_params)?;
        let found = self.workspace.references(name, offset, true).into_iter();
        let wanted = found.filter(|it| params.context.include_declaration || !it.is_declaration);
        Ok(self.documents.locations(&wanted.map(|it| it.location).collect::<Vec<_>>()))
    }

    pub fn occurrences(
        &mut self,
        params: TextDocumentPositionParams,
    ) -> Answer<Vec<DocumentHighlight>> {
        let (lines, name, offset) = self.place(&params)?;
        let found = self.workspace.references(name, offset, false).into_iter();
        Ok(found
            .map(|it| DocumentHighlight { range: lines.range(it.location.span), kind: None })
            .collect())
    }

    pub fn prepare_rename(&mut self, params: TextDocumentPositionParams) -> Answer<Range> {
        let (lines, name, offset) = self.place(&params)?;
        self.workspace.renamable(name, offset).map(|span| lines.range(span)).map_err(refused)
    }

    pub fn rename(&mut self, params: RenameParams) -> Answer<WorkspaceEdit> {
        let (_, name, offset) = self.place(&params.text_document_position_params)?;
        let places = self.workspace.rename(name, offset, &params.new_name).map_err(refused)?;
        let edit = |range| TextEdit { range, new_text: params.new_name.clone() };
        let by_file = self.documents.ranges(&places).into_iter();
        let changes = by_file.map(|(uri, ranges)| (uri, ranges.into_iter().map(edit).collect()));
        Ok(WorkspaceEdit { changes: Some(changes.collect()), ..WorkspaceEdit::default() })
    }

    pub fn document_symbols(&mut self, params: DocumentSymbolParams) -> Answer<Value> {
        let (uri, document) =
            (&params.text_document.uri, self.document(&params.text_document.uri)?);
        let (symbols, mut flat) = (self.workspace.symbols(document.name()), Vec::new());
        let all_kinds = self.client.takes_all_kinds("/textDocument/documentSymbol/symbolKind");
        if self.client.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
            return Ok(to_value(nested(&document.lines, symbols, all_kinds))?);
        }
        flatten(&symbols, None, &mut |symbol, container| {
            flat.push(information(uri, &document.lines, symbol, container, all_kinds))
        });
        Ok(to_value(flat)?)
    }

    pub fn workspace_symbols(
        &mut self,
        params: WorkspaceSymbolParams,
    ) -> Answer<Vec<SymbolInformation>> {
        let (query, mut found) = (params.query.to_lowercase(), Vec::new());
        // The protocol asks for a relaxed match, since the client ranks what it gets.
        let matches = |name: &str| {
            let mut letters = name.chars().flat_map(char::to_lowercase);
            query.chars().all(|wanted| letters.any(|it| it == wanted))
        };
        let all_kinds = self.client.takes_all_kinds("/workspace/symbol/symbolKind");
        self.workspace.all_symbols(|source, symbols| {
            let (uri, lines) = (
                self.documents.uri(&source.name),
                Lines::new(source.clone(), self.documents.encoding),
            );
            flatten(&symbols, None, &mut |symbol, container| {
                let uri = uri.as_ref().filter(|_| matches(&symbol.name));
                found.extend(uri.map(|uri| information(uri, &lines, symbol, container, all_kinds)));
            });
            found.len() < MAX_SYMBOLS
        });
        Ok(found)
    }
}

fn refused(why: String) -> Fault {
    Fault(ErrorCode::RequestFailed, why)
}

fn flatten(
    symbols: &[Symbol],
    container: Option<&str>,
    visit: &mut dyn FnMut(&Symbol, Option<&str>),
) {
    for symbol in symbols {
        visit(symbol, container);
        flatten(&symbol.children, Some(&symbol.name), visit);
    }
}

#[expect(deprecated, reason = "the field cannot be left out")]
fn information(
    uri: &Uri,
    lines: &Lines,
    symbol: &Symbol,
    container: Option<&str>,
    all_kinds: bool,
) -> SymbolInformation {
    SymbolInformation {
        location: Location { uri: uri.clone(), range: lines.range(symbol.span) },
        base_symbol_information: BaseSymbolInformation {
            name: symbol.name.clone(),
            kind: symbol_kind(symbol.category, all_kinds),
            tags: None,
            container_name: container.map(str::to_owned),
        },
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the field cannot be left out")]
fn nested(lines: &Lines, symbols: Vec<Symbol>, all_kinds: bool) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        kind: symbol_kind(symbol.category, all_kinds),
        range: lines.range(symbol.span),
        selection_range: lines.range(symbol.name_span),
        name: symbol.name,
        children: Some(nested(lines, symbol.children, all_kinds)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    symbols.into_iter().map(convert).collect()
}

fn symbol_kind(category: Category, all_kinds: bool) -> SymbolKind {
    match category {
        Category::Structure | Category::Type | Category::TypeParameter if !all_kinds => {
            SymbolKind::Class
        }
        Category::Variant if !all_kinds => SymbolKind::Constant,
        Category::Variable | Category::Parameter => SymbolKind::Variable,
        Category::Constant => SymbolKind::Constant,
        Category::Function => SymbolKind::Function,
        Category::Method => SymbolKind::Method,
        Category::Field => SymbolKind::Field,
        Category::Class => SymbolKind::Class,
        Category::Interface => SymbolKind::Interface,
        Category::Structure => SymbolKind::Struct,
        Category::Enum => SymbolKind::Enum,
        Category::Variant => SymbolKind::EnumMember,
        Category::Type | Category::TypeParameter => SymbolKind::TypeParameter,
        Category::Module => SymbolKind::Namespace,
    }
}
