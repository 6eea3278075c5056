//! Python's regular expressions, read by `regex-syntax` after saying in its terms what it would misread.

use std::fmt::Write;

use regex_syntax::hir::{Capture, Hir, HirKind};

use langyard_syntax::{Diagnostic, Span};

use crate::Fallible;

/// Each look-around becomes a group whose name begins with its word.
const LOOKS: [(&str, &str); 4] =
    [("(?=", "ahead_"), ("(?!", "not_ahead_"), ("(?<=", "behind_"), ("(?<!", "not_behind_")];
const MAX_BYTES: usize = 500_000;
/// Each of `\w` and its like takes some kilobytes.
const MAX_UNICODE_CLASSES: usize = 2_000;

pub struct Look {
    pub is_behind: bool,
    pub negated: bool,
}

pub fn parse(pattern: &str, span: Span) -> Fallible<Hir> {
    let classes = pattern.split('\\').filter(|it| it.starts_with(['w', 'W', 'd', 'D', 'p', 'P']));
    let translated = match pattern.len() > MAX_BYTES || classes.count() > MAX_UNICODE_CLASSES {
        true => Err("it is too large".to_owned()),
        false => translate(pattern),
    };
    let parsed = translated.and_then(|it| {
        regex_syntax::parse(&it).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        })
    });
    parsed.map_err(|why| {
        Diagnostic::error(span, format!("this regular expression cannot be used: {why}")).into()
    })
}

pub fn look(group: &Capture) -> Option<Look> {
    let (opener, _) =
        LOOKS.iter().find(|it| group.name.as_ref().is_some_and(|name| name.starts_with(it.1)))?;
    Some(Look { is_behind: opener.contains('<'), negated: opener.contains('!') })
}

/// The fewest characters of a match, and the most.
pub fn widths(hir: &Hir) -> (u32, u32) {
    let sum =
        |all: (u32, u32), it: (u32, u32)| (all.0.saturating_add(it.0), all.1.saturating_add(it.1));
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => (0, 0),
        HirKind::Capture(group) if look(group).is_some() => (0, 0),
        HirKind::Capture(group) => widths(&group.sub),
        HirKind::Literal(bytes) => {
            [String::from_utf8_lossy(&bytes.0).chars().count() as u32; 2].into()
        }
        HirKind::Class(_) => (1, 1),
        HirKind::Repetition(it) => {
            let (least, most) = widths(&it.sub);
            (least.saturating_mul(it.min), most.saturating_mul(it.max.unwrap_or(u32::MAX)))
        }
        HirKind::Concat(parts) => parts.iter().map(widths).fold((0, 0), sum),
        HirKind::Alternation(parts) => parts
            .iter()
            .map(widths)
            .fold((u32::MAX, 0), |all, it| (all.0.min(it.0), all.1.max(it.1))),
    }
}

fn translate(mut rest: &str) -> Result<String, String> {
    // For each open group, whether blanks and comments are passed over in it.
    let (mut out, mut is_verbose, mut is_after_count) = (String::new(), vec![false], false);
    while let Some(first) = rest.chars().next() {
        let (mut length, verbose) = (first.len_utf8(), is_verbose.last() == Some(&true));
        let count = count(rest);
        match first {
            '\\' => length = escape(rest, false, &mut out),
            '[' => length = class(rest, &mut out),
            '#' if verbose => length = rest.find('\n').unwrap_or(rest.len()),
            '+' if is_after_count => return Err("a count cannot be possessive".to_owned()),
            '(' if rest.starts_with("(?#") => {
                length = rest.find(')').map_or(rest.len(), |it| it + 1)
            }
            '(' => {
                let flags = rest.strip_prefix("(?").unwrap_or("");
                let flags = &flags[..flags.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(0)];
                let is_setting = !flags.is_empty() && rest[2 + flags.len()..].starts_with(')');
                is_verbose
                    .iter_mut()
                    .rev()
                    .take(is_setting.into())
                    .for_each(|it| *it |= flags.contains('x'));
                is_verbose.push(verbose || flags.contains('x'));
                if let Some((opener, name)) = LOOKS.iter().find(|it| rest.starts_with(it.0)) {
                    length = opener.len();
                    _ = write!(out, "(?P<{name}{}>", rest.len());
                } else if rest.starts_with("(?P=") {
                    return Err("backreferences are not supported".to_owned());
                } else {
                    let name_end = rest
                        .find('>')
                        .filter(|_| rest.starts_with("(?P<") || rest.starts_with("(?<"));
                    length = name_end.map_or(1, |it| it + 1);
                    out.push('(');
                }
            }
            '{' if let Some(count) = count => {
                length = count.len() + 2;
                _ = write!(out, "{{{}{count}}}", if count.starts_with(',') { "0" } else { "" });
            }
            '{' | '}' => _ = write!(out, "\\{first}"),
            _ => {
                is_verbose.pop_if(|_| first == ')');
                out.push(first);
            }
        }
        is_after_count =
            count.is_some() || "*+".contains(first) || first == '?' && !out.ends_with("(?");
        rest = &rest[length..];
    }
    Ok(out)
}

/// What stands between the braces of a count.
fn count(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('{')?;
    let length = inside.find(|it: char| !it.is_ascii_digit() && it != ',')?;
    (length > 0 && inside[length..].starts_with('}') && inside[..length].matches(',').count() < 2)
        .then(|| &inside[..length])
}

/// These two return how much of `text` they have taken.
fn escape(text: &str, is_in_class: bool, out: &mut String) -> usize {
    let Some(escaped) = text[1..].chars().next() else {
        out.push('\\');
        return 1;
    };
    match escaped {
        // The parser gives `\z` and `$` as one, and Python's `$` also matches before a last line break.
        'Z' | 'z' => *out += &format!("(?P<{}end{}>(?s:.))", LOOKS[1].1, out.len()),
        'b' if is_in_class => plain('\u{8}', out),
        '0' => {
            let digits =
                text[1..].bytes().take(3).take_while(|it| (b'0'..b'8').contains(it)).count();
            plain(u8::from_str_radix(&text[1..=digits], 8).map_or('\0', char::from), out);
            return 1 + digits;
        }
        'p' | 'P' if let Some(end) = text.find('}').filter(|_| text[2..].starts_with('{')) => {
            out.push_str(&text[..=end]);
            return end + 1;
        }
        _ if escaped.is_ascii_alphanumeric() => out.push_str(&text[..2]),
        _ => plain(escaped, out),
    }
    1 + escaped.len_utf8()
}

fn class(text: &str, out: &mut String) -> usize {
    let start = if text.starts_with("[^") { 2 } else { 1 };
    let (mut pos, mut may_range, mut is_in_range) = (start, false, false);
    out.push_str(&text[..start]);
    while let Some(next) = text[pos..].chars().next() {
        let is_range = next == '-' && may_range && !text[pos..].starts_with("-]");
        let is_set =
            next == '\\' && text[pos + 1..].starts_with(['d', 'D', 's', 'S', 'w', 'W', 'p', 'P']);
        match next {
            ']' if pos > start => {
                out.push(']');
                return pos + 1;
            }
            '\\' => pos += escape(&text[pos..], true, out) - 1,
            _ if is_range || next.is_ascii_alphanumeric() => out.push(next),
            _ => plain(next, out),
        }
        pos += next.len_utf8();
        (may_range, is_in_range) = (!is_range && !is_in_range && !is_set, is_range);
    }
    pos
}

fn plain(character: char, out: &mut String) {
    _ = write!(out, "\\x{{{:X}}}", u32::from(character));
}
