//! The lines after which a grammar with `layout` wants more indentation.

use std::collections::BTreeSet;

use super::brackets::is_word;
use super::sketch::Sketch;

#[derive(Default)]
pub struct Headers {
    /// What such a line may end with, as `:`.
    endings: BTreeSet<String>,
    /// The keywords that begin those which end in no fixed text.
    beginnings: BTreeSet<String>,
}

#[derive(Clone, Copy)]
enum Side {
    First,
    Last,
}

impl Headers {
    pub fn read(&mut self, sketch: &Sketch) {
        for items in sketch.sequences() {
            let indents = |item: &Sketch| {
                let first = edge(std::slice::from_ref(item), Side::First);
                first.iter().any(|it| matches!(it, Sketch::Indent))
            };
            for line in items.split_inclusive(indents) {
                let Some((_, header)) = line.split_last().filter(|it| indents(it.0)) else {
                    continue;
                };
                let texts = |side| -> Option<Vec<String>> {
                    edge(header, side).iter().map(|it| it.text().map(str::to_owned)).collect()
                };
                // A closing bracket ends many other lines too.
                let is_telling =
                    |texts: &Vec<String>| !texts.iter().any(|it| it.ends_with([')', ']']));
                match texts(Side::Last).filter(is_telling) {
                    Some(endings) => self.endings.extend(endings),
                    None => self
                        .beginnings
                        .extend(texts(Side::First).into_iter().flatten().filter(|it| is_word(it))),
                }
            }
        }
    }

    /// A JavaScript regular expression for such a line, which may have a comment at its end.
    /// The `quotes` are single characters.
    pub fn pattern(&self, line_comment: Option<&str>, quotes: &[&str]) -> Option<String> {
        let any_of = |texts: &BTreeSet<String>| {
            let spellings: Vec<String> = texts.iter().map(|it| whole(it)).collect();
            (!texts.is_empty()).then(|| format!("(?:{})", spellings.join("|")))
        };
        let (code, comment) = match line_comment.map(whole) {
            Some(mark) => {
                // No text fits two of these, so matching takes linear time.
                let string = |quote| format!(r"|{quote}(?:\\.|[^\\{quote}])*{quote}");
                let strings: String = quotes.iter().map(string).collect();
                (
                    format!("(?:(?!{mark})[^{}]{strings})*", quotes.concat()),
                    format!("(?:{mark}.*)?"),
                )
            }
            None => (".*".to_owned(), String::new()),
        };
        let by_ending = any_of(&self.endings).map(|it| format!(r"^{code}{it}\s*{comment}$"));
        let by_beginning = any_of(&self.beginnings).map(|it| format!(r"^\s*{it}"));
        by_ending.into_iter().chain(by_beginning).reduce(|first, second| first + "|" + &second)
    }
}

/// The parts with which a sequence can begin, or end.
fn edge<'s, 'g>(items: &'s [Sketch<'g>], side: Side) -> Vec<&'s Sketch<'g>> {
    let mut found = Vec::new();
    gather_all(items, side, &mut found);
    found
}

/// Returns whether the items always take some text.
fn gather_all<'s, 'g>(
    items: &'s [Sketch<'g>],
    side: Side,
    found: &mut Vec<&'s Sketch<'g>>,
) -> bool {
    match side {
        Side::First => items.iter().any(|it| gather(it, side, found)),
        Side::Last => items.iter().rev().any(|it| gather(it, side, found)),
    }
}

fn gather<'s, 'g>(sketch: &'s Sketch<'g>, side: Side, found: &mut Vec<&'s Sketch<'g>>) -> bool {
    match sketch {
        Sketch::Seq(items) => gather_all(items, side, found),
        Sketch::Choice(branches) => {
            branches.iter().filter(|it| gather(it, side, found)).count() == branches.len()
        }
        Sketch::Repeat { body, min } => gather(body, side, found) && *min > 0,
        Sketch::Text(_) | Sketch::Prose | Sketch::Indent | Sketch::Other => {
            found.push(sketch);
            true
        }
    }
}

/// A pattern for the text, and for a word not as part of a longer one.
fn whole(text: &str) -> String {
    let escaped = regex_syntax::escape(text);
    if is_word(text) { format!(r"(?<!\w){escaped}(?!\w)") } else { escaped }
}
