//! Pieces of messages.

/// A message lists at most this many things.
pub const MAX_LISTED: usize = 8;
/// A message quotes at most this many characters of the text.
const MAX_QUOTED: usize = 30;

/// `text` in backticks, cut short, and with what cannot be seen spelt out.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from("`");
    for character in text.chars().take(MAX_QUOTED) {
        match character {
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + if text.chars().nth(MAX_QUOTED).is_some() { "…`" } else { "`" }
}

/// `a, b or c`, with the given word for `or`.
pub fn list(names: &[String], conjunction: &str) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        _ if names.len() > MAX_LISTED => {
            let shown = MAX_LISTED - 1;
            format!("{} {conjunction} {} more", names[..shown].join(", "), names.len() - shown)
        }
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
