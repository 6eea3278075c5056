use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::{Diagnostic, Span};

/// Turns the bytes of a file into text: UTF-8, or UTF-16 if a byte order mark says so.
///
/// The mark is removed. Bytes that are not valid become U+FFFD, and the error points at the first.
///
/// ```
/// assert_eq!(langyard::decode(b"\xFF\xFEh\0i\0"), ("hi".into(), None));
/// assert_eq!(langyard::decode(b"caf\xE9").1.unwrap().span.start, 3);
/// ```
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<Diagnostic>) {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    let error = has_errors.then(|| {
        let start = match encoding == UTF_8 {
            true => {
                Encoding::utf8_valid_up_to(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes))
            }
            false => text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        };
        let span = Span::new(start, start + char::REPLACEMENT_CHARACTER.len_utf8());
        Diagnostic::error(span, format!("the file is not valid {}", encoding.name()))
            .with_help("save it as UTF-8")
    });
    // Parsing would pass over this one too.
    let second_mark = text.starts_with('\u{feff}').then(|| {
        Diagnostic::error(
            Span::new(0, '\u{feff}'.len_utf8()),
            "the file begins with two byte order marks",
        )
        .with_help("remove one")
    });
    (text, error.or(second_mark))
}
