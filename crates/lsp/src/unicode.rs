//! Mends a message whose text is not Unicode, as an editor's buffer need not be.
//!
//! To refuse it would lose an edit, and each later one would land in the wrong place. So each
//! fault is replaced by a character that takes as many columns.

/// Each byte that is not UTF-8 becomes `?`, and each escaped lone surrogate U+FFFD.
pub fn mend_json(body: &[u8]) -> String {
    let mut json = String::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        json.push_str(chunk.valid());
        json.extend(chunk.invalid().iter().map(|_| '?'));
    }
    let mut next = 0;
    while let Some(at) = json.as_bytes().get(next..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let at = next + at;
        next = match (escaped_unit(&json, at), escaped_unit(&json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                json.replace_range(at..at + 6, "\\uFFFD");
                at + 6
            }
            _ => at + 2,
        };
    }
    json
}

fn escaped_unit(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}
