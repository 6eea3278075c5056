//! Which brackets are open at an error, and whether they are closed later on.

use langyard_syntax::Span;

use super::foreign::QUOTES;
use crate::lexicon::Lexicon;

const MAX_SEARCHED_BYTES: usize = 1 << 14;
const PAIRS: [(u8, u8); 3] = [(b'(', b')'), (b'[', b']'), (b'{', b'}')];

/// It is not, if the rest of the text has too few closers for it and for those of its kind around it.
pub fn is_closed(lexicon: Lexicon<'_>, text: &str, openers: &[Span], mut pos: usize) -> bool {
    let last_byte = |it: &Span| text.as_bytes()[it.end - 1];
    let Some(&(opener, closer)) =
        PAIRS.iter().find(|it| openers.first().map(last_byte) == Some(it.0))
    else {
        return false;
    };
    let (mut open, limit) =
        (openers.iter().filter(|it| last_byte(it) == opener).count(), pos + MAX_SEARCHED_BYTES);
    while open > 0 && pos < limit {
        let Some(&next) = text.as_bytes().get(pos) else { return false };
        open = open + usize::from(next == opener) - usize::from(next == closer);
        pos = match char::from(next) {
            quote if QUOTES.contains(&quote) => {
                let length = text[pos + 1..]
                    .find([quote, '\n'])
                    .filter(|&it| text[pos + 1 + it..].starts_with(quote));
                pos + 1 + length.map_or(0, |it| it + 1)
            }
            sign if sign.is_ascii_punctuation() && lexicon.plan.skip_starts().contains(next) => {
                lexicon.next_token(text, pos).max(pos + 1)
            }
            _ => pos + 1,
        };
    }
    // Where the search has ended early, it is better to say nothing.
    true
}

/// What closes the brackets that the start of a line leaves open.
pub fn closers(line: &str) -> String {
    let mut due = String::new();
    for byte in line.split(QUOTES).step_by(2).flat_map(str::bytes) {
        match PAIRS.iter().find(|it| it.0 == byte) {
            Some(&(_, closer)) => due.push(closer.into()),
            None if due.ends_with(char::from(byte)) => _ = due.pop(),
            None => {}
        }
    }
    due.chars().rev().collect()
}
