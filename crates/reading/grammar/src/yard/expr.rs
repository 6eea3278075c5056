//! The reader of the `.yard` notation: its expressions and actions.

use langyard_plan::Class;
use langyard_syntax::{Diagnostic, Span};

use super::Reader;
use super::lexer::TokenKind;
use crate::Fallible;
use crate::ir::{Action, ActionKind, Expr, ExprKind, MAX_EXPR_DEPTH};

impl Reader<'_> {
    pub(super) fn alternative(&mut self) -> Fallible<Expr> {
        let body = self.sequence()?;
        if !self.eat("=>") {
            return Ok(body);
        }
        Ok(body.with_action(Box::new(self.action()?)))
    }

    fn choice(&mut self) -> Fallible<Expr> {
        let start = self.peek(0).span.start;
        self.eat("|");
        let alternatives = self.separated("|", Self::alternative)?;
        Ok(self.list_from(start, alternatives, ExprKind::Choice))
    }

    fn sequence(&mut self) -> Fallible<Expr> {
        let start = self.peek(0).span.start;
        let mut items = Vec::new();
        while self.at_item() || items.is_empty() && !self.at(0, "^") {
            items.push(self.prefixed()?);
        }
        let commit_start = self.peek(0).span.start;
        if self.eat("^") && (self.at_item() || items.is_empty()) {
            let rest = self.nested(Self::sequence)?;
            items.push(self.expr_from(commit_start, ExprKind::Commit(Box::new(rest))));
        }
        Ok(self.list_from(start, items, ExprKind::Seq))
    }

    fn at_item(&self) -> bool {
        match self.peek(0).kind {
            TokenKind::Word => !self.at_declaration(),
            TokenKind::Literal(_) | TokenKind::Class(_) => true,
            TokenKind::Mark(mark) => matches!(mark, "(" | "." | "&" | "!" | "$"),
            TokenKind::Number | TokenKind::End => false,
        }
    }

    fn prefixed(&mut self) -> Fallible<Expr> {
        let start = self.peek(0).span.start;
        let kind = if self.at(0, "&") || self.at(0, "!") {
            let negated = self.at(0, "!");
            self.next += 1;
            ExprKind::Look { body: Box::new(self.nested(Self::prefixed)?), negated }
        } else if self.peek(0).kind == TokenKind::Word && self.at(1, ":") {
            let label = self.text(0).to_owned();
            self.next += 2;
            ExprKind::Label { label, body: Box::new(self.nested(Self::prefixed)?) }
        } else {
            let primary = self.primary()?;
            return self.repeated(start, primary);
        };
        Ok(self.expr_from(start, kind))
    }

    fn repeated(&mut self, start: usize, body: Expr) -> Fallible<Expr> {
        let TokenKind::Mark(mark @ ("?" | "*" | "+" | "**" | "++" | "{")) = self.peek(0).kind
        else {
            return Ok(body);
        };
        self.next += 1;
        let (min, max) = match mark {
            "?" => (0, Some(1)),
            "*" | "**" => (0, None),
            "+" | "++" => (1, None),
            _ => self.counts()?,
        };
        let separator = match mark {
            "**" | "++" => Some(Box::new(self.nested(Self::prefixed)?)),
            _ => None,
        };
        let repeat =
            self.expr_from(start, ExprKind::Repeat { body: Box::new(body), min, max, separator });
        if repeat.depth() > MAX_EXPR_DEPTH {
            return Err(too_deep(repeat.span).into());
        }
        self.repeated(start, repeat)
    }

    fn counts(&mut self) -> Fallible<(u32, Option<u32>)> {
        let start = self.peek(0).span.start;
        let min = self.count()?;
        let max = match self.eat(",") {
            true if self.at(0, "}") => None,
            true => Some(self.count()?),
            false => Some(min),
        };
        if max.is_some_and(|max| max < min) {
            let span = Span::new(start, self.previous_end());
            return Err(Diagnostic::error(span, "the smaller count must come first").into());
        }
        self.expect("}")?;
        Ok((min, max))
    }

    fn count(&mut self) -> Fallible<u32> {
        let count = self.text(0).parse().map_err(|_| self.expected("a count"))?;
        self.next += 1;
        Ok(count)
    }

    fn primary(&mut self) -> Fallible<Expr> {
        if !self.at_item() {
            return Err(self.expected("an expression").into());
        }
        let (token, source) = (self.peek(0).clone(), self.text(0).to_owned());
        self.next += 1;
        let kind = match token.kind {
            TokenKind::Literal(literal) => ExprKind::Literal(literal),
            TokenKind::Class(class) => ExprKind::Class { class, source },
            TokenKind::Mark(".") => ExprKind::Class { class: Class::any(), source },
            TokenKind::Mark("$") => ExprKind::Recall(self.name("a label")?.text),
            TokenKind::Mark(_) => {
                let inner = self.nested(Self::choice)?;
                self.close(")", token.span)?;
                return Ok(Expr {
                    span: Span::new(token.span.start, self.previous_end()),
                    ..inner
                });
            }
            _ => {
                let (opener, mut arguments) = (self.peek(0).span, Vec::new());
                if self.eat("<") {
                    arguments = self.separated(",", |reader| reader.nested(Self::choice))?;
                    self.close(">", opener)?;
                }
                ExprKind::Name { name: source, arguments }
            }
        };
        Ok(self.expr_from(token.span.start, kind))
    }

    pub(super) fn action(&mut self) -> Fallible<Action> {
        let (token, text) = (self.peek(0).clone(), self.text(0).to_owned());
        let is_negative = self.at(0, "-") && self.peek(1).kind == TokenKind::Number;
        self.next += 1;
        let kind = match token.kind {
            TokenKind::Literal(literal) => ActionKind::Text(literal.text),
            TokenKind::Number => ActionKind::Number(text),
            _ if is_negative => {
                let number = text + self.text(0);
                self.next += 1;
                ActionKind::Number(number)
            }
            TokenKind::Mark("$") if self.peek(0).kind == TokenKind::Number => {
                self.next += 1;
                ActionKind::Name(text + &self.source[token.span.end..self.previous_end()])
            }
            TokenKind::Mark("[") => ActionKind::List(self.actions("]")?),
            TokenKind::Word if self.eat("(") => ActionKind::Apply(text, self.actions(")")?),
            TokenKind::Word => ActionKind::Name(text),
            _ => {
                self.next -= 1;
                return Err(self.expected("a constructor, a field or a constant").into());
            }
        };
        Ok(Action { span: Span::new(token.span.start, self.previous_end()), kind })
    }

    fn actions(&mut self, closer: &'static str) -> Fallible<Vec<Action>> {
        let opener = self.tokens[self.next - 1].span;
        let mut actions = Vec::new();
        while !self.at(0, closer) {
            actions.push(self.nested(Self::action)?);
            if !self.eat(",") {
                break;
            }
        }
        self.close(closer, opener)?;
        Ok(actions)
    }

    fn close(&mut self, closer: &'static str, opener: Span) -> Fallible<()> {
        self.expect(closer).map_err(|error| error.with_label(opener, "to close this").into())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        // Each level can add a choice and a sequence.
        if 2 * self.depth >= MAX_EXPR_DEPTH {
            return Err(too_deep(self.peek(0).span).into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn expr_from(&self, start: usize, kind: ExprKind) -> Expr {
        Expr::new(Span::new(start, self.previous_end()), kind)
    }

    fn list_from(&self, start: usize, list: Vec<Expr>, kind: fn(Vec<Expr>) -> ExprKind) -> Expr {
        Expr::list(Span::new(start, self.previous_end()), list, kind)
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this expression is nested too deep").with_help(format!(
        "the limit is {} groups inside one another: move a part into a rule of its own",
        MAX_EXPR_DEPTH / 2
    ))
}
