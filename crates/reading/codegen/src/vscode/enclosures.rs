//! The marks that stand around running text, as in comments and strings.
//!
//! They are the shortest texts before and after a rule's first [`Sketch::Prose`]. That sees through
//! the many ways to write one comment: `"/*" [^*]* "*"+ ([^/*] [^*]* "*"+)* "/"` ends in `*/` too.

use super::sketch::Sketch;

const MAX_MARK_LENGTH: usize = 16;
const MAX_SPELLINGS: usize = 8;
/// How many parts with prose, such as the prefix of a string, may come before the opener.
const MAX_PREFIXES: usize = 2;

#[derive(Debug)]
pub struct Enclosure {
    pub opener: String,
    /// It is empty if the text runs on to the end of the line.
    pub closer: String,
}

pub fn of(sketch: &Sketch) -> Vec<Enclosure> {
    let mut found = Vec::new();
    search(sketch, &[String::new()], &[String::new()], &mut found);
    found
}

/// `before` and `after` are the texts that may stand around `sketch`.
fn search(sketch: &Sketch, before: &[String], after: &[String], found: &mut Vec<Enclosure>) {
    let is_open = |texts: &[String]| texts.iter().all(|it| !it.trim().is_empty());
    match sketch {
        Sketch::Prose | Sketch::Repeat { .. } if is_open(before) => {
            for opener in before.iter().filter(|_| has_prose(sketch)) {
                found.extend(after.iter().map(|closer| Enclosure {
                    opener: opener.trim().to_owned(),
                    closer: closer.trim().to_owned(),
                }));
            }
        }
        Sketch::Seq(items) => {
            let places = (0..items.len()).filter(|&place| has_prose(&items[place]));
            for place in places.take(MAX_PREFIXES + 1) {
                let before = joined(before, &shortest_of_all(&items[..place]));
                let after = joined(&shortest_of_all(&items[place + 1..]), after);
                search(&items[place], &before, &after, found);
                if is_open(&before) {
                    break;
                }
            }
        }
        _ => sketch.children().iter().for_each(|it| search(it, before, after, found)),
    }
}

fn has_prose(sketch: &Sketch) -> bool {
    sketch.parts().any(|it| matches!(it, Sketch::Prose))
}

/// The texts that match if nothing is repeated more than it must be.
fn shortest(sketch: &Sketch) -> Vec<String> {
    match sketch {
        Sketch::Text(text) if text.len() <= MAX_MARK_LENGTH => vec![text.to_string()],
        Sketch::Seq(items) => shortest_of_all(items),
        Sketch::Choice(branches) => {
            branches.iter().flat_map(shortest).take(MAX_SPELLINGS).collect()
        }
        Sketch::Repeat { min: 0, .. } => vec![String::new()],
        Sketch::Repeat { body, min } => {
            let (once, rounds) = (shortest(body), (*min as usize).min(MAX_MARK_LENGTH + 1));
            (0..rounds).fold(vec![String::new()], |texts, _| joined(&texts, &once))
        }
        Sketch::Text(_) | Sketch::Prose | Sketch::Indent | Sketch::Other => Vec::new(),
    }
}

fn shortest_of_all(items: &[Sketch]) -> Vec<String> {
    items.iter().fold(vec![String::new()], |texts, item| joined(&texts, &shortest(item)))
}

fn joined(firsts: &[String], seconds: &[String]) -> Vec<String> {
    let all = firsts.iter().flat_map(|first| seconds.iter().map(move |it| format!("{first}{it}")));
    all.filter(|it| it.len() <= MAX_MARK_LENGTH).take(MAX_SPELLINGS).collect()
}
