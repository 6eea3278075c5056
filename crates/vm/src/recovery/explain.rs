//! Puts an error into the words of the grammar's author.

use indexmap::IndexSet;
use langyard_syntax::{Diagnostic, Label, Span};

use super::repairs::{Kind, Repair};
use super::scene::Scene;
use crate::careful::{Expected, Purpose};
use crate::layout::LINE_BREAKS;
use crate::lexicon::Lexicon;
use crate::plan::{TokenInfo, TokenRole, Vocabulary};
use langyard_syntax::{list, quote};

const MOST_NAMED_OPERATORS: usize = 6;
const MOST_RULES_SEARCHED: usize = 3;

pub fn error(
    lexicon: Lexicon<'_>,
    text: &str,
    scene: &Scene,
    repair: Option<&Repair>,
) -> Diagnostic {
    let (vocabulary, stop) = (lexicon.vocabulary, &scene.stop);
    let expects = |is_it: &dyn Fn(&TokenInfo) -> bool| {
        stop.expected.iter().any(|it| is_it(vocabulary.token(it.token)))
    };
    let (expected, word) = (expected(vocabulary, scene), &text[scene.found.range()]);
    let found = found(vocabulary, text, scene);
    let open_comment =
        ("this comment is not closed".to_owned(), Span::new(scene.found.start, text.len()));
    let broken =
        broken_token(vocabulary, text, scene).or(scene.is_open_comment.then_some(open_comment));
    let mut error = Diagnostic::error(
        scene.found,
        format!("expected {}, found {found}", list(&expected, "or")),
    );
    if expects(&|token| token.role == TokenRole::Unchained) {
        error.message =
            format!("{found} cannot follow another operator of its level: they do not chain");
        error.help = Some("put one of the two in brackets".to_owned());
    } else if let Some((message, span)) = broken {
        (error.message, error.span) = (message, span);
    } else {
        if expected.is_empty() {
            error.message = format!("unexpected {found}");
        }
        // A text that could have ended here lacks nothing.
        if !expects(&|token| token.role == TokenRole::End) {
            error.span = place(text, scene, repair, expects(&TokenInfo::is_closer));
        }
    }
    if text.bytes().take(2).any(|byte| byte == 0) {
        error.help = Some(
            "this may be UTF-16 without a byte order mark, or UTF-32: save it as UTF-8".to_owned(),
        );
    }
    let has_tab = |indent: &str| indent.contains('\t');
    if scene.is_misaligned
        && let Some(level) = scene.levels.last().filter(|it| !it.is_empty())
        && let indent = &text[scene.indent(text).range()]
        && !indent.is_empty()
        && has_tab(indent) != has_tab(level)
    {
        error.help = Some("this block mixes tabs and spaces: use only one of them".to_owned());
    }
    let is_replaced = repair.is_some_and(|repair| {
        repair.kind == Kind::Replace && repair.span.start == scene.found.start
    });
    if is_reserved(vocabulary, word)
        && expects(&|token| token.role == TokenRole::Word)
        && is_replaced
    {
        error.help.get_or_insert(format!("{} is reserved, so it cannot be a name", quote(word)));
    }
    match repair.map(|repair| (repair.kind, repair.span)) {
        Some((Kind::Misspelt(token), span)) => {
            let spelling = lexicon.example(token).unwrap_or_default();
            let (meant, suggestion) = (quote(spelling), Some(spelling.to_owned()));
            if span != scene.found {
                error.message +=
                    &format!("; did you mean {meant} for {}?", quote(&text[span.range()]));
                let mut label = Label::new(span, format!("did you mean {meant}?"));
                label.suggestion = suggestion;
                error.labels.push(label);
            } else {
                if expected != [meant.as_str()] {
                    error.message += &format!("; did you mean {meant}?");
                }
                error.suggestion = suggestion.filter(|_| error.span == span);
            }
        }
        Some((Kind::Close(opener), _)) => error = unclosed(error, text, opener),
        _ => {
            let supplies_closer = repair.is_none_or(|repair| repair.text.contains([')', ']', '}']));
            if let Some(&opener) = scene.openers.first().filter(|_| supplies_closer) {
                error = unclosed(error, text, opener);
            } else if let Some(opener) =
                repair.and_then(|it| open_keyword(lexicon, text, scene, it))
            {
                let word = quote(&text[opener.range()]);
                error = error.with_label(opener, format!("this {word} is not finished"));
            }
        }
    }
    error.expected = expected;
    error.rules =
        stop.rules.iter().rev().map(|&(rule, _)| vocabulary.rule(rule).name.clone()).collect();
    error.rules.retain(|rule| !rule.starts_with('_'));
    error
}

/// What a construct lacks is reported where it is lacking, and not on some later line.
fn place(text: &str, scene: &Scene, repair: Option<&Repair>, could_close: bool) -> Span {
    let (state, found) = (scene.stop.state, scene.found);
    let end = (state.end as usize).min(found.start);
    let at_end = found.start == text.len();
    let is_at_fault = repair.is_some_and(|repair| {
        repair.span.start == found.start
            && !repair.span.is_empty()
            && (could_close || matches!(repair.kind, Kind::Misspelt(_)))
    });
    let is_unfinished =
        !scene.stop.rules.is_empty() && (at_end || !state.starts_line() && !is_at_fault);
    if is_unfinished && (at_end || text[end..found.start].contains(LINE_BREAKS)) {
        Span::new(end, end)
    } else {
        found
    }
}

fn unclosed(error: Diagnostic, text: &str, opener: Span) -> Diagnostic {
    error.with_label(opener, format!("this {} is not closed", quote(&text[opener.range()])))
}

/// Where the text ends without a word such as `end`, the keyword on an earlier line that needs it.
fn open_keyword(lexicon: Lexicon<'_>, text: &str, scene: &Scene, repair: &Repair) -> Option<Span> {
    let (vocabulary, supplied) = (lexicon.vocabulary, repair.text.split_whitespace().next()?);
    let is_due =
        |it: &Expected| it.purpose.is_none() && lexicon.example(it.token) == Some(supplied);
    let lacks_keyword = scene.found.start == text.len()
        && is_reserved(vocabulary, supplied)
        && scene.stop.expected.iter().any(is_due);
    let starts = scene.stop.rules.iter().take(if lacks_keyword { MOST_RULES_SEARCHED } else { 0 });
    starts
        .map(|&(_, start)| lexicon.next_token(text, start as usize))
        .map(|start| Span::new(start, lexicon.token_end(text, start)))
        .find(|first| is_reserved(vocabulary, &text[first.range()]))
        .filter(|first| text[first.end..].trim_ascii_end().contains(LINE_BREAKS))
}

/// The message for a string, a number or the like that begins as it should and then goes wrong.
fn broken_token(vocabulary: &Vocabulary, text: &str, scene: &Scene) -> Option<(String, Span)> {
    let (token, reach) = scene.stop.partial?;
    let (info, span) = (vocabulary.token(token), Span::new(scene.found.start, reach as usize));
    let begun = text.get(span.range()).filter(|_| info.role == TokenRole::Pattern)?;
    let is_quoted = begun.trim_start_matches(char::is_alphabetic).starts_with(['"', '\'', '`']);
    let is_number = begun.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit());
    let runs_on = span.end == text.len() && span.end > scene.found.end;
    (is_quoted || is_number || runs_on && begun.starts_with(|it: char| it.is_ascii_punctuation()))
        .then_some(())?;
    let name = info.text.strip_prefix("a ").or(info.text.strip_prefix("an ")).unwrap_or(&info.text);
    let message = match text[span.end..].chars().next() {
        None | Some('\n' | '\r' | ' ') if is_number => format!("this {name} is not finished"),
        None | Some('\n' | '\r') => format!("this {name} is not closed"),
        Some(stray) if begun.ends_with('\\') => {
            format!("{} is no escape in this {name}", quote(&format!("\\{stray}")))
        }
        Some('\\') if is_quoted && let Some(escape) = escape(&text[span.end..]) => {
            let message = format!("{} is no escape in this {name}", quote(escape));
            return Some((message, Span::new(span.start, span.end + escape.len())));
        }
        Some(stray) => {
            format!("{} cannot come here in this {name}", quote(stray.encode_utf8(&mut [0; 4])))
        }
    };
    Some((message, span))
}

/// What looks like an escape at the start of `text`: a backslash and a character, or a code.
fn escape(text: &str) -> Option<&str> {
    let second = text[1..].chars().next().filter(|it| !it.is_whitespace())?;
    let end = 1 + second.len_utf8();
    let most_digits = if matches!(second, 'u' | 'U' | 'x') { 8 } else { 0 };
    Some(
        &text[..end
            + text[end..].bytes().take(most_digits).take_while(u8::is_ascii_hexdigit).count()],
    )
}

/// Operators come last, and are summed up if there are many.
fn expected(vocabulary: &Vocabulary, scene: &Scene) -> Vec<String> {
    let (mut names, mut operators) = (IndexSet::<String>::default(), IndexSet::<String>::default());
    for expected in &scene.stop.expected {
        let token = vocabulary.token(expected.token);
        let name = match expected.purpose {
            Some(Purpose::Described(rule)) => vocabulary.rule(rule).description.clone(),
            _ if token.is_literal() => Some(quote(&token.text)),
            _ => Some(token.text.clone()).filter(|name| !name.is_empty()),
        };
        if expected.purpose == Some(Purpose::Operator) { &mut operators } else { &mut names }
            .extend(name);
    }
    if operators.len() > MOST_NAMED_OPERATORS {
        operators = IndexSet::from(["an operator".to_owned()]);
    }
    names.extend(operators);
    names.into_iter().collect()
}

fn found(vocabulary: &Vocabulary, text: &str, scene: &Scene) -> String {
    let Span { start, end } = scene.found;
    let indent = || &text[scene.indent(text).range()];
    let what = match &text[start..end] {
        _ if start == text.len() => "the end of the input",
        _ if scene.is_misaligned && scene.levels.iter().any(|level| level == indent()) => {
            "the end of the block"
        }
        _ if scene.is_misaligned
            && scene.levels.last().is_some_and(|level| indent().starts_with(level)) =>
        {
            "an indented line"
        }
        _ if scene.is_misaligned => "indentation that matches no outer level",
        "" => "the end of the line",
        word if is_reserved(vocabulary, word) => return format!("the keyword {}", quote(word)),
        word => return quote(word),
    };
    what.to_owned()
}

fn is_reserved(vocabulary: &Vocabulary, word: &str) -> bool {
    vocabulary.tokens.iter().any(|token| match token.role {
        TokenRole::Keyword { reserved: true, caseless: false } => token.text == word,
        TokenRole::Keyword { reserved: true, .. } => {
            word.len() < 100 && token.text.to_lowercase() == word.to_lowercase()
        }
        _ => false,
    })
}
