//! Reads one `.lark` file.

use crate::Fallible;
use crate::foreign::Scanner;
use crate::ir::{Expr, ExprKind, Literal, Name, Shape};

/// The kind of the leaves that stand for what a `[…]` has not matched.
pub const PLACEHOLDER: &str = "None";

#[derive(Default)]
pub struct File {
    pub imports: Vec<Import>,
    pub definitions: Vec<(Definition, Change)>,
    pub ignored: Vec<Expr>,
}

pub struct Import {
    /// With dots between its parts.
    pub path: Name,
    pub is_relative: bool,
    /// Each with the name that it gets.
    pub names: Vec<(Name, String)>,
}

#[derive(Clone)]
pub struct Definition {
    pub name: Name,
    pub is_terminal: bool,
    pub parameters: Vec<String>,
    /// One that is only declared has none.
    pub alternatives: Vec<Expr>,
    pub inlines_single: bool,
    pub keeps_tokens: bool,
    pub priority: i32,
    /// The length that its expression has in Lark, if it is written differently here.
    pub length: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Define,
    Override,
    Extend,
}

impl Definition {
    pub fn new(name: Name, alternatives: Vec<Expr>) -> Self {
        let is_terminal = name.text.trim_start_matches('_').starts_with(char::is_uppercase);
        let (parameters, inlines_single, keeps_tokens, priority, length) = Default::default();
        Self {
            name,
            is_terminal,
            parameters,
            alternatives,
            inlines_single,
            keeps_tokens,
            priority,
            length,
        }
    }
}

/// What stands inside a `[…]`, if `expr` is one.
pub fn optional(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Choice(ways) = &expr.kind else { return None };
    let [body, Expr { kind: ExprKind::Shaped { shape: Shape::Leaf(_), .. }, .. }] = &ways[..]
    else {
        return None;
    };
    Some(body)
}

pub fn read(scanner: &mut Scanner<'_>) -> Fallible<File> {
    let mut file = File::default();
    while !scanner.next().is_empty() {
        let directive =
            scanner.touch("%").then(|| scanner.name("the name of a directive")).transpose()?;
        match directive.as_ref().map(|it| it.text.as_str()) {
            None => file.definitions.push((definition(scanner)?, Change::Define)),
            Some("override") => file.definitions.push((definition(scanner)?, Change::Override)),
            Some("extend") => file.definitions.push((definition(scanner)?, Change::Extend)),
            Some("import") => file.imports.push(import(scanner)?),
            Some("ignore") => {
                let (start, all) = (scanner.start(), alternatives(scanner)?);
                file.ignored.push(Expr::list(scanner.since(start), all, ExprKind::Choice));
            }
            Some("declare") => {
                while !is_at_end(scanner) {
                    file.definitions.push((
                        Definition::new(scanner.name("a name")?, Vec::new()),
                        Change::Define,
                    ));
                }
            }
            Some(_) => {
                let start = directive.map_or(0, |it| it.span.start);
                return Err(scanner.error(start, "the directives are `%import`, `%ignore`, `%declare`, `%override` and `%extend`"));
            }
        }
        if !is_at_end(scanner) {
            return Err(scanner.expected("the end of the line"));
        }
    }
    Ok(file)
}

/// A backslash joins two lines.
fn is_at_end(scanner: &mut Scanner<'_>) -> bool {
    if !scanner.is_at_new_line() && scanner.touch("\\") {
        scanner.take_while(char::is_whitespace);
    }
    scanner.is_at_new_line() || scanner.rest().is_empty()
}

fn import(scanner: &mut Scanner<'_>) -> Fallible<Import> {
    let (start, is_relative) = (scanner.start(), scanner.touch("."));
    let mut parts = vec![scanner.name("the name of a grammar")?];
    while scanner.touch(".") {
        parts.push(scanner.name("a name")?);
    }
    let mut names = Vec::new();
    if !is_at_end(scanner) && scanner.touch("(") {
        names =
            list(scanner, ")", |scanner| scanner.name("a name").map(|it| (it.clone(), it.text)))?;
    } else if let Some(last) = parts.pop().filter(|_| !parts.is_empty()) {
        let alias =
            if scanner.eat("->") { scanner.name("a name")?.text } else { last.text.clone() };
        names.push((last, alias));
    } else {
        return Err(scanner.error(start, "this names nothing to import, as `common.NUMBER` does"));
    }
    let span = langyard_syntax::Span::new(start, parts[parts.len() - 1].span.end);
    let text = Vec::from_iter(parts.into_iter().map(|it| it.text)).join(".");
    Ok(Import { path: Name { text, span }, is_relative, names })
}

fn list<T>(
    scanner: &mut Scanner<'_>,
    closer: &str,
    item: impl Fn(&mut Scanner<'_>) -> Fallible<T>,
) -> Fallible<Vec<T>> {
    let mut all = vec![item(scanner)?];
    while scanner.eat(",") {
        all.push(item(scanner)?);
    }
    scanner.expect(closer).map(|()| all)
}

fn number<T: std::str::FromStr>(scanner: &mut Scanner<'_>) -> Fallible<T> {
    let (start, digits) =
        (scanner.start(), scanner.take_while(|it| it.is_ascii_digit() || "+-".contains(it)));
    digits.parse().map_err(|_| {
        if digits.is_empty() {
            scanner.expected("a number")
        } else {
            scanner.error(start, "this number is out of range")
        }
    })
}

fn definition(scanner: &mut Scanner<'_>) -> Fallible<Definition> {
    scanner.start();
    let modifiers = scanner.take_while(|it| "?!".contains(it));
    let mut definition =
        Definition::new(scanner.name("the name of a rule or a terminal")?, Vec::new());
    (definition.inlines_single, definition.keeps_tokens) =
        (modifiers.contains('?'), modifiers.contains('!'));
    if scanner.eat("{") {
        definition.parameters = list(scanner, "}", |scanner| {
            scanner.name("the name of a parameter").map(|it| it.text)
        })?;
    }
    if scanner.eat(".") {
        definition.priority =
            number::<i128>(scanner)?.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    }
    scanner.expect(":")?;
    Ok(Definition { alternatives: alternatives(scanner)?, ..definition })
}

fn alternatives(scanner: &mut Scanner<'_>) -> Fallible<Vec<Expr>> {
    let mut all = Vec::new();
    while all.is_empty() || scanner.eat("|") {
        let (start, mut items) =
            (if is_at_end(scanner) { scanner.since(0).end } else { scanner.start() }, Vec::new());
        while !is_at_end(scanner) && !scanner.rest().starts_with(['|', ')', ']', '-']) {
            items.push(repeated(scanner)?);
        }
        let sequence = Expr::list(scanner.since(start), items, ExprKind::Seq);
        let alias = (!is_at_end(scanner) && scanner.touch("->"))
            .then(|| scanner.name("the name of an alias"));
        all.push(
            alias
                .transpose()?
                .into_iter()
                .fold(sequence, |it, alias| it.shaped(Shape::Node(alias.text))),
        );
    }
    Ok(all)
}

fn repeated(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let (start, body) = (scanner.start(), atom(scanner)?);
    let counts = match (!is_at_end(scanner))
        .then(|| ["?", "*", "+", "~"].into_iter().find(|it| scanner.touch(it)))
    {
        Some(Some("?")) => (0, Some(1)),
        Some(Some("*")) => (0, None),
        Some(Some("+")) => (1, None),
        Some(Some(_)) => {
            let min = number(scanner)?;
            (min, Some(if scanner.eat("..") { number(scanner)? } else { min }))
        }
        _ => return Ok(body),
    };
    if counts.1.is_some_and(|max| max < counts.0) {
        return Err(scanner.error(start, "the smaller count must come first"));
    }
    Ok(body.repeated(scanner.since(start), counts))
}

fn atom(scanner: &mut Scanner<'_>) -> Fallible<Expr> {
    let start = scanner.start();
    let kind = if let Some((opener, closer)) =
        [("(", ")"), ("[", "]")].into_iter().find(|it| scanner.touch(it.0))
    {
        let all = scanner.nested(alternatives)?;
        scanner.expect(closer)?;
        let span = scanner.since(start);
        let (group, nothing) =
            (Expr::list(span, all, ExprKind::Choice), Expr::new(span, ExprKind::Seq(Vec::new())));
        if opener == "(" {
            return Ok(group);
        }
        ExprKind::Choice(vec![group, nothing.shaped(Shape::Leaf(PLACEHOLDER.to_owned()))])
    } else if scanner.rest().starts_with('"') {
        let text = quoted(scanner, '"')?.replace("\\\\", "\\");
        let caseless = scanner.touch("i");
        if is_at_end(scanner) || !scanner.touch("..") {
            ExprKind::Literal(Literal { text, caseless })
        } else {
            let ends = [text, quoted(scanner, '"')?.replace("\\\\", "\\")];
            if ends.iter().any(|it| it.chars().count() != 1) {
                return Err(scanner.error(start, "each end of a range must be one character"));
            }
            let [first, last] =
                ends.map(|it| if it.contains(['\\', ']', '^']) { format!("\\{it}") } else { it });
            ExprKind::Regex(format!("[{first}-{last}]"))
        }
    } else if scanner.rest().starts_with('/') {
        let pattern = quoted(scanner, '/')?;
        ExprKind::Regex(
            scanner
                .take_while(|it| "imslux".contains(it))
                .chars()
                .fold(pattern, |it, flag| format!("(?{flag}:{it})")),
        )
    } else {
        let name = scanner.name("a name, a string, a regular expression or a bracket")?.text;
        let has_arguments = !is_at_end(scanner) && scanner.touch("{");
        let arguments = has_arguments.then(|| scanner.nested(|scanner| list(scanner, "}", atom)));
        ExprKind::Name { name, arguments: arguments.transpose()?.unwrap_or_default() }
    };
    Ok(Expr::new(scanner.since(start), kind))
}

/// The escapes for single characters are undone, and all others stay as they are.
fn quoted(scanner: &mut Scanner<'_>, quote: char) -> Fallible<String> {
    let (start, mut text) = (scanner.start(), String::new());
    scanner.expect(&quote.to_string())?;
    loop {
        let next = scanner.character().filter(|&it| it != '\n' || quote == '/');
        let unclosed = || {
            langyard_syntax::Diagnostic::error(
                langyard_syntax::Span::new(start, start + 1),
                "this is not closed",
            )
        };
        match next.ok_or_else(unclosed)? {
            last if last == quote && text.is_empty() => {
                return Err(scanner.error(start, "a terminal cannot be empty"));
            }
            last if last == quote => return Ok(text),
            '\\' => match scanner.character().ok_or_else(unclosed)? {
                escaped if let Some(index) = "nrtf\"".find(escaped) => {
                    text.push(b"\n\r\t\x0C\""[index].into())
                }
                escaped if let Some(index) = "xuU".find(escaped) => {
                    // Halves of characters only stand at the ends of ranges.
                    let code = scanner.hexadecimal(2 << index).filter(|&it| it <= char::MAX.into());
                    let code = code.ok_or_else(|| {
                        scanner.error(start, "this escape lacks digits, or is no character")
                    })?;
                    text.push(char::from_u32(code).unwrap_or(if code < 0xDC00 {
                        '\u{D7FF}'
                    } else {
                        '\u{E000}'
                    }));
                }
                escaped => text.extend(['\\', escaped]),
            },
            other => text.push(other),
        }
    }
}
