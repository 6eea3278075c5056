//! The data of the answers.

use std::sync::Arc;

use langyard::{Diagnostic, Source, Span};

use crate::Category;

/// A place in a file, or in one of the [built-in files](crate::built_in_files).
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

/// They come in order, and do not overlap.
#[derive(Clone, Copy, Debug)]
pub struct Highlight {
    pub span: Span,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Keyword,
    Comment,
    String,
    Number,
    Pattern,
    Operator,
    Name(Category),
}

/// Text that can be hidden behind its first line.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

#[derive(Clone, Debug)]
pub struct Hover {
    pub span: Span,
    pub code: String,
    /// In Markdown, as are all docs.
    pub doc: String,
}

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The part of a word that has been typed.
    pub typed: Span,
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub text: String,
    /// A keyword has none.
    pub category: Option<Category>,
    pub detail: String,
    pub doc: String,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub text: String,
    pub doc: String,
    /// Each with its place in `text`, and its doc.
    pub parameters: Vec<(Span, String)>,
    pub active: usize,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub category: Category,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

/// One place that names something.
#[derive(Clone, Debug)]
pub struct Reference {
    pub location: Location,
    pub is_declaration: bool,
}

/// Why something cannot be renamed.
pub type Refusal = String;

impl Location {
    pub(crate) fn new(source: &Arc<Source>, span: Span) -> Self {
        Self { source: source.clone(), span }
    }

    pub(crate) fn key(&self) -> (&str, Span) {
        (&self.source.name, self.span)
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.span.range()]
    }
}

impl Class {
    /// The name that editors' themes have for it.
    pub fn name(self) -> &'static str {
        use Category::*;
        match self {
            Self::Keyword => "keyword",
            Self::Comment => "comment",
            Self::String => "string",
            Self::Number => "number",
            Self::Pattern => "regexp",
            Self::Operator => "operator",
            Self::Name(Variable | Constant) => "variable",
            Self::Name(Parameter) => "parameter",
            Self::Name(Function) => "function",
            Self::Name(Method) => "method",
            Self::Name(Field) => "property",
            Self::Name(Class) => "class",
            Self::Name(Interface) => "interface",
            Self::Name(Structure) => "struct",
            Self::Name(Enum) => "enum",
            Self::Name(Variant) => "enumMember",
            Self::Name(Type) => "type",
            Self::Name(TypeParameter) => "typeParameter",
            Self::Name(Module) => "namespace",
        }
    }
}

/// What a diagnostic suggests for places of its own text.
pub fn fixes(diagnostic: &Diagnostic) -> impl Iterator<Item = (Span, &str)> {
    let labels = diagnostic.labels.iter().filter(|label| label.source.is_none());
    [(diagnostic.span, &diagnostic.suggestion)]
        .into_iter()
        .chain(labels.map(|label| (label.span, &label.suggestion)))
        .filter_map(|(span, suggestion)| Some((span, suggestion.as_deref()?)))
}

/// A cursor at either end of a word is on it.
pub(crate) fn touches(span: Span, offset: usize) -> bool {
    span.start <= offset && offset <= span.end
}
