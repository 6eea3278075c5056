//! The colours of a text, by the classes that the Language Server Protocol has for tokens.

use std::sync::LazyLock;

use indexmap::IndexSet;
use langyard::{Grammar, Span, Token, Tree};
use serde::Serialize;

use crate::grammar_files::File;
use crate::offsets::Offsets;

/// Finds the comments and the literals of a grammar in any notation.
static NOTATIONS: LazyLock<Grammar> = LazyLock::new(|| {
    let grammar = r##"
        text = (string | other)*;
        skip comment = ("//" | "# ") [^\n]*;
        token string = "\"" ([^"\\\n] | "\\" .)* "\"";
        token other = [a-zA-Z0-9_]+ | .;
    "##;
    Grammar::from_yard(grammar).expect("this grammar is sound")
});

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
        Self::of_input(&NOTATIONS.parse(&file.text), &Offsets::new(&file.text))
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
