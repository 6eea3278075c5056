//! From the bytes of a file to its text.

use std::borrow::Cow;

use crate::Diagnostic;

/// Turns the bytes of a file into text: UTF-8, or UTF-16 if a byte order mark says so.
///
/// The mark is removed. Bytes that are not valid become U+FFFD, and the error points at the first.
///
/// ```
/// assert_eq!(langyard::decode(b"\xFF\xFEh\0i\0"), ("hi".into(), None));
/// assert_eq!(langyard::decode(b"caf\xE9").1.unwrap().span.start, 3);
/// ```
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<Diagnostic>) {
    langyard_grammar::files::decode(bytes)
}
