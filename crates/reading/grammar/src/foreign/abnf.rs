//! The reader of ABNF, with HTTP's `#` for lists. A rule may be indented, as it is in an RFC.

use langyard_plan::Class;
use langyard_syntax::{Diagnostic, Source, Span, quote};
use rustc_hash::FxHashMap;

use super::Scanner;
use crate::Fallible;
use crate::ir::{Expr, ExprKind, Grammar, Literal, Modifier, Name};

/// Those of the core rules that are one character. Each pair of characters is a range.
const CORE_CLASSES: [(&str, &str); 14] = [
    ("ALPHA", "AZaz"),
    ("BIT", "01"),
    ("CHAR", "\x01\x7F"),
    ("CR", "\r\r"),
    ("CTL", "\0\x1F\x7F\x7F"),
    ("DIGIT", "09"),
    ("DQUOTE", "\"\""),
    ("HEXDIG", "09AFaf"),
    ("HTAB", "\t\t"),
    ("LF", "\n\n"),
    ("OCTET", "\0\u{10FFFF}"),
    ("SP", "  "),
    ("VCHAR", "!~"),
    ("WSP", "\t\t  "),
];

pub fn core_names() -> Vec<&'static str> {
    CORE_CLASSES.iter().map(|it| it.0).chain(["CRLF", "LWSP"]).collect()
}

pub fn read(root: &Source, grammar: &mut Grammar) -> Fallible<()> {
    let scanner = &mut Scanner::new(&root.text, 0, grammar.notation);
    // By their names in capitals, each with whether it has had its `=`.
    let mut places = FxHashMap::<String, (usize, bool)>::default();
    while !next(scanner).is_empty() {
        let name = scanner.name("the name of a rule")?;
        scanner.expect("=")?;
        let is_addition = scanner.touch("/");
        let alternatives = alternatives(scanner, &mut grammar.caveats)?;
        let rules = &mut grammar.rules;
        let (place, is_defined) =
            places.entry(name.text.to_uppercase()).or_insert((rules.len(), false));
        if !is_addition && std::mem::replace(is_defined, true) {
            let error = Diagnostic::error(name.span, format!("`{}` is defined twice", name.text));
            return Err(error
                .with_label(rules[*place].name.span, "first here")
                .with_help("`=/` adds alternatives")
                .into());
        }
        rules
            .extend((*place == rules.len()).then(|| super::rule(name, Modifier::None, Vec::new())));
        rules[*place].alternatives.extend(alternatives);
    }
    let names = Vec::from_iter(grammar.rules.iter().map(|it| it.name.text.clone()));
    for alternative in grammar.rules.iter_mut().flat_map(|it| &mut it.alternatives) {
        alternative.visit_mut(&mut |expr| {
            let ExprKind::Name { name, .. } = &mut expr.kind else { return };
            match places.get(&name.to_uppercase()) {
                Some(&(place, _)) => name.clone_from(&names[place]),
                None if let Some(core) = core(expr.span, &name.to_uppercase()) => *expr = core,
                None => {}
            }
        });
    }
    grammar.start = (!names.is_empty()).then_some(0);
    Ok(())
}

fn core(span: Span, name: &str) -> Option<Expr> {
    if name == "CRLF" {
        return Some(Expr::literal(span, "\r\n"));
    }
    if name == "LWSP" {
        let blank = vec![core(span, "CRLF")?.repeated(span, (0, Some(1))), core(span, "WSP")?];
        return Some(Expr::new(span, ExprKind::Seq(blank)).repeated(span, (0, None)));
    }
    let ends = Vec::from_iter(CORE_CLASSES.iter().find(|it| it.0 == name)?.1.chars());
    let class = Class::new(ends.as_chunks().0.iter().map(|&[first, last]| (first, last)));
    Some(Expr::new(span, ExprKind::Class { class, source: name.to_owned() }))
}

/// The text from the next thing on, past the foot and the head of a page.
fn next<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    while scanner.is_at_new_line() {
        let line = scanner.rest().lines().next().unwrap_or_default().trim_end();
        let is_foot = line.rsplit_once("[Page ").is_some_and(|it| {
            !it.0.contains([';', '=']) && it.1.trim_end_matches(']').parse::<u32>().is_ok()
        });
        let is_head = line
            .strip_prefix("RFC ")
            .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        if !is_foot && !is_head {
            break;
        }
        scanner.take(line.len());
    }
    scanner.next()
}

fn alternatives(scanner: &mut Scanner<'_>, caveats: &mut Vec<Diagnostic>) -> Fallible<Vec<Expr>> {
    let mut all = Vec::new();
    while all.is_empty() || scanner.eat("/") {
        next(scanner);
        let (start, mut items) = (scanner.start(), vec![repetition(scanner, caveats)?]);
        while !next(scanner).is_empty()
            && !scanner.rest().starts_with(['/', ')', ']'])
            && !is_at_rule(scanner)
        {
            items.push(repetition(scanner, caveats)?);
        }
        all.push(Expr::list(
            Span::new(start, items[items.len() - 1].span.end),
            items,
            ExprKind::Seq,
        ));
    }
    Ok(all)
}

fn is_at_rule(scanner: &mut Scanner<'_>) -> bool {
    let mut ahead = scanner.fork();
    scanner.is_at_new_line() && ahead.name("").is_ok() && ahead.eat("=")
}

fn number(scanner: &mut Scanner<'_>, radix: u32) -> Fallible<Option<u32>> {
    let (start, digits) = (scanner.since(0).end, scanner.take_while(|it| it.is_digit(radix)));
    let number = (!digits.is_empty()).then(|| u32::from_str_radix(digits, radix));
    number.transpose().map_err(|_| scanner.error(start, "this number is too large"))
}

fn repetition(scanner: &mut Scanner<'_>, caveats: &mut Vec<Diagnostic>) -> Fallible<Expr> {
    let (start, min) = (scanner.start(), number(scanner, 10)?);
    let mark = ["*", "#"].into_iter().find(|it| scanner.touch(it));
    let max = if mark.is_some() { number(scanner, 10)? } else { min };
    if min.zip(max).is_some_and(|(min, max)| min > max) {
        return Err(scanner.error(start, "the smaller count must come first"));
    }
    // In `0<pchar>`, the prose is never needed.
    let mut unneeded = Vec::new();
    let body = element(scanner, if max == Some(0) { &mut unneeded } else { caveats })?;
    let span = scanner.since(start);
    Ok(match (mark, min.unwrap_or(0)) {
        (None, _) if min.is_none() => body,
        (Some("#"), min) if max != Some(0) => {
            if body.size() > MAX_LISTED_SIZE {
                return Err(
                    scanner.error(start, "the items of this list are too large: give them a rule")
                );
            }
            let blanks = core(span, "WSP").expect("it is a core rule").repeated(span, (0, None));
            let more = Expr::new(
                span,
                ExprKind::Seq(vec![blanks.clone(), Expr::literal(span, ","), blanks, body.clone()]),
            );
            let more = more.repeated(span, (min.saturating_sub(1), max.map(|it| it - 1)));
            let list = Expr::new(span, ExprKind::Seq(vec![body, more]));
            if min == 0 { list.repeated(span, (0, Some(1))) } else { list }
        }
        (_, min) => body.repeated(span, (min, max)),
    })
}

/// An item stands twice in its list.
const MAX_LISTED_SIZE: usize = 200;

fn element(scanner: &mut Scanner<'_>, caveats: &mut Vec<Diagnostic>) -> Fallible<Expr> {
    let start = scanner.start();
    if let Some((opener, closer)) =
        [("(", ")"), ("[", "]")].into_iter().find(|it| scanner.touch(it.0))
    {
        let all = scanner.nested(|scanner| alternatives(scanner, caveats))?;
        scanner.expect(closer)?;
        let group = Expr::new(scanner.since(start), ExprKind::Choice(all));
        return Ok(if opener == "[" {
            group.repeated(scanner.since(start), (0, Some(1)))
        } else {
            group
        });
    }
    if scanner.touch("<") {
        scanner.take_while(|it| it != '>');
        scanner.expect(">")?;
        let warning =
            Diagnostic::warning(scanner.since(start), "this is prose, which matches nothing");
        caveats.push(warning.with_help("put the rules that it means in its place"));
        return Ok(Expr::never(scanner.since(start)));
    }
    let base = scanner.touch("%").then(|| scanner.character().unwrap_or('%').to_ascii_lowercase());
    match base {
        None | Some('s' | 'i') if scanner.touch("\"") => {
            let text = scanner.take_while(|it| !matches!(it, '"' | '\n' | '\r')).to_owned();
            if !scanner.touch("\"") {
                return Err(scanner.error(start, "this string is not closed"));
            }
            let caseless = base != Some('s') && text.contains(|it: char| it.is_ascii_alphabetic());
            Ok(Expr::new(scanner.since(start), ExprKind::Literal(Literal { text, caseless })))
        }
        Some('b') => values(scanner, start, 2),
        Some('d') => values(scanner, start, 10),
        Some('x') => values(scanner, start, 16),
        Some(_) => Err(scanner.error(
            start,
            "after `%` comes `x`, `d` or `b` with a number, or `s` or `i` with a string",
        )),
        None => scanner
            .name("a name, a string, `%` or a bracket")
            .map(|Name { text, span }| Expr::name(span, text)),
    }
}

fn values(scanner: &mut Scanner<'_>, start: usize, radix: u32) -> Fallible<Expr> {
    let value = |scanner: &mut Scanner<'_>| {
        number(scanner, radix)?.ok_or_else(|| scanner.expected("a digit"))
    };
    let mut codes = vec![value(scanner)?];
    if !scanner.touch("-") {
        while scanner.touch(".") {
            codes.push(value(scanner)?);
        }
        let text: Option<String> = codes.into_iter().map(char::from_u32).collect();
        return Ok(text.map_or(Expr::never(scanner.since(start)), |it| {
            Expr::literal(scanner.since(start), it)
        }));
    }
    let (first, last) = (codes[0], value(scanner)?);
    if first > last {
        return Err(scanner.error(start, "the ends of this range are in the wrong order"));
    }
    // A range with all the bytes beyond ASCII takes every character that UTF-8 writes with them.
    let last =
        if first <= 0x80 && last == 0xFF { char::MAX.into() } else { last.min(char::MAX.into()) };
    let Some((first, last)) = crate::classes::range_of_codes(first, last) else {
        return Ok(Expr::never(scanner.since(start)));
    };
    let source = format!("{} to {}", quote(&first.to_string()), quote(&last.to_string()));
    Ok(Expr::new(
        scanner.since(start),
        ExprKind::Class { class: Class::new([(first, last)]), source },
    ))
}
