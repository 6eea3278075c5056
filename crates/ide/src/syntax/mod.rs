//! What any grammar gives, with no actions.

mod colours;
mod ranges;

use langyard::{Grammar, Span, internals};

use crate::{Completion, Completions};
pub use colours::highlights;
pub use ranges::{folds, selections};

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a literal reads as a word, or as a few.
fn is_wordlike(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && text.chars().nth(1).is_some()
        && text.chars().all(|it| is_word_character(it) || " -".contains(it))
}

/// The letters and digits on both sides of an offset.
pub fn word_at(text: &str, offset: usize) -> Span {
    let (before, after) = text.split_at(offset);
    let end = text.len() - after.trim_start_matches(is_word_character).len();
    Span::new(before.trim_end_matches(is_word_character).len(), end)
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |at| offset + at)
}

/// The keywords that fit in place of the word at `offset`, and whether a name may.
pub fn keywords(grammar: &Grammar, text: &str, offset: usize) -> (Completions, bool) {
    let typed = Span::new(word_at(text, offset).start, offset);
    if is_in_number(text, typed) {
        return (Completions { typed, items: Vec::new() }, false);
    }
    let next = internals::next_at(grammar, text, typed.start);
    let keyword =
        |text| Completion { text, category: None, detail: String::new(), doc: String::new() };
    let items = next.spellings.into_iter().filter(|it| is_wordlike(it)).map(keyword).collect();
    (Completions { typed, items }, next.has_open_token)
}

/// The point after a whole number counts, or else typing `1.5` would open a menu of members.
fn is_in_number(text: &str, typed: Span) -> bool {
    let has_digit_at = |start: usize| text[start..].starts_with(|it: char| it.is_ascii_digit());
    if !typed.is_empty() {
        return has_digit_at(typed.start);
    }
    text[..typed.start].strip_suffix('.').is_some_and(|before| {
        let start = word_at(text, before.len()).start;
        has_digit_at(start) && !text[..start].ends_with('.')
    })
}
