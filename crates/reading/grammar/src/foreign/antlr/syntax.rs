//! Reads one `.g4` file. Code is skipped, and refused where it could change a verdict.

use langyard_syntax::{Diagnostic, Span};
use regex_syntax::hir::ClassUnicode;

use super::characters;
use crate::Fallible;
use crate::classes::{from_unicode, of_ranges, range_of_codes};
use crate::foreign::Scanner;
use crate::general::ALTERNATIVE_MARK;
use crate::ir::{Expr, ExprKind, Grammar, Literal, Modifier, Name, Rule, RuleKind, Shape};

pub struct File {
    pub name: Name,
    pub part: Part,
    pub is_caseless: bool,
    pub vocabulary: Option<Name>,
    pub imports: Vec<Name>,
    pub tokens: Vec<String>,
    pub rules: Vec<Declared>,
    pub actions: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Lexer,
    Parser,
    Both,
}

pub struct Declared {
    pub rule: Rule,
    pub is_fragment: bool,
    pub mode: Option<String>,
    /// Each with its argument.
    pub commands: Vec<(Name, Option<Name>)>,
}

struct Reader<'a> {
    grammar: &'a mut Grammar,
    file: File,
    /// The rest is about the rule at hand.
    name: String,
    is_caseless: bool,
    commands: Vec<(Name, Option<Name>)>,
}

type Setting = (Name, Name);

impl Declared {
    pub fn is_token(&self) -> bool {
        self.rule.is_lexical() && !self.is_fragment
    }
}

pub fn is_token_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

pub fn read(
    text: &str,
    offset: usize,
    grammar: &mut Grammar,
    is_caseless: Option<bool>,
) -> Fallible<File> {
    let scanner = &mut Scanner::new(text, offset, grammar.notation);
    let part = [("lexer", Part::Lexer), ("parser", Part::Parser)]
        .into_iter()
        .find(|it| keyword(scanner, it.0));
    if !keyword(scanner, "grammar") {
        return Err(scanner.expected("`grammar`"));
    }
    let (name, part) =
        (name(scanner, "the name of the grammar")?, part.map_or(Part::Both, |it| it.1));
    scanner.expect(";")?;
    let (vocabulary, imports, tokens, rules, actions) = Default::default();
    let file = File {
        name,
        part,
        is_caseless: is_caseless == Some(true),
        vocabulary,
        imports,
        tokens,
        rules,
        actions,
    };
    let mut reader =
        Reader { grammar, file, name: String::new(), is_caseless: false, commands: Vec::new() };
    while reader.prequel(scanner, is_caseless.is_none())? {}
    let mut mode = None;
    while !scanner.next().is_empty() {
        if keyword(scanner, "mode") {
            mode = Some(self::name(scanner, "the name of a mode")?.text);
            scanner.expect(";")?;
        } else {
            let rule = reader.rule(scanner, mode.clone())?;
            reader.file.rules.push(rule);
        }
    }
    Ok(reader.file)
}

fn name(scanner: &mut Scanner<'_>, what: &str) -> Fallible<Name> {
    let start = scanner.start();
    match scanner.take_while(|it| it.is_alphanumeric() || it == '_') {
        "" => Err(scanner.expected(what)),
        text => Ok(Name { text: text.to_owned(), span: scanner.since(start) }),
    }
}

/// Takes `word`, unless it is the name of a rule that begins here.
fn keyword(scanner: &mut Scanner<'_>, word: &str) -> bool {
    let mut ahead = scanner.fork();
    name(&mut ahead, "").is_ok_and(|it| it.text == word)
        && !ahead.next().starts_with(':')
        && scanner.eat(word)
}

/// Takes `word {`.
fn section(scanner: &mut Scanner<'_>, word: &str) -> bool {
    let mut ahead = scanner.fork();
    keyword(&mut ahead, word) && ahead.eat("{") && scanner.eat(word) && scanner.eat("{")
}

/// Skips code in brackets, from the opener on, and returns its place.
fn code(scanner: &mut Scanner<'_>, [opener, closer]: [char; 2]) -> Fallible<Span> {
    let (start, mut depth) = (scanner.start(), 0);
    if !scanner.rest().starts_with(opener) {
        return Err(scanner.expected(&format!("`{opener}`")));
    }
    loop {
        let rest = scanner.rest();
        let Some(next) = scanner.character() else {
            return Err(Diagnostic::error(
                Span::new(start, start + 1),
                format!("this `{opener}` is not closed"),
            )
            .into());
        };
        match next {
            '\\' => _ = scanner.character(),
            '/' if rest.starts_with("//") => _ = scanner.take_while(|it| it != '\n'),
            '/' if let Some(inside) = rest.strip_prefix("/*") => {
                _ = scanner.take(inside.find("*/").map_or(rest.len() - 1, |it| it + 3))
            }
            '"' | '\'' => {
                let (mut is_escaped, line) =
                    (false, rest[1..].char_indices().take(1_000).take_while(|it| it.1 != '\n'));
                let mut plain = line.filter(|it| {
                    let is_plain = !is_escaped;
                    is_escaped = is_plain && it.1 == '\\';
                    is_plain
                });
                scanner.take(plain.find(|it| it.1 == next).map_or(0, |it| it.0 + 1));
            }
            _ => depth += i32::from(next == opener) - i32::from(next == closer),
        }
        if depth == 0 {
            return Ok(scanner.since(start));
        }
    }
}

/// Up to `closer`, each after the one before and a `separator`.
fn settings(scanner: &mut Scanner<'_>, separator: &str, closer: &str) -> Fallible<Vec<Setting>> {
    let mut all = Vec::new();
    while !scanner.eat(closer) {
        let (key, mut text) = (name(scanner, "the name of an option")?, String::new());
        let has_value = scanner.eat("=");
        let start = scanner.start();
        match scanner.rest().chars().next().filter(|_| has_value) {
            Some('{') => _ = code(scanner, ['{', '}'])?,
            Some('\'') => {
                text =
                    characters::literal(scanner)?.into_iter().filter_map(char::from_u32).collect()
            }
            Some(_) => text += scanner.take_while(|it| it.is_alphanumeric() || "_.:".contains(it)),
            None => {}
        }
        all.push((key, Name { text, span: scanner.since(start) }));
        if !scanner.next().starts_with(closer) {
            scanner.expect(separator)?;
        }
    }
    Ok(all)
}

fn element_settings(scanner: &mut Scanner<'_>) -> Fallible<Vec<Setting>> {
    if scanner.eat("<") { settings(scanner, ",", ">") } else { Ok(Vec::new()) }
}

fn refusal(span: Span, what: &str) -> Box<Diagnostic> {
    let error = Diagnostic::error(
        span,
        format!("{what} cannot be run, and could change which texts are accepted"),
    );
    error.with_help("take it out if the grammar can do without it").into()
}

impl Reader<'_> {
    /// Reads one of the things that stand before the rules, if one does.
    fn prequel(&mut self, scanner: &mut Scanner<'_>, has_own_case: bool) -> Fallible<bool> {
        let is_tokens = section(scanner, "tokens");
        if is_tokens || section(scanner, "channels") {
            let names = settings(scanner, ",", "}")?.into_iter().map(|it| it.0.text);
            self.file.tokens.extend(names.filter(|_| is_tokens));
        } else if section(scanner, "options") {
            for (key, value) in settings(scanner, ";", "}")? {
                match key.text.as_str() {
                    "superClass" => return Err(refusal(key.span, "the code of a `superClass`")),
                    "tokenVocab" => self.file.vocabulary = Some(value),
                    "caseInsensitive" if has_own_case => {
                        self.file.is_caseless = value.text == "true"
                    }
                    _ => {}
                }
            }
        } else if keyword(scanner, "import") {
            let all = settings(scanner, ",", ";")?.into_iter();
            self.file
                .imports
                .extend(all.map(|(key, value)| if value.text.is_empty() { key } else { value }));
        } else {
            return self.named_action(scanner);
        }
        Ok(true)
    }

    fn named_action(&mut self, scanner: &mut Scanner<'_>) -> Fallible<bool> {
        if !scanner.eat("@") {
            return Ok(false);
        }
        let mut last = name(scanner, "the name of an action")?;
        if scanner.eat("::") {
            last = name(scanner, "the name of an action")?;
        }
        let span = code(scanner, ['{', '}'])?;
        // That only has imports.
        self.file.actions.extend((last.text != "header").then_some(span));
        Ok(true)
    }

    /// The options and the actions before the `:` of a rule or a group.
    fn heading(&mut self, scanner: &mut Scanner<'_>) -> Fallible<()> {
        loop {
            if section(scanner, "options") {
                let case = settings(scanner, ";", "}")?
                    .into_iter()
                    .rfind(|it| it.0.text == "caseInsensitive");
                self.is_caseless = case.map_or(self.is_caseless, |it| it.1.text == "true");
            } else if !self.named_action(scanner)? {
                return Ok(());
            }
        }
    }

    fn rule(&mut self, scanner: &mut Scanner<'_>, mode: Option<String>) -> Fallible<Declared> {
        let start = scanner.start();
        let comment = scanner
            .comments
            .drain(..)
            .next_back()
            .filter(|it| it.text.starts_with("**") && it.span.end + 10 > start);
        let lines = comment
            .iter()
            .flat_map(|it| it.text.lines())
            .map(|it| it.trim().trim_start_matches('*').trim());
        let doc = Vec::from_iter(lines).join("\n").trim().to_owned();
        _ = ["public", "private", "protected"].into_iter().any(|it| keyword(scanner, it));
        let (is_fragment, name) =
            (keyword(scanner, "fragment"), name(scanner, "the name of a rule")?);
        (self.name, self.is_caseless) = (name.text.clone(), self.file.is_caseless);
        loop {
            if scanner.next().starts_with('[')
                || keyword(scanner, "returns")
                || keyword(scanner, "locals")
            {
                code(scanner, ['[', ']'])?;
            } else if keyword(scanner, "throws") || scanner.eat(",") {
                self::name(scanner, "the name of an exception")?;
            } else {
                break;
            }
        }
        self.heading(scanner)?;
        scanner.expect(":")?;
        let alternatives = self.alternatives(scanner)?;
        scanner.expect(";")?;
        while keyword(scanner, "catch") && code(scanner, ['[', ']']).is_ok()
            || keyword(scanner, "finally")
        {
            self.file.actions.push(code(scanner, ['{', '}'])?);
        }
        let mut rule = Rule { doc, ..crate::foreign::rule(name, Modifier::None, alternatives) };
        if self.is_lexical() {
            rule.kind = RuleKind::Token;
        }
        Ok(Declared { rule, is_fragment, mode, commands: std::mem::take(&mut self.commands) })
    }

    fn is_lexical(&self) -> bool {
        is_token_name(&self.name)
    }

    fn alternatives(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Vec<Expr>> {
        let mut all = vec![self.alternative(scanner)?];
        while scanner.eat("|") {
            all.push(self.alternative(scanner)?);
        }
        Ok(all)
    }

    fn alternative(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Expr> {
        let (start, mut items) = (scanner.start(), Vec::new());
        let groups_right = element_settings(scanner)?
            .iter()
            .any(|it| (&*it.0.text, &*it.1.text) == ("assoc", "right"));
        while !scanner.next().is_empty()
            && !scanner.rest().starts_with(['|', ')', ';', '#', '-', ':'])
        {
            if !scanner.rest().starts_with('{') {
                items.push(self.element(scanner)?);
                continue;
            }
            let span = code(scanner, ['{', '}'])?;
            if scanner.eat("?") {
                return Err(refusal(span, "this predicate"));
            }
            self.file.actions.push(span);
        }
        let sequence = Expr::new(scanner.since(start), ExprKind::Seq(items));
        self.grammar.right_associative.extend(groups_right.then_some(sequence.span));
        let mut has_more = self.is_lexical() && scanner.eat("->");
        while has_more {
            let command = name(scanner, "a command")?;
            let argument = scanner.eat("(").then(|| name(scanner, "a name")).transpose()?;
            argument.iter().try_for_each(|_| scanner.expect(")"))?;
            self.commands.push((command, argument));
            has_more = scanner.eat(",");
        }
        if !self.is_lexical() && scanner.eat("#") {
            let label = name(scanner, "the label of an alternative")?.text;
            return Ok(
                sequence.shaped(Shape::Node(format!("{}{ALTERNATIVE_MARK}{label}", self.name)))
            );
        }
        Ok(sequence)
    }

    fn element(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Expr> {
        let (start, mut ahead) = (scanner.start(), scanner.fork());
        let label = name(&mut ahead, "").ok().filter(|_| ahead.eat("=") || ahead.eat("+="));
        scanner.take(if label.is_some() { scanner.rest().len() - ahead.rest().len() } else { 0 });
        let mut expr = self.atom(scanner)?;
        if let Some(label) = label.filter(|_| !self.is_lexical()) {
            expr = Expr::new(
                scanner.since(start),
                ExprKind::Label { label: label.text, body: Box::new(expr) },
            );
        }
        let marks = [("?", (0, Some(1))), ("*", (0, None)), ("+", (1, None))];
        if let Some((_, counts)) = marks.into_iter().find(|it| scanner.eat(it.0)) {
            expr = expr.repeated(scanner.since(start), counts);
            if scanner.eat("?") {
                expr = Expr::new(scanner.since(start), ExprKind::Lazy(Box::new(expr)));
            }
        }
        Ok(expr)
    }

    fn atom(&mut self, scanner: &mut Scanner<'_>) -> Fallible<Expr> {
        let (start, rest, is_lexical) = (scanner.start(), scanner.rest(), self.is_lexical());
        let kind = if scanner.touch("(") {
            self.heading(scanner)?;
            scanner.eat(":");
            let alternatives = scanner.nested(|scanner| self.alternatives(scanner))?;
            scanner.expect(")")?;
            ExprKind::Choice(alternatives)
        } else if scanner.touch(".") {
            Expr::any(Span::default()).kind
        } else if is_lexical && (rest.starts_with(['~', '[']) || is_range(scanner)) {
            let is_negated = scanner.touch("~");
            let mut class = self.characters(scanner)?;
            if self.is_caseless {
                class.case_fold_simple();
            }
            if is_negated {
                class.negate();
            }
            ExprKind::Class {
                class: from_unicode(&class),
                source: self.grammar.modules.text(scanner.since(start)).to_owned(),
            }
        } else if scanner.touch("~") {
            let excluded = scanner.nested(|scanner| self.atom(scanner))?;
            ExprKind::Seq(vec![excluded.negated(), Expr::any(scanner.since(start))])
        } else if rest.starts_with('\'') {
            match characters::literal(scanner)?
                .into_iter()
                .map(char::from_u32)
                .collect::<Option<String>>()
            {
                Some(text) if text.is_empty() => {
                    return Err(scanner.error(start, "a literal cannot be empty"));
                }
                Some(text) => {
                    ExprKind::Literal(Literal { text, caseless: is_lexical && self.is_caseless })
                }
                None => Expr::never(Span::default()).kind,
            }
        } else {
            let name = name(scanner, "a rule, a token or `(`")?.text;
            let span = scanner.since(start);
            if !is_lexical && scanner.next().starts_with('[') {
                code(scanner, ['[', ']'])?;
            }
            element_settings(scanner)?;
            return Ok(Expr::name(span, name));
        };
        let span = scanner.since(start);
        element_settings(scanner)?;
        Ok(Expr::new(span, kind))
    }

    /// A set, a range, one character, or a group of those.
    fn characters(&mut self, scanner: &mut Scanner<'_>) -> Fallible<ClassUnicode> {
        let start = scanner.start();
        if scanner.rest().starts_with('[') {
            return characters::set(scanner);
        }
        if scanner.touch("(") {
            let mut all = scanner.nested(|scanner| self.characters(scanner))?;
            while scanner.eat("|") {
                all.union(&scanner.nested(|scanner| self.characters(scanner))?);
            }
            return scanner.expect(")").map(|()| all);
        }
        if !scanner.rest().starts_with('\'') {
            return Err(scanner.expected("a character or a set"));
        }
        let first = characters::literal(scanner)?;
        let last = if scanner.eat("..") { characters::literal(scanner)? } else { first.clone() };
        match (&first[..], &last[..]) {
            (&[first], &[last]) => Ok(of_ranges(range_of_codes(first, last))),
            _ => Err(scanner.error(start, "a literal in a set or a range must be one character")),
        }
    }
}

fn is_range(scanner: &Scanner<'_>) -> bool {
    let mut ahead = scanner.fork();
    ahead.rest().starts_with('\'') && characters::literal(&mut ahead).is_ok() && ahead.eat("..")
}
