//! The reader of pest's notation.

use langyard_plan::Stack;
use langyard_syntax::{Diagnostic, Source, Span};
use rustc_hash::FxHashSet;

use super::pest_builtins::{Builtins, KEYWORDS};
use super::{SKIPPED, Scanner};
use crate::Fallible;
use crate::ir::{Expr, ExprKind, Grammar, Literal, MAX_EXPR_DEPTH, Modifier, Rule, RuleKind};

pub fn read(root: &Source, grammar: &mut Grammar) -> Fallible<()> {
    let mut scanner = Scanner::new(&root.text, 0, grammar.notation);
    while !scanner.next().is_empty() {
        let doc = doc(&scanner, grammar.rules.last());
        let name = scanner.name("the name of a rule")?;
        if KEYWORDS.contains(&name.text.as_str()) {
            return Err(Diagnostic::error(
                name.span,
                format!("`{}` is a keyword of pest", name.text),
            )
            .into());
        }
        scanner.expect("=")?;
        let modifiers = [
            ("_", Modifier::Silent),
            ("@", Modifier::Atomic),
            ("$", Modifier::CompoundAtomic),
            ("!", Modifier::NonAtomic),
        ];
        let modifier = modifiers
            .into_iter()
            .find(|(mark, _)| scanner.eat(mark))
            .map_or(Modifier::None, |it| it.1);
        scanner.expect("{")?;
        let body = choice(&mut scanner)?;
        close(&mut scanner, "}")?;
        grammar.rules.push(Rule { doc, ..super::rule(name, modifier, body.into_branches()) });
    }
    grammar.comments = scanner.comments;
    finish(grammar);
    Ok(())
}

/// The `///` lines since the last rule.
fn doc(scanner: &Scanner<'_>, last: Option<&Rule>) -> String {
    let end = last.and_then(|rule| rule.alternatives.last()).map_or(0, |it| it.span.end);
    let since = &scanner.comments[scanner.comments.partition_point(|it| it.span.start < end)..];
    let lines = since.iter().filter_map(|it| it.text.strip_prefix('/'));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Does what needs the whole grammar: built-in rules, pest's own rewrites, and the start.
fn finish(grammar: &mut Grammar) {
    let (mut has_extras, mut mentioned) = (false, FxHashSet::default());
    for alternative in grammar.rules.iter().flat_map(|rule| &rule.alternatives) {
        alternative.visit(&mut |expr| match &expr.kind {
            ExprKind::Label { .. } | ExprKind::Stack(Stack::PushText(_)) => has_extras = true,
            ExprKind::Name { name, .. } => _ = mentioned.insert(name.clone()),
            _ => {}
        });
    }
    let names = |rule: &Rule, wanted: &str| {
        let mut found = false;
        rule.alternatives
            .iter()
            .for_each(|it| it.visit(&mut |expr| found |= *expr == Expr::name(expr.span, wanted)));
        found
    };
    let unlikeliness = |(_, rule): &(usize, &Rule)| {
        let name = rule.name.text.as_str();
        (
            SKIPPED.contains(&name),
            mentioned.contains(name),
            !names(rule, "SOI"),
            !names(rule, "EOI"),
        )
    };
    grammar.start =
        grammar.rules.iter().enumerate().min_by_key(unlikeliness).map(|(index, _)| index);
    let mut builtins =
        Builtins::new(grammar.rules.iter().map(|rule| rule.name.text.clone()).collect());
    for rule in &mut grammar.rules {
        let is_atomic = rule.kind == RuleKind::Foreign(Modifier::Atomic);
        for alternative in &mut rule.alternatives {
            alternative.visit_mut(&mut |expr| match &mut expr.kind {
                ExprKind::Repeat { separator, .. } if !has_extras => *separator = None,
                ExprKind::Seq(items) => turn_list(items, is_atomic),
                _ => {}
            });
            alternative.visit_mut(&mut |expr| builtins.replace(expr));
        }
    }
}

/// At the end of a sequence, pest reads `(a ~ b)* ~ a` as `a ~ (b ~ a)*`, which also matches where
/// the text ends after a `b`.
fn turn_list(items: &mut [Expr], is_atomic: bool) {
    if let [.., list, last] = items
        && let ExprKind::Repeat { body, min: 0, max: None, .. } = &mut list.kind
        && let ExprKind::Seq(parts) = &mut body.kind
        && parts[0] == *last
    {
        // By then, it has made one string of the strings of an atomic rule.
        let case = |part: &Expr| {
            if let ExprKind::Literal(literal) = &part.kind { Some(literal.caseless) } else { None }
        };
        if !(is_atomic && parts.iter().all(|part| case(part).is_some() && case(part) == case(last)))
        {
            parts.rotate_left(1);
            std::mem::swap(list, last);
        }
    }
}

fn close(scanner: &mut Scanner<'_>, closer: &str) -> Fallible<()> {
    if scanner.eat(closer) {
        Ok(())
    } else {
        Err(scanner.expected(&format!("`~`, `|` or `{closer}`")))
    }
}

fn choice(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    scanner.eat("|");
    let (start, mut branches) = (scanner.start(), vec![sequence(scanner)?]);
    while scanner.eat("|") {
        branches.push(sequence(scanner)?);
    }
    Ok(Expr::list(scanner.since(start), branches, ExprKind::Choice))
}

fn sequence(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let (start, mut items) = (scanner.start(), Vec::new());
    while items.is_empty() || scanner.eat("~") {
        match term(scanner)? {
            Expr { kind: ExprKind::Seq(inner), .. } => items.extend(inner),
            item => items.push(item),
        }
    }
    Ok(Expr::list(scanner.since(start), items, ExprKind::Seq))
}

fn term(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let start = scanner.start();
    let kind = if scanner.eat("#") {
        let label = scanner.name("the name of a tag")?.text;
        scanner.expect("=")?;
        ExprKind::Label { label, body: Box::new(scanner.nested(term)?) }
    } else if let Some(sign) = ["&", "!"].into_iter().find(|sign| scanner.eat(sign)) {
        ExprKind::Look { body: Box::new(scanner.nested(term)?), negated: sign == "!" }
    } else {
        let mut expr = primary(scanner)?;
        while let Some((counts, is_plus)) = counts(scanner)? {
            // Only with its extras does pest take `a+` to skip nothing after a lone `a`.
            let separator = is_plus.then(|| Box::new(Expr::new(expr.span, ExprKind::Skip)));
            let kind =
                ExprKind::Repeat { body: Box::new(expr), min: counts.0, max: counts.1, separator };
            expr = Expr::new(scanner.since(start), kind);
            if expr.depth() > MAX_EXPR_DEPTH {
                return Err(crate::yard::too_deep(expr.span).into());
            }
        }
        return Ok(expr);
    };
    Ok(Expr::new(scanner.since(start), kind))
}

type Counts = (u32, Option<u32>);

/// With whether they are written as `+`.
fn counts(scanner: &mut Scanner<'_>) -> Fallible<Option<(Counts, bool)>> {
    let marks = [("?", (0, Some(1))), ("*", (0, None)), ("+", (1, None))];
    if let Some((mark, counts)) = marks.into_iter().find(|(mark, _)| scanner.eat(mark)) {
        return Ok(Some((counts, mark == "+")));
    }
    if !scanner.eat("{") {
        return Ok(None);
    }
    let min: Option<u32> = number(scanner)?;
    let max = if scanner.eat(",") { number(scanner)? } else { min };
    if min.or(max).is_none() {
        return Err(scanner.expected("a count"));
    }
    scanner.expect("}")?;
    Ok(Some(((min.unwrap_or(0).min(max.unwrap_or(u32::MAX)), max), false)))
}

fn number<T: std::str::FromStr>(scanner: &mut Scanner<'_>) -> Fallible<Option<T>> {
    let start = scanner.start();
    match scanner.take_while(|it| it.is_ascii_digit() || it == '-') {
        "" => Ok(None),
        digits => digits
            .parse()
            .map(Some)
            .map_err(|_| scanner.error(start, "this number is out of range")),
    }
}

fn primary(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let start = scanner.start();
    let kind = if scanner.eat("(") {
        let inner = scanner.nested(choice)?;
        close(scanner, ")")?;
        inner.kind
    } else if scanner.rest().starts_with(['^', '"']) {
        let caseless = scanner.eat("^");
        ExprKind::Literal(Literal { text: quoted(scanner, '"')?, caseless })
    } else if scanner.rest().starts_with('\'') {
        let low = quoted(scanner, '\'')?;
        scanner.expect("..")?;
        let ends = low.parse().ok().zip(quoted(scanner, '\'')?.parse().ok());
        let (low, high) =
            ends.ok_or_else(|| scanner.error(start, "each end of a range must be one character"))?;
        super::bnf::range(scanner.since(start), low, high).kind
    } else {
        named(scanner)?
    };
    Ok(Expr::new(scanner.since(start), kind))
}

fn named(scanner: &mut Scanner<'_>) -> Fallible<ExprKind> {
    let name = scanner.name("an expression")?.text;
    Ok(match name.as_str() {
        "PUSH" => {
            scanner.expect("(")?;
            let body = scanner.nested(choice)?;
            close(scanner, ")").map(|()| ExprKind::Push(Box::new(body)))?
        }
        "PUSH_LITERAL" => {
            let text = scanner.expect("(").and_then(|()| quoted(scanner, '"'))?;
            scanner
                .expect(")")
                .map(|()| ExprKind::Stack(Stack::PushText(text.into_bytes().into())))?
        }
        "PEEK" if scanner.eat("[") => {
            let start = number(scanner)?.unwrap_or(0);
            let end = scanner.expect("..").and_then(|()| number(scanner))?;
            scanner.expect("]").map(|()| ExprKind::Stack(Stack::Slice { start, end }))?
        }
        _ => ExprKind::Name { name, arguments: Vec::new() },
    })
}

fn quoted(scanner: &mut Scanner<'_>, quote: char) -> Fallible<String> {
    let (start, mut text) = (scanner.start(), String::new());
    scanner.expect(&quote.to_string())?;
    loop {
        let place = scanner.since(start).end;
        text.push(match scanner.character() {
            Some(last) if last == quote => return Ok(text),
            Some('\\') => escape(scanner)
                .ok_or_else(|| scanner.error(place, "this is not an escape of pest"))?,
            Some(character) => character,
            None => {
                return Err(Diagnostic::error(
                    Span::new(start, start + 1),
                    "this string is not closed",
                )
                .into());
            }
        });
    }
}

fn escape(scanner: &mut Scanner<'_>) -> Option<char> {
    match scanner.character()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        'x' => char::from_u32(scanner.hexadecimal(2)?),
        'u' if scanner.touch("{") => {
            let code =
                u32::from_str_radix(scanner.take_while(|it| it.is_ascii_hexdigit()), 16).ok()?;
            char::from_u32(code).filter(|_| scanner.touch("}"))
        }
        other => Some(other).filter(|it| "\"'\\".contains(*it)),
    }
}
