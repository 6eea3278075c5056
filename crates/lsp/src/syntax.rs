//! The requests that any grammar can answer.

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, FoldingRange, FoldingRangeKind,
    FoldingRangeParams, Position, Range, SelectionRange, SelectionRangeParams, SemanticToken,
    SemanticTokens, SemanticTokensParams, TextDocumentPositionParams, TextEdit,
};
use langyard::Span;
use langyard_ide::{Category, Class, Completion, Fold, Highlight};

use crate::server::{Answer, Server};

pub const TOKEN_TYPES: [&str; 19] = [
    "keyword",
    "comment",
    "string",
    "number",
    "regexp",
    "operator",
    "variable",
    "parameter",
    "function",
    "method",
    "property",
    "class",
    "interface",
    "struct",
    "enum",
    "enumMember",
    "type",
    "typeParameter",
    "namespace",
];

pub const TOKEN_MODIFIERS: [&str; 1] = ["readonly"];

impl Server<'_> {
    pub fn semantic_tokens(&mut self, params: SemanticTokensParams) -> Answer<SemanticTokens> {
        let document = self.document(&params.text_document.uri)?;
        let (lines, mut data, mut last) = (&document.lines, Vec::new(), Position::default());
        for Highlight { span, class } in self.workspace.highlights(document.name()) {
            let token_type =
                TOKEN_TYPES.iter().position(|&it| it == class.name()).unwrap_or_default() as u32;
            let whole = lines.range(span);
            // Few clients take a token that runs over lines.
            for line in (whole.start.line..=whole.end.line).map(|line| lines.line(line as usize)) {
                let Range { start, end } = match whole.start.line == whole.end.line {
                    true => whole,
                    false => lines.range(Span::new(
                        span.start.clamp(line.start, line.end),
                        span.end.min(line.end),
                    )),
                };
                if start.character < end.character {
                    data.push(SemanticToken {
                        delta_line: start.line - last.line,
                        delta_start: start.character
                            - if start.line == last.line { last.character } else { 0 },
                        length: end.character - start.character,
                        token_type,
                        token_modifiers_bitset: u32::from(class == Class::Name(Category::Constant)),
                    });
                    last = start;
                }
            }
        }
        Ok(SemanticTokens { result_id: None, data })
    }

    pub fn folding_ranges(&mut self, params: FoldingRangeParams) -> Answer<Vec<FoldingRange>> {
        let document = self.document(&params.text_document.uri)?;
        let range = |Fold { span, is_comment }| FoldingRange {
            start_line: document.lines.position(span.start).line,
            end_line: document.lines.position(span.end).line,
            kind: is_comment.then_some(FoldingRangeKind::Comment),
            ..FoldingRange::default()
        };
        Ok(self.workspace.folds(document.name()).into_iter().map(range).collect())
    }

    pub fn selection_ranges(
        &mut self,
        params: SelectionRangeParams,
    ) -> Answer<Vec<SelectionRange>> {
        let document = self.document(&params.text_document.uri)?;
        let offsets: Vec<usize> =
            params.positions.iter().map(|&it| document.lines.offset(it)).collect();
        let nest = |(spans, &offset): (Vec<Span>, &usize)| {
            let inside = |parent: Option<SelectionRange>, span| {
                Some(SelectionRange {
                    range: document.lines.range(span),
                    parent: parent.map(Box::new),
                })
            };
            spans
                .into_iter()
                .rev()
                .fold(None, inside)
                .or_else(|| inside(None, Span::new(offset, offset)))
        };
        Ok(self
            .workspace
            .selections(document.name(), &offsets)
            .into_iter()
            .zip(&offsets)
            .filter_map(nest)
            .collect())
    }

    pub fn completions(
        &mut self,
        params: TextDocumentPositionParams,
    ) -> Answer<Vec<CompletionItem>> {
        let (lines, name, offset) = self.place(&params)?;
        let found = self.workspace.completions(name, offset);
        let range = lines.range(found.typed);
        let all_kinds = self.client.takes_all_kinds("/textDocument/completion/completionItemKind");
        let item = |Completion { text, category, detail, doc }| CompletionItem {
            kind: Some(
                category.map_or(CompletionItemKind::Keyword, |it| completion_kind(it, all_kinds)),
            ),
            detail: Some(detail).filter(|it| !it.is_empty()),
            documentation: self
                .documentation("/textDocument/completion/completionItem/documentationFormat", doc),
            text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit {
                range,
                new_text: text.clone(),
            })),
            label: text,
            ..CompletionItem::default()
        };
        Ok(found.items.into_iter().map(item).collect())
    }
}

fn completion_kind(category: Category, all_kinds: bool) -> CompletionItemKind {
    match category {
        Category::Constant | Category::Variant if !all_kinds => CompletionItemKind::Value,
        Category::Structure | Category::TypeParameter if !all_kinds => CompletionItemKind::Class,
        Category::Variable | Category::Parameter => CompletionItemKind::Variable,
        Category::Constant => CompletionItemKind::Constant,
        Category::Function => CompletionItemKind::Function,
        Category::Method => CompletionItemKind::Method,
        Category::Field => CompletionItemKind::Field,
        Category::Class | Category::Type => CompletionItemKind::Class,
        Category::Interface => CompletionItemKind::Interface,
        Category::Structure => CompletionItemKind::Struct,
        Category::Enum => CompletionItemKind::Enum,
        Category::Variant => CompletionItemKind::EnumMember,
        Category::TypeParameter => CompletionItemKind::TypeParameter,
        Category::Module => CompletionItemKind::Module,
    }
}
