//! Makes one text or one regular expression of each terminal, and puts them in Lark's order.

use std::cmp::Reverse;

use indexmap::IndexMap;
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::imports::Definitions;
use super::syntax::{self, Definition};
use crate::Fallible;
use crate::general::regex;
use crate::ir::{Expr, ExprKind, Lexer, Literal, MAX_EXPR_DEPTH, Token};

/// Of all expressions together, as they are built.
const MAX_BYTES: usize = 20_000_000;

/// What Lark calls the tokens for signs.
const SIGNS: &str = "\tTAB\0\nNEWLINE\0 SPACE\0!BANG\0\"DBLQUOTE\0#HASH\0$DOLLAR\0%PERCENT\0&AMPERSAND\0'QUOTE\0(LPAR\0)RPAR\0\
    *STAR\0+PLUS\0,COMMA\0-MINUS\0.DOT\0/SLASH\0:COLON\0;SEMICOLON\0<LESSTHAN\0=EQUAL\0>MORETHAN\0?QMARK\0@AT\0[LSQB\0\
    \\BACKSLASH\0]RSQB\0^CIRCUMFLEX\0_UNDERSCORE\0`BACKQUOTE\0{LBRACE\0|VBAR\0}RBRACE\0~TILDE";

#[derive(Clone)]
struct Pattern {
    /// A literal or a regular expression.
    expr: Expr,
    /// By how much it is longer in Lark.
    excess: isize,
}

pub struct Terminals<'a> {
    definitions: &'a Definitions,
    /// One that is being worked out has none.
    named: FxHashMap<&'a str, Option<Pattern>>,
    names: FxHashMap<ExprKind, String>,
    used: IndexMap<String, (Pattern, bool)>,
    literals: FxHashMap<Literal, String>,
    bytes: usize,
}

impl Pattern {
    fn regex(span: Span, pattern: String, excess: isize) -> Self {
        Self { expr: Expr::new(span, ExprKind::Regex(pattern)), excess }
    }

    fn value(&self) -> &str {
        match &self.expr.kind {
            ExprKind::Literal(Literal { text, .. }) | ExprKind::Regex(text) => text,
            _ => unreachable!("a pattern is one of these"),
        }
    }

    fn length(&self) -> isize {
        self.value().chars().count() as isize + self.excess
    }

    fn as_regex(&self) -> String {
        let ExprKind::Literal(Literal { text, caseless }) = &self.expr.kind else {
            return self.value().to_owned();
        };
        let is_special = |it: char| "()[]{}?*+-|^$\\.&~# \t\n\r\x0B\x0C".contains(it);
        let escaped: String = text
            .chars()
            .flat_map(|it| is_special(it).then_some('\\').into_iter().chain([it]))
            .collect();
        if *caseless { format!("(?i:{escaped})") } else { escaped }
    }

    fn widths(&self) -> Fallible<(u32, u32)> {
        Ok(regex::widths(&regex::parse(&self.as_regex(), self.expr.span)?))
    }
}

impl<'a> Terminals<'a> {
    pub fn new(definitions: &'a Definitions) -> Fallible<Self> {
        let (named, names, used, literals) = Default::default();
        let mut terminals = Self { definitions, named, names, used, literals, bytes: 0 };
        for definition in
            definitions.values().filter(|it| it.is_terminal && !it.alternatives.is_empty())
        {
            let pattern = terminals.definition(definition, 0)?;
            terminals.names.insert(pattern.expr.kind, definition.name.text.clone());
        }
        Ok(terminals)
    }

    /// Notes that a rule has this terminal, literal or regular expression, and returns the name of its token.
    pub fn add(&mut self, expr: &Expr, is_ignored: bool) -> Fallible<String> {
        let (name, pattern) = match &expr.kind {
            ExprKind::Name { name, .. }
                if self.definitions.get(name).is_some_and(|it| it.alternatives.is_empty()) =>
            {
                return Ok(name.clone());
            }
            ExprKind::Name { name, .. } => (name.clone(), self.pattern(expr, 0)?),
            _ if is_ignored => (format!("%ignore {}", self.used.len()), self.pattern(expr, 0)?),
            kind => {
                let pattern = self.pattern(expr, 0)?;
                let name = self.names.get(kind).cloned().unwrap_or_else(|| self.name_for(&pattern));
                self.names.insert(kind.clone(), name.clone());
                if let ExprKind::Literal(literal) = kind {
                    self.literals.insert(literal.clone(), name.clone());
                }
                (name, pattern)
            }
        };
        self.used.entry(name.clone()).or_insert((pattern, false)).1 |= is_ignored;
        Ok(name)
    }

    fn name_for(&self, pattern: &Pattern) -> String {
        let ExprKind::Literal(Literal { text, caseless }) = &pattern.expr.kind else {
            return format!("/{}/", pattern.value());
        };
        let is_word = text.starts_with(char::is_alphabetic)
            && text.chars().all(|it| it.is_alphanumeric() || it == '_');
        let sign = SIGNS.split('\0').find(|it| it[..1] == *text).map(|it| it[1..].to_owned());
        let name = sign.or(is_word.then(|| text.to_uppercase()));
        let name =
            name.filter(|it| !self.definitions.contains_key(it) && !self.used.contains_key(it));
        name.unwrap_or_else(|| format!("\"{text}\"{}", if *caseless { "i" } else { "" }))
    }

    /// Those of a higher priority come first, then those that can be longer, then the longer expressions.
    pub fn into_lexer(self) -> Fallible<Lexer> {
        let mut ranked = Vec::new();
        for (name, (pattern, is_skipped)) in self.used {
            let ((least, most), priority) =
                (pattern.widths()?, self.definitions.get(&name).map_or(0, |it| it.priority));
            if least == 0 {
                return Err(Diagnostic::error(
                    pattern.expr.span,
                    "a terminal cannot match the empty text",
                )
                .into());
            }
            let rank = Reverse((priority, most, pattern.length()));
            ranked.push((rank, Token { priority, is_skipped, ..Token::new(name, pattern.expr) }));
        }
        ranked.sort_by(|one, other| (one.0, &one.1.name).cmp(&(other.0, &other.1.name)));
        let tokens = ranked.into_iter().map(|it| it.1).collect();
        Ok(Lexer { tokens, literals: self.literals, is_contextual: true, ..Lexer::default() })
    }

    fn definition(&mut self, definition: &'a Definition, depth: usize) -> Fallible<Pattern> {
        let name = &definition.name;
        if let Some(known) = self.named.insert(&name.text, None) {
            let known = known.ok_or_else(|| {
                Diagnostic::error(name.span, format!("the terminal `{}` uses itself", name.text))
            })?;
            self.named.insert(&name.text, Some(known.clone()));
            return Ok(known);
        }
        let mut pattern = self.choice(name.span, &definition.alternatives, depth)?;
        pattern.excess += definition.length.map_or(0, |it| it as isize - pattern.length());
        self.named.insert(&name.text, Some(pattern.clone()));
        Ok(pattern)
    }

    /// Those that can be longer are tried first.
    fn choice(&mut self, span: Span, alternatives: &[Expr], depth: usize) -> Fallible<Pattern> {
        if let [only] = alternatives {
            return self.pattern(only, depth);
        }
        let mut ranked = Vec::new();
        for alternative in alternatives {
            let pattern = self.pattern(alternative, depth)?;
            let (least, most) = pattern.widths()?;
            ranked.push((Reverse((most, least, pattern.length())), pattern));
        }
        ranked.sort_by_key(|it| it.0);
        let all = Vec::from_iter(ranked.iter().map(|it| it.1.as_regex())).join("|");
        Ok(Pattern::regex(span, format!("(?:{all})"), ranked.iter().map(|it| it.1.excess).sum()))
    }

    fn pattern(&mut self, expr: &Expr, depth: usize) -> Fallible<Pattern> {
        let (span, depth) = (expr.span, depth + 1);
        let fail = |message: String| Err(Diagnostic::error(span, message).into());
        let repeated = |body: Pattern, count: &str| {
            Pattern::regex(span, format!("(?:{}){count}", body.as_regex()), body.excess)
        };
        let pattern = match &expr.kind {
            _ if depth > 2 * MAX_EXPR_DEPTH => return Err(crate::yard::too_deep(span).into()),
            _ if let Some(body) = syntax::optional(expr) => {
                repeated(self.pattern(body, depth)?, "?")
            }
            ExprKind::Literal(_) | ExprKind::Regex(_) => Pattern { expr: expr.clone(), excess: 0 },
            ExprKind::Choice(alternatives) => self.choice(span, alternatives, depth)?,
            ExprKind::Seq(items) => {
                let all =
                    items.iter().map(|it| self.pattern(it, depth)).collect::<Fallible<Vec<_>>>()?;
                Pattern::regex(
                    span,
                    all.iter().map(Pattern::as_regex).collect(),
                    all.iter().map(|it| it.excess).sum(),
                )
            }
            ExprKind::Repeat { body, min, max, .. } => {
                let count = match (min, max) {
                    (0, Some(1)) => "?".to_owned(),
                    (0, None) => "*".to_owned(),
                    (_, None) => "+".to_owned(),
                    (_, Some(max)) if max == min => format!("{{{min}}}"),
                    (_, Some(max)) => format!("{{{min},{max}}}"),
                };
                repeated(self.pattern(body, depth)?, &count)
            }
            ExprKind::Name { name, .. } => match self.definitions.get(name) {
                Some(it) if it.is_terminal && !it.alternatives.is_empty() => {
                    self.definition(it, depth)?
                }
                Some(_) => {
                    return fail(format!(
                        "a terminal cannot use `{name}`, which is no terminal with a pattern"
                    ));
                }
                None => return fail(format!("there is no terminal `{name}`")),
            },
            _ => return fail("a terminal cannot have an alias".to_owned()),
        };
        self.bytes += pattern.value().len();
        if self.bytes > MAX_BYTES {
            return fail(
                "this grows too large once the terminals in it are written out".to_owned(),
            );
        }
        Ok(pattern)
    }
}
