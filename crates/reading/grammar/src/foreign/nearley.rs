//! The reader of nearley's notation. JavaScript is skipped.

use langyard_ast::with_stack;
use langyard_syntax::{Diagnostic, Source, Span, closest};
use rustc_hash::FxHashMap;

use super::macros::Macros;
use super::{Scanner, charset, nearley_notes};
use crate::ir::{Expr, ExprKind, Grammar, Literal, MAX_EXPR_DEPTH, Modifier, Name, RuleKind};
use crate::{Checked, Fallible, Load};

macro_rules! builtins {
    ($($name:literal)+) => { [$(($name, include_str!(concat!("nearley_builtins/", $name)))),+] };
}

const BUILTINS: [(&str, &str); 5] =
    builtins!("cow.ne" "number.ne" "postprocessors.ne" "string.ne" "whitespace.ne");

struct Reader<'a, 'load> {
    grammar: &'a mut Grammar,
    lexer: Option<&'a Checked>,
    load: &'a mut Load<'load>,
    places: FxHashMap<String, usize>,
    macros: Macros,
}

pub fn read(
    root: &Source,
    grammar: &mut Grammar,
    lexer: Option<&Checked>,
    load: &mut Load<'_>,
) -> Fallible<()> {
    Reader { grammar, lexer, load, places: FxHashMap::default(), macros: Macros::default() }
        .file(root, 0)
}

impl Reader<'_, '_> {
    fn file(&mut self, source: &Source, offset: usize) -> Fallible<()> {
        let scanner = &mut Scanner::new(&source.text, offset, self.grammar.notation);
        while !scanner.next().is_empty() {
            if scanner.eat("@") {
                self.directive(scanner, source)?;
                continue;
            }
            let (name, parameters) = head(scanner)?;
            let mut body = self.options(scanner)?;
            if !parameters.is_empty() {
                self.macros.defined.insert(name.text, (parameters, body));
                continue;
            }
            self.macros.expand(&mut body)?;
            let rules = &mut self.grammar.rules;
            let place = *self.places.entry(name.text.clone()).or_insert(rules.len());
            rules.extend(
                (place == rules.len()).then(|| super::rule(name, Modifier::None, Vec::new())),
            );
            rules[place].alternatives.extend(body.into_branches());
            self.grammar.start = self.grammar.start.or((offset == 0).then_some(place));
        }
        nearley_notes::finish(scanner, self.grammar)
    }

    fn directive(&mut self, scanner: &mut Scanner<'_>, user: &Source) -> Fallible<()> {
        if scanner.next().starts_with("{%") {
            return self.code(scanner);
        }
        let Name { text: word, span } = scanner.name("the name of a directive")?;
        if !matches!(word.as_str(), "include" | "builtin") {
            scanner.name("a value")?;
            return if word == "lexer" && self.lexer.is_none() {
                Err(needs_tokens(span))
            } else {
                Ok(())
            };
        }
        let (start, path) = (scanner.start(), string(scanner)?);
        let found = match BUILTINS.into_iter().find(|(name, _)| *name == path) {
            _ if word == "include" => (self.load)(&path, user),
            Some((name, text)) => Ok(Source::new(format!("std/nearley/{name}"), text)),
            None => Err(format!(
                "`{path}` is not built in: there are {}",
                BUILTINS.map(|it| it.0).join(", ")
            )),
        };
        let found = found.map_err(|why| scanner.error(start, why))?;
        match self.grammar.modules.include(found, scanner.since(start))? {
            Some((source, offset)) => with_stack(|| self.file(&source, offset)),
            None => Ok(()),
        }
    }

    fn code(&mut self, scanner: &mut Scanner<'_>) -> Fallible<()> {
        let start = scanner.start();
        scanner.expect("{%")?;
        let length = scanner
            .rest()
            .find("%}")
            .ok_or_else(|| scanner.error(start, "this code has no closing `%}`"))?;
        if may_reject(&scanner.take(length + 2)[..length]) {
            let warning = Diagnostic::warning(
                scanner.since(start),
                "this code may reject a parse, and is not run",
            );
            self.grammar
                .caveats
                .push(warning.with_help("more may be accepted than by nearley; if it keeps keywords from being names, list them in `#@except`"));
        }
        Ok(())
    }

    fn options(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Expr> {
        let (start, mut options) = (scanner.start(), vec![self.sequence(scanner)?]);
        while scanner.eat("|") {
            options.push(self.sequence(scanner)?);
        }
        Ok(Expr::new(scanner.since(start), ExprKind::Choice(options)))
    }

    fn sequence(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Expr> {
        let (start, mut items) = (scanner.start(), Vec::new());
        while !scanner.next().is_empty()
            && !scanner.rest().starts_with(['|', ')', ']', ',', '{', '@'])
            && head(&mut scanner.fork()).is_err()
        {
            items.push(self.repeated(scanner)?);
        }
        if items.is_empty() {
            return Err(scanner.expected("a symbol or `null`"));
        }
        let (span, caveats) = (scanner.since(start), self.grammar.caveats.len());
        if scanner.rest().starts_with('{') {
            self.code(scanner)?;
        }
        let option =
            nearley_notes::apply(scanner, Expr::new(span, ExprKind::Seq(items)), self.grammar)?;
        // The exceptions have taken the place of the code.
        let is_replaced = matches!(option.kind, ExprKind::Except { .. });
        self.grammar.caveats.truncate(if is_replaced { caveats } else { usize::MAX });
        Ok(option)
    }

    fn repeated(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Expr> {
        let (start, kind) = (scanner.start(), self.symbol(scanner)?);
        let mut expr = Expr::new(scanner.since(start), kind);
        let marks = [(":?", (0, Some(1))), (":*", (0, None)), (":+", (1, None))];
        while let Some((_, counts)) = marks.into_iter().find(|(mark, _)| scanner.eat(mark)) {
            expr = expr.repeated(scanner.since(start), counts);
            if expr.depth() > 2 * MAX_EXPR_DEPTH {
                return Err(crate::yard::too_deep(expr.span).into());
            }
        }
        Ok(expr)
    }

    fn symbol(&mut self, scanner: &mut Scanner<'_>) -> Fallible<ExprKind> {
        let (start, rest) = (scanner.start(), scanner.rest());
        if rest.starts_with(['"', '`']) {
            return literal(scanner);
        }
        if rest.starts_with(['[', '.']) {
            let class = if scanner.touch(".") { charset::dot() } else { charset::read(scanner)? };
            return Ok(ExprKind::Class {
                class,
                source: rest[..rest.len() - scanner.rest().len()].to_owned(),
            });
        }
        if scanner.touch("(") {
            let group = scanner.nested(|scanner| self.options(scanner))?;
            return scanner.expect(")").map(|()| group.kind);
        }
        if scanner.touch("%") {
            let name = scanner.name("the name of a token")?.text;
            return self.check_token(&name, scanner.since(start)).map(|()| ExprKind::Token(name));
        }
        let sign = if scanner.touch("$") { "$" } else { "" };
        let (name, mut arguments) = (sign.to_owned() + &scanner.name("a symbol")?.text, Vec::new());
        if sign.is_empty() && scanner.touch("[") {
            while arguments.is_empty() || scanner.eat(",") {
                arguments.push(scanner.nested(|scanner| self.sequence(scanner))?);
            }
            scanner.expect("]")?;
        }
        Ok(if name == "null" {
            Expr::literal(Span::default(), "").kind
        } else {
            ExprKind::Name { name, arguments }
        })
    }

    fn check_token(&self, name: &str, span: Span) -> Fallible<()> {
        let lexer = self.lexer.ok_or_else(|| needs_tokens(span))?;
        let file = &lexer.grammar.modules.root().name;
        let message = match lexer
            .rule_named(name)
            .filter(|&it| lexer.grammar.rules[it].parameters.is_empty())
        {
            Some(rule) if lexer.is_token(rule) => return Ok(()),
            Some(rule) if lexer.grammar.rules[rule].kind == RuleKind::Skip => {
                format!("`{name}` is skipped, so no rule can see it: make it a `token` in {file}")
            }
            _ => {
                let tokens = lexer.grammar.rules.iter().filter(|rule| rule.is_lexical());
                let meant = closest(name, tokens.map(|rule| rule.name.text.as_str()));
                // The span has the sign in it.
                let meant = meant.map(|meant| format!("%{meant}"));
                let error = Diagnostic::error(span, format!("{file} has no token `{name}`"));
                return Err(error.did_you_mean(meant.as_deref()).into());
            }
        };
        Err(Diagnostic::error(span, message).into())
    }
}

fn needs_tokens(span: Span) -> Box<Diagnostic> {
    let message = "the grammar's tokens come from JavaScript, which is not run: supply them with `--tokens FILE.yard`, or a line `#@tokens FILE.yard`";
    Diagnostic::error(span, message)
        .with_help("give that file a `token`, `word` or `skip` rule for each kind of token")
        .into()
}

pub fn literal(scanner: &mut Scanner<'_>) -> Fallible<ExprKind> {
    let (start, text) = (scanner.start(), string(scanner)?);
    match text.is_empty() {
        true => Err(scanner.error(start, "a string cannot be empty: write `null`")),
        false => Ok(ExprKind::Literal(Literal { text, caseless: scanner.touch("i") })),
    }
}

/// The name of a rule, or that of a macro with its parameters, and the arrow.
fn head(scanner: &mut Scanner<'_>) -> Fallible<(Name, Vec<String>)> {
    let (name, mut parameters) = (scanner.name("the name of a rule")?, Vec::new());
    if scanner.touch("[") {
        while parameters.is_empty() || scanner.eat(",") {
            parameters.push(format!("${}", scanner.name("the name of a parameter")?.text));
        }
        scanner.expect("]")?;
    }
    let shaft = scanner.next().bytes().take_while(|it| b"-=".contains(it)).count();
    if shaft == 0 || !scanner.rest()[shaft..].starts_with('>') {
        return Err(scanner.expected("`->`"));
    }
    scanner.take(shaft + 1);
    Ok((name, parameters))
}

fn string(scanner: &mut Scanner<'_>) -> Fallible<String> {
    let (start, rest) = (scanner.start(), scanner.rest());
    if scanner.touch("`") {
        let text = scanner.take_while(|it| it != '`').to_owned();
        return if scanner.touch("`") {
            Ok(text)
        } else {
            Err(scanner.error(start, "this string is not closed"))
        };
    }
    scanner.expect("\"")?;
    loop {
        match scanner.character() {
            Some('"') => break,
            Some('\\') => drop(scanner.character()),
            Some('\n' | '\r') | None => {
                return Err(scanner.error(start, "this string is not closed"));
            }
            Some(_) => {}
        }
    }
    serde_json::from_str(&rest[..rest.len() - scanner.rest().len()]).map_err(|_| {
        scanner.error(start, "this string has an escape or a character that JSON lacks")
    })
}

/// Whether the code says `reject`, or is a function with a third parameter.
fn may_reject(code: &str) -> bool {
    let says_so =
        code.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == "reject");
    let Some((before, after)) = code.split_once('(') else { return says_so };
    let (mut depth, mut commas, mut rest) = (1, 0, after.chars());
    for character in rest.by_ref() {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        commas += u32::from(depth == 1 && character == ',');
        if depth == 0 {
            break;
        }
    }
    says_so
        || commas >= 2
            && (before.contains("function") || rest.as_str().trim_start().starts_with("=>"))
}
