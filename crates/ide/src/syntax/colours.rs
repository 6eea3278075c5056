//! Colours from syntax alone. A grammar says nothing of them, so they are told from how a token
//! looks, what its rule is called, and what stands beside it.

use std::collections::{BTreeSet, HashMap};

use langyard::{Grammar, Node, Span, Token, Tree, internals};

use super::{is_word_character, is_wordlike};
use crate::{Category, Class, Highlight};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Words in the names of rules.
const HINTS: [(Class, &[&str]); 3] = [
    (Class::Comment, &["comment"]),
    (Class::String, &["string", "str", "fstring", "char", "text", "template", "quoted"]),
    (Class::Number, &["number", "num", "int", "integer", "float", "decimal"]),
];

pub fn highlights(grammar: &Grammar, text: &str) -> Vec<Highlight> {
    let (tree, spellings) = (grammar.parse(text), internals::spellings(grammar));
    let mut hints = Hints::default();
    let tokens: Vec<Token<'_>> =
        tree.tokens().filter(|it| !it.is_skipped() || it.is_comment()).collect();
    // In other notations, a string or a number is a rule like any other, of many tokens.
    let wholes =
        if grammar.notation().info().is_foreign() { wholes(&tree, &mut hints) } else { Vec::new() };
    let keys: BTreeSet<Span> = tree.nodes().filter(is_key).map(|node| node.span()).collect();
    let (mut found, mut wholes) = (Vec::<Highlight>::new(), wholes.into_iter().peekable());
    for (index, token) in tokens.iter().enumerate() {
        let span = token.span();
        found.extend(std::iter::from_fn(|| wholes.next_if(|whole| whole.span.start < span.end)));
        if found.last().is_some_and(|last| last.span.end > span.start) {
            continue;
        }
        let beside = |index: usize| tokens.get(index).map_or("", Token::text);
        let class = match class_of(token, hints.of(token.kind()), &spellings) {
            Some(Class::String | Class::Name(_)) if keys.contains(&span) => {
                Some(Class::Name(Category::Field))
            }
            Some(Class::Name(_)) => {
                Some(Class::Name(match (beside(index.wrapping_sub(1)), beside(index + 1)) {
                    (".", "(") => Category::Method,
                    (".", _) => Category::Field,
                    (_, "(") => Category::Function,
                    _ => Category::Variable,
                }))
            }
            class => class,
        };
        found.extend(class.map(|class| Highlight { span, class }));
    }
    found
}

fn class_of(token: &Token<'_>, hint: Option<Class>, spellings: &BTreeSet<String>) -> Option<Class> {
    let (text, is_literal) = (token.text(), token.kind() == "literal");
    let unsigned = text.trim_start_matches(['+', '-', '.']);
    Some(match token.kind() {
        _ if token.is_comment() => Class::Comment,
        "error" => return None,
        "keyword" => Class::Keyword,
        _ if is_quoted(text) => Class::String,
        _ if !is_literal && let Some(hint) = hint => hint,
        _ if unsigned.starts_with(|it: char| it.is_ascii_digit()) => Class::Number,
        kind if is_wordlike(text) && (is_literal || is_spelt(text, kind, spellings)) => {
            Class::Keyword
        }
        _ if text.contains(char::is_alphabetic) || text.chars().all(is_word_character) => {
            if is_literal {
                Class::Keyword
            } else {
                Class::Name(Category::Variable)
            }
        }
        _ if text.contains(|it: char| it.is_whitespace() || "()[]{},;".contains(it))
            || text == "." =>
        {
            return None;
        }
        _ => Class::Operator,
    })
}

/// Whether it begins with a quote, or with a short prefix and one.
fn is_quoted(text: &str) -> bool {
    let after = text.trim_start_matches(char::is_alphabetic);
    let is_whole = after.len() > 1 && after.ends_with(QUOTES) || text.len() == after.len();
    text.len() - after.len() <= 2 && after.starts_with(QUOTES) && is_whole
}

/// Where a keyword has a token of its own, that may take it in any case.
fn is_spelt(text: &str, kind: &str, spellings: &BTreeSet<String>) -> bool {
    let is_own_token = kind.to_lowercase().trim_end_matches('_').ends_with(&text.to_lowercase());
    let in_any_case =
        || spellings.contains(&text.to_uppercase()) || spellings.contains(&text.to_lowercase());
    spellings.contains(text) && !is_name(kind) || is_own_token && in_any_case()
}

fn is_name(kind: &str) -> bool {
    ["name", "ident", "word", "key"].iter().any(|it| kind.to_lowercase().contains(it))
}

fn is_key(node: &Node<'_>) -> bool {
    node.field() == Some("key") || node.kind().rsplit('_').next() == Some("key")
}

/// The outermost nodes that are called and look like one string, number or comment.
fn wholes<'tree>(tree: &'tree Tree<'_>, hints: &mut Hints<'tree>) -> Vec<Highlight> {
    let mut found: Vec<Highlight> = Vec::new();
    for node in tree.root().descendants() {
        let (span, text) = (node.span(), node.text());
        let looks_so = |class: &Class| match class {
            Class::String => text.starts_with(QUOTES) && text.ends_with(QUOTES),
            Class::Number => text.len() < 100 && !text.contains(char::is_whitespace),
            _ => true,
        };
        if found.last().is_none_or(|last| last.span.end <= span.start) && !span.is_empty() {
            found.extend(
                hints.of(node.kind()).filter(looks_so).map(|class| Highlight { span, class }),
            );
        }
    }
    found
}

#[derive(Default)]
struct Hints<'tree>(HashMap<&'tree str, Option<Class>>);

impl<'tree> Hints<'tree> {
    fn of(&mut self, kind: &'tree str) -> Option<Class> {
        *self.0.entry(kind).or_insert_with(|| {
            let kind = kind.to_lowercase();
            let has = |words: &[&str]| kind.split('_').any(|word| words.contains(&word));
            HINTS.iter().find(|(_, words)| has(words)).map(|&(class, _)| class)
        })
    }
}
