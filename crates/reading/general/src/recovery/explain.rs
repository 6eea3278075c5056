//! Puts an error into the words of the grammar's author, as the recovery of PEGs does.

use indexmap::IndexSet;
use langyard_plan::{Nonterminal, Symbol};
use langyard_syntax::flat::ERROR_KIND;
use langyard_syntax::{Diagnostic, Label, MAX_LISTED, Span, list, quote};
use langyard_vm::{CONFLICT_MESSAGE, lookalikes};

use super::Recovery;
use super::repairs::{Kind, Repair, is_word};
use crate::lexing::{Lexeme, Lexer, QUOTES};
use crate::sets::Sets;

const END: &str = "the end of the input";
/// A diagnostic names at most this many of the rules around it.
const MAX_RULES: usize = 1_000;

impl Recovery<'_> {
    pub(super) fn explain(
        &self,
        found: Lexeme,
        expected: &Sets,
        excepted: Option<usize>,
        repair: &Repair,
    ) -> Diagnostic {
        let (text, grammar) = (self.reader.text, &self.engine.grammar);
        let mut terminals = Vec::from_iter(expected.members(0));
        terminals.sort_by_key(|&it| self.engine.is_end(it));
        let all = self.names(&terminals);
        let mut listed = all.clone();
        if all.len() > MAX_LISTED && !self.reads_characters() {
            // Too many tokens to list are better told by the rules that they begin.
            let mut rules = IndexSet::new();
            terminals.clear();
            for symbol in self.prefix.expected_symbols(|it| is_named(&grammar.rules[it as usize])) {
                match symbol {
                    Symbol::Rule(rule) => {
                        _ = rules.insert(grammar.rules[rule as usize].name.clone())
                    }
                    Symbol::Terminal(terminal) => terminals.push(terminal),
                }
            }
            terminals.sort_by_key(|&it| (self.unlikeliness(it), self.engine.is_end(it), it));
            let supplied = terminals.extract_if(.., |it| repair.supplied.first() == Some(it));
            listed = self.names(&Vec::from_iter(supplied));
            listed.extend(rules.into_iter().chain(self.names(&terminals)));
        }
        let message = match self.describe(found) {
            found if all.is_empty() => format!("unexpected {found}"),
            found => format!("expected {}, found {found}", list(&listed, "or")),
        };
        let mut error = Diagnostic::error(self.place(found, repair), message);
        error.expected = all;
        let open = self.prefix.open_rules().map(|it| &grammar.rules[it as usize]);
        let named = open.filter(|it| is_named(it)).take(MAX_RULES);
        error.rules = named.map(|it| it.name.clone()).collect();
        error.rules.reverse();

        let (own, is_unknown) =
            (&text[found.span.range()], found.letter == self.reader.cache.lookahead.nothing());
        let is_replaced = repair.skipped == found.span && repair.supplied.len() == 1;
        match repair.kind {
            _ if let Some(word) =
                excepted.and_then(|it| self.taken.get(it..)).filter(|it| !it.is_empty()) =>
            {
                error.span =
                    Span::new(word[0].lexeme.span.start, word[word.len() - 1].lexeme.span.end);
                error.message = format!(
                    "{} is reserved, so it cannot come here",
                    quote(&text[error.span.range()])
                );
            }
            Kind::Conflict => {
                let length = text[repair.skipped.range()].trim_end().len();
                (error.span.start, error.span.end) =
                    (repair.skipped.start, repair.skipped.start + length);
                error.message = CONFLICT_MESSAGE.to_owned();
            }
            Kind::Unclosed(start) => {
                (error.span, error.message) =
                    (Span::new(start, text.len()), "this comment is not closed".to_owned())
            }
            Kind::Misspelt(span) => self.suggest_spelling(&mut error, span, repair.supplied[0]),
            _ if is_unknown && let Some(message) = lookalikes::message(own, is_replaced) => {
                (error.span, error.message) = (found.span, message);
                error.suggestion = is_replaced.then(|| lookalikes::as_meant(own));
            }
            _ if is_unknown
                && !self.reads_characters()
                && let Some(message) = broken_string(own, found.kind == ERROR_KIND) =>
            {
                (error.span, error.message) = (found.span, message.to_owned());
            }
            _ if is_replaced
                && self.is_keyword(found)
                && self.spelling(repair.supplied[0]).is_none() =>
            {
                error.help = Some(format!("{} is reserved, so it cannot be a name", quote(own)));
            }
            _ if own == "\n" && error.expected.iter().any(|it| it == "`\\r\\n`") => {
                error.help =
                    Some("the grammar's lines end in CR LF, and this one in LF alone".to_owned());
            }
            _ if own.starts_with(['\n', '\r']) && text[found.span.start..].trim().is_empty() => {
                error.help = Some(
                    "the grammar has no place for the line break at the end of the text".to_owned(),
                );
            }
            _ => error.labels.extend(self.unclosed(repair)),
        }
        error
    }

    fn names(&self, terminals: &[u32]) -> Vec<String> {
        let name = |&it: &u32| {
            if self.engine.is_end(it) {
                END
            } else {
                &self.engine.grammar.terminals[it as usize].name
            }
        };
        IndexSet::<&str>::from_iter(terminals.iter().map(name))
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    fn is_keyword(&self, lexeme: Lexeme) -> bool {
        let mut terminals = self.reader.cache.lookahead.terminals(lexeme.letter);
        !self.reads_characters()
            && terminals.any(|it| self.spelling(it).is_some_and(|it| is_word(it) && it.len() > 1))
    }

    fn describe(&self, found: Lexeme) -> String {
        let text = &self.reader.text[found.span.range()];
        let indentation =
            if let Lexer::Automaton(it) = &self.engine.lexer { it.indentation } else { None };
        let what = match indentation {
            _ if found.span.start == self.reader.text.len() => END,
            Some(kinds) if found.kind == kinds.newline => "the end of the line",
            Some(kinds) if found.kind == kinds.indent => "an indented line",
            Some(kinds) if found.kind == kinds.dedent => "the end of the block",
            Some(_) if text.is_empty() => "indentation that matches no outer level",
            _ if self.is_keyword(found) => return format!("the keyword {}", quote(text)),
            _ => return quote(text),
        };
        what.to_owned()
    }

    /// What a construct lacks is reported where it is lacking, and not on some later line.
    fn place(&self, found: Lexeme, repair: &Repair) -> Span {
        let Some(last) = self.taken.iter().rfind(|it| !it.lexeme.span.is_empty()) else {
            return found.span;
        };
        let (end, text) = (last.lexeme.span.end, self.reader.text);
        let is_lacking = repair.place == self.taken.len()
            && repair.skipped.is_empty()
            && repair.kind == Kind::Mend;
        let is_later = text[end..found.span.start].contains(['\n', '\r']);
        if found.span.start == text.len() || is_lacking && is_later {
            Span::new(end, end)
        } else {
            found.span
        }
    }

    /// The misspelt word may stand before the place of the error.
    fn suggest_spelling(&self, error: &mut Diagnostic, span: Span, terminal: u32) {
        let spelling = self.spelling(terminal).unwrap_or_default();
        let meant = quote(spelling);
        if span != error.span {
            error.message +=
                &format!("; did you mean {meant} for {}?", quote(&self.reader.text[span.range()]));
            let mut label = Label::new(span, format!("did you mean {meant}?"));
            label.suggestion = Some(spelling.to_owned());
            return error.labels.push(label);
        }
        if error.expected != [meant.as_str()] {
            error.message += &format!("; did you mean {meant}?");
        }
        error.suggestion = Some(spelling.to_owned());
    }

    /// The bracket that the repair closes.
    fn unclosed(&self, repair: &Repair) -> Option<Label> {
        let depth_of = |text: &str| match text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        };
        let mut depths = repair.supplied.iter().scan(0, |depth, &it| {
            *depth += self.spelling(it).map_or(0, depth_of);
            Some(*depth)
        });
        let mut depth = depths.find(|&it| it < 0)?;
        let opener = self.taken[..repair.place].iter().rfind(|it| {
            let mut terminals = self.reader.cache.lookahead.terminals(it.lexeme.letter);
            depth += terminals.find_map(|it| self.spelling(it)).map_or(0, depth_of);
            depth == 0
        });
        let span = opener.filter(|it| !it.is_supplied)?.lexeme.span;
        Some(Label::new(
            span,
            format!("this {} is not closed", quote(&self.reader.text[span.range()])),
        ))
    }
}

/// The lexer has given up on `text`, or else has taken its first quote for a token.
fn broken_string(text: &str, is_given_up: bool) -> Option<&'static str> {
    let quote =
        text.chars().next().filter(|it| QUOTES.contains(it) && is_given_up != (text.len() == 1))?;
    Some(match text[1..].ends_with(quote) {
        true => "this string has an escape or a character that cannot come in it",
        false => "this string is not closed",
    })
}

fn is_named(rule: &Nonterminal) -> bool {
    !rule.is_group && !rule.name.starts_with('_')
}
