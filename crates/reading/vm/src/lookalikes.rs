//! Characters that pass for others, as word processors and web pages bring them.

use langyard_syntax::quote;

/// What to call it, and what was meant.
pub fn lookalike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '“' | '”' | '„' | '‟' | '″' => ("the curly quote", "\""),
        '‘' | '’' | '‚' | '‛' | '′' | '´' => ("the curly quote", "'"),
        '‐'..='―' | '−' => ("the dash", "-"),
        '\u{a0}' | '\u{202f}' | '\u{2007}' => ("a no-break space", " "),
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => ("a special space", " "),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => ("a zero-width space", ""),
        '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' => {
            ("an invisible character", "")
        }
        '…' => ("the ellipsis", "..."),
        '×' | '∗' => ("the sign", "*"),
        '\u{37e}' => ("the Greek question mark", ";"),
        '！'..='～' if !character.is_alphanumeric() => {
            ("the wide character", &ASCII[character as usize - '！' as usize..][..1])
        }
        _ => return None,
    })
}

const ASCII: &str = "!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~";

/// How long the run of one such character is with which `text` begins, or for a quote, all up to its partner.
pub fn length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let (meant, rest) = (lookalike(first)?.1, &text[first.len_utf8()..]);
    let is_partner =
        |it: char| meant.starts_with(it) || lookalike(it).is_some_and(|it| it.1 == meant);
    let line = rest.char_indices().take_while(|it| !matches!(it.1, '\n' | '\r'));
    Some(
        first.len_utf8()
            + match meant {
                "\"" | "'" => line
                    .take(1_000)
                    .find(|it| is_partner(it.1))
                    .map_or(0, |it| it.0 + it.1.len_utf8()),
                _ => rest.len() - rest.trim_start_matches(first).len(),
            },
    )
}

pub fn as_meant(text: &str) -> String {
    text.split_inclusive(|_| true)
        .map(|it| it.chars().find_map(lookalike).map_or(it, |it| it.1))
        .collect()
}

/// The message for a text that begins with one. It `is_mended` if what was meant would fit there.
pub fn message(text: &str, is_mended: bool) -> Option<String> {
    let first = text.chars().next()?;
    let ((name, meant), code, seen) =
        (lookalike(first)?, u32::from(first), quote(&first.to_string()));
    Some(match meant {
        "" => format!("here is {name} (U+{code:04X}): delete it"),
        " " => format!("here is {name} (U+{code:04X}): write a plain space"),
        _ if is_mended => {
            format!("here is {name} {seen} (U+{code:04X}); did you mean {}?", quote(meant))
        }
        _ => format!("here is {name} {seen} (U+{code:04X}), which does not fit"),
    })
}
