//! What any grammar gives, with no actions.

mod colours;
mod ranges;

use langyard::internals::{self, Next};
use langyard::{Grammar, Span};

use crate::{Completion, Completions};
pub use colours::highlights;
pub use ranges::{folds, selections};

const MAX_TOKEN_BYTES: usize = 40;

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a literal reads as a word or as a few, perhaps after a sign.
fn is_wordlike(text: &str) -> bool {
    let words =
        text.strip_prefix(|it: char| it.is_ascii_punctuation() && it != '_').unwrap_or(text);
    words.trim_start_matches('-').starts_with(|it: char| it.is_alphabetic() || it == '_')
        && words.chars().nth(1).is_some()
        && words.chars().all(|it| is_word_character(it) || " -.:".contains(it))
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
    let (typed, next) = longer_token(grammar, text, typed)
        .unwrap_or_else(|| (typed, internals::next_at(grammar, text, typed.start)));
    let keyword =
        |text| Completion { text, category: None, detail: String::new(), doc: String::new() };
    let items = next.spellings.into_iter().filter(|it| is_wordlike(it)).map(keyword).collect();
    (Completions { typed, items }, next.has_open_token)
}

/// The token that is being typed, if it began before the word, as `read-only` and `@note` do.
fn longer_token(grammar: &Grammar, text: &str, word: Span) -> Option<(Span, Next)> {
    let first = line_start(text, word.start)
        .max(text.ceil_char_boundary(word.start.saturating_sub(MAX_TOKEN_BYTES)));
    let spellings = internals::spellings(grammar);
    let starts = text[first..word.start]
        .char_indices()
        .map(|it| first + it.0)
        .filter(|&it| word_at(text, it).start == it);
    starts.map(|start| Span::new(start, word.end)).find_map(|span| {
        let typed = text[span.range()].to_lowercase();
        let goes_on = |it: &String| is_wordlike(it) && it.to_lowercase().starts_with(&typed);
        let is_name = internals::is_word(
            grammar,
            &[&text[span.range()], if word.is_empty() { "a" } else { "" }].concat(),
        );
        let next = (is_name || spellings.iter().any(goes_on))
            .then(|| internals::next_at(grammar, text, span.start))?;
        (is_name && next.has_open_token || next.spellings.iter().any(goes_on))
            .then_some((span, next))
    })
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

/// From the first line that differs to the last, so that the cursor and the marks elsewhere stay.
pub fn change(old: &str, new: &str) -> Option<(Span, String)> {
    let [olds, news] = [old, new].map(|it| it.split_inclusive('\n'));
    let start: usize =
        olds.zip(news).map_while(|(one, other)| (one == other).then_some(one.len())).sum();
    let [olds, news] = [old, new].map(|it| it[start..].split_inclusive('\n').rev());
    let rest: usize =
        olds.zip(news).map_while(|(one, other)| (one == other).then_some(one.len())).sum();
    (old != new)
        .then(|| (Span::new(start, old.len() - rest), new[start..new.len() - rest].to_owned()))
}
