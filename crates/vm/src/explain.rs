//! Puts a failed parse into the words of the grammar's author.

use langyard_syntax::{Diagnostic, Span};

use crate::careful::{Machine, Purpose, Stop, match_at};
use crate::layout::{indentation, waiting_line};
use crate::plan::{Op, Plan, TokenInfo, TokenRole, Vocabulary};

/// A message lists at most this many things that could have come.
const MOST_LISTED: usize = 8;
/// A message quotes at most this many characters of the text.
const MOST_QUOTED: usize = 30;

pub fn error(grammar: (&Plan, &Vocabulary), text: &str, machine: &Machine<'_>) -> Diagnostic {
    let (_, vocabulary) = grammar;
    let stop = &machine.stop;
    let expects = |role| stop.expected.iter().any(|it| vocabulary.token(it.token).role == role);
    let (span, found) = found(grammar, text, machine);
    let expected = expected(vocabulary, stop);
    let message = if expects(TokenRole::Unchained) {
        format!("{found} cannot follow another operator of its level: they do not chain")
    } else if expected.is_empty() {
        format!("unexpected {found}")
    } else {
        format!("expected {}, found {found}", list(&expected, "or"))
    };
    let end = stop.state.end as usize;
    let on_later_line = span.start == text.len() || text[end..span.start].contains(['\n', '\r']);
    let after_newline = stop.state.layout.line == stop.state.pos && span.start < text.len();
    let is_unfinished = !stop.rules.is_empty() && !after_newline;
    let span = if is_unfinished && on_later_line { Span::new(end, end) } else { span };
    let mut error = Diagnostic::error(span, message);
    error.expected = expected;
    error.rules = stop.rules.iter().rev().map(|&rule| vocabulary.rule(rule).name.clone()).collect();
    error
}

fn expected(vocabulary: &Vocabulary, stop: &Stop) -> Vec<String> {
    let only_operators = stop.expected.iter().all(|it| it.purpose == Some(Purpose::Operator));
    let mut names = Vec::new();
    for expected in &stop.expected {
        let name = match expected.purpose {
            Some(Purpose::Operator) if !only_operators => continue,
            Some(Purpose::Described(rule)) => vocabulary.rule(rule).description.clone(),
            _ => Some(name(vocabulary.token(expected.token))),
        };
        names.extend(name.filter(|name| !name.is_empty() && !names.contains(name)));
    }
    names
}

fn name(token: &TokenInfo) -> String {
    if token.is_literal() { quote(&token.text) } else { token.text.clone() }
}

/// The token that stands at the stop, and what to call it.
fn found(grammar: (&Plan, &Vocabulary), text: &str, machine: &Machine<'_>) -> (Span, String) {
    let (plan, vocabulary) = grammar;
    let state = machine.stop.state;
    let pos = state.pos as usize;
    let Some(character) = text[pos..].chars().next() else {
        return (Span::new(pos, pos), "the end of the input".to_owned());
    };
    if let Some(line) = waiting_line(text.as_bytes(), pos, &state.layout) {
        let indent = indentation(&text.as_bytes()[line..]);
        let levels: Vec<_> =
            machine.indents().open_levels(text.as_bytes(), state.layout.level).collect();
        let what = if levels.contains(&indent) {
            "the end of the block"
        } else if indent.starts_with(levels[0]) {
            "an indented line"
        } else {
            "indentation that matches no outer level"
        };
        return (Span::new(line + indent.len(), line + indent.len()), what.to_owned());
    }
    if matches!(character, '\n' | '\r') {
        return (Span::new(pos, pos), "the end of the line".to_owned());
    }
    let mut end = pos + character.len_utf8();
    for op in (0..plan.op_count() as u32).map(crate::plan::OpId) {
        let Op::Token { token, mut body } = plan[op] else { continue };
        let is_narrow = plan.facts(body).moves.len() <= 16;
        match (vocabulary.token(token).role, &plan[body]) {
            (TokenRole::Word, &Op::Word { body: word, .. }) => body = word,
            (TokenRole::Word | TokenRole::Punctuation, _) => {}
            (TokenRole::Pattern, _) if is_narrow => {}
            _ => continue,
        }
        end = end.max(match_at(grammar, body, text, pos).unwrap_or(0));
    }
    let word = &text[pos..end];
    let is_reserved = vocabulary.tokens.iter().any(|token| match token.role {
        TokenRole::Keyword { reserved: true, caseless: false } => token.text == word,
        TokenRole::Keyword { reserved: true, .. } => {
            token.text.to_lowercase() == word.to_lowercase()
        }
        _ => false,
    });
    let prefix = if is_reserved { "the keyword " } else { "" };
    (Span::new(pos, end), format!("{prefix}{}", quote(word)))
}

/// `text` in backticks, cut short, and with what cannot be seen spelt out.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from("`");
    for character in text.chars().take(MOST_QUOTED) {
        match character {
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + if text.chars().nth(MOST_QUOTED).is_some() { "…`" } else { "`" }
}

/// `a, b or c`, with the given word for `or`.
pub fn list(names: &[String], conjunction: &str) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        _ if names.len() > MOST_LISTED => {
            let shown = MOST_LISTED - 1;
            format!("{} {conjunction} {} more", names[..shown].join(", "), names.len() - shown)
        }
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
