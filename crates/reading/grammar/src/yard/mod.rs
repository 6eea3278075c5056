//! The reader of the `.yard` notation: its declarations.

mod expr;
mod lexer;
mod scripts;

use langyard_syntax::{Diagnostic, Span};

use crate::Fallible;
use crate::concrete::hints;
use crate::ir::{
    Action, ActionKind, Associativity, Attribute, Grammar, Level, Name, Rule, RuleKind, Word,
};
pub use expr::too_deep;
use lexer::{Token, TokenKind};

/// What one file says.
#[derive(Default)]
pub struct File {
    pub grammar: Grammar,
    /// The `|=` lines, each as a rule of the name that it adds to.
    pub additions: Vec<Rule>,
    pub uses: Vec<Name>,
    pub within: Option<Name>,
}

/// Reads the file that lies in `source` from `start` on.
pub fn read(source: &str, start: usize) -> Fallible<File> {
    let mut reader = Reader { source, tokens: lexer::tokenize(source, start)?, next: 0, depth: 0 };
    let mut file = File::default();
    while reader.peek(0).kind != TokenKind::End {
        reader.declaration(&mut file)?;
        reader.expect(";")?;
    }
    Ok(file)
}

/// Reads an action that stands alone, at `start` among the files of its grammar.
pub fn read_action(text: &str, start: usize) -> Fallible<Action> {
    const ARROW: &str = "=>";
    let shift = |span: &mut Span| {
        *span = Span::new(
            start + span.start.saturating_sub(ARROW.len()),
            start + span.end.saturating_sub(ARROW.len()),
        );
    };
    let source = [ARROW, text].concat();
    let action = lexer::tokenize(&source, 0).and_then(|tokens| {
        let mut reader = Reader { source: &source, tokens, next: 1, depth: 0 };
        let action = reader.action()?;
        if reader.peek(0).kind == TokenKind::End {
            Ok(action)
        } else {
            Err(reader.expected("the end of the line").into())
        }
    });
    let mut action = action.map_err(|mut error| {
        error.labels.iter_mut().map(|it| &mut it.span).chain([&mut error.span]).for_each(shift);
        error
    })?;
    let mut due = vec![&mut action];
    while let Some(Action { span, kind }) = due.pop() {
        shift(span);
        if let ActionKind::Apply(_, parts) | ActionKind::List(parts) = kind {
            due.extend(parts);
        }
    }
    Ok(action)
}

struct Reader<'source> {
    source: &'source str,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
}

impl<'source> Reader<'source> {
    fn declaration(&mut self, file: &mut File) -> Fallible<()> {
        let doc = self.peek(0).doc.clone();
        // No word is reserved: `token = …` defines a rule called `token`.
        let keyword = if self.at_rule_head(0) { "" } else { self.text(0) };
        let span = self.peek(0).span;
        let kind = match keyword {
            "tight" => RuleKind::Tight,
            "token" => RuleKind::Token,
            "word" => RuleKind::Word,
            "skip" => RuleKind::Skip,
            "files" | "soft" | "settings" | "layout" | "lines" | "precedence" => {
                self.next += 1;
                return self.directive(keyword, span, &mut file.grammar);
            }
            "whole" => {
                self.next += 1;
                loop {
                    file.grammar.whole_tokens.push(self.name("the name of a token")?);
                    if self.peek(0).kind != TokenKind::Word || self.at_declaration() {
                        return Ok(());
                    }
                }
            }
            "names" => {
                self.next += 1;
                file.grammar.name_options.extend(self.words());
                return Ok(());
            }
            "format" => return self.format_line(span, &mut file.grammar),
            "holes" => {
                self.next += 1;
                let sign = self.string().filter(|it| !it.text.trim().is_empty());
                file.grammar.hole_sign =
                    Some(sign.ok_or_else(|| self.expected("a sign, in quotes"))?);
                return Ok(());
            }
            "prelude" | "check" => return self.script().map(|it| file.grammar.scripts.push(it)),
            "use" | "within" => return self.link(file),
            _ => RuleKind::Plain,
        };
        self.next += usize::from(kind != RuleKind::Plain);
        let rules = if self.at(1, "|=") { &mut file.additions } else { &mut file.grammar.rules };
        let rule = rules.push_mut(self.rule(kind, doc)?).name.clone();
        for attribute in self.attributes(&rule)? {
            let Grammar { hints, attributes, .. } = &mut file.grammar;
            if hints::is_hint(&attribute) { hints } else { attributes }.push(attribute);
        }
        Ok(())
    }

    fn attributes(&mut self, rule: &Name) -> Fallible<Vec<Attribute>> {
        let mut all = Vec::new();
        while self.eat("@") {
            let name = self.name("the name of an attribute")?;
            all.push(Attribute { rule: rule.clone(), name, words: self.words() });
        }
        Ok(all)
    }

    fn format_line(&mut self, span: Span, grammar: &mut Grammar) -> Fallible<()> {
        self.next += 1;
        while self.peek(0).kind == TokenKind::Word && !self.at_declaration() {
            let name = self.name("an option")?;
            if !matches!(self.peek(0).kind, TokenKind::Word | TokenKind::Number) {
                return Err(self.expected("a number").into());
            }
            let value = Name { text: self.text(0).to_owned(), span: self.peek(0).span };
            self.next += 1;
            grammar.format_options.push([name, value]);
        }
        grammar.hints.extend(self.attributes(&Name { text: String::new(), span })?);
        Ok(())
    }

    fn words(&mut self) -> Vec<Word> {
        let word = || {
            if let Some(name) = self.string() {
                return Some(Word { name, is_string: true });
            }
            let name = Name { text: self.text(0).to_owned(), span: self.peek(0).span };
            let is_word =
                self.at(0, "|") || self.peek(0).kind == TokenKind::Word && !self.at_declaration();
            is_word.then(|| (self.next += 1, Word { name, is_string: false }).1)
        };
        std::iter::from_fn(word).collect()
    }

    fn link(&mut self, file: &mut File) -> Fallible<()> {
        let is_use = self.text(0) == "use";
        self.next += 1;
        let path = self.string().ok_or_else(|| self.expected("the path of a file, in quotes"))?;
        match &file.within {
            _ if is_use => file.uses.push(path),
            None => file.within = Some(path),
            Some(first) => {
                let error = Diagnostic::error(path.span, "a dialect lies within just one grammar");
                return Err(error.with_label(first.span, "and that is this").into());
            }
        }
        Ok(())
    }

    fn directive(&mut self, keyword: &str, span: Span, grammar: &mut Grammar) -> Fallible<()> {
        if keyword == "precedence" {
            let help = "a level lists the names of rules, as in `precedence left multiply divide > left add;`";
            grammar.precedence.push(self.separated(">", Self::level)?);
            if self.at(0, ",") || matches!(self.peek(0).kind, TokenKind::Literal(_)) {
                return Err(self.expected("`>` or `;`").with_help(help).into());
            }
            return Ok(());
        }
        let strings: Vec<Name> = std::iter::from_fn(|| self.string()).collect();
        match keyword {
            "layout" | "lines" => {
                grammar.has_indentation |= keyword == "layout";
                if self.at(0, ",") {
                    return Err(self.expected("a string or `;`").into());
                }
                let (pairs, unpaired) = strings.as_chunks();
                if let [opener] = unpaired {
                    let message =
                        format!("the bracket `{}` has no closer to pair with", opener.text);
                    return Err(Diagnostic::error(opener.span, message).into());
                }
                grammar.layout.get_or_insert_default().extend_from_slice(pairs);
            }
            _ if strings.is_empty() => {
                return Err(self.expected("a string").with_label(span, "for this").into());
            }
            "files" => grammar.files.extend(strings.into_iter().map(|pattern| pattern.text)),
            "settings" => grammar.settings.extend(strings),
            _ => grammar.soft_keywords.extend(strings),
        }
        Ok(())
    }

    fn level(&mut self) -> Fallible<Level> {
        let associativity = match self.text(0) {
            _ if self.peek(1).kind != TokenKind::Word => None,
            "left" => Some(Associativity::Left),
            "right" => Some(Associativity::Right),
            "none" => Some(Associativity::None),
            _ => None,
        };
        self.next += usize::from(associativity.is_some());
        let mut rules = vec![self.name("the name of an operator's rule")?];
        while self.peek(0).kind == TokenKind::Word && !self.at_declaration() {
            rules.push(self.name("a name")?);
        }
        Ok(Level { associativity, rules })
    }

    fn rule(&mut self, kind: RuleKind, doc: String) -> Fallible<Rule> {
        let name = self.name("the name of a rule")?;
        let mut parameters = Vec::new();
        if self.eat("<") {
            parameters = self.separated(",", |reader| reader.name("the name of a parameter"))?;
            self.expect(">")?;
        }
        let description = self.string().map(|description| description.text);
        if !(parameters.is_empty() && description.is_none() && self.eat("|=")) {
            self.expect("=")?;
        }
        let begins_with_bar = self.eat("|");
        let alternatives = self.separated("|", Self::alternative)?;
        let is_choice = begins_with_bar || alternatives.len() > 1;
        Ok(Rule { name, kind, parameters, description, doc, alternatives, is_choice })
    }

    /// Whether a rule's name and its `=` stand `ahead` tokens from here.
    fn at_rule_head(&self, ahead: usize) -> bool {
        let mut next = ahead + 1;
        if self.at(next, "<") {
            next += 1;
            while self.peek(next).kind == TokenKind::Word || self.at(next, ",") {
                next += 1;
            }
            next += 1;
        }
        next += usize::from(matches!(self.peek(next).kind, TokenKind::Literal(_)));
        self.peek(ahead).kind == TokenKind::Word && (self.at(next, "=") || self.at(next, "|="))
    }

    /// Whether the next rule starts here, so that a `;` must be missing.
    fn at_declaration(&self) -> bool {
        let has_kind = matches!(self.text(0), "tight" | "token" | "word" | "skip");
        self.at_rule_head(0) || has_kind && self.at_rule_head(1)
    }

    fn separated<T>(
        &mut self,
        separator: &'static str,
        mut item: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self, what: &str) -> Fallible<Name> {
        if self.peek(0).kind != TokenKind::Word {
            return Err(self.expected(what).into());
        }
        let name = Name { text: self.text(0).to_owned(), span: self.peek(0).span };
        self.next += 1;
        Ok(name)
    }

    fn string(&mut self) -> Option<Name> {
        let Token { kind: TokenKind::Literal(literal), span, .. } = self.peek(0) else {
            return None;
        };
        let string = Name { text: literal.text.clone(), span: *span };
        self.next += 1;
        Some(string)
    }

    fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn text(&self, ahead: usize) -> &'source str {
        &self.source[self.peek(ahead).span.range()]
    }

    fn at(&self, ahead: usize, mark: &'static str) -> bool {
        self.peek(ahead).kind == TokenKind::Mark(mark)
    }

    fn eat(&mut self, mark: &'static str) -> bool {
        let found = self.at(0, mark);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, mark: &'static str) -> Fallible<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`")).into()) }
    }

    fn previous_end(&self) -> usize {
        self.next.checked_sub(1).map_or(0, |previous| self.tokens[previous].span.end)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (token, end) = (self.peek(0), self.previous_end());
        let at_end = token.kind == TokenKind::End;
        let found =
            if at_end { "the end of the file".to_owned() } else { format!("`{}`", self.text(0)) };
        let is_unfinished =
            self.next > 0 && self.tokens[self.next - 1].kind != TokenKind::Mark(";");
        let on_later_line = at_end || self.source[end..token.span.start].contains(['\n', '\r']);
        let span = if is_unfinished && on_later_line { Span::new(end, end) } else { token.span };
        Diagnostic::error(span, format!("expected {what}, found {found}"))
    }
}
