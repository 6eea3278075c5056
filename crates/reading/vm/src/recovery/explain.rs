//! Puts an error into the words of the grammar's author.

use indexmap::IndexSet;
use langyard_plan::{TokenInfo, TokenRole, Vocabulary};
use langyard_syntax::{Diagnostic, Label, Span};
use langyard_syntax::{MAX_LISTED, list, quote};

use super::brackets;
use super::context::ErrorContext;
use super::repairs::{Kind, Repair};
use crate::careful::{Expected, Purpose};
use crate::layout::LINE_BREAKS;
use crate::lexicon::Lexicon;
use crate::lookalikes;

const MAX_NAMED_OPERATORS: usize = 6;
const MAX_RULES_SEARCHED: usize = 3;

pub fn error(
    lexicon: Lexicon<'_>,
    text: &str,
    context: &ErrorContext,
    repair: Option<&Repair>,
) -> Diagnostic {
    let vocabulary = lexicon.vocabulary;
    let mut error = headline(vocabulary, text, context, repair);
    if let Some(help) = text_help(text, context) {
        error.help = Some(help.to_owned());
    }
    error.help = error.help.or_else(|| reserved_word_help(vocabulary, text, context, repair));

    match repair.map(|repair| (repair.kind, repair.span)) {
        Some((Kind::Misspelt(token), span)) => {
            let spelling = lexicon.example(token).unwrap_or_default();
            suggest_spelling(&mut error, text, context, span, spelling);
        }
        Some((Kind::Close(opener), _)) => error = unclosed(error, text, opener),
        Some((Kind::Terminate(opener), end)) => {
            let known =
                broken_token(vocabulary, text, context).filter(|it| it.1.start == opener.start);
            let whole = Span::new(opener.start, end.start);
            (error.message, error.span) =
                known.unwrap_or(("this string is not closed".into(), whole));
            error.span =
                if text[error.span.range()].contains(LINE_BREAKS) { opener } else { error.span };
            error.help = None;
        }
        Some((Kind::Conflict, line)) => {
            let length = text[line.range()].find(LINE_BREAKS).unwrap_or(line.end - line.start);
            (error.span, error.message, error.help) =
                (Span::new(line.start, line.start + length), super::CONFLICT_MESSAGE.into(), None);
        }
        _ if let Some(span) = lookalike_at(text, context)
            && !vocabulary
                .tokens
                .iter()
                .any(|it| it.is_literal() && it.text.contains(&text[span.range()])) =>
        {
            let suggestion = Some(lookalikes::as_meant(&text[span.range()]))
                .filter(|it| repair.is_none_or(|repair| repair.text == *it));
            error.message =
                lookalikes::message(&text[span.range()], suggestion.is_some()).unwrap_or_default();
            (error.span, error.help, error.suggestion) = (span, None, suggestion);
        }
        _ if let Some(tag) = open_tag(text, context, repair) => {
            let message = format!("this {} is not closed", quote(&text[tag.range()]));
            let place = std::mem::replace(&mut error.span, tag);
            error.labels.push(Label::new(place, std::mem::replace(&mut error.message, message)));
        }
        _ => error = with_open_construct(error, lexicon, text, context, repair),
    }

    let open_rules = context.stop.rules.iter().rev().map(|&(rule, _)| &vocabulary.rule(rule).name);
    error.rules = open_rules.filter(|name| !name.starts_with('_')).cloned().collect();
    error
}

/// It may also be what a token has gone wrong on.
fn lookalike_at(text: &str, context: &ErrorContext) -> Option<Span> {
    let mut starts =
        [context.found.start].into_iter().chain(context.stop.partial.map(|it| it.1 as usize));
    starts.find_map(|start| Some(Span::new(start, start + lookalikes::length(&text[start..])?)))
}

/// The name that a back-reference never repeats, where the repair adds it or the text ends.
fn open_tag(text: &str, context: &ErrorContext, repair: Option<&Repair>) -> Option<Span> {
    let tag = context.captured.filter(|it| text[it.range()].starts_with(char::is_alphabetic))?;
    let is_supplied = |it: &Repair| {
        it.kind == Kind::Mend
            && it.text.split(|it: char| !it.is_alphanumeric()).any(|it| *it == text[tag.range()])
    };
    (context.found.start == text.len() || repair.is_some_and(is_supplied)).then_some(tag)
}

fn expects(
    vocabulary: &Vocabulary,
    context: &ErrorContext,
    is_it: impl Fn(&TokenInfo) -> bool,
) -> bool {
    context.stop.expected.iter().any(|it| is_it(vocabulary.token(it.token)))
}

/// The message, its place, and what was expected.
fn headline(
    vocabulary: &Vocabulary,
    text: &str,
    context: &ErrorContext,
    repair: Option<&Repair>,
) -> Diagnostic {
    let expects_role = |role: TokenRole| expects(vocabulary, context, |token| token.role == role);
    let expected = expected(vocabulary, context);
    let found = found(vocabulary, text, context);

    let mut error = if expects_role(TokenRole::Unchained) {
        let message =
            format!("{found} cannot follow another operator of its level: they do not chain");
        Diagnostic::error(context.found, message).with_help("put one of the two in brackets")
    } else if let Some((message, span)) = broken_token(vocabulary, text, context) {
        Diagnostic::error(span, message)
    } else if context.is_open_comment {
        Diagnostic::error(Span::new(context.found.start, text.len()), "this comment is not closed")
    } else {
        let message = match expected.is_empty() {
            true => format!("unexpected {found}"),
            false => format!(
                "expected {}, found {found}",
                list(&likeliest_first(&expected, repair), "or")
            ),
        };
        // A text that could have ended here lacks nothing.
        let span = match expects_role(TokenRole::End) {
            true => context.found,
            false => {
                place(text, context, repair, expects(vocabulary, context, TokenInfo::is_closer))
            }
        };
        Diagnostic::error(span, message)
    };
    error.expected = expected;
    error
}

/// For causes that cannot be seen in an editor.
fn text_help(text: &str, context: &ErrorContext) -> Option<&'static str> {
    if context.is_misaligned
        && let Some(level) = context.levels.last().filter(|it| !it.is_empty())
        && let indent = &text[context.indent(text).range()]
        && !indent.is_empty()
        && indent.contains('\t') != level.contains('\t')
    {
        return Some("this block mixes tabs and spaces: use only one of them");
    }
    let begins_with_zero = text.bytes().take(2).any(|byte| byte == 0);
    begins_with_zero
        .then_some("this may be UTF-16 without a byte order mark, or UTF-32: save it as UTF-8")
}

fn reserved_word_help(
    vocabulary: &Vocabulary,
    text: &str,
    context: &ErrorContext,
    repair: Option<&Repair>,
) -> Option<String> {
    let word = &text[context.found.range()];
    let is_replaced = repair.is_some_and(|repair| {
        repair.kind == Kind::Replace && repair.span.start == context.found.start
    });
    let expects_name = expects(vocabulary, context, |token| token.role == TokenRole::Word);
    (is_replaced && expects_name && is_reserved(vocabulary, word))
        .then(|| format!("{} is reserved, so it cannot be a name", quote(word)))
}

/// The word at `misspelt` may stand before the place of the error.
fn suggest_spelling(
    error: &mut Diagnostic,
    text: &str,
    context: &ErrorContext,
    misspelt: Span,
    spelling: &str,
) {
    let meant = quote(spelling);
    if misspelt != context.found {
        error.message += &format!("; did you mean {meant} for {}?", quote(&text[misspelt.range()]));
        let mut label = Label::new(misspelt, format!("did you mean {meant}?"));
        label.suggestion = Some(spelling.to_owned());
        error.labels.push(label);
        return;
    }
    if error.expected != [meant.as_str()] {
        error.message += &format!("; did you mean {meant}?");
    }
    error.suggestion = (error.span == misspelt).then(|| spelling.to_owned());
}

/// Points at the bracket or the keyword that the repair finishes.
fn with_open_construct(
    error: Diagnostic,
    lexicon: Lexicon<'_>,
    text: &str,
    context: &ErrorContext,
    repair: Option<&Repair>,
) -> Diagnostic {
    let supplies_closer = repair.is_none_or(|repair| repair.text.contains([')', ']', '}']));
    if supplies_closer
        && let Some(&opener) = context.openers.first()
        && !brackets::is_closed(lexicon, text, &context.openers, context.found.start)
    {
        return unclosed(error, text, opener);
    }
    match repair.and_then(|repair| open_keyword(lexicon, text, context, repair)) {
        Some(keyword) => {
            let word = quote(&text[keyword.range()]);
            error.with_label(keyword, format!("this {word} is not finished"))
        }
        None => error,
    }
}

/// What a construct lacks is reported where it is lacking, and not on some later line.
fn place(text: &str, context: &ErrorContext, repair: Option<&Repair>, could_close: bool) -> Span {
    let (state, found) = (context.stop.state, context.found);
    let end = (state.end as usize).min(found.start);
    let at_end = found.start == text.len();
    let is_at_fault = repair.is_some_and(|repair| {
        repair.span.start == found.start
            && !repair.span.is_empty()
            && (could_close || repair.kind != Kind::Mend || repair.text.trim().is_empty())
    });
    let is_unfinished =
        !context.stop.rules.is_empty() && (at_end || !state.starts_line() && !is_at_fault);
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
fn open_keyword(
    lexicon: Lexicon<'_>,
    text: &str,
    context: &ErrorContext,
    repair: &Repair,
) -> Option<Span> {
    let (vocabulary, supplied) = (lexicon.vocabulary, repair.text.split_whitespace().next()?);
    let is_due =
        |it: &Expected| it.purpose.is_none() && lexicon.example(it.token) == Some(supplied);
    let lacks_keyword = context.found.start == text.len()
        && is_reserved(vocabulary, supplied)
        && context.stop.expected.iter().any(is_due);
    let starts = context.stop.rules.iter().take(if lacks_keyword { MAX_RULES_SEARCHED } else { 0 });
    starts
        .map(|&(_, start)| lexicon.next_token(text, start as usize))
        .map(|start| Span::new(start, lexicon.token_end(text, start)))
        .find(|first| is_reserved(vocabulary, &text[first.range()]))
        .filter(|first| text[first.end..].trim_ascii_end().contains(LINE_BREAKS))
}

/// The message for a string, a number or the like that begins as it should and then goes wrong.
fn broken_token(
    vocabulary: &Vocabulary,
    text: &str,
    context: &ErrorContext,
) -> Option<(String, Span)> {
    let (token, reach) = context.stop.partial?;
    let (info, span) = (vocabulary.token(token), Span::new(context.found.start, reach as usize));
    let begun = text.get(span.range()).filter(|_| info.role == TokenRole::Pattern)?;
    let is_quoted = begun.trim_start_matches(char::is_alphabetic).starts_with(['"', '\'', '`']);
    let is_number = begun.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit());
    let runs_on = span.end == text.len() && span.end > context.found.end;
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
    let max_digits = if matches!(second, 'u' | 'U' | 'x') { 8 } else { 0 };
    Some(
        &text[..end
            + text[end..].bytes().take(max_digits).take_while(u8::is_ascii_hexdigit).count()],
    )
}

/// Operators come last, and are summed up if there are many.
fn expected(vocabulary: &Vocabulary, context: &ErrorContext) -> Vec<String> {
    let (mut names, mut operators) = (IndexSet::<String>::default(), IndexSet::<String>::default());
    for expected in &context.stop.expected {
        let token = vocabulary.token(expected.token);
        let name = match expected.purpose {
            Some(Purpose::Described(rule)) => vocabulary.rule(rule).description.clone(),
            _ if token.is_literal() => Some(quote(&token.text)),
            _ => Some(token.text.clone()).filter(|name| !name.is_empty()),
        };
        if expected.purpose == Some(Purpose::Operator) { &mut operators } else { &mut names }
            .extend(name);
    }
    if operators.len() > MAX_NAMED_OPERATORS {
        operators = IndexSet::from(["an operator".to_owned()]);
    }
    names.extend(operators);
    names.into_iter().collect()
}

/// A long list is cut short, which must not cost what the repair supplies, nor a separator.
fn likeliest_first(expected: &[String], repair: Option<&Repair>) -> Vec<String> {
    let (mut all, supplied) = (expected.to_vec(), repair.map(|it| quote(it.text.trim())));
    if all.len() > MAX_LISTED {
        all.sort_by_key(|it| (Some(it) != supplied.as_ref(), !["`,`", "`;`"].contains(&&**it)));
    }
    all
}

fn found(vocabulary: &Vocabulary, text: &str, context: &ErrorContext) -> String {
    let Span { start, end } = context.found;
    let indent = || &text[context.indent(text).range()];
    let what = match &text[start..end] {
        _ if start == text.len() => "the end of the input",
        _ if context.is_misaligned && context.levels.iter().any(|level| level == indent()) => {
            "the end of the block"
        }
        _ if context.is_misaligned
            && context.levels.last().is_some_and(|level| indent().starts_with(level)) =>
        {
            "an indented line"
        }
        _ if context.is_misaligned => "indentation that matches no outer level",
        "" => "the end of the line",
        word if is_reserved(vocabulary, word) => return format!("the keyword {}", quote(word)),
        word => return quote(word),
    };
    what.to_owned()
}

pub fn is_reserved(vocabulary: &Vocabulary, word: &str) -> bool {
    vocabulary.tokens.iter().any(|token| match token.role {
        TokenRole::Keyword { reserved: true, caseless: false } => token.text == word,
        TokenRole::Keyword { reserved: true, .. } => {
            word.len() < 100 && token.text.to_lowercase() == word.to_lowercase()
        }
        _ => false,
    })
}
