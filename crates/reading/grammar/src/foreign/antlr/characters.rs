//! ANTLR's literals and sets of characters.

use langyard_syntax::Diagnostic;
use regex_syntax::hir::{self, ClassUnicode, HirKind};

use crate::Fallible;
use crate::classes::{of_ranges, range_of_codes};
use crate::foreign::Scanner;

/// Those that ANTLR has beside Unicode's.
const OWN_PROPERTIES: [(&str, &str); 3] = [
    ("{EmojiPresentation=EmojiDefault}", r"\p{Emoji_Presentation}"),
    ("{EmojiPresentation=TextDefault}", r"\p{Emoji}--\p{Emoji_Presentation}"),
    ("{EmojiPresentation=Text}", r"\P{Emoji}"),
];

/// The code points of a literal, from its quote on. They may be halves of characters.
pub fn literal(scanner: &mut Scanner<'_>) -> Fallible<Vec<u32>> {
    let (start, mut codes) = (scanner.start(), Vec::new());
    scanner.expect("'")?;
    while !scanner.touch("'") {
        match (codes.last_mut(), code(scanner, start, "this literal is not closed")?) {
            (Some(high @ 0xD800..0xDC00), low @ 0xDC00..0xE000) => {
                *high = 0x10000 + ((*high - 0xD800) << 10) + low - 0xDC00
            }
            (_, code) => codes.push(code),
        }
    }
    Ok(codes)
}

/// From its `[` on.
pub fn set(scanner: &mut Scanner<'_>) -> Fallible<ClassUnicode> {
    let (start, mut all) = (scanner.start(), ClassUnicode::empty());
    let (mut ranges, unclosed) = (Vec::new(), "this set has no closing `]`");
    scanner.expect("[")?;
    while !scanner.touch("]") {
        if scanner.rest().starts_with("\\p{") || scanner.rest().starts_with("\\P{") {
            all.union(&property(scanner)?);
            continue;
        }
        let first = code(scanner, start, unclosed)?;
        let is_range = !scanner.rest().starts_with("-]") && scanner.touch("-");
        ranges.extend(range_of_codes(
            first,
            if is_range { code(scanner, start, unclosed)? } else { first },
        ));
    }
    all.union(&of_ranges(ranges));
    Ok(all)
}

fn code(scanner: &mut Scanner<'_>, start: usize, unclosed: &str) -> Fallible<u32> {
    let next = |scanner: &mut Scanner<'_>| {
        let character = scanner.rest().chars().next().filter(|it| !matches!(it, '\n' | '\r'));
        character.and_then(|_| scanner.character()).ok_or_else(|| scanner.error(start, unclosed))
    };
    let first = next(scanner)?;
    Ok(match if first == '\\' { next(scanner)? } else { return Ok(first.into()) } {
        'u' => {
            let code = match scanner.touch("{") {
                true => u32::from_str_radix(scanner.take_while(|it| it.is_ascii_hexdigit()), 16)
                    .ok()
                    .filter(|_| scanner.touch("}")),
                false => scanner.hexadecimal(4),
            };
            let code = code.filter(|&it| it <= char::MAX.into());
            code.ok_or_else(|| {
                scanner
                    .error(start, "`\\u` needs four hexadecimal digits, or a code point in braces")
            })?
        }
        escaped => "btn"
            .find(escaped)
            .map(|it| 8 + it as u32)
            .or("fr".find(escaped).map(|it| 12 + it as u32))
            .unwrap_or(escaped.into()),
    })
}

fn property(scanner: &mut Scanner<'_>) -> Fallible<ClassUnicode> {
    let (start, rest) = (scanner.start(), scanner.rest());
    let length = rest.find(['}', ']', '\n']).map_or(rest.len(), |it| it + 1);
    let written = scanner.take(length);
    let negation = if written.starts_with("\\P") { "^" } else { "" };
    let own = OWN_PROPERTIES.iter().find(|it| it.0.eq_ignore_ascii_case(&written[2..]));
    match regex_syntax::parse(&own.map_or(written.to_owned(), |it| format!("[{negation}{}]", it.1)))
        .map(hir::Hir::into_kind)
    {
        Ok(HirKind::Class(hir::Class::Unicode(class))) => Ok(class),
        Ok(HirKind::Literal(only)) => {
            Ok(of_ranges(String::from_utf8_lossy(&only.0).chars().map(|it| (it, it))))
        }
        _ => {
            let error =
                Diagnostic::error(scanner.since(start), "this Unicode property is not known");
            Err(error.with_help("there are general categories, scripts and binary properties; write a block as a range").into())
        }
    }
}
