//! The colours of a text, by the classes that the Language Server Protocol has for tokens.

use indexmap::IndexSet;
use langyard::{Grammar, Span, Token, Tree};
use serde::Serialize;

use crate::grammar_files::File;
use crate::offsets::Offsets;

/// Spans in the order of the text, by column.
#[derive(Default, Serialize)]
pub struct Colours {
    /// What `class` holds indices of.
    names: IndexSet<&'static str>,
    class: Vec<u8>,
    from: Vec<u32>,
    to: Vec<u32>,
}

impl Colours {
    pub fn of_input(tree: &Tree<'_>, offsets: &Offsets) -> Self {
        Self::new(tree.tokens().filter_map(|it| Some((it.span(), class_of(&it)?))), offsets)
    }

    pub fn of_grammar(file: &File) -> Self {
        let lexer = Grammar::from_yard(
            r##"
            text = (comment | string | name | other)*;
            token comment = "//" [^\n]*;
            token string = "\"" ([^"\\\n] | "\\" .)* "\"";
            token name = [a-zA-Z_]+;
            token other = .;
        "##,
        )
        .unwrap();
        Self::of_input(&lexer.parse(&file.text), &Offsets::new(&file.text))
    }

    fn new(spans: impl Iterator<Item = (Span, &'static str)>, offsets: &Offsets) -> Self {
        let mut colours = Self::default();
        for (span, class) in spans {
            let [from, to] = offsets.of(span);
            colours.class.push(colours.names.insert_full(class).0 as u8);
            colours.from.push(from);
            colours.to.push(to);
        }
        colours
    }
}

fn class_of(token: &Token<'_>) -> Option<&'static str> {
    match token.text().chars().next()? {
        _ if token.is_comment() => Some("comment"),
        _ if token.kind() == "keyword" => Some("keyword"),
        '"' | '\'' => Some("string"),
        '0'..='9' => Some("number"),
        _ => None,
    }
}
