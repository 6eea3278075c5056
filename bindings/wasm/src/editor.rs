//! The editor's answers about one text.

use std::sync::Arc;

use langyard::{Error, Grammar, Host, Source, Span};
use langyard_bindings::{Offsets, Units, Wording};
use langyard_ide::{Category, Class, Highlight, Location, Symbol, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::abi::Reply;

const NAME: &str = "input";

/// A number is an index into the text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    Diagnostics,
    Highlights,
    Folds,
    Symbols,
    Completions(usize),
    Hover(usize),
    Signature(usize),
    Definition(usize),
    References(usize),
    Rename(usize, String),
}

struct Text<'a>(&'a str, Offsets);

pub fn answer(
    host: Host,
    grammar: Grammar,
    text: &str,
    question: Question,
) -> Result<Reply, Error> {
    let workspace = &mut Workspace::of_text(host, grammar, Arc::new(Source::new(NAME, text)));
    let own = Text::new(text);
    let at = |index| own.1.offset(text, index);
    let in_text = |it: &Location| it.source.name == NAME;
    Ok(Reply::of(&match question {
        Question::Highlights => return Ok(highlights(text, &workspace.highlights(NAME))),
        Question::Diagnostics => json!(Wording::problems(NAME, text, &workspace.diagnostics(NAME), Units::Utf16)),
        Question::Folds => {
            workspace.folds(NAME).iter().map(|it| own.placed(it.span, json!({ "isComment": it.is_comment }))).collect()
        }
        Question::Symbols => own.symbols(&workspace.symbols(NAME)),
        Question::Completions(index) => {
            let found = workspace.completions(NAME, at(index));
            let items = found.items.iter().map(|it| {
                json!({ "text": it.text, "kind": it.category.map_or("keyword", kind), "detail": it.detail, "doc": it.doc })
            });
            let typed = if found.items.is_empty() { Span::new(at(index), at(index)) } else { found.typed };
            own.placed(typed, json!({ "items": Value::from_iter(items) }))
        }
        Question::Hover(index) => {
            let found = workspace.hover(NAME, at(index));
            found.map(|it| own.placed(it.span, json!({ "code": it.code, "doc": it.doc }))).into()
        }
        Question::Signature(index) => (workspace.signature(NAME, at(index)))
            .map(|it| {
                let label = Text::new(&it.text);
                let parameters = it.parameters.iter().map(|(span, doc)| label.placed(*span, json!({ "doc": doc })));
                json!({ "text": it.text, "doc": it.doc, "parameters": Value::from_iter(parameters), "active": it.active })
            })
            .into(),
        Question::Definition(index) => {
            workspace.definition(NAME, at(index)).filter(in_text).map(|it| own.placed(it.span, json!({}))).into()
        }
        Question::References(index) => (workspace.references(NAME, at(index), false).iter())
            .filter(|it| in_text(&it.location))
            .map(|it| own.placed(it.location.span, json!({ "isDeclaration": it.is_declaration })))
            .collect(),
        Question::Rename(index, new) => {
            let places = workspace.rename(NAME, at(index), &new).map_err(Error::new)?;
            places.iter().map(|it| own.placed(it.span, json!({}))).collect()
        }
    }))
}

/// The names of the kinds, and three numbers for each highlight: its start, its end and its kind.
pub fn highlights(text: &str, all: &[Highlight]) -> Reply {
    let (own, mut names, mut numbers) = (Text::new(text), Vec::new(), Vec::new());
    for Highlight { span, class } in all {
        let kind = names.iter().position(|&it| it == class.name()).unwrap_or_else(|| {
            names.push(class.name());
            names.len() - 1
        });
        numbers.extend(
            [own.1.index(text, span.start), own.1.index(text, span.end), kind].map(|it| it as u32),
        );
    }
    Reply::of(&names).with(numbers)
}

fn kind(category: Category) -> &'static str {
    Class::Name(category).name()
}

impl<'a> Text<'a> {
    fn new(text: &'a str) -> Self {
        Self(text, Offsets::new(text, Units::Utf16))
    }

    fn placed(&self, span: Span, mut object: Value) -> Value {
        object["start"] = self.1.index(self.0, span.start).into();
        object["end"] = self.1.index(self.0, span.end).into();
        object
    }

    fn symbols(&self, all: &[Symbol]) -> Value {
        let symbol = |it: &Symbol| {
            let mut object = json!({ "name": it.name, "kind": kind(it.category) });
            object["children"] = self.symbols(&it.children);
            self.placed(it.span, object)
        };
        all.iter().map(symbol).collect()
    }
}
