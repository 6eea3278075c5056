//! The comments above a declaration, as its doc.

use std::collections::HashMap;
use std::fmt::Write;

use langyard::{Grammar, Span, internals};
use langyard_analysis::types::survey::{Meaning, Place};

use crate::Category;

/// Finds the comments of each file once.
pub struct Docs<'a> {
    grammar: &'a Grammar,
    comments: HashMap<String, Vec<Span>>,
}

#[derive(Default)]
pub struct Doc {
    /// All of it, in Markdown.
    pub text: String,
    /// What `@params` says of each.
    pub parameters: HashMap<String, String>,
}

impl<'a> Docs<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        Self { grammar, comments: HashMap::new() }
    }

    pub fn of(&mut self, meaning: &Meaning<'_>) -> Doc {
        match meaning.declared {
            Some(place) if meaning.category != Category::Parameter => self.at(place),
            _ => Doc { text: meaning.doc.to_owned(), ..Doc::default() },
        }
    }

    pub fn at(&mut self, Place { ast, declaration, .. }: Place<'_>) -> Doc {
        let (text, start) = (&ast.source().text, ast.span(declaration).start);
        let name = &ast.source().name;
        let comments = self.comments.entry(name.clone()).or_insert_with(|| {
            language_of(self.grammar, name)
                .parse(text)
                .comments()
                .map(|comment| comment.span())
                .collect()
        });
        read(internals::lines_above(text, comments, start))
    }
}

/// A prelude or a module may be in another language than the program.
fn language_of<'a>(own: &'a Grammar, name: &str) -> &'a Grammar {
    let bundled = Grammar::bundled_name_for(name).filter(|_| !own.is_for_file(name));
    let bundled = || bundled.and_then(Grammar::bundled).filter(|it| it.has_actions());
    internals::script_language(own, name).or_else(bundled).unwrap_or(own)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

/// Tags count across blank lines, up to the file's `@title`. Plain lines count only right above.
fn read(nearest_first: Vec<(&str, bool)>) -> Doc {
    let own = nearest_first.into_iter().take_while(|(line, _)| first_word(line).0 != "@title");
    let (tags, plain): (Vec<_>, Vec<_>) = own.partition(|(line, _)| line.starts_with('@'));
    let tags: Vec<(&str, &str)> = tags.into_iter().map(|(line, _)| first_word(line)).collect();
    let tag = |wanted: &str| tags.iter().find(|(tag, _)| *tag == wanted).map(|&(_, text)| text);
    let plain: Vec<&str> =
        plain.into_iter().rev().filter(|(_, is_apart)| !is_apart).map(|(line, _)| line).collect();
    let mut doc = Doc {
        text: tag("@description").map_or_else(|| plain.join("\n"), str::to_owned) + "\n",
        ..Doc::default()
    };
    for (name, text) in
        tags.iter().rev().filter(|(tag, _)| *tag == "@params").map(|(_, text)| first_word(text))
    {
        _ = write!(doc.text, "\n- `{name}`: {text}");
        doc.parameters.insert(name.to_owned(), text.to_owned());
    }
    for (name, heading) in
        [("@return", "Returns"), ("@version", "Version"), ("@deprecated", "Deprecated")]
    {
        doc.text.extend(tag(name).map(|text| format!("\n\n**{heading}:** {text}")));
    }
    Doc { text: doc.text.replace("\n\n\n", "\n\n").trim().to_owned(), ..doc }
}
